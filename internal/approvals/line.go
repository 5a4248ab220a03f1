package approvals

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"glovebox/internal/store"
)

const (
	maxShown    = 5   // of one line's writes that a person has before them
	maxInLine   = 200 // with those that wait their turn
	maxRefusals = 10  // after which a run's writes are refused without asking
)

// Line bounds what one run, or one session of an agent, can put before a person. The zero value
// is ready, and it is safe for concurrent use.
type Line struct {
	once     sync.Once
	shown    chan struct{}
	length   atomic.Int32
	refusals atomic.Int32 // since the last write that was allowed
}

// enter waits for the write's turn to be shown.
func (l *Line) enter(ctx context.Context, q Question) (leave func(), _ error) {
	l.once.Do(func() { l.shown = make(chan struct{}, maxShown) })
	if l.length.Add(1) > maxInLine {
		l.length.Add(-1)
		return nil, q.notSent(fmt.Sprintf("%d writes already wait for approval", maxInLine)).Try("Send fewer at once.")
	}
	select {
	case l.shown <- struct{}{}:
	case <-ctx.Done():
		l.length.Add(-1)
		return nil, ctx.Err()
	}
	leave = func() {
		<-l.shown
		l.length.Add(-1)
	}
	// An agent's session lasts, and its page's own timers must not use up its turns.
	if q.Run != "" && l.refusals.Load() >= maxRefusals {
		leave()
		return nil, q.notSent(fmt.Sprintf("the run's last %d writes were not approved, so it asks no more", maxRefusals)).Try("Ask the person what they want.")
	}
	return leave, nil
}

func (l *Line) note(status Status) {
	switch status {
	case AllowOnce, AllowKind:
		l.refusals.Store(0)
	case Refuse, store.Expired:
		l.refusals.Add(1)
	}
}
