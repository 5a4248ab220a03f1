// Documents stay on the host. These classes hold a document's id and an element's number.

import { callSync } from "../core.js";

/**
 * What the elements of one document share.
 * @typedef {object} Tree
 * @property {number} id
 * @property {string} url
 * @property {() => number} [parse] sends the source again, once the host has had to drop it
 * @property {Map<number, Element>} [elements] so that one element is one object
 */
/** @typedef {{number: number, tag: string, attributes: Record<string, string>, text?: string}} Selected */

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
/** @type {(node: ParentNode, selector: string, limit: number, closest?: boolean) => Element[]} */
let select;

/** What a document and an element can both do. */
class ParentNode {
  #tree;
  #number;

  static {
    read = (node, property, more) => ask(node.#tree, "document_read", { element: node.#number, property, ...more });
    select = (node, selector, limit, closest) => {
      const tree = node.#tree;
      const known = (tree.elements ??= new Map());
      const found = ask(tree, "document_select", {
        element: node.#number,
        selector: checked(selector),
        limit,
        closest,
      });
      return found.map((/** @type {Selected} */ selected) => {
        if (!known.has(selected.number)) known.set(selected.number, new Element(tree, selected));
        return known.get(selected.number);
      });
    };
  }

  /** @param {Tree} tree @param {number} number */
  constructor(tree, number) {
    this.#tree = tree;
    this.#number = number;
  }

  /** @param {string} selector @returns {Element | null} */
  querySelector(selector) {
    return select(this, selector, 1)[0] ?? null;
  }

  /** @param {string} selector */
  querySelectorAll(selector) {
    return select(this, selector, 0);
  }

  /** @returns {Element[]} */
  get children() {
    return select(this, ":scope > *", 0);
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

  /** @param {string} selector @param {object} [fields] */
  extract(selector, fields) {
    return ask(this.#tree, "document_extract", { element: this.#number, selector: checked(selector), fields });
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
    super(tree, 0);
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
    return select(this, "*", 1);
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

  /** @param {Tree} tree @param {Selected} selected */
  constructor(tree, selected) {
    super(tree, selected.number);
    this.#selected = selected;
  }

  /** @returns {string} */
  get textContent() {
    return this.#selected.text ?? read(this, "textContent");
  }

  get localName() {
    return this.#selected.tag;
  }

  get tagName() {
    return this.#selected.tag.toUpperCase();
  }

  /** @param {string} name */
  getAttribute(name) {
    const { attributes } = this.#selected;
    if (Object.hasOwn(attributes, name)) return attributes[name];
    const lower = name.toLowerCase();
    return Object.hasOwn(attributes, lower) ? attributes[lower] : null;
  }

  /** @param {string} name */
  hasAttribute(name) {
    return this.getAttribute(name) !== null;
  }

  getAttributeNames() {
    return Object.keys(this.#selected.attributes);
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
    const data = Object.entries(this.#selected.attributes).filter(([name]) => name.startsWith("data-"));
    const camelCase = (/** @type {string} */ name) => name.replace(/-([a-z])/g, (_, letter) => letter.toUpperCase());
    return Object.fromEntries(data.map(([name, value]) => [camelCase(name.slice("data-".length)), value]));
  }

  get href() {
    return this.#link("href");
  }

  get src() {
    return this.#link("src");
  }

  /** @param {string} attribute @returns {string} */
  #link(attribute) {
    const link = this.getAttribute(attribute);
    return link === null ? "" : read(this, "link", { link });
  }

  /** @param {string} css */
  closest(css) {
    return select(this, css, 1, true)[0] ?? null;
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
