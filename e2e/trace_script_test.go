package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// tracedScript is the part of a trace that is about its code.
type tracedScript struct {
	Code        string
	Notes       []string `json:"code_notes"`
	NeedsChrome string   `json:"needs_chrome"`
}

// scriptFor traces a target, whose script must not need Chrome.
func (v *visitor) scriptFor(target string) tracedScript {
	v.t.Helper()
	text := v.trace(args{"target": target}, `"code"`)
	wantNotIn(v.t, text, "hu5h7", "needs_chrome")
	return decode[tracedScript](v.t, text)
}

// wantRun runs code, and compares its result. The report must have just one note for each text.
func (v *visitor) wantRun(code string, input args, want string, notes ...string) {
	v.t.Helper()
	got := decode[struct {
		Result     json.RawMessage
		Incomplete []string
	}](v.t, anyFence.ReplaceAllString(v.ok("run_code", v.with(args{"code": code, "input": input})), ""))
	wantJSON(v.t, string(got.Result), want)
	wantIn(v.t, strings.Join(got.Incomplete, "\n"), notes...)
	if len(got.Incomplete) != len(notes) {
		v.t.Errorf("got the notes %q, want %q", got.Incomplete, notes)
	}
	if v.t.Failed() {
		v.t.Log(code)
	}
}

// answer serves what a function gives for each request. Nothing is a 403.
func (v *visitor) answer(path string, body func(*http.Request) string) {
	v.routes.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		text := body(r)
		w.Header().Set("Content-Type", map[bool]string{true: "text/html", false: "application/json"}[strings.HasPrefix(text, "<")])
		if text == "" {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, text)
	})
}

const tracedHelpers = `<body><script>const get = (url, init) => fetch(url, init).then((r) => r.json());
	const list = (rows) => document.body.insertAdjacentHTML("beforeend", "<ul>" + rows.map((r) => "<li>" + r.name).join("") + "</ul>");`

// timedPage asks with the time in many forms. Its fragment may set the time.
const timedPage = tracedHelpers + `const now = +location.hash.slice(1) || Date.now(), at = () => new Date(now), iso = (t) => new Date(t).toISOString();
	const two = (n) => String(n).padStart(2, 0), monday = at();
	monday.setDate(monday.getDate() - (monday.getDay() + 6) % 7);
	get("/days/" + iso(now).slice(0, 10).replaceAll("-", "/") + "?" + new URLSearchParams({
		time: now / 1000, start: Math.floor(now / 1000) - 3600, step: 14, fixed: "2020-02-02", end: Math.ceil(now / 3e5) * 3e5, near: Math.round(now / 36e5) * 3600,
		q: "made:>" + iso(now - 7 * 864e5).slice(0, 10) + " lamp", midnight: iso(at().setHours(0, 0, 0, 0)), month: at().getMonth() + 1,
		week: two(monday.getDate()) + "." + two(monday.getMonth() + 1) + "." + monday.getFullYear(), last: iso(Date.UTC(at().getUTCFullYear(), at().getUTCMonth(), 0)).slice(0, 10),
	}), {method: "POST", headers: {"x-sent": iso(now)}, body: JSON.stringify({range: {from: at().setUTCMonth(at().getUTCMonth() - 1), to: now + "000000"}})}).then(list)</script>`

func TestATracedScriptStaysRight(t *testing.T) {
	const lamps = `[{"name":"Desk lamp"},{"name":"Floor lamp"}]`
	visit(t, "", visits{
		"it asks what the page would at another time": func(t *testing.T, v *visitor) {
			var asked atomic.Value
			v.answer("/days/", func(r *http.Request) string {
				body, _ := io.ReadAll(r.Body)
				asked.Store(fmt.Sprintln(r.URL, r.Header.Get("X-Sent"), string(body)))
				return lamps
			})
			v.do("emulate", args{"timezone": "America/New_York"})
			page := v.URL + v.host(timedPage)
			v.do("navigate", args{"url": page})
			code := v.scriptFor("text=Desk lamp").Code
			for i, later := range []string{"2029-03-11T06:30:01.25Z", "2032-01-01T02:10:00.5Z"} {
				then, _ := time.Parse(time.RFC3339, later)
				v.do("navigate", args{"url": fmt.Sprint(page, "?", i, "#", then.UnixMilli())}, "Desk lamp")
				want := asked.Swap("")
				v.wantRun(fmt.Sprintf("Date.now = () => %d; %s", then.UnixMilli(), code), nil, lamps)
				if asked.Load() != want {
					t.Errorf("at %s it asked\n%swant\n%sfrom\n%s", later, asked.Load(), want, code)
				}
			}
		},
		"it fetches tokens and ids afresh": func(_ *testing.T, v *visitor) {
			var day atomic.Int64
			of := func(format string) string { return fmt.Sprintf(format, 4+day.Load()) }
			v.answer("/shop", func(*http.Request) string {
				return of(`<meta name=csrf-token content="hu5h7c%d">`) + tracedHelpers + of(`const config = {nonce: "hu5h7n%d"};`) + `(async () => {
					const {auth, builds} = await get("/session", {headers: {"x-csrf-token": document.querySelector("meta").content}});
					list(await get("/builds/" + builds[0].id + "?size=4&api_key=" + config.nonce + "&r=" + Math.random(), {headers: {authorization: "Bearer " + auth.access_token}}));
				})()</script>`
			})
			v.answer("/session", func(r *http.Request) string {
				return map[string]string{of("hu5h7c%d"): of(`{"retries":4,"auth":{"access_token":"hu5h7t%d"},"builds":[{"id":%[1]d},{"id":2}]}`)}[r.Header.Get("X-Csrf-Token")]
			})
			v.answer("/builds/", func(r *http.Request) string {
				asked := fmt.Sprint(r.URL.Path, r.FormValue("size"), r.FormValue("api_key"), r.Header.Get("Authorization"))
				return map[string]string{of("/builds/%d4hu5h7n%[1]dBearer hu5h7t%[1]d"): of(`[{"name":"Desk lamp"},{"name":"Lamp %d"}]`)}[asked]
			})
			v.do("navigate", args{"url": v.URL + "/shop"})
			code := v.scriptFor("text=Desk lamp").Code
			day.Add(1)
			v.wantRun(code, nil, `[{"name":"Desk lamp"},{"name":"Lamp 5"}]`)
		},
		"it follows a signed link under any key, and keeps a record that a click may have chosen": func(_ *testing.T, v *visitor) {
			var later atomic.Bool
			v.answer("/shelves", func(*http.Request) string {
				return map[bool]string{false: `{"l\"];throw 1//\n":"/stock?signature=hu5h7a1","ids":[71,72]}`, true: `{"l\"];throw 1//\n":"/stock?signature=hu5h7b2","ids":[70,71]}`}[later.Load()]
			})
			v.answer("/stock", func(r *http.Request) string {
				return map[bool]string{later.Load(): lamps}[r.FormValue("signature") == "hu5h7b2"]
			})
			v.answer("/shelf/{id}", func(r *http.Request) string { return `{"name":"Shelf ` + r.PathValue("id") + `"}` })
			v.open(`<button>Open</button>` + tracedHelpers + `get("/shelves").then(({ids, ...odd}) => {
				get(Object.values(odd)[0]).then(list);
				document.querySelector("button").onclick = () => get("/shelf/" + ids[0]).then((s) => say(s.name));
			})</script>`)
			v.click("button", "Shelf 71")
			stock := v.scriptFor("text=Desk lamp").Code
			shelf := v.scriptFor("p").Code
			later.Store(true)
			v.wantRun(stock, nil, lamps)
			v.wantRun(shelf, nil, `{"name":"Shelf 71"}`, "may take another on a later day")
		},
		"it leaves a cookie and a signature to the page": func(t *testing.T, v *visitor) {
			v.route("/lamps/", 0, lamps, "Content-Type", "application/json")
			for address, why := range map[string]string{`document.cookie.slice(5)`: "repeats a cookie", `Date.now() % 99991`: "follows the clock"} {
				path := v.host("") + "/shop"
				v.route(path, 0, tracedHelpers+`get("/lamps/" + `+address+`).then(list)</script>`, "Set-Cookie", "cart=40417733; Path=/")
				v.do("navigate", args{"url": v.URL + path})
				v.wantRun(decode[tracedScript](t, v.trace(args{"target": "text=Desk lamp"}, why, `find: \"`+v.URL+`/lamps/\"`)).Code, nil, lamps)
			}
		},
		"it keeps keys, and says what it cannot explain or reach": func(t *testing.T, v *visitor) {
			v.route("/rates", 0, `{"total":9,"rates":{"USD":{"name":"Dollar"},"GBP":{"name":"Pound"}}}`, "Content-Type", "application/json")
			v.open(tracedHelpers + `get("/rates?v=" + btoa("build 20931 of the shop")).then(({rates}) => list(Object.values(rates)))</script>`)
			script := v.scriptFor("text=Pound")
			notes := []string{"seems to have more pages", "holds query.v as the page sent it"}
			wantIn(t, strings.Join(script.Notes, " "), notes...)
			v.wantRun(script.Code, nil, `[{"key":"USD","name":"Dollar"},{"key":"GBP","name":"Pound"}]`, notes...)
		},
		"it finds a cursor under any name": func(_ *testing.T, v *visitor) {
			v.answer("/feed", func(r *http.Request) string {
				return map[string]string{"": `[{"n":9,"name":"Ash"},{"n":8,"name":"Box"}]`, "8": `[{"n":7,"name":"Cork"}]`, "7": `[{"n":6,"name":"Elm"}]`, "6": `[]`}[r.FormValue("below")]
			})
			v.open(tracedHelpers+`get("/feed").then(async (first) => list([...first, ...await get("/feed?below=" + first[1].n)]))</script>`, "Cork")
			v.wantRun(v.scriptFor("text=Box").Code, nil, `[{"n":9,"name":"Ash"},{"n":8,"name":"Box"},{"n":7,"name":"Cork"},{"n":6,"name":"Elm"}]`)
		},
		"it tries a page number where a response says that there is more": func(_ *testing.T, v *visitor) {
			var isPaged atomic.Bool
			v.answer("/find", func(r *http.Request) string {
				if r.FormValue("page") == "2" && isPaged.Load() {
					return `{"more":false,"results":[{"name":"Rug"}]}`
				}
				return `{"more":true,"results":` + lamps + `}`
			})
			v.open(tracedHelpers + `get("/find?q=a").then(({results}) => list(results))</script>`)
			code := v.scriptFor("text=Desk lamp").Code
			v.wantRun(code, nil, lamps, "page 2 repeated an earlier one")
			isPaged.Store(true)
			v.wantRun(code, nil, `[{"name":"Desk lamp"},{"name":"Floor lamp"},{"name":"Rug"}]`)
		},
		"it follows a pager from its first page, up to a bound": func(_ *testing.T, v *visitor) {
			var pages atomic.Int64
			v.answer("/list", func(r *http.Request) string {
				page, _ := strconv.ParseInt(r.FormValue("p"), 10, 64)
				html := fmt.Sprintf("<ul><li>Lamp %d<li>Rug %[1]d</ul>", max(page, 1))
				for other := range pages.Load() {
					html += fmt.Sprintf(`<a href="?kind=all&p=%d">%[1]d</a>`, other+1)
				}
				return html
			})
			v.do("navigate", args{"url": v.URL + "/list?kind=all"})
			unpaged := v.scriptFor("text=Lamp 1").Code
			pages.Store(2)
			v.do("navigate", args{"url": v.URL + "/list?kind=all&p=2"})
			code := v.scriptFor("text=Lamp 2").Code
			pages.Store(3)
			const first = `[{"value":"Lamp 1"},{"value":"Rug 1"}`
			v.wantRun(code, nil, first+`,{"value":"Lamp 2"},{"value":"Rug 2"},{"value":"Lamp 3"},{"value":"Rug 3"}]`)
			v.wantRun(code, args{"max_pages": 1}, first+`]`, "stopped after 1 pages")
			v.wantRun(unpaged, nil, first+`]`, "now has more pages")
		},
		"it reads a record's parts and its inputs, and says when it is led to a sign-in": func(t *testing.T, v *visitor) {
			var hasEnded atomic.Bool
			v.route("/login", 0, `<h1>Sign in</h1>`)
			v.routes.HandleFunc("/repos", func(w http.ResponseWriter, r *http.Request) {
				if hasEnded.Load() {
					http.Redirect(w, r, "/login", http.StatusFound)
					return
				}
				const row = `<li><p><a>ann</a>/<a>%s</a></p><input type=checkbox value=1><input name=row-%d-stock value=%d>`
				fmt.Fprintf(w, `<!doctype html><h2>Two repositories</h2><ul>`+row+row+`</ul>`, "shed", 0, 31, "yard", 1, 47)
			})
			v.do("navigate", args{"url": v.URL + "/repos"})
			names := v.scriptFor("text=shed").Code
			heading := v.scriptFor("h2").Code
			v.wantRun(names, nil, `[{"value":"shed","a":"ann","input":"31"},{"value":"yard","a":"ann","input":"47"}]`)
			v.wantRun(v.scriptFor("[name=row-1-stock]").Code, nil, `[{"value":"31","a":"ann","a2":"shed"},{"value":"47","a":"ann","a2":"yard"}]`)
			hasEnded.Store(true)
			v.wantRun(names, nil, `[]`, "led from /repos/ to /login/", "has no rows")
			v.fails("script_error", "run_code", v.with(args{"code": heading}), "no longer has the value")
		},
		"it counts pages from 0, and compares its rows with the total": func(_ *testing.T, v *visitor) {
			var total atomic.Int64
			total.Store(3)
			v.answer("/trees", func(r *http.Request) string {
				rows := map[string]string{"": `{"name":"Ash"},{"name":"Box"}`, "0": `{"name":"Ash"},{"name":"Box"}`, "1": `{"name":"Cork"}`}[r.FormValue("page")]
				return fmt.Sprintf(`{"total":%d,"rows":[%s]}`, total.Load(), rows)
			})
			v.open(tracedHelpers+`get("/trees").then(async ({rows}) => list([...rows, ...(await get("/trees?page=1")).rows]))</script>`, "Cork")
			code := v.scriptFor("text=Cork").Code
			const all = `[{"name":"Ash"},{"name":"Box"},{"name":"Cork"}]`
			v.wantRun(code, nil, all)
			total.Store(8)
			v.wantRun(code, nil, all, "counts 8 rows, and its pages gave 3")
		},
		"it follows an id in the document, in a header and in storage": func(t *testing.T, v *visitor) {
			var day atomic.Int64
			v.answer("/desk", func(*http.Request) string {
				return fmt.Sprintf(`<html data-rows="/runs/%d/rows">`, 71+day.Load()) + tracedHelpers + fmt.Sprintf(`const build = %d;`, 4171+day.Load()) + `
					fetch("/head").then((r) => get(document.documentElement.dataset.rows + "?" + new URLSearchParams({
						build, ...JSON.parse(localStorage.seen ?? "{}"), rev: r.headers.get("x-revision")}))).then(list)</script>`
			})
			v.routes.HandleFunc("/head", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Revision", fmt.Sprint(55+day.Load())) })
			v.answer("/runs/{id}/rows", func(r *http.Request) string {
				return `[{"name":"Desk lamp"},{"name":"` + r.PathValue("id") + " " + r.FormValue("build") + " " + r.FormValue("rev") + r.FormValue("since") + `"}]`
			})
			v.do("navigate", args{"url": v.URL + "/desk"})
			code := v.scriptFor("text=Desk lamp").Code
			day.Add(1)
			v.wantRun(code, nil, `[{"name":"Desk lamp"},{"name":"72 4172 56"}]`)
			v.open(`<script>localStorage.seen = '{"since":"+17"}'</script>`)
			v.do("navigate", args{"url": v.URL + "/desk"})
			code = decode[tracedScript](t, v.trace(args{"target": "text=Desk lamp"}, "from the page's storage")).Code
			v.open(`<script>localStorage.seen = '{"since":"+18"}'</script>`)
			v.wantRun(code, nil, `[{"name":"Desk lamp"},{"name":"72 4172 56+18"}]`)
		},
		"it holds no value that the page computes without saying so": func(t *testing.T, v *visitor) {
			v.route("/head", 0, `{"newest":40}`)
			v.route("/lamps", 0, lamps)
			v.open(`<script>localStorage.read = 17</script>`)
			v.open(tracedHelpers + `const settings = {"size": 9}; get("/head").then(({newest}) =>
				get("/lamps?" + new URLSearchParams({page: 1, ...settings, above: +localStorage.read + 1, below: newest - 5}))).then(list)</script>`)
			v.wantRun(v.scriptFor("text=Desk lamp").Code, nil, lamps, "holds query.above", "holds query.below")
		},
		"it finds a cursor in a header": func(_ *testing.T, v *visitor) {
			v.routes.HandleFunc("/feed", func(w http.ResponseWriter, r *http.Request) {
				mark := r.FormValue("mark")
				w.Header().Set("X-Onward", map[string]string{"": "k7", "k7": "k3"}[mark])
				fmt.Fprintf(w, `[{"name":"Ash%s"},{"name":"Box%[1]s"}]`, mark)
			})
			v.open(tracedHelpers+`fetch("/feed").then(async (r) => list([...await r.json(), ...await get("/feed?mark=" + r.headers.get("x-onward"))]))</script>`, "Boxk7")
			v.wantRun(v.scriptFor("text=Boxk7").Code, nil, `[{"name":"Ash"},{"name":"Box"},{"name":"Ashk7"},{"name":"Boxk7"},{"name":"Ashk3"},{"name":"Boxk3"}]`)
		},
		"it follows a pager that is a form": func(_ *testing.T, v *visitor) {
			v.answer("/list", func(r *http.Request) string {
				page, _ := strconv.Atoi(r.FormValue("seite"))
				return fmt.Sprintf(`<ul><li>Lamp %d<li>Rug %[1]d</ul><form><button name=seite value=1>1</button><button name=seite value=2>2</button></form>`, max(page, 1))
			})
			v.do("navigate", args{"url": v.URL + "/list"})
			v.wantRun(v.scriptFor("text=Lamp 1").Code, nil, `[{"value":"Lamp 1"},{"value":"Rug 1"},{"value":"Lamp 2"},{"value":"Rug 2"}]`)
		},
		"it reads a value whose class tells its state": func(_ *testing.T, v *visitor) {
			var later atomic.Bool
			v.answer("/status", func(*http.Request) string {
				const page = `<main><div class="box %s"><h1>Mail</h1><b class="badge %[1]s">%s</b></div></main><footer><b class="badge %s">Open</b></footer>`
				return map[bool]string{false: fmt.Sprintf(page, "good", "Working", "plain"), true: fmt.Sprintf(page, "bad", "Down", "good")}[later.Load()]
			})
			v.do("navigate", args{"url": v.URL + "/status"})
			code := v.scriptFor("text=Working").Code
			later.Store(true)
			v.wantRun(code, nil, `[{"value":"Down"}]`)
		},
		"it takes no other request to the same address for its own": func(t *testing.T, v *visitor) {
			v.answer("/index", func(r *http.Request) string { return `{"name":"All ` + r.FormValue("route") + `"}` })
			v.open(`<button>Open</button>` + tracedHelpers + `const ask = (route) => get("/index?route=" + route, {method: "PUT"});
				ask("menus");
				document.querySelector("button").onclick = () => ask("lamps").then((s) => say(s.name))</script>`)
			v.click("button", "All lamps")
			code := decode[tracedScript](t, v.trace(args{"target": "p"}, "needs_chrome")).Code
			v.fails("script_error", "run_code", v.with(args{"code": code, "input": args{"wait_ms": 100}}), "did not get the data")
		},
	})
}
