package runs

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"glovebox/guests"
	"glovebox/internal/approvals"
	"glovebox/internal/artifacts"
	"glovebox/internal/presence"
	"glovebox/internal/runs/contract"
	"glovebox/internal/runs/history"
	"glovebox/internal/runs/sandbox"
	"glovebox/internal/store"
	"glovebox/runtime"
	"glovebox/runtime/fault"
)

// Job is a guest to run, and where its output goes. All output is redacted.
type Job struct {
	Source  guests.Source
	Script  *store.Script // where Source came from, if it is saved
	Input   json.RawMessage
	Session string          // empty for a fresh session that ends with the run
	Limits  runtime.Limits  // can only lower the profile's
	DryRun  bool            // no write is sent, and nothing lasting changes
	Agent   *presence.Agent // whose run it is; nil for one that the operator sees by itself

	// Each of these may be nil. What goes to Log or Emit is not in the report.
	Log      func(line string)
	Emit     func(row json.RawMessage) error
	Progress func(done, total int)
	Stored   func(artifacts.Saved) // may be called from several goroutines

	// Flush and AtEnd say when emitted rows are safe from a kill; see history.Output.
	// With AtEnd, call Executor.Delivered once the output is complete.
	Flush func() error
	AtEnd bool

	// Unrecorded is for self-checks and measurements. No operation sets it.
	Unrecorded bool

	claim    *claim // nil unless it comes from the queue
	detached bool   // nobody waits for its report, so its record is its only output
}

// claim is a worker's hold on a queued run.
type claim struct {
	row     *store.Run
	working context.Context // ends when the worker stops waiting for its runs
}

// JobFor is the job of running a saved script.
func JobFor(script *store.Script) Job {
	return Job{Source: history.SourceOf(script), Script: script}
}

// stored is what the record keeps of the job.
func (j Job) stored() history.Request {
	return history.Request{Source: j.Source, Script: j.Script, Input: j.Input, Limits: j.Limits, DryRun: j.DryRun}
}

// identity is the job's code as a person approves it.
func (j Job) identity() approvals.Script {
	script := approvals.Script{Name: j.Source.Name}
	var meta []byte
	if j.Script != nil {
		script.Name = j.Script.Name
		script.Version = j.Script.Version
		meta = j.Script.Meta
	}
	script.Digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%s %q %s", j.Source.Language, meta, j.Source.Code)))
	return script
}

// sandboxRequest routes what the guest sends out: redacted, to the contract, the record and the job's own functions.
func (j Job) sandboxRequest(terms *contract.Contract, redact func([]byte) []byte, recording *history.Recording, delivery *history.Delivery) sandbox.Request {
	return sandbox.Request{
		Input:    j.Input,
		KeepLogs: j.Log == nil && !j.detached,
		KeepRows: j.Emit == nil && !j.detached,
		Log: func(line string) {
			line = string(redact([]byte(line)))
			recording.Log(line)
			if j.Log != nil {
				j.Log(line)
			}
		},
		Emit: func(row json.RawMessage) error {
			row = redact(row)
			terms.Row(row)
			return delivery.Row(row)
		},
		Progress: func(done, total int) {
			recording.Progress(done, total)
			if j.Progress != nil {
				j.Progress(done, total)
			}
		},
	}
}

// guest is a job's program, with the meta that it runs under.
type guest struct {
	program  *guests.Program
	meta     guests.Meta
	contract *contract.Contract
}

// build compiles a job's guest, and checks the input against its meta.
func (e *Executor) build(ctx context.Context, job Job) (built guest, err error) {
	if built.program, err = e.parts.Sandbox.Build(ctx, job.Source); err != nil {
		return guest{}, err
	}
	built.meta = built.program.Meta
	if job.Script != nil {
		if built.meta, err = guests.ParseMeta(job.Script.Meta); err != nil {
			return guest{}, err
		}
	}
	built.contract, err = e.checkInput(ctx, built.meta, job.Input)
	return built, err
}

// checkInput returns the contract of a run whose input fits it.
func (e *Executor) checkInput(ctx context.Context, meta guests.Meta, input json.RawMessage) (*contract.Contract, error) {
	if limit := e.parts.Profile().Limits.Input; len(input) > limit {
		return nil, runtime.TooLarge("the input", len(input), limit).Try("Split the input over several runs.")
	}
	terms, err := contract.New(ctx, meta.Input, meta.Output)
	if err != nil {
		return nil, err
	}
	return terms, terms.Input(input)
}

// runGuest fails a completed run whose output does not fit its meta.
func (e *Executor) runGuest(ctx context.Context, built guest, request sandbox.Request) *Report {
	report := e.parts.Sandbox.Run(ctx, built.program, request)
	if report.Error != nil {
		return report
	}
	if err := built.contract.Output(report.Result); err != nil {
		report.Status = sandbox.Failure
		report.Error = fault.From(err)
	}
	return report
}
