import { note } from "../core.js";
import { inspect } from "../lib/inspect.js";

/** @param {unknown} value */
const plain = (value) => (typeof value === "string" ? value : inspect(value));

/** @type {Record<string, (value: any) => unknown>} */
const FORMATS = {
  s: plain,
  d: Number,
  i: (value) => Number.parseInt(value, 10),
  f: Number.parseFloat,
  j: JSON.stringify,
  o: inspect,
  O: inspect,
  c: () => "",
};

/** @param {unknown[]} values */
function format([first, ...rest]) {
  if (typeof first === "string" && rest.length > 0 && first.includes("%")) {
    first = first.replace(/%([sdifjoOc%])/g, (whole, letter) => {
      if (letter === "%") return letter;
      return rest.length > 0 ? String(FORMATS[letter](rest.shift())) : whole;
    });
  }
  return [first, ...rest].map(plain).join(" ");
}

/** @param {string} prefix */
function logger(prefix) {
  return (/** @type {unknown[]} */ ...values) => note("log", prefix + (values.length > 0 ? format(values) : ""));
}

const log = logger("");
/** @type {Map<string, number>} */
const started = new Map();

export const console = {
  log,
  info: log,
  debug: log,
  trace: log,
  dir: log,
  table: log,
  group: log,
  groupEnd() {},
  warn: logger("warning: "),
  error: logger("error: "),
  /** @param {unknown} condition @param {unknown[]} values */
  assert(condition, ...values) {
    if (!condition) logger("assertion failed: ")(...values);
  },
  time(label = "default") {
    started.set(label, Date.now());
  },
  timeEnd(label = "default") {
    log(`${label}: ${Date.now() - (started.get(label) ?? Number.NaN)} ms`);
  },
};
