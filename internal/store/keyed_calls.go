package store

import (
	"context"
	"time"
)

// keyedCallLife is how long a key stands for its call.
const keyedCallLife = 24 * time.Hour

// CallKey is the name that a client has given a call, so that a repeat is not performed.
type CallKey struct{ Profile, Owner, Key string }

// KeyedCall is what is kept of such a call.
type KeyedCall struct {
	Request []byte // a digest
	Status  int    // 0 until it is answered
	Body    []byte // nil if it was too long to keep
	RunID   string // of the run that it started, if any
}

const whereCallKey = " WHERE profile = $1 AND owner = $2 AND key = $3"

// ClaimCall returns the earlier call of a key. If there is none it returns nil, and
// the caller alone is to perform the call. It also forgets the keys that have expired.
func (db *DB) ClaimCall(ctx context.Context, k CallKey, request []byte) (earlier *KeyedCall, err error) {
	err = db.Write(ctx, func(tx *Tx) error {
		if _, err := tx.exec("DELETE FROM keyed_calls WHERE began_at < "+tx.now+" - $1", keyedCallLife.Milliseconds()); err != nil {
			return err
		}
		claimed, err := tx.exec("INSERT INTO keyed_calls (profile, owner, key, request, began_at) VALUES ($1, $2, $3, $4, "+tx.now+") ON CONFLICT DO NOTHING",
			k.Profile, k.Owner, bytesOf(k.Key), request)
		if claimed || err != nil {
			return err
		}
		earlier = &KeyedCall{Request: request} // it reads as unanswered if it has just been released
		_, err = tx.queryRow([]any{&earlier.Request, &earlier.Status, &earlier.Body, &earlier.RunID},
			"SELECT request, status, body, run FROM keyed_calls"+whereCallKey, k.Profile, k.Owner, bytesOf(k.Key))
		return err
	})
	return earlier, err
}

// AnswerCall keeps the answer to a claimed call.
func (db *DB) AnswerCall(ctx context.Context, k CallKey, answer KeyedCall) error {
	_, err := db.exec(ctx, "UPDATE keyed_calls SET status = $4, body = $5, run = $6"+whereCallKey,
		k.Profile, k.Owner, bytesOf(k.Key), answer.Status, answer.Body, answer.RunID)
	return err
}

// ReleaseCall frees the key of a call that did nothing.
func (db *DB) ReleaseCall(ctx context.Context, k CallKey) error {
	_, err := db.exec(ctx, "DELETE FROM keyed_calls"+whereCallKey, k.Profile, k.Owner, bytesOf(k.Key))
	return err
}
