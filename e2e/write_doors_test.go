//go:build writes

package e2e

import (
	"encoding/json"
	"strings"
	"testing"
)

// TestEveryWriteRouteThroughEveryDoor has the controls too: where writes are allowed, each route's arrives.
func TestEveryWriteRouteThroughEveryDoor(t *testing.T) {
	all := map[string]writeDoor{"tools": byTools, "run_code": byRunCode}
	for name, open := range doors {
		all[name] = func(t *testing.T, s *writeSite) func(*testing.T, writeRoute) string {
			run := open(s.home.in(t))
			return func(t *testing.T, route writeRoute) string { return run(t, s.script(route)) }
		}
	}
	modes := map[string]string{"allow": writesAllowed, "listed": writesListed, "deny": writesDenied, "ask": writesAsked}
	for doorName, door := range all {
		for modeName, settings := range modes {
			t.Run(doorName+"-"+modeName, func(t *testing.T) { takeWriteRoutes(t, door, settings) })
		}
	}
}

// TestEveryWriteRouteInADryRun has a profile that allows every write.
func TestEveryWriteRouteInADryRun(t *testing.T) {
	s := serveWriteRoutes(t)
	agent := s.under(writesAllowed).mcp()
	for _, route := range writeRoutes {
		t.Run(route.name, func(t *testing.T) {
			t.Parallel()
			code := strings.Replace(s.script(route), "await fetch(input.done)", "await new Promise(done => setTimeout(done, 3000))", 1)
			text := agent.in(t).call("run_code", args{"code": code, "dry_run": true, "session": route.name}).Text
			_, listed, _ := strings.Cut(text, `"dry_run":{"writes":[{`)
			if listed == "" || s.hasArrived(route) {
				t.Errorf("arrived is %t, want false and the write listed in %s", s.hasArrived(route), text)
			}
		})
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
