// In a copy of a page: repeats the steps that steps.js noted, and finds the traced element again.

import { digestOf, extraOperations, isProtected, selectAll, stepLabelOf, textsIn, tracedValueOf } from "./shared.js";

/** @typedef {import("./steps.js").Level} Level */

const MAX_TEXTS = 300;
const MAX_TEXT_LENGTH = 80;

/**
 * Goes down to a place. At each level it takes the sibling that has the most of the marks, so it follows a row that has moved.
 * `moved` says that a row has none of the texts left that told it from the others, so another may have taken its place.
 * @param {Level[]} place
 * @param {string} shown the element's own text in the first load
 */
function follow(place, shown = "") {
  const isOwn = (/** @type {string} */ text) => shown.includes(text);
  /** @type {Element | undefined} */
  let element;
  let moved = false;
  for (const { tag, index, shadow, marks = [], others = [] } of place) {
    const parent = shadow ? element?.shadowRoot : (element ?? document);
    const siblings = [...(parent?.children ?? [])].filter((child) => child.localName === tag);
    const marksIn = (/** @type {Element} */ row) => textsIn(row).filter((text) => marks.includes(text));
    // Another row may come to show what the element did, so that counts only where nothing else does.
    const worth = (/** @type {string[]} */ texts) =>
      texts.filter((text) => !isOwn(text)).length || Math.min(1, texts.length);
    element = siblings[index];
    let held = element && marks.length > 0 ? marksIn(element) : [];
    for (const other of held.length < marks.length ? siblings : []) {
      const its = marksIn(other);
      if (worth(its) <= worth(held)) continue;
      element = other;
      held = its;
    }
    // A row whose only mark was the value itself is the one that is none of the others.
    const isOther = (/** @type {Element} */ row) => others.includes(digestOf(textsIn(row)));
    if (element && marks.length > 0 && held.length === 0 && isOther(element)) {
      const fresh = siblings.filter((row) => !isOther(row));
      if (fresh.length === 1) [element] = fresh;
      else moved = true;
    }
    if (!element) break;
    moved ||= marks.some((text) => !isOwn(text)) && held.every(isOwn);
  }
  return { element, moved };
}

/**
 * @param {Element} _
 * @param {{ place: Level[], attribute?: string, text: string }} args
 */
function readPlace(_, { place, attribute, text }) {
  const { element, moved } = follow(place, text);
  if (!element || isProtected(element)) return { found: false };
  const value = attribute ? element.getAttribute(attribute) : tracedValueOf(element);
  const elements = document.getElementsByTagName("*").length;
  return { found: true, moved, value: value ?? "", elements, texts: firstTexts() };
}

function firstTexts() {
  const texts = [];
  const nodes = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  while (texts.length < MAX_TEXTS && nodes.nextNode()) {
    const { nodeValue, parentElement } = nodes.currentNode;
    const text = nodeValue?.trim().slice(0, MAX_TEXT_LENGTH);
    if (text && !parentElement?.matches("script, style, textarea")) texts.push(text);
  }
  return texts;
}

/**
 * @param {Element} element
 * @param {string[]} types
 * @param {MouseEventInit} init
 */
function point(element, types, init) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const at = {
    clientX: left + width / 2,
    clientY: top + height / 2,
    view: window,
    pointerType: "mouse",
    isPrimary: true,
  };
  for (const type of types) {
    const Kind = type.startsWith("pointer") ? PointerEvent : MouseEvent;
    const buttons = type.endsWith("down") ? 1 : 0;
    element.dispatchEvent(new Kind(type, { ...SPREADS, bubbles: !type.endsWith("enter"), ...at, buttons, ...init }));
  }
}

const SPREADS = { bubbles: true, cancelable: true, composed: true };
const ARRIVAL = ["pointerover", "mouseover", "pointerenter", "mouseenter", "pointermove", "mousemove"];

/**
 * @param {any} element
 * @param {MouseEventInit} keys
 */
function press(element, keys) {
  point(element, [...ARRIVAL, "pointerdown", "mousedown"], { detail: 1, ...keys });
  element.closest("a, button, input, select, textarea, [tabindex]")?.focus({ preventScroll: true });
  point(element, ["pointerup", "mouseup"], { detail: 1, ...keys });
}

/** @type {Record<string, (element: any, detail: any) => void>} */
const STEPS = {
  pointerdown: press,
  click(element, keys) {
    press(element, keys);
    point(element, ["click"], { detail: 1, ...keys });
  },
  dblclick: (element) => point(element, ["dblclick"], { detail: 2 }),
  contextmenu: (element) => point(element, [...ARRIVAL, "mousedown", "contextmenu", "mouseup"], { button: 2 }),
  mousemove: (element) => point(element, ARRIVAL, {}),
  submit: (element) => element.requestSubmit?.(),
  popstate(_, url) {
    if (location.href === url) return;
    history.replaceState(null, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
    dispatchEvent(new HashChangeEvent("hashchange", { newURL: url }));
  },
  scroll: (element, to) => element.scrollTo({ ...to, behavior: "instant" }),
  keydown(element, key) {
    const types = key.key === "Enter" ? ["keydown", "keypress", "keyup"] : ["keydown", "keyup"];
    for (const type of types) element.dispatchEvent(new KeyboardEvent(type, { ...SPREADS, ...key }));
  },
  input(element, value) {
    element.focus({ preventScroll: true });
    element[element.isContentEditable ? "textContent" : "value"] = value;
    element.dispatchEvent(new InputEvent("input", { ...SPREADS, inputType: "insertText", data: value }));
    element.dispatchEvent(new KeyboardEvent("keyup", SPREADS));
    element.dispatchEvent(new Event("change", SPREADS));
  },
};

/**
 * Reports whether the step's element is there.
 * @param {Element} _
 * @param {{ step: import("./steps.js").Step }} args
 */
function repeatStep(_, { step: { kind, place, label, detail } }) {
  let { element } = follow(place);
  if (!element || stepLabelOf(element) !== label) {
    const alike = selectAll(CSS.escape(place.at(-1)?.tag ?? "html")).filter((other) => stepLabelOf(other) === label);
    if (alike.length === 1) [element] = alike;
  }
  if (element) STEPS[kind]?.(element, detail);
  return !!element;
}

Object.assign(extraOperations, { readPlace, repeatStep });
