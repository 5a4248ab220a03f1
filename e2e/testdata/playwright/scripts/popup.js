await page.goto(`${input.url}/links.html`);
const [popup] = await Promise.all([page.waitForEvent("popup"), page.getByRole("link", { name: "Stock" }).click()]);
await popup.waitForLoadState();
const stock = { title: await popup.title(), rows: await popup.locator("tbody tr").count() };

const context = page.context();
const pagePromise = context.waitForEvent("page");
await page.getByRole("button", { name: "Open cart" }).click();
const cart = await pagePromise;
await cart.waitForURL("**/cart.html");
const open = context.pages().length;
await popup.close();
await cart.close();
await page.bringToFront();
return { stock, open, closed: cart.isClosed(), left: context.pages().length, title: await page.title() };
// want: {"stock": {"title": "Stock", "rows": 3}, "open": 3, "closed": true, "left": 1, "title": "Links"}
