await page.goto(`${input.url}/cart.html`);
const total = await page.$("#total");
const before = await total.textContent();
const removed = [];
for (const line of await page.$$(".line")) {
  const name = await line.$eval(".name", (element) => element.textContent);
  const link = await line.$("a");
  removed.push([name, link ? await link.getAttribute("href") : null]);
  await (await line.$("button")).click();
}
const empty = await page.waitForSelector("text=Your cart is empty");
return {
  before,
  removed,
  after: await page.evaluate((element) => element.textContent, total),
  shown: await empty.isVisible(),
  missing: await page.$(".line"),
};
// want: {"before": "3 items", "removed": [["Flask", "/flask"], ["Beaker", null], ["Funnel", "/funnel"]], "after": "0 items", "shown": true, "missing": null}
