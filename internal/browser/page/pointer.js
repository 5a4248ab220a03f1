// Where to put the pointer for an element, and proof that the press reached it.

import { Problem } from "./problem.js";
import { isProtected, protectedFieldProblem } from "./protect.js";
import { describe } from "./refs.js";
import { enclosingControl, isDisabled } from "./role.js";
import { isMoving, isScriptingDisabled, nextFrame } from "./settle.js";
import {
  boxesOf,
  closest,
  contains,
  focusedElement,
  innermost,
  isVisible,
  parentOf,
  renderedElementOf,
} from "./tree.js";

/**
 * @typedef {{ x: number, y: number }} Point
 * @typedef {{ position?: Point | null, disabledToo?: boolean, force?: boolean, noScroll?: boolean }} Aim
 * @typedef {{ left: number, top: number, right: number, bottom: number }} Area
 */

/**
 * @param {Element} element
 * @param {string} state
 */
export const notActionable = (
  element,
  state,
  next = "Wait for the page, or take a snapshot to see what it needs first.",
) => new Problem("not_actionable", `${describe(element)} ${state}`, next).retryable();

/** @param {Element} field */
export const readOnly = (field) =>
  notActionable(
    field,
    "is read-only",
    "If it has a picker, click it and choose there. Otherwise take a snapshot to see what unlocks it.",
  );

/** What can show another document. */
export const FRAMES = "iframe, frame, embed, object";

/** @param {Point} point */
export function elementAt({ x, y }) {
  const hit = innermost((root) => root.elementFromPoint(x, y));
  // For a host's own text Chrome gives the host, though a press on it goes through the slot.
  for (const text of hit?.shadowRoot ? hit.childNodes : []) {
    if (!(text instanceof Text && text.assignedSlot)) continue;
    const range = new Range();
    range.selectNode(text);
    const lines = [...range.getClientRects()];
    if (lines.some((box) => x >= box.left && x < box.right && y >= box.top && y < box.bottom)) return text.assignedSlot;
  }
  return hit;
}

/**
 * Whether a press on `hit` operates `element`.
 * @param {Element} element
 * @param {Element | null} hit
 */
function pressReaches(element, hit) {
  if (!hit) return false;
  if (contains(element, hit)) return true;
  const control = enclosingControl(element);
  if (control && control === enclosingControl(hit) && getComputedStyle(element).pointerEvents === "none") return true;
  return hit.closest("label")?.control === element && !enclosingControl(hit);
}

/** Where in a box to try, as fractions of its width and height. */
const SAMPLE_POINTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
];

/** @returns {Area} */
const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/**
 * @param {Area} a
 * @param {Area} b
 */
const overlap = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/**
 * The boxes that cut off what of an element lies outside them, the nearest first.
 * @param {Element} element
 */
function* clippingBoxes(element) {
  let { position } = getComputedStyle(element);
  for (let box = parentOf(element); box && box !== document.documentElement; box = parentOf(box)) {
    const style = getComputedStyle(box);
    const holdsFixed = style.transform !== "none";
    if (!holdsFixed && (position === "fixed" || (position === "absolute" && style.position === "static"))) continue;
    position = style.position;
    if (style.overflow !== "visible" && box !== document.body && !/^(inline|contents)$/.test(style.display)) yield box;
  }
}

/**
 * The part of the viewport in which an element can be seen.
 * @param {Element} element
 */
export const windowOn = (element) =>
  [...clippingBoxes(element)].reduce((area, box) => overlap(area, box.getBoundingClientRect()), viewport());

/**
 * Points in the element's boxes that lie in an area: the middles first.
 * @param {Element} element
 * @param {Area} area
 */
function pointsIn(element, area) {
  const boxes = boxesOf(element)
    .map((box) => overlap(box, area))
    .filter(({ left, top, right, bottom }) => right > left && bottom > top);
  return SAMPLE_POINTS.flatMap(([across = 0, down = 0]) =>
    boxes.slice(0, 4).map((box) => ({
      x: box.left + (box.right - box.left) * across,
      y: box.top + (box.bottom - box.top) * down,
    })),
  );
}

/**
 * A point of the element that is in view, and uncovered if one is.
 * @param {Element} element
 * @param {Point} [only] the one point to consider
 */
export function visiblePoint(element, only) {
  const area = windowOn(element);
  if (only) return holds(area, only) ? only : undefined;
  const points = pointsIn(element, area);
  return points.find((point) => pressReaches(element, elementAt(point))) ?? points[0];
}

/**
 * @param {Area} area
 * @param {Point} point
 */
const holds = ({ left, top, right, bottom }, { x, y }) => x >= left && x <= right && y >= top && y <= bottom;

/**
 * @param {Element} element
 * @param {Point} point
 */
export const coversPoint = (element, point) => boxesOf(element).some((box) => holds(box, point));

/**
 * Where a position in an element lies in the viewport. It counts from inside the border, as `offsetX` does.
 * @param {Element} element
 * @param {Point} position
 */
export function pointAt(element, { x, y }) {
  const { left, top } = element.getBoundingClientRect();
  const { borderLeftWidth, borderTopWidth } = getComputedStyle(element);
  return { x: left + Number.parseFloat(borderLeftWidth) + x, y: top + Number.parseFloat(borderTopWidth) + y };
}

/**
 * Scrolls each box that hides a position in an element, so that it shows it in its middle.
 * @param {Element} element
 * @param {Point} position
 */
export function scrollToPoint(element, position) {
  for (const box of [...clippingBoxes(element), window]) {
    const { left, top, right, bottom } = box instanceof Element ? box.getBoundingClientRect() : viewport();
    const { x, y } = pointAt(element, position);
    box.scrollBy({
      left: x < left || x >= right ? x - (left + right) / 2 : 0,
      top: y < top || y >= bottom ? y - (top + bottom) / 2 : 0,
      behavior: "instant",
    });
  }
}

/**
 * @param {Element} element
 * @param {Element | null} hit
 */
function coveredProblem(element, hit) {
  if (!hit) return notActionable(element, "is outside the viewport, and scrolling does not bring it in");
  if (hit.matches("input[type=file]")) {
    const next = "That is a file input: give it a file's name with browser_fill.";
    return notActionable(element, `is covered by ${describe(hit)}`, next);
  }
  // The banner or dialog says more than the paragraph of it that was hit.
  const floats = (/** @type {Element} */ box) =>
    /fixed|sticky|absolute/.test(getComputedStyle(box).position) && !contains(box, element);
  const cover = closest(hit, floats) ?? hit;
  const id = cover.getAttribute("id");
  return notActionable(
    element,
    `is covered by ${describe(cover)}${id ? ` (#${id})` : ""}`,
    "Close or accept what covers it, then try again.",
  );
}

/**
 * A control that is hidden behind its label is operated through the label.
 * @param {Element} element
 */
export function pressSurfaceOf(element) {
  const label = element instanceof HTMLInputElement && [...(element.labels ?? [])].find(isVisible);
  const tiny = () => boxesOf(element).every((box) => box.width <= 1 || box.height <= 1 || box.right < 0);
  return label && (!isVisible(element) || tiny()) ? label : element;
}

/**
 * The first point at which a press operates the element and no other control, as a row's Delete button is.
 * Failing that, the first that reaches it at all.
 * @param {Point[]} points
 * @param {Element} surface
 * @param {Element} element
 */
function bestPoint(points, surface, element) {
  const own = [enclosingControl(surface), element];
  let fallback;
  for (const point of points) {
    const hit = elementAt(point);
    if (!hit || !pressReaches(surface, hit)) continue;
    if (own.includes(enclosingControl(hit))) return point;
    fallback ??= point;
  }
  return fallback;
}

/** A document that is not drawn may never start an animation, so the wait for one has a bound. */
const MAX_PENDING_FRAMES = 30;

/**
 * Whether an animation of the element, or of a box around it, has yet to start. Until then it moves nothing.
 * @param {Element} element
 */
const awaitsAnimation = (element) => closest(element, (box) => box.getAnimations().some(({ pending }) => pending));

/**
 * Throws a retryable problem if the element is moving.
 * @param {Element} element
 */
export async function holdStill(element) {
  if (!isMoving(element)) return;
  const place = () => JSON.stringify(element.getBoundingClientRect());
  await nextFrame();
  for (let frames = 0; frames < MAX_PENDING_FRAMES && awaitsAnimation(element); frames++) await nextFrame();
  const before = place();
  await nextFrame();
  if (place() !== before) throw notActionable(element, "is still moving");
}

/**
 * Returns where to press the element. It throws a retryable problem unless that is visible, enabled, still and uncovered.
 * @param {Element} element
 * @param {Aim} aim
 * @returns {Promise<Point>}
 */
export async function findPressPoint(element, { disabledToo, position, force, noScroll } = {}) {
  const surface = pressSurfaceOf(element);
  if (!isVisible(surface)) throw Object.assign(notActionable(element, "is not visible"), { passing: !force });
  if (!force && !disabledToo && isDisabled(enclosingControl(element) ?? element)) {
    throw notActionable(element, "is disabled");
  }
  if (!force) await holdStill(surface);
  /** @param {Area} area */
  const candidates = (area) =>
    position ? [pointAt(surface, position)].filter((point) => holds(area, point)) : pointsIn(surface, area);
  // Other alignments get it out from under a sticky header or footer.
  for (const block of /** @type {const} */ ([undefined, "center", "end", "start"])) {
    if (block) renderedElementOf(surface).scrollIntoView({ block, inline: "center", behavior: "instant" });
    if (position && !noScroll) scrollToPoint(surface, position);
    const inView = candidates(windowOn(surface));
    // What is in the top layer, such as a popover, escapes the boxes around it.
    const point = (force && inView[0]) || bestPoint([...inView, ...candidates(viewport())], surface, element);
    if (point) return point;
    if (noScroll) break;
  }
  const [middle] = candidates(viewport());
  const { width, height } = surface.getBoundingClientRect();
  if (position && !holds({ left: 0, top: 0, right: width, bottom: height }, position)) {
    const size = `is ${Math.round(width)} by ${Math.round(height)}, and has no point (${position.x}, ${position.y})`;
    throw notActionable(element, size, "Count from its top left corner.");
  }
  throw Object.assign(coveredProblem(element, middle ? elementAt(middle) : null), { passing: !force });
}

/**
 * Where the document in a frame begins, and by how much it is scaled.
 * @param {Element} owner
 */
export function frameOrigin(owner) {
  const box = owner.getBoundingClientRect();
  const style = getComputedStyle(owner);
  const scale = box.width / /** @type {HTMLElement} */ (owner).offsetWidth;
  return {
    x: box.left + (owner.clientLeft + Number.parseFloat(style.paddingLeft)) * scale,
    y: box.top + (owner.clientTop + Number.parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/**
 * Where a point in a child frame lies in this document, if nothing here covers it.
 * @param {Element} owner
 * @param {Point & { force?: boolean }} inner with `force`, anything but another frame may cover it
 */
export function pointInOwnerDocument(owner, inner) {
  const locate = () => {
    const { x, y, scale } = frameOrigin(owner);
    return { x: x + inner.x * scale, y: y + inner.y * scale };
  };
  if (!isVisible(owner)) throw notActionable(owner, "is not visible");
  if (elementAt(locate()) !== owner) owner.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  if (elementAt(locate()) !== owner) scrollBy({ top: locate().y - innerHeight / 2, behavior: "instant" });
  const point = locate();
  const hit = elementAt(point);
  if (hit === owner || (inner.force && hit && !hit.matches(FRAMES))) return point;
  throw coveredProblem(owner, hit);
}

/**
 * The press that the host is about to send, and what has the focus until then.
 * @type {{ element: Element, focus: Element | null, outcome: "none" | "down" | "hit" | "stopped" } | undefined}
 */
let press;

export function clearPress() {
  press = undefined;
}

/**
 * The address that a press on a link would open in another tab.
 * @param {Point} point
 * @param {boolean} forcesNewTab its button or keys send any link there
 */
export function newTabURLAt(point, forcesNewTab) {
  const link = closest(elementAt(point), (element) => element.matches("a[href], area[href]"));
  if (!(link instanceof HTMLAnchorElement || link instanceof HTMLAreaElement)) return;
  const target = link.target || document.querySelector("base[target]")?.getAttribute("target") || "_self";
  if (forcesNewTab || !/^_(self|parent|top)$/i.test(target)) return link.href;
}

/**
 * Refuses a press that is no plain click on a protected field. The middle button pastes, and a double click selects for dragging.
 * @param {Element} element
 * @param {Point} point
 */
export function refuseProtectedPress(element, point) {
  if (isProtected(elementAt(point))) {
    throw protectedFieldProblem(`${describe(element)} is a protected field, which takes only a plain click`);
  }
}

/**
 * Refuses a point in a document that the policy has not judged.
 * @param {Element} element
 * @param {Point} point
 */
export function refuseFrame(element, point) {
  if (elementAt(point)?.matches(FRAMES)) {
    throw new Problem(
      "invalid",
      `${describe(element)} shows another document at that point`,
      "Target an element inside the frame, by its ref.",
    );
  }
}

/**
 * @param {Element} element
 * @param {Point} point
 * @param {boolean} plain a single press of the left button
 */
export function expectPress(element, point, plain) {
  if (!plain) refuseProtectedPress(element, point);
  refuseFrame(element, point);
  if (!isScriptingDisabled()) press = { element: pressSurfaceOf(element), focus: focusedElement(), outcome: "none" };
}

export const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];

/**
 * Whether the press, by taking the focus from a field, had the page move or disable its target, as a
 * message under the field does; or, by giving its target the focus, had the page scroll it away.
 * No click would follow. A menu's button has acted by now, and needs none.
 * @param {{ element: Element, focus: Element | null }} pressed
 * @param {Point} point
 */
function movedWithFocus({ element, focus }, { x, y }) {
  const focused = focusedElement();
  const leftField = focus?.matches("input, select, :read-write");
  const tookFocus = focused?.matches("a[href], button, input") && focused.contains(element);
  if (focus === focused || !(leftField || tookFocus)) return false;
  if (!isVisible(element) || element.matches("[aria-haspopup], [aria-expanded], [role=option]")) return false;
  return isDisabled(element) || !(pressReaches(element, elementAt({ x, y })) || coversPoint(element, { x, y }));
}

/**
 * Keeps a press from the page if something else moved under the pointer in the meantime.
 * @param {Event} event
 */
export function checkPress(event) {
  if (!press || !event.isTrusted || !(event instanceof MouseEvent)) return;
  if (press.outcome === "none") press.outcome = pressReaches(press.element, elementAt(event)) ? "down" : "stopped";
  if (press.outcome === "down" && event.type === "pointerup") {
    press.outcome = movedWithFocus(press, event) ? "stopped" : "hit";
  }
  if (press.outcome === "stopped") {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** Whether a drag's press was let through. If so the pointer may now leave its element, and no longer is checked. */
export function tookHold() {
  if (press?.outcome === "stopped") return false;
  clearPress();
  return true;
}

/** Fails unless the expected press arrived. */
export function confirmPress() {
  const { element, outcome } = press ?? {};
  clearPress();
  if (!element || outcome === "down" || outcome === "hit") return;
  if (outcome === "stopped") throw notActionable(element, "moved or was covered as the pointer came down");
  throw new Problem(
    "not_actionable",
    `the press did not reach ${describe(element)}`,
    "Take a snapshot to see what the page did.",
  );
}
