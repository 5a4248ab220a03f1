package e2e

import (
	"net/http"
	"testing"
)

const productList = "const doc = parseHTML(`<html lang=de><title> Lamps </title><meta name=description content=Bright>" +
	`<ul><li class="p new" data-stock-count=3><a href="a?x=1">One <b>lamp</b></a><i>1.299 €</i>` +
	`<li class=p><a href=/b>Two</a></ul><table><tr><th>Size<th>Watts<tr><td>S<td>5</table>` + "`, site + '/shop/');\n"

func TestParsedDocuments(t *testing.T) {
	wantResults(t, newHome(t).mcp(), "https://shop.test", []scriptCase{
		{"extract", productList + `return doc.extract(".p", {name: "a", price: {css: "i", type: "number"}, link: "a@href"})`,
			`[{"name": "One lamp", "price": 1299, "link": "SITE/shop/a?x=1"}, {"name": "Two", "price": null, "link": "SITE/b"}]`},
		{"table", productList + `return doc.extract("table")`, `[{"Size": "S", "Watts": "5"}]`},
		{"columns named by numbers keep their place", `const [row] = parseHTML("<table><tr><th>City<th>2024<th>2023<th>x<tr><td>Oslo<td>1<td>2<td>3").extract("table")
			row.page = 1; delete row.x; return row`, `{"City": "Oslo", "2024": "1", "2023": "2", "page": 1}`},
		{"type and language from headers", `return parseHTML("<a><link>1.299</link></a>", site, {"Content-Type": "text/xml", "Content-Language": "de"})
			.extract("link", {n: {type: "number"}})`, `[{"n": 1299}]`},
		{"elements", productList + `return doc.querySelectorAll("li a").map((a) => [a.tagName, a.textContent, a.getAttribute("HREF"), a.href, a.getAttribute("constructor")])`,
			`[["A", "One lamp", "a?x=1", "SITE/shop/a?x=1", null], ["A", "Two", "/b", "SITE/b", null]]`},
		{"walking", productList + `const b = doc.querySelector("//b"), li = b.closest("li")
			return [li === b.parentElement.parentElement, li.matches(".new"), b.matches("li"), li.children.map((c) => c.localName), li.nextElementSibling.innerHTML,
				li.previousElementSibling, doc.documentElement.parentElement, li.classList.contains("new"), li.dataset, doc.querySelector("video")]`,
			`[true, true, false, ["a", "i"], "<a href=\"/b\">Two</a>", null, null, true, {"stockCount": "3"}, null]`},
		{"quotes and white space in what is looked for", `const doc = parseHTML("<p id='a&#9;&#10;b'>O'Neil  said \"hi\"<p id='x\"\\1'>'tis<p>tis hi")
			const texts = ["'o\\'neil'", '"said \\"hi\\""', "'\"hi\"'", "\"'tis\"", "' neil   said '", " tis "]
			return [texts.map((text) => doc.querySelectorAll("p:has-text(" + text + ")").length), ["a\t\nb", 'x"\\1', "a"].map((id) => doc.getElementById(id)?.id === id)]`,
			`[[1, 1, 1, 1, 1, 2], [true, true, false]]`},
		{"reading", productList + `return [doc.title, doc.metadata().description, doc.querySelector("li + li").markdown(), doc.querySelector("table").text()]`,
			`["Lamps", "Bright", "[Two](SITE/b)", "Size\tWatts\nS\t5"]`},
		{"the same asked of many, in any order", `const rows = parseHTML("<table>" + Array.from({length: 400}, (_, i) => "<tr><td>" + i + (i % 3 ? "<td><b>" + -i : "")).join("")).querySelectorAll("tr")
			const right = (row, i) => row.querySelector("td").textContent == i && row.querySelectorAll("td").length === (i % 3 ? 2 : 1) && (row.querySelector("b")?.textContent ?? 0) == (i % 3 && -i)
			return [rows.every(right), rows.findLast((row, i) => !right(row, i)) ?? null, rows[0].parentElement.querySelectorAll("tr:nth-child(odd)").every((row, i) => right(row, 2 * i)), rows.every(right)]`,
			`[true, null, true, true]`},
		{"numbers", `return [parseNumber("$1,299.00"), parseNumber("1.299,00 €"), parseNumber("1.299", "de"), parseNumber(null), await codeOf((async () => parseNumber("1.299"))())]`,
			`[1299, 1299, 1299, null, "ambiguous"]`},
		{"more documents than the host holds", `const first = Array.from({length: 1500}, (_, i) => parseHTML("<p><b>" + i).querySelector("p"))
			return first.reduce((sum, p) => sum + Number(p.querySelector("b").textContent), 0)`, `1124250`},
	})
}

func TestAParsedDocumentAgreesWithChrome(t *testing.T) {
	t.Parallel()
	web := serve(t, http.FileServer(http.Dir("testdata/agreement")))
	const both = `const get = async (name) => (await fetch(site + name)).text(), doc = parseHTML(await get("/page.html"))
		await page.goto(site + "/page.html")
		const differences = async (selectors, read) => {
			const found = []
			for (const selector of selectors) {
				const parsed = read(doc.querySelectorAll(selector)), live = await page.locator(selector).evaluateAll(read)
				if (parsed !== live) found.push({selector, parsed, live})
			}
			return [selectors.length > 3, found]
		}
		`
	wantResults(t, newHome(t).mcp("--allow-private", web.Host), web.URL, []scriptCase{
		{"selectors", both + `return differences((await get("/selectors.txt")).trim().split(/\r?\n/), (all) => all.map((e) => e.localName + e.id).join())`, `[true, []]`},
		{"properties", both + `return differences(["input", "select", "option", "textarea", "img", "meta"],
			(all) => JSON.stringify(all.map((e) => [e.value, e.name ?? "", e.alt ?? "", e.content ?? "", e.title, !!e.checked, !!e.selected, !!e.disabled])))`, `[true, []]`},
	})
}

func TestTheHostsWorkOnDocumentsTakesFuel(t *testing.T) {
	a := newHome(t).mcp()
	for _, work := range []string{`doc.querySelector("i" + i)`, `doc.extract("i")`, `doc.text()`, `doc.markdown()`, `doc.title`} {
		fuel := func(paragraphs string) uint64 {
			return a.run(`const doc = parseHTML("<p>".repeat(` + paragraphs + `)); for (let i = 0; i < 20; i++) ` + work).FuelUsed
		}
		// Each gives the same answer for both pages, so only its bill can tell them apart.
		if small, large := fuel("1"), fuel("10000"); large < small+20*10_000*40 {
			t.Errorf("%s took %d fuel on one paragraph, and only %d on 10,000", work, small, large)
		}
	}
}

func TestParsingExplainsBadInput(t *testing.T) {
	h := newHome(t)
	h.script(`parseHTML("<p>").querySelector("p >> [")`).fails(1, "invalid", "not a CSS selector", "stdin.js:1")
	h.script(`parseHTML("<p>").extract("li", {a: {type: "money"}})`).fails(1, "invalid", `field "a"`, "money")
	h.script(`parseHTML("<div>".repeat(10000))`).fails(4, "too_large", "512 deep")
	h.script(`parseHTML(new Response("<p>"))`).fails(1, "script_error", "response.text()")
}
