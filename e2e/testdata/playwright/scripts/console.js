const messages = [];
const errors = [];
const broken = [];
page.on("console", (message) => {
  if (message.type() === "warning" || message.type() === "log") messages.push(`${message.type()}: ${message.text()}`);
});
page.on("pageerror", (error) => errors.push(`${error.name}: ${error.message}`));
page.on("response", (response) => {
  if (response.status() >= 400 && response.url().endsWith(".png")) broken.push(response.status());
});
const response = await page.goto(`${input.url}/broken.html`);
const missing = await page.goto(`${input.url}/nowhere`);
return { messages, errors, broken, statuses: [response.ok(), missing.ok(), missing.status()] };
// want: {"messages": ["log: ready 3", "warning: low stock"], "errors": ["RangeError: no such shelf"], "broken": [404], "statuses": [true, false, 404]}
