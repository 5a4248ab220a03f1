// Package trace measures trace_source through the built binary and a real Chrome.
package trace

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"glovebox/bench/internal/rig"
	"glovebox/bench/internal/stats"
	"glovebox/internal/dev/must"
	"glovebox/internal/trace/tracetest"
)

type args = rig.Args

type agent struct{ *rig.Agent }

func start(b *testing.B) agent { return agent{rig.NewHome(b, "{extends: local}").MCP()} }

func (a agent) trace(target string) (answer tracetest.Answer, milliseconds float64) {
	var reply string
	milliseconds = stats.Milliseconds(func() { reply = a.Call("trace_source", args{"target": target, "min_confidence": 0}) })
	rig.Decode(reply, &answer)
	return answer, milliseconds
}

// median is the time of a call in ms.
func (a agent) median(tool string, arguments args) float64 {
	var times []float64
	for range 5 {
		times = append(times, stats.Milliseconds(func() { a.Call(tool, arguments) }))
	}
	return stats.Median(times)
}

const renderer = "await page.goto(input.url); return page.textContent(input.target)"

var (
	folder = flag.String("pages", "", "a folder of labelled pages to measure in place of the built-in ones: *.txt, as package tracetest describes")
	only   = flag.String("only", "", "a regular expression for the sets and names of the pages to measure")
)

// open shows a case's page, and traces its element.
func (a agent) open(b *testing.B, c tracetest.Case) (url string, answer tracetest.Answer, milliseconds float64) {
	site := rig.Site(b, c)
	a.Call("browser_navigate", args{"url": site.URL, "snapshot": false})
	for _, call := range c.Calls {
		a.Call(call.Tool, call.Arguments)
	}
	answer, milliseconds = a.trace(c.Target)
	return site.URL, answer, milliseconds
}

// BenchmarkAccuracy counts the right sources of each set, the pages with a wrong source that is confirmed, and
// the right sources whose script gives other rows than the label's. It times the traces too.
func BenchmarkAccuracy(b *testing.B) {
	a := start(b)
	modules := must.Get(filepath.Abs("../../.ci"))
	cases := tracetest.All(modules)
	if *folder != "" {
		cases = tracetest.Read(os.DirFS(*folder), "*.txt", modules)
	}
	counts := map[string]float64{"other-rows": 0, "wrong-confirmed": 0}
	var times []float64
	for _, c := range cases {
		if !regexp.MustCompile(*only).MatchString(c.Set + " " + c.Name) {
			continue
		}
		_, answer, took := a.open(b, c)
		times = append(times, took)
		right, wrong := c.Judge(answer)
		counts["pages"]++
		if wrong > 0.8 {
			counts["wrong-confirmed"]++
		}
		if !right || wrong > 0.8 || c.Want != "unknown" && answer.Unconfirmed != "" {
			// Not b.Logf, which keeps only its first lines.
			fmt.Printf("%s: want %s, got %+v %s\n", c.Name, c.Want, answer.Sources[:min(3, len(answer.Sources))], answer.Unconfirmed)
		}
		if !right {
			continue
		}
		counts["right-in-"+path.Base(c.Set)]++
		if answer.Unconfirmed == "" {
			counts["right-and-confirmed"]++
		}
		if c.Rows >= 0 && (answer.Code == "" || a.rows(answer.Code) != c.Rows) {
			fmt.Printf("%s: want a script of %d rows %s\n", c.Name, c.Rows, answer.NoCode)
			counts["other-rows"]++
		}
	}
	if len(times) == 0 {
		b.Fatal("no page was found")
	}
	counts["median-ms"] = stats.Median(times)
	counts["longest-ms"] = slices.Max(times)
	for name, count := range counts {
		b.ReportMetric(count, name)
	}
}

func (a agent) rows(code string) int {
	var report struct{ Result json.RawMessage }
	rig.Decode(a.Call("run_code", args{"code": code, "input": args{"listen_ms": 200}}), &report)
	return tracetest.CountRows(report.Result)
}

// BenchmarkScripts gives each script's lead over rendering: in the tab that has just shown the page,
// and in a session of the run's own, as a saved script has.
func BenchmarkScripts(b *testing.B) {
	a := start(b)
	cases := slices.DeleteFunc(tracetest.All(must.Get(filepath.Abs("../../.ci"))), func(c tracetest.Case) bool { return c.Set != "pages" })
	a.Call("save_script", args{"name": "render", "code": renderer})
	for b.Loop() {
		var scripts []float64
		leads := map[string][]float64{}
		for _, c := range cases {
			url, answer, _ := a.open(b, c)
			if c.Rows < 0 || answer.Code == "" || answer.NeedsChrome != "" {
				continue
			}
			input := args{"url": url, "target": c.Target, "max_pages": 1}
			kind := map[bool]string{true: "framework", false: "plain"}[c.Framework]
			direct := a.median("run_code", args{"code": answer.Code, "input": input})
			leads[kind+"-open-tab"] = append(leads[kind+"-open-tab"], a.median("run_code", args{"code": renderer, "input": input})/direct)
			leads[kind+"-own-session"] = append(leads[kind+"-own-session"], a.median("run_script", args{"name": "render", "input": input})/direct)
			scripts = append(scripts, direct)
		}
		b.ReportMetric(stats.Median(scripts), "script-ms")
		b.ReportMetric(a.median("run_code", args{"code": "return 1"}), "empty-script-ms")
		for name, lead := range leads {
			b.Logf("%s: %d scripts lead by %.1fx, and by %.1fx at least", name, len(lead), stats.Median(lead), slices.Min(lead))
		}
	}
}

// BenchmarkStepCost is what noting a step adds to an event, in the last row of a long table. It includes the tools' other listeners.
func BenchmarkStepCost(b *testing.B) {
	a := start(b)
	for _, rows := range []int{50, 5000} {
		site := rig.Site(b, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `<!doctype html><output></output><button onclick="measure()">Go</button><table>%s<tr><td><input></table><script>
				const time = (target, type) => {
					const began = performance.now();
					for (let i = 0; i < 2000; i++) target.dispatchEvent(new Event(type));
					return (performance.now() - began) / 2;
				};
				const measure = () => document.querySelector("output").append(time(document.querySelector("input"), "input"), " ", time(document, "scroll"));
				</script>`, strings.Repeat("<tr><td>Brass hinge<td>4.20", rows))
		}))
		a.Call("browser_navigate", args{"url": site.URL, "snapshot": false})
		a.Call("browser_click", args{"target": "button", "snapshot": false})
		var report struct{ Result string }
		rig.Decode(a.Call("run_code", args{"code": `return page.textContent("output")`}), &report)
		for i, took := range strings.Fields(report.Result) {
			b.ReportMetric(must.Get(strconv.ParseFloat(took, 64)), fmt.Sprintf("µs-%s-of-%d", []string{"input", "scroll"}[i], rows))
		}
	}
}

// busySite asks for many lists of products, and shows one of them.
func busySite(requests, bytesEach int) http.Handler {
	random := rand.New(rand.NewPCG(1, 2))
	bodies := make([]string, requests)
	for i := range bodies {
		var rows []string
		for size := 0; size < bytesEach; size += len(rows[len(rows)-1]) {
			rows = append(rows, fmt.Sprintf(`{"id":%d,"name":"Part %x","cents":%d,"stock":%d,"about":"A sturdy part that fits most benches and ships in plain paper."}`,
				random.IntN(1e6), random.Uint32(), 100+random.IntN(9900), random.IntN(10)))
		}
		bodies[i] = `{"items":[` + strings.Join(rows, ",") + `]}`
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if i, err := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/api/")); err == nil {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, bodies[i])
			return
		}
		fmt.Fprintf(w, `<!doctype html><body><script>Promise.all(Array.from({length: %d}, (_, i) => fetch("/api/" + i).then((r) => r.json()))).then((all) =>
			document.body.innerHTML = "<ul>" + all[7].items.map((p) => "<li><b>" + p.name + "</b><i>$" + (p.cents / 100).toFixed(2) + "</i><u>" + p.stock + "</u><s>" + (p.id / 3600).toFixed(1) + " h</s>").join(""))</script>`, requests)
	})
}

// BenchmarkTraceTime times whole calls, with the check of the script. A page's first trace also reads its bodies from Chrome.
func BenchmarkTraceTime(b *testing.B) {
	a := start(b)
	for _, size := range [][2]int{{50, 10_000}, {500, 40_000}} {
		site := httptest.NewServer(busySite(size[0], size[1]))
		times := map[string][]float64{}
		for range 5 {
			a.Call("browser_navigate", args{"url": site.URL, "snapshot": false})
			a.Call("browser_wait", args{"target": "li:nth-child(9) i", "timeout_ms": 60_000})
			for _, step := range [][3]string{{"first", "i", "cents"}, {"again", "i", "cents"}, {"digit", "u", "stock"}, {"computed", "s", "id"}} {
				answer, took := a.trace("li:nth-child(9) " + step[1])
				if right, _ := (tracetest.Case{Want: "rest /api/7 $.items[8]." + step[2]}).Judge(answer); !right || answer.Code == "" {
					b.Fatalf("got %+v", answer)
				}
				times[step[0]] = append(times[step[0]], took)
			}
		}
		for name, took := range times {
			b.ReportMetric(stats.Median(took), fmt.Sprintf("ms-%s-of-%d", name, size[0]))
		}
		site.Close()
	}
}
