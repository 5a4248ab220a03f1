// Playwright's ways to name a URL: a glob, a regular expression or a function.

import { requireText } from "../invalid.js";

/** The globs that one with {a,b} stands for. @param {string} glob @returns {string[]} */
export function alternativesOf(glob) {
  const [, before, choices, after] = /^(.*?)\{([^{}]*)\}(.*)$/s.exec(glob) ?? [];
  return choices === undefined
    ? [glob]
    : choices.split(",").flatMap((choice) => alternativesOf(before + choice + after));
}

/** @type {Record<string, string>} */
const WILDCARDS = { "**": ".*", "*": "[^/]*" };

/** There is no base URL, so a path means any origin. @param {unknown} text */
export function globOf(text) {
  const glob = requireText(text, "the URL");
  return glob.startsWith("/") ? `*://*${glob}` : glob.replace(/^https?:\/\/[^/*]+$/, "$&/");
}

/** @param {unknown} wanted @returns {(url: string) => unknown} */
export function urlMatcher(wanted) {
  if (typeof wanted === "function") return (url) => wanted(new URL(url));
  if (wanted instanceof RegExp) return (url) => url.search(wanted) >= 0;
  const sources = alternativesOf(globOf(wanted)).map((glob) =>
    glob.replace(/\*\*|[^\w/]/g, (mark) => WILDCARDS[mark] ?? `\\${mark}`),
  );
  const whole = new RegExp(`^(${sources.join("|")})$`);
  return (url) => whole.test(url);
}
