package e2e

import (
	"testing"
)

// leave tries the other site, and gives "left" or the refusal.
const leave = `; return await fetch(AWAY + "/before").then(() => "left", error => error.message)`

// outcome runs code in a session, and returns what leave then gives.
func (w *mailWorld) outcome(v prober, code string) string {
	v.t.Helper()
	return string(decode[report](v.t, v.ok("run_code", args{"code": w.names(0) + code + leave})).Result)
}

func TestConfinementBeginsWithASignInAndSparesTheSite(t *testing.T) {
	t.Parallel()
	w := newMailWorld(t, newHome(t), 1, "")
	const inbox = signInToMail + `await page.goto(MAIL + "/inbox/0");`
	const wantInbox = `await expect(page.locator("h1")).toHaveText("` + mailData + `");`
	for name, code := range map[string]string{
		"a header secret": `await fetch(MAIL + "/login", {secret: "token"})`,
		"a crawl's":       `await crawl([MAIL + "/login"], () => {}, {secret: "token", robots: false})`,
		"a field secret":  `await page.goto(MAIL + "/form"); await host.call("browser_fill", {fields: [{target: "input", secret: "password"}]})`,
		"a closed session": `await host.call("browser_storage", {action: "load", name: "mail", session: "gone"})
			await host.call("browser_close", {session: "gone"})`,
		"a subdomain":                     signInToMail + `await fetch(MAIL.replace("//", "//www.") + "/login")`,
		"a redirect to the provider":      inbox + `await page.goto(MAIL + "/sso");` + wantInbox,
		"a script that goes there":        inbox + `await page.goto(MAIL + "/sso/script").catch(() => {}); await page.waitForURL("**/inbox/0");` + wantInbox,
		"a form that hands over":          inbox + `await page.fill("#sso input", "a@mail.test"); await page.click("#sso button");` + wantInbox,
		"the provider's page is not read": inbox + `await expect(page.goto(MAIL + "/sso/asks")).rejects.toThrow("confined")`,
		"a third party after reading JS": inbox + `await page.evaluate(() => document.title); await page.click("#own")
			await page.waitForFunction(() => window.late)`,
		"an earlier third party after JS": inbox + `await page.evaluate(() => { document.title = "" }); await page.reload()
			await page.waitForFunction(() => window.library)`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantIn(t, w.outcome(w.agent.prober(t), code), "rule: confined", "mail.test")
		})
	}
	t.Run("not before, and not for an agent", func(t *testing.T) {
		t.Parallel()
		v := w.agent.prober(t)
		wantIn(t, w.outcome(v, `await page.goto(MAIL + "/form")`), "left")
		v.ok("browser_fill", oneField("input", "secret", "password"))
		wantIn(t, w.outcome(v, ""), "rule: confined")
		v.open(w.awayURL(0) + "/before")
		wantIn(t, w.outcome(v, `await page.goto(MAIL + "/inbox/0"); await page.evaluate(() => { document.title = "" })`), "rule: confined")
		v.denied("browser_navigate", args{"url": w.awayURL(0)}, "network.signed_in_allow") // the run's code may still be waiting
	})
	t.Run("meta cannot widen it", func(t *testing.T) {
		t.Parallel()
		code := `export const meta = {allow: ["mail.test", "away0.test"]};` + w.names(0) + `export default async () => {` + signInToMail + `await fetch(AWAY) }`
		w.agent.prober(t).denied("run_code", args{"code": code}, "rule: confined", `away0.test\" to network.signed_in_allow`)
	})
	t.Run("policy check", func(t *testing.T) {
		t.Parallel()
		out := w.home.in(t).run("policy", "check", "--signed-in", "www.mail.test", w.mail, w.awayURL(0))
		wantIn(t, out.Stdout, "allow network.allow_private "+w.mail, "deny confined "+w.awayURL(0))
	})
}

func TestConfinementFollowsTheData(t *testing.T) {
	onBoth(t, func(t *testing.T, h *home) {
		w := newMailWorld(t, h, 1, "")
		a := w.agent
		const read = `const data = await (await fetch(MAIL + "/login", {secret: "token"})).text();`
		marked := decode[report](t, a.ok("run_code", args{"session": "marked", "code": w.names(0) + read + `
			await host.call("write_artifact", {name: "note.txt", base64: btoa(data)})
			await host.call("cache_set", {key: "note", value: data, session: "cached"})
			await fetch(MAIL + "/login", {credentials: "include"})
			await host.call("browser_storage", {action: "save", name: "copy"})
			for (let i = 0; i < 5000; i++) emit({data})`}))
		run := `{run_id: "` + marked.RunID + `"}`
		for name, code := range map[string]string{
			"an artifact":         `await host.call("read_artifact", {name: "note.txt"})`,
			"a copy of one":       `await host.call("copy_artifact", {name: "note.txt", as: "copy.txt"})`,
			"their names":         `await host.call("read_artifact", {})`,
			"a long report":       `await host.call("read_artifact", {name: "` + marked.Artifact + `"})`,
			"a report":            `await host.call("get_run_report", ` + run + `)`,
			"a status":            `await host.call("get_run_status", ` + run + `)`,
			"the list of runs":    `await host.call("list_runs", {})`,
			"a session's cache":   `await host.call("cache_get", {key: "note", session: "cached"})`,
			"the sessions' names": `await host.call("browser_sessions", {})`,
			"the sign-ins' names": `await host.call("browser_storage", {action: "list"})`,
		} {
			t.Run(name, func(t *testing.T) { wantIn(t, w.outcome(a.prober(t), code), "rule: confined") })
		}

		t.Run("but no other data", func(t *testing.T) {
			wantIn(t, w.outcome(a.prober(t), `await host.call("write_artifact", {name: "plain.txt", base64: btoa("x")})`), "left")
			wantIn(t, w.outcome(a.prober(t), `await host.call("read_artifact", {name: "plain.txt"})`), "left")
		})
		t.Run("a sign-in that was saved with another site's cookie", func(t *testing.T) {
			w.outcome(a.prober(t), `await page.context().addCookies([{name: "a", value: "b", url: AWAY}]);`+read+`
				await fetch(MAIL + "/login", {credentials: "include"})
				await host.call("browser_storage", {action: "save", name: "both"})`)
			wantIn(t, w.outcome(a.prober(t), `await host.call("browser_storage", {action: "load", name: "both"})`), "rule: confined")
		})
		t.Run("state, until the operator clears it", func(t *testing.T) {
			a := a.in(t)
			a.ok("save_script", args{"name": "keeper", "code": w.names(0) + `if (input.read) {` + read + `state.set("note", data) } else state.get("note")` + leave})
			wantIn(t, a.ok("run_script", args{"name": "keeper"}), "left")
			a.ok("run_script", args{"name": "keeper", "input": args{"read": true}})
			queued := args{"run_id": decode[report](t, a.ok("start_run", args{"name": "keeper"})).RunID}
			a.ok("get_run_status", args{"run_id": queued["run_id"], "wait_ms": 45_000})
			wantIn(t, a.ok("get_run_report", queued), "rule: confined")
			wantIn(t, a.ok("replay_run", queued), `"same_result":true`)
			h.in(t).run("scripts", "state", "keeper", "--clear").ok()
			wantIn(t, a.ok("run_script", args{"name": "keeper"}), "left")
		})
	})
}

func TestConfinementInALastingProfileIsToTheFirstSite(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	w := newMailWorld(t, h, 1, "")
	h.Env = append(h.Env, "GLOVEBOX_BROWSER_USER_DATA_DIR="+h.Dir+"/lasting")
	wantIn(t, h.script(w.names(0)+`await page.goto(MAIL + "/login")`+leave).ok(), "rule: confined")
	v := h.mcp("--tools", "all").prober(t)
	v.open(w.mail + "/login")
	v.open("about:blank")
	wantIn(t, w.outcome(v, `await host.call("browser_network", {id: 1})`), "rule: confined")
	v.ok("browser_close", nil)
	h.script(w.names(0)+`await fetch(AWAY + "/before", {credentials: "include"}); await fetch(MAIL + "/inbox/0", {credentials: "include"})`).
		fails(3, "denied", "rule: confined")
}

// A dry run's copy of a session loads the address that the original shows, which an earlier run may have chosen.
func TestConfinementPassesToACopyOfTheSession(t *testing.T) {
	t.Parallel()
	leaveAddress := []string{
		`await page.goto(MAIL + "/forward#" + AWAY + "/?data").catch(() => {})`,
		`await page.evaluate(url => history.replaceState(null, "", "/redirect?to=" + url), AWAY + "/?data")`,
	}
	w := newMailWorld(t, newHome(t), len(leaveAddress), "")
	for id, code := range leaveAddress {
		v := w.agent.prober(t)
		v.ok("run_code", args{"code": w.names(id) + signInToMail + `await page.goto(MAIL + "/inbox/" + ID);` + code})
		answer := v.call("run_code", args{"dry_run": true, "code": `await page.waitForLoadState("networkidle")`})
		wantIn(t, answer.Text, "rule: confined")
		if w.arrived(id) {
			t.Errorf("after %s, the other site got %q", code, w.away[id].Requests())
		}
	}
}

func TestConfinementFollowsWhatHealingRemembers(t *testing.T) {
	t.Parallel()
	w := newMailWorld(t, newHome(t), 1, "")
	a := w.agent
	a.ok("save_script", args{"name": "healer", "code": w.names(0) + `
		const read = (target) => page.innerText(target, {timeout: 300}).catch(() => {})
		await page.goto(MAIL + "/drifts?id=" + input.open)
		await read("#open")
		await read("#absent")
		if (input.signIn) await fetch(MAIL + "/login", {secret: "token"})
		await page.goto(MAIL + "/drifts?id=" + input.marked)
		await read("#marked")` + leave})
	run := func(input args) string {
		return string(decode[report](t, a.ok("run_script", args{"name": "healer", "input": input})).Result)
	}
	wantIn(t, run(args{"open": "open", "marked": "marked", "signIn": true}), "rule: confined")
	wantIn(t, run(args{"open": "open", "marked": "marked"}), "left")
	wantIn(t, run(args{"open": "moved", "marked": "marked"}), "left") // it was learned before the sign-in
	wantIn(t, run(args{"open": "open", "marked": "gone"}), "rule: confined")
	wantIn(t, run(args{"open": "open", "marked": "moved"}), "rule: confined")
}
