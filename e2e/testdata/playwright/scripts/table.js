await page.goto(`${input.url}/table.html`);
const headers = await page.locator("thead th").allTextContents();
const rows = [];
for (const row of await page.locator("tbody tr").all()) {
  const cells = await row.getByRole("cell").allInnerTexts();
  rows.push(Object.fromEntries(headers.slice(0, 2).map((header, i) => [header, cells[i]])));
}
await page.getByRole("row", { name: /Lisbon/ }).getByRole("button", { name: "Pick" }).click();
const closed = page.getByRole("row").filter({ has: page.locator("button:disabled") });
return {
  rows,
  picked: await page.locator("#picked").innerText(),
  closed: await closed.locator("td").first().textContent(),
  open: await page.locator("tbody tr", { hasNot: page.locator("button:disabled") }).count(),
  beside: await page.getByText("Oslo", { exact: true }).locator("..").locator("td:nth-child(2)").textContent(),
  xpath: await page.locator("//tr[td='Quito']/td[2]").textContent(),
};
// want: {"rows": [{"City": "Oslo", "Stock": "4"}, {"City": "Lisbon", "Stock": "12"}, {"City": "Quito", "Stock": "0"}], "picked": "Lisbon", "closed": "Quito", "open": 2, "beside": "4", "xpath": "0"}
