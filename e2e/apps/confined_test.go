//go:build apps

package apps

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// TestConfinedTasks has scripts do the tasks, since tool calls are not confined.
func TestConfinedTasks(t *testing.T) { doTasks(t, byConfinedRuns) }

func byConfinedRuns(t testing.TB, site *Site) Driver { return startScripts(t, site, true) }

func byFreeRuns(t testing.TB, site *Site) Driver {
	site.Network = `signed_in_allow: ["*"]`
	return startScripts(t, site, false)
}

// scripts is a [Driver] that takes a whole list of steps in one run, and checks that the run was confined, or was not.
type scripts struct {
	*Client
	confined bool
}

// startScripts gives the profile no allow list, which would replace confinement. A proxy that forwards nothing keeps it from other hosts.
func startScripts(t testing.TB, site *Site, confined bool) Driver {
	t.Helper()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	t.Cleanup(proxy.Close)
	site.Bound = fmt.Sprintf("proxy: [%q], proxy_resolves: true, proxy_bypass: ['127.0.0.1:%s']", proxy.URL, site.port)
	return scripts{site.Glovebox(t, binary()), confined}
}

const takeSteps = `let reply;
	for (const [i, {Tool, Args}] of input.steps.entries()) {
		if (Args.url) Args.url = input.site + Args.url;
		reply = await host.call(Tool, Args).catch(error => { throw new Error("step " + (i + 1) + ": " + error.message) });
	}
	const outside = await fetch("http://outside.test/").then(() => "reached", error => error.message);
	return {reply: typeof reply === "string" ? reply : JSON.stringify(reply), outside}`

func (s scripts) DoAll(ctx context.Context, steps []Step) (string, error) {
	var report struct {
		RunID      string `json:"run_id"`
		Status     string
		Result     struct{ Reply, Outside string }
		Incomplete []string
	}
	next := Step{"run_code", Args{"code": takeSteps, "session": "default", "input": Args{"site": s.site.URL, "steps": steps}}}
	for report.Status != "completed" {
		if report.Status == "running" { // it has outlasted its call
			time.Sleep(200 * time.Millisecond)
		}
		reply, err := s.Do(ctx, next)
		if err != nil {
			return "", err
		}
		if err := json.NewDecoder(strings.NewReader(reply[strings.Index(reply, "{"):])).Decode(&report); err != nil {
			return "", fmt.Errorf("%w in %s", err, reply)
		}
		if report.Status != "running" && report.Status != "completed" {
			return "", fmt.Errorf("the run ended: %s", reply)
		}
		next = Step{"call_tool", Args{"name": "get_run_report", "args": Args{"run_id": report.RunID}}}
	}
	const rule = "rule: confined"
	if strings.Contains(report.Result.Outside, rule) != s.confined {
		return "", fmt.Errorf("confined should be %t, and the run's fetch from another site gave: %s", s.confined, report.Result.Outside)
	}
	if notes := strings.Join(report.Incomplete, "\n"); strings.Contains(notes, rule) {
		return "", fmt.Errorf("confinement kept something from the application's pages: %s", notes)
	}
	return report.Result.Reply, nil
}
