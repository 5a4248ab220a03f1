package browser

import (
	"context"
	"time"

	"glovebox/internal/browser/devtools"
	"glovebox/runtime/fault"
)

// A page that shows a dialog, has crashed or is stuck would keep its tab from navigating.

var errCannotLeave = fault.New(fault.Timeout, "the page is stuck, and stopping its script did not free it").Try("Navigate again.")

// prepare dismisses a dialog. It returns the address shown, and whether the tab needs replacing, as a person's never does.
func (n *navigator) prepare() (shown string, broken bool) {
	t := n.tab
	t.context.mu.Lock()
	defer t.context.mu.Unlock()
	if t.dialogs.open != nil && !t.dialogs.open.asksToLeave() {
		t.dialogs.answer(Answer{})
	}
	return t.main.document.url, !t.borrowed && (t.watchdog.crash != nil || t.watchdog.wasStuck)
}

// awaitAsked waits briefly for a navigation that the page has asked for to send its request.
func (n *navigator) awaitAsked(ctx context.Context) {
	t := n.tab
	t.context.await(ctx, intentWait, func() bool { return time.Since(t.main.askedToLeave) > intentWait })
}

// probe asks the page a trivial question. It returns nil if the answer is not needed, or Chrome would hold it back.
func (n *navigator) probe() *devtools.Pending {
	t := n.tab
	t.context.mu.Lock()
	defer t.context.mu.Unlock()
	heldBack := t.main.navigation != nil || t.dialogs.open != nil
	unused := n.count == 0 && t.popups.opener == nil && t.settler.lastAction.IsZero()
	if t.borrowed || heldBack || unused {
		return nil
	}
	return t.target.probe()
}

// free stops the page's script if that is stuck, and reports whether the tab can then navigate.
func (n *navigator) free(ctx context.Context) bool {
	if _, broken := n.prepare(); broken {
		return false
	}
	probe := n.probe()
	return probe == nil || n.tab.target.unstick(ctx, probe)
}

// freeMeanwhile stops a stuck script while a navigation is under way, so that the request does not wait for what the page
// is drawing or running. The context that it returns ends with errCannotLeave if that fails. Call left once the page has gone.
func (n *navigator) freeMeanwhile(ctx context.Context) (leaving context.Context, left func()) {
	leaving, cancel := context.WithCancelCause(ctx)
	if probe := n.probe(); probe != nil {
		go func() {
			if !n.tab.target.unstick(leaving, probe) {
				cancel(errCannotLeave)
			}
		}()
	}
	return leaving, func() { cancel(nil) }
}
