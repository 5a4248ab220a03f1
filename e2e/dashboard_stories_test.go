//go:build dashboard

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/client"

	"glovebox/internal/store/storetest"
)

// office is a dashboard, and the home where the work is done. Only that has the profile "test".
type office struct {
	desk, far *home
	server    *server
	origin    string
}

// inBothOffices runs a test on SQLite in one home, and on PostgreSQL with the worker and the agents in a home of their own.
func inBothOffices(t *testing.T, profile string, test func(*testing.T, office)) {
	storetest.OnBoth(t, func(t *testing.T, url string) {
		o := office{far: homeOn(t, url).profile(profile)}
		o.desk = o.far
		if url != "" {
			o.desk = homeOn(t, url)
			o.far.worker()
		}
		o.desk.Env = append(o.desk.Env, "GLOVEBOX_TOKEN=first", "GLOVEBOX_DASHBOARD_TOKEN="+operatorToken)
		o.server, o.origin = o.desk.dashboard()
		test(t, o)
	})
}

// hostile would run in a page that took it for markup.
const hostile = `<img src=x onerror=alert(1)><script>alert(2)</script>`

func TestTheDashboardsHistoryInChrome(t *testing.T) {
	inBothOffices(t, `{extends: local, network: {writes: ask}, rates: {host: {per_second: 1000}}}`, func(t *testing.T, o office) {
		h := o.far
		var orders atomic.Int32
		runOf := func(got outcome) string { return decode[report](t, got.Stdout).RunID }
		site := serve(t, backstage{
			"/cart":   func(*http.Request) any { return orders.Add(1) },
			"/orders": func(*http.Request) any { return orders.Load() },
			"/order":  func(*http.Request) any { return runOf(h.run("scripts", "start", "order")) },
			"/prices": func(*http.Request) any { return h.run("scripts", "run", "beta-prices").Status },
		})
		h.save("order", `await fetch("`+site.URL+`/cart", {method: "POST", body: new URLSearchParams({item: "lamp\u202e"})})`)
		h.save("beta-prices", `await fetch("`+site.URL+`/absent"); emit({price: 1})`)
		h.run("scripts", "run", "beta-prices").ok()
		h.run("schedules", "create", "yearly", "@yearly", "--script", "order").ok()
		o.desk.script(`await fetch("`+site.URL+`/cart", {method: "POST"})`, "--read-only").fails(3, "denied")
		night := o.desk.mcp()
		for range 105 { // more than a page of the audit log, whether or not they are refused
			night.call("fetch", args{"url": site.URL + "/orders", "session": "night-shift"})
		}

		editor := serveChanging(t, `<h1>Draft</h1><div id=bar><button id=save class=primary>Save</button><button>Delete</button></div>`)
		h.save("drafts", fmt.Sprintf(`// Saves a draft.
for (let i = 0; i < 1000; i++) console.log("line " + i);
console.log(%[1]q);
await host.call("write_artifact", {name: "note.html", base64: btoa(%[1]q)});
await page.goto(%[2]q);
await page.click("#save", {timeout: input?.wait ?? 1000});`, hostile, editor.URL))
		h.run("scripts", "run", "drafts", "--input", `{"wait": 30000}`).ok()
		editor.html.Store(`<h1>Draft</h1><section><p><button class=b1>Delete</button></p><p><button class=b2><span>Publish</span></button></p></section>`)
		made := args{
			"lost":   runOf(h.run("scripts", "run", "drafts", "--report")),
			"arrays": runOf(h.script(`emit(["flask", 2]); emit(["beaker", null, true]); for (let i = 0; i < 120; i++) await fetch("`+site.URL+`/orders")`, "--report")),
			"dry":    runOf(h.run("scripts", "run", "order", "--dry-run", "--report")),
			"object": runOf(h.script(`return {total: 3}`, "--report", "--read-only")),
		}
		h.save("drafts", `return "second version"`)
		tell(t, "history", args{"origin": o.origin, "token": operatorToken, "backstage": site.URL, "runs": made, "hostile": hostile})
	})
}

func TestTheDashboardsAgentsAndSchedulesInChrome(t *testing.T) {
	inBothOffices(t, `{extends: local}`, func(t *testing.T, o office) {
		h := o.far
		shop := serve(t, pages{
			"/":    `<h1>Lamps</h1><p>A brass lamp, 12.50 <a href=/pay>Pay</a>`,
			"/pay": `<body style="background: gold"><h1>Pay</h1><label>Card <input autocomplete=cc-number value=4111111111111111></label>`,
		})
		stdio := h.mcp()
		stdio.ok("browser_navigate", args{"url": shop.URL})
		t.Cleanup(func() { h.run("call", "--stop").ok() })
		shell := *h
		shell.Env = append(shell.Env, "GLOVEBOX_SESSION=night-shift")
		shell.run("call", "fetch", `{"url": "`+shop.URL+`"}`).ok()
		//nolint:staticcheck // most clients still speak the older protocol
		connectHTTP(t, o.server, o.origin, "first", client.WithLegacyProtocolOnly()).run("return 1")
		h.save("watch", stall)
		h.run("schedules", "create", "mornings", "0 9 1 1 *", "--script", "watch", "--timezone", "Europe/Paris",
			"--input", fmt.Sprintf(`{"url": "https://shop.test/%s", "note": %q}`, strings.Repeat("lamps/", 20), hostile)).ok()

		stopped := make(chan string, 1)
		site := serve(t, backstage{
			"/pay": func(*http.Request) any { return stdio.call("browser_navigate", args{"url": shop.URL + "/pay"}).Text },
			"/wait": func(*http.Request) any {
				go func() {
					stopped <- stdio.call("run_code", args{"code": `await page.waitForSelector("#never", {timeout: 40_000})`}).Text
				}()
				return nil
			},
			"/stopped":   func(*http.Request) any { return <-stopped },
			"/leave":     func(*http.Request) any { return stdio.Server.Stdin.Close() },
			"/schedules": func(*http.Request) any { return h.run("schedules", "--format", "jsonl").Stdout },
		})
		tell(t, "agents", args{"origin": o.origin, "token": operatorToken, "backstage": site.URL, "hostile": hostile})
	})
}

func TestTheOperatorEndsAnAgentWhoseWriteWaits(t *testing.T) {
	t.Parallel()
	s := serve(t, pages{"/": `<form method=post action=/cart><button>Order</button></form>`, "/cart": "ordered"})
	h := newHome(t).profile(`{extends: local, network: {writes: ask}}`)
	operator := h.console()
	a := h.mcp()
	a.ok("browser_navigate", args{"url": s.URL})
	clicked := make(chan reply)
	go func() { clicked <- a.call("browser_click", args{"target": "button"}) }()
	approval := operator.await("/", `action="(/approvals/\w+)"`)
	operator.ask("POST", operator.await("/sessions", `action="(/sessions/\w+/end)"`))
	(<-clicked).wantError(t, "the click", "cancelled", "the operator ended")
	operator.await(approval, "It no longer waits")
	wantNotIn(t, strings.Join(s.Requests(), " "), "/cart")
}
