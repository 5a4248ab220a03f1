package browser

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/storage"
	"glovebox/runtime/fault"
	"glovebox/safety/confine"
)

// ErrPersonal refuses to copy or replace what a person's own context has stored.
var ErrPersonal = fault.New(fault.Denied, "this session works in a person's own Chrome, whose cookies and storage are neither saved, replaced nor cleared").
	Try("Use the sign-in that their tab already has.")

// shownCookies is the [storageBackend] among a person's tabs. Only the cookies of the
// sites that the session's tabs show are within reach. It is safe for concurrent use.
type shownCookies struct {
	context *Context
	unshown storage.StateJar // fetch's own cookies, for the sites that no tab shows
}

// shownPages lists the addresses of the tabs that may be read, with one of their targets. It waits
// for a page whose addresses are being judged, as after a change of policy, or a fetch would go out signed out.
func (s *shownCookies) shownPages(ctx context.Context) (via *target, urls []string) {
	s.context.await(ctx, answerTimeout, func() bool {
		return !slices.ContainsFunc(s.context.tabs.open, func(t *tabState) bool { return t.main.document.checkingAddresses })
	})
	s.context.mu.Lock()
	defer s.context.mu.Unlock()
	for _, t := range s.context.tabs.open {
		if d := t.main.document; strings.HasPrefix(d.url, "http") && d.unreadable() == nil {
			via = t.target
			urls = append(urls, d.url)
		}
	}
	return via, urls
}

// targetFor returns a target through which to reach the cookies of hosts, or nil unless tabs show the sites of them all.
func (s *shownCookies) targetFor(ctx context.Context, hosts ...string) *target {
	via, urls := s.shownPages(ctx)
	for _, host := range hosts {
		if !slices.ContainsFunc(urls, func(shown string) bool { return confine.SiteOfURL(shown) == confine.Site(host) }) {
			return nil
		}
	}
	return via
}

// sentTo returns the cookies that a request for any of urls would carry. The browser's process answers, whatever the page is doing.
func (s *shownCookies) sentTo(ctx context.Context, via *target, urls ...string) ([]storage.Cookie, error) {
	cookies, err := devtools.Page(ctx, via.Call).Cookies(urls)
	return storage.FromChrome(cookies), s.context.connector.reportLoss(err)
}

func (s *shownCookies) cookies(ctx context.Context) ([]storage.Cookie, error) {
	via, urls := s.shownPages(ctx)
	if via == nil {
		return nil, nil
	}
	return s.sentTo(ctx, via, urls...)
}

func (s *shownCookies) setCookies(ctx context.Context, cookies []storage.Cookie) error {
	var hosts []string
	for _, cookie := range cookies {
		hosts = append(hosts, cookie.Host())
	}
	via := s.targetFor(ctx, hosts...)
	if via == nil {
		return fault.New(fault.Denied, "in a person's own Chrome, only the cookies of a site that one of the session's tabs shows can be set").
			Try("Navigate there first.")
	}
	return s.context.connector.reportLoss(devtools.Page(ctx, via.Call).SetCookies(storage.ForChrome(cookies)))
}

func (*shownCookies) clearCookies(context.Context) error { return ErrPersonal }

func (s *shownCookies) cookiesForFetch(ctx context.Context, u *url.URL) (cookies []storage.Cookie, err error) {
	if via := s.targetFor(ctx, u.Hostname()); via != nil {
		cookies, err = s.sentTo(ctx, via, u.String())
	} else {
		cookies = s.unshown.State().Cookies
	}
	if len(cookies) > 0 { // they outlast the connection, but fetch would no longer get them
		s.context.stateChanges.MarkChanged()
	}
	return cookies, err
}

func (s *shownCookies) storeFromFetch(ctx context.Context, u *url.URL, cookies []*http.Cookie) error {
	if s.targetFor(ctx, u.Hostname()) == nil {
		return s.unshown.SetCookies(ctx, u, cookies)
	}
	return s.context.setValidCookies(ctx, storage.FromResponse(u, cookies))
}

// What the person's Chrome has stored outlasts the connection, so it is not watched.

func (*shownCookies) cookieQuery(*chromeContext) storage.CookieQuery { return nil }
func (*shownCookies) watchOrigin(*target, string)                    {}
