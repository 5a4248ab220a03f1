// Package dashboard is where the operator sees what Glovebox has run, is running and
// will run, and acts on it. Pages are rendered here; html/template keeps page text as
// text, and the content security policy would stop whatever got past it.
package dashboard

import (
	"embed"
	"encoding/json"
	"html/template"
	"net/http"
	"path/filepath"
	"strings"

	"glovebox"
	"glovebox/cmd/glovebox/internal/dashboard/morph"
	"glovebox/configs"
	"glovebox/hostfuncs"
	"glovebox/internal/presence"
	"glovebox/runtime/diskcache"
	"glovebox/runtime/fault"
	"glovebox/safety/audit"
)

//go:embed pages assets/*.css assets/*.js assets/*.svg
var files embed.FS

const (
	contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
	maxFormBytes  = 1 << 20
)

var operator = hostfuncs.Caller{Client: "dashboard", Operator: true, AllProfiles: true}

// Options say what a dashboard shows, and to whom.
type Options struct {
	Glovebox *glovebox.Glovebox                      // forms run scripts under its profile
	Sibling  func(profile string) *glovebox.Glovebox // this process's Glovebox for another profile, or nil
	Home     configs.Folders
	Token    string // the operator's, from [ChooseToken]
}

// dashboard serves the pages. It is safe for concurrent use.
type dashboard struct {
	Options
	parts     *glovebox.Parts
	board     presence.Board
	templates *template.Template
	root      string // of a signed-in browser's addresses, and a secret
	visits    *visits
	posts     *posts
}

// A view answers a GET, and changes nothing. An error becomes a page.
type view func(http.ResponseWriter, *http.Request) error

func (d *dashboard) views() map[string]view {
	return map[string]view{
		"/{$}":                       d.runs,
		"/runs/{id}":                 d.run,
		"/runs/{id}/screenshots/{n}": d.ofRun(sendScreenshot),
		"/runs/{id}/export/{format}": d.ofRun(sendExport),
		"/runs/{id}/result":          d.ofRun(sendResult),
		"/runs/{id}/files/{name}":    d.ofRun(sendFile),
		"/runs/{id}/code":            d.ofRun(sendCode),
		"/runs/{id}/logs":            d.ofRun(sendLogs),
		"/waiting":                   d.waitingCount,
		"/approvals/{id}":            d.approval,
		"/approvals/{id}/picture":    d.approvalPicture,
		"/scripts":                   d.scripts,
		"/scripts/{name}":            d.script,
		"/schedules":                 d.schedules,
		"/sessions":                  d.sessions,
		"/sessions/{id}":             d.agent,
		"/sessions/{id}/picture":     d.agentPicture,
		"/audit":                     d.audit,
		"/":                          func(http.ResponseWriter, *http.Request) error { return errNoPage },
	}
}

func (d *dashboard) actions() map[string]action {
	return map[string]action{
		"/runs/{id}/cancel":   d.cancel,
		"/runs/{id}/again":    d.onRun("run_again", d.again),
		"/runs/{id}/replay":   d.onRun("replay_run", d.replay),
		"/runs/{id}/accept":   d.onRun("accept_run", d.accept),
		"/runs/{id}/choose":   d.onRun("choose_candidate", d.choose),
		"/approvals/{id}":     d.answer,
		"/grants/{id}/revoke": d.revoke,
		"/scripts/{name}":     d.start,
		"/sessions/{id}/end":  d.endAgent,
		"/schedules/pause":    d.onSchedule("pause_schedule", d.pauseSchedule),
		"/schedules/resume":   d.onSchedule("resume_schedule", d.resumeSchedule),
		"/schedules/run":      d.onSchedule("run_schedule", d.runSchedule),
	}
}

// New returns the dashboard. The caller must refuse requests for unknown hosts.
func New(options Options) http.Handler {
	d := &dashboard{
		Options: options, parts: options.Glovebox.Parts(), root: newRoot(), visits: newVisits(), posts: newPosts(),
		board:     presence.Board{DB: options.Glovebox.Parts().DB},
		templates: parsePages(),
	}
	private := http.NewServeMux()
	for path, show := range d.views() {
		private.Handle("GET "+path, d.handle(show))
	}
	for path, act := range d.actions() {
		private.Handle("POST "+path, d.handle(d.perform(act)))
	}
	routes := http.NewServeMux()
	routes.Handle("GET /assets/", http.FileServerFS(files))
	routes.HandleFunc("GET /assets/idiomorph.js", d.morphModule)
	routes.HandleFunc("POST /sign-in", d.signInByForm)
	routes.HandleFunc("POST /sign-out", d.signOut)
	routes.Handle("/", d.authenticate(private))
	site := withoutRoot(routes)
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "same-origin")
		w.Header().Set("Cache-Control", "no-store")
		r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
		site.ServeHTTP(w, r)
	}))
}

func parsePages() *template.Template {
	return template.Must(template.New("").Funcs(formatters).ParseFS(files, "pages/*.html"))
}

func (d *dashboard) handle(show view) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := show(w, r); err != nil {
			d.render(w, r, page{Template: "error", Title: "That did not work", Status: statusOf(err), Body: fault.From(err)})
		}
	}
}

func (d *dashboard) morphModule(w http.ResponseWriter, r *http.Request) {
	module, err := morph.Module(r.Context(), diskcache.Cache{Dir: filepath.Join(d.Home.Cache, "dashboard"), Limit: 1 << 20})
	if err != nil {
		d.parts.Log.Error().Err(err).Msg("the dashboard's pages will not update by themselves")
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	_, _ = w.Write(module) // it fails only if nobody is left to tell
}

var errNoPage = fault.New(fault.NotFound, "there is no such page").Try("Start from the list of runs.")

func statusOf(err error) int {
	switch fault.From(err).Code {
	case fault.NotFound:
		return http.StatusNotFound
	case fault.Denied:
		return http.StatusForbidden
	case fault.Internal:
		return http.StatusInternalServerError
	}
	return http.StatusBadRequest
}

// page is a template with what it shows.
type page struct {
	Template, Title string
	Section         string // the entry of the menu that it belongs to
	Status          int    // 200 by default
	Body            any
	Waiting         int // approvals; a whole page leaves that to its first update

	// These are for render to fill in.
	Profile string // empty before signing in
	Done    done   // by the last action
}

func (d *dashboard) render(w http.ResponseWriter, r *http.Request, p page) {
	visit := visitOf(r)
	if visit != nil {
		p.Profile = d.Glovebox.Profile().Name
		if !isRefresh(r) {
			p.Done = visit.takeDone()
		}
	}
	var text strings.Builder
	if err := d.templates.ExecuteTemplate(&text, p.Template, p); err != nil {
		http.Error(w, fault.From(err).Error(), http.StatusInternalServerError)
		return
	}
	html := text.String()
	if visit != nil {
		html = visit.rooted(html)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(max(p.Status, http.StatusOK))
	_, _ = spelledOut.WriteString(w, html) // it fails only if nobody is left to tell
}

// isRefresh reports whether live.js is asking, for a page that is open already.
func isRefresh(r *http.Request) bool { return r.Header.Get("Glovebox-Refresh") != "" }

// call takes an operation through the gate, so that the dashboard is permitted and audited like any client.
func call[Result any](d *dashboard, r *http.Request, operation string, args map[string]any) (result Result, err error) {
	encoded, err := json.Marshal(args)
	if err != nil {
		return result, err
	}
	reply := d.parts.Dispatcher.CallForData(r.Context(), operator, operation, encoded)
	if err := reply.Err(); err != nil {
		return result, err
	}
	err = json.Unmarshal(reply.JSON, &result)
	return result, err
}

// note audits what the operator did that is no operation of the catalogue.
func (d *dashboard) note(entry audit.Entry, err error) {
	entry.Client = operator.Client
	d.parts.Audit.Record(d.Glovebox.Profile().Policy, entry, err)
}
