package hostfuncs

import (
	"context"
	"time"

	"glovebox/internal/runs"
	"glovebox/runtime/fault"
)

func init() {
	declare(Operation{
		Name:        "get_run_status",
		Description: "Give a run's status and progress, waiting up to wait_ms for it to end.",
		Guests:      true,
		Local:       true,
	}, getRunStatus)
	declare(Operation{
		Name:        "get_run_report",
		Description: "Give the report of a run that has ended, or else its status.",
		Guests:      true,
		Local:       true,
	}, getRunReport)
	declare(Operation{
		Name:        "cancel_run",
		Description: "Stop a run. The rows that it has emitted stay in its report.",
		Guests:      true,
		Acts:        true,
	}, cancelRun)
}

type runArgs struct {
	RunID string `json:"run_id"`
}

type runStatusArgs struct {
	runArgs
	WaitMS uint32 `json:"wait_ms,omitempty" jsonschema:"At most 45000"`
}

type runStatus struct {
	RunID      string       `json:"run_id"`
	Status     runs.Status  `json:"status"`
	Progress   *progress    `json:"progress,omitempty"`
	Error      *fault.Error `json:"error,omitempty"`
	DurationMS float64      `json:"duration_ms"`
	Next       string       `json:"next"`
}

func (r *trackedRun) status() runStatus {
	status := runStatus{RunID: r.id, Progress: r.progress.Load()}
	if r.ended() {
		status.Status, status.Error, status.DurationMS = r.report.Status, r.report.Error, r.report.DurationMS
		status.Next = "get_run_report gives the report."
	} else {
		status.Status, status.DurationMS = runs.Running, float64(time.Since(r.started).Milliseconds())
		status.Next = "get_run_status with wait_ms waits for it, and cancel_run stops it."
	}
	return status
}

// reportFor gives the report, or the status while there is none.
func (r *trackedRun) reportFor(call *Call) any {
	if !r.ended() {
		return r.status()
	}
	call.pageText = r.pageText
	return r.report
}

func getRunStatus(ctx context.Context, call *Call, args runStatusArgs) (any, error) {
	run, err := call.runs.find(call.Client, args.RunID)
	if err != nil {
		return nil, err
	}
	if err := run.wait(ctx, min(time.Duration(args.WaitMS)*time.Millisecond, call.patience), call.Progress); err != nil {
		return nil, err
	}
	return run.status(), nil
}

func getRunReport(_ context.Context, call *Call, args runArgs) (any, error) {
	run, err := call.runs.find(call.Client, args.RunID)
	if err != nil {
		return nil, err
	}
	result := run.reportFor(call)
	if report, ok := result.(*fittedReport); ok {
		return mustMarshal(report), nil // the run may have failed, but this call has not
	}
	return result, nil
}

func cancelRun(ctx context.Context, call *Call, args runArgs) (any, error) {
	run, err := call.runs.find(call.Client, args.RunID)
	if err != nil {
		return nil, err
	}
	run.cancel()
	if err := run.wait(ctx, call.patience, nil); err != nil {
		return nil, err
	}
	return run.status(), nil
}
