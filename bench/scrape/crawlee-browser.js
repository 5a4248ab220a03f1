// Crawlee with the Chromium that GLOVEBOX_CHROME names: node crawlee-browser.js always|adaptive INPUT.json
// It keeps one browser, injects no fingerprint, and waits for nothing but the first product.

import { AdaptivePlaywrightCrawler, PlaywrightCrawler } from "@crawlee/playwright";
import { print, run, work } from "./crawlee-work.js";

const browser = {
  launchContext: { launchOptions: { executablePath: process.env.GLOVEBOX_CHROME, headless: true } },
  browserPoolOptions: { useFingerprints: false, retireBrowserAfterPageCount: 1e9 },
  preNavigationHooks: [
    (_, options) => {
      options.waitUntil = "domcontentloaded";
    },
  ],
};

const readProducts = (products) =>
  products.map((product) => ({
    name: product.querySelector("h2").textContent.trim(),
    price: Number(product.querySelector(".price").textContent.replace(/[$,]/g, "")),
    link: product.querySelector("a").href,
  }));

/** An adaptive crawler may run its handler twice, and keeps the rows of one run. Those are printed in place of being stored. */
class Adaptive extends AdaptivePlaywrightCrawler {
  pushData(rows) {
    print(rows);
  }
}

if (process.argv[2] === "always") {
  await run(PlaywrightCrawler, {
    ...browser,
    async requestHandler({ page }) {
      await page.waitForSelector(".product", { state: "attached" });
      print(await page.$$eval(".product", readProducts));
    },
  });
} else {
  await run(Adaptive, {
    ...browser,
    async requestHandler({ parseWithCheerio, pushData, request }) {
      await pushData(work.list(await parseWithCheerio(".product"), request.url));
    },
  });
}
