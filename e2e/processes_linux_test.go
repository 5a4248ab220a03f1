package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// chromes returns the live processes whose Chrome profile is inside the home, and those profiles.
func (h *home) chromes() (count int, profiles map[string]bool) {
	profiles = map[string]bool{}
	lines, err := filepath.Glob("/proc/[0-9]*/cmdline")
	must(h.t, err)
	for _, file := range lines {
		line, _ := os.ReadFile(file) // the process may have ended
		for word := range strings.FieldsSeq(string(bytes.ReplaceAll(line, []byte{0}, []byte{' '}))) {
			if profile, ok := strings.CutPrefix(word, "--user-data-dir="); ok && strings.HasPrefix(profile, h.Dir) {
				count, profiles[profile] = count+1, true
			}
		}
	}
	return count, profiles
}

func TestNoChromeOutlivesTheServer(t *testing.T) {
	s := serve(t, pages{"/": "<h1>Open</h1>"})
	for name, signal := range map[string]os.Signal{"stdin closes": nil, "SIGTERM": syscall.SIGTERM, "SIGKILL": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t).profile("{extends: local}")
			a := h.mcp()
			a.ok("browser_navigate", args{"url": s.URL})
			count, profiles := h.chromes()
			if count == 0 {
				t.Fatal("found no Chrome to begin with")
			}
			if signal == nil {
				must(t, a.Server.Stdin.Close())
			} else {
				must(t, a.Server.Process.Process.Signal(signal))
			}
			if err := a.Server.Wait(); signal != syscall.SIGKILL {
				must(t, err)
			}
			eventually(t, "no Chrome is left", func() bool { count, _ := h.chromes(); return count == 0 })
			if signal == syscall.SIGKILL {
				h.script(`await page.goto("` + s.URL + `")`).ok()
			}
			for profile := range profiles {
				if _, err := os.Stat(profile); err == nil {
					t.Errorf("the profile %s is left", profile)
				}
			}
		})
	}
}

func TestServersAndSessionsWorkSideBySide(t *testing.T) {
	s := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if name := r.FormValue("name"); name != "" {
			http.SetCookie(w, &http.Cookie{Name: name, Value: "1"})
		}
		fmt.Fprintf(w, "<p>cookies: [%s]</p>", r.Header.Get("Cookie"))
	}))
	h := newHome(t).profile("{extends: local}")
	var work sync.WaitGroup
	var arrived sync.WaitGroup
	arrived.Add(4)
	for number, a := range []*agent{h.mcp(), h.mcp()} {
		for _, session := range []string{"left", "right"} {
			work.Go(func() {
				name := fmt.Sprint(session, number)
				a.call("browser_navigate", args{"url": s.URL + "/?name=" + name, "session": session})
				arrived.Done()
				arrived.Wait() // every cookie is set before any is read
				wantIn(t, a.call("browser_navigate", args{"url": s.URL, "session": session}).Text, "cookies: ["+name+"=1]")
			})
		}
	}
	work.Wait()
}

func TestSlowCallsKeepNobodyWaiting(t *testing.T) {
	a := newHome(t).mcp()
	liveRuns := func(want int) func() bool {
		return func() bool { return strings.Contains(a.ok("status", nil), fmt.Sprintf(`"runs_live":%d,`, want)) }
	}
	ctx, abandon := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	for i := range 10 {
		code := "await new Promise(r => setTimeout(r, 600000))"
		if i == 0 {
			code = "for (;;) { for (let i = 0; i < 1e6; i++); await new Promise(r => setTimeout(r, 1)) }"
		}
		calls.Go(func() {
			_, _ = a.GetTransport().SendRequest(ctx, transport.JSONRPCRequest{
				JSONRPC: "2.0", ID: mcp.NewRequestId(fmt.Sprint("slow", i)), Method: "tools/call",
				Params: args{"name": "run_code", "arguments": args{"code": code}},
			})
		})
	}
	eventually(t, "ten calls are in flight", liveRuns(10))
	must(t, a.Ping(t.Context()))
	wantJSON(t, string(a.run("return 11").Result), "11")

	cancel := mcp.Notification{Method: "notifications/cancelled", Params: mcp.NotificationParams{AdditionalFields: args{"requestId": "slow0"}}}
	must(t, a.GetTransport().SendNotification(t.Context(), mcp.JSONRPCNotification{JSONRPC: "2.0", Notification: cancel}))
	eventually(t, "the cancelled run has ended", liveRuns(9))

	must(t, a.Server.Stdin.Close())
	must(t, a.Server.Wait())
	abandon()
	calls.Wait()
}
