package pause

import (
	"context"
	"sync"
	"time"
)

// Stopwatch adds up the time during which at least one wait was under way.
// The zero value is ready, and it is safe for concurrent use.
type Stopwatch struct {
	mu    sync.Mutex
	waits int
	since time.Time
	total time.Duration
}

// Start begins a wait, which stop ends.
func (s *Stopwatch) Start() (stop func()) {
	s.count(1)
	return func() { s.count(-1) }
}

// Total returns the time so far.
func (s *Stopwatch) Total() time.Duration { return s.count(0) }

func (s *Stopwatch) count(more int) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if s.waits > 0 {
		s.total += now.Sub(s.since)
	}
	s.since = now
	s.waits += more
	return s.total
}

// WithTimeout is [context.WithTimeoutCause], but the time that excused reports does not count. excused may be nil.
func WithTimeout(ctx context.Context, limit time.Duration, cause error, excused func() time.Duration) (context.Context, context.CancelFunc) {
	if excused == nil {
		return context.WithTimeoutCause(ctx, limit, cause)
	}
	const shortestSleep = 10 * time.Millisecond
	began := time.Now()
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for left := limit; left > 0; left = limit - time.Since(began) + excused() {
			if For(ctx, max(left, shortestSleep)) != nil {
				return
			}
		}
		cancel(cause)
	}()
	return ctx, func() { cancel(nil) }
}
