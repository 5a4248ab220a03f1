package crawl

import (
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"glovebox/internal/web/fetch"
	"glovebox/runtime/fault"
)

const (
	maxFrontierBytes = 128 << 20
	bytesPerLink     = 96 // in the map and a queue, beside its text
)

// A link is a URL to visit, with the data that the guest gave for its handler.
type link struct {
	url   string
	depth int
	data  json.RawMessage
}

// A host is one server's queue of links, and its visits under way. The crawl's lock guards it.
type host struct {
	name       string // with its port, if it has one
	queue      []link
	active     int
	isEligible bool      // it is in frontier.eligible
	notBefore  time.Time // of its next request
	pace       pace
}

// The frontier knows every URL of a crawl, and picks the next, host by host in rotation.
// The crawl's lock guards it.
type frontier struct {
	options  Options
	seen     map[string]bool
	sites    map[string]bool  // those of the first URLs
	hosts    map[string]*host // by host and port
	eligible []*host          // those with a link that may start now
	// With a depth limit, a level waits here until the one above it is done.
	// Otherwise a page could be found by a long quick way first, and its links cut off.
	deeper     []link
	redirected map[string]string   // to a URL that was already known
	refusals   map[string]*refusal // by host and port

	waiting  int // links that have not started
	bytes    int // counted against maxFrontierBytes
	tooDeep  map[string]bool
	overflow int // links dropped for want of memory
}

func newFrontier(options Options) frontier {
	return frontier{
		options: options, seen: map[string]bool{}, sites: map[string]bool{}, hosts: map[string]*host{},
		redirected: map[string]string{}, tooDeep: map[string]bool{}, refusals: map[string]*refusal{},
	}
}

func isWeb(url string) bool {
	return strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")
}

func hostOf(url string) string {
	_, hostPort, _ := strings.Cut(fetch.Origin(url), "://")
	return hostPort
}

// siteOf is the registered domain, so www.example.com and shop.example.com are one
// site. An address, or a name with a port, is a site by itself.
func siteOf(hostPort string) string {
	if _, err := netip.ParseAddr(hostPort); err == nil || strings.Contains(hostPort, ":") {
		return hostPort
	}
	if site, err := publicsuffix.EffectiveTLDPlusOne(hostPort); err == nil {
		return site
	}
	return hostPort
}

// seed adds a first URL, and its site to those that the crawl covers.
func (f *frontier) seed(written string) error {
	url, err := f.options.normalise(written)
	if err != nil {
		return err
	}
	if !isWeb(url) {
		return fault.New(fault.Denied, "crawl reads only http and https URLs").Try("Use one of those.")
	}
	f.sites[siteOf(hostOf(url))] = true
	f.add(link{url: url})
	return nil
}

func (f *frontier) covers(url string) bool {
	if !isWeb(url) {
		return false
	}
	if known := f.hosts[hostOf(url)]; known != nil {
		return true
	}
	return !f.options.sameSite() || f.sites[siteOf(hostOf(url))]
}

// add reports whether the link is new and within the crawl's bounds.
func (f *frontier) add(l link) bool {
	if f.seen[l.url] || f.tooDeep[l.url] || !f.covers(l.url) {
		return false
	}
	size := bytesPerLink + len(l.url) + len(l.data)
	if f.bytes+size > maxFrontierBytes {
		f.overflow++
		return false
	}
	f.bytes += size
	if f.options.MaxDepth != nil && l.depth > *f.options.MaxDepth {
		f.tooDeep[l.url] = true
		return false
	}
	f.seen[l.url] = true
	f.waiting++
	if f.options.MaxDepth != nil {
		f.deeper = append(f.deeper, l)
	} else {
		f.enqueue(l)
	}
	return true
}

// startNextLevel queues the links that have waited in deeper.
func (f *frontier) startNextLevel() {
	for _, l := range f.deeper {
		f.enqueue(l)
	}
	f.deeper = nil
}

func (f *frontier) enqueue(l link) {
	name := hostOf(l.url)
	if f.hosts[name] == nil {
		f.hosts[name] = f.newHost(name)
	}
	h := f.hosts[name]
	h.queue = append(h.queue, l)
	f.markEligible(h)
}

func (f *frontier) newHost(name string) *host {
	return &host{name: name, pace: pace{full: f.options.perHost()}}
}

func (f *frontier) markEligible(h *host) {
	canStart := len(h.queue) > 0 && h.active < f.options.perHost() && f.refusals[h.name] == nil
	if canStart && !h.isEligible {
		h.isEligible = true
		f.eligible = append(f.eligible, h)
	}
}

// take returns the next link, for which the caller later calls release. The host is nil if no link may start now.
func (f *frontier) take() (link, *host) {
	if len(f.eligible) == 0 {
		return link{}, nil
	}
	h := f.eligible[0]
	next := h.queue[0]
	f.eligible = f.eligible[1:]
	h.queue = h.queue[1:]
	h.isEligible = false
	f.waiting--
	h.active++
	f.markEligible(h)
	return next, h
}

// reenter undoes a release, if the host has room.
func (f *frontier) reenter(h *host) bool {
	if h.active == f.options.perHost() {
		return false
	}
	h.active++
	if h.isEligible && h.active == f.options.perHost() {
		h.isEligible = false
		f.eligible = slices.DeleteFunc(f.eligible, func(other *host) bool { return other == h })
	}
	return true
}

func (f *frontier) release(h *host) {
	h.active--
	f.markEligible(h)
}

// claimRedirect decides whether a page may follow a redirect to a URL that it has not passed yet.
// A first URL takes the crawl along to the site it leads to.
func (f *frontier) claimRedirect(from link, url string) error {
	if from.depth == 0 && isWeb(url) {
		f.sites[siteOf(hostOf(url))] = true
	}
	if !f.covers(url) {
		return errOffSite
	}
	if !f.seen[url] {
		f.seen[url] = true
		f.bytes += bytesPerLink + len(url)
		return nil
	}
	for at := url; at != ""; at = f.redirected[at] {
		if at == from.url {
			return fetch.ErrRedirectLoop(from.url)
		}
	}
	f.redirected[from.url] = url
	return errDuplicate
}
