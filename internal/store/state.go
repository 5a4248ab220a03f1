package store

import (
	"context"
	"encoding/json"

	"github.com/dustin/go-humanize"

	"glovebox/runtime/fault"
)

const maxStateKey = 2000 // bytes: a long URL fits, and so does PostgreSQL's index

// State identifies one script's persistent state for one owner, under one profile.
type State struct {
	Script  string
	Profile string
	Owner   string
}

// key is the value of the tables' profile column.
func (s State) key() string { return NamespaceOf(s.Profile, s.Owner).key() }

// StateEntry is a key and its value.
type StateEntry struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
}

func stateFields(e *StateEntry) []any { return []any{&e.Key, (*[]byte)(&e.Value)} }

// GetState returns a key's value, or nil.
func (db *DB) GetState(ctx context.Context, s State, key string) (json.RawMessage, error) {
	value, err := queryOne(ctx, db, oneColumn[[]byte], "SELECT value FROM state WHERE script = $1 AND profile = $2 AND key = $3", s.Script, s.key(), bytesOf(key))
	if value == nil {
		return nil, err
	}
	return *value, nil
}

// ListState returns the entries whose keys start with prefix, in the order of their bytes.
func (db *DB) ListState(ctx context.Context, s State, prefix string) ([]StateEntry, error) {
	return queryAll(ctx, db, stateFields, "SELECT key, value FROM state WHERE script = $1 AND profile = $2 AND key >= $3 AND key < $4 ORDER BY key",
		s.Script, s.key(), bytesOf(prefix), prefixEnd(prefix))
}

// SetState writes a key's value; nil deletes it. Keys and values may come to limit bytes.
func (tx *Tx) SetState(s State, key string, value json.RawMessage, limit int64) error {
	if err := checkStateKey(key); err != nil {
		return err
	}
	// This write comes first, so that writers of one state take turns.
	var size, old int64
	if _, err := tx.queryRow([]any{&size}, `INSERT INTO state_sizes VALUES ($1, $2, 0)
		ON CONFLICT (script, profile) DO UPDATE SET size = state_sizes.size RETURNING size`, s.Script, s.key()); err != nil {
		return err
	}
	if _, err := tx.queryRow([]any{&old}, "DELETE FROM state WHERE script = $1 AND profile = $2 AND key = $3 RETURNING length(key) + length(value)",
		s.Script, s.key(), bytesOf(key)); err != nil {
		return err
	}
	size -= old
	if value != nil {
		added := entrySize(key, value)
		size += added
		if size > limit && added > old {
			return stateTooLarge(s, size, limit)
		}
		if _, err := tx.exec("INSERT INTO state VALUES ($1, $2, $3, $4)", s.Script, s.key(), bytesOf(key), []byte(value)); err != nil {
			return err
		}
	}
	_, err := tx.exec("UPDATE state_sizes SET size = $3 WHERE script = $1 AND profile = $2", s.Script, s.key(), size)
	return err
}

func checkStateKey(key string) error {
	if len(key) == 0 || len(key) > maxStateKey {
		return fault.New(fault.Invalid, "a state key: got %d bytes, want from 1 to %d", len(key), maxStateKey).
			Try("Use a short name, and put the rest in the value.")
	}
	return nil
}

func stateTooLarge(s State, size, limit int64) error {
	return fault.New(fault.TooLarge, "the state of %q would take %s bytes, want at most %s", s.Script, humanize.Comma(size), humanize.IBytes(uint64(limit))).
		Try("Drop old keys with state.delete, or store less; the operator can raise limits.state.")
}

// ClearState deletes the entries whose keys start with prefix.
func (tx *Tx) ClearState(s State, prefix string) error {
	// As in SetState, this write comes first so that writers take turns.
	if _, err := tx.exec("UPDATE state_sizes SET size = 0 WHERE script = $1 AND profile = $2", s.Script, s.key()); err != nil {
		return err
	}
	if _, err := tx.exec("DELETE FROM state WHERE script = $1 AND profile = $2 AND key >= $3 AND key < $4",
		s.Script, s.key(), bytesOf(prefix), prefixEnd(prefix)); err != nil {
		return err
	}
	if err := tx.clearUndelivered(s, prefix); err != nil {
		return err
	}
	_, err := tx.exec(`UPDATE state_sizes SET size = (SELECT coalesce(sum(length(key) + length(value)), 0) FROM state WHERE script = $1 AND profile = $2)
		WHERE script = $1 AND profile = $2`, s.Script, s.key())
	return err
}
