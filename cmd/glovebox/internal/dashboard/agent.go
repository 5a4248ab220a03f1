package dashboard

import (
	"net/http"

	"glovebox/runtime/fault"
	"glovebox/safety/audit"
)

// agent shows one agent. Asking for this page is what has its pictures taken, for the next few seconds.
func (d *dashboard) agent(w http.ResponseWriter, r *http.Request) error {
	shown := page{Template: "agent", Section: "Sessions", Title: "This agent has gone"}
	state, err := d.board.Watch(r.Context(), r.PathValue("id"))
	switch {
	case err == nil:
		shown.Title = state.Title()
		shown.Body = state
	case !fault.Is(err, fault.NotFound):
		return err
	case !isRefresh(r):
		shown.Status = http.StatusNotFound
	}
	d.render(w, r, shown)
	return nil
}

func (d *dashboard) agentPicture(w http.ResponseWriter, r *http.Request) error {
	picture, err := d.parts.DB.AgentPicture(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return sendPicture(w, picture)
}

func (d *dashboard) endAgent(r *http.Request) (done, error) {
	state, err := d.board.Find(r.Context(), r.PathValue("id"))
	if err != nil {
		return done{}, err
	}
	obeyed, err := d.board.End(r.Context(), state.ID)
	d.note(audit.Entry{Profile: state.Profile, Operation: "end_agent", Target: state.Title()}, err)
	if !obeyed {
		return done{Address: "/sessions", Notice: "The process of " + state.Title() + " has not answered yet. It ends the agent as soon as it does.", Warning: true}, err
	}
	return done{Address: "/sessions", Notice: "Ended " + state.Title() + ". Its calls and runs are stopped, and its pages are closed."}, err
}
