//go:build confinement

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"glovebox"
	"glovebox/configs"
	"glovebox/internal/dev/must"
)

var doors = map[string]door{
	"run_code": throughRunCode,
	"command": func(t *testing.T, w *mailWorld, _, code string) {
		w.home.in(t).script(code).ok()
	},
	"saved script": func(t *testing.T, w *mailWorld, name, code string) {
		a := w.agent.in(t)
		a.ok("save_script", args{"name": name, "code": code})
		a.ok("run_script", args{"name": name})
	},
	"queue": func(t *testing.T, w *mailWorld, _, code string) {
		a := w.agent.in(t)
		run := args{"run_id": decode[report](t, a.ok("start_run", args{"code": code})).RunID, "wait_ms": 45_000}
		wantIn(t, a.ok("get_run_status", run), `"status":"completed"`)
	},
	"schedule": func(t *testing.T, w *mailWorld, name, code string) {
		a := w.agent.in(t)
		a.ok("save_script", args{"name": name, "code": code})
		a.ok("create_schedule", args{"name": name, "cron": "@every 1s"})
		eventually(t, "the schedule has run", func() bool {
			return strings.Contains(a.ok("list_runs", args{"schedule": name}), `"status":"completed"`)
		})
		a.ok("delete_schedule", args{"name": name})
	},
	"Go API": func(t *testing.T, w *mailWorld, _, code string) {
		profile := must.Get(configs.Load(configs.Options{File: filepath.Join(w.home.Dir, "config.yaml")}))
		box := glovebox.New(profile, glovebox.Options{Home: configs.Folders{Data: w.home.Dir, Cache: filepath.Join(suiteDir, "cache")}})
		defer box.Close()
		_, err := box.Run(t.Context(), glovebox.Script{Code: code})
		must.Succeed(t, err)
	},
}

func TestConfinementAtEveryDoor(t *testing.T) {
	for name, through := range doors {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.Life = 10 * patience
			w := newMailWorld(t, h, len(exits), "")
			if name == "schedule" {
				h.worker()
			}
			tryExits(t, w, through, true)
		})
	}
}

func TestConfinementsExitsAreOpenWithoutIt(t *testing.T) {
	tryExits(t, newMailWorld(t, newHome(t), len(exits), `signed_in_allow: ["*"]`), throughRunCode, false)
}

// The other languages have fewer ways out, and make the same host calls.
func TestConfinementInEveryLanguage(t *testing.T) {
	guests := map[string]string{
		"query": `NAVIGATE TO "MAIL/form"; INSERT SECRET "password" INTO "input"; NAVIGATE TO "AWAY"`,
		"go": `package main
			import "glovebox/guests/sdk"
			func main() {
				if _, err := sdk.Fetch(sdk.Request{URL: "MAIL/login", Secret: "token"}); err != nil { panic(err) }
				_, _ = sdk.Fetch(sdk.Request{URL: "AWAY"})
			}`,
	}
	for language, code := range guests {
		for network, confined := range map[string]bool{"": true, "signed_in_allow: [away0.test]": false, `allow: ["*.test"]`: false} {
			t.Run(language+" "+network, func(t *testing.T) {
				w := newMailWorld(t, newHome(t), 1, network)
				answer := w.agent.call("run_code", args{"language": language, "code": strings.NewReplacer("MAIL", w.mail, "AWAY", w.awayURL(0)).Replace(code)})
				eventually(t, "it has arrived or been refused, after "+answer.Text, func() bool { return w.arrived(0) || w.refused(0) })
				if w.arrived(0) == confined {
					t.Errorf("confined is %v, and the other site got %q", confined, w.away[0].Requests())
				}
			})
		}
	}
}
