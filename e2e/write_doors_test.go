//go:build writes

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"glovebox"
	"glovebox/configs"
	"glovebox/internal/dev/must"
)

// TestEveryWriteRouteThroughEveryDoor has the controls too: where writes are allowed, each route's arrives.
func TestEveryWriteRouteThroughEveryDoor(t *testing.T) {
	doors := map[string]writeDoor{"tools": byTools, "run_code": byRunCode, "command": byCommand, "queue": byQueue, "go": byGo}
	modes := map[string]string{"allow": writesAllowed, "listed": writesListed, "deny": writesDenied, "ask": writesAsked}
	for doorName, door := range doors {
		for modeName, settings := range modes {
			t.Run(doorName+"-"+modeName, func(t *testing.T) { takeWriteRoutes(t, door, settings) })
		}
	}
}

func byTools(t *testing.T, s *writeSite) func(*testing.T, writeRoute) string {
	agent := s.home.mcp()
	return func(t *testing.T, route writeRoute) string {
		a := agent.in(t)
		switch {
		case route.before != "":
			t.Skip("only a script can take it")
		case route.fetch != "":
			return failureOf(a.call("fetch", json.RawMessage(s.fill(route, route.fetch))))
		}
		defer a.ok("browser_close", args{})
		a.ok("browser_navigate", args{"url": s.URL + "/page/" + route.name})
		if failure := failureOf(a.call("browser_click", args{"target": "#go"})); failure != "" {
			return failure
		}
		if route.after != "" {
			a.ok("browser_tabs", args{"action": "close", "snapshot": false})
		}
		return failureOf(a.call("fetch", args{"url": s.URL + "/done/" + route.name}))
	}
}

func byCommand(_ *testing.T, s *writeSite) func(*testing.T, writeRoute) string {
	return func(t *testing.T, route writeRoute) string {
		if o := s.home.in(t).script(s.script(route)); o.Status != 0 && !strings.Contains(o.Stderr, "degraded: ") {
			return o.Stderr
		}
		return ""
	}
}

func byQueue(_ *testing.T, s *writeSite) func(*testing.T, writeRoute) string {
	agent := s.home.mcp()
	return func(t *testing.T, route writeRoute) string {
		a := agent.in(t)
		started := decode[report](t, a.ok("start_run", args{"code": s.script(route)}))
		ended := a.call("get_run_status", args{"run_id": started.RunID, "wait_ms": 45_000})
		if ended.IsError || decode[report](t, ended.Text).Status != "completed" {
			return ended.Text
		}
		return ""
	}
}

func byGo(t *testing.T, s *writeSite) func(*testing.T, writeRoute) string {
	profile := must.Get(configs.Load(configs.Options{File: filepath.Join(s.home.Dir, "config.yaml")}))
	box := glovebox.New(profile, glovebox.Options{Home: configs.Folders{Data: s.home.Dir, Cache: filepath.Join(suiteDir, "cache")}})
	t.Cleanup(box.Close)
	return func(t *testing.T, route writeRoute) string {
		if report, err := box.Run(t.Context(), glovebox.Script{Code: s.script(route)}); err != nil {
			return fmt.Sprint(report.Error.Code, err)
		}
		return ""
	}
}
