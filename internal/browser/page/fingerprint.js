// Several independent ways to find an element again. Each is kept only if it finds that element alone.

import { kindOf, selectorFor, stepFor } from "./address.js";
import { listingOf, rankOf } from "./listed.js";
import { nearestMatches } from "./search.js";
import { labelFor, labelOf, nameOf } from "./shared.js";
import { classesOf, FIELD, nearestRow, placeInList, rowAround, TEST_IDS, textsIn, traitsOf } from "./traits.js";

/** @typedef {import("./resolve.js").Step} Step */
/** @typedef {import("./resolve.js").Target} Target */

const quoted = JSON.stringify;
/** The header or footer of a record is none. */
const MENUS = `nav, :is(header, footer):not(article *, li *, tr *), [role=navigation], [role=menu], [role=menubar],
  [role=toolbar], [role=tablist]`;
const MAX_NAME_LENGTH = 80;
const MAX_OTHERS = 20;
const MAX_DUPLICATES = 6;
const MAX_ROW_TEXTS = 3;

/**
 * @param {string} value
 * @returns {Target}
 */
const css = (value) => ({ text: value, steps: [{ kind: "css", value }] });

/**
 * @param {string} kind
 * @param {string} text
 * @returns {Target}
 */
const byText = (kind, text) => ({ text: `${kind}=${quoted(text)}`, steps: [{ kind, pattern: { text, exact: true } }] });

/**
 * @param {string} role
 * @param {string} text
 * @returns {Target}
 */
const byRole = (role, text) => ({
  text: `role=${role}[name=${quoted(text)}]`,
  steps: [{ kind: "role", value: role, pattern: { text, exact: true } }],
});

/**
 * @param {Element} element
 * @param {string} name
 * @returns {Target | undefined}
 */
function byAttribute(element, name) {
  const value = element.getAttribute(name);
  if (!value || value.length > 2 * MAX_NAME_LENGTH || /["\\\n]|>>|^(#$|javascript:)/.test(value)) return;
  return css(`${name.startsWith("data-") ? "" : CSS.escape(element.localName)}[${name}="${value}"]`);
}

/**
 * A frame's query often holds a token.
 * @param {Element} element
 * @returns {Target | undefined}
 */
function bySource(element) {
  const [path] = element.matches("iframe") ? (element.getAttribute("src")?.match(/^[\w:/.~%-]{2,160}/) ?? []) : [];
  return path ? css(`iframe[src^="${path}"]`) : undefined;
}

/**
 * One of several identical controls is identified by one of the first texts in its row.
 * @param {Element} element
 * @param {Target} inner
 * @returns {Target[]}
 */
function byRow(element, inner) {
  const row = rowAround(element);
  const own = element.textContent ?? "";
  if (!row) return [];
  const texts = textsIn(row, 200).filter((text) => text.length <= MAX_NAME_LENGTH && !own.includes(text));
  const rows = row.matches("li, tr, article") ? row.localName : kindOf(row);
  return texts.slice(0, MAX_ROW_TEXTS).map((text) => ({
    text: `${rows} >> has-text=${quoted(text)} i >> ${inner.text}`,
    steps: [...css(rows).steps, { kind: "has-text", pattern: { text } }, ...inner.steps],
  }));
}

/**
 * The classes of the few other elements on each side.
 * @param {Element} element
 */
function classesBeside(element) {
  const walker = document.createTreeWalker(element.getRootNode(), NodeFilter.SHOW_ELEMENT);
  const classes = new Set();
  for (const step of /** @type {const} */ (["previousNode", "nextNode"])) {
    walker.currentNode = element;
    for (let left = MAX_OTHERS; left > 0 && walker[step](); left--) {
      const other = /** @type {Element} */ (walker.currentNode);
      if (other.hasAttribute("class") && !other.contains(element) && !element.contains(other)) {
        classes.add(classesOf(other).join(" "));
      }
    }
  }
  return [...classes].filter((names) => names && names !== classesOf(element).join(" "));
}

/**
 * @param {Element} element
 * @param {{ lists?: Parameters<typeof listingOf>[1] }} [asked]
 */
export function fingerprint(element, { lists } = {}) {
  const traits = traitsOf(element);
  const name = traits.role ? nameOf(element) : "";
  const named = name && name.length <= MAX_NAME_LENGTH ? byRole(traits.role, name) : undefined;
  /** @type {Set<string>} */
  const names = new Set();
  const field = element.matches(FIELD);
  const hasOwnText = !named && !field && traits.text && traits.text.length <= MAX_NAME_LENGTH;
  const text = hasOwnText ? byText("text", traits.text) : undefined;
  const label = (field || !named) && labelOf(element);
  /**
   * What the locators that go by meaning find besides the element.
   * @type {Set<Element>}
   */
  const duplicates = new Set();
  /** @param {Target | undefined} target */
  const ifUnique = (target, byMeaning = true) => {
    const found = target ? nearestMatches(target, element, names) : [];
    for (const other of byMeaning ? found : []) {
      if (!other.contains(element) && !element.contains(other)) duplicates.add(other);
    }
    return found.length === 1 && found[0] === element ? target : undefined;
  };

  const uniqueByRole = ifUnique(named);
  const uniqueByText = ifUnique(text);
  const hasDuplicates = duplicates.size > 0;
  const locators = Object.entries({
    "test id": ifUnique(TEST_IDS.map((id) => byAttribute(element, id)).find(Boolean)),
    role: uniqueByRole,
    label: label && !uniqueByRole ? ifUnique(byText("label", label)) : undefined,
    id: stepFor(element).startsWith("#") ? ifUnique(css(stepFor(element))) : undefined,
    name: ifUnique(byAttribute(element, "name")),
    text: uniqueByText,
    "nearby text":
      hasDuplicates || (field && !named)
        ? byRow(element, named ?? css(kindOf(element))).find((target) => ifUnique(target, false))
        : undefined,
    link: ifUnique(byAttribute(element, "href") ?? bySource(element)),
    class: kindOf(element).includes(".") ? ifUnique(css(kindOf(element)), !traits.text && !traits.href) : undefined,
    structure: css(selectorFor(element)),
  }).flatMap(([kind, target]) => (target ? [{ kind, target: target.text }] : []));

  const place = placeInList(element);
  const isData = !field && traits.role !== "button" && !nearestRow(element)?.parentElement?.closest(MENUS);
  return {
    ...traits,
    ...rankOf(element),
    place,
    listing: lists && listingOf(element, lists),
    label: labelFor(element),
    locators,
    twins: hasDuplicates,
    doubles: [...duplicates].slice(0, MAX_DUPLICATES).map(traitsOf),
    beside: classesBeside(element),
    listed: !!place && isData,
    others: [...names].filter((other) => other !== name && other.length <= MAX_NAME_LENGTH).slice(0, MAX_OTHERS),
  };
}
