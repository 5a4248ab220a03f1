// An element and its surroundings, for a person's pick and for a trace.

import { kindOf, selectorFor, stableClasses, stepFor, xpathFor } from "./address.js";
import { NOT_CONTENT } from "./name.js";
import { fieldValue, isProtected, protectedFieldProblem } from "./protect.js";
import { describe, pinnedRefFor } from "./refs.js";
import { levelOf, wayTo } from "./steps.js";
import { eachChild, normaliseSpace, parentOf } from "./tree.js";

const MAX_NEIGHBOURS = 24;
const MAX_PEERS = 8;
const MAX_FIELDS = 12;
const MAX_MARKS = 40;
const MAX_SIBLINGS = 500;
const MAX_TEXT_LENGTH = 2000;
const INLINE = "span, b, i, em, strong, sup, sub, small, mark, a, bdi, abbr";

/**
 * Adds the texts at and below a node to a list, until that is full.
 * @param {Node} node
 * @param {string[]} texts
 * @param {number} limit
 * @param {boolean} spacesToo
 */
function collectTexts(node, texts, limit, spacesToo = false) {
  if (texts.length >= limit) return texts;
  if (node instanceof Text && (spacesToo || normaliseSpace(node.data))) texts.push(node.data);
  if (node instanceof Element && !NOT_CONTENT.has(node.localName) && !isProtected(node)) {
    eachChild(node, (child) => collectTexts(child, texts, limit, spacesToo));
  }
  return texts;
}

/** @param {Element} element */
function textOf(element) {
  if (isProtected(element)) return "";
  if (element.matches("input, textarea")) return fieldValue(element);
  // Inline parts, such as a price's raised cents, stay joined; blocks are separated.
  const parts = [...element.querySelectorAll("*")];
  const inline = !element.shadowRoot && parts.length < 20 && parts.every((part) => part.matches(INLINE));
  return normaliseSpace(collectTexts(element, [], 100, inline).join(inline ? "" : " "));
}

/**
 * The attribute to trace in place of the text: "5h" says less than the time beside it.
 * @param {Element} element
 */
function attributeOf(element) {
  const names = textOf(element) ? ["datetime"] : ["src", "href", "content", "title"];
  return names.find((name) => element.getAttribute(name));
}

/** @param {Element} element */
export function tracedValueOf(element) {
  const attribute = attributeOf(element);
  return attribute ? element.getAttribute(attribute) : textOf(element);
}

/**
 * The nearest texts first, each with how many ancestors up it was met.
 * @param {Element} element
 */
function neighboursOf(element) {
  /** @type {{ text: string, distance: number }[]} */
  const neighbours = [];
  let distance = 0;
  for (let at = /** @type {Element | null} */ (element); at && at !== document.body; at = parentOf(at)) {
    /** @type {string[]} */
    const texts = [];
    const room = MAX_NEIGHBOURS - neighbours.length;
    // Other rows belong to other records, so the search stops at the list.
    if (neighbours.length > 0 && similarRows(at, element).length > 0 && at !== element && !isCell(at)) break;
    let before = at.previousSibling;
    let after = at.nextSibling;
    while ((before || after) && texts.length < room) {
      for (const node of [before, after]) {
        if (node) collectTexts(node, texts, room);
      }
      before = before?.previousSibling ?? null;
      after = after?.nextSibling ?? null;
    }
    for (const text of texts) neighbours.push({ text: normaliseSpace(text), distance });
    if (texts.length > 0) distance++;
  }
  return neighbours.filter(({ text }) => text.length <= MAX_TEXT_LENGTH);
}

/** @param {Element} element */
const isCell = (element) => element.matches("td, th, dt, dd, [role=cell], [role=gridcell]");

/**
 * The siblings of a row that are built like it.
 * @param {Element} row
 * @param {Element} element
 */
function similarRows(row, element) {
  const kind = kindOf(row);
  const similar = [...(row.parentNode?.children ?? [])].filter((other) => other !== row && other.matches(kind));
  if (similar.length === 0 || row === element) return similar;
  const field = selectorFor(element, row);
  return similar.filter((other) => other.querySelector(field));
}

/**
 * Whether an element and its like siblings are parts of a record, as an owner and a name are: each row around them has as many.
 * @param {Element} element
 * @param {number} count
 */
function isPartOfRow(element, count) {
  if (!element.matches(INLINE)) return false;
  const kind = kindOf(element);
  for (let row = element.parentElement; row && row !== document.body; row = row.parentElement) {
    const others = isCell(row) ? [] : similarRows(row, element);
    if (others.length === 0) continue;
    const field = selectorFor(element, row);
    return others.every((other) => {
      const siblings = other.querySelector(field)?.parentElement?.children ?? [];
      return [...siblings].filter((sibling) => sibling.matches(kind)).length === count;
    });
  }
  return false;
}

/**
 * Whether an element shows a value of its own. A box or a button does not show its value, and an option may not be chosen.
 * @param {Element} element
 */
const isField = (element) =>
  element.childElementCount === 0 &&
  !element.matches("option, [type=checkbox], [type=radio], input[type=submit], input[type=button]") &&
  element.checkVisibility() &&
  textOf(element) !== "";

/**
 * The list that the element is in, if it is one of many.
 * @param {Element} element
 */
export function listOf(element) {
  for (let row = element; row.parentElement && row !== document.body; row = row.parentElement) {
    const similar = isCell(row) ? [] : similarRows(row, element);
    const plain = row === element && !row.matches("li, option, a, [class]");
    if (similar.length === 0 || plain || (row === element && isPartOfRow(element, similar.length + 1))) continue;
    const field = row === element ? "" : selectorFor(element, row);
    const leaves = [...row.querySelectorAll("*")].filter(isField);
    const all = new Set(similar);
    // The nearest rows are the likeliest to have come in the same response.
    const above = [...row.parentElement.children].filter((one) => one === row || all.has(one)).indexOf(row);
    const nearest = similar.slice(0, Math.max(MAX_PEERS, above + MAX_PEERS / 2)).slice(-MAX_PEERS);
    return {
      rows: `${selectorFor(row.parentElement)} > ${kindOf(row)}`,
      row: kindOf(row),
      field,
      fields: leaves.slice(0, MAX_FIELDS).map((leaf) => ({
        name: leaf.getAttribute("itemprop") ?? stableClasses(leaf)[0] ?? leaf.localName,
        selector: selectorFor(leaf, row) + (leaf.localName === "input" ? "@value" : ""),
      })),
      peers: nearest.map((other) => tracedValueOf((field && other.querySelector(field)) || other)),
    };
  }
}

/**
 * The first texts in an element.
 * @param {Element} element
 */
export const textsIn = (element) => collectTexts(element, [], MAX_MARKS).map(normaliseSpace);

/** @param {string[]} texts */
export function digestOf(texts) {
  let digest = 0;
  for (const letter of texts.join("\n")) digest = (Math.imul(digest, 31) + letter.charCodeAt(0)) | 0;
  return digest;
}

/**
 * The way down to the element, by which repeat.js finds it in a copy of the page, whatever its text is there.
 * @param {Element} element
 */
function placeOf(element) {
  return wayTo(element).map((at) => {
    const siblings = [...(at.parentNode?.children ?? [])].filter((one) => one !== at && one.localName === at.localName);
    const theirs = siblings.slice(0, MAX_SIBLINGS).map(textsIn);
    const common = new Set(theirs.flat());
    const own = siblings.length > 0 ? textsIn(at) : [];
    const marks = own.filter((text) => !common.has(text) && text.length <= MAX_TEXT_LENGTH);
    return { ...levelOf(at), marks, others: theirs.map(digestOf) };
  });
}

/** @param {Element} element */
export function describeInContext(element) {
  if (isProtected(element)) throw protectedFieldProblem(`${describe(element)} is a protected field`);
  const selector = selectorFor(element);
  return {
    ref: pinnedRefFor(element),
    selector,
    xpath: xpathFor(element),
    tag: element.localName,
    attributes: Object.fromEntries(
      [...element.attributes].filter(({ value }) => value.length <= MAX_TEXT_LENGTH).map((a) => [a.name, a.value]),
    ),
    text: textOf(element),
    url: document.URL,
    setting: {
      tag: element.localName,
      text: tracedValueOf(element),
      attribute: attributeOf(element),
      selector,
      step: stepFor(element),
      place: placeOf(element),
      neighbours: neighboursOf(element),
      list: listOf(element),
      zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      url: document.URL,
    },
  };
}
