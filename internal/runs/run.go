package runs

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"time"

	"glovebox/configs"
	"glovebox/internal/approvals"
	"glovebox/internal/health"
	"glovebox/internal/presence"
	"glovebox/internal/runs/dryrun"
	"glovebox/internal/runs/held"
	"glovebox/internal/runs/history"
	"glovebox/internal/store"
	"glovebox/runtime"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/confine"
)

// Run is one guest in execution. It is that guest's [runtime.Host], and what a
// [Host] is given to act for it. It is safe for concurrent use.
type Run struct {
	Client   string
	Limits   runtime.Limits
	Sessions *Sessions // those that it has to itself
	Pages    *Pages    // what its pages report
	State    *State    // what a saved script remembers; nil in a run that only computes
	Crawls   *Crawls
	Visits   Visits
	Monitor  health.Monitor
	Held     *held.Resources // documents, tabs, files and responses

	id    string
	job   Job
	parts *Parts
	host  Host
	ctx   context.Context
	stop  context.CancelCauseFunc
	done  chan struct{} // closed once it has ended and been recorded
	agent *presence.Agent
	leave func() // takes it out of the operator's sight

	allow    []string          // meta.allow; set before the guest starts
	writes   safety.WriteLimit // likewise
	asker    approvals.Asker
	dry      *dryrun.Ledger // nil unless it is a dry run
	narrowed atomic.Pointer[narrowedPolicy]

	mark       confine.Cell // of all that the guest has been given
	remembered confine.Cell // of what the host keeps of a saved script's earlier runs

	recording *history.Recording
	pageText  atomic.Bool
	typed     typedValues
	passwords typedValues // that a protected field refused
	markers   markers
}

var _ runtime.NonBlockingHost = (*Run)(nil) // the runtime finds NonBlocking by a type assertion

// newRun returns a run that records nothing and has no state.
func (e *Executor) newRun(ctx context.Context, id, client string, job Job, limits runtime.Limits) *Run {
	r := &Run{
		Client: client, Limits: limits, Held: held.New(limits),
		id: id, job: job, parts: e.parts, host: e.host, done: make(chan struct{}), recording: history.Discarded(),
	}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	if job.DryRun {
		r.dry = new(dryrun.Ledger)
		r.writes.DryRun = true
	}
	r.asker.Desk = e.parts.Approvals
	r.asker.Script = sync.OnceValue(job.identity)
	r.Sessions = newSessions(r)
	r.Pages = newPages(r)
	r.Visits.run = r
	r.Crawls = &Crawls{run: r, live: map[int]*liveCrawl{}}
	return r
}

// release frees what the run holds. Sessions go last, so that tabs are closed while the policy is still narrow.
func (r *Run) release() {
	r.Crawls.close()
	r.Held.Close()
	r.Sessions.release()
}

// endedError is for a call that outlasts its run.
func (r *Run) endedError() error {
	return fault.New(fault.Cancelled, "run %s has ended", r.id).Try("Await every call before returning.")
}

// IsJavaScript reports whether the guest has the JavaScript library, and so Playwright's API.
func (r *Run) IsJavaScript() bool {
	return r.job.Source.Language == "js" || r.job.Source.Language == "ts"
}

// ID returns the name by which the run can be found.
func (r *Run) ID() string { return r.id }

// Call passes a guest's call to the host.
func (r *Run) Call(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	return r.host.Answer(ctx, r, operation, args)
}

// NonBlocking reports whether the host answers an operation without waiting.
func (r *Run) NonBlocking(operation string) bool { return r.host.NonBlocking(operation) }

// Events carries the events of the run's pages.
func (r *Run) Events() <-chan json.RawMessage { return r.Pages.events }

// Stop ends the run with a cause, and does not wait for that.
func (r *Run) Stop(cause error) { r.stop(cause) }

// Done is closed once the run has ended, been recorded and freed its sessions.
func (r *Run) Done() <-chan struct{} { return r.done }

// Summary returns the run as it stands. It is running until its end is stored.
func (r *Run) Summary() *store.Run { return r.recording.Summary() }

// Wait reports whether the run was done before limit had passed or ctx had ended.
// Meanwhile progress, if it is not nil, hears of each advance.
func (r *Run) Wait(ctx context.Context, limit time.Duration, progress func(done, total int)) (done bool) {
	deadline := time.After(limit)
	ticks := time.Tick(progressPeriod)
	relay := progressRelay{report: progress}
	for !done {
		select {
		case <-ctx.Done():
			return false
		case <-deadline:
			return false
		case <-r.done:
			done = true
		case <-ticks:
		}
		figures := r.recording.Figures()
		relay.pass(figures.Done, figures.Total)
	}
	return true
}

// progressPeriod is how often a caller that waits hears of a run's progress.
const progressPeriod = 100 * time.Millisecond

// progressRelay passes on progress only when it has grown, as MCP requires.
type progressRelay struct {
	report   func(done, total int) // may be nil
	reported int
}

func (p *progressRelay) pass(done, total int) {
	if p.report != nil && done > p.reported {
		p.reported = done
		p.report(done, total)
	}
}

type narrowedPolicy struct {
	profile *configs.Profile
	mark    confine.Mark
	policy  *safety.Policy
}

// PolicyUnder returns a profile's policy, narrowed to the script's meta.allow and meta.writes, and to the run's mark.
func (r *Run) PolicyUnder(profile *configs.Profile) (*safety.Policy, error) {
	mark := r.Mark()
	if len(r.allow) == 0 && r.writes.IsZero() && mark == "" {
		return profile.Policy, nil
	}
	if known := r.narrowed.Load(); known != nil && known.profile == profile && known.mark == mark {
		return known.policy, nil
	}
	policy, err := profile.Policy.Narrow(r.allow)
	if err == nil {
		policy, err = policy.LimitWrites(r.writes)
	}
	if err == nil {
		policy = policy.Confine(mark)
		r.narrowed.Store(&narrowedPolicy{profile, mark, policy})
	}
	return policy, err
}

// NotePageText notes that the guest was given text that a page wrote.
func (r *Run) NotePageText() { r.pageText.Store(true) }

// HasPageText reports whether the run's output may quote a page.
func (r *Run) HasPageText() bool { return r.pageText.Load() }
