package dashboard

import (
	"net/http"
	"slices"

	"glovebox/internal/presence"
	"glovebox/internal/store"
)

type sessionsPage struct {
	Agents  []presence.State
	Workers []workerLine
}

type workerLine struct {
	Name     string
	Profiles []string
	Runs     []store.Run
}

func (d *dashboard) sessions(w http.ResponseWriter, r *http.Request) error {
	agents, err := d.board.List(r.Context())
	if err != nil {
		return err
	}
	shown := sessionsPage{Agents: agents}
	workers, err := d.parts.DB.Workers(r.Context(), d.parts.Jobs.Lease)
	if err != nil {
		return err
	}
	running, err := d.parts.DB.Runs(r.Context(), store.RunFilter{Status: store.Running, Limit: 1000})
	if err != nil {
		return err
	}
	line := func(name string) *workerLine {
		i := slices.IndexFunc(shown.Workers, func(w workerLine) bool { return w.Name == name })
		if i < 0 {
			i = len(shown.Workers)
			shown.Workers = append(shown.Workers, workerLine{Name: name})
		}
		return &shown.Workers[i]
	}
	for _, worker := range workers {
		known := line(worker.Name)
		known.Profiles = append(known.Profiles, worker.Queue)
	}
	for _, run := range running {
		known := line(run.Worker)
		known.Runs = append(known.Runs, run)
	}
	d.render(w, r, page{Template: "sessions", Section: "Sessions", Title: "Sessions", Body: shown})
	return nil
}
