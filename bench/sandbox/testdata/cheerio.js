// A bundled library at work on the pages that are its input.
import * as cheerio from "cheerio";
import { timed } from "./phases.js";

const read = ($) => ({
  title: $("title").first().text(),
  links: $("a[href]").map((_, link) => $(link).attr("href")).get(),
  headings: $("h1, h2, h3").map((_, heading) => $(heading).text().trim()).get(),
  paragraphs: $("body p:not(:empty)").map((_, paragraph) => $(paragraph).text().trim()).get(),
});

export default (pages) => timed({ parse: () => pages.map((html) => cheerio.load(html)), query: (loaded) => loaded.map(read) });
