package store

import (
	"context"
	"time"
)

// Check returns an error unless the database answers a query now.
func (db *DB) Check(ctx context.Context) error {
	engine, err := db.Open(ctx)
	if err != nil {
		return err
	}
	_, err = engine.version(ctx)
	return db.Explain(err)
}

// Backlog is the live work of one profile.
type Backlog struct {
	Profile         string
	Queued, Running int
	OldestQueued    time.Time // zero if none is queued
}

// Backlogs lists the profiles that have live runs of an owner; an empty one means all.
func (db *DB) Backlogs(ctx context.Context, owner string) ([]Backlog, error) {
	fields := func(b *Backlog) []any { return []any{&b.Profile, &b.Queued, &b.Running, timeColumn{&b.OldestQueued}} }
	return queryAll(ctx, db, fields, `SELECT profile || '', count(*) FILTER (WHERE status = 'queued'), count(*) FILTER (WHERE status = 'running'),
		min(created_at) FILTER (WHERE status = 'queued') FROM runs WHERE status IN ('queued', 'running') AND $1 IN ('', owner) GROUP BY 1`, owner)
}
