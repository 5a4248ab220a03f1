package e2e

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// visitor is an agent with a browser session and a site of its own.
type visitor struct {
	*agent
	*site
	Home    *home
	session string
	routes  *http.ServeMux
	hosted  int
}

// visits are tests by name.
type visits map[string]func(t *testing.T, v *visitor)

var lastVisitor atomic.Int32

// visit runs tests side by side on one server, whose profile has any further settings.
// The names other.test and third.test make a visitor's site cross-site to itself.
func visit(t *testing.T, settings string, tests visits) {
	t.Helper()
	t.Parallel()
	h := newHome(t).profile(`{extends: local, limits: {sessions: 50}, network: {resolve: ["other.test=127.0.0.1", "third.test=127.0.0.1"]}, ` + settings + `}`)
	a := h.mcp("--tools", "all")
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			v := &visitor{agent: a.in(t), Home: h.in(t), session: fmt.Sprint("v", lastVisitor.Add(1)), routes: http.NewServeMux()}
			v.site = serve(t, v.routes)
			defer v.try("close", nil)
			test(t, v)
		})
	}
}

func (v *visitor) with(arguments args) args {
	return inSession(v.session, arguments)
}

// try calls browser_operation.
func (v *visitor) try(operation string, arguments args) reply {
	v.t.Helper()
	return v.call("browser_"+operation, v.with(arguments))
}

// do requires browser_operation to succeed, with a reply that holds each of wants.
func (v *visitor) do(operation string, arguments args, wants ...string) string {
	v.t.Helper()
	text := anyFence.ReplaceAllString(v.ok("browser_"+operation, v.with(arguments)), "")
	wantIn(v.t, text, wants...)
	return text
}

// cannot requires browser_operation to fail.
func (v *visitor) cannot(code, operation string, arguments args, causes ...string) string {
	v.t.Helper()
	return v.fails(code, "browser_"+operation, v.with(arguments), causes...)
}

// route serves a body after a delay, with headers as names and values. It is HTML unless they say otherwise.
func (v *visitor) route(path string, delay time.Duration, body string, headers ...string) {
	v.routes.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		_, _ = io.WriteString(w, body)
	})
}

// host serves a page and returns its path. Its scripts may call say, which adds a line to it.
func (v *visitor) host(html string) string {
	v.hosted++
	path := fmt.Sprint("/page", v.hosted)
	v.route(path, 0, `<!doctype html><script>function say(...words) {
		document.body.appendChild(document.createElement("p")).textContent = words.join(" ");
	}</script><body>`+html)
	return path
}

// open navigates to a new page and returns the reply.
func (v *visitor) open(html string, wants ...string) string {
	v.t.Helper()
	return v.do("navigate", args{"url": v.URL + v.host(html)}, wants...)
}

// load is open for a page whose cross-site frames are needed at once: on a busy machine their processes start late.
func (v *visitor) load(html string) string {
	v.t.Helper()
	return v.do("navigate", args{"url": v.URL + v.host(html), "wait_until": "load"})
}

func (v *visitor) click(target string, wants ...string) string {
	v.t.Helper()
	return v.do("click", args{"target": target}, wants...)
}

func (v *visitor) fill(target string, value any, wants ...string) string {
	v.t.Helper()
	arguments := filling(target, value)
	delete(arguments, "timeout_ms") // a fill that must succeed may take longer on a busy machine
	return v.do("fill", arguments, wants...)
}

// filling is the arguments that fill one field, and soon give up on one that is not ready.
func filling(target string, value any) args {
	return args{"fields": []args{{"target": target, "value": value}}, "timeout_ms": 500}
}

// sees requires page JS to give a JSON value.
func (v *visitor) sees(code, want string) {
	v.t.Helper()
	wantJSON(v.t, v.do("evaluate", args{"code": code}), want)
}

// ref finds the first ref after some text in a reply.
func (v *visitor) ref(reply, after string) string {
	v.t.Helper()
	_, rest, _ := strings.Cut(reply, after)
	ref := anyRef.FindString(rest)
	if ref == "" {
		v.t.Fatalf("no ref follows %q in:\n%.3000s", after, reply)
	}
	return ref
}

var (
	anyFence  = regexp.MustCompile(`<untrusted-\w+>\n|\n</untrusted-\w+>`)
	anyRef    = regexp.MustCompile(`@e\d+`)
	anyCursor = regexp.MustCompile(`\n*\[\d+ bytes are left.*"cursor":"([^"]+)".*`)
)

// readAll follows a reply's cursors, and requires each part to be within the limit of a reply.
func (v *visitor) readAll(operation, reply string) string {
	v.t.Helper()
	if len(reply) > 24_000 {
		v.t.Errorf("a reply has %d bytes", len(reply))
	}
	cursor := anyCursor.FindStringSubmatch(reply)
	if cursor == nil {
		return reply
	}
	return strings.Replace(reply, cursor[0], "\n", 1) + v.readAll(operation, v.do(operation, args{"cursor": cursor[1]}))
}
