package e2e

import (
	"image/jpeg"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"glovebox/internal/browser/relay/relaytest"
	"glovebox/internal/dev/must"
)

// ledger is a site that keeps each write and socket message that it gets.
type ledger struct {
	*site
	mu      sync.Mutex
	entries []string
}

var ledgerPages = pages{
	"/": `<button id=save onclick="fetch('/save', {method: 'POST', body: 'n=1'}).then(r => r.text()).then(t => out.append(t))">Save</button>
		<button id=sync onclick="const x = new XMLHttpRequest(); x.open('POST', '/sync', false); x.send('n=2'); out.append(x.responseText)">Sync</button>
		<button id=read onclick="fetch('/graphql', {method: 'POST', headers: {'content-type': 'application/json'}, body: JSON.stringify({query: '{ me }'})})">Read</button>
		<button id=track onclick="fetch('//other.test:' + location.port + '/collect', {method: 'POST', mode: 'no-cors'})">Track</button>
		<button id=talk onclick="const s = new WebSocket('/socket'); s.onopen = () => s.send('hello'); s.onmessage = m => out.append(m.data)">Talk</button>
		<form method=post action=/order><input name=item value=lamp><button id=order>Order</button></form>
		<form method=post action=/upload enctype=multipart/form-data><input type=file name=f><button id=upload>Upload</button></form><p id=out></p>`,
	// What it starts is there before any guard, and writes when it is told to.
	"/early": `<p id=out></p><script>
		const write = name => "new BroadcastChannel('go').onmessage = () => fetch('" + location.origin + "/" + name + "', {method: 'POST'}).finally(() => new BroadcastChannel('out').postMessage('" + name + "')); new BroadcastChannel('out').postMessage('up')";
		const blob = name => URL.createObjectURL(new Blob([write(name)], {type: 'text/javascript'}));
		new BroadcastChannel('out').onmessage = m => out.append(m.data + ' ');
		const kept = [new Worker(blob('worker')), new SharedWorker(blob('shared')), new WebSocket('/socket')];
		kept[2].onopen = () => out.append('up ');
		kept[2].onclose = () => out.append('closed ');
		</script><button id=go onclick="new BroadcastChannel('go').postMessage(1); kept[2].send('late'); fetch('/page', {method: 'POST'})">Go</button>`,
}

func serveLedger(t *testing.T) *ledger {
	t.Helper()
	l := &ledger{}
	l.site = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/socket":
			socket := must.Get(websocket.Accept(w, r, nil))
			defer func() { _ = socket.CloseNow() }()
			for _, message, err := socket.Read(r.Context()); err == nil; _, message, err = socket.Read(r.Context()) {
				l.add("message " + string(message))
				_ = socket.Write(r.Context(), websocket.MessageText, []byte("heard"))
			}
		case r.Method == http.MethodGet:
			ledgerPages.ServeHTTP(w, r)
		default:
			l.add(strings.TrimSpace(r.URL.Path + " " + string(must.Get(io.ReadAll(r.Body)))))
			_, _ = io.WriteString(w, "stored")
		}
	}))
	return l
}

func (l *ledger) add(entry string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, entry)
}

// wantNew requires exactly these entries since it was last called.
func (l *ledger) wantNew(t *testing.T, entries ...string) {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	if !slices.Equal(l.entries, entries) {
		t.Errorf("the site got %q, want %q", l.entries, entries)
	}
	l.entries = nil
}

type heldWrite struct{ ID, Method, URL, Kind string }

// whileHeld starts a call, and returns its write once that waits, and a function that waits for its reply.
func whileHeld(t *testing.T, h *home, v prober, tool string, arguments args) (held heldWrite, awaitReply func() reply) {
	t.Helper()
	replied := make(chan reply, 1)
	go func() { replied <- v.call(tool, arguments) }()
	eventually(t, "a write waits", func() bool {
		waiting := decode[[]heldWrite](t, h.in(t).run("approvals", "--format", "json").ok())
		if len(waiting) > 0 {
			held = waiting[0]
		} else if len(replied) > 0 {
			t.Fatalf("%s returned with no write held: %s", tool, (<-replied).Text)
		}
		return len(waiting) > 0
	})
	return held, func() reply { return <-replied }
}

func TestAWriteIsHeldUntilItIsAnswered(t *testing.T) {
	t.Parallel()
	web := serveLedger(t)
	h := newHome(t).profile(`{upload_dirs: [.], approvals: {elicit: false}, network: {writes: ask, allow_private: [127.0.0.1], resolve: [other.test=127.0.0.1]}}`)
	v := h.mcp().prober(t)

	for _, c := range []struct{ button, kind, entry string }{
		{"#save", "/save$", "/save n=1"}, {"#sync", "/sync$", "/sync n=2"}, {"#order", "/order$", "/order item=lamp"}, {"#talk", "", "message hello"},
	} {
		v.open(web.URL)
		held, awaitReply := whileHeld(t, h, v, "browser_click", args{"target": c.button})
		wantIn(t, held.Kind, web.Host+c.kind)
		web.wantNew(t)
		if c.button == "#save" || c.button == "#order" {
			h.run("approvals", "show", held.ID, "--picture", "page.jpg").ok()
			must.Get(jpeg.Decode(strings.NewReader(string(must.Get(os.ReadFile(filepath.Join(h.Dir, "page.jpg")))))))
		}
		h.run("approvals", "allow", held.ID).ok()
		if clicked := awaitReply(); clicked.IsError || c.kind != "" && !strings.Contains(clicked.Text, "stored") {
			t.Errorf("%s did not wait for the site's answer: %s", c.button, clicked.Text)
		}
		if c.kind == "" {
			v.ok("browser_wait", args{"text": "heard"})
		}
		web.wantNew(t, c.entry)
	}

	// A query and telemetry need nobody, and the step tells of the second.
	v.open(web.URL)
	v.ok("browser_click", args{"target": "#read"})
	wantIn(t, v.ok("browser_click", args{"target": "#track"}), "/collect was not sent", "rule: telemetry", "network.ask_writes")
	web.wantNew(t, `/graphql {"query":"{ me }"}`)

	held, awaitReply := whileHeld(t, h, v, "browser_click", args{"target": "#order"})
	h.run("approvals", "deny", held.ID).ok()
	awaitReply().wantError(t, "the click", "denied", "POST "+web.URL+"/order was not sent")
	wantIn(t, v.ok("browser_snapshot", nil), "Upload")

	// Page JS has less time than the person takes.
	held, awaitReply = whileHeld(t, h, v, "browser_evaluate", args{"code": `(await fetch("/slow", {method: "PUT"})).text()`, "timeout_ms": 500})
	h.run("approvals", "allow", held.ID).ok()
	wantIn(t, awaitReply().Text, "stored")
	web.wantNew(t, "/slow")

	// Neither the end of a tab nor that of a session lets a write go.
	for tool, arguments := range map[string]args{"browser_tabs": {"action": "close", "snapshot": false}, "browser_close": {}} {
		v.open(web.URL)
		_, awaitReply = whileHeld(t, h, v, "browser_evaluate", args{"code": `await fetch("/kept", {method: "POST", keepalive: true})`})
		v.ok(tool, arguments)
		awaitReply()
		eventually(t, "the write is withdrawn", func() bool { return !strings.Contains(h.run("approvals", "--format", "json").ok(), "/kept") })
	}
	v.open(web.URL)
	web.wantNew(t)
}

func TestMetaWritesOnlyNarrows(t *testing.T) {
	t.Parallel()
	web := serveLedger(t)
	h := newHome(t).profile(`{network: {allow_private: [127.0.0.1], deny_writes: ["POST */sync"]}}`)
	a := h.mcp()
	clicking := func(writes, button string) string {
		return "export const meta = {writes: [" + writes + "]}; await page.goto('" + web.URL + "'); await page.click('" + button + "')"
	}
	a.ok("save_script", args{"name": "save", "code": clicking(`"POST `+web.Host+`/save$"`, "#save")})
	a.ok("run_script", args{"name": "save"})
	web.wantNew(t, "/save n=1")
	a.ok("save_script", args{"name": "none", "code": clicking("", "#save")})
	wantIn(t, failureOf(a.call("run_script", args{"name": "none"})), "rule: meta.writes", "POST "+web.Host+"/save$")
	wantIn(t, failureOf(a.call("run_code", args{"code": clicking(`"*"`, "#sync")})), "rule: network.deny_writes")
	a.fails("invalid", "save_script", args{"name": "bad", "code": clicking(`"post it"`, "#save")}, "meta.writes[0]")
	web.wantNew(t)
}

func TestMetaWritesHoldsWhatASessionHadStarted(t *testing.T) {
	t.Parallel()
	web := serveLedger(t)
	a := newHome(t).profile(`{network: {allow_private: [127.0.0.1]}}`).mcp()
	a.ok("browser_navigate", args{"url": web.URL + "/early"})
	a.ok("browser_wait", args{"text": "up up up"})
	ran := a.ok("run_code", args{"session": "default", "code": `export const meta = {writes: []};
		await expect(page.locator("#out")).toContainText("closed");
		const refusal = await page.click("#go").catch(e => e.message);
		await expect.poll(async () => page.workers().length === 0 || (await page.textContent("#out")).includes("worker")).toBe(true);
		return refusal`})
	wantIn(t, ran, "was not sent", "rule: meta.writes")
	web.wantNew(t)

	a.ok("browser_navigate", args{"url": web.URL})
	a.ok("browser_click", args{"target": "#save"})
	web.wantNew(t, "/save n=1")
}

func TestAPersonsChromeIsRefusedWhereWritesAreGuarded(t *testing.T) {
	t.Parallel()
	web := serveLedger(t)
	person := relaytest.Start(t, relaytest.Options{})
	for _, browser := range []string{"", ", personal: true"} {
		h := newHome(t).profile(`{browser: {attach: ` + person.URL + browser + `}, network: {writes: ask, allow_private: [127.0.0.1]}}`)
		h.mcp().fails("denied", "browser_navigate", args{"url": web.URL}, "a person's Chrome", "network.writes")
	}
	if asked := web.Requests(); len(asked) > 0 {
		t.Errorf("the site was asked for %q", asked)
	}
}
