package browser

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/runtime/fault"
)

const (
	// A page that has kept us waiting for probeAfter is asked a trivial question,
	// and is stuck if that takes longer than answerTimeout.
	probeAfter    = 2 * time.Second
	answerTimeout = 5 * time.Second
)

var errStuck = fault.New(fault.Timeout, "the page's own script ran for over %v without a pause, and was stopped", answerTimeout).
	Try("Try again, or navigate to load the page afresh.")

// watchdog is where every wait for a tab goes, so that no dialog, crash or endless loop hangs a call.
// The context's lock guards it.
type watchdog struct {
	tab          *tabState
	crash        error // why the page's process has died; the tab then needs replacing
	wasStuck     bool  // likewise
	longCommands int   // under way; they may keep the page busy for as long as they are allowed
}

// check returns what keeps the tab from answering, if anything.
func (w *watchdog) check() error { return locked(w.tab.context, w.obstacle) }

// obstacle is check under the lock. A loss that it returns counts as reported.
func (w *watchdog) obstacle() error {
	t := w.tab
	c := w.tab.context
	switch {
	case t.closed != nil:
		if errors.Is(t.closed, errLost) {
			c.connector.unreportedLoss = false
		}
		if errors.Is(t.closed, c.tabs.unreportedRemoval) {
			return c.tabs.takeRemoval()
		}
		return t.closed
	case w.crash != nil:
		return w.crash
	case t.dialogs.open != nil && !c.watcher.wants("dialog"):
		return t.dialogs.open.err()
	}
	return nil
}

// allowLongCommand keeps the page from counting as stuck until done is called.
func (w *watchdog) allowLongCommand() (done func()) {
	c := w.tab.context
	c.update(func() { w.longCommands++ })
	return func() { c.update(func() { w.longCommands-- }) }
}

// await waits until ready, which runs under the lock, is true, or something stands in the way.
func (w *watchdog) await(ctx context.Context, ready func() bool) error {
	return w.watch(ctx, w.tab.target, nil, ready)
}

// watch is await for one of the tab's targets. It also tests ready when wake is closed.
func (w *watchdog) watch(ctx context.Context, on *target, wake <-chan struct{}, ready func() bool) error {
	t := w.tab
	c := w.tab.context
	timer := time.NewTimer(probeAfter)
	defer timer.Stop()
	var probe *devtools.Pending
	for {
		c.mu.Lock()
		if ready() {
			c.mu.Unlock()
			return nil
		}
		obstacle := cmp.Or(w.obstacle(), on.crash)
		// Chrome holds back commands while a dialog is open or a navigation is under way.
		heldBack := t.dialogs.open != nil || t.main.navigation != nil || w.longCommands > 0
		heldBack = heldBack || len(c.writes.waits.held) > 0 // a synchronous request keeps the page waiting
		updated := c.nextUpdate()
		c.mu.Unlock()
		if obstacle != nil {
			return obstacle
		}
		if heldBack {
			probe = nil
		}
		select {
		case <-wake:
		case <-updated:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-timer.C:
			if probe != nil && !probe.Answered() {
				return w.stopScript(on)
			}
			probe = on.probe()
			timer.Reset(answerTimeout)
		}
	}
}

// stopScript frees a stuck target, and returns the error for the call that found it so.
func (w *watchdog) stopScript(stuck *target) error {
	c := w.tab.context
	if err := c.backend.traits().errUnstoppable; err != nil {
		return err
	}
	stuck.Start(proto.RuntimeTerminateExecution{})
	c.update(func() { w.wasStuck = true })
	return errStuck
}

func (t *target) probe() *devtools.Pending { return t.Start(proto.RuntimeGetIsolateID{}) }

// unstick stops the target's script if it does not answer, and reports whether it answers by then.
func (t *target) unstick(ctx context.Context) bool {
	probe := t.probe()
	for range 2 {
		briefly, cancel := context.WithTimeout(ctx, probeAfter)
		err := probe.Wait(briefly, nil)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return true
		}
		t.Start(proto.RuntimeTerminateExecution{})
	}
	return false
}
