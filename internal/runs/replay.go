package runs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"glovebox/configs"
	"glovebox/guests"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/runs/history"
	"glovebox/internal/runs/sandbox"
	"glovebox/internal/store"
	"glovebox/runtime"
	"glovebox/runtime/fault"
)

// computeOnly are the operations that need nothing from outside, so that a run with no session or record may use them.
var computeOnly = []string{"parse_number", "parse_date", "document_parse", "document_select", "document_extract", "document_read"}

// Comparison says how a replay differs from its recorded run.
type Comparison struct {
	Of         string `json:"of"`
	Entries    int    `json:"entries"` // in the journal
	SameResult bool   `json:"same_result"`
	SameRows   bool   `json:"same_rows"`
	SameFuel   bool   `json:"same_fuel"`
}

func (c *Comparison) String() string {
	word := map[bool]string{true: "the same", false: "different"}
	return fmt.Sprintf("%s result, %s rows, %s fuel, from %d journal entries", word[c.SameResult], word[c.SameRows], word[c.SameFuel], c.Entries)
}

// Replay runs an ended run again, answering from its journal. It changes nothing and is
// not recorded. Of job it uses the functions for output, and Source if that holds edited code.
func (e *Executor) Replay(ctx context.Context, by Requester, record history.Record, job Job) (*Report, *Comparison, error) {
	recorded, journal, err := record.Replayable(ctx)
	if err != nil {
		return nil, nil, err
	}
	edited := job.Source.Code != nil
	if job, err = e.replayJob(ctx, record, job); err != nil {
		return nil, nil, err
	}
	built, err := e.build(ctx, job)
	if err != nil {
		return nil, nil, err
	}

	profile := e.parts.Profile()
	unrecorded := history.Discarded()
	delivery := history.NewDelivery(unrecorded, store.State{}, history.Output{Emit: job.Emit})
	request := job.sandboxRequest(built.contract, profile.Policy.Redact, unrecorded, delivery)
	request.Replay = journal
	request.Limits = replayLimits(profile, recorded.Limits, by.Operator)
	var crawled *crawlReplay
	if edited {
		host := e.newRun(ctx, "", by.Client, Job{}, request.Limits.OrDefaults())
		defer host.Stop(nil)
		request.Host = host
		request.Recomputed = recomputable(journal)
		pages, err := record.Pages(ctx)
		if err != nil {
			return nil, nil, err
		}
		if len(pages) > 0 {
			crawled = newCrawlReplay(host, journal, pages)
			request.Host = crawled
			request.Recomputed = slices.Concat(computeOnly, crawlReplies)
		}
	}
	cutOff := !edited && (codeOf(&recorded.Report) == fault.Timeout || codeOf(&recorded.Report) == fault.Cancelled)
	if cutOff && recorded.FuelUsed > 0 {
		request.Limits.Fuel = min(request.Limits.Fuel, recorded.FuelUsed) // the clock stopped it; its fuel says where
	}
	rows := sha256.New()
	emit := request.Emit
	request.Emit = func(row json.RawMessage) error {
		fmt.Fprintf(rows, "%s\n", profile.Policy.Redact(row))
		return emit(row)
	}

	report := e.runGuest(ctx, built, request)
	// Those are how the end of the journal, and of the fuel, stop a guest.
	if cutOff && (codeOf(report) == fault.NotFound || codeOf(report) == fault.OutOfFuel) {
		report.Status = recorded.Status
		report.Error = recorded.Error
		report.Incomplete = append(report.Incomplete, fmt.Sprintf("replayed to the last of its %d journal entries, where the run was cut off", len(journal)))
	}
	report.Health = sandbox.HealthOf(report.Error, recorded.PageReasons...)
	if crawled != nil {
		crawled.complete(report, recorded.PageReasons)
	}
	if !edited && recorded.Health.Status != "" && codeOf(report) == codeOf(&recorded.Report) {
		report.Health = recorded.Health
	}
	redactReport(profile.Policy, report)
	recordedRows, err := record.RowsDigest(ctx)
	return report, &Comparison{
		Of:         record.ID,
		Entries:    len(journal),
		SameResult: report.Status == recorded.Status && bytes.Equal(report.Result, recorded.Result) && codeOf(report) == codeOf(&recorded.Report),
		SameRows:   bytes.Equal(rows.Sum(nil), recordedRows),
		SameFuel:   report.FuelUsed == recorded.FuelUsed,
	}, err
}

// replayLimits are the recorded run's, which only the operator may have above the profile's.
func replayLimits(profile *configs.Profile, recorded runtime.Limits, operator bool) runtime.Limits {
	limits := profile.Limits.Lower(recorded)
	if operator && recorded.Fuel > 0 {
		limits = recorded
	}
	limits.Timeout = profile.Limits.Timeout
	return limits
}

// recomputable names the operations that edited code may call otherwise than the recorded run did.
// It is for a record that has no crawled pages, as those of version 0.1.0 have not.
func recomputable(journal runtime.Journal) []string {
	if slices.ContainsFunc(journal, func(entry runtime.Entry) bool { return entry.Name == "crawl_start" }) {
		return []string{"parse_number", "parse_date"}
	}
	return computeOnly
}

func codeOf(report *Report) fault.Code {
	if report.Error == nil {
		return ""
	}
	return report.Error.Code
}

// replayJob adds what the run was asked. Edited code keeps the old name, which stack traces hold.
func (e *Executor) replayJob(ctx context.Context, record history.Record, job Job) (Job, error) {
	request, err := record.Request(ctx)
	job.Input = request.Input
	if job.Source.Code == nil {
		job.Source = request.Source
		job.Script = request.Script
		return job, err
	}
	if job.Source.Language == record.Language {
		job.Source.Name = request.Source.Name
	}
	if fault.Is(err, fault.NotFound) {
		return job, nil // the script is gone, and not needed
	}
	if err == nil && request.Script != nil {
		job.Script, err = e.editedScript(ctx, *request.Script, job.Source)
	}
	return job, err
}

// editedScript holds edited code to the meta that was saved beside the old code. It is nil if none was.
func (e *Executor) editedScript(ctx context.Context, script store.Script, edited guests.Source) (*store.Script, error) {
	given, err := e.parts.Scripts.GivenMeta(ctx, &script)
	if err != nil || len(given) == 0 {
		return nil, err
	}
	program, err := e.parts.Sandbox.Build(ctx, edited)
	if err != nil {
		return nil, err
	}
	meta, err := program.Meta.Merge(plainjson.Must(given))
	script.Meta = plainjson.Must(meta)
	return &script, err
}

// Stub answers a guest's calls in place of the browser and the network.
type Stub func(operation string, args json.RawMessage) (json.RawMessage, error)

// RunStubbed runs a job's source on its input, within its limits, and records nothing. The
// guest can parse documents; stub answers its other calls. The error is for source that does not build.
func (e *Executor) RunStubbed(ctx context.Context, client string, job Job, stub Stub) (*Report, error) {
	program, err := e.parts.Sandbox.Build(ctx, job.Source)
	if err != nil {
		return nil, err
	}
	limits := e.parts.Profile().Limits.Lower(job.Limits)
	ctx, cancel := context.WithTimeout(ctx, 2*cmp.Or(job.Limits.Timeout, limits.Timeout)) // the wait for a slot too
	defer cancel()
	host := stubbedHost{e.newRun(ctx, "", client, job, limits), stub}
	return e.parts.Sandbox.Run(ctx, program, sandbox.Request{Input: job.Input, Limits: limits, Host: host}), nil
}

type stubbedHost struct {
	*Run
	stub Stub
}

func (h stubbedHost) Call(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	if slices.Contains(computeOnly, operation) {
		return h.Run.Call(ctx, operation, args)
	}
	return h.stub(operation, args)
}
