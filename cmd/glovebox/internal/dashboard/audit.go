package dashboard

import (
	"net/http"

	"glovebox/safety/audit"
)

const entriesShown = 100

type auditPage struct {
	audit.Search
	Entries []audit.Entry
	pager
}

func (d *dashboard) audit(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	if query.Has("refused") {
		query.Set("refused", "on")
	}
	search := audit.Search{Text: query.Get("find"), Refused: query.Has("refused"), After: query.Get("after")}
	if err := d.parts.Audit.Flush(); err != nil {
		return err
	}
	entries, next, err := audit.Find(d.Home.Audit(), search, entriesShown)
	if err == nil {
		d.render(w, r, page{Template: "audit", Section: "Audit", Title: "Audit log", Body: auditPage{search, entries, pagerFor("/audit", query, next)}})
	}
	return err
}
