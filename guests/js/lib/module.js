import { errorOf } from "../core.js";

/**
 * Calls a module's default export with the input.
 * @param {{default?: unknown}} exports
 * @param {boolean} metaWasRead
 */
export function run(exports, metaWasRead) {
  if ("meta" in exports && !metaWasRead) {
    const message = "meta is exported in a form that cannot be read without running the script, so it was not applied";
    throw errorOf({ code: "invalid", message, next: "Write `export const meta = { … }`." });
  }
  const main = exports.default;
  if (typeof main === "function") return main(input);
  if (main !== undefined || Object.keys(exports).length === 0) return main;
  const next = "Add `export default async function (input) { … }`.";
  throw errorOf({ code: "script_error", message: "the module has no default export", next });
}
