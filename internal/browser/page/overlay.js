// What is drawn over the page for the length of a screenshot.

import { ACCENT, appendBox } from "./draw.js";
import { fieldValue, filledProtected } from "./protect.js";
import { focusedElement, isVisible, roots, selectAll } from "./tree.js";

/** @type {(() => void)[]} */
let undo = [];

/** @param {Element} element @param {string} property @param {string} value */
function restyle(element, property, value) {
  const { style } = /** @type {HTMLElement} */ (element);
  const before = element.getAttribute("style");
  // Only an inline !important outranks all of the page's own rules.
  style.setProperty("transition", "none", "important");
  style.setProperty(property, value, "important");
  undo.push(() => {
    style.cssText = before ?? "";
    if (before === null) element.removeAttribute("style");
  });
}

/** @param {Element} field */
const isPasswordInput = (field) => field instanceof HTMLInputElement && field.type === "password";

/** Each text that a picture could show, with the element that holds it. */
export function shownTexts() {
  const fields = selectAll("input, textarea").filter((field) => !isPasswordInput(field));
  /** @type {[string, Element][]} */
  const texts = fields.map((field) => [fieldValue(field), field]);
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let text = walker.nextNode(); text; text = walker.nextNode()) {
      const holder = text.parentElement ?? (root instanceof ShadowRoot ? root.host : null);
      if (holder && !holder.matches("script, style") && text.nodeValue?.trim()) texts.push([text.nodeValue, holder]);
    }
  }
  return texts;
}

/**
 * What no picture may show: protected fields that show their value, the texts that hold a secret, and the given frames.
 * @param {string[]} secretTexts
 * @param {(owner: Element) => boolean} isRefused
 */
function revealingElements(secretTexts, isRefused) {
  const values = filledProtected.map(fieldValue).filter((value) => value.length > 3);
  const holdsSecret = (/** @type {string} */ text) =>
    secretTexts.includes(text) || values.some((value) => text.includes(value));
  const copies =
    secretTexts.length + values.length > 0
      ? shownTexts()
          .filter(([text]) => holdsSecret(text))
          .map(([, holder]) => holder)
      : [];
  return new Set([
    ...filledProtected.filter((field) => !isPasswordInput(field)),
    ...copies,
    ...selectAll("iframe, frame, embed, object").filter(isRefused),
  ]);
}

/** @param {Parameters<typeof revealingElements>} what */
export function hideSecrets(...what) {
  for (const element of revealingElements(...what)) restyle(element, "opacity", "0");
}

/**
 * Where an element is drawn, with whatever reaches out of it. An option is drawn by its menu.
 * @param {Element} element
 */
function rectsOf(element) {
  const holders = [element, ...roots.filter((root) => root instanceof ShadowRoot && root.host === element)];
  const inner = holders.flatMap((holder) => {
    const contents = document.createRange();
    contents.selectNodeContents(holder);
    return [...contents.getClientRects()];
  });
  return [...(element.closest("select") ?? element).getClientRects(), ...inner];
}

/**
 * Measures what hideSecrets would hide, and changes nothing.
 * @param {Parameters<typeof revealingElements>} what
 */
export function coversOf(...what) {
  const { offsetLeft = 0, offsetTop = 0, width = innerWidth, scale = 1 } = visualViewport ?? {};
  const boxes = [...revealingElements(...what)]
    .flatMap(rectsOf)
    .map(({ x, y, width, height }) => ({ x: x - offsetLeft, y: y - offsetTop, width, height }));
  return { boxes, width, ratio: devicePixelRatio * scale };
}

/** It blinks, so two pictures of one page would differ. */
export function hideCaret() {
  const field = focusedElement();
  if (field?.matches(":read-write")) restyle(field, "caret-color", "transparent");
}

/** @param {[Element, string][]} labels */
export function drawLabels(labels) {
  // Measuring between two drawings would lay the page out again for each label.
  const places = labels
    .filter(([element]) => isVisible(element))
    .map(([element, text]) => /** @type {const} */ ([element.getBoundingClientRect(), text]));
  const x = scrollX;
  const y = scrollY;
  const layer = appendBox(
    document.documentElement,
    "all:initial;position:absolute;left:0;top:0;z-index:2147483647;pointer-events:none",
  );
  undo.push(() => layer.remove());
  const shadow = layer.attachShadow({ mode: "open" });
  for (const [{ left, top, width, height }, text] of places) {
    const box = appendBox(
      shadow,
      `position:absolute;left:${left + x}px;top:${top + y}px;width:${width}px;height:${height}px;outline:1px solid ${ACCENT}`,
    );
    appendBox(
      box,
      `position:absolute;left:-1px;top:${top < 12 ? 0 : -12}px;padding:0 2px;background:${ACCENT};color:#fff;font:bold 10px/12px sans-serif`,
      text,
    );
  }
}

export function clearOverlay() {
  for (const step of undo.reverse()) step();
  undo = [];
}
