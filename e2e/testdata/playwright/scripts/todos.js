await page.goto(`${input.url}/todos.html`);
const newTodo = page.getByPlaceholder("What needs to be done?");
for (const title of ["Buy milk", "Walk the dog", "Pay rent"]) {
  await newTodo.fill(title);
  await newTodo.press("Enter");
}
const items = page.getByTestId("todo");
await expect(items).toHaveCount(3);
await expect(newTodo).toBeEmpty();
await items.filter({ hasText: "dog" }).getByRole("checkbox").check();
await expect(items.nth(1)).toHaveClass(/done/);
await expect(page.getByText("2 left")).toBeVisible();

await items.first().getByText("Buy milk").dblclick();
await page.keyboard.press("ControlOrMeta+A");
await page.keyboard.type("Buy oat milk");
await page.keyboard.press("Enter");

await items.last().hover();
await items.last().getByRole("button", { name: "Delete" }).click();
await expect(page.getByText("Pay rent")).not.toBeVisible();
await expect(items.locator("span")).toHaveText(["Buy oat milk", "Walk the dog"]);
await expect(page).toHaveTitle(/Todos/);
return await items.locator("span").allInnerTexts();
// want: ["Buy oat milk", "Walk the dog"]
