// Page JS: a function of the script, sent as its source.

import { toJSON } from "../../core.js";
import { invalid } from "./tab.js";

/** The longest that page JS may run. */
const LONGEST_SCRIPT = 30_000;

/** @param {unknown} code */
export function sourceOf(code) {
  if (typeof code === "function" || typeof code === "string") return `${code}`;
  throw invalid(`page JS: got ${typeof code}, want a function or an expression`, "Write () => document.title.");
}

/** @param {unknown} arg */
export const argumentsOf = (arg) => (arg === undefined ? undefined : [JSON.parse(toJSON(arg, "the argument"))]);

/**
 * @param {import("./tab.js").Tab} tab
 * @param {{target: string, all?: boolean}} where a frame, or the elements to pass first
 * @param {unknown} code
 * @param {unknown} [arg]
 * @param {import("./tab.js").Options} [options]
 */
export function evaluate(tab, { target, all }, code, arg, options) {
  const timeout_ms = Math.min(tab.patience(options), LONGEST_SCRIPT);
  return tab.send("browser_evaluate", { code: sourceOf(code), args: argumentsOf(arg), target, all, timeout_ms });
}
