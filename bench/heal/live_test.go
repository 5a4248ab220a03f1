package heal

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"glovebox/bench/internal/stats"
)

type args = map[string]any

// rig is the built server, and one page on loopback, which is all that it may reach.
type rig struct {
	b      *testing.B
	client *client.Client
	url    string
	html   atomic.Value
}

func newRig(b *testing.B) *rig {
	r, home := &rig{b: b}, b.TempDir()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/" {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
			fmt.Fprint(w, r.html.Load())
		}
	}))
	b.Cleanup(site.Close)
	binary := filepath.Join(home, "glovebox")
	if output, err := exec.Command("go", "build", "-o", binary, "glovebox/cmd/glovebox").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	host := site.Listener.Addr().String()
	config := fmt.Sprintf("profile: bench\nprofiles:\n  bench: {network: {allow: [%q], allow_private: [%[1]q]}}\n", host)
	must(b, os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600))
	var err error
	r.url = site.URL
	r.client, err = client.NewStdioMCPClient(binary, []string{"GLOVEBOX_HOME=" + home}, "mcp")
	must(b, err)
	b.Cleanup(func() { r.client.Close() })
	_, err = r.client.Initialize(b.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "bench", Version: "1"}}})
	must(b, err)
	return r
}

func (r *rig) call(tool string, arguments args) string {
	result, err := r.client.CallTool(r.b.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
	must(r.b, err)
	text := result.Content[0].(mcp.TextContent).Text
	if result.IsError {
		r.b.Fatalf("%s: %s", tool, text)
	}
	return text
}

// run decodes a run's result, and returns how many heals it took.
func (r *rig) run(tool string, arguments args, result any) int {
	arguments["session"] = "bench"
	report := struct {
		Result any
		Healed []json.RawMessage
	}{Result: result}
	must(r.b, json.Unmarshal([]byte(r.call(tool, arguments)), &report))
	return len(report.Healed)
}

const timedSteps = 40

// largePage has 5,000 elements, and among them the buttons to click.
func largePage(prefix string) string {
	var page strings.Builder
	page.WriteString("<!doctype html><title>Large</title><div>")
	for i := range timedSteps {
		fmt.Fprintf(&page, `<button id="%s-%d">Action %[2]d</button>`, prefix, i)
	}
	page.WriteString("</div><ul>")
	for i := range 992 {
		fmt.Fprintf(&page, `<li class=%[1]s><a href="/item/%[2]d">Item %[2]d</a> <span>$%[2]d</span> <i>new</i> <button>Add to cart</button></li>`, prefix, i)
	}
	return page.String()
}

// BenchmarkStep gives the median time of a click, each on a target that its run has not used before.
func BenchmarkStep(b *testing.B) {
	r := newRig(b)
	code := fmt.Sprintf(`await page.goto(%q); const times = [];
		for (let i = 0; i < %d; i++) { const start = performance.now(); await page.locator("#old-" + i).click(); times.push(performance.now() - start); }
		return times;`, r.url, timedSteps)
	twins := strings.Replace(code, `"#old-" + i`, `"li:nth-child(" + (500 + i) + ") button"`, 1)
	texts := strings.Replace(code, `"#old-" + i`, `"li:nth-child(" + (500 + i) + ") span"`, 1)
	times := map[string][]float64{}
	measure := func(name, tool string, arguments args, heals int) {
		var run []float64
		if got := r.run(tool, arguments, &run); got != heals {
			b.Fatalf("%s: got %d heals, want %d", name, got, heals)
		}
		times[name] = append(times[name], run...)
	}
	for round := range 3 {
		name := fmt.Sprint("steps-", round)
		r.call("save_script", args{"name": name, "code": code})
		r.html.Store(largePage("old"))
		measure("unsaved", "run_code", args{"code": code}, 0)
		measure("learning", "run_script", args{"name": name}, 0)
		measure("learned", "run_script", args{"name": name}, 0)
		for kind, code := range map[string]string{"twin": twins, "text": texts} {
			r.call("save_script", args{"name": name + kind, "code": code})
			measure(kind+"-unsaved", "run_code", args{"code": code}, 0)
			measure(kind+"-learning", "run_script", args{"name": name + kind}, 0)
		}
		r.html.Store(largePage("new"))
		measure("healed", "run_script", args{"name": name}, timedSteps)

		snapshot := r.call("browser_navigate", args{"url": r.url})
		for i, ref := range regexp.MustCompile(`"Action \d+" (@e\d+)`).FindAllStringSubmatch(snapshot, -1) {
			for name, target := range map[string]string{"tool-by-ref": ref[1], "tool-by-css": fmt.Sprint("#new-", i)} {
				start := time.Now()
				r.call("browser_click", args{"target": target, "snapshot": false})
				times[name] = append(times[name], time.Since(start).Seconds()*1000)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, all := range times {
		b.ReportMetric(stats.Median(all), "ms-"+name)
	}
}
