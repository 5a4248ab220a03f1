package browser

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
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
func (t Tab) Navigate(ctx context.Context, n Navigation) (Tab, *Request, error) {
	if n.URL != "" && n.URL != "about:blank" {
		if err := t.context.policy().Visit(n.URL).Err(); err != nil {
			return t, nil, err
		}
	}
	t, err := t.revive(ctx, &n)
	if err != nil {
		return t, nil, err
	}
	late := fault.New(fault.Timeout, "the page did not load within %v", t.Timeout).Try(`Raise timeout_ms, or give wait_until "commit" and read what has come.`)
	ctx, cancel := context.WithTimeoutCause(ctx, t.Timeout, late)
	defer cancel()
	if n.From != nil {
		defer t.supplyFrom(ctx, n.From)()
	}

	t.context.change(func() { t.steered++ })
	defer t.context.change(func() { t.steered-- })
	before := t.mark()
	if err = t.leave(ctx, n, before); err == nil {
		err = t.reach(ctx, n.Until, before)
	}
	c := t.context
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil && t.main.navigation != nil {
		t.target.Start(proto.PageStopLoading{}) // or it would hold back every later command
	}
	if err != nil && !fault.Is(err, fault.DialogOpen) {
		return t, nil, err
	}
	if t.main.document == before.document {
		return t, nil, nil
	}
	d := t.main.document
	return t, d.response.copy(), cmp.Or(d.unreadable(), d.cutOff())
}

// cutOff is an error if the document's response broke off. Chrome shows what came as if it were all. It needs the lock.
func (d *doc) cutOff() error {
	r, t := d.response, d.frame.tab
	if r == nil || r.Status == 0 || !r.broke() {
		return nil
	}
	t.explained = r
	return fault.New(fault.NavigationFailed, "%s broke off before its end: %s", t.context.brief(r.URL, 300), r.Failure).
		Try("Load it again. Until then the tab shows the part that came.")
}

// broke reports whether the network failed the request, and not the page or its status.
func (r *Request) broke() bool {
	return strings.HasPrefix(r.Failure, "net::") && !isErrorStatus(r.Failure) && r.Failure != "net::ERR_ABORTED"
}

// revive gets a tab ready to leave its page. One that cannot is replaced, under the same id.
func (t Tab) revive(ctx context.Context, n *Navigation) (Tab, error) {
	c := t.context
	c.mu.Lock()
	if t.dialog != nil && t.dialog.Type != "beforeunload" {
		t.answerDialog(Answer{})
	}
	dead, heldBack, shown := t.broken != nil || t.wasStuck, t.main.navigation != nil || t.dialog != nil, t.main.document.url
	unused := t.moves == 0 && t.opener == nil && t.lastAction.IsZero()
	c.mu.Unlock()
	if t.borrowed || !dead && (heldBack || unused || t.target.answers(ctx)) {
		return t, context.Cause(ctx)
	}
	fresh, err := c.Open(ctx)
	if err != nil {
		return t, err
	}
	fresh.Timeout = t.Timeout
	c.change(func() {
		if c.current == t.tab {
			c.current = fresh.tab
		}
		fresh.id, fresh.aside, fresh.opener, t.id = t.id, t.aside, t.opener, fresh.id
		fresh.emulation = t.emulation
		fresh.target.StartAll(fresh.emulationFor(fresh.target)...)
		t.discard(errCrashed)
		c.notes.add("The tab had crashed or was stuck, so it was replaced; its history is gone.")
	})
	if n.Go == "reload" {
		n.URL, n.Go = shown, ""
	}
	return fresh, nil
}

// answers reports whether the page answers, if need be once its script is stopped.
func (t *target) answers(ctx context.Context) bool {
	probe := t.probe()
	for range 2 {
		patience, cancel := context.WithTimeout(ctx, suspectAfter)
		err := probe.Wait(patience, nil)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return true
		}
		t.Start(proto.RuntimeTerminateExecution{})
	}
	return false
}

// leave starts the navigation and returns once the tab shows its result.
func (t *tab) leave(ctx context.Context, n Navigation, before mark) error {
	command, err := t.commandFor(ctx, n)
	if err != nil {
		return err
	}
	var result struct {
		LoaderID   string
		ErrorText  string
		IsDownload bool
	}
	if err := t.send(ctx, t.target, command, &result); devtools.Refused(err) {
		return fault.New(fault.NavigationFailed, "Chrome would not navigate: %v", err).Try("Check the URL.")
	} else if err != nil {
		return err
	}
	switch {
	case result.IsDownload:
		t.context.change(func() { t.awaitedDownload = time.Now() })
		return nil
	case result.ErrorText != "" && !isErrorStatus(result.ErrorText):
		// Chrome reports that it gave up before it announces the navigation that took this one's place.
		t.context.await(ctx, intentPatience, func() bool {
			last := t.lastNavigation
			return result.ErrorText != "net::ERR_ABORTED" || t.refusedVisit != nil || last == nil || last.Status != 0 || string(last.chromeID) != result.LoaderID
		})
		return t.whyNot(n.URL, result.ErrorText)
	case n.URL != "" && result.LoaderID == "": // within the document
		return nil
	}
	var failed *Request
	err = t.await(ctx, func() bool {
		if last := t.lastNavigation; last != nil && last.ID > before.request && last.Failure != "" && !isErrorStatus(last.Failure) {
			if n.URL == "" || last.Failure == "net::ERR_ABORTED" && t.main.document == before.document {
				failed = last.copy()
			}
		}
		return failed != nil || t.main.document != before.document || n.URL == "" && n.Go != "reload" && t.main.navigation == nil && t.moves > before.moves
	})
	switch {
	case failed == nil:
		return err
	case n.URL != "" && string(failed.chromeID) == result.LoaderID:
		return errPageDropped
	}
	return t.whyNot(failed.URL, failed.Failure)
}

// errPageDropped is for a navigation that Chrome had accepted. It reports no crash, as the process was not yet the tab's.
var errPageDropped = fault.New(fault.BrowserLost, "Chrome dropped the page before showing it, as it does when the page's process dies").Try("Navigate again.")

// isErrorStatus knows Chrome's words for an error status with an empty body, and for an
// unanswered demand for a password. The status says more.
func isErrorStatus(failure string) bool {
	return failure == "net::ERR_HTTP_RESPONSE_CODE_FAILURE" || failure == "net::ERR_INVALID_AUTH_CREDENTIALS"
}

func (t *tab) commandFor(ctx context.Context, n Navigation) (proto.Request, error) {
	switch n.Go {
	case "":
		return proto.PageNavigate{URL: n.URL, Referrer: n.Referer}, nil
	case "reload":
		return proto.PageReload{}, nil
	}
	var history proto.PageGetNavigationHistoryResult
	if err := t.send(ctx, t.target, proto.PageGetNavigationHistory{}, &history); err != nil {
		return nil, err
	}
	index := history.CurrentIndex + 1
	if n.Go == "back" {
		index -= 2
	}
	if index < 0 || index >= len(history.Entries) {
		return nil, fault.New(fault.NotFound, "the tab has no page to go %s to", n.Go).Try("Navigate to a URL.")
	}
	return proto.PageNavigateToHistoryEntry{EntryID: history.Entries[index].ID}, nil
}

// whyNot explains a failed navigation. Behind a proxy Chrome knows only that it failed.
func (t *tab) whyNot(address, chromeSays string) error {
	return locked(t.context, func() error {
		err := t.explain(address, chromeSays)
		if fault.Is(err, fault.Denied) {
			t.context.notes.drop(fault.From(err).Message)
		}
		return err
	})
}

// noteFailedVisit tells of a navigation that the page began, such as a link to a site that is down. It needs the lock.
func (t *tab) noteFailedVisit() {
	last := t.lastNavigation
	if last == nil || last == t.explained || !last.broke() {
		return
	}
	shown, err := "only part of the page", t.main.document.cutOff()
	if err == nil {
		shown, err = "an error page", t.explain(last.URL, last.Failure)
	}
	if fault.Is(err, fault.Denied) { // a refusal has its own note
		return
	}
	t.context.notes.add("The tab shows %s: %s", shown, fault.From(err).Message)
	if w := t.context.watcher; w != nil {
		w.Missed(fault.From(err).Message)
	}
}

func (t *tab) explain(address, chromeSays string) error {
	c := t.context
	if t.explained = t.lastNavigation; t.explained != nil {
		address = cmp.Or(t.explained.URL, address) // after any redirects
	}
	cause := t.refusedVisit
	if last := t.explained; cause == nil && last != nil && chromeSays == "net::ERR_ABORTED" {
		if last.Status == http.StatusNoContent || last.Status == http.StatusResetContent {
			return fault.New(fault.NavigationFailed, "%.300s answered %d, with no page to show", address, last.Status).Try("The tab is where it was. Use fetch to call such a URL.")
		}
		if last.Failure == "" {
			return fault.New(fault.NavigationFailed, "the navigation was interrupted by another, to %.300s", address).Try("Navigate again.")
		}
	}
	if strings.Contains(chromeSays, "SOCKS") {
		cause = c.failures[hostPortOf(address)]
	}
	if fault.Is(cause, fault.Denied) {
		return cause
	}
	if cause != nil {
		chromeSays = fault.From(cause).Message
	}
	next := "Check the URL and that the site is up, then try again."
	if strings.Contains(chromeSays, "ERR_CERT") {
		next = "If the site's authority is yours, the operator can add it to network.extra_ca."
		if c.config.Attach.Dial != nil {
			next = "A person's Chrome ignores network.extra_ca. If the site's authority is theirs, they can add it to that Chrome."
		}
	}
	return fault.New(fault.NavigationFailed, "loading %s failed: %s", c.brief(address, 300), chromeSays).Try("%s", next)
}

func hostPortOf(address string) string {
	parts := strings.SplitN(address, "/", 4) // Chrome sends paths that net/url refuses
	u, err := url.Parse(strings.Join(parts[:min(len(parts), 3)], "/"))
	if err != nil {
		return ""
	}
	port := u.Port()
	if port == "" {
		port = map[string]string{"http": "80", "https": "443"}[u.Scheme]
	}
	return net.JoinHostPort(u.Hostname(), port)
}

// loaded reports whether the page has loaded all that it will. Chrome sends no load event
// after a frame has crashed around another that was loading. It needs the lock.
func (t *tab) loaded() bool {
	d := t.main.document
	return d.loaded || d.parsed && t.requests.quiet() && slices.ContainsFunc(t.main.tree(), func(f *frame) bool { return f.target.crashed })
}

// reach waits for the main frame to come to a stage.
func (t *tab) reach(ctx context.Context, until Until, since mark) error {
	if until == Commit {
		return nil
	}
	err := t.await(ctx, func() bool {
		d := t.main.document
		return t.main.navigation == nil && (t.loaded() || d.parsed && until != Load && until != Idle)
	})
	if err != nil || until == Parsed {
		return err
	}
	// A new page's requests are known by now, so it is asked nothing before they end.
	if err := t.awaitWork(ctx, since, time.Now().Add(requestPatience)); err != nil {
		return err
	}
	if err := t.settle(ctx, t.top(), since, false); err != nil || until != Idle {
		return err
	}
	return t.idle(ctx)
}
