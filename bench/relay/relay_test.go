// Package relay times the same actions over the pipe and through the extension,
// on the same build of Chromium. Build the binary first with `make build`.
package relay

import (
	"fmt"
	"io"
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
	trials = 101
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
		{"Navigate", "browser_navigate", func(n int) (args, string) { return args{"url": fmt.Sprint(url, "/?", n), "snapshot": false}, "Counter" }, false},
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
	home := "GLOVEBOX_HOME=" + b.TempDir()
	pairing := exec.Command(binary, "extension")
	pairing.Env = append(os.Environ(), home)
	relaytest.Paired(b, pairing, relaytest.Options{}).Share(site.URL)
	servers := []*client.Client{serve(b, home, "GLOVEBOX_CHROME="+browser), serve(b, home, "GLOVEBOX_BROWSER_EXTENSION=true")}
	for _, server := range servers {
		timed(b, server, "browser_navigate", args{"url": site.URL}, "Counter")
	}
	time.Sleep(3 * time.Second) // both browsers have chores after their start

	fmt.Println("| Call | Pipe, ms | Extension, ms | More, ms |\n|---|---|---|---|")
	for _, w := range works(site.URL) {
		var times [2][]time.Duration
		for trial := range trials {
			for i, server := range servers { // in turn, so that both meet the same noise
				arguments, want := w.call(trial)
				times[i] = append(times[i], timed(b, server, w.tool, arguments, want))
				time.Sleep(20 * time.Millisecond) // what one browser draws afterwards must not be charged to the other
			}
		}
		pipe, relay := stats.Median(times[0]), stats.Median(times[1])
		fmt.Printf("| %s | %.1f | %.1f | %.1f |\n", w.name, pipe.Seconds()*1000, relay.Seconds()*1000, (relay-pipe).Seconds()*1000)
		if w.isAction && relay-pipe > target {
			b.Errorf("%s takes %v longer, want at most %v", w.name, relay-pipe, target)
		}
	}
}
