package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"glovebox/internal/health"
)

const (
	checkingPage = `<title>One moment</title><h1>Checking your browser before you go on</h1>`
	signInPage   = `<form method=post action=/enter><input name=user><input type=password><button>Go</button></form>`
)

// shelf is a page of products, whose prices have a class.
func shelf(products int, class string) string {
	return "<h1>Lamps</h1>" + strings.Repeat(`<div class=product><h2>Lamp</h2><b class=`+class+`>12.50</b></div>`, products)
}

// replaceableSite serves one page, which a test replaces.
func replaceableSite(t *testing.T) (*site, func(string)) {
	t.Helper()
	var page atomic.Value
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pages{"/": page.Load().(string)}.ServeHTTP(w, r)
	})), func(html string) { page.Store(html) }
}

// wantHealth requires a report that is ok, or degraded for a reason with that text, and the exit status of that.
func wantHealth(t *testing.T, got outcome, reason string) (runID string) {
	t.Helper()
	report := decode[struct {
		RunID  string `json:"run_id"`
		Health health.Health
	}](t, got.Stdout)
	want := health.OK
	status := 0
	if reason != "" {
		want = health.Degraded
		status = 5
		wantIn(t, got.Stderr, "degraded: ", reason)
		wantIn(t, strings.Join(report.Health.Reasons, "\n"), reason)
	}
	if report.Health.Status != want || got.Status != status {
		t.Errorf("got %+v and exit status %d, want %s and %d\n%s", report.Health, got.Status, want, status, got.Stderr)
	}
	return report.RunID
}

func walledSite(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	_, err := r.Cookie(strings.TrimPrefix(r.URL.Path, "/"))
	isIn := err == nil
	switch path := r.URL.Path; {
	case path == "/check":
		_, _ = io.WriteString(w, checkingPage)
	case path == "/passes" && !isIn:
		w.WriteHeader(http.StatusServiceUnavailable)
		_, _ = io.WriteString(w, checkingPage+`<script>document.cookie = "passes=1"; setTimeout(() => location.reload(), 200)</script>`)
	case path == "/orders" && !isIn:
		http.Redirect(w, r, "/login?next=/orders", http.StatusFound)
	case path == "/login", path == "/admin" && !isIn:
		_, _ = io.WriteString(w, signInPage)
	case path == "/enter":
		http.SetCookie(w, &http.Cookie{Name: "orders", Value: "1"})
		http.Redirect(w, r, "/orders", http.StatusSeeOther)
	case strings.HasPrefix(path, "/shut"):
		w.WriteHeader(http.StatusForbidden)
	case strings.HasPrefix(path, "/gone"), path == "/robots.txt":
		http.NotFound(w, r)
	case path == "/picture":
		w.Header().Set("Content-Type", "image/png")
		_, _ = io.WriteString(w, "\x89PNG\x00")
	case path == "/links":
		for i := range 20 {
			fmt.Fprintf(w, `<a href="/%d">page</a>`, i)
		}
		_, _ = io.WriteString(w, `<a href=/gone>old</a><a href=/login>Sign in</a>`)
	default:
		_, _ = io.WriteString(w, shelf(3, "price"))
	}
}

func TestARunThatMeetsAWallOrLosesPagesIsDegraded(t *testing.T) {
	t.Parallel()
	s := serve(t, http.HandlerFunc(walledSite))
	a := newHome(t).profile(`{network: {allow_private: ["` + s.Host + `"]}}`).mcp()
	const challenge, signIn = "1 page met a challenge", "1 page met a sign-in wall"
	for _, c := range []struct{ code, reason string }{
		{`await fetch(at("/"))`, ""},
		{`await fetch(at("/check"))`, challenge},
		{`await fetch(at("/orders"))`, signIn},
		{`await fetch(at("/admin"))`, signIn},
		{`await fetch(at("/login"))`, ""},
		{`await fetch(at("/admin")); await fetch(at("/enter"), {method: "POST", redirect: "manual"})`, ""},
		{`await fetch(at("/shut"))`, "/shut (HTTP 403)"},
		{`await fetch(at("/gone"))`, "1 page could not be found"},
		{`await fetch(at("/")); await fetch(at("/gone"))`, ""},
		{`await crawl(["/", ...[..."123456789"].map((n) => "/shut" + n)].map(at), () => {})`, "9 pages failed"},
		{`await crawl(["/", "/check"].map(at), () => {})`, challenge},
		{`await crawl(["/login", "/orders"].map(at), () => {})`, signIn},
		{`await crawl(at("/picture"), () => {})`, "the crawl read no page"},
		{`await crawl([], () => {})`, ""},
		{`await crawl(at("/links"), ({enqueue}) => enqueue())`, ""},
		{`await crawl(["/", "/check"].map(at), () => {}, {render: true})`, challenge},
		{`await page.goto(at("/")); await page.title()`, ""},
		{`await page.goto(at("/check")); await page.title()`, challenge},
		{`await page.goto(at("/check")); await page.content(); await page.goto(at("/"))`, challenge},
		{`await page.goto(at("/admin")); await page.extract(".product"); await page.goto(at("/"))`, signIn},
		{`await page.goto(at("/orders")); await page.click("button"); await page.extract(".product")`, ""},
		{`await page.goto(at("/passes")); await page.waitForSelector(".product")`, ""},
	} {
		t.Run(c.code, func(t *testing.T) {
			code := fmt.Sprintf("const at = (path) => %q + path; %s; return 1", s.URL, c.code)
			reply := a.ok("run_code", args{"code": code})
			if c.reason == "" {
				wantIn(t, reply, `"health":{"status":"ok","reasons":[]}`)
			} else {
				wantIn(t, reply, `"status":"completed","health":{"status":"degraded"`, c.reason)
			}
		})
	}
}

func TestWhatIsSaidOfARunHasNoCredentials(t *testing.T) {
	t.Parallel()
	s := serve(t, pages{"/": `<a href="/gone?access_token=hush-link&page=2">old</a>`})
	h := newHome(t).profile(`{network: {allow_private: ["` + s.Host + `"]}}`)
	got := h.script(`await crawl("`+s.URL+`/", ({enqueue}) => enqueue())`, "--report")
	wantHealth(t, got, "/gone?access_token=[masked]&page=2")
	wantIn(t, got.Stderr, "incomplete: crawl: "+s.URL+"/gone?access_token=[masked]&page=2 failed")
	wantNotIn(t, got.Stdout+got.Stderr, "hush-")
}

const priceWatcher = `const doc = parseHTML(await (await fetch(input.url)).text());
	const rows = doc.extract(".product", {name: "h2", price: {css: ".price", type: "number"}});
	if (rows[0]?.price && rows[0].price !== state.get("price")) { emit(rows[0]); state.set("price", rows[0].price) }`

func TestASavedScriptIsComparedWithItsGoodRuns(t *testing.T) {
	onBoth(t, func(t *testing.T, h *home) {
		s, show := replaceableSite(t)
		h.profile(`{network: {allow_private: ["` + s.Host + `"]}}`)
		h.save("watch", priceWatcher)
		run := func(page, query, reason string) string {
			t.Helper()
			show(page)
			return wantHealth(t, h.run("scripts", "run", "watch", "--report", "--input", `{"url": "`+s.URL+query+`"}`), reason)
		}
		good := run(shelf(30, "price"), "", "")
		run(shelf(24, "price"), "", "") // it emits nothing
		run(shelf(30, "cost"), "", `the field "price" of extract(".product") fell to 0`)
		run(shelf(4, "price"), "?other", "")
		run(shelf(4, "price"), "", "fell to 4")
		few := run(shelf(4, "price"), "", `the rows of extract(".product") fell to 4, where good runs had about 24`)

		wantHealth(t, h.run("replay", few, "--report"), "fell to 4")
		wantIn(t, h.run("runs", "show", few).ok(), `"status": "degraded"`, "fell to 4")
		listed := h.run("runs", "--status", "degraded").ok()
		wantIn(t, listed, few, "degraded")
		wantNotIn(t, listed, good)
		h.run("runs", "accept", good).fails(2, "invalid", "degraded")
		h.run("runs", "accept", few, "--read-only").fails(3, "denied")
		h.run("runs", "accept", few).ok()
		run(shelf(4, "price"), "", "")
		run(shelf(0, "price"), "", "fell to 0")
	})
}

func TestTheWebhookHearsOfEachChangeOfStateOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, h *home) {
		script := []string{shelf(3, "price"), checkingPage, checkingPage, "fail", "fail", shelf(3, "price")}
		var ticks atomic.Int32
		s := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			pages{"/": script[min(int(ticks.Add(1)), len(script))-1]}.ServeHTTP(w, r)
		}))
		messages := make(chan string, 100)
		hook := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			messages <- string(body)
		}))
		h.profile(`{network: {allow_private: ["` + s.Host + `"]}, webhook: "` + hook.URL + `"}`)
		h.save("watch", priceWatcher+`; if (doc.body.textContent === "fail") throw new Error("no")`)
		h.run("schedules", "create", "watch", "* * * * * *", "--input", `{"url": "`+s.URL+`"}`).ok()
		h.worker()
		var events []string
		var told string
		eventually(t, "the watch has recovered", func() bool {
			for len(messages) > 0 {
				message := <-messages
				told += message
				events = append(events, decode[struct{ Event string }](t, message).Event)
			}
			return strings.Contains(told, `"recovered"`)
		})
		if got := strings.Join(events, " "); got != "rows degraded failed recovered" {
			t.Errorf("got the events %s", got)
		}
		wantIn(t, told, `"health":{"status":"degraded","reasons":["1 page met a challenge`, "watch is degraded")
	})
}
