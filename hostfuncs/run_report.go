package hostfuncs

import (
	"context"
	"net/http"

	"glovebox/hostfuncs/internal/fit"
	"glovebox/internal/runs/history"
	"glovebox/runtime/fault"
)

func init() {
	declare(Operation{
		Name:        "get_run_report",
		Description: "Give an ended run's result, rows, logs, timeline and refusals, and the page as it was at a failure; or else its status.",
		Details: "`failure.screenshot` names an artifact. If the timeline or the snapshot is too long for a reply, " +
			"`details_artifact` has all of them. `unreplayable` says why `replay_run` would refuse the run.",
		Guests: true,
		Local:  true,
		Result: fit.Recorded{},
	}, getRunReport)
}

type runReportArgs struct {
	runArgs
	Screenshot bool `json:"screenshot,omitempty" jsonschema:"Show the page at the failure, in place of the report"`
}

func getRunReport(ctx context.Context, c *call, args runReportArgs) (any, error) {
	record, err := c.parts.RunIndex.Find(ctx, c.requester(), args.RunID)
	if err != nil {
		return nil, err
	}
	if !record.Ended() {
		return statusOf(c, record.Run), nil
	}
	outcome, err := record.Outcome(ctx)
	if err != nil {
		return nil, err
	}
	c.pageText = outcome.PageText
	if args.Screenshot && c.run == nil {
		return failurePicture(ctx, record, outcome)
	}
	return fit.Record(ctx, c.files(), record, outcome, c.budget())
}

func failurePicture(ctx context.Context, record history.Record, outcome history.Outcome) (any, error) {
	image, err := record.Screenshot(ctx, outcome.Screenshot)
	if image == nil && err == nil {
		return nil, fault.New(fault.NotFound, "run %s has no screenshot of a failure", record.ID).Try("Only a run that fails with a page open has one. Ask for its report.")
	}
	return picture{data: image, mime: http.DetectContentType(image)}, err
}
