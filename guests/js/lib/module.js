import { errorOf } from "../core.js";

/**
 * Calls a module's default export with the input.
 * @param {{default?: unknown}} exports
 */
export function run(exports) {
  const main = exports.default;
  if (typeof main === "function") return main(input);
  if (main !== undefined) return main;
  throw errorOf({
    code: "script_error",
    message: "the module has no default export",
    next: "Add `export default async function (input) { … }`.",
  });
}
