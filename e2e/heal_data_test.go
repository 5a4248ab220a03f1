package e2e

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
)

// oldShelf and newShelf show the same kind of record before and after a redesign.
func oldShelf(names ...string) string {
	html := "<h1>Shop</h1><h2>Tools</h2><ul class=shelf>"
	for _, name := range names {
		html += fmt.Sprintf(`<li class=row><a class=name href="/item/%s" data-is=%[1]q>%[1]s</a> <i class=price>$%d</i> <button class=drop data-is="drop %[1]s">Delete</button></li>`, name, len(name))
	}
	return html + "</ul>"
}

func newShelf(names ...string) string {
	html := "<h1>Shop</h1><section><h2>Tools</h2><div class=grid>"
	for _, name := range names {
		html += fmt.Sprintf(`<div class=card><p><button class=b1 data-is="drop %s">Delete</button></p><h3><a class=title href="/item/%[1]s" data-is=%[1]q>%[1]s</a></h3><i class=cost>$%d</i></div>`, name, len(name))
	}
	return html + "</div></section>"
}

// Each script runs on the old page, and then twice on the new one with the same input, so that what a heal has learned is tried too.
func TestSavedScriptsHealWhenTheDataChangesToo(t *testing.T) {
	t.Parallel()
	const (
		table     = `<table><tr><th>Tool<tr><td>Awl<tr><td>Clamp<tr><td>Plane</table>`
		blocks    = `<div><div><a href=/>Shop</a></div><div>Welcome, Ann. <a href=/help>Help</a> <a class=out href=/logout>Log out</a></div></div>`
		header    = `<div id=header><b>Ann</b> <a href=/help>Help</a> <a class=out href=/logout data-is=out>Log out</a></div><h1>Books</h1>`
		newHeader = `<h1>Books</h1><p style="height: 300px">Shelves</p><footer><form method=post action=/logout><button data-is=out>Log out</button></form></footer>`
	)
	before := oldShelf("Awl", "Clamp", "Mallet", "Plane")
	after := newShelf("Adze", "Bradawl", "Awl", "Mallet", "Plane", "Spokeshave")
	// each writes the markup of a row for each name.
	each := func(row string, names ...string) (html string) {
		for _, name := range names {
			html += strings.ReplaceAll(row, "NAME", name)
		}
		return html
	}
	oldRows := func(row string) string {
		return "<div class=old>" + each(row, "Awl", "Clamp", "Mallet", "Plane") + "</div>"
	}
	newRows := func(row string) string {
		return "<div class=new>" + each(row, "Adze", "Awl", "Clamp", "Mallet", "Plane") + "</div>"
	}
	const (
		post = `<article><header><h3><a href=/NAME data-is=NAME>NAME</a></h3></header><p>All about the NAME</p></article>`
		card = `<div class=card><header><a href=/NAME data-is=NAME>NAME</a></header><p>All about the NAME</p></div>`
		tool = `<li><b>NAME</b> <button aria-label="Delete NAME" data-is=NAME>x</button></li>`
		sale = `<li><a href=/NAME data-is=NAME>NAME</a> <i>Sale</i></li>`
	)
	const (
		pictured = `<li><a href=/NAME title=NAME data-is=picture><img width=9 height=9></a> <a class=t href=/NAME data-is=NAME>NAME</a></li>`
		step     = `<section class=op><h3>NAME</h3><p>How to NAME</p></section>`
		newStep  = `<div class="x y"><h2>NAME</h2><p>How to NAME</p></div>`
		group    = `<div class="x z"><h2>NAME</h2></div>`
	)
	// The files are shown by two frameworks, with other words around their names. One has gone, and its size is now another's.
	file := func(name string, size int) string {
		return fmt.Sprintf(`<div class="file row" id=file-%s><input type=checkbox title=Rename> <span class=name>%s</span> <i>2 hours ago</i> <i class=size>%d B</i></div>`, name[:5], name, size)
	}
	newFile := func(name string, size int) string {
		return fmt.Sprintf(`<li data-key=file-%s><input type=checkbox aria-label="Select %s" data-is=%[2]q> <b>%[2]s</b> <u>1 hour ago</u> <tt>%d B</tt></li>`, name[:5], name, size)
	}
	files := `<div class=old><div class=row><button>Name</button> <button>Size</button></div>` +
		file("costs.csv", 120) + file("draft.txt", 340) + file("notes.txt", 48) + file("orders.csv", 775) + file("scrap.txt", 17) + "</div>"
	newFiles := "<p>Name Size</p><ul>" + newFile("budget.csv", 212) + newFile("costs.csv", 655) + newFile("notes.txt", 48) + newFile("orders.csv", 930) +
		newFile("scrap.txt", 17) + newFile("wages.csv", 340) + "</ul>"
	// An order has an id that only its attribute shows, and a count that may be another's id.
	order := func(class string, id int, name string, count int) string {
		return fmt.Sprintf(`<li class=%s data-id=%d><b>%s</b> <i>%d</i> <button class=%[1]s-x data-is=%[2]d>Cancel</button></li>`, class, id, name, count)
	}
	board := func(row string, todo, done []string) string {
		return "<div id=todo><p>To do</p><ul>" + each(row, todo...) + "</ul></div><div id=done><p>Done</p><ul>" + each(row, done...) + "</ul></div>"
	}
	unnamed := strings.NewReplacer("id=todo", "class=a", "id=done", "class=b").Replace
	const task = `<li><b>NAME</b> <button data-is=NAME>Delete</button></li>`
	const stock = `<li><b>NAME</b> <i>In stock</i></li>`
	const tag = `<a class="tag tag-NAME" href=/NAME data-is=NAME>NAME</a> `
	grid := func(rows ...string) string {
		return "<table><tr><td>" + strings.ReplaceAll(strings.Join(rows, "<tr><td>"), " ", "<td>") + "</table>"
	}
	tasks := board(task, []string{"Awl", "Clamp", "Mallet"}, []string{"Plane", "Saw"})
	movedTasks := board(task, []string{"Awl", "Mallet"}, []string{"Clamp", "Plane", "Saw"})
	related := "<div class=more>" + each(sale, "Awl", "Clamp", "Mallet", "Plane") + "</div>"
	click := func(target string) string { return fmt.Sprintf("await page.click(%q)", target) }
	cases := []struct {
		name, code, before, after string
		want                      string // the result, or else not_found
	}{
		{name: "first", code: `await page.locator("a.name").first().click()`, want: "Adze"},
		{name: "nth", code: `await page.locator("a.name").nth(2).click()`, want: "Awl"},
		{name: "last", code: `await page.locator("a.name").last().click()`, want: "Spokeshave"},
		{name: "a part of the nth row", code: `await page.locator(".row").nth(1).getByRole("button").click()`, want: "drop Bradawl"},
		{name: "a value of the last row", code: `return page.locator(".price").last().textContent()`, want: "$10"},
		{name: ":first-child", code: click(".row:first-child .drop"), want: "drop Adze"},
		{name: ":nth-child", code: click(".shelf > :nth-child(3) a"), want: "Awl"},
		{name: ":last-of-type", code: click("li:last-of-type a"), want: "Spokeshave"},
		{name: ":nth-last-child", code: click(".row:nth-last-child(2) .drop"), want: "drop Plane"},
		{name: "an index in XPath", code: click("//ul/li[1]/a"), want: "Adze"},
		{name: "a place that still matches", code: `await page.locator("a.name").first().click()`, after: oldShelf("Adze", "Awl", "Clamp"), want: "Adze"},
		{name: "a place past the list's end", code: `await page.locator("a.name").nth(3).click()`, after: newShelf("Awl", "Clamp", "Plane")},
		{name: "a place in a list under another title", code: `await page.locator("a.name").first().click()`, after: strings.Replace(after, "Tools", "Sold out", 1)},
		{name: "a place in a table that has gained a title", code: `await page.locator(".old td").first().click()`,
			before: "<div class=old>" + table + "</div>", after: "<h2>Search</h2>" + strings.Replace(table, "<tr><td", "<tr><td data-is=Adze>Adze<tr><td", 1), want: "Adze"},
		{name: "the same rows as suggestions", code: `await page.locator("a.name").first().click()`,
			before: strings.Replace(before, "<h2>Tools</h2>", "", 1), after: strings.Replace(after, "Tools", "Seen lately", 1)},
		{name: "a place in a list whose first row is wrapped", code: `await page.locator("a.name").first().click()`,
			after: strings.Replace(strings.Replace(after, "<div class=card>", "<aside><div class=card>", 1), "</i></div>", "</i></div></aside>", 1)},
		{name: "a place in a list with a row in a bare wrapper", code: `await page.locator("a.name").first().click()`, want: "Adze",
			after: strings.Replace(strings.Replace(after, "<div class=card>", "<div><div class=card>", 1), "</i></div>", "</i></div></div>", 1)},
		{name: "a link in a post's header", code: click(".old article:first-child a"), before: oldRows(post), after: newRows(post), want: "Adze"},
		{name: "a link in a card's header", code: click(".old .card:first-child a"), before: oldRows(card), after: newRows(card), want: "Adze"},
		{name: "a button that is named after its record", code: click(".old li:first-child button"), before: oldRows(tool), after: newRows(tool), want: "Adze"},
		{name: "the first of such buttons", code: `await page.locator(".old button").first().click()`, before: oldRows(tool), after: newRows(tool), want: "Adze"},
		{name: "a list whose first record is now a lead story", code: `await page.locator("a.name").first().click()`,
			before: strings.Replace(before, "<h2>Tools</h2>", "", 1),
			after:  `<section><a href=/item/Awl>Awl</a> $3 <button>Delete</button></section>` + strings.Replace(newShelf("Clamp", "Mallet", "Plane"), "<h2>Tools</h2>", "", 1)},
		{name: "the first row that has a part", code: `await page.locator(".old li:has(i) a").first().click()`,
			before: oldRows(sale), after: strings.Replace(newRows(sale), "<i>Sale</i>", "", 1)},
		{name: "a place in one of two groups", code: click(".old li:nth-child(3) a"), want: "Clamp",
			before: "<h2>Today</h2><ul class=old>" + each(sale, "Adze", "Awl") + "</ul><h2>Earlier</h2><ul class=old>" + each(sale, "File", "Mallet", "Plane") + "</ul>",
			after:  "<h2>Today</h2><ul>" + each(sale, "Saw", "Adze", "Awl") + "</ul><h2>Earlier</h2><ul>" + each(sale, "File", "Mallet", "Clamp", "Plane") + "</ul>"},
		{name: "a place in either of two lists", code: `await page.locator("a.name").first().click()`, after: after + strings.ReplaceAll(newShelf("Awl", "Mallet", "Plane"), "section", "aside")},
		{name: "a place whose button now does another thing", code: click(".row:first-child .drop"), after: strings.ReplaceAll(after, "Delete", "Order")},
		{name: "a named record is followed", code: `await page.locator(".row", {hasText: "Mallet"}).locator(".drop").first().click()`, want: "drop Mallet"},
		{name: "a named record that has gone", code: `await page.locator(".row", {hasText: "Clamp"}).locator(".drop").first().click()`},
		{name: "a part of a named record, after a rewrite", code: `return page.textContent(".file:has-text('costs') .size")`, before: files, after: newFiles, want: "655 B"},
		{name: "a part of a record by its id", code: `return page.textContent("#file-costs .size")`, before: files, after: newFiles, want: "655 B"},
		{name: "a record's name, under another id", code: `return page.textContent("#file-costs .size")`, before: files, after: strings.Replace(newFiles, "file-costs", "file-9", 1)},
		{name: "a record whose value is now another's", code: `return page.textContent(".file:has-text('draft') .size")`, before: files, after: newFiles},
		{name: "a record that only another one names", code: `return page.textContent(".file:has-text('draft') .size")`,
			before: files, after: strings.Replace(newFiles, "<b>wages.csv</b>", "<b>wages.csv</b> <s>draft.txt</s>", 1)},
		{name: "a record that is now in another block", code: `return page.textContent(".old .file:has-text('costs') .size")`,
			before: files + "<h2>Bin</h2>" + strings.NewReplacer("old", "bin", ".csv", ".bak", "costs", "sums", ".txt", ".tmp").Replace(files),
			after:  strings.ReplaceAll(newFiles, "costs", "sums") + "<h2>Bin</h2><ul>" + newFile("costs.csv", 1) + newFile("a.bak", 2) + "</ul>"},
		{name: "a record that has been renamed", code: `return page.textContent(".file:has-text('costs') .size")`, before: files, after: strings.ReplaceAll(newFiles, "costs", "outlay")},
		{name: "a namesake, whose count is the old id", code: click(`[data-id="3"] .old-x`),
			before: order("old", 1, "Bob", 5) + order("old", 2, "Cy", 6) + order("old", 3, "Ann", 7),
			after:  order("new", 1, "Bob", 5) + order("new", 2, "Cy", 6) + order("new", 4, "Ann", 3)},
		{name: "a record that has moved to another list", code: click("#todo li:has-text('Clamp') button"), before: tasks, after: movedTasks},
		{name: "that, after a redesign", code: click("#todo li:has-text('Clamp') button"), before: tasks, after: unnamed(movedTasks)},
		{name: "a record that has stayed in its list", code: click("#todo li:has-text('Awl') button"), before: tasks, after: unnamed(movedTasks), want: "Awl"},
		{name: "a wait for a record to reach a list", code: `await page.locator("#done").getByText("Clamp").waitFor()`, before: movedTasks, after: tasks},
		{name: "a list whose rows have all moved to the next", code: click("#todo li:first-child button"),
			before: tasks, after: unnamed(board(task, []string{"Adze", "File"}, []string{"Awl", "Clamp", "Mallet"}))},
		{name: "new rows, and the old ones in a box below", code: click(".old li:first-child a"), before: "<p>Results</p>" + oldRows(sale),
			after: "<p>Results</p><div>" + each(card, "Adze", "File", "Saw") + "</div><p>Seen lately</p>" + related},
		{name: "no rows, and the old ones in a box beside", code: click(".old li:first-child a"), before: "<h2>Results</h2>" + oldRows(sale),
			after: "<h2>Results</h2><p>None</p><aside>" + related + "</aside>"},
		{name: "an empty list, whose rows are in the next", code: `return page.locator("#todo b").first().textContent()`,
			before: tasks, after: unnamed(board(task, nil, []string{"Awl", "Clamp", "Mallet"}))},
		{name: "an empty list, whose rows are in the one before", code: `return page.locator("#done b").first().textContent()`,
			before: tasks, after: unnamed(board(task, []string{"Plane", "Saw"}, nil))},
		{name: "new rows without links, and the old ones below", code: `return page.locator(".old b").first().textContent()`, before: "<p>Results</p>" + oldRows(stock),
			after: "<p>Results</p><ol>" + each(`<li><u>NAME</u> <s>New</s>`, "Adze", "File", "Saw") + "</ol><p>Seen lately</p><div>" + each(stock, "Awl", "Clamp", "Mallet") + "</div>"},
		{name: "a record by its id, in a rewritten row", code: click(`[data-id="3"] .old-x`), want: "3",
			before: order("old", 1, "Bob", 5) + order("old", 2, "Cy", 6) + order("old", 3, "Ann", 7),
			after:  order("new", 1, "Bob", 5) + order("new", 2, "Cy", 6) + order("new", 3, "Ann", 9)},
		{name: "a link of a menu that is only in another order", code: click(".old li:nth-child(2) a"), want: "Clamp",
			before: "<nav>" + oldRows(sale) + "</nav>", after: "<nav><div>" + each(sale, "Awl", "Mallet", "Clamp", "Plane") + "</div></nav>"},
		{name: "a link of a nav whose records have moved up", code: click(".old li:nth-child(2) a"),
			before: "<nav>" + oldRows(sale) + "</nav>", after: "<nav><div>" + each(sale, "Adze", "Awl", "Clamp", "Mallet") + "</div></nav>"},
		{name: "a new record with the name of the list's title", code: click(".old a:first-child"),
			before: "<h2>Tools</h2><div class=old>" + each(tag, "Awl", "Clamp", "Mallet") + "</div>", after: "<h2>Tools</h2><div>" + each(tag, "Tools", "Awl", "Clamp", "Mallet") + "</div>"},
		{name: "a cell of a named record, after a new column", code: `return page.textContent("tr:has-text('Clamp') td:nth-child(2)")`, want: "12",
			before: grid("Awl 11", "Clamp 12", "Plane 13"), after: grid("Awl 4 11", "Clamp 5 12", "Plane 6 13")},
		{name: "a cell whose number has moved to last week's", code: `return page.textContent("tr:has-text('Clamp') td:nth-child(2)")`, want: "22",
			before: grid("Awl 11 1", "Clamp 12 2", "Plane 13 3"), after: grid("Awl 21 11", "Clamp 22 12", "Plane 23 13")},
		{name: "a place among rows that are all new", code: click(".old li:first-child a"), want: "Adze",
			before: "<p>Results</p>" + oldRows(`<li class=hit><a class=name href=/NAME>NAME</a> <i>Sale</i></li>`),
			after:  "<p>Results</p><ol>" + each(`<li class=hit><a class=name href=/NAME data-is=NAME>NAME</a> <i>New</i></li>`, "Adze", "File", "Saw") + "</ol>"},
		{name: "a place after a rewrite", code: `return page.locator(".name").first().textContent()`, before: files, after: newFiles, want: "budget.csv"},
		{name: "the box that selects a row", code: `await page.locator(".file input").nth(1).click()`, before: files, after: newFiles, want: "costs.csv"},
		{name: "a place among the titles of groups", code: `return page.locator(".op h3").first().textContent()`, want: "Sow",
			before: "<h1>Plants</h1>" + each(step, "Dig", "Prune") + "<h1>Orders</h1>" + each(step, "Pay", "Ship"),
			after:  each(group, "Bulbs") + each(newStep, "Sow") + each(group, "Plants") + each(newStep, "Dig", "Prune") + each(group, "Orders") + each(newStep, "Pay", "Ship")},
		{name: "a new lead story", code: `await page.locator("a.name").first().click()`,
			after: strings.Replace(after, "<div class=grid>", "<aside><a href=/item/Vice data-is=Vice>Vice</a></aside><div class=grid>", 1)},
		{name: "a list that has gone, and had a twin", code: click(".old li:first-child a"),
			before: oldRows(sale) + "<aside>" + each(sale, "Awl", "Mallet", "Plane") + "</aside>", after: "<aside>" + each(sale, "Mallet", "Awl", "Plane") + "</aside>"},
		{name: "records in a nav", code: click(".old li:first-child a"), before: "<nav>" + oldRows(sale) + "</nav>", after: "<nav>" + newRows(sale) + "</nav>"},
		{name: "those, under a selector that still matches", code: click(".old li:first-child a"), want: "Adze",
			before: "<nav>" + oldRows(sale) + "</nav>", after: "<nav><div class=old>" + each(sale, "Adze", "Awl", "Clamp") + "</div></nav>"},
		{name: "a menu's link that has kept its place", code: click(".old li:nth-child(2) a"), want: "Clamp",
			before: "<nav>" + oldRows(sale) + "</nav>", after: "<nav><div>" + each(sale, "Adze", "Clamp", "Awl") + "</div></nav>"},
		{name: "a place in a list that has another place", code: click(".old:first-child li:first-child a"),
			before: "<main>" + oldRows(sale) + "<div class=old>" + each(sale, "File", "Saw") + "</div></main>",
			after:  "<main><div>" + each(sale, "File", "Saw") + "</div><div>" + each(sale, "Awl", "Clamp", "Mallet", "Plane") + "</div></main>"},
		{name: "a link of a text", code: click(".old a:first-child"), before: `<p class=old>See <a href=/a data-is=a>Terms</a> and <a href=/b data-is=b>Privacy</a>`,
			after: `<p>See <a href=/b data-is=b>Privacy</a> and <a href=/a data-is=a>Terms</a>`},
		{name: "a title beside its picture", code: click(".old li:first-child .t"), before: oldRows(pictured), after: strings.ReplaceAll(newRows(pictured), "class=t", ""), want: "Adze"},
		{name: "a title with the same text", code: `return page.textContent(".title")`, before: `<article><h1 class=title>On saws</h1><p>By Ann</article>`,
			after: `<p style="height: 300px">Blog</p><div><b>On saws</b></div>`, want: "On saws"},
		{name: "the old title, now as a link", code: `return page.textContent(".title")`, before: `<article><h1 class=title>On saws</h1><p>By Ann</article>`,
			after: `<p style="height: 300px">Blog</p><div><b>On awls</b></div><footer><a href=/saws>On saws</a></footer>`},
		{name: "a field below a widget with a heading", code: click("div > textarea"),
			before: `<fieldset><input><h2>Chosen tags</h2><div><textarea name=note></textarea></div></fieldset>`,
			after:  `<fieldset><fieldset><legend>Tags</legend><input></fieldset><p><textarea name=note data-is=note></textarea></fieldset>`, want: "note"},
		{name: "a link that became a button elsewhere", code: `await page.getByRole("link", {name: "Log out"}).click()`, before: header, after: newHeader, want: "out"},
		{name: "that link by its class", code: click("a.out"), before: header, after: newHeader, want: "out"},
		{name: "that link in a block that looks like a row", code: click("a.out"), before: blocks, after: newHeader, want: "out"},
		{name: "that link, now in a menu", code: `await page.getByRole("link", {name: "Log out"}).click()`, before: blocks,
			after: `<ul><li>Signed in as Ann <button data-is=out>Log out</button></ul>`, want: "out"},
		{name: "the only such button is another record's", code: click(".drop"), before: oldShelf("Awl"), after: `<div><b>Adze</b> <button data-is=Adze>Delete</button></div>`},
		{name: "a link that became two buttons", code: click("a.out"), before: header, after: newHeader + `<aside><button data-is=other>Log out</button></aside>`},
		{name: "a link that became a heading", code: click("a.out"), before: header, after: `<h1 data-is=heading>Log out</h1>`},
	}
	shared := newHome(t).profile("{extends: local}").mcp()
	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			a := shared.in(t)
			s := serveChanging(t, cmp.Or(c.before, before))
			name := fmt.Sprint("data-", i)
			a.ok("save_script", args{"name": name, "code": fmt.Sprintf(
				`await page.goto(%q); page.setDefaultTimeout(await page.locator("hr").count() ? 100 : 0); %s; return page.title()`, s.URL, c.code)})
			run := args{"name": name, "session": "heal"}
			a.ok("run_script", run)
			s.html.Store(cmp.Or(c.after, after) + "<hr>")
			if c.want == "" {
				a.fails("not_found", "run_script", run)
				wantIn(t, a.ok("browser_evaluate", args{"session": "heal", "code": "document.title"}), "none")
				return
			}
			for range 2 {
				wantJSON(t, string(decode[healedReport](t, a.ok("run_script", run)).Result), fmt.Sprintf("%q", c.want))
			}
		})
	}
}

func TestALostFieldDegradesTheRun(t *testing.T) {
	t.Parallel()
	s := serveChanging(t, `<p class=pkg><b>awl</b> <i class=by>Ann</i> <i class=ver>v1.0</i><p class=pkg><b>saw</b> <i class=by>Bob</i> <i class=ver>v2.1</i>`)
	a := newHome(t).profile("{extends: local}").mcp()
	a.ok("save_script", args{"name": "versions", "code": fmt.Sprintf(`await page.goto(%q); return page.extract(".pkg", {name: "b", version: ".ver"})`, s.URL)})
	a.ok("run_script", args{"name": "versions"})
	s.html.Store(`<p class=pkg><b>awl</b> <i>Ann</i> <i>v1.0</i><p class=pkg><b>saw</b> <i>Bob</i> <i>v2.1</i><p class=pkg><b>vice</b> <i>New</i> <i>Cy</i> <i>v3.0</i>`)
	report := a.ok("run_script", args{"name": "versions"})
	wantIn(t, report, `"status":"degraded"`, `is lost: .ver is in no row`, `{"name":"vice","version":null}`)
}
