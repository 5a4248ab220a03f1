/**
 * Copies one of the page's globals as JSON, in the page's world and without side effects.
 * Functions become a mark, so that calling one can say why it fails.
 * @param {unknown} global
 */
export default function (global) {
  let budget = 500_000;
  /**
   * @param {any} value
   * @param {unknown[]} path
   * @returns {unknown}
   */
  const copy = (value, path) => {
    if (--budget < 0) throw new RangeError("too large");
    if (typeof value === "function") return "\u0000function";
    if (typeof value === "bigint") return `${value}`;
    if (typeof value !== "object" || value === null) return value;
    if (value instanceof Date) return Number.isNaN(value.getTime()) ? null : value.toISOString();
    if (value instanceof EventTarget || path.includes(value) || path.length > 100) return undefined;
    const inner = [...path, value];
    if (Array.isArray(value) || value instanceof Set) return [...value].map((item) => copy(item, inner));
    const methods = Object.getPrototypeOf(value) === Object.prototype ? [] : Object.getOwnPropertyNames(Object.getPrototypeOf(value) ?? {});
    const entries = value instanceof Map ? [...value] : Object.keys(value).map((key) => [key, value[key]]);
    const isMethod = (/** @type {string} */ key) =>
      key !== "constructor" && typeof Object.getOwnPropertyDescriptor(Object.getPrototypeOf(value), key)?.value === "function";
    return Object.fromEntries([
      ...(value instanceof Map ? [] : methods.filter(isMethod).map((key) => [key, "\u0000function"])),
      ...entries.map(([key, item]) => [key, copy(item, inner)]),
    ]);
  };
  return JSON.stringify(copy(global, []));
}
