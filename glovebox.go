// Package glovebox embeds Glovebox in a Go program: scripts run in a metered sandbox,
// and drive an isolated Chrome and fetch through the guard of a profile.
//
// Guests are compiled in a child process, which is the program's own executable started
// again. This package takes that child over while packages are initialised, so main needs
// no part in it. Other packages' init functions may run there first.
package glovebox

import (
	"cmp"
	"context"
	"encoding/json"
	"net/netip"
	"slices"
	"sync/atomic"

	"glovebox/configs"
	"glovebox/guests"
	"glovebox/hostfuncs"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/presence"
	"glovebox/internal/runs"
	"glovebox/internal/runs/sandbox"
	"glovebox/runtime/fault"
	"glovebox/safety/egress"
)

// Report is what a run made and used.
type Report = sandbox.Report

// Reply is the redacted outcome of an operation, as an agent reads it.
type Reply = hostfuncs.Reply

// client is the name under which the embedding program holds sessions and appears in the audit log.
const client = "go"

// Glovebox runs scripts and performs operations under one profile. It starts Chrome and
// opens its database only when they are first needed. It is safe for concurrent use.
type Glovebox struct {
	options Options
	profile atomic.Pointer[configs.Profile]
	parts   Parts
	close   func()
}

// Open loads a profile as the glovebox command does, from the user's config file and
// environment. The name may be a built-in one, such as "readonly", or "" for the default.
func Open(profile string) (*Glovebox, error) {
	loaded, err := configs.Load(configs.Options{Profile: profile})
	if err != nil {
		return nil, err
	}
	return New(loaded, Options{}), nil
}

// Close interrupts the runs in progress, ends every session and Chrome, and waits for all that.
func (g *Glovebox) Close() { g.close() }

// Script is a guest to run.
type Script struct {
	Code     string
	Language string // js, ts, go, query or wasm; js by default
	Input    any    // reaches the guest as JSON; {} by default
	Session  string // one that Call also uses, such as "default"; by default a fresh one that ends with the run
	DryRun   bool   // send no write and change nothing; the report's DryRun says what it would have done

	// Emit, if set, is given each row in place of the report. A row is valid
	// only until Emit returns, and an error from Emit ends the run.
	Emit func(row json.RawMessage) error
	// Log, if set, is given each log line in place of the report.
	Log func(line string)
}

// Run runs a script to its end and records it. The report is never nil: a run that fails
// keeps its rows and logs there. The error is the report's, a [*fault.Error].
func (g *Glovebox) Run(ctx context.Context, script Script) (*Report, error) {
	report := g.run(ctx, script)
	if report.Error != nil {
		return report, report.Error
	}
	return report, nil
}

func (g *Glovebox) run(ctx context.Context, script Script) *Report {
	input, err := encode("the input", script.Input)
	if err != nil {
		return sandbox.Failed(err)
	}
	language := cmp.Or(script.Language, "js")
	if !slices.Contains([]string{"js", "ts", "go", "query", "wasm"}, language) {
		return sandbox.Failed(fault.New(fault.Invalid, "Language: got %.40q, want js, ts, go, query or wasm", language).Try("Use one of those."))
	}
	source := guests.Source{Name: guests.FileName("script", language), Language: language, Code: []byte(script.Code)}
	return g.parts.Executor.Execute(ctx, client, runs.Job{Source: source, Input: input, Session: script.Session, DryRun: script.DryRun, Emit: script.Emit, Log: script.Log})
}

// Call performs one operation of the catalogue, such as browser_navigate. args is encoded
// as JSON, and may be nil. Sessions last between calls. The error is the reply's, a [*fault.Error].
func (g *Glovebox) Call(ctx context.Context, operation string, args any) (Reply, error) {
	encoded, err := encode("the arguments", args)
	if err != nil {
		return Reply{}, err
	}
	reply := g.parts.Dispatcher.Call(ctx, hostfuncs.Caller{Client: client, Identity: presence.Identity{Door: "Go API"}}, operation, encoded)
	return reply, reply.Err()
}

func encode(what string, value any) (json.RawMessage, error) {
	if value == nil {
		return nil, nil
	}
	encoded, err := plainjson.Marshal(value)
	if err != nil {
		return nil, fault.New(fault.Invalid, "cannot encode %s: %v", what, err).Try("Pass a value that encoding/json can marshal.")
	}
	return encoded, nil
}

// Profile returns the profile in force.
func (g *Glovebox) Profile() *configs.Profile { return g.profile.Load() }

// Reload puts later calls, those of running guests too, and every open connection
// under a new profile. [configs.Profile.Watch] gives one whenever the config changes.
func (g *Glovebox) Reload(profile *configs.Profile) {
	profile.Policy.InheritSecrets(g.Profile().Policy) // open pages may still hold a secret that it has dropped
	g.enforce(profile)
	g.parts.Sessions.Reload(profile)
}

func (g *Glovebox) enforce(profile *configs.Profile) {
	if port := profile.Browser.AttachPort; port != 0 {
		// For good, and at every address, since Chrome's is not known: whoever reaches it has that whole Chrome.
		egress.Reserve(netip.AddrPortFrom(netip.IPv4Unspecified(), port))
	}
	g.profile.Store(profile)
}
