//go:build unix

package apps

// TypeDoc shows the manual of a library for a ferry line. Questions are JS expressions over its declarations:
// `classes`, `decks`, and the `summary`, `properties` and `methods` of the class Ferry.
var TypeDoc = declare(App{
	Name:  "typedoc",
	Needs: []string{"npm:typedoc@0.28.9", "npm:typescript@5.8.3", "apt:python3"},
	Seed:  "node seed.cjs && " + writeFerryManual,
	Serve: serveSiteFolder,
	Ready: "/",
	Ask:   `node -p "const {summary, classes, properties, methods, decks} = require('./library.json'); [$1].flat().join('\n')"`,
})

// TypeDoc020 is the same in an older design.
var TypeDoc020 = declare(TypeDoc.inVersion("typedoc-0.20", "npm:typedoc@0.20.37", "npm:typescript@4.2.4", "apt:python3"))

const (
	serveSiteFolder = `python3 -m http.server --bind 127.0.0.1 --directory site "$PORT"`
	// The old version names its pages in lower case, and those addresses are kept.
	writeFerryManual = `typedoc index.ts --name Ferries --readme none --out site
		for page in site/classes/Ferry.html site/enums/Deck.html; do [ ! -e $page ] || cp $page "$(echo $page | tr A-Z a-z)"; done`

	openFerries   = `await page.goto(input); await page.getByText("Voyage").first().waitFor({timeout: 30000});`
	openFerry     = `await page.goto(input + "/classes/ferry.html"); await page.getByText("Empties the car deck").waitFor({timeout: 30000});`
	openDecks     = `await page.goto(input + "/enums/deck.html"); await page.getByText("Lounge").first().waitFor({timeout: 30000});`
	openedHeading = `; await page.waitForTimeout(1500); return page.textContent("h1")`
	boarding      = `methods.find((m) => m.name == "board").parameters`
)

func extractedRows(rows, fields string) string {
	return `return (await page.extract("` + rows + `", {` + fields + `})).map(Object.values)`
}

func partOfNamed(list, name, part string) string {
	return list + `.filter((one) => one.name == "` + name + `").map((one) => one.` + part + `)`
}

// Each list has a new first entry and has lost one, and some entries have other types and words. One property has no comment.
var _ = declarePair(Pair{
	Old: *TypeDoc020,
	New: TypeDoc.thenSeeded("node seed.cjs later && " + writeFerryManual),
	Cases: []Case{
		{Name: "the summary", Script: openFerry + `return page.textContent("section.tsd-comment .lead")`, Question: "summary"},
		{Name: "the heading", Script: openFerry + `return page.textContent("header h1")`, Question: `"Class Ferry"`},
		{Name: "the link home", Script: openFerry + `await page.click("#tsd-search a.title")` + openedHeading, Question: `"Ferries"`},
		{Name: "the first property", Script: openFerry + `return page.locator(".tsd-member.tsd-kind-property h3").first().textContent()`, Question: "properties[0].name"},
		{Name: "the last property in the index", Script: openFerry + `return page.locator(".tsd-index-list .tsd-kind-property a").last().textContent()`, Question: "properties.at(-1).name"},
		{Name: "the second parameter's comment", Script: openFerry + `return page.textContent("ul.tsd-parameters > li:nth-child(2) p")`, Question: boarding + "[1].about"},
		{Name: "open the first class", Script: openFerries + `await page.locator(".tsd-index-list li.tsd-kind-class a").first().click()` + openedHeading, Question: `"Class " + classes[0]`},
		{
			Name:     "open a named class",
			Script:   openFerries + `await page.click(".tsd-index-list a[href='classes/harbour.html']")` + openedHeading,
			Question: `classes.filter((name) => name == "Harbour").map((name) => "Class " + name)`,
		},
		{
			Name:     "open a class that has gone",
			Script:   openFerries + `await page.click(".tsd-index-list a[href='classes/steamer.html']")` + openedHeading,
			Question: `classes.filter((name) => name == "Steamer").map((name) => "Class " + name)`,
		},
		{
			Name:     "a named method in the menu",
			Script:   openFerry + `await page.click(".tsd-navigation.secondary a:has-text('depart')"); await page.waitForURL(/#/); return page.url().split("#")[1]`,
			Question: partOfNamed("methods", "depart", "name"),
		},
		{
			Name:     "a named property's new type",
			Script:   openFerry + `return page.locator("section.tsd-kind-property", {hasText: "draught"}).locator(".tsd-signature-type").textContent()`,
			Question: partOfNamed("properties", "draught", "type"),
		},
		{
			Name:     "a new comment by its anchor",
			Script:   openFerry + `return page.textContent(".tsd-member:has(a[name=depart]) .lead p")`,
			Question: partOfNamed("methods", "depart", "about"),
		},
		{
			Name:     "a named parameter's new comment",
			Script:   openFerry + `return page.textContent("ul.tsd-parameters > li:has-text('adults') .tsd-comment")`,
			Question: partOfNamed(boarding, "adults", "about"),
		},
		{
			Name:     "the type of a property that has gone",
			Script:   openFerry + `return page.textContent("section.tsd-kind-property:has-text('funnels') .tsd-signature-type")`,
			Question: partOfNamed("properties", "funnels", "type"),
		},
		{
			Name:     "the result of a method that has gone",
			Script:   openFerry + `return page.textContent(".tsd-member:has(a[name=refuel]) .tsd-returns-title span")`,
			Question: partOfNamed("methods", "refuel", "returns"),
		},
		{
			Name:     "the value of a deck that has gone",
			Script:   openDecks + `return (await page.textContent("section.tsd-kind-enum-member:has-text('Promenade') .tsd-signature")).replace(/\D/g, "")`,
			Question: `decks.filter(([name]) => name == "Promenade").map(([, value]) => value)`,
		},
		{
			Name:     "properties",
			Script:   openFerry + extractedRows("section.tsd-kind-property", `name: "h3", type: ".tsd-signature-type", about: ".lead"`),
			Question: `properties.map((p) => [p.name, p.type, p.about].join("\t"))`,
		},
		{
			Name:     "methods",
			Script:   openFerry + extractedRows("section.tsd-kind-method", `name: "h3", about: ".lead p", returns: ".tsd-returns-title .tsd-signature-type"`),
			Question: `methods.map((m) => [m.name, m.about, m.returns].join("\t"))`,
		},
		{
			Name:     "parameters",
			Script:   openFerry + extractedRows("ul.tsd-parameters > li", `declared: "h5", about: "p"`),
			Question: boarding + `.map((p) => p.name + ": " + p.type + "\t" + p.about)`,
		},
		{Name: "classes", Script: openFerries + extractedRows(".tsd-index-list li.tsd-kind-class", `name: "a"`), Question: "classes"},
	},
})
