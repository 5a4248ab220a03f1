package hostfuncs

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"glovebox/guests"
	"glovebox/internal/runs"
	"glovebox/internal/session"
	"glovebox/runtime"
)

// Job is a guest to run, and where its output goes. All output is redacted.
type Job struct {
	Source  guests.Source
	Input   json.RawMessage
	Session string         // empty for a fresh session that ends with the run
	Limits  runtime.Limits // can only lower the profile's

	// Each of these may be nil. Rows that go to Emit are not in the report.
	Log      func(line string)
	Emit     func(row json.RawMessage) error
	Progress func(done, total int)
}

// Execute builds and runs a guest whose calls come through the dispatcher.
func (d *Dispatcher) Execute(ctx context.Context, caller Caller, job Job) *runs.Report {
	return d.newRun(caller, job).execute(ctx, job)
}

func (d *Dispatcher) newRun(caller Caller, job Job) *Run {
	id := "run_" + strings.ToLower(rand.Text()[:12])
	return &Run{
		ID:         id,
		Limits:     d.CurrentProfile().Limits.Lower(job.Limits),
		dispatcher: d,
		caller:     Caller{Client: caller.Client},
		session:    cmp.Or(job.Session, id),
		fresh:      job.Session == "",
		events:     make(chan json.RawMessage, maxEvents),
		sessions:   map[string]*session.Session{},
		held:       map[reflect.Type]any{},
	}
}

func (r *Run) execute(ctx context.Context, job Job) *runs.Report {
	defer r.end()
	start := time.Now()
	report := r.buildAndRun(ctx, job)
	report.RunID = r.ID
	if lost := r.lostEvents.Load(); lost > 0 {
		report.Incomplete = append(report.Incomplete, fmt.Sprintf("%d page events were dropped because the guest did not keep up", lost))
	}
	r.redactReport(report)
	r.dispatcher.recordRun(r, job.Source, report, time.Since(start))
	return report
}

func (r *Run) buildAndRun(ctx context.Context, job Job) *runs.Report {
	program, err := r.dispatcher.Runner.Build(ctx, job.Source)
	if err != nil {
		return runs.Failed(err)
	}
	r.allow = program.Meta.Allow
	if _, err := r.narrow(r.dispatcher.CurrentProfile()); err != nil {
		return runs.Failed(err)
	}
	request := runs.Request{ID: r.ID, Input: job.Input, Limits: r.Limits, Host: r, Progress: job.Progress}
	if job.Log != nil {
		request.Log = func(line string) { job.Log(string(r.redact([]byte(line)))) }
	}
	if job.Emit != nil {
		request.Emit = func(row json.RawMessage) error { return job.Emit(r.redact(row)) }
	}
	return r.dispatcher.Runner.Run(ctx, program, request)
}

// redactReport covers a secret that reached the guest by a way of its own, such as its input.
func (r *Run) redactReport(report *runs.Report) {
	policy := r.dispatcher.CurrentProfile().Policy
	report.Result = policy.Redact(report.Result)
	report.Error = redactError(policy, report.Error)
	for i, row := range report.Rows {
		report.Rows[i] = policy.Redact(row)
	}
	for _, lines := range [][]string{report.Logs, report.Incomplete} {
		for i, line := range lines {
			lines[i] = policy.RedactString(line)
		}
	}
}
