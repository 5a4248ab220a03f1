await page.goto(`${input.url}/dialogs.html`);
const answer = page.locator("#answer");
await page.click("text=Delete all");
const unheard = await answer.textContent();

page.once("dialog", (dialog) => dialog.accept());
await page.click("text=Delete all");
const accepted = await answer.textContent();

const seen = [];
page.on("dialog", async (dialog) => {
  seen.push([dialog.type(), dialog.message(), dialog.defaultValue()]);
  await dialog.accept("report.txt");
});
await page.getByRole("button", { name: "Rename" }).click();
return { unheard, accepted, seen, renamed: await answer.textContent() };
// want: {"unheard": "false", "accepted": "true", "seen": [["prompt", "New name?", "old.txt"]], "renamed": "report.txt"}
