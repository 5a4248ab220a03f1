package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"glovebox/runtime/fault"
	"glovebox/safety/confine"
)

// The statuses of a run. The first two are live; any other is final.
const (
	Queued      = "queued"
	Running     = "running"
	Completed   = "completed"
	Failed      = "failed"
	Cancelled   = "cancelled"
	Interrupted = "interrupted"
)

// Degraded is a run's health. As the status of a [RunFilter], it chooses the completed runs that have it.
const Degraded = "degraded"

// Good is the outcome of a schedule's run that is neither Failed nor Degraded.
const Good = "ok"

// Run is the summary of a run. Whatever can be long is in its parts.
type Run struct {
	Seq        int64 // 0 until it is stored
	ID         string
	Profile    string
	Queue      string // only a process that serves this may execute it
	Owner      string // the HTTP client that started it, if one did
	Name       string // a saved script's, or a file's
	Language   string
	ScriptID   int64 // 0 unless the script is saved
	Version    int
	Schedule   string
	DueAt      time.Time // the schedule's tick
	Attempt    int       // from 1
	RetryOf    string
	RetriedAs  string
	Repeatable bool // it may be started again if it is interrupted
	DryRun     bool
	Status     string
	Worker     string
	CreatedAt  time.Time
	StartedAt  time.Time
	Heartbeat  int64 // by the database's clock
	Cancelling bool  // it has been asked to stop
	Figures
}

// Figures are what changes while a run goes on.
type Figures struct {
	Done, Total int // progress
	RowCount    int
	Size        int64 // bytes of its parts
	Fuel        int64
	DurationMS  float64
	Error       *fault.Error
	Health      string       // ok or degraded, once it has been judged
	Mark        confine.Mark // of all that is stored of it
}

// Ended reports whether the run's status is final.
func (r *Run) Ended() bool { return r.Status != Queued && r.Status != Running }

// NewRunID returns an id that nobody can guess.
func NewRunID() string { return runIDPrefix + strings.ToLower(rand.Text()[:runIDLetters]) }

// RunIDAtStart returns the start of name if that may be a run's id, or else "".
func RunIDAtStart(name string) string {
	const size = len(runIDPrefix) + runIDLetters
	endsThere := len(name) > size && (name[size] == '.' || name[size] == '-')
	if !endsThere || !strings.HasPrefix(name, runIDPrefix) {
		return ""
	}
	return name[:size]
}

const (
	runIDPrefix  = "run_"
	runIDLetters = 12
)

const (
	insertedRunColumns = `id, profile, queue, owner, name, language, script_id, version, schedule, due_at, attempt, retry_of, repeatable,
		dry_run, status, worker, created_at, started_at, heartbeat_at`
	runColumns = "seq, " + insertedRunColumns + ", retried_as, cancelling, progress_done, progress_total, row_count, size, fuel, duration_ms, error, health, mark"
)

func runFields(r *Run) []any {
	return []any{
		&r.Seq, &r.ID, &r.Profile, &r.Queue, &r.Owner, &r.Name, &r.Language, &r.ScriptID, &r.Version, &r.Schedule, timeColumn{&r.DueAt},
		&r.Attempt, &r.RetryOf, &r.Repeatable, &r.DryRun, &r.Status, &r.Worker, timeColumn{&r.CreatedAt}, timeColumn{&r.StartedAt}, &r.Heartbeat,
		&r.RetriedAs, &r.Cancelling, &r.Done, &r.Total, &r.RowCount, &r.Size, &r.Fuel, &r.DurationMS, errorColumn{&r.Error}, &r.Health, (*string)(&r.Mark),
	}
}

// Run returns one run.
func (db *DB) Run(ctx context.Context, id string) (*Run, error) {
	run, err := queryOne(ctx, db, runFields, "SELECT "+runColumns+" FROM runs WHERE id = $1", validText(id))
	if run == nil && err == nil {
		return nil, NoRun(id)
	}
	return run, err
}

// NoRun is the answer for a run that does not exist, or that the caller may not see.
func NoRun(id string) error {
	return fault.New(fault.NotFound, "there is no run %.40q", id).
		Try("list_runs, or `glovebox runs`, lists those of this profile. Old runs are pruned, as the setting `history` says.")
}

// RunFilter chooses runs. An empty field chooses all.
type RunFilter struct {
	Profile, Owner, Name, Schedule, Status string

	Before int64 // only runs whose Seq is lower
	Limit  int
}

// Runs lists runs, newest first.
func (db *DB) Runs(ctx context.Context, f RunFilter) ([]Run, error) {
	where, args := f.where([]any{f.Limit})
	return queryAll(ctx, db, runFields, "SELECT "+runColumns+" FROM runs WHERE "+where+" ORDER BY seq DESC LIMIT $1", args...)
}

// where returns the filter as SQL, and args with its values added.
func (f RunFilter) where(args []any) (string, []any) {
	conditions := []string{"TRUE"}
	add := func(condition string, value any) {
		args = append(args, value)
		conditions = append(conditions, fmt.Sprintf("%s $%d", condition, len(args)))
	}
	if f.Status == Degraded {
		f.Status = Completed
		add("health =", Degraded)
	}
	rareStatus := f.Status
	if f.Status == Completed { // as most runs are
		rareStatus = ""
	}
	mostSelectiveFirst := []struct{ name, value string }{
		{"schedule", f.Schedule}, {"status", rareStatus}, {"name", f.Name}, {"owner", f.Owner}, {"profile", f.Profile},
	}
	// Both planners would take the profile's index, which narrows least. So every
	// column but the first is made an expression, for which no index is used.
	noIndex := ""
	for _, column := range mostSelectiveFirst {
		if column.value != "" {
			add(fmt.Sprintf("%s <> '' AND %s%s =", column.name, column.name, noIndex), validText(column.value))
			noIndex = " || ''"
		}
	}
	if f.Status == Completed {
		add("status"+noIndex+" =", Completed)
	}
	if f.Before > 0 {
		add("seq <", f.Before)
	}
	return strings.Join(conditions, " AND "), args
}

// CountLive returns how many runs are queued and running.
func (db *DB) CountLive(ctx context.Context) (queued, running int, err error) {
	counts, err := queryOne(ctx, db, func(c *[2]int) []any { return []any{&c[0], &c[1]} },
		"SELECT (SELECT count(*) FROM runs WHERE status = 'queued'), (SELECT count(*) FROM runs WHERE status = 'running')")
	if err != nil {
		return 0, 0, err
	}
	return counts[0], counts[1], nil
}

// OverdueRuns lists the running runs whose last heartbeat is older than lease.
func (db *DB) OverdueRuns(ctx context.Context, lease time.Duration) ([]Run, error) {
	engine, err := db.Open(ctx)
	if err != nil {
		return nil, err
	}
	query := "SELECT " + runColumns + " FROM runs WHERE status = 'running' AND heartbeat_at < " + engine.now + " - $1"
	return queryAll(ctx, db, runFields, query, lease.Milliseconds())
}
