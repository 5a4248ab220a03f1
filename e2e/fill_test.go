package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestFill(t *testing.T) {
	visit(t, "", visits{
		"every kind of field": func(_ *testing.T, v *visitor) {
			const field = `<input id=f type=%s>`
			for _, c := range []struct {
				html        string
				value, want any
			}{
				{`<input id=f value=old>`, "Zoë 🙂 <b>", "Zoë 🙂 <b>"},
				{`<input id=f value=old>`, "", ""},
				{`<textarea id=f>old</textarea>`, "a\nb", "a\nb"},
				{`<div id=f contenteditable><p>old</p><p>text</p></div>`, "new", "new"},
				{fmt.Sprintf(field, "email value=a@b.test"), "c@d.test", "c@d.test"},
				{fmt.Sprintf(field, "number value=1"), 2.5, "2.5"},
				{fmt.Sprintf(field, "date"), "2030-12-31", "2030-12-31"},
				{fmt.Sprintf(field, "time"), "23:59", "23:59"},
				{fmt.Sprintf(field, "datetime-local"), "2030-12-31T23:59", "2030-12-31T23:59"},
				{fmt.Sprintf(field, "month"), "2030-12", "2030-12"},
				{fmt.Sprintf(field, "week"), "2030-W05", "2030-W05"},
				{fmt.Sprintf(field, "color"), "#FF8800", "#ff8800"},
				{fmt.Sprintf(field, "range"), 70, "70"},
				{fmt.Sprintf(field, "checkbox"), true, true},
				{fmt.Sprintf(field, "checkbox checked"), "false", false},
				{fmt.Sprintf(field, "radio"), "true", true},
				{`<label><input id=f type=checkbox hidden>Styled</label>`, true, true},
				{`<select id=f><option>A<option value=b>Bee</select>`, "b", "b"},
				{`<select id=f><option>A<option value=b>Bee</select>`, "Bee", "b"},
				{`<select id=f><option value=1>2<option value=0>1</select>`, "1", "0"},
				{`<select id=f multiple><option selected>A<option>B<option>C</select>`, "B, C", "B,C"},
				{`<input id=f list=l><datalist id=l><option>Leeds</datalist>`, "Leeds", "Leeds"},
			} {
				v.open(c.html + `<script>addEventListener("input", () => document.title = f.selectedOptions ? [...f.selectedOptions].map(o => o.value)
					: /checkbox|radio/.test(f.type) ? f.checked : encodeURI(f.value ?? f.innerText) || "empty")</script>`)
				v.fill("#f", c.value)
				v.sees(`decodeURI(document.title).replace("empty", "") + (document.title ? "" : "no event")`, fmt.Sprintf("%q", fmt.Sprint(c.want)))
			}
		},
		"values that do not fit": func(_ *testing.T, v *visitor) {
			v.open(`<input id=date type=date><input id=range type=range><input id=number type=number><input id=short maxlength=3>
				<input id=box type=checkbox onclick="return false"><input id=radio type=radio checked><select id=size><option>S<option disabled>M</select>
				<input id=locked readonly><input id=off disabled><input id=stubborn oninput="this.value = 'mine'"><p id=text>Text</p>
				<select id=back onchange="this.selectedIndex = 0"><option>S<option>L</select><input id=kept value=100 oninput="this.value = 100">
				<input id=whole oninput="this.value = this.value.replace(/\D/g, '')"><input id=deaf onbeforeinput="return false">
				<input id=shy onfocus="queueMicrotask(() => this.disabled = true)">
				<input id=slow oninput="for (const end = Date.now() + 60; Date.now() < end;);" onblur="this.value = 'late'">`)
			for _, c := range []struct{ target, value, code, cause string }{
				{"#date", "31/12/2030", "invalid", "2030-12-31"},
				{"#range", "500", "invalid", "range"},
				{"#number", "many", "not_actionable", "did not keep"},
				{"#short", "abcdef", "not_actionable", `"abc"`},
				{"#box", "yes", "invalid", `"true"`},
				{"#box", "true", "not_actionable", "did not keep"},
				{"#radio", "false", "invalid", "unchecked"},
				{"#size", "M", "not_found", `["S"]`},
				{"#locked", "x", "not_actionable", "read-only"},
				{"#off", "x", "not_actionable", "disabled"},
				{"#stubborn", "yours", "not_actionable", `"mine"`},
				{"#back", "L", "not_actionable", "did not keep"},
				{"#kept", "10", "not_actionable", `"100"`},
				{"#whole", "-1.5", "not_actionable", `"15"`},
				{"#deaf", "x", "not_actionable", "did not keep"},
				{"#shy", "x", "not_actionable", "did not keep"},
				{"#slow", "x", "not_actionable", `"late"`},
				{"#text", "x", "invalid", "not a field"},
			} {
				v.cannot(c.code, "fill", args{"fields": []args{{"target": c.target, "value": c.value}}, "timeout_ms": 50}, c.cause)
			}
			v.cannot("invalid", "fill", args{"fields": []args{}}, "fields")
			v.cannot("invalid", "fill", args{"fields": []args{{"target": "#short"}}}, "value")
			v.cannot("invalid", "fill", filling("#short", []int{1}))
			v.cannot("invalid", "fill", args{"fields": []args{{"target": "#short", "value": "a"}, {"target": "#date", "value": "x"}}}, "the first 1 of 2")
		},
		"a field that empties an earlier one": func(_ *testing.T, v *visitor) {
			v.open(`<input aria-label=Town id=town><select onchange="town.value = ''"><option>UK<option>France</select>`)
			town := args{"target": "input", "value": "Lyon"}
			country := args{"target": "select", "value": "France"}
			v.cannot("not_actionable", "fill", args{"fields": []args{town, country}, "submit": true}, `"Town"`, "emptied")
			v.do("fill", args{"fields": []args{country, town}}, `value="Lyon"`)
			v.fill("select", "UK")
		},
		"masks and custom controls": func(_ *testing.T, v *visitor) {
			v.open(`<input id=phone oninput="this.value = this.value.replace(/^(\d{3})(\d+)$/, '+1 ($1) $2')"><input id=price oninput="this.value = (+this.value).toFixed(2)">
				<div role=switch aria-checked=false onclick="this.ariaChecked = true">Alerts</div><label for=town>Town</label><input id=town onchange="say('changed to', this.value)">`)
			v.fill("#phone", "5550123", "+1 (555) 0123")
			v.fill("#price", "5", "5.00")
			v.fill("role=switch", true, "checked")
			v.fill("text=Town", "Leeds", `value="Leeds"`, "changed to Leeds")
		},
		"suggestions": func(_ *testing.T, v *visitor) {
			v.route("/towns", 100*time.Millisecond, `<li role=option onclick="say('chose Leeds')">Leeds`)
			v.open(`<input id=town role=combobox><ul id=list role=listbox></ul><script>let timer;
				town.addEventListener("keyup", () => { clearTimeout(timer); timer = setTimeout(async () => list.innerHTML = await (await fetch("/towns")).text(), 200) });
				town.onblur = () => setTimeout(() => list.innerHTML = "", 100)</script>`)
			v.click(v.ref(v.fill("#town", "Le"), `option "Leeds"`), "chose Leeds")
		},
		"submit": func(_ *testing.T, v *visitor) {
			v.routes.HandleFunc("POST /order", func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprint(w, "ordered ", r.FormValue("item"), " ", r.FormValue("size"), " ", r.FormValue("via"))
			})
			v.open(`<form method=post action=/order><input name=item required><select name=size><option>S<option>L</select><button name=via value=button>Order</button></form>`)
			v.cannot("not_actionable", "fill", args{"fields": []args{{"target": "select", "value": "L"}}, "submit": true}, "textbox", "not submitted")
			v.do("fill", args{"fields": []args{{"target": "input", "value": "saw"}, {"target": "select", "value": "L"}}, "submit": true}, "ordered saw L button")
			v.open(`<input onkeydown="event.key == 'Enter' && say('sought', this.value)">`)
			v.do("fill", args{"fields": []args{{"target": "input", "value": "saw"}}, "submit": true}, "sought saw")
		},
		"what submits": func(_ *testing.T, v *visitor) {
			const form = `<form onsubmit="event.preventDefault(); say('sent by', event.submitter.value)">`
			const menu = `<select id=f><option>A<option>B</select>`
			for _, c := range []struct{ html, code, want, effect string }{
				{form + `<button value=find>Find</button><input id=f onkeydown="if (event.key == 'Enter') { event.preventDefault(); say('saved') }">`, "", "by Enter in textbox", "saved"},
				{form + `<input id=f><button value=send>Send</button>`, "", `which pressed button "Send"`, "sent by send"},
				{form + `<button hidden value=drop>Drop</button>` + menu + `<button value=send>Send</button>`, "", `a click on button "Send"`, "sent by send"},
				{form + `<button hidden value=drop>Drop</button><input id=f><button value=send>Send</button>`, "", "a click on", "sent by send"},
				{form + `<input id=f onkeydown="return event.key != 'Enter'"><button value=send>Send</button>`, "", "a click on", "sent by send"},
				{`<textarea id=f onkeydown="if (event.key == 'Enter') say('posted')"></textarea>`, "", "by Enter", "posted"},
				{`<textarea id=f></textarea>`, "not_actionable", "nothing followed Enter", "not submitted"},
				{`<form onsubmit="return false"><input id=f><button>Send</button>`, "not_actionable", "nothing followed Enter", "not submitted"},
				{form + `<button>Find</button>` + menu + `<button>Apply</button>`, "ambiguous", `"Find"`, `"Apply"`},
			} {
				v.open(c.html)
				submit := args{"fields": []args{{"target": "#f", "value": "B"}}, "submit": true}
				if c.code == "" {
					v.do("fill", submit, c.want, c.effect)
				} else {
					v.cannot(c.code, "fill", submit, c.want, c.effect)
				}
			}
		},
		"values that change on blur": func(_ *testing.T, v *visitor) {
			v.open(`<input id=count onblur="this.value = Math.min(this.value, 10)"><input id=note><input id=total><input id=tax oninput="total.value = 99">
				<input id=task onchange="say('to do:', this.value); this.value = ''">
				<button onclick="rename.hidden = false; rename.focus()">Rename</button><input id=rename hidden onblur="this.hidden = true">`)
			fields := func(first, second string) args {
				return args{"fields": []args{{"target": first, "value": "25"}, {"target": second, "value": "x"}}}
			}
			v.cannot("not_actionable", "fill", fields("#count", "#note"), `holds "10"`)
			v.cannot("not_actionable", "fill", filling("#count", "11"), `holds "10"`)
			v.cannot("not_actionable", "fill", fields("#total", "#tax"), "changed", `holds "99"`)
			v.fill("#task", "Buy milk", "to do: Buy milk")
			v.click("button")
			v.fill("#rename", "Notes", `value="Notes"`)
			const clamps = ` onblur="this.value = 10">`
			for html, value := range map[string]string{
				`<input id=f type=number list=l` + clamps:                                  "25",
				`<input id=f autocomplete=off` + clamps:                                    "30 February",
				`<label>Count <input id=f` + clamps + `</label><script>f.focus()</script>`: "25",
			} {
				v.open(html)
				v.cannot("not_actionable", "fill", filling("#f", value), `holds "10"`)
			}
		},
		"a page that checks a field when a key is released": func(_ *testing.T, v *visitor) {
			v.open(`<textarea id=f></textarea><script>f.addEventListener("keyup", () => say("checked", f.value))</script>`)
			v.fill("#f", "flow", "checked flow")
		},
		"fields that show while their row is hovered": func(_ *testing.T, v *visitor) {
			v.open(`<style>li:not(:hover) input { display: none }</style><li>Saw <input id=count><li>Axe <input id=sold type=checkbox>`)
			v.fill("#count", "3", `value="3"`)
			v.fill("#sold", true, "checked")
		},
		"typing with a delay": func(_ *testing.T, v *visitor) {
			v.open(`<input id=f value=old><script>const times = []; f.addEventListener("keydown", e => document.title = times.push(e.timeStamp) + " keys " + (times.at(-1) - times[0] >= 55))</script>`)
			v.do("fill", args{"fields": []args{{"target": "#f", "value": "aÉ!"}}, "delay_ms": 30}, `value="aÉ!"`)
			v.sees("document.title", `"3 keys true"`)
			v.cannot("too_large", "fill", args{"fields": []args{{"target": "#f", "value": strings.Repeat("a", 10_001)}}, "delay_ms": 1})
		},
		"keys and chords": func(_ *testing.T, v *visitor) {
			v.open(`<input id=a value=old><input id=b><p id=text>Text</p><dialog id=d>Modal</dialog><button onclick="d.showModal()">Open</button>
				<script>addEventListener("keydown", e => e.altKey && e.key != "Alt" && say(e.key, e.code, e.keyCode, e.ctrlKey, e.isTrusted))</script>`)
			v.do("press", args{"target": "#a", "keys": "ControlOrMeta+a Backspace h Shift+KeyI Space + ArrowLeft Shift+Digit1"}, `value="hI !+"`)
			v.do("press", args{"keys": "Tab x"}, `value="x"`)
			v.do("press", args{"keys": "Control+Alt+k"}, "k KeyK 75 true true")
			v.do("press", args{"target": "button", "keys": "Enter"}, "Modal")
			v.do("press", args{"keys": "Escape"}, "- ", "Modal")
			v.cannot("invalid", "press", args{"keys": "hello"}, "hello", "browser_fill")
			v.cannot("invalid", "press", args{"keys": ""})
			v.cannot("not_actionable", "press", args{"target": "#text", "keys": "a", "timeout_ms": 50}, "focus")
		},
	})
}
