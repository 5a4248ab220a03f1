// What the formats of Intl ask of the host, and how they refuse what it has no exact answer for.

import { Native, native } from "../../core.js";
import { invalid } from "../invalid.js";

/** @typedef {string | string[] | undefined} Locales */
/** @typedef {Record<string, any>} Options */

/** @param {object} question @returns {any} */
export const ask = (question) => JSON.parse(native(Native.intl, JSON.stringify(question)));

/** @param {string} what */
export const unsupported = (what) =>
  invalid(`Intl does not support ${what} here`, "Format it inside page.evaluate, which has all of Intl.");

/** @param {Locales} locales */
export function firstOf(locales) {
  const first = Array.isArray(locales) ? locales[0] : locales;
  return (first ?? "default") === "default" ? "en-US" : `${first}`;
}

/** @param {string} name @param {unknown} value @param {unknown[]} allowed */
export function oneOf(name, value, allowed) {
  if (value === undefined || allowed.includes(value)) return /** @type {any} */ (value);
  throw unsupported(`the ${name} ${value}`);
}

/** Refuses each option that is not honoured. "name=value" honours only that value. @param {Options} options @param {string} honoured */
export function refuseOthers(options, honoured) {
  const names = `localeMatcher numberingSystem=latn ${honoured}`.split(" ");
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && !names.includes(name) && !names.includes(`${name}=${value}`)) {
      throw unsupported(`the option ${name}: ${value}`);
    }
  }
}

/** @type {Map<string, any>} */
const answers = new Map();

/** @param {{locale: string, key?: string}} question */
function askOnce(question) {
  const id = `${question.locale} ${question.key}`;
  if (!answers.has(id)) answers.set(id, ask(question));
  return answers.get(id);
}

/** One locale's templates. */
export class Table {
  /** @param {Locales} locales */
  constructor(locales) {
    this.tag = firstOf(locales);
    /** @type {string} */
    this.locale = askOnce({ locale: this.tag });
    if (this.locale === null) throw new RangeError(`got the locale ${this.tag}, want one such as de or en-GB`);
    if (this.locale === "") throw unsupported(`the locale ${this.tag}`);
  }

  /** @param {string} key @param {string} [what] names it in a refusal */
  get(key, what = key) {
    const entry = askOnce({ locale: this.locale, key });
    if (entry === null) throw unsupported(`${what} in ${this.tag}`);
    return entry;
  }
}

/** @param {{value: string}[]} parts */
export function joined(parts) {
  let text = "";
  for (let i = 0; i < parts.length; i++) text += parts[i].value;
  return text;
}
