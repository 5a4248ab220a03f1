package store

import (
	"context"
	"time"
)

// maxBaselines bounds the inputs for which one script has a baseline in a namespace.
const maxBaselines = 1000

const selectBaseline = "SELECT value FROM baselines WHERE script = $1 AND profile = $2 AND input = $3"

// Baseline returns what is normal for a script on an input, or nil.
func (db *DB) Baseline(ctx context.Context, s State, input string) ([]byte, error) {
	value, err := queryOne(ctx, db, oneColumn[[]byte], selectBaseline, s.Script, s.key(), bytesOf(input))
	if value == nil {
		return nil, err
	}
	return *value, nil
}

// ChangeBaseline stores what change makes of a baseline, which is nil at first. It reports false if the script is gone.
// A new input takes the place of the one that was used longest ago.
func (db *DB) ChangeBaseline(ctx context.Context, s State, input string, change func(old []byte) []byte) (found bool, err error) {
	err = db.Write(ctx, func(tx *Tx) (err error) {
		if found, err = tx.queryRow([]any{new(int64)}, "SELECT id FROM scripts WHERE name = $1 LIMIT 1", s.Script); !found {
			return err
		}
		var old []byte
		key := []any{s.Script, s.key(), bytesOf(input)}
		if _, err := tx.queryRow([]any{&old}, `INSERT INTO baselines VALUES ($1, $2, $3, $4, $5) ON CONFLICT (script, profile, input)
			DO UPDATE SET saved_at = excluded.saved_at RETURNING value`, append(key, bytesOf(""), time.Now().UnixMicro())...); err != nil { // this locks the row
			return err
		}
		_, err = tx.exec("UPDATE baselines SET value = $4 WHERE script = $1 AND profile = $2 AND input = $3", append(key, change(old))...)
		if err != nil || len(old) > 0 {
			return err
		}
		_, err = tx.exec(`DELETE FROM baselines WHERE script = $1 AND profile = $2 AND input NOT IN
			(SELECT input FROM baselines WHERE script = $1 AND profile = $2 ORDER BY saved_at DESC LIMIT $3)`, s.Script, s.key(), maxBaselines)
		return err
	})
	return found, err
}

// SetScheduleOutcome records how a schedule's run went, and reports whether the one before went otherwise.
func (tx *Tx) SetScheduleOutcome(run *Run, outcome string) (changed bool, err error) {
	if outcome == Good {
		if _, err := tx.exec("UPDATE schedules SET succeeded_at = "+tx.now+" WHERE profile = $1 AND name = $2", run.Profile, run.Schedule); err != nil {
			return false, err
		}
	}
	return tx.exec("UPDATE schedules SET outcome = $3 WHERE profile = $1 AND name = $2 AND outcome <> $3", run.Profile, run.Schedule, outcome)
}
