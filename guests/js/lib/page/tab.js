// The way from Playwright's objects to the host's operations.

import { call, callSync } from "../../core.js";
import { invalid, requireText } from "../invalid.js";

/** @typedef {{timeout?: number} & Record<string, any>} Options */

const USUAL_TIMEOUT = 30_000;
/** The longest that the host waits for anything. It stands in for Playwright's 0, "forever". */
const LONGEST_TIMEOUT = 600_000;

/** The host waits a timeout out before it gives one of these, where Playwright throws a TimeoutError. */
const WAITED_OUT = /^(after |nothing matches |no frame matches )/;

/** An operation's arguments, as a script knows them. */
const WORDS = [
  ["timeout_ms", "timeout"],
  ["wait_until", "waitUntil"],
  ["with delay_ms", "with pressSequentially"],
];

/** Puts a failure in Playwright's words. @param {any} error @returns {never} */
function rename(error) {
  for (const [theirs, ours] of WORDS) error.next = error.next?.replace(theirs, ours);
  if (error.code === "timeout" || error.code === "not_actionable" || WAITED_OUT.test(error.message)) {
    error.name = "TimeoutError";
  }
  throw error;
}

export class Tab {
  /** @type {number | undefined} */
  timeout;
  /** @type {number | undefined} */
  navigationTimeout;

  /** The modifier keys that keyboard.down holds. @type {string[]} */
  held = [];
  /** @type {any} */
  page;

  /**
   * @param {{session?: string, timeout?: number, navigationTimeout?: number}} context
   * @param {string} [id] none for the session's current tab
   */
  constructor(context, id) {
    this.context = context;
    this.id = id;
  }

  /** @param {Options} [options] */
  patience(options, usual = this.timeout ?? this.context.timeout ?? USUAL_TIMEOUT) {
    const ms = options?.timeout ?? usual;
    if (typeof ms === "number" && ms >= 0) return Math.min(Math.ceil(ms) || LONGEST_TIMEOUT, LONGEST_TIMEOUT);
    throw invalid(`timeout: got ${JSON.stringify(ms)}, want milliseconds`, "Give a number, such as 5000.");
  }

  /** @param {Options} [options] */
  navigationPatience(options) {
    return this.patience(options, this.navigationTimeout ?? this.timeout ?? this.context.navigationTimeout);
  }

  /**
   * Performs an operation on this tab.
   * @param {string} name
   * @param {Record<string, unknown>} args
   * @param {Options} [options]
   * @param {Error} [site] where the script asked, if the caller has awaited since
   */
  send(name, args, options, site) {
    args.session = this.context.session;
    args.tab = this.id;
    args.timeout_ms ??= this.patience(options);
    return call(name, args, undefined, site).catch(rename);
  }

  /** For what Playwright gives without a promise. @param {string} name @param {object} [args] */
  now(name, args) {
    return callSync(name, { ...args, session: this.context.session, tab: this.id });
  }

  /** A key's name with the modifiers that are held. @param {unknown} key */
  chord(key) {
    return [...this.held, requireText(key, "the key")].join("+");
  }
}
