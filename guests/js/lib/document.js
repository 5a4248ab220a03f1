// Documents stay on the host. These classes hold a document's id and an element's number.

import { callSync } from "../core.js";
import { HEADINGS, inTableOrder, isReordered } from "./order.js";

/**
 * What the elements of one document share.
 * @typedef {object} Tree
 * @property {number} id
 * @property {string} url
 * @property {() => number} [parse] sends the source again, once the host has had to drop it
 * @property {Map<number, Element>} [elements] so that one element is one object
 */
/** @typedef {[number: number, tag: string, text: string | null, link: string, ...attributes: string[]]} Selected */
/**
 * The elements that one search found. Scripts ask each of them the same in turn, so the host answers for several at once.
 * @typedef {object} Batch
 * @property {Selected[]} members
 * @property {Record<string, {calls: number, first: number, answers: Selected[][]}>} [asked] by kind of search and selector
 */

const FIRST_ATTRIBUTE = 4;
const MOST_AHEAD = 128;

/**
 * @param {Tree} tree
 * @param {string} name
 * @param {Record<string, unknown>} args
 */
function ask(tree, name, args) {
  args.document = tree.id;
  try {
    return callSync(name, args);
  } catch (/** @type {any} */ error) {
    if (error.code !== "stale_ref" || !tree.parse) throw error;
    args.document = tree.id = tree.parse();
    return callSync(name, args);
  }
}

/** @param {unknown} selector */
function checked(selector) {
  if (typeof selector === "string") return selector;
  throw new TypeError(`a selector is a string, got ${selector === null ? "null" : typeof selector}`);
}

/** @type {(node: ParentNode, property: string, more?: object) => any} */
let read;
/** @type {(node: ParentNode, selector: string, kind: "first" | "all" | "closest") => Element[]} */
let select;

/** What a document and an element can both do. */
class ParentNode {
  #tree;
  #batch;
  #place;

  static {
    read = (node, property, more) => ask(node.#tree, "document_read", { element: node.#number(), property, ...more });
    select = (node, selector, kind) => {
      const tree = node.#tree;
      const known = (tree.elements ??= new Map());
      const members = node.#search(selector, kind);
      const batch = { members };
      const elements = [];
      for (let place = 0; place < members.length; place++) {
        let element = known.get(members[place][0]);
        if (element) {
          if (members.length > 1) [element.#batch, element.#place] = [batch, place];
        } else known.set(members[place][0], (element = new Element(tree, batch, place)));
        elements[place] = element;
      }
      return elements;
    };
  }

  /** @param {Tree} tree @param {Batch} batch @param {number} place */
  constructor(tree, batch, place) {
    this.#tree = tree;
    this.#batch = batch;
    this.#place = place;
  }

  #number() {
    return this.#batch.members[this.#place][0];
  }

  /** @param {string} selector @param {string} kind @returns {Selected[]} */
  #search(selector, kind) {
    const batch = this.#batch;
    const place = this.#place;
    const asked = ((batch.asked ??= {})[kind + checked(selector)] ??= { calls: 0, first: 0, answers: [] });
    const answer = asked.answers[place - asked.first];
    if (answer) return answer;
    // Only a search that is repeated looks ahead.
    const ahead = batch.members.slice(place + 1, place + 1 + Math.min(asked.calls++ * 32, MOST_AHEAD));
    asked.answers = ask(this.#tree, "document_select", {
      element: this.#number(),
      selector,
      limit: kind === "all" ? 0 : 1,
      closest: kind === "closest",
      ahead: ahead.map((member) => member[0]),
    });
    asked.first = place;
    return asked.answers[0];
  }

  /** @param {string} selector @returns {Element | null} */
  querySelector(selector) {
    return select(this, selector, "first")[0] ?? null;
  }

  /** @param {string} selector */
  querySelectorAll(selector) {
    return select(this, selector, "all");
  }

  /** @returns {Element[]} */
  get children() {
    return select(this, ":scope > *", "all");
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
    const rows = ask(this.#tree, "document_extract", { element: this.#number(), selector: checked(selector), fields });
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
    super(tree, { members: [[0, "", null, ""]] }, 0);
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
    return select(this, "*", "first");
  }

  get head() {
    return this.querySelector("head");
  }

  get body() {
    return this.querySelector("body");
  }

  /** @param {string} id */
  getElementById(id) {
    return this.querySelector(`[id=${JSON.stringify(`${id}`)}]`);
  }
}

export class Element extends ParentNode {
  #selected;

  /** @param {Tree} tree @param {Batch} batch @param {number} place */
  constructor(tree, batch, place) {
    super(tree, batch, place);
    this.#selected = batch.members[place];
  }

  /** @returns {string} */
  get textContent() {
    return this.#selected[2] ?? read(this, "textContent");
  }

  get localName() {
    return this.#selected[1];
  }

  get tagName() {
    return this.localName.toUpperCase();
  }

  /** @param {string} name @returns {string | null} */
  getAttribute(name) {
    const all = /** @type {string[]} */ (this.#selected);
    for (let i = FIRST_ATTRIBUTE; i < all.length; i += 2) if (all[i] === name) return all[i + 1];
    return name === name.toLowerCase() ? null : this.getAttribute(name.toLowerCase());
  }

  /** @param {string} name */
  hasAttribute(name) {
    return this.getAttribute(name) !== null;
  }

  getAttributeNames() {
    return /** @type {string[]} */ (this.#selected.filter((_, i) => i >= FIRST_ATTRIBUTE && i % 2 === 0));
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
    return this.hasAttribute("href") ? this.#selected[3] : "";
  }

  get src() {
    return this.hasAttribute("href") ? (this.extract("", { src: "@src" })[0].src ?? "") : this.#selected[3];
  }

  /** @param {string} css */
  closest(css) {
    return select(this, css, "closest")[0] ?? null;
  }

  /** @param {string} css */
  matches(css) {
    return this.closest(css) === this;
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
