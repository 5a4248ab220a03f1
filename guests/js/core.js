// The guest's side of the ABI. Every run loads this file, so it holds only what every run needs.
// loop.go calls start, deliverReply, dispatchEvent, finishIfIdle, failAsDeadlocked and fail by name.

const { parse, stringify } = JSON;
// Enough to reach the script from the depths of the library.
/** @type {any} */ (Error).stackTraceLimit = 24;

/** The host's function, and what it can be asked. native.go lists the same. */
export const native = ABI;
export const Native = {
  start: 0,
  call: 1,
  cancel: 2,
  load: 3,
  input: 4,
  finish: 5,
  fail: 6,
  encode: 7,
  decode: 8,
  url: 9,
  encoding: 10,
  random: 11,
  endWhenIdle: 12,
  // As call, start and finish, given a value in place of its JSON; false if the value is not plain data.
  callPlain: 13,
  startPlain: 14,
  finishPlain: 15,
  collation: 16,
  sortKey: 17,
  module: 18,
  locate: 19,
  exit: 20,
  digest: 21,
  intl: 22,
  // JSON.stringify of plain data; false for any other value.
  stringifyPlain: 23,
};

/** @typedef {{code: string, message: string, next?: string}} Fault */
/**
 * @typedef {object} Pending
 * @property {string} name
 * @property {(result: any) => void} resolve
 * @property {(error: any) => void} reject
 * @property {Error} [callSite] made where the script made the call, for its stack
 * @property {boolean} [background] it does not keep a script running that has returned
 */

/** Calls and timers in flight, by id. @type {Map<number, Pending>} */
export const pending = new Map();
/** Each is given every page event. @type {Set<(event: any) => void>} */
export const listeners = new Set();

/** What is left to do as a script ends. */
export const ending = {
  /** Run in turn once its top level has; each may give the result. @type {(() => unknown)[]} */
  tasks: [],
  /** Run last, however it ends. One that throws fails the run. @type {(() => void)[]} */
  steps: [],
  /** The result, as JSON, of a script that returns nothing itself. */
  result: "",
  /** The last Error that it logged. @type {Error | undefined} */
  logged: undefined,
};

/** Runs each of the ending's steps once. */
export function runLastSteps() {
  while (ending.steps.length > 0) ending.steps.shift()?.();
}

/**
 * Makes the Error that a script sees for a fault.
 * @param {Fault} fault
 * @param {Error} [error] one made earlier, for its stack
 */
export function errorOf(fault, error = new Error()) {
  return Object.assign(error, fault);
}

/**
 * Starts an operation. A failure names the script's line if that is still on the stack.
 * @param {string} name
 * @param {unknown} [args]
 * @param {AbortSignal | null} [signal] cancels the call, and rejects it with the signal's reason
 * @param {Error} [callSite] for its stack, from a caller that has awaited since the script called it
 * @returns {Promise<any>}
 */
export function call(name, args = {}, signal = undefined, callSite = undefined) {
  try {
    signal?.throwIfAborted();
    const id = native(Native.startPlain, name, args) || native(Native.start, name, stringify(args));
    if (typeof id !== "number") return Promise.resolve(resultOf(id, callSite)); // the operation never waits: this is its reply
    const entry = /** @type {any} */ (Promise).withResolvers();
    entry.name = name;
    entry.callSite = callSite ?? new Error();
    pending.set(id, entry);
    if (signal) require("lib/abort.js").cancelOn(signal, id, entry);
    return entry.promise;
  } catch (error) {
    return Promise.reject(error);
  }
}

/**
 * @param {string | object} reply a result that the host has built, or its JSON, or "!" and then a fault's
 * @param {Error} [callSite]
 */
function resultOf(reply, callSite) {
  if (typeof reply !== "string") return reply;
  if (reply[0] === "!") throw errorOf(parse(reply.slice(1)), callSite);
  return parse(reply);
}

/**
 * Abandons a call or a timer.
 * @param {number} id
 */
export function cancel(id) {
  if (pending.delete(id)) native(Native.cancel, id);
}

/**
 * Performs an operation that needs no waiting, such as reading a document.
 * @param {string} name
 * @param {unknown} [args]
 */
export function callSync(name, args = {}) {
  return resultOf(native(Native.callPlain, name, args) || native(Native.call, name, stringify(args)));
}

/**
 * Adds to the run's report. "incomplete" takes a sentence on what the result lacks.
 * @param {"log" | "emit" | "progress" | "incomplete"} name
 * @param {unknown} value
 */
export function note(name, value) {
  if (native(Native.callPlain, name, value) !== false) return;
  native(Native.call, name, toJSON(value, name === "emit" ? "the row" : "the value"));
}

/**
 * JSON.stringify, except that nothing turns silently into `{}`.
 * @param {unknown} value
 * @param {string} what
 * @returns {string}
 */
export function toJSON(value, what) {
  try {
    const text = stringify(value);
    if (!text.includes("{}")) return text;
  } catch {}
  return require("lib/json.js").stringifyStrictly(value, what);
}

/** @type {Record<string, any>} */
const loaded = {
  "core.js": {
    native,
    Native,
    pending,
    listeners,
    ending,
    runLastSteps,
    errorOf,
    call,
    cancel,
    callSync,
    note,
    toJSON,
    fail,
    require,
  },
};

/** Loads a file of the library once, and returns its exports. @param {string} path */
export function require(path) {
  loaded[path] ??= native(Native.load, path)(require);
  return loaded[path];
}

/**
 * @param {string} name
 * @param {() => unknown} make
 */
function defineLazily(name, make) {
  /** @param {unknown} value */
  const set = (value) => {
    Object.defineProperty(globalThis, name, { value, writable: true });
    return value;
  };
  Object.defineProperty(globalThis, name, { configurable: true, set, get: () => set(make()) });
}

defineLazily("input", () => {
  const text = native(Native.input);
  return text.startsWith('[{"') ? require("lib/order.js").inWrittenOrder(parse(text), text) : parse(text);
});
// The library's own files have a require already, so none can export this one. Go writes the others into scripts.
defineLazily("require", () => require("lib/file.js").load);
defineLazily("__load", () => require("lib/file.js").loadLater);
defineLazily("__file", () => require("lib/file.js").file);
// Most scripts that name these import them, or mean something else.
defineLazily("test", () => require("lib/playwright/test.js").test);
defineLazily("chromium", () => require("lib/playwright/launch.js").chromium);
defineLazily("context", () => require("globals/page.js").page.context());
for (const path in GLOBALS) {
  for (const name of GLOBALS[path]) defineLazily(name, () => require(path)[name]);
}

for (const [type, method, replacement] of /** @type {[Function, string, string][]} */ ([
  [String, "localeCompare", "localeCompare"],
  [Number, "toLocaleString", "formatNumber"],
  [BigInt, "toLocaleString", "formatNumber"],
  [Date, "toLocaleString", "formatDate"],
  [Date, "toLocaleDateString", "formatDay"],
  [Date, "toLocaleTimeString", "formatClock"],
])) {
  // No accessor, since a script may shadow, wrap or freeze a method.
  type.prototype[method] = function loading(/** @type {unknown[]} */ ...args) {
    const implementation = require("lib/locale.js")[replacement];
    if (type.prototype[method] === loading) Reflect.set(type.prototype, method, implementation);
    return implementation.apply(this, args);
  };
}

// The host writes plain data several times as fast as the engine does. A method, since the original is no constructor.
const arrayPrototype = Array.prototype;
const { getPrototypeOf, prototype: objectPrototype } = Object;
JSON.stringify = {
  /** @param {unknown} value @param {any} replacer @param {any} space */
  stringify(value, replacer, space) {
    const mayBePlain = typeof value === "object" && !replacer && !space;
    const inheritsNoHook =
      mayBePlain && getPrototypeOf(arrayPrototype) === objectPrototype && !("toJSON" in arrayPrototype);
    const text = inheritsNoHook && native(Native.stringifyPlain, value);
    return text || stringify(value, replacer, space);
  },
}.stringify;

/**
 * Runs a script. One that returns a value ends there; one that returns nothing goes on while it has work in flight.
 * @param {(() => Promise<unknown>) | Promise<any>} script a function body, or a module that is being evaluated
 * @param {number} metaSize of the literal that the host read
 */
export async function start(script, metaSize) {
  const running = typeof script === "function" ? script() : require("lib/module.js").run(await script, metaSize > 0);
  let result = await running;
  for (const task of ending.tasks) {
    const value = await task();
    if (result === undefined) result = value;
  }
  if (result === undefined) return native(Native.endWhenIdle);
  runLastSteps();
  if (pending.size === 0 && native(Native.finishPlain, result) !== false) return;
  const text = toJSON(result, "the result");
  if (pending.size > 0) require("lib/failure.js").noteAbandoned();
  native(Native.finish, text);
}

/** Settles a pending call. @param {number} id @param {string | object} reply */
export function deliverReply(id, reply) {
  const entry = /** @type {Pending} */ (pending.get(id));
  pending.delete(id);
  let result;
  try {
    result = resultOf(reply, entry.callSite);
  } catch (error) {
    return entry.reject(error);
  }
  entry.resolve(result);
}

/** @param {string} text a page event's JSON */
export function dispatchEvent(text) {
  const event = parse(text);
  for (const listener of listeners) listener(event);
}

/** Ends a script that has returned nothing, once it has no work left. */
export function finishIfIdle() {
  for (const entry of pending.values()) if (!entry.background) return;
  runLastSteps();
  native(Native.finish, ending.result);
}

/** The script has not returned, and nothing is in flight to wake it. */
export function failAsDeadlocked() {
  if (listeners.size > 0) return require("lib/page/linger.js").awaitEvent();
  const message = "the script awaits a promise that never settles: no host call or timer is in flight";
  fail({ code: "script_error", message, next: "Check that every `new Promise` calls resolve or reject." });
}

/** Ends the run with an uncaught exception. @param {unknown} thrown */
export function fail(thrown) {
  try {
    runLastSteps();
  } catch {} // the first failure is the one to report
  native(Native.fail, stringify(require("lib/failure.js").describe(thrown)));
}
