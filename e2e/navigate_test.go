package e2e

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"glovebox/internal/dev/porttest"
)

// never is a delay that outlasts the request.
const never = time.Hour

func TestNavigation(t *testing.T) {
	visit(t, "", visits{
		"a list from a slow API": func(t *testing.T, v *visitor) {
			v.route("/api", 300*time.Millisecond, "<li>Saw<li>File")
			wantNotIn(t, v.open(`<ul id=list>Loading</ul><script>fetch("/api").then(r => r.text()).then(html => list.innerHTML = html)</script>`, "-Saw\n-File"), "Loading")
		},
		"pages that are never quiet": func(_ *testing.T, v *visitor) {
			v.route("/poll", 20*time.Millisecond, "")
			v.route("/held", never, "")
			for _, script := range []string{
				`(async () => { for (;;) await fetch("/poll?t=" + Date.now()) })()`,
				`(async () => { for (let n = 0; ; n++) await fetch("/poll?since=" + n) })()`,
				`fetch("/held"); new Image().src = "/held?image"`,
				`setInterval(() => clock.textContent = Math.random())`,
			} {
				// Less than the wait for a page that keeps asking for something new.
				v.do("navigate", args{"url": v.URL + v.host(`<h1>Ready</h1><p id=clock></p><script>`+script+`</script>`), "timeout_ms": 4500}, "Ready")
			}
		},
		"history": func(_ *testing.T, v *visitor) {
			v.cannot("not_found", "navigate", args{"go": "back"}, "back")
			v.open("<h1>First</h1>")
			v.open("<h1>Second</h1><script>say('visit', sessionStorage.n = +(sessionStorage.n ?? 0) + 1)</script>")
			v.do("navigate", args{"go": "back"}, "First")
			v.do("navigate", args{"go": "forward"}, "Second", "visit 2")
			v.do("navigate", args{"go": "reload"}, "visit 3")
			v.do("navigate", args{"url": v.URL + "/page2#part"}, "#part", "visit 3")
			wantNotIn(v.t, v.do("navigate", args{"go": "back"}, "visit 3"), "#part")
			v.cannot("not_found", "click", args{"target": "#none", "timeout_ms": 1})
			v.do("navigate", args{"url": "about:blank"}, "about:blank")
		},
		"redirects and statuses": func(_ *testing.T, v *visitor) {
			goal := v.host("<h1>Goal</h1>")
			v.routes.Handle("/moved", http.RedirectHandler(v.as("other.test")+goal, http.StatusFound))
			v.routes.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
			v.routes.HandleFunc("/broken", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
			v.routes.HandleFunc("/private", func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("WWW-Authenticate", `Basic realm="staff"`)
				http.Error(w, "Staff only", http.StatusUnauthorized)
			})
			v.do("navigate", args{"url": v.URL + "/moved"}, "other.test", "Goal")
			v.open(`<script>location.replace("`+goal+`")</script>`, "Goal")
			v.open(`<meta http-equiv=refresh content="0;url=`+goal+`">`, "Goal")
			v.do("navigate", args{"url": v.URL + "/missing"}, "HTTP 404", "not found")
			v.do("navigate", args{"url": v.URL + "/broken"}, "HTTP 502")
			v.do("navigate", args{"url": v.URL + "/private", "timeout_ms": 5000}, "HTTP 401")
			v.cannot("navigation_failed", "navigate", args{"url": v.URL + "/loop"}, "REDIRECTS")
		},
		"a page that breaks off": func(t *testing.T, v *visitor) {
			shown := make(chan struct{}, 1)
			v.routes.HandleFunc("/shown", func(http.ResponseWriter, *http.Request) { shown <- struct{}{} })
			v.routes.HandleFunc("/half", func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "text/html; charset=utf-8")
				w.Header().Set("Content-Length", "9000")
				fmt.Fprint(w, `<p>First</p><script>navigator.sendBeacon("/shown")</script>`)
				_ = http.NewResponseController(w).Flush()
				select { // or the break may come before Chrome has parsed the part
				case <-shown:
				case <-r.Context().Done():
				}
			})
			v.cannot("navigation_failed", "navigate", args{"url": v.URL + "/half"}, "broke off")
			v.do("snapshot", nil, "First")
			links := v.URL + v.host(`<a href=/half>Next</a>`)
			v.do("navigate", args{"url": links})
			v.click("a", "only part of the page", "First")
			wantIn(t, v.ok("run_code", v.with(args{"code": `await page.goto("` + links + `"); await page.click("a")`})), `"incomplete":["`+v.URL+"/half broke off")
		},
		"navigations that Chrome drops": func(_ *testing.T, v *visitor) {
			v.routes.HandleFunc("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
			v.cannot("navigation_failed", "navigate", args{"url": v.URL + "/empty"}, "204")
			asked := make(chan struct{})
			v.routes.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { close(asked); <-r.Context().Done() })
			v.routes.HandleFunc("/cue", func(_ http.ResponseWriter, r *http.Request) {
				select {
				case <-asked:
				case <-r.Context().Done():
				}
			})
			v.route("/elsewhere", 0, "Elsewhere")
			v.open(`<button onclick="new EventSource('/cue').onerror = () => location = '/elsewhere'">Leave</button>`)
			v.click("button")
			v.cannot("navigation_failed", "navigate", args{"url": v.URL + "/slow"}, "interrupted", "/elsewhere")
		},
		"stages": func(t *testing.T, v *visitor) {
			v.route("/image", 200*time.Millisecond, "")
			v.route("/held", never, "")
			page := v.URL + v.host(`<img src=/image><script>onload = () => { say("loaded"); setTimeout(() => fetch("/image").then(() => say("idle")), 100) }</script>`)
			v.do("navigate", args{"url": page, "wait_until": "load"}, "loaded")
			v.do("navigate", args{"url": page, "wait_until": "networkidle"}, "idle")
			stalled := v.URL + v.host(`<h1>Start</h1><script src=/held></script>`)
			v.cannot("timeout", "navigate", args{"url": stalled, "timeout_ms": 200}, "commit")
			v.do("navigate", args{"url": stalled, "wait_until": "commit"})
			v.do("wait", args{"text": "Start"})
			v.cannot("timeout", "navigate", args{"url": v.URL + "/held", "timeout_ms": 200})
			wantNotIn(t, v.do("navigate", args{"url": v.URL + v.host("Quiet"), "wait_until": "domcontentloaded", "snapshot": false}), "Quiet")
		},
		"a site that is down": func(t *testing.T, v *visitor) {
			down := fmt.Sprint("http://127.0.0.1:", porttest.Hold(t))
			refused := map[bool]string{false: "refused", true: "ERR_CONNECTION_REFUSED"}[overRelay] // our dialer's word, or Chrome's
			v.cannot("navigation_failed", "navigate", args{"url": down}, down, refused)
			v.open(`<a href="` + down + `">Away</a>`)
			v.click("a", "failed", refused)
			untrusted := httptest.NewUnstartedServer(v.routes)
			untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
			untrusted.StartTLS()
			defer untrusted.Close()
			v.cannot("navigation_failed", "navigate", args{"url": untrusted.URL}, "CERT", "extra_ca")
			v.open("Up", "Up")
		},
		"bad input": func(_ *testing.T, v *visitor) {
			for _, bad := range []args{nil, {"url": v.URL, "go": "back"}, {"go": "home"}, {"url": 5}, {"url": "http://"}, {"url": v.URL, "wait_until": "soon"}, {"url": v.URL, "timeout_ms": -1}} {
				v.cannot("invalid", "navigate", bad)
			}
		},
		"waits": func(_ *testing.T, v *visitor) {
			const script = `<p id=old>Old</p><script>setTimeout(() => { old.remove(); say("Fresh"); window.done = 7; history.pushState(0, "", "/orders/7") }, 150)</script>`
			for _, until := range []args{
				{"target": "p:not(#old)"}, {"text": "fresh"}, {"target": "#old", "state": "detached"}, {"text": "Old", "state": "hidden"},
				{"url": "/orders/"}, {"url": "*/orders/*"}, {"condition": "window.done == 7"}, {"condition": "() => !document.querySelector('#old')"}, {"ms": 400},
			} {
				v.open(script)
				v.do("wait", until)
				v.sees("document.body.innerText", `"Fresh"`)
			}
			for _, until := range []args{{"target": "#none"}, {"text": "none"}, {"url": "none"}, {"condition": "false"}, {"condition": "none.x"}} {
				until["timeout_ms"] = 30
				v.cannot("timeout", "wait", until, "still")
			}
			v.cannot("invalid", "wait", nil)
			v.cannot("invalid", "wait", args{"text": "a", "ms": 1})
			v.cannot("too_large", "wait", args{"ms": 4_000_000_000})
		},
		"page JS": func(_ *testing.T, v *visitor) {
			v.open(`<h1>Tools</h1><script>var stock = {saws: [1, 2]}</script>`)
			v.sees("stock.saws", "[1, 2]")
			v.sees("async () => { await 0; return new Set('ab') }", `["a", "b"]`)
			v.sees("undefined", "null")
			v.do("evaluate", args{"code": "h => h.textContent", "target": "h1"}, `"Tools"`)
			v.cannot("script_error", "evaluate", args{"code": "null.x"}, "TypeError")
			v.cannot("too_large", "evaluate", args{"code": "'x'.repeat(2e5)"})
			v.cannot("timeout", "evaluate", args{"code": "for (;;) {}", "timeout_ms": 100})
			v.cannot("timeout", "evaluate", args{"code": "new Promise(() => {})", "timeout_ms": 100})
			v.sees("1 + 1", "2")
		},
		"site isolation and WebGL": func(_ *testing.T, v *visitor) {
			// In one process, the frame's loop would stop the page too.
			busy := v.host(`<script>onmessage = () => { fetch("/looping"); for (;;); }</script>`)
			v.do("navigate", args{"wait_until": "load", "url": v.URL + v.host(`<iframe src="`+v.as("other.test")+busy+`"></iframe><script>
				const gl = document.createElement("canvas").getContext("webgl2"), pixel = new Uint8Array(4);
				gl.clearColor(0, 1, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT); gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel); say(pixel);
				function spin() { frames[0].postMessage(0, "*"); setTimeout(say, 300, "alive") }</script><button onclick=spin()>Spin</button>`)}, "0,255,0,255")
			v.do("click", args{"target": "button", "snapshot": false})
			v.do("wait", args{"target": `text="alive"`, "snapshot": false})
		},
	})
}

func TestPageThatLoopsForever(t *testing.T) {
	visit(t, "", visits{"after a click": func(_ *testing.T, v *visitor) {
		v.open(`<button onclick="for (;;);">Spin</button>`)
		v.cannot("timeout", "click", args{"target": "button"}, "script")
		v.open("Recovered", "Recovered")
	}})
}

func TestLeavingAPageThatGotStuckUnnoticed(t *testing.T) {
	stick := func(v *visitor, code string) {
		released := make(chan struct{})
		v.routes.HandleFunc("/go", func(http.ResponseWriter, *http.Request) { <-released })
		v.route("/never", time.Hour, "")
		v.do("navigate", args{"wait_until": "domcontentloaded", "snapshot": false, "url": v.URL + v.host(`First<script>
			const ask = (path) => { const request = new XMLHttpRequest(); request.open("GET", path, false); request.send() };
			if (!sessionStorage.stuck) fetch("/go").then(() => { sessionStorage.stuck = 1; `+code+` })</script>`)})
		close(released)
	}
	visit(t, "", visits{
		"in a loop": func(t *testing.T, v *visitor) {
			stick(v, `ask("/looping"); for (;;);`)
			eventually(t, "the loop", func() bool { return v.asked("/looping") })
			v.open(`<script>say("Second")</script>`, "Second")
			v.do("navigate", args{"go": "back"}, "First")
		},
		"to a fragment": func(t *testing.T, v *visitor) {
			stick(v, `ask("/looping"); for (;;);`)
			eventually(t, "the loop", func() bool { return v.asked("/looping") })
			v.do("navigate", args{"url": v.URL + "/page1#part"}, "#part", "First")
		},
		"for a while, and then leaves by itself": func(t *testing.T, v *visitor) {
			v.route("/pause", 300*time.Millisecond, "")
			stick(v, `ask("/pause"); location = "/never"`)
			eventually(t, "the pause", func() bool { return v.asked("/pause") })
			v.open(`<script>say("Second")</script>`, "Second")
		},
		"in a request": func(t *testing.T, v *visitor) {
			stick(v, `ask("/never")`)
			eventually(t, "the request", func() bool { return v.asked("/never") })
			v.open(`<script>say("Second")</script>`, "Second")
		},
	})
}

func TestLeavingAPageThatIsItselfLeaving(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><form action=/held></form>") })
	routes.HandleFunc("/held", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	got := newHome(t).profile(`{extends: local}`).script(`
		const wrong = [];
		await page.goto(input);
		for (let i = 0; i < 10; i++) {
			await page.evaluate(i % 2 ? () => location.reload() : () => document.forms[0].submit());
			await page.goto(input + "/" + i, { waitUntil: "commit" });
			if (page.url() !== input + "/" + i) wrong.push(page.url());
			await page.waitForLoadState();
		}
		return wrong.join() || "all arrived"`, "--input", fmt.Sprintf("%q", serve(t, routes).URL))
	wantIn(t, got.Stdout+got.Stderr, "all arrived")
}

func TestAChromeThatDoesNotStart(t *testing.T) {
	h := newHome(t)
	h.Env = append(h.Env, "GLOVEBOX_CHROME=false")
	h.mcp("--profile", "local").fails("browser_lost", "browser_navigate", args{"url": serve(t, pages{}).URL}, "did not start", "doctor")
}
