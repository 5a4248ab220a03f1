package runs

import (
	"cmp"
	"context"
	"time"

	"glovebox/internal/runs/history"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

// Index finds runs, whether they execute in this process, in another, or have
// ended. It is safe for concurrent use.
type Index struct {
	parts *Parts
	live  *liveRuns
	queue *Queue
}

// NewIndex returns an index that has this process serve queue when an agent asks after a run that waits there.
func NewIndex(queue *Queue) *Index {
	return &Index{parts: queue.parts, live: queue.executor.live, queue: queue}
}

// lookUp returns a run of any profile, as it stands now.
func (x *Index) lookUp(ctx context.Context, id string) (*store.Run, error) {
	if live := x.live.find(id); live != nil {
		return live.Summary(), nil
	}
	run, err := x.parts.DB.Run(ctx, id)
	if err != nil || run.Status != store.Running {
		return run, err
	}
	x.parts.sweep(ctx)
	return x.parts.DB.Run(ctx, id)
}

// MayBeLive reports whether a run has yet to end. In doubt it reports true.
func (x *Index) MayBeLive(id string) bool {
	run, err := x.lookUp(x.live.ctx, id)
	if err != nil {
		return !fault.Is(err, fault.NotFound)
	}
	return !run.Ended()
}

// Find returns a run as it stands now. From all but the operator it hides the
// runs of other profiles, and from an HTTP client those of all other clients.
func (x *Index) Find(ctx context.Context, by Requester, id string) (history.Record, error) {
	run, err := x.lookUp(ctx, id)
	if err != nil {
		return history.Record{}, err
	}
	foreign := run.Profile != by.Profile.Name || by.owner() != "" && run.Owner != by.owner()
	if foreign && !by.Operator {
		return history.Record{}, store.NoRun(id)
	}
	by.give(run)
	return history.Record{Run: run, DB: x.parts.DB}, x.queue.adopt(ctx, by, run)
}

// Await returns a run once it has ended, or as it stands when limit has passed or ctx
// has ended. Meanwhile progress, if it is not nil, hears of each advance.
func (x *Index) Await(ctx context.Context, by Requester, id string, limit time.Duration, progress func(done, total int)) (*store.Run, error) {
	deadline := time.Now().Add(limit)
	relay := progressRelay{report: progress}
	ended, stop := x.live.watch(id)
	defer stop()
	for interval := time.Millisecond; ; interval = min(2*interval, progressPeriod) {
		run, err := x.Find(context.WithoutCancel(ctx), by, id)
		if err != nil || run.Ended() || !time.Now().Before(deadline) || ctx.Err() != nil {
			return run.Run, err
		}
		relay.pass(run.Done, run.Total)
		select {
		case <-ctx.Done():
		case <-ended:
		case <-time.After(min(interval, time.Until(deadline))):
		}
	}
}

// Cancel asks a run from Find to stop, wherever it is, and does not wait for that.
func (x *Index) Cancel(ctx context.Context, run *store.Run) error {
	if live := x.live.find(run.ID); live != nil {
		live.Stop(context.Canceled)
		return nil
	}
	return x.parts.DB.CancelRun(ctx, run)
}

// Filter selects runs. An empty field selects all.
type Filter struct {
	Name, Status, Schedule string
	Before                 string // a run's id
	Limit                  int
}

// List returns the requester's runs, newest first.
func (x *Index) List(ctx context.Context, by Requester, filter Filter) ([]Summary, error) {
	wanted := store.RunFilter{Name: filter.Name, Status: filter.Status, Schedule: filter.Schedule, Limit: filter.Limit}
	wanted.Profile, wanted.Owner = by.scope()
	if filter.Before != "" {
		last, err := x.parts.DB.Run(ctx, filter.Before)
		if err != nil {
			return nil, err
		}
		wanted.Before = last.Seq
	}
	x.parts.sweep(ctx)
	found, err := x.parts.DB.Runs(ctx, wanted)
	summaries := make([]Summary, len(found))
	for i := range found {
		by.give(&found[i])
		summaries[i] = SummaryOf(&found[i])
		err = cmp.Or(err, x.queue.adopt(ctx, by, &found[i]))
	}
	return summaries, err
}

// Summary is a run as lists show it.
type Summary struct {
	RunID      string       `json:"run_id"`
	Status     string       `json:"status"`
	Health     string       `json:"health,omitempty"`
	DryRun     bool         `json:"is_dry_run,omitempty"`
	Name       string       `json:"name,omitempty"`
	Version    int          `json:"version,omitempty"`
	Profile    string       `json:"profile"`
	Schedule   string       `json:"schedule,omitempty"`
	DueAt      time.Time    `json:"due_at,omitzero" type:"string"`
	RetryOf    string       `json:"retry_of,omitempty"`
	RetriedAs  string       `json:"retried_as,omitempty"`
	CreatedAt  time.Time    `json:"created_at" type:"string"`
	StartedAt  time.Time    `json:"started_at,omitzero" type:"string"`
	Progress   *Progress    `json:"progress,omitempty"`
	RowCount   int          `json:"row_count,omitempty"`
	FuelUsed   int64        `json:"fuel_used,omitempty"`
	DurationMS float64      `json:"duration_ms,omitempty"`
	Error      *fault.Error `json:"error,omitempty"`
	Next       string       `json:"next,omitempty"`
}

// Progress is how far a guest says that it has come.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total,omitempty"`
}

// SummaryOf summarises a run's row. It leaves Next empty.
func SummaryOf(run *store.Run) Summary {
	moment := func(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }
	summary := Summary{
		RunID: run.ID, Status: run.Status, Health: run.Health, Name: run.Name, Version: run.Version, Profile: run.Profile, Schedule: run.Schedule, DueAt: run.DueAt,
		RetryOf: run.RetryOf, RetriedAs: run.RetriedAs, CreatedAt: moment(run.CreatedAt), StartedAt: moment(run.StartedAt),
		RowCount: run.RowCount, FuelUsed: run.Fuel, DurationMS: run.DurationMS, Error: history.Failure(run), DryRun: run.DryRun,
	}
	if run.Done > 0 || run.Total > 0 {
		summary.Progress = &Progress{Done: run.Done, Total: run.Total}
	}
	return summary
}
