package runs

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"glovebox/internal/runs/history"
	"glovebox/internal/runs/jobs"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety/protected"
	"glovebox/safety/redact"
)

// Again queues what a recorded run was asked: the same code, input and limits. The new
// run has the old one's queue and owner, so it has no right that the old one lacked. It is for the operator.
func (q *Queue) Again(ctx context.Context, record history.Record) (*store.Run, error) {
	request, err := wholeRequest(ctx, record)
	if err != nil {
		return nil, err
	}
	profile := q.parts.Profile()
	meta, err := q.check(ctx, profile.Policy, Job{Source: request.Source, Script: request.Script, Input: request.Input})
	if err != nil {
		return nil, err
	}
	run := &store.Run{Profile: record.Profile, Queue: record.Queue, Owner: record.Owner, Repeatable: meta.Repeatable}
	runsPerDay := 0 // of a profile that only another machine has, the limit is not known here
	if profile.Name == record.Profile {
		runsPerDay = profile.Library.RunsPerDay
	}
	return run, q.parts.Jobs.Add(ctx, runsPerDay, jobs.Entry{Run: run, Request: request})
}

// wholeRequest refuses a record that does not hold the request as it was made, since a run of that would do something else.
func wholeRequest(ctx context.Context, record history.Record) (history.Request, error) {
	request, err := record.Request(ctx)
	if err != nil {
		return request, err
	}
	outcome, err := record.Outcome(ctx)
	if err != nil {
		return request, err
	}
	kept := request.Input
	if request.Script == nil {
		kept = slices.Concat(kept, request.Source.Code)
	}
	const advice = "Start it again from where it was first started."
	if strings.HasSuffix(outcome.Unreplayable, tooLargeToKeep) {
		return request, fault.New(fault.NotFound, "run %s cannot be run again: %s", record.ID, outcome.Unreplayable).Try(advice)
	}
	if bytes.Contains(kept, []byte(redact.Masked)) || bytes.Contains(kept, []byte(protected.MarkerStart)) {
		return request, fault.New(fault.NotFound, "run %s cannot be run again: its code or input held a password or a secret, which its record does not keep", record.ID).
			Try(advice)
	}
	return request, nil
}
