package browser

import (
	"cmp"
	"context"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/netlog"
	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

var errFrameDetached = fault.New(fault.NotFound, "the frame has been detached").Try("List the page's frames again.")

// frameAt finds the frame that a target names.
func (t Tab) frameAt(ctx context.Context, target Target) (f *frame, err error) {
	err = t.withTarget(ctx, target, func(e element) error {
		f = e.doc.frame
		return nil
	})
	return f, err
}

// attached needs the lock.
func (f *frame) attached() bool { return f.tab.frames.byID[f.id] == f }

// NavigateFrame loads a URL in a child frame, and returns the response that brought the new document, if one did.
func (t Tab) NavigateFrame(ctx context.Context, target Target, to Navigation) (*netlog.Request, error) {
	f, err := t.frameAt(ctx, target)
	if err != nil {
		return nil, err
	}
	if f == t.main {
		_, response, err := t.Navigate(ctx, to)
		return response, err
	}
	if to.URL != "about:blank" {
		if err := t.context.policy().Visit(to.URL).Err(); err != nil {
			return nil, err
		}
	}
	late := fault.New(fault.Timeout, "the frame did not load within %v", t.Timeout).Try("Raise timeout_ms.")
	ctx, cancel := t.context.timeout(ctx, t.Timeout, late)
	defer cancel()
	start := t.settler.beginLoad()
	before := locked(t.context, func() *doc { return f.document })
	var result struct{ LoaderID, ErrorText string }
	err = t.target.send(ctx, proto.PageNavigate{URL: to.URL, Referrer: to.Referer, FrameID: f.id}, &result)
	switch {
	case devtools.Refused(err):
		return nil, fault.New(fault.NavigationFailed, "Chrome would not navigate: %v", err).Try("Check the URL.")
	case err != nil:
		return nil, err
	case result.ErrorText != "" && !netlog.IsErrorStatus(result.ErrorText):
		return nil, fault.New(fault.NavigationFailed, "loading %s in the frame failed: %s", t.context.secrets.excerpt(to.URL, 300), result.ErrorText).
			Try("Check the URL, and that the site may be framed.")
	case result.LoaderID == "": // within the document
		return nil, nil
	}
	if err := t.watchdog.await(ctx, func() bool { return f.document != before || !f.attached() }); err != nil {
		return nil, err
	}
	if err := t.awaitFrame(ctx, f, to.Until, start); err != nil {
		return nil, err
	}
	t.context.mu.Lock()
	defer t.context.mu.Unlock()
	return f.document.response.Copy(), cmp.Or(f.document.unreadable(), f.document.truncated())
}

// WaitForFrameLoad is WaitForLoad for the frame that a target names.
func (t Tab) WaitForFrameLoad(ctx context.Context, target Target, until Until) error {
	f, err := t.frameAt(ctx, target)
	if err != nil {
		return err
	}
	return t.awaitFrame(ctx, f, until, locked(t.context, func() actionStart { return actionStart{time: t.settler.lastAction} }))
}

// awaitFrame asks a document how far it has come. Chrome tells that only of a target's outermost frame, and of no written one.
func (t Tab) awaitFrame(ctx context.Context, f *frame, until Until, since actionStart) error {
	if until == Commit {
		return nil
	}
	late := fault.New(fault.Timeout, "after %v, the frame has not reached %q", t.Timeout, until).Try("Raise timeout_ms, or wait for a target.")
	ctx, cancel := t.context.timeout(ctx, t.Timeout, late)
	defer cancel()
	var d *doc
	err := step.Retry(ctx, t.Timeout, func() error {
		if !locked(t.context, f.attached) {
			return errFrameDetached
		}
		d = locked(t.context, func() *doc { return f.document })
		var state string
		if err := d.call(ctx, "readyState", nil, &state); err != nil {
			return err
		}
		if state == "complete" || state == "interactive" && (until == Parsed || until == Settled) {
			return nil
		}
		return step.Transient{Err: late}
	})
	switch {
	case err == nil && until == Settled:
		return t.settler.settle(ctx, d, since, false)
	case err == nil && until == Idle:
		return t.settler.awaitIdle(ctx)
	}
	return err
}
