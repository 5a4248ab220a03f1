package dashboard

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"

	"glovebox/cmd/glovebox/internal/dashboard/form"
	"glovebox/guests"
	"glovebox/internal/approvals"
	"glovebox/internal/runs"
	"glovebox/internal/runs/contract"
	"glovebox/internal/runs/history"
	"glovebox/internal/scripts"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
)

type scriptsPage struct {
	Scripts []scripts.Summary
	Grants  []approvals.Grant
}

func (d *dashboard) scripts(w http.ResponseWriter, r *http.Request) (err error) {
	var shown scriptsPage
	if shown.Scripts, err = d.parts.Scripts.List(r.Context(), ""); err != nil {
		return err
	}
	if shown.Grants, err = d.parts.Approvals.Grants(r.Context(), ""); err != nil {
		return err
	}
	d.render(w, r, page{Template: "scripts", Section: "Scripts", Title: "Scripts", Body: shown})
	return nil
}

type scriptPage struct {
	*store.Script
	Meta     guests.Meta
	Code     listing
	Versions []store.Script // newest first

	Form    *form.Form
	Refusal *fault.Error
	History runList
}

func (p scriptPage) page(status int) page {
	return page{Template: "script", Section: "Scripts", Title: p.Name, Status: status, Body: p}
}

// describe shows the version that the address or the form names, and else the latest.
func (d *dashboard) describe(r *http.Request) (shown scriptPage, err error) {
	ctx := r.Context()
	name := r.PathValue("name")
	version, err := strconv.ParseUint(cmp.Or(r.FormValue("version"), "0"), 10, 31)
	if err != nil {
		return shown, errNoPage
	}
	if shown.Script, err = d.parts.Scripts.Get(ctx, "", name, int(version)); err != nil {
		return shown, err
	}
	if shown.Meta, err = guests.ParseMeta(shown.Script.Meta); err != nil {
		return shown, err
	}
	if shown.Versions, err = d.parts.DB.Versions(ctx, name); err != nil {
		return shown, err
	}
	if shown.Language != "wasm" {
		shown.Code = listingOf(history.SourceOf(shown.Script), nil)
	}
	shown.Form = form.New(shown.Meta.Input)
	shown.History, err = d.listRuns(ctx, url.Values{"script": {name}})
	shown.History.OfScript = true
	return shown, err
}

func (d *dashboard) script(w http.ResponseWriter, r *http.Request) error {
	shown, err := d.describe(r)
	if err == nil {
		d.render(w, r, shown.page(http.StatusOK))
	}
	return err
}

// start queues the version whose form was shown, or shows that again with what was typed and what is wrong with it.
func (d *dashboard) start(r *http.Request) (done, error) {
	shown, err := d.describe(r)
	if err != nil {
		return done{}, err
	}
	terms, err := contract.New(r.Context(), shown.Meta.Input, nil)
	if err != nil {
		return done{}, err
	}
	input, err := shown.Form.Read(r.PostForm, terms)
	if err == nil && shown.Form.Refused() {
		return done{}, refusedForm{shown.page(http.StatusBadRequest)}
	}
	var run runs.Summary
	if err == nil {
		run, err = call[runs.Summary](d, r, "start_run", map[string]any{"name": shown.Name, "version": shown.Version, "input": input})
	}
	if err != nil {
		shown.Refusal = fault.From(err)
		return done{}, refusedForm{shown.page(statusOf(err))}
	}
	return done{Address: "/runs/" + run.RunID}, nil
}
