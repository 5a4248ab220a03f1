package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"glovebox"
	"glovebox/configs"
	"glovebox/internal/dev/must"
	"glovebox/internal/runs"
	"glovebox/internal/runs/dryrun"
	"glovebox/internal/store/storetest"
)

// newOrderSite has a form, a button that writes by script, and a page that saves itself.
func newOrderSite(t *testing.T) *ledger {
	s := new(ledger)
	html := pages{
		"/": `<form method=post action=/orders/812/cancel><input id=why name=why><input type=hidden name=csrf_token value=k7Qm2xW9pL4z>
			<button id=cancel>Cancel</button></form>
			<button id=star onclick="fetch('/stars', {method: 'PUT', body: '{&quot;n&quot;:5}'}).then(r => r.json()).then(() => this.textContent = 'Starred')">Star</button>`,
		"/done": `<h1>Cancelled</h1>`,
		"/notes": `<textarea id=note oninput="localStorage.note = document.cookie = 'note=' + value; setInterval(() => fetch('/notes', {method: 'POST', body: value}), 50)
			onpagehide = () => navigator.sendBeacon('/left', value)"></textarea><p id=kept></p>
			<script>kept.textContent = 'kept:' + document.cookie + ':' + localStorage.note</script>`,
	}
	s.site = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			if r.URL.Query().Has("cookie") {
				w.Header().Set("Set-Cookie", "user="+r.URL.Query().Get("cookie"))
			}
			html.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		s.add(fmt.Sprintf("%s %s %s", r.Method, r.URL.Path, body))
		if r.Header.Get("Sec-Fetch-Mode") == "navigate" {
			http.Redirect(w, r, "/done", http.StatusSeeOther)
		} else {
			fmt.Fprint(w, "{}")
		}
	}))
	return s
}

const cancelOrder = "POST /orders/812/cancel why=late&csrf_token=k7Qm2xW9pL4z"

type dryReport struct {
	report
	DryRun dryrun.Report `json:"dry_run"`
}

func (r dryReport) wantMeta(t *testing.T, want string) {
	t.Helper()
	wantJSON(t, string(must.Get(json.Marshal(r.DryRun.Meta))), want)
}

func TestADryRunListsItsWritesAndItsMetaHoldsTheScript(t *testing.T) {
	t.Parallel()
	s := newOrderSite(t)
	other := serveOn(t, "127.0.0.2", pages{"/": "other"})
	h := newHome(t).profile(`{extends: local, secrets: [{name: key, env: KEY, header: X-Key, origins: ["` + s.URL + `"]}], network: {signed_in_allow: ["*"]}}`)
	h.Env = append(h.Env, "KEY=made-up-key-value")
	a := h.mcp()
	code := strings.NewReplacer("SITE", s.URL, "OTHER", other.URL).Replace(`
		if (input.then == "write") await fetch("SITE/account", {method: "DELETE"});
		if (input.then == "leave") await fetch("OTHER");
		await page.goto("SITE");
		await page.fill("#why", "late");
		await page.click("#star");
		await page.getByText("Starred").waitFor();
		await page.click("#cancel");
		await fetch("SITE/log", {method: "POST", body: "done", secret: "key"});
		return page.url()`)

	dry := decode[dryReport](t, a.ok("run_code", args{"code": code, "dry_run": true}))
	s.wantNew(t)
	dry.wantMeta(t, strings.ReplaceAll(`{"allow":["HOST"],"writes":["POST HOST/log$","POST HOST/orders/*/cancel$","PUT HOST/stars$"]}`, "HOST", s.Host))
	if got := dry.DryRun.Writes; len(got) != 3 || got[1].URL != s.URL+"/orders/812/cancel" || !strings.HasPrefix(got[1].Body, "why=late&csrf_token=") || got[1].Otherwise != dryrun.Sent {
		t.Fatalf("got %+v", got)
	}
	wantNotIn(t, a.ok("get_run_report", args{"run_id": dry.RunID}), "k7Qm2xW9pL4z", "made-up-key-value")
	wantIn(t, fmt.Sprint(dry.DryRun.Secrets, dry.DryRun.Caveats), "[key]", "did not answer 3 writes. From PUT "+s.URL+"/stars on")

	a.ok("save_script", args{"name": "cancel", "from_dry_run": dry.RunID})
	a.fails("denied", "run_script", args{"name": "cancel", "input": args{"then": "write"}}, "meta.writes")
	a.fails("denied", "run_script", args{"name": "cancel", "input": args{"then": "leave"}}, "meta.allow")
	wantIn(t, a.ok("run_script", args{"name": "cancel", "dry_run": true, "input": args{"then": "write"}}), `"otherwise":"refused"`, "A real run would not send")
	s.wantNew(t)
	wet := decode[report](t, a.ok("run_script", args{"name": "cancel", "session": "fresh"}))
	s.wantNew(t, `PUT /stars {"n":5}`, cancelOrder, "POST /log done")
	a.fails("invalid", "save_script", args{"name": "cancel", "from_dry_run": wet.RunID}, "not a dry run")

	// One that waits for the site's answer cannot get it, and one that reaches nothing is held to nothing.
	stopped := h.script(`await page.goto("`+s.URL+`"); await page.click("#cancel"); await page.waitForURL("**/done", {timeout: 200})`, "--dry-run")
	stopped.fails(4, "timeout", "Withheld: POST "+s.URL+"/orders/812/cancel", "The script stopped after POST")
	stoppedID := regexp.MustCompile(`run_\w+`).FindString(stopped.Stderr)
	a.fails("invalid", "save_script", args{"name": "stopped", "from_dry_run": stoppedID, "meta": args{"writes": nil}}, "stopped before the script's end")
	a.ok("save_script", args{"name": "stopped", "from_dry_run": stoppedID, "meta": args{"writes": []string{"POST " + s.Host + "/orders"}}})
	h.script(`await page.goto("`+s.URL+`/done?_wpnonce=4f7a91c2d0")`, "--dry-run").fails(3, "denied", "dry run has withheld it", "Withheld: GET "+s.URL+"/done?_wpnonce=[masked]")
	idle := h.script(`if (input.url) await fetch(input.url)`, "--dry-run")
	h.run("scripts", "save", "idle", "--from-dry-run", regexp.MustCompile(`run_\w+`).FindString(idle.Stderr)).ok()
	a.fails("denied", "run_script", args{"name": "idle", "input": args{"url": other.URL}}, "meta.allow")
	queued := args{"run_id": decode[summary](t, a.ok("start_run", args{"name": "cancel", "dry_run": true})).RunID}
	wantIn(t, a.await(queued, "completed"), `"dry_run":{"writes":[{"method":"PUT"`)
	s.wantNew(t)
	if got := other.Requests(); len(got) > 0 {
		t.Errorf("the other host got %q", got)
	}
}

func TestADryRunThroughTheHTTPAndGoAPIs(t *testing.T) {
	t.Parallel()
	const token = "a-token-made-up-for-dry-runs"
	s := newOrderSite(t)
	h := newHome(t).profile(`{extends: local}`)
	h.Env = append(h.Env, "GLOVEBOX_TOKEN="+token)
	code := `await fetch("` + s.URL + `/stars", {method: "PUT", body: "5"})`
	want := strings.ReplaceAll(`{"allow":["HOST"],"writes":["PUT HOST/stars$"]}`, "HOST", s.Host)

	_, origin := h.mcpHTTP()
	_, body := askServer(t, origin+"/api/run_code", token, string(must.Get(json.Marshal(args{"code": code, "dry_run": true}))))
	wantIn(t, body, `"meta":`+want)

	profile := must.Get(configs.Load(configs.Options{File: filepath.Join(h.Dir, "config.yaml")}))
	box := glovebox.New(profile, glovebox.Options{Home: configs.Folders{Data: h.Dir, Cache: filepath.Join(suiteDir, "cache")}})
	defer box.Close()
	dryReport{DryRun: *must.Get(box.Run(t.Context(), glovebox.Script{Code: code, DryRun: true})).DryRun}.wantMeta(t, want)
	s.wantNew(t)
	must.Get(box.Run(t.Context(), glovebox.Script{Code: code}))
	s.wantNew(t, "PUT /stars 5")

	listed := decode[[]runs.Summary](t, must.Get(box.Call(t.Context(), "list_runs", nil)).Text)
	if len(listed) != 3 || listed[0].DryRun || !listed[1].DryRun || !listed[2].DryRun {
		t.Errorf("got %+v, want a real run after two dry ones", listed)
	}
}

func TestADryRunWorksInACopyOfItsSession(t *testing.T) {
	t.Parallel()
	s := newOrderSite(t)
	a := newHome(t).mcp("--profile", "local")
	a.ok("browser_navigate", args{"url": s.URL + "/notes?cookie=ann"})
	a.ok("browser_navigate", args{"url": s.URL + "/notes"})
	dry := decode[dryReport](t, a.ok("run_code", args{"dry_run": true, "code": `
		const seen = await page.textContent("#kept");
		await Promise.all([page.waitForResponse("**/notes"), page.fill("#note", "draft")]);
		await host.call("browser_close", {});
		return seen`}))
	wantIn(t, fmt.Sprint(string(dry.Result), dry.DryRun.Caveats, dry.DryRun.Writes), "kept:user=ann:undefined", `a copy of session "default"`, "draft")
	wantIn(t, a.ok("browser_navigate", args{"go": "reload"}), "kept:user=ann:undefined")
	s.wantNew(t)
}

func TestADryRunChangesNothingThatLasts(t *testing.T) {
	t.Parallel()
	storetest.OnBoth(t, func(t *testing.T, url string) {
		h := homeOn(t, url)
		s := newOrderSite(t)
		output := filepath.Join(h.Dir, "out")
		h.profile(fmt.Sprintf(`{extends: local, output_dir: %q, allow_states: [ann], network: {signed_in_allow: ["*"]}}`, output))
		a := h.mcp()
		a.ok("browser_navigate", args{"url": s.URL + "/?cookie=ann"})
		a.ok("browser_storage", args{"action": "save", "name": "ann"})
		a.ok("save_script", args{"name": "busy", "meta": args{"state": "ann"}, "code": `
			const before = state.get("count");
			state.set("count", (before ?? 0) + 1);
			if (!input.url) return;
			await page.goto(input.url + "/?cookie=bob");
			await page.fill("#why", "late");
			emit(await page.extract("form", {text: "button"}));
			await crawl([input.url + "/", input.url + "/done"], () => {}, {resume: "all", maxPages: 1});
			await host.call("write_artifact", {name: "note.txt", base64: "aGk="});
			await host.call("browser_storage", {action: "save", name: "copy"});
			await host.call("browser_storage", {action: "delete", name: "ann"});
			return [before, state.get("count"), await host.call("read_artifact", {name: "note.txt"})]`})
		a.ok("run_script", args{"name": "busy"})

		before := lastingRows(t, h, url)
		dry := decode[dryReport](t, a.ok("run_script", args{"name": "busy", "dry_run": true, "session": "fresh", "input": args{"url": s.URL}}))
		wantIn(t, fmt.Sprint(string(dry.Result), dry.DryRun.Changes, dry.DryRun.SignIns), "[1,2,", "hi", `state_set "count"`, `browser_storage delete "ann"`, "[ann]")
		if after := lastingRows(t, h, url); after != before {
			t.Errorf("the database had\n%s\nand now has\n%s", before, after)
		}
		if copies, _ := os.ReadDir(output); len(copies) > 0 {
			t.Errorf("output_dir has %v", copies)
		}
		wantNotIn(t, a.ok("browser_sessions", nil), "fresh")
		h.audited("dry_run")
	})
}

// lastingRows prints the tables in which a run can leave something beside its record.
func lastingRows(t *testing.T, h *home, url string) string {
	t.Helper()
	driver := "pgx"
	if url == "" {
		driver = "sqlite"
		url = filepath.Join(h.Dir, "glovebox.db")
	}
	db := must.Get(sql.Open(driver, url))
	defer db.Close()
	var text strings.Builder
	for _, table := range []string{"state", "state_sizes", "state_marks", "fingerprints", "baselines", "undelivered", "sign_ins", "approvals"} {
		rows := must.Get(db.QueryContext(t.Context(), "SELECT * FROM "+table)) //nolint:gosec // our own names
		for rows.Next() {
			cells := make([]any, len(must.Get(rows.Columns())))
			for i := range cells {
				cells[i] = &cells[i]
			}
			must.Succeed(t, rows.Scan(cells...))
			fmt.Fprintf(&text, "%s %q\n", table, cells)
		}
		must.Succeed(t, rows.Err())
	}
	return text.String()
}
