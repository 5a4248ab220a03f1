const context = await browser.newContext({
  viewport: { width: 400, height: 700 },
  userAgent: "ShopTest/1.0",
  locale: "de-DE",
  timezoneId: "Asia/Tokyo",
  colorScheme: "dark",
  extraHTTPHeaders: { "X-Trial": "b" },
});
await context.addCookies([{ name: "basket", value: "7", url: input.url }]);
const mobile = await context.newPage();
const sent = await (await mobile.goto(`${input.url}/headers`)).json();
await mobile.goto(`${input.url}/links.html`);
const seen = await mobile.evaluate(() => [
  window.innerWidth,
  navigator.language,
  Intl.DateTimeFormat().resolvedOptions().timeZone,
  matchMedia("(prefers-color-scheme: dark)").matches,
]);
const cookies = (await context.cookies()).map((cookie) => cookie.name);
const elsewhere = await (await page.request.get(`${input.url}/headers`)).json();
await context.close();
return { sent: [sent["User-Agent"], sent["X-Trial"], sent.Cookie], seen, cookies, isolated: !elsewhere.Cookie };
// want: {"sent": ["ShopTest/1.0", "b", "[masked]"], "seen": [400, "de-DE", "Asia/Tokyo", true], "cookies": ["basket"], "isolated": true}
