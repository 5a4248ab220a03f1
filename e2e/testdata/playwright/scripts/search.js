await page.goto(`${input.url}/search.html`);
const calls = [];
page.on("request", (request) => {
  if (request.resourceType() === "fetch") calls.push(`${request.method()} ${new URL(request.url()).pathname}`);
});
await page.getByRole("searchbox").fill("flask");
const responsePromise = page.waitForResponse((r) => r.url().includes("/api/search") && r.status() === 200);
await page.getByRole("button", { name: "Search" }).click();
const response = await responsePromise;
const data = await response.json();
await page.locator(".spinner").waitFor({ state: "hidden" });

const [request] = await Promise.all([page.waitForRequest("**/echo"), page.getByText("Save this query").click()]);
return {
  data,
  type: response.headers()["content-type"],
  shown: await page.getByRole("listitem").allTextContents(),
  posted: request.postDataJSON(),
  calls,
};
// want: {"data": ["flask 1", "flask 2"], "type": "application/json", "shown": ["flask 1", "flask 2"], "posted": {"saved": "flask"}, "calls": ["GET /api/search", "POST /echo"]}
