package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"glovebox/internal/base/plainjson"
)

// quoted is a text as JSON.
func quoted(text string) string { return string(plainjson.Must(text)) }

// reads requires browser_read to give exactly a text.
func (v *visitor) reads(target, want string) {
	v.t.Helper()
	if got := v.do("read", args{"target": target}); got != want {
		v.t.Errorf("reading %s: got %.300q, want %.300q", target, got, want)
	}
}

// editCode reads and replaces the text of a widget's editors, which hold the program of widgets/host.js.
func editCode(widget string, ids ...string) func(*testing.T, *visitor) {
	return func(_ *testing.T, v *visitor) {
		var functions []string
		for i := range 100 {
			functions = append(functions, fmt.Sprintf("def f%d():\n    return [%d]\n", i, i))
		}
		if shown := v.widget(widget, "code-editor"); regexp.MustCompile(`(?m)^\W*[1-3]$`).MatchString(shown) {
			v.t.Errorf("the snapshot has line numbers: %.600s", shown)
		}
		for _, id := range ids {
			v.reads("#"+id, strings.Join(functions, "\n"))
			for _, code := range []string{strings.Repeat("  if (a[\"é\"]):\n\tb = {\n\n\n  'c':  1 \n", 60), "", "x = ("} {
				v.fill("#"+id, code)
				v.holds(id, quoted(code))
				v.reads("#"+id, code)
			}
			v.do("type", args{"text": "12", "target": "#" + id})
			v.holds(id, `"x = (12"`)
		}
		wantIn(v.t, v.do("read", args{"target": "body", "format": "text"}), "x = (12")
	}
}

func TestEditors(t *testing.T) {
	visit(t, "", visits{
		"CodeMirror 5": editCode("codemirror5", "editor", "editable"),
		"CodeMirror 6": editCode("codemirror6", "editor"),
		"Monaco":       editCode("monaco", "editor", "textarea"),
		"Tiptap": func(_ *testing.T, v *visitor) {
			v.widget("tiptap")
			v.do("type", args{"target": "#editor", "select": "quick brown"}, `Selected "quick brown"`)
			v.do("press", args{"keys": "ControlOrMeta+b"})
			v.holds("editor", `"<h2>Notes</h2><p>The <strong>quick <em>brown</em></strong> fox</p>"`)
			v.do("type", args{"select": "fox", "text": "dog"})
			wantIn(v.t, v.do("read", args{"target": "#editor"}), "## Notes", "dog")
			v.cannot("not_found", "type", args{"select": "fox"}, "fox")
			v.cannot("ambiguous", "type", args{"select": "o"}, "3 times")
			v.fill("#editor", "")
			v.fill("#editor", "One\nTwo")
			v.holds("editor", `"<p>One</p><p>Two</p>"`)
		},
		"content that the page cannot read once it is replaced": func(_ *testing.T, v *visitor) {
			v.open(`<div id=code contenteditable><div><i contenteditable=false>1</i><span>first</span></div></div>
				<div id=stubborn contenteditable oninput="this.textContent = 'mine'">mine</div>`)
			v.cannot("not_actionable", "fill", filling("#code", "new"), "cannot be edited")
			v.fill("#code span", "second", "1second")
			v.cannot("not_actionable", "fill", filling("#stubborn", "yours"), `holds "mine"`)
		},
		"a protected editor": func(t *testing.T, v *visitor) {
			v.open(`<div id=box style="position: relative; height: 50px"><textarea aria-label=Password style="position: absolute; opacity: 0">hunter22</textarea></div>
				<div id=pin contenteditable aria-label=Password style="font-family: monospace">opensesame</div><textarea id=open>visible</textarea>`)
			for _, target := range []string{"#box", "#pin"} {
				v.cannot("denied", "fill", filling(target, "x"), "protected")
				v.cannot("denied", "read", args{"target": target}, "protected")
				v.cannot("denied", "type", args{"target": target, "select": "e"}, "protected")
			}
			v.click("#pin")
			v.cannot("denied", "type", args{"text": "x"}, "protected")
			whole := v.do("read", args{"target": "body"}, "visible")
			wantNotIn(t, whole, "hunter22", "opensesame")
		},
		"a part of a protected editor": func(t *testing.T, v *visitor) {
			v.open(`<div contenteditable aria-label=Password><b>open</b><i>sesame</i></div>`)
			for _, operation := range []string{"read", "snapshot"} {
				wantNotIn(t, v.try(operation, args{"target": "i"}).Text, "sesame")
			}
			v.cannot("denied", "fill", filling("i", "x"), "protected")
			v.cannot("denied", "type", args{"target": "i", "select": "s"}, "protected")
		},
		"a terminal": func(_ *testing.T, v *visitor) {
			v.open(`<div id=shell style="position: relative; height: 50px"><div aria-hidden=true>$ ls<br>notes.txt</div>
				<textarea style="position: absolute; opacity: 0" onkeydown="return false"></textarea></div>`)
			v.reads("#shell", "$ ls\nnotes.txt")
		},
		"white space": func(_ *testing.T, v *visitor) {
			const code = "if a:\n    b  = 1\n\nc"
			v.open(`<textarea></textarea><div id=lines style="white-space: pre"><div>if x:</div><div>    y</div><div><br></div><div>z</div></div>`)
			v.fill("textarea", "  "+code)
			v.reads("textarea", "  "+code)
			for _, format := range []string{"text", "markdown"} {
				v.do("read", args{"format": format}, code, "if x:\n    y\n\nz")
			}
			v.do("snapshot", nil, quoted("  "+code))
		},
	})
}

func TestDropDownsAndSliders(t *testing.T) {
	visit(t, "", visits{
		"Ant Design": func(_ *testing.T, v *visitor) {
			v.widget("antd")
			for _, c := range []struct{ name, value, want string }{
				{"item", "Item 150", "150"}, {"item", "Item 1", "1"}, {"searched", "Item 19", "19"},
				{"colours", "Green, Blue", "[1,3]"}, {"colours", "Dark green", "[2]"},
				{"town", "Lyon", `"Lyon"`}, {"town", "Le Mans", `"Le Mans"`},
				{"volume", "65", "65"}, {"volume", "20", "20"}, {"count", "7", "7"}, {"alerts", "true", "true"},
			} {
				v.fill("."+c.name+" >> :is(input, button, [role=slider]) >> nth=0", c.value)
				v.holds(c.name, c.want)
			}
			v.cannot("not_found", "fill", filling("#colours", "Pink"), `"Blue"`)
			v.holds("colours", "[2]")
			v.cannot("not_actionable", "fill", filling("role=slider", "33"), "holds")
			v.cannot("invalid", "fill", filling("role=slider", "101"), "0 to 100")
			v.cannot("not_actionable", "fill", filling("#count", "25"), `holds "10"`)
		},
		"react-select": func(_ *testing.T, v *visitor) {
			v.widget("react-select")
			for _, c := range []struct{ name, value, want string }{
				{"one", "Chocolate", `"Chocolate"`}, {"one", "Salt, caramel", `"Salt, caramel"`}, {"plain", "vanilla", `"Vanilla"`},
				{"many", "Vanilla, Chocolate", `["Vanilla","Chocolate"]`}, {"many", "", `[]`}, {"remote", "Chocolate", `"Chocolate"`},
			} {
				v.fill("#"+c.name, c.value)
				v.holds(c.name, c.want)
			}
			v.fill("label=one", "Mint", `(chose "Mint")`)
			v.cannot("not_found", "fill", filling("label=one", "Dark"), `"Dark chocolate"`)
			v.holds("one", `"Mint"`)
		},
		"a select that a widget stands for": func(_ *testing.T, v *visitor) {
			const widget = `<div role=combobox tabindex=0><select hidden style="display: block; opacity: 0"><option>Small<option value=l>Large</select>
				<p id=shown>Small</p><ul role=listbox onclick="shown.textContent = event.target.textContent; this.hidden = true" hidden><li role=option>Large</ul></div>
				<script>document.querySelector("div").addEventListener("click", () => document.querySelector("ul").hidden = false, true)</script>`
			v.open(widget)
			v.fill("select", "l", `(chose "Large")`)
			v.sees("document.querySelector('#shown').textContent", `"Large"`)
			script := `await page.goto("` + v.URL + v.host(widget) + `");
				return await page.selectOption("select", "l") + " " + await page.textContent("#shown")`
			wantIn(v.t, v.ok("run_code", args{"code": script}), "l Large")
		},
		"a choice that the page does not take": func(_ *testing.T, v *visitor) {
			v.open(`<div><button role=combobox aria-controls=list aria-expanded=false onclick="list.hidden = false; this.ariaExpanded = true">Small</button></div>
				<ul id=list role=listbox hidden onclick="this.hidden = true; document.querySelector('button').ariaExpanded = false"><li role=option>Extra small<li role=option>Large</ul>`)
			v.cannot("not_actionable", "fill", filling("button", "Extra small"), `holds "Small"`)
		},
		"a list that does not end": func(_ *testing.T, v *visitor) {
			v.open(`<div><button role=combobox aria-controls=list aria-expanded=false onclick="list.hidden = false; this.ariaExpanded = true">Size</button></div>
				<ul id=list role=listbox hidden style="height:60px;overflow:auto"><li role=option style="height:9000000px">Small</ul>`)
			v.cannot("not_actionable", "fill", filling("button", "Large"), "has more options")
		},
	})
}

func TestTyping(t *testing.T) {
	visit(t, "", visits{
		"in a script that was saved from a session": func(_ *testing.T, v *visitor) {
			v.open(`<input role=combobox aria-label=Town aria-controls=towns onblur="this.value = window.town ?? ''">
				<ul id=towns role=listbox><li role=option onclick="document.querySelector('input').value = town = 'Lyon'">Lyon</ul>
				<input aria-label=Note onkeydown="event.key == 'Enter' && say(window.town, this.value, menu.value)"><select id=menu><option>S<option>L</select>`)
			v.fill("label=Town", "Lyon")
			v.do("fill", args{"fields": []args{{"target": "label=Note", "value": "old"}, {"target": "select", "value": "L"}}, "submit": true}, "Lyon old L")
			v.do("type", args{"target": "label=Note", "select": "old", "text": "new\n"}, "Lyon new L")
			v.do("read", args{"format": "text"})
			v.ok("save_script", args{"name": "typed", "from_session": v.session})
			wantIn(v.t, v.ok("run_script", args{"name": "typed"}), "Lyon old L", "Lyon new L")
		},
		"insertText": func(t *testing.T, v *visitor) {
			path := v.host(`<textarea autofocus onkeydown="say('key')"></textarea>`)
			wantIn(t, v.ok("run_code", args{"code": `await page.goto("` + v.URL + path + `"); await page.focus("textarea");
				await page.keyboard.insertText("a\n b"); const keys = await page.locator("p").count(); await page.keyboard.type("c");
				return [await page.inputValue("textarea"), keys, await page.locator("p").count()].join()`}), `a\n bc,0,1`)
		},
		"at the caret": func(_ *testing.T, v *visitor) {
			v.open(`<input id=a value="one two"><input id=short maxlength=2><button>Go</button><input id=locked readonly>`)
			v.cannot("not_actionable", "type", args{"text": "x"}, "nothing has the focus")
			v.do("type", args{"target": "#a", "text": " three"}, `value="one two three"`)
			v.do("type", args{"select": "two", "text": "2"}, `value="one 2 three"`)
			v.do("type", args{"text": "!"}, `value="one 2! three"`)
			v.cannot("not_actionable", "type", args{"target": "#short", "text": "abc"}, `holds "ab"`)
			v.cannot("not_actionable", "type", args{"target": "button", "text": "a b"}, "takes no text")
			v.cannot("not_actionable", "type", args{"target": "#locked", "text": "a", "timeout_ms": 50}, "read-only")
			v.cannot("invalid", "type", args{}, "text")
			v.do("type", args{"target": "#a", "select": "one", "text": "one"})
		},
		"text that the field already has, and does not take again": func(_ *testing.T, v *visitor) {
			v.open(`<input id=full maxlength=2 value=ab><div id=rich contenteditable>ab</div><script>rich.addEventListener("beforeinput", e => e.preventDefault())</script>`)
			v.cannot("not_actionable", "type", args{"target": "#full", "text": "a"}, `holds "ab"`)
			v.cannot("not_actionable", "type", args{"target": "#rich", "text": "a"}, `holds "ab"`)
		},
	})
}
