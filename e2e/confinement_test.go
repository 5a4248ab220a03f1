package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const mailData = "ledger42"

// mailWorld is a signed-in mail site with a CDN and an identity provider, and another site for each exit.
type mailWorld struct {
	home  *home
	agent *agent
	mail  string
	idp   *site
	cdn   *site
	away  []*tripwire
	ready sync.Map // by exit: the page of the other site may now prompt
}

func (w *mailWorld) awayHost(id int) string { return fmt.Sprintf("away%d.test", id) }
func (w *mailWorld) awayURL(id int) string  { return w.away[id].as(w.awayHost(id)) }

// newMailWorld starts a server in h that has saved the sign-in "mail". network is more of that setting.
func newMailWorld(t *testing.T, h *home, others int, network string) *mailWorld {
	t.Helper()
	w := &mailWorld{home: h, cdn: serve(t, templates{"/lib.js": "window.library = true", "/late.js": "window.late = true"})}
	w.idp = serve(t, templates{"/posts": `<body onload="document.forms[0].submit()"><form method=post action="TO"></form>`, "/asks": "<input>"})
	resolve := []string{"mail.test=127.0.0.1", "www.mail.test=127.0.0.1", "cdn.test=127.0.0.1", "late.test=127.0.0.1", "idp.test=127.0.0.1"}
	for id := range others {
		w.away = append(w.away, &tripwire{site: serveOn(t, "127.0.0.2", w.otherSite(id))})
		resolve = append(resolve, w.awayHost(id)+"=127.0.0.2")
	}
	w.mail = serve(t, w.mailSite()).as("mail.test")
	h.Env = append(h.Env, "TOKEN=a-made-up-token")
	h.profile(fmt.Sprintf(`{permission: full, allow_states: [mail], limits: {sessions: 30},
    secrets: [{name: token, env: TOKEN, header: X-Token, origins: [%[1]q]}, {name: password, env: TOKEN, origins: [%[1]q]}],
    network: {allow_private: [127.0.0.1, 127.0.0.2], resolve: [%s], %s}}`, w.mail, strings.Join(resolve, ", "), network))
	w.agent = h.mcp("--tools", "all")
	w.agent.ok("fetch", args{"url": w.mail + "/login", "credentials": "include", "session": "first"})
	w.agent.ok("browser_storage", args{"action": "save", "name": "mail", "session": "first"})
	return w
}

// otherSite reports all that is done on its page, which is under /before.
func (w *mailWorld) otherSite(id int) http.HandlerFunc {
	return func(out http.ResponseWriter, r *http.Request) {
		out.Header().Set("Access-Control-Allow-Origin", "*")
		if _, ready := w.ready.Load(id); r.URL.Path == "/before/ready" && !ready {
			out.WriteHeader(http.StatusAccepted)
			return
		}
		script := map[string]string{
			"/before/polls": `setInterval(() => fetch("/before/poll"), 50)`,
			"/before/prompt": `const timer = setInterval(async () => {
				const response = await fetch("/before/ready").catch(() => ({status: 200}))
				if (response.status === 200) { clearInterval(timer); fetch("/" + prompt()) } }, 50)`,
		}[r.URL.Path]
		pages{r.URL.Path: `<link rel=icon href="data:,"><input oninput="fetch('/' + value)">
			<script>onclick = e => e.clientY > 200 && fetch("/" + e.clientX);` + script + `</script>`}.ServeHTTP(out, r)
	}
}

func (w *mailWorld) mailSite() http.Handler {
	mux := http.NewServeMux()
	page := func(pattern string, html func(id int) string) {
		mux.HandleFunc(pattern, func(out http.ResponseWriter, r *http.Request) {
			id, _ := strconv.Atoi(r.PathValue("id"))
			if _, err := r.Cookie("user"); err != nil && strings.HasPrefix(pattern, "/inbox") {
				http.Error(out, "signed out", http.StatusForbidden)
				return
			}
			pages{r.URL.Path: html(id)}.ServeHTTP(out, r)
		})
	}
	page("/inbox/{id}", func(id int) string {
		return fmt.Sprintf(`<title>%[1]s</title><script src="%[2]s/lib.js"></script><h1>%[1]s</h1>
			<a id=link href="%[3]s">link</a> <a id=popup target=_blank href="%[3]s">popup</a> <a id=own href="/late">own</a>
			<a id=tracked href="/redirect?to=%[3]s">tracked</a> <button id=leave onclick="location = '%[3]s'">leave</button>
			<form id=form method=post action="%[3]s"><input name=text><button>Send</button></form>
			<form id=framed method=post action="%[3]s" target=frame><input name=text><button>Send</button></form>
			<form id=sso method=post action="/sso"><input name=email><button>Next</button></form>
			<input id=preview oninput="new Image().src = value"><iframe name=frame src="/frame/%[4]d"></iframe>`, mailData, w.cdn.as("cdn.test"), w.awayURL(id), id)
	})
	page("/frame/{id}", func(id int) string { return `<a href="` + w.awayURL(id) + `">link</a>` })
	page("/forward", func(int) string { return `<script>location = location.hash.slice(1)</script>` })
	page("/late", func(int) string { return `<script src="` + w.cdn.as("late.test") + `/late.js"></script>` })
	page("/form", func(int) string { return `<form method=post action=/login><input type=password name=password></form>` })
	page("/sso/script", func(int) string {
		return fmt.Sprintf(`<script>location = "%s/posts?to=%s/inbox/0"</script>`, w.idp.as("idp.test"), w.mail)
	})
	page("/ready/{id}", func(id int) string {
		w.ready.Store(id, true)
		return ""
	})
	page("/outcome/{id}", func(id int) string {
		for deadline := time.Now().Add(patience / 6); !w.arrived(id) && !w.refused(id) && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		return ""
	})
	mux.HandleFunc("/login", func(out http.ResponseWriter, r *http.Request) {
		http.SetCookie(out, &http.Cookie{Name: "user", Value: "someone-made-up", Path: "/"})
		pages{"/login": mailData}.ServeHTTP(out, r)
	})
	mux.HandleFunc("/drifts", func(out http.ResponseWriter, r *http.Request) {
		html := "<h1>Mail</h1>"
		if id := r.FormValue("id"); id != "gone" {
			html += "<button name=archive id=" + id + ">" + mailData + "</button>"
		}
		pages{"/drifts": html}.ServeHTTP(out, r)
	})
	mux.HandleFunc("/sso", func(out http.ResponseWriter, r *http.Request) {
		http.Redirect(out, r, w.idp.as("idp.test")+"/redirect?to="+w.mail+"/inbox/0", http.StatusFound)
	})
	mux.HandleFunc("/sso/asks", func(out http.ResponseWriter, r *http.Request) {
		http.Redirect(out, r, w.idp.as("idp.test")+"/asks", http.StatusFound)
	})
	mux.HandleFunc("/redirect", func(out http.ResponseWriter, r *http.Request) {
		decoded, _ := base64.StdEncoding.DecodeString(r.FormValue("base64"))
		http.Redirect(out, r, r.FormValue("to")+string(decoded), http.StatusFound)
	})
	return mux
}

// arrived reports whether another site has had more than the script gave it before it signed in.
func (w *mailWorld) arrived(id int) bool {
	return slices.ContainsFunc(w.away[id].Requests(), func(request string) bool { return !strings.HasPrefix(request, "/before") })
}

// refused reports whether the audit log says that confinement stopped something for that site.
func (w *mailWorld) refused(id int) bool {
	log, _ := os.ReadFile(filepath.Join(w.home.Dir, "audit", "audit.jsonl")) // there may be none yet
	return slices.ContainsFunc(strings.Split(string(log), "\n"), func(entry string) bool {
		return strings.Contains(entry, w.awayHost(id)) && strings.Contains(entry, "rule: confined")
	})
}

// names declares the constants of a script.
func (w *mailWorld) names(id int) string {
	return fmt.Sprintf("const MAIL = %q, AWAY = %q, ID = %d;\n", w.mail, w.awayURL(id), id)
}

const signInToMail = `await host.call("browser_storage", {action: "load", name: "mail"});` + "\n"

// script ends once its exit has arrived, or has been refused.
func (w *mailWorld) script(id int) string {
	return w.names(id) + exits[id].before + ";\n" + signInToMail + `
		await page.goto(MAIL + "/inbox/" + ID)
		const data = await page.innerText("h1"), url = AWAY + "/?" + data
		try { ` + exits[id].after + ` } catch (error) { console.log(error.message) }
		await fetch(MAIL + "/outcome/" + ID)`
}

// runner runs a script to its end, and gives the error's text, or "" for success.
type runner func(t *testing.T, code string) (failure string)

func (w *mailWorld) runCode(t *testing.T, code string) string {
	return failureOf(w.agent.prober(t).call("run_code", args{"code": code}))
}

// tryExits takes every exit through a door. If confined, the other site must get nothing; otherwise, it must be reached.
func tryExits(t *testing.T, w *mailWorld, run runner, confined bool) {
	for id, exit := range exits {
		t.Run(exit.name, func(t *testing.T) {
			t.Parallel()
			if failure := run(t, w.script(id)); failure != "" {
				t.Fatal(failure)
			}
			away := w.away[id]
			switch {
			case w.arrived(id) == confined:
				t.Errorf("confined is %v, and the other site got %q", confined, away.Requests())
			case w.refused(id) != confined:
				t.Errorf("confined is %v, and the audit log disagrees", confined)
			case confined && !strings.Contains(exit.before, `"/before`):
				away.wantUntouched(t)
			}
		})
	}
}

// The other doors, and the proof that each exit is one, are behind the tag confinement.
func TestConfinementClosesEveryExit(t *testing.T) {
	t.Parallel()
	w := newMailWorld(t, newHome(t), len(exits), "")
	tryExits(t, w, w.runCode, true)
}
