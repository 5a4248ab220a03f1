import { call, note } from "../core.js";

/** These answer a script as Playwright would, unless they are told that the call is its own. @param {string} name @param {any} args */
const hasDialects = (name, args) => name === "browser_evaluate" || (name === "browser_read" && args?.format === "html");

export const host = {
  /** @param {string} name @param {unknown} [args] @param {{signal?: AbortSignal}} [options] */
  call: (name, args, options) =>
    call(
      name,
      hasDialects(name, args) ? { ...Object(args), plain: Object(args).plain ?? true } : args,
      options?.signal,
    ),
};

/** @param {unknown} row */
export function emit(row) {
  note("emit", row);
}

/** @param {unknown} what */
export function incomplete(what) {
  note("incomplete", `${what}`);
}

/** @param {number} done @param {number} [total] */
export function progress(done, total) {
  note("progress", { done, total });
}
