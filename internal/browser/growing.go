package browser

import (
	"context"
	"time"

	"glovebox/internal/browser/step"
)

const (
	// longQuietTime is quietTime for a page that may pause before it adds more.
	longQuietTime = 3 * quietTime
	sizeModule    = "size.js"
)

// Growth is what came of waiting for a page to be whole.
type Growth struct {
	Paused     bool `json:"paused,omitempty"`     // it grew after more than quietTime
	Unfinished bool `json:"unfinished,omitempty"` // it was still growing or loading when the time ran out
	Ready      bool `json:"ready,omitempty"`      // a match ended the wait
	Early      bool `json:"early,omitempty"`      // more matches followed the first, so it did not
}

// AwaitWhole waits until the page is quiet, and for as long as it grows, up to the tab's timeout.
// If patient, or once the page has paused, it takes longer to count as quiet.
func (t Tab) AwaitWhole(ctx context.Context, patient bool) (Growth, error) {
	return t.awaitWholeOr(ctx, patient, never)
}

// AwaitReady is AwaitWhole, but ends once count, which is asked first and after each change, finds a match.
// With check, it then watches the page until it is quiet, and waits for the whole of it after all if more matches come.
func (t Tab) AwaitReady(ctx context.Context, patient, check bool, count func() (int64, error)) (Growth, error) {
	var matches int64
	hasMore := func() (bool, error) {
		before := matches
		now, err := count()
		matches = max(before, now)
		return now > before, err
	}
	growth, err := t.awaitWholeOr(ctx, patient, hasMore)
	if err != nil || !growth.Ready || !check {
		return growth, err
	}
	first := matches
	if _, err := t.WhileChanging(ctx, Target{}, hasMore); err != nil || matches == first {
		return growth, err
	}
	growth, err = t.AwaitWhole(ctx, patient)
	growth.Early = true
	return growth, err
}

func never() (bool, error) { return false, nil }

func (t Tab) awaitWholeOr(ctx context.Context, patient bool, isReady func() (bool, error)) (growth Growth, err error) {
	watch := t.watchGrowth()
	watch.isDone = func() (_ bool, err error) {
		growth.Ready, err = isReady()
		return growth.Ready, err
	}
	for hasGrown := false; ; hasGrown = true {
		quiet := quietTime
		if patient || growth.Paused {
			quiet = longQuietTime
		}
		began := time.Now()
		grew, loading, err := watch.next(ctx, began, quiet)
		if growth.Ready {
			return growth, err
		}
		isLate := !time.Now().Before(watch.deadline)
		if err != nil || !grew || isLate {
			wasCutShort := hasGrown && isLate && time.Since(began) < quiet // between two additions, perhaps
			growth.Unfinished = grew || loading || wasCutShort
			return growth, err
		}
		growth.Paused = growth.Paused || time.Since(began) > quietTime
	}
}

// IsGrowing reports whether the page grows before it is quiet. One that has long been quiet is not waited for.
func (t Tab) IsGrowing(ctx context.Context) (bool, error) {
	watch := t.watchGrowth()
	grew, loading, err := watch.next(ctx, watch.lastAction, quietTime)
	return grew || loading, err
}

// growthWatch tells growth from other changes: a clock or a carousel soon stops making the page larger than it has been.
type growthWatch struct {
	tab        Tab
	lastAction time.Time
	deadline   time.Time
	largest    int // 0 until the document has been measured
	isDone     func() (bool, error)
}

func (t Tab) watchGrowth() *growthWatch {
	lastAction := locked(t.context, func() time.Time { return t.settler.lastAction })
	return &growthWatch{tab: t, lastAction: lastAction, deadline: time.Now().Add(t.Timeout), isDone: never}
}

// next waits until the page grows or is quiet. A move to another document counts as growth.
func (w *growthWatch) next(ctx context.Context, lastStir time.Time, quiet time.Duration) (grew, loading bool, err error) {
	limit := time.Now().Add(min(time.Until(w.deadline), loadingWait))
	p := patience{lastStir: lastStir, quiet: quiet, requests: w.lastAction, limit: limit}
	err = w.tab.withTarget(ctx, Target{}, func(e element) (err error) {
		measure := func() (bool, error) {
			if done, err := w.isDone(); done || err != nil {
				return done, err
			}
			if err := e.doc.loadModule(ctx, sizeModule); err != nil {
				return false, err
			}
			var size int
			err := e.doc.call(ctx, "size", nil, &size)
			grew = w.largest > 0 && size > w.largest
			w.largest = max(w.largest, size)
			return grew, err
		}
		if stop, err := measure(); stop || err != nil {
			return err
		}
		loading, err = e.doc.whileChanging(ctx, p, measure)
		return err
	})
	if step.IsGone(err) {
		w.largest = 0
		return true, false, nil
	}
	return grew, loading, err
}
