package dashboard

import (
	"net/http"

	"glovebox/internal/runs"
)

func (d *dashboard) schedules(w http.ResponseWriter, r *http.Request) error {
	schedules, err := call[[]runs.ScheduleSummary](d, r, "list_schedules", nil)
	if err == nil {
		d.render(w, r, page{Template: "schedules", Section: "Schedules", Title: "Schedules", Body: schedules})
	}
	return err
}
