package hostfuncs

import (
	"cmp"
	"context"

	"glovebox/hostfuncs/internal/arguments"
	"glovebox/internal/runs"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

func init() {
	declare(Operation{
		Name:        "start_run",
		Description: "Queue a saved script (name), code or a query, and return its run_id at once.",
		Details: "The run is stored before the answer, and this server or any worker of the profile executes it in a fresh session. " +
			"One that names a `session` starts at once in this server, since only this server has that session.",
		Acts:   true,
		Result: runs.Summary{},
	}, startRun)
}

type startRunArgs struct {
	Name    string `json:"name,omitempty" jsonschema:"A saved script, instead of code"`
	Version uint32 `json:"version,omitempty" jsonschema:"The latest by default"`
	runCodeArgs
}

func (args startRunArgs) job(ctx context.Context, c *call) (job runs.Job, err error) {
	switch given := args.Code != "" || args.WASM != ""; {
	case given == (args.Name != ""):
		return job, fault.New(fault.Invalid, "start_run needs exactly one of name, code and wasm").Try(`Pass, for example, {"name": "price-watch"} or {"code": "return 1 + 1"}.`)
	case given:
		job.Source, err = args.source()
	default:
		job, err = savedJob(ctx, c, args.Name, args.Version)
	}
	if err == nil {
		job.Input = arguments.OrNil(args.Input)
		job.Session = args.Session
		job.DryRun = args.DryRun
		job.Limits, err = args.Limits.parse()
	}
	return job, err
}

func startRun(ctx context.Context, c *call, args startRunArgs) (any, error) {
	job, err := args.job(ctx, c)
	if err != nil {
		return nil, err
	}
	var run *store.Run
	var advice string
	if job.Session != "" {
		job.Agent = c.agent
		run, err = c.parts.Executor.StartDetached(c.Client, job)
	} else {
		run, advice, err = c.parts.RunQueue.Add(ctx, c.requester(), job)
	}
	if err != nil {
		return nil, err
	}
	status := statusOf(c, run)
	status.Next = cmp.Or(advice, status.Next)
	return status, nil
}
