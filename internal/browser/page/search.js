// Quick answers to what a fingerprint's locators find. The resolver reads every name and text of a page, so the
// browser's own textContent first narrows down where it has to look.

import { follow, isVisible, nameOf, roleOf, roots, selectAll, tidy } from "./shared.js";

/** Enough matches to show that a locator is not unique, and which others it finds. */
const FEW = 5;
const NAMING = ["aria-label", "title", "alt"];
/** The names of these come from elsewhere. */
const NAMED_AFAR = "[aria-labelledby], input, select, textarea, slot";
const NAMED_OTHERWISE = `[aria-label], [title], [alt], ${NAMED_AFAR}`;
const FIELDS = "input, select, textarea, [contenteditable]";
/** @type {Record<string, string>} */
const TAGS = { link: "a, area", button: "button, input, summary", heading: "h1, h2, h3, h4, h5, h6" };

/** Chrome answers simple selectors one by one much sooner than as a list. @param {string} list */
const selectEach = (list) => /** @type {Element[]} */ ([]).concat(...list.split(", ").map((one) => selectAll(one)));

/** Tests for each word of a text, the longest first. @param {string} text */
const wordsOf = (text) =>
  text
    .split(/[^\p{L}\p{N}]+/u)
    .sort((a, b) => b.length - a.length)
    .slice(0, 8)
    .map((word) => new RegExp(word, "iu"));

/** @param {Element} element @param {RegExp[]} words */
function holds(element, words) {
  const text = element.textContent ?? "";
  return words.every((word) => word.test(text));
}

/** Has at least the words of the element's name. @param {Element} element */
export const roughName = (element) =>
  element.shadowRoot || element.matches(NAMED_OTHERWISE) || element.querySelector(NAMED_OTHERWISE)
    ? nameOf(element)
    : tidy(element.textContent);

/** The elements that may have a role, and a name with the longest word of this one. @param {string} role @param {string} name */
export function kinOf(role, name) {
  if (/box$|^(radio|slider|spinbutton)$/.test(role)) return selectAll(`${FIELDS}, [role~=${role}]`);
  const [word = /^/] = wordsOf(name);
  /** @type {Set<Element>} */
  const labelled = new Set();
  const hosts = roots.flatMap((root) => (root instanceof ShadowRoot ? root.host : []));
  const namers = selectEach(NAMED_OTHERWISE).filter(
    (namer) => NAMING.some((name) => word.test(namer.getAttribute(name) ?? "")) || namer.matches(NAMED_AFAR),
  );
  for (const namer of [...hosts, ...namers])
    for (let at = /** @type {Element | null} */ (namer); at && !labelled.has(at); at = at.parentElement)
      labelled.add(at);
  return selectEach(TAGS[role] ? `${TAGS[role]}, [role]` : "*").filter(
    (other) => labelled.has(other) || word.test(other.textContent ?? ""),
  );
}

/** The smallest branches that hold all of a text's words. @param {Element} branch @param {RegExp[]} words @returns {Element[]} */
function branchesWith(branch, words) {
  const found = [];
  for (let child = branch.firstElementChild; child; child = child.nextElementSibling)
    if (holds(child, words)) found.push(...branchesWith(child, words));
  return found.length > 0 ? found : [branch];
}

/**
 * Where a target's matches may be, and the matches in one such place.
 * @param {import("./resolve.js").Step[]} steps
 * @param {Element[]} [kin]
 * @returns {[Element[], (place: Element) => Element[]]}
 */
function narrow(steps, kin) {
  const [{ kind = "", value = "", pattern = undefined } = {}, filter] = steps;
  if (kind === "role" && pattern) {
    const words = wordsOf(pattern.text);
    /** @param {Element} other */
    const isNamed = (other) => {
      const rough = roleOf(other) === value && roughName(other);
      return rough && words.every((word) => word.test(rough)) && nameOf(other) === pattern.text && isVisible(other);
    };
    return [kin ?? kinOf(value, pattern.text), (other) => (isNamed(other) ? [other] : [])];
  }
  if (roots.length === 1 && kind === "text" && pattern)
    return [branchesWith(document.documentElement, wordsOf(pattern.text)), (branch) => follow(steps, branch)];
  if (roots.length === 1 && kind === "css" && filter?.kind === "has-text" && filter.pattern) {
    const words = wordsOf(filter.pattern.text);
    return [selectAll(value).filter((row) => holds(row, words)), (row) => follow(steps.slice(1), row)];
  }
  return [follow(steps, document), (element) => [element]];
}

/**
 * A few of the elements that a locator finds, the nearest to one first. Hidden ones count only if none is visible.
 * @param {import("./resolve.js").Target} target
 * @param {Element} [near]
 * @param {Element[]} [kin] of the target's role and name, if they are known
 */
export function fewMatches({ steps }, near, kin) {
  /** @type {[Set<Element>, Set<Element>]} */
  const [shown, hidden] = [new Set(), new Set()];
  try {
    const [places, matchesIn] = narrow(steps, kin);
    const start = near ? Math.max(places.indexOf(near), 0) : 0;
    for (let away = 0; away < places.length && shown.size < FEW; away++) {
      for (const place of [places[start + away], away > 0 && places[start - away]])
        if (place) for (const match of matchesIn(place)) (isVisible(match) ? shown : hidden).add(match);
    }
  } catch {
    return []; // the guard refuses some selectors while a protected field is filled
  }
  return [...(shown.size > 0 ? shown : hidden)].slice(0, FEW);
}
