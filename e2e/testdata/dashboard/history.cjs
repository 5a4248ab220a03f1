// What has been run, and what waits for the operator. The test has made the runs that `runs` names.
module.exports = {
  async "an approval comes first, and is answered there"({ page, expect, inspect, button, token, ask, tabTo }) {
    await ask("order");
    await page.goto(`/?token=${token}`);
    await expect(page.locator("main section").first()).toContainText(/Waiting for your approval.*POST.*\/cart.*order, version 1.*item = lamp\\u\{202e\}/s);
    await expect(page.getByRole("link", { name: "1 to approve" })).toBeVisible();
    await inspect("runs");
    expect(await ask("orders")).toBe("0");
    await tabTo(button("Allow its kind"));
    await page.keyboard.press("Enter");
    await expect(page.locator("#notice")).toContainText("Allowed");
    await expect.poll(() => ask("orders")).toBe("1");
    await page.goto("/scripts");
    await inspect("scripts");
    await button("Revoke").click();
    await expect(page.locator("#notice")).toContainText("Revoked");
    await page.goto(`/runs/${await ask("order")}`);
    await page.locator("#approvals").getByRole("link", { name: "bytes" }).click();
    await expect(page.locator("#body")).toContainText("item=lamp");
    await button("Refuse").click();
    await expect(page.locator("#notice")).toContainText("Refused");
    expect(await ask("orders")).toBe("1");
  },

  async "a degraded script is accepted"({ page, expect, button, ask }) {
    await page.goto("/");
    await expect(page.locator("#degraded")).toContainText(/beta-prices.*503/s);
    await page.goto(await page.locator("#degraded h3 a").getAttribute("href"));
    await button("Accept as normal").click();
    await expect(page.locator("#health")).toContainText("has been accepted");
    await page.goto("/");
    await expect(page.locator("#degraded")).toHaveCount(0);
    expect(await ask("prices")).toBe("0");
  },

  async "filters combine"({ page, expect, button }) {
    await page.goto("/?script=beta-prices");
    await page.getByLabel("Status").selectOption("degraded");
    await button("Filter").click();
    await expect(page.locator("#runs h2")).toHaveText("1 run");
    await page.getByRole("link", { name: "Show all runs" }).click();
    await page.getByLabel("Name").fill("BETA");
    await page.getByLabel("From").fill("2020-01-01");
    await page.keyboard.press("Enter");
    await expect(page.locator("#runs h2")).toHaveText("2 runs");
    await page.getByLabel("Schedule").selectOption("yearly");
    await button("Filter").click();
    await expect(page.locator("#runs h2")).toHaveText("No runs match");
    await expect(page.getByLabel("Name")).toHaveValue("BETA");
    await expect(page.getByLabel("Schedule")).toHaveValue("yearly");
  },

  async "a failed run shows the code that ran, and a candidate is chosen"({ page, expect, inspect, button, download, runs, hostile }) {
    await page.goto(`/runs/${runs.lost}`);
    await expect(page.locator("#code .fails")).toHaveAttribute("data-line", "6");
    await expect(page.locator("#code .fails")).toContainText('page.click("#save"');
    await expect(page.locator("#code")).not.toContainText("second version");
    await expect(page.locator("h1 a")).toHaveAttribute("href", /\/scripts\/drafts\?version=1$/);
    await expect(page.locator("#failure")).not.toContainText("choose_candidate");
    await expect(page.locator("#logs")).toContainText("its end");
    await page.locator("#logs").scrollIntoViewIfNeeded();
    expect(await page.locator("#logs .scrolls").evaluate((box) => box.getBoundingClientRect().bottom - box.firstChild.getBoundingClientRect().bottom)).toBeCloseTo(0, 0);
    expect((await page.locator("#logs pre").innerText()).endsWith(`line 999\n${hostile}`)).toBe(true);
    expect(await download(page.getByRole("link", { name: "Download the log" }))).toMatch(/^line 0\n/);
    expect(await download(page.locator("#files a"))).toBe(hostile);
    expect(await page.locator("main script, main [onerror]").count()).toBe(0);
    await expect.poll(() => page.locator(".shot").evaluate((picture) => picture.naturalWidth)).toBeGreaterThan(0);
    await inspect("run");
    await button("Replay").click();
    await expect(page.locator("#notice")).toContainText("the same result, the same rows");
    await button(/Choose.*Publish/).click();
    await expect(page.locator("#candidates")).toContainText(/Publish.*chosen/s);
    await button("Run again").click();
    await expect(page.locator("#status")).toHaveText("completed");
    await expect(page.locator("h1")).toHaveText("drafts v1");
    await expect(page.locator("#heals")).toContainText(/#save.*button "Publish"/s);
    await inspect("healed");
  },

  async "a dry run does not pass for a real one"({ page, expect, inspect, runs }) {
    await page.goto(`/runs/${runs.dry}`);
    await expect(page.locator("#dry-run")).toContainText(/POST.*\/cart.*item = lamp/s);
    await inspect("dry-run");
  },

  async "the table is the CSV, and any result downloads"({ page, expect, download, runs }) {
    await page.goto(`/runs/${runs.arrays}`);
    await expect(page.locator("#code")).toContainText('emit(["flask", 2])');
    const shown = await page.locator("#rows tr").evaluateAll((rows) => rows.map((row) => `${[...row.cells].map((cell) => cell.textContent)}\n`).join(""));
    expect(shown).toBe("1,2,3\nflask,2,\nbeaker,,true\n");
    expect(await download(page.getByRole("link", { name: "csv" }))).toBe(shown);
    await page.getByRole("link", { name: "Show 20 earlier steps" }).click();
    await expect(page.locator("#timeline tbody tr")).toHaveCount(120);
    await page.goto(`/runs/${runs.object}`);
    expect(JSON.parse(await download(page.getByRole("link", { name: "json", exact: true })))).toEqual({ total: 3 });
  },

  async "a run with no worker says so"({ page, expect, button }) {
    await button("Run again").click();
    await expect(page.locator("#waiting")).toContainText(/No worker is running.*same --config, flags/s);
  },

  async "the audit log is searched in every column"({ page, expect, inspect }) {
    await page.goto("/audit");
    await page.getByLabel("Find").fill("DENIED cart");
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(/DENIED/);
    await expect(page.locator("#entries")).toContainText("/cart");
    await inspect("audit");
    await page.goto("/audit?find=dashboard+Run_Again");
    await expect(page.locator("#entries tbody tr")).toHaveCount(2);
    await page.goto("/audit?find=Night-Shift");
    await expect(page.locator("#entries tbody tr")).toHaveCount(100);
    await page.getByRole("link", { name: "Older" }).click();
    await expect(page.locator("#entries tbody tr")).toHaveCount(5);
  },
};
