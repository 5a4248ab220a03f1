package runs

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"glovebox/configs"
	"glovebox/guests"
	"glovebox/internal/runs/history"
	"glovebox/internal/runs/jobs"
	"glovebox/internal/runs/sandbox"
	"glovebox/internal/scripts"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/confine"
)

// queueClient holds the sessions of queued runs that no HTTP client owns.
const queueClient = "queue"

// Requester is who asks for runs, or asks after them.
type Requester struct {
	Client      string
	Profile     *configs.Profile
	Operator    bool // a command or the dashboard, which may name a run of any profile
	AllProfiles bool // its lists have every profile's runs and schedules
	Guest       bool // a running script
	// Narrow, if set, hears the mark of each run that the requester is given.
	Narrow func(confine.Mark)
}

// give comes before the requester has a run.
func (r Requester) give(run *store.Run) {
	if r.Narrow != nil {
		r.Narrow(run.Mark)
	}
}

// owner is who alone may see the requester's runs and schedules.
func (r Requester) owner() string { return store.OwnerOf(r.Client) }

// scope returns the profile and the owner whose work the requester may list. Empty means any.
func (r Requester) scope() (profile, owner string) {
	if r.AllProfiles {
		return "", ""
	}
	return r.Profile.Name, r.owner()
}

// Queue stores runs for any worker of their profile, and offers an executor as
// such a worker. It is safe for concurrent use.
type Queue struct {
	parts    *Parts
	executor *Executor
}

// NewQueue returns the queue of an executor's profile.
func NewQueue(executor *Executor) *Queue {
	return &Queue{parts: executor.parts, executor: executor}
}

// Name names the queue of the work that is asked for here.
func (q *Queue) Name() string { return q.parts.queueName() }

// Add stores a job as a queued run. Unless the operator asks, this process then serves the
// queue. For the operator, advice says what to start if nothing else does.
func (q *Queue) Add(ctx context.Context, by Requester, job Job) (_ *store.Run, advice string, _ error) {
	meta, err := q.check(ctx, by.Profile.Policy, job)
	if err != nil {
		return nil, "", err
	}
	if !by.Operator { // a command exits at once, so it leaves the run to a worker
		if err := q.serveHere(ctx); err != nil {
			return nil, "", err
		}
	}
	run := &store.Run{Profile: by.Profile.Name, Queue: q.Name(), Owner: by.owner(), Repeatable: meta.Repeatable}
	if err := q.parts.Jobs.Add(ctx, by.Profile.Library.RunsPerDay, jobs.Entry{Run: run, Request: job.stored()}); err != nil {
		return nil, "", err
	}
	if by.Operator {
		if attended, err := q.parts.Jobs.Attended(ctx, run.Queue); err == nil && !attended {
			advice = adviseWorker("execute", run.Profile, run.Queue)
		}
	}
	return run, advice, nil
}

// adviseWorker says what to start for a queue that nothing serves.
func adviseWorker(verb, profile, queue string) string {
	advice := fmt.Sprintf("Nothing is running that will %s it. Start `glovebox serve` or `glovebox worker`, with a config that has the profile %q", verb, profile)
	if queue != profile {
		advice += ", and with the same --config, flags and GLOVEBOX_ settings as here"
	}
	return advice + "."
}

// check refuses now what can be known to fail later, short of a slow build.
func (q *Queue) check(ctx context.Context, policy *safety.Policy, job Job) (meta guests.Meta, err error) {
	if err := cmp.Or(scripts.RefuseSecret(policy, "input", job.Input), scripts.RefuseSecret(policy, "code", job.Source.Code)); err != nil {
		return meta, err
	}
	switch {
	case job.Script != nil:
		meta, err = guests.ParseMeta(job.Script.Meta)
	case job.Source.Language == "go":
		_, err = job.Source.Text()
	case job.Source.Language != "wasm":
		built, err := q.executor.build(ctx, job)
		return built.meta, err
	}
	if err == nil {
		_, err = q.executor.checkInput(ctx, meta, job.Input)
	}
	return meta, err
}

// Service is the offer to execute the runs of a named queue, for as long as the profile
// in force has that queue. A concurrency of 0 leaves half of the sessions to other callers.
func (q *Queue) Service(name string, concurrency int) jobs.Service {
	half := min(max(1, q.parts.Profile().Sessions/2), sandbox.MaxConcurrent/2)
	return jobs.Service{
		Queue:       name,
		Concurrency: cmp.Or(concurrency, half),
		Allowed: func() bool {
			own, plain := q.parts.Profile().Queues(q.parts.DB.Shared())
			return name == own || name == plain
		},
		Execute: q.executeClaimed,
		Notify:  q.notifyWebhook,
	}
}

func (q *Queue) serveHere(ctx context.Context) error {
	return q.parts.Jobs.Serve(ctx, q.Service(q.Name(), 0))
}

// adopt has a server take up the queued runs that an earlier one left, when an agent asks after one.
func (q *Queue) adopt(ctx context.Context, by Requester, run *store.Run) error {
	if by.Operator || by.Guest || run.Status != store.Queued || run.Queue != q.Name() {
		return nil
	}
	return q.serveHere(ctx)
}

func (q *Queue) executeClaimed(ctx context.Context, row *store.Run) {
	request, unreadable := q.readRequest(ctx, row)
	job := Job{
		Source: request.Source, Script: request.Script, Input: request.Input, Limits: request.Limits, DryRun: request.DryRun,
		claim: &claim{row: row, working: ctx}, detached: true,
	}
	run, err := q.executor.begin(ctx, cmp.Or(row.Owner, queueClient), job)
	if err != nil {
		return // the process is stopping, and the next sweep finds the run
	}
	defer q.executor.live.remove(run)
	if unreadable != nil {
		run.Stop(unreadable) // it is executed all the same, so that its record says why it failed
	}
	q.executor.execute(run)
}

// readRequest waits out a restart of the database. If that outlasts the lease, the run reads as interrupted.
func (q *Queue) readRequest(ctx context.Context, row *store.Run) (history.Request, error) {
	deadline := time.Now().Add(q.parts.Jobs.Lease)
	for {
		request, err := history.Record{Run: row, DB: q.parts.DB}.Request(ctx)
		if !fault.Is(err, fault.Internal) || !time.Now().Before(deadline) {
			return request, err
		}
		time.Sleep(history.Heartbeat)
	}
}
