// An element and its surroundings, for a person's pick and for a trace.

import { kindOf, selectorFor, stableClasses, stepFor, xpathFor } from "./address.js";
import { NOT_CONTENT } from "./name.js";
import { isProtected, refusal, valueIn } from "./protect.js";
import { describe, pin } from "./refs.js";
import { eachChild, parentOf, tidy } from "./tree.js";

const MOST_NEIGHBOURS = 24;
const MOST_PEERS = 8;
const MOST_FIELDS = 12;
const LONGEST_TEXT = 2000;
const INLINE = "span, b, i, em, strong, sup, sub, small, mark, a, bdi, abbr";

/**
 * Adds the texts at and below a node to a list, until that is full.
 * @param {Node} node
 * @param {string[]} texts
 * @param {number} most
 * @param {boolean} spacesToo
 */
function gather(node, texts, most, spacesToo = false) {
  if (texts.length >= most) return texts;
  if (node instanceof Text && (spacesToo || tidy(node.data))) texts.push(node.data);
  if (node instanceof Element && !NOT_CONTENT.has(node.localName) && !isProtected(node))
    eachChild(node, (child) => void gather(child, texts, most, spacesToo));
  return texts;
}

/** @param {Element} element */
function textOf(element) {
  if (isProtected(element)) return "";
  if (element.matches("input, textarea")) return valueIn(element);
  // Inline parts, such as a price's raised cents, stay joined; blocks are parted.
  const parts = [...element.querySelectorAll("*")];
  const inline = !element.shadowRoot && parts.length < 20 && parts.every((part) => part.matches(INLINE));
  return tidy(gather(element, [], 100, inline).join(inline ? "" : " "));
}

/** The attribute to trace in place of the text: "5h" says less than the time beside it. @param {Element} element */
function attributeOf(element) {
  const names = textOf(element) ? ["datetime"] : ["src", "href", "content", "title"];
  return names.find((name) => element.getAttribute(name));
}

/** @param {Element} element */
function tracedIn(element) {
  const attribute = attributeOf(element);
  return attribute ? element.getAttribute(attribute) : textOf(element);
}

/** The nearest texts first, each with how many ancestors up it was met. @param {Element} element */
function neighboursOf(element) {
  /** @type {{ text: string, distance: number }[]} */
  const neighbours = [];
  let distance = 0;
  for (let at = /** @type {Element | null} */ (element); at && at !== document.body; at = parentOf(at)) {
    /** @type {string[]} */
    const texts = [];
    const room = MOST_NEIGHBOURS - neighbours.length;
    // Other rows speak of other records, and what lies beyond them of none.
    if (neighbours.length > 0 && twinsOf(at, element).length > 0 && at !== element && !isCell(at)) break;
    let [before, after] = [at.previousSibling, at.nextSibling];
    while ((before || after) && texts.length < room) {
      for (const node of [before, after]) if (node) gather(node, texts, room);
      [before, after] = [before?.previousSibling ?? null, after?.nextSibling ?? null];
    }
    for (const text of texts) neighbours.push({ text: tidy(text), distance });
    if (texts.length > 0) distance++;
  }
  return neighbours.filter(({ text }) => text.length <= LONGEST_TEXT);
}

/** @param {Element} element */
const isCell = (element) => element.matches("td, th, dt, dd, [role=cell], [role=gridcell]");

/** The siblings of a row that are built like it. @param {Element} row @param {Element} element */
function twinsOf(row, element) {
  const kind = kindOf(row);
  const twins = [...(row.parentNode?.children ?? [])].filter((other) => other !== row && other.matches(kind));
  if (twins.length === 0 || row === element) return twins;
  const field = selectorFor(element, row);
  return twins.filter((twin) => twin.querySelector(field));
}

/** The list that the element is in, if it is one of many. @param {Element} element */
export function listOf(element) {
  for (let row = element; row.parentElement && row !== document.body; row = row.parentElement) {
    const twins = isCell(row) ? [] : twinsOf(row, element);
    const plain = row === element && !row.matches("li, option, a, [class]");
    if (twins.length === 0 || plain) continue;
    const field = row === element ? "" : selectorFor(element, row);
    const leaves = [...row.querySelectorAll("*")].filter((leaf) => leaf.childElementCount === 0 && textOf(leaf));
    const all = new Set(twins);
    // The nearest rows are the likeliest to have come in the same response.
    const above = [...row.parentElement.children].filter((one) => one === row || all.has(one)).indexOf(row);
    const nearest = twins.slice(0, Math.max(MOST_PEERS, above + MOST_PEERS / 2)).slice(-MOST_PEERS);
    return {
      rows: `${selectorFor(row.parentElement)} > ${kindOf(row)}`,
      row: kindOf(row),
      field,
      fields: leaves.slice(0, MOST_FIELDS).map((leaf) => ({
        name: leaf.getAttribute("itemprop") ?? stableClasses(leaf)[0] ?? leaf.localName,
        selector: selectorFor(leaf, row),
      })),
      peers: nearest.map((twin) => tracedIn((field && twin.querySelector(field)) || twin)),
    };
  }
}

/** What may be the id of the element's record, as in `data-sku`. @param {Element} element */
function keysOf(element) {
  const keys = [];
  for (let at = /** @type {Element | null} */ (element), up = 0; at && up < 5; at = parentOf(at), up++)
    for (const { name, value } of at.attributes)
      if ((name === "id" || name.startsWith("data-")) && value.length > 1 && value.length <= 64) keys.push(value);
  return keys;
}

/** Words that the page itself has for the value. @param {Element} element */
function labelOf(element) {
  const cell = element.closest("td");
  const heading = cell?.closest("table")?.querySelector("thead tr, tr")?.children[cell.cellIndex];
  const names = ["id", "class", "itemprop", "name", "data-testid", "aria-label"].map((n) => element.getAttribute(n));
  names.push(element.parentElement?.closest("a, button")?.getAttribute("aria-label") ?? null);
  const captions = [heading?.matches("th") ? heading : null, element.previousElementSibling, element.previousSibling];
  const texts = captions.map((node) => (node ? gather(node, [], 2).join(" ") : "")).filter((text) => text.length < 40);
  return tidy([...names, ...texts].join(" "));
}

/** @param {Element} element */
export function portray(element) {
  if (isProtected(element)) throw refusal(`${describe(element)} is a protected field`);
  const selector = selectorFor(element);
  return {
    ref: pin(element),
    selector,
    xpath: xpathFor(element),
    tag: element.localName,
    attributes: Object.fromEntries(
      [...element.attributes].filter(({ value }) => value.length <= LONGEST_TEXT).map((a) => [a.name, a.value]),
    ),
    text: textOf(element),
    url: document.URL,
    setting: {
      text: tracedIn(element),
      attribute: attributeOf(element),
      selector,
      step: stepFor(element),
      label: labelOf(element),
      neighbours: neighboursOf(element),
      keys: keysOf(element),
      list: listOf(element),
      zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
      url: document.URL,
    },
  };
}
