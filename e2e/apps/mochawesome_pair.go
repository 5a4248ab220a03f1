//go:build unix

package apps

// Mochawesome shows the report of a run of tests. Questions are JS expressions over `suites`, and `tests`, each with its
// suite, title, state and error, in the order of the page.
var Mochawesome = declare(App{
	Name:  "mochawesome",
	Needs: []string{"npm:mochawesome@7.1.3", "npm:mochawesome-report-generator@6.2.0", "npm:mocha@10.8.2", "apt:python3"},
	Seed:  writeTillReport,
	Serve: serveSiteFolder,
	Ready: "/mochawesome.html",
	Ask: `node -p "const suites = require('./suites.json'), tests = suites.flatMap((s) => s.tests.map((t) => ({suite: s.title, ...t})));
		[$1].flat().join('\n')"`,
})

// Mochawesome1 is the same in an older design.
var Mochawesome1 = declare(Mochawesome.inVersion("mochawesome-1", "npm:mochawesome@1.5.5", "npm:mocha@3.5.3", "apt:python3"))

const (
	// Mocha's status is the number of tests that failed, as some are meant to.
	writeTillReport = `rm -rf site; NODE_PATH=$APP/node_modules mocha seed.cjs -R mochawesome -O reportDir=site,reportTitle=Till || test -s site/mochawesome.html`

	// `plain` drops what a design puts around a value: the glyphs of icons, a hidden "it", and the button "Stack".
	openReport = `const plain = (text) => text?.replace(/[\ue000-\uf8ff]|^\s*it\s|Stack\s*$/g, "");
		await page.goto(input + "/mochawesome.html"); await page.getByText("prints the total").waitFor({timeout: 30000});`
	plainCells = `.map((row) => row.map(plain))`
	failures   = `tests.filter((t) => t.error)`
)

func reportText(locator string) string {
	return openReport + `return plain(await page.` + locator + `.textContent())`
}

// reportClick clicks, and returns the texts of what is then shown, which is a selector for each design.
func reportClick(locator, shown string) string {
	return openReport + `await page.` + locator + `.click(); await page.waitForTimeout(1500);
		return (await page.locator("` + shown + `").allTextContents()).map(plain)`
}

const (
	shownTests  = ".test-title:visible, [class^=test--title]:visible"
	openedTests = ".test:has(.test-code.in) .test-title, [class^=test--header-btn][aria-expanded=true] h4"
	menuSuites  = ".nav-menu-wrap.open a, [class*=nav-menu--open] a"
)

func errorOfTest(title string) string {
	return failures + `.filter((t) => t.title == "` + title + `").map((t) => "Error: " + t.error)`
}

// A suite comes before the first and after the last, and one goes. Tests come and go, and fail in other ways.
var _ = declarePair(Pair{
	Old: *Mochawesome1,
	New: Mochawesome.thenSeeded("export LATER=1; " + writeTillReport),
	Cases: []Case{
		{Name: "the title", Script: reportText(`locator("h1.report-title")`), Question: `"Till"`},
		{Name: "the number of tests", Script: reportText(`locator(".summary-tests .summary-count")`), Question: "tests.length"},
		{Name: "the number of failures", Script: reportText(`locator(".summary-failures .summary-count")`), Question: failures + ".length"},
		{Name: "the first suite", Script: reportText(`locator(".suite-title").first()`), Question: "suites[0].title"},
		{Name: "the last test", Script: reportText(`locator(".test-title").last()`), Question: "tests.at(-1).title"},
		{Name: "the second error", Script: reportText(`locator(".test-error-message").nth(1)`), Question: `"Error: " + ` + failures + "[1].error"},
		{
			Name:     "a named test's new error",
			Script:   reportText(`locator(".test", {hasText: "weighs the rolls"}).locator(".test-error-message")`),
			Question: errorOfTest("weighs the rolls"),
		},
		{
			Name:     "a named suite's new number of tests",
			Script:   reportText(`locator(".suite:has-text('Payment') .suite-summary-item.tests")`),
			Question: `tests.filter((t) => t.suite == "Payment").length`,
		},
		{
			Name:     "a named suite's new number of failures",
			Script:   reportText(`locator(".suite", {hasText: "Basket"}).locator("li.failed")`),
			Question: failures + `.filter((t) => t.suite == "Basket").length`,
		},
		{
			Name:     "the error of a test that has gone",
			Script:   reportText(`locator(".test:has-text('takes a cheque') .test-error-message")`),
			Question: errorOfTest("takes a cheque"),
		},
		{
			Name:     "the number of tests in a suite that has gone",
			Script:   reportText(`locator(".suite:has-text('Coupons') .suite-summary-item.tests")`),
			Question: `suites.filter((s) => s.title == "Coupons").map((s) => s.tests.length)`,
		},
		{
			Name:     "the code of a test that has gone",
			Script:   reportClick(`locator(".test:has-text('takes a stamp card') .toggle-code")`, openedTests),
			Question: `tests.map((t) => t.title).filter((title) => title == "takes a stamp card")`,
		},
		{
			Name:     "the code of a named test",
			Script:   reportClick(`locator(".test:has-text('gives change') .toggle-code")`, openedTests),
			Question: `tests.map((t) => t.title).filter((title) => title == "gives change")`,
		},
		{Name: "show only the failures", Script: reportClick(`locator(".summary-col[data-filter=failed]")`, shownTests), Question: failures + ".map((t) => t.title)"},
		{Name: "open the menu", Script: reportClick(`locator(".navbar .nav-menu-btn")`, menuSuites), Question: "suites.map((s) => s.title)"},
		{
			Name:     "suites",
			Script:   openReport + extractedRows(".suite", `title: ".suite-title", tests: ".suite-summary-item.tests", passed: ".suite-summary-item.passed"`) + plainCells,
			Question: `suites.map((s) => [s.title, s.tests.length, s.tests.filter((t) => t.state == "passed").length].join("\t"))`,
		},
		{
			Name:     "tests",
			Script:   openReport + extractedRows(".test-list .test", `title: ".test-title", error: ".test-error-message"`) + plainCells,
			Question: `tests.map((t) => [t.title, t.error && "Error: " + t.error].join("\t"))`,
		},
		{
			Name:     "failed tests",
			Script:   openReport + extractedRows(".test.failed", `title: "h4", error: ".test-error-message"`) + plainCells,
			Question: failures + `.map((t) => t.title + "\tError: " + t.error)`,
		},
		{
			Name:     "a named suite's tests",
			Script:   openReport + extractedRows(".suite:has-text('Receipts') .test", `title: ".test-title"`) + plainCells,
			Question: `tests.filter((t) => t.suite == "Receipts").map((t) => t.title)`,
		},
	},
})
