// One page of a crawl, as its handler gets it.

import { callSync } from "../core.js";
import { rowsOf } from "./convert.js";
import { Document, Element, parseServed } from "./document.js";
import { invalid } from "./invalid.js";
import { isGrowing } from "./render.js";
import { Sample } from "./sample.js";

/** The links of a page, a sitemap, and an RSS or Atom feed. */
const ALL_LINKS =
  "a[href], area[href], url > loc, sitemap > loc, item > link, entry > link[href]:is([rel=alternate], :not([rel]))";

/** @param {any} value */
export const listOf = (value) => (typeof value !== "string" && value?.[Symbol.iterator] ? [...value] : [value]);

/** @param {any} link */
export function urlOf(link) {
  const url =
    link instanceof Element ? (link.getAttribute("href") ?? link.textContent) : (link?.href ?? link?.url ?? link);
  if (typeof url === "string") return url;
  throw new TypeError(`crawl: got ${JSON.stringify(link)?.slice(0, 80)} where a URL belongs`);
}

/** Gives the handler a page, and finds out meanwhile what the crawl has to know of it. */
export class Crawled {
  /** Whether the handler's answers would have been others without the browser. @type {true | undefined} */
  differs;
  #crawl;
  #task;
  #shown;
  #sample;
  #readAsLoaded = false;
  /** @type {any} */
  #doc;
  /** @type {import("./document.js").Tree | undefined} */
  #tree;

  /** @param {number} crawl @param {any} task @param {import("./render.js").Shown} [shown] if it was rendered */
  constructor(crawl, task, shown) {
    this.#crawl = crawl;
    this.#task = task;
    this.#shown = shown;
    this.#sample = task.fetched ? new Sample(task.fetched) : undefined;
  }

  /** The handler's argument. */
  view() {
    const { url, status, depth, data, body, type, document, unrendered } = this.#task;
    this.#tree = { id: document, url, elements: {}, observe: this.#shown && this.#observe.bind(this) };
    const doc = new Document(this.#tree);
    if (this.#shown?.isHTML) followTab(doc, this.#shown);
    this.#doc = doc;
    const rows = (/** @type {unknown} */ table) =>
      rowsOf({ url, type: type ?? "text/html", text: body ?? doc.outerHTML }, table);
    const view = { url, status, depth, data, body, doc, rows, enqueue: this.#enqueue.bind(this) };
    if (!this.#shown && !unrendered) return view;
    return Object.defineProperty(view, "page", { get: () => this.#takePage(), enumerable: true });
  }

  /** Whether the handler may have read only a part. Ask once it has returned. */
  async wasGrowing() {
    const shown = this.#shown;
    if (!shown?.taken) return shown?.unfinished;
    return (shown.unfinished && this.#readAsLoaded) || isGrowing(shown);
  }

  /** Frees the page's elements at once. They and their tree refer to each other, which would leave them to the collector. */
  release() {
    if (this.#tree) this.#tree.elements = {};
  }

  #takePage() {
    if (!this.#shown) {
      const next = "Name page among the handler's parameters, or pass render: true.";
      throw invalid("this page was not rendered, as the handler took no page for others like it", next);
    }
    this.#shown.taken = true;
    this.differs = true;
    return this.#shown.page;
  }

  /** Puts each question about a sample to its fetched document too. @param {string} name @param {object} args @param {unknown} answer */
  #observe(name, args, answer) {
    this.#readAsLoaded = true;
    if (this.#sample && !this.differs && !this.#sample.agrees(name, args, answer)) this.differs = true;
  }

  /** @param {any[]} args */
  #enqueue(...args) {
    const [links, data] = args.length > 0 ? args : [{ selector: ALL_LINKS }];
    const from = { crawl: this.#crawl, task: this.#task.id };
    if (links?.selector && this.#shown?.taken && this.#shown.isHTML) {
      const live = this.#doc.querySelectorAll(links.selector).map((/** @type {any} */ link) => link.href);
      return callSync("crawl_enqueue", { ...from, urls: live.filter(Boolean), data });
    }
    // Null links are dropped, so that a handler need not test for the last page.
    const urls = links?.selector ? [] : listOf(links).filter(Boolean).map(urlOf);
    return callSync("crawl_enqueue", { ...from, urls, selector: links?.selector, data });
  }
}

/**
 * Has a document read its page afresh after each await, once the handler has the tab.
 * Elements that were found earlier stay as they were.
 * @param {Document} doc @param {import("./render.js").Shown} shown
 */
function followTab(doc, shown) {
  let tree = doc._tree;
  let isCurrent = false;
  const keepUntilAwait = () => {
    isCurrent = true;
    Promise.resolve().then(() => {
      isCurrent = false;
    });
  };
  const get = () => {
    const { page, type, taken } = shown;
    if (isCurrent || !taken || page.tab.closed) return tree;
    tree = parseServed(page.tab.sendSync("browser_read", { format: "html" }), page.url(), type, "")._tree;
    keepUntilAwait();
    return tree;
  };
  keepUntilAwait();
  Object.defineProperty(doc, "_tree", { get });
}
