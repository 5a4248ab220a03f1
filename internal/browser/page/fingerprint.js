// Several independent ways to find an element again. Each is kept only if it finds that element alone.

import { kindOf, selectorFor, stepFor } from "./address.js";
import { isVisible, labelFor, labelOf, nameOf, resolveAll } from "./shared.js";
import { FIELD, kinOf, rowAround, TEST_IDS, textsIn, traitsOf } from "./traits.js";

/** @typedef {import("./resolve.js").Step} Step */
/** @typedef {import("./resolve.js").Target} Target */

const quoted = JSON.stringify;
const MENUS = "nav, header, footer, [role=navigation], [role=menu], [role=menubar], [role=toolbar], [role=tablist]";
const LONGEST_NAME = 80;
const MOST_OTHERS = 20;

/** @param {string} value @returns {Target} */
const css = (value) => ({ text: value, steps: [{ kind: "css", value }] });

/** @param {string} kind @param {string} text @returns {Target} */
const byText = (kind, text) => ({ text: `${kind}=${quoted(text)}`, steps: [{ kind, pattern: { text, exact: true } }] });

/** @param {string} role @param {string} text @returns {Target} */
const byRole = (role, text) => ({
  text: `role=${role}[name=${quoted(text)}]`,
  steps: [{ kind: "role", value: role, pattern: { text, exact: true } }],
});

/** @param {Element} element @param {string} name @returns {Target | undefined} */
function byAttribute(element, name) {
  const value = element.getAttribute(name);
  if (!value || value.length > 2 * LONGEST_NAME || /["\\\n]|>>|^(#$|javascript:)/.test(value)) return;
  return css(`${name.startsWith("data-") ? "" : CSS.escape(element.localName)}[${name}="${value}"]`);
}

/** The one element that a locator finds, if there is one. @param {Target} target */
export function soleMatch(target) {
  const [{ kind = "", value = "", pattern = undefined } = {}] = target.steps;
  try {
    const all =
      kind === "role" && pattern
        ? kinOf(value, pattern.text).filter((other) => nameOf(other) === pattern.text)
        : resolveAll(target);
    const shown = all.length > 1 ? all.filter(isVisible) : all;
    return shown.length === 1 ? shown[0] : undefined;
  } catch {
    return undefined; // the guard refuses some selectors while a protected field is filled
  }
}

/** A twin is told by a text in its row. @param {Element} element @param {Target} inner @returns {Target | undefined} */
function byRow(element, inner) {
  const row = rowAround(element);
  const own = element.textContent ?? "";
  const text = row && textsIn(row, 200).find((text) => text.length <= LONGEST_NAME && !own.includes(text));
  if (!row || !text) return;
  const rows = row.matches("li, tr, article") ? row.localName : kindOf(row);
  /** @type {Step[]} */
  const steps = [...css(rows).steps, { kind: "has-text", pattern: { text } }, ...inner.steps];
  return { text: `${rows} >> has-text=${quoted(text)} i >> ${inner.text}`, steps };
}

/** @param {Element} element */
export function fingerprint(element) {
  const traits = traitsOf(element);
  const name = traits.role ? nameOf(element) : "";
  const named = name && name.length <= LONGEST_NAME ? byRole(traits.role, name) : undefined;
  const kin = named ? kinOf(traits.role, name).filter((other) => other !== element) : [];
  // A long list shows its twins at once.
  const names = kin.slice(0, 5 * MOST_OTHERS).map((other) => nameOf(other));
  const field = element.matches(FIELD);
  const worded = !named && !field && traits.text && traits.text.length <= LONGEST_NAME;
  const text = worded ? byText("text", traits.text) : undefined;
  const label = field && labelOf(element);
  const sole = (/** @type {Target | undefined} */ target) =>
    target && soleMatch(target) === element ? target : undefined;

  const roleIsSole = named && !names.includes(name) && (kin.length === names.length || sole(named));
  const textIsSole = sole(text);
  const twins = named ? !roleIsSole : !!text && !textIsSole && !element.firstElementChild;
  const locators = Object.entries({
    "test id": sole(TEST_IDS.map((id) => byAttribute(element, id)).find(Boolean)),
    role: roleIsSole ? named : undefined,
    label: label && !roleIsSole ? sole(byText("label", label)) : undefined,
    id: stepFor(element).startsWith("#") ? sole(css(stepFor(element))) : undefined,
    name: sole(byAttribute(element, "name")),
    text: textIsSole,
    "nearby text": twins || (field && !named) ? sole(byRow(element, named ?? css(kindOf(element)))) : undefined,
    link: sole(byAttribute(element, "href")),
    class: kindOf(element).includes(".") ? sole(css(kindOf(element))) : undefined,
    structure: css(selectorFor(element)),
  }).flatMap(([kind, target]) => (target ? [{ kind, target: target.text }] : []));

  const isData = !field && traits.role !== "button" && !element.closest(MENUS);
  return {
    ...traits,
    label: labelFor(element),
    locators,
    twins,
    listed: !!traits.place && (twins || isData),
    others: [...new Set(names)].filter((other) => other !== name && other.length <= LONGEST_NAME).slice(0, MOST_OTHERS),
  };
}
