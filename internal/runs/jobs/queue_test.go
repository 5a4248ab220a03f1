package jobs

import (
	"bytes"
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"github.com/rs/zerolog"

	"glovebox/internal/runs/history"
	"glovebox/internal/store"
	"glovebox/internal/store/storetest"
)

func TestMain(m *testing.M) {
	defer storetest.Stop()
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// process opens the queue as one more process would.
func process(t *testing.T, dir, url string) *Queue {
	q := New(store.New(dir, url), zerolog.Nop())
	t.Cleanup(func() {
		q.Close(0)
		q.db.Close()
	})
	return q
}

func allRuns(t *testing.T, q *Queue) []store.Run {
	runs, err := q.db.Runs(t.Context(), store.RunFilter{Limit: 100})
	must(t, err)
	return runs
}

func TestAScheduleCatchesUpOnceAndNeverOverlaps(t *testing.T) {
	t.Parallel()
	storetest.OnBoth(t, func(t *testing.T, url string) {
		ctx := t.Context()
		dir := t.TempDir()
		queues := []*Queue{process(t, dir, url), process(t, dir, url), process(t, dir, url)}
		q := queues[0]
		noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
		_, err := q.db.SaveScript(ctx, &store.Script{Name: "s", Language: "js", Meta: []byte("{}"), Code: []byte("1")})
		must(t, err)
		must(t, q.db.AddSchedule(ctx, &store.Schedule{Profile: "p", Queue: "p", Name: "hourly", Script: "s", Version: 1, Cron: "@hourly", Timezone: "UTC", NextAt: noon}))
		fire := func(after time.Duration, runs, skipped int) {
			t.Helper()
			var all sync.WaitGroup
			for _, q := range queues {
				all.Go(func() {
					if err := q.Fire(ctx, "p", noon.Add(after)); err != nil {
						t.Error(err)
					}
				})
			}
			all.Wait()
			schedules, err := q.db.Schedules(ctx, "", "")
			must(t, err)
			next := noon.Add(after).Truncate(time.Hour).Add(time.Hour)
			if got := schedules[0]; len(allRuns(t, q)) != runs || got.Skipped != skipped || !got.NextAt.Equal(next) {
				t.Fatalf("after %v: got %d runs and %+v, want %d runs, %d skipped and %v next", after, len(allRuns(t, q)), got, runs, skipped, next)
			}
		}
		fire(-time.Second, 0, 0)
		fire(50*time.Hour+time.Minute, 1, 0)
		fire(51*time.Hour, 1, 1)
		must(t, q.db.CancelRun(ctx, &allRuns(t, q)[0]))
		fire(51*time.Hour+time.Minute, 1, 1)
		fire(52*time.Hour, 2, 1)
	})
}

func TestASweepSparesTheLivingAndBoundsRetries(t *testing.T) {
	t.Parallel()
	storetest.OnBoth(t, func(t *testing.T, url string) {
		ctx := t.Context()
		q := process(t, t.TempDir(), url)
		runs := map[string]*store.Run{
			"alive": {Attempt: 1}, "dead": {Attempt: 1}, "repeatable": {Attempt: 1, Repeatable: true},
			"worn out": {Attempt: maxAttempts, Repeatable: true}, "cancelled": {Attempt: 1, Repeatable: true},
		}
		for id, run := range runs {
			run.ID = id
			run.Status = store.Running
			must(t, q.db.Write(ctx, func(tx *store.Tx) error { return tx.InsertRun(run) }))
		}
		must(t, q.db.CancelRun(ctx, runs["cancelled"]))
		// All look silent, as after an outage, and one shows life in its grace.
		q.Lease = -time.Hour
		alive := history.Start(q.db, *runs["alive"], history.Options{Redact: bytes.Clone, MaskTyped: strings.Clone, Stop: func(err error) { t.Error(err) }})
		defer alive.Discard()
		must(t, q.Sweep(ctx))

		for _, run := range allRuns(t, q) {
			want := map[string]string{"alive": store.Running, "dead": store.Interrupted, "repeatable": store.Interrupted, "worn out": store.Interrupted, "cancelled": store.Interrupted}[run.ID]
			if run.RetryOf == "repeatable" {
				want = store.Queued
			}
			if run.Status != want || (run.RetriedAs != "") != (run.ID == "repeatable") {
				t.Errorf("got %+v, want it %s", run, want)
			}
		}
	})
}

// abandonJobs fetches count jobs of the queue "p" and does nothing with them, as a worker that then dies would.
func abandonJobs(t *testing.T, q *Queue, count int) {
	fetched := make(chan struct{})
	release := make(chan struct{})
	hang := func() error {
		fetched <- struct{}{}
		<-release
		return nil
	}
	handlers := river.NewWorkers()
	river.AddWorker(handlers, river.WorkFunc(func(context.Context, *river.Job[runJob]) error { return hang() }))
	river.AddWorker(handlers, river.WorkFunc(func(context.Context, *river.Job[notifyJob]) error { return hang() }))
	client, err := q.river.newClient("dead", handlers, map[string]river.QueueConfig{riverQueue("p"): {MaxWorkers: count}})
	must(t, err)
	must(t, client.Start(context.Background()))
	t.Cleanup(func() {
		close(release)
		must(t, client.Stop(context.Background()))
	})
	for range count {
		<-fetched
	}
}

func TestAJobThatADeadWorkerFetchedIsOfferedAgain(t *testing.T) {
	t.Parallel()
	storetest.OnBoth(t, func(t *testing.T, url string) {
		ctx := t.Context()
		dir := t.TempDir()
		dead := process(t, dir, url)
		run := &store.Run{Queue: "p"}
		must(t, dead.Add(ctx, 0, Entry{Run: run}))
		must(t, dead.db.Write(ctx, func(tx *store.Tx) error { return dead.river.insertNotifyJob(ctx, tx, run, Rows) }))
		abandonJobs(t, dead, 2)

		done := make(chan string, 10)
		q := process(t, dir, url)
		q.Lease = 100 * time.Millisecond
		must(t, q.Serve(ctx, Service{
			Queue: "p", Concurrency: 1, Allowed: func() bool { return true },
			Execute: func(_ context.Context, run *store.Run) { done <- "executed " + run.ID },
			Notify: func(_ context.Context, run *store.Run, _ Event) error {
				done <- "notified " + run.ID
				return nil
			},
		}))
		missing := map[string]bool{"executed " + run.ID: true, "notified " + run.ID: true}
		for len(missing) > 0 {
			select {
			case event := <-done:
				delete(missing, event)
			case <-time.After(time.Minute):
				t.Fatalf("still waiting for %v", missing)
			}
		}
	})
}

func TestOnlyOneWorkerReplacesAJob(t *testing.T) {
	t.Parallel()
	storetest.OnBoth(t, func(t *testing.T, url string) {
		ctx := t.Context()
		dir := t.TempDir()
		dead := process(t, dir, url)
		must(t, dead.Add(ctx, 0, Entry{Run: &store.Run{Queue: "p"}}))
		abandonJobs(t, dead, 1)
		list := func() []*rivertype.JobRow {
			listed, err := dead.river.inserter.JobList(ctx, river.NewJobListParams())
			must(t, err)
			return listed.Jobs
		}
		original := list()[0]

		var all sync.WaitGroup
		for range 4 {
			q := process(t, dir, url)
			must(t, q.open(ctx))
			all.Go(func() {
				if err := q.db.Write(ctx, func(tx *store.Tx) error { return q.river.replaceJob(ctx, tx, original.ID) }); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()

		jobs := list()
		if len(jobs) != 2 {
			t.Fatalf("got %d jobs, want the original and one replacement", len(jobs))
		}
		got := jobs[1]
		if got.Kind != original.Kind || got.Queue != original.Queue || got.Priority != original.Priority || !bytes.Equal(got.EncodedArgs, original.EncodedArgs) {
			t.Errorf("got %+v, want a copy of %+v", got, original)
		}
	})
}

func TestARunQueuedInTheWorkersProcessNeedsNoPoll(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	q := process(t, t.TempDir(), "")
	must(t, q.open(ctx))
	q.river.poll = time.Hour
	executed := make(chan struct{}, 1)
	must(t, q.Serve(ctx, Service{
		Queue: "p", Concurrency: 4, Allowed: func() bool { return true },
		Execute: func(context.Context, *store.Run) { executed <- struct{}{} },
	}))
	for i := range 3 { // a worker that starts looks once by itself
		must(t, q.Add(ctx, 0, Entry{Run: &store.Run{Profile: "p", Queue: "p"}}))
		select {
		case <-executed:
		case <-time.After(time.Minute):
			t.Fatalf("run %d was not executed", i)
		}
	}
}
