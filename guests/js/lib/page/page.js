import { cacheTime } from "../request.js";
import { call } from "../../core.js";
import { pdf, screenshot } from "./capture.js";
import { Frame } from "./frame.js";
import { PageResponse } from "./network.js";
import { Tab, textOf } from "./tab.js";

/** @typedef {import("./tab.js").Options} Options */

const context = { cookies: () => call("browser_cookies") };

export class Page extends Frame {
  /** @param {string} [id] of its tab; none for the session's current one */
  constructor(id) {
    super(new Tab(id, undefined), "", "");
    this.tab.page = this;
  }

  /** @param {Record<string, unknown>} args @param {Options} [options] */
  async #navigate(args, options) {
    args.wait_until = options?.waitUntil ?? "load";
    args.cache_ms = cacheTime(options?.cache) || undefined;
    args.timeout_ms = this.tab.navigationPatience(options);
    const { response } = await this.tab.act("browser_navigate", args);
    return response ? new PageResponse(this.tab, response) : null;
  }
  /** @param {unknown} url @param {Options} [options] */
  goto(url, options) {
    return this.#navigate({ url: textOf(url, "the URL"), referer: options?.referer }, options);
  }
  /** @returns {string} */
  url() {
    return this.tab.now("browser_page", { property: "url" });
  }
  title() {
    return this.tab.send("browser_page", { property: "title" });
  }
  /** @param {{width: number, height: number}} size */
  async setViewportSize({ width, height }) {
    await this.tab.send("browser_emulate", { width, height });
  }
  /** @param {Record<string, string>} headers */
  async setExtraHTTPHeaders(headers) {
    await this.tab.send("browser_emulate", { headers });
  }
  /** @param {Options} [options] */
  screenshot(options = {}) {
    return screenshot(this.tab, "", options);
  }
  /** @param {Options} [options] */
  pdf(options = {}) {
    return pdf(this.tab, options);
  }
  context() {
    return context;
  }
  async close() {
    await call("browser_tabs", { action: "close", match: this.tab.id });
  }
}
