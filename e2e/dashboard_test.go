package e2e

import (
	"encoding/base64"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"glovebox/internal/dev/must"
)

var screenshots = flag.String("screenshots", "", "save pictures of the dashboard in this `FOLDER`")

const operatorToken = "only-the-operator-has-this"

// dashboard starts `glovebox serve`, and returns its origin.
func (h *home) dashboard() (s *server, origin string) {
	h.t.Helper()
	s = h.background("/mcp\n", "serve", "--http", ":0", "--drain", "0s")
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
		{"POST", "/scripts/hush", "version=2", origin, 400},
		{"POST", "/mcp", "{}", origin, 401},
		{"GET", "/runs/absent", "", origin, 404},
		{"GET", "/runs/" + id + "/screenshots/1", "", origin, 404},
		{"GET", "/runs/" + id + "/export/exe", "", origin, 400},
	} {
		if response, _ := ask(c.method, c.path, c.body, "Cookie", cookie, "Origin", c.origin); response.StatusCode != c.status {
			t.Errorf("%+v: got %s", c, response.Status)
		}
	}

	// The second token is an MCP client like any other, and has only its own runs.
	other := connectHTTP(t, s, origin, "second")
	wantJSON(t, other.ok("list_runs", nil), `[]`)
	own := other.start(args{"name": "hush"})
	other.await(own, "completed")
	connectHTTP(t, s, origin, "first").fails("not_found", "get_run_report", own)
}

func TestTheDashboardInChrome(t *testing.T) {
	t.Parallel()
	const hostile = `<img src=x onerror="document.title='owned'"><script>document.title='owned'</script>`
	release := make(chan struct{})
	shop := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			select {
			case <-release:
			case <-r.Context().Done():
			}
		}
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, `<h1>Lamps</h1><p class=product><textarea>`+hostile+`</textarea><b>12.5</b>`)
	}))
	h := newHome(t).profile(`{extends: local}`)
	h.save("lamps", `export const meta = {description: "<b>Lamp</b> prices", input: {type: "object", required: ["url"], properties: {
			url: {type: "string", pattern: "^http"}, most: {type: "integer", default: 3}, mode: {enum: ["quick", "full"]}}}};
		export default async ({url, most, mode}) => {
			await page.goto(url);
			await page.screenshot();
			const [row] = await page.extract(".product", {name: "textarea", price: {css: "b", type: "number"}});
			emit({...row, most, mode, [row.name]: 1});
			console.log(row.name);
			await fetch(url + "/slow");
			throw Error(row.name);
		}`)
	winterMonth := time.January
	if time.Now().UTC().Month() == winterMonth { // the schedule must not fire during the test
		winterMonth = time.February
	}
	h.run("schedules", "create", "lamps", fmt.Sprintf("0 9 1 %d *", winterMonth), "--timezone", "Europe/Paris", "--input", `{"url": "`+shop.URL+`"}`).ok()
	s, origin := h.dashboard()

	// A second Glovebox is the person at the browser.
	a := newHome(t).mcp("--allow-private", strings.TrimPrefix(origin, "http://"))
	open := func(path string) string { return a.ok("browser_navigate", args{"url": origin + path}) }
	see := func(text string) { a.ok("browser_wait", args{"text": text, "timeout_ms": 60_000}) }
	holds := func(condition string) { a.ok("browser_wait", args{"condition": condition}) }
	look := func(name string) {
		for _, scheme := range []string{"dark", "light"} {
			if *screenshots != "" {
				a.ok("browser_emulate", args{"color_scheme": scheme})
				picture, err := base64.StdEncoding.DecodeString(a.call("browser_screenshot", args{"full_page": true}).Image.Data)
				must.Succeed(t, err)
				must.Succeed(t, os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), picture, 0o600))
			}
		}
	}
	wantIn(t, open("/"), "Sign in")
	look("sign-in")
	wantIn(t, open(regexp.MustCompile(`/\?token=\w+`).FindString(s.Log())), "No runs here yet")
	wantIn(t, open("/scripts"), "<b>Lamp</b> prices")
	a.ok("browser_click", args{"target": "text=lamps"})
	fill := func(url string) {
		a.ok("browser_fill", args{"submit": true, "fields": []args{{"target": "#field-2", "value": "full"}, {"target": "#field-0", "value": url}}})
	}
	fill("ftp")
	see("does not fit meta.input")
	look("script")
	fill(shop.URL)

	// The page follows the run with no reload.
	a.ok("browser_wait", args{"target": "#rows", "timeout_ms": 60_000})
	wantIn(t, a.ok("browser_extract", args{"selector": "#rows table"}), `onerror=`, `"mode":"full"`, `"most":`, `12.5`)
	a.ok("browser_tabs", args{"action": "open", "url": origin + "/sessions"})
	see(shop.URL)
	look("sessions")
	a.ok("browser_tabs", args{"action": "close"})
	close(release)
	see("The page at the failure")
	a.ok("browser_scroll", args{"target": "img.thumb"})
	holds(`[...document.querySelectorAll("main img")].filter((picture) => picture.naturalWidth > 0).length === 2`)
	holds(`!document.querySelector("main script, main [onerror]") && document.title.startsWith("lamps")`)
	wantIn(t, a.ok("browser_read", args{"format": "text", "target": "#logs"}), hostile)
	wantIn(t, a.ok("browser_read", args{"format": "text", "target": "#timeline"}), "browser_navigate", "browser_screenshot", "/slow")
	look("run")

	open("/")
	h.script("return 1").ok()
	see("stdin.js")
	holds(`document.querySelectorAll(".chart rect").length === 4`)
	look("runs")
	wantIn(t, open("/schedules"), "Europe/Paris", "09:00:00 +0100")
	look("schedules")
	wantIn(t, open("/audit?find=start_run"), "dashboard", "lamps")
	look("audit")

	for scheme, background := range map[string]string{"light": "rgb(244, 246, 247)", "dark": "rgb(16, 21, 23)"} {
		a.ok("browser_emulate", args{"color_scheme": scheme})
		holds(`getComputedStyle(document.body).backgroundColor === "` + background + `"`)
	}
	wantNotIn(t, a.ok("browser_console", nil), "Content Security Policy", "Uncaught")
}
