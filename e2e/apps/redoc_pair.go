//go:build unix

package apps

// Redoc shows the API of a garden centre. Questions are JS expressions over `spec`, its description, and `operations`,
// each with its method and path, in the order of the page.
var Redoc = declare(App{
	Name:  "redoc",
	Needs: []string{"npm:redoc@2.5.0", "apt:python3"},
	Seed:  `cp "$(find "$APP/node_modules/redoc" -name redoc.standalone.js -o -name redoc.min.js)" redoc.js && node seed.cjs`,
	Serve: SwaggerUI.Serve,
	Ready: "/",
	Ask: `node -p "const spec = require('./swagger.json'), operations = Object.entries(spec.paths)
		.flatMap(([path, methods]) => Object.entries(methods).map(([method, rest]) => ({path, method, ...rest}))); [$1].flat().join('\n')"`,
})

// Redoc1 is the same in an older design.
var Redoc1 = declare(Redoc.inVersion("redoc-1", "npm:redoc@1.22.3", "apt:python3"))

const (
	openGarden  = `await page.goto(input); await page.getByText("Reserves the plants for a week").waitFor({timeout: 30000});`
	openedGroup = `; await page.waitForURL(/#/); return page.url().split("/").at(-1)`
	plantFilter = `spec.paths["/plants"].get.parameters`
)

func gardenRows(rows, fields string) string {
	return openGarden + `return (await page.extract("` + rows + `", {` + fields + `})).map(Object.values)`
}

func gardenOperation(id, value string) string {
	return `operations.filter((o) => o.operationId == "` + id + `").map((o) => ` + value + `)`
}

// A group comes before the first. Two operations give way to others, one moves, and one has other parameters, of which
// one has no description.
var _ = declarePair(Pair{
	Old: *Redoc1,
	New: Redoc.thenSeeded("node seed.cjs later"),
	Cases: []Case{
		{Name: "the first operation", Script: openGarden + `return page.locator("h2.operation-header").first().textContent()`, Question: "operations[0].summary"},
		{Name: "the last path", Script: openGarden + `return page.locator(".operation-api-url-path").last().textContent()`, Question: "operations.at(-1).path"},
		{Name: "the second parameter", Script: openGarden + `return page.textContent(".param:nth-child(2) .param-name-wrap")`, Question: plantFilter + "[1].name"},
		{Name: "the first group in the menu", Script: openGarden + `await page.locator(".menu-item-for-tag > label").first().click()` + openedGroup, Question: "spec.tags[0].name"},
		{Name: "a named group in the menu", Script: openGarden + `await page.click(".menu-item-for-tag > label:has-text('Plants')")` + openedGroup, Question: "spec.tags.map((t) => t.name).filter((name) => name == 'Plants')"},
		{
			Name:     "a named operation's new path",
			Script:   openGarden + `return page.locator("operation", {hasText: "Place an order"}).locator(".operation-api-url-path").textContent()`,
			Question: gardenOperation("placeOrder", "o.path"),
		},
		{
			Name:     "a new description by its id",
			Script:   openGarden + `return page.textContent("[operation-id=addPlant] .operation-description")`,
			Question: gardenOperation("addPlant", "o.description"),
		},
		{
			Name:     "a named parameter's new type",
			Script:   openGarden + `return page.textContent(".param:has-text('height') .param-type")`,
			Question: plantFilter + `.filter((p) => p.name == "height").map((p) => p.type)`,
		},
		{
			Name:     "the type of a parameter that has gone",
			Script:   openGarden + `return page.textContent(".param:has-text('hardy') .param-type")`,
			Question: plantFilter + `.filter((p) => p.name == "hardy").map((p) => p.type)`,
		},
		{
			Name:     "the path of an operation that has gone",
			Script:   openGarden + `return page.textContent("[operation-id=prunePlants] .operation-api-url-path")`,
			Question: gardenOperation("prunePlants", "o.path"),
		},
		{
			Name:     "the heading of an operation that has gone",
			Script:   openGarden + `return page.locator(".operation-header", {hasText: "Cancel a return"}).textContent()`,
			Question: gardenOperation("cancelReturn", "o.summary"),
		},
		{
			Name:     "operations",
			Script:   gardenRows("div.operation", `summary: ".operation-header", method: ".http-verb", path: ".operation-api-url-path"`) + `.map(([summary, method, path]) => [summary, method?.toLowerCase(), path])`,
			Question: `operations.map((o) => [o.summary, o.method, o.path].join("\t"))`,
		},
		{
			Name:     "parameters",
			Script:   gardenRows(".params-wrap .param", `name: ".param-name-wrap", type: ".param-type", about: ".param-description"`),
			Question: plantFilter + `.map((p) => [p.name, p.type, p.description].join("\t"))`,
		},
		{
			Name:     "a named operation's responses",
			Script:   gardenRows("[operation-id=placeOrder] zippy", `text: ".zippy-title"`) + `.map(([text]) => [text?.replace(/^(\d+)\s*/, "$1 ")])`,
			Question: `Object.entries(operations.find((o) => o.operationId == "placeOrder").responses).map(([code, r]) => code + " " + r.description)`,
		},
		{Name: "the version", Script: openGarden + `return (await page.textContent(".api-info-version")).replace(/[(v)]/g, "")`, Question: "spec.info.version"},
		{Name: "the contact", Script: openGarden + `return page.textContent("api-info a[href^=mailto]")`, Question: "spec.info.contact.email"},
		{
			Name:     "the search",
			Script:   openGarden + `await page.fill("redoc-search input", "order"); return page.getByPlaceholder("Search").inputValue()`,
			Question: `"order"`,
		},
	},
})
