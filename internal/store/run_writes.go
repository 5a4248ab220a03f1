package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"glovebox/runtime/fault"
)

// InsertRun stores a queued or running run and fills in its Seq. Doing it again
// is harmless, for a commit whose answer was lost.
func (tx *Tx) InsertRun(r *Run) error {
	_, err := tx.queryRow([]any{&r.Seq}, "INSERT INTO runs (size, "+insertedRunColumns+`)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, `+tx.now+`)
		ON CONFLICT (id) DO UPDATE SET size = runs.size RETURNING seq`,
		r.Size, r.ID, r.Profile, r.Queue, r.Owner, validText(r.Name), r.Language, r.ScriptID, r.Version, r.Schedule, milliseconds(r.DueAt),
		r.Attempt, r.RetryOf, r.Repeatable, r.DryRun, r.Status, validText(r.Worker), milliseconds(r.CreatedAt), milliseconds(r.StartedAt))
	return err
}

// ClaimRun turns a queued run into a running one. Only one caller gets it; any other gets nil.
func (tx *Tx) ClaimRun(id, worker string) (*Run, error) {
	var run Run
	claimed, err := tx.queryRow(runFields(&run), "UPDATE runs SET status = 'running', worker = $2, started_at = $3, heartbeat_at = "+tx.now+
		" WHERE id = $1 AND status = 'queued' RETURNING "+runColumns, id, validText(worker), time.Now().UnixMilli())
	if !claimed {
		return nil, err
	}
	return &run, nil
}

// Heartbeat stores a running run's figures and records that it is alive. It reports
// whether the run is still running, and whether somebody has asked it to stop.
func (tx *Tx) Heartbeat(seq int64, f Figures) (running, cancelling bool, err error) {
	var failure []byte
	if f.Error != nil {
		failure, _ = json.Marshal(f.Error) // three strings
	}
	running, err = tx.queryRow([]any{&cancelling}, "UPDATE runs SET heartbeat_at = "+tx.now+`, progress_done = $2, progress_total = $3,
		row_count = $4, size = $5, fuel = $6, duration_ms = $7, error = $8, health = $9, mark = $10 WHERE seq = $1 AND status = 'running' RETURNING cancelling`,
		seq, int64(f.Done), int64(f.Total), int64(f.RowCount), f.Size, f.Fuel, f.DurationMS, failure, f.Health, string(f.Mark))
	return running, cancelling, err
}

// EndRun gives a running run its final status, and frees its sign-in.
func (tx *Tx) EndRun(r *Run, status string) error {
	_, err := tx.end(r, "status = $2 WHERE seq = $1 AND status = 'running'", status)
	return err
}

// InterruptRun ends a run, unless it has had a heartbeat since it was read.
func (tx *Tx) InterruptRun(r *Run) (bool, error) {
	return tx.end(r, "status = 'interrupted' WHERE seq = $1 AND status = 'running' AND heartbeat_at = $2", r.Heartbeat)
}

// CancelRun ends a queued run, and asks a running one to stop at its next heartbeat.
func (db *DB) CancelRun(ctx context.Context, r *Run) error {
	return db.Write(ctx, func(tx *Tx) error {
		ended, err := tx.end(r, "status = 'cancelled' WHERE seq = $1 AND status = 'queued'")
		if err == nil && !ended {
			_, err = tx.exec("UPDATE runs SET cancelling = TRUE WHERE seq = $1 AND status = 'running'", r.Seq)
		}
		return err
	})
}

// end makes a change that ends a run, reads the run back, and counts it into the history.
func (tx *Tx) end(r *Run, change string, args ...any) (bool, error) {
	args = append([]any{r.Seq}, args...)
	ended, err := tx.queryRow(runFields(r), "UPDATE runs SET sign_in = '', "+change+" RETURNING "+runColumns, args...)
	if ended {
		_, err = tx.exec(`INSERT INTO history_sizes VALUES ($1, 1, $2) ON CONFLICT (profile)
			DO UPDATE SET runs = history_sizes.runs + 1, size = history_sizes.size + excluded.size`, r.Profile, r.Size)
	}
	return ended, err
}

// RepeatRun stores a new queued run that asks for what an interrupted one did.
func (tx *Tx) RepeatRun(r *Run) (*Run, error) {
	next := &Run{
		ID: NewRunID(), Status: Queued, CreatedAt: time.Now(),
		Attempt: r.Attempt + 1, RetryOf: r.ID, Repeatable: true, DryRun: r.DryRun,
		Profile: r.Profile, Queue: r.Queue, Owner: r.Owner,
		Name: r.Name, Language: r.Language, ScriptID: r.ScriptID, Version: r.Version,
		Schedule: r.Schedule, DueAt: r.DueAt,
	}
	const kinds = string("'" + RequestPart + "', '" + InputPart + "', '" + CodePart + "'")
	const request = " FROM run_parts WHERE run = $1 AND kind IN (" + kinds + ")"
	if _, err := tx.queryRow([]any{&next.Size}, "SELECT coalesce(sum(length(data)), 0)"+request, r.Seq); err != nil {
		return nil, err
	}
	if err := tx.InsertRun(next); err != nil {
		return nil, err
	}
	if _, err := tx.exec("INSERT INTO run_parts SELECT $2, kind, n, data"+request, r.Seq, next.Seq); err != nil {
		return nil, err
	}
	r.RetriedAs = next.ID
	_, err := tx.exec("UPDATE runs SET retried_as = $2 WHERE seq = $1", r.Seq, next.ID)
	return next, err
}

// TryLockSignIn gives a running run sole use of a saved sign-in until it ends. It reports false if another run has it.
func (db *DB) TryLockSignIn(ctx context.Context, id, signIn string) (taken bool, err error) {
	errTaken := fault.New(fault.Busy, "another run has the sign-in")
	err = db.Write(ctx, func(tx *Tx) error {
		taken, err = tx.exec(`UPDATE runs SET sign_in = $2 WHERE id = $1 AND status = 'running'
			AND NOT EXISTS (SELECT 1 FROM runs WHERE sign_in <> '' AND sign_in = $2 AND id <> $1)`, id, validText(signIn))
		if isDuplicate(err) {
			return errTaken
		}
		return err
	})
	if errors.Is(err, errTaken) {
		return false, nil
	}
	return taken && err == nil, err
}

// isDuplicate knows only PostgreSQL's error: SQLite's one writer cannot race.
func isDuplicate(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == "23505"
}

// CountDailyRun counts a run against a profile's limit for the day, which turns at midnight UTC.
func (tx *Tx) CountDailyRun(profile string, limit int, now time.Time) error {
	if limit == 0 {
		return nil
	}
	const day = 24 * time.Hour
	today := now.Truncate(day)
	counted, err := tx.exec(`INSERT INTO daily_runs VALUES ($1, $2, 1) ON CONFLICT (profile) DO UPDATE
		SET runs = CASE WHEN daily_runs.day < $2 THEN 1 ELSE daily_runs.runs + 1 END,
			day = CASE WHEN daily_runs.day < $2 THEN $2 ELSE daily_runs.day END
		WHERE daily_runs.day < $2 OR daily_runs.runs < $3`, profile, today.UnixMilli(), int64(limit))
	if err == nil && !counted {
		return fault.New(fault.Throttled, "the profile %q allows %d runs a day, and they are used up", profile, limit).
			Try("Wait %v, until midnight UTC; the operator can raise limits.runs_per_day.", today.Add(day).Sub(now).Round(time.Minute))
	}
	return err
}
