// Package history records runs as they go, and reads them back. Rows, logs,
// steps and the journal are streams that are stored at every heartbeat, so a
// run that is killed keeps all but its last moments.
package history

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"glovebox/internal/runs/sandbox"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety/confine"
)

const (
	// Heartbeat is how often a running run is stored, and so how soon it hears of a cancellation.
	Heartbeat = 500 * time.Millisecond
	// firstHeartbeat lets a quick run be stored in one transaction.
	firstHeartbeat = 25 * time.Millisecond
	// MaxRowBytes bounds the rows that are kept of one run.
	MaxRowBytes = 256 << 20

	partSize      = 256 << 10
	bufferSize    = partSize + partSize/8
	partsPerWrite = 4
	maxUnstored   = 16 // parts, past which a guest's rows wait for the database
	writeTimeout  = time.Minute
)

// Options say how a run is kept.
type Options struct {
	Keep       store.Retention
	MaxJournal int
	Redact     func([]byte) []byte
	// MaskTyped hides what the run has typed.
	MaskTyped func(string) string
	// Mark, if set, returns the mark of all that has been recorded so far.
	Mark func() confine.Mark
	// Stop ends the run, when another process has cancelled it or given it up for dead.
	Stop func(cause error)
	// Ended is part of the transaction that ends the run.
	Ended func(*store.Tx, *store.Run) error
}

// Recording is a run on its way into the database. It is safe for concurrent use.
type Recording struct {
	db      *store.DB
	options Options
	began   time.Time
	initial store.Run // as it started

	writing sync.Mutex // one transaction at a time
	run     store.Run  // guarded by writing

	mu             sync.Mutex
	heartbeatTimer *time.Timer
	tails          map[store.PartKind][]byte // the growing end of each stream
	sealed         []store.Part              // numbered, and not yet known to be stored
	spareBuffers   [][]byte
	failing        bool // the last write did, so nothing waits for the next
	parts          int
	figures        store.Figures
	rowBytes       int
	status         string // once the run has ended
	timeline       timeline
	journal        journal
}

// Start begins to record a running run, which need not be in the database yet.
func Start(db *store.DB, run store.Run, options Options) *Recording {
	r := &Recording{db: db, options: options, began: time.Now(), initial: run, run: run, figures: run.Figures, tails: map[store.PartKind][]byte{}}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.heartbeatTimer = time.AfterFunc(firstHeartbeat, r.heartbeat)
	return r
}

func (r *Recording) heartbeat() {
	_ = r.Flush(nil) // what was not stored waits for the next beat
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.status == "" {
		r.heartbeatTimer.Reset(Heartbeat)
	}
}

// Add keeps a whole part, such as the run's input.
func (r *Recording) Add(parts ...store.Part) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, part := range parts {
		r.figures.Size += int64(len(part.Data))
		r.sealed = append(r.sealed, part)
	}
}

// setTail takes a stream's end after something was appended to it, and seals it once it fills a part. It needs the lock.
func (r *Recording) setTail(kind store.PartKind, data []byte) {
	if r.status != "" {
		return // a call that outlived its run
	}
	r.figures.Size += int64(len(data) - len(r.tails[kind]))
	if len(data) > partSize/16 && len(data) < partSize && cap(data) < bufferSize {
		data = append(r.buffer(), data...) // it is a busy stream, so it need not grow step by step
	}
	r.tails[kind] = data
	if len(data) >= partSize {
		r.seal(kind)
		r.tails[kind] = r.buffer()
		if len(r.sealed)%partsPerWrite == 0 {
			r.heartbeatTimer.Reset(0)
		}
	}
}

// buffer reuses those of stored parts, so that a torrent of rows makes no garbage.
func (r *Recording) buffer() (data []byte) {
	if last := len(r.spareBuffers) - 1; last >= 0 {
		data = r.spareBuffers[last]
		r.spareBuffers = r.spareBuffers[:last]
		return data
	}
	return make([]byte, 0, bufferSize)
}

// seal makes a stream's end a numbered part, which the next write stores. It needs the lock.
func (r *Recording) seal(kind store.PartKind) {
	r.parts++
	r.sealed = append(r.sealed, store.Part{Kind: kind, N: r.parts, Data: r.tails[kind]})
	delete(r.tails, kind)
}

// keepRow reports false once the run has more rows than are kept.
func (r *Recording) keepRow(kind store.PartKind, row json.RawMessage) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.sealed) >= maxUnstored && !r.failing {
		r.mu.Unlock()
		_ = r.Flush(nil) // what was not stored waits for the next beat
		r.mu.Lock()
	}
	if r.status != "" {
		return true
	}
	if r.rowBytes += len(row) + 1; r.rowBytes > MaxRowBytes {
		return false
	}
	r.figures.RowCount++
	r.setTail(kind, append(append(r.tails[kind], row...), '\n'))
	return true
}

// Log keeps a log line.
func (r *Recording) Log(line string) {
	if r.db == nil {
		return
	}
	line = r.maskMessage(line)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.appendJSON(store.LogsPart, line)
}

func (r *Recording) appendJSON(kind store.PartKind, value any) {
	encoded, _ := json.Marshal(value) // plain values of our own
	r.setTail(kind, append(append(r.tails[kind], encoded...), '\n'))
}

// Progress notes how far the run has come.
func (r *Recording) Progress(done, total int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.figures.Done = done
	r.figures.Total = total
}

// Figures returns the run's figures as they stand.
func (r *Recording) Figures() store.Figures {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.status == "" {
		r.figures.DurationMS = float64(time.Since(r.began).Milliseconds())
	}
	r.updateMark()
	return r.figures
}

// updateMark needs the lock.
func (r *Recording) updateMark() {
	if r.options.Mark != nil {
		r.figures.Mark = r.options.Mark()
	}
}

// Summary returns the run as it stands. It is running until its end is stored.
func (r *Recording) Summary() *store.Run {
	run := r.initial
	run.Figures = r.Figures()
	run.Error = nil
	run.Health = ""
	return &run
}

// Discard drops a run that never started.
func (r *Recording) Discard() {
	r.End(Outcome{Report: *sandbox.Failed(context.Canceled)})
}

// Discarded returns a recording that keeps nothing.
func Discarded() *Recording {
	return &Recording{run: store.Run{Status: store.Cancelled}, status: store.Cancelled}
}

// Persist flushes until that succeeds, or ctx ends.
func (r *Recording) Persist(ctx context.Context) {
	for ticks := time.Tick(Heartbeat); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			if r.Flush(nil) == nil {
				return
			}
		}
	}
}

// End notes how the run ended. The next Flush that succeeds makes it final.
func (r *Recording) End(outcome Outcome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.status != "" {
		return
	}
	r.heartbeatTimer.Stop()
	outcome = r.maskOutcome(outcome)
	outcome.Rows = nil
	outcome.Logs = nil // they are streams
	outcome.Unreplayable = r.journal.dropped
	outcome.StepsLeftOut = r.timeline.leftOut
	if r.rowBytes > MaxRowBytes {
		note := fmt.Sprintf(rowsLeftOut+"%d rows, which fill %d MiB", r.figures.RowCount, MaxRowBytes>>20)
		outcome.Incomplete = append(slices.Clone(outcome.Incomplete), note)
	}
	r.setTail(store.OutcomePart, outcome.encode())
	r.figures.Fuel = int64(outcome.FuelUsed)
	r.figures.DurationMS = outcome.DurationMS
	r.figures.Error = shortenError(outcome.Error)
	r.figures.Health = string(outcome.Health.Status)
	r.status = string(outcome.Status)
}

// shortenError keeps an error small enough for a list of runs. The outcome has all of it.
func shortenError(err *fault.Error) *fault.Error {
	if err == nil {
		return nil
	}
	return fault.New(err.Code, "%.1000s", err.Message).Try("%.500s", err.Next)
}

// ErrGivenUp stops a run that another process has marked as interrupted.
var ErrGivenUp = fault.New(fault.Cancelled, "the run was out of touch with the database for so long that it was marked as interrupted").
	Try("Start it again if it is still needed.")

// Flush stores all that has been recorded. If also is not nil it runs in the
// same transaction, so that no state is ever ahead of the rows emitted before it.
func (r *Recording) Flush(also func(*store.Tx) error) error {
	r.writing.Lock()
	defer r.writing.Unlock()
	if r.run.Ended() {
		if also != nil {
			return ErrGivenUp
		}
		return nil
	}
	r.Figures() // brings the duration up to date
	r.mu.Lock()
	for _, kind := range slices.Sorted(maps.Keys(r.tails)) {
		if len(r.tails[kind]) > 0 {
			r.seal(kind)
		}
	}
	r.updateMark()
	batch := batch{run: r.run, parts: r.sealed, figures: r.figures, status: r.status}
	r.mu.Unlock()

	// Not the run's context: a cancelled run is recorded too.
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	err := r.db.Write(ctx, func(tx *store.Tx) error { return batch.write(tx, r.options, also) })
	r.noteWrite(batch.parts, err)
	if err != nil {
		return err
	}
	r.run = batch.run
	switch {
	case batch.givenUp:
		r.run.Status = store.Interrupted
		r.options.Stop(ErrGivenUp)
		if also != nil {
			return ErrGivenUp
		}
	case r.run.Cancelling:
		r.options.Stop(context.Canceled)
	}
	return nil
}

// noteWrite forgets the parts that a write has stored, and keeps their buffers.
func (r *Recording) noteWrite(parts []store.Part, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failing = err != nil; r.failing {
		return
	}
	for _, part := range parts {
		isStream := part.Kind == store.RowsPart || part.Kind == store.JournalPart || part.Kind == store.StepsPart || part.Kind == store.PagesPart
		if isStream && cap(part.Data) == bufferSize && len(r.spareBuffers) < maxUnstored {
			r.spareBuffers = append(r.spareBuffers, part.Data[:0])
		}
	}
	r.sealed = slices.Clone(r.sealed[len(parts):])
}

// batch is what one transaction stores.
type batch struct {
	run     store.Run
	parts   []store.Part
	figures store.Figures
	status  string

	givenUp bool
}

func (b *batch) write(tx *store.Tx, options Options, also func(*store.Tx) error) (err error) {
	if b.run.Seq == 0 {
		if err := tx.InsertRun(&b.run); err != nil {
			return err
		}
	}
	var running bool
	if running, b.run.Cancelling, err = tx.Heartbeat(b.run.Seq, b.figures); !running {
		b.givenUp = true
		return err
	}
	if err := tx.AddParts(b.run.Seq, b.parts); err != nil {
		return err
	}
	if slices.ContainsFunc(b.parts, func(part store.Part) bool { return part.Kind == store.NoJournalPart }) {
		if err := cmp.Or(tx.DropParts(b.run.Seq, store.JournalPart), tx.DropParts(b.run.Seq, store.PagesPart)); err != nil {
			return err
		}
	}
	if also != nil {
		if err := also(tx); err != nil {
			return err
		}
	}
	if b.status == "" {
		return nil
	}
	if err := tx.EndRun(&b.run, b.status); err != nil {
		return err
	}
	if err := options.Ended(tx, &b.run); err != nil {
		return err
	}
	return tx.Prune(&b.run, options.Keep)
}
