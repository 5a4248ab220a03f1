import { call } from "../core.js";
import { Page } from "../lib/page/page.js";

export const page = new Page();

export const browser = {
  /** @param {unknown} [url] @param {object} [options] */
  async open(url, options) {
    const opened = new Page((await call("browser_open")).tab);
    if (url !== undefined) await opened.goto(url, options);
    return opened;
  },
};
