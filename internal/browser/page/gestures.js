// What a person's hovering, dragging and scrolling come to, for the recorder. Most of it is no step at all.

import { enclosingControl, selectAll } from "./shared.js";

const CONTROLS = "a, button, input, select, label, [role^=menuitem], [role=option], [role=button]";
/** A menu shares an ancestor with what opens it, at most this far up. */
const MOST_LEVELS = 3;
/** How long, in ms, a menu may take to open, and more of a page to load. */
const [MENU_DELAY, LOAD_DELAY] = [1000, 3000];
const PERIOD = 200;

/** The controls that showed at the last look. @type {Set<Element> | undefined} */
let shown;
/** @type {WeakMap<Element, Element>} */
const openers = new WeakMap();
/** What the pointer has lately been over, the newest first. @type {{ element: Element, at: number }[]} */
let trail = [];
/** What was last pressed or typed in. @type {Element | undefined} */
let used;
/** @type {number | undefined} */
let looking;
let lookUntil = 0;

/** How far up from one element the other is met. @param {Element | undefined} from @param {Element} to */
function levelsBetween(from, to) {
  for (let up = 0, at = from; at && at !== document.body; up++, at = at.parentElement ?? undefined) {
    if (at.contains(to) || controls(at, to)) return up;
  }
  return Number.POSITIVE_INFINITY;
}

/** @param {Element} opener @param {Element} control */
const controls = (opener, control) =>
  document.getElementById(opener.getAttribute("aria-controls") ?? "")?.contains(control);

/** @param {Element} element */
const shows = (element) =>
  element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
  element.getBoundingClientRect().right + scrollX > 0;

/** Puts each control that has just appeared down to what was hovered beside it, unless a click or a key came closer. */
function look() {
  const before = shown;
  shown = new Set(selectAll(CONTROLS).filter(shows));
  const fresh = [...shown].filter((control) => before && !before.has(control));
  const hovered = trail
    .filter(({ element, at }) => performance.now() - at < MENU_DELAY && !fresh.some((it) => it.contains(element)))
    .map(({ element }) => element);
  for (const control of fresh) {
    const limit = Math.min(MOST_LEVELS + 1, levelsBetween(used, control));
    const opener = hovered.find((element) => levelsBetween(element, control) < limit);
    if (opener) openers.set(control, opener);
    else openers.delete(control);
  }
}

/** Looks go on for a while after each sign of the person, and then cost the page nothing. */
function keepLooking() {
  lookUntil = performance.now() + LOAD_DELAY;
  looking ??= setInterval(() => {
    look();
    if (performance.now() > lookUntil) looking = void clearInterval(looking);
  }, PERIOD);
}

keepLooking();
addEventListener("DOMContentLoaded", look); // a hover may come before the first timer

/** @param {Element} hit */
export function noteHover(hit) {
  const element = enclosingControl(hit) ?? hit.closest("svg") ?? hit;
  if (element === trail[0]?.element) return;
  trail = [{ element, at: performance.now() }, ...trail.slice(0, 1)];
  look();
  keepLooking();
}

/** @param {Element} element what is pressed or typed in */
export function noteInput(element) {
  [used, trail] = [element, []];
  keepLooking();
}

/** What was hovered to bring a control into view, outermost first. Each is told once. @param {Element} element @returns {Element[]} */
export function openersOf(element) {
  const control = element.closest(CONTROLS) ?? element;
  const opener = openers.get(control);
  openers.delete(control);
  return opener?.isConnected ? [...openersOf(opener), opener] : [];
}

/** What lies under a dragged element, unless the drag stayed on its own ground. @param {MouseEvent} at @param {Element} source */
export function goalAt({ x, y }, source) {
  const under = document.elementsFromPoint(x, y).find((element) => !source.contains(element));
  return under && !under.contains(source) ? (enclosingControl(under) ?? under) : undefined;
}

/** @type {number | undefined} */
let growing;

/**
 * Reports what is being scrolled if, near its end, it soon grows.
 * @param {Element} from
 * @param {(scroller: Element) => void} grown
 */
export function watchGrowth(from, grown) {
  let at = /** @type {Element | null} */ (from);
  while (at && !(at.scrollHeight > at.clientHeight && /auto|scroll/.test(getComputedStyle(at).overflowY)))
    at = at.parentElement;
  const scroller = at && !at.matches("html, body") ? at : document.scrollingElement;
  if (!scroller || growing) return;
  const [height, began, before] = [scroller.scrollHeight, performance.now(), used];
  growing = setInterval(() => {
    const nearEnd = scroller.scrollTop + 2 * scroller.clientHeight >= height;
    const grew = used === before && nearEnd && scroller.scrollHeight > height;
    if (grew) grown(scroller);
    if (grew || performance.now() - began > LOAD_DELAY) growing = void clearInterval(growing);
  }, PERIOD / 4);
}
