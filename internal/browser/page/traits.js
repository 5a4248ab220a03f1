// An element's properties, as internal/locator compares them.

import { kindOf } from "./address.js";
import { isVisible, NOT_CONTENT, nameOf, parentOf, roleOf, selectAll, takesSecret, tidy } from "./shared.js";

export const FIELD = "input:not([type=button], [type=submit], [type=reset], [type=image]), select, textarea";
export const TEST_IDS = ["data-testid", "data-test", "data-cy", "data-qa"];
const ROW = "li, tr, article, [role=row], [role=listitem]";
const LONGEST_TEXT = 120;
const LONGEST_ROW = 400;

/** Whether a text is the page's own, and neither code nor something typed. @param {Node} text */
export function isWritten(text) {
  const parent = text.parentElement;
  return !!parent && !NOT_CONTENT.has(parent.localName) && parent.localName !== "textarea" && !parent.isContentEditable;
}

/** The pieces of text in an element, until they come to a length. @param {Element} element @param {number} most */
export function textsIn(element, most) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  for (let length = 0, node = walker.nextNode(); node && length < most; node = walker.nextNode()) {
    const text = isWritten(node) ? tidy(node.nodeValue?.slice(0, 4 * most)) : "";
    if (text) texts.push(text);
    length += text.length;
  }
  return texts;
}

/** @param {Element} element */
export function textOf(element) {
  const shown = () => (element.matches(FIELD) || takesSecret(element) ? [] : textsIn(element, LONGEST_TEXT));
  return (nameOf(element) || shown().join(" ")).slice(0, LONGEST_TEXT);
}

/** The few texts on each side. @param {Element} element */
function nearbyOf(element) {
  const walker = document.createTreeWalker(element.getRootNode(), NodeFilter.SHOW_TEXT);
  return /** @type {const} */ (["previousNode", "nextNode"])
    .flatMap((step) => {
      const texts = [];
      walker.currentNode = element;
      for (let left = 60, node = walker[step](); node && left-- > 0 && texts.length < 3; node = walker[step]()) {
        if (node.nodeValue?.trim() && isWritten(node) && !element.contains(node))
          texts.push(tidy(node.nodeValue.slice(0, 200)).slice(0, 40));
      }
      return texts;
    })
    .join(" ");
}

/** Counts from 1, among the siblings with its tag. @param {Element} element @param {Map<Element, number>} known */
function placeOf(element, known) {
  let place = 1;
  for (let other = element.previousElementSibling; other; other = other.previousElementSibling) {
    if (other.localName !== element.localName) continue;
    place += known.get(other) ?? 1;
    if (known.has(other)) break;
  }
  known.set(element, place);
  return place;
}

/**
 * The list item, table row or card that the element belongs to: the nearest that says more than the element does.
 * @param {Element} element
 */
export function rowAround(element) {
  const [own, tag] = [element.textContent?.trim(), CSS.escape(element.localName)];
  let bare;
  for (let up = 0, at = /** @type {Element | null} */ (element); at && up < 7; up++, at = parentOf(at)) {
    if (at.matches("body, html")) break;
    if (at.matches("td, th")) continue;
    const kind = kindOf(at);
    /** @param {Element | null} other */
    const alike = (other) => other?.matches(kind) && (up === 0 || other.querySelector(tag));
    if (!at.matches(ROW) && !alike(at.previousElementSibling) && !alike(at.nextElementSibling)) continue;
    if (at.textContent?.trim() !== own) return at;
    bare ??= at;
  }
  return bare;
}

/** Counts from 1, through any wrapper that holds only this row. @param {Element} row */
function placeInList(row) {
  const wrapper = row.parentElement;
  const item = wrapper?.childElementCount === 1 && !wrapper.matches("ul, ol, tbody") ? wrapper : row;
  return Array.prototype.indexOf.call(item.parentElement?.children ?? [item], item) + 1;
}

/** @param {Element | undefined} row */
export const textOfRow = (row) => (row ? textsIn(row, LONGEST_ROW).join(" ").slice(0, LONGEST_ROW) : "");

/** @param {Element} element @param {Map<Element, number>} places */
export function traitsOf(element, places = new Map()) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const row = rowAround(element);
  let path = "";
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at))
    path = `/${at.localName}[${placeOf(at, places)}]${path}`;
  /** @param {string} name */
  const attribute = (name) => element.getAttribute(name)?.slice(0, LONGEST_TEXT);
  return {
    tag: element.localName,
    role: roleOf(element),
    text: textOf(element),
    id: attribute("id"),
    test_id: TEST_IDS.map(attribute).find(Boolean),
    name: attribute("name"),
    href: element instanceof HTMLAnchorElement ? element.href.slice(0, 500) : undefined,
    classes: [...element.classList].slice(0, 12).map((name) => name.slice(0, 60)),
    nearby: nearbyOf(element),
    path,
    box: {
      x: Math.round(x + scrollX),
      y: Math.round(y + scrollY),
      width: Math.round(width),
      height: Math.round(height),
    },
    row: textOfRow(row),
    place: row && placeInList(row),
  };
}

/**
 * The visible elements of a role whose names may hold the longest word of a name. Naming every element would be slow.
 * @param {string} role
 * @param {string} name
 */
export function kinOf(role, name) {
  const word = name.split(/[^\p{L}\p{N}]+/u).reduce((a, b) => (b.length > a.length ? b : a));
  const holds = new RegExp(word, "i");
  const tags = { link: "a, area", button: "button, input, summary", heading: "h1, h2, h3, h4, h5, h6" }[role];
  const fields = /box$|^(radio|slider|spinbutton)$/.test(role) ? "input, select, textarea, [contenteditable]" : "*";
  const NAMED_OTHERWISE = "[aria-label], [aria-labelledby], [title], [alt], input, select, textarea, slot";
  return selectAll(`${tags ?? fields}, [role]`).filter(
    (other) =>
      (!tags ||
        holds.test(other.textContent ?? "") ||
        other.matches(NAMED_OTHERWISE) ||
        other.shadowRoot ||
        (other.firstElementChild && other.querySelector(NAMED_OTHERWISE))) &&
      roleOf(other) === role &&
      isVisible(other),
  );
}
