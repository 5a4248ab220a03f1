await page.goto(`${input.url}/app.html`);
await page.getByRole("navigation").getByRole("link", { name: "Orders" }).click();
await page.waitForURL(/view=orders/);
await expect(page.getByRole("heading", { level: 1 })).toHaveText("orders");
await page.getByRole("link", { name: "Sign out later" }).click();
await page.waitForURL((url) => url.pathname === "/links.html");
await page.goBack();
await expect(page).toHaveURL(/orders$/);
await page.goForward();
const reloaded = await page.reload();
return [await page.title(), reloaded.status(), await page.goForward()];
// want: ["Links", 200, null]
