await page.goto(`${input.url}/upload.html`);
await page.setInputFiles("input[type=file]", [
  { name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("first") },
  { name: "b.txt", mimeType: "text/plain", buffer: Buffer.from("c2Vjb25k", "base64") },
]);
await expect(page.locator("#files")).toHaveText("a.txt: first; b.txt: second");

const fileChooserPromise = page.waitForEvent("filechooser");
await page.getByRole("button", { name: "Browse" }).click();
const fileChooser = await fileChooserPromise;
await fileChooser.setFiles({ name: "c.txt", mimeType: "text/plain", buffer: Buffer.from("third") });
await page.getByText("c.txt").waitFor();
return [fileChooser.isMultiple(), await page.innerText("#files")];
// want: [true, "c.txt: third"]
