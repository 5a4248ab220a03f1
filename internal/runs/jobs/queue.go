// Package jobs executes runs in the background: it queues them, fires
// schedules, and notices runs whose process has gone.
//
// River delivers jobs, and a job only names a run. To execute the run, a worker
// must claim its row in the store, which one worker alone can do. So a job may
// be delivered twice, and its run still executes once.
package jobs

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"glovebox/internal/runs/history"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

const maxAttempts = 5 // of a repeatable run

// Queue is one process's access to the queue that all processes of a database
// share. It opens nothing until it is used, and is safe for concurrent use.
type Queue struct {
	// Name identifies this process in runs and in the list of workers.
	Name string
	// Lease is how long a run may go without a heartbeat before it is taken for dead.
	Lease time.Duration

	db       *store.DB
	log      zerolog.Logger
	capacity capacity

	mu     sync.Mutex
	river  *riverConn // set once, by open
	worker *worker    // nil until Serve
	closed bool
}

// New returns the queue in db.
func New(db *store.DB, log zerolog.Logger) *Queue {
	host, _ := os.Hostname()
	name := fmt.Sprintf("%.60s-%d-%s", host, os.Getpid(), strings.ToLower(rand.Text()[:4]))
	return &Queue{Name: name, Lease: 10 * time.Second, db: db, log: log}
}

// open connects River. It must come before any transaction that inserts a job,
// because it writes too, and SQLite has one writer.
func (q *Queue) open(ctx context.Context) (err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.river == nil {
		q.river, err = connectRiver(ctx, q.db, q.log)
	}
	return q.db.Explain(err)
}

// Entry is a run to be queued: who asks, and for what.
type Entry struct {
	Run     *store.Run
	Request history.Request
}

// Add stores runs as queued, all or none. Once it returns, none can be lost.
func (q *Queue) Add(ctx context.Context, runsPerDay int, entries ...Entry) error {
	if err := q.open(ctx); err != nil {
		return err
	}
	if err := q.capacity.reserve(ctx, q.db, len(entries)); err != nil {
		return err
	}
	err := q.db.Write(ctx, func(tx *store.Tx) error {
		for _, entry := range entries {
			if err := tx.CountDailyRun(entry.Run.Profile, runsPerDay, time.Now()); err != nil {
				return err
			}
			if err := q.insert(ctx, tx, entry); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, entry := range entries {
		q.river.doorbell.ring(entry.Run.Queue)
	}
	return nil
}

// insert stores a run, its request and its job.
func (q *Queue) insert(ctx context.Context, tx *store.Tx, entry Entry) error {
	run := entry.Run
	run.ID = store.NewRunID()
	run.Status = store.Queued
	run.Attempt = 1
	run.CreatedAt = time.Now()
	parts := entry.Request.Describe(run)
	for _, part := range parts {
		run.Size += int64(len(part.Data))
	}
	if err := tx.InsertRun(run); err != nil {
		return err
	}
	if err := tx.AddParts(run.Seq, parts); err != nil {
		return err
	}
	return q.river.insertRunJob(ctx, tx, run)
}

// Ended queues what follows a run, in the transaction that ends it: another
// attempt, or a message to the webhook. A run that was never queued has neither.
func (q *Queue) Ended(tx *store.Tx, run *store.Run) error {
	ctx := context.Background() // the transaction has its own
	interrupted := run.Status == store.Interrupted
	repeat := interrupted && run.Repeatable && !run.Cancelling && run.Attempt < maxAttempts
	if repeat {
		next, err := tx.RepeatRun(run)
		if err != nil {
			return err
		}
		if err := q.river.insertRunJob(ctx, tx, next); err != nil {
			return err
		}
	}
	if run.Schedule == "" {
		return nil
	}
	event, err := eventOf(tx, run)
	if event == "" || err != nil {
		return err
	}
	return q.river.insertNotifyJob(ctx, tx, run, event)
}

// Serve starts doing the work of queues, until Close. A service for a queue that
// is served already replaces the first only if that one is no longer able.
func (q *Queue) Serve(ctx context.Context, services ...Service) (err error) {
	if err := q.open(ctx); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return fault.ErrShuttingDown
	case q.worker == nil:
		q.worker, err = startWorker(q, services)
	default:
		err = q.worker.add(services)
	}
	return q.db.Explain(err)
}

// Close stops taking runs, waits up to drain for the running ones to end, and interrupts the rest.
func (q *Queue) Close(drain time.Duration) {
	q.mu.Lock()
	worker := q.worker
	conn := q.river
	q.closed = true
	q.worker = nil
	q.mu.Unlock()
	if worker != nil {
		worker.stop(drain)
	}
	if conn != nil {
		conn.close()
	}
}
