// A person at the dashboard, in Playwright: node person.cjs STORY SETTINGS
// A story exports its steps by name. They run in order, and the first that fails ends it.
const { chromium, expect } = require("playwright/test");
const axe = require("axe-core");

const story = require(`./${process.argv[2]}.cjs`);
const settings = JSON.parse(process.argv[3]);
const patient = expect.configure({ timeout: 30_000 });

/** Checks the page as it stands, on a desk in light and on a small phone in dark. */
async function inspect(page, name) {
  if (!(await page.evaluate("window.axe !== undefined"))) await page.evaluate(axe.source);
  const looks = [["dark", 320], ["light", 1280]];
  if (settings.screenshots) looks.unshift(["light", 320], ["dark", 1280]);
  for (const [colorScheme, width] of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    if (settings.screenshots) await page.screenshot({ path: `${settings.screenshots}/${name}-${colorScheme}-${width}.png`, fullPage: true, caret: "initial" });
    const faults = await page.evaluate(async () => {
      const { violations } = await window.axe.run({ resultTypes: ["violations"], preload: false });
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      const found = serious.flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 150)} ${node.failureSummary}`));
      // Only a run's own rows may need scrolling sideways.
      for (const element of document.querySelectorAll("body *:not(.data, .data *, .unseen, .skip)")) {
        if (element.getBoundingClientRect().right > document.documentElement.clientWidth + 1) found.push(`off screen: ${element.outerHTML.slice(0, 150)}`);
      }
      return found.slice(0, 10);
    });
    expect(faults, `${name} in ${colorScheme} at ${width} px`).toEqual([]);
  }
}

/** Moves the focus to an element as a person without a mouse does. */
async function tabTo(page, locator) {
  await locator.waitFor();
  for (let presses = 0; presses < 100; presses++) {
    await page.keyboard.press("Tab");
    if (await locator.evaluate((element) => element === document.activeElement)) return;
  }
  throw new Error(`Tab does not reach ${locator}`);
}

/** Clicks a button that an update has just brought, once it takes clicks. */
async function clickWhenSettled(locator) {
  await locator.waitFor();
  await locator.page().waitForTimeout(700);
  await locator.click();
}

/** Has the test do something on the server's side. */
async function ask(what) {
  const response = await fetch(`${settings.backstage}/${what}`);
  const text = await response.text();
  if (!response.ok) throw new Error(`${what}: ${text}`);
  return text;
}

async function download(page, link) {
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return require("node:fs").readFileSync(await file.path(), "utf8");
}

(async () => {
  const browser = await chromium.launch({
    executablePath: settings.chrome,
    args: ["--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  const context = await browser.newContext({ baseURL: settings.origin, ignoreHTTPSErrors: true });
  const page = await context.newPage();
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("console", (message) => /Content Security Policy/i.test(message.text()) && complaints.push(message.text()));
  page.on("dialog", (dialog) => complaints.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
  const tools = {
    ...settings, page, context, ask, clickWhenSettled, expect: patient,
    button: (name) => page.getByRole("button", { name }),
    inspect: (name) => inspect(page, name),
    tabTo: (locator) => tabTo(page, locator),
    download: (link) => download(page, link),
  };
  for (const [name, step] of Object.entries(story)) {
    const began = Date.now();
    try {
      await step(tools);
      expect(complaints).toEqual([]);
      console.log(`${name}: ${Date.now() - began} ms`);
    } catch (error) {
      const shown = await page.locator("body").innerText({ timeout: 5000 }).catch(String);
      console.error(`${name}: ${error.stack}\n\nAt ${page.url()}:\n${shown.slice(0, 3000)}`);
      process.exitCode = 1;
      break;
    }
  }
  await browser.close();
})();
