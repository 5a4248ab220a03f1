// The dashboard behind a proxy that adds TLS.
module.exports = {
  async "it signs in with a cookie that only TLS carries"({ page, context, expect, button, token }) {
    await page.goto("/scripts/hello");
    await page.getByLabel("Token").fill(token);
    await button("Sign in").click();
    await expect(page).toHaveURL(/\/in\/\w+\/scripts\/hello$/);
    expect(await context.cookies()).toMatchObject([{ domain: "glovebox.test", secure: true, httpOnly: true }]);
  },

  async "a run is started, followed and downloaded"({ page, expect, button, download }) {
    await button("Run").click();
    await expect(page.locator("#status")).toHaveText("completed");
    expect(await download(page.getByRole("link", { name: "csv" }))).toBe("hello\nworld\n");
  },

  // Cookies go with a post from another port of the same site.
  async "no other page can act, not even one of the same site"({ page, expect, origin, backstage }) {
    const run = page.url();
    for (const elsewhere of [backstage.replace("127.0.0.1", "elsewhere.test"), origin.replace("//", "//other.") + "/health"]) {
      await page.goto(elsewhere);
      await page.evaluate((action) => document.body.appendChild(Object.assign(document.createElement("form"), { action, method: "post" })).submit(), `${run}/again`);
      await expect(page.locator("body")).toContainText("web pages may not call this server");
    }
    await page.goto(backstage.replace("127.0.0.1", "elsewhere.test"));
    await page.setContent(`<a href="${run}">The run</a>`);
    await page.getByRole("link").click();
    await expect(page.locator("#status")).toHaveText("completed");
  },

  async "it signs out"({ page, context, expect, button }) {
    await button("Sign out").click();
    await expect(page.getByLabel("Token")).toBeVisible();
    expect(await context.cookies()).toEqual([]);
  },
};
