package dashboard

import (
	"cmp"
	"encoding/json"
	"net/http"

	"glovebox/internal/runs"
	"glovebox/internal/runs/history"
	"glovebox/safety"
	"glovebox/safety/audit"
)

// onRun makes an action of what is done to the run that the path names, and audits it under that name.
func (d *dashboard) onRun(name string, act func(*http.Request, history.Record) (done, error)) action {
	return func(r *http.Request) (done, error) {
		record, err := d.record(r)
		if err != nil {
			return done{}, err
		}
		result, err := act(r, record)
		d.note(audit.Entry{Profile: record.Profile, Run: record.ID, Operation: name, Target: record.Name}, err)
		return result, err
	}
}

func (d *dashboard) cancel(r *http.Request) (done, error) {
	run, err := call[runs.Summary](d, r, "cancel_run", map[string]any{"run_id": r.PathValue("id")})
	return done{Address: "/runs/" + run.RunID}, err
}

func (d *dashboard) again(r *http.Request, record history.Record) (done, error) {
	// A readonly server may not start the work of those with more rights.
	if record.Queue != d.parts.RunQueue.Name() {
		if err := d.Glovebox.Profile().Policy.Require(safety.Automation, "starting a run under other settings"); err != nil {
			return done{}, err
		}
	}
	run, err := cmp.Or(d.Sibling(record.Profile), d.Glovebox).Parts().RunQueue.Again(r.Context(), record)
	if err != nil {
		return done{}, err
	}
	return done{Address: "/runs/" + run.ID}, nil
}

func (d *dashboard) replay(r *http.Request, record history.Record) (done, error) {
	by := runs.Requester{Client: operator.Client, Profile: d.Glovebox.Profile(), Operator: true}
	discard := runs.Job{Emit: func(json.RawMessage) error { return nil }, Log: func(string) {}}
	report, comparison, err := d.parts.Executor.Replay(r.Context(), by, record, discard)
	if err != nil {
		return done{}, err
	}
	result := done{Address: "/runs/" + record.ID, Notice: "Replayed offline: " + comparison.String() + "."}
	result.Warning = !comparison.SameResult || !comparison.SameRows
	if report.Error != nil {
		result.Notice += " It ended with " + string(report.Error.Code) + ": " + shortened(report.Error.Message, maxLine)
	}
	return result, nil
}
