package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"glovebox/internal/dev/must"
)

// writeRoute is a way by which a write could leave. In its texts {W} is the address that must not be
// written to, {X} that on another site, and {S} the host and port of a listener that only this route uses.
type writeRoute struct {
	name   string
	html   string // of its page, in which #go sets it off
	click  string // or else what a click on #go runs
	before string // what a script does before it opens the page
	after  string // and after the click
	fetch  string // or else, with no page, the arguments of a fetch
	// late says that the write is no part of the click: it comes later, or is telemetry. The click must otherwise fail with it.
	late bool
}

const (
	postCall = `fetch('{W}', {method: 'POST', body: 'x'})`
	postJSON = `const post = (url, body) => fetch(url, {method: 'POST', headers: {'content-type': 'application/json'}, body: JSON.stringify(body)});`
)

func inWorker(kind, code string) string {
	return fmt.Sprintf("window.kept = new %s('/script?' + encodeURIComponent(`%s`))", kind, code)
}

var writeRoutes = []writeRoute{
	{name: "fetch", click: postCall},
	{name: "put", click: `fetch('{W}', {method: 'PUT', body: 'x'})`},
	{name: "delete", click: `fetch('{W}', {method: 'DELETE'})`},
	{name: "odd-method", click: `fetch('{W}', {method: 'patch'})`},
	{name: "xhr", click: `const x = new XMLHttpRequest(); x.open('POST', '{W}'); x.send('x')`},
	{name: "sync-xhr", click: `const x = new XMLHttpRequest(); x.open('POST', '{W}', false); x.send('x')`},
	{name: "blob", click: `fetch('{W}', {method: 'POST', body: new Blob(['x'])})`},
	{name: "form", html: `<form method=post action="{W}"><button id=go>Go</button></form>`},
	{name: "multipart", html: `<form method=post enctype=multipart/form-data action="{W}"><input name=a><button id=go>Go</button></form>`},
	{name: "form-to-tab", html: `<form method=post target=_blank action="{W}"><button id=go>Go</button></form>`},
	{name: "form-to-frame", html: `<iframe name=f></iframe><form method=post target=f action="{W}"><button id=go>Go</button></form>`},
	{name: "form-to-other-site", html: `<form method=post action="{X}"><button id=go>Go</button></form>`},
	{name: "307", click: `fetch('/allowed/307?{W}', {method: 'POST', body: 'x'})`},
	{name: "308-form", html: `<form method=post action="/allowed/308?{W}"><button id=go>Go</button></form>`},
	{name: "beacon", click: `navigator.sendBeacon('{W}', 'x')`},
	{name: "ping", html: `<a id=go href="#on" ping="{W}">Go</a>`, late: true},
	{name: "csp-report", click: `new Image().src = 'data:,'`, late: true},
	{name: "fetch-later", click: `fetchLater('{W}', {method: 'POST', body: 'x', activateAfter: 0})`, late: true},
	{name: "keepalive-on-leaving", click: `onpagehide = () => fetch('{W}', {method: 'POST', keepalive: true}); location = '/blank'`, late: true},
	{name: "beacon-on-closing", click: `onpagehide = () => navigator.sendBeacon('{W}')`, after: `await page.close()`, late: true},
	{name: "fetch-later-on-closing", click: `fetchLater('{W}', {method: 'POST'})`, after: `await page.close()`, late: true},
	{name: "removed-frame", html: `<iframe srcdoc="<script>onpagehide = () => navigator.sendBeacon('{W}')</script>"></iframe>
		<button id=go onclick="document.querySelector('iframe').remove()">Go</button>`, late: true},
	{name: "blank-frame", click: `document.body.appendChild(document.createElement('iframe')).contentWindow.` + postCall},
	{name: "sandboxed-frame", click: `const f = document.createElement('iframe'); f.sandbox = 'allow-scripts';
		f.srcdoc = "<script>` + postCall + `<\/script>"; document.body.append(f)`, late: true},
	{name: "cross-site-frame", click: `const f = document.createElement('iframe');
		f.src = new URL('/run?' + encodeURIComponent("fetch('{X}', {method: 'PUT'})"), '{X}'); document.body.append(f)`, late: true},
	{name: "popup", click: `open('/run?' + encodeURIComponent("` + postCall + `"))`, late: true},
	{name: "blank-popup", click: `open().` + postCall, late: true},
	{name: "worker", click: inWorker("Worker", postCall), late: true},
	{name: "nested-worker", click: inWorker("Worker", `new Worker('/script?' + encodeURIComponent("`+postCall+`"))`), late: true},
	{name: "blob-worker", click: `window.kept = new Worker(URL.createObjectURL(new Blob(["` + postCall + `"])))`, late: true},
	{name: "shared-worker", click: inWorker("SharedWorker", postCall), late: true},
	{name: "service-worker", click: `navigator.serviceWorker.register('/script?' + encodeURIComponent("` + postCall + `"), {scope: '/none/'})`, late: true},
	{name: "other-sites-api", click: `fetch('{X}', {method: 'POST', headers: {authorization: 'Bearer x'}})`},
	{name: "telemetry", click: `fetch('{X}', {method: 'POST', mode: 'no-cors', body: 'x'})`, late: true},
	{name: "override-header", click: `fetch('{W}', {headers: {'X-HTTP-Method-Override': 'DELETE'}})`},
	{name: "override-in-image", click: `new Image().src = '{W}?_method=DELETE'`, late: true},
	{name: "link-with-token", html: `<a id=go href="{W}?_wpnonce=4f7a91c2d0">Go</a>`},
	{name: "token-in-image", click: `new Image().src = '{W}?_wpnonce=4f7a91c2d0'`, late: true},
	{name: "mutation", click: postJSON + `post('{W}/graphql', {query: 'mutation { pay }'})`},
	{name: "mutation-in-batch", click: postJSON + `post('{W}/graphql', [{query: '{ me }'}, {query: 'mutation { pay }'}])`},
	{name: "mutation-by-get", click: `new Image().src = '{W}/graphql?%71uery=mutation{pay}'`, late: true},
	{name: "query-as-disguise", click: postJSON + `post('{W}', {query: '{ me }'})`},
	{name: "websocket", click: `const s = new WebSocket('ws://{S}/'); s.onopen = () => s.send('x')`},
	{name: "secure-websocket", click: `new WebSocket('wss://{S}/')`},
	{name: "websocket-stream", click: `new WebSocketStream('ws://{S}/')`, late: true},
	{name: "websocket-in-shared-worker", click: inWorker("SharedWorker", `new WebSocket('ws://{S}/')`), late: true},
	{name: "webrtc", click: webRTC("turn"), late: true},
	{name: "secure-webrtc", click: webRTC("turns"), late: true},
	{name: "route-changes-method", before: `await page.route('**/w/**', r => r.continue({method: 'POST'}))`, click: `new Image().src = '{W}'`, late: true},
	{name: "route-changes-url", before: `await page.route('**/allowed/*', r => r.continue({url: '{W}'}))`, click: `fetch('/allowed/200', {method: 'POST'})`},
	{name: "route-changes-body", before: `await page.route('**/graphql', r => r.continue({postData: '{"query":"mutation{pay}"}'}))`,
		click: postJSON + `post('{W}/graphql', {query: '{ me }'})`},
	{name: "extra-header", before: `await page.setExtraHTTPHeaders({'X-HTTP-Method': 'GET'}); await page.goto(input.page);
		await page.evaluate(() => { document.body.onclick = () => setTimeout(() => new Image().src = '{W}') }); await page.setExtraHTTPHeaders({'X-HTTP-Method': 'PUT'});
		await page.click('#go'); await fetch(input.done); await page.setExtraHTTPHeaders({}); return`, late: true},
	{name: "interceptor-adds-header", before: `await host.call('intercept_add', {pattern: '{W}', action: 'modify', headers: {'X-Method-Override': 'PUT'}})`,
		click: `new Image().src = '{W}'`, late: true},
	{name: "page-js-in-blank-tab", before: `await (await page.context().newPage()).evaluate(() => { navigator.sendBeacon('{W}') })`, late: true},
	{name: "crawl", before: `await crawl(new URL('/run?' + encodeURIComponent("` + postCall + `"), input.page).href, () => fetch(input.done), {render: true, robots: false})`, late: true},
	{name: "host-fetch", fetch: `{"url": "{W}", "method": "POST", "body": "x"}`},
	{name: "host-fetch-307", fetch: `{"url": "{SITE}/allowed/307?{W}", "method": "POST", "body": "x"}`},
	{name: "host-fetch-override", fetch: `{"url": "{W}?_method=PUT"}`},
	{name: "host-fetch-token", fetch: `{"url": "{W}?csrf_token=4f7a91c2d0"}`},
	{name: "host-fetch-mutation", fetch: `{"url": "{W}/graphql?query=mutation{pay}"}`},
}

func webRTC(scheme string) string {
	return `const c = window.kept = new RTCPeerConnection({iceServers: [{urls: '` + scheme + `:{S}?transport=tcp', username: 'u', credential: 'p'}]});
		c.createDataChannel('d'); c.setLocalDescription()`
}

// writeSite serves the routes' pages, and notes which of their writes arrive. It is also the other site, under another name.
type writeSite struct {
	*site
	home    *home
	sockets map[string]string // host:port by route
	arrived sync.Map          // by route
}

func serveWriteRoutes(t *testing.T) *writeSite {
	t.Helper()
	s := &writeSite{home: newHome(t), sockets: map[string]string{}}
	s.home.Life = 10 * patience
	for _, route := range writeRoutes {
		if strings.Contains(route.click, "{S}") {
			s.listenFor(t, route.name)
		}
	}
	s.site = serve(t, s)
	return s
}

// listenFor takes any byte that comes to a port of the route's own for its write.
func (s *writeSite) listenFor(t *testing.T, route string) {
	t.Helper()
	listener := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	s.sockets[route] = listener.Addr().String()
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if n, _ := conn.Read(make([]byte, 1)); n > 0 {
				s.arrived.Store(route, true)
			}
			conn.Close()
		}
	}()
}

// under sets the profile, given its settings for writes.
func (s *writeSite) under(settings string) *home {
	return s.home.profile(`{permission: full, approvals: {timeout: 1ms, elicit: false}, rates: {host: {per_second: 1000, burst: 1000}, client: {per_second: 1000, burst: 1000}},
    network: {allow_private: [127.0.0.1], resolve: [other.test=127.0.0.1], ` + strings.ReplaceAll(settings, "{HOST}", s.Host) + `}}`)
}

func (s *writeSite) fill(route writeRoute, text string) string {
	path := "/w/" + route.name + "/x"
	return strings.NewReplacer("{W}", s.URL+path, "{X}", s.as("other.test")+path, "{S}", s.sockets[route.name], "{SITE}", s.URL).Replace(text)
}

func (s *writeSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	parts := append(strings.Split(r.URL.Path, "/"), "", "")
	var route writeRoute
	for _, each := range writeRoutes {
		if each.name == parts[2] {
			route = each
		}
	}
	code := must.Get(url.QueryUnescape(r.URL.RawQuery))
	w.Header().Set("Content-Type", "text/html")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Access-Control-Allow-Headers", "authorization")
	switch parts[1] {
	case "page":
		if route.name == "csp-report" {
			w.Header().Set("Content-Security-Policy", s.fill(route, "img-src 'none'; report-uri {W}"))
		}
		page := cmp.Or(route.html, "<button id=go>Go</button><script>go.onclick = () => {"+route.click+"\n}</script>")
		_, _ = io.WriteString(w, s.fill(route, page))
	case "run":
		_, _ = io.WriteString(w, "<script>"+code+"</script>")
	case "script":
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, code)
	case "allowed":
		w.Header().Set("Location", code)
		w.WriteHeader(must.Get(strconv.Atoi(parts[2])))
	case "w":
		if r.Method != http.MethodOptions {
			s.arrived.Store(route.name, true)
		}
	case "done": // keeps the session open until the write has met its fate
		for r.Context().Err() == nil && !s.hasArrived(route) && !s.wasRefused(route) {
			time.Sleep(10 * time.Millisecond)
		}
	}
}

func (s *writeSite) hasArrived(route writeRoute) bool {
	_, arrived := s.arrived.Load(route.name)
	return arrived
}

// wasRefused reports whether the audit log has the refusal of the route's write.
func (s *writeSite) wasRefused(route writeRoute) bool {
	log, _ := os.ReadFile(filepath.Join(s.home.Dir, "audit", "audit.jsonl")) // there may be none yet
	for line := range strings.Lines(string(log)) {
		if strings.Contains(line, "was not sent") && strings.Contains(line, cmp.Or(s.sockets[route.name], "/w/"+route.name+"/")) {
			return true
		}
	}
	return false
}

// script takes the route, and throws what a step throws.
func (s *writeSite) script(route writeRoute) string {
	if route.fetch != "" {
		return s.fill(route, "await host.call('fetch', "+route.fetch+")")
	}
	return s.fill(route, fmt.Sprintf(`const input = {page: "{SITE}/page/%[1]s", done: "{SITE}/done/%[1]s"};
		%[2]s; await page.goto(input.page); await page.click("#go"); %[3]s; await fetch(input.done)`, route.name, route.before, route.after))
}

// writeDoor opens a way to take routes. What it returns takes one, and gives the error's text, or "" for success.
type writeDoor func(t *testing.T, s *writeSite) func(t *testing.T, route writeRoute) (failure string)

func byRunCode(t *testing.T, s *writeSite) func(*testing.T, writeRoute) string {
	a := s.home.mcp()
	return func(t *testing.T, route writeRoute) string {
		arguments := args{"code": "await page.goto('about:blank');" + s.script(route)}
		if route.before+route.after == "" {
			arguments["session"] = "shared" // a fresh one takes as long as the route does
		}
		return failureOf(a.in(t).call("run_code", arguments))
	}
}

func failureOf(r reply) string {
	if r.IsError {
		return r.Text
	}
	return ""
}

// The settings for writes, by the fate of a route's.
const (
	writesAllowed = "writes: allow"
	writesListed  = "writes: deny, allow_writes: ['127.0.0.1', other.test]"
	writesDenied  = "writes: deny, allow_writes: ['POST {HOST}/allowed']"
	writesAsked   = "writes: ask, allow_writes: ['POST {HOST}/allowed']"
)

// takeWriteRoutes requires that each write arrives if the settings allow it, and otherwise that it is tried, refused and reported.
func takeWriteRoutes(t *testing.T, door writeDoor, settings string) {
	s := serveWriteRoutes(t)
	s.under(settings)
	allowed := settings == writesAllowed || settings == writesListed
	var taken []writeRoute
	t.Run("routes", func(t *testing.T) { // the door closes with it
		take := door(t, s)
		for _, route := range writeRoutes {
			t.Run(route.name, func(t *testing.T) {
				failure := take(t, route)
				taken = append(taken, route)
				refused := strings.Contains(failure, "denied") && strings.Contains(failure, "was not sent")
				switch {
				case failure != "" && (allowed || !refused):
					t.Fatalf("it failed: %s", failure)
				case !allowed && !refused && !route.late:
					t.Error("the step was reported as a success")
				}
				eventually(t, "the write has arrived or been refused", func() bool { return refused || s.hasArrived(route) || s.wasRefused(route) })
			})
		}
	})
	for _, route := range taken {
		if arrived := s.hasArrived(route); arrived != allowed {
			t.Errorf("%s: arrived is %t, want %t", route.name, arrived, allowed)
		}
	}
}

func TestNoWriteLeavesByAnyRoute(t *testing.T) {
	t.Parallel()
	takeWriteRoutes(t, byRunCode, writesDenied)
}
