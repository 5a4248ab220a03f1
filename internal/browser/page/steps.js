// What has been done in the document, by the agent or by a person, so that repeat.js can do it again in a copy.

import { isProtected } from "./protect.js";

const MAX_STEPS = 200;
const MAX_LABEL_LENGTH = 80;
const MAX_LABEL_NODES = 30;

/**
 * One level of the way down to an element.
 * @typedef {object} Level
 * @property {string} tag
 * @property {number} index among the siblings with that tag
 * @property {boolean} shadow it is in the shadow tree of the level above
 * @property {string[]} [marks] the texts in it that none of those siblings has
 * @property {number[]} [others] a digest of the texts of each of them
 */

/**
 * @typedef {object} Step
 * @property {string} kind an event's type
 * @property {number} time
 * @property {Level[]} place
 * @property {string} label
 * @property {any} detail
 */

/** @type {Step[]} */
const steps = [];

/** The last step's element, and how far that could be scrolled. */
const last = { element: /** @type {Element | null} */ (null), extent: 0 };

/**
 * The element and those around it, from the root down, through shadow trees.
 * @param {Element} element
 */
export function wayTo(element) {
  const way = [];
  for (let at = /** @type {Element | null} */ (element); at; ) {
    way.push(at);
    at = at.parentNode instanceof ShadowRoot ? at.parentNode.host : at.parentElement;
  }
  return way.reverse();
}

/**
 * @param {Element} element
 * @returns {Level}
 */
export function levelOf(element) {
  let index = 0;
  for (let other = element.previousElementSibling; other; other = other.previousElementSibling) {
    if (other.localName === element.localName) index++;
  }
  return { tag: element.localName, index, shadow: element.parentNode instanceof ShadowRoot };
}

/**
 * What tells a step's element from others, if it has moved.
 * @param {Element} element
 */
export function stepLabelOf(element) {
  const nodes = document.createTreeWalker(element);
  let text = "";
  // The element may be the whole page, and this runs at each move and scroll.
  for (let seen = 0; seen < MAX_LABEL_NODES && !element.matches("textarea") && nodes.nextNode(); seen++) {
    if (nodes.currentNode instanceof Text) text += nodes.currentNode.substringData(0, MAX_LABEL_LENGTH).trim();
  }
  return `${element.getAttribute("name") ?? ""} ${text.slice(0, MAX_LABEL_LENGTH)}`;
}

/**
 * What a repeat needs of each kind of event, or undefined if it needs none. No key that types is kept, and nothing of a protected field.
 * @type {Record<string, (event: any, element: any) => unknown>}
 */
const DETAILS = {
  click: ({ isTrusted, ctrlKey, shiftKey, metaKey }) => (isTrusted ? { ctrlKey, shiftKey, metaKey } : undefined),
  // A menu that acts on the press or the release may be gone before there is a click.
  pointerdown: (event) => (event.button === 0 ? DETAILS.click?.(event, null) : undefined),
  dblclick: ({ isTrusted }) => (isTrusted ? {} : undefined),
  contextmenu: ({ isTrusted }) => (isTrusted ? {} : undefined),
  mousemove: ({ isTrusted }) => (isTrusted ? {} : undefined),
  submit: ({ submitter }) => (submitter ? undefined : {}),
  popstate: () => location.href,
  scroll: (_, { scrollLeft, scrollTop }) => ({ left: scrollLeft, top: scrollTop }),
  keydown({ isTrusted, key, code, keyCode, ctrlKey, shiftKey, metaKey }, element) {
    const types = key?.length === 1 && (element.isContentEditable || element.matches("input, textarea"));
    if (!isTrusted || types) return undefined;
    return { key, code, keyCode, which: keyCode, ctrlKey, shiftKey, metaKey };
  },
  input(_, element) {
    if (element.matches("[type=checkbox], [type=radio], [type=file]") || isProtected(element)) return undefined;
    return element.isContentEditable ? element.textContent : element.value;
  },
};

/**
 * Whether an event makes the last step needless.
 * @param {string} kind
 * @param {Element} element
 */
function supersedes(kind, element) {
  const previous = steps.at(-1)?.kind;
  if (previous === "mousemove") return element === last.element;
  if (previous !== kind) return false;
  if (kind === "click") return last.element !== element && last.element?.closest("label")?.control === element;
  return element === last.element && (kind === "input" || (kind === "scroll" && element.scrollHeight === last.extent));
}

/** @param {Event} event */
function note(event) {
  const kind = event.type;
  const [target] = event.composedPath();
  const element = target instanceof Element ? target : (document.scrollingElement ?? document.documentElement);
  const detail = steps.length > MAX_STEPS ? undefined : DETAILS[kind]?.(event, element);
  if (detail === undefined) return;
  // The press may have scrolled or replaced its element, so its place is the surer.
  const pressed = steps.findLast((step) => step.kind !== "scroll");
  if (kind === "click" && pressed?.kind === "pointerdown") {
    pressed.kind = kind;
    return;
  }
  if (supersedes(kind, element)) steps.pop();
  // Of the pointer's way only the end matters.
  if (kind === "mousemove" && steps.at(-1)?.kind === kind && steps.at(-2)?.kind === kind) steps.splice(-2, 1);
  steps.push({ kind, time: Date.now(), place: wayTo(element).map(levelOf), label: stepLabelOf(element), detail });
  last.element = element;
  last.extent = kind === "scroll" ? element.scrollHeight : 0;
}

export function listenToSteps() {
  for (const type of Object.keys(DETAILS)) addEventListener(type, note, { capture: true, passive: true });
}

/** The address at which the document was loaded, and the steps since. */
export const pastSteps = () => ({ url: performance.getEntriesByType("navigation")[0]?.name, steps });
