package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"glovebox/guests"
	"glovebox/internal/runs/history"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

// scheduledQueues lists the queues whose schedules this worker fires.
func (w *worker) scheduledQueues() (queues []string) {
	for _, stored := range w.services.Range {
		if service := stored.(Service); service.Schedules && service.Allowed() {
			queues = append(queues, service.Queue)
		}
	}
	return queues
}

// register lists this worker for Attended, for the length of a lease.
func (w *worker) register(ctx context.Context) {
	if queues := w.scheduledQueues(); len(queues) > 0 {
		_ = w.queue.db.RegisterWorker(ctx, w.queue.Name, queues) // the sweep that follows logs an outage
	}
}

func (w *worker) unregister(ctx context.Context) {
	if len(w.scheduledQueues()) > 0 {
		_ = w.queue.db.RegisterWorker(ctx, w.queue.Name, nil) // or else its lease runs out
	}
}

// Attended reports whether a worker is running that serves a queue and fires its schedules.
func (q *Queue) Attended(ctx context.Context, queue string) (bool, error) {
	workers, err := q.db.Workers(ctx, q.Lease)
	return slices.ContainsFunc(workers, func(w store.Worker) bool { return w.Queue == queue }), err
}

func (w *worker) fireSchedules(ctx context.Context) (err error) {
	for _, queue := range w.scheduledQueues() {
		err = errors.Join(err, w.queue.Fire(ctx, queue, time.Now()))
	}
	return err
}

// Fire queues a run for each schedule of a queue that is due. The next time is
// counted from now, so any number of missed ticks make one run. The tick and
// its run are one transaction: no tick fires twice, and none is lost.
func (q *Queue) Fire(ctx context.Context, queue string, now time.Time) error {
	due, err := q.db.DueSchedules(ctx, queue, now)
	if len(due) == 0 {
		return err
	}
	if err := q.open(ctx); err != nil {
		return err
	}
	for _, schedule := range due {
		err = errors.Join(err, q.fire(ctx, &schedule, now))
	}
	return err
}

func (q *Queue) fire(ctx context.Context, s *store.Schedule, now time.Time) error {
	times, err := ParseCron(s.Cron, s.Timezone)
	if err != nil {
		return err
	}
	entry, err := q.entryOf(ctx, s, s.NextAt)
	if err != nil {
		return err
	}
	return q.db.Write(ctx, func(tx *store.Tx) error {
		if fire, err := tx.AdvanceSchedule(s, times.Next(now)); !fire {
			return err
		}
		return q.insert(ctx, tx, entry)
	})
}

// FireNow queues a run of a schedule out of turn, paused or not. Its next time stays.
func (q *Queue) FireNow(ctx context.Context, s *store.Schedule) (*store.Run, error) {
	if err := q.open(ctx); err != nil {
		return nil, err
	}
	entry, err := q.entryOf(ctx, s, time.Now())
	if err != nil {
		return nil, err
	}
	return entry.Run, q.db.Write(ctx, func(tx *store.Tx) error {
		if err := tx.ReserveSchedule(s); err != nil {
			return err
		}
		return q.insert(ctx, tx, entry)
	})
}

// entryOf is a run of a schedule: under its profile, and with its version and its input.
func (q *Queue) entryOf(ctx context.Context, s *store.Schedule, due time.Time) (Entry, error) {
	script, err := q.db.Script(ctx, s.Script, s.Version, s.Owner)
	if fault.Is(err, fault.NotFound) {
		// The run is queued all the same, so that its failure shows in the history.
		script = &store.Script{ID: -1, Name: s.Script, Version: s.Version}
		err = nil
	}
	if err != nil {
		return Entry{}, err
	}
	meta, err := guests.ParseMeta(script.Meta)
	if err != nil {
		return Entry{}, err
	}
	run := &store.Run{Profile: s.Profile, Queue: s.Queue, Owner: s.Owner, Schedule: s.Name, DueAt: due, Repeatable: meta.Repeatable}
	request := history.Request{Script: script, Source: history.SourceOf(script), Input: s.Input}
	return Entry{Run: run, Request: request}, nil
}
