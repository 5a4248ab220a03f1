package e2e

import (
	"testing"
	"time"
)

func TestPointer(t *testing.T) {
	visit(t, "", visits{
		"buttons, counts and modifiers": func(_ *testing.T, v *visitor) {
			v.open(`<button id=b>Go</button><script>for (const type of ["click", "dblclick", "contextmenu", "auxclick"])
				b.addEventListener(type, e => { e.preventDefault(); say(type, e.button, e.isTrusted, e.shiftKey) })</script>`)
			v.click("#b", "click 0 true false")
			v.do("click", args{"target": "#b", "count": 2}, "dblclick 0")
			v.do("click", args{"target": "#b", "button": "middle"}, "auxclick 1")
			v.do("click", args{"target": "#b", "modifiers": []string{"Shift"}}, "click 0 true true")
			v.do("click", args{"target": "#b", "button": "right"}, "contextmenu 2")
			v.cannot("invalid", "click", args{"target": "#b", "button": "fourth"}, "left")
			v.cannot("invalid", "click", args{"target": "#b", "count": -1}, "count")
			v.cannot("invalid", "click", args{"target": "#b", "modifiers": []string{"a"}}, "modifier")
			v.cannot("invalid", "click", nil, "target")
		},
		"what is never ready": func(t *testing.T, v *visitor) {
			v.open(`<style>@keyframes m { to { left: 900px } }</style><body onclick="say('pressed')">
				<button id=covered>Buy</button><div id=consent style="position:fixed;inset:0 0 auto;height:60px"><p>We use cookies</p></div>
				<p style="margin-top:90px"><button id=off disabled>Off</button><button id=hidden hidden>Hidden</button>
				<p><button id=moving style="position:relative;left:0;animation:m 9s linear infinite">Moving</button>`)
			for target, cause := range map[string]string{"#covered": "We use cookies", "#off": "disabled", "#hidden": "not visible", "#moving": "moving"} {
				v.cannot("not_actionable", "click", args{"target": target, "timeout_ms": 50}, cause)
			}
			wantNotIn(t, v.do("snapshot", nil), "pressed")
		},
		"what is about to move": func(t *testing.T, v *visitor) {
			// The key keeps an animation pending for 20 frames, as a busy compositor does.
			v.open(`<div id=tray><button id=b onclick="say('pressed')">Go</button></div><script>
				const slide = new Animation(new KeyframeEffect(tray, {marginLeft: ["0", "900px"]}, {duration: 9000, iterations: Infinity}));
				function restart(frames) {
					slide.cancel();
					slide.play();
					if (frames > 0) requestAnimationFrame(() => restart(frames - 1));
				}
				onkeydown = () => { restart(20); say("begun") }</script>`)
			v.do("press", args{"keys": "a"}, "begun")
			v.cannot("not_actionable", "click", args{"target": "#b", "timeout_ms": 50}, "moving")
			wantNotIn(t, v.do("snapshot", nil), "pressed")
		},
		"what becomes ready": func(_ *testing.T, v *visitor) {
			v.open(`<div id=veil style="position:fixed;inset:0"></div><button id=b disabled hidden onclick="say('pressed')">Go</button>
				<script>[() => b.hidden = false, () => b.disabled = false, () => veil.remove()].forEach((step, i) => setTimeout(step, 150 + 100 * i))</script>`)
			v.click("#b", "pressed")
		},
		"what is hard to reach": func(_ *testing.T, v *visitor) {
			v.open(`<body onclick="say('hit', event.target.id)"><header style="position:fixed;inset:0 0 auto;height:500px"></header><div style="height:3000px"></div>
				<div style="height:50px;overflow:auto"><div style="height:900px"></div><button id=boxed>Boxed</button></div>
				<p style="width:90px">Some text <a id=wrapped href="javascript:">that wraps round</a></p>
				<svg width=20 height=20><circle id=dot cx=10 cy=10 r=9 /></svg><button id=turned style="transform:rotate(40deg) scale(.5)">Turned</button>
				<select size=2><option>A<option>B<option id=listed>C</select>
				<img usemap=#m width=50 height=50 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"><map name=m><area id=north href="javascript:" alt=North coords=0,0,50,10></map>`)
			for _, id := range []string{"boxed", "wrapped", "dot", "turned", "north", "listed"} {
				v.click("#"+id, "hit "+id)
			}
		},
		"a cover that the pointer brings up": func(t *testing.T, v *visitor) {
			v.open(`<button onmouseover="trap.hidden = false">Save</button><div id=trap hidden style="position:fixed;inset:0" onclick="say('sprung')">Offer</div>`)
			v.cannot("not_actionable", "click", args{"target": "button", "timeout_ms": 200}, "covered")
			wantNotIn(t, v.do("snapshot", nil), "sprung")
		},
		"a button that leaving a field moves or disables": func(_ *testing.T, v *visitor) {
			v.open(`<input onblur="hint.hidden = false"><p id=hint hidden style="height:60px">Looks good</p><div><button onclick="say('saved')">Save</button></div>`)
			v.fill("input", "a")
			v.click("button", "saved")
			v.open(`<input onblur="save.disabled = true"><button id=save>Save</button>`)
			v.fill("input", "a")
			v.cannot("not_actionable", "click", args{"target": "button", "timeout_ms": 50}, `button "Save"`)
		},
		"a button that scrolls away as it takes the focus": func(_ *testing.T, v *visitor) {
			v.open(`<div style="height:3000px;padding-top:300px"><button onfocus="scrollBy(0, 60)" onclick="say('saved')">Save</button></div>`)
			v.click("button", "saved")
		},
		"a press that was never sent": func(_ *testing.T, v *visitor) {
			v.open(`<iframe srcdoc="<button>Send</button><input>"></iframe><div style="position:fixed;inset:0" onclick="this.remove()">Accept</div>`)
			v.cannot("not_actionable", "click", args{"target": "iframe >> enter-frame >> button", "timeout_ms": 50}, "Accept")
			v.click("text=Accept")
			v.fill("iframe >> enter-frame >> input", "hello", `value="hello"`)
		},
		"a div with a handler, and menus that open on hover": func(_ *testing.T, v *visitor) {
			page := v.open(`<style>.menu a { display: none } .menu:hover a { display: block }</style>
				<div id=card>Card</div><div id=tip>Help</div><div class=menu>Account<a href=# onclick="say('signed out')">Sign out</a></div>
				<script>card.addEventListener("click", () => say("opened")); tip.addEventListener("mouseenter", () => say("a hint"))</script>`)
			v.click(v.ref(page, "Card"), "opened")
			v.do("hover", args{"target": v.ref(page, "Help")}, "a hint")
			v.click(v.ref(v.do("hover", args{"target": v.ref(page, "Account")}), `link "Sign out"`), "signed out")
		},
		"a click settles on what it started": func(_ *testing.T, v *visitor) {
			v.route("/api", 150*time.Millisecond, "answer")
			v.route("/next", 150*time.Millisecond, "<h1>Arrived</h1>")
			v.open(`<button id=chain onclick="fetch('/api?1').then(() => fetch('/api?2')).then(r => r.text()).then(say)">Chain</button>
				<button id=route onclick="history.pushState(0, '', '/routed')">Route</button><a href=/next>Next</a>`)
			v.click("#chain", "answer")
			v.click("#route", "/routed")
			v.click("a", "/next", "Arrived")
		},
		"a click settles on work that is done in slices": func(_ *testing.T, v *visitor) {
			v.open(`<button onclick="port2.postMessage(10)">Render</button><script>const {port1, port2} = new MessageChannel();
				port1.onmessage = ({data: left}) => {
					for (const end = performance.now() + 5; performance.now() < end;);
					if (left > 0) port2.postMessage(left - 1); else say("rendered");
				}</script>`)
			v.click("button", "rendered")
		},
		"drag and drop": func(_ *testing.T, v *visitor) {
			page := v.open(`<div draggable=true ondragstart="event.dataTransfer.setData('text', 'saw')">Saw</div><div style="height:2000px"></div>
				<div ondragover="event.preventDefault()" ondrop="say('dropped', event.dataTransfer.getData('text'))">Basket</div>`)
			v.do("drag", args{"target": v.ref(page, "Saw"), "to": v.ref(page, "Basket")}, "dropped saw")
			v.cannot("not_found", "drag", args{"target": "text=Basket", "to": "#none", "timeout_ms": 50}, "#none")
			v.cannot("invalid", "drag", args{"target": "text=Basket"}, "to")
		},
		"a drag that follows the mouse": func(_ *testing.T, v *visitor) {
			v.open(`<div id=knob style="position:absolute;user-select:none">Knob</div><div id=goal style="margin:200px;width:80px">Goal</div><script>
				let moves = -1;
				knob.onpointerdown = () => moves = 0;
				onpointermove = e => { if (moves >= 0 && e.buttons) { moves++; knob.style.left = e.x - 5 + "px"; knob.style.top = e.y - 5 + "px" } };
				onpointerup = e => say("over goal", document.elementsFromPoint(e.x, e.y).includes(goal), "in steps", moves > 2)</script>`)
			v.do("drag", args{"target": "#knob", "to": "#goal"}, "over goal true in steps true")
		},
		"scrolling": func(t *testing.T, v *visitor) {
			v.open(`<div id=box style="height:100px;overflow:auto"><div style="height:400px"></div></div><div style="height:5000px"></div><p id=last>Last`)
			wantJSON(t, v.do("scroll", args{"by": 500}), `{"moved": true, "at_end": false, "grew": false}`)
			v.do("scroll", args{"by": "-200"})
			v.sees("scrollY", "300")
			v.do("scroll", args{"by": "page"})
			v.sees("scrollY > 700 && scrollY <= 300 + innerHeight", "true")
			wantJSON(t, v.do("scroll", args{"by": "end"}), `{"moved": true, "at_end": true, "grew": false}`)
			v.do("scroll", args{"by": "top"})
			v.do("scroll", args{"target": "#box", "by": "end"}, `"at_end":true`)
			v.sees("[scrollY, document.querySelector('#box').scrollTop]", "[0, 300]")
			v.do("scroll", args{"target": "#last"})
			v.sees("scrollY > 4000", "true")
			v.cannot("invalid", "scroll", args{"by": "sideways"}, "sideways")
			v.open(`<script>document.documentElement.remove()</script>`)
			wantJSON(t, v.do("scroll", nil), `{"moved": false, "at_end": true, "grew": false}`)
		},
		"an endless list": func(t *testing.T, v *visitor) {
			v.route("/more", 50*time.Millisecond, "<div style='height:2000px'></div>")
			v.open(`<main id=feed style="position:fixed;inset:0;overflow:auto"><div style="height:2000px"></div><p id=foot>Foot</p></main><script>let left = 2;
				new IntersectionObserver(async ([e]) => e.isIntersecting && left-- > 0 && foot.insertAdjacentHTML("beforebegin", await (await fetch("/more")).text())).observe(foot)</script>`)
			for _, want := range []string{`{"moved": true, "at_end": false, "grew": true}`, `{"moved": true, "at_end": false, "grew": true}`, `{"moved": true, "at_end": true, "grew": false}`} {
				wantJSON(t, v.do("scroll", args{"by": "end"}), want)
			}
		},
	})
}
