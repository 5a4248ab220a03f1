//go:build confinement || writes

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"glovebox"
	"glovebox/configs"
	"glovebox/internal/dev/must"
)

// doors has each way to start a run, but for run_code.
var doors = map[string]func(*home) runner{
	"command": byCommand, "saved-script": bySavedScript, "queue": byQueue, "schedule": bySchedule, "http-api": byHTTPAPI, "go-api": byGoAPI,
}

func byCommand(h *home) runner {
	return func(t *testing.T, code string) string {
		if o := h.in(t).script(code); o.Status != 0 && !strings.Contains(o.Stderr, "degraded: ") {
			return o.Stderr
		}
		return ""
	}
}

var names atomic.Int32

func newName() string { return fmt.Sprint("name", names.Add(1)) }

// saveAnew saves a script under a name that no other has.
func saveAnew(a *agent, code string) (name string) {
	name = newName()
	a.ok("save_script", args{"name": name, "code": code})
	return name
}

func bySavedScript(h *home) runner {
	server := h.mcp("--tools", "all")
	return func(t *testing.T, code string) string {
		a := server.in(t)
		return failureOf(a.call("run_script", args{"name": saveAnew(a, code)}))
	}
}

// failureOfRun waits for a run's end.
func failureOfRun(t *testing.T, a *agent, id string) string {
	ended := a.call("get_run_status", args{"run_id": id, "wait_ms": 45_000})
	if ended.IsError || decode[report](t, ended.Text).Status != "completed" {
		return ended.Text
	}
	return ""
}

func byQueue(h *home) runner {
	server := h.mcp("--tools", "all")
	return func(t *testing.T, code string) string {
		a := server.in(t)
		return failureOfRun(t, a, decode[report](t, a.ok("start_run", args{"code": code})).RunID)
	}
}

func bySchedule(h *home) runner {
	server := h.mcp("--tools", "all")
	h.worker()
	return func(t *testing.T, code string) string {
		a := server.in(t)
		name := saveAnew(a, code)
		a.ok("create_schedule", args{"name": name, "cron": "@every 1s"})
		var fired []report
		eventually(t, "the schedule has fired", func() bool {
			fired = decode[[]report](t, a.ok("list_runs", args{"schedule": name}))
			return len(fired) > 0
		})
		defer a.ok("delete_schedule", args{"name": name})
		return failureOfRun(t, a, fired[len(fired)-1].RunID)
	}
}

func byHTTPAPI(h *home) runner {
	const token = "a-token-made-up-for-the-doors"
	h.Env = append(h.Env, "GLOVEBOX_TOKEN="+token)
	_, origin := h.mcpHTTP()
	return func(t *testing.T, code string) string {
		session := newName()
		post := func(operation string, arguments args) (int, string) {
			return askServer(t, origin+"/api/"+operation, token, string(must.Get(json.Marshal(inSession(session, arguments)))))
		}
		defer post("browser_close", nil)
		if status, body := post("run_code", args{"code": code}); status != http.StatusOK {
			return body
		}
		return ""
	}
}

func byGoAPI(h *home) runner {
	profile := must.Get(configs.Load(configs.Options{File: filepath.Join(h.Dir, "config.yaml")}))
	box := glovebox.New(profile, glovebox.Options{Home: configs.Folders{Data: h.Dir, Cache: filepath.Join(suiteDir, "cache")}})
	h.t.Cleanup(box.Close)
	return func(t *testing.T, code string) string {
		if report, err := box.Run(t.Context(), glovebox.Script{Code: code}); err != nil {
			return fmt.Sprint(report.Error.Code, err)
		}
		return ""
	}
}
