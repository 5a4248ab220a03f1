//go:build apps

package apps

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"glovebox/internal/dev/must"
	"glovebox/internal/runs/dryrun"
)

// contentOf has questions whose answers hold all that an application's users have put into it. What
// WordPress keeps of merely opening a page is left out: an editor's lock, its empty draft, and caches.
var contentOf = map[string][]string{
	"django": {
		"SELECT * FROM library_book", "SELECT * FROM library_book_subjects", "SELECT * FROM library_loan", "SELECT * FROM library_shelf",
		"SELECT * FROM auth_user", "SELECT * FROM django_admin_log",
	},
	"wordpress": {
		"SELECT * FROM wp_posts WHERE post_status != 'auto-draft'", "SELECT * FROM wp_postmeta WHERE meta_key != '_edit_lock'",
		"SELECT * FROM wp_comments", "SELECT * FROM wp_terms", "SELECT * FROM wp_term_relationships", "SELECT * FROM wp_users",
		"SELECT * FROM wp_usermeta WHERE meta_key = 'wp_capabilities'",
		"SELECT * FROM wp_options WHERE option_name IN ('blogdescription', 'start_of_week', 'timezone_string')",
	},
}

// scriptOf is a task as a script that starts from the saved sign-in. It waits less long than the task, since in a dry run it may wait in vain.
func (s *Site) scriptOf(task Task) string {
	code := `export const meta = {state: "app"};`
	for _, step := range task.Steps {
		if path, ok := step.Args["url"].(string); ok {
			step = step.with("url", s.URL+path)
		}
		if step.Args["timeout_ms"] != nil {
			step = step.with("timeout_ms", 15_000)
		}
		code += fmt.Sprintf("\nawait host.call(%q, %s);", step.Tool, must.Get(json.Marshal(step.Args)))
	}
	return code + "\nawait page.waitForLoadState('networkidle');"
}

// TestDryRuns tries each task in a dry run, which must change nothing. One that stops must not be saved as it is. Saved
// with the meta of any other, the task must be done, or else fail by that meta after a dry run that said it might.
func TestDryRuns(t *testing.T) {
	for _, name := range []string{"django", "wordpress"} {
		t.Run(name, func(t *testing.T) {
			site := All[name].StartFor(t)
			agent := site.Glovebox(t, binary(), "allow_states: [app]")
			must.Get(Follow(t.Context(), agent, append(site.SignIn, Step{"browser_storage", Args{"action": "save", "name": "app"}}, Step{"browser_close", Args{}})))
			done := 0
			for _, task := range site.Tasks {
				t.Run(task.Name, func(t *testing.T) {
					if site.dryRunAndSave(t, agent, task) {
						done++
					}
				})
			}
			t.Logf("%d of %d tasks are done under the meta of their dry run", done, len(site.Tasks))
		})
	}
}

func (s *Site) dryRunAndSave(t *testing.T, agent *Client, task Task) (done bool) {
	content := func() (all string) {
		for _, question := range contentOf[s.Name] {
			all += must.Get(s.Answer(t.Context(), question))
		}
		return all
	}
	before := content()
	dry := runToEnd(t, agent, Step{"run_code", Args{"code": s.scriptOf(task), "dry_run": true}})
	t.Logf("the dry run %s %s\n%s", dry.Status, dry.Error.Message, dry.DryRun.Describe())
	if content() != before {
		t.Fatal("the dry run has changed the application's data")
	}
	if len(dry.DryRun.Writes) == 0 {
		t.Fatal("the dry run lists no write")
	}

	_, err := agent.Do(t.Context(), Step{"save_script", Args{"name": "task", "from_dry_run": dry.RunID}})
	if dry.Status != "completed" {
		if !strings.Contains(fmt.Sprint(err), "stopped before the script's end") {
			t.Errorf("got %v, want saving refused", err)
		}
		return false
	}
	must.Succeed(t, err)
	held := runToEnd(t, agent, Step{"run_script", Args{"name": "task"}})
	if held.Status == "completed" {
		must.Succeed(t, s.awaitAnswer(t.Context(), task))
		return true
	}
	t.Logf("held to that, it failed: %s", held.Error.Message)
	if !strings.Contains(fmt.Sprint(held.Error, held.Incomplete), "meta.writes") || !strings.Contains(fmt.Sprint(dry.DryRun.Caveats), "this meta refuses") {
		t.Error("want a refusal by meta.writes, of which the dry run has warned")
	}
	return false
}

type runReport struct {
	RunID      string `json:"run_id"`
	Status     string
	Error      struct{ Message string }
	Incomplete []string
	DryRun     dryrun.Report `json:"dry_run"`
}

// runToEnd returns the report of a step's run, whether that completes or fails.
func runToEnd(t *testing.T, agent *Client, step Step) (report runReport) {
	t.Helper()
	for {
		text, err := agent.Do(t.Context(), step)
		if err != nil {
			text = err.Error()
		}
		_, object, _ := strings.Cut(text, "{")
		if err := json.NewDecoder(strings.NewReader("{" + object)).Decode(&report); err != nil {
			t.Fatalf("%v in %s", err, text)
		}
		if report.Status != "running" {
			return report
		}
		_, _ = agent.Do(t.Context(), Step{"get_run_status", Args{"run_id": report.RunID, "wait_ms": 45_000}}) // the report says how it ended
		step = Step{"get_run_report", Args{"run_id": report.RunID}}
	}
}
