// What pages do by themselves. The host sends only the kinds of event that something listens for.

import { callSync, errorOf, listeners } from "../../core.js";
import { Download, filesOf } from "./files.js";
import { PageRequest, PageResponse } from "./network.js";
import { invalid } from "./tab.js";

/** @typedef {import("./tab.js").Tab} Tab */
/** @typedef {import("./tab.js").Options} Options */
/** @typedef {(detail: any) => unknown} Listener */
/** @typedef {{tab?: Tab, name: string, listener: Listener, once?: boolean}} Subscription without a tab, to all of them */

/** @param {Tab} tab @param {Record<string, string>} shown */
function dialogOf(tab, shown) {
  const answer = async (/** @type {boolean} */ accept, /** @type {string | undefined} */ text) => {
    await tab.send("browser_dialog", { accept, text });
  };
  return {
    page: () => tab.page,
    type: () => shown.type,
    message: () => shown.message,
    defaultValue: () => shown.default ?? "",
    accept: (/** @type {string} */ text) => answer(true, text),
    dismiss: () => answer(false, undefined),
  };
}

/** @param {Tab} tab @param {{level: string, text: string, url?: string, line?: number}} message */
const consoleMessageOf = (tab, { level, text, url = "", line = 1 }) => ({
  page: () => tab.page,
  type: () => level,
  text: () => text,
  location: () => ({ url, lineNumber: line - 1 }),
  toString: () => text,
  toJSON: () => ({ type: level, text }),
});

/** @param {Tab} _ @param {{text: string}} thrown */
function pageErrorOf(_, { text }) {
  const [, name = "", message] =
    /^(?:Uncaught )?(?:(\w*(?:Error|Exception)): )?(.*?)(?:\n\s+at .*)?$/s.exec(text) ?? [];
  return Object.assign(new Error(message), { name, stack: text });
}

/** @param {Tab} tab @param {{multiple: boolean}} chooser */
const fileChooserOf = (tab, { multiple }) => ({
  page: () => tab.page,
  isMultiple: () => multiple,
  /** @param {unknown} files @param {Options} [options] */
  async setFiles(files, options) {
    await tab.send("browser_choose_files", { files: filesOf(files) }, options);
  },
});

/** @typedef {(tab: Tab, detail: any) => unknown} Maker */
/** @type {Maker} */
const requestOf = (tab, entry) => new PageRequest(tab, entry);
/** @type {Maker} */
const popupOf = (tab, opened) => tab.page.context().pageOf(opened.tab, tab.page);

/** What a listener is given, for each event. @type {Record<string, Maker>} */
const DETAILS = {
  close: (tab) => tab.page,
  console: consoleMessageOf,
  dialog: dialogOf,
  domcontentloaded: (tab) => tab.page,
  download: (tab, entry) => new Download(tab, entry),
  filechooser: fileChooserOf,
  framenavigated: (tab) => tab.page.mainFrame(),
  load: (tab) => tab.page,
  page: popupOf,
  pageerror: pageErrorOf,
  popup: popupOf,
  request: requestOf,
  requestfailed: requestOf,
  requestfinished: requestOf,
  response: (tab, entry) => new PageResponse(tab, entry),
};

/** The host's name for an event. @param {string} name */
const kindOf = (name) => ({ framenavigated: "navigated", page: "popup" })[name] ?? name;

/** The listeners of one context and its pages. */
export class Events {
  #context;
  /** @type {Set<Subscription>} */
  #subscriptions = new Set();
  /** @type {string[]} */
  #kinds = [];

  /** @param {import("./context.js").Context} context */
  constructor(context) {
    this.#context = context;
    listeners.add((event) => event.session === context.session && this.#announce(event));
  }

  /** @param {Subscription} subscription */
  add(subscription) {
    const { name, listener } = subscription;
    if (!Object.hasOwn(DETAILS, name)) {
      const next = `The events are ${Object.keys(DETAILS).join(", ")}.`;
      throw invalid(`there is no event ${JSON.stringify(name)} here`, next);
    }
    if (typeof listener !== "function") throw invalid(`the listener for ${name} is no function`, "Give one.");
    this.#context.findCurrent();
    this.#subscriptions.add(subscription);
    this.#watch();
  }

  /** @param {(subscription: Subscription) => boolean} unwanted */
  remove(unwanted) {
    for (const subscription of this.#subscriptions)
      if (unwanted(subscription)) this.#subscriptions.delete(subscription);
    this.#watch();
  }

  /** Dialogs stay watched: a listener that has just gone may still be answering one. */
  #watch() {
    const wanted = new Set([...this.#subscriptions].map(({ name }) => kindOf(name)));
    if (this.#kinds.includes("dialog")) wanted.add("dialog");
    const kinds = [...wanted].sort();
    if (`${kinds}` === `${this.#kinds}` || this.#context.closed) return;
    callSync("browser_watch", { session: this.#context.session, kinds });
    this.#kinds = kinds;
  }

  /** @param {{kind: string, tab: string, detail: any}} event */
  #announce({ kind, tab: id, detail }) {
    const { tab } = this.#context.pageOf(id);
    const hearing = [...this.#subscriptions].filter((s) => kindOf(s.name) === kind && (s.tab ?? tab) === tab);
    if (hearing.length === 0) {
      if (kind === "dialog") tab.send("browser_dialog", { accept: detail.type === "beforeunload" }).catch(() => {});
      return;
    }
    const made = DETAILS[hearing[0].name](tab, detail);
    if (hearing.some(({ once }) => once)) this.remove((s) => Boolean(s.once) && hearing.includes(s));
    for (const { listener } of hearing) listener(made);
  }

  /**
   * Resolves to the first event that passes a test.
   * @param {Tab | undefined} tab
   * @param {string} name
   * @param {{passes?: Listener, timeout: number, what?: string, site?: Error}} terms
   * @returns {Promise<any>}
   */
  next(tab, name, { passes = () => true, timeout, what = `${name} event`, site = new Error() }) {
    return new Promise((resolve, reject) => {
      /** @param {(value: unknown) => void} settle @param {unknown} value */
      const end = (settle, value) => {
        clearTimeout(timer);
        this.remove((subscription) => subscription.listener === listener);
        settle(value);
      };
      /** @type {Listener} */
      const listener = async (detail) => {
        try {
          const verdict = passes(detail);
          if (verdict instanceof Promise ? await verdict : verdict) end(resolve, detail);
        } catch (error) {
          end(reject, error);
        }
      };
      this.add({ tab, name, listener });
      const timer = setTimeout(() => {
        const next = "Start waiting before the action that causes it, or raise the timeout.";
        const late = errorOf(
          { code: "timeout", message: `after ${timeout} ms, there has been no ${what}`, next },
          site,
        );
        end(reject, Object.assign(late, { name: "TimeoutError" }));
      }, timeout);
    });
  }
}
