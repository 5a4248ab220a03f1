package approvals

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"glovebox/internal/base/clip"
	"glovebox/internal/base/pause"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety/redact"
	"glovebox/safety/writes"
)

const (
	maxShown    = 5  // of one line's writes that a person has before them; the session's gate bounds those behind
	maxRefusals = 10 // in a row, after which a run's writes are refused without asking
	// withdrawnFor is how long a write that was withdrawn keeps its place, so that a page cannot ask in a tight loop.
	withdrawnFor = 10 * time.Second

	maxBody        = 1 << 20 // bytes that are kept
	maxAddress     = 32 << 10
	pictureTimeout = 3 * time.Second
)

// Asker is the [writes.Judge] that asks a person, for one run or for one session of an
// agent. Set its fields before its first use; it is then safe for concurrent use.
type Asker struct {
	Desk *Desk
	// Script, if set, says whose code the writes are.
	Script func() Script

	line   Line
	waited pause.Stopwatch
}

// Waited is how long its writes have waited for a person.
func (a *Asker) Waited() time.Duration { return a.waited.Total() }

// Judge sends a write that a person allows.
func (a *Asker) Judge(ctx context.Context, w *writes.Write) writes.Answer {
	defer a.waited.Start()()
	q := Question{Request: RequestOf(w), Line: &a.line}
	if a.Script != nil {
		q.Script = a.Script()
	}
	if w.Picture != nil {
		q.Picture = func(ctx context.Context) []byte {
			ctx, cancel := context.WithTimeout(ctx, pictureTimeout)
			defer cancel()
			picture, _ := w.Picture(ctx) // the person can answer without one
			return picture
		}
	}
	if err := a.Desk.Ask(ctx, q); err != nil {
		return writes.Answer{Refusal: err}
	}
	return writes.Answer{Action: writes.Send}
}

// RequestOf masks a write. It does so at every permission level, since a request is stored and is sent to the webhook.
func RequestOf(w *writes.Write) Request {
	// Redacting comes before cutting, since a secret that was cut in two would not be found.
	mask := func(text string) string { return redact.MaskCredentials(clip.Marked(w.Owner.Redact(text), maxAddress)) }
	body := w.Owner.Redact(string(w.Body))
	r := Request{
		Profile: w.Owner.Profile, Client: w.Owner.Client, Session: w.Owner.Session, Run: w.Owner.RunID,
		Step: mask(w.Owner.Step), Page: mask(w.Page), Method: w.Method, URL: mask(w.URL), Kind: w.Owner.Redact(w.Kind()),
		ContentType: mask(w.ContentType()), BodySize: len(w.Body),
		Body: redact.MaskCredentials(redact.MaskFields(clip.Head(body, maxBody))),
	}
	switch {
	case w.Source == writes.FromSocket:
		r.Unseen = "a connection's messages cannot be shown, and allowing it allows them all"
	case w.Partial:
		r.Unseen = "it also sends a file or a stream, which cannot be shown"
	case len(body) > maxBody:
		r.Unseen = "only the first MiB of the body can be shown"
	}
	if w.Source == writes.FromFetch {
		r.Step = "fetch" // several may be under way
	}
	return r
}

// Line bounds what one asker can put before a person. The zero value is ready, and it is safe for concurrent use.
type Line struct {
	once     sync.Once
	shown    chan struct{}
	refusals atomic.Int32 // since the last write that was allowed
}

var errAskedEnough = fault.New(fault.Denied, "the run's last %d writes were not approved, so it asks no more", maxRefusals).Try("Ask the person what they want.")

// enter waits for a write's turn to be shown. The write must then leave.
func (l *Line) enter(ctx context.Context, r Request) error {
	l.once.Do(func() { l.shown = make(chan struct{}, maxShown) })
	select {
	case l.shown <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	// An agent's session lasts, and its page's own timers must not use up its turns.
	if r.Run != "" && l.refusals.Load() >= maxRefusals {
		<-l.shown
		return errAskedEnough
	}
	return nil
}

func (l *Line) leave(status Status) {
	if status == AllowOnce || status == AllowKind {
		l.refusals.Store(0)
	} else {
		l.refusals.Add(1)
	}
	if status == store.Withdrawn {
		time.AfterFunc(withdrawnFor, func() { <-l.shown })
	} else {
		<-l.shown
	}
}
