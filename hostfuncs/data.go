package hostfuncs

import (
	"context"
	"encoding/json"
	"os"

	"glovebox/hostfuncs/internal/fit"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/runs"
	"glovebox/internal/runs/history"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

// programBudget is how many bytes of a result a program gets at once.
const programBudget = 16 << 20

// Data is the outcome of a call, redacted, in the form that a program reads.
type Data struct {
	// JSON is the result. A failure has one too if there is more to show, such as a run's report.
	JSON    json.RawMessage
	Failure *fault.Error
	// RunID is set if the result is a run's report or status, and Unfinished if that run has not ended.
	RunID      string
	Unfinished bool
}

// Err returns the failure, or nil.
func (d Data) Err() error {
	if d.Failure == nil {
		return nil
	}
	return d.Failure
}

// CallForData performs an operation for a program. A result that lacks something
// is wrapped as {partial, note}, so that no program takes it for the whole.
func (d *Dispatcher) CallForData(ctx context.Context, caller Caller, name string, args json.RawMessage) (data Data) {
	ctx, cancel := context.WithCancel(ctx) // as in Call
	defer cancel()
	caller.Program = true
	c := d.newCall(caller, name)
	result, err := d.dispatch(ctx, c, args)
	if err == nil {
		data, err = dataOf(result)
	}
	if err != nil {
		return Data{Failure: fault.From(c.redactor().RedactError(err))}
	}
	data.JSON = c.redactor().Redact(data.JSON)
	return data
}

// partialResult is a result that lacks something, as a program gets it.
type partialResult struct {
	Partial any          `json:"partial"`
	Note    string       `json:"note"`
	Error   *fault.Error `json:"error,omitempty"`
}

func dataOf(result any) (data Data, err error) {
	if failed, ok := result.(failedResult); ok {
		data.Failure = failed.Failure()
	}
	switch result := result.(type) {
	case Reply: // await_call's, of a call that was made through MCP
		if failure := result.Err(); failure != nil {
			return data, failure
		}
	case *fit.Report:
		data.RunID = result.RunID
	case runs.Summary:
		data.RunID = result.RunID
		data.Unfinished = result.Status == store.Queued || result.Status == store.Running
	}
	if note := lackOf(result); note != "" {
		result = partialResult{Partial: result, Note: note, Error: data.Failure}
	}
	data.JSON, err = marshal(result)
	return data, err
}

// lackOf says what a result lacks, or is empty.
func lackOf(result any) string {
	switch cut := result.(type) {
	case notedResult:
		return cut.Note()
	case interface{ Lack() string }:
		return cut.Lack()
	}
	return ""
}

// OpenArtifact is read_artifact for a caller that takes the whole file, and closes it.
func (d *Dispatcher) OpenArtifact(ctx context.Context, caller Caller, name string) (file *os.File, err error) {
	c := d.newCall(caller, "read_artifact")
	c.audit.subject = plainjson.Must(name)
	op := catalogue[c.operation]
	defer func() { d.account(c, op, nil, nil, err) }()
	if err := d.admit(ctx, c, op); err != nil {
		return nil, err
	}
	return c.files().Open(name)
}

// FindRun returns the record of a run that the caller may see, as it was last stored.
func (d *Dispatcher) FindRun(ctx context.Context, caller Caller, id string) (history.Record, error) {
	record, err := d.parts.RunIndex.Find(ctx, d.newCall(caller, "get_run_report").requester(), id)
	if err != nil || record.Seq != 0 {
		return record, err
	}
	// A run of this process does not know its place in the database, and has none at first.
	stored, err := record.DB.Run(ctx, id)
	if err == nil {
		record.Run = stored
	} else if fault.Is(err, fault.NotFound) {
		err = nil
	}
	return record, err
}
