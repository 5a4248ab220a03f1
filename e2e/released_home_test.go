package e2e

import (
	"archive/zip"
	"encoding/base64"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"glovebox/internal/dev/must"
	"glovebox/internal/store/storetest"
)

// The archives in testdata/released are homes as a release wrote them, and are never written again: format1 is 0.1.0's, and format2 is 0.2.0's.
// For a new format, run that release's tests with: go test ./e2e -run TestReleasedHomesOpenWhole -write-home formatN
var writeHome = flag.String("write-home", "", "add what this build stores to testdata/released, under this `NAME`")

const (
	// storedHost is fixed because sign-ins, fingerprints and crawls are stored by origin.
	storedHost   = "127.0.0.3:8461"
	storedURL    = "http://" + storedHost
	storedDump   = "postgres.sql"
	storedTokens = "GLOVEBOX_TOKEN=first-token,second-token"
	storedKey    = "GLOVEBOX_SIGN_IN_KEY=0123456789abcdef0123456789abcdef"
)

func TestReleasedHomesOpenWhole(t *testing.T) {
	t.Parallel()
	serveStoredSite(t)
	if *writeHome != "" {
		t.Run("write", func(t *testing.T) {
			storetest.OnBoth(t, func(t *testing.T, url string) {
				h := storedHome(t, url)
				fillHome(h)
				packHome(h, url, archiveOf(*writeHome, url))
			})
		})
	}
	for _, format := range []string{"format1", "format2"} {
		t.Run(format, func(t *testing.T) {
			storetest.OnBoth(t, func(t *testing.T, url string) {
				h := storedHome(t, url)
				unpackHome(h, url, archiveOf(format, url))
				checkStoredRuns(h)
				checkStoredScripts(h)
				checkStoredWithChrome(h)
				checkStoredOverHTTP(h)
				checkStoredQueue(h)
			})
		})
	}
}

func storedHome(t *testing.T, databaseURL string) *home {
	h := homeOn(t, databaseURL)
	h.Env = append(h.Env, storedTokens, storedKey)
	return h
}

func archiveOf(format, databaseURL string) string {
	engine := "sqlite"
	if databaseURL != "" {
		engine = "postgres"
	}
	return filepath.Join("testdata", "released", format+"-"+engine+".zip")
}

func serveStoredSite(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/enter", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "pass", Value: "member-0123456789abcdef", HttpOnly: true})
		fmt.Fprint(w, `<script>localStorage.theme = "dark"</script>`)
	})
	mux.HandleFunc("/account", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `<p>%s <script>document.write(localStorage.theme)</script></p>`, r.Header.Get("Cookie"))
	})
	mux.HandleFunc("/draft", func(w http.ResponseWriter, r *http.Request) {
		button := `<div id=bar><button id=save onclick="document.title = 'saved'">Save</button><button>Delete</button></div>`
		if _, err := r.Cookie("redesigned"); err == nil {
			button = `<section><p><button>Delete</button></p><p><button class=b2 onclick="document.title = 'saved'">Save</button></p></section>`
		}
		fmt.Fprint(w, `<!doctype html><h1>Draft</h1>`, button)
	})
	mux.HandleFunc("/redesign", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "redesigned", Value: "1"})
	})
	mux.HandleFunc("/page/{n}", func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.PathValue("n"))
		fmt.Fprintf(w, `<!doctype html><h1>%d</h1><a href="/page/%d">next</a>`, n, min(n+1, 4))
	})
	mux.HandleFunc("/lamps.csv", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", "attachment")
		fmt.Fprint(w, "name,price\nLamp,12.5\n")
	})
	listener, err := net.Listen("tcp", storedHost)
	must.Succeed(t, err)
	web := &http.Server{Handler: mux}
	go web.Serve(listener) //nolint:errcheck // it ends by Close
	t.Cleanup(func() { web.Close() })
}

// fillHome stores one of everything.
func fillHome(h *home) {
	h.profile(`{network: {allow_private: ["` + storedHost + `"]}, allow_states: [club], limits: {memory: 64MiB}}`)
	h.save("watch", `return "the first version"`)
	h.save("watch", `export const meta = {description: "Watches", input: {type: "object", required: ["page"]}};
export default async ({page}) => {
  const title = parseHTML(await (await fetch("`+storedURL+`/page/" + page)).text()).querySelector("h1").textContent;
  console.log("saw", title);
  if (title !== state.get("title")) emit({title, was: state.get("title")});
  state.set("title", title);
}`)
	h.save("walk", `await crawl("`+storedURL+`/page/1", ({doc, enqueue}) => { emit(doc.querySelector("h1").textContent); enqueue() },
  {resume: true, robots: false, maxPages: input.most})`)
	h.save("press", `if (input.redesigned) await page.goto("`+storedURL+`/redesign");
await page.goto("`+storedURL+`/draft"); await page.click("#save"); return page.title()`)
	h.save("account", `export const meta = {state: "club"};
export default async () => { await page.goto("`+storedURL+`/account"); return page.innerText("p") }`)
	h.save("broken", `await page.goto("`+storedURL+`/page/1"); throw Error("on purpose")`)

	a := h.mcp()
	module := "\x00asm\x01\x00\x00\x00\x01\x04\x01\x60\x00\x00\x03\x02\x01\x00\x07\x0a\x01\x06_start\x00\x00\x0a\x04\x01\x02\x00\x0b"
	a.ok("save_script", args{"name": "module", "wasm": base64.StdEncoding.EncodeToString([]byte(module)), "meta": args{"description": "Does nothing"}})
	a.ok("save_script", args{"name": "one", "language": "query", "code": "SELECT 1 AS one"})
	a.ok("browser_navigate", args{"url": storedURL + "/enter"})
	a.ok("browser_storage", args{"action": "save", "name": "club"})
	a.call("browser_navigate", args{"url": storedURL + "/lamps.csv"})
	a.ok("browser_downloads", nil)
	a.ok("browser_screenshot", args{"name": "shot.png"})
	a.fails("denied", "fetch", args{"url": "http://127.0.0.2:1/"})
	a.runScript("watch", args{"page": 1})
	a.runScript("walk", args{"most": 2})
	a.runScript("press", nil)
	a.fails("script_error", "run_script", args{"name": "broken"})
	a.Server.Stdin.Close()
	must.Succeed(h.t, a.Server.Wait())

	h.run("schedules", "create", "watch", "@every 1s", "--input", `{"page": 3}`).ok()
	h.run("scripts", "start", "one").ok()
	h.run("scripts", "export", "watch", "module", "--to", "exported").ok()
}

func packHome(h *home, databaseURL, archive string) {
	if databaseURL != "" {
		dump, err := exec.Command("pg_dump", "--inserts", "--no-owner", databaseURL).Output()
		must.Succeed(h.t, err)
		psqlOnly := regexp.MustCompile(`(?m)^(\\|--).*\n`)
		h.write(storedDump, psqlOnly.ReplaceAllString(string(dump), ""))
	}
	must.Succeed(h.t, os.Remove(filepath.Join(h.Dir, "cache")))
	must.Succeed(h.t, os.RemoveAll(h.Tmp))
	file, err := os.OpenFile(archive, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	must.Succeed(h.t, err)
	defer file.Close()
	packed := zip.NewWriter(file)
	must.Succeed(h.t, packed.AddFS(os.DirFS(h.Dir)))
	must.Succeed(h.t, packed.Close())
}

func unpackHome(h *home, databaseURL, archive string) {
	packed, err := zip.OpenReader(archive)
	must.Succeed(h.t, err)
	defer packed.Close()
	must.Succeed(h.t, os.CopyFS(h.Dir, packed))
	if databaseURL == "" {
		return
	}
	dump, err := os.ReadFile(filepath.Join(h.Dir, storedDump))
	must.Succeed(h.t, err)
	conn, err := pgx.Connect(h.t.Context(), databaseURL)
	must.Succeed(h.t, err)
	defer conn.Close(h.t.Context())
	_, err = conn.Exec(h.t.Context(), string(dump))
	must.Succeed(h.t, err)
}

// firstRunOf returns the id of a script's oldest run.
func (h *home) firstRunOf(script string) string {
	h.t.Helper()
	runs := decode[[]summary](h.t, h.run("runs", "--name", script, "--format", "json").ok())
	return runs[len(runs)-1].RunID
}

func checkStoredRuns(h *home) {
	t := h.t
	wantIn(t, h.run("audit", "--refused").ok(), "fetch", "http://127.0.0.2:1/", "denied")
	watch := h.firstRunOf("watch")
	wantIn(t, h.run("audit", "--run", watch).ok(), storedURL+"/page/1")
	wantIn(t, h.run("runs", "show", watch).ok(), `"status": "completed"`, `"saw 1"`, `"version": 2`, "state_set")
	wantJSON(t, h.run("runs", "export", watch).ok(), `[{"title": "1", "was": null}]`)
	wantIn(t, h.run("runs", "show", h.firstRunOf("broken")).ok(), "on purpose", `heading \"1\"`, "-failure.")
	for _, script := range []string{"watch", "walk", "press"} {
		replayed := h.run("replay", h.firstRunOf(script))
		replayed.ok()
		wantIn(t, replayed.Stderr, "the same result, the same rows")
	}
}

func checkStoredScripts(h *home) {
	t := h.t
	wantIn(t, h.run("scripts").ok(), "Watches", "Does nothing", "walk", "press", "account", "broken", "query")
	wantJSON(t, h.run("scripts", "run", "watch", "--version", "1").ok(), `"the first version"`)
	wantJSON(t, h.run("scripts", "state", "watch").ok(), `[{"key": "title", "value": "1"}]`)
	wantJSON(t, h.run("scripts", "run", "walk").ok(), `["3", "4"]`)
	h.run("scripts", "run", "module").ok()

	other := newHome(t)
	other.run("scripts", "import", filepath.Join(h.Dir, "exported")).ok()
	wantIn(t, other.run("scripts").ok(), "Watches", "Does nothing")

	wantIn(t, h.run("artifacts").ok(), "lamps.csv", "shot.png")
	content, err := os.ReadFile(h.run("artifacts", "export", "shot.png", "--to", filepath.Join(h.Dir, "out")).ok())
	must.Succeed(t, err)
	wantIn(t, http.DetectContentType(content), "image/png")
}

func checkStoredWithChrome(h *home) {
	a := h.mcp()
	wantJSON(h.t, string(a.runScript("account", nil).Result), `"pass=[secret:sign-in] dark"`)
	healed := a.ok("run_script", args{"name": "press", "input": args{"redesigned": true}})
	wantIn(h.t, healed, `"result":"saved"`, `"healed":[`)
}

func checkStoredOverHTTP(h *home) {
	running, origin := h.mcpHTTP()
	first := connectHTTP(h.t, running, origin, "first-token")
	wantIn(h.t, first.ok("read_artifact", args{"name": "lamps.csv"}), "name,price\nLamp,12.5\n")
	wantIn(h.t, first.ok("run_script", args{"name": "watch", "input": args{"page": 2}}), `"rows":[{"title":"2","was":"1"}]`)
}

func checkStoredQueue(h *home) {
	h.worker()
	eventually(h.t, "the stored schedule has fired and the stored run has ended", func() bool {
		scheduled := h.run("runs", "--schedule", "watch").ok()
		queued := h.run("runs", "--name", "one").ok()
		return strings.Contains(scheduled, "completed") && strings.Contains(queued, "completed")
	})
	wantJSON(h.t, h.run("runs", "export", h.firstRunOf("one")).ok(), `[{"one": 1}]`)
	wantJSON(h.t, h.run("scripts", "state", "watch").ok(), `[{"key": "title", "value": "3"}]`)
}
