// Signing in, an empty home, a script's form, and a run that is watched.
module.exports = {
  async "a link on another site signs in, and lands on its page"({ page, expect, inspect, button, origin, token, backstage }) {
    await page.goto("/audit?find=x");
    await inspect("sign-in");
    await page.goto(backstage.replace("127.0.0.1", "elsewhere.test"));
    await page.setContent(`<a href="${origin}/scripts?token=${token}">Dashboard</a>`);
    await page.getByRole("link").click();
    await expect(page).toHaveURL(/\/in\/\w+\/scripts$/);
    await expect(page.locator("main")).toContainText("glovebox scripts save");
    await button("Sign out").click();
    await page.goto("/?status=");
    await expect(page.getByLabel("Token")).toBeFocused();
    await page.keyboard.type(token);
    await page.keyboard.press("Enter");
    await expect(page).toHaveURL(/\/in\/\w+\/\?status=$/);
  },

  async "a server on another port gets no cookie, and plain addresses stay signed in"({ page, expect, button, backstage }) {
    await page.goto(`${backstage}/cookies`);
    await expect(page.locator("body")).toHaveText("Cookies:");
    await page.goto("/?status=");
    await expect(button("Sign out")).toBeVisible();
  },

  async "an empty page says how to get a first run"({ page, expect, inspect }) {
    await expect(page.locator("#runs")).toContainText("glovebox run hello.js");
    await inspect("empty");
    for (const [name, advice] of [["sessions", "glovebox init"], ["schedules", "glovebox schedules create"]]) {
      await page.goto(`/${name}`);
      await expect(page.locator("main")).toContainText(advice);
    }
  },

  async "each problem stands at its field, and what was typed is kept"({ page, expect, inspect, button, ask }) {
    await ask("save");
    await page.goto("/scripts");
    await expect(page.locator("main")).toContainText("<b>Lab</b> prices");
    await page.getByRole("link", { name: "lab" }).click();
    await expect(page.getByLabel("letter")).toHaveValue("\nDear Ann,\nthanks");
    await page.getByLabel("items").fill("flask, beaker");
    await page.getByLabel("note").fill("plain text");
    await page.getByLabel("most").fill("0");
    await page.getByLabel("mode").selectOption("full");
    await page.getByLabel("blue").check();
    await button("Run").click();
    await expect(page.getByLabel("url")).toBeFocused();
    await expect(page.getByLabel("url")).toHaveAccessibleDescription(/^This is required\./);
    await expect(page.getByLabel("most")).toHaveAccessibleDescription("This must be at least 1.");
    await expect(page.getByLabel("most")).toHaveValue("0");
    await inspect("script");
  },

  async "a double click starts one run"({ page, expect, backstage, context }) {
    await page.getByLabel("url").fill(`${backstage}/hang`);
    await page.getByLabel("most").fill("2");
    // The answer to the first click is kept from the browser, as by a slow network, so that the second click posts again.
    let posts = 0;
    await page.route("**/scripts/lab*", async (route) => {
      if (route.request().method() !== "POST") return; // an update, which could move the button
      const response = await route.fetch({ maxRedirects: 0 });
      if (++posts > 1) await route.fulfill({ response });
    });
    const { x, y } = await page.locator("#start button").evaluate((run) => (run.scrollIntoView(), run.getBoundingClientRect().toJSON()));
    await page.mouse.click(x + 5, y + 5);
    await expect.poll(() => posts).toBe(1);
    await page.mouse.click(x + 5, y + 5);
    await expect(page).toHaveURL(/\/runs\//);
    expect(posts).toBe(2);
    expect(await (await context.request.get(new URL("..", page.url()).href)).text()).toContain("<h2>1 run</h2>");
    expect(JSON.parse(await page.locator("#input pre").innerText())).toEqual({
      url: `${backstage}/hang`, most: 2, mode: "full", items: ["flask", "beaker"], note: "plain text", letter: "\nDear Ann,\nthanks", colours: ["blue"],
    });
  },

  async "updates keep the focus and the scroll"({ page, expect, tabTo, button }) {
    const rows = page.locator("#row-box");
    await rows.hover();
    await page.mouse.wheel(300, 0);
    await expect.poll(() => rows.evaluate((box) => box.scrollLeft)).toBe(300);
    await tabTo(button("Cancel"));
    const before = await page.locator("#rows .title").innerText();
    await expect(page.locator("#rows .title")).not.toHaveText(before, { useInnerText: true });
    expect(await rows.evaluate((box) => box.scrollLeft)).toBe(300);
    await page.keyboard.press("Enter");
    await expect(page.locator("#status")).toHaveText("cancelled");
  },

  async "after a restart it asks to sign in again"({ page, expect, button, ask, token }) {
    const first = page.url();
    await button("Run again").click();
    await expect(page).not.toHaveURL(first);
    await expect(page.locator("#status")).toHaveText(/queued|running/);
    const second = page.url();
    await ask("restart");
    await expect(page.locator("#signed-out")).toBeVisible();
    await expect(page.locator("#status")).not.toHaveText(/queued|running/);
    await page.getByRole("link", { name: "Sign in again" }).click();
    await expect(page.locator("main")).toContainText("Your sign-in has ended");
    await page.getByLabel("Token").fill(token);
    await button("Sign in").click();
    await expect(page).toHaveURL(new RegExp(`${second.slice(second.indexOf("/runs/"))}$`));
    await expect(button("Sign out")).toBeVisible();
  },
};
