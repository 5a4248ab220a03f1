package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestTabs(t *testing.T) {
	visit(t, "", visits{
		"a tab is found by the URL that it is still loading": func(_ *testing.T, v *visitor) {
			v.route("/slow", never, "")
			v.open(`<a href=/slow target=_blank>Open</a>`)
			v.click("a", "Tab t2 opened at "+v.URL+"/slow")
			v.do("tabs", args{"action": "close", "match": "/slow"})
		},
		"a popup that has its opener's locale takes other settings": func(_ *testing.T, v *visitor) {
			v.open(`<button onclick="window.open('` + v.host("Popup") + `')">Open</button>`)
			v.do("emulate", args{"locale": "de-DE", "timezone": "Asia/Tokyo"})
			v.click("button", "Tab t2 opened")
			v.do("tabs", args{"action": "select", "match": "t2"})
			v.do("wait", args{"text": "Popup"})
			v.do("emulate", args{"user_agent": "Probe/1"})
			v.sees("[navigator.userAgent, 1.5.toLocaleString(), new Date(0).getHours()]", `["Probe/1", "1,5", 9]`)
		},
		"list, open, select and close": func(t *testing.T, v *visitor) {
			wantJSON(t, v.do("tabs", nil), "[]")
			v.open("<title>One</title>First")
			v.do("tabs", args{"action": "open", "url": v.URL + v.host("<title>Two</title>Second")}, "t2", "Second")
			wantJSON(t, v.do("tabs", args{"action": "list"}),
				fmt.Sprintf(`[{"id": "t1", "url": "%s/page1", "title": "One"}, {"id": "t2", "url": "%[1]s/page2", "title": "Two", "current": true}]`, v.URL))
			v.do("tabs", args{"action": "select", "match": "page1"}, "First")
			v.do("tabs", args{"action": "select", "match": "t2"}, "Second")
			v.cannot("ambiguous", "tabs", args{"action": "select", "match": "page"}, "t1, t2")
			v.cannot("not_found", "tabs", args{"action": "close", "match": "t9"})
			v.cannot("invalid", "tabs", args{"action": "select"})
			wantNotIn(t, v.do("tabs", args{"action": "close"}, `"current":true`), "t2")
			v.do("snapshot", nil, "First")
			wantJSON(t, v.do("tabs", args{"action": "close", "match": "t1"}), "[]")
			v.open("Again", "Again")
		},
		"clicks in a popup of the same origin": func(_ *testing.T, v *visitor) {
			popup := v.host(`<button onclick="say('allowed')">Allow</button><input id=f type=password><script>onload = () => f.type = "text"</script>`)
			v.open(`<button onclick="window.open('` + popup + `')">Open</button>`)
			v.click("button", "Tab t2")
			v.do("tabs", args{"action": "select", "match": "t2"})
			v.click("button", "allowed")
			v.cannot("denied", "fill", filling("#f", "typed"), "protected")
		},
		"a click opens a tab": func(_ *testing.T, v *visitor) {
			popup := v.host(`<button onclick="opener?.say('approved'); window.close()">Approve</button>`)
			page := v.open(`<a href=` + popup + ` target=_blank>Link</a><button onclick="window.open('` + popup + `', '', 'popup')">Popup</button><button onclick="say('behind')">Here</button>`)
			v.click("a", "Tab t2", popup)
			v.do("tabs", args{"action": "select", "match": "t2"}, "Approve")
			v.click(v.ref(page, "Here"), "behind")
			v.click(v.ref(page, "Popup"), "Tab t3", popup)
			v.do("tabs", args{"action": "select", "match": "t3"})
			v.click("text=Approve", "t3 has closed")
			v.do("snapshot", nil, "approved")
			v.do("click", args{"target": "a", "button": "middle"}, "Tab t4")
		},
	})
}

func TestFrames(t *testing.T) {
	const form = `<input aria-label=%s><button onclick="say('sent', this.previousSibling.value)">Send</button>`
	visit(t, "", visits{
		"cross-site and nested": func(t *testing.T, v *visitor) {
			far := func(src string) string {
				return `<div style="height:900px"></div><iframe style="margin:30px;border:9px solid" width=500 height=300 src="` + src + `"></iframe>`
			}
			inner := v.host(fmt.Sprintf(form, "Inner"))
			same := v.host(fmt.Sprintf(form, "Same") + far(v.as("third.test")+inner))
			top := v.host(strings.Replace(far(v.as("other.test")+v.host(fmt.Sprintf(form, "Outer")+far(same))), "<iframe", "<iframe name=shop", 1))
			page := v.do("navigate", args{"url": v.URL + top, "wait_until": "load"})
			for _, name := range []string{"Inner", "Outer", "Same"} {
				field := v.ref(page, name)
				v.fill(field, name, `value="`+name)
				v.do("press", args{"keys": "End !"}, name+"!")
				v.click(v.ref(page, field+"\n"), "sent "+name+"!")
			}
			frames := decode[[]struct{ ID, Parent, Name, URL string }](t, v.do("frames", nil))
			if len(frames) != 4 || frames[1].Name != "shop" || frames[3].Parent != frames[2].ID {
				t.Fatalf("frames: %+v", frames)
			}
			wantNotIn(t, v.do("read", args{"target": "frame=" + frames[3].ID}, "sent Inner"), "Outer")
			v.do("evaluate", args{"code": "location.hostname", "frame": "shop"}, "other.test")
			v.do("evaluate", args{"code": "location.hostname", "frame": "third.test"}, "third.test")
			v.cannot("ambiguous", "evaluate", args{"code": "1", "frame": "other.test"})
			v.cannot("not_found", "evaluate", args{"code": "1", "frame": "f9", "timeout_ms": 20})
			v.do("wait", args{"text": "sent Inner"})
			v.click("iframe >> enter-frame >> button", "sent Outer")
		},
		"a frame that navigates, or is covered": func(_ *testing.T, v *visitor) {
			next := v.as("third.test") + v.host(`<a href="`+v.URL+v.host("Home again")+`">Second</a>`)
			first := v.ref(v.load(`<iframe src="`+v.as("other.test")+v.host(`<a href="`+next+`">First</a>`)+`"></iframe>
				<div style="position:fixed;inset:0" onclick="this.remove()">Offer</div>`), "First")
			v.cannot("not_actionable", "click", args{"target": first, "timeout_ms": 20}, "Offer")
			v.click("text=Offer")
			second := v.ref(v.click(first), `link "Second"`)
			v.cannot("stale_ref", "click", args{"target": first})
			v.click(second, "Home again")
		},
		"a button where a frame has just been": func(t *testing.T, v *visitor) {
			v.load(`<style>main { display: flex; flex-direction: column } main * { height: 200px; width: 100% } .swapped { flex-direction: column-reverse }</style>
				<main><button>Go</button><iframe src="` + v.as("other.test") + v.host("Advert") + `"></iframe></main>`)
			missed := 0
			for range 12 {
				v.do("evaluate", args{"code": `document.querySelector("main").classList.toggle("swapped")`})
				if v.try("click", args{"target": "button", "snapshot": false}).IsError {
					missed++
				}
			}
			// With no wait for a drawing, most miss. With it, a starved Chrome may still draw too late, and the click says so.
			if missed > 2 {
				t.Errorf("%d of 12 presses went to the frame", missed)
			}
		},
		"a frame that goes with the one around it": func(_ *testing.T, v *visitor) {
			outer := v.as("other.test") + v.host(`<iframe src="`+v.as("third.test")+v.host("Inner")+`"></iframe>`)
			v.open(`<iframe name=shop src="` + outer + `"></iframe><a target=shop href=` + v.host("Home again") + `>Back</a>`)
			v.do("wait", args{"text": "Inner"})
			v.click("text=Back")
			v.do("wait", args{"text": "Home again"})
			v.ok("intercept_media", v.with(args{"skip": true})) // which tells every frame
		},
		"sandboxed, script-less and written frames": func(_ *testing.T, v *visitor) {
			const content = `<input aria-label=Name><details><summary>More</summary>Opened</details>`
			src := v.host(content)
			v.open(`<iframe sandbox></iframe>`, "(empty)")
			for _, frame := range []string{
				`<iframe sandbox src=` + src + `></iframe>`,
				`<iframe sandbox=allow-scripts src=` + src + `></iframe>`,
				`<iframe sandbox=allow-same-origin srcdoc="` + content + `"></iframe>`,
				`<iframe sandbox srcdoc="` + content + `"></iframe>`,
				`<iframe src="data:text/html,` + content + `"></iframe>`,
				`<iframe></iframe><script>frames[0].document.write("` + content + `"); frames[0].document.close()</script>`,
				`<object data=` + src + `></object>`,
			} {
				page := v.open(frame)
				v.fill(v.ref(page, "Name"), "Ada", `value="Ada"`)
				v.click(v.ref(page, "More"), "Opened")
				v.do("evaluate", args{"code": "field => field.value", "target": v.ref(page, "Name")}, `"Ada"`)
			}
		},
		"nested open and closed shadow roots": func(_ *testing.T, v *visitor) {
			page := v.open(`<div id=host></div><script>let at = host;
				for (const [i, mode] of ["open", "closed", "closed", "open"].entries()) {
					const root = at.attachShadow({mode});
					root.innerHTML = ` + "`" + fmt.Sprintf(form, "Level${i}") + "<div></div>`" + `;
					at = root.lastChild;
				}</script>`)
			for level := range 4 {
				field := v.ref(page, fmt.Sprint("Level", level))
				v.fill(field, level)
				v.click(v.ref(page, field+"\n"), fmt.Sprint("sent ", level))
			}
			v.do("navigate", args{"go": "reload", "snapshot": false})
			v.fill(`role=textbox[name="Level3"]`, "found", `value="found"`)
			v.fill(`#host div div [aria-label="Level2"]`, "deep", `"Level2"`, `value="deep"`)
		},
	})
}

func TestDialogs(t *testing.T) {
	visit(t, "", visits{
		"during load": func(_ *testing.T, v *visitor) {
			v.open(`<script>alert("Welcome")</script><h1>After</h1>`, `alert dialog "Welcome"`, "browser_dialog")
			v.cannot("dialog_open", "snapshot", nil, "Welcome")
			v.do("dialog", args{"accept": true}, "After")
			v.cannot("not_found", "dialog", args{"accept": true})
			v.open(`<script>alert("Again")</script>`, "Again")
			v.open("Elsewhere", "Elsewhere")
		},
		"from a click, a timer and a frame": func(_ *testing.T, v *visitor) {
			page := v.load(`<button id=now onclick="say('name', prompt('Name?', 'Bob'))">Now</button>
				<button id=soon onclick="setTimeout(() => say('sure', confirm('Sure?')))">Soon</button>
				<button id=late onclick="setTimeout(() => say('late', confirm('Late?')), 200)">Late</button>
				<iframe src="` + v.as("other.test") + v.host(`<button onclick="say('framed', confirm('Framed?'))">Inside</button>`) + `"></iframe>`)
			v.click("#now", `prompt dialog "Name?"`)
			v.cannot("dialog_open", "click", args{"target": "#soon"})
			v.do("dialog", args{"accept": true, "text": "Ada"}, "name Ada")
			v.click("#now")
			v.do("dialog", args{"accept": true}, "name Bob")
			v.click("#soon", "Sure?")
			v.do("dialog", args{"accept": false}, "sure false")
			v.click("#late")
			v.cannot("dialog_open", "wait", args{"text": "late true"}, "Late?")
			v.do("dialog", args{"accept": true}, "late true")
			v.click(v.ref(page, "Inside"), "Framed?")
			v.do("dialog", args{"accept": true}, "framed true")
		},
		"a standing answer": func(_ *testing.T, v *visitor) {
			v.open(`<button onclick="say(confirm('One?'), confirm('Two?'))">Ask</button>`)
			v.do("dialog", args{"accept": true, "standing": true}, "Later")
			v.click("button", "true true", `"Two?" was accepted`)
			v.do("dialog", args{"standing": false})
			v.click("button", `"One?" is open`)
			v.do("dialog", nil, `"Two?" is open`)
			v.do("dialog", nil, "false false")
		},
		"beforeunload": func(_ *testing.T, v *visitor) {
			next := v.host("Left")
			const guarded = `<script>onbeforeunload = e => e.preventDefault()</script><button>Edit</button>`
			v.open(guarded + `<a href=` + next + `>Leave</a>`)
			v.click("a", "beforeunload")
			v.do("dialog", args{"accept": false})
			v.do("navigate", args{"url": v.URL + next}, "beforeunload")
			v.do("dialog", args{"accept": false}, "dismissed")
			v.do("snapshot", nil, "Edit")
			v.do("navigate", args{"url": v.URL + next}, "beforeunload")
			v.do("dialog", args{"accept": true}, "Left")
			v.open(guarded)
			v.click("button")
			wantJSON(v.t, v.do("tabs", args{"action": "close"}), "[]")
		},
	})
}
