package store

import (
	"context"

	"glovebox/safety/confine"
)

// MarkOf names a part of what is stored for a script.
type MarkOf string

// The parts that have a mark each.
const (
	MarkOfKeys   MarkOf = "keys"   // which the script reads
	MarkOfMemory MarkOf = "memory" // fingerprints, baselines and undelivered rows, which the host reads
)

// StateMark returns the mark of a part of a script's state.
func (db *DB) StateMark(ctx context.Context, s State, part MarkOf) (confine.Mark, error) {
	mark, err := queryOne(ctx, db, oneColumn[string], "SELECT mark FROM state_marks WHERE script = $1 AND profile = $2 AND part = $3", s.Script, s.key(), string(part))
	if mark == nil {
		return "", err
	}
	return confine.Mark(*mark), nil
}

// MarkState joins a mark to that of a part of a script's state.
func (tx *Tx) MarkState(s State, part MarkOf, mark confine.Mark) error {
	if mark == "" {
		return nil
	}
	// The first statement locks the row, so that no writer's mark is lost.
	var stored string
	_, err := tx.queryRow([]any{&stored}, `INSERT INTO state_marks VALUES ($1, $2, $3, $4)
		ON CONFLICT (script, profile, part) DO UPDATE SET mark = state_marks.mark RETURNING mark`, s.Script, s.key(), string(part), string(mark))
	if joined := string(mark.Join(confine.Mark(stored))); err == nil && joined != stored {
		_, err = tx.exec("UPDATE state_marks SET mark = $4 WHERE script = $1 AND profile = $2 AND part = $3", s.Script, s.key(), string(part), joined)
	}
	return err
}

// ResetState deletes all of a script's keys, and with them their mark. It is for the operator.
func (tx *Tx) ResetState(s State) error {
	if err := tx.ClearState(s, ""); err != nil {
		return err
	}
	_, err := tx.exec("DELETE FROM state_marks WHERE script = $1 AND profile = $2 AND part = $3", s.Script, s.key(), string(MarkOfKeys))
	return err
}
