await page.goto(`${input.url}/shop.html`);
const products = [];
while (true) {
  await page.waitForSelector(".product");
  const items = await page.$$eval(".product", (cards) =>
    cards.map((card) => ({
      name: card.querySelector("h2").textContent.trim(),
      price: parseFloat(card.querySelector(".price").textContent.replace("$", "")),
    })),
  );
  products.push(...items);
  const next = page.getByRole("link", { name: "Next" });
  if ((await next.count()) === 0) break;
  await next.click();
  await page.waitForLoadState("domcontentloaded");
}
return { count: products.length, last: products.at(-1), query: new URL(page.url()).search };
// want: {"count": 9, "last": {"name": "Item 9", "price": 9.5}, "query": "?page=3"}
