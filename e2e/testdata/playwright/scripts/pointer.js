await page.goto(`${input.url}/board.html`);
await page.getByText("Write docs").dragTo(page.locator("#done"));
await page.dragAndDrop("text=Fix bug", "#done");
await page.locator("canvas").click({ button: "right", position: { x: 10, y: 20 } });
await page.locator("canvas").click({ modifiers: ["Shift"], position: { x: 1, y: 2 } });
const box = await page.locator("canvas").boundingBox();
await page.mouse.click(box.x + 30, box.y + 40);

const knob = await page.locator("#knob").boundingBox();
await page.mouse.move(knob.x + 5, knob.y + 5);
await page.mouse.down();
await page.mouse.move(knob.x + 85, knob.y + 5, { steps: 4 });
await page.mouse.up();

await page.locator("input").fill("one two");
await page.keyboard.down("Shift");
for (let i = 0; i < 3; i++) await page.keyboard.press("ArrowLeft");
await page.keyboard.up("Shift");
await page.keyboard.insertText("2");
await page.locator("#hidden").dispatchEvent("click");
return {
  done: await page.locator("#done > *").allTextContents(),
  log: await page.locator("#log li").allTextContents(),
  typed: await page.locator("input").inputValue(),
};
// want: {"done": ["Write docs", "Fix bug"], "log": ["2 10,20", "0 1,2 shift", "0 30,40", "slid 80", "hidden"], "typed": "one 2"}
