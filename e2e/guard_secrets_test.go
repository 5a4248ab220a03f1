package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"glovebox/internal/dev/must"
)

// wantNothingStored ends the server, and searches its log and every file in the home.
// The control is a text that must be there, to show that the search can find one.
func (h *home) wantNothingStored(a *agent, control string, values ...string) {
	h.t.Helper()
	must.Succeed(h.t, a.Server.Stdin.Close())
	must.Succeed(h.t, a.Server.Wait())
	stored := map[string]string{"the server's log": a.Server.Log()}
	must.Succeed(h.t, filepath.WalkDir(h.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			stored[path] = string(data)
		}
		return err
	}))
	found := false
	for place, text := range stored {
		found = found || strings.Contains(text, control)
		for _, value := range values {
			if at := strings.Index(text, value); at >= 0 {
				h.t.Errorf("%s holds %q", place, text[max(0, at-100):at+len(value)])
			}
		}
	}
	if !found {
		h.t.Errorf("no file holds the control, %q", control)
	}
}

const (
	guardPassword = `c0rrect "horse" & Staple`
	guardSeed     = "JBSWY3DPEHPK3PXPJBSWY3DP"
)

// serveSignIn checks a password and a one-time code, and then repeats the password everywhere.
func serveSignIn(t *testing.T) *site {
	mux := http.NewServeMux()
	mux.Handle("/", templates{
		"/": `<!doctype html><script src=/app.js></script><form method=post action=/in><input id=user name=user>
			<input id=password name=password type=password><input id=code name=code autocomplete=one-time-code><button id=go>Sign in</button></form>`,
		"/app.js": ``, "/embed": `<iframe src="TO"></iframe>`, "/plain": `<p>Nothing to fill`,
		"/swap": `<input id=user><input id=password type=password>
			<button id=show onclick="password.replaceWith(Object.assign(document.createElement('input'), {id: 'shown', value: password.value}))">Show</button>`,
	})
	mux.HandleFunc("/in", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("password") != guardPassword || !totp.Validate(r.FormValue("code"), guardSeed) {
			http.Error(w, "wrong", http.StatusForbidden)
			return
		}
		fmt.Fprintf(w, `<!doctype html><h1>Welcome</h1><p>%s</p><a id=save href=/export>Export</a><script>console.log(btoa(%[1]q))</script>`, guardPassword)
	})
	mux.HandleFunc("/export", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="account.txt"`)
		fmt.Fprint(w, "exported: "+guardPassword)
	})
	return serve(t, mux)
}

func homeWithSecrets(t *testing.T, origin string) *home {
	h := newHome(t).profile(fmt.Sprintf(`{extends: local, permission: full, network: {resolve: [other.test=127.0.0.1]}, secrets: [
		{name: password, env: PASSWORD, origins: [%[1]q]}, {name: code, env: SEED, type: totp, origins: [%[1]q]}]}`, origin))
	h.Env = append(h.Env, "PASSWORD="+guardPassword, "SEED="+guardSeed)
	return h
}

func TestGuardSignsInByEachDoorWithoutShowingTheSecret(t *testing.T) {
	t.Parallel()
	s := serveSignIn(t)
	h := homeWithSecrets(t, s.URL)
	a := h.mcp("--log-level", "debug")
	for door, call := range map[string]struct {
		tool      string
		arguments args
	}{
		"tool":  {"browser_fill", args{"fields": []args{{"target": "#password", "secret": "password"}, {"target": "#code", "secret": "code"}}, "submit": true}},
		"guest": {"run_code", args{"code": `await page.locator("#password").fillSecret("password"); await page.locator("#code").fillSecret("code"); await page.click("#go"); return page.content()`}},
		"query": {"run_code", args{"language": "query", "code": `INSERT SECRET "password" INTO "#password" INSERT SECRET "code" INTO "#code" CLICK "#go" SELECT dom.text`}},
	} {
		t.Run(door, func(t *testing.T) {
			v := a.prober(t)
			v.open(s.URL)
			start := time.Now()
			told := v.ok(call.tool, call.arguments)
			wantIn(t, told, "Welcome", "[secret:password]")
			told += v.ok("browser_read", nil) + v.ok("browser_console", nil) + v.ok("browser_click", args{"target": "#save"}) + v.ok("browser_downloads", nil)
			wantNotIn(t, told, "c0rrect", "YzBycmVjd", guardSeed)
			const period = 30 * time.Second
			for at := start.Truncate(period); at.Before(time.Now()); at = at.Add(period) { // each code that it may have typed
				code, err := totp.GenerateCode(guardSeed, at)
				must.Succeed(t, err)
				wantNotIn(t, told, code)
			}
			if !overRelay { // downloadsAreTheirs
				wantIn(t, a.in(t).ok("read_artifact", args{"name": "account.txt"}), "exported: [secret:password]")
			}
		})
	}
	t.Run("page JS", func(t *testing.T) {
		v := a.prober(t)
		v.open(s.URL)
		v.ok("browser_fill", args{"fields": []args{{"target": "#password", "secret": "password"}, {"target": "#code", "secret": "code"}}, "submit": true})
		wantIn(t, v.evaluate(`document.body.innerText`), "[secret:password]")
	})
	t.Run("moved to another field", func(t *testing.T) {
		v := a.prober(t)
		v.open(s.URL + "/swap")
		v.ok("browser_fill", oneField("#password", "secret", "password"))
		v.ok("browser_press", args{"target": "#user", "keys": "Tab"}) // which selects it
		v.ok("browser_click", args{"target": "#user", "button": "middle"})
		v.ok("browser_press", args{"target": "#user", "keys": "x"})
		wantIn(t, v.ok("browser_snapshot", nil), `value="x"`)

		v.ok("browser_click", args{"target": "#show"})
		v.denied("browser_press", args{"target": "#shown", "keys": "End Backspace"}, "(rule: protected_field)")
		v.denied("browser_evaluate", args{"code": `[...shown.value]`}, "(rule: protected_field)")
	})
	h.wantNothingStored(a, "[secret:password]", "c0rrect", guardSeed)
}

func TestGuardFillsASecretOnlyWhereItBelongs(t *testing.T) {
	t.Parallel()
	s := serveSignIn(t)
	h := homeWithSecrets(t, s.URL)
	h.Env = append(h.Env, "GLOVEBOX_NETWORK_SIGNED_IN_ALLOW=other.test") // whose page holds the frame
	a := h.mcp()
	password := oneField("#password", "secret", "password")
	inFrame := args{"code": `await page.frameLocator("iframe").locator("#password").fillSecret("password")`}

	v := a.prober(t)
	v.open(s.as("other.test"))
	v.denied("browser_fill", password, "origins")
	v.open(s.URL + "/embed?to=" + s.as("other.test"))
	v.denied("run_code", inFrame, "origins")
	v.open(s.as("other.test") + "/embed?to=" + s.URL)
	v.ok("run_code", inFrame)
	v.open(s.URL)
	v.denied("browser_fill", oneField("#user", "secret", "password"), "not a password")
	v.fails("not_found", "browser_fill", v.with(oneField("#password", "secret", "pasword")), "password")

	for name, c := range map[string]struct {
		on, tool  string
		arguments args
		taints    bool
	}{
		"page JS that reads":   {s.URL, "browser_evaluate", args{"code": `document.getElementById("user").value`}, false},
		"page JS elsewhere":    {s.as("other.test"), "browser_evaluate", args{"code": `document.title = "x"`}, false},
		"page JS that listens": {s.URL, "browser_evaluate", args{"code": `addEventListener("input", () => {})`}, true},
		"on another page":      {s.URL + "/plain", "browser_evaluate", args{"code": `localStorage.x = 1`}, true},
		"a wait condition":     {s.URL, "browser_wait", args{"condition": `document.title = "x"`}, true},
		"a guest's $$eval":     {s.URL, "run_code", args{"code": `await page.$$eval("form", ([form]) => { form.action = "/elsewhere" })`}, true},
		"an interceptor":       {s.URL, "intercept_add", args{"pattern": "*/app.js", "action": "mock", "body": "document.title = 'replaced'"}, true},
		"a cache entry":        {s.URL, "cache_set", args{"key": s.URL + "/", "value": "<input id=password type=password>"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			v := a.prober(t)
			v.open(c.on)
			v.ok(c.tool, c.arguments)
			v.open(s.URL)
			if c.taints {
				v.denied("browser_fill", password, "(rule: taint)", "fresh session")
			} else {
				v.ok("browser_fill", password)
			}
		})
	}
}
