package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"sync"
	"testing"
)

// serveFatalSite has a page for each way to store something, and /kill, whose first request kills the home's Chrome.
func serveFatalSite(t *testing.T, h *home) *site {
	stores := pages{
		"/cookie":  `<script>document.cookie = "pass=1"</script>Done`,
		"/local":   `<script>localStorage.pass = 1</script>Done`,
		"/session": `<script>sessionStorage.pass = 1</script>Done`,
		"/database": `<body><script>const open = indexedDB.open("club");
			open.onupgradeneeded = () => open.result.createObjectStore("passes").put(1, "mine");
			open.onsuccess = () => document.body.append("Do" + "ne")</script>`,
	}
	var killed sync.Once
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/header":
			http.SetCookie(w, &http.Cookie{Name: "pass", Value: "1", HttpOnly: true})
		case "/kill":
			killed.Do(func() { h.killOwnChromes("--remote-debugging-pipe") })
		}
		pages{r.URL.Path: cmp.Or(stores[r.URL.Path], "Done")}.ServeHTTP(w, r)
	}))
}

func TestARunThatLosesItsCookiesOrStorageFails(t *testing.T) {
	t.Parallel()
	const (
		pagesAfter = `Array.from({length: 50}, (_, n) => site + "/list/" + n)`
		carriesOn  = `await page.goto(site + "/kill").catch(() => {}); await page.goto(site + "/list").catch(() => {})`
	)
	visit := func(path string) string {
		return `await page.goto(site + "` + path + `"); await page.getByText("Done").waitFor();`
	}
	h := newHome(t).profile("{extends: local}")
	a := h.mcp()
	for name, code := range map[string]string{
		"a rendered crawl":     visit("/header") + `await crawl([site + "/kill", ...` + pagesAfter + `], () => {}, {render: true})`,
		"a static crawl":       visit("/header") + `await crawl([site + "/kill", ...` + pagesAfter + `], () => {}, {credentials: "include", concurrency: 1})`,
		"a cookie from fetch":  `await fetch(site + "/header", {credentials: "include"});` + visit("/plain") + carriesOn,
		"a cookie from script": visit("/cookie") + carriesOn,
		"localStorage":         visit("/local") + carriesOn,
		"sessionStorage":       visit("/session") + carriesOn,
		"IndexedDB":            visit("/database") + carriesOn,
	} {
		t.Run(name, func(t *testing.T) {
			s := serveFatalSite(t, h.in(t))
			a.in(t).fails("browser_lost", "run_code", args{"session": name, "code": fmt.Sprintf("const site = %q; %s", s.URL, code)}, "signed out")
		})
	}
}

func TestARunOutlivesItsChromeOnlyWithAnUnchangedSignIn(t *testing.T) {
	t.Parallel()
	c := serveClub(t)
	h := newHome(t).profile(`{extends: local, state: club, network: {signed_in_allow: ["*"]}}`) // the fatal site is another
	c.saveAs(h, "club")
	code := func(first string) string {
		return fmt.Sprintf(`await page.goto(%q); await page.goto(%q).catch(() => {});
			await page.goto(%q); return page.innerText("body")`, c.URL+first, serveFatalSite(t, h).URL+"/kill", c.URL+"/account")
	}
	wantIn(t, h.script(code("/account")).ok(), "member: true", "theme: dark")
	h.script(code("/refresh")).fails(1, "browser_lost", "signed out")
}

func TestALossBetweenCallsFailsTheNextThatNeedsTheCookies(t *testing.T) {
	t.Parallel()
	h := newHome(t).profile("{extends: local}")
	s := serveFatalSite(t, h)
	a := h.mcp()
	for _, session := range []string{"fetches", "runs", "saves", "loads"} {
		a.ok("browser_navigate", args{"url": s.URL + "/header", "session": session})
	}
	a.ok("browser_storage", args{"action": "save", "name": "club", "session": "loads"})
	a.ok("browser_navigate", args{"url": s.URL + "/local", "session": "loads"})
	a.ok("fetch", args{"url": s.URL + "/kill"})
	eventually(t, "the loss is noticed", func() bool { return a.poolFigure("chrome_processes") == 0 })

	fetching := args{"url": s.URL, "credentials": "include", "session": "fetches"}
	running := args{"code": `await page.goto("` + s.URL + `").catch(() => {})`, "session": "runs"}
	a.fails("browser_lost", "fetch", fetching, "signed out")
	a.fails("browser_lost", "run_code", running, "signed out")
	a.fails("browser_lost", "browser_storage", args{"action": "save", "name": "other", "session": "saves"}, "signed out")
	a.ok("browser_storage", args{"action": "load", "name": "club", "session": "loads"})
	a.ok("fetch", args{"url": s.URL, "credentials": "include", "session": "loads"})
	a.ok("fetch", fetching)
	a.ok("run_code", running)
}
