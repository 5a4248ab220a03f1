//go:build unix

package apps

// Verdaccio is a registry whose home page lists its packages in a virtualised list. Questions are JS expressions over
// `packages`, the manifests in its storage.
var Verdaccio = declare(App{
	Name:  "verdaccio",
	Needs: []string{"npm:verdaccio@6.1.6"},
	Seed:  `node seed.cjs`,
	Serve: `verdaccio --config "$DATA/config.yaml" --listen "127.0.0.1:$PORT"`,
	Ready: "/-/ping",
	Ask: `node -p "const packages = fs.readdirSync('storage').filter((name) => name[0] != '.').sort()
		.map((name) => require('./storage/' + name + '/package.json')); ($1).join('\n')"`,
	Scrapes: []Scrape{
		{
			Name: "the virtualised list",
			Script: `await page.goto(input)
				for (const {name} of await page.extract(".package-title", {name: {}}, {scroll: true, timeout: 120000})) emit([name])`,
			Question: "packages.map((p) => p.name)",
			Ordered:  true,
		},
		{
			Name: "the list in a crawl, and some packages' pages",
			Script: `await crawl(input, async ({page, doc, depth, enqueue}) => {
				if (depth > 0) return emit([doc.querySelector("[data-testid=readme] h1, .markdown-body h1").textContent])
				const links = await page.extract("a:has(.package-title)", {url: "@href"}, {scroll: true, timeout: 120000})
				enqueue(links.filter(({url}) => /[05]0$/.test(url)))
			}, {render: "auto"})`,
			Question: "packages.filter((p) => /[05]0$/.test(p.name)).map((p) => p.readme.slice(2))",
		},
	},
})

// Verdaccio4 is the same in an older design.
var Verdaccio4 = declare(Verdaccio.inVersion("verdaccio-4", "npm:verdaccio@4.4.4"))
