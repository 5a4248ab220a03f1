import { call, note } from "../core.js";

export const host = {
  /** @param {string} name @param {unknown} [args] @param {{signal?: AbortSignal}} [options] */
  call: (name, args, options) => call(name, args, options?.signal),
};

/** @param {unknown} row */
export function emit(row) {
  note("emit", row);
}

/** @param {number} done @param {number} [total] */
export function progress(done, total) {
  note("progress", { done, total });
}
