// Package relay times the same actions over the pipe and through the extension,
// on the same build of Chromium. Build the binary first with `make build`.
package relay

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"glovebox/bench/internal/stats"
	"glovebox/internal/browser/chrome"
	"glovebox/internal/relay/relaytest"
)

const (
	binary = "../../bin/glovebox"
	trials = 61
	// target is how much longer an action may take through the extension.
	target = 5 * time.Millisecond

	page = `<!doctype html><title>Counter</title><input id=name><button id=add onclick="total.textContent++">Add</button><p id=total>0</p>`
)

type args = map[string]any

// work is a call, and a part of its reply that shows that it was done.
type work struct {
	name, tool string
	call       func(trial int) (arguments args, want string)
	isAction   bool // the target applies
}

func works(url string) []work {
	return []work{
		{"Click", "browser_click", func(int) (args, string) { return args{"target": "#add", "snapshot": false}, "Clicked" }, true},
		{"Fill", "browser_fill", func(n int) (args, string) {
			return args{"fields": []args{{"target": "#name", "value": fmt.Sprint("name ", n)}}, "snapshot": false}, "Filled"
		}, true},
		{"Press", "browser_press", func(int) (args, string) { return args{"keys": "x", "snapshot": false}, "Pressed" }, true},
		{"Evaluate", "browser_evaluate", func(int) (args, string) {
			return args{"code": `document.querySelector("p").textContent + document.querySelector("input").value`}, fmt.Sprint(trials, "name ", trials-1, strings.Repeat("x", trials))
		}, true},
		{"Snapshot", "browser_snapshot", func(int) (args, string) { return nil, `button "Add"` }, true},
		{"Click, with its snapshot", "browser_click", func(n int) (args, string) { return args{"target": "#add"}, fmt.Sprint(trials + n + 1) }, true},
		{"Navigate", "browser_navigate", func(n int) (args, string) {
			return args{"url": fmt.Sprint(url, "/?", n), "snapshot": false}, fmt.Sprint("/?", n)
		}, false},
	}
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func serve(b *testing.B, env ...string) *client.Client {
	server, err := client.NewStdioMCPClient(binary, env, "mcp", "--profile", "local")
	must(b, err)
	b.Cleanup(func() { _ = server.Close() })
	_, err = server.Initialize(b.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "bench", Version: "1"}}})
	must(b, err)
	return server
}

// share returns a server that works in a shared tab of a Chrome with the flags.
func share(b *testing.B, url string, flags ...string) *client.Client {
	home := "GLOVEBOX_HOME=" + b.TempDir()
	pairing := exec.Command(binary, "extension")
	pairing.Env = append(os.Environ(), home)
	relaytest.Paired(b, pairing, relaytest.Options{Flags: flags}).Share(url)
	return serve(b, home, "GLOVEBOX_BROWSER_EXTENSION=true")
}

func timed(b *testing.B, server *client.Client, tool string, arguments args, want string) time.Duration {
	began := time.Now()
	result, err := server.CallTool(b.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
	took := time.Since(began)
	must(b, err)
	if text := mcp.GetTextFromContent(result.Content[0]); result.IsError || !strings.Contains(text, want) {
		b.Fatalf("%s: got %s, want %q", tool, text, want)
	}
	return took
}

func BenchmarkRelay(b *testing.B) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }))
	defer site.Close()
	browser, err := chrome.Options{Headed: true}.Find()
	must(b, err)
	servers := []*client.Client{
		serve(b, "GLOVEBOX_HOME="+b.TempDir(), "GLOVEBOX_CHROME="+browser),
		// Our own Chrome has this off, so only this one shows what the relay itself adds.
		share(b, site.URL, "--disable-features=DeferRendererTasksAfterInput"),
		share(b, site.URL),
	}
	for _, server := range servers {
		timed(b, server, "browser_navigate", args{"url": site.URL}, "Counter")
	}
	time.Sleep(3 * time.Second) // the browsers have chores after their start

	fmt.Println("| Call | Pipe, ms | Extension, ms | More, ms | Default Chrome, ms | More, ms |\n|---|---|---|---|---|---|")
	for _, w := range works(site.URL) {
		var times [3][]time.Duration
		for trial := range trials {
			for i, server := range servers { // in turn, so that all meet the same noise
				arguments, want := w.call(trial)
				times[i] = append(times[i], timed(b, server, w.tool, arguments, want))
				// What one browser draws afterwards must not be charged to the next, and no call may keep step with the frames.
				time.Sleep(20*time.Millisecond + rand.N(17*time.Millisecond))
			}
		}
		pipe, relay, usual := stats.Median(times[0]), stats.Median(times[1]), stats.Median(times[2])
		ms := func(d time.Duration) float64 { return d.Seconds() * 1000 }
		fmt.Printf("| %s | %.1f | %.1f | %.1f | %.1f | %.1f |\n", w.name, ms(pipe), ms(relay), ms(relay-pipe), ms(usual), ms(usual-pipe))
		if w.isAction && relay-pipe > target {
			b.Errorf("%s takes %v longer, want at most %v", w.name, relay-pipe, target)
		}
	}
}
