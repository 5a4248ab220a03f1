//go:build unix

package apps

const (
	openAPI = `await page.goto(input); await page.getByText("List the members").waitFor({timeout: 30000});`
	// openedOperation is the method and the path of the one operation that is open.
	openedOperation = `; const open = page.locator(".opblock.is-open"); await open.waitFor()
		return [[await open.locator(".opblock-summary-method").textContent(), await open.locator("[data-path]").getAttribute("data-path")]]`
	methodAndPath = `.map((o) => o.method + "\t" + o.path)`
)

func operation(summary string) string {
	return `operations.filter((o) => o.summary == "` + summary + `")` + methodAndPath
}

// Two operations come before the first, of which one has no summary. One goes, and a schema is added.
var _ = declarePair(Pair{
	Old: *SwaggerUI3,
	New: SwaggerUI.thenSeeded("node seed.cjs later"),
	Cases: []Case{
		{Name: "the first operation", Script: openAPI + `await page.locator(".opblock-summary > .opblock-summary-path").first().click()` + openedOperation, Question: "operations.slice(0, 1)" + methodAndPath},
		{Name: "the last operation", Script: openAPI + `await page.locator(".opblock-summary > .opblock-summary-method").last().click()` + openedOperation, Question: "operations.slice(-1)" + methodAndPath},
		{Name: "the sixth summary", Script: openAPI + `return page.locator(".opblock-summary > .opblock-summary-description").nth(5).textContent()`, Question: "operations.filter((o) => o.summary)[5].summary"},
		{
			Name:     "the first operation of a tag",
			Script:   openAPI + `await page.locator("h4#operations-tag-orders + div .opblock-summary").first().click()` + openedOperation,
			Question: `operations.filter((o) => o.tags[0] == "orders").slice(0, 1)` + methodAndPath,
		},
		{
			Name:     "a named operation",
			Script:   openAPI + `await page.click(".opblock-summary:has-text('Scrap a tool') > .opblock-summary-method")` + openedOperation,
			Question: operation("Scrap a tool"),
		},
		{
			Name:     "an operation by its id",
			Script:   openAPI + `await page.click("#operations-orders-post_orders > div > .opblock-summary-method")` + openedOperation,
			Question: operation("Place an order"),
		},
		{
			Name:     "a named operation that has gone",
			Script:   openAPI + `await page.click(".opblock-summary:has-text('Cancel an order') > .opblock-summary-method")` + openedOperation,
			Question: operation("Cancel an order"),
		},
		{
			Name:     "an operation by its id, which has gone",
			Script:   openAPI + `await page.click("#operations-orders-delete_orders__id_ .opblock-summary")` + openedOperation,
			Question: operation("Cancel an order"),
		},
		{
			Name: "the operations",
			Script: openAPI + `return (await page.extract(".opblock-summary", {method: ":scope > .opblock-summary-method", path: ":scope > span[data-path]@data-path",
				summary: ":scope > div"})).map(Object.values)`,
			Question: `operations.map((o) => [o.method, o.path, o.summary].join("\t"))`,
		},
		{
			Name:     "the tags",
			Script:   openAPI + `return (await page.extract("h4.opblock-tag", {name: "a", about: "small"})).map(Object.values)`,
			Question: `spec.tags.map((t) => t.name + "\t" + t.description)`,
		},
		{
			Name:     "the schemas",
			Script:   openAPI + `return (await page.extract(".model-container > .model-box > span > .model-box", {name: ".model-title"})).map(Object.values)`,
			Question: "Object.keys(spec.components.schemas)",
		},
		{
			Name:     "the first schema",
			Script:   openAPI + `return page.locator(".model-container > .model-box > span > .model-box").first().textContent()`,
			Question: "Object.keys(spec.components.schemas)[0]",
		},
		{Name: "the new version", Script: openAPI + `return page.textContent("h2.title small:first-child pre")`, Question: "spec.info.version"},
		{Name: "the new licence", Script: openAPI + `return page.textContent(".info__license > a")`, Question: "spec.info.license.name"},
		{Name: "a tag's description", Script: openAPI + `return page.textContent("h4[data-tag=orders] p")`, Question: "spec.tags[1].description"},
		{
			Name:     "fold a tag",
			Script:   openAPI + `await page.click("h4[data-tag=tools] button"); return page.locator(".opblock").count()`,
			Question: `operations.filter((o) => o.tags[0] != "tools").length`,
		},
		{
			Name:     "the filter",
			Script:   openAPI + `await page.fill("section.filter > input", "mem"); return page.locator(".opblock").count()`,
			Question: `operations.filter((o) => o.tags[0] == "members").length`,
		},
		{
			Name: "the responses",
			Script: openAPI + `await page.getByText("List the members").click(); await page.getByText("Not possible").waitFor()
				return (await page.extract("tr.response", {code: "td.col.response-col_status", text: "td.col.response-col_description p"})).map(Object.values)`,
			Question: `Object.entries(spec.paths["/members"].get.responses).map(([code, r]) => code + "\t" + r.description)`,
		},
	},
})
