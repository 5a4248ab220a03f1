package browser

import (
	"context"
	"time"

	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

const (
	// quietTime is how long after its last load or change a page's timers may still bring content.
	quietTime = 500 * time.Millisecond
	// restlessWait bounds the wait for a page that changes and loads nothing, as one with a clock does.
	restlessWait = 2 * time.Second
)

// patience says how long to wait for a page that may yet change.
type patience struct {
	lastStir time.Time // the page has been quiet since then at most
	quiet    time.Duration
	requests time.Time // those that began earlier will never end
	limit    time.Time

	justLooked bool // the caller need not be told of what changed before the wait
}

// WhileChanging calls found each time that the target's document changes, until it reports true or the page is quiet.
// A page that has long been quiet is not waited for. loading says that the time ran out on one that was still loading.
func (t Tab) WhileChanging(ctx context.Context, target Target, found func() (bool, error)) (loading bool, err error) {
	p := patience{quiet: quietTime, requests: time.Now().Add(-loadingWait), limit: time.Now().Add(min(t.Timeout, loadingWait))}
	p.lastStir = locked(t.context, func() time.Time { return t.settler.lastAction })
	err = t.withTarget(ctx, target, func(e element) (err error) {
		loading, err = e.doc.whileChanging(ctx, p, found)
		return err
	})
	if step.IsGone(err) || fault.Is(err, fault.NotFound) && time.Now().After(p.limit) {
		return true, nil
	}
	return loading, err
}

func (d *doc) whileChanging(ctx context.Context, p patience, found func() (bool, error)) (loading bool, err error) {
	began := time.Now()
	stirred := func(at time.Time) {
		if at.After(p.lastStir) {
			p.lastStir = at
		}
	}
	for round := 0; ; round++ {
		var page struct {
			Changed           *bool
			Loading, Scripted bool
			Idle              float64
		}
		if err := d.call(ctx, "stirring", args{"drawn": round > 0}, &page); err != nil {
			return false, err
		}
		if (page.Changed == nil || *page.Changed) && (round > 0 || !p.justLooked) {
			if ok, err := found(); ok || err != nil {
				return false, err
			}
		}
		loading = page.Loading || d.frame.tab.awaitsRequest(p.requests)
		switch {
		case loading:
			stirred(time.Now())
		case round > 0 && page.Changed != nil && *page.Changed && time.Since(began) < restlessWait:
			stirred(time.Now())
		case round == 0:
			stirred(time.Now().Add(-time.Duration(page.Idle * float64(time.Millisecond))))
		}
		if !loading && (!page.Scripted || round > 1 && time.Since(p.lastStir) > p.quiet) {
			return false, nil
		}
		if time.Now().After(p.limit) {
			_ = d.call(ctx, "giveUp", nil, nil) // a page that has gone has no indicators to remember
			return loading, nil
		}
	}
}

// awaitsRequest reports whether the page waits for a script or for data that it asked for after a time.
func (t *tabState) awaitsRequest(after time.Time) bool {
	t.context.mu.Lock()
	defer t.context.mu.Unlock()
	for r := range t.traffic.log.Awaited {
		if r.Began.After(after) {
			return true
		}
	}
	return t.main.navigation != nil
}
