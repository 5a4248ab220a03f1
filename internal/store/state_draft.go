package store

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"
)

// StateDraft is a copy of one script's state that is changed in memory only. It has the
// methods and the limits of the stored one, and is safe for concurrent use.
type StateDraft struct {
	mu     sync.Mutex
	values map[string]json.RawMessage
	size   int64
}

// DraftState copies a state as it stands.
func (db *DB) DraftState(ctx context.Context, s State) (*StateDraft, error) {
	entries, err := db.ListState(ctx, s, "")
	d := &StateDraft{values: map[string]json.RawMessage{}}
	for _, entry := range entries {
		d.put(entry.Key, entry.Value)
	}
	return d, err
}

// GetState returns a key's value, or nil.
func (d *StateDraft) GetState(_ context.Context, _ State, key string) (json.RawMessage, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.values[key], nil
}

// ListState returns the entries whose keys start with prefix, in the order of their bytes.
func (d *StateDraft) ListState(_ context.Context, _ State, prefix string) (entries []StateEntry, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(d.values)) {
		if strings.HasPrefix(key, prefix) {
			entries = append(entries, StateEntry{key, d.values[key]})
		}
	}
	return entries, nil
}

// SetState is [Tx.SetState].
func (d *StateDraft) SetState(s State, key string, value json.RawMessage, limit int64) error {
	if err := checkStateKey(key); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if size := d.size + entrySize(key, value) - entrySize(key, d.values[key]); size > limit && size > d.size {
		return stateTooLarge(s, size, limit)
	}
	d.put(key, slices.Clone(value))
	return nil
}

// ClearState deletes the entries whose keys start with prefix.
func (d *StateDraft) ClearState(_ State, prefix string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for key := range d.values {
		if strings.HasPrefix(key, prefix) {
			d.put(key, nil)
		}
	}
	return nil
}

func (d *StateDraft) put(key string, value json.RawMessage) {
	d.size += entrySize(key, value) - entrySize(key, d.values[key])
	d.values[key] = value
	if value == nil {
		delete(d.values, key)
	}
}

func entrySize(key string, value json.RawMessage) int64 {
	if value == nil {
		return 0
	}
	return int64(len(key) + len(value))
}
