// Selectors for an element that are likely to outlast a new build of the page.

const NAMING_ATTRIBUTES = ["data-testid", "data-test", "data-cy", "data-qa", "itemprop", "name"];

/** Names that a build tool or a counter made, or that tell a passing state. */
const UNSTABLE =
  /\d{3}|\d[a-z]+\d|[^\w-]|^(css|sc|jsx|svelte|ng|is|has)-|^_|__(?=[\w-]*[\dA-Z])[\w-]{5}$|^(active|selected|hover|focus|open|odd|even|first|last)$|-(blank|empty|focus|focused)$/i;

/** @param {Element} element */
export const stableClasses = (element) => [...element.classList].filter((name) => !UNSTABLE.test(name));

/**
 * @param {Element} element
 * @returns {[string, string] | undefined}
 */
function namingAttribute(element, names = ["id", ...NAMING_ATTRIBUTES]) {
  for (const name of names) {
    const value = element.getAttribute(name);
    if (value && !UNSTABLE.test(value)) return [name, value];
  }
}

/**
 * What the element has in common with others of its kind.
 * @param {Element} element
 */
export const kindOf = (element) =>
  [element.localName, ...stableClasses(element).slice(0, 2)].map((name) => CSS.escape(name)).join(".");

/**
 * @param {Element} element
 * @param {boolean} shared whether the step must fit other rows too
 */
export function stepFor(element, shared = false) {
  const [name, value = ""] = namingAttribute(element, shared ? NAMING_ATTRIBUTES : undefined) ?? [];
  if (name === "id") return `#${CSS.escape(value)}`;
  const isRowsOwn = shared && name === "name" && /\d/.test(value); // as form-2-copies is
  return name && !isRowsOwn ? `${CSS.escape(element.localName)}[${name}="${value}"]` : kindOf(element);
}

/**
 * Whether a step fits another child of the element's parent too.
 * @param {Element} element
 * @param {string} step
 */
function fitsSibling(element, step) {
  for (let other = element.parentNode?.firstElementChild; other; other = other.nextElementSibling) {
    if (other !== element && other.matches(step)) return true;
  }
  return false;
}

/**
 * The places that have been counted, until the page next runs.
 * @type {Map<Element | null, number>}
 */
const places = new Map();

/**
 * Counts from 1, among the siblings with its tag. A long list is walked only as far as a place that is known.
 * @param {Element} element
 */
export function placeOf(element) {
  if (places.size === 0) Promise.resolve().then(() => places.clear());
  const tag = element.localName;
  const next = element.nextElementSibling;
  let place = places.get(element) ?? (next?.localName === tag ? (places.get(next) ?? 1) - 1 : 0);
  if (place === 0) {
    let other = /** @type {Element | null} */ (element);
    for (; other; other = other.previousElementSibling) {
      if (other.localName !== tag) continue;
      if (places.has(other)) break;
      place++;
    }
    place += places.get(other) ?? 0;
  }
  places.set(element, place);
  return place;
}

/**
 * The shortest chain of steps that means only the element, within a row or in its own tree.
 * @param {Element} element
 * @param {Element} [row]
 * @returns {string}
 */
export function selectorFor(element, row) {
  const scope = row ?? /** @type {Document | ShadowRoot} */ (element.getRootNode());
  let chain = "";
  for (let at = /** @type {Element | null} */ (element); at && at !== row; at = at.parentElement) {
    let step = stepFor(at, !!row);
    if (fitsSibling(at, step)) step += `:nth-of-type(${placeOf(at)})`;
    chain = chain ? `${step} > ${chain}` : step;
    // A bare tag or a place is unique only by chance, so the chain goes on to something with a name.
    const anchored = row || /^(#|body|html|[\w-]+[.[][^:]*$)/.test(step);
    if (anchored && scope.querySelectorAll(chain).length === 1) break;
  }
  return scope instanceof ShadowRoot ? `${selectorFor(scope.host)} >> ${chain}` : chain;
}

/**
 * A selector that needs only one of each step's classes, since any other may tell a state, as in "badge overdue".
 * @param {Element} element
 */
export function statelessSelectorFor(element) {
  const steps = [];
  for (let at = /** @type {Element | null} */ (element); at; at = at.parentElement) {
    const classes = namingAttribute(at) ? [] : stableClasses(at).map((name) => `.${CSS.escape(name)}`);
    let step = classes.length > 1 ? `${CSS.escape(at.localName)}:is(${classes.join(", ")})` : stepFor(at);
    if (fitsSibling(at, step)) step += `:nth-of-type(${placeOf(at)})`;
    steps.unshift(step);
    // Tomorrow a class may be on other elements too, so the chain goes on to a name.
    if (at === document.body || (namingAttribute(at) && document.querySelectorAll(step).length === 1)) break;
  }
  return steps.join(" > ");
}

/**
 * XPath does not enter shadow trees.
 * @param {Element} element
 */
export function xpathFor(element) {
  if (element.getRootNode() !== document) return undefined;
  let path = "";
  for (let at = /** @type {Element | null} */ (element); at; at = at.parentElement) {
    const tag = at instanceof HTMLElement ? at.localName : `*[local-name()="${at.localName}"]`;
    const [name, value] = namingAttribute(at) ?? [];
    if (name && document.querySelectorAll(`[${name}="${value}"]`).length === 1) {
      return `//${tag}[@${name}="${value}"]${path}`;
    }
    path = `/${tag}[${placeOf(at)}]${path}`;
  }
  return path;
}
