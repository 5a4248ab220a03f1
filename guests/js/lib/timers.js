import { cancel, Native, native, pending } from "../core.js";

/** The call in flight for each timer, by the id of its first. @type {Map<number, number>} */
const timers = new Map();

/**
 * @param {Function} callback
 * @param {unknown} ms
 * @param {unknown[]} args
 * @param {boolean} repeats
 */
export function schedule(callback, ms, args, repeats) {
  if (typeof callback !== "function") throw new TypeError("a timer needs a function");
  const request = `{"ms":${Math.min(Math.max(Number(ms) || 0, 0), Number.MAX_SAFE_INTEGER)}}`;
  /** @returns {number} */
  const arm = () => {
    const id = native(Native.start, "sleep", request);
    pending.set(id, { name: "sleep", resolve: fire, reject: fire });
    return id;
  };
  const fire = () => {
    if (repeats) timers.set(timer, arm());
    else timers.delete(timer);
    callback(...args);
  };
  const timer = arm();
  timers.set(timer, timer);
  return timer;
}

/** @param {number} ms @returns {Promise<void>} */
export const pause = (ms) => new Promise((resolve) => schedule(resolve, ms, [], false));

/** @param {number} [timer] */
export function unschedule(timer = 0) {
  cancel(timers.get(timer) ?? 0);
  timers.delete(timer);
}
