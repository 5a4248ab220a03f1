// Package audit keeps the log of every action and refusal: one line of JSON for
// each, in a bounded set of files that several processes may share. Secrets and
// credentials are taken out before a line is written.
package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"glovebox/internal/base/clip"
	"glovebox/runtime/fault"
	"glovebox/safety/redact"
)

const (
	// flushDelay is the longest that an entry waits in memory. Batching keeps
	// system calls off the path of a host call.
	flushDelay    = 100 * time.Millisecond
	maxBatchBytes = 256 << 10
	maxFieldBytes = 1000
)

// Entry is one line of the audit log.
type Entry struct {
	Time      time.Time `json:"time"`
	Client    string    `json:"client,omitempty"`
	Profile   string    `json:"profile,omitempty"`
	Session   string    `json:"session,omitempty"`
	Run       string    `json:"run,omitempty"`
	Operation string    `json:"operation"`
	Target    string    `json:"target,omitempty"`  // the URL, element or name acted on; never a typed value
	Outcome   string    `json:"outcome"`           // "ok", or an error's code
	Message   string    `json:"message,omitempty"` // the error's message

	// These are for a decision on a write.
	Approval string `json:"approval,omitempty"` // its id, or that of the grant which covered it
	Decision string `json:"decision,omitempty"`
	By       string `json:"by,omitempty"` // who gave it
}

// Refused reports whether the guard denied or throttled the action.
func (e Entry) Refused() bool {
	return e.Outcome == string(fault.Denied) || e.Outcome == string(fault.Throttled)
}

// A Redactor hides known secrets. A *safety.Policy is one, and so is a *[redact.Redactor].
type Redactor interface {
	RedactString(text string) string
}

// Log appends entries to the files in one folder. It writes them in order and in
// batches, each within 100 ms. It is safe for concurrent use.
type Log struct {
	files   logFiles
	onError func(error)

	mu      sync.Mutex
	pending bytes.Buffer
	encoder *json.Encoder
	timer   *time.Timer
	closed  bool
}

// New returns the log in dir, and touches no file until there is something to write.
// onError is called when entries could not be written. Close the log before exit.
func New(dir string, onError func(error)) *Log {
	l := &Log{files: logFiles{dir: dir, maxBytes: maxFileBytes}, onError: onError}
	l.encoder = json.NewEncoder(&l.pending)
	l.encoder.SetEscapeHTML(false)
	return l
}

// Record logs e at the present time, without secrets or credentials. The outcome
// and message come from err, and are "ok" and empty if it is nil. It returns the entry as it is logged.
func (l *Log) Record(secrets Redactor, e Entry, err error) Entry {
	e.Time = time.Now().UTC()
	e.Outcome = "ok"
	if failure := fault.From(err); failure != nil {
		e.Outcome = string(failure.Code)
		e.Message = failure.Message
	}
	for _, field := range []*string{&e.Session, &e.Operation, &e.Target, &e.Message} {
		*field = Mask(secrets, *field)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.encoder.Encode(&e) // Strings and the present time always encode.
	switch {
	case l.closed || l.pending.Len() >= maxBatchBytes:
		l.report(l.flushLocked())
	case l.timer == nil:
		l.timer = time.AfterFunc(flushDelay, func() { l.report(l.Flush()) })
	}
	return e
}

// Mask returns a text as an entry would hold it: without secrets or credentials, and bounded.
func Mask(secrets Redactor, text string) string {
	// Redacting comes first: a secret that was cut in two would not be found.
	return clip.Marked(redact.MaskForLog(secrets.RedactString(text)), maxFieldBytes)
}

// Flush writes what is waiting.
func (l *Log) Flush() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.flushLocked()
}

// Close writes what is waiting. Any later entry is written at once.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	return l.flushLocked()
}

func (l *Log) flushLocked() error {
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
	if l.pending.Len() == 0 {
		return nil
	}
	defer l.pending.Reset()
	if err := l.files.append(l.pending.Bytes()); err != nil {
		return fmt.Errorf("%d audit entries were not written: %w", bytes.Count(l.pending.Bytes(), []byte("\n")), err)
	}
	return nil
}

func (l *Log) report(err error) {
	if err != nil {
		l.onError(err)
	}
}
