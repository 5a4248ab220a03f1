package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"glovebox/internal/dev/must"
)

const (
	clubPassword = "hunter2"
	clubToken    = "stored-0123456789abcdef"
)

// club is a site with a sign-in. Its cookie is good until /refresh spends it for the next.
type club struct {
	*site
	mu     sync.Mutex
	serial int
}

func (c *club) cookie() string { return fmt.Sprintf("member-0123456789abcdef-%d", c.serial) }

func serveClub(t *testing.T) *club {
	c := &club{}
	c.site = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		w.Header().Set("Content-Type", "text/html")
		sent, _ := r.Cookie("pass")
		member := sent != nil && sent.Value == c.cookie()
		entering := r.URL.Path == "/enter" && r.FormValue("password") == clubPassword
		if entering || member && r.URL.Path == "/refresh" {
			c.serial++
			http.SetCookie(w, &http.Cookie{Name: "pass", Value: c.cookie(), HttpOnly: true, MaxAge: 3600})
		}
		switch {
		case entering:
			fmt.Fprintf(w, `<script>localStorage.accessToken = %q; localStorage.theme = "dark"; location = "/account"</script>`, clubToken)
		case r.URL.Path == "/login":
			fmt.Fprint(w, `<title>Club door</title><form method=post action=/enter><input type=password name=password autofocus onfocus="fetch('/focused')"></form>`)
		default:
			fmt.Fprintf(w, `<p>member: %t</p><p><script>document.write("theme: " + localStorage.theme); fetch("/shown")</script></p>`, member)
		}
	}))
	return c
}

func (c *club) enter() string { return c.URL + "/enter?password=" + clubPassword }

func (c *club) waitFor(t *testing.T, path string) {
	t.Helper()
	eventually(t, "the site is asked for "+path, func() bool { return slices.Contains(c.Requests(), path) })
}

// visit loads a page in a session, and returns its snapshot.
func (c *club) visit(a *agent, session, path string) string {
	a.t.Helper()
	return a.ok("browser_navigate", args{"url": c.URL + path, "session": session})
}

// saveAs signs in and saves that, under a profile that no other test's agent has.
func (c *club) saveAs(h *home, name string) {
	h.t.Helper()
	h.script(fmt.Sprintf(`await host.call("browser_navigate", {url: %q});
		await host.call("browser_wait", {text: "member: true"});
		await host.call("browser_storage", {action: "save", name: %q})`, c.enter(), name), "--profile", "local").ok()
}

func TestStorageIsSavedAndLoadedByName(t *testing.T) {
	t.Parallel()
	c := serveClub(t)
	h := newHome(t).profile("{extends: local}")
	a := h.mcp()
	a.fails("not_found", "browser_storage", args{"action": "save", "name": "club"}, "no cookies")
	a.ok("browser_navigate", args{"url": c.enter()})
	a.ok("browser_wait", args{"text": "member: true"})
	a.ok("browser_navigate", args{"url": "about:blank"}) // so that no tab shows the origin
	asked := len(c.Requests())
	const summary = `{"name":"club","sites":["127.0.0.1"],"cookies":1,"origins_with_storage":1}`
	wantJSON(t, a.ok("browser_storage", args{"action": "save", "name": "club"}), summary)
	info, err := os.Stat(filepath.Join(h.Dir, "sign-ins", "club.json"))
	must.Succeed(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the file's mode: got %v, want 0600", info.Mode())
	}

	wantJSON(t, a.ok("browser_storage", args{"action": "load", "name": "club", "session": "cold"}), summary)
	wantJSON(t, a.ok("browser_tabs", args{"session": "cold"}), "[]")
	a.ok("browser_navigate", args{"url": "about:blank", "session": "cold"})
	if got := c.Requests()[asked:]; len(got) > 0 {
		t.Errorf("saving and loading asked the site for %v", got)
	}
	wantIn(t, c.visit(a, "cold", "/account"), "member: true", "theme: dark")
	wantIn(t, a.ok("browser_evaluate", args{"code": "localStorage.accessToken", "session": "cold"}), "[secret:sign-in]")

	wantIn(t, c.visit(a, "warm", "/account"), "member: false", "theme: undefined")
	a.ok("browser_evaluate", args{"code": "localStorage.setItem('earlier', 1)", "session": "warm"})
	a.ok("browser_storage", args{"action": "load", "name": "club", "session": "warm"})
	wantIn(t, a.ok("browser_navigate", args{"go": "reload", "session": "warm"}), "member: true", "theme: dark")
	wantIn(t, a.ok("browser_evaluate", args{"code": "localStorage.getItem('earlier') === null", "session": "warm"}), "true")

	wantIn(t, a.ok("browser_storage", args{"action": "list"}), `"name":"club"`)
	a.ok("browser_storage", args{"action": "delete", "name": "club"})
	a.fails("not_found", "browser_storage", args{"action": "load", "name": "club"}, "glovebox login")
	a.fails("invalid", "browser_storage", args{"action": "save", "name": "../club"}, "lower-case")
	h.write("sign-ins/broken.json", `{"cookies": "`+clubToken)
	wantNotIn(t, a.fails("invalid", "browser_storage", args{"action": "load", "name": "broken"}, "damaged"), clubToken)
}

func TestIndexedDBIsPartOfASignIn(t *testing.T) {
	t.Parallel()
	const open = `<script type=module>
		const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
		const open = (name, fill) => done(Object.assign(indexedDB.open(name, 3), { onupgradeneeded: (e) => fill?.(e.target.result) }));`
	s := serve(t, pages{
		"/fill": open + `await open("auth", (db) => {
				const users = db.createObjectStore("users", { keyPath: "id" });
				users.createIndex("by name", "name", { unique: true });
				users.put({ id: 7, name: "Ada", since: new Date(5), bytes: new Uint16Array([1, 300]), roles: new Map([["a", new Set([1n])]]), $: NaN });
				db.createObjectStore("loose").put("plain", ["a", 1]);
			});
			await open("pictures", (db) => db.createObjectStore("all").put(new Blob(["x"]), 1));
			document.body.append("filled")</script><body>`,
		"/read": open + `const reading = (await open("auth")).transaction(["users", "loose"]);
			const user = await done(reading.objectStore("users").index("by name").get("Ada"));
			const loose = await done(reading.objectStore("loose").get(["a", 1]));
			document.body.append(["found", user.id, user.since.getTime(), user.bytes, user.roles.get("a").has(1n), user.$, loose].join(" "))</script><body>`,
	})
	a := newHome(t).profile("{extends: local}").mcp()
	a.ok("browser_navigate", args{"url": s.URL + "/fill"})
	a.ok("browser_wait", args{"text": "filled"})
	wantIn(t, a.ok("browser_storage", args{"action": "save", "name": "app"}), "left_out", "pictures", "it holds a Blob")
	for _, session := range []string{"fresh", "default"} { // the second has the database open
		a.ok("browser_storage", args{"action": "load", "name": "app", "session": session})
		a.ok("browser_navigate", args{"url": s.URL + "/read", "session": session})
		a.ok("browser_wait", args{"text": "found 7 5 1,300 true NaN plain", "session": session})
	}
}

func TestProfilesDecideWhoUsesASignIn(t *testing.T) {
	t.Parallel()
	c := serveClub(t)
	h := newHome(t)
	h.write("config.yaml", `profiles:
  stranger: {extends: local}
  member: {extends: local, state: club}
  reader: {extends: local, permission: readonly, allow_states: [club]}
  early: {extends: local, state: unmade}`)
	c.saveAs(h, "club")

	stranger := h.mcp("--profile", "stranger")
	wantJSON(t, stranger.ok("browser_storage", args{"action": "list"}), "[]")
	stranger.fails("denied", "browser_storage", args{"action": "load", "name": "club"}, "allow_states")
	stranger.fails("denied", "browser_storage", args{"action": "save", "name": "club"}, "allow_states")
	stranger.fails("denied", "browser_storage", args{"action": "delete", "name": "club"}, "not yours")
	stranger.fails("denied", "request_login", args{"url": c.URL, "save": "club"}, "allow_states")
	stranger.fails("denied", "run_code", args{"code": `export const meta = {state: "club"}; export default () => 1`}, "allow_states")

	member := h.mcp("--profile", "member")
	wantIn(t, c.visit(member, "any", "/account"), "member: true", "theme: dark")
	member.fails("denied", "browser_storage", args{"action": "save", "name": "copy", "session": "any"}, "may not be copied")

	reader := h.mcp("--profile", "reader")
	account := args{"url": c.URL + "/account", "credentials": "include"}
	wantIn(t, reader.ok("fetch", account), "member: false")
	reader.fails("invalid", "run_code", args{"code": `export const meta = {state: "club"}; export default () => fetch("` + c.URL + `")`}, "Name a new session")
	reader.ok("browser_storage", args{"action": "load", "name": "club"})
	wantIn(t, reader.ok("fetch", account), "member: true")
	wantIn(t, reader.ok("status", nil), `"chrome_starts_total":0`)
	reader.fails("denied", "browser_storage", args{"action": "save", "name": "club"}, "automation")

	h.mcp("--profile", "early").fails("not_found", "browser_navigate", args{"url": c.URL}, "glovebox login URL --save unmade")
}

func TestRefreshedCookiesAreWrittenBack(t *testing.T) {
	t.Parallel()
	c := serveClub(t)
	other := serveOn(t, "127.0.0.3", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "passer-by", Value: "1"})
	}))
	h := newHome(t).profile("{extends: local, allow_states: [club], network: {allow_private: [127.0.0.1, 127.0.0.3], signed_in_allow: [127.0.0.3]}}")
	c.saveAs(h, "club")
	a := h.mcp()
	script := func(body string) string {
		return fmt.Sprintf(`export const meta = {state: "club"};
			const get = async (url) => (await fetch(url, {credentials: "include"})).text();
			const show = async (url) => (await host.call("browser_navigate", {url, snapshot: true})).snapshot;
			export default async function () { const club = %q, other = %q; %s }`, c.URL, other.URL, body)
	}
	saved := func() string {
		content, err := os.ReadFile(filepath.Join(h.Dir, "sign-ins", "club.json"))
		must.Succeed(t, err)
		return string(content)
	}
	byFetch := script(`await get(other); return get(club + "/refresh")`)
	byChrome := script(`await get(other); return show(club + "/refresh")`)

	// Each spends the cookie that the one before left, the last in a session whose own has since been spent.
	wantIn(t, a.ok("run_code", args{"code": byChrome, "session": "lasting"}), "member: true", "theme: dark")
	wantIn(t, h.script(byFetch).ok(), "member: true")
	var runs sync.WaitGroup
	for i, code := range []string{byFetch, byChrome, byFetch} {
		runs.Go(func() {
			wantIn(t, a.call("run_code", args{"code": code, "session": fmt.Sprint(i)}).Text, "member: true")
		})
	}
	runs.Wait()
	wantIn(t, a.ok("run_code", args{"code": byChrome, "session": "lasting"}), "member: true", "theme: dark")
	before := saved()
	wantNotIn(t, before, "passer-by")
	if strings.Count(before, `"pass"`) != 1 {
		t.Errorf("want one cookie in %s", before)
	}

	h.script(script(`await get(club + "/refresh"); throw new Error("halfway")`)).fails(1, "script_error", "halfway")
	if saved() != before {
		t.Error("a failed run wrote its cookies back")
	}
}

func TestASignInSpansSubdomainsAndWakesNoServiceWorker(t *testing.T) {
	t.Parallel()
	s := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		switch r.URL.Path {
		case "/worker.js":
			w.Header().Set("Content-Type", "text/javascript")
			fmt.Fprint(w, `onfetch = (event) => event.respondWith(fetch("/woken"))`)
		case "/install":
			fmt.Fprint(w, `<body><script>localStorage.where = "app"; navigator.serviceWorker.register("/worker.js");
				navigator.serviceWorker.ready.then(() => document.body.append("installed"))</script>`)
		case "/enter":
			w.Header()["Set-Cookie"] = []string{"wide=1; Domain=club.test", "narrow=1"}
			fmt.Fprint(w, `<script>localStorage.where = "id"</script>`)
		default:
			fmt.Fprintf(w, `<p>cookies [%s]<p><script>document.write("stored " + localStorage.where)</script>`, r.Header.Get("Cookie"))
		}
	}))
	a := newHome(t).profile(`{extends: local, network: {resolve: ["id.club.test=127.0.0.1", "www.club.test=127.0.0.1", "a.id.club.test=127.0.0.1"]}}`).mcp()
	a.ok("browser_navigate", args{"url": s.URL + "/install"})
	a.ok("browser_wait", args{"text": "installed"})
	a.ok("browser_navigate", args{"url": s.as("id.club.test") + "/enter"})
	wantIn(t, a.ok("browser_storage", args{"action": "save", "name": "club"}), `"sites":["127.0.0.1","club.test"]`)
	a.ok("browser_storage", args{"action": "load", "name": "club", "session": "later"})
	for url, want := range map[string][]string{
		s.URL:                  {"cookies []", "stored app"},
		s.as("id.club.test"):   {"wide=1", "narrow=1", "stored id"},
		s.as("www.club.test"):  {"cookies [wide=1]", "stored undefined"},
		s.as("a.id.club.test"): {"cookies [wide=1]"},
	} {
		wantIn(t, a.ok("browser_navigate", args{"url": url, "session": "later"}), want...)
	}
	wantNotIn(t, fmt.Sprint(s.Requests()), "/woken")
}
