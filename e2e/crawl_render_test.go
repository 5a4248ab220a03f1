package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	// addItems adds an item every 20 ms, after a pause, up to a count.
	addItems = `<ul></ul><script>const add = (left) => {
		document.querySelector("ul").append(Object.assign(document.createElement("li"), {textContent: left}))
		if (left > 1) setTimeout(add, 20, left - 1)
	}; `
	// twoBatches has one item, and adds another once a slow request has ended.
	twoBatches = `<ul><li>1</ul><script>fetch("/more").then(() => document.querySelector("ul").insertAdjacentHTML("beforeend", "<li>2"))</script>`
	hashRouter = `<h1></h1><a href="#/mugs"></a><a href="#!lamps"></a><a href="#page=2"></a><a href="#/"></a><a href="#top"></a><a href="/plain#top"></a>
		<script>document.querySelector("h1").textContent = location.hash || "home"</script>`
)

func TestARenderedCrawlReadsPagesWhole(t *testing.T) {
	t.Parallel()
	routes := http.NewServeMux()
	routes.HandleFunc("/more", func(http.ResponseWriter, *http.Request) { time.Sleep(300 * time.Millisecond) })
	routes.Handle("/", pages{
		"/slow":     addItems + `setTimeout(add, 800, 60)</script>`,
		"/late":     addItems + `setTimeout(add, 200, 3)</script>`,
		"/endless":  addItems + `add(Infinity)</script>`,
		"/batches":  twoBatches,
		"/batches2": twoBatches,
		"/clock":    `<li></li><script>setInterval(() => document.querySelector("li").textContent = Date.now(), 50)</script>`,
		"/button":   addItems + `</script><button onclick="add(Infinity)">More</button>`,
		"/links":    `<button onclick="this.outerHTML = '<a href=/plain>Next</a>'">More</button>`,
		"/app":      hashRouter,
		"/plain":    `<h1>Plain</h1>`,
	})
	site := serve(t, routes)
	h := newHome(t).profile(`{extends: local}`)
	const (
		count   = `({doc}) => seen.push(doc.extract("li").length)`
		heading = `({doc, enqueue}) => { seen.push(doc.querySelector("h1").textContent); enqueue() }`
	)
	for _, c := range []struct{ name, paths, handler, options, want, incomplete string }{
		{name: "a list that fills slowly, and a clock", paths: `"/slow", "/clock"`, handler: count, want: `[1, 60]`},
		{name: "a list without end", paths: `"/endless"`, handler: `({doc}) => doc.extract("li")`, options: "timeout: 4000", want: `[]`, incomplete: "/endless"},
		{name: "a list without end that is ready, and one that never is", paths: `"/endless", "/late"`, options: `ready: "li:nth-child(9)"`, want: `[false, true]`,
			handler: `({doc}) => seen.push(doc.extract("li").length !== 3)`},
		{name: "lists that are ready too early", paths: `"/plain", "/batches", "/batches2"`, options: `ready: "li", concurrency: 1`, handler: count, want: `[0, 2, 2]`},
		{name: "a list that the handler starts", paths: `"/button"`, want: `[]`, incomplete: "/button",
			handler: `async ({page}) => { await page.click("button"); await page.extract("li") }`},
		{name: "links that the handler reveals", paths: `"/links"`, want: `["More Next", "Plain Plain"]`,
			handler: `async ({page, doc, depth, enqueue}) => {
				const before = doc.querySelector("body")
				if (!depth) await page.click("button")
				seen.push(before.text() + " " + doc.text())
				enqueue()
			}`},
		{name: "routes", paths: `"/app#/cups", "/app#top"`, handler: heading, options: "concurrency: 3",
			want: `["#!lamps", "#/cups", "#/mugs", "#page=2", "Plain", "home"]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			h := h.in(t)
			got := decode[report](t, h.script(fmt.Sprintf(`const seen = []; await crawl([%s].map((path) => %q + path), %s, {render: true, %s}); return seen.sort()`,
				c.paths, site.URL, c.handler, c.options), "--report").Stdout)
			wantJSON(t, string(got.Result), c.want)
			notes := strings.Join(got.Incomplete, "\n")
			if c.incomplete != "" {
				wantIn(t, notes, "still growing or loading when read: "+site.URL+c.incomplete)
			} else if notes != "" {
				t.Errorf("got the notes %s, want none", notes)
			}
			wantIn(t, h.run("replay", got.RunID).Stderr, "the same result, the same rows, the same fuel")
		})
	}
}

func TestAutoRendersOnlyWhatTheHandlerNeeds(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	mux.HandleFunc("/{kind}/{n}", func(w http.ResponseWriter, r *http.Request) {
		n := r.PathValue("n")
		price := `<b>` + n + `</b>`
		if r.PathValue("kind") == "app" || n == "11" {
			price = `<b data-price=` + n + `></b>`
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, `<body><main><h1>%s</h1>%s</main><script>
			document.body.prepend(Object.assign(document.createElement("p"), {textContent: "We use cookies"}))
			for (const b of document.querySelectorAll("[data-price]")) b.textContent = b.dataset.price
			new Image().src = "/rendered?" + location.pathname</script>`, r.URL.Path, price)
	})
	site := serve(t, mux)
	h := newHome(t).profile(`{extends: local}`)
	got := decode[report](t, h.script(`const paths = [..."0123456789", 10, 11, 12].map((n) => "/shop/" + n).concat("/app/1", "/app/2"), rows = []
		await crawl(paths.map((path) => "`+site.URL+`" + path), ({doc}) => {
			rows.push(doc.querySelector("main").extract("b", {price: {type: "number"}})[0].price)
		}, {render: "auto", concurrency: 1})
		return rows`, "--report").Stdout)
	wantJSON(t, string(got.Result), `[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 1, 2]`)
	wantIn(t, strings.Join(got.Incomplete, "\n"), "/shop/11 needed the browser, but 8 pages like it had been read without")
	rendered := slices.DeleteFunc(site.Requests(), func(request string) bool { return !strings.Contains(request, "/rendered") })
	if len(rendered) != 7 {
		t.Errorf("rendered %q, want three samples, the page with an empty price, the one after it, and two of the other kind", rendered)
	}
	wantIn(t, h.run("replay", got.RunID).Stderr, "the same result, the same rows, the same fuel")
}
