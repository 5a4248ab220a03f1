// An element's properties, as internal/locator compares them.

import { kindOf, placeOf } from "./address.js";
import { isSecretField, labelOf, nameOf, normaliseSpace, NOT_CONTENT, parentOf, roleOf } from "./shared.js";

export const FIELD = "input:not([type=button], [type=submit], [type=reset], [type=image]), select, textarea";
export const TEST_IDS = ["data-testid", "data-test", "data-cy", "data-qa"];
const ROW = "li, tr, article, [role=row], [role=listitem]";
const DIALOG = "dialog, [role=dialog], [role=alertdialog]";
const GROUP = `${DIALOG}, fieldset, [role=group], [role=radiogroup]`;
const HEADING = "legend, h1, h2, h3, h4, h5, h6, [role=heading]";
const CONTROL = "a, button, label, select, [role=button]";
/** Labels that mean nothing without their question. */
const ANSWER = /^(ok|okay|yes|no|confirm|accept|agree|allow|approve|decline|reject|submit|send|continue)$/i;
const MAX_TEXT_LENGTH = 120;
const MAX_ROW_LENGTH = 400;

/**
 * Whether a text is the page's own, and neither code nor something typed.
 * @param {Node} text
 */
export function isStaticText(text) {
  const parent = text.parentElement;
  return !!parent && !NOT_CONTENT.has(parent.localName) && parent.localName !== "textarea" && !parent.isContentEditable;
}

/**
 * The pieces of text in an element, up to about a total length.
 * @param {Element} element
 * @param {number} limit
 */
export function textsIn(element, limit) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  for (let length = 0, node = walker.nextNode(); node && length < limit; node = walker.nextNode()) {
    const text = isStaticText(node) ? normaliseSpace(node.nodeValue?.slice(0, 4 * limit)) : "";
    if (text) texts.push(text);
    length += text.length;
  }
  return texts;
}

/** @param {Element} element */
export function textOf(element) {
  const shown = () => (element.matches(FIELD) || isSecretField(element) ? [] : textsIn(element, MAX_TEXT_LENGTH));
  return (nameOf(element) || shown().join(" ")).slice(0, MAX_TEXT_LENGTH);
}

/**
 * The few texts on each side.
 * @param {Element} element
 */
function nearbyOf(element) {
  const walker = document.createTreeWalker(element.getRootNode(), NodeFilter.SHOW_TEXT);
  return /** @type {const} */ (["previousNode", "nextNode"])
    .flatMap((step) => {
      const texts = [];
      walker.currentNode = element;
      for (let left = 60, node = walker[step](); node && left-- > 0 && texts.length < 3; node = walker[step]()) {
        if (node.nodeValue?.trim() && isStaticText(node) && !element.contains(node)) {
          texts.push(normaliseSpace(node.nodeValue.slice(0, 200)).slice(0, 40));
        }
      }
      return texts;
    })
    .join(" ");
}

/**
 * The last text before an element that is no control's.
 * @param {Element} element
 */
function textBefore(element) {
  const walker = document.createTreeWalker(element.getRootNode(), NodeFilter.SHOW_TEXT);
  walker.currentNode = element;
  for (let left = 60, node = walker.previousNode(); node && left-- > 0; node = walker.previousNode()) {
    if (node.nodeValue?.trim() && isStaticText(node) && !node.parentElement?.closest(CONTROL)) return node.nodeValue;
  }
  return "";
}

/**
 * A dialog's first heading, or the one that opens a group of fields. One further in belongs to a widget.
 * @param {Element} group
 */
function headingOf(group) {
  if (group.matches(DIALOG)) return group.querySelector(HEADING);
  const first = group.querySelector(`${HEADING}, ${GROUP}, :is(${FIELD}):not([type=hidden])`);
  return first?.matches(HEADING) ? first : group.querySelector(":scope > legend");
}

/**
 * The title of an element's dialog or group of fields, or else the question that it answers.
 * @param {Element} element
 * @param {string} text
 */
function subjectOf(element, text) {
  const group = element.parentElement?.closest(GROUP);
  const heading = group && headingOf(group);
  const title = group && (labelOf(group) || (heading && !heading.contains(element) && textOf(heading)));
  return normaliseSpace((title || (ANSWER.test(text) ? textBefore(element) : "")).slice(0, MAX_ROW_LENGTH));
}

/**
 * What a control with no name shows in place of one.
 * @param {Element} element
 */
function iconOf(element) {
  const names = ["href", "xlink:href", "d", "src", "class"];
  // Many icons start with the same blank path. An address's query often holds a token.
  const parts = [...element.querySelectorAll("use, path, img, i")].slice(0, 4).map((part) => {
    const shown = names.map((name) => part.getAttribute(name)).find(Boolean) ?? "";
    return shown.replace(/\?[^#]*/, "").slice(-MAX_TEXT_LENGTH);
  });
  return parts.join(" ").trim() || undefined;
}

/**
 * Whether an element does nothing but hold one other.
 * @param {Element | null} element
 */
const isWrapper = (element) =>
  !!element?.matches("div, span") &&
  !!element.firstElementChild &&
  element.firstElementChild === element.lastElementChild;

/**
 * The element with any wrappers around it.
 * @param {Element} element
 * @returns {Element}
 */
const wrapped = (element) =>
  element.parentElement && isWrapper(element.parentElement) ? wrapped(element.parentElement) : element;

/**
 * @param {Element | null} element
 * @param {string} kind
 * @returns {boolean}
 */
const isOrWraps = (element, kind) =>
  !!element && (element.matches(kind) || (isWrapper(element) && isOrWraps(element.firstElementChild, kind)));

/**
 * Cards with classes of their own, such as plans, are recognised by the button that each repeats.
 * @param {Element | null} other
 * @param {Element} element
 */
function repeatsControl(other, element) {
  const text = element.matches("a, button") && element.textContent?.trim();
  if (!other || !text) return false;
  const [copy, ...more] = [...other.querySelectorAll(element.localName)]
    .slice(0, 4)
    .filter((it) => it.textContent?.trim() === text);
  // The same link in a second menu is no card's.
  return (
    !!copy &&
    more.length === 0 &&
    (element.matches("button") || copy.getAttribute("href") !== element.getAttribute("href"))
  );
}

/**
 * The list items, table rows and cards around an element, the nearest first.
 * @param {Element} element
 */
function* rowsAround(element) {
  const tag = CSS.escape(element.localName);
  for (let up = 0, at = /** @type {Element | null} */ (element); at && up < 7; at = parentOf(at)) {
    if (at.matches("body, html")) break;
    if (!isWrapper(at)) up++;
    if (at.matches("td, th") || (at.matches("span") && isWrapper(at))) continue;
    const kind = kindOf(at);
    const item = wrapped(at);
    /** @param {Element | null} other */
    const alike = (other) =>
      isOrWraps(other, kind)
        ? at === element || other?.querySelector(tag)
        : at !== element && repeatsControl(other, element);
    if (at.matches(ROW) || alike(item.previousElementSibling) || alike(item.nextElementSibling)) yield at;
  }
}

/**
 * The nearest row that says more than the element does, or else the nearest.
 * @param {Element} element
 */
export function rowAround(element) {
  const own = element.textContent?.trim();
  let bare;
  for (const row of rowsAround(element)) {
    if (row.textContent?.trim() !== own) return row;
    bare ??= row;
  }
  return bare;
}

/** @param {Element} element */
export const nearestRow = (element) => rowsAround(element).next().value;

/**
 * The position of the element's nearest row, from 1. Paragraphs are no list.
 * @param {Element} element
 */
export function placeInList(element) {
  const row = nearestRow(element);
  if (!row || (row !== element ? row : row.parentElement)?.matches("p")) return 0;
  let place = 0;
  for (let at = /** @type {Element | null} */ (wrapped(row)); at; at = at.previousElementSibling) place++;
  return place;
}

/** @param {Element | undefined} row */
export const textOfRow = (row) => (row ? textsIn(row, MAX_ROW_LENGTH).join(" ").slice(0, MAX_ROW_LENGTH) : "");

/** @param {Element} element */
export const classesOf = (element) => [...element.classList].slice(0, 12).map((name) => name.slice(0, 60));

/**
 * Where a link leads, or what a frame shows.
 * @param {Element} element
 */
function linkOf(element) {
  if (element instanceof HTMLIFrameElement) return element.src.split(/[?#]/)[0];
  return element instanceof HTMLAnchorElement ? element.href : undefined;
}

/** @param {Element} element */
export function traitsOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const row = rowAround(element);
  let path = "";
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) {
    path = `/${at.localName}[${placeOf(at)}]${path}`;
  }
  /** @param {string} name */
  const attribute = (name) => element.getAttribute(name)?.slice(0, MAX_TEXT_LENGTH);
  const text = textOf(element);
  return {
    tag: element.localName,
    role: roleOf(element),
    text,
    subject: subjectOf(element, text),
    icon: text ? undefined : iconOf(element),
    id: attribute("id"),
    test_id: TEST_IDS.map(attribute).find(Boolean),
    name: attribute("name"),
    href: linkOf(element)?.slice(0, 500),
    classes: classesOf(element),
    nearby: nearbyOf(element),
    path,
    box: {
      x: Math.round(x + scrollX),
      y: Math.round(y + scrollY),
      width: Math.round(width),
      height: Math.round(height),
    },
    row: textOfRow(row),
  };
}
