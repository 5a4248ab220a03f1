await page.goto(`${input.url}/feed.html`, { waitUntil: "networkidle" });
await page.mouse.wheel(0, 5000);
await page.waitForFunction(() => document.querySelectorAll("article").length >= 20);
let previousHeight = 0;
while (true) {
  const height = await page.evaluate("document.body.scrollHeight");
  if (height === previousHeight) break;
  previousHeight = height;
  await page.evaluate(() => window.scrollTo(0, document.body.scrollHeight));
  await page.waitForTimeout(200);
}
await page.getByText("No more posts").scrollIntoViewIfNeeded();
await page.waitForFunction((count) => document.querySelectorAll("article").length === count, 30, { timeout: 10000 });
return await page.locator("article").evaluateAll((posts) => [posts.length, posts.at(-1).dataset.id]);
// want: [30, "30"]
