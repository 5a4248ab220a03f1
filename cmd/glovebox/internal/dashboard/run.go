package dashboard

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"glovebox/internal/heal"
	"glovebox/internal/runs/history"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

const (
	stepsShown    = 100 // the last, unless all are asked for
	logLinesShown = 300 // the last
	filesShown    = 200
	mostAhead     = 1000 // runs that are counted in a queue
)

// record returns the run that the path names, as it was last stored.
func (d *dashboard) record(r *http.Request) (history.Record, error) {
	run, err := d.parts.DB.Run(r.Context(), r.PathValue("id"))
	return history.Record{Run: run, DB: d.parts.DB}, err
}

type runPage struct {
	*store.Run
	Outcome   history.Outcome
	Waiting   string // why it is still queued
	Agent     string // the id of the one that it is running for
	Approvals pending

	Acceptable, Accepted bool
	Heals                []heal.Heal
	Candidates           []candidate

	Input        json.RawMessage
	Code         listing
	NoCode       string // why the code is not shown
	Table        table
	Files        []store.Artifact
	FilesLeftOut int
	Logs         string
	LogsLeftOut  int
	Steps        []timedStep
	EarlierSteps int // that are not shown
	AllSteps     bool
}

func (d *dashboard) run(w http.ResponseWriter, r *http.Request) error {
	record, err := d.record(r)
	if err != nil {
		return err
	}
	ctx := r.Context()
	shown := &runPage{Run: record.Run, AllSteps: r.URL.Query().Get("steps") == "all"}
	if shown.Outcome, err = record.Outcome(ctx); err != nil {
		return err
	}
	from, _ := strconv.Atoi(r.URL.Query().Get("from"))
	if shown.Table, err = tableOfRun(ctx, record, shown.Outcome.Result, from); err != nil {
		return err
	}
	if shown.Waiting, err = d.whyQueued(ctx, record.Run); err != nil {
		return err
	}
	if shown.Agent, err = d.agentOf(ctx, record.Run); err != nil {
		return err
	}
	if shown.Approvals, err = d.pending(ctx, record.ID, "/runs/"+record.ID); err != nil {
		return err
	}
	for _, add := range []func(context.Context, history.Record) error{shown.addRequest, shown.addVerdict, shown.addHeals, shown.addFiles, shown.addLogs, shown.addSteps} {
		if err := add(ctx, record); err != nil {
			return err
		}
	}
	d.render(w, r, page{Template: "run", Section: "Runs", Title: record.Name + " · " + record.ID, Body: shown})
	return nil
}

func (d *dashboard) whyQueued(ctx context.Context, run *store.Run) (string, error) {
	if run.Status != store.Queued {
		return "", nil
	}
	attended, err := d.parts.Jobs.Attended(ctx, run.Queue)
	if err != nil {
		return "", err
	}
	if !attended {
		why := fmt.Sprintf("No worker is running for the profile %q. Start `glovebox worker` with a config that has it.", run.Profile)
		if run.Queue != run.Profile {
			why = fmt.Sprintf("No worker is running for the profile %q with the settings that this run was given. "+
				"Start `glovebox worker` with the same --config, flags and GLOVEBOX_ variables as where it was first started.", run.Profile)
		}
		return why, nil
	}
	ahead, err := d.parts.DB.QueuedBefore(ctx, run, mostAhead)
	place := english.Plural(ahead, "run is", "runs are") + " ahead of it."
	switch ahead {
	case 0:
		place = "It is the next."
	case mostAhead:
		place = "At least " + place
	}
	return "It starts when a worker of its profile has room. " + place, err
}

func (d *dashboard) agentOf(ctx context.Context, run *store.Run) (id string, err error) {
	if run.Status != store.Running {
		return "", nil
	}
	agents, err := d.board.List(ctx)
	for _, agent := range agents {
		if slices.Contains(agent.Runs, run.ID) {
			return agent.ID, nil
		}
	}
	return "", err
}

func (p *runPage) addRequest(ctx context.Context, record history.Record) error {
	request, err := record.Request(ctx)
	p.Input = request.Input
	switch {
	case fault.Is(err, fault.NotFound):
		p.NoCode = "This version of the script has been deleted."
	case err != nil:
		return err
	case record.Language == "wasm":
		p.NoCode = "It is a compiled module."
	default:
		p.Code = listingOf(request.Source, p.Outcome.Error)
		p.NoCode = "The record has no code that can be shown."
	}
	return nil
}

func (p *runPage) addVerdict(ctx context.Context, record history.Record) error {
	if record.Status != store.Completed || record.Health != store.Degraded || record.ScriptID == 0 {
		return nil
	}
	accepted, err := record.DB.Part(ctx, record.Seq, store.AcceptedPart, 0)
	p.Accepted = accepted != nil
	p.Acceptable = !p.Accepted
	return err
}

func artifactsOf(record history.Record) *store.Artifacts {
	return record.DB.Artifacts(store.NamespaceOf(record.Profile, record.Owner))
}

func (p *runPage) addFiles(_ context.Context, record history.Record) error {
	files, err := artifactsOf(record).OfRun(record.ID)
	p.Files = files[:min(len(files), filesShown)]
	p.FilesLeftOut = len(files) - len(p.Files)
	return err
}

func (p *runPage) addLogs(ctx context.Context, record history.Record) error {
	logs, leftOut, err := record.LastLogs(ctx, logLinesShown)
	for i, line := range logs {
		logs[i] = shortened(line, maxLine)
	}
	p.Logs = strings.Join(logs, "\n")
	p.LogsLeftOut = leftOut
	return err
}

// timedStep is a step with its place on the run's time, in percent.
type timedStep struct {
	history.Step
	Left, Width float64
}

func (p *runPage) addSteps(ctx context.Context, record history.Record) error {
	limit := stepsShown
	if p.AllSteps {
		limit = math.MaxInt
	}
	steps, earlier, err := record.LastSteps(ctx, limit)
	p.EarlierSteps = earlier
	slices.SortStableFunc(steps, func(a, b history.Step) int { return cmp.Compare(a.AtMS, b.AtMS) })
	whole := record.DurationMS
	for _, step := range steps {
		whole = max(whole, step.AtMS+step.DurationMS, 0.001)
	}
	for _, step := range steps {
		width := max(1.5, 100*step.DurationMS/whole)
		p.Steps = append(p.Steps, timedStep{step, min(100*step.AtMS/whole, 100-width), width})
	}
	return err
}
