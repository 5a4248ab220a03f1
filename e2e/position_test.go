package e2e

import (
	"testing"
)

func point(x, y float64) args { return args{"x": x, "y": y} }

func TestPositionsDragsAndScrolls(t *testing.T) {
	visit(t, "", visits{
		"a position in a target, in the viewport and in a frame": func(_ *testing.T, v *visitor) {
			v.open(`<body style="margin:0" onclick="say(event.target.id, event.offsetX, event.offsetY)">
				<iframe style="display:block;border:5px solid" srcdoc="<body style=margin:0><button style='width:99px;height:60px' onclick='parent.say(&quot;framed&quot;, event.x, event.y)'>In</button>"></iframe>
				<div style="width:300px;height:200px;overflow:auto"><div id=sheet style="width:5000px;height:5000px;border:9px solid"></div></div>
				<input type=password style="position:fixed;left:600px;top:0;height:40px">`)
			v.do("click", args{"target": "#sheet", "position": point(3000, 4000)}, "sheet 3000 4000", "at (3000, 4000)")
			v.do("click", args{"position": point(25, 35)}, "framed 20 30", `Clicked button "In"`)
			v.cannot("not_actionable", "click", args{"target": "input", "position": point(-50, 9), "timeout_ms": 50}, "has no point (-50, 9)")
			v.cannot("invalid", "hover", args{"position": point(9000, 5)}, "outside the viewport")
			v.cannot("denied", "click", args{"position": point(620, 20), "count": 2}, "protected")
			v.cannot("denied", "drag", args{"position": point(620, 20), "to_position": point(700, 300)}, "protected")
		},
		"a drag onto a target that is larger than the viewport": func(_ *testing.T, v *visitor) {
			v.open(`<div id=part style="user-select:none">Part</div><p id=fixed style="user-select:none">Fixed</p>
				<div style="width:400px;height:200px;overflow:auto"><div id=sheet style="width:9000px;height:9000px"></div></div><script>let held;
				part.onmousedown = () => held = true;
				onmouseup = e => { if (held) say("on", e.target.id, e.offsetX, e.offsetY); held = false }</script>`)
			v.do("drag", args{"target": "#part", "to": "#sheet"}, "on sheet 200 100")
			v.do("drag", args{"target": "#part", "to": "#sheet", "to_position": point(5000, 6000)}, "on sheet 5000 6000")
			v.cannot("not_actionable", "drag", args{"target": "#fixed", "to": "#sheet"}, "the page is as it was")
		},
		"a drag from a list that is filtered as the pointer arrives": func(_ *testing.T, v *visitor) {
			v.open(`<body style="user-select:none"><p id=axe>Axe<p id=saw>Saw<p id=awl>Awl<div id=shelf style="height:200px"></div><script>let held;
				onmousemove = () => axe.hidden = true;
				onmousedown = e => held = e.target.id;
				onmouseup = e => say(held, "on", e.target.id)</script>`)
			v.do("drag", args{"target": "#saw", "to": "#shelf"}, "saw on shelf")
		},
		"a drag from a list that is filtered after the press": func(_ *testing.T, v *visitor) {
			const list = `<style>p { height: 60px; margin: 0 }</style><body style="user-select:none"><p id=axe>Axe<p id=saw>Saw<p id=awl>Awl<div id=shelf style="height:200px"></div>`
			v.open(list + `<script>let held;
				onmousedown = () => axe.hidden = true;
				onmousemove = e => held ??= e.buttons ? e.target.id : undefined;
				onmouseup = e => e.target === shelf && say("carried", held)</script>`)
			v.do("drag", args{"target": "#saw", "to": "#shelf"}, "carried saw")
			v.open(list + `<script>saw.draggable = awl.draggable = true;
				onmousedown = () => { axe.hidden = true };
				ondragstart = e => e.dataTransfer.setData("text", e.target.id);
				ondragover = () => false;
				ondrop = e => say(e.dataTransfer.getData("text"), "on", e.target.id)</script>`)
			v.do("drag", args{"target": "#saw", "to": "#shelf"}, "saw on shelf")
			v.open(list + `<script>onmousedown = () => axe.hidden = true;
				onmouseup = e => { axe.hidden = false; if (e.target === shelf) say("folded for each drag") }</script>`)
			v.do("drag", args{"target": "#saw", "to": "#shelf"}, "folded for each drag")
		},
		"a drop that is refused": func(_ *testing.T, v *visitor) {
			v.open(`<div draggable=true>Saw</div><p>Shelf</p><canvas></canvas>`)
			v.cannot("not_actionable", "drag", args{"target": "text=Saw", "to": "text=Shelf"}, "the page is as it was")
			v.do("drag", args{"target": "canvas", "to": "canvas", "to_position": point(9, 9)}, "unless a canvas did")
			script := `await page.goto("` + v.URL + v.host(`<div draggable=true>Saw</div><p>Shelf</p>`) + `");
				await page.dragAndDrop("text=Saw", "text=Shelf", { force: true });
				return page.dragAndDrop("text=Saw", "text=Shelf").catch((error) => error.message)`
			wantIn(v.t, v.ok("run_code", args{"code": script}), "the page is as it was")
		},
		"a map": func(_ *testing.T, v *visitor) {
			v.widget("leaflet")
			v.do("click", args{"target": "#map", "position": point(400, 150)})
			v.holds("clicked", "[100,50]")
			v.do("drag", args{"target": "#map", "position": point(300, 200), "to": "#map", "to_position": point(180, 260)})
			v.holds("centre", "[120,60]")
		},
		"controls that show while their row is hovered": func(_ *testing.T, v *visitor) {
			v.open(`<style>#a button { display: none } #a:hover button { display: inline } #b span { position: relative; left: -9999em } #b:hover span { position: static }</style>
				<ul onclick="say('pressed', event.target.textContent)"><li id=a>Saw <button>Sell</button><li id=b>Axe <span><button>Lend</button></span>
				<li id=c onmouseenter="this.innerHTML = 'Awl <button>Mend</button>'">Awl<li>Adze <button id=never hidden>Never</button></ul>`)
			v.click("#a button", "pressed Sell")
			v.click("text=Lend", "pressed Lend")
			v.click(`#c >> role=button[name="Mend"]`, "pressed Mend")
			v.cannot("not_actionable", "click", args{"target": "#never", "timeout_ms": 100}, "not visible")
		},
		"lists that follow only the wheel": func(t *testing.T, v *visitor) {
			v.open(`<div id=list style="height:90px;overflow:hidden"></div><div id=drawn style="height:90px"></div><script>
				const rows = (from, count) => Array.from({length: count}, (_, i) => "<div style=height:30px>Row " + (from + i) + "</div>").join("");
				list.innerHTML = rows(0, 100);
				list.onwheel = e => { e.preventDefault(); list.scrollTop += e.deltaY };
				let first = 0;
				(drawn.onwheel = e => drawn.innerHTML = rows(first = Math.max(0, Math.min(37, first + Math.trunc(e.deltaY / 30))), 3))({deltaY: 0})</script>`)
			wantJSON(t, v.do("scroll", args{"target": "#list > :first-child", "by": 300}), `{"moved": true, "at_end": false, "grew": false}`)
			v.sees("document.querySelector('#list').scrollTop", "300")
			v.do("scroll", args{"target": "#list", "by": "end"}, `"moved":true,"at_end":true`)
			v.do("scroll", args{"target": "#list", "by": 100}, `"moved":false,"at_end":true`)
			v.do("scroll", args{"target": "#drawn", "by": 90}, `"moved":true,"at_end":false`)
			v.do("scroll", args{"target": "#drawn", "by": "end"}, `"moved":true,"at_end":true`)
			wantSeries(t, v.do("extract", args{"selector": "#drawn div", "fields": args{"n": args{"type": "number"}}, "scroll": true}), 40, `{"n":%d}`)
			v.open(`<div id=deaf style="height:90px;overflow:hidden"><p style="height:900px">Long</div>`)
			v.cannot("not_actionable", "scroll", args{"target": "#deaf", "by": 100}, "does not follow the wheel")
		},
		"a list that follows only the real wheel": func(_ *testing.T, v *visitor) {
			v.open(`<div id=list style="height:90px;overflow:hidden"><p style="height:900px">Long</div>
				<p style="height:5000px">
				<script>list.onwheel = e => { if (e.isTrusted) list.scrollTop += e.deltaY }</script>`)
			v.do("scroll", args{"target": "#list", "by": 300}, `"moved":true,"at_end":false`)
			v.sees("[document.querySelector('#list').scrollTop, scrollY]", "[300, 0]")
			v.do("scroll", args{"target": "#list", "by": "end"}, `"moved":true,"at_end":true`)
		},
		"sideways": func(_ *testing.T, v *visitor) {
			v.open(`<div id=a style="width:200px;overflow:auto"><p style="width:900px">A</div><div id=b dir=rtl style="width:200px;overflow:auto"><p style="width:900px">B</div>`)
			v.do("scroll", args{"target": "#a p", "by": 250, "sideways": true}, `"moved":true,"at_end":false`)
			v.do("scroll", args{"target": "#b", "by": "end", "sideways": true}, `"moved":true,"at_end":true`)
			v.sees("[...document.querySelectorAll('div')].map(box => box.scrollLeft)", "[250, -700]")
		},
	})
}

func TestInputOptionsOfAScript(t *testing.T) {
	t.Parallel()
	site := serve(t, pages{"/": `<body style="margin:0"><button style="border:10px solid;width:200px;height:100px">Go</button><input>
		<div id=cover hidden style="position:fixed;inset:0"></div><pre></pre><script>
		for (const type of ["keydown", "keyup", "click", "wheel", "touchstart"]) addEventListener(type, e => document.querySelector("pre").append(
			[type, e.code ?? e.target.localName, e.shiftKey ? "shift" : "", type == "click" && e.target.localName == "button" ? e.offsetX : ""].filter(Boolean).join(" ") + "\n"));
		let down; onmousedown = e => down = e.timeStamp; onmouseup = e => document.title = e.timeStamp - down >= 40</script>`})
	h := newHome(t).profile(`{extends: local}`)
	wantJSON(t, h.script(`await page.goto("`+site.URL+`");
		const button = page.locator("button");
		await button.click({ trial: true });
		await button.click({ position: { x: 5, y: 5 }, modifiers: ["Shift"], delay: 50, steps: 3 });
		const held = await page.title();
		await page.locator("input").pressSequentially("+é");
		await page.keyboard.down("Shift");
		await page.keyboard.press("KeyA");
		await page.mouse.wheel(0, 10);
		await expect(page.locator("pre")).toContainText("wheel");
		await page.keyboard.up("Shift");
		await button.tap({ position: { x: 50, y: 40 } });
		await expect(page.locator("pre")).toContainText("click button 50");
		await page.evaluate(() => { document.querySelector("#cover").hidden = false });
		await button.click({ force: true });
		return [held, await page.inputValue("input"), (await page.textContent("pre")).trim().split("\n")]`).ok(),
		`["true", "+éA", ["keydown ShiftLeft shift", "click button shift 5", "keyup ShiftLeft", "keydown Equal", "keyup Equal", "keydown ShiftLeft shift",
		"keydown KeyA shift", "keyup KeyA shift", "wheel button shift", "keyup ShiftLeft", "touchstart button", "click button 50", "click div"]]`)
}
