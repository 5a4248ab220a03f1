// Scrolling the page, or the box in it that scrolls.

import { closest, selectAll } from "./tree.js";

/** A document may have no element at all, as just after `document.open()`. */
const page = () => document.scrollingElement ?? document.documentElement ?? document.createElement("html");

/** @param {Element} element */
const scrolls = (element) =>
  element.scrollHeight > element.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(element).overflowY);

/** Apps often fix the page and scroll one large box in it. */
function mainScroller() {
  if (page().scrollHeight > page().clientHeight + 1) return page();
  const area = (/** @type {Element} */ box) => box.clientWidth * box.clientHeight;
  return (
    selectAll("*")
      .filter(scrolls)
      .sort((a, b) => area(b) - area(a))[0] ?? page()
  );
}

let last = { box: /** @type {Element | undefined} */ (undefined), height: 0 };

/**
 * @param {Element | undefined} element
 * @param {string} by pixels, "page", "end" or "top"; "" brings the element into view
 */
export function scroll(element, by) {
  const box = element ? (closest(element, scrolls) ?? page()) : mainScroller();
  last = { box, height: box.scrollHeight };
  const distances = { page: box.clientHeight * 0.9, end: box.scrollHeight, top: -box.scrollHeight };
  if (element && !by) element.scrollIntoView({ block: "center", behavior: "instant" });
  else box.scrollBy({ top: distances[/** @type {"page"} */ (by || "page")] ?? Number(by), behavior: "instant" });
}

/** Where the last scroll left its box, now that the page has reacted. */
export function scrolled() {
  const { box = page(), height } = last;
  return { at_end: box.scrollTop + box.clientHeight >= box.scrollHeight - 1, grew: box.scrollHeight > height };
}
