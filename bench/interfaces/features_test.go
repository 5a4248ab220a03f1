package interfaces

import (
	"slices"

	"glovebox/bench/internal/rig"
)

// A feature is one piece of work, as each interface asks for it. In its texts, $site is the site, $n the size,
// $last one less, $run the last run that was made, and $each(text)$ the text $n times over, numbered at #.
// An operation is its name and its arguments, and each of several ends with ";;".
type feature struct {
	name string
	size int // the smaller
	unit string

	// Set-up, which is not timed.
	full     bool   // it needs the permission full
	fresh    bool   // the session must be a new one
	page     string // the site's page to be on
	saved    string // a script to save as "saved"
	recorded string // a script to run
	given    string // operations to perform
	anew     string // operations to perform before each sample
	reset    string // page JS to run before each sample
	undo     string // operations to perform after the last sample

	tool    string // operations, for MCP and `glovebox call`
	guest   string
	query   string
	command string // in place of `glovebox call`; its standard input is the guest, or stdin
	stdin   string
	goFile  string // the text of $go, a file that the command may name

	effect string                     // page JS whose value is checked, in place of the output
	proof  string                     // operations whose output is checked, likewise
	check  func(*trial, string) error // by default, that each of the $n lamps is named
}

const (
	fields    = `{"name": "h2", "price": {"css": ".price", "type": "number"}, "link": "a@href"}`
	columns   = `SELECT TEXT("h2") AS name, NUMBER(TEXT(".price")) AS price, ATTR("a", "href") AS link `
	emitLamps = `for (let i = 0; i < $n; i++) emit({name: "Lamp " + i, price: i + 0.5})`
	readLamps = `for (let i = 0; i < $n; i++) emit(await (await fetch("$site/item/" + i)).text())`
	sendLamps = `for (let i = 0; i < $n; i++) await fetch("$site/item/" + i, {method: "POST", body: "Lamp " + i})`
	parsed    = `const url = "$site/list/$n", doc = parseHTML(await (await fetch(url)).text(), url); `
	emptied   = `document.querySelectorAll("input, output, select").forEach((e) => { e.value = "" })`
	values    = `[...document.querySelectorAll("input, output, select")].map((e) => e.value).join()`

	readLampsByQuery = `SET concurrency = 1 FOR EACH i IN RANGE(0, $last) SELECT TEXT("h1") FROM STATIC "$site/item/" || i END`

	emitFromGo = `package main; import ("fmt"; "glovebox/guests/sdk")
		type row struct { Name string; Price float64 }
		func main() { for i := range $n { sdk.Emit(row{fmt.Sprint("Lamp ", i), float64(i) + 0.5}) } }`
)

var features = slices.Concat(browsing, inTabs, scraping, inFiles, inSessions, running, inLibrary, formats("json", "jsonl", "table", "csv", "html", "xml", "yaml"))

var browsing = []feature{
	{
		name: "Navigate", size: 200, unit: "products", effect: `document.querySelector("ul").textContent`, reset: `document.body.replaceChildren()`, page: "item",
		tool:  `browser_navigate {"url": "$site/list/$n", "snapshot": false}`,
		guest: `await page.goto("$site/list/$n")`,
		query: `NAVIGATE TO "$site/list/$n"`,
	},
	{
		name: "Snapshot", size: 200, unit: "products", page: "list",
		tool: `browser_snapshot {}`, guest: `return page.snapshot()`,
	},
	{
		name: "Snapshot of frames", size: 3, unit: "frames", page: "frames",
		tool: `browser_snapshot {}`, guest: `return page.snapshot()`,
	},
	{
		name: "Find in a snapshot", size: 200, unit: "products", page: "list", check: holds(`Lamp $last`),
		tool: `browser_snapshot {"find": "Lamp $last"}`, guest: `return host.call("browser_snapshot", {find: "Lamp $last"})`,
	},
	{
		name: "Read as Markdown", size: 200, unit: "products", page: "list",
		tool: `browser_read {}`, guest: `return page.markdown()`,
	},
	{
		name: "Read as text", size: 200, unit: "products", page: "list",
		tool: `browser_read {"format": "text"}`, guest: `return page.innerText("body")`, query: `SELECT dom.text`,
	},
	{
		name: "Read as HTML", size: 200, unit: "products", page: "list",
		tool: `browser_read {"format": "html"}`, guest: `return page.content()`, query: `SELECT dom.html`,
	},
	{
		name: "Extract", size: 200, unit: "products", page: "list",
		tool:  `browser_extract {"selector": ".product", "fields": ` + fields + `}`,
		guest: `return page.extract(".product", ` + fields + `)`,
		query: columns + `EACH ".product"`,
	},
	{
		name: "Extract a table", size: 200, unit: "rows", page: "table",
		tool: `browser_extract {"selector": "table"}`, guest: `return page.extract("table")`, query: `SELECT * EACH "table"`,
	},
	{
		name: "Extract an endless list", size: 40, unit: "rows", anew: `browser_navigate {"url": "$site/endless/$n", "snapshot": false}`,
		tool:  `browser_extract {"selector": "li", "fields": {"name": ""}, "scroll": true, "limit": $n}`,
		guest: `return page.extract("li", {name: ""}, {scroll: true, limit: $n})`,
	},
	{
		name: "Read by locator, one by one", size: 20, unit: "products", page: "list",
		guest: `for (const product of await page.locator(".product").all()) emit(await product.locator("h2").textContent())`,
	},
	{
		name: "Evaluate", size: 200, unit: "products", page: "list",
		tool:  `browser_evaluate {"code": "[...document.querySelectorAll('h2')].map((h) => h.textContent)"}`,
		guest: `return page.$$eval("h2", (all) => all.map((h) => h.textContent))`,
	},
	{
		name: "Click", size: 200, unit: "products", page: "controls", reset: emptied, effect: values,
		tool: `browser_click {"target": "#all", "snapshot": false}`, guest: `await page.click("#all")`, query: `CLICK "#all"`,
	},
	{
		name: "Click by role", size: 200, unit: "products", page: "controls", reset: emptied, effect: values,
		tool:  `browser_click {"target": "role=button[name=\"All\"]", "snapshot": false}`,
		guest: `await page.getByRole("button", {name: "All"}).click()`,
		query: `CLICK 'role=button[name="All"]'`,
	},
	{
		name: "Click, and see what changed", size: 200, unit: "products", page: "controls", given: `browser_snapshot {}`, reset: emptied, effect: values,
		tool: `browser_click {"target": "#all"}`,
	},
	{
		name: "Hover", size: 200, unit: "products", page: "list", effect: `document.querySelector("h2:hover").textContent`, check: holds("Lamp $last"),
		tool: `browser_hover {"target": "li:last-child h2", "snapshot": false}`, guest: `await page.hover("li:last-child h2")`,
	},
	{
		name: "Fill", size: formFields / 10, unit: "fields", page: "form", reset: emptied, effect: values,
		tool:  `browser_fill {"fields": [$each({"target": "[id=f#]", "value": "Lamp #"},)$], "snapshot": false}`,
		guest: `for (let i = 0; i < $n; i++) await page.fill("#f" + i, "Lamp " + i)`,
		query: `FOR EACH i IN RANGE(0, $last) INSERT "Lamp " || i INTO "#f" || i END`,
	},
	{
		name: "Select an option", size: 200, unit: "options", page: "choices", reset: emptied, effect: values, check: holds("Lamp $last"),
		tool:  `browser_fill {"fields": [{"target": "#field", "value": "Lamp $last"}], "snapshot": false}`,
		guest: `await page.selectOption("#field", "Lamp $last")`,
		query: `INSERT "Lamp $last" INTO "#field"`,
	},
	{
		name: "Choose in a custom drop-down", size: 200, unit: "options", page: "menu",
		reset: `field.textContent = "None"`, effect: `field.textContent`, check: holds("Lamp $last"),
		tool:  `browser_fill {"fields": [{"target": "#field", "value": "Lamp $last"}], "snapshot": false}`,
		guest: `await page.selectOption("#field", "Lamp $last")`,
	},
	{
		name: "Press keys", size: 8, unit: "keys", page: "controls", reset: emptied, effect: `field.value.length + " keys"`, check: holds("$n keys"),
		tool:  `browser_press {"target": "#field", "keys": "$each(a )$", "snapshot": false}`,
		guest: `await page.type("#field", "a".repeat($n))`,
	},
	{
		name: "Scroll to the end", size: 200, unit: "products", page: "list", reset: `scrollTo(0, 0)`,
		effect: `scrollY + innerHeight + 1 >= document.documentElement.scrollHeight`, check: holds("true"),
		tool: `browser_scroll {"by": "end"}`, guest: `await host.call("browser_scroll", {by: "end"})`,
	},
	{
		name: "Wait for text", size: 200, unit: "products", page: "list", effect: `document.querySelector("ul").textContent`,
		tool:  `browser_wait {"target": "text=Lamp $last", "snapshot": false}`,
		guest: `await page.getByText("Lamp $last").waitFor()`,
		query: `WAIT("text=Lamp $last")`,
	},
	{
		name: "Screenshot", size: 6, unit: "products", page: "list", check: pictureOfAll,
		tool: `browser_screenshot {"full_page": true, "format": "png"}`, guest: `return page.screenshot({fullPage: true})`,
	},
	{
		name: "PDF", size: 20, unit: "products", page: "list", check: pdfOfAll,
		tool: `browser_pdf {}`, guest: `return page.pdf()`, query: `SELECT PDF()`,
	},
	{
		name: "Download", size: 500, unit: "products", page: "download", check: fileOfAll,
		guest: `const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]); return download.saveAs("lamps.html")`,
	},
	{
		name: "Upload", size: 500, unit: "names", page: "upload",
		guest: `await page.setInputFiles("#field", {name: "lamps.txt", buffer: Buffer.from("$each(Lamp #,)$")});
			return page.evaluate("field.files[0].text()")`,
	},
	{
		name: "List frames", size: 3, unit: "frames", page: "frames", check: holds("/item/$last"),
		tool: `browser_frames {}`, guest: `return host.call("browser_frames")`,
	},
	{
		name: "List cookies", size: 10, unit: "cookies", page: "stored", fresh: true,
		tool: `browser_cookies {}`, guest: `return page.context().cookies()`, query: `SHOW cookies`,
	},
	{
		name: "Save and load a sign-in", size: 10, unit: "cookies and keys", page: "stored", fresh: true, check: holds(`"cookies":$n`),
		tool: `browser_storage {"action": "save", "name": "shop"};; browser_storage {"action": "load", "name": "shop", "session": "other"}`,
	},
	{
		name: "Console", size: 100, unit: "messages", page: "logs", fresh: true,
		tool: `browser_console {}`, guest: `return host.call("browser_console")`,
	},
	{
		name: "Network log", size: 20, unit: "requests", page: "requests", fresh: true,
		tool: `browser_network {}`, guest: `return host.call("browser_network")`,
	},
	{
		name: "Trace", size: 200, unit: "products", page: "rendered", check: holds(`$[$last].name`),
		tool: `trace_source {"target": "li:last-child b"}`, guest: `return host.call("trace_source", {target: "li:last-child b"})`,
	},
	{
		name: "Pages in two tabs", size: 4, unit: "pages",
		guest: `await Promise.all([0, 1].map(async (first) => {
			const tab = await browser.open();
			for (let i = first; i < $n; i += 2) { await tab.goto("$site/item/" + i); emit(await tab.textContent("h1")) } }))`,
		query: `SET concurrency = 2 FOR EACH i IN RANGE(0, $last) SELECT TEXT("h1") FROM "$site/item/" || i END`,
	},
}

var scraping = []feature{
	{
		name: "Fetch", size: 500, unit: "products",
		tool:  `fetch {"url": "$site/list/$n"}`,
		guest: `return (await fetch("$site/list/$n")).text()`,
		query: `SELECT BODY(response) FROM STATIC "$site/list/$n"`,
	},
	{
		name: "Fetch as Markdown", size: 500, unit: "products",
		tool: `fetch {"url": "$site/list/$n", "format": "markdown"}`, guest: parsed + `return doc.markdown()`,
	},
	{
		name: "Fetch JSON rows", size: 500, unit: "rows",
		guest: `for (const row of await (await fetch("$site/api/$n")).json()) emit(row)`,
		query: `NAVIGATE TO STATIC "$site/api/$n" SELECT name, price FROM PARSE_JSON(BODY(response))`,
	},
	{
		name: "Fetch one by one", size: 20, unit: "pages", guest: readLamps, command: "run -",
		query: readLampsByQuery,
	},
	{
		name: "The same, with cookies and parsing", size: 20, unit: "pages", page: "item",
		guest: `for (let i = 0; i < $n; i++) {
			const response = await fetch("$site/item/" + i, {credentials: "include"});
			emit(parseHTML(await response.text(), response.url).extract("h1", {name: ""})[0]) }`,
		query: readLampsByQuery,
	},
	{
		name: "Fetch from the cache", size: 20, unit: "pages",
		guest: `for (let i = 0; i < $n; i++) emit(await (await fetch("$site/item/" + i, {cache: true})).text())`,
		query: `SET proxy.cache = true FOR EACH i IN RANGE(0, $last) SELECT TEXT("h1") FROM STATIC "$site/item/" || i END`,
	},
	{
		name: "parseHTML and extract", size: 500, unit: "products", command: "run -",
		guest: parsed + `for (const row of doc.extract(".product", ` + fields + `)) emit(row)`,
		query: columns + `FROM STATIC "$site/list/$n" EACH ".product"`,
	},
	{
		name: "parseHTML, cell by cell", size: 500, unit: "products", command: "run -",
		guest: parsed + `for (const p of doc.querySelectorAll(".product"))
			emit({name: p.querySelector("h2").textContent, price: p.querySelector(".price").textContent, link: p.querySelector("a").href})`,
	},
	{
		name: "Filter and sort", size: 500, unit: "products",
		guest: parsed + `doc.extract(".product", ` + fields + `).filter((row) => /lamp/i.test(row.name)).sort((a, b) => b.price - a.price).forEach((row) => emit(row))`,
		query: columns + `FROM STATIC "$site/list/$n" EACH ".product" WHERE name LIKE "%lamp%" ORDER BY price DESC`,
	},
	{
		name: "Crawl", size: 50, unit: "pages", command: "run -",
		guest: `await crawl(["$site/links/$n"], ({doc, enqueue}) => {
			for (const {link} of doc.extract("a", {link: "@href"})) enqueue(link);
			for (const row of doc.extract("h1", {name: ""})) emit(row) })`,
		query: `FOR EACH link IN (SELECT ATTR("href") FROM STATIC "$site/links/$n" EACH "a") SELECT TEXT("h1") FROM STATIC link END`,
	},
	crawlWith("A rendered crawl", `true`, 3),
	crawlWith("A crawl that renders where it must", `"auto"`, 50),
	{
		name: "Read dates", size: 500, unit: "dates", check: counts("2024-12-31"),
		guest: `for (let i = 0; i < $n; i++) emit(parseDate("On 31 December 2024 came lamp " + i, "en-GB"))`,
		query: `FOR EACH i IN RANGE(0, $last) SELECT DATE("On 31 December 2024 came lamp " || i, "en-GB") AS day END`,
	},
}

func crawlWith(name, render string, size int) feature {
	return feature{
		name: name, size: size, unit: "pages", command: "run -",
		guest: `await crawl(Array.from({length: $n}, (_, i) => "$site/item/" + i), ({doc}) => emit(doc.extract("h1", {name: ""})), {render: ` + render + `})`,
	}
}

var running = []feature{
	{
		name: "Emit", size: 2000, unit: "rows", guest: emitLamps, command: "run -",
		tool:  `run_code ` + rig.JSON(rig.Args{"code": emitLamps}),
		query: `FOR EACH i IN RANGE(0, $last) SELECT "Lamp " || i AS name, i + 0.5 AS price END`,
	},
	{
		name: "Emit from Go", size: 2000, unit: "rows",
		tool: `run_code ` + rig.JSON(rig.Args{"language": "go", "code": emitFromGo}), command: "run $go", goFile: emitFromGo,
	},
	{
		name: "Input", size: 2000, unit: "rows", check: holds("Lamp $last"),
		tool: `run_code {"code": "return input.rows.at(-1)", "input": {"rows": [$each({"name": "Lamp #"},)$]}}`,
	},
	{
		name: "Log", size: 50, unit: "lines", guest: `for (let i = 0; i < $n; i++) console.log("Lamp", i)`, command: "run - --report",
	},
	{
		name: "Format and sort with Intl", size: 500, unit: "rows", command: "run -",
		guest: `const money = new Intl.NumberFormat("de-DE", {style: "currency", currency: "EUR"});
			const rows = Array.from({length: $n}, (_, i) => "Lamp " + i + " " + money.format(i * 7.5));
			return rows.sort(new Intl.Collator("de").compare)`,
	},
	{
		name: "Hash", size: 200, unit: "digests", command: "run -",
		guest: `for (let i = 0; i < $n; i++) {
			const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode("Lamp " + i));
			if (digest.byteLength === 32) emit("Lamp " + i) }`,
	},
	{
		name: "A dry run", size: 5, unit: "writes", command: "run - --dry-run --report", stdin: sendLamps,
		tool: `run_code ` + rig.JSON(rig.Args{"code": sendLamps, "dry_run": true}),
	},
	{
		name: "Build TypeScript", size: 200, unit: "lines",
		tool: `run_code {"language": "ts", "code": "$each(emit('Lamp #' as string);\n)$"}`,
	},
	{
		name: "Explain a query", size: 20, unit: "statements", check: holds("/item/$last"),
		tool:    `query_explain {"query": "$each(SELECT title FROM STATIC '$site/item/#'\n)$"}`,
		command: "query --explain -", stdin: "$each(SELECT title FROM STATIC '$site/item/#'\n)$",
	},
	{
		name: "Save a script", size: 200, unit: "lines", check: holds("lamps"),
		tool:    `save_script {"name": "lamps", "code": "$each(emit('Lamp #');\n)$"}`,
		command: "scripts save lamps -", stdin: "$each(emit('Lamp #');\n)$",
	},
	{
		name: "Run a saved script", size: 500, unit: "rows", saved: emitLamps,
		tool: `run_script {"name": "saved"}`, command: "scripts run saved",
	},
	{
		name: "Run one in its own session", size: 200, unit: "products", saved: `await page.goto("$site/list/$n"); return page.extract(".product", ` + fields + `)`,
		tool: `run_script {"name": "saved"}`, command: "scripts run saved",
	},
	{
		name: "State", size: 20, unit: "keys",
		saved: `for (let i = 0; i < $n; i++) { state.set("key" + i, "Lamp " + i); emit(state.get("key" + i)) }`,
		tool:  `run_script {"name": "saved"}`, command: "scripts run saved",
	},
	{
		name: "Queue a run, and wait", size: 500, unit: "rows", saved: emitLamps, check: holds(`"completed"`),
		tool: `start_run {"name": "saved"};; get_run_status {"run_id": "$run", "wait_ms": 30000}`,
	},
	{
		name: "A run's report", size: 2000, unit: "rows", recorded: emitLamps,
		tool: `get_run_report {"run_id": "$run"}`, command: "runs export $run",
	},
	{
		name: "Replay", size: 50, unit: "fetches", recorded: readLamps,
		tool: `replay_run {"run_id": "$run"}`, command: "replay $run",
	},
}

func formats(names ...string) (all []feature) {
	for _, name := range names {
		all = append(all, feature{name: "Output as " + name, size: 2000, unit: "rows", command: "run - --format " + name, stdin: emitLamps})
	}
	return append(all, feature{name: "Output as xlsx", size: 2000, unit: "rows", command: "run - --format xlsx", stdin: emitLamps, check: workbookOfAll})
}
