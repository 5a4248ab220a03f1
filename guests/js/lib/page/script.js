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
 * @param {{target: string, every?: boolean}} where a frame, or the elements to pass first
 * @param {unknown} code
 * @param {unknown} [arg]
 * @param {import("./tab.js").Options} [options]
 */
export function evaluate(tab, { target, every }, code, arg, options) {
  const timeout_ms = Math.min(tab.patience(options), LONGEST_SCRIPT);
  return tab.send("browser_evaluate", { code: sourceOf(code), args: argumentsOf(arg), target, all: every, timeout_ms });
}

// Text, because only the page has the names that these use.

export const DISPATCH = `(element, { type, init }) => {
  const Kind = /click|^mouse|^contextmenu/.test(type) ? MouseEvent
    : /^pointer/.test(type) ? PointerEvent : /^key/.test(type) ? KeyboardEvent : /^drag|^drop/.test(type) ? DragEvent : Event;
  element.dispatchEvent(new Kind(type, { bubbles: true, cancelable: true, composed: true, ...init }));
}`;

export const SELECT_TEXT = `(element) => {
  element.focus();
  if (element.select) element.select();
  else getSelection().selectAllChildren(element);
}`;

export const SET_CONTENT = "(html) => { document.documentElement.innerHTML = html; }";

export const ADD_STYLE = `(css) => {
  document.head.append(Object.assign(document.createElement("style"), { textContent: css }));
}`;
