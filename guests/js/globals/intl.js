import * as dates from "../lib/intl/date.js";
import { firstOf, Table, unsupported } from "../lib/intl/host.js";
import * as numbers from "../lib/intl/number.js";
import * as methods from "../lib/locale.js";

class Collator {
  /** @param {string | string[]} [locales] @param {any} [options] */
  constructor(locales, options) {
    this.compare = methods.comparing(locales, options);
    this.resolvedOptions = () => ({
      locale: firstOf(locales),
      usage: "sort",
      sensitivity: "variant",
      numeric: false,
      ...options,
    });
  }
}

/** @param {string} tag */
function isSupported(tag) {
  try {
    return Boolean(new Table(tag));
  } catch {
    return false;
  }
}

/** Makes a constructor that works without new too, and loads its class when first used. @param {() => any} load */
function constructorOf(load) {
  /** @param {unknown[]} args */
  function make(...args) {
    return new (load())(...args);
  }
  Object.defineProperty(make, Symbol.hasInstance, { value: (/** @type {unknown} */ value) => value instanceof load() });
  return Object.assign(make, {
    supportedLocalesOf: (/** @type {string | string[]} */ tags) => [tags].flat().filter(isSupported),
  });
}

/** @type {Record<string, Function>} */
// biome-ignore lint/suspicious/noShadowRestrictedNames: the engine has none
export const Intl = {
  Collator: constructorOf(() => Collator),
  DateTimeFormat: constructorOf(() => dates.DateTimeFormat),
  NumberFormat: constructorOf(() => numbers.NumberFormat),
  PluralRules: constructorOf(() => numbers.PluralRules),
  RelativeTimeFormat: constructorOf(() => numbers.RelativeTimeFormat),
};

for (const name of ["DisplayNames", "DurationFormat", "ListFormat", "Locale", "Segmenter", "supportedValuesOf"]) {
  Intl[name] = constructorOf(() => {
    throw unsupported(name);
  });
}
