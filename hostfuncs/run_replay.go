package hostfuncs

import (
	"context"

	"glovebox/hostfuncs/internal/fit"
	"glovebox/internal/runs"
)

func init() {
	declare(Operation{
		Name:        "replay_run",
		Description: "Run an ended run again from its journal, with no browser or network. Pass edited code to try a fix against the same pages.",
		Details: "Returns the report, with `replay`: whether the result, rows and fuel are the recorded ones. Edited code may use parseHTML, " +
			"parseNumber and a crawled page's `doc` freely; if it asks the browser or the network for something else, it fails with `invalid`, " +
			"and the error quotes both calls. A replay changes no state, and is not recorded.",
	}, replayRun)
}

type replayArgs struct {
	runArgs
	sourceArgs
}

func replayRun(ctx context.Context, c *call, args replayArgs) (any, error) {
	record, err := c.parts.RunIndex.Find(ctx, c.requester(), args.RunID)
	if err != nil {
		return nil, err
	}
	const comparisonBytes = 200
	rows := &fit.ReportWriter{Files: c.files(), Room: c.budget() - comparisonBytes, Replace: true}
	defer rows.Close()
	job := runs.Job{Emit: rows.Add}
	if args.Code != "" || args.WASM != "" {
		if args.Language == "" && record.Language != "wasm" {
			args.Language = record.Language
		}
		if job.Source, err = args.source(); err != nil {
			return nil, err
		}
	}
	c.pageText = true
	report, comparison, err := c.parts.Executor.Replay(ctx, c.requester(), record, job)
	if err != nil {
		return nil, err
	}
	return struct {
		*fit.Report
		Replay *runs.Comparison `json:"replay"`
	}{rows.Finish(record.ID+"-replay.json", report), comparison}, nil
}
