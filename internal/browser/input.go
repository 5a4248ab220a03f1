package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/base/pause"
	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

// inputDriver sends a tab its mouse and keyboard input, one action at a time, and
// remembers what that has left behind. It is safe for concurrent use.
type inputDriver struct {
	tab    *tabState
	acting cancelMutex

	mu         sync.Mutex
	mouse      pointer
	dragData   json.RawMessage // what the page has put on the pointer
	lastTabKey time.Time
}

// pointer is where the last input left the mouse.
type pointer struct {
	at      Point                  // in the tab's viewport
	last    proto.InputMouseButton // the button that went down last, until one comes up
	buttons int                    // the protocol's bits for all that are down
	entered bool                   // the page has been told that what it put on the pointer is over it
}

// beginAction gives the caller the tab to itself until it calls done.
func (in *inputDriver) beginAction(ctx context.Context) (done func(), err error) {
	if err := in.acting.lock(ctx); err != nil {
		return nil, err
	}
	if !in.tab.context.config.Headed {
		return in.acting.unlock, nil
	}
	in.tab.attribution.set(true)
	return func() {
		in.tab.attribution.set(false)
		in.acting.unlock()
	}, nil
}

// inputEvents are commands that act on a page.
type inputEvents struct {
	in           *doc // where they are meant to land
	to           *target
	events       []proto.Request
	awaitDrawing bool         // the page may react only with its next frame, as to a move or a scroll
	fillsText    bool         // the one event is the text that the document expects, so that can tell when it has come
	since        *actionStart // if they are the last part of an action that began earlier
}

// dispatch sends input in one round trip, and waits until the page has finished reacting.
func (in *inputDriver) dispatch(ctx context.Context, input inputEvents) error {
	t := in.tab
	if input.since == nil {
		input.since = new(t.settler.begin())
	} else {
		t.context.update(func() { t.main.document.driven = true }) // it may have come since
	}
	// Checked apart from sendAll, since a dialog that was already open is no expected error.
	if err := t.watchdog.check(); err != nil {
		return err
	}
	t.context.update(func() { input.in.wasActedIn = true })
	var err error
	if input.fillsText {
		t.attribution.announceIfAgents()
		input.since.text = input.to.Start(input.events[0])
	} else {
		err = input.to.sendAll(ctx, input.events...)
	}
	leftPage := step.IsGone(err) || devtools.Refused(err) && !locked(t.context, input.in.shown)
	if err == nil || leftPage {
		err = t.settler.settle(ctx, input.in, *input.since, input.awaitDrawing)
	}
	if ctx.Err() != nil && !fault.Is(err, fault.Busy) { // a synchronous request holds back the answer to the input
		err = t.settler.writesOutcome(ctx, *input.since, err)
	}
	t.context.stateChanges.RecheckCookies()
	return t.ignoreExpectedError(err)
}

// sendAndPause sends a part of an action's input, and lets time pass before the next.
func (in *inputDriver) sendAndPause(ctx context.Context, to *target, events []proto.Request, delay time.Duration) error {
	if err := to.sendAll(ctx, events...); err != nil {
		return err
	}
	return pause.For(ctx, delay)
}

// perform is dispatch for an operation of the page's tools that acts on the element.
func (e element) perform(ctx context.Context, operation string, arguments args) error {
	t := e.tab()
	since := t.settler.begin()
	if err := t.watchdog.check(); err != nil {
		return err
	}
	err := e.call(ctx, operation, arguments, nil)
	if err == nil {
		err = t.settler.settle(ctx, e.doc, since, false)
	}
	return t.ignoreExpectedError(err)
}

func (in *inputDriver) pointer() pointer {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.mouse
}

func (in *inputDriver) setPointer(now pointer) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.mouse = now
}

// dragged is what the page has put on the pointer, if anything.
func (in *inputDriver) dragged() json.RawMessage {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.dragData
}

// swapDragData replaces what is on the pointer, and returns what was.
func (in *inputDriver) swapDragData(data json.RawMessage) json.RawMessage {
	in.mu.Lock()
	defer in.mu.Unlock()
	before := in.dragData
	in.dragData = data
	return before
}

func (in *inputDriver) noteTabKey() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.lastTabKey = time.Now()
}

func (in *inputDriver) sinceTabKey() time.Duration {
	in.mu.Lock()
	defer in.mu.Unlock()
	return time.Since(in.lastTabKey)
}

// attribution tells the documents of a visible tab whether its input is the agent's. A page cannot tell that from
// a person's, who may type a password between the agent's actions. A document hears of an action's start with the
// action's first call on it, or else before any input. The context's lock guards it.
type attribution struct {
	tab     *tabState
	toAgent bool // an action is under way
	version int  // counts the changes of that
}

func (a *attribution) set(toAgent bool) {
	a.tab.context.update(func() {
		a.toAgent = toAgent
		a.version++
		if !toAgent {
			a.announce()
		}
	})
}

// announceIfAgents goes before any input.
func (a *attribution) announceIfAgents() {
	a.tab.context.mu.Lock()
	defer a.tab.context.mu.Unlock()
	if a.toAgent {
		a.announce()
	}
}

// announce tells the documents that have yet to hear. It needs the lock.
func (a *attribution) announce() {
	for _, f := range a.tab.frames.byID {
		if tools := f.worlds[toolsWorld]; tools != nil && tools.attributionVersion != a.version {
			tools.attributionVersion = a.version
			tools.start(fmt.Sprintf("drive(%t)", a.toAgent))
		}
	}
}
