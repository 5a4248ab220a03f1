// The agents of several processes, and a schedule.
const row = (page, text) => page.locator("#agents tbody tr", { hasText: text });

/** The colour in the middle of the live picture. */
const middle = (page) =>
  page.locator("#picture").evaluate((picture) => {
    const canvas = new OffscreenCanvas(3, 3).getContext("2d");
    canvas.drawImage(picture, 0, 0, 3, 3);
    return [...canvas.getImageData(1, 1, 1, 1).data].slice(0, 3).map((part) => Math.round(part / 255));
  });

module.exports = {
  async "every agent is listed once, by its client's name"({ page, context, expect, inspect, token, hostile }) {
    await context.request.post("/api/list_scripts", { headers: { Authorization: "Bearer first", "User-Agent": hostile }, data: {} });
    await page.goto(`/sessions?token=${token}`);
    await expect(row(page, "MCP on stdio")).toContainText(/test 1.*browser_navigate/s);
    await expect(row(page, "MCP over HTTP")).toContainText(/test 1.*run_code/s);
    await expect(row(page, "glovebox call")).toContainText(/night-shift.*fetch/s);
    await expect(row(page, "HTTP API")).toContainText(hostile);
    await expect(page.locator("#agents tbody tr")).toHaveCount(4);
    await inspect("sessions");
  },

  async "its picture and its actions follow it"({ page, expect, inspect, ask, tabTo }) {
    await tabTo(row(page, "MCP on stdio").getByRole("link"));
    await page.keyboard.press("Enter");
    await expect.poll(() => middle(page)).toEqual([1, 1, 1]);
    await ask("pay");
    await expect.poll(() => middle(page)).toEqual([1, 1, 0]);
    await ask("wait");
    await expect(page.locator("#status")).toHaveText("working");
    await expect(page.locator("#actions")).toContainText(/running.*#never.*run_code.*running.*\/pay/s);
    await inspect("agent");
  },

  async "it is ended, and the others are not"({ page, expect, ask, tabTo, button }) {
    await tabTo(button("End"));
    await page.waitForTimeout(2000);
    await page.keyboard.press("Enter");
    await expect(page.locator("#notice")).toContainText("Ended test 1");
    expect(await ask("stopped")).toContain("the operator ended");
    await expect(page.locator("#agents .badge", { hasText: "ended" })).toHaveCount(1);
    await row(page, "MCP on stdio").getByRole("link").click();
    await expect(page.locator("#view")).toContainText("no page is open");
    await ask("leave");
    await expect(page.locator("h1")).toHaveText("This agent has gone");
  },

  async "a schedule shows its input, and is paused and resumed"({ page, expect, inspect, ask, tabTo, button, hostile }) {
    await page.getByRole("navigation").getByRole("link", { name: "Schedules" }).click();
    await page.locator("summary").click();
    await expect(page.locator("details pre")).toContainText(hostile);
    await inspect("schedules");
    await tabTo(button("Pause"));
    await page.keyboard.press("Enter");
    await expect(page.locator("#schedules .badge")).toHaveText("paused");
    expect(JSON.parse(await ask("schedules")).paused).toBe(true);
    await button("Resume").click();
    await expect(page.locator("#schedules")).toContainText("-01-01 09:00:00 +0100");
    expect(JSON.parse(await ask("schedules"))).toMatchObject({ paused: false, will_fire: true });
  },

  async "it is run now on a phone, and that run is ended under Sessions"({ page, expect, button, clickWhenSettled }) {
    await page.setViewportSize({ width: 320, height: 640 });
    await button("Run now").click();
    await expect(page.locator("#status")).toHaveText("running");
    await expect(page.locator("#input")).toContainText("shop.test");
    const run = page.url();
    await page.getByRole("link", { name: "Watch it" }).click();
    await expect(page.locator("#facts")).toContainText("Queued run");
    await page.goto(`/?name=${await page.locator("#its-runs a").innerText()}`);
    await expect(page).toHaveURL(run);
    await page.goto("/schedules");
    await expect(page.locator("#schedules [data-label='Last run']")).toContainText(/running (now|.* ago)/);
    await button("Run now").click();
    await expect(page.getByRole("alert")).toContainText("its runs never overlap");
    await page.goto("/sessions");
    await clickWhenSettled(row(page, "Queued run").getByRole("button"));
    await expect(page.locator("#notice")).toContainText("Ended watch");
    await page.goto(run);
    await expect(page.locator("#status")).toHaveText("cancelled");
    await page.locator("#schedule a").click();
    await page.getByLabel("Status").selectOption("cancelled");
    await button("Filter").click();
    await expect(page).toHaveURL(/status=cancelled.*schedule=mornings/);
    await expect(page.locator("#runs h2")).toHaveText("1 run");
  },
};
