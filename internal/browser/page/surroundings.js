// An element and its surroundings, for a person's pick and for a trace.

import { selectorFor, stableClasses, statelessSelectorFor, stepFor, xpathFor } from "./address.js";
import { NOT_CONTENT } from "./name.js";
import { fieldValue, isProtected, protectedFieldProblem } from "./protect.js";
import { describe, pinnedRefFor } from "./refs.js";
import { bareSiblingsOf, fieldFor, fieldIn, INLINE, likesOf, rowOf, rowsAround, similarRows } from "./rows.js";
import { levelOf, wayTo } from "./steps.js";
import { eachChild, normaliseSpace, parentOf } from "./tree.js";

const MAX_NEIGHBOURS = 24;
const MAX_PEERS = 8;
const MAX_LIKES = 2000;
const MAX_LIKE_LENGTH = 40;
const MAX_FIELDS = 12;
const MAX_MARKS = 40;
const MAX_SIBLINGS = 500;
const MAX_TEXT_LENGTH = 2000;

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
    if (neighbours.length > 0 && at !== element && similarRows(at, element).length > 0) break;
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
export function listOf(element, row = rowOf(element)) {
  if (!row?.parentElement) return undefined;
  const { rows, field, step, anywhere } = rowsAround(row, element);
  const values = rows.flatMap((one) => fieldIn(one, field) ?? []);
  // The nearest rows are the likeliest to have come in the same response.
  const end = Math.max(MAX_PEERS, values.indexOf(element) + MAX_PEERS / 2);
  const others = values.filter((one) => one !== element);
  const leaves = [...row.querySelectorAll("*")].filter(isField).slice(0, MAX_FIELDS);
  return {
    rows: `${selectorFor(row.parentElement)} > ${step}`,
    row: anywhere,
    field,
    fields: leaves.map((leaf) => ({
      name: leaf.getAttribute("itemprop") ?? stableClasses(leaf)[0] ?? leaf.localName,
      selector: fieldFor(leaf, row, rows) + (leaf.localName === "input" ? "@value" : ""),
    })),
    peers: others.slice(0, end).slice(-MAX_PEERS).map(tracedValueOf),
    count: values.length,
    likes: likesOf(row, field)
      .slice(0, MAX_LIKES)
      .filter((one) => one.checkVisibility())
      .map((one) => tracedValueOf(one)?.slice(0, MAX_LIKE_LENGTH))
      .filter(Boolean),
  };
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
  const bare = bareSiblingsOf(element);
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
      bare: bare.length > 0 ? listOf(element, element) : undefined,
      stateless: statelessSelectorFor(element),
      zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      url: document.URL,
    },
  };
}
