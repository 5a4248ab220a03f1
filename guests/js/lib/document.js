// Documents stay on the host. These classes hold a document's id and an element's number.

import { callSync } from "../core.js";
import { typeOf } from "./invalid.js";
import { HEADINGS, inTableOrder, isReordered } from "./order.js";

/**
 * What the elements of one document share.
 * @typedef {object} Tree
 * @property {number} id
 * @property {string} url
 * @property {boolean} [keepsCase] in tagName, as DOMParser does for XML
 * @property {() => number} [parse] sends the source again, once the host has had to drop it
 * @property {(name: string, args: object, answer: unknown) => void} [observe] is told of each question that is put to it
 * @property {Record<number, Element>} elements so that one element is one object
 */
/** @typedef {[number: number, tag: string, text: string | null, link: string, ...attributes: string[]]} Selected */
/**
 * The elements that one search found. Scripts run the same selector on each, so the host answers for several at once.
 * @typedef {object} Batch
 * @property {number[]} numbers
 * @property {Searches} first
 * @property {Searches} all
 * @property {Searches} closest
 */
/**
 * By selector, the answers for the members from `from` on: a list for "all", and otherwise an element or false.
 * @typedef {Record<string, {calls: number, from: number, answers: any[]}>} Searches
 */
/** @typedef {"first" | "all" | "closest"} Kind */

const FIRST_ATTRIBUTE = 4;
const MAX_LOOKAHEAD = 128;
/** @type {any[]} */
const NONE = [];

/**
 * @param {Tree} tree
 * @param {string} name
 * @param {Record<string, unknown>} args
 */
function callOnDocument(tree, name, args) {
  args.document = tree.id;
  try {
    const answer = callSync(name, args);
    tree.observe?.(name, args, answer);
    return answer;
  } catch (/** @type {any} */ error) {
    if (error.code !== "stale_ref" || !tree.parse) throw error;
    tree.id = tree.parse();
    args.document = tree.id;
    return callSync(name, args);
  }
}

/** The ids of documents that the script can no longer reach. @type {number[]} */
const unused = [];
const finalizer = new FinalizationRegistry((/** @type {number} */ id) => unused.push(id));

/** @param {string} html @param {string} url @param {string} type its Content-Type @param {string} language */
export function parseServed(html, url, type, language) {
  /** @this {Tree} */
  function parse() {
    const id = callSync("document_parse", { html, url, type, language, unused: unused.splice(0) });
    finalizer.register(this, id);
    return id;
  }
  const tree = { id: 0, url, parse, elements: {} };
  tree.id = tree.parse();
  return new Document(tree);
}

/** @param {unknown} selector */
function requireSelector(selector) {
  if (typeof selector === "string") return selector;
  throw new TypeError(`a selector is a string, got ${typeOf(selector)}`);
}

/** Writes a name so that a selector takes it as one. @param {string} name */
const escapeName = (name) => name.replace(/[^\w\u0080-\uffff]/g, "\\$&").replace(/^\d/, "\\3$& ");

/** @param {ParentNode} node @param {string} property @param {object} [more] */
const read = (node, property, more) =>
  callOnDocument(node._tree, "document_read", { element: node._selected[0], property, ...more });

/** @param {ParentNode} node @param {string} selector @param {Kind} kind */
function select(node, selector, kind) {
  const cached = typeof selector === "string" ? node._batch?.[kind][selector] : undefined;
  return cached?.answers[node._index - cached.from] ?? selectOnHost(node, selector, kind);
}

/** @param {ParentNode} node @param {string} selector @param {Kind} kind */
function selectOnHost({ _tree: tree, _selected: selected, _batch: batch, _index: index }, selector, kind) {
  const args = { element: selected[0], selector: requireSelector(selector), kind, ahead: NONE };
  if (!batch) return callOnDocument(tree, "document_select", args)[0];
  batch[kind][selector] ??= { calls: 0, from: 0, answers: NONE };
  const cached = batch[kind][selector];
  // Only a search that is repeated looks ahead.
  const lookahead = Math.min(cached.calls * 64, MAX_LOOKAHEAD);
  cached.calls++;
  args.ahead = batch.numbers.slice(index + 1, index + 1 + lookahead);
  cached.answers = callOnDocument(tree, "document_select", args);
  cached.from = index;
  return cached.answers[0];
}

/**
 * Returns the one object for an element. It is made by a literal, which takes a third of a constructor's time.
 * @param {Tree} tree @param {Selected} selected @returns {Element}
 */
function elementOf(tree, selected) {
  let element = tree.elements[selected[0]];
  if (element) return element;
  element = /** @type {any} */ ({ __proto__: prototype, _tree: tree, _selected: selected });
  tree.elements[selected[0]] = element;
  return element;
}

/** What a document and an element can both do. Private fields would make each four times as costly to create. */
class ParentNode {
  /** @param {Tree} tree @param {Selected} selected */
  constructor(tree, selected) {
    this._tree = tree;
    this._selected = selected;
    /** @type {Batch | undefined} */
    this._batch = undefined; // this and the index are set on an element that was found among others
    this._index = 0;
  }

  /** @param {string} selector @returns {Element | null} */
  querySelector(selector) {
    const cached = this._batch?.first[selector]; // as in select, whose call would be a tenth of the time
    const found = cached?.answers[this._index - cached.from] ?? selectOnHost(this, selector, "first");
    return found ? elementOf(this._tree, found) : null;
  }

  /** @param {string} selector @returns {Element[]} */
  querySelectorAll(selector) {
    /** @type {Selected[]} */
    const members = select(this, selector, "all");
    const tree = this._tree;
    if (members.length < 2) return members.map((only) => elementOf(tree, only));
    /** @type {number[]} */
    const numbers = [];
    const batch = { numbers, first: Object.create(null), all: Object.create(null), closest: Object.create(null) };
    const elements = [];
    for (let index = 0; index < members.length; index++) {
      const element = elementOf(tree, members[index]);
      elements[index] = element;
      numbers[index] = members[index][0];
      element._batch = batch;
      element._index = index;
    }
    return elements;
  }

  /** @param {string} name such as item or dc:creator */
  getElementsByTagName(name) {
    return this.querySelectorAll(name === "*" ? name : escapeName(name));
  }

  /** @param {string} names */
  getElementsByClassName(names) {
    const selector = names.match(/\S+/g)?.map((name) => `.${escapeName(name)}`);
    return selector ? this.querySelectorAll(selector.join("")) : [];
  }

  /** @returns {Element[]} */
  get children() {
    return this.querySelectorAll(":scope > *");
  }

  get firstElementChild() {
    return this.children[0] ?? null;
  }

  /** @returns {Element | null} */
  get lastElementChild() {
    return this.children.at(-1) ?? null;
  }

  /** @returns {string} */
  get textContent() {
    return read(this, "textContent");
  }

  get innerText() {
    return this.text();
  }

  get innerHTML() {
    return read(this, "innerHTML");
  }

  get outerHTML() {
    return read(this, "outerHTML");
  }

  /** @param {string} selector @param {object} [fields] @returns {any[]} */
  extract(selector, fields) {
    const rows = callOnDocument(this._tree, "document_extract", {
      element: this._selected[0],
      selector: requireSelector(selector),
      fields,
    });
    return !fields && rows.some(isReordered) ? inTableOrder(rows, this.extract(selector, HEADINGS)) : rows;
  }

  /** @param {{main?: boolean}} [options] @returns {string} */
  text(options) {
    return read(this, "text", { main: Boolean(options?.main) });
  }

  /** @param {{main?: boolean}} [options] @returns {string} */
  markdown(options) {
    return read(this, "markdown", { main: Boolean(options?.main) });
  }

  toJSON() {
    return this.outerHTML;
  }
}

export class Document extends ParentNode {
  /** @param {Tree} tree */
  constructor(tree) {
    super(tree, [0, "", null, ""]);
    this.URL = tree.url;
  }

  metadata() {
    return read(this, "metadata");
  }

  get title() {
    return this.metadata().title;
  }

  get documentElement() {
    return this.querySelector("*");
  }

  /** @returns {Element[]} */
  get children() {
    return this.documentElement ? [this.documentElement] : [];
  }

  get head() {
    return this.querySelector("head");
  }

  get body() {
    return this.querySelector("body");
  }

  /** @param {string} id */
  getElementById(id) {
    const escaped = `${id}`.replace(/["\\\n\r\f]/g, (sign) => `\\${sign.charCodeAt(0).toString(16)} `);
    return this.querySelector(`[id="${escaped}"]`);
  }
}

export class Element extends ParentNode {
  /** @returns {string} */
  get textContent() {
    return this._selected[2] ?? read(this, "textContent");
  }

  get localName() {
    return this._selected[1];
  }

  get tagName() {
    return this._tree.keepsCase ? this.localName : this.localName.toUpperCase();
  }

  get nodeName() {
    return this.tagName;
  }

  /** @param {string} name @returns {string | null} */
  getAttribute(name) {
    const all = /** @type {string[]} */ (this._selected);
    for (let i = FIRST_ATTRIBUTE; i < all.length; i += 2) if (all[i] === name) return all[i + 1];
    return name === name.toLowerCase() ? null : this.getAttribute(name.toLowerCase());
  }

  /** @param {string} name */
  hasAttribute(name) {
    return this.getAttribute(name) !== null;
  }

  getAttributeNames() {
    return /** @type {string[]} */ (this._selected.filter((_, i) => i >= FIRST_ATTRIBUTE && i % 2 === 0));
  }

  get id() {
    return this.getAttribute("id") ?? "";
  }

  get className() {
    return this.getAttribute("class") ?? "";
  }

  get classList() {
    const names = this.className.split(/\s+/).filter(Boolean);
    return Object.defineProperty(names, "contains", { value: names.includes });
  }

  get dataset() {
    const names = this.getAttributeNames().filter((name) => name.startsWith("data-"));
    const camelCase = (/** @type {string} */ name) => name.replace(/-([a-z])/g, (_, letter) => letter.toUpperCase());
    return Object.fromEntries(names.map((name) => [camelCase(name.slice("data-".length)), this.getAttribute(name)]));
  }

  get href() {
    const selected = this._selected;
    return selected[FIRST_ATTRIBUTE] === "href" || this.hasAttribute("href") ? selected[3] : "";
  }

  get src() {
    return this.hasAttribute("href") ? (this.extract("", { src: "@src" })[0].src ?? "") : this._selected[3];
  }

  /** @returns {string | undefined} */
  get value() {
    const given = this.getAttribute("value");
    switch (this.localName) {
      case "select":
        return this.querySelector("option:checked")?.value ?? "";
      case "option":
        return given ?? this.textContent.replace(/[ \t\n\f\r]+/g, " ").trim();
      case "textarea":
        return this.textContent;
      case "input":
        return given ?? (/^(checkbox|radio)$/i.test(this.getAttribute("type") ?? "") ? "on" : "");
    }
    return given ?? undefined;
  }

  get checked() {
    return this.localName === "input" && this.hasAttribute("checked");
  }

  /** @returns {boolean} */
  get selected() {
    return this.matches("option:checked");
  }

  get disabled() {
    return this.hasAttribute("disabled");
  }

  /** @param {string} css */
  closest(css) {
    const found = select(this, css, "closest");
    return found ? elementOf(this._tree, found) : null;
  }

  /** @param {string} css */
  matches(css) {
    return select(this, css, "closest")[0] === this._selected[0];
  }

  get parentElement() {
    return this.querySelector("xpath=parent::*");
  }

  get nextElementSibling() {
    return this.querySelector("xpath=following-sibling::*[1]");
  }

  get previousElementSibling() {
    return this.querySelector("xpath=preceding-sibling::*[1]");
  }
}

const { prototype } = Element;

for (const name of ["alt", "content", "name", "title"]) {
  Object.defineProperty(prototype, name, {
    get() {
      return this.getAttribute(name) ?? "";
    },
  });
}
