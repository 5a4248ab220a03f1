// JS puts keys such as "2024" before all others. Columns must stay where they were.

/** Whether JS may have moved keys. @param {any} object */
export function isReordered(object) {
  for (const first in object) return first[0] >= "0" && first[0] <= "9";
  return false;
}

/**
 * An object whose keys stay in the order given, with any that are added later after them.
 * @param {[string, unknown][]} entries
 */
export function inOrder(entries) {
  const object = Object.fromEntries(entries);
  if (!isReordered(object)) return object;
  const keys = entries.map(([key]) => key);
  const ownKeys = () => [...new Set([...keys.filter((key) => Object.hasOwn(object, key)), ...Reflect.ownKeys(object)])];
  return new Proxy(object, { ownKeys });
}

/** The fields whose extraction gives `inTableOrder` its tables. */
export const HEADINGS = { names: { type: "headings" } };

/** @param {any[]} rows extracted without fields @param {{names: string[]}[]} tables */
export function inTableOrder(rows, tables) {
  const names = [...new Set(tables.flatMap((table) => table.names))];
  return rows.map((row) => {
    if (!isReordered(row) || Array.isArray(row) || typeof row !== "object") return row;
    const keys = [...names.filter((name) => Object.hasOwn(row, name)), ...Object.keys(row)];
    return inOrder(keys.map((name) => [name, row[name]]));
  });
}

/**
 * Puts rows back in the order of their JSON text, if that starts with a flat object of strings, as a spreadsheet's does.
 * @param {any[]} rows
 * @param {string} text
 */
export function inWrittenOrder(rows, text) {
  if (!isReordered(rows[0])) return rows;
  const first = /^\[\{((?:"(?:[^"\\]|\\.)*"[:,]?)+)\}/.exec(text)?.[1];
  if (first === undefined) return rows;
  const names = /** @type {string[]} */ (first.match(/"(?:[^"\\]|\\.)*"/g)).filter((_, i) => i % 2 === 0);
  return inTableOrder(rows, [{ names: names.map((name) => JSON.parse(name)) }]);
}
