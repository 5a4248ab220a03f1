await page.goto(`${input.url}/links.html`);
const downloadPromise = page.waitForEvent("download");
await page.getByText("Export CSV").click();
const download = await downloadPromise;
await download.saveAs(`./downloads/copy-of-${download.suggestedFilename()}`);

await page.goto(`${input.url}/upload.html`);
await page.getByLabel("Attachment").setInputFiles("./downloads/copy-of-stock.csv");
await expect(page.locator("#files")).toContainText("Oslo");
return [download.suggestedFilename(), await download.failure(), await page.textContent("#files")];
// want: ["stock.csv", null, "copy-of-stock.csv: Oslo,4"]
