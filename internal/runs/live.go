package runs

import (
	"context"
	"sync"
	"time"

	"glovebox/internal/health"
	"glovebox/internal/runs/history"
	"glovebox/runtime/fault"
)

const maxLiveRuns = 256

// liveRuns are those that are executing in this process. The database knows all others. It is safe for concurrent use.
type liveRuns struct {
	ctx       context.Context // runs outlast the calls that start them, but not this
	interrupt context.CancelCauseFunc
	work      sync.WaitGroup // the runs, and records that wait for the database

	mu       sync.Mutex
	byID     map[string]*Run
	watchers map[chan struct{}]string // each with its run's id
}

func newLiveRuns() *liveRuns {
	ctx, interrupt := context.WithCancelCause(context.Background())
	return &liveRuns{ctx: ctx, interrupt: interrupt, byID: map[string]*Run{}, watchers: map[chan struct{}]string{}}
}

// add admits a run, until remove. A worker has a bound of its own, and has already claimed its run.
func (l *liveRuns) add(run *Run) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() != nil {
		return fault.ErrShuttingDown
	}
	if len(l.byID) >= maxLiveRuns && run.job.claim == nil {
		return fault.New(fault.Busy, "%d runs are already running or waiting", maxLiveRuns).Try("Wait for some, stop some with cancel_run, or queue this one with start_run.")
	}
	l.byID[run.id] = run
	l.work.Add(1)
	return nil
}

func (l *liveRuns) remove(run *Run) {
	run.leave()
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.byID, run.id)
	close(run.done)
	for ended, id := range l.watchers {
		if id == run.id {
			delete(l.watchers, ended)
			ended <- struct{}{}
		}
	}
	l.work.Done()
}

// watch returns a channel that gets one value if a run ends in this process, which it need not have reached yet. Call stop afterwards.
func (l *liveRuns) watch(id string) (_ <-chan struct{}, stop func()) {
	ended := make(chan struct{}, 1)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watchers[ended] = id
	return ended, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.watchers, ended)
	}
}

// find returns nil for a run that is not executing here.
func (l *liveRuns) find(id string) *Run {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byID[id]
}

func (l *liveRuns) close() {
	l.mu.Lock()
	l.interrupt(history.ErrInterrupted)
	l.mu.Unlock()
	l.work.Wait()
}

// LiveRuns counts the runs that are executing in this process.
func (e *Executor) LiveRuns() int {
	e.live.mu.Lock()
	defer e.live.mu.Unlock()
	return len(e.live.byID)
}

// Totals add up the runs that have ended in this process.
type Totals struct {
	Runs, Failed, Degraded, Fuel uint64
	Time                         time.Duration
}

// Totals returns those of all runs, and of the queries among them.
func (e *Executor) Totals() (all, queries Totals) { return e.all.read(), e.queries.read() }

// tally is Totals that are safe for concurrent use.
type tally struct {
	mu     sync.Mutex
	totals Totals
}

func (t *tally) add(report *Report, took time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.totals.Runs++
	t.totals.Fuel += report.FuelUsed
	t.totals.Time += took
	if report.Error != nil {
		t.totals.Failed++
	} else if report.Health.Status == health.Degraded {
		t.totals.Degraded++
	}
}

func (t *tally) read() Totals {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.totals
}
