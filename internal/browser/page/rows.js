// The rows of a list, found by how they are built. A class may be one row's own or tell its state, so none is needed.

import { kindOf, placeOf, selectorFor, stableClasses, stepFor } from "./address.js";

export const INLINE = "span, b, i, em, strong, sup, sub, small, mark, a, bdi, abbr";
const HEADING = "h2, h3, h4, h5, h6";

/** @param {Element} element */
export const isCell = (element) => element.matches("td, th, dt, dd, [role=cell], [role=gridcell]");

/** @param {Element} element */
const tagOf = (element) => CSS.escape(element.localName);

/** @param {Element} element */
const buildOf = (element) => [...element.children].map(tagOf).join();

/**
 * The element, and its siblings with its tag.
 * @param {Element} element
 */
const siblingsOf = (element) =>
  [...(element.parentNode?.children ?? [])].filter((other) => other.localName === element.localName);

/**
 * @param {Element} row
 * @param {string} field empty for the row itself
 */
export const fieldIn = (row, field) => (field ? row.querySelector(field) : row);

/**
 * Returns a test of whether another element with the row's tag could be a row of the same list.
 * @param {Element} row
 * @returns {(other: Element) => boolean}
 */
function likenessTo(row) {
  const kind = kindOf(row);
  const classes = stableClasses(row);
  const build = buildOf(row);
  if (row.localName === "tr") {
    return (other) => buildOf(other) === build || (other.matches(kind) && !!other.querySelector("td"));
  }
  if (row.matches("li, option, article, [role=row], [role=listitem], [role=option]")) return () => true;
  // With no class to go by, blocks that have names and are built differently are a page's regions.
  const isRegion = (/** @type {Element} */ other) =>
    classes.length === 0 && [row, other].every(({ id }) => /^\D+$/.test(id)) && buildOf(other) !== build;
  return (other) =>
    (other.matches(kind) && !isRegion(other)) ||
    classes.some((name) => other.classList.contains(name)) ||
    (row.localName === "a" && stableClasses(other).length === 0) ||
    (row.childElementCount > 1 && buildOf(other) === build);
}

/**
 * The way from a row to a part by tags and places. It fits only a row with as many parts, in which a place means the same.
 * @param {Element} part
 * @param {Element} row
 * @returns {string}
 */
function pathTo(part, row) {
  if (part === row || !part.parentElement) return ":scope";
  const place = placeOf(part);
  const fromEnd = siblingsOf(part).length - place + 1;
  const step = place + fromEnd === 2 ? ":only-of-type" : `:nth-of-type(${place}):nth-last-of-type(${fromEnd})`;
  return `${pathTo(part.parentElement, row)} > ${tagOf(part)}${step}`;
}

/**
 * A selector for a part of a row: its usual one, unless fewer classes or none find it in more of the rows.
 * @param {Element} part
 * @param {Element} row
 * @param {Element[]} rows
 */
export function fieldFor(part, row, rows) {
  if (part === row) return "";
  let best = selectorFor(part, row);
  if (row.querySelectorAll(best).length > 1) best = `:scope > ${best}`; // a row may hold others, as a comment does
  if (/\[(name|itemprop)=/.test(stepFor(part, true))) return best; // another name is another field
  let found = rows.map((other) => other.querySelector(best));
  const byClass = stableClasses(part).map((name) => `${tagOf(part)}.${CSS.escape(name)}`);
  for (const field of [...byClass, pathTo(part, row)]) {
    if (found.every(Boolean) || row.querySelectorAll(field).length !== 1) continue;
    const its = rows.map((other) => other.querySelector(field));
    const agrees = found.every((one, i) => !one || one === its[i]);
    // What the row has beside the part is another field, wherever it stands.
    const added = its.flatMap((one, i) => (one && !found[i] ? [kindOf(one)] : []));
    const isOther = (/** @type {string} */ kind) => [...row.querySelectorAll(kind)].some((one) => one !== part);
    if (!agrees || added.length === 0 || added.some((kind) => kind.includes(".") && isOther(kind))) continue;
    best = field;
    found = its;
  }
  return best;
}

/**
 * The siblings of a row that are like it, and have the element's counterpart.
 * @param {Element} row
 * @param {Element} element
 */
export function similarRows(row, element) {
  const isLike = likenessTo(row);
  const others = isCell(row) ? [] : siblingsOf(row).filter((other) => other !== row && isLike(other));
  const field = others.length > 0 ? fieldFor(element, row, others) : "";
  return others.filter((other) => fieldIn(other, field));
}

/**
 * Whether like siblings are parts of a record. The records around them then have a part of that kind too, as with
 * `li.price` beside `li.name`, or as many inline parts, as with an owner and a name.
 * @param {Element} part
 * @param {Element} element
 */
function isPartOfRecord(part, element) {
  const kind = kindOf(part);
  const countIn = (/** @type {ParentNode | null | undefined} */ parent) =>
    [...(parent?.children ?? [])].filter((child) => child.matches(kind)).length;
  const count = countIn(part.parentNode);
  if (count > 1 && (part !== element || !part.matches(`${INLINE}, ${HEADING}`))) return false;
  for (let row = part.parentElement; row && row !== document.body; row = row.parentElement) {
    const others = similarRows(row, element);
    if (others.length === 0) continue;
    const field = selectorFor(part, row);
    const same = others.filter((other) => countIn(other.querySelector(field)?.parentNode) === count);
    return count > 1 ? same.length === others.length : same.length * 2 >= others.length;
  }
  return false;
}

/**
 * The element's row, if it is one of many.
 * @param {Element} element
 */
export function rowOf(element) {
  for (let row = element; row.parentElement && row !== document.body; row = row.parentElement) {
    const plain = row === element && !row.matches(`li, option, a, [class], ${HEADING}`);
    if (!plain && similarRows(row, element).length > 0 && !isPartOfRecord(row, element)) return row;
  }
}

/**
 * The siblings that nothing tells from an element with no class, and the element. There are none if they are a record's parts:
 * most of the records around then have as many.
 * @param {Element} element
 */
export function bareSiblingsOf(element) {
  const bareIn = (/** @type {ParentNode | null | undefined} */ parent) =>
    [...(parent?.children ?? [])].filter((one) => stepFor(one) === tagOf(element) && buildOf(one) === buildOf(element));
  const row = rowOf(element);
  const bare = row === element || isCell(element) ? [] : bareIn(element.parentNode);
  if (bare.length < 2 || !bare.includes(element)) return [];
  if (!row) return bare;
  const field = selectorFor(element, row);
  const isLike = likenessTo(row);
  const others = siblingsOf(row).filter((other) => other !== row && isLike(other));
  const same = others.filter((other) => bareIn(other.querySelector(field)?.parentNode).length === bare.length);
  return same.length * 2 >= others.length ? [] : bare;
}

/**
 * The rows of a list, the element's selector in each, and a step that tells them from their siblings.
 * The step names a class only if it must, since a later row may lack one that all have now.
 * @param {Element} row
 * @param {Element} element
 */
export function rowsAround(row, element) {
  const siblings = siblingsOf(row);
  const likes = siblings.filter(likenessTo(row));
  const field = fieldFor(element, row, likes);
  const holders = new Set(likes.filter((one) => fieldIn(one, field)));
  const kinds = new Set([...holders].map(kindOf));
  // A record may lack the value.
  const rows = new Set(likes.filter((one) => holders.has(one) || kinds.has(kindOf(one))));
  const shared = stableClasses(row)
    .map((name) => `.${CSS.escape(name)}`)
    .filter((name) => [...rows].every((one) => one.matches(name)));
  const has = field && `:has(${field.replace(/^:scope /, "")})`;
  const strangers = new Set(siblings.filter((one) => !rows.has(one)).map(kindOf));
  const not = [...strangers].map((kind) => (kind.includes(".") ? `:not(${kind})` : "[class]")).join("");
  const marks = [
    has || (row.matches("li, option") ? "" : (shared[0] ?? "")),
    ...shared,
    "",
    ":has(> td)",
    not + has,
    not,
  ];
  const fits = (/** @type {string} */ mark) => siblings.every((one) => one.matches(`*${mark}`) === rows.has(one));
  const mark = marks.find(fits) ?? has;
  return { rows: [...rows], field, step: tagOf(row) + mark, anywhere: tagOf(row) + (shared[0] ?? "") + mark };
}

/**
 * The elements that stand where this one does, at any level of the page: itself, its like siblings, and those of its like ancestors.
 * @param {Element} element
 * @returns {Element[]}
 */
function cousinsOf(element) {
  const parent = element.parentElement;
  if (!parent || element === document.body) return [element];
  const isLike = likenessTo(element);
  const isColumn = (/** @type {Element} */ other) => !isCell(element) || placeOf(other) === placeOf(element);
  return cousinsOf(parent)
    .flatMap((one) => [...one.children])
    .filter((other) => other.localName === element.localName && isLike(other) && isColumn(other));
}

/**
 * What the page has in a field's place: in the row's list, in other groups, and in rows that hold one another.
 * It is found without the list's selector, to tell what that misses.
 * @param {Element} row
 * @param {string} field
 */
export function likesOf(row, field) {
  const kind = kindOf(row);
  const nests = kind.includes(".");
  let top = row;
  for (let at = row.parentElement; at && nests; at = at.parentElement) {
    if (at.matches(kind)) top = at;
  }
  const rows = cousinsOf(top).flatMap((one) => (nests ? [one, ...one.querySelectorAll(kind)] : [one]));
  return [...new Set(rows.flatMap((one) => (field ? [...one.querySelectorAll(field)] : [one])))];
}
