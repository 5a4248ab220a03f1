//go:build unix

package apps

const (
	openPackages  = `await page.goto(input); await page.getByText("Strikes without marking").waitFor({timeout: 30000});`
	openChisel    = `await page.goto(input + "/-/web/detail/chisel"); await page.getByText("All about the chisel").waitFor({timeout: 30000});`
	openedPackage = `; await page.waitForURL(/detail/); return page.url().split("/").at(-1)`
	latest        = `packages.map((p) => Object.values(p.versions)[0])`
)

func packageField(name, value string) string {
	return latest + `.filter((p) => p.name == "` + name + `").map((p) => ` + value + `)`
}

func packageRows(rows, fields string) string {
	return openPackages + `return (await page.extract("` + rows + `", {name: ".package-title", ` + fields + `})).map(Object.values)`
}

// Two packages come before the first, of which one has no author and one no licence. One goes, and one has a new version.
var _ = declarePair(Pair{
	Old: Verdaccio4.thenSeeded("node catalogue.cjs"),
	New: Verdaccio.thenSeeded("node catalogue.cjs later"),
	Cases: []Case{
		{Name: "the first package", Script: openPackages + `await page.locator("a[class*=WrapperLink]").first().click()` + openedPackage, Question: "[packages[0].name]"},
		{Name: "the second package", Script: openPackages + `await page.locator("ul.package a:has(.package-title)").nth(1).click()` + openedPackage, Question: "[packages[1].name]"},
		{
			Name:     "the last description",
			Script:   openPackages + `return page.locator("[class*=Description]").last().textContent()`,
			Question: latest + ".slice(-1).map((p) => p.description)",
		},
		{
			Name:     "the third title by its child",
			Script:   openPackages + `return page.textContent("[class*=PkgContainer] > ul:nth-of-type(3) .package-title")`,
			Question: "[packages[2].name]",
		},
		{
			Name:     "a named package",
			Script:   openPackages + `await page.locator("a[class*=WrapperLink]", {hasText: "mallet"}).click()` + openedPackage,
			Question: packageField("mallet", "p.name"),
		},
		{
			Name:     "a named package that has gone",
			Script:   openPackages + `await page.locator("a[class*=WrapperLink]", {hasText: "gouge"}).click()` + openedPackage,
			Question: packageField("gouge", "p.name"),
		},
		{
			Name:     "a named package's description",
			Script:   openPackages + `return page.textContent("ul.package:has-text('clamp') [class*=Description]")`,
			Question: packageField("clamp", "p.description"),
		},
		{
			Name:     "the author of a package that has gone",
			Script:   openPackages + `return page.textContent("ul.package:has-text('gouge') [class*=Details]")`,
			Question: packageField("gouge", "p.author.name"),
		},
		{Name: "descriptions", Script: packageRows("ul.package", `about: "[class*=Description]"`), Question: latest + `.map((p) => p.name + "\t" + p.description)`},
		{
			Name:     "versions",
			Script:   packageRows("ul.package", `version: "li:nth-child(2) > span[class*=OverviewItem]"`) + `.map(([name, version]) => [name, version?.replace(/^\D+/, "")])`,
			Question: latest + `.map((p) => p.name + "\t" + p.version)`,
		},
		{
			Name:     "authors",
			Script:   packageRows("ul.package", `author: "[class*=Details]"`),
			Question: latest + `.map((p) => p.name + "\t" + (p.author?.name ?? "Anonymous"))`,
		},
		{
			Name:     "licences",
			Script:   packageRows("ul.package", `licence: "[class*=OverviewItem]:last-child"`) + `.map(([name, licence]) => [name, licence?.replace(/^Law/, "")])`,
			Question: latest + `.map((p) => p.name + "\t" + (p.license ?? ""))`,
		},
		{
			Name:     "links",
			Script:   packageRows("[class*=PkgContainer] > ul", `link: "a[class*=WrapperLink]@href"`) + `.map(([name, link]) => [name, link?.split("/").at(-1)])`,
			Question: `packages.map((p) => p.name + "\t" + p.name)`,
		},
		{
			Name:     "a package's new version",
			Script:   openChisel + `return (await page.textContent("[class*=StyledBoxVersion]")).match(/[\d.]{5}/)?.[0]`,
			Question: packageField("chisel", "p.version"),
		},
		{Name: "a package's heading", Script: openChisel + `return page.textContent(".detail-info h6")`, Question: packageField("chisel", "p.name")},
		{Name: "a package's description", Script: openChisel + `return page.textContent(".detail-info > div:nth-child(2)")`, Question: packageField("chisel", "p.description")},
		{
			Name:     "the first command",
			Script:   openChisel + `return (await page.locator("[class*=ClipBoardCopyText]").first().textContent()).replace(/@.*/, "")`,
			Question: packageField("chisel", `"npm install " + p.name`),
		},
		{
			Name:     "the tab of dependencies",
			Script:   openChisel + `await page.click("button#dependencies-tab.MuiTab-fullWidth:has(.MuiTab-wrapper)"); return (await page.getByText(/-handle/).textContent()).match(/[\w-]+/)[0]`,
			Question: packageField("chisel", "Object.keys(p.dependencies)[0]"),
		},
		{
			Name:     "the search",
			Script:   openPackages + `await page.fill(".react-autosuggest__input input", "mal"); return (await page.getByRole("option").first().textContent({timeout: 15000})).match(/mallet/)[0]`,
			Question: packageField("mallet", "p.name"),
		},
		{
			Name:     "the login",
			Script:   openPackages + `await page.click("[data-testid=header-right] .MuiButton-label"); return page.locator("[role=dialog] [type=password]").count()`,
			Question: "[1]",
		},
	},
})
