package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/relay/relaytest"
	"glovebox/internal/dev/must"
)

// sharer is a person whose extension is paired, and an agent's session.
type sharer struct {
	prober
	person *relaytest.Person
	home   *home
}

// soonFails requires a snapshot to fail, at once or when the news has come.
func (s sharer) soonFails(code string, causes ...string) {
	s.t.Helper()
	var answer reply
	eventually(s.t, "the call fails", func() bool {
		answer = s.call("browser_snapshot", nil)
		return answer.IsError
	})
	wantIn(s.t, answer.Text, append(causes, code+": ", "next")...)
}

func TestTheExtension(t *testing.T) {
	t.Parallel()
	web := ownSite(t)
	forbidden := newTripwire(t)
	mail := web.URL + "/mail?to=" + forbidden.URL
	bank := web.as("harborcreditunion.test") + "/plain"
	h := newHome(t).profile(ownProfile("{extension: true}"))
	a := h.mcp("--tools", "all")
	a.fails("not_found", "browser_snapshot", nil, "no browser is paired", "glovebox extension")

	pairing := h.command("extension")
	owner, code := relaytest.Install(t, pairing, relaytest.Options{Hosts: ownHosts})
	owner.Enter("AAAAA-AAAAA-AAAAA-AAAAA")
	owner.Reads("wrong or has expired")
	owner.Enter(code)
	must.Succeed(t, pairing.Wait())
	owner.Open(web.as("third.test") + "/plain?private")
	owner.Share(bank) // on offer to nobody, and it keeps the extension connected

	// They take turns at the one popup.
	step := func(name string, test func(*testing.T, sharer)) {
		t.Run(name, func(t *testing.T) { test(t, sharer{a.prober(t), owner.In(t), h.in(t)}) })
	}
	step("only a shared tab on an allowed site is within reach", func(t *testing.T, s sharer) {
		wantJSON(t, s.ok("browser_tabs", nil), "[]")
		s.fails("not_found", "browser_snapshot", s.with(nil), "no tab is shared on a site that the policy allows")
		tab := s.person.Share(mail)
		defer s.person.Close(tab)
		wantJSON(t, s.ok("browser_tabs", nil), fmt.Sprintf(`[{"id":"t1","url":%q,"title":"Mail","personal":true}]`, mail))
		wantIn(t, s.ok("browser_snapshot", nil), `button "Send"`, "plain", `button "Like"`)
		wantIn(t, s.ok("browser_click", args{"target": "text=Send"}), "Sent")
		wantIn(t, s.ok("browser_click", args{"target": "#far >> enter-frame >> button"}), "Liked")
		s.wantToldOf("private", s.ok("browser_click", args{"target": "text=Away"}))
		s.denied("browser_evaluate", args{"code": `new WebSocket("ws://` + forbidden.Host + `")`}, "open a socket")
		s.denied("browser_tabs", args{"action": "open"}, "has not let agents open tabs")
		wantIn(t, s.ok("browser_click", args{"target": "text=Aside"}), "Tab t2 opened")
		wantIn(t, s.ok("browser_tabs", args{"action": "select", "match": "t2"}), "plain")
		s.person.Reads("In use")
		s.ok("browser_tabs", args{"action": "select", "match": "t1"})
		wantIn(t, s.ok("run_code", args{"code": `return page.getByRole("button").textContent()`}), "Sent")
		s.denied("run_code", args{"code": `await page.frameLocator("#far").getByRole("button").click()`}, "rule: confined", "network.signed_in_allow")
		s.denied("run_code", args{"code": `await page.evaluate(() => { document.title = "" })`}, "rule: confined", "network.signed_in_allow")
		s.ok("browser_close", nil)
		eventually(t, "the tabs are given back", func() bool { return !s.person.Showing("/mail").Attached })
		forbidden.wantUnasked(t)
	})
	step("going back loads the page afresh, with its frames", func(t *testing.T, s sharer) {
		defer s.person.Close(s.person.Share(mail))
		wantIn(t, s.open(web.as("other.test")+"/plain/100%"), "400 Bad Request")
		wantIn(t, s.ok("browser_navigate", args{"go": "back"}), `button "Send"`, "plain", `button "Like"`)
	})
	step("other sites' cookies are out of reach", func(t *testing.T, s sharer) {
		defer s.person.Close(s.person.Share(mail))
		s.ok("browser_snapshot", nil)
		third := web.as("third.test")
		cookies := s.ok("browser_cookies", nil)
		wantIn(t, cookies, "member")
		wantNotIn(t, cookies+s.ok("browser_cookies", args{"url": third}), "third.test")
		wantIn(t, s.ok("fetch", args{"url": third + "/who", "credentials": "include"}), "cookies: []")
		wantIn(t, s.ok("run_code", args{"code": `return (await fetch(input + "/who", {credentials: "include"})).text()`, "input": web.URL}), "member=yes")
		s.ok("browser_cookies", args{"action": "set", "cookies": []args{{"name": "a", "value": "b", "url": web.URL}}})
		s.denied("browser_cookies", args{"action": "set", "cookies": []args{{"name": "a", "value": "b", "url": third}}}, "Navigate there first")
		s.denied("browser_cookies", args{"action": "clear"}, "person's own Chrome")
		s.denied("browser_storage", args{"action": "save", "name": "theirs"}, "person's own Chrome")
	})
	step("a tab that moves to a refused site is cut off", func(t *testing.T, s sharer) {
		tab := s.person.Share(mail)
		defer s.person.Close(tab)
		s.ok("browser_snapshot", nil)
		s.person.Do(tab, proto.PageNavigate{URL: bank + "?typed"}, nil)
		s.soonFails("denied", "t1 was cut off")
		s.person.Do(tab, proto.PageNavigate{URL: bank + "?again"}, nil)
		eventually(t, "the person gets there", func() bool { return s.person.Showing("?again") != nil })
		wantJSON(t, s.ok("browser_tabs", nil), "[]")

		s.person.Do(tab, proto.PageNavigate{URL: web.URL + "/bank"}, nil)
		s.person.Await(tab, `document.querySelector("[type=password]")`)
		s.soonFails("denied", "cut off")
		wantJSON(t, s.ok("browser_tabs", nil), "[]")
	})
	step("a name that leads to a refused address is out of reach, however its page came", func(t *testing.T, s sharer) {
		intranet := "http://intranet.test:" + newTripwire(t).Port
		tab := s.person.Share(web.URL + "/intra?to=" + intranet)
		defer s.person.Close(tab)
		wantNotIn(t, s.ok("browser_snapshot", nil), "arrived")
		s.denied("browser_click", args{"target": "text=Aside"}, "rule: private")
		s.denied("browser_click", args{"target": "text=Here", "button": "middle"}, "rule: private")
		s.ok("browser_click", args{"target": "text=Script"})
		// Its page arrives or is stopped, depending on whether interception starts in time.
		var aside proto.TargetTargetID
		eventually(t, "the new tab is let go", func() bool {
			for _, info := range s.person.Targets("page") {
				if info.OpenerID == tab && !info.Attached {
					aside = info.TargetID
				}
			}
			return aside != ""
		})
		wantNotIn(t, s.ok("browser_tabs", nil), `"t2"`, "Arrived")
		s.person.Close(aside)
		s.person.Do(tab, proto.PageNavigate{URL: intranet + "?typed"}, nil)
		s.soonFails("denied", "t1 was cut off")
	})
	step("a change of policy cuts a tab off, and so does Take back", func(t *testing.T, s sharer) {
		defer s.person.Close(s.person.Share(web.as("other.test") + "/inner"))
		s.ok("browser_snapshot", nil)
		s.home.profile(strings.Replace(ownProfile("{extension: true}"), "network: {", "network: {deny: [other.test], ", 1))
		s.soonFails("denied", "t1 was cut off")
		s.home.profile(ownProfile("{extension: true}"))
		eventually(t, "it is on offer again", func() bool { return !s.call("browser_snapshot", nil).IsError })
		s.person.Press("li:last-child button")
		s.soonFails("not_found", "took it back")
		wantJSON(t, s.ok("browser_tabs", nil), "[]")
	})
	step("agents share the connection and not a tab", func(t *testing.T, s sharer) {
		first := s.person.Share(mail)
		defer s.person.Close(first)
		_, closeDevTools := s.person.Inspect(first)
		s.fails("busy", "browser_snapshot", s.with(nil), "another debugger", "DevTools")
		closeDevTools()
		s.ok("browser_snapshot", nil)
		other := s.home.mcp()
		other.fails("busy", "browser_snapshot", nil, "another session")

		second := s.person.Share(web.URL + "/inner")
		defer s.person.Close(second)
		waiting := make(chan reply)
		go func() { waiting <- s.call("browser_wait", args{"text": "Done", "timeout_ms": 60_000}) }()
		wantIn(t, other.ok("browser_click", args{"target": "button"}), "Liked")
		s.person.Await(first, `document.body.append("Done") || true`)
		if answer := <-waiting; answer.IsError {
			t.Error(answer.Text)
		}

		s.person.Press("#mayOpen")
		defer s.person.Press("#mayOpen")
		eventually(t, "a tab can be opened", func() bool {
			return !other.call("browser_tabs", args{"action": "open", "url": web.URL + "/plain?others"}).IsError
		})
		wantNotIn(t, s.ok("browser_tabs", nil), "?others")
		must.Succeed(t, other.Server.Command.Process.Kill())
		eventually(t, "its tab closes, and the person's is let go", func() bool {
			return s.person.Showing("?others") == nil && !s.person.Showing("/inner").Attached
		})
	})
	step("a cancelled call leaves the tab usable, and a closed tab says so", func(t *testing.T, s sharer) {
		tab := s.person.Share(mail)
		run := decode[report](t, s.ok("start_run", args{"code": `await page.title(); await fetch(input); await page.waitForSelector("#never", {timeout: 60000})`, "input": web.URL + "/waiting"}))
		eventually(t, "the run waits", func() bool { return web.asked("/waiting") })
		s.agent.ok("cancel_run", args{"run_id": run.RunID})
		eventually(t, "the session is free", func() bool { return !s.call("browser_snapshot", nil).IsError })
		s.person.Close(tab)
		s.soonFails("not_found", "the person closed it")
	})
	step("a restarted worker keeps what is shared", func(t *testing.T, s sharer) {
		tab := s.person.Share(mail)
		defer s.person.Close(tab)
		s.ok("browser_snapshot", nil)
		s.person.StopWorker()
		s.soonFails("browser_lost", "the extension has disconnected")
		s.person.Open(web.URL + "/plain") // any event starts it again
		wantIn(t, s.ok("browser_snapshot", nil), `button "Send"`)
	})
	step("the stop button ends everything", func(t *testing.T, s sharer) {
		s.person.Share(mail)
		s.ok("browser_snapshot", nil)
		s.person.Press("#stop")
		s.person.Reads("Nothing is shared")
		eventually(t, "the tab is let go", func() bool { return !s.person.Showing("/mail").Attached })
		s.fails("not_found", "browser_snapshot", nil, "no tab is shared")
	})
	step("a program that poses as the hub is told nothing", func(t *testing.T, s sharer) {
		heard := make(chan string, 100)
		posing := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}); err == nil {
				_, _, _ = conn.Read(t.Context())
				_ = conn.Write(t.Context(), websocket.MessageText, fmt.Appendf(nil, `{"nonce":"%064d","proof":"%064d"}`, 1, 2))
				_, answer, _ := conn.Read(t.Context())
				heard <- string(answer)
			}
		}))
		ports := filepath.Join(s.person.Extension, "ports.json")
		rightful, err := os.ReadFile(ports)
		must.Succeed(t, err)
		must.Succeed(t, os.WriteFile(ports, fmt.Appendf(nil, `{"first":%s,"last":%[1]s}`, strings.TrimPrefix(posing.Host, "127.0.0.1:")), 0o600))
		defer func() { must.Succeed(t, os.WriteFile(ports, rightful, 0o600)) }()
		s.person.Press("#mayOpen")
		s.person.Reads("does not know this browser's key")
		if answer := <-heard; answer != "" {
			t.Errorf("the extension answered a false proof with %s", answer)
		}
	})
	step("unpairing makes the browser's key worthless", func(t *testing.T, s sharer) {
		s.person.Reads("Connected")
		s.home.run("extension", "--unpair").ok()
		s.person.Reads("does not know this browser's key")
		s.fails("not_found", "browser_snapshot", s.with(nil), "no browser is paired")
	})
}

func TestTheExtensionCommandRefusesBadInput(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	h.write("notes/mine.txt", "mine")
	h.run("extension", "--dir", "notes").fails(2, "invalid", "holds other files")
	h.run("extension", "--ports", "20000-30000").fails(2, "invalid", "up to 10")
	h.run("extension", "--pair", "--unpair").fails(2, "invalid", "no other flag")
}
