package browser

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/netlog"
	"glovebox/runtime/fault"
)

// Until is how far a page must have come for a navigation to return.
type Until string

// The stages. Each but the first two also waits for what the page's scripts have started.
const (
	Commit  Until = "commit"
	Parsed  Until = "domcontentloaded"
	Settled Until = "settled"
	Load    Until = "load"
	Idle    Until = "networkidle"
)

// Navigation is where to go: to URL, or Go "back", "forward" or "reload".
type Navigation struct {
	URL, Go string
	Referer string
	Until   Until
	From    Supplier // may be nil
}

// Navigate returns the tab, which is another if this one had crashed or was
// stuck, and the response that brought the new document, if one did.
func (t Tab) Navigate(ctx context.Context, to Navigation) (Tab, *netlog.Request, error) {
	if to.URL != "" && to.URL != "about:blank" {
		if err := t.context.policy().Visit(to.URL).Err(); err != nil {
			return t, nil, err
		}
	}
	shown, canLeave := t.navigator.prepare(ctx)
	if ctx.Err() != nil {
		return t, nil, context.Cause(ctx)
	}
	if !canLeave {
		fresh, err := t.replace(ctx)
		if err != nil {
			return t, nil, err
		}
		t = fresh
		if to.Go == "reload" {
			to.URL = shown
			to.Go = ""
		}
	}
	response, err := t.navigator.navigate(ctx, to, t.Timeout)
	return t, response, err
}

// replace closes a tab that has crashed or is stuck, and returns a blank one under the same id.
func (t Tab) replace(ctx context.Context) (Tab, error) {
	c := t.context
	fresh, err := c.Open(ctx)
	if err != nil {
		return t, err
	}
	fresh.Timeout = t.Timeout
	c.update(func() {
		if c.tabs.current == t.tabState {
			c.tabs.current = fresh.tabState
		}
		fresh.id, t.id = t.id, fresh.id
		fresh.background = t.background
		fresh.popups.opener = t.popups.opener
		fresh.emulation = t.emulation
		fresh.target.StartAll(fresh.target.emulationCommands()...)
		c.tabs.close(t.tabState, errTabCrashed)
		c.notes.Add("The tab had crashed or was stuck, so it was replaced; its history is gone.")
	})
	return fresh, nil
}

// navigator moves a tab's main frame, follows where its page moves it, and explains
// each failure once. The context's lock guards it.
type navigator struct {
	tab      *tabState
	count    int             // the main frame's navigations, also those within a document
	underWay int             // calls of navigate
	last     *netlog.Request // the main frame's latest visit
	reported *netlog.Request // the last one whose failure the agent was told of
	refusal  error           // why a visit was stopped, since the last action began

	intercepted bool                 // its visits are paused, whatever the rest of the context needs
	supply      func(*pausedRequest) // answers them, while a navigation has a Supplier
}

// prepare dismisses a dialog and stops a stuck script. It returns the address shown, and whether the tab can leave that.
// It must end before the request begins: a busy page may be about to navigate, and would then take the request's place.
func (n *navigator) prepare(ctx context.Context) (shown string, canLeave bool) {
	t := n.tab
	n.awaitAsked(ctx) // or it could hold back the probe, and the page would seem stuck
	t.context.mu.Lock()
	if t.dialogs.open != nil && !t.dialogs.open.asksToLeave() {
		t.dialogs.answer(Answer{})
	}
	shown = t.main.document.url
	broken := t.watchdog.crash != nil || t.watchdog.wasStuck
	heldBack := t.main.navigation != nil || t.dialogs.open != nil
	unused := n.count == 0 && t.popups.opener == nil && t.settler.lastAction.IsZero()
	t.context.mu.Unlock()
	// A person's tab is never replaced.
	return shown, t.borrowed || !broken && (heldBack || unused || t.target.unstick(ctx))
}

// awaitAsked waits briefly for a navigation that the page has asked for to send its request.
func (n *navigator) awaitAsked(ctx context.Context) {
	t := n.tab
	t.context.await(ctx, intentWait, func() bool { return time.Since(t.main.askedToLeave) > intentWait })
}

func (n *navigator) navigate(ctx context.Context, to Navigation, timeout time.Duration) (*netlog.Request, error) {
	t := n.tab
	c := n.tab.context
	late := fault.New(fault.Timeout, "the page did not load within %v", timeout).Try(`Raise timeout_ms, or give wait_until "commit" and read what has come.`)
	ctx, cancel := c.timeout(ctx, timeout, late)
	defer cancel()
	if to.From != nil {
		stop := n.supplyFrom(ctx, to.From, timeout)
		defer stop()
	}
	c.update(func() { n.underWay++ })
	defer c.update(func() { n.underWay-- })

	start := t.settler.beginLoad()
	err := n.commit(ctx, to, start)
	if err == nil {
		err = t.settler.awaitStage(ctx, to.Until, start)
	}
	c.stateChanges.RecheckCookies()

	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil && t.main.navigation != nil {
		n.reported = t.main.navigation
		t.target.Start(proto.PageStopLoading{}) // or it would hold back every later command
	}
	if fault.Is(err, fault.Timeout) {
		return nil, cmp.Or(c.routes.refusalIn(t), err)
	}
	if err != nil && !fault.Is(err, fault.DialogOpen) {
		return nil, err
	}
	d := t.main.document
	if d == start.document {
		return nil, nil
	}
	return d.response.Copy(), cmp.Or(d.unreadable(), c.challenges.failureOf(c, d.response), d.truncated())
}

// commit starts the navigation and returns once the tab shows its result. rod's
// Navigate would not say which request is the navigation's, nor that it became a download.
func (n *navigator) commit(ctx context.Context, to Navigation, start actionStart) error {
	t := n.tab
	command, err := n.commandFor(ctx, to)
	if err != nil {
		return err
	}
	var result struct {
		LoaderID   proto.NetworkRequestID
		ErrorText  string
		IsDownload bool
	}
	err = t.target.send(ctx, command, &result)
	switch {
	case devtools.Refused(err):
		return fault.New(fault.NavigationFailed, "Chrome would not navigate: %v", err).Try("Check the URL.")
	case err != nil:
		return err
	case result.IsDownload:
		t.settler.expectDownload(start.time)
		return nil
	case result.ErrorText != "" && !netlog.IsErrorStatus(result.ErrorText):
		if result.ErrorText == netlog.Aborted {
			// Chrome reports that it gave up before it announces the navigation that took this one's place.
			t.context.await(ctx, intentWait, func() bool {
				return n.refusal != nil || n.last == nil || n.last.Status != 0 || n.last.ChromeID != result.LoaderID
			})
		}
		return n.reportFailure(to.URL, result.ErrorText)
	case to.URL != "" && result.LoaderID == "": // within the document
		return nil
	}

	failed, err := n.awaitCommit(ctx, to, start, result.LoaderID)
	switch {
	case failed == nil:
		return err
	case to.URL != "" && failed.ChromeID == result.LoaderID:
		t.context.update(func() { n.reported = n.last })
		return errPageDropped
	}
	return n.reportFailure(failed.URL, failed.Failure)
}

// awaitCommit waits for a navigation that Chrome has accepted. It returns a copy of the request if that failed.
func (n *navigator) awaitCommit(ctx context.Context, to Navigation, start actionStart, id proto.NetworkRequestID) (failed *netlog.Request, err error) {
	main := n.tab.main
	byHistory := to.URL == "" && to.Go != "reload"
	stayed := false
	err = n.tab.watchdog.await(ctx, func() bool {
		stillComing := main.navigation != nil && main.navigation.ChromeID == id // the page may have brought another document first
		arrived := main.document != start.document && !stillComing
		if last := n.last; last != nil && last.ID > start.lastRequestID && last.Failure != "" && !netlog.IsErrorStatus(last.Failure) {
			if to.URL == "" || last.Failure == netlog.Aborted && !arrived {
				failed = last.Copy()
			}
		}
		movedWithinDocument := byHistory && main.navigation == nil && n.count > start.navigations
		stayed = !arrived && errors.Is(n.refusal, errStayed)
		return failed != nil || arrived || movedWithinDocument || stayed
	})
	if stayed {
		return nil, errStayed
	}
	return failed, err
}

func (n *navigator) commandFor(ctx context.Context, to Navigation) (proto.Request, error) {
	switch to.Go {
	case "":
		return proto.PageNavigate{URL: to.URL, Referrer: to.Referer}, nil
	case "reload":
		return proto.PageReload{}, nil
	}
	history, err := n.tab.target.rod(ctx).GetNavigationHistory()
	if err != nil {
		return nil, err
	}
	index := history.CurrentIndex + 1
	if to.Go == "back" {
		index = history.CurrentIndex - 1
	}
	if index < 0 || index >= len(history.Entries) {
		return nil, fault.New(fault.NotFound, "the tab has no page to go %s to", to.Go).Try("Navigate to a URL.")
	}
	return proto.PageNavigateToHistoryEntry{EntryID: history.Entries[index].ID}, nil
}

// visitBegan hears of the main frame's request, and stops it if the policy refuses it, which leaves the page that is shown. It needs the lock.
func (n *navigator) visitBegan(r *netlog.Request, redirected bool) {
	c := n.tab.context
	n.last = r
	n.refusal = nil
	if refusal := c.confined.judgeVisit(n.tab.main, r.URL, redirected); refusal != nil {
		n.tab.target.Start(proto.PageStopLoading{})
		n.refuse(r.URL, refusal)
		c.guard.markStopped(r.URL)
	}
}

// refuse tells of a visit that has been stopped. It needs the lock.
func (n *navigator) refuse(url string, refusal error) {
	n.refusal = refusal
	n.tab.context.backend.visitRefused(n.tab, url, refusal)
	n.tab.main.navigatedByPage = false
}

// setIntercepted needs the lock.
func (n *navigator) setIntercepted(on bool) *devtools.Pending {
	n.intercepted = on
	return n.tab.target.Start(n.tab.context.guard.interceptionFor(n.tab.target))
}

// destination is where the tab is going, or else where it is. It needs the lock.
func (n *navigator) destination() string {
	t := n.tab
	var next string
	if t.main.navigation != nil {
		next = t.main.navigation.URL
	} else if n.last == nil && n.count == 0 { // on a busy machine a popup's request can be long in coming
		next = t.popups.openedFor
	}
	if next != "" && t.context.policy().Visit(next).Allowed {
		return next
	}
	return t.main.document.shownURL()
}
