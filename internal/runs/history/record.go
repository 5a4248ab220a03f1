package history

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"iter"
	"math"

	"glovebox/guests"
	"glovebox/internal/runs/sandbox"
	"glovebox/internal/store"
	"glovebox/runtime"
	"glovebox/runtime/fault"
)

// Request is what a run was asked to do.
type Request struct {
	Source guests.Source
	Script *store.Script // where Source came from, if it is saved
	Input  json.RawMessage
	Limits runtime.Limits // wanted; they can only lower the profile's
	DryRun bool
}

// SourceOf returns a saved script as a guest.
func SourceOf(script *store.Script) guests.Source {
	return guests.Source{Name: guests.FileName(script.Name, script.Language), Language: script.Language, Code: script.Code}
}

// Describe fills in what a run's summary says of its request, and returns the rest as parts.
func (r Request) Describe(run *store.Run) (parts []store.Part) {
	run.Name = r.Source.Name
	run.Language = r.Source.Language
	run.DryRun = r.DryRun
	add := func(kind store.PartKind, data []byte) {
		if len(data) > 0 {
			parts = append(parts, store.Part{Kind: kind, Data: data})
		}
	}
	if r.Script != nil {
		run.Name = r.Script.Name
		run.ScriptID = r.Script.ID
		run.Version = r.Script.Version
	} else {
		add(store.CodePart, r.Source.Code)
	}
	add(store.InputPart, r.Input)
	if r.Limits != (runtime.Limits{}) {
		encoded, _ := json.Marshal(r.Limits) // plain values
		add(store.RequestPart, encoded)
	}
	return parts
}

// Outcome is how a run ended.
type Outcome struct {
	sandbox.Report
	Limits       runtime.Limits `json:"limits"`
	PageText     bool           `json:"page_text,omitempty"`    // its output may quote a page
	Unreplayable string         `json:"unreplayable,omitempty"` // why there is no journal
	PageReasons  []string       `json:"page_reasons,omitempty"` // those of its health that no edit of the code can change
	StepsLeftOut int            `json:"steps_left_out,omitempty"`
	// The page as it was when the run failed.
	Snapshot   string `json:"snapshot,omitempty"`
	Screenshot int    `json:"screenshot,omitempty"`
}

// encode puts the result after the rest, so that it is kept byte for byte and never scanned.
func (o Outcome) encode() []byte {
	result := o.Result
	o.Result = nil
	head, _ := json.Marshal(o) // plain values of our own
	return append(append(head, '\n'), result...)
}

// Record reads what is stored of one run.
type Record struct {
	*store.Run
	DB *store.DB
}

// Request returns what the run was asked. If the script is gone, the rest is still filled in.
func (r Record) Request(ctx context.Context) (request Request, err error) {
	request.DryRun = r.DryRun
	encoded, err := r.DB.Part(ctx, r.Seq, store.RequestPart, 0)
	if encoded != nil {
		err = json.Unmarshal(encoded, &request.Limits)
	}
	if err != nil {
		return request, err
	}
	if request.Input, err = r.DB.Part(ctx, r.Seq, store.InputPart, 0); err != nil {
		return request, err
	}
	request.Source = guests.Source{Name: r.Name, Language: r.Language}
	if r.ScriptID == 0 {
		request.Source.Code, err = r.DB.Part(ctx, r.Seq, store.CodePart, 0)
		return request, err
	}
	request.Source.Name = guests.FileName(r.Name, r.Language)
	if request.Script, err = r.DB.ScriptOf(ctx, r.Run); err == nil {
		request.Source.Code = request.Script.Code
	}
	return request, err
}

// Outcome returns how the run ended, without rows and logs. For a run that is
// live, or never had the chance to say, it is made of the summary.
func (r Record) Outcome(ctx context.Context) (outcome Outcome, err error) {
	for part, err := range r.DB.Parts(ctx, r.Seq, store.OutcomePart) {
		if err == nil {
			head, result, _ := bytes.Cut(part.Data, []byte("\n"))
			err = json.Unmarshal(head, &outcome)
			if len(result) > 0 {
				outcome.Result = result
			}
			if r.RetriedAs != "" {
				outcome.Error = Failure(r.Run)
			}
		}
		return outcome, err
	}
	report := sandbox.Report{RunID: r.ID, Status: sandbox.Status(r.Status), Error: Failure(r.Run), DurationMS: r.DurationMS}
	if r.Ended() {
		report.Health = sandbox.HealthOf(report.Error)
	}
	outcome = Outcome{Report: report, PageText: true}
	if r.Ended() && r.StartedAt.IsZero() {
		outcome.Unreplayable = "it never started"
	}
	for part, err := range r.DB.Parts(ctx, r.Seq, store.NoJournalPart) {
		outcome.Unreplayable = string(part.Data)
		return outcome, err
	}
	return outcome, nil
}

// Failure returns a run's error, also for one that ended with nobody there to write it.
func Failure(run *store.Run) *fault.Error {
	switch {
	case run.RetriedAs != "":
		return ErrInterrupted.Try("It is repeatable, so it was started again as %s.", run.RetriedAs)
	case run.Error != nil:
		return run.Error
	case run.Status == store.Interrupted:
		return ErrInterrupted
	case run.Status == store.Cancelled:
		return fault.New(fault.Cancelled, "the run was cancelled before it started").Try("Start it again if it is still needed.")
	}
	return nil
}

// ErrInterrupted is the error of a run whose process went away.
var ErrInterrupted = fault.New(fault.Cancelled, "the process that was executing the run stopped").
	Try("Its timeline shows what it had done. Start it again if that is safe; a queued script whose meta has `repeatable: true` restarts by itself.")

// Rows streams the rows that the run carried over, and then those that it emitted.
func (r Record) Rows(ctx context.Context) iter.Seq2[json.RawMessage, error] {
	return concat(r.lines(ctx, store.CarriedPart), r.lines(ctx, store.RowsPart))
}

// Logs returns the log lines.
func (r Record) Logs(ctx context.Context) ([]string, error) {
	return decodeAll[string](r.lines(ctx, store.LogsPart))
}

// Steps returns the timeline, in the order in which its steps ended.
func (r Record) Steps(ctx context.Context) ([]Step, error) {
	return decodeAll[Step](r.lines(ctx, store.StepsPart))
}

// LastLogs returns at most the last limit lines of the log, and how many come before them.
func (r Record) LastLogs(ctx context.Context, limit int) (_ []string, leftOut int, _ error) {
	return decodeLast[string](r.lines(ctx, store.LogsPart), limit)
}

// LastSteps is LastLogs for the timeline.
func (r Record) LastSteps(ctx context.Context, limit int) (_ []Step, leftOut int, _ error) {
	return decodeLast[Step](r.lines(ctx, store.StepsPart), limit)
}

// Screenshot returns the picture of that number, or nil.
func (r Record) Screenshot(ctx context.Context, number int) ([]byte, error) {
	return r.DB.Part(ctx, r.Seq, store.ScreenshotPart, number)
}

// RowsDigest is the SHA-256 of the emitted rows, each followed by a newline.
func (r Record) RowsDigest(ctx context.Context) ([]byte, error) {
	digest := sha256.New()
	for part, err := range r.DB.Parts(ctx, r.Seq, store.RowsPart) {
		if err != nil {
			return nil, err
		}
		digest.Write(part.Data)
	}
	return digest.Sum(nil), nil
}

// Replayable returns how the run ended and what its guest saw, or why it cannot be replayed.
func (r Record) Replayable(ctx context.Context) (Outcome, runtime.Journal, error) {
	if !r.Ended() {
		return Outcome{}, nil, fault.New(fault.Busy, "run %s has not ended", r.ID).Try("Wait for it with get_run_status, or stop it with cancel_run.")
	}
	outcome, err := r.Outcome(ctx)
	if err != nil {
		return outcome, nil, err
	} else if outcome.Unreplayable != "" {
		return outcome, nil, fault.New(fault.NotFound, "run %s cannot be replayed: %s", r.ID, outcome.Unreplayable).Try("Run it live.")
	}
	journal, err := r.entries(ctx, store.JournalPart)
	return outcome, journal, err
}

// entries is never nil without an error.
func (r Record) entries(ctx context.Context, kind store.PartKind) (runtime.Journal, error) {
	journal := runtime.Journal{}
	for part, err := range r.DB.Parts(ctx, r.Seq, kind) {
		if err == nil {
			journal, err = appendEntries(journal, part.Data)
		}
		if err != nil {
			return nil, err
		}
	}
	return journal, nil
}

func (r Record) lines(ctx context.Context, kind store.PartKind) iter.Seq2[json.RawMessage, error] {
	return func(yield func(json.RawMessage, error) bool) {
		for part, err := range r.DB.Parts(ctx, r.Seq, kind) {
			if err != nil {
				yield(nil, err)
			}
			for line := range bytes.Lines(part.Data) {
				if !yield(bytes.TrimSuffix(line, []byte("\n")), nil) {
					return
				}
			}
		}
	}
}

func decodeAll[T any](lines iter.Seq2[json.RawMessage, error]) ([]T, error) {
	all, _, err := decodeLast[T](lines, math.MaxInt)
	return all, err
}

func decodeLast[T any](lines iter.Seq2[json.RawMessage, error], limit int) (last []T, leftOut int, _ error) {
	var encoded []json.RawMessage
	for line, err := range lines {
		if err != nil {
			return nil, 0, err
		}
		encoded = append(encoded, line)
	}
	leftOut = max(0, len(encoded)-limit)
	for _, line := range encoded[leftOut:] {
		var one T
		if err := json.Unmarshal(line, &one); err != nil {
			return nil, 0, err
		}
		last = append(last, one)
	}
	return last, leftOut, nil
}
