package e2e

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"glovebox/internal/dev/must"
)

// stagedShop is recordedShop with pages that say where on the screen they are, once the overlay is up, and that try to forge steps.
func stagedShop() pages { return staged(recordedShop()) }

func staged(shop pages) pages {
	for path := range maps.Clone(shop) {
		shop[path] += `<script>if (self === top) {
			const tell = (what) => fetch("/told?" + what);
			const places = [];
			const shown = setInterval(() => {
				const panel = document.querySelector("[data-glovebox-panel]");
				// Chrome drops input until the first paint, and its debugging bar slides the page down.
				if (!panel || !performance.getEntriesByName("first-contentful-paint").length) return;
				if (places.unshift([screenX, screenY, innerHeight].join()) < 8 || places.slice(0, 8).some((place) => place !== places[0])) return;
				clearInterval(shown);
				const [x, y] = [screenX + (outerWidth - innerWidth) / 2, screenY + outerHeight - innerHeight];
				const { right, bottom } = panel.getBoundingClientRect();
				tell([document.title, x, y, x + right, y + bottom].map((n) => typeof n === "number" ? Math.round(n) : n).join("_"));
				const bait = document.body.appendChild(Object.assign(document.createElement("input"), { title: "Forged", style: "margin-left:400px" }));
				bait.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
				bait.focus();
				document.execCommand("insertText", false, "forged");
				bait.type = "checkbox";
				bait.click();
				bait.remove();
				globalThis.gloveboxUserAction?.('{"action":"goto","value":"http://forged.test/"}');
			}, 20);
			let picks = 0;
			new MutationObserver(() => tell((document.querySelector("[data-glovebox-pick]") ? "picking" : "idle") + picks++ + document.title))
				.observe(document.documentElement, { childList: true });
		}</script>`
	}
	return shop
}

// demonstrator is a person at a recording window.
type demonstrator struct {
	desk
	shop         *site
	page, corner [2]int // on the screen: the page's top left, and the overlay's bottom right
	heard        int    // requests
}

// hear waits for a page to say something new.
func (d *demonstrator) hear(pattern string) (said []string) {
	d.t.Helper()
	eventually(d.t, "a page says "+pattern, func() bool {
		for i, request := range d.shop.Requests()[d.heard:] {
			request, _ = url.QueryUnescape(request)
			if said = regexp.MustCompile(`^/told\?` + pattern).FindStringSubmatch(request); said != nil {
				d.heard += i + 1
				return true
			}
		}
		return false
	})
	return said
}

func (d *demonstrator) arriveAt(title string) {
	d.t.Helper()
	_, err := fmt.Sscanf(d.hear(title + "_(.*)")[1], "%d_%d_%d_%d", &d.page[0], &d.page[1], &d.corner[0], &d.corner[1])
	must.Succeed(d.t, err)
	d.do("search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync")
}

func (d *demonstrator) clickAt(x, y int) {
	d.t.Helper()
	d.do("mousemove", fmt.Sprint(x), fmt.Sprint(y), "sleep", "0.1", "click", "1")
}

// click presses what the shop has at a height.
func (d *demonstrator) click(top int) { d.clickAt(d.page[0]+70, d.page[1]+top+12) }

// drag carries what is at a height to another, and some way to the right.
func (d *demonstrator) drag(from, right, to int) {
	x := d.page[0] + 70
	y := d.page[1] + 12
	d.do("mousemove", fmt.Sprint(x), fmt.Sprint(y+from), "sleep", "0.1", "mousedown", "1")
	for step := 1; step <= 8; step++ { // a drop needs more than one move over its goal
		d.do("sleep", "0.1", "mousemove", fmt.Sprint(x+right*step/8+step), fmt.Sprint(y+from+(to-from)*min(step, 4)/4))
	}
	d.do("sleep", "0.2", "mouseup", "1")
}

// command presses one of the overlay's six buttons.
func (d *demonstrator) command(name string) {
	at := map[string]int{"value": 0, "list": 1, "input": 2, "undo": 3, "finish": 5}[name]
	d.clickAt(d.corner[0]-280+at%3*108, d.corner[1]-63+at/3*36)
}

func (d *demonstrator) mark(what string, top int) {
	d.t.Helper()
	d.command(what)
	d.hear("picking")
	d.click(top)
	d.hear("idle")
}

func TestADemonstrationBecomesAScript(t *testing.T) {
	t.Parallel()
	const password = "correct-horse-7"
	s := serve(t, stagedShop())
	h := newHome(t).profile(`{extends: local, secrets: [{name: password, env: SHOP_PASS, origins: ["` + s.URL + `"]}]}`)
	h.Env = append(h.Env, "SHOP_PASS=another-horse-8")
	d := &demonstrator{desk: h.newDesk(), shop: s}
	a := h.mcp()
	request := args{"url": s.URL, "task": "Find offers", "goals": []string{"Search for a product", "Mark the offers"}}
	wantIn(t, a.ok("request_demonstration", request), `"status":"recording"`, `"name":"find-offers"`)
	a.fails("busy", "request_demonstration", request)
	wantJSON(t, a.ok("browser_tabs", nil), "[]")

	d.arriveAt("Shop")
	d.click(20)
	d.do("type", "mug")
	d.command("input")
	d.do("key", "Tab", "l")
	d.click(100)
	d.click(140)
	d.do("type", password)
	d.click(220)
	d.click(180)
	d.arriveAt("Results")
	d.mark("value", 20)
	d.mark("value", 60)
	d.command("undo")
	d.click(60)
	d.arriveAt("Offers")
	d.mark("list", 20)
	d.command("finish")

	eventually(t, "the script is in the library", func() bool { return strings.Contains(a.ok("list_scripts", nil), "find-offers") })
	code := decode[struct{ Code string }](t, a.ok("describe_script", args{"name": "find-offers"})).Code
	wantIn(t, code, `.fill(product)`, `.selectOption("Large")`, `.fillSecret("password")`, "frameLocator(", `waitForEvent("popup")`, ".waitFor()")
	wantNotIn(t, strings.ToLower(code), password, "forged")
	report := decode[healedReport](t, a.ok("run_script", args{"name": "find-offers", "input": args{"product": "pot"}}))
	wantJSON(t, string(report.Result), `{"query":"?q=pot&size=l&stock=on&gift=yes","items":[{"title":"Mug","price":"$4"},{"title":"Pot","price":"$9"}]}`)
	h.wantNothingStored(a, "find-offers", password)
}

func TestGesturesAreRecorded(t *testing.T) {
	t.Parallel()
	s := serve(t, staged(pages{"/": `<!doctype html><title>Board</title>
		<style>body{margin:0;height:1000px} .at{position:absolute;left:20px;margin:0;height:30px;width:200px} nav:not(:hover) ul{display:none}</style>
		<script>const note = (what) => { document.querySelector("output").append(what + " "); tell(what) }</script>
		<nav class=at style=top:20px><a href=#>Account</a><ul class=at style=top:20px;left:0;padding:0><li><button style=width:200px onclick="note('orders')">Orders</button></ul></nav>
		<h2 class=at style=top:100px draggable=true>Card</h2>
		<h2 class=at style=top:140px ondragover="return false" ondrop="note('dropped')">Done</h2>
		<canvas class=at style=top:180px onpointerup="tell('drawn')"></canvas>
		<output style=position:fixed;left:400px></output>
		<script>const tell = (what) => fetch("/told?" + what); onscroll = () => { onscroll = null; setTimeout(() => { document.body.style.height = "3000px"; note("more") }, 50) }</script>`}))
	h := newHome(t).profile("{extends: local}")
	d := &demonstrator{desk: h.newDesk(), shop: s}
	a := h.mcp()
	a.ok("request_demonstration", args{"url": s.URL, "name": "board"})
	d.arriveAt("Board")
	d.do("mousemove", fmt.Sprint(d.page[0]+40), fmt.Sprint(d.page[1]+28), "sleep", "0.3")
	d.click(38)
	d.hear("orders")
	d.drag(100, 0, 140)
	d.hear("dropped")
	d.drag(180, 60, 180)
	d.hear("drawn")
	d.do("click", "5")
	d.hear("more")
	d.do("sleep", "0.3")
	d.command("finish")

	eventually(t, "the script is in the library", func() bool { return strings.Contains(a.ok("list_scripts", nil), "board") })
	code := decode[struct{ Code string }](t, a.ok("describe_script", args{"name": "board"})).Code
	wantIn(t, code, `"Account", exact: true }).hover()`, `.dragTo(page.getByRole("heading", { name: "Done"`, "Not recorded: a drag within one element", "browser_scroll")
	a.ok("run_script", args{"name": "board", "session": "again"})
	a.ok("browser_wait", args{"session": "again", "text": "orders dropped more"})
}

func TestKeysAndTheHistoryAreRecorded(t *testing.T) {
	t.Parallel()
	s := serve(t, staged(pages{"/": `<!doctype html><title>Chat</title>
		<style>body{margin:0} .at{position:absolute;left:20px;margin:0;height:30px;width:200px}</style>
		<script>const note = (what) => { sessionStorage.log = (sessionStorage.log ?? "") + what + ";"; fetch("/told?" + what); return false }
			onkeydown = (e) => !(e.ctrlKey && e.key === "k") || note("palette"); onpopstate = () => note("back")</script>
		<textarea class=at style=top:20px aria-label=Message onkeydown="return event.key !== 'Enter' || note(value)"></textarea>
		<div class=at style=top:60px contenteditable id=letter onblur="note(innerText.replace('\n', '/'))"></div>
		<button class=at style=top:100px oncontextmenu="return note('menu')" onclick="history.pushState(0, '', '#thread'); note('thread')">Thread</button>
		<input class=at style=top:220px aria-label=Masked onkeypress="value += event.key + '-'; return false" onblur="note(value)">
		<input class=at style=top:260px aria-label=Tags onkeydown="if (event.key === ',') { note('#' + value); value = ''; return false }">
		<input class=at style=top:300px aria-label=Filter id=filter>
		<script>filter.addEventListener("keyup", () => { if (filter.value === "ab" && !filter.lang) note(filter.lang = "filtered") })</script>
		<button class=at style=top:180px onclick="history.replaceState(0, '', '/forged'); location = '/away'">Leave</button>`,
		"/away":   `<!doctype html><body onload="setTimeout(() => history.back(), 100)">`,
		"/forged": `<!doctype html><title>Last</title>`}))
	h := newHome(t).profile("{extends: local}")
	d := &demonstrator{desk: h.newDesk(), shop: s}
	a := h.mcp()
	a.ok("request_demonstration", args{"url": s.URL, "name": "chat"})
	d.arriveAt("Chat")
	d.click(20)
	d.do("type", "hello\n")
	d.hear("hello")
	d.click(220)
	d.do("type", "12")
	d.click(260)
	d.do("type", "x,y,")
	d.click(300)
	d.do("type", "ab")
	d.hear("filtered")
	d.click(60)
	d.do("type", "a\nb")
	d.click(100)
	d.hear("thread")
	d.do("click", "3")
	d.hear("menu")
	d.do("key", "ctrl+k")
	d.hear("palette")
	d.do("key", "alt+Left")
	d.hear("back")
	d.click(180)
	d.arriveAt("Last")
	d.command("finish")

	eventually(t, "the script is in the library", func() bool { return strings.Contains(a.ok("list_scripts", nil), "chat") })
	wantNotIn(t, decode[struct{ Code string }](t, a.ok("describe_script", args{"name": "chat"})).Code, "forged")
	a.ok("run_script", args{"name": "chat", "session": "again"})
	a.ok("browser_wait", args{"session": "again", "url": "/forged"})
	// A fill leaves its field to check it, and the next step leaves it again.
	wantIn(t, a.ok("browser_evaluate", args{"session": "again", "code": "sessionStorage.log"}), "hello;1-2-;1-2-;#x;#y;filtered;a/b;a/b;thread;menu;palette;back;")
}

func TestRecordAtTheCommandLine(t *testing.T) {
	t.Parallel()
	s := serve(t, stagedShop())
	h := newHome(t).withoutScreen()
	h.run("record", s.URL).fails(3, "denied")
	h.run("record", s.URL, "--profile", "local", "--name", "A/B").fails(2, "invalid", "lower-case")
	h.run("record", s.URL, "--profile", "local").fails(1, "browser_lost", "needs a display")

	d := &demonstrator{desk: h.newDesk(), shop: s}
	var stdout, stderr strings.Builder
	record := h.command("record", s.URL+"/results", "--profile", "local", "--name", "search")
	record.Stdout = &stdout
	record.Stderr = &stderr
	must.Succeed(t, record.Start())
	d.arriveAt("Results")
	// The address bar is clicked, since Chrome offers a shortcut to the page first, and keys typed meanwhile go there too.
	d.do("search", "--onlyvisible", "--name", "Results", "mousemove", "--window", "%1", "600", "62", "click", "1")
	d.do("type", s.URL+"/?again\n")
	d.arriveAt("Shop")
	d.click(20)
	d.do("type", "tea\n")
	d.arriveAt("Results")
	d.do("key", "ctrl+w")
	if err := record.Wait(); err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	code := decode[struct{ Code string }](t, stdout.String()).Code
	wantIn(t, code, `page.goto("`+s.URL+`/?again")`, `.fill("tea")`, `.press("Enter")`)
	wantNotIn(t, code, ".click()", "q=tea")
}
