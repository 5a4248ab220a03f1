// What is drawn over the page for the length of a screenshot.

import { ACCENT, draw } from "./draw.js";
import { filled, valueIn } from "./protect.js";
import { isVisible, roots, selectAll } from "./tree.js";

/** @type {(() => void)[]} */
let undo = [];

/** @param {Element} element */
function blank(element) {
  const { style } = /** @type {HTMLElement} */ (element);
  const before = element.getAttribute("style");
  // Only an inline !important outranks all of the page's own rules.
  style.setProperty("transition", "none", "important");
  style.setProperty("opacity", "0", "important");
  undo.push(() => {
    style.cssText = before ?? "";
    if (before === null) element.removeAttribute("style");
  });
}

/** @param {Element} field */
const masked = (field) => field instanceof HTMLInputElement && field.type === "password";

/** Each text that a picture could show, with the element that holds it. */
export function shownTexts() {
  const fields = selectAll("input, textarea").filter((field) => !masked(field));
  /** @type {[string, Element][]} */
  const texts = fields.map((field) => [valueIn(field), field]);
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
 * Blanks protected fields that show their value, the texts that tell a secret, and the given frames.
 * @param {string[]} telling
 * @param {(owner: Element) => boolean} isRefused
 */
export function conceal(telling, isRefused) {
  const values = filled.map(valueIn).filter((value) => value.length > 3);
  const tells = (/** @type {string} */ text) => telling.includes(text) || values.some((value) => text.includes(value));
  const copies =
    telling.length + values.length > 0
      ? shownTexts()
          .filter(([text]) => tells(text))
          .map(([, holder]) => holder)
      : [];
  new Set([
    ...filled.filter((field) => !masked(field)),
    ...copies,
    ...selectAll("iframe, frame, embed, object").filter(isRefused),
  ]).forEach(blank);
}

/** @param {[Element, string][]} labels */
export function drawLabels(labels) {
  // Measuring between two drawings would lay the page out again for each label.
  const places = labels
    .filter(([element]) => isVisible(element))
    .map(([element, text]) => /** @type {const} */ ([element.getBoundingClientRect(), text]));
  const [x, y] = [scrollX, scrollY];
  const layer = draw(
    document.documentElement,
    "all:initial;position:absolute;left:0;top:0;z-index:2147483647;pointer-events:none",
  );
  undo.push(() => layer.remove());
  const shadow = layer.attachShadow({ mode: "open" });
  for (const [{ left, top, width, height }, text] of places) {
    const box = draw(
      shadow,
      `position:absolute;left:${left + x}px;top:${top + y}px;width:${width}px;height:${height}px;outline:1px solid ${ACCENT}`,
    );
    draw(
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
