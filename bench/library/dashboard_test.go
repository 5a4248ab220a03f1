package library

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"glovebox"
	"glovebox/internal/dev/binarytest"
	"glovebox/internal/dev/must"
	"glovebox/internal/dev/procfs"
	"glovebox/internal/runs"
	"glovebox/internal/store"
	"glovebox/safety/audit"
)

// longRun has more rows, log lines and steps than its page shows.
const longRun = `for (let i = 0; i < 5000; i++) {
	emit({name: "Lamp " + i, price: i / 4, link: "https://shop.test/" + i, stock: true});
	console.log("read lamp " + i);
	if (i < 1000) await state.set("last", i);
}`

// addHistory stores a run for every five minutes of a year, by 20 scripts, and two audit entries for each.
func addHistory(b *testing.B, d *glovebox.Parts) {
	const count = 100_000
	for i := range 20 {
		call[struct{}](b, d, agent, "save_script", fmt.Sprintf(`{"name": "prices-%d", "code": "return 1"}`, i))
	}
	must.Do(d.DB.Write(b.Context(), func(tx *store.Tx) error {
		for i := range count {
			run := store.Run{
				ID: store.NewRunID(), Profile: "local", Name: fmt.Sprint("prices-", i%20), ScriptID: 1, Version: 1, Status: store.Completed,
				CreatedAt: time.Date(2025, time.January, 1, 0, 5*i, 0, 0, time.UTC),
			}
			if i%2 == 0 {
				run.Schedule = run.Name
			}
			if i%50 == 7 {
				run.Status = store.Failed
			}
			must.Do(tx.InsertRun(&run))
			for _, operation := range []string{"run_script", "fetch"} {
				d.Audit.Record(d.Profile().Policy, audit.Entry{Client: "cli", Profile: "local", Run: run.ID, Operation: operation, Target: "https://shop.test/"}, nil)
			}
		}
		_, err := tx.SQL.Exec("UPDATE runs SET fuel = seq, duration_ms = seq, health = CASE WHEN seq % 19 = 0 OR status = 'failed' THEN 'degraded' ELSE 'ok' END WHERE fuel = 0")
		return err
	}))
	must.Do(d.Audit.Flush())
	if d.DB.Shared() {
		must.Get(must.Get(d.DB.Open(b.Context())).Writer.Exec("VACUUM ANALYZE")) // as autovacuum would have by now
	}
}

// BenchmarkDashboard has a target of 50 ms for a page, with 100,000 runs stored. It asks the built binary over HTTP.
func BenchmarkDashboard(b *testing.B) {
	binary := must.Get(binarytest.Build(b.TempDir()))
	onBoth(b, func(b *testing.B, url string) {
		const token = "a-token-for-the-benchmark"
		home := b.TempDir()
		d := open(b, home, url)
		call[struct{}](b, d, agent, "save_script", fmt.Sprintf(`{"name": "long", "code": %q}`, longRun))
		long := call[runs.Summary](b, d, agent, "start_run", `{"name": "long"}`).RunID
		await(b, d, agent, long)
		addHistory(b, d)

		command := exec.Command(binary, "serve", "--http", ":0")
		command.Env = append(binarytest.Environ(home), "GLOVEBOX_DATABASE_URL="+url, "GLOVEBOX_DASHBOARD_TOKEN="+token)
		server := binarytest.NewServer(command)
		must.Get(server.Start(b.Context(), regexp.MustCompile(`Serving MCP`)))
		defer server.Stop() //nolint:errcheck // its pages have been measured
		origin := regexp.MustCompile(`Dashboard at (\S+)/`).FindStringSubmatch(server.Log())[1]

		for _, page := range []struct{ name, path, want string }{
			{"newest", "/", "100,001 runs"},
			{"part-of-name", "/?name=PRICES", "100,000 runs"},
			{"degraded", "/?status=degraded", "Degraded scripts"},
			{"every-filter", "/?name=ces-1&status=completed&schedule=prices-12&profile=local&from=2025-01-01&to=2025-12-31", "5,000 runs"},
			{"one-old-run", "/?name=long&status=completed", "1 run<"},
			{"no-match", "/?name=prices&status=cancelled", "No runs match"},
			{"oldest", "/?status=completed&after=1735700000000-1", "98,001 runs"},
			{"script", "/scripts/prices-3", "5,000 runs"},
			{"long-run", "/runs/" + long, "read lamp 4999"},
			{"sessions", "/sessions", "Sessions"},
			{"audit", "/audit?find=fetch", "Older"},
			{"audit-no-match", "/audit?find=nowhere", "No entries match"},
		} {
			b.Run(page.name, func(b *testing.B) {
				request := must.Get(http.NewRequestWithContext(b.Context(), http.MethodGet, origin+page.path, nil))
				request.Header.Set("Authorization", "Bearer "+token)
				var times []time.Duration
				process := procfs.Process(command.Process.Pid)
				before := process.CPUTime()
				for b.Loop() {
					start := time.Now()
					response := must.Get(http.DefaultClient.Do(request))
					text := string(must.Get(io.ReadAll(response.Body)))
					response.Body.Close()
					times = append(times, time.Since(start))
					if response.StatusCode != http.StatusOK || !strings.Contains(text, page.want) {
						b.Fatalf("got %s, want a page with %q:\n%.3000s", response.Status, page.want, text)
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(milliseconds(quantile(times, 0.5)), "median-ms")
				b.ReportMetric(milliseconds(quantile(times, 0)), "fastest-ms")
				b.ReportMetric(milliseconds(process.CPUTime()-before)/float64(len(times)), "server-cpu-ms")
			})
		}
	})
}
