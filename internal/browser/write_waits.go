package browser

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/runtime/fault"
	"glovebox/safety/writes"
)

const (
	// maxRefusedWrites is how many refusals are kept for the actions that are under way.
	maxRefusedWrites = 32
	// minTimeoutCheck is the least time between two looks at a time-out that is paused.
	minTimeoutCheck = 20 * time.Millisecond
)

// writeWaits is how held and refused writes bear on steps: a step waits for its writes, no time-out runs
// meanwhile, and it fails if one is refused. The context's lock guards it, and its methods need that lock.
type writeWaits struct {
	held     []*pageWrite
	refused  []*pageWrite
	since    time.Time     // from when some write has been held
	paused   time.Duration // for how long some write was held before that
	released time.Time     // when the last hold ended
}

func (ws *writeWaits) begin(w *pageWrite) {
	if len(ws.held) == 0 {
		ws.since = w.began
	}
	ws.held = append(ws.held, w)
}

func (ws *writeWaits) end(w *pageWrite) {
	ws.held = slices.DeleteFunc(ws.held, func(other *pageWrite) bool { return other == w })
	if len(ws.held) == 0 {
		ws.paused += time.Since(ws.since)
	}
	if w.refusal == nil {
		ws.released = time.Now()
	} else if !w.Telemetry && !w.isAside {
		ws.keepRefusal(w)
	}
}

// keepRefusal leaves out the body, which may be large.
func (ws *writeWaits) keepRefusal(w *pageWrite) {
	kept := *w
	kept.Write = &writes.Write{Request: writes.Request{Source: w.Source}}
	ws.refused = append(ws.refused[max(0, len(ws.refused)+1-maxRefusedWrites):], &kept)
}

// pausedFor is for how long, in all, some write has been held.
func (ws *writeWaits) pausedFor() time.Duration {
	if len(ws.held) == 0 {
		return ws.paused
	}
	return ws.paused + time.Since(ws.since)
}

// requestFailed withdraws a write that its page has given up. A beacon outlasts its page.
func (ws *writeWaits) requestFailed(id proto.NetworkRequestID) {
	for _, w := range ws.held {
		if w.id == id && w.Source != writes.FromBeacon && !w.DryRun {
			w.withdraw()
		}
	}
}

// follows reports whether a write began in a tab, or on its behalf, after an action did.
func (w *pageWrite) follows(t *tabState, action actionStart) bool {
	return w.began.After(action.time) && (w.tab == nil || w.tab == t || w.tab.popups.opener == t)
}

// heldAfter returns a write that follows an action and is held, or nil.
func (ws *writeWaits) heldAfter(t *tabState, action actionStart) *pageWrite {
	if i := slices.IndexFunc(ws.held, func(w *pageWrite) bool { return w.follows(t, action) }); i >= 0 {
		return ws.held[i]
	}
	return nil
}

// refusalOf is why a write of an action's was not sent, if any was not. What the next page
// sends by itself is no doing of the action's, and nor is the beacon of a page that is being left.
func (ws *writeWaits) refusalOf(t *tabState, action actionStart) error {
	stayed := t.main.document == action.document
	for _, w := range ws.refused {
		fromPage := w.tab == t && w.page == action.document && (stayed || w.Source != writes.FromBeacon)
		if w.follows(t, action) && (fromPage || w.tab == nil && stayed || w.tab != t && w.Source == writes.FromForm) {
			return w.refusal
		}
	}
	return nil
}

// awaitWrites waits until the writes that follow an action have their answers, and reports whether any was held.
func (s *settler) awaitWrites(ctx context.Context, since actionStart) (waited bool, err error) {
	waits := &s.tab.context.writes.waits
	err = s.tab.watchdog.await(ctx, func() bool {
		held := waits.heldAfter(s.tab, since) != nil
		waited = waited || held
		return !held
	})
	return waited, err
}

// writesOutcome is the outcome of an action that has settled with err, in view of its writes. It takes the lock.
func (s *settler) writesOutcome(ctx context.Context, since actionStart, err error) error {
	c := s.tab.context
	if !c.policy().GuardsWrites() {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if w := c.writes.waits.heldAfter(s.tab, since); w != nil && ctx.Err() != nil {
		return fault.New(fault.Busy, "the step was made, and its write, %s, still waits for a person's answer", w.name(c)).
			Try("Do not repeat the step. Wait with browser_wait, and then see what the page shows.")
	}
	refusal := c.writes.waits.refusalOf(s.tab, since)
	if refusal == nil || since.onlyLoads || err != nil && !fault.Is(err, fault.NotFound) {
		return err
	}
	c.notes.Drop(fault.From(refusal).Message)
	return fault.New(fault.Denied, "the page took the step, but %s", fault.From(refusal).Message).Try("%s", fault.From(refusal).Next)
}

// blameWrite returns the refusal of a write that page JS has made since it began, in place of the failure that this has led to. It takes the lock.
func (t *tabState) blameWrite(began time.Time, failure error) error {
	if !fault.Is(failure, fault.ScriptError) {
		return failure
	}
	return cmp.Or(locked(t.context, func() error {
		return t.context.writes.waits.refusalOf(t, actionStart{time: began, document: t.main.document})
	}), failure)
}

// HeldWrites names the writes that wait for an answer.
func (c *Context) HeldWrites() (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, w := range c.writes.waits.held {
		if !w.DryRun {
			names = append(names, w.name(c))
		}
	}
	return names
}

func (w *pageWrite) name(in *Context) string { return w.Method + " " + in.secrets.excerpt(w.URL, 200) }

// timeout is [context.WithTimeoutCause], without the time for which a write is held. It takes the lock.
func (c *Context) timeout(ctx context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	if !c.policy().GuardsWrites() {
		return context.WithTimeoutCause(ctx, limit, cause)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	due := time.Now().Add(limit - c.writes.waits.pausedFor())
	var timer *time.Timer
	timer = time.AfterFunc(limit, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if left := time.Until(due) + c.writes.waits.pausedFor(); left > 0 && ctx.Err() == nil {
			timer.Reset(max(left, minTimeoutCheck))
		} else {
			cancel(cause)
		}
	})
	return ctx, func() {
		cancel(nil)
		timer.Stop()
	}
}
