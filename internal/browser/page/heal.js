// A module that is loaded on demand: it describes elements, and gathers the candidates for one that has gone missing.

import { selectorFor } from "./address.js";
import { fingerprint } from "./fingerprint.js";
import { isOutside, numberedElement, numberedPage, rankOf } from "./listed.js";
import { nearestMatches } from "./search.js";
import { extraOperations, frameIDs, isVisible, parentOf, pinnedRefFor, roots, selectAll } from "./shared.js";
import { FIELD, isStaticText, placeInList, rowAround, textOfRow, traitsOf } from "./traits.js";

/** @typedef {ReturnType<typeof fingerprint>} Fingerprint */
/** @typedef {import("./resolve.js").Target} Target */

/** The host scores only this many, since describing an element costs more than all the rest. */
const MAX_CANDIDATES = 40;

/**
 * A rough likeness for each element that has anything in common with the old one.
 * @param {Fingerprint} old
 */
function roughScores(old) {
  /** @type {Map<Element, number>} */
  const points = new Map();
  /**
   * @param {Element} element
   * @param {number} more
   */
  const credit = (element, more) => points.set(element, (points.get(element) ?? 0) + more);
  const text = (old.text ?? "").toLowerCase();
  const words = [...new Set(text.split(/[^\p{L}\p{N}]+/u).filter(Boolean))].slice(0, 12);
  const anyWord = new RegExp(words.join("|") || "^\\b$", "i");
  /** @param {string} other */
  const similarity = (other) => {
    const lower = other.trim().toLowerCase();
    const held = words.filter((word) => lower.includes(word)).join("").length;
    return lower === text ? 6 : (8 * held) / (lower.length + text.length);
  };

  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const data = node.nodeValue ?? "";
      const parent = node.parentElement;
      if (!parent || data.length > 1000 || !anyWord.test(data) || !isStaticText(node)) continue;
      const owner = parent.closest(`a, button, label, [role=button], ${CSS.escape(old.tag)}`) ?? parent;
      credit((owner instanceof HTMLLabelElement && old.tag !== "label" && owner.control) || owner, similarity(data));
    }
  }
  for (const element of selectAll("[aria-label], [title], [alt], [placeholder], input[type=submit]")) {
    const names = ["aria-label", "title", "alt", "placeholder"].map((name) => element.getAttribute(name));
    const name = names.find(Boolean) ?? element.getAttribute("value") ?? "";
    if (anyWord.test(name)) credit(element.closest("a, button") ?? element, similarity(name));
  }
  const identifiers = Object.entries({ id: old.id, name: old.name, "data-testid": old.test_id });
  for (const [name, value] of identifiers) {
    if (value) {
      for (const element of selectAll(`[${name}="${CSS.escape(value)}"]`)) credit(element, 4);
    }
  }
  for (const element of selectAll(/^(input|select|textarea)$/.test(old.tag) ? FIELD : CSS.escape(old.tag))) {
    const { x, y } = element.getBoundingClientRect();
    const distance = Math.hypot(x + scrollX - old.box.x, y + scrollY - old.box.y);
    credit(element, 1 + 200 / (100 + distance) + (old.href && old.href === /** @type {any} */ (element).href ? 4 : 0));
  }
  return points;
}

/**
 * Of many twins, those in the old one's row go first.
 * @param {Fingerprint} old
 * @param {Map<Element, number>} points
 */
function favourRow(old, points) {
  const words = old.row.split(" ");
  for (const [element, sum] of points) {
    if (sum < 6) continue;
    let at = /** @type {Element | null} */ (element);
    while (at && (at.textContent ?? "").length < old.row.length - words.length) at = parentOf(at);
    const around = at?.textContent ?? "";
    if (words.every((word) => around.includes(word)) && textOfRow(rowAround(element)) === old.row) {
      points.set(element, sum + 10);
    }
  }
}

/**
 * @param {Element} found what the script's own target means, or the root if it means nothing
 * @param {{ old: Fingerprint, locators: Target[], blocks: Target[] | null }} args
 */
function candidates(found, { old, locators, blocks }) {
  const votes = locators
    .map((target) => nearestMatches(target))
    .map((found) => (found.length === 1 ? found[0] : undefined));
  const points = roughScores(old);
  if (old.twins && old.row) favourRow(old, points);
  const chosen = new Set([found, ...votes].filter((element) => !!element));
  chosen.delete(document.documentElement);
  for (const [element] of [...points].sort((a, b) => b[1] - a[1])) {
    if (chosen.size >= MAX_CANDIDATES) break;
    if (isVisible(element)) chosen.add(element);
  }
  const ranks = new Map();
  return [...chosen].map((element) => ({
    ...candidateOf(element, blocks, ranks),
    found: element === found,
    votes: votes.flatMap((voted, i) => (voted === element ? [i] : [])),
  }));
}

/**
 * @param {Element} element
 * @param {Target[] | null} blocks
 * @param {Map<string, Element[]>} [ranks]
 */
const candidateOf = (element, blocks, ranks) => ({
  ...traitsOf(element),
  ...rankOf(element, ranks),
  place: placeInList(element),
  ref: pinnedRefFor(element),
  hidden: !isVisible(element),
  outside: isOutside(element, blocks),
});

const numberedMarkup = () => numberedPage().markup;

/**
 * The element that had a number in the last such markup, unless it has gone since.
 * @param {Element} found as for candidates
 * @param {{ number: number, blocks: Target[] | null }} args
 */
function numberedCandidate(found, { number, blocks }) {
  const element = numberedElement(number);
  return element?.isConnected ? { ...candidateOf(element, blocks), found: element === found } : null;
}

/**
 * @param {Element} _
 * @param {{ frame: string }} args
 */
function frameSelector(_, { frame }) {
  const owner = selectAll("iframe, frame").find((element) => frameIDs.get(element) === frame);
  return owner ? selectorFor(owner) : "";
}

Object.assign(extraOperations, { fingerprint, candidates, numberedMarkup, numberedCandidate, frameSelector });
