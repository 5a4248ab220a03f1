package hostfuncs

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"glovebox/runtime/fault"
)

const (
	maxLiveRuns     = 256
	maxFinishedRuns = 200
	progressPeriod  = 100 * time.Millisecond
)

// runTable knows the runs that agents have started in this process: all that
// are live, and the latest that have finished.
type runTable struct {
	ctx  context.Context // runs outlive the calls that start them, but not this
	stop context.CancelFunc
	wait sync.WaitGroup

	mu       sync.Mutex
	byID     map[string]*trackedRun
	finished []string // oldest first
}

type trackedRun struct {
	id, client string
	started    time.Time
	cancel     context.CancelFunc
	progress   atomic.Pointer[progress]
	done       chan struct{}
	// These are set before done is closed.
	report   *fittedReport
	pageText bool
}

type progress struct {
	Done  int `json:"done"`
	Total int `json:"total,omitempty"`
}

func newRunTable() *runTable {
	ctx, stop := context.WithCancel(context.Background())
	return &runTable{ctx: ctx, stop: stop, byID: map[string]*trackedRun{}}
}

// start runs a job in the background.
func (c *Call) start(job Job) (*trackedRun, error) {
	table, run := c.runs, c.newRun(c.Caller, job)
	table.mu.Lock()
	defer table.mu.Unlock()
	if err := table.ctx.Err(); err != nil {
		return nil, err
	}
	if len(table.byID)-len(table.finished) >= maxLiveRuns {
		return nil, fault.New(fault.Busy, "%d runs are already running or waiting", maxLiveRuns).Try("Wait for some, or stop some with cancel_run.")
	}
	ctx, cancel := context.WithCancel(table.ctx)
	tracked := &trackedRun{id: run.ID, client: c.Client, started: time.Now(), cancel: cancel, done: make(chan struct{})}
	table.byID[run.ID] = tracked

	rows := &reportWriter{call: c, name: run.ID + ".json"}
	job.Emit = rows.add
	job.Progress = func(done, total int) { tracked.progress.Store(&progress{done, total}) }
	table.wait.Go(func() {
		defer cancel()
		tracked.report = rows.finish(run.execute(ctx, job))
		tracked.pageText = run.pageText.Load()
		table.retire(tracked)
	})
	return tracked, nil
}

func (t *runTable) retire(run *trackedRun) {
	t.mu.Lock()
	defer t.mu.Unlock()
	close(run.done)
	t.finished = append(t.finished, run.id)
	if len(t.finished) > maxFinishedRuns {
		delete(t.byID, t.finished[0])
		t.finished = slices.Delete(t.finished, 0, 1)
	}
}

func (t *runTable) find(client, id string) (*trackedRun, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if run := t.byID[id]; run != nil && run.client == client {
		return run, nil
	}
	return nil, fault.New(fault.NotFound, "there is no run %.40q", id).
		Try("Use the run_id that run_code gave. A server keeps its last %d finished runs, until it stops.", maxFinishedRuns)
}

// LiveRuns counts the runs that agents have started and that have not ended.
func (d *Dispatcher) LiveRuns() int {
	d.runs.mu.Lock()
	defer d.runs.mu.Unlock()
	return len(d.runs.byID) - len(d.runs.finished)
}

func (t *runTable) close() {
	t.mu.Lock()
	t.stop()
	t.mu.Unlock()
	t.wait.Wait()
}

// wait returns when the run has ended or patience has run out, or with an error
// when ctx ends. Meanwhile it passes on progress, at a pace that a client can follow.
func (r *trackedRun) wait(ctx context.Context, patience time.Duration, report func(done, total int)) error {
	deadline := time.NewTimer(patience)
	defer deadline.Stop()
	var ticks <-chan time.Time
	if report != nil {
		ticks = time.Tick(progressPeriod)
	}
	reported := -1
	for ended := false; !ended; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline.C:
			return nil
		case <-r.done:
			ended = true
		case <-ticks:
		}
		// MCP wants each notification to show more progress than the last.
		if now := r.progress.Load(); report != nil && now != nil && now.Done > reported {
			reported = now.Done
			report(now.Done, now.Total)
		}
	}
	return nil
}

func (r *trackedRun) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}
