// Package confine keeps track of where signed-in data may go. A [Mark] travels with
// such data, and a [Ledger] holds what is known of one session. safety.Policy.Confine turns both into decisions.
package confine

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"
)

// Mark is the set of sites to which some data may be sent. The zero value is that of data
// from no sign-in, which may go anywhere. Marks are comparable, and are stored as they are.
type Mark string

// Of returns the mark of a sign-in that covers sites. With none, the data may go nowhere.
func Of(sites ...string) Mark {
	sorted := slices.Compact(slices.Sorted(slices.Values(sites)))
	return Mark("[" + strings.TrimSpace(strings.Join(sorted, " ")) + "]")
}

// OfURLs returns the mark of a sign-in that covers the sites of urls.
func OfURLs(urls ...string) Mark {
	sites := make([]string, len(urls))
	for i, address := range urls {
		sites[i] = SiteOfURL(address)
	}
	return Of(sites...)
}

// Sites lists the sites of a mark that is not zero, sorted.
func (m Mark) Sites() []string { return strings.Fields(strings.Trim(string(m), "[]")) }

// Covers reports whether data with the mark may go to a host.
func (m Mark) Covers(host string) bool {
	if m == "" {
		return true
	}
	host = strings.TrimSuffix(strings.Trim(host, "[]"), ".")
	for site := range strings.FieldsSeq(strings.Trim(string(m), "[]")) {
		// Every request asks, and most are settled without the list of public suffixes.
		if host == site || strings.HasSuffix(host, site) && Site(host) == site {
			return true
		}
	}
	return false
}

// Join returns the mark of data that is made from both: it may go only where both may.
func (m Mark) Join(other Mark) Mark {
	if m == "" || other == "" || m == other {
		return cmp.Or(m, other)
	}
	others := other.Sites()
	return Of(slices.DeleteFunc(m.Sites(), func(site string) bool { return !slices.Contains(others, site) })...)
}

// Cell holds a mark that only narrows. The zero value is ready to use, and safe for concurrent use.
type Cell struct {
	mu   sync.Mutex
	mark Mark
}

// Mark returns the mark as it stands.
func (c *Cell) Mark() Mark {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.mark
}

// Narrow joins a mark to the cell's.
func (c *Cell) Narrow(mark Mark) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.mark = c.mark.Join(mark)
}

// Site is a host's registrable domain, or the host if it has none, as an address and localhost do. As with cookies, no port counts.
func Site(host string) string {
	bare := strings.Trim(host, "[]")
	if _, err := netip.ParseAddr(bare); err == nil {
		return bare
	}
	host = strings.TrimSuffix(host, ".")
	site, _ := publicsuffix.EffectiveTLDPlusOne(host)
	return cmp.Or(site, host)
}

// SiteOfURL is the [Site] of an address's host, or "" if it does not parse.
func SiteOfURL(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return Site(u.Hostname())
}
