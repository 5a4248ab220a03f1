package dashboard

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"glovebox/internal/format"
	"glovebox/internal/runs"
	"glovebox/internal/runs/history"
	"glovebox/internal/store"
)

const (
	runsShown  = 50
	stepsShown = 500 // the last
)

type runList struct {
	Runs            []runs.Summary
	Charts          []chart
	Name, Status    string
	Schedule        string
	Older           string // the address of the next page
	Queued, Running int
}

// listRuns takes its filter from query.
func (d *dashboard) listRuns(r *http.Request, query url.Values) (list runList, err error) {
	args := map[string]any{"limit": runsShown}
	for _, name := range []string{"name", "status", "schedule", "before"} {
		if value := query.Get(name); value != "" {
			args[name] = value
		}
	}
	if list.Runs, err = call[[]runs.Summary](d, r, "list_runs", args); err != nil {
		return list, err
	}
	list.Charts = chartsOf(list.Runs)
	list.Name = query.Get("name")
	list.Status = query.Get("status")
	list.Schedule = query.Get("schedule")
	if len(list.Runs) == runsShown {
		query.Set("before", list.Runs[runsShown-1].RunID)
		list.Older = "/?" + query.Encode()
	}
	list.Queued, list.Running, err = d.parts.DB.CountLive(r.Context())
	return list, err
}

func (d *dashboard) runs(w http.ResponseWriter, r *http.Request) error {
	list, err := d.listRuns(r, r.URL.Query())
	if err == nil {
		d.render(w, r, page{Template: "runs", Section: "Runs", Title: "Runs", Body: list})
	}
	return err
}

// record returns the run that the path names, as it was last stored.
func (d *dashboard) record(r *http.Request) (history.Record, error) {
	run, err := d.parts.DB.Run(r.Context(), r.PathValue("id"))
	return history.Record{Run: run, DB: d.parts.DB}, err
}

type runPage struct {
	*store.Run
	Outcome      history.Outcome
	Input        json.RawMessage
	Logs         string
	Steps        []timedStep
	StepsLeftOut int
	Table        table
}

// timedStep is a step with its place on the run's time, in percent.
type timedStep struct {
	history.Step
	Left, Width float64
}

func (d *dashboard) run(w http.ResponseWriter, r *http.Request) error {
	record, err := d.record(r)
	if err != nil {
		return err
	}
	ctx := r.Context()
	shown := runPage{Run: record.Run}
	from, _ := strconv.Atoi(r.URL.Query().Get("from"))
	var outcomeErr, inputErr, rowsErr error
	shown.Outcome, outcomeErr = record.Outcome(ctx)
	shown.Input, inputErr = record.DB.Part(ctx, record.Seq, store.InputPart, 0)
	shown.Table, rowsErr = tableOf(record.Rows(ctx), record.RowCount, max(0, from))
	logs, logsErr := record.Logs(ctx)
	steps, stepsErr := record.Steps(ctx)
	if err := errors.Join(outcomeErr, inputErr, rowsErr, logsErr, stepsErr); err != nil {
		return err
	}
	if record.RowCount == 0 {
		shown.Table = tableOfResult(shown.Outcome.Result, max(0, from))
	}
	shown.Logs = shortened(strings.Join(logs, "\n"), maxShown)
	shown.Steps = timed(steps, record.DurationMS)
	shown.StepsLeftOut = shown.Outcome.StepsLeftOut + len(steps) - len(shown.Steps)
	d.render(w, r, page{Template: "run", Section: "Runs", Title: record.Name + " · " + record.ID, Body: shown})
	return nil
}

func timed(steps []history.Step, whole float64) (placed []timedStep) {
	steps = steps[max(0, len(steps)-stepsShown):]
	slices.SortStableFunc(steps, func(a, b history.Step) int { return cmp.Compare(a.AtMS, b.AtMS) })
	for _, step := range steps {
		whole = max(whole, step.AtMS+step.DurationMS, 0.001)
	}
	for _, step := range steps {
		width := max(1.5, 100*step.DurationMS/whole)
		placed = append(placed, timedStep{step, min(100*step.AtMS/whole, 100-width), width})
	}
	return placed
}

func (d *dashboard) screenshot(w http.ResponseWriter, r *http.Request) error {
	record, err := d.record(r)
	if err != nil {
		return err
	}
	number, _ := strconv.Atoi(r.PathValue("n"))
	picture, err := record.Screenshot(r.Context(), number)
	kind := http.DetectContentType(picture)
	if err != nil || !strings.HasPrefix(kind, "image/") {
		return cmp.Or[error](err, errNoPage)
	}
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Cache-Control", "private, max-age=3600") // or a live page would load it at every change
	_, _ = w.Write(picture)
	return nil
}

func (d *dashboard) export(w http.ResponseWriter, r *http.Request) error {
	formatName := r.PathValue("format")
	record, err := d.record(r)
	if _, unknown := format.NewWriter(io.Discard, formatName); err != nil || unknown != nil {
		return cmp.Or(err, unknown)
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", "attachment; filename="+record.ID+"."+formatName)
	if err := record.Export(r.Context(), w, formatName); err != nil {
		panic(http.ErrAbortHandler) // a download that is cut short must not look whole
	}
	return nil
}

func (d *dashboard) cancel(r *http.Request) (done, error) {
	run, err := call[runs.Summary](d, r, "cancel_run", map[string]any{"run_id": r.PathValue("id")})
	return done{Address: "/runs/" + run.RunID}, err
}
