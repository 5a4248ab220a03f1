// Intl's formats of numbers: NumberFormat, PluralRules and RelativeTimeFormat.

import { ask, joined, oneOf, refuseOthers, Table, unsupported } from "./host.js";

/** @typedef {import("./host.js").Locales} Locales */
/** @typedef {import("./host.js").Options} Options */
/** A number's size as it is written, which toFixed would not round rightly: the digits, and the power of the first. @typedef {{digits: string, power: number}} Decimal */

const DIGIT_OPTIONS =
  "minimumIntegerDigits minimumFractionDigits maximumFractionDigits minimumSignificantDigits maximumSignificantDigits roundingMode=halfExpand";

/** @param {number | bigint} size @param {number} [shift] powers of ten to multiply by @returns {Decimal} */
function decimalOf(size, shift = 0) {
  if (!size) return { digits: "0", power: 0 };
  if (typeof size === "bigint") return { digits: `${size}`, power: `${size}`.length - 1 + shift };
  const text = size.toExponential();
  const end = text.indexOf("e");
  return { digits: text[0] + text.slice(2, end), power: Number(text.slice(end + 1)) + shift };
}

/** @param {Options} options @param {number} fewest @param {number} most fraction digits by default */
function precisionOf(options, fewest, most) {
  const {
    minimumFractionDigits: min,
    maximumFractionDigits: max,
    minimumSignificantDigits,
    maximumSignificantDigits,
  } = options;
  const isSignificant = (minimumSignificantDigits ?? maximumSignificantDigits) !== undefined;
  const [low, high] = isSignificant
    ? [minimumSignificantDigits ?? 1, maximumSignificantDigits ?? 21]
    : [min ?? Math.min(fewest, max ?? fewest), max ?? Math.max(most, min ?? 0)];
  const width = options.minimumIntegerDigits ?? 1;
  if (!(low >= Number(isSignificant) && low <= high && high <= 100 && width >= 1 && width <= 21)) {
    throw new RangeError("a number of digits is out of range");
  }
  return { isSignificant, low: Math.floor(low), high: Math.floor(high), width };
}

/** @param {Options} options */
const choosesDigits = (options) =>
  Object.keys(options).some((name) => /(Fraction|Significant)Digits/.test(name) && options[name] !== undefined);

/** Returns the digits before and after the point. @param {Decimal} decimal @param {ReturnType<typeof precisionOf>} precision */
function round({ digits, power }, { isSignificant, low, high, width }) {
  const places = isSignificant ? high - 1 - power : high;
  const kept = power + places + 2; // up to the digit that decides
  const units = kept > 0 ? (BigInt(digits.padEnd(kept, "0").slice(0, kept)) + 5n) / 10n : 0n;
  const text = `${units}${"0".repeat(Math.max(-places, 0))}`.padStart(places + 1, "0");
  const point = text.length - Math.max(places, 0);
  const fewest = isSignificant ? low - (`${units}`.length - places) : low;
  let end = text.length;
  while (end > point && text[end - 1] === "0") end--;
  const fraction = text.slice(point, end).padEnd(units === 0n && isSignificant ? low - 1 : fewest, "0");
  return [text.slice(0, point).padStart(width, "0"), fraction];
}

/** @param {string[][]} template @param {{type: string, value: string}[]} number */
function fill(template, number) {
  const parts = [];
  for (const part of template) {
    if (part[0] === "number") parts.push(...number);
    else parts.push({ type: part[0], value: part[1] });
  }
  return parts;
}

export class NumberFormat {
  #table;
  #options;
  #template;
  #precision;
  /** The fewest digits that are put in groups. */
  #groupsFrom;

  /** @param {Locales} [locales] @param {Options} [options] */
  constructor(locales, options = {}) {
    refuseOthers(
      options,
      `${DIGIT_OPTIONS} style currency currencyDisplay currencySign=standard useGrouping signDisplay notation compactDisplay`,
    );
    this.#table = new Table(locales);
    const style = oneOf("style", options.style, ["decimal", "percent", "currency"]) ?? "decimal";
    const notation = oneOf(
      `notation of a ${style}`,
      options.notation,
      style === "decimal" ? ["standard", "compact"] : ["standard"],
    );
    oneOf("signDisplay", options.signDisplay, ["auto", "never", "negative", "always", "exceptZero"]);
    oneOf("useGrouping", options.useGrouping, [true, false, "auto", "always", "min2"]);
    if (style === "currency" && !options.currency) throw new TypeError("the style currency needs the option currency");
    const currency = `currency ${options.currency?.toUpperCase()},${options.currencyDisplay ?? "symbol"}`;
    this.#template = this.#table.get(style === "currency" ? currency : style);
    const { digits } = this.#template;
    this.#precision = precisionOf(
      options,
      digits ?? 0,
      digits ?? (style === "percent" || (notation === "compact" && !choosesDigits(options)) ? 0 : 3),
    );
    this.#options = /** @type {Options} */ ({ ...options, style, notation: notation ?? "standard" });
    const { useGrouping = notation === "compact" ? "min2" : "auto" } = options;
    /** @type {Record<string, number>} */
    const shortest = { auto: this.#template.groupsFrom, min2: 5, false: Number.POSITIVE_INFINITY };
    this.#groupsFrom = shortest[useGrouping] ?? 4;
    this.format = (/** @type {unknown} */ value) => joined(this.formatToParts(value));
  }

  resolvedOptions() {
    const { isSignificant, low, high } = this.#precision;
    const kind = isSignificant ? "Significant" : "Fraction";
    return {
      locale: this.#table.tag,
      numberingSystem: "latn",
      ...this.#options,
      [`minimum${kind}Digits`]: low,
      [`maximum${kind}Digits`]: high,
    };
  }

  /** Rounds a size to its compact form, and gives that form's template. @param {number | bigint} size */
  #compact(size, power = decimalOf(size).power) {
    const { compactDisplay = "short" } = this.#options;
    const what = `the ${compactDisplay} compact form of ${size}`;
    const form = power < 3 ? { shift: 0 } : this.#table.get(`compact ${compactDisplay} ${Math.min(power, 14)}`, what);
    const decimal = decimalOf(size, -form.shift);
    const twoDigits = { ...this.#precision, isSignificant: true, low: 1, high: 2 };
    return {
      form,
      power,
      digits: round(decimal, !choosesDigits(this.#options) && decimal.power < 1 ? twoDigits : this.#precision),
    };
  }

  /** @param {string} whole */
  #grouped(whole) {
    const { group, groupSize } = this.#template;
    let start = whole.length < this.#groupsFrom ? 0 : whole.length - 3;
    const parts = [{ type: "integer", value: whole.slice(start) }];
    while (start > 0) {
      const end = start;
      start = Math.max(end - groupSize, 0);
      parts.push({ type: "group", value: group }, { type: "integer", value: whole.slice(start, end) });
    }
    return parts.reverse();
  }

  /** @param {any} given */
  formatToParts(given) {
    if (typeof given === "string" && /[1-9](\.?\d){15}/.test(given))
      throw unsupported("a string of more than 15 digits");
    const value = typeof given?.valueOf() === "bigint" ? given.valueOf() : Number(given);
    const isNegative = value < 0 || Object.is(value, -0);
    const size = isNegative ? -value : value;
    const { notation, style, signDisplay = "auto" } = this.#options;
    let template = this.#template;
    let number = [
      Number.isNaN(size) ? { type: "nan", value: this.#table.get("decimal").nan } : { type: "infinity", value: "∞" },
    ];
    let isZero = Number.isNaN(size);
    if (typeof size === "bigint" || Number.isFinite(size)) {
      let compact = notation === "compact" ? this.#compact(size) : undefined;
      // Rounding may carry it into the next form.
      if (compact && compact.digits[0].length + compact.form.shift > compact.power + 1)
        compact = this.#compact(size, compact.power + 1);
      const [whole, fraction] = compact?.digits ?? round(decimalOf(size, style === "percent" ? 2 : 0), this.#precision);
      number = this.#grouped(whole);
      if (fraction) number.push({ type: "decimal", value: template.decimal }, { type: "fraction", value: fraction });
      if (compact?.form.positive) template = compact.form;
      isZero = Number(whole + fraction) === 0;
    }
    if (signDisplay === "never" || (isZero && /^(exceptZero|negative)$/.test(signDisplay)))
      return fill(template.positive, number);
    if (isNegative) return fill(template.negative, number);
    if (signDisplay !== "always" && signDisplay !== "exceptZero") return fill(template.positive, number);
    if (!template.plus) throw unsupported(`the signDisplay ${signDisplay} of a currency or a compact number`);
    return fill(template.plus, number);
  }
}

export class PluralRules {
  #table;
  #type;
  #precision;

  /** @param {Locales} [locales] @param {Options} [options] */
  constructor(locales, options = {}) {
    refuseOthers(options, `${DIGIT_OPTIONS} type`);
    this.#table = new Table(locales);
    this.#type = oneOf("type", options.type, ["cardinal", "ordinal"]) ?? "cardinal";
    this.#precision = precisionOf(options, 0, 3);
  }

  resolvedOptions() {
    return { locale: this.#table.tag, type: this.#type, pluralCategories: this.#table.get(this.#type) };
  }

  /** @param {number} count @returns {string} */
  select(count) {
    if (!Number.isFinite(Number(count))) return "other";
    const plural = round(decimalOf(Math.abs(count)), this.#precision).join(".");
    return ask({ locale: this.#table.locale, plural, ordinal: this.#type === "ordinal" });
  }
}

export class RelativeTimeFormat {
  /** @param {Locales} [locales] @param {Options} [options] */
  constructor(locales, options = {}) {
    refuseOthers(options, "style numeric");
    const isAuto = oneOf("numeric", options.numeric, ["always", "auto"]) === "auto";
    const table = new Table(locales);
    const numbers = new NumberFormat(locales);
    const rules = new PluralRules(locales);
    /** @param {number} count @param {string} unit */
    this.format = (count, unit) => {
      if (!Number.isFinite(Number(count))) throw new RangeError(`got the count ${count}, want a finite number`);
      const phrases = table.get(`relative ${options.style ?? "long"} ${unit.replace(/s$/, "")}`);
      if (isAuto && phrases[count]) return phrases[count];
      const template = phrases[`${count < 0 || Object.is(count, -0) ? "past" : "future"} ${rules.select(count)}`];
      return joined(fill(template, numbers.formatToParts(Math.abs(count))));
    };
  }
}
