package fit

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"glovebox/internal/artifacts"
	"glovebox/internal/base/plainjson"
	"glovebox/internal/runs/history"
)

// The most bytes that a reply gives to each part of a run's details. The report has the rest.
const (
	timelineBytes = 6000
	refusalsBytes = 2000
	snapshotBytes = 4000
)

// details are what is known of a run beside its report.
type details struct {
	Name            string         `json:"name,omitempty"`
	Version         int            `json:"version,omitempty"`
	Schedule        string         `json:"schedule,omitempty"`
	Worker          string         `json:"worker,omitempty"`
	Timeline        []history.Step `json:"timeline,omitempty"`
	StepsLeftOut    int            `json:"steps_left_out,omitempty"`
	Refusals        []history.Step `json:"refusals,omitempty"`
	Page            *failedPage    `json:"failure,omitempty"`
	Unreplayable    string         `json:"unreplayable,omitempty"`
	DetailsArtifact string         `json:"details_artifact,omitempty"`
}

type failedPage struct {
	Snapshot   string `json:"snapshot,omitempty"`
	Screenshot string `json:"screenshot,omitempty"` // an artifact
}

// Recorded is an ended run's report with its details. It is no failure, even if the run failed.
type Recorded struct {
	*reportFields
	details
}

// reportFields is a Report without its methods.
type reportFields Report

// Lack is that of the report.
func (r Recorded) Lack() string { return r.lack }

// Record returns an ended run's report and details, in at most budget bytes of JSON.
func Record(ctx context.Context, files *artifacts.Files, record history.Record, outcome history.Outcome, budget int) (*Recorded, error) {
	whole, err := readDetails(ctx, files, record, outcome)
	if err != nil {
		return nil, err
	}
	short, cut := whole.shrink()
	if cut {
		short.DetailsArtifact = files.KeepOnce(record.ID+"-details.json", plainjson.Must(whole))
	}
	rows := &ReportWriter{Files: files, Room: budget - encodedSize(short)}
	defer rows.Close()
	for row, err := range record.Rows(ctx) {
		if err == nil {
			err = rows.Add(row)
		}
		if err != nil {
			return nil, err
		}
	}
	if outcome.Logs, err = record.Logs(ctx); err != nil {
		return nil, err
	}
	return &Recorded{(*reportFields)(rows.Finish(record.ID+".json", &outcome.Report)), short}, nil
}

// readDetails also stores the screenshot of a failure as an artifact.
func readDetails(ctx context.Context, files *artifacts.Files, record history.Record, outcome history.Outcome) (d details, err error) {
	d = details{
		Name: record.Name, Version: record.Version, Schedule: record.Schedule, Worker: record.Worker,
		StepsLeftOut: outcome.StepsLeftOut, Unreplayable: outcome.Unreplayable,
	}
	if d.Timeline, err = record.Steps(ctx); err != nil {
		return d, err
	}
	d.Refusals = slices.DeleteFunc(slices.Clone(d.Timeline), func(step history.Step) bool { return !step.Refused() })
	if outcome.Snapshot == "" && outcome.Screenshot == 0 {
		return d, nil
	}
	d.Page = &failedPage{Snapshot: outcome.Snapshot}
	picture, err := record.Screenshot(ctx, outcome.Screenshot)
	if picture != nil {
		extension := strings.TrimPrefix(http.DetectContentType(picture), "image/")
		d.Page.Screenshot = files.KeepOnce(record.ID+"-failure."+extension, picture)
	}
	return d, err
}

// shrink keeps the end of the timeline, where a failure is. cut says whether anything was left out.
func (d details) shrink() (short details, cut bool) {
	short = d
	short.Timeline = lastSteps(d.Timeline, timelineBytes)
	short.Refusals = lastSteps(d.Refusals, refusalsBytes)
	short.StepsLeftOut += len(d.Timeline) - len(short.Timeline)
	cut = len(short.Timeline) < len(d.Timeline) || len(short.Refusals) < len(d.Refusals)
	if d.Page != nil && encodedSize(d.Page.Snapshot) > snapshotBytes {
		short.Page = &failedPage{Snapshot: cutEncoded(d.Page.Snapshot, snapshotBytes) + "…", Screenshot: d.Page.Screenshot}
		cut = true
	}
	return short, cut
}

func lastSteps(steps []history.Step, room int) []history.Step {
	for i, step := range slices.Backward(steps) {
		room -= encodedSize(step) + 1
		if room < 0 {
			return steps[i+1:]
		}
	}
	return steps
}
