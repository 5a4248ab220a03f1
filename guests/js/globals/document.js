import { callSync } from "../core.js";
import { Document } from "../lib/document.js";

/** The ids of documents that the script can no longer reach. @type {number[]} */
const unused = [];
const watcher = new FinalizationRegistry((/** @type {number} */ id) => unused.push(id));

/** @param {string} html @param {string | URL} [baseURL] @param {any} [headers] those that it was served with */
export function parseHTML(html, baseURL = "", headers = undefined) {
  if (typeof html !== "string") {
    throw new TypeError("parseHTML takes a string, as in parseHTML(await response.text(), response.url)");
  }
  const url = `${baseURL}`;
  const served = typeof headers === "object" ? new Headers(headers) : undefined;
  const type = served?.get("content-type") ?? "";
  const language = served?.get("content-language") ?? "";
  /** @this {import("../lib/document.js").Tree} */
  function parse() {
    const id = callSync("document_parse", { html, url, type, language, unused: unused.splice(0) });
    watcher.register(this, id);
    return id;
  }
  const tree = { id: 0, url, parse };
  tree.id = tree.parse();
  return new Document(tree);
}

/** @param {unknown} text @param {string} [locale] @returns {number | null} */
export function parseNumber(text, locale) {
  return typeof text === "number" ? text : callSync("parse_number", { text: `${text ?? ""}`, locale });
}
