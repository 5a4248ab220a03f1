package e2e

import (
	"testing"
	"time"
)

const shopWithTools = `<h1>Shop</h1><script>
	const offer = (name, execute, more, options) => document.modelContext.registerTool({name, description: "Does " + name, execute, ...more}, options);
	const once = new AbortController();
	offer("add", async ({item}) => { fetch("/slow").then(() => say("in cart:", item)); return {count: 1} },
		{inputSchema: {type: "object", properties: {item: {type: "string"}}, required: ["item"]}});
	offer("throws", () => { throw new Error("sold out") }, {annotations: {readOnlyHint: true}});
	offer("declines", () => ({isError: true, content: [{type: "text", text: "no such item"}]}));
	offer("hangs", () => new Promise(() => {}));
	offer("asks", () => confirm("Sure?") ? "agreed" : "refused");
	offer("once", () => { setTimeout(() => once.abort()); return "done" }, {}, {signal: once.signal});
	offer("peek", () => document.querySelector("[type=password]").value);
</script><input type=password value=hunter2-hunter2>`

func calling(name string, input args) args { return args{"name": name, "input": input} }

func TestPageTools(t *testing.T) {
	visit(t, "", visits{
		"a script's tools": func(t *testing.T, v *visitor) {
			v.route("/slow", 50*time.Millisecond, "")
			v.open(shopWithTools, `page tools "add", "throws"`)
			listed := v.try("page_tools", nil)
			wantIn(t, listed.Text+listed.Notice, "untrusted", `"description":"Does add"`, `"required":["item"]`, `"hints":["readOnly"]`)
			v.do("call_page_tool", calling("add", args{"item": "saw"}), `answered: {"count":1}`, "in cart: saw")
			v.cannot("invalid", "call_page_tool", calling("add", args{"item": 1}), "item")
			v.cannot("denied", "call_page_tool", calling("add", args{"item": "saw", "card": args{"cardNumber": "4111"}}), "protected_field")
			v.cannot("script_error", "call_page_tool", calling("throws", nil), "sold out")
			v.cannot("script_error", "call_page_tool", calling("declines", nil), "no such item")
			v.cannot("timeout", "call_page_tool", args{"name": "hangs", "timeout_ms": 100}, "cancelled")
			v.do("call_page_tool", calling("peek", nil), "[secret:field]")
			v.do("call_page_tool", calling("asks", nil), "has not finished", "Sure?")
			v.do("dialog", args{"accept": true}, `now answered: "agreed"`)
			v.do("call_page_tool", calling("once", nil), "done")
			v.cannot("not_found", "call_page_tool", args{"name": "once", "timeout_ms": 50})
			v.Home.in(t).audited("browser_call_page_tool", "declines")
			wantNotIn(t, v.open("<h1>Plain</h1>"), "page tools")
		},
		"forms' tools": func(_ *testing.T, v *visitor) {
			v.route("/found", 0, "<h1>Results</h1>")
			v.open(`<form toolname=search tooldescription=Search toolautosubmit action=/found><input name=q></form>
				<form toolname=order tooldescription=Order onsubmit="event.preventDefault(); event.respondWith(Promise.resolve('ordered ' + this.item.value))">
				<input name=item><input name=x type=password><button>Send</button></form>`)
			v.cannot("denied", "call_page_tool", calling("order", args{"x": "guess"}), "protected_field")
			v.do("call_page_tool", calling("order", args{"item": "saw"}), "not submitted", `value="saw"`)
			v.click("button", "ordered saw")
			v.do("call_page_tool", calling("search", args{"q": "axe"}), "/found?q=axe", "Results")
		},
		"frames' tools": func(_ *testing.T, v *visitor) {
			offer := `<script>document.modelContext.registerTool({name: "where", description: "Says where", execute: () => location.pathname})</script>`
			inner := v.host(offer)
			v.load(offer + `<iframe src="` + inner + `"></iframe>`)
			v.cannot("ambiguous", "call_page_tool", calling("where", nil), "frame")
			v.do("call_page_tool", args{"name": "where", "frame": "f1"}, `answered: "`+inner)
		},
	})
}

func TestPageToolsAreNotCalledUnderReadonly(t *testing.T) {
	visit(t, "permission: readonly", visits{"listed, and refused": func(_ *testing.T, v *visitor) {
		v.open(shopWithTools)
		v.do("page_tools", nil, "Does add")
		v.fails("denied", "call_tool", args{"name": "browser_call_page_tool", "args": v.with(calling("throws", nil))}, "automation")
	}})
}
