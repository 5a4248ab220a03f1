package api

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"time"

	"glovebox/hostfuncs"
	"glovebox/internal/approvals"
	"glovebox/internal/base/pause"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

const (
	keyHeader      = "Idempotency-Key"
	repeatedHeader = "Idempotent-Replayed"

	maxKeyBytes  = 255
	maxKeptBytes = 64 << 10 // of an answer
	repeatPoll   = 100 * time.Millisecond
)

// maxRepeatWait is how long a repeat waits for the first call's answer: longer than run_code waits for its run.
var maxRepeatWait = 50 * time.Second

var errServerStopped = fault.New(fault.Cancelled, "the server stopped during the call; what it had done by then stays done").
	Try("See in list_runs, or on the site, what it did before you call again with a new key.")

// performOnce performs the call unless its client has already used the key, on any
// server of the database. Then it gives the first call's answer.
func (c call) performOnce(ctx context.Context, key string) (answer, error) {
	if key == "" || len(key) > maxKeyBytes {
		return answer{}, fault.New(fault.Invalid, "%s: got %d bytes, want from 1 to %d", keyHeader, len(key), maxKeyBytes).Try("Use a UUID.")
	}
	c.api.keyedCalls.RLock()
	defer c.api.keyedCalls.RUnlock()
	db := c.api.Glovebox.Parts().DB
	name := store.CallKey{Profile: c.api.Glovebox.Profile().Name, Owner: c.caller.Client, Key: key}
	request := c.digest()
	for deadline := time.Now().Add(maxRepeatWait); time.Now().Before(deadline); {
		earlier, err := db.ClaimCall(ctx, name, request)
		switch {
		case err != nil:
			return answer{}, err
		case earlier == nil:
			// A client that loses its connection will repeat the call, so the work goes on.
			return c.performAndKeep(c.api.Life, name), nil
		case !bytes.Equal(earlier.Request, request):
			return answer{}, fault.New(fault.Invalid, "the %s %.60q was used for another operation or other arguments", keyHeader, key).
				Try("Give each call a key of its own, and the same one only to its repeats.")
		case earlier.Status != 0:
			return c.repeat(ctx, earlier)
		}
		if err := pause.For(ctx, repeatPoll); err != nil {
			return answer{}, err
		}
	}
	return answer{}, c.stillGoing()
}

func (c call) stillGoing() error {
	next := "Repeat it later. If this lasts, see in list_runs what it did before you use a new key."
	if held, _ := c.api.Glovebox.Parts().Approvals.Held(c.caller.Client); len(held) > 0 {
		next = approvals.Advice(held) + " Repeat the call later, with the same key."
	}
	return fault.New(fault.Busy, "the first call with this %s has no answer: it is still going, or its server was killed", keyHeader).Try("%s", next)
}

// digest is the same for arguments that differ only in spacing and in the order of their members.
func (c call) digest() []byte {
	args := c.args
	decoder := json.NewDecoder(bytes.NewReader(args))
	decoder.UseNumber()
	var decoded any
	if json.Valid(args) && decoder.Decode(&decoded) == nil {
		args = plainjson.Must(decoded)
	}
	digest := sha256.Sum256(append(plainjson.Must(c.operation), args...))
	return digest[:]
}

// performAndKeep leaves the key claimed if it cannot store the answer, so the call is never performed twice.
func (c call) performAndKeep(ctx context.Context, name store.CallKey) answer {
	parts := c.api.Glovebox.Parts()
	data := parts.Dispatcher.CallForData(ctx, c.caller, c.operation, c.args)
	if data.Failure != nil && data.RunID == "" && ctx.Err() != nil {
		data = hostfuncs.Data{Failure: errServerStopped}
	}
	ctx = context.WithoutCancel(ctx)
	given := answerOf(data)
	kept := store.KeyedCall{Status: given.status, RunID: data.RunID}
	if len(given.body) <= maxKeptBytes {
		kept.Body = given.body
	}
	var err error
	if turnedAway := fault.Is(data.Err(), fault.Throttled) || fault.Is(data.Err(), fault.Busy); turnedAway && data.RunID == "" {
		err = parts.DB.ReleaseCall(ctx, name)
	} else {
		err = parts.DB.AnswerCall(ctx, name, kept)
	}
	if err != nil {
		parts.Log.Error().Err(err).Str("operation", c.operation).Msg("cannot keep the answer to a call with an idempotency key")
	}
	return given
}

// repeat gives a kept answer. One that was too long to keep is read from its run's record.
func (c call) repeat(ctx context.Context, earlier *store.KeyedCall) (answer, error) {
	again := answer{status: earlier.Status, body: earlier.Body, repeated: true}
	if again.body != nil {
		return again, nil
	}
	if earlier.RunID == "" {
		return answer{}, fault.New(fault.TooLarge, "the first call with this %s was answered with the status %d, and that answer was too long to keep", keyHeader, earlier.Status).
			Try("Use a new key if the call may be performed again.")
	}
	report := c.api.Glovebox.Parts().Dispatcher.CallForData(ctx, c.caller, "get_run_report", plainjson.Must(map[string]string{"run_id": earlier.RunID}))
	again.body = report.JSON
	return again, report.Err()
}
