package browser

import (
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/web/fetch"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// Confinement is the session's side of keeping signed-in data within its sites. The methods
// that change the policy are called without the context's lock.
type Confinement interface {
	// SignInWith comes before a secret is used on an origin.
	SignInWith(secret, origin string)
	// Plant comes before the agent's code or content reaches an origin's pages, or with "" any page. why is for [safety.Taint.Mark].
	Plant(origin, why string) error
}

// confinedLoads applies a confined policy to what pages do. The policy alone would refuse each visit outside
// the bound and allow each embedded load. This tells apart who chose the host: the site may hand the tab
// to its identity provider, and a run may not have the site load a host for it.
// The context's lock guards it, and its methods need that lock.
type confinedLoads struct {
	context *Context
	reached map[string]bool // the hosts and ports to which a connection may be open
}

// judge judges a paused request by its URL.
func (cl *confinedLoads) judge(r *pausedRequest) error {
	var f *frame
	if r.ResourceType == proto.NetworkResourceTypeDocument && r.target.tab != nil {
		f = r.target.tab.frames.byID[r.FrameID]
	}
	if r.isVisit {
		return cl.judgeVisit(r.target.tab.main, r.Request.URL, r.RedirectedRequestID != "")
	}
	return cl.judgeEmbedded(f, r.Request.URL, r.RedirectedRequestID != "")
}

// judgeVisit judges a request for a main frame's document.
func (cl *confinedLoads) judgeVisit(f *frame, url string, redirected bool) error {
	c := cl.context
	policy := c.policy()
	decision := policy.Visit(url)
	if decision.Rule != safety.RuleConfined || policy.IsSealed() {
		return decision.Err()
	}
	bySite := redirected || f.document.response != nil && !f.document.driven
	if bySite && !c.config.Ledger.WasNamed(hostOf(url)) {
		return nil
	}
	return decision.Err()
}

// judgeEmbedded judges any other request. f is nil unless it is for a frame's document.
func (cl *confinedLoads) judgeEmbedded(f *frame, url string, redirected bool) error {
	policy := cl.context.policy()
	if err := policy.Embed(url).Err(); err != nil || !policy.IsConfined() || !strings.HasPrefix(url, "http") || policy.Within(url) {
		return err
	}
	host := hostOf(url)
	byRun := f != nil && f.driven && !redirected || cl.context.config.Ledger.WasNamed(host)
	if !byRun || cl.isThirdParty(host) {
		return nil
	}
	return policy.Visit(url).Err()
}

func (cl *confinedLoads) isThirdParty(host string) bool {
	c := cl.context
	return c.config.Ledger.IsThirdParty(host, c.policy().Within)
}

// navigationRequested notes whether a frame is following a link or a form that the agent may have driven.
func (f *frame) navigationRequested(reason proto.PageClientNavigationReason) {
	byControl := reason == proto.PageClientNavigationReasonAnchorClick || strings.HasPrefix(string(reason), "formSubmission")
	f.driven = byControl && f.tab.main.document.driven && f.document.unreadable() == nil
}

// requestSent learns from a request that Chrome has announced. It stops a frame's that is refused, as visitBegan does a tab's.
func (cl *confinedLoads) requestSent(f *frame, e *requestEvent, navigates bool) {
	c := cl.context
	t := f.tab
	url := e.Request.URL
	redirected := e.RedirectResponse != nil
	confined := c.policy().IsConfined()
	if navigates && confined && !redirected && t.main.document.driven && c.policy().Within(url) {
		c.config.Ledger.NoteGiven(url + " " + e.Request.PostData) // it may have been typed key by key
	}
	if navigates && f == t.main {
		return
	}
	if navigates && confined && !c.policy().IsSealed() {
		if refusal := cl.judgeEmbedded(f, url, redirected); refusal != nil && !c.policy().Within(url) && c.policy().Embed(url).Allowed {
			t.target.Start(proto.PageStopLoading{})
			c.guard.markStopped(url)
			c.guard.reportRefusal(url, refusal)
			return
		}
	}
	// A page that has gone can still send a beacon, which is not its successor's.
	if f != t.main || e.DocumentURL == t.main.document.url || hostOf(e.DocumentURL) == hostOf(t.main.document.url) {
		cl.noteLoad(t, url)
	}
}

// noteLoad tells the ledger of a host that a tab's page uses.
func (cl *confinedLoads) noteLoad(t *tabState, url string) {
	page := t.main.document.siteOrigin()
	if strings.HasPrefix(page, "http") && !strings.HasPrefix(url, page+"/") && !strings.HasPrefix(url, "data:") && !strings.HasPrefix(url, "blob:") {
		cl.context.config.Ledger.NoteLoad(page, hostOf(url))
	}
}

// noteReached comes before the proxy is let through to a host and port. It reports whether that has been asked for before.
func (cl *confinedLoads) noteReached(hostPort string) (again bool) {
	again = cl.reached[hostPort]
	if len(cl.reached) < maxRememberedHosts {
		cl.reached[hostPort] = true
	}
	return again
}

// needsNoWait reports whether a further connection may open without a round trip to Chrome. To hold back one to a
// third party would stop no visit, which could take an earlier one. It takes the lock.
func (cl *confinedLoads) needsNoWait(hostPort string) bool {
	c := cl.context
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Since(c.guard.stopped[hostPort]) > stoppedFor && cl.isThirdParty(hostOf("https://"+hostPort))
}

// isStray reports whether a host and port is neither within the bound nor one of its third parties.
func (cl *confinedLoads) isStray(hostPort string) bool {
	url := "https://" + hostPort
	return !cl.context.policy().Within(url) && !cl.isThirdParty(hostOf(url))
}

// admit judges a connection outside the bound, once the requests before it are known. It takes the lock.
// The proxy cannot stop a visit over a connection that is open, so after a stray one visits are intercepted.
func (cl *confinedLoads) admit(hostPort string) bool {
	c := cl.context
	var refusal error
	var stray bool
	c.update(func() {
		if c.policy().IsSealed() { // the dialer decides
			return
		}
		stray = cl.isStray(hostPort)
		if refusal = cl.judgeEmbedded(nil, "https://"+hostPort, false); fault.Is(refusal, fault.Denied) {
			c.guard.failures[hostPort] = refusal
			c.guard.reportRefusal(hostPort, refusal)
		}
	})
	if refusal == nil && stray {
		c.guard.interceptAllNavigations()
	}
	return refusal == nil
}

// FollowConfinement is [Context.FollowPolicy] for a change of mark. It spares the session interception unless a stray connection may be open.
func (c *Context) FollowConfinement() {
	var exposed bool
	c.update(func() {
		c.backend.policyChanged()
		exposed = len(c.confined.reached) >= maxRememberedHosts
		for hostPort := range c.confined.reached {
			exposed = exposed || c.confined.isStray(hostPort)
		}
	})
	if policy := c.policy(); policy.IsConfined() && exposed {
		c.guard.interceptAllNavigations()
	}
}

// ShowsOutside reports whether a tab shows a page outside the bound.
func (c *Context) ShowsOutside() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.tabs.open, func(t *tabState) bool {
		return slices.ContainsFunc(t.origins(), func(origin string) bool { return !c.policy().Within(origin) })
	})
}

// Origins names whose page the tab shows. If it is blank, they are those of its earlier pages, which its logs still tell of.
func (t Tab) Origins() []string {
	t.context.mu.Lock()
	defer t.context.mu.Unlock()
	origins := t.origins()
	if len(origins) > 0 {
		return origins
	}
	for _, r := range t.traffic.log.All() {
		if r.Type == "document" && r.Status != 0 && strings.HasPrefix(r.URL, "http") {
			origins = append(origins, fetch.Origin(r.URL))
		}
	}
	return origins
}

// siteOrigin is the origin that served the document, or else made it. Chrome tells its own only once it has a world.
func (d *doc) siteOrigin() string {
	if strings.HasPrefix(d.url, "http") {
		return fetch.Origin(d.url)
	}
	return d.origin
}

// origins is the page's, or for a blank page those of its frames. It needs the lock.
func (t *tabState) origins() (origins []string) {
	for _, f := range t.main.tree() {
		if origin := f.document.siteOrigin(); strings.HasPrefix(origin, "http") {
			origins = append(origins, origin)
			if f == t.main {
				break
			}
		}
	}
	return origins
}
