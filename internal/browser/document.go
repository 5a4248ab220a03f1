package browser

import (
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/netlog"
	"glovebox/internal/browser/step"
	"glovebox/internal/browser/storage"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// doc is one document of a frame. The context's lock guards it, and the methods in this file
// need that lock unless they say that they take it.
type doc struct {
	frame    *frame
	number   int // counts up through the tab
	url      string
	origin   string
	response *netlog.Request // nil if no request brought it
	next     *netlog.Request // the latest that was to bring another document in its place
	parsed   bool
	loaded   bool

	errorPage         bool   // Chrome's own, under the address that failed
	checkingAddresses bool   // it is unreadable until they are known
	cleared           string // the reasons for which it was judged, and did not present itself as a bank
	refusal           error  // it does, or its addresses are refused

	wasActedIn bool // the agent has sent it input
	driven     bool // the agent has acted in its tab, so where it goes next may not be the site's choice
	hasSecret  bool
	fillHolds  bool        // the last fill's value was still there when it last settled
	refs       map[int]int // the agent's number for each of the page's
	exposed    exposedNodes
	pageTools  []PageTool

	storedBefore storage.Before // of a main frame's: what the items that have changed held when it came
}

func (d *doc) context() *Context { return d.frame.tab.context }

func (d *doc) markLoaded() {
	d.parsed = true
	d.loaded = true
}

// shown reports whether the document is still in its frame, and that in its tab.
func (d *doc) shown() bool {
	return d.frame.document == d && d.frame.tab.frames.byID[d.frame.id] == d.frame
}

// ShownAndReadable implements [netlog.Document].
func (d *doc) ShownAndReadable() bool { return d.shown() && d.unreadable() == nil }

// unreadable says why the agent may neither read nor drive the document.
func (d *doc) unreadable() error {
	if d.refusal != nil {
		return d.refusal
	}
	if d.checkingAddresses {
		return step.ErrGone // so that the call is tried again
	}
	if parent := d.frame.parent; parent != nil {
		if err := parent.document.unreadable(); err != nil {
			return err
		}
	}
	policy := d.context().policy()
	if scheme, _, _ := strings.Cut(d.url, ":"); scheme != "about" && scheme != "data" && scheme != "blob" {
		return policy.Visit(d.url).Err()
	}
	// Such a document is judged by the origin that made it, which has no path for a path rule to allow.
	if !strings.HasPrefix(d.origin, "http") {
		return nil
	}
	if decision := policy.Visit(d.origin); decision.Rule == safety.RuleSensitive || decision.Rule == safety.RuleConfined || !policy.HasPathRules() {
		return decision.Err()
	}
	return nil
}

// shownURL is the document's address, cut to its origin if it may not be read.
func (d *doc) shownURL() string {
	if d.unreadable() != nil {
		return d.origin
	}
	return d.url
}

var errFrameDropped = fault.New(fault.BrowserLost, "the frame crashed or was stopped while its page was loading").Try("Reload the page.")

// nextWasDropped reports whether the page that was to replace the document never came, though nothing refused it and
// no other took its place. A process that dies before it has shown its page is not yet its frame's, so Chrome reports
// no crash. It only cancels the navigation, as it does for a page that calls window.stop().
func (d *doc) nextWasDropped() bool {
	r := d.next
	if r == nil || r.Failure != netlog.Aborted || !d.frame.askedToLeave.IsZero() {
		return false
	}
	return r.MayBringPage() && strings.HasPrefix(r.URL, "http") && d.context().policy().Visit(r.URL).Allowed
}

// endingPending reports whether the verdict on whether its text is whole is still on its way.
func (d *doc) endingPending() bool {
	return d.response != nil && d.response.Ending == netlog.EndingPending
}

// truncated is an error if the document's response broke off. Chrome shows what came as if it were all.
// For a main frame the failure then counts as reported.
func (d *doc) truncated() error {
	r := d.response
	t := d.frame.tab
	if r == nil || r.Status == 0 || !r.Broke() {
		return nil
	}
	if d.frame == t.main {
		t.navigator.reported = r
	}
	return fault.New(fault.NavigationFailed, "%s broke off before its end: %s", t.context.secrets.excerpt(r.URL, 300), r.Failure).
		Try("Load it again. Until then the tab shows the part that came.")
}

// ancestor is a document on the way out from another.
type ancestor struct {
	*doc
	target  *target
	child   proto.PageFrameID // the frame that it holds on that way
	outside bool              // the way has left the first document's target
}

// ancestry lists the document and then those around it. It takes the lock.
func (d *doc) ancestry() []ancestor {
	return locked(d.context(), func() []ancestor {
		way := []ancestor{{doc: d, target: d.frame.target}}
		outside := false
		for f := d.frame; f.parent != nil; f = f.parent {
			outside = outside || f.parent.target != d.frame.target
			way = append(way, ancestor{f.parent.document, f.parent.target, f.id, outside})
		}
		return way
	})
}
