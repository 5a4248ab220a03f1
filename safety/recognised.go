package safety

import (
	"strings"
	"sync"

	"glovebox/safety/sensitive"
)

// maxRecognised bounds a session's memory. Past it, each page is still judged by itself.
const maxRecognised = 4096

// Recognised holds the sites that one session has found to be financial by their pages.
// The zero value holds none. It is safe for concurrent use.
type Recognised struct {
	mu    sync.RWMutex
	sites map[string]string // why, by site
}

// Remembering returns p for one session: once [Policy.Page] has refused a page, the rest of its site is refused too.
func (p *Policy) Remembering(recognised *Recognised) *Policy {
	remembering := *p
	remembering.recognised = recognised
	return &remembering
}

// add remembers a page's site. An address is no site. A page on a shared host, or one whose path
// holds another address, as an archive's copy does, says nothing of the site that serves it.
func (r *Recognised) add(page target, why string) {
	if r == nil || page.addr.IsValid() || sensitive.IsShared(page.host) || strings.Contains(page.path, ":/") || strings.Contains(page.path, "/www.") {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sites == nil {
		r.sites = map[string]string{}
	}
	if len(r.sites) < maxRecognised {
		r.sites[sensitive.SiteOf(page.host)] = why
	}
}

// match is [sensitive.Match] with the sites that were recognised, and their sub-domains.
func (r *Recognised) match(host string) (why string, ok bool) {
	if why, ok = sensitive.Match(host); ok || r == nil {
		return why, ok
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	for site := host; site != ""; _, site, _ = strings.Cut(site, ".") {
		if why, ok = r.sites[site]; ok {
			return "this session saw its " + why, true
		}
	}
	return "", false
}
