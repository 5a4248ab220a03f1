await page.goto(`${input.url}/frames.html`);
const stock = page.frameLocator("#stock");
await stock.getByRole("row").filter({ hasText: "Oslo" }).getByRole("button").click();

const todos = page.frame({ name: "todos" });
await todos.fill("input", "In a frame");
await todos.press("input", "Enter");

const inner = await (await page.$("#stock")).contentFrame();
return {
  picked: await stock.locator("#picked").textContent(),
  todo: await todos.evaluate(() => document.querySelector("li span").textContent),
  paths: page.frames().map((frame) => new URL(frame.url()).pathname),
  byURL: await page.frame({ url: /table/ }).title(),
  heading: await inner.textContent("th"),
  children: page.mainFrame().childFrames().length,
};
// want: {"picked": "Oslo", "todo": "In a frame", "paths": ["/frames.html", "/table.html", "/todos.html"], "byURL": "Stock", "heading": "City", "children": 2}
