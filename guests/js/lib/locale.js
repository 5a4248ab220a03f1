// The methods that depend on a locale. The engine's own silently ignore it.

import { Native, native } from "../core.js";
import * as dates from "./intl/date.js";
import { firstOf } from "./intl/host.js";
import * as numbers from "./intl/number.js";
import { invalid } from "./invalid.js";

/** @typedef {string | string[] | undefined} Locales */

/** @type {Record<string, string>} */
const STRENGTHS = { base: "-ks-level1", accent: "-ks-level2", variant: "" };

/** The options of the host's current collation, and the bytes in `sortKeys`. */
let collation = { locale: "", numeric: false, sensitivity: "", size: 0 };
/** By text. A sort needs each many times. @type {Record<string, string>} */
let sortKeys;
const MAX_CACHED_KEY_BYTES = 16 << 20;

/** The last call's locale if it had no options, so that the next with that locale can skip selectCollation. @type {unknown} */
let localeWithoutOptions = Number.NaN;

/** @param {Locales} locales @param {Intl.CollatorOptions} [options] */
function selectCollation(locales, options) {
  localeWithoutOptions = Number.NaN;
  const locale = firstOf(locales);
  const { numeric = false, sensitivity = "variant", ignorePunctuation, caseFirst } = options ?? {};
  if (ignorePunctuation || caseFirst === "upper" || !Object.hasOwn(STRENGTHS, sensitivity)) {
    throw invalid(
      "localeCompare takes only the options numeric, and sensitivity as base, accent or variant",
      "Sort inside page.evaluate.",
    );
  }
  if (locale !== collation.locale || numeric !== collation.numeric || sensitivity !== collation.sensitivity) {
    const strength = STRENGTHS[sensitivity];
    const tag = locale + (strength && !locale.includes("-u-") ? "-u" : "") + strength;
    if (native(Native.collation, tag, numeric ? 1 : 0) === false) {
      throw new RangeError(`localeCompare: got the locale ${locale}, want one such as de or en-GB`);
    }
    collation = { locale, numeric, sensitivity, size: 0 };
    sortKeys = Object.create(null);
  }
  if (!options && !Array.isArray(locales)) localeWithoutOptions = locales;
}

/** @param {string} text @returns {string} */
function newKey(text) {
  const key = native(Native.sortKey, `${text}`);
  collation.size += key.length + 64;
  if (collation.size < MAX_CACHED_KEY_BYTES) sortKeys[text] = key;
  return key;
}

/** @this {string} @param {string} other @param {Locales} locales @param {Intl.CollatorOptions} [options] */
export function localeCompare(other, locales, options) {
  if (options || locales !== localeWithoutOptions) selectCollation(locales, options);
  const a = sortKeys[this] ?? newKey(this);
  const b = sortKeys[other] ?? newKey(other);
  if (a < b) return -1;
  return a === b ? 0 : 1;
}

/** Makes a collator's compare, which reads its options once. @param {Locales} locales @param {Intl.CollatorOptions} [options] */
export function comparing(locales, options) {
  selectCollation(locales, options);
  const { locale, numeric, sensitivity } = collation;
  let own = collation;
  return (/** @type {string} */ one, /** @type {string} */ other) => {
    if (collation !== own) {
      selectCollation(locale, /** @type {Intl.CollatorOptions} */ ({ numeric, sensitivity }));
      own = collation;
    }
    const a = sortKeys[one] ?? newKey(one);
    const b = sortKeys[other] ?? newKey(other);
    if (a < b) return -1;
    return a === b ? 0 : 1;
  };
}

/**
 * Makes a method that formats its value. It keeps its last format, since a loop asks for the same each time.
 * @param {(locales: Locales, options: any) => {format(value: any): string}} make
 */
function formatting(make) {
  /** @type {{key: string, format: (value: unknown) => string} | undefined} */
  let last;
  return /** @this {unknown} @param {Locales} locales */ function (locales, options = {}) {
    if (this instanceof Date && Number.isNaN(this.getTime())) return "Invalid Date";
    const key = JSON.stringify([locales, options]);
    if (last?.key !== key) last = { key, format: make(locales, options).format };
    return last.format(this);
  };
}

/** @param {() => string[]} fields that the method shows unless the options name one of them */
const dateFormatting = (fields) =>
  formatting((locales, options) => {
    const isChosen = dates.hasAny(options, [...fields(), "dateStyle", "timeStyle"]);
    return new dates.DateTimeFormat(locales, isChosen ? options : dates.withNumeric(options, fields()));
  });

export const formatNumber = formatting((locales, options) => new numbers.NumberFormat(locales, options));
export const formatDay = dateFormatting(() => dates.DATE_FIELDS);
export const formatClock = dateFormatting(() => dates.TIME_FIELDS);
export const formatDate = dateFormatting(() => [...dates.DATE_FIELDS, ...dates.TIME_FIELDS]);
