// Checking that the page holds what a call has filled in: once it has reacted, after blur, and after the later fields.

import { AUTOCOMPLETE_FIELD } from "./field.js";
import { pressSurfaceOf } from "./pointer.js";
import { Problem } from "./problem.js";
import { fieldValue, isProtected } from "./protect.js";
import { describe } from "./refs.js";
import { isScriptingDisabled, waitUntilQuiet } from "./settle.js";
import { focusedElement, isVisible, normaliseSpace } from "./tree.js";

/**
 * @typedef {object} Expectation
 * @property {() => boolean} holds
 * @property {() => unknown} actual
 * @property {() => boolean} [survives] the field has gone, and its value has not
 * @property {string} [next] what to try if it does not hold
 */

/**
 * The fields that the call has given a value so far, in order.
 * @type {Map<Element, Expectation>}
 */
const expectations = new Map();

/**
 * What was expected as each later field of the call began. That may turn out to be the same control.
 * @type {Map<Expectation, Element>}
 */
const earlier = new Map();

/**
 * The field that is yet to be left, and its value.
 * @type {{ field: HTMLElement, value: string } | undefined}
 */
let toLeave;

/**
 * The field that has been given text with no key.
 * @type {Element | undefined}
 */
let keyless;

/** Whether the text that the host sends for a fill has come, and who waits for it. */
const sentText = { hasCome: false, wake: () => {} };

export const filledFields = () => [...expectations.keys()];

/** @param {boolean} [follows] the call has filled another field of this document */
export function resetFill(follows) {
  toLeave = undefined;
  keyless = undefined;
  sentText.hasCome = false;
  if (!follows) {
    expectations.clear();
    earlier.clear();
  }
  for (const [field, expectation] of expectations) earlier.set(expectation, field);
}

/**
 * @param {Element} field
 * @param {Expectation["holds"]} holds
 * @param {Expectation["actual"]} actual
 * @param {Expectation["next"]} [next]
 */
export function expectValue(field, holds, actual, next) {
  expectations.delete(field);
  expectations.set(field, { holds, actual, next });
}

const MAX_QUOTED = 300;

/**
 * @param {Element} field
 * @param {unknown} actual
 */
export function holding(field, actual) {
  if (isProtected(field)) return "";
  const isLong = typeof actual === "string" && actual.length > MAX_QUOTED;
  return `: it holds ${JSON.stringify(isLong ? `${actual.slice(0, MAX_QUOTED)}…` : actual)}`;
}

/**
 * @param {Element} field
 * @param {unknown} actual
 */
export const notKept = (
  field,
  actual,
  next = "Give a value that the field accepts, or type it key by key with browser_type.",
) => new Problem("not_actionable", `${describe(field)} did not keep the value${holding(field, actual)}`, next);

/** Fails if a control was named twice, and has lost the first value. */
function confirmRepeated() {
  for (const [expectation, field] of earlier) {
    const later = expectations.get(field);
    if (!later || later === expectation || expectation.survives || !field.isConnected || expectation.holds()) continue;
    throw new Problem(
      "not_actionable",
      `${describe(field)} was filled twice, and the later value undid the earlier${holding(field, later.actual())}`,
      "Name each field once. For several options, give one value with commas between them.",
    );
  }
}

/** Also fails if the last field changed an earlier one, as a country empties a town. */
export function confirmFill() {
  confirmRepeated();
  const last = filledFields().at(-1);
  for (const [field, { holds, actual, survives, next }] of expectations) {
    if (survives) {
      if (survives()) continue;
      const message = `${describe(field)} closed when it lost the focus, and the page does not show the value`;
      throw new Problem("not_actionable", message, "Open it again, and fill it with submit.");
    }
    if (!field.isConnected || holds()) continue;
    if (field === last || !last) throw notKept(field, actual(), next);
    if (!isVisible(pressSurfaceOf(field))) continue;
    const now = actual();
    const what = now === "" ? "emptied" : "changed";
    throw new Problem(
      "not_actionable",
      `${describe(field)} was ${what} by the page once ${describe(last)} was filled${now === "" ? "" : holding(field, now)}`,
      "Give a value that it accepts, or fill them in the other order.",
    );
  }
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
 * Masks and editors change spacing, punctuation and case.
 * @param {string} text
 */
export const wordsIn = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/** How many letters and digits a mask may add, as a country's code or a unit. */
const MAX_ADDED = 8;

/**
 * Whether a text is an ISO date with its year put last. A day that could be a month leaves the order in doubt, and does not count.
 * @param {string} text
 * @param {string} value
 */
function isSameDate(text, value) {
  const iso = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](.+))?$/.exec(value);
  const local = /^(\d\d?)[-./](\d\d?)[-./](\d{4})(?:,? (.+))?$/.exec(text);
  if (!iso || !local || iso[1] !== local[3] || iso[4] !== local[4]) return false;
  const [month, day, first, second] = [Number(iso[2]), Number(iso[3]), Number(local[1]), Number(local[2])];
  return (day > 12 || day === month) && ((first === day && second === month) || (first === month && second === day));
}

/**
 * Whether a field's text is the value, perhaps as a mask writes it: "+1 (555) 0123" is 5550123, but 100 is not 10.
 * @param {string} text
 * @param {string} value
 */
function matchesValue(text, value) {
  if (text === value || isSameDate(text, value)) return true;
  if (text.trim() && value.trim() && !Number.isNaN(Number(text) + Number(value))) {
    const isGrouped = /^\d+\.\d{3}$/.test(text) && text.replace(".", "") === value;
    return isGrouped || Number(text) === Number(value);
  }
  const words = wordsIn(text);
  const wanted = wordsIn(value).join("");
  if (!wanted) return value ? text.includes(value.trim()) : words.length === 0;
  const edges = new Set([0]);
  let whole = "";
  for (const word of words) {
    whole += word;
    edges.add(whole.length);
  }
  if (whole.length - wanted.length > MAX_ADDED) return false;
  return [...edges].some((start) => edges.has(start + wanted.length) && whole.startsWith(wanted, start));
}

/**
 * @param {Element} field
 * @param {string} value
 */
export function expectText(field, value) {
  const holds = () => {
    const now = fieldValue(field);
    if (field.matches("[type=number]")) return now === value || (now !== "" && Number(now) === Number(value));
    const completed = value && field.matches(AUTOCOMPLETE_FIELD) && now.toLowerCase().startsWith(value.toLowerCase());
    return completed || matchesValue(now, value);
  };
  expectValue(field, holds, () => fieldValue(field));
}

/** @param {Event} event a `beforeinput`, which no script can make trusted */
export function noteText(event) {
  if (!event.isTrusted) return;
  sentText.hasCome = true;
  sentText.wake();
}

/** After this the host waits for Chrome's word that the text was sent, since it may have gone elsewhere. */
const MAX_TEXT_WAIT_MS = 20;

/** Input and calls reach a page by different ways. Returns whether the fill's text has come, and the page's listeners have run. */
export async function awaitText() {
  if (!sentText.hasCome && !isScriptingDisabled()) {
    await new Promise((resolve) => {
      sentText.wake = () => setTimeout(resolve);
      setTimeout(resolve, MAX_TEXT_WAIT_MS);
    });
    sentText.wake = () => {};
  }
  return sentText.hasCome;
}

/**
 * Has the field told of a key, once it has its text. A person's paste ends so, and many pages check a field only then.
 * @param {Element} field
 */
export function releaseKeyLater(field) {
  keyless = field;
}

export function releaseKey() {
  for (const type of ["keydown", "keyup"]) {
    keyless?.dispatchEvent(new KeyboardEvent(type, { key: "Unidentified", bubbles: true, composed: true }));
  }
  keyless = undefined;
}

/**
 * Has the field left once the page has reacted to its value.
 * @param {HTMLElement} field
 * @param {string} value
 */
export function leaveLater(field, value) {
  toLeave = { field, value };
}

/** Takes the focus from the field just filled and gives it back, since many judge a value only then. */
export async function leaveField() {
  const { field, value = "" } = toLeave ?? {};
  toLeave = undefined;
  const expectation = field && expectations.get(field);
  if (!expectation?.holds() || !field || focusedElement() !== field) return;
  field.blur();
  await waitUntilQuiet(false);
  // A list of tags or tasks takes the text out of its field.
  const isShown = () => normaliseSpace(document.body.innerText).includes(normaliseSpace(value));
  if (!isVisible(field)) {
    const successor = field.id ? document.getElementById(field.id) : null;
    if (successor && successor !== field) expectText(successor, value);
    else if (!isProtected(field)) expectation.survives = isShown;
  } else if (
    fieldValue(field) === "" &&
    /\p{L}/u.test(value) &&
    isShown() &&
    !field.matches(":invalid, [aria-invalid=true]")
  ) {
    expectations.delete(field);
  }
  if (focusedElement() === document.body) field.focus({ preventScroll: true });
}
