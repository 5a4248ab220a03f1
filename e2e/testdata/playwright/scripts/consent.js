page.setDefaultTimeout(20000);
await page.goto(`${input.url}/consent.html`);
const accept = page.getByRole("button", { name: /accept( all)?/i });
await accept.or(page.getByText("Welcome back")).first().waitFor();
if (await accept.isVisible()) await accept.click();

let survey = "answered";
try {
  await page.locator("#survey .close").click({ timeout: 300 });
} catch (error) {
  if (error.name !== "TimeoutError") throw error;
  survey = "absent";
}
await page.getByRole("button", { name: "Continue" }).click();
await page.getByRole("combobox", { name: "City" }).click();
await page.getByRole("option", { name: "Quito" }).click();
await page.getByText("Shipping details").click();
return {
  survey,
  city: await page.getByRole("combobox").textContent(),
  details: await page.getByTitle("Delivery time").innerText(),
  logo: await page.getByAltText("Shop logo").getAttribute("width"),
  shadow: await page.locator("stock-badge").getByText(/in stock/).textContent(),
  stored: await page.evaluate(() => localStorage.getItem("consent")),
  state: await page.evaluate(() => window.__APP_STATE__.user.plan),
};
// want: {"survey": "absent", "city": "Quito", "details": "Two days", "logo": "16", "shadow": "5 in stock", "stored": "yes", "state": "pro"}
