// Where an element stands among others like it, and the page in a form in which the host can look for its list.

import { markupOf, parentOf, resolveSteps, selectAll } from "./shared.js";

/** @typedef {import("./resolve.js").Target} Target */

/** A page with more is not searched for a list. */
const MAX_ELEMENTS = 30_000;
const MAX_PEERS = 200;

/**
 * The elements of the last markup, by their numbers.
 * @type {WeakRef<Element>[]}
 */
let numbered = [];

/**
 * The nearest ancestor that is no bare wrapper: a div or span with no class or id, and one child.
 * @param {Element} element
 * @returns {Element | null}
 */
function holderOf(element) {
  const parent = element.parentElement;
  const isAlone = !element.previousElementSibling && !element.nextElementSibling;
  return isAlone && parent?.matches(":is(div, span):not([class], [id])") ? holderOf(parent) : parent;
}

/**
 * @param {Element | null} one
 * @param {Element | null} other
 * @returns {boolean}
 */
const haveSamePath = (one, other) =>
  one === other || (!!one && one.localName === other?.localName && haveSamePath(holderOf(one), holderOf(other)));

/**
 * A checksum of where some links lead, in any order. It is 0 if they lead nowhere.
 * @param {Element[]} links
 */
function checksumOf(links) {
  let sum = 0;
  for (const link of links) {
    let hash = 0;
    for (const letter of link.getAttribute("href")?.slice(0, 200) ?? "") {
      hash = Math.imul(hash ^ letter.charCodeAt(0), 0x01000193);
    }
    sum = (sum + hash) | 0;
  }
  return sum;
}

/**
 * The element's position from 1 among those that the same tags lead to and that share a class with it, their count,
 * and for a few links their checksum.
 * @param {Element} element
 * @param {Map<string, Element[]>} [known] what earlier calls have found, if the page has not run since
 */
export function rankOf(element, known = new Map()) {
  const classes = [...element.classList].slice(0, 12).map((name) => `.${CSS.escape(name)}`);
  const kind = classes.length > 0 ? `:is(${classes})` : `:not([class]:not([class=""]))`;
  const selector = CSS.escape(element.localName) + kind;
  const ofKind = known.get(selector) ?? selectAll(selector);
  known.set(selector, ofKind);
  const alike = ofKind.filter((other) => haveSamePath(element, other));
  const peers = element.localName === "a" && alike.length <= MAX_PEERS ? checksumOf(alike) : 0;
  return { rank: alike.indexOf(element) + 1, of: Math.max(alike.length, 1), peers };
}

/** The page's markup with a number on each element, and `hidden` on those that are not displayed. */
export function numberedPage() {
  /** @type {Map<Element, number>} */
  const numbers = new Map();
  numbered = [];
  /** @param {Element} element */
  const mark = (element) => {
    numbers.set(element, numbered.push(new WeakRef(element)));
    const isHidden = !element.checkVisibility() && getComputedStyle(element).display === "none";
    return `glovebox-n="${numbered.length}"${isHidden ? " hidden" : ""}`;
  };
  const isSmall = document.getElementsByTagName("*").length <= MAX_ELEMENTS;
  return { markup: isSmall ? markupOf(document.documentElement, { mark }).html : "", numbers };
}

/** @param {number} number */
export const numberedElement = (number) => numbered[number - 1]?.deref();

/**
 * What the start of a target finds, and the nearest of those that holds the element.
 * @param {Element} element
 * @param {Target} start
 */
function matchesAround(element, start) {
  try {
    const items = resolveSteps(start.steps, document);
    let own = /** @type {Element | null} */ (element);
    while (own && !items.includes(own)) own = parentOf(own);
    return { items, own };
  } catch {
    return { items: [], own: null }; // the start of a selector need not be one
  }
}

/**
 * Whether the start of a target still finds one block, and the element is not in it.
 * @param {Element} element
 * @param {Target[] | null} blocks
 */
export const isOutside = (element, blocks) =>
  !!blocks?.map((block) => matchesAround(element, block)).some(({ items, own }) => items.length === 1 && !own);

/**
 * The displayed items that an index picks from. They are none unless the element is in one of them.
 * @param {Element} element
 * @param {Target} among
 */
function itemsOf(element, among) {
  const { items, own } = matchesAround(element, among);
  const isRow = (/** @type {Element} */ item) => !item.matches("thead > tr, tr:not(:has(> td))");
  return own && items.length > 1 ? items.filter((item) => item.checkVisibility() && isRow(item)) : [];
}

/**
 * What the host needs to tell whether a target means a place or a record in a list.
 * @param {Element} element
 * @param {{ among: Target[], row?: Target, markup?: boolean }} asked
 */
export function listingOf(element, { among, row, markup: withMarkup }) {
  const lists = among.map((target) => itemsOf(element, target));
  const counts = lists.map((items) => items.length);
  const named = withMarkup && row && matchesAround(element, row).own;
  const isRecord = named && rankOf(named).of > 1;
  if (!withMarkup || (!isRecord && counts.every((count) => count < 2))) return { counts };
  const { markup, numbers } = numberedPage();
  const items = lists.map((list) => list.map((item) => numbers.get(item) ?? 0));
  return { counts, markup, items, element: numbers.get(element), row: isRecord ? numbers.get(named) : 0 };
}
