package writes

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"

	"glovebox/safety/redact"
)

// isTelemetry reports whether a page posts to another site than its own, and either reads no answer or does not say who the user is.
// An application's API on another domain is told that, or gets a form, a file or another method.
func (r *Request) isTelemetry() bool {
	if r.Method != http.MethodPost || r.Source != FromBeacon && r.Source != FromScript {
		return false
	}
	if page := siteOf(r.Page); page == "" || page == siteOf(r.URL) || siteOf(r.Frame) == siteOf(r.URL) {
		return false
	}
	if r.Source == FromBeacon {
		return true
	}
	for name := range r.Header {
		if redact.IsCredentialHeader(name) {
			return false
		}
	}
	return !r.Partial && !strings.HasPrefix(r.ContentType(), "multipart/")
}

// siteOf is the registrable domain of an address as Chrome spells it, or else its host.
func siteOf(address string) string {
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(address, "blob:"), "://")
	authority, _, _ := strings.Cut(rest, "/")
	parsed, err := url.Parse(scheme + "://" + authority)
	if err != nil {
		return ""
	}
	host := parsed.Hostname()
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return site
	}
	return host
}
