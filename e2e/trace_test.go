package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"glovebox/internal/dev/must"
	"glovebox/internal/trace/tracetest"
)

func (v *visitor) trace(arguments args, wants ...string) string {
	v.t.Helper()
	text := anyFence.ReplaceAllString(v.ok("trace_source", v.with(arguments)), "")
	wantIn(v.t, text, wants...)
	return text
}

// runTraced returns the result of a trace's code.
func (v *visitor) runTraced(code string) json.RawMessage {
	v.t.Helper()
	return decode[report](v.t, anyFence.ReplaceAllString(v.ok("run_code", v.with(args{"code": code, "input": args{"listen_ms": 200}})), "")).Result
}

func TestTraceFindsEachFixturesSource(t *testing.T) {
	modules, err := filepath.Abs("../.ci")
	must.Succeed(t, err)
	visit(t, "", visits{"pages": func(t *testing.T, shared *visitor) {
		for _, c := range tracetest.Cases(modules) {
			t.Run(c.Name, func(t *testing.T) {
				v := &visitor{agent: shared.in(t), session: shared.session, site: serve(t, c)}
				v.do("navigate", args{"url": v.URL, "snapshot": false})
				for _, call := range c.Calls {
					v.ok(call.Tool, v.with(call.Arguments))
				}
				text := v.trace(args{"target": c.Target, "min_confidence": 0})
				answer := decode[tracetest.Answer](t, text)
				if right, wrongest := c.Judge(answer); !right || wrongest > 0.8 || answer.Code == "" && c.Rows >= 0 {
					t.Fatalf("want %s, got %s", c.Want, text)
				}
				wantNotIn(t, text, "hu5h7")
				if c.Want == "unknown" {
					wantNotIn(t, v.trace(args{"target": c.Target}, `"sources":[]`, "unknown"), `"code"`)
					return
				}
				wantIn(t, text, `"confirmed":true`)
				if c.Rows < 0 {
					return
				}
				if result := v.runTraced(answer.Code); tracetest.CountRows(result) != c.Rows || len(result) < 5 {
					t.Errorf("want %d rows, got %s from\n%s", c.Rows, result, answer.Code)
				}
			})
		}
	}})
}

// tracedShop shows a price that it gets from an address, with a fetch's options.
func (v *visitor) tracedShop(address, options string) {
	v.open(`<script>fetch("` + address + `", ` + options + `).then((r) => r.json()).then((i) =>
		document.body.innerHTML = "<main id=shop><h1>" + i.name + "</h1><b class='price css-1q2w3e' data-unit=each>$" + i.cents / 100 + "</b></main>")</script>`)
}

func (v *visitor) tracedItem() {
	v.route("/item", 0, `{"name":"Desk lamp","cents":1299}`, "Content-Type", "application/json")
}

func TestTraceAndPick(t *testing.T) {
	visit(t, "", visits{
		"the script asks only the source": func(t *testing.T, v *visitor) {
			v.tracedItem()
			v.tracedShop("/item?q=%22%60${x}", `{headers: {"x-shop": "a\"b"}}`)
			answer := decode[tracetest.Answer](t, v.trace(args{"target": "b"}, `"format":"hundredths"`))
			before := len(v.Requests())
			wantJSON(t, v.Home.script(answer.Code).ok(), `{"name":"Desk lamp","cents":1299}`)
			if asked := v.Requests()[before:]; len(asked) != 1 || !strings.HasPrefix(asked[0], "/item?q=%22%60") {
				t.Errorf("the script asked for %q", asked)
			}
		},
		"no credential is given away": func(t *testing.T, v *visitor) {
			v.tracedItem()
			for _, request := range [][2]string{
				{"/item?api_key=hu5h7", "{}"}, {"/item", `{headers: {"x-shop-token": "hu5h7"}}`}, {"/item", `{headers: {"x-who": "hu5h7" + "0123456789abcdefghij"}}`},
				{"/item?variables=%7B%22token%22%3A%22hu5h7%22%7D", "{}"}, {"/item", `{method: "POST", body: JSON.stringify({query: '{item(token: "hu5h7")}'})}`},
				{"/item", `{method: "POST", body: '{"auth":{"accessToken":"hu5h7"}}'}`}, {"/item", `{method: "POST", body: "password=hu5h7"}`},
			} {
				v.tracedShop(request[0], request[1])
				text := v.trace(args{"target": "b"}, "carries a credential")
				wantNotIn(t, text, "hu5h7")
				wantIn(t, string(v.runTraced(decode[tracetest.Answer](t, text).Code)), "1299")
			}
		},
		"the request log masks what a trace masks": func(t *testing.T, v *visitor) {
			v.route("/item", 0, `{"name":"Desk lamp","cents":1299,"refresh_token":"hu5h7"}`, "Content-Type", "application/json", "Link", "</more?sig=hu5h7>")
			v.tracedShop("/item?api_key=hu5h7", `{method: "POST", headers: {"x-shop-token": "hu5h7"}, body: '{"query":"{item}","variables":{"token":"hu5h7"}}'}`)
			list := v.do("network", args{"type": "fetch"}, "api_key=[masked]")
			id := decode[struct{ Entries []struct{ ID int } }](t, list).Entries[0].ID
			wantNotIn(t, list+v.do("network", args{"id": id}, "1299", `"variables":{"token":"[masked]"}`), "hu5h7")
			v.do("network", args{"find": "api_key=h"}, `"total":0`)
		},
		"a page's number may be in its path": func(t *testing.T, v *visitor) {
			v.route("/lamps/page/1", 0, `[{"name":"Desk lamp"},{"name":"Floor lamp"}]`)
			v.route("/lamps/page/2", 0, `[{"name":"Wall lamp"},{"name":"Night light"}]`)
			v.route("/lamps/page/3", 0, `[]`)
			v.open(`<script>fetch("/lamps/page/2").then((r) => r.json()).then((l) => document.body.innerHTML = l.map((i) => "<p>" + i.name).join(""))</script>`)
			code := decode[tracetest.Answer](t, v.trace(args{"target": "text=Wall lamp"}, `"code"`)).Code
			if rows := v.runTraced(code); tracetest.CountRows(rows) != 4 {
				t.Errorf("got %s from\n%s", rows, code)
			}
		},
		"a table's uneven rows are kept": func(t *testing.T, v *visitor) {
			v.route("/list", 0, "\nname,price\nSample\n27\" screen,99,spare\nWool rug,45.17\n", "Content-Type", "text/csv")
			v.open(`<script>fetch("/list").then((r) => r.text()).then((t) => document.body.innerHTML = "<b>" + t.slice(-6))</script>`)
			code := decode[tracetest.Answer](t, v.trace(args{"target": "b"}, `"code"`)).Code
			wantJSON(t, string(v.runTraced(code)), `[{"name":"Sample"},{"name":"27\" screen","price":"99"},{"name":"Wool rug","price":"45.17"}]`)
		},
		"a script that listens tells requests to one address apart": func(t *testing.T, v *visitor) {
			v.routes.HandleFunc("/stock", func(w http.ResponseWriter, r *http.Request) {
				_ = json.NewEncoder(w).Encode(args{"name": map[string]string{"lamp": "Desk lamp", "rug": "Wool rug"}[r.FormValue("of")]})
			})
			v.open(`<script>const ask = (of) => fetch("/stock?token=hu5h7&of=" + of).then((r) => r.json());
				Promise.all([ask("lamp"), ask("rug")]).then(([i]) => document.body.innerHTML = "<h1>" + i.name)</script>`)
			text := v.trace(args{"target": "h1"}, "carries a credential")
			wantNotIn(t, text, "hu5h7")
			wantIn(t, string(v.runTraced(decode[tracetest.Answer](t, text).Code)), "Desk lamp")
		},
		"a script that listens tells STOMP's destinations apart": func(t *testing.T, v *visitor) {
			v.routes.HandleFunc("/stomp", func(w http.ResponseWriter, r *http.Request) {
				socket, err := websocket.Accept(w, r, nil)
				if err != nil {
					return
				}
				const frame = `"MESSAGE\ndestination:/topic/%s\ntags:[a]\n\n{\"price\":%v}\u0000"`
				_ = socket.Write(r.Context(), websocket.MessageText, fmt.Appendf(nil, "a["+frame+","+frame+"]", "lamp", 1234.56, "rug", 777.77))
				<-socket.CloseRead(context.Background()).Done()
			})
			v.open(`<script>new WebSocket("ws://" + location.host + "/stomp").onmessage = (e) => document.body.innerHTML = "<b>" + e.data.match(/[\d.]{7}/)</script>`)
			code := decode[tracetest.Answer](t, v.trace(args{"target": "b"}, `"code"`)).Code
			wantJSON(t, string(v.runTraced(code)), `{"price":1234.56}`)
		},
		"what the page sent": func(t *testing.T, v *visitor) {
			v.route("/save", 0, "{}")
			v.open(`<p>Draft 4471</p><script>fetch("/save", {method: "POST", body: '{"title":"Draft 4471"}'})</script>`)
			wantNotIn(t, v.trace(args{"target": "p"}, `"kind":"html"`), "/save")
			wantNotIn(t, v.trace(args{"target": "p", "direction": "sent"}, `"sent":true`, "$.title", "no_code"), `"html"`)
		},
		"bad input": func(t *testing.T, v *visitor) {
			v.open(`<input type=password value=hu5h71234><hr>`)
			v.fails("invalid", "trace_source", v.with(nil), "nothing has been picked")
			v.fails("invalid", "trace_source", v.with(args{"target": "hr", "min_confidence": 80}), "0 to 1")
			v.fails("invalid", "trace_source", v.with(args{"target": "hr", "limit": 21}), "at most 20")
			v.fails("invalid", "trace_source", v.with(args{"target": "hr", "direction": "up"}))
			v.fails("not_found", "trace_source", v.with(args{"target": "h6", "timeout_ms": 0}))
			v.fails("denied", "trace_source", v.with(args{"target": "input"}), "protected")
			v.cannot("denied", "pick", args{"target": "input"}, "protected")
			v.trace(args{"target": "hr"}, "unknown")
		},
		"a pick of a target lasts until the page navigates": func(t *testing.T, v *visitor) {
			v.tracedItem()
			v.tracedShop("/item", "{}")
			text := v.do("pick", args{"target": "text=$12.99"}, `"selector":"b.price"`, `"data-unit":"each"`, `"tag":"b"`, `"path":"$.cents"`)
			pick := decode[struct {
				Ref, Selector, XPath string
				Time, Expires        time.Time
			}](t, text)
			for _, target := range []string{pick.Ref, pick.Selector, pick.XPath} {
				v.do("read", args{"target": target}, "12.99")
			}
			if life := pick.Expires.Sub(pick.Time); life != 10*time.Minute {
				t.Errorf("the pick lasts %v", life)
			}
			v.trace(nil, `"path":"$.cents"`, `"code"`)
			v.do("navigate", args{"go": "reload"})
			v.fails("stale_ref", "trace_source", v.with(nil), "the pick expired")
		},
	})
}
