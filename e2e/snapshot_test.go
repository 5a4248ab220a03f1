package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// outlines pairs markup with its whole snapshot, in which every ref reads @e.
var outlines = []struct{ name, html, want string }{
	{"text", `<h2>Tools</h2><p>A <b>saw</b>,<br>a <s>£9</s>file</p>`, "heading \"Tools\" h2\nA saw,\na ~~£9~~ file"},
	{
		"hidden",
		`<p hidden>a</p><p style="visibility:hidden">b <span style="visibility:visible">shown</span></p><template>c</template>
		<details><summary>More</summary>d</details><dialog>e</dialog><input type=hidden value=f><div style="content-visibility:hidden">g</div>`,
		"shown\nbutton \"More\" @e collapsed",
	},
	{
		"names",
		`<label>Town <input value=Leeds></label><span id=n>Note</span><textarea aria-labelledby=n></textarea><input placeholder=Find type=search>
		<a href=/><img alt=Home></a><button title=Close></button><input type=submit><button aria-label=Basket>3</button>`,
		"textbox \"Town\" @e value=\"Leeds\"\nNote\ntextbox \"Note\" @e\nsearchbox \"Find\" @e\nlink \"Home\" @e\nbutton \"Close\" @e\nbutton \"Submit\" @e\nbutton \"Basket\" @e text=\"3\"",
	},
	{
		"names as Chrome computes them",
		`<style>.more::after { content: "+"; display: inline-block }</style><a href=/ style="text-transform:uppercase">Sign <b>in</b></a>
		<a href=/ class=more role=listitem><img role=presentation alt=Photo>Story</a>`,
		"link \"SIGN IN\" @e\nlink \"Story+\" @e",
	},
	{
		"states",
		`<input type=checkbox checked aria-label=A><button disabled>B</button><button aria-pressed=true aria-expanded=true>C</button>
		<input required readonly aria-label=D><select aria-label=E><option>x<option selected>y</select><div role=tab aria-selected=true>F</div>`,
		"checkbox \"A\" @e checked\nbutton \"B\" @e disabled\nbutton \"C\" @e expanded pressed\ntextbox \"D\" @e required readonly\n" +
			"combobox \"E\" @e value=\"y\" options=[\"x\",\"y\"]\ntab \"F\" @e selected",
	},
	{
		"table",
		`<table><tr><th>Item<th>Price<th><tr><td>Saw<td><td><button>Buy</button></table>`,
		"table\n | Item | Price |\n | Saw | | button \"Buy\" @e",
	},
	{"lists", `<nav aria-label=Site><ul><li>One<ul><li><a href=/>Two</a></ul></ul></nav>`, "navigation \"Site\"\n -One\n  -link \"Two\" @e"},
	{
		"handlers",
		`<div id=a>Listener</div><div onclick="">Attribute</div><span style="cursor:pointer">Pointer</span><div>Plain</div><script>a.addEventListener("click", () => {})</script>`,
		"clickable \"Listener\" @e\nclickable \"Attribute\" @e\nclickable \"Pointer\" @e\nPlain",
	},
	{
		"slots",
		`<div><template shadowrootmode=open>Before <slot name=a></slot> <slot name=b>spare</slot></template><b slot=a>given</b><b>unused</b></div>`,
		"Before given spare",
	},
	{
		"pictures to click",
		`<div onclick=""><img alt=Star> 2</div><a href=/><noscript><img src=x></noscript></a>`,
		"clickable \"Star 2\" @e\nlink @e",
	},
	{"list box", `<select multiple aria-label=Size><option>S<option selected>L</select>`, "listbox \"Size\" @e\n option \"S\" @e\n option \"L\" @e selected"},
	{"marks in page text", "<p>a\x011\x02 b\x03x\x02</p>", "a 1 b x"},
	{
		"form fields that shadow the form's properties",
		`<form><input name=matches><input name=firstChild><input name=getAttribute><input name=localName><input name=parentNode></form><p>End`,
		strings.Repeat("textbox @e\n", 5) + "End",
	},
	{
		"image map",
		`<img usemap=#m alt=Map width=50 height=50 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"><map name=m><area href=/n alt=North coords=0,0,50,20></map>`,
		"img \"Map\"\nlink \"North\" @e",
	},
	{"lines of code", "<pre>\n\nif a:\n  <b>b</b>(1,  2) \n\n\tc()\n\n</pre>End", "if a:\n  b(1,  2)\n\n\tc()\nEnd"},
	{"spaces in a value", "<textarea>a\n    b  c</textarea>", `textbox @e value="a\n    b  c"`},
	{
		"no notation in names",
		`<div role=button aria-label=Add><span onclick=0 style="display:inline-block;width:9px;height:9px"></span></div>
		<div role=button aria-label=Kernel><b onclick=0>Python</b><img alt=busy></div><div onclick=0><h2>Status</h2><s>£9</s></div>
		<h3><img alt=New> Saw</h3><div onclick=0><div role=toolbar aria-label=Top>Tools</div></div><h4 onclick=0>Fold</h4>`,
		"button \"Add\" @e\nbutton \"Kernel\" @e text=\"Python busy\"\nclickable \"Status ~~£9~~\" @e\nheading \"New Saw\" h3\nclickable \"Tools\" @e\nh4 clickable \"Fold\" @e",
	},
	{
		"columns of cells that react",
		`<table><tr><th aria-sort=descending>Id<th aria-sort=none>Name<tr><td onclick=0>1<td contenteditable>Saw
		<tr onclick=0><td>2<td>File<tr><td onclick=0>3 <button>Copy</button><td role=button>Rasp</table>`,
		"table\n | Id sort=descending | Name\n | clickable \"1\" @e | textbox @e value=\"Saw\"\n clickable @e | 2 | File\n" +
			" | clickable @e 3 button \"Copy\" @e | button \"Rasp\" @e",
	},
	{
		"icons",
		`<style>.i-bin::before, .i-pen::before { content: "\f1f8" } i { display: inline-block; width: 9px; height: 9px }</style>
		<a href=/><i title="Pick a day"></i></a><button id=remove><i class="iconic-font i-bin"></i></button><button><i class="iconic-font i-pen"></i> Edit</button>
		<button title=Undo>&#xe001;</button><button id=b1234><svg><use href="/all.svg?key=k#zoom-in"/></svg></button><p>&#xe002;</p>`,
		"link \"Pick a day\" @e\nbutton @e hint=\"remove i-bin\"\nbutton \"Edit\" @e\nbutton \"Undo\" @e\nbutton @e hint=\"zoom-in\"",
	},
	{"editable with another role", `<p role=document contenteditable aria-label=Block>Some text</p>`, `document "Block" @e value="Some text" editable`},
	{
		"wrappers",
		`<style>li:hover ul { display: block } ul ul { display: none } a { display: block }</style>
		<ul><li><a href=/>Shop</a><ul><li>Saws</ul><li>Help<ul><li>Ask</ul><li style=height:9px></ul>
		<div onclick=0><a href=/>Whole</a></div><div onclick=0><input type=checkbox aria-label=Corner></div><div onclick=0>Card <button>Buy</button></div>`,
		"-link \"Shop\" @e\nclickable \"Help\" @e\nlink \"Whole\" @e\nclickable @e\n checkbox \"Corner\" @e\nclickable @e\n Card\n button \"Buy\" @e",
	},
	{
		"shapes",
		`<svg><g><rect onclick=0 width=90 height=30 /><text x=5 y=20>Start</text><rect class=port onclick=0 x=90 width=5 height=5 /></g></svg>`,
		"clickable \"Start\" @e\nStart\nclickable @e hint=\"port\"",
	},
	{"fallback content", `<video>No video</video><object>Shown instead</object>`, "video\nShown instead"},
}

// outlineIn is a reply without its head, and with each ref as @e.
func outlineIn(reply string) string {
	return anyRef.ReplaceAllString(regexp.MustCompile(`(?s)^.*?Page: [^\n]*\n?`).ReplaceAllString(reply, ""), "@e")
}

func TestSnapshots(t *testing.T) {
	visit(t, "", visits{
		"outlines": func(t *testing.T, v *visitor) {
			for _, c := range outlines {
				if got := outlineIn(v.open(c.html)); got != c.want {
					t.Errorf("%s: got\n%s\nwant\n%s", c.name, got, c.want)
				}
			}
		},
		"text that only styles or a custom control show": func(t *testing.T, v *visitor) {
			page := v.open(`<style>.gone::before { content: "Sold out: " } .was { text-decoration: line-through } .tip::after { content: attr(title); opacity: 0 }</style>
				<p class=gone>Saw</p><p class=tip title=Unseen><span class=was>£12</span> £9<sup>99</sup></p><div role=combobox>Red</div>`,
				"Sold out: Saw", "~~£12~~ £9^99", `text="Red"`)
			wantNotIn(t, page, "Unseen")
		},
		"scope and find": func(t *testing.T, v *visitor) {
			v.open(`<title>Shop</title><p>Intro</p><ul id=tools><li><h3>Saw</h3><button>Buy</button><li><h3>File</h3><button>Rent</button></ul>`, `"Shop"`)
			wantNotIn(t, v.do("snapshot", args{"target": "#tools"}, "Saw", "File"), "Intro")
			wantNotIn(t, v.do("snapshot", args{"find": "SAW"}, `button "Buy" @e`), "Rent", "Intro")
			v.do("snapshot", args{"find": "hammer"}, `"hammer": 0`)
			v.cannot("not_found", "snapshot", args{"target": "#none", "timeout_ms": 50}, "#none")
			v.cannot("invalid", "snapshot", args{"target": "p["}, "p[")
			v.cannot("not_found", "snapshot", args{"cursor": "c9-9"}, "c9-9")
		},
		"addresses of links": func(t *testing.T, v *visitor) {
			frame := v.host(`<a href=/inner>Inner</a>`)
			plain := v.open(strings.Repeat("<p>Filler", 20) + `<a href="/saw?size=2#top">Saw</a><a href=http://other.test/>Other</a><a href=javascript:0>Run</a>
				<a href=#>Menu</a><button>Idle</button><iframe src=` + frame + `></iframe>`)
			wantNotIn(t, plain, "url=")
			wantIn(t, outlineIn(v.do("snapshot", args{"links": true})),
				`"Saw" @e url="/saw?size=2#top"`, `"Other" @e url="http://other.test/"`, "\"Run\" @e\n", "\"Menu\" @e\n", `url="`+v.URL+`/inner"`)
			v.do("snapshot", args{"links": true, "find": "other.test"}, `link "Other"`)
			v.click("text=Idle", "Nothing changed")
		},
		"closed roots in some of several frames": func(_ *testing.T, v *visitor) {
			const closed = `<iframe srcdoc="<div><template shadowrootmode=closed><b>%s</b></template></div>"></iframe>`
			v.open(fmt.Sprintf(closed+`<iframe srcdoc="<p>Plain</p>"></iframe>`+closed+
				`<button onclick="frames[1].document.querySelector('p').attachShadow({mode: 'closed'}).innerHTML = '<b>Later</b>'">Add</button>`, "First", "Third"))
			v.do("snapshot", nil, "First", "Plain", "Third")
			v.click("text=Add", "Later")
		},
		"controls that come to a frame while those around it are read": func(t *testing.T, v *visitor) {
			inner := v.host(`<script>top.onmessage = () => add(60);
				function add(left) {
					document.body.insertAdjacentHTML("beforeend", "<button onclick=0>New</button>");
					if (left > 1) setTimeout(add, 0, left - 1); else say("Done");
				}</script>`)
			outer := v.host(`<div id=card>Card</div><script>card.addEventListener("click", () => {})</script><iframe src=` + v.host(`<iframe src=`+inner+`></iframe>`) + `></iframe>`)
			v.do("navigate", args{"url": v.URL + outer, "wait_until": "load"}, `clickable "Card"`)
			v.do("evaluate", args{"code": "void postMessage(0)"})
			page := ""
			eventually(t, "all have come", func() bool { page = v.do("snapshot", nil); return strings.Contains(page, "Done") })
			if got := strings.Count(page, `button "New"`); got != 60 {
				t.Errorf("got %d buttons, want 60", got)
			}
		},
		"a closed root that holds only text": func(_ *testing.T, v *visitor) {
			v.open(`<p>Total: <span id=total></span><!-- note --></p><script>total.attachShadow({mode: "closed"}).append("£12")</script>`)
			v.do("snapshot", nil, "Total: £12")
		},
		"changes": func(t *testing.T, v *visitor) {
			v.open(strings.Repeat("<p>Unchanged", 20) + `<p id=n>Count 0</p><button onclick="n.textContent='Count 1'">Add</button><button>Idle</button>`)
			wantNotIn(t, v.click("text=Add", "- Count 0\n+ Count 1"), "Unchanged")
			v.click("text=Idle", "Nothing changed")
			wantNotIn(t, v.do("click", args{"target": "text=Idle", "snapshot": false}, "Clicked"), "changed")
		},
		"a late change to a style alone": func(_ *testing.T, v *visitor) {
			v.open(strings.Repeat("<p>Unchanged", 20) + `<p id=menu hidden>Menu</p><button onclick="setTimeout(() => menu.hidden = false, 200)">Open</button>`)
			v.click("text=Open", "+ Menu")
		},
		"5,000 rows": func(t *testing.T, v *visitor) {
			var rows strings.Builder
			for n := range 5000 {
				fmt.Fprintf(&rows, "<tr><td>Item %d.<td><button onclick=\"say('bought', %[1]d)\">Buy</button>", n)
			}
			whole := v.readAll("snapshot", v.open("<table><tr><th>Name<th>Order"+rows.String()+"</table>", "bytes are left"))
			numbers := regexp.MustCompile(`\| Item (\d+)\. \| button "Buy" @e`).FindAllStringSubmatch(whole, -1)
			if len(numbers) != 5000 {
				t.Fatalf("got %d rows, want 5000", len(numbers))
			}
			for n, number := range numbers {
				if number[1] != fmt.Sprint(n) {
					t.Fatalf("row %d is item %s", n, number[1])
				}
			}
			wantIn(t, whole, "Item 4999.")
			v.click(v.ref(v.do("snapshot", args{"find": "Item 4321."}, "Name | Order"), "| Item 4321."), "+ bought 4321")
			if items := strings.Count(v.readAll("read", v.do("read", nil)), "Item "); items != 5000 {
				t.Errorf("read %d items, want 5000", items)
			}
		},
		"deep nesting": func(_ *testing.T, v *visitor) {
			v.open(`<script>let at = document.body;
				for (let n = 0; n < 500; n++) { // as deep as the parser nests
					at = at.appendChild(document.createElement("span"));
					if (n % 10 == 0) at.addEventListener("click", () => {});
				}
				at.innerHTML = "<button onclick='say(`+"`deep`"+`)'>Bottom</button>"</script>`, `button "Bottom"`)
			v.click("text=Bottom", "deep")
		},
		"read and extract": func(t *testing.T, v *visitor) {
			v.open(`<h1>Tools</h1><p hidden>Unseen</p><ul><li><a href=/saw>Saw</a> <i>£9.50</i></ul><div><template shadowrootmode=closed><p>Inner</p></template></div>`)
			wantNotIn(t, v.do("read", nil, "# Tools", "[Saw]("+v.URL+"/saw)", "Inner"), "Unseen")
			wantNotIn(t, v.do("read", args{"format": "text", "target": "ul"}, "Saw £9.50"), "Tools")
			v.do("read", args{"format": "html", "target": "i"}, "<i>£9.50</i>")
			wantJSON(t, v.do("extract", args{"selector": "li", "fields": args{"link": "a@href", "price": args{"css": "i", "type": "number"}}}),
				`[{"link": "`+v.URL+`/saw", "price": 9.5}]`)
			v.cannot("invalid", "read", args{"format": "pdf"}, "markdown")
		},
		"a property that isolation hides": func(_ *testing.T, v *visitor) {
			v.open(`<div id=box></div><input><script>box.Editor = {text: "a"}</script>`)
			for _, code := range []string{`(box) => box.Editor.text`, `(box) => box.Editor`, `(box) => box["Editor"]?.text`, `(box) => typeof box.Editor`} {
				v.cannot("denied", "evaluate", args{"target": "#box", "code": code}, "isolated world", "property Editor")
			}
			v.sees(`document.querySelector("#box").Other`, "null")
			v.sees(`document.querySelector("#box").value`, "null")
			v.cannot("script_error", "evaluate", args{"code": `document.querySelector("#box").Other.text`}, "TypeError")
		},
		"other kinds of document": func(_ *testing.T, v *visitor) {
			for i, c := range []struct{ kind, body, want string }{
				{"text/plain", "first <b>\nsecond", "first <b>\nsecond"},
				{"application/json", `{"price": 9}`, `"price": 9`},
				{"application/xml", `<stock><item id="1">Saw</item></stock>`, "Saw"},
				{"application/xhtml+xml", `<html xmlns="http://www.w3.org/1999/xhtml"><body><p>Strict</p></body></html>`, "Strict"},
				{"image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg"><a href="/"><text y="20">Drawn</text></a></svg>`, "Drawn"},
				{"image/gif", "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;", ""},
			} {
				path := fmt.Sprint("/document", i)
				v.route(path, 0, c.body, "Content-Type", c.kind)
				wantNotIn(v.t, v.do("navigate", args{"url": v.URL + path}, c.want), "No snapshot")
				v.do("read", args{"format": "text"}, c.want)
				v.do("screenshot", args{"labels": true})
				v.do("scroll", nil)
				v.sees("document.contentType", `"`+c.kind+`"`)
			}
		},
		"a strict content security policy": func(_ *testing.T, v *visitor) {
			for i, policy := range []string{"default-src 'none'; require-trusted-types-for 'script'", "sandbox"} {
				path := fmt.Sprint("/strict", i)
				v.route(path, 0, `<input aria-label=Name><details><summary>More</summary>Opened</details>`, "Content-Security-Policy", policy)
				v.do("navigate", args{"url": v.URL + path}, `textbox "Name"`)
				v.fill("input", "Ada", `value="Ada"`)
				v.click("summary", "Opened")
				v.do("hover", args{"target": "input"})
				v.sees("document.querySelector('input').value", `"Ada"`)
				v.do("screenshot", args{"labels": true})
			}
		},
	})
}

func TestRefs(t *testing.T) {
	const brief = 100 // ms, for what is never going to be ready
	visit(t, "", visits{
		"outlive an insertion": func(_ *testing.T, v *visitor) {
			old := v.ref(v.open(`<button onclick="this.insertAdjacentHTML('beforebegin', '<button>New</button>')">Insert</button>
				<button onclick="say('saved')">Save</button>`), `"Save"`)
			v.click("text=Insert")
			v.do("snapshot", nil, `button "New"`, `button "Save" `+old)
			v.click(old, "saved")
		},
		"end with their page": func(t *testing.T, v *visitor) {
			old := v.ref(v.open(`<button>Save</button>`), "Save")
			wantNotIn(t, v.do("navigate", args{"go": "reload"}, "Save"), old)
			v.cannot("stale_ref", "click", args{"target": old}, old)
			v.cannot("not_found", "click", args{"target": "@e999"}, "@e999")
			gone := v.ref(v.open(`<button onclick="this.remove()">Once</button>`), "Once")
			v.click(gone)
			v.cannot("stale_ref", "click", args{"target": gone}, "Once")
		},
		"never follow a reused row": func(t *testing.T, v *visitor) {
			for _, row := range []string{
				`<li><button onclick="say('hit')"><b>%s</b></button></li>`,
				`<li><b>%s</b> <button onclick="say('hit')">Delete</button></li>`,
				`<div class=row><b>%s</b><div><button onclick="say('hit')">Delete</button></div></div>`,
				`<div><b>%s</b><label><input type=checkbox onclick="say('hit')">Done</label></div>`,
			} {
				old := v.ref(v.open("<ul>"+fmt.Sprintf(row+row, "Ada", "Bob")+`</ul>
					<a href=# onclick="const [a, b] = document.querySelectorAll('b'); [a.textContent, b.textContent] = [b.textContent, a.textContent]">Sort</a>`), "Ada")
				v.click("text=Sort")
				v.cannot("stale_ref", "click", args{"target": old}, "Bob")
				wantNotIn(t, v.do("snapshot", nil), "hit")
			}
		},
		"outlive a change of state in their row": func(_ *testing.T, v *visitor) {
			const row = `<div class=row>%s <input type=range value=40 oninput="this.nextSibling.textContent = this.value; this.parentNode.className += ' set'"><b>40</b></div>`
			bass := v.ref(v.open(fmt.Sprintf(row+row, "Bass", "Treble")), "slider")
			v.fill(bass, "70")
			v.fill(bass, "15", bass+` value="15"`)
			v.do("evaluate", args{"code": `void (document.querySelector(".row").firstChild.data = "Echo")`})
			v.cannot("stale_ref", "click", args{"target": bass}, `was in the row "Bass 40"`, `in "Echo15"`)
		},
		"stay with a real slider": func(_ *testing.T, v *visitor) {
			volume := v.ref(v.widget("antd"), "slider")
			for range 3 {
				v.do("press", args{"target": volume, "keys": "ArrowRight"})
			}
			v.holds("volume", "15")
		},
		"follow a button that relabels itself": func(_ *testing.T, v *visitor) {
			play := v.ref(v.open(`<button onclick="this.textContent = this.textContent == 'Play' ? 'Pause' : 'Play'">Play</button>`), "Play")
			v.click(play, `"Pause" `+play)
			v.click(play, `"Play" `+play)
		},
		"several matches": func(_ *testing.T, v *visitor) {
			v.open(`<button onclick="say(1)">Red</button><button onclick="say('second')">Green</button><button>Blue</button><button hidden>Grey</button>
				<a hidden href=#>Menu</a><a href=# onclick="say('visible one')">Menu</a>`)
			v.click(v.ref(v.cannot("ambiguous", "click", args{"target": "button"}, `"Red" @e`, `"Blue" @e`), `"Green"`), "second")
			v.click("text=Menu", "visible one")
		},
		"every kind of target": func(_ *testing.T, v *visitor) {
			v.open(`<button>Save all</button><p><button id=s data-testid=save title=Keep>Save</button></p>`)
			for _, target := range []string{
				"#s", "p > button", "//p/button", "xpath=//p/button", `text="Save"`, "text=/^save$/i", `role=button[name="Save"]`,
				"testid=save", "title=Keep", "p >> text=Save", "button >> nth=1", `p:has-text("save") button`, "button:text-is('Save')",
			} {
				v.click(target, `Clicked button "Save" @e`)
			}
			v.open(`<button style="text-transform:uppercase">Save</button>`)
			v.click(`role=button[name="Save"]`)
			v.click(`role=button[name="SAVE"]`)
			for _, target := range []string{"", "##", "//p[", "colour=red", "role=button[", "text=/(/", "p >>"} {
				v.cannot("invalid", "click", args{"target": target})
			}
			v.cannot("too_large", "click", args{"target": strings.Repeat("p ", 5000)})
			v.cannot("not_found", "click", args{"target": "text=Cancel", "timeout_ms": brief}, "Cancel")
		},
	})
}
