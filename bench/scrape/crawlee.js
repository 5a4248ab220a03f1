// The same work as scripts/, in Crawlee: node crawlee.js list|article INPUT.json
// It keeps nothing on disk, logs nothing and starts at full concurrency, which is as fast as it goes.

import { readFileSync } from "node:fs";
import { CheerioCrawler, Configuration, LogLevel, log } from "@crawlee/cheerio";

const work = {
  list: ($, url) =>
    $(".product")
      .toArray()
      .map((element) => {
        const product = $(element);
        return {
          name: product.find("h2").text().trim(),
          price: Number(product.find(".price").text().replace(/[$,]/g, "")),
          link: new URL(product.find("a").attr("href"), url).href,
        };
      }),
  article: ($, url) => [
    {
      url,
      title: $("title").first().text().trim(),
      paragraphs: $("p")
        .toArray()
        .map((paragraph) => $(paragraph).text().trim()),
    },
  ],
}[process.argv[2]];

log.setLevel(LogLevel.OFF);
const concurrency = Number(process.env.CONCURRENCY ?? 8);
const crawler = new CheerioCrawler(
  {
    minConcurrency: concurrency,
    maxConcurrency: concurrency,
    useSessionPool: false,
    requestHandler({ $, request }) {
      const lines = work($, request.url).map((row) => `${JSON.stringify(row)}\n`);
      process.stdout.write(lines.join(""));
    },
  },
  new Configuration({ persistStorage: false }),
);
await crawler.run(JSON.parse(readFileSync(process.argv[3], "utf8")).urls);
