package store

import (
	"context"
	"iter"

	"github.com/golang/snappy"
)

// PartKind names one of the streams that are kept of a run.
type PartKind string

// Package history says what each kind holds.
const (
	RequestPart    PartKind = "request"
	InputPart      PartKind = "input"
	CodePart       PartKind = "code"
	RowsPart       PartKind = "rows"
	CarriedPart    PartKind = "carried"
	LogsPart       PartKind = "logs"
	StepsPart      PartKind = "steps"
	JournalPart    PartKind = "journal"
	PagesPart      PartKind = "pages"
	NoJournalPart  PartKind = "no journal"
	OutcomePart    PartKind = "outcome"
	ObservedPart   PartKind = "observed"
	AcceptedPart   PartKind = "accepted"
	ScreenshotPart PartKind = "screenshot"
)

// Part is a piece of a stream. N orders the pieces.
type Part struct {
	Kind PartKind
	N    int
	Data []byte
}

// AddParts stores parts of a run. Storing one again replaces it. Compressing
// rows and pages costs less than writing the bytes that it saves.
func (tx *Tx) AddParts(seq int64, parts []Part) error {
	for _, part := range parts {
		tx.compressed = snappy.Encode(tx.compressed[:cap(tx.compressed)], part.Data)
		if _, err := tx.exec("INSERT INTO run_parts VALUES ($1, $2, $3, $4) ON CONFLICT (run, kind, n) DO UPDATE SET data = excluded.data",
			seq, string(part.Kind), part.N, tx.compressed); err != nil {
			return err
		}
	}
	return nil
}

// MarkAccepted notes that the operator has taken a degraded run as normal.
func (db *DB) MarkAccepted(ctx context.Context, run *Run) error {
	return db.Write(ctx, func(tx *Tx) error { return tx.AddParts(run.Seq, []Part{{Kind: AcceptedPart, Data: []byte("yes")}}) })
}

// DropParts deletes one stream of a run.
func (tx *Tx) DropParts(seq int64, kind PartKind) error {
	_, err := tx.exec("DELETE FROM run_parts WHERE run = $1 AND kind = $2", seq, string(kind))
	return err
}

// Parts reads a stream piece by piece, holding no connection in between.
func (db *DB) Parts(ctx context.Context, seq int64, kind PartKind) iter.Seq2[Part, error] {
	return db.PartsFrom(ctx, seq, kind, 0)
}

// A run that often saves its state has thousands of small pieces, so those are read in batches. The others are read one by one.
const (
	partsPerBatch = 64
	maxSmallPart  = 16 << 10
)

// PartsFrom is Parts without the pieces whose N is below first.
func (db *DB) PartsFrom(ctx context.Context, seq int64, kind PartKind, first int) iter.Seq2[Part, error] {
	return func(yield func(Part, error) bool) {
		for next := first; ; {
			batch, err := queryAll(ctx, db, func(p *Part) []any { return []any{&p.Kind, &p.N, &p.Data} },
				"SELECT kind, n, CASE WHEN length(data) <= $4 THEN data END FROM run_parts WHERE run = $1 AND kind = $2 AND n >= $3 ORDER BY n LIMIT $5",
				seq, string(kind), next, maxSmallPart, partsPerBatch)
			if err != nil {
				yield(Part{}, err)
				return
			}
			for _, part := range batch {
				if part.Data == nil {
					part.Data, err = db.Part(ctx, seq, kind, part.N)
				} else {
					part.Data, err = db.decodePart(part.Data)
				}
				if !yield(part, err) || err != nil {
					return
				}
				next = part.N + 1
			}
			if len(batch) < partsPerBatch {
				return
			}
		}
	}
}

// Part returns one piece, or nil.
func (db *DB) Part(ctx context.Context, seq int64, kind PartKind, n int) ([]byte, error) {
	stored, err := queryOne(ctx, db, oneColumn[[]byte], "SELECT data FROM run_parts WHERE run = $1 AND kind = $2 AND n = $3", seq, string(kind), n)
	if stored == nil {
		return nil, err
	}
	return db.decodePart(*stored)
}

func (db *DB) decodePart(stored []byte) ([]byte, error) {
	data, err := snappy.Decode(nil, stored)
	if err != nil {
		return nil, db.Explain(err)
	}
	return data, nil
}

// Retention bounds one profile's ended runs. A zero field bounds nothing.
type Retention struct {
	Runs int
	Size int64
}

func (r Retention) exceededBy(runs int, size int64) bool {
	return r.Runs > 0 && runs > r.Runs || r.Size > 0 && size > r.Size
}

// pruneBatch bounds one transaction, so that a lowered setting stalls nobody.
const pruneBatch = 200

// Prune deletes a profile's oldest ended runs until the rest fit. It spares
// newest, which has just ended in this transaction, and runs with undelivered rows.
func (tx *Tx) Prune(newest *Run, keep Retention) error {
	var runs int
	var size int64
	if _, err := tx.queryRow([]any{&runs, &size}, "SELECT runs, size FROM history_sizes WHERE profile = $1", newest.Profile); err != nil {
		return err
	}
	pruned := 0
	for ; pruned < pruneBatch && keep.exceededBy(runs, size); pruned++ {
		var seq, freed int64
		found, err := tx.queryRow([]any{&seq, &freed}, `DELETE FROM runs WHERE seq = (SELECT seq FROM runs
			WHERE profile = $1 AND status NOT IN ('queued', 'running') AND seq <> $2 AND NOT EXISTS (SELECT 1 FROM undelivered WHERE run = runs.id)
			ORDER BY seq LIMIT 1) RETURNING seq, size`, newest.Profile, newest.Seq)
		if err != nil {
			return err
		}
		if !found {
			break
		}
		if _, err := tx.exec("DELETE FROM run_parts WHERE run = $1", seq); err != nil {
			return err
		}
		runs--
		size -= freed
	}
	if pruned == 0 {
		return nil
	}
	_, err := tx.exec("UPDATE history_sizes SET runs = $2, size = $3 WHERE profile = $1", newest.Profile, runs, size)
	return err
}
