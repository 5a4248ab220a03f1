await page.goto(`${input.url}/links.html`);
const urls = await page.locator("ul a").evaluateAll((links) => links.map((link) => link.href));
const results = await Promise.all(
  urls.map(async (url) => {
    const tab = await page.context().newPage();
    try {
      await tab.goto(url, { waitUntil: "domcontentloaded" });
      return await tab.locator(".product h2").first().textContent();
    } finally {
      await tab.close();
    }
  }),
);
expect(results).toHaveLength(3);
expect(results).toContain("Item 4");
await browser.close();
return results;
// want: ["Item 1", "Item 4", "Item 7"]
