// Filling a field, and checking that the page took the value.

import { aim, notReady } from "./pointer.js";
import { Problem } from "./problem.js";
import { isProtected, refusal, takesSecret, valueIn } from "./protect.js";
import { describe, refFor } from "./refs.js";
import { checkedState, isDisabled } from "./role.js";
import { expectSuggestions } from "./settle.js";
import { optionsOf } from "./state.js";
import { contains, focused, isVisible, selectAll, tidy } from "./tree.js";

/** Types whose widgets take no typed text. */
const PICKED = /^(color|date|datetime-local|month|range|time|week)$/;

export const SUGGESTS = "[role=combobox], [aria-autocomplete]:not([aria-autocomplete=none])";

/**
 * The field that an element stands for: itself, its label's control, or the only one inside it.
 * @param {Element} element
 */
export function fieldOf(element) {
  if (element.matches("input, select, textarea, :read-write") || checkedState(element) !== undefined) return element;
  const inside = selectAll("input:not([type=hidden]), select, textarea, [contenteditable]", element);
  return element.closest("label")?.control ?? (inside.length === 1 ? inside[0] : undefined) ?? element;
}

/** Throws if the last fill did not hold. @type {(() => void) | undefined} */
let check;

/** The fields that the call has given a value so far, in order. @type {Element[]} */
let entered = [];

/** @param {Element} field */
const isEmpty = (field) => !Reflect.get(field, "value");

/** Also fails if the last field emptied an earlier one, as a country does a town. */
export function confirmFill() {
  check?.();
  const last = entered.at(-1);
  const emptied = entered.find((field) => field !== last && isEmpty(field) && isVisible(field));
  if (!last || !emptied) return;
  const message = `${describe(emptied)} was emptied by the page once ${describe(last)} was filled`;
  throw new Problem("not_actionable", message, "Fill them in the other order, or in separate calls.");
}

/** @param {boolean} [follows] another field of the same call, in this document */
export function forgetFill(follows) {
  check = undefined;
  entered = follows ? entered.filter((field) => !isEmpty(field)) : [];
}

/** Lets a settled page answer for the fill too, which saves the host a call. */
export function fillHolds() {
  try {
    confirmFill();
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {Element} field
 * @param {() => boolean} holds
 * @param {() => unknown} actual
 */
function expect(field, holds, actual) {
  entered.push(field);
  check = () => {
    if (!field.isConnected || holds()) return;
    const now = isProtected(field) ? "" : `: it holds ${JSON.stringify(actual())}`;
    throw new Problem(
      "not_actionable",
      `${describe(field)} did not keep the value${now}`,
      "Give a value that the field accepts, or type it key by key with delay_ms.",
    );
  };
}

/** @param {Element} field */
function announce(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @typedef {{ value?: string, label?: string, index?: number, either?: string }} Option */

/**
 * @param {HTMLSelectElement} select
 * @param {Option[]} wanted
 */
function choose(select, wanted) {
  const options = [...select.options];
  /** @param {(option: HTMLOptionElement, index: number) => boolean} fits */
  const find = (fits) => options.find((option, index) => fits(option, index) && !option.matches(":disabled"));
  const chosen = wanted.map(({ either, value = either, label = either, index }) => {
    const shown = tidy(label);
    // The place in the list is the index, which the property takes a walk of the list to find.
    const option =
      (value === undefined ? undefined : find((o) => o.value === value)) ??
      find((o, place) => place === index || (label !== undefined && tidy(o.label) === shown));
    if (option) return option;
    const message = `${describe(select)} has no option ${JSON.stringify(value ?? label ?? index)}`;
    throw new Problem("not_found", message, `Choose from ${optionsOf(select)}.`).forNow();
  });
  select.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  const values = chosen.map((option) => option.value);
  const selected = () => [...select.selectedOptions].map((option) => option.value);
  announce(select);
  expect(select, () => values.every((value) => selected().includes(value)), selected);
  return values;
}

/**
 * A snapshot lists labels, so "1" means the option that reads 1, though the next may have the value 1.
 * @param {HTMLSelectElement} select
 * @param {string} text
 * @returns {Option}
 */
function optionShownAs(select, text) {
  const shown = tidy(text);
  return [...select.options].some((option) => tidy(option.label) === shown) ? { label: text } : { either: text };
}

/**
 * @param {HTMLInputElement} input
 * @param {string} value
 */
function pick(input, value) {
  const before = input.value;
  input.value = value;
  const taken = input.value;
  if (
    input.type === "range"
      ? Number(taken) !== Number(value)
      : !taken !== !value || (input.type === "color" && taken !== value.toLowerCase())
  ) {
    input.value = before;
    const forms =
      "2030-12-31 for a date, 23:59 for a time, #rrggbb for a colour, or a step between min and max for a range";
    throw new Problem(
      "invalid",
      `${describe(input)} of type ${input.type} cannot hold ${JSON.stringify(value)}`,
      `Write ${forms}.`,
    );
  }
  announce(input);
  expect(
    input,
    () => input.value === taken,
    () => input.value,
  );
}

/** @param {HTMLElement} field */
function selectContent(field) {
  field.focus();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  if (!contains(focused() ?? document.head, field) || (focused() === document.body) !== (field === document.body)) {
    throw notReady(field, "does not take the focus");
  }
}

/** Masks and editors change spacing, punctuation and case. @param {string} text */
const wordsIn = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * Whether a field's text is the value, perhaps as a mask writes it: "+1 (555) 0123" is 5550123, but 100 is not 10.
 * @param {string} text
 * @param {string} value
 */
function reads(text, value) {
  if (text === value) return true;
  if (/[.-]/.test(value) && !Number.isNaN(Number(text) + Number(value)))
    return text !== "" && Number(text) === Number(value);
  const [words, wanted] = [wordsIn(text), wordsIn(value).join("")];
  if (!wanted) return value ? text.includes(value.trim()) : words.length === 0;
  const edges = new Set([0]);
  let whole = "";
  for (const word of words) {
    whole += word;
    edges.add(whole.length);
  }
  return [...edges].some((start) => edges.has(start + wanted.length) && whole.startsWith(wanted, start));
}

/**
 * @param {Element} field
 * @param {string} value
 */
function expectText(field, value) {
  const holds = () => {
    const now = valueIn(field);
    if (field.matches("[type=number]")) return now === value || (now !== "" && Number(now) === Number(value));
    const completed = value && field.matches(SUGGESTS) && now.toLowerCase().startsWith(value.toLowerCase());
    return completed || reads(now, value);
  };
  expect(field, holds, () => valueIn(field));
}

/** @param {Element} field */
async function readyForText(field) {
  if (isDisabled(field)) throw notReady(field, "is disabled");
  if (field.matches("[readonly]")) throw notReady(field, "is read-only");
  await reachable(field);
}

/**
 * A field is often under its own floating label or styled stand-in, which keeps no keyboard from it.
 * @param {Element} field
 */
async function reachable(field) {
  try {
    await aim(field);
  } catch (problem) {
    const wrapper = field.parentElement;
    if (!wrapper || !field.checkVisibility() || isDisabled(field) || wrapper.clientHeight > 3 * field.clientHeight + 40)
      throw problem;
    await aim(wrapper);
  }
}

/**
 * Fills what script can fill, and otherwise tells the host which input to send.
 * @param {Element} element
 * @param {{ value: string, options?: Option[], kind?: string }} wanted
 * @returns {Promise<{ by: "nothing" | "text" | "keys" | "click" | "files" | "chooser", selected?: string[] }>}
 */
export async function beginFill(element, { value, options, kind }) {
  const field = fieldOf(element);
  if (isProtected(field)) throw refusal(`${describe(field)} is a protected field`);
  const state = checkedState(field);
  const takesText = field.matches("input:not([type=file], [type=button]), select, textarea, :read-write");
  if (kind === "checkbox" ? state === undefined : kind === "file" && takesText) {
    const wanted = kind === "file" ? "a file input" : "a checkbox, radio button or switch";
    throw new Problem("invalid", `${describe(field)} is not ${wanted}`, "Target one, or its label.");
  }
  if (state !== undefined) {
    if (!/^(true|false)$/.test(value))
      throw new Problem(
        "invalid",
        `${describe(field)} takes "true" or "false", not ${JSON.stringify(value)}`,
        "Give one of the two.",
      );
    const wanted = value === "true";
    if (state === wanted) return { by: "nothing" };
    if (!wanted && field.matches("[type=radio], [role=radio]"))
      throw new Problem("invalid", `${describe(field)} cannot be unchecked`, "Check another one of its group.");
    expect(
      field,
      () => checkedState(field) === wanted,
      () => checkedState(field),
    );
    return { by: "click" };
  }
  if (field instanceof HTMLSelectElement) {
    await reachable(field);
    field.focus();
    const several =
      field.multiple && ![...field.options].some((option) => [option.value, option.label].includes(value));
    const selected = choose(
      field,
      options ??
        (several ? value.split(",") : [value]).map((text) => optionShownAs(field, several ? text.trim() : text)),
    );
    return { by: "nothing", selected };
  }
  if (options)
    throw new Problem("invalid", `${describe(field)} is not a select element`, "Click it, then click the option.");
  if (field.matches("input[type=file]")) return { by: "files" };
  if (
    field.matches("input:is([type=button], [type=submit], [type=reset], [type=image])") ||
    !field.matches("input, textarea, :read-write")
  ) {
    return { by: "chooser" };
  }
  await readyForText(field);
  if (field instanceof HTMLInputElement && PICKED.test(field.type)) {
    field.focus();
    pick(field, value);
    return { by: "nothing" };
  }
  selectContent(/** @type {HTMLElement} */ (field));
  expectText(field, value);
  if (value && field.matches(SUGGESTS)) expectSuggestions();
  // Suggestion lists often listen for keys alone.
  return { by: field.matches(`${SUGGESTS}, [onkeyup], [onkeydown]`) ? "keys" : "text" };
}

/**
 * Without a value, says which origin asks. With one, enters it: focus and entry are
 * one step, so that no script can move the focus and receive the secret elsewhere.
 * @param {Element} element
 * @param {{ value?: string, origin?: string }} secret
 */
export async function fillSecret(element, { value, origin }) {
  const field = fieldOf(element);
  if (!takesSecret(field)) {
    const message = `${describe(field)} is not a password, code or card field, so a secret would be readable there (rule: secrets)`;
    throw new Problem("denied", message, "Target the protected field itself.");
  }
  await readyForText(field);
  if (value !== undefined) {
    if (origin !== self.origin) throw notReady(field, "moved to another origin");
    selectContent(/** @type {HTMLElement} */ (field));
    document.execCommand("insertText", false, value);
    expectText(field, value);
  }
  return self.origin;
}

/**
 * Fails unless the input takes that many files. For none, it empties the input.
 * @param {Element} field
 * @param {number} count
 */
export function takesFiles(field, count) {
  if (isDisabled(field)) throw notReady(field, "is disabled");
  if (count > 1 && !field.hasAttribute("multiple"))
    throw new Problem(
      "invalid",
      `${describe(field)} takes one file, and was given ${count}`,
      "Upload them one at a time.",
    );
  if (count === 0) {
    /** @type {HTMLInputElement} */ (field).value = "";
    announce(field);
  }
}

/**
 * Has the next check fail if the browser holds a form back.
 * @param {HTMLFormElement} form
 */
function expectSubmit(form) {
  /** @type {HTMLInputElement | undefined} */
  let invalid;
  const watching = new AbortController();
  const note = (/** @type {Event} */ event) => {
    const field = /** @type {HTMLInputElement} */ (event.target);
    if (field.form === form) invalid ??= field;
  };
  form.getRootNode().addEventListener("invalid", note, { capture: true, signal: watching.signal });
  check = () => {
    watching.abort();
    if (!invalid) return;
    const why = isProtected(invalid) ? "" : `: ${tidy(invalid.validationMessage)}`;
    throw new Problem("not_actionable", `the form refuses ${describe(invalid)}${why}`, "Fill that field, with submit.");
  };
}

/**
 * The ref of the button that submits a field's form, or "" if none is shown.
 * @param {Element | undefined} field
 */
export function submitterOf(field) {
  const form = /** @type {HTMLInputElement | undefined} */ (field)?.form;
  if (form) expectSubmit(form);
  const button =
    form &&
    selectAll("button, input").find(
      (control) => Reflect.get(control, "form") === form && /^(submit|image)$/.test(Reflect.get(control, "type")),
    );
  return button && isVisible(button) ? refFor(button) : "";
}
