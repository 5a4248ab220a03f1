package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

// How long to wait for what a page has started. Each wait ends as soon as that is done.
const (
	requestWait = time.Second            // from the start of the newest request
	loadingWait = 5 * time.Second        // in all, and while the page shows that it is loading
	intentWait  = 500 * time.Millisecond // for a navigation, a tab or a download that the page has only asked for
	idleGap     = 500 * time.Millisecond // what "networkidle" means

	// indicatorPeriod is how often a page that shows that it is loading is asked again.
	indicatorPeriod = 20 * time.Millisecond
	// maxRedirects is how many documents in a row may each start loadingWait afresh.
	maxRedirects = 10
)

// settler waits until a tab has finished what an action began: a navigation, requests, downloads, popups
// and changes to the document. It never sleeps for a fixed time. The context's lock guards it.
type settler struct {
	tab              *tabState
	activity         int // counts requests and navigations as they begin and end
	lastAction       time.Time
	expectedDownload time.Time // when the page last asked for a download that has yet to begin
}

// actionStart is a moment in a tab's life. What starts after it counts as the action's doing.
type actionStart struct {
	time          time.Time
	document      *doc
	lastRequestID int
	navigations   int
	onlyLoads     bool              // it brings or reads a page, so what that sends is not its doing
	text          *devtools.Pending // the command that inserts a fill's text. The page is asked to settle without waiting for its answer
}

// begin marks the start of an action.
func (s *settler) begin() actionStart {
	t := s.tab
	t.context.mu.Lock()
	defer t.context.mu.Unlock()
	t.navigator.refusal = nil
	t.main.document.driven = true
	s.lastAction = time.Now()
	return actionStart{time: s.lastAction, document: t.main.document, lastRequestID: t.context.lastRequestID, navigations: t.navigator.count}
}

// beginLoad is begin for a step that only brings or reads a page.
func (s *settler) beginLoad() actionStart {
	start := s.begin()
	start.onlyLoads = true
	return start
}

// settle waits until the tab has finished what an action in a document began. It fails if a write of the action's was refused.
func (s *settler) settle(ctx context.Context, in *doc, since actionStart, awaitDrawing bool) error {
	return s.writesOutcome(ctx, since, s.awaitCalm(ctx, in, since, awaitDrawing))
}

// awaitCalm asks the document to settle and then waits for the work that Chrome has announced, until a round passes in which nothing began.
func (s *settler) awaitCalm(ctx context.Context, in *doc, since actionStart, awaitDrawing bool) error {
	c := s.tab.context
	deadline := time.Now().Add(loadingWait)
	for round := 0; ; round++ {
		activity := locked(c, func() int { return s.activity })
		var state struct{ Loading, Downloading, FillHolds, LacksText bool }
		err := in.call(ctx, "settle", args{"drawn": awaitDrawing, "awaitsText": since.text != nil && !since.text.Answered()}, &state)
		if state.LacksText {
			if err = goneIfRefused(in.ancestry()[0].target.awaitReply(ctx, since.text, nil)); err == nil {
				continue
			}
		}
		gone := step.IsGone(err)
		switch {
		case errors.Is(err, errNoAnswer):
			c.notes.Add("The next page is still loading.")
			return nil
		case fault.Is(err, fault.Denied): // the page has moved to where it may not be read
			return nil
		case err != nil && !gone:
			return err
		}
		if state.Downloading {
			s.expectDownload(since.time)
		}
		if err := s.awaitWork(ctx, since, deadline); err != nil {
			return err
		}
		waited, err := s.awaitWrites(ctx, since)
		if err != nil {
			return err
		}
		if waited {
			deadline = time.Now().Add(loadingWait)
		}

		c.mu.Lock()
		calm := !gone && !waited && s.activity == activity
		in.fillHolds = state.FillHolds
		if !in.shown() {
			in = s.tab.main.document
			if round < maxRedirects {
				deadline = time.Now().Add(loadingWait)
			}
		}
		c.mu.Unlock()

		switch {
		case calm && !state.Loading:
			s.noteUnfinished(since)
			return nil
		case time.Now().After(deadline):
			s.noteUnfinished(since)
			_ = in.call(ctx, "giveUp", nil, nil) // a page that has gone has no indicators to remember
			return nil
		case calm:
			c.await(ctx, indicatorPeriod, func() bool { return s.activity != activity })
		}
	}
}

// expectDownload has the tab wait for the download that an action led to, unless that has begun already.
func (s *settler) expectDownload(action time.Time) {
	c := s.tab.context
	c.update(func() {
		if !c.downloads.BeganAfter(action) {
			s.expectedDownload = time.Now()
		}
	})
}

// awaitWork waits until nothing is worth waiting for any longer.
func (s *settler) awaitWork(ctx context.Context, since actionStart, limit time.Time) error {
	for {
		due := locked(s.tab.context, func() time.Time { return s.workDue(since, limit) })
		if !time.Now().Before(due) {
			return nil
		}
		waiting, cancel := context.WithDeadline(ctx, due)
		err := s.tab.watchdog.await(waiting, func() bool { return s.workDue(since, limit).Before(due) })
		expired := waiting.Err() != nil && ctx.Err() == nil
		cancel()
		if err != nil && !expired {
			return err
		}
	}
}

// workDue is when to give up on what is under way, or the zero time if nothing is. It needs the lock.
func (s *settler) workDue(since actionStart, limit time.Time) (due time.Time) {
	t := s.tab
	c := s.tab.context
	allow := func(began time.Time, wait time.Duration) {
		if end := began.Add(wait); began.After(since.time) && end.After(due) {
			due = end
		}
	}
	for r := range t.traffic.log.Awaited {
		allow(r.Began, requestWait)
		if r.Began.After(since.time) {
			allow(c.writes.waits.released, requestWait) // it may have been held until then
		}
	}
	allow(s.expectedDownload, intentWait)
	allow(c.downloads.NewestUnfinished(), loadingWait)
	allow(c.downloads.Cooldown()) // so that the next action may download too
	for _, f := range t.frames.byID {
		allow(f.askedToLeave, intentWait)
		allow(f.givenMarkup, loadingWait) // a sandbox waits for a process of its own
	}
	allow(t.popups.askedAt, 2*requestWait) // it may need a process
	for _, popup := range c.tabs.unreportedPopups {
		if popup.closed != nil {
			continue
		}
		allow(popup.main.askedToLeave, intentWait)
		if next := popup.main.navigation; next != nil {
			allow(next.Began, requestWait)
			allow(c.writes.waits.released, requestWait)
		}
	}
	if due.After(limit) {
		due = limit
	}
	// The page itself is waited for longer than anything that it asks for.
	d := t.main.document
	if last := t.navigator.last; last != nil && (t.main.navigation != nil || !d.parsed || d.endingPending()) {
		allow(last.Began, callTimeout)
		allow(c.writes.waits.released, callTimeout)
	}
	return due
}

// noteUnfinished tells of the action's requests that were given up on.
func (s *settler) noteUnfinished(since actionStart) {
	c := s.tab.context
	c.mu.Lock()
	defer c.mu.Unlock()
	for r := range s.tab.traffic.log.Awaited {
		if r.ID > since.lastRequestID && time.Since(r.Began) >= requestWait {
			c.notes.Add("Still loading: %s", c.secrets.excerpt(r.URL, 200))
		}
	}
}

// awaitStage waits for the main frame to come to a stage.
func (s *settler) awaitStage(ctx context.Context, until Until, since actionStart) error {
	if until == Commit {
		return nil
	}
	t := s.tab
	needsLoad := until == Load || until == Idle
	err := t.watchdog.await(ctx, func() bool {
		d := t.main.document
		return t.main.navigation == nil && !d.endingPending() && (s.loaded() || d.parsed && !needsLoad)
	})
	if err != nil || until == Parsed {
		return err
	}
	// A new page's requests are known by now, so it is asked nothing before they end.
	if err := s.awaitWork(ctx, since, time.Now().Add(requestWait)); err != nil {
		return err
	}
	if err := s.settle(ctx, t.top(), since, false); err != nil || until != Idle {
		return err
	}
	return s.awaitIdle(ctx)
}

// loaded reports whether the page has loaded all that it will. Chrome sends no load event
// after a frame has crashed around another that was loading. It needs the lock.
func (s *settler) loaded() bool {
	t := s.tab
	d := t.main.document
	hasCrashed := func(f *frame) bool { return f.target.crash != nil }
	return d.loaded || d.parsed && t.traffic.log.Idle() && slices.ContainsFunc(t.main.tree(), hasCrashed)
}

// awaitIdle waits until no request has been open for idleGap.
func (s *settler) awaitIdle(ctx context.Context) error {
	c := s.tab.context
	log := &s.tab.traffic.log
	for {
		var lastID int
		err := s.tab.watchdog.await(ctx, func() bool {
			lastID = c.lastRequestID
			return log.Idle()
		})
		if err != nil {
			return err
		}
		if !c.await(ctx, idleGap, func() bool { return log.NewestID() > lastID }) {
			return context.Cause(ctx)
		}
	}
}
