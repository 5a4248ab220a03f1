package dashboard

import (
	"context"
	"net/http"

	"glovebox/internal/runs/history"
	"glovebox/internal/store"
	"glovebox/safety"
)

const degradedShown = 10

// attention is what waits for the operator.
type attention struct {
	Approvals    pending
	Degraded     []degradedScript
	MoreDegraded int
}

// degradedScript is a script's last completed run, with what was wrong in it.
type degradedScript struct {
	store.Run
	Reasons []string
}

func (d *dashboard) attention(ctx context.Context) (waiting attention, err error) {
	if waiting.Approvals, err = d.pending(ctx, "", "/"); err != nil {
		return waiting, err
	}
	degraded, err := d.parts.DB.DegradedScripts(ctx)
	waiting.MoreDegraded = max(0, len(degraded)-degradedShown)
	for _, run := range degraded[:len(degraded)-waiting.MoreDegraded] {
		outcome, err := history.Record{Run: &run, DB: d.parts.DB}.Outcome(ctx)
		if err != nil {
			return waiting, err
		}
		waiting.Degraded = append(waiting.Degraded, degradedScript{run, outcome.Health.Reasons})
	}
	return waiting, err
}

func (d *dashboard) accept(r *http.Request, record history.Record) (done, error) {
	err := d.Glovebox.Profile().Policy.Require(safety.Automation, "accepting a run")
	if err == nil {
		err = d.parts.RunIndex.Accept(r.Context(), record)
	}
	return done{Address: localAddress(r.PostForm.Get("back")), Notice: "Accepted. Later runs of " + record.Name + " on that input are compared with this one."}, err
}
