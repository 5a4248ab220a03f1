// Loads a crawl's pages in the browser.

/** Reuses its tabs, since opening one costs more than loading a small page. */
export class Renderer {
  /** @type {any[]} */
  #idle = [];

  /**
   * Returns what the crawl needs to know of a page.
   * @param {string} url
   * @param {{timeout?: number, cache?: number}} options
   */
  async load(url, options) {
    const tab = this.#idle.pop() ?? (await browser.open());
    try {
      const response = await tab.goto(url, options);
      const html = await tab.content();
      const shown = {
        url: tab.url(),
        status: response?.status(),
        retryAfter: response?.headers()["retry-after"],
        html,
      };
      this.#idle.push(tab);
      return shown;
    } catch (error) {
      await close(tab); // it may be stuck, or show a dialog
      throw error;
    }
  }

  close() {
    return Promise.all(this.#idle.splice(0).map(close));
  }
}

/** A tab that has crashed is as good as closed. @param {any} tab */
const close = (tab) => tab.close().catch(() => {});
