package store

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"glovebox/runtime/fault"
)

const maxSchedules = 1000 // of one profile

// Schedule runs a saved script at set times, under the profile that made it.
type Schedule struct {
	Profile, Name  string
	Queue, Owner   string // as in a Run
	Script         string
	Version        int
	Cron, Timezone string
	NextAt         time.Time
	Skipped        int // ticks that found the last run still going
	Input          json.RawMessage
	Outcome        string    // of its last run: Good, Degraded or Failed
	SucceededAt    time.Time // when its last good run ended
	Paused         bool
}

const (
	insertedScheduleColumns = "profile, name, queue, owner, script, version, cron, timezone, next_at, skipped, input"
	scheduleColumns         = insertedScheduleColumns + ", outcome, succeeded_at, paused"
)

func scheduleFields(s *Schedule) []any {
	return []any{
		&s.Profile, &s.Name, &s.Queue, &s.Owner, &s.Script, &s.Version, &s.Cron, &s.Timezone, timeColumn{&s.NextAt}, &s.Skipped, (*[]byte)(&s.Input),
		&s.Outcome, timeColumn{&s.SucceededAt}, &s.Paused,
	}
}

// AddSchedule stores a schedule under a name that is free.
func (db *DB) AddSchedule(ctx context.Context, s *Schedule) error {
	if err := CheckName("schedule", s.Name); err != nil {
		return err
	}
	return db.Write(ctx, func(tx *Tx) error {
		var count int
		if _, err := tx.queryRow([]any{&count}, "SELECT count(*) FROM schedules WHERE profile = $1", s.Profile); err != nil {
			return err
		}
		if count >= maxSchedules {
			return fault.New(fault.TooLarge, "the profile %q already has %d schedules", s.Profile, maxSchedules).
				Try("Delete some, or let one script do the work of several.")
		}
		added, err := tx.exec("INSERT INTO schedules ("+insertedScheduleColumns+") VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 0, $10) ON CONFLICT DO NOTHING",
			s.Profile, s.Name, s.Queue, s.Owner, s.Script, s.Version, s.Cron, s.Timezone, s.NextAt.UnixMilli(), []byte(s.Input))
		if err == nil && !added {
			return fault.New(fault.Invalid, "there is already a schedule named %q", s.Name).
				Try("Delete it first, or give this one another name and say which script it runs.")
		}
		return err
	})
}

// Schedules lists those of a profile and an owner; an empty one means all.
func (db *DB) Schedules(ctx context.Context, profile, owner string) ([]Schedule, error) {
	return queryAll(ctx, db, scheduleFields, "SELECT "+scheduleColumns+" FROM schedules WHERE $1 IN ('', profile) AND $2 IN ('', owner) ORDER BY profile, name",
		profile, owner)
}

// DeleteSchedule removes a schedule. Its runs stay. An empty owner may delete anyone's.
func (db *DB) DeleteSchedule(ctx context.Context, profile, owner, name string) error {
	found, err := db.exec(ctx, "DELETE FROM schedules WHERE profile = $1 AND $2 IN ('', owner) AND name = $3", profile, owner, validText(name))
	if err == nil && !found {
		return noSchedule(profile, name)
	}
	return err
}

func noSchedule(profile, name string) error {
	return fault.New(fault.NotFound, "the profile %q has no schedule named %.60q", profile, name).
		Try("list_schedules, or `glovebox schedules`, lists them.")
}

// Schedule returns one schedule. An empty owner may have anyone's.
func (db *DB) Schedule(ctx context.Context, profile, owner, name string) (*Schedule, error) {
	s, err := queryOne(ctx, db, scheduleFields, "SELECT "+scheduleColumns+" FROM schedules WHERE profile = $1 AND $2 IN ('', owner) AND name = $3",
		profile, owner, validText(name))
	if s == nil && err == nil {
		return nil, noSchedule(profile, name)
	}
	return s, err
}

// SetSchedulePaused pauses or resumes a schedule, and gives it its next time. One that is so already stays as it is.
func (db *DB) SetSchedulePaused(ctx context.Context, s *Schedule, paused bool, next time.Time) error {
	_, err := db.exec(ctx, "UPDATE schedules SET paused = $4, next_at = $5 WHERE profile = $1 AND name = $2 AND owner = $3 AND paused <> $4",
		s.Profile, s.Name, s.Owner, paused, next.UnixMilli())
	return err
}

// DueSchedules lists those of a queue whose time has come.
func (db *DB) DueSchedules(ctx context.Context, queue string, now time.Time) ([]Schedule, error) {
	return queryAll(ctx, db, scheduleFields, "SELECT "+scheduleColumns+" FROM schedules WHERE queue = $1 AND next_at <= $2 AND NOT paused ORDER BY next_at",
		queue, now.UnixMilli())
}

// AdvanceSchedule sets a schedule's next time, if that is still what was read. Of all who
// try, one is told to fire, and none if the schedule's last run is still going.
func (tx *Tx) AdvanceSchedule(s *Schedule, next time.Time) (fire bool, err error) {
	moved, err := tx.exec("UPDATE schedules SET next_at = $4 WHERE profile = $1 AND name = $2 AND next_at = $3 AND NOT paused",
		s.Profile, s.Name, s.NextAt.UnixMilli(), next.UnixMilli())
	if !moved {
		return false, err
	}
	live, err := tx.liveRunOf(s)
	if live != "" {
		_, err = tx.exec("UPDATE schedules SET skipped = skipped + 1 WHERE profile = $1 AND name = $2", s.Profile, s.Name)
	}
	return err == nil && live == "", err
}

// ReserveSchedule keeps ticks away until the transaction ends, for a run out of turn. It fails if the schedule's last run is still going.
func (tx *Tx) ReserveSchedule(s *Schedule) error {
	found, err := tx.exec("UPDATE schedules SET skipped = skipped WHERE profile = $1 AND name = $2 AND owner = $3", s.Profile, s.Name, s.Owner)
	if !found {
		return cmp.Or(err, noSchedule(s.Profile, s.Name))
	}
	live, err := tx.liveRunOf(s)
	if live != "" {
		return fault.New(fault.Busy, "the schedule %q still has its run %s, and its runs never overlap", s.Name, live).Try("Wait for that run, or cancel it.")
	}
	return err
}

// liveRunOf returns the id of a schedule's queued or running run, if it has one. Its runs never overlap, so only the newest can be.
func (tx *Tx) liveRunOf(s *Schedule) (id string, err error) {
	_, err = tx.queryRow([]any{&id}, `SELECT id FROM (SELECT id, status FROM runs WHERE schedule <> '' AND schedule = $2 AND profile || '' = $1
		ORDER BY seq DESC LIMIT 1) AS newest WHERE status IN ('queued', 'running')`, s.Profile, s.Name)
	return id, err
}
