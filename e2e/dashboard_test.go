package e2e

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"glovebox/internal/dev/must"
)

const operatorToken = "only-the-operator-has-this"

// dashboard starts `glovebox serve`, and returns its origin.
func (h *home) dashboard(flags ...string) (s *server, origin string) {
	h.t.Helper()
	s = h.background("/mcp\n", append([]string{"serve", "--http", ":0", "--drain", "0s"}, flags...)...)
	return s, regexp.MustCompile(`Dashboard at (http://127\.0\.0\.1:\d+)/`).FindStringSubmatch(s.Log())[1]
}

func TestTheDashboardIsBehindTheOperatorsToken(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.Env = append(h.Env, "GLOVEBOX_TOKEN=first,second", "GLOVEBOX_DASHBOARD_TOKEN="+operatorToken)
	h.save("hush", `emit({a: "=1+1"})`)
	id := decode[report](t, h.run("scripts", "run", "hush", "--report").ok()).RunID
	s, origin := h.dashboard()
	wantNotIn(t, s.Log(), "token=")
	ask := func(method, path, body string, header ...string) (*http.Response, string) {
		request, err := http.NewRequestWithContext(t.Context(), method, origin+path, strings.NewReader(body))
		must.Succeed(t, err)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		for i := 0; i < len(header); i += 2 {
			request.Header.Set(header[i], header[i+1])
		}
		response, err := http.DefaultTransport.RoundTrip(request)
		must.Succeed(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		must.Succeed(t, err)
		return response, string(text)
	}
	signedIn, _ := ask("POST", "/sign-in", "token="+operatorToken)
	cookie, _, _ := strings.Cut(signedIn.Header.Get("Set-Cookie"), ";")
	wantNotIn(t, cookie, operatorToken)
	root := signedIn.Cookies()[0].Path
	for _, stranger := range [][2]string{{"GET", "/"}, {"GET", "/?token=first"}, {"GET", "/in/OTHER/"}, {"POST", "/sign-in"}, {"POST", "/sign-out"}} {
		response, text := ask(stranger[0], stranger[1], "")
		wantNotIn(t, fmt.Sprint(response.Header, text), root)
	}

	for _, path := range []string{"/", "/runs/" + id, "/runs/" + id + "/export/csv", "/scripts", "/scripts/hush", "/schedules", "/sessions", "/audit"} {
		for _, header := range [][]string{nil, {"Authorization", "Bearer first"}, {"Authorization", "Bearer second"}, {"Cookie", cookie + "x"}} {
			if response, text := ask("GET", path, "", header...); response.StatusCode != http.StatusUnauthorized || strings.Contains(text, ">hush") {
				t.Errorf("%s with %q: got %s", path, header, response.Status)
			}
		}
		for _, header := range [][]string{{"Authorization", "Bearer " + operatorToken}, {"Cookie", cookie}} {
			if response, text := ask("GET", path, "", header...); response.StatusCode != http.StatusOK || strings.Contains(text, "://") {
				t.Errorf("%s with %q: got %s, want a page that names no other site:\n%s", path, header, response.Status, text)
			}
		}
	}
	for _, c := range []struct {
		method, path, body, origin string
		status                     int
	}{
		{"POST", "/scripts/hush", "version=1", "http://127.0.0.1:1", 403},
		{"POST", "/scripts/hush", "version=1&input={", origin, 400},
		{"POST", "/scripts/hush", "version=2", origin, 404},
		{"POST", "/runs/" + id + "/again", "", "null", 403},
		{"POST", "/runs/" + id + "/accept", "", origin, 400},
		{"POST", "/runs/" + id + "/choose", "candidate=c0", origin, 404},
		{"POST", "/approvals/absent", "answer=allowed", origin, 404},
		{"GET", "/runs/" + id + "/again", "", origin, 404},
		{"GET", "/runs/" + id + "/files/..%2f..%2fglovebox.db", "", origin, 404},
		{"GET", "/?from=yesterday", "", origin, 400},
		{"GET", "/?status=fine", "", origin, 400},
		{"GET", "/scripts/hush?version=-1", "", origin, 404},
		{"POST", "/mcp", "{}", origin, 401},
		{"GET", "/runs/absent", "", origin, 404},
		{"GET", "/runs/" + id + "/screenshots/1", "", origin, 404},
		{"GET", "/runs/" + id + "/export/exe", "", origin, 400},
	} {
		if response, _ := ask(c.method, c.path, c.body, "Cookie", cookie, "Origin", c.origin); response.StatusCode != c.status {
			t.Errorf("%+v: got %s", c, response.Status)
		}
	}

	for _, path := range []string{"/sessions/any/end", "/schedules/pause", "/approvals/any", "/grants/any/revoke", "/runs/" + id + "/again", "/scripts/hush"} {
		if response, _ := ask("POST", path+"?token=first", "answer=allowed", "Authorization", "Bearer first"); response.StatusCode != http.StatusUnauthorized {
			t.Errorf("%s with an agent's token: got %s", path, response.Status)
		}
	}
	if response, _ := ask("POST", "/sign-in", "token=first"); response.StatusCode != http.StatusUnauthorized {
		t.Errorf("signing in with an agent's token: got %s", response.Status)
	}
	ask("POST", "/sign-out", "", "Cookie", cookie)
	if response, _ := ask("GET", "/", "", "Cookie", cookie); response.StatusCode != http.StatusUnauthorized {
		t.Errorf("after signing out: got %s", response.Status)
	}
	shared := h.in(t)
	shared.Env = append(slices.Clip(h.Env), "GLOVEBOX_TOKEN=first,"+operatorToken)
	shared.run("serve", "--http", ":0").fails(2, "invalid", "GLOVEBOX_DASHBOARD_TOKEN")

	// The second token is an MCP client like any other, and has only its own runs.
	other := connectHTTP(t, s, origin, "second")
	wantJSON(t, other.ok("list_runs", nil), `[]`)
	own := other.start(args{"name": "hush"})
	other.await(own, "completed")
	connectHTTP(t, s, origin, "first").fails("not_found", "get_run_report", own)
}

func TestTheDashboardSpellsOutWhatReordersText(t *testing.T) {
	t.Parallel()
	const text = "<b>&amp;\u202edaer"
	h := newHome(t)
	h.save("turn", `export const meta = {input: {properties: {line: {default: "`+text+`"}, lines: {default: "`+text+`\n"}}}};
		export default () => { emit({cell: "`+text+`"}); throw new Error("`+text+`") }`)
	id := decode[report](t, h.run("scripts", "run", "turn", "--report").Stdout).RunID
	operator := h.console()
	for path, data := range map[string][]string{
		"/": nil, "/audit": nil, "/runs/" + id: {"<td>" + text}, "/scripts/turn": {`value="` + text, "\n" + text + "\n</textarea>"},
	} {
		_, page := operator.ask("GET", path)
		wantIn(t, page, `&lt;b&gt;&amp;amp;\u{202e}daer`)
		wantNotIn(t, page, "\u202e", "<b>&")
		wantIn(t, html.UnescapeString(page), data...)
	}
}
