package dashboard

import (
	"context"
	"net/http"

	"glovebox/configs"
	"glovebox/internal/runs"
	"glovebox/safety"
	"glovebox/safety/audit"
)

func (d *dashboard) schedules(w http.ResponseWriter, r *http.Request) error {
	schedules, err := call[[]runs.ScheduleSummary](d, r, "list_schedules", nil)
	if err == nil {
		d.render(w, r, page{Template: "schedules", Section: "Schedules", Title: "Schedules", Body: schedules})
	}
	return err
}

// onSchedule makes an action of what is done to the schedule that the form names, and audits it under the operation's name.
// Only another machine may have the schedule's profile, so it is this server's that must permit the action.
func (d *dashboard) onSchedule(operation string, act func(context.Context, runs.Requester, string) (done, error)) action {
	return func(r *http.Request) (result done, err error) {
		name := r.PostForm.Get("name")
		by := runs.Requester{Client: operator.Client, Profile: &configs.Profile{Name: r.PostForm.Get("profile")}, Operator: true}
		if err = d.Glovebox.Profile().Policy.Require(safety.Automation, operation); err == nil {
			result, err = act(r.Context(), by, name)
		}
		d.note(audit.Entry{Profile: by.Profile.Name, Operation: operation, Target: name}, err)
		return result, err
	}
}

func (d *dashboard) pauseSchedule(ctx context.Context, by runs.Requester, name string) (done, error) {
	_, err := d.parts.Schedules.SetPaused(ctx, by, name, true)
	return done{Address: "/schedules", Notice: "Paused " + name + ". It does not fire until you resume it."}, err
}

func (d *dashboard) resumeSchedule(ctx context.Context, by runs.Requester, name string) (done, error) {
	_, err := d.parts.Schedules.SetPaused(ctx, by, name, false)
	return done{Address: "/schedules", Notice: "Resumed " + name + ". It fires at its next time."}, err
}

func (d *dashboard) runSchedule(ctx context.Context, by runs.Requester, name string) (done, error) {
	run, _, err := d.parts.Schedules.RunNow(ctx, by, name) // the run's page says if it has no worker
	if err != nil {
		return done{}, err
	}
	return done{Address: "/runs/" + run.ID}, nil
}
