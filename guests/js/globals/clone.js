/**
 * @param {any} value
 * @param {Map<object, object>} copies keeps shared and circular references so
 * @returns {any}
 */
function clone(value, copies) {
  if (typeof value === "function" || typeof value === "symbol" || value instanceof Promise) {
    throw new DOMException(`${String(value).slice(0, 40)} could not be cloned`, "DataCloneError");
  }
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  /** @param {any} copy */
  const keep = (copy) => copies.set(value, copy) && copy;
  const part = (/** @type {unknown} */ inner) => clone(inner, copies);
  const Kind = value.constructor;

  if (value instanceof Date || value instanceof RegExp) return keep(new Kind(value));
  if (value instanceof ArrayBuffer) return keep(value.slice(0));
  if (ArrayBuffer.isView(value)) {
    return keep(new Kind(part(value.buffer), value.byteOffset, "length" in value ? value.length : value.byteLength));
  }
  if (value instanceof Error) {
    return keep(Object.assign(new Error(value.message), { name: value.name, stack: value.stack }));
  }
  if (value instanceof Map) {
    const copy = keep(new Map());
    for (const [key, entry] of value) copy.set(part(key), part(entry));
    return copy;
  }
  if (value instanceof Set) {
    const copy = keep(new Set());
    for (const entry of value) copy.add(part(entry));
    return copy;
  }
  const copy = keep(Array.isArray(value) ? new Array(value.length) : {});
  for (const key of Object.keys(value)) {
    Object.defineProperty(copy, key, { value: part(value[key]), writable: true, enumerable: true, configurable: true });
  }
  return copy;
}

/** @param {unknown} value */
export function structuredClone(value) {
  return clone(value, new Map());
}
