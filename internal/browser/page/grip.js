// Whether a pressed element is still under the pointer as its drag begins. If the page has moved it meanwhile, as a
// delayed filter does, a library carries it far from the pointer, and Chrome drags whatever has taken its place.

import { coversPoint } from "./pointer.js";

/** @type {{ element: Element, point: import("./pointer.js").Point, slipped: boolean } | undefined} */
let grip;

/**
 * @param {Element} element what is about to be pressed
 * @param {import("./pointer.js").Point} point
 */
export function noteGrip(element, point) {
  grip = coversPoint(element, point) ? { element, point, slipped: false } : undefined;
}

/** Judges the grip at the pointer's next move. If it has slipped, the page sees nothing more but the release. */
export function watchGrip() {
  const watched = grip;
  if (!watched) return;
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal };
  /** @param {Event} event */
  const keepFromPage = (event) => {
    if (!event.isTrusted) return;
    // A page that draws the element anew has taken the press.
    watched.slipped ||= watched.element.isConnected && !coversPoint(watched.element, watched.point);
    if (!watched.slipped) return stop.abort();
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ["pointermove", "mousemove", "dragstart", "click"]) addEventListener(type, keepFromPage, options);
  addEventListener("pointerup", () => setTimeout(() => stop.abort()), options); // after the click
  addEventListener("pointerdown", () => stop.abort(), options);
}

export const gripSlipped = () => grip?.slipped ?? false;
