// Playwright's expect. On a locator or a page it tries again until it holds.

import { errorOf } from "../core.js";
import { inspect } from "../lib/inspect.js";
import { Scope } from "../lib/page/locator.js";
import { OF_PAGES, OF_VALUES } from "../lib/page/matchers.js";
import { invalid } from "../lib/invalid.js";
import { pause } from "../lib/timers.js";

/** @typedef {{subject: any, not: boolean, label?: string, timeout?: number}} Claim */

const USUAL_TIMEOUT = 5000;
const LONGEST_PAUSE = 100;

/** @param {Claim} claim @param {string} name @param {unknown[]} wanted @param {string} got @param {Error} [site] */
function failure({ subject, not, label }, name, wanted, got, site) {
  const about = subject instanceof Scope ? subject.target || "page" : "…";
  const asked = `expect(${about}).${not ? "not." : ""}${name}(${wanted.map((one) => inspect(one)).join(", ")})`;
  const message = `${label ? `${label}: ` : ""}${asked} failed: ${got}`;
  return errorOf({ code: "script_error", message, next: "Check the expectation against the page." }, site);
}

/**
 * @param {Claim} claim
 * @param {string} name
 * @param {any[]} args
 * @param {() => Promise<[holds: boolean, got: unknown]>} check
 */
async function retry(claim, name, args, check) {
  const site = new Error();
  const timeout = args.at(-1)?.timeout ?? claim.timeout ?? USUAL_TIMEOUT;
  const deadline = Date.now() + (timeout || Number.POSITIVE_INFINITY);
  for (let ms = 10; ; ms = Math.min(2 * ms, LONGEST_PAUSE)) {
    let got;
    try {
      const [holds, actual] = await check();
      if (holds !== claim.not) return;
      got = `got ${inspect(actual)}`;
    } catch (error) {
      const { code, message } = /** @type {GloveboxError} */ (error);
      if (code !== "not_found") throw code ? errorOf({ ...Object(error), message }, site) : error;
      got = message;
    }
    if (Date.now() >= deadline) throw failure(claim, name, args, `after ${timeout} ms, ${got}`, site);
    await pause(ms);
  }
}

/** @param {Claim} claim @param {string} name @param {boolean} polls the subject is a function that gives the value */
function matcher(claim, name, polls) {
  const { subject } = claim;
  const known = subject instanceof Scope ? OF_PAGES : OF_VALUES;
  return (/** @type {any[]} */ ...args) => {
    if (!Object.hasOwn(known, name)) {
      throw invalid(`there is no ${name} for this subject`, `Use one of ${Object.keys(known).join(", ")}.`);
    }
    if (known === OF_PAGES) return retry(claim, name, args, () => OF_PAGES[name](subject, ...args));
    if (polls) {
      return retry(claim, name, args, async () => {
        const value = await subject();
        return [Boolean(OF_VALUES[name](value, ...args)), value];
      });
    }
    if (Boolean(OF_VALUES[name](subject, ...args)) !== claim.not) return undefined;
    throw failure(claim, name, args, `got ${inspect(subject)}`);
  };
}

/** @param {Claim} claim @returns {any} */
function matchersOf(claim, polls = false) {
  return new Proxy(claim, {
    get(_, name) {
      if (name === "not") return matchersOf({ ...claim, not: !claim.not }, polls);
      return name === "then" ? undefined : matcher(claim, String(name), polls);
    },
  });
}

/** @param {unknown} subject @param {string} [label] */
export function expect(subject, label) {
  return matchersOf({ subject, not: false, label });
}

expect.soft = () => {
  throw invalid("there is no expect.soft here", "Use expect inside try and catch, and return what failed.");
};

/** @param {() => unknown} subject @param {{timeout?: number, message?: string}} [options] */
expect.poll = (subject, options) =>
  matchersOf({ subject, not: false, label: options?.message, timeout: options?.timeout }, true);
