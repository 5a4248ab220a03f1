// The host decides what to load, and loads and parses it. This side runs the handler.

import { call, callSync, errorOf, note } from "../core.js";
import { Crawled, listOf, urlOf } from "../lib/crawled.js";
import { describe } from "../lib/failure.js";
import { invalid } from "../lib/invalid.js";
import { OPTIONS } from "../lib/option-table.js";
import { checkOptions } from "../lib/options.js";
import { Renderer } from "../lib/render.js";
import { cacheTime } from "../lib/request.js";

/**
 * @param {any} urls
 * @param {(page: object) => unknown} handler
 * @param {any} [options]
 */
export async function crawl(urls, handler, { skipMedia, ...options } = {}) {
  const callSite = new Error();
  if (typeof handler !== "function") throw new TypeError("crawl takes URLs, a handler and options, in that order");
  checkOptions("crawl", OPTIONS.global.crawl, options);
  const first = listOf(urls).map(urlOf);
  const headers = options.headers && new Headers(options.headers);
  const resume = options.resume === true ? "main" : options.resume || undefined;
  const cache = cacheTime(options.cache);
  const args = { urls: first, options: { ...options, headers, resume, cache, ...renderingOf(options.render) } };
  const media = skipMedia && (await call("intercept_media", { skip: true }, null, callSite));
  const runner = new CrawlRunner(handler, { timeout: options.timeout, cache });
  try {
    const { incomplete, ...summary } = await runner.run(await start(args, callSite), callSite);
    for (const sentence of incomplete) note("incomplete", sentence);
    for (const sentence of summary.notes ?? []) console.warn(`crawl: ${sentence}`);
    if (summary.pages === 0 && summary.failed > 0) throw runner.thrown ?? faultOf(summary.failures[0], callSite);
    return summary;
  } finally {
    await runner.renderer.close();
    if (media) await call("intercept_media", { skip: media.was }, null, callSite);
  }
}

/** @param {unknown} render */
function renderingOf(render) {
  if (render === "auto") return { render: true, auto: true };
  if (typeof render !== "string") return {};
  throw invalid(`crawl: render: got ${JSON.stringify(render)}, want true, false or "auto"`, "Give one of those.");
}

/** @param {object} args @param {Error} callSite */
function start(args, callSite) {
  return call("crawl_start", args, null, callSite).catch((error) => {
    if (!error.message.startsWith("crawl_start: ")) throw error;
    const message = error.message.replace("crawl_start", "crawl");
    throw Object.assign(error, { message, next: 'help with topic "guest" lists the options, under CrawlOptions.' });
  });
}

/** @param {import("../core.js").Fault} failure @param {Error} callSite */
const faultOf = ({ code, message, next }, callSite) => errorOf({ code, message, next }, callSite);

/** Performs the tasks of one crawl: it renders pages and calls the handler. Several tasks are in flight at once. */
class CrawlRunner {
  renderer = new Renderer();
  /** The first thing that the handler threw. @type {unknown} */
  thrown;
  #crawl = 0;
  #handler;
  #loadOptions;

  /** @param {(page: object) => unknown} handler @param {object} loadOptions how a tab loads a page */
  constructor(handler, loadOptions) {
    this.#handler = handler;
    this.#loadOptions = loadOptions;
  }

  /** Performs tasks as they come, and returns its summary. @param {number} crawl @param {Error} callSite */
  async run(crawl, callSite) {
    this.#crawl = crawl;
    for (;;) {
      const { tasks, summary, done, total } = await call("crawl_next", { crawl }, null, callSite);
      note("progress", { done, total });
      if (summary) return summary;
      for (const task of tasks) this.#perform(task);
    }
  }

  /** @param {any} task */
  async #perform(task) {
    let answer;
    let crawled;
    try {
      if (task.render) answer = await this.renderer.load(task, this.#loadOptions);
      else if (task.release) await this.renderer.release(task.tab);
      else {
        crawled = new Crawled(this.#crawl, task, this.renderer.shown.get(task.tab));
        await this.#handler(crawled.view());
        if (task.tab) answer = { growing: await crawled.wasGrowing() };
      }
    } catch (thrown) {
      if (crawled) this.thrown ??= thrown;
      const { code = "script_error", message, next } = describe(thrown);
      answer = { error: { code, message, next } };
    }
    crawled?.release();
    callSync("crawl_answer", { crawl: this.#crawl, task: task.id, ...answer, differs: crawled?.differs });
  }
}
