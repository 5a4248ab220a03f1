package hostfuncs

import (
	"cmp"
	"context"
	"time"

	"glovebox/internal/approvals"
	"glovebox/internal/runs"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

const (
	defaultListed = 20
	maxListed     = 1000
)

func init() {
	declare(Operation{
		Name:        "get_run_status",
		Description: "Give a run's status and progress, waiting up to wait_ms for it to end.",
		Guests:      true,
		Local:       true,
		Result:      runs.Summary{},
	}, getRunStatus)
	declare(Operation{
		Name:        "list_runs",
		Description: "List this profile's runs, newest first.",
		Details:     "For the next page, pass the last `run_id` as `before`.",
		Guests:      true,
		Local:       true,
	}, listRuns)
	declare(Operation{
		Name:        "cancel_run",
		Description: "Stop a queued or running run. The rows that it has emitted stay in its report.",
		Guests:      true,
		Acts:        true,
		Result:      runs.Summary{},
	}, cancelRun)
}

type runArgs struct {
	RunID string `json:"run_id"`
}

type runStatusArgs struct {
	runArgs
	WaitMS uint32 `json:"wait_ms,omitempty" jsonschema:"At most 45000"`
}

// statusOf is a run's summary with its next step.
func statusOf(c *call, run *store.Run) runs.Summary {
	status := runs.SummaryOf(run)
	status.Next = "get_run_status with wait_ms waits for it, and cancel_run stops it."
	if run.Ended() {
		status.Next = "get_run_report gives the report."
	} else if waiting, _ := c.parts.Approvals.List(context.Background(), approvals.Filter{Run: run.ID}); len(waiting) > 0 { // the status stands without them
		status.Next = approvals.Advice(waiting) + " " + status.Next
	}
	if status.Error != nil && quotesPage(status.Error.Code) {
		c.pageText = true
	}
	return status
}

// awaitStatus answers when a run has ended or limit has passed, and also when the call is overdue.
func awaitStatus(ctx context.Context, c *call, id string, limit time.Duration) (any, error) {
	run, err := c.parts.RunIndex.Await(ctx, c.requester(), id, min(limit, c.dispatcher.maxWait), c.Progress)
	if err != nil {
		return nil, err
	}
	if !run.Ended() && ctx.Err() != nil && !isOverdue(ctx) {
		return nil, ctx.Err()
	}
	return statusOf(c, run), nil
}

func getRunStatus(ctx context.Context, c *call, args runStatusArgs) (any, error) {
	return awaitStatus(ctx, c, args.RunID, milliseconds(args.WaitMS))
}

func cancelRun(ctx context.Context, c *call, args runArgs) (any, error) {
	record, err := c.parts.RunIndex.Find(ctx, c.requester(), args.RunID)
	if err != nil {
		return nil, err
	}
	// A readonly caller may stop what was started as it is, and not the work of those with more rights.
	if record.Queue != c.parts.RunQueue.Name() && !record.Ended() {
		if err := c.require(safety.Automation); err != nil {
			return nil, err
		}
	}
	if c.withholds(c.operation, record.ID) {
		return statusOf(c, record.Run), nil
	}
	if err := c.parts.RunIndex.Cancel(ctx, record.Run); err != nil {
		return nil, err
	}
	return awaitStatus(ctx, c, record.ID, c.dispatcher.maxWait)
}

type listRunsArgs struct {
	Name     string `json:"name,omitempty" jsonschema:"Of a script"`
	Status   string `json:"status,omitempty" enum:"queued,running,completed,degraded,failed,cancelled,interrupted"`
	Schedule string `json:"schedule,omitempty"`
	Limit    uint   `json:"limit,omitempty" jsonschema:"20 by default, at most 1000"`
	Before   string `json:"before,omitempty" jsonschema:"A run_id"`
}

func listRuns(ctx context.Context, c *call, args listRunsArgs) (any, error) {
	if args.Limit > maxListed {
		return nil, fault.New(fault.Invalid, "limit: got %d, want at most %d", args.Limit, maxListed).Try("Read on by passing the last run_id as before.")
	}
	filter := runs.Filter{Name: args.Name, Status: args.Status, Schedule: args.Schedule, Before: args.Before, Limit: cmp.Or(int(args.Limit), defaultListed)}
	summaries, err := c.parts.RunIndex.List(ctx, c.requester(), filter)
	for i, summary := range summaries {
		if summary.Error != nil {
			summaries[i].Error = fault.New(summary.Error.Code, "%.200s", summary.Error.Message)
			c.pageText = true
		}
	}
	return summaries, err
}
