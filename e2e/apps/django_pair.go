//go:build unix

package apps

const (
	openBooks  = `await page.goto(input + "` + books + `");`
	bookTitle  = `; return page.inputValue("#id_title")`
	booksByID  = "SELECT title FROM library_book ORDER BY id "
	shownBooks = "FROM library_book b JOIN library_publisher p ON p.id = publisher_id ORDER BY b.id LIMIT 25"
)

func openBook(id string) string { return `await page.goto(input + "` + books + id + `/change/");` }

func deleteBooks(ids string) string {
	return `python manage.py shell -c 'from library.models import Book; Book.objects.filter(id__in=[` + ids + `]).delete()'`
}

// Two books come before the first, and two others go.
var _ = declarePair(Pair{
	Old: Django3.thenSeeded(deleteBooks("1, 2")),
	New: Django.thenSeeded(deleteBooks("5, 8, 9")),
	Cases: []Case{
		{Name: "the first book", Script: openBooks + `await page.locator("#result_list th.field-title a").first().click()` + bookTitle, Question: booksByID + "LIMIT 1"},
		{
			Name:     "the third book by XPath",
			Script:   openBooks + `await page.click("//div[@id='container']/div[3]/div/div[1]/div/div/div/form/div[4]/table/tbody/tr[3]/th/a")` + bookTitle,
			Question: booksByID + "LIMIT 1 OFFSET 2",
		},
		{
			Name:     "the last publisher",
			Script:   openBooks + `return page.locator("div.main > div.content td.field-publisher").last().textContent()`,
			Question: "SELECT name " + shownBooks + " - 24 OFFSET 24",
		},
		{
			Name:     "a named book",
			Script:   openBooks + `await page.click("div.main > div.content tr:has-text('Carving in Larch') a")` + bookTitle,
			Question: bookField("title", "6"),
		},
		{
			Name:     "a named book that has gone",
			Script:   openBooks + `await page.getByRole("link", {name: "Carving in Hazel"}).click()` + bookTitle,
			Question: bookField("title", "5"),
		},
		{
			Name:     "a book by its link, which has gone",
			Script:   openBooks + `await page.click("a[href='` + books + `8/change/']")` + bookTitle,
			Question: bookField("title", "8"),
		},
		{
			Name: "the rows",
			Script: openBooks + `const rows = await page.extract("div.main > div.content tbody tr:has(.field-title)", {title: ".field-title", publisher: ".field-publisher"})
				return rows.map(Object.values)`,
			Question: "SELECT title, name " + shownBooks,
		},
		{
			Name:     "the second page",
			Script:   openBooks + `await page.click("p.paginator a:text-is('2')"); return page.locator(".field-title").first().textContent()`,
			Question: booksByID + "LIMIT 1 OFFSET 25",
		},
		{
			Name:     "show all",
			Script:   openBooks + `await page.click("p.paginator a.showall"); return page.locator(".field-title").count()`,
			Question: "SELECT COUNT(*) FROM library_book",
		},
		{
			Name:     "a filter",
			Script:   openBooks + `await page.click("div#changelist-filter > ul a[title=Gallery]"); return page.locator(".field-title").count()`,
			Question: "SELECT COUNT(*) FROM library_book WHERE shelf_id = 2",
		},
		{
			Name: "copies of the first book",
			Script: openBooks + `await page.locator("div.main > div.content .field-copies input").first().fill("71")
				await page.click("p.paginator [name=_save]")`,
			Question: booksByID + "LIMIT 1", Effect: "SELECT title FROM library_book WHERE copies = 71",
		},
		{
			Name: "copies of a named book",
			Script: openBooks + `await page.locator("div.main > div.content tr", {hasText: "Carving in Maple"}).locator("[type=number]").fill("72")
				await page.click("[name=_save]")`,
			Question: bookField("title", "7"), Effect: "SELECT title FROM library_book WHERE copies = 72",
		},
		{
			Name: "copies of a book that has gone",
			Script: openBooks + `await page.locator("tr", {hasText: "Carving in Rowan"}).locator("[type=number]").fill("73")
				await page.click("[name=_save]")`,
			Question: bookField("title", "9"), Effect: "SELECT title FROM library_book WHERE copies = 73",
		},
		{
			Name: "withdraw the second book",
			Script: openBooks + `await page.check("div.main > div.content tbody tr:nth-child(2) .action-select")
				await page.selectOption("[name=action]", "withdraw")
				await page.getByRole("button", {name: "Go", exact: true}).click()`,
			Question: booksByID + "LIMIT 1 OFFSET 1", Effect: "SELECT title FROM library_book WHERE withdrawn",
		},
		{
			Name: "withdraw a book that has gone",
			Script: openBooks + `await page.check(".action-select[value='8']")
				await page.selectOption("[name=action]", "withdraw")
				await page.click("[name=index]")`,
			Question: bookField("title", "8"), Effect: "SELECT title FROM library_book WHERE withdrawn AND id > 4",
		},
		{
			Name:     "delete a book",
			Script:   openBook("50") + `await page.click("p.deletelink-box a"); await page.click("#content [type=submit]")`,
			Question: "SELECT COUNT(*) - 1, 0 FROM library_book", Effect: "SELECT COUNT(*), SUM(id = 50) FROM library_book",
		},
		{
			Name:     "a field by its place in the form",
			Script:   openBook("40") + `await page.fill(".field-summary > div > textarea", "Worn"); await page.click(".submit-row > input:first-child")`,
			Question: "SELECT 40", Effect: "SELECT id FROM library_book WHERE summary = 'Worn'",
		},
		{
			Name:     "a breadcrumb",
			Script:   openBook("40") + `await page.click("#container > div.breadcrumbs a:text-is('Books')"); return page.locator(".field-title").first().textContent()`,
			Question: booksByID + "LIMIT 1",
		},
		{Name: "the user's name", Script: openBooks + `return page.textContent("div#header #user-tools strong")`, Question: "SELECT username FROM auth_user"},
		{
			Name:     "log out",
			Script:   openBooks + `await page.getByRole("link", {name: "Log out"}).click()`,
			Question: "SELECT COUNT(*) - 1 FROM django_session", Effect: "SELECT COUNT(*) FROM django_session",
		},
	},
})
