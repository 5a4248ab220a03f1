package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"glovebox/internal/trace/tracetest"
)

// unconfirmed requires a trace to prove nothing, and to give the reason.
func (v *visitor) unconfirmed(target, reason string) tracetest.Answer {
	v.t.Helper()
	answer := decode[tracetest.Answer](v.t, v.trace(args{"target": target, "min_confidence": 0}))
	wantIn(v.t, answer.Unconfirmed, reason)
	for _, source := range answer.Sources {
		if source.Confirmed || source.Confidence > 0.8 {
			v.t.Errorf("got %+v, want nothing above 0.8", source)
		}
	}
	return answer
}

func TestTraceByExperiment(t *testing.T) {
	visit(t, "permission: full", visits{
		"the site hears nothing, and the tab is as it was": func(t *testing.T, v *visitor) {
			v.tracedItem()
			v.route("/worker.js", 0, `fetch("/from-worker").then(() => postMessage(0))`, "Content-Type", "text/javascript")
			v.open(`<button>Buy</button><iframe name=sink></iframe><form method=post action=/order target=sink></form><script>
				document.querySelector("button").onclick = async () => {
					localStorage.bought = Number(localStorage.bought ?? 0) + 1;
					const {cents} = await (await fetch("/item", {method: "POST"})).json();
					document.cookie = "cents=" + cents;
					say("$" + cents / 100);
					if (cents === 1299) return;
					// Only a changed copy comes here, so no response is captured for any of these.
					navigator.sendBeacon("/beacon");
					fetch("/kept-alive", {keepalive: true});
					new Image().src = "/pixel";
					new WebSocket("ws://" + location.host + "/socket");
					new EventSource("/events");
					new Worker("/worker.js");
					new Worker(URL.createObjectURL(new Blob(["new WebSocket('ws://" + location.host + "/worker-socket'); fetch('" + origin + "/blob')"])));
					navigator.serviceWorker.register("/worker.js");
					document.head.insertAdjacentHTML("beforeend", "<link rel=prefetch href=/next><link rel=prerender href=/drawn><link rel=manifest href=/app>");
					document.head.append(Object.assign(document.createElement("script"), {type: "speculationrules", text: '{"prefetch":[{"urls":["/guessed"]}]}'}));
					new SharedWorker(URL.createObjectURL(new Blob(["fetch('" + origin + "/shared')"])));
					new (document.body.appendChild(document.createElement("iframe")).contentWindow.WebSocket)("ws://" + location.host + "/framed-socket");
					document.forms[0].submit();
					Object.assign(document.createElement("a"), {href: "/tab", target: "_blank"}).click();
				}</script>`)
			v.click("button", "$12.99")
			state := func() string {
				return v.do("evaluate", args{"code": `[document.body.innerHTML, localStorage.bought, document.cookie, history.length]`}) + v.do("tabs", nil)
			}
			asked := func() []string {
				return slices.DeleteFunc(v.Requests(), func(path string) bool { return strings.Contains(path, "favicon") })
			}
			before := state()
			heard := asked()
			v.trace(args{"target": "p"}, `"path":"$.cents"`, `"confirmed":true`)
			if after := state(); after != before || !slices.Equal(asked(), heard) {
				t.Errorf("the tab was %s\nand is %s\nThe site had %q, and now %q", before, after, heard, asked())
			}
		},
		"the clock and chance prove nothing": func(t *testing.T, v *visitor) {
			v.route("/item", 0, `{"name":"Desk lamp","stock":12}`)
			v.open(`<script>fetch("/item").then((r) => r.json()).then((i) => document.body.innerHTML =
				"<b>" + Math.random() + "</b><i>" + performance.now().toFixed(4) + Date.now() + "</i><u>" + i.name + "</u>")</script>`)
			v.unconfirmed("b", "shows something else when nothing is changed")
			v.unconfirmed("i", "shows something else when nothing is changed")
			v.trace(args{"target": "u"}, `"confirmed":true`)
		},
		"a copy that differs in a number from its data proves nothing": func(_ *testing.T, v *visitor) {
			v.route("/stock", 0, `{"rooms":[{"feet":4170,"beds":14},{"feet":5280,"beds":14}]}`)
			v.open(`<p></p><script>var pick; fetch("/stock").then((r) => r.json()).then((s) =>
				(pick = (i) => document.querySelector("p").textContent = s.rooms[i].beds + " beds in " + s.rooms[i].feet / 3)(0))</script>`, "1390")
			v.do("evaluate", args{"code": `pick(1)`})
			v.unconfirmed("p", "shows another number")
		},
		"words that a value may only pick from the code are not confirmed": func(_ *testing.T, v *visitor) {
			v.route("/me", 0, `{"shop":1}`)
			v.route("/shops.js", 0, `const shops = [["Harbour Street", "Open late"], ["Mill Lane", "Closed on Sundays"], ["Corn Market", "By appointment"], ["Old Quay", "Always open"]];
				fetch("/me").then((r) => r.json()).then(({shop}) => document.body.innerHTML = "<h1>" + (shops[shop] ?? shops[0]).join("</h1><p>"))`, "Content-Type", "text/javascript")
			v.open(`<script src=/shops.js></script>`, "Mill Lane")
			v.unconfirmed("h1", "may only choose what is shown")
		},
		"a page that cannot be repeated gives resemblance": func(t *testing.T, v *visitor) {
			v.tracedItem()
			v.open("")
			v.do("evaluate", args{"code": `fetch("/item").then((r) => r.json()).then((i) => say(i.name))`})
			if answer := v.unconfirmed("p", "did not appear"); len(answer.Sources) != 1 || answer.Sources[0].Path != "$.name" {
				t.Errorf("got %+v, want the value that looks like it", answer)
			}
		},
	})
}

func TestATracedWriteIsNotAskedAboutAgain(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	h := newHome(t).profile(`{extends: local, network: {writes: ask}}`)
	v := &visitor{agent: h.mcp("--tools", "all"), session: "asked", routes: routes, site: serve(t, routes)}
	v.route("/order", 0, `{"cents":1299}`)
	v.open(`<button onclick="fetch('/order', {method: 'POST', body: 'lamp'}).then((r) => r.json()).then((r) => say('$' + r.cents / 100))">Buy</button>`)
	awaitReply := v.begin("browser_click", v.with(args{"target": "button"}))
	h.run("approvals", "allow", h.awaitApproval()).ok()
	wantIn(t, awaitReply().Text, "$12.99")

	v.trace(args{"target": "p"}, `"path":"$.cents"`, `"confirmed":true`)
	wantJSON(t, h.run("approvals", "--format", "json").ok(), "[]")
	if orders := slices.DeleteFunc(v.Requests(), func(path string) bool { return path != "/order" }); len(orders) != 1 {
		t.Errorf("the site had %d orders, want 1", len(orders))
	}
}

func TestTraceLearnsNothingHidden(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	shop := serve(t, routes)
	h := newHome(t).profile(`{extends: local, network: {resolve: [harborcreditunion.test=127.0.0.1]}, secrets: [{name: word, env: WORD, origins: ["` + shop.URL + `"]}]}`)
	h.Env = append(h.Env, "WORD=open-sesame")
	v := &visitor{agent: h.mcp("--tools", "all"), session: "hidden", routes: routes, site: shop}
	bank := v.as("harborcreditunion.test")
	v.route("/me", 0, `{"pin":"4821","feed":"https://feeds.test/all?api_key=hu5h7x9Qz"}`)
	v.route("/balance", 0, `{"balance":7351.25}`, "Access-Control-Allow-Origin", "*")
	v.route("/frame", 0, `<script>parent.postMessage("Owes 6120", "*")</script>`)
	v.load(`<b id=pin></b><b id=balance></b><b id=framed></b><b id=strength></b><input id=guess>
		<input id=word type=password oninput="strength.textContent = 'Strength ' + this.value.length"><iframe src="` + bank + `/frame"></iframe><script>
		onmessage = (e) => framed.textContent = e.data;
		fetch("/me").then((r) => r.json()).then((me) => pin.textContent = "Check digit " + me.pin % 7);
		fetch("` + bank + `/balance").then((r) => r.json()).then((r) => balance.textContent = Math.round(r.balance / 1000) + " thousand")</script>`)
	v.do("wait", args{"text": "7 thousand"})

	for _, target := range []string{"#pin", "#balance", "#framed"} {
		text := v.trace(args{"target": target, "min_confidence": 0}, `"unconfirmed"`)
		wantNotIn(t, text, "4821", "$.pin", "7351", "creditunion")
	}
	answerTo := func(guess string) string {
		v.fill("#guess", guess)
		return v.trace(args{"target": "#guess", "min_confidence": 0})
	}
	wrong := answerTo("https://feeds.test/all?api_key=zz…")
	for _, right := range []string{"https://feeds.test/all?api_key=hu…", "4821", "7351.25"} {
		if got := answerTo(right); got != wrong {
			t.Errorf("the right guess %s gave %s\nand a wrong one %s", right, got, wrong)
		}
	}
	// A copy is not told what a protected field was given.
	v.do("fill", oneField("#word", "secret", "word"), "Strength 11")
	v.unconfirmed("#strength", "the page cannot be repeated")
}
