// Package runs has a run's whole life. An [Executor] begins a run, builds and
// executes its guest, records it, delivers its rows and replays it. A [Queue] hands
// runs to workers and tells the webhook, [Schedules] queue them at set times, and an
// [Index] finds them wherever they are.
//
// The package knows no operation. A guest's calls go to a [Host].
package runs

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"glovebox/configs"
	"glovebox/internal/approvals"
	"glovebox/internal/base/pause"
	"glovebox/internal/document/convert"
	"glovebox/internal/presence"
	"glovebox/internal/runs/history"
	"glovebox/internal/runs/jobs"
	"glovebox/internal/runs/sandbox"
	"glovebox/internal/scripts"
	"glovebox/internal/session"
	"glovebox/internal/session/signin"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety/audit"
)

// Report is what a run made and used.
type Report = sandbox.Report

// Host answers guests' calls.
type Host interface {
	// Answer performs one operation for a run, as [runtime.Host] describes. What it returns is redacted.
	Answer(ctx context.Context, run *Run, operation string, args json.RawMessage) (json.RawMessage, error)
	// NonBlocking reports whether an operation answers without waiting.
	NonBlocking(operation string) bool
}

// Parts are what runs work with. Whoever made them closes them, after the executor.
type Parts struct {
	Profile   func() *configs.Profile // the one in force
	DB        *store.DB
	Jobs      *jobs.Queue
	Sandbox   *sandbox.Runner
	Sessions  *session.Pool
	SignIns   *signin.Store
	Scripts   *scripts.Library
	Converter convert.Reader
	Approvals *approvals.Desk
	Roster    *presence.Roster // may be nil
	Audit     *audit.Log
	Log       zerolog.Logger
}

// queueName names the queue of the work that is asked for here.
func (p *Parts) queueName() string {
	own, _ := p.Profile().Queues(p.DB.Shared())
	return own
}

// sweep marks the runs of dead processes as interrupted, which thus needs no worker.
// It has to write, and a reader on a full disk goes on without it.
func (p *Parts) sweep(ctx context.Context) {
	if err := p.Jobs.Sweep(ctx); err != nil {
		p.Log.Debug().Err(err).Msg("cannot look for interrupted runs")
	}
}

// Executor executes runs in this process. It is safe for concurrent use.
type Executor struct {
	parts        *Parts
	host         Host
	live         *liveRuns
	all, queries tally
}

// NewExecutor returns an executor that needs [Executor.SetHost] before its first run.
func NewExecutor(parts Parts) *Executor {
	return &Executor{parts: &parts, live: newLiveRuns()}
}

// SetHost names who answers guests. It is a step of its own because the host's operations start runs.
func (e *Executor) SetHost(host Host) { e.host = host }

// Close interrupts the runs in progress and waits for them. Stop the queue's worker first.
func (e *Executor) Close() { e.live.close() }

// Execute takes a client's job from its beginning to its report.
func (e *Executor) Execute(ctx context.Context, client string, job Job) *Report {
	run, err := e.begin(ctx, client, job)
	if err != nil {
		return sandbox.Failed(err)
	}
	defer e.live.remove(run)
	return e.execute(run)
}

// Start is Execute on a goroutine of its own: the run outlasts its caller, but not
// the executor. finished is given the report before the run counts as done.
func (e *Executor) Start(client string, job Job, finished func(*Run, *Report)) (*Run, error) {
	run, err := e.begin(e.live.ctx, client, job)
	if err != nil {
		return nil, err
	}
	go func() {
		defer e.live.remove(run)
		finished(run, e.execute(run))
	}()
	return run, nil
}

// StartDetached starts a run whose record is its only output, and returns once that record is stored.
func (e *Executor) StartDetached(client string, job Job) (*store.Run, error) {
	job.detached = true
	run, err := e.begin(e.live.ctx, client, job)
	if err != nil {
		return nil, err
	}
	if err = run.recording.Flush(nil); err != nil {
		run.Stop(err) // a run that nobody could read of is not accepted
	}
	summary := run.Summary()
	go func() {
		defer e.live.remove(run)
		e.execute(run)
	}()
	return summary, err
}

// begin makes a run known, and starts its record. The caller must execute it, and then remove it from the live runs.
func (e *Executor) begin(ctx context.Context, client string, job Job) (*Run, error) {
	profile := e.parts.Profile()
	row := e.rowFor(profile, client, job)
	run := e.newRun(ctx, row.ID, client, job, profile.Limits.Lower(job.Limits))
	if !job.Unrecorded {
		run.startRecording(row)
	}
	run.State = newState(run, profile)
	if err := e.live.add(run); err != nil {
		run.recording.Discard()
		run.Stop(nil)
		return nil, err
	}
	run.appear()
	return run, nil
}

// rowFor returns the summary of a run that is about to start.
func (e *Executor) rowFor(profile *configs.Profile, client string, job Job) store.Run {
	if job.claim != nil {
		return *job.claim.row
	}
	now := time.Now()
	return store.Run{
		ID: store.NewRunID(), Profile: profile.Name, Queue: e.parts.queueName(), Owner: store.OwnerOf(client),
		Attempt: 1, Status: store.Running, Worker: e.parts.Jobs.Name, CreatedAt: now, StartedAt: now,
	}
}

// execute runs the guest, frees what it held, and completes and stores its report.
func (e *Executor) execute(run *Run) *Report {
	defer run.Stop(nil)
	began := time.Now()
	report := e.buildAndRun(run)
	report.RunID = run.id
	if report.Error != nil && report.FuelUsed == 0 {
		run.recording.DropJournal("it ended before its guest started")
	}
	if report.Status == sandbox.Cancelled && errors.Is(context.Cause(run.ctx), history.ErrInterrupted) {
		report.Status = sandbox.Interrupted
		report.Error = history.ErrInterrupted
	}
	outcome := history.Outcome{Limits: run.Limits}

	// These need the run's sessions.
	report.Incomplete = append(report.Incomplete, run.Pages.notes()...)
	if report.Error == nil {
		report.Incomplete = append(report.Incomplete, run.Sessions.writeBackSignIn()...)
	}
	if err := run.State.markMemory(); err != nil {
		run.State.forgetful = true
		e.parts.Log.Warn().Err(err).Str("run", run.id).Msg("the run's mark was not stored, and so neither are its fingerprints or its baseline")
	}
	report.Healed = run.State.saveFingerprints(report.Error == nil)
	if report.Status == sandbox.Failure {
		run.Pages.captureFailure(&outcome)
	}
	run.Visits.finish()
	run.release()
	report.DryRun = run.dryRunReport(report)

	outcome.PageReasons = run.judge(report)
	run.State.delivery.Complete(report)
	redactReport(e.parts.Profile().Policy, report)
	run.markers.noteOutput(report.Result)
	report.Incomplete = append(report.Incomplete, run.markers.notes()...)
	e.account(run, report, time.Since(began))
	outcome.Report = *report
	outcome.PageText = run.HasPageText()
	e.finishRecording(run, outcome)
	return report
}

func (e *Executor) buildAndRun(run *Run) *Report {
	guest, err := e.admit(run)
	if err == nil {
		err = run.State.carryOverRows()
	}
	if err != nil {
		return sandbox.Failed(err)
	}
	request := run.job.sandboxRequest(guest.contract, run.redactOutput, run.recording, run.State.delivery)
	request.ID = run.id
	request.Limits = run.Limits
	request.Host = run
	if e.parts.Profile().Policy.GuardsWrites() {
		request.Excused = run.asker.Waited
	}
	if !run.job.Unrecorded {
		request.Record = run.recording.Entry
	}
	return e.runGuest(run.ctx, guest, request)
}

// outageWait is how long a queued run waits for the database before its guest starts.
const outageWait = time.Minute

// outlastOutage repeats a use of the database that a queued run needs. It has done nothing yet, so a short outage must not fail it.
func outlastOutage(run *Run, use func(context.Context) error) error {
	for deadline := time.Now().Add(outageWait); ; {
		err := use(run.ctx)
		if run.job.claim == nil || !fault.Is(err, fault.Internal) || time.Now().After(deadline) {
			return err
		}
		if err := pause.For(run.ctx, outageWait/200); err != nil {
			return err
		}
	}
}

// admit does all that can refuse a run before its guest starts.
func (e *Executor) admit(run *Run) (guest, error) {
	if run.ctx.Err() != nil {
		return guest{}, context.Cause(run.ctx)
	}
	built, err := e.build(run.ctx, run.job)
	if err != nil {
		return guest{}, err
	}
	profile := e.parts.Profile()
	if run.IsDryRun() {
		if err := admitDryRun(profile.Browser); err != nil {
			return guest{}, err
		}
	}
	run.allow = built.meta.Allow
	run.writes.Only = built.meta.Writes
	if _, err := run.PolicyUnder(profile); err != nil {
		return guest{}, err
	}
	if err := run.Sessions.chooseSignIn(profile, built.meta.State); err != nil {
		return guest{}, err
	}
	if run.job.Unrecorded {
		return built, nil
	}
	if err := e.countAgainstDay(run, profile); err != nil {
		return guest{}, err
	}
	// Someone is waiting for any other run, and it may never need the sign-in.
	if run.job.claim != nil || built.meta.State != "" {
		err = run.Sessions.lockSignIn()
	}
	return built, err
}

// countAgainstDay applies limits.runs_per_day. A run that a caller queued was counted then, and a retry is not counted again.
func (e *Executor) countAgainstDay(run *Run, profile *configs.Profile) error {
	claim := run.job.claim
	counted := claim != nil && (claim.row.Schedule == "" || claim.row.Attempt > 1)
	if profile.Library.RunsPerDay == 0 || counted {
		return nil
	}
	return outlastOutage(run, func(ctx context.Context) error {
		return e.parts.DB.Write(ctx, func(tx *store.Tx) error {
			return tx.CountDailyRun(profile.Name, profile.Library.RunsPerDay, time.Now())
		})
	})
}

// account adds an ended run to the totals and the audit log.
func (e *Executor) account(run *Run, report *Report, took time.Duration) {
	e.all.add(report, took)
	if run.job.Source.Language == "query" {
		e.queries.add(report, took)
	}
	var err error
	if report.Error != nil {
		err = report.Error
	}
	entry := audit.Entry{Operation: "run", Target: run.job.Source.Name}
	if run.IsDryRun() {
		entry.Operation = "dry_run"
	}
	run.audit(entry, err)
}

// Delivered is for the caller of a Job with AtEnd, once the rows of its report have reached the output.
func (e *Executor) Delivered(report *Report) {
	if !report.Undelivered {
		return
	}
	// Not the run's context: the rows of a cancelled run are delivered too.
	err := e.parts.DB.Write(context.Background(), func(tx *store.Tx) error { return tx.Delivered(report.RunID) })
	if err != nil {
		e.parts.Log.Warn().Err(err).Str("run", report.RunID).Msg("cannot record that the rows were delivered, so the next run repeats them")
	}
}
