package browser

import (
	"sync/atomic"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/console"
	"glovebox/internal/browser/emulation"
	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

// Tab is a handle on an open tab, for the length of one operation. Several may be
// used at once: input goes to the tab one action at a time, and reads need not wait.
type Tab struct {
	*tabState
	// Timeout is how long to wait for a target or a page.
	Timeout time.Duration
	// Hook, if set, follows each step on one element. Healing and recording enter by it.
	Hook step.Hook
}

// tabState is an open tab: a tree of frames in one or more targets, and the parts that
// each follow one thing that its page does. The context's lock guards all that changes, unless a part has its own.
type tabState struct {
	context     *Context
	target      *target
	main        *frame
	opened      time.Time
	borrowed    bool   // it is a person's
	worldSuffix string // ends Chrome's name for each of our worlds

	id             string
	background     bool  // a run opened it for itself, so it does not become current unasked
	closed         error // why it has gone
	emulation      emulation.Settings
	lastSnapshot   shownSnapshot
	messagesLogged int

	usedAt  atomic.Int64 // when an operation last chose it, in Unix nanoseconds
	drawing cancelMutex  // held while its picture is taken, or its emulation changes

	frames      frameTree
	watchdog    watchdog
	navigator   navigator
	settler     settler
	traffic     traffic
	dialogs     dialogs
	popups      popups
	workers     workerList
	attribution attribution
	input       inputDriver
	toolCalls   toolCalls
	sessionSeed sessionSeed
	console     console.Log
}

// newTabState makes the tab of a page's target. It needs the lock.
func newTabState(in *target) *tabState {
	t := &tabState{context: in.context, target: in, opened: time.Now(), drawing: newCancelMutex()}
	t.frames = frameTree{tab: t, byID: map[proto.PageFrameID]*frame{}}
	t.watchdog.tab = t
	// Unless we opened it, its first request may precede its events.
	t.navigator = navigator{tab: t, intercepted: true}
	t.settler.tab = t
	t.traffic.tab = t
	t.dialogs.tab = t
	t.popups.tab = t
	t.attribution.tab = t
	t.input = inputDriver{tab: t, acting: newCancelMutex()}
	t.main = t.frames.add(proto.PageFrameID(in.id), nil, in)
	return t
}

// ID is the agent's name for the tab, such as t1.
func (t Tab) ID() string { return locked(t.context, func() string { return t.id }) }

// URL is the address shown.
func (t Tab) URL() string {
	return locked(t.context, func() string { return t.main.document.shownURL() })
}

// Context is the session's context, which the tab is in.
func (t Tab) Context() *Context { return t.context }

// Closed reports whether the tab has gone.
func (t Tab) Closed() bool { return locked(t.context, func() bool { return t.closed != nil }) }

// Close closes the tab, whatever its page says. A person's tab is only given back.
func (t Tab) Close() {
	t.context.update(func() { t.context.tabs.close(t.tabState, t.errClosed()) })
}

// Select makes the tab the one that operations act on.
func (t Tab) Select() {
	t.context.update(func() { t.context.tabs.current = t.tabState })
	if t.context.config.Headed {
		t.target.Start(proto.PageBringToFront{})
	}
}

// top is the main frame's document.
func (t *tabState) top() *doc { return locked(t.context, func() *doc { return t.main.document }) }

// errClosed needs the lock.
func (t *tabState) errClosed() error {
	return fault.New(fault.NotFound, "tab %s is closed", t.id).Try("List the open ones with browser_tabs.")
}

// ignoreExpectedError drops the failures that are an action's own result: it opened a dialog, or closed its tab.
func (t *tabState) ignoreExpectedError(err error) error {
	closed := locked(t.context, func() bool { return fault.Is(t.closed, fault.NotFound) })
	if closed || fault.Is(err, fault.DialogOpen) {
		return nil
	}
	return err
}
