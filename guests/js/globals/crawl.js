// The host decides what to load, and loads and parses it. This side runs the handler.

import { call, callSync, errorOf, note } from "../core.js";
import { Document, Element } from "../lib/document.js";
import { describe } from "../lib/failure.js";
import { Renderer } from "../lib/render.js";
import { cacheTime } from "../lib/request.js";

/** The links of a page, a sitemap, and an RSS or Atom feed. */
const EVERY_LINK =
  "a[href], area[href], url > loc, sitemap > loc, item > link, entry > link[href]:is([rel=alternate], :not([rel]))";

/**
 * @param {any} urls
 * @param {(page: object) => unknown} handler
 * @param {any} [options]
 */
export async function crawl(urls, handler, { skipMedia, ...options } = {}) {
  const site = new Error();
  if (typeof handler !== "function") throw new TypeError("crawl takes URLs, a handler and options, in that order");
  const first = listOf(urls).map(urlOf);
  const headers = options.headers && new Headers(options.headers);
  const resume = options.resume === true ? "main" : options.resume || undefined;
  const args = { urls: first, options: { ...options, headers, resume, cache: cacheTime(options.cache) } };
  const media = skipMedia && (await call("intercept_media", { skip: true }, null, site));
  const work = new Work(handler, { timeout: options.timeout, cache: args.options.cache });
  try {
    const { incomplete, ...summary } = await work.through(await start(args, site));
    for (const sentence of incomplete) note("incomplete", sentence);
    if (summary.pages === 0 && summary.failed > 0) throw work.thrown ?? faultOf(summary.failures[0], site);
    return summary;
  } finally {
    await work.renderer.close();
    if (media) await call("intercept_media", { skip: media.was }, null, site);
  }
}

/** @param {object} args @param {Error} site */
function start(args, site) {
  return call("crawl_start", args, null, site).catch((error) => {
    if (!error.message.startsWith("crawl_start: ")) throw error;
    const message = error.message.replace("crawl_start", "crawl");
    throw Object.assign(error, { message, next: 'help with topic "guest" lists the options, under CrawlOptions.' });
  });
}

/** @param {import("../core.js").Fault} failure @param {Error} site */
const faultOf = ({ code, message, next }, site) => errorOf({ code, message, next }, site);

/** @param {any} value */
const listOf = (value) => (typeof value !== "string" && value?.[Symbol.iterator] ? [...value] : [value]);

/** @param {any} link */
function urlOf(link) {
  const url =
    link instanceof Element ? (link.getAttribute("href") ?? link.textContent) : (link?.href ?? link?.url ?? link);
  if (typeof url === "string") return url;
  throw new TypeError(`crawl: got ${JSON.stringify(link)?.slice(0, 80)} where a URL belongs`);
}

/** The guest's part of one crawl. */
class Work {
  renderer = new Renderer();
  /** The first thing that the handler threw. @type {unknown} */
  thrown;
  #crawl = 0;
  #handler;
  #loading;

  /** @param {(page: object) => unknown} handler @param {object} loading how a tab loads a page */
  constructor(handler, loading) {
    this.#handler = handler;
    this.#loading = loading;
  }

  /** Does the crawl's tasks as they come, and returns its summary. @param {number} crawl */
  async through(crawl) {
    this.#crawl = crawl;
    for (;;) {
      const { tasks, summary, done, total } = await call("crawl_next", { crawl });
      note("progress", { done, total });
      if (summary) return summary;
      for (const task of tasks) this.#do(task);
    }
  }

  /** @param {any} task */
  async #do(task) {
    let answer;
    try {
      if (task.render) answer = await this.renderer.load(task.url, this.#loading);
      else await this.#handler(this.#pageOf(task));
    } catch (thrown) {
      if (!task.render) this.thrown ??= thrown;
      const { code = "script_error", message, next } = describe(thrown);
      answer = { error: { code, message, next } };
    }
    callSync("crawl_answer", { crawl: this.#crawl, task: task.id, ...answer });
  }

  /** @param {any} task */
  #pageOf({ id, url, status, depth, data, body, document }) {
    /** @param {any[]} args */
    const enqueue = (...args) => {
      const [links, data] = args.length > 0 ? args : [{ selector: EVERY_LINK }];
      // What is absent is let through, so that a last page needs no test for its missing link.
      const urls = links?.selector ? [] : listOf(links).filter(Boolean).map(urlOf);
      return callSync("crawl_enqueue", { crawl: this.#crawl, task: id, urls, selector: links?.selector, data });
    };
    return { url, status, depth, data, body, doc: new Document({ id: document, url }), enqueue };
  }
}
