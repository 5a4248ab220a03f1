package interfaces

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"glovebox/bench/internal/rig"
)

// A way readies a feature's work, which returns all of its output.
type way func(*trial) (work func() string)

// A door is one interface to a server that is already running.
type door struct {
	name   string
	home   *rig.Home
	caller rig.Caller
	way    func(feature) way // nil if the door does not reach the feature
}

// profile lifts the rates, which a few seconds of samples would reach, and has room for ten more sessions.
const profile = `{permission: %s, network: {allow: ["127.0.0.1"], allow_private: ["127.0.0.1"]},
    rates: {host: {per_second: 100000}, client: {per_second: 1000000}}, limits: {sessions: 20}}`

// open gives each door a server and a home of its own. Guests and queries are sent over stdio.
func open(b *testing.B, permission string) []door {
	behind := func(name string, serve func(*rig.Home) rig.Caller, way func(feature) way) door {
		home := rig.NewHome(b, fmt.Sprintf(profile, permission))
		return door{name, home, serve(home), way}
	}
	stdio := func(home *rig.Home) rig.Caller { return overMCP(home.MCP()) }
	return []door{
		behind("Guest", stdio, func(f feature) way { return asCode("js", f.guest) }),
		behind("MCP stdio", stdio, asTool),
		behind("MCP HTTP", func(home *rig.Home) rig.Caller { return overMCP(home.MCPOverHTTP()) }, asTool),
		behind("HTTP API", (*rig.Home).HTTPAPI, asTool),
		behind("Go API", (*rig.Home).GoAPI, asTool),
		behind("Command line", func(home *rig.Home) rig.Caller {
			b.Cleanup(func() { home.Run("call", "--stop") })
			return func(b *testing.B, operation string, arguments any) string {
				return home.In(b).Pipe(rig.JSON(arguments), "call", operation, "-")
			}
		}, asCommand),
		behind("Query", stdio, func(f feature) way { return asCode("query", f.query) }),
	}
}

func overMCP(agent *rig.Agent) rig.Caller {
	return func(b *testing.B, operation string, arguments any) string {
		return agent.In(b).Call(operation, arguments)
	}
}

func (d door) in(b *testing.B) door {
	d.home = d.home.In(b)
	return d
}

// call performs an operation, and returns all of its result.
func (t *trial) call(operation, arguments string) string {
	return rig.ReadOn(t.once, operation, t.once(operation, json.RawMessage(arguments)))
}

func (t *trial) once(operation string, arguments any) string {
	return t.caller(t.b, operation, arguments)
}

func asTool(f feature) way {
	if f.tool == "" {
		return nil
	}
	return func(t *trial) func() string {
		operations := t.expandSize(f.tool)
		return func() string { return t.perform(operations) }
	}
}

func asCode(language, code string) way {
	if code == "" {
		return nil
	}
	return func(t *trial) func() string {
		arguments := rig.JSON(rig.Args{"language": language, "code": t.expand(code)})
		return func() string { return t.call("run_code", arguments) }
	}
}

func asCommand(f feature) way {
	if f.command == "" {
		return asTool(f)
	}
	return func(t *trial) func() string {
		stdin := t.expand(f.guest + f.stdin)
		line := strings.Fields(t.expand(f.command))
		if f.goFile != "" {
			line[slices.Index(line, "$go")] = t.home.Write("main.go", t.expand(f.goFile))
		}
		return func() string { return t.home.Pipe(stdin, line...) }
	}
}
