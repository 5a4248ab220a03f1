// Package sandbox takes one guest from source to report: it builds it, waits for
// a free slot, runs it against a host or a journal, and gathers its output.
package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"glovebox/guests"
	"glovebox/runtime"
	"glovebox/runtime/fault"
)

// MaxConcurrent is how many guests a Runner runs at once. Others wait for a slot.
const MaxConcurrent = 32

// Program is a guest that is ready to run.
type Program = guests.Program

// Runner builds and runs guests. It is safe for concurrent use.
type Runner struct {
	*guests.Builder
	slots chan struct{}
}

// Request is what one run is given.
type Request struct {
	ID     string
	Input  json.RawMessage // {} if empty
	Limits runtime.Limits  // zero fields take their defaults
	Host   runtime.Host
	// Excused, if set, reports time that does not count against the time limit.
	Excused func() time.Duration

	// Each of these may be nil, and is called on the run's own goroutine. What
	// goes to Log or Emit is not in the report, and a row is valid only until
	// Emit returns. An error from Emit ends the run.
	Started  func() // the wait for a slot is over
	Log      func(line string)
	Emit     func(row json.RawMessage) error
	Progress func(done, total int)
	// KeepLogs and KeepRows put those in the report even so.
	KeepLogs, KeepRows bool

	// Record is given, in order, everything that the guest asks and sees.
	Record func(runtime.Entry)
	// Replay, if not nil, answers the guest in place of Host and the clock.
	Replay runtime.Journal
	// Recomputed names the calls that Host answers even so; see runtime.Job.
	Recomputed []string
}

// NewRunner returns a runner that caches compiled code under cacheDir.
func NewRunner(cacheDir string) *Runner {
	return &Runner{Builder: guests.NewBuilder(cacheDir), slots: make(chan struct{}, MaxConcurrent)}
}

// Close drops what the runner holds in memory.
func (r *Runner) Close() { r.Forget() }

// Run waits for a slot and then runs the program; its deadline starts there.
func (r *Runner) Run(ctx context.Context, program *Program, request Request) *Report {
	request.Limits = request.Limits.OrDefaults()
	report := &Report{RunID: request.ID}
	report.conclude(r.run(ctx, program, request, report))
	return report
}

func (r *Runner) run(ctx context.Context, program *Program, request Request, report *Report) error {
	if len(request.Input) == 0 {
		request.Input = json.RawMessage("{}")
	}
	if len(request.Input) <= request.Limits.Input && !runtime.IsJSON(request.Input) {
		return fault.New(fault.Invalid, "the input is not JSON: got %.40q", request.Input).Try(`Pass JSON, such as {"url": "https://example.com"}.`)
	}
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if request.Started != nil {
		request.Started()
	}
	began := time.Now()
	out := &output{request: request, report: report}
	outcome, err := program.Run(ctx, runtime.Job{
		Limits: request.Limits, Input: request.Input, Host: request.Host, Excused: request.Excused,
		Stderr: out, Notes: out.notes(), Record: request.Record, Replay: request.Replay, Recomputed: request.Recomputed,
	})
	out.flush()
	report.Result = outcome.Output
	report.FuelUsed = outcome.FuelUsed
	report.PeakMemory = outcome.PeakMemory
	report.HostCalls = outcome.HostCalls
	report.DurationMS = float64(time.Since(began).Microseconds()) / 1000
	if err == nil && outcome.Unreplayed != "" {
		report.Incomplete = append(report.Incomplete, fmt.Sprintf("the replay ended where the recorded run %s", outcome.Unreplayed))
	}
	return out.explain(err)
}
