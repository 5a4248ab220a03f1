package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"glovebox/internal/browser/process"
	"glovebox/internal/dev/must"
)

var screenshots = flag.String("screenshots", "", "save pictures of the dashboard in this `FOLDER`")

// backstage is a site for scripts, and what a story asks the test to do on the server's side.
type backstage map[string]func(*http.Request) any

func (b backstage) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html")
	if answer := b[r.URL.Path]; answer != nil {
		fmt.Fprint(w, answer(r))
	} else {
		http.Error(w, "out of order", http.StatusServiceUnavailable)
	}
}

// tell has Playwright go through a story in testdata/dashboard, whose steps are given the settings.
func tell(t *testing.T, story string, settings args) {
	t.Helper()
	settings["chrome"] = must.Get(process.Options{}.Find())
	settings["screenshots"] = *screenshots
	person := exec.CommandContext(t.Context(), "node", "testdata/dashboard/person.cjs", story, string(must.Get(json.Marshal(settings))))
	person.Env = append(os.Environ(), "NODE_PATH="+npmPackages, "NO_COLOR=1")
	t.Log(runToEnd(t, person).ok())
}

func TestTheDashboardsFormsInChrome(t *testing.T) {
	t.Parallel()
	h := newHome(t).profile(`{extends: local}`)
	h.Env = append(h.Env, "GLOVEBOX_DASHBOARD_TOKEN="+operatorToken)
	s, origin := h.dashboard()
	site := serve(t, backstage{
		"/save": func(*http.Request) any {
			h.save("lab", `export const meta = {description: "<b>Lab</b> prices", input: {type: "object", required: ["url"], properties: {
				url: {type: "string", pattern: "^http", description: "The shop's address"}, most: {type: "integer", minimum: 1, default: 3}, mode: {enum: ["quick", "full"]},
				items: {type: "array", items: {type: "string"}}, note: {type: ["string", "null"]}, letter: {type: "string", default: "\nDear Ann,\nthanks"},
				colours: {type: "array", items: {enum: ["red", "blue"]}}}}};
				export default async () => {
					for (;;) {
						emit(Array(30).fill("a_wide_cell"));
						await new Promise((resolve) => setTimeout(resolve, 200));
					}
				}`)
			return nil
		},
		"/cookies": func(r *http.Request) any { return "Cookies: " + r.Header.Get("Cookie") },
		"/restart": func(*http.Request) any {
			_ = s.Stop() // the story sees whether it has
			h.dashboard("--http", strings.TrimPrefix(origin, "http://"))
			return nil
		},
	})
	tell(t, "forms", args{"origin": origin, "token": operatorToken, "backstage": site.URL})
}
