await page.goto(`${input.url}/form.html`);
await page.getByLabel("Full name").fill("Test Buyer");
await page.getByPlaceholder("you@example.com").fill("buyer@example.com");
await page.getByLabel("Country").selectOption({ label: "Portugal" });
const toppings = await page.selectOption("#toppings", ["olives", "basil"]);
await page.getByLabel("Send me news").check();
await page.uncheck("#gift");
await page.getByRole("radio", { name: "Express" }).check();
await page.locator("input[type=date]").fill("2031-04-05");
await page.locator("textarea").pressSequentially("Ring twice", { delay: 5 });
const before = [await page.inputValue("#name"), await page.isChecked("#gift")];
await Promise.all([page.waitForNavigation(), page.click('button:has-text("Place order")')]);
return { toppings, before, sent: await page.locator("pre").textContent() };
// want: {"toppings": ["olives", "basil"], "before": ["Test Buyer", false], "sent": "name=Test+Buyer&email=buyer%40example.com&country=pt&toppings=olives&toppings=basil&news=on&ship=express&day=2031-04-05&note=Ring+twice"}
