package fetch

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	neturl "net/url"
	"strings"
	"time"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"glovebox/internal/web/intercept"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/egress"
	"glovebox/safety/writes"
)

// What to do with a redirect, by the Fetch standard's names.
const (
	RedirectFollow = "follow"
	RedirectManual = "manual"
	RedirectError  = "error"
)

// UserAgentName is the name that requests give, and that robots.txt can address.
const UserAgentName = "Glovebox"

// A Request needs only a URL.
type Request struct {
	Method   string
	URL      string
	Header   http.Header
	Body     []byte
	Redirect string
	Resource string        // its type for interceptors; "fetch" by default
	Secret   string        // the name of a header secret to send
	Cookies  bool          // send the session's cookies, and keep those that come back
	CacheFor time.Duration // if above zero, a GET may be answered from the cache, and is kept this long
	Timeout  time.Duration // for each hop; 30 s by default

	// Hold, if set, keeps the response's memory counted after Do returns. The caller releases it, after an error too.
	Reservation *Reservation

	// Proxies, if set, spreads requests that have no body over the policy's proxies. Otherwise the session's own is used.
	Proxies *egress.Rotation

	// Follow, if set, is asked before each redirect is followed. Its error ends the request.
	Follow func(url string) error
}

// Normalise spells a URL as the guard reads it and as it is sent, without its fragment.
func Normalise(url string) (string, error) {
	parsed, err := whatwg.Parse(url)
	if err != nil || parsed.Scheme() == "" {
		return "", fault.New(fault.Invalid, "%.200q is not a whole URL", url).Try("Start it with https://, or resolve it with new URL(link, base).")
	}
	return parsed.Href(true), nil
}

// checked returns r with its method and URL normalised, if the policy's permission allows it.
func (r Request) checked(policy *safety.Policy) (_ Request, err error) {
	r.Method = strings.ToUpper(cmp.Or(r.Method, http.MethodGet))
	readOnly := r.Method == http.MethodGet || r.Method == http.MethodHead
	switch {
	case r.Method == http.MethodConnect || r.Method == http.MethodTrace || r.Method == "TRACK":
		return r, fault.New(fault.Invalid, "fetch does not send %s", r.Method).Try("Use GET, POST or the like.")
	case readOnly && len(r.Body) > 0:
		return r, fault.New(fault.Invalid, "a %s request cannot have a body", r.Method).Try(`Set method: "POST".`)
	case r.Redirect != "" && r.Redirect != RedirectFollow && r.Redirect != RedirectManual && r.Redirect != RedirectError:
		return r, fault.New(fault.Invalid, "redirect: got %q, want follow, manual or error", r.Redirect).Try("Name one of them.")
	}
	action := "a " + r.Method + " request"
	for name, values := range r.Header {
		if err := intercept.CheckHeader(name, strings.Join(values, ",")); err != nil {
			return r, err
		}
		if writes.IsMethodOverride(name) {
			readOnly = false
			action = "the header " + name // servers take it for the method
		}
	}
	if !readOnly {
		if err := policy.Require(safety.Automation, action); err != nil {
			return r, err
		}
	}
	r.URL, err = Normalise(r.URL)
	return r, err
}

var defaultHeaders = http.Header{
	"User-Agent": {"Mozilla/5.0 (compatible; " + UserAgentName + ")"},
	"Accept":     {"*/*"},
}

// outgoing builds the request as it will be sent, without cookies or a secret.
func (r Request) outgoing() (*http.Request, error) {
	if !strings.HasPrefix(r.URL, "http") {
		return nil, fault.New(fault.Denied, "fetch reads only http and https URLs, got %.200q", r.URL).Try("Use one of those.")
	}
	// The standard lets a % stand for itself, which net/url refuses in a path.
	request, err := http.NewRequest(r.Method, escapeLonePercents(r.URL), bytes.NewReader(r.Body))
	if err != nil {
		return nil, fault.New(fault.Invalid, "cannot send %s %.200s: %v", r.Method, r.URL, err).Try("Check the method and the URL.")
	}
	maps.Copy(request.Header, defaultHeaders)
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	maps.Copy(request.Header, r.Header)
	request.Header.Set("Accept-Encoding", acceptedCodings) // any other would carry a secret past redaction
	return request, nil
}

// escapeLonePercents encodes each % of the path that starts no escape.
func escapeLonePercents(url string) string {
	path, _, _ := strings.Cut(url, "?")
	if _, err := neturl.PathUnescape(path); err == nil {
		return url
	}
	parts := strings.Split(path, "%")
	for i, part := range parts[1:] {
		if _, err := neturl.PathUnescape("%" + part[:min(2, len(part))]); err != nil {
			parts[i+1] = "25" + part
		}
	}
	return strings.Join(parts, "%") + url[len(path):]
}

// redirected is the request that follows a redirect, by the Fetch standard's rules.
func (r Request) redirected(response *Response, to string) Request {
	from := r.URL
	r.URL = to
	r.Header = r.Header.Clone()
	seeOther := response.Status == http.StatusSeeOther && r.Method != http.MethodHead
	movedPost := response.Status <= http.StatusFound && r.Method == http.MethodPost
	if seeOther || movedPost {
		r.Method = http.MethodGet
		r.Body = nil
		for _, name := range []string{"Content-Type", "Content-Encoding", "Content-Language", "Content-Location"} {
			r.Header.Del(name)
		}
	}
	if Origin(from) != Origin(r.URL) {
		r.Header.Del("Authorization")
		r.Header.Del("Cookie")
	}
	return r
}

// Origin is the scheme, host and port of a normalised web URL.
func Origin(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + authority[strings.LastIndexByte(authority, '@')+1:]
}
