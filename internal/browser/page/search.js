// Quick answers to what a fingerprint's locators find. The resolver reads every name and text of a page, so the
// browser's own textContent first narrows down where it has to look.

import { follow, isVisible, nameOf, roleOf, roots, selectAll, tidy } from "./shared.js";

/** Enough matches to show that a locator is not unique, and which others it finds. */
const FEW = 5;
/** A word that a page has this often does not narrow anything down. */
const MOST_USES = 100;
const NAMING = ["aria-label", "title", "alt"];
/** The names of these come from elsewhere. */
const NAMED_AFAR = "[aria-labelledby], input, select, textarea, slot";
const NAMED_OTHERWISE = `[aria-label], [title], [alt], ${NAMED_AFAR}`;
const FIELDS = "input, select, textarea, [contenteditable]";
/** @type {Record<string, string>} */
const TAGS = { link: "a, area", button: "button, input, summary", heading: "h1, h2, h3, h4, h5, h6" };

/** Chrome answers simple selectors one by one much sooner than as a list. @param {string} list @param {Element} [scope] */
const selectEach = (list, scope) =>
  /** @type {Element[]} */ ([]).concat(...list.split(", ").map((one) => selectAll(one, scope)));

/** Tests for each word of a text, the longest first. @param {string} text */
const wordsOf = (text) =>
  text
    .split(/[^\p{L}\p{N}]+/u)
    .sort((a, b) => b.length - a.length)
    .slice(0, 8)
    .map((word) => new RegExp(word, "i"));

/** @param {Element} element @param {RegExp[]} words */
function holds(element, words) {
  const text = element.textContent ?? "";
  return words.every((word) => word.test(text));
}

/** Has at least the words of the element's name. @param {Element} element */
const roughName = (element) =>
  element.shadowRoot || element.matches(NAMED_OTHERWISE) || element.querySelector(NAMED_OTHERWISE)
    ? nameOf(element)
    : tidy(element.textContent);

/** The page's text, until the page next runs. @type {string | undefined} */
let pageText;

/**
 * The smallest ancestor of an element that has every use of one of the words, unless that is much of the page.
 * @param {Element | undefined} near
 * @param {RegExp[]} words
 */
function scopeOf(near, words) {
  if (!near || roots.length > 1) return;
  if (pageText === undefined) Promise.resolve().then(() => (pageText = undefined));
  const page = (pageText ??= document.body?.textContent ?? "");
  /** @param {string} text @param {RegExp} word */
  const uses = (text, word) => text.split(word, MOST_USES + 1).length - 1;
  const [total, rarest] = words
    .map((word) => /** @type {const} */ ([uses(page, word), word]))
    .reduce((a, b) => (b[0] < a[0] ? b : a));
  for (let at = near.parentElement; at && total < MOST_USES; at = at.parentElement) {
    const text = at.textContent ?? "";
    if (text.length > page.length / 4) return;
    if (uses(text, rarest) === total) return at;
  }
}

/**
 * The elements that may have a role and a name, and a quick test of whether one has the name's longest word.
 * @param {string} role
 * @param {RegExp} word
 * @param {Element} [near]
 * @returns {[Element[], (element: Element) => boolean]}
 */
function kinOf(role, word, near) {
  if (/box$|^(radio|slider|spinbutton)$/.test(role)) return [selectAll(`${FIELDS}, [role~=${role}]`), () => true];
  const kinds = TAGS[role] ? `${TAGS[role]}, [role]` : "*";
  const hosts = roots.flatMap((root) => (root instanceof ShadowRoot ? root.host : []));
  // A word has only letters and digits, so it needs no escaping. A name that is a symbol has none.
  const having = word.test("") ? "" : `*="${word.source}" i`;
  const namers = selectEach(`${NAMING.map((name) => `[${name}${having}]`).join(", ")}, ${NAMED_AFAR}`);
  /** Those whose names may come from more than their text. @type {Set<Element>} */
  const labelled = new Set();
  for (const namer of [...hosts, ...namers])
    for (let at = namer.closest(kinds); at && !labelled.has(at); at = at.parentElement?.closest(kinds) ?? null)
      labelled.add(at);
  const scope = scopeOf(near, [word]);
  const around = scope?.closest(kinds);
  return [
    selectEach(kinds, scope).concat(scope ? [...labelled, ...(around ? [around] : [])] : []),
    (other) => labelled.has(other) || word.test(other.textContent ?? ""),
  ];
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
 * @param {Element} [near]
 * @param {Set<string>} [names]
 * @returns {[Element[], (place: Element) => Element[]]}
 */
function narrow(steps, near, names) {
  const [{ kind = "", value = "", pattern = undefined } = {}, filter] = steps;
  const words = wordsOf((pattern ?? filter?.pattern)?.text ?? "");
  if (kind === "role" && pattern) {
    const [kin, mayBeNamed] = kinOf(value, words[0] ?? /^/, near);
    /** @param {Element} other */
    const isNamed = (other) => {
      if (!mayBeNamed(other) || roleOf(other) !== value) return false;
      const rough = roughName(other);
      names?.add(rough);
      return words.every((word) => word.test(rough)) && nameOf(other) === pattern.text && isVisible(other);
    };
    return [kin, (other) => (isNamed(other) ? [other] : [])];
  }
  if (roots.length === 1 && kind === "text")
    return [branchesWith(scopeOf(near, words) ?? document.documentElement, words), (branch) => follow(steps, branch)];
  if (roots.length === 1 && kind === "css" && filter?.kind === "has-text") {
    const scope = scopeOf(near, words);
    const rows = selectAll(value, scope);
    for (let row = scope?.closest(value); row; row = row.parentElement?.closest(value)) rows.push(row);
    return [rows.filter((row) => holds(row, words)), (row) => follow(steps.slice(1), row)];
  }
  return [follow(steps, document), (element) => [element]];
}

/**
 * A few of the elements that a locator finds, the nearest to one first. Hidden ones count only if none is visible.
 * @param {import("./resolve.js").Target} target
 * @param {Element} [near]
 * @param {Set<string>} [names] is given the similar names that a search by role meets
 */
export function fewMatches({ steps }, near, names) {
  /** @type {[Set<Element>, Set<Element>]} */
  const [shown, hidden] = [new Set(), new Set()];
  try {
    const [places, matchesIn] = narrow(steps, near, names);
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
