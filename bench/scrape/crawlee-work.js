// What the peer's crawlers share: the same work as scripts/, and the settings under which they are fastest.

import { readFileSync } from "node:fs";
import { Configuration, LogLevel, log } from "@crawlee/cheerio";

export const work = {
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
};

export const print = (rows) => process.stdout.write(rows.map((row) => `${JSON.stringify(row)}\n`).join(""));

/** Crawls the input's URLs with nothing kept on disk and nothing logged, at full concurrency from the start. */
export async function run(Crawler, options) {
  log.setLevel(LogLevel.OFF);
  const concurrency = Number(process.env.CONCURRENCY ?? 8);
  const crawler = new Crawler(
    { minConcurrency: concurrency, maxConcurrency: concurrency, useSessionPool: false, ...options },
    new Configuration({ persistStorage: false }),
  );
  await crawler.run(JSON.parse(readFileSync(process.argv[3], "utf8")).urls);
}
