// Loads a crawl's pages in the browser.

/**
 * A download brings no response and leaves the tab on its earlier page. A move to a fragment brings none either.
 * @param {unknown} response @param {string} url @param {Page} tab
 */
export const isDownload = (response, url, tab) => !response && tab.url() !== new URL(url).href;

/**
 * A page that waits in its tab for the handler.
 * @typedef {object} Shown
 * @property {any} page
 * @property {string} type as it was served
 * @property {boolean} isHTML
 * @property {boolean} [unfinished] it was still growing when its document was read
 * @property {boolean} [taken] the handler has had the tab
 */

/** Reuses its tabs, since opening one costs more than loading a small page. */
export class Renderer {
  /** @type {any[]} */
  #idle = [];
  /** By the numbers that the host gave them. @type {Map<number, Shown>} */
  shown = new Map();

  /**
   * Returns what the crawl needs to know of a page. With a number for its tab, the page is waited for until it is whole,
   * and stays until it is released.
   * @param {{url: string, tab?: number, patient?: boolean, ready?: string, checkReady?: boolean}} task
   * @param {{timeout?: number, cache?: number}} options
   */
  async load({ url, tab, patient, ready, checkReady }, options) {
    const reused = this.#idle.pop();
    const page = reused ?? (await browser.open());
    try {
      if (reused && url.includes("#")) await page.goto("about:blank"); // or the last route's content and state would stay
      const response = await page.goto(url, options);
      const isHTML = response?.ok() === true && /html/i.test(typeOf(response));
      const growth =
        tab && isHTML ? await page.tab.send("crawl_await_whole", { patient, ready, checkReady }, limitOf(options)) : {};
      const content = await contentOf(page, url, response);
      if (tab) this.shown.set(tab, { page, type: content.type, isHTML, unfinished: growth.unfinished });
      else this.#idle.push(page);
      return { ...content, paused: growth.paused, ready: growth.ready, early: growth.early };
    } catch (error) {
      await close(page); // it may be stuck, or show a dialog
      // The idle ones may have gone with it, and each would use up a retry.
      if (/** @type {any} */ (error)?.code === "browser_lost") await Promise.all(this.#idle.splice(0).map(close));
      throw error;
    }
  }

  /** A tab that a handler has had is not used again, as it may have listeners, routes or another size. @param {number} tab */
  async release(tab) {
    const shown = this.shown.get(tab);
    this.shown.delete(tab);
    if (shown?.taken) await close(shown.page);
    else if (shown) this.#idle.push(shown.page);
  }

  close() {
    const held = [...this.shown.values()].map(({ page }) => page);
    this.shown.clear();
    return Promise.all([...this.#idle.splice(0), ...held].map(close));
  }
}

/** Whether a page goes on growing now that its handler is done. One that the handler closed does not. @param {Shown} shown */
export const isGrowing = async ({ page, isHTML }) => isHTML && page.tab.send("crawl_is_growing", {}).catch(() => false);

/** @param {{timeout?: number}} options */
const limitOf = ({ timeout }) => ({ timeout: timeout || 30_000 });

/** @param {PageResponse | null} response */
const typeOf = (response) => response?.headers()["content-type"] ?? "text/html";

/** HTML is taken as it is rendered, and other text as it was sent. @param {Page} tab @param {string} url @param {PageResponse | null} response */
async function contentOf(tab, url, response) {
  if (isDownload(response, url, tab)) return { url, type: "application/octet-stream" };
  const type = typeOf(response);
  const content = { url: tab.url(), status: response?.status(), retryAfter: response?.headers()["retry-after"], type };
  if (response && !response.ok()) return content;
  if (/html/i.test(type)) return { ...content, text: await tab.content() };
  return /^text|xml|json|javascript/i.test(type) ? { ...content, text: await response?.text() } : content;
}

/** A tab that has crashed is as good as closed. @param {any} tab */
const close = (tab) => tab.close().catch(() => {});
