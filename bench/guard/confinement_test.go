package guard

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"glovebox/bench/internal/rig"
	"glovebox/bench/internal/stats"
)

const confinementTarget = 2 // percent

// BenchmarkConfinement has a signed-in run fill a form and follow it, five times, on pages that load ten scripts
// from a third party. Two servers take turns: one confines its runs, and the other has that turned off.
func BenchmarkConfinement(b *testing.B) {
	var page string
	site := rig.Site(b, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if !strings.HasSuffix(r.URL.Path, ".js") {
			fmt.Fprint(w, page)
		}
	}))
	as := func(name string) string { return strings.Replace(site.URL, "127.0.0.1", name, 1) }
	page = `<!doctype html><link rel="icon" href="data:,"><form><input name="q"><button>Go</button></form>`
	for i := range 10 {
		page += fmt.Sprintf(`<script src="%s/%d.js"></script>`, as("cdn.test"), i)
	}
	code := fmt.Sprintf(`await fetch(%q, {secret: "token"})
		await page.goto(%[1]q)
		for (let i = 0; i < 5; i++) { await page.fill("input", "lamp " + i); await page.click("button") }
		return fetch(%q).then(() => "free", () => "confined")`, as("mail.test"), as("cdn.test"))
	start := func(signedInAllow, want string) func() float64 {
		home := rig.NewHome(b, fmt.Sprintf(`{secrets: [{name: token, env: TOKEN, header: X-Token, origins: [%q]}],
    network: {allow_private: [127.0.0.1], resolve: [mail.test=127.0.0.1, cdn.test=127.0.0.1], signed_in_allow: [%s]}}`, as("mail.test"), signedInAllow))
		home.Env = append(home.Env, "TOKEN=a-made-up-token")
		agent := home.MCP()
		return func() float64 {
			var report struct {
				Result     string
				DurationMS float64 `json:"duration_ms"`
			}
			rig.Decode(agent.Call("run_code", rig.Args{"code": code}), &report)
			rig.Want(b, report.Result, want)
			return report.DurationMS
		}
	}
	free := start(`"*"`, "free")
	confined := start("", "confined")
	free()
	confined()
	var freeTimes, ratios []float64
	for b.Loop() {
		without := free() // the order A B B A cancels drift
		with := confined() + confined()
		without += free()
		freeTimes = append(freeTimes, without/2)
		ratios = append(ratios, with/without)
	}
	overhead := (stats.Median(ratios) - 1) * 100
	b.ReportMetric(stats.Median(freeTimes), "free-ms")
	b.ReportMetric(overhead, "overhead-%")
	if overhead > confinementTarget {
		b.Errorf("got %.1f%% of %.0f ms over %d rounds, want under %d%%", overhead, stats.Median(freeTimes), b.N, confinementTarget)
	}
}
