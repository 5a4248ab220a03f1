package dashboard

import (
	"net/http"
	"strings"

	"glovebox/safety/audit"
)

const entriesShown = 200

type auditPage struct {
	Entries []audit.Entry
	Refused bool
	Find    string
	Full    bool
}

func (d *dashboard) audit(w http.ResponseWriter, r *http.Request) error {
	shown := auditPage{Refused: r.URL.Query().Has("refused"), Find: r.URL.Query().Get("find")}
	if err := d.parts.Audit.Flush(); err != nil {
		return err
	}
	for e, err := range audit.Read(d.Home.Audit()) {
		if err != nil {
			return err
		}
		if shown.Refused && !e.Refused() ||
			!strings.Contains(strings.Join([]string{e.Client, e.Profile, e.Run, e.Operation, e.Target, e.Message}, " "), shown.Find) {
			continue
		}
		if shown.Full = len(shown.Entries) == entriesShown; shown.Full {
			break
		}
		shown.Entries = append(shown.Entries, e)
	}
	d.render(w, r, page{Template: "audit", Section: "Audit", Title: "Audit log", Body: shown})
	return nil
}
