// Package storage holds what sites store in a browser, apart from any Chrome: cookies
// and the rules by which they are sent, the saved state that makes a sign-in, and
// whether that has changed.
package storage

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/safety/confine"
)

// Cookie is a cookie under the names that Chrome and Playwright give its parts.
type Cookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	URL      string  `json:"url,omitempty" jsonschema:"In place of domain and path"`
	Domain   string  `json:"domain,omitempty" jsonschema:"A leading dot covers subdomains"`
	Path     string  `json:"path,omitempty"`
	Expires  float64 `json:"expires,omitempty" jsonschema:"Seconds since 1970; -1 or none for the session"`
	HTTPOnly bool    `json:"httpOnly,omitempty"`
	Secure   bool    `json:"secure,omitempty"`
	SameSite string  `json:"sameSite,omitempty" enum:"Strict,Lax,None"`

	PartitionKey *proto.NetworkCookiePartitionKey `json:"partitionKey,omitempty"`
}

// FromChrome converts the cookies that rod has read.
func FromChrome(read []*proto.NetworkCookie) []Cookie {
	cookies := make([]Cookie, len(read))
	for i, c := range read {
		cookies[i] = Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: float64(c.Expires),
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: string(c.SameSite), PartitionKey: c.PartitionKey,
		}
	}
	return cookies
}

// ForChrome converts cookies for rod to set. The result is never nil, which rod takes as the order to delete every cookie.
func ForChrome(cookies []Cookie) []*proto.NetworkCookieParam {
	params := make([]*proto.NetworkCookieParam, len(cookies))
	for i, c := range cookies {
		params[i] = &proto.NetworkCookieParam{
			Name: c.Name, Value: c.Value, URL: c.URL, Domain: c.Domain, Path: c.Path, Expires: proto.TimeSinceEpoch(c.Expires),
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: proto.NetworkCookieSameSite(c.SameSite), PartitionKey: c.PartitionKey,
		}
	}
	return params
}

// Host is the host that the cookie belongs to.
func (c Cookie) Host() string {
	if u, err := url.Parse(c.URL); err == nil && c.Domain == "" {
		return u.Hostname()
	}
	return strings.TrimPrefix(c.Domain, ".")
}

func (c Cookie) expired() bool { return c.Expires > 0 && c.Expires <= float64(time.Now().Unix()) }

// isSentTo leaves the rules on domains, paths and schemes to the standard library's jar.
func (c Cookie) isSentTo(u *url.URL) bool {
	host, coversSubdomains := strings.CutPrefix(c.Domain, ".")
	if !strings.HasSuffix(u.Hostname(), strings.Trim(host, "[]")) {
		return false
	}
	probe := &http.Cookie{Name: "probe", Path: c.Path, Secure: c.Secure}
	if coversSubdomains {
		probe.Domain = host
	}
	jar, _ := cookiejar.New(nil) // fails only on bad options
	jar.SetCookies(&url.URL{Scheme: "https", Host: host}, []*http.Cookie{probe})
	return len(jar.Cookies(u)) > 0
}

// SentTo keeps the cookies that a request for u would carry.
func SentTo(u *url.URL, cookies []Cookie) []Cookie {
	return slices.DeleteFunc(slices.Clone(cookies), func(c Cookie) bool { return !c.isSentTo(u) })
}

// ForRequest is [SentTo] for net/http.
func ForRequest(u *url.URL, cookies []Cookie) (sent []*http.Cookie) {
	for _, c := range SentTo(u, cookies) {
		sent = append(sent, &http.Cookie{Name: c.Name, Value: c.Value})
	}
	return sent
}

var sameSiteNames = map[http.SameSite]string{http.SameSiteStrictMode: "Strict", http.SameSiteLaxMode: "Lax", http.SameSiteNoneMode: "None"}

// FromResponse converts the cookies of a response from u, and leaves out those for a domain that it may not set.
func FromResponse(u *url.URL, cookies []*http.Cookie) (received []Cookie) {
	for _, c := range cookies {
		cookie := Cookie{Name: c.Name, Value: c.Value, URL: u.String(), Path: c.Path, HTTPOnly: c.HttpOnly, Secure: c.Secure, SameSite: sameSiteNames[c.SameSite]}
		if c.Quoted {
			cookie.Value = `"` + c.Value + `"`
		}
		if domain := strings.ToLower(strings.TrimPrefix(c.Domain, ".")); domain != "" {
			// Chrome does not check the domain against the URL.
			if !strings.HasSuffix("."+u.Hostname(), "."+domain) || len(domain) < len(confine.Site(u.Hostname())) {
				continue
			}
			cookie.Domain = "." + domain
		}
		if c.Path == "" {
			cookie.Path = path.Dir(path.Clean("/" + u.Path + "x"))
		}
		expires := c.Expires
		if c.MaxAge != 0 {
			expires = time.Now().Add(time.Duration(c.MaxAge) * time.Second)
		}
		if !expires.IsZero() {
			cookie.Expires = float64(max(expires.Unix(), 1))
		}
		received = append(received, cookie)
	}
	return received
}
