// Package relay times the same actions over the pipe and through the extension,
// on the same build of Chromium.
package relay

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"glovebox/bench/internal/rig"
	"glovebox/bench/internal/stats"
	"glovebox/internal/browser/process"
	"glovebox/internal/browser/relay/relaytest"
	"glovebox/internal/dev/must"
)

const (
	trials = 61

	page = `<!doctype html><title>Counter</title><input id=name><button id=add onclick="total.textContent++">Add</button><p id=total>0</p>`
)

type args = rig.Args

// work is a call, and a part of its reply that shows that it was done.
type work struct {
	name, tool string
	call       func(trial int) (arguments args, want string)
}

func works(url string) []work {
	return []work{
		{"Click", "browser_click", func(int) (args, string) { return args{"target": "#add", "snapshot": false}, "Clicked" }},
		{"Fill", "browser_fill", func(n int) (args, string) {
			return args{"fields": []args{{"target": "#name", "value": fmt.Sprint("name ", n)}}, "snapshot": false}, "Filled"
		}},
		{"Press", "browser_press", func(int) (args, string) { return args{"keys": "x", "snapshot": false}, "Pressed" }},
		{"Evaluate", "browser_evaluate", func(int) (args, string) {
			return args{"code": `document.querySelector("p").textContent + document.querySelector("input").value`}, fmt.Sprint(trials, "name ", trials-1, strings.Repeat("x", trials))
		}},
		{"Snapshot", "browser_snapshot", func(int) (args, string) { return nil, `button "Add"` }},
		{"Click, with its snapshot", "browser_click", func(n int) (args, string) { return args{"target": "#add"}, fmt.Sprint(trials + n + 1) }},
		{"Navigate", "browser_navigate", func(n int) (args, string) {
			return args{"url": fmt.Sprint(url, "/?", n), "snapshot": false}, fmt.Sprint("/?", n)
		}},
	}
}

// share returns a server that works in a shared tab of a Chrome with the flags.
func share(b *testing.B, url string, flags ...string) *rig.Agent {
	home := rig.NewHome(b, "{extends: local, browser: {extension: true}}")
	relaytest.Paired(b, home.Command("extension"), relaytest.Options{Flags: flags}).Share(url)
	return home.MCP()
}

func BenchmarkRelay(b *testing.B) {
	site := rig.Site(b, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, page) }))
	piped := rig.NewHome(b, "{extends: local}")
	piped.Env = append(piped.Env, "GLOVEBOX_CHROME="+must.Get(process.Options{Headed: true}.Find()))
	servers := []*rig.Agent{
		piped.MCP(),
		// Our own Chrome has this off, so only this one shows what the relay itself adds.
		share(b, site.URL, "--disable-features=DeferRendererTasksAfterInput"),
		share(b, site.URL),
	}
	for _, server := range servers {
		rig.Want(b, server.Call("browser_navigate", args{"url": site.URL}), "Counter")
	}
	time.Sleep(3 * time.Second) // the browsers have chores after their start

	fmt.Println("| Call | Pipe, ms | Extension, ms | More, ms | Default Chrome, ms | More, ms |\n|---|---|---|---|---|---|")
	for _, w := range works(site.URL) {
		var times [3][]float64
		for trial := range trials {
			for i, server := range servers { // in turn, so that all meet the same noise
				arguments, want := w.call(trial)
				times[i] = append(times[i], stats.Milliseconds(func() { rig.Want(b, server.Call(w.tool, arguments), want) }))
				// What one browser draws afterwards must not be charged to the next, and no call may keep step with the frames.
				time.Sleep(20*time.Millisecond + rand.N(17*time.Millisecond))
			}
		}
		pipe := stats.Median(times[0])
		relay := stats.Median(times[1])
		usual := stats.Median(times[2])
		fmt.Printf("| %s | %.1f | %.1f | %.1f | %.1f | %.1f |\n", w.name, pipe, relay, relay-pipe, usual, usual-pipe)
	}
}
