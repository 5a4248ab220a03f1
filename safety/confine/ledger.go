package confine

import (
	"maps"
	"slices"
	"sync"
)

// maxEntries bounds each of a ledger's sets. Past it no third party is added, and every origin counts as planted in.
const maxEntries = 10_000

// Ledger is what confinement knows of one session: the mark of its data, the third parties that its pages
// use, and what runs have put into it. The zero value is ready to use, and safe for concurrent
// use. It may be used under any lock.
type Ledger struct {
	Cell

	mu           sync.Mutex
	thirdParties map[string][]string // by host, the origins of the pages that have used it; each list is replaced, never changed
	uses         int                 // in all of those
	planted      map[string]bool     // by origin; "" stands for all
	sealed       bool
	given        given
}

// NoteLoad hears that a page of an origin asks for something from a host. That becomes one of its third
// parties, unless a run may be behind the request: it has planted code in the session, or has named the host.
func (l *Ledger) NoteLoad(page, host string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if slices.Contains(l.thirdParties[host], page) || len(l.planted) > 0 || l.uses >= maxEntries || l.given.names(host) {
		return
	}
	if l.thirdParties == nil {
		l.thirdParties = map[string][]string{}
	}
	l.thirdParties[host] = append(slices.Clip(l.thirdParties[host]), page)
	l.uses++
}

// ThirdParties returns the hosts that pages have used by themselves, of those origins that are within the bound.
func (l *Ledger) ThirdParties(within func(origin string) bool) map[string]bool {
	l.mu.Lock()
	uses := maps.Clone(l.thirdParties)
	l.mu.Unlock()
	hosts := map[string]bool{}
	for host, pages := range uses {
		if slices.ContainsFunc(pages, within) {
			hosts[host] = true
		}
	}
	return hosts
}

// IsThirdParty reports whether a host is among [Ledger.ThirdParties].
func (l *Ledger) IsThirdParty(host string, within func(origin string) bool) bool {
	l.mu.Lock()
	pages := l.thirdParties[host]
	l.mu.Unlock()
	return slices.ContainsFunc(pages, within)
}

// NotePlanted hears that a run has put code or content into the pages of an origin, or with "" into any.
func (l *Ledger) NotePlanted(origin string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.planted == nil {
		l.planted = map[string]bool{}
	}
	if len(l.planted) >= maxEntries {
		origin = ""
	}
	l.planted[origin] = true
}

// Seal reports whether planted code may have had marked data, so that a page's requests can no longer be
// taken for its own. That is so once it is in an origin within the bound, and for good.
func (l *Ledger) Seal(within func(origin string) bool) bool {
	if l.Mark() == "" {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for origin := range l.planted {
		l.sealed = l.sealed || origin == "" || within(origin)
	}
	return l.sealed
}

// Inherit gives a new ledger all that another knows, for a session that starts as a copy of that one's.
func (l *Ledger) Inherit(original *Ledger) {
	l.Narrow(original.Mark())
	original.mu.Lock()
	defer original.mu.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.thirdParties = maps.Clone(original.thirdParties)
	l.uses = original.uses
	l.planted = maps.Clone(original.planted)
	l.sealed = original.sealed
	l.given = given{size: original.given.size, unread: slices.Clone(original.given.unread), sites: maps.Clone(original.given.sites)}
}

// NoteGiven hears of JSON or plain text that a confined run gives a site: an address, a body, what it types.
func (l *Ledger) NoteGiven(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.given.add(text)
}

// WasNamed reports whether what runs have given spells a host's site. A page or a server that then
// turns to that host is repeating the run's choice, as an open redirect or a preview does.
func (l *Ledger) WasNamed(host string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.given.names(host)
}
