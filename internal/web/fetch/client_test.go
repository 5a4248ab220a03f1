package fetch

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/andybalholm/brotli"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"glovebox/internal/web/intercept"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/egress"
)

// site is a loopback server that counts its requests. /to redirects, /set sets a
// cookie, and any path that a test does not handle echoes the request.
type site struct {
	*httptest.Server
	*http.ServeMux
	requests atomic.Int32
}

func newSite(t *testing.T) *site {
	s := &site{ServeMux: http.NewServeMux()}
	s.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s body=%s auth=%s cookie=%s key=%s", r.Method, r.RequestURI, body, r.Header.Get("Authorization"), r.Header.Get("Cookie"), strings.ToUpper(r.Header.Get("Key")))
	})
	s.HandleFunc("/to", func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Query().Get("status"))
		w.Header().Set("Location", r.URL.Query().Get("url"))
		w.WriteHeader(max(status, http.StatusMovedPermanently))
	})
	s.HandleFunc("/set", func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Set-Cookie", r.URL.RawQuery+"; Path=/") })
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

type session struct {
	*Client
	t     *testing.T
	guard Guard
}

// newSession may reach all of 127.0.0.1 unless rules name other private hosts.
func newSession(t *testing.T, rules safety.Rules) session {
	if rules.AllowPrivate == nil {
		rules.AllowPrivate = []string{"127.0.0.1"}
	}
	policy, err := safety.NewPolicy(rules)
	if err != nil {
		t.Fatal(err)
	}
	client := NewClient(egress.NewDialer(policy), &intercept.Set{})
	t.Cleanup(client.Close)
	return session{client, t, Guard{Policy: policy, Taint: &safety.Taint{}, Limiter: &safety.Limiter{}}}
}

func (s session) get(request Request) *Response {
	s.t.Helper()
	response, err := s.Do(s.t.Context(), s.guard, request)
	if err != nil {
		s.t.Fatal(err)
	}
	return response
}

func (s session) wantText(request Request, want string) {
	s.t.Helper()
	if got := s.get(request).Text(); !strings.Contains(got, want) {
		s.t.Errorf("%s: got %q, want %q in it", request.URL, got, want)
	}
}

func (s session) wantError(request Request, want fault.Code) {
	s.t.Helper()
	if _, err := s.Do(s.t.Context(), s.guard, request); !fault.Is(err, want) {
		s.t.Errorf("%s %s: got %v, want %s", request.Method, request.URL, err, want)
	}
}

func TestRedirects(t *testing.T) {
	a := newSite(t)
	b := newSite(t)
	s := newSession(t, safety.Rules{Permission: safety.Automation})
	post := func(query string) Request {
		return Request{Method: "post", URL: a.URL + "/to?" + query, Body: []byte("x"), Header: http.Header{"Authorization": {"mine"}}}
	}
	s.wantText(post("status=302&url=/p"), "GET /p body= auth=mine")
	s.wantText(post("status=307&url=/p"), "POST /p body=x auth=mine")
	s.wantText(post("status=308&url="+b.URL), "POST / body=x auth= ")
	s.wantText(Request{URL: a.URL + "/a b/../c%20d/100%?q=é#f"}, "GET /c%20d/100%25?q=%C3%A9 ")
	if got := s.get(Request{URL: a.URL + "/to?url=/p", Redirect: RedirectManual}); got.Status != 301 || got.Redirected {
		t.Errorf("manual: got %+v", got)
	}
	s.wantError(Request{URL: a.URL + "/to?url=/p", Redirect: RedirectError}, fault.NavigationFailed)
	s.wantError(Request{URL: a.URL + "/to?url=file:///x"}, fault.Denied)
	a.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	if _, err := s.Do(t.Context(), s.guard, Request{URL: a.URL + "/loop"}); !IsRedirectLoop(err) {
		t.Errorf("got %v, want a redirect loop", err)
	}
}

func TestEveryHopIsGuarded(t *testing.T) {
	a := newSite(t)
	b := newSite(t)
	hostA := a.Listener.Addr().String()
	t.Setenv("HTTP_PROXY", b.URL)
	s := newSession(t, safety.Rules{AllowPrivate: []string{hostA}, Deny: []string{hostA + "/admin/*"}, HostRate: safety.Rate{PerSecond: 0.01, Burst: 5}})
	s.wantError(Request{URL: a.URL + "/to?url=" + b.URL}, fault.Denied)
	s.wantError(Request{URL: a.URL + "/to?url=/x/../admin/1"}, fault.Denied)
	s.wantError(Request{Method: "DELETE", URL: a.URL}, fault.Denied)
	s.wantError(Request{URL: a.URL, Header: http.Header{"X-Http-Method-Override": {"DELETE"}}}, fault.Denied)
	s.wantError(Request{URL: a.URL, Header: http.Header{"Host": {"b.test"}}}, fault.Invalid)
	s.wantText(Request{URL: a.URL + "/to?url=/open"}, "GET /open")
	s.wantError(Request{URL: a.URL + "/to?url=/open"}, fault.Throttled)
	if a.requests.Load() != 5 || b.requests.Load() != 0 {
		t.Errorf("A got %d requests and B %d, want 5 and 0", a.requests.Load(), b.requests.Load())
	}
}

func TestAWriteThatWasSentIsNotThrottledAtItsRedirect(t *testing.T) {
	a := newSite(t)
	s := newSession(t, safety.Rules{Permission: safety.Automation, HostRate: safety.Rate{PerSecond: 5, Burst: 1}})
	s.wantText(Request{Method: "POST", URL: a.URL + "/to?status=303&url=/to?url=/receipt"}, "GET /receipt")
}

func TestHeaderSecretsStayOnTheirOrigins(t *testing.T) {
	a := newSite(t)
	b := newSite(t)
	t.Setenv("TEST_KEY", "open-sesame")
	s := newSession(t, safety.Rules{Secrets: []safety.Secret{{Name: "key", Env: "TEST_KEY", Header: "Key", Origins: []string{a.URL}}}})
	var got atomic.Value
	a.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		got.Store(r.Header.Get("Key"))
		echo, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(r.Header.Get("Key"))
		_, _ = io.WriteString(w, echo)
	})
	s.wantText(Request{URL: a.URL + "/to?url=/echo", Secret: "key"}, "[secret:key]")
	if got.Load() != "open-sesame" {
		t.Errorf("A got the key %q", got.Load())
	}
	if text := s.get(Request{URL: a.URL + "/to?url=" + b.URL, Secret: "key"}).Text(); !strings.HasSuffix(text, "key=") {
		t.Errorf("B got %q, want no key", text)
	}
	s.wantError(Request{URL: b.URL, Secret: "key"}, fault.Denied)
	s.guard.Taint.Mark(a.URL, "of a test")
	s.wantError(Request{URL: a.URL, Secret: "key"}, fault.Denied)
}

// browserJar stands for a browser: it sends back every cookie that it was given.
type browserJar struct{ cookies []*http.Cookie }

func (j *browserJar) Cookies(context.Context, *url.URL) ([]*http.Cookie, error) {
	return j.cookies, nil
}

func (j *browserJar) SetCookies(_ context.Context, _ *url.URL, cookies []*http.Cookie) error {
	j.cookies = append(j.cookies, cookies...)
	return nil
}

func TestCookiesAreSentOnlyWhereAskedAndMasked(t *testing.T) {
	a := newSite(t)
	s := newSession(t, safety.Rules{})
	s.get(Request{URL: a.URL + "/set?unasked=1"})
	if got := s.get(Request{URL: a.URL + "/set?id=abc", Cookies: true}).Header.Get("Set-Cookie"); strings.Contains(got, "abc") {
		t.Errorf("readonly sees %q", got)
	}
	if got := newSession(t, safety.Rules{Permission: safety.Full}).get(Request{URL: a.URL + "/set?id=abc"}).Header.Get("Set-Cookie"); !strings.Contains(got, "abc") {
		t.Errorf("full sees %q", got)
	}
	s.wantText(Request{URL: a.URL}, "cookie= ")
	s.wantText(Request{URL: a.URL, Cookies: true}, "cookie=id=abc ")
	if err := s.ShareCookies(t.Context(), &browserJar{[]*http.Cookie{{Name: "page", Value: "1"}}}); err != nil {
		t.Fatal(err)
	}
	s.wantText(Request{URL: a.URL, Cookies: true}, "cookie=page=1; id=abc ")
}

func TestCookiesAreKeptAsBrowsersKeepThem(t *testing.T) {
	a := newSite(t)
	for _, cookie := range []string{`j={"a":1}`, `cart[id]=5`, `u=café`, `q="quoted"`} {
		s := newSession(t, safety.Rules{})
		a.HandleFunc("/give/"+cookie[:1], func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Set-Cookie", cookie+"; Path=/") })
		s.get(Request{URL: a.URL + "/give/" + cookie[:1], Cookies: true})
		s.wantText(Request{URL: a.URL, Cookies: true}, "cookie="+cookie+" ")
	}
}

func TestTextIsNotMisledIntoAnotherCharset(t *testing.T) {
	for contentType, body := range map[string]string{
		"application/json": `["café", "` + "\xe9" + `"]`,
		"text/xml":         `<?xml version="1.0" encoding="UTF-16"?><a>café</a>`,
	} {
		response := Response{Header: http.Header{"Content-Type": {contentType}}, Body: []byte(strings.Replace(body, "café", strings.Repeat(" ", 1024)+"café", 1))}
		if got := response.Text(); !strings.Contains(got, "café") {
			t.Errorf("%s: got %q", contentType, strings.TrimSpace(got))
		}
	}
}

func TestAnInterceptorCanRemoveTheUserAgent(t *testing.T) {
	a := newSite(t)
	s := newSession(t, safety.Rules{})
	a.HandleFunc("/agent", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header["User-Agent"]) })
	if _, err := s.interceptors.Add(intercept.Rule{Pattern: "*", Action: intercept.Modify, Headers: map[string]string{"User-Agent": ""}}); err != nil {
		t.Fatal(err)
	}
	s.wantText(Request{URL: a.URL + "/agent"}, "[]")
}

func TestBodies(t *testing.T) {
	a := newSite(t)
	s := newSession(t, safety.Rules{})
	serve := func(name string, body []byte, header ...string) Request {
		a.HandleFunc("/"+name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(header[0], header[1])
			_, _ = w.Write(body)
		})
		return Request{URL: a.URL + "/" + name}
	}
	for coding, compress := range map[string]func(io.Writer) io.WriteCloser{
		"gzip":    func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) },
		"deflate": func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) },
		"br":      func(w io.Writer) io.WriteCloser { return brotli.NewWriter(w) },
	} {
		var body bytes.Buffer
		w := compress(&body)
		_, _ = io.WriteString(w, "squeezed")
		w.Close()
		s.wantText(serve(coding, body.Bytes(), "Content-Encoding", coding), "squeezed")
		if coding == "gzip" {
			s.wantText(serve("map.xml.gz", body.Bytes(), "Content-Type", "application/gzip"), "squeezed")
			s.wantText(serve("coded.xml.gz", body.Bytes(), "Content-Encoding", "gzip"), "squeezed")
			var twice bytes.Buffer
			outer := brotli.NewWriter(&twice)
			_, _ = outer.Write(body.Bytes())
			outer.Close()
			s.wantText(serve("twice", twice.Bytes(), "Content-Encoding", "gzip, br"), "squeezed")
		}
	}
	s.wantText(serve("mislabelled", []byte("plain"), "Content-Encoding", "UTF-8"), "plain")
	s.wantError(serve("zstd", []byte("opaque"), "Content-Encoding", "zstd"), fault.NavigationFailed)
	s.wantError(serve("layers", nil, "Content-Encoding", strings.Repeat("br,", 1000)), fault.NavigationFailed)
	a.Handle("/absent.xml.gz", http.NotFoundHandler())
	if got := s.get(Request{URL: a.URL + "/absent.xml.gz"}); got.Status != http.StatusNotFound {
		t.Errorf("a missing sitemap: got status %d", got.Status)
	}
	for i, c := range []struct {
		encoding          encoding.Encoding
		contentType, text string
	}{
		{japanese.ShiftJIS, "text/html; charset=Shift_JIS", "日本語"},
		{japanese.ShiftJIS, "text/html", "<meta charset=shift_jis>日本語"},
		{japanese.ShiftJIS, "text/html", strings.Repeat("<link>", 400) + `<META http-equiv=Content-Type content="text/html; charset=x-sjis">日本語`},
		{unicode.UTF8, "application/json", `{"html": "<meta charset=shift_jis>é"}`},
		{japanese.EUCJP, "application/rss+xml", `<?xml version="1.0" encoding="EUC-JP"?>日本語`},
		{charmap.Windows1252, "text/html; charset=iso-8859-1", "“café” €"},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "text/html", "<p>é日"},
		{unicode.UTF8, "text/html", strings.Repeat("<p>plain", 200) + "é"},
	} {
		body, _ := c.encoding.NewEncoder().Bytes([]byte(c.text))
		if got := s.get(serve("charset"+strconv.Itoa(i), body, "Content-Type", c.contentType)).Text(); got != c.text {
			t.Errorf("%s: got %q, want %q", c.contentType, got, c.text)
		}
	}
	s.wantText(serve("login", []byte("<input type=password value=hunter2>"), "Content-Type", "text/html"), `<input type="password">`)

	var megabyte bytes.Buffer
	w := gzip.NewWriter(&megabyte)
	_, _ = w.Write(make([]byte, 1<<20))
	w.Close()
	s.wantError(serve("bomb", bytes.Repeat(megabyte.Bytes(), 1000), "Content-Encoding", "gzip"), fault.TooLarge)
	s.wantError(serve("short", []byte("cut"), "Content-Length", "100"), fault.NavigationFailed)
	a.HandleFunc("/stream", func(w http.ResponseWriter, r *http.Request) {
		http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	s.wantError(Request{URL: a.URL + "/stream", Timeout: 20 * time.Millisecond}, fault.Timeout)
}

func TestHTTP2OnOneConnectionWithAnExtraAuthority(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto, r.RemoteAddr) }))
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	newSession(t, safety.Rules{}).wantError(Request{URL: server.URL}, fault.NavigationFailed)
	s := newSession(t, safety.Rules{ExtraCA: []string{authority}})
	first := s.get(Request{URL: server.URL}).Text()
	s.wantText(Request{URL: server.URL}, first)
	if !strings.HasPrefix(first, "HTTP/2") {
		t.Errorf("got %s, want HTTP/2", first)
	}
}

func TestInterceptorsCannotUndoTheGuard(t *testing.T) {
	a := newSite(t)
	b := newSite(t)
	s := newSession(t, safety.Rules{AllowPrivate: []string{a.Listener.Addr().String()}})
	for _, rule := range []intercept.Rule{
		{Pattern: "*", Action: intercept.Allow},
		{Pattern: "*/blocked", Action: intercept.Block},
		{Pattern: "*/changed", Action: intercept.Modify, Headers: map[string]string{"Key": "added"}},
		{Pattern: "*/mocked", Action: intercept.Mock, Body: "made up"},
		{Pattern: "*/away", Action: intercept.Mock, Status: 302, Headers: map[string]string{"Location": b.URL}},
	} {
		if _, err := s.interceptors.Add(rule); err != nil {
			t.Fatal(err)
		}
	}
	s.wantText(Request{URL: a.URL + "/changed"}, "key=ADDED")
	s.wantText(Request{URL: a.URL + "/mocked"}, "made up")
	for _, address := range []string{a.URL + "/blocked", a.URL + "/away", b.URL, b.URL + "/mocked"} {
		s.wantError(Request{URL: address}, fault.Denied)
	}
	if a.requests.Load() != 1 || b.requests.Load() != 0 {
		t.Errorf("A got %d requests and B %d, want 1 and 0", a.requests.Load(), b.requests.Load())
	}
}
