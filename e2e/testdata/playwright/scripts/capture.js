await page.setViewportSize({ width: 640, height: 480 });
await page.setContent("<h1 style='height: 900px; margin: 0'>Invoice</h1><p id='sum'>Total: 12</p>");
await page.addStyleTag({ content: "#sum { width: 200px; height: 50px }" });
await page.emulateMedia({ media: "print" });
const whole = await page.screenshot({ path: "shots/invoice.png", fullPage: true });
const part = await page.locator("#sum").screenshot({ type: "jpeg", quality: 60 });
const pdf = await page.pdf({ path: "invoice.pdf", format: "A4", printBackground: true });
const box = await page.locator("#sum").boundingBox();
return {
  viewport: page.viewportSize(),
  box: [box.width, box.height],
  png: whole.toString("base64").slice(0, 8),
  jpeg: part.toString("base64").slice(0, 4),
  printed: pdf.length > 1000,
};
// want: {"viewport": {"width": 640, "height": 480}, "box": [200, 50], "png": "iVBORw0K", "jpeg": "/9j/", "printed": true}
