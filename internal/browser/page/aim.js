// The operations by which the host finds where to put the pointer.

import { dragEffect, noteDragged, noteOwnScroll, watchDrag } from "./dragged.js";
import { gripSlipped, noteGrip, watchGrip } from "./grip.js";
import { frameIDs } from "./outline.js";
import {
  elementAt,
  expectPress,
  findPressPoint,
  frameOrigin,
  FRAMES,
  newTabURLAt,
  notActionable,
  pointAt,
  refuseFrame,
  refuseProtectedPress,
  scrollToPoint,
  tookHold,
  visiblePoint,
} from "./pointer.js";
import { Problem } from "./problem.js";
import { isProtected, protectedFieldProblem } from "./protect.js";
import { describe } from "./refs.js";
import { action, resolveAll } from "./resolve.js";
import { enclosingControl, isDisabled } from "./role.js";
import { isMoving, nextFrame } from "./settle.js";
import { closest, isVisible, parentOf } from "./tree.js";

/**
 * @typedef {import("./pointer.js").Point} Point
 * @typedef {import("./pointer.js").Aim & { inViewport?: boolean, trial?: boolean }} Aim
 */

/**
 * What a point of the viewport shows.
 * @param {Point} position
 */
function shownAt(position) {
  const hit = elementAt(position);
  if (hit) return hit;
  throw new Problem(
    "invalid",
    `(${position.x}, ${position.y}) is outside the viewport, which is ${innerWidth} by ${innerHeight}`,
    "Scroll first, or give the position within a target.",
  );
}

/**
 * The element and the point that a call means. With no target, the position is in the viewport.
 * @param {Element} element
 * @param {Aim} aim
 * @returns {Promise<[Element, Point]>}
 */
async function aimAt(element, aim) {
  if (!aim.inViewport || !aim.position) return [element, await findPressPoint(element, aim)];
  const hit = shownAt(aim.position);
  const control = enclosingControl(hit) ?? hit;
  if (!aim.disabledToo && isDisabled(control)) throw notActionable(control, "is disabled");
  return [hit, aim.position];
}

/**
 * Refuses a drag that would take text out of a protected field, or put some in.
 * @param {Element} element
 * @param {Point} point
 */
function refuseProtected(element, point) {
  const field = [element, elementAt(point)].find(isProtected);
  if (field) throw protectedFieldProblem(`${describe(field)} is a protected field`);
}

/**
 * Where to drop on an element: its position, or a visible point of it. What is dragged may cover that.
 * @param {Element} element
 * @param {Aim} aim
 */
function dropPoint(element, { position, inViewport, noScroll }) {
  if (position && inViewport) return position;
  const locate = () => (position ? pointAt(element, position) : visiblePoint(element));
  if (!isVisible(element)) throw notActionable(element, "is not visible");
  const before = element.getBoundingClientRect();
  if (!noScroll && position) scrollToPoint(element, position);
  else if (!noScroll && !locate()) element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const { x, y } = element.getBoundingClientRect();
  if (x !== before.x || y !== before.y) noteOwnScroll();
  const point = locate();
  const isBeyond =
    position && (position.x < 0 || position.y < 0 || position.x >= before.width || position.y >= before.height);
  // A position beyond the element is a distance to drag by, and may end over anything.
  if (point && (isBeyond ? elementAt(point) : !position || visiblePoint(element, point))) return point;
  throw notActionable(element, "has no point in view to drop at", "Give a position that can be seen.");
}

/** A box that is higher than this share of the viewport is a part of the layout, and no row. */
const MAX_ROW_HEIGHT = 0.6;

/**
 * What to hover so that a target may show: the boxes around it, or what the start of its chain means. The nearest is first.
 * @param {import("./resolve.js").Target} target
 */
function* rowsAround(target) {
  for (let length = target.steps.length; length > 0; length--) {
    const [found, ...others] = resolveAll({ ...target, steps: target.steps.slice(0, length) });
    if (!found) continue;
    const isControl = length === target.steps.length;
    if (others.length > 0 || (isControl && (isDisabled(found) || isMoving(found)))) return;
    let row = closest(isControl ? parentOf(found) : found, isVisible);
    for (; row && !row.matches("body, html, :hover"); row = parentOf(row)) {
      if (row.getBoundingClientRect().height > MAX_ROW_HEIGHT * innerHeight) return;
      yield row;
    }
    return;
  }
}

/** @type {Record<string, (element: Element, args: any) => unknown>} */
export const AIM_OPERATIONS = {
  nextFrame,
  watchDrag,
  dragEffect,
  tookHold,
  watchGrip,
  gripSlipped,
  under(_, { position }) {
    const hit = shownAt(position);
    const frame = frameIDs.get(hit);
    if (!frame && hit.matches("iframe, frame")) throw notActionable(hit, "has not loaded");
    if (!frame) return { hit: describe(enclosingControl(hit) ?? hit) };
    const { x, y, scale } = frameOrigin(hit);
    return { frame, x: (position.x - x) / scale, y: (position.y - y) / scale };
  },
  async pressPoint(element, { press, plain, guardsLinks, forcesNewTab, ...aim }) {
    const [subject, point] = await aimAt(element, { ...aim, disabledToo: !press });
    action.subject = subject;
    if (!press || aim.trial) return point;
    if (!aim.force) expectPress(subject, point, plain);
    else if (!plain) refuseProtectedPress(subject, point);
    return guardsLinks ? { ...point, opens: newTabURLAt(point, forcesNewTab) } : point;
  },
  async dragStartPoint(element, aim) {
    const [subject, point] = await aimAt(element, aim);
    refuseProtected(subject, point);
    if (!aim.force) refuseFrame(subject, point);
    if (!aim.force && !aim.trial && !aim.inViewport) expectPress(subject, point, true);
    noteDragged(subject);
    noteGrip(subject, point);
    return point;
  },
  async dropPoint(element, { checks, ...aim }) {
    if (checks && !aim.position) await findPressPoint(element, aim);
    const point = dropPoint(element, aim);
    refuseProtected(element, point);
    if (!aim.force) refuseFrame(element, point);
    return point;
  },
  async rowToHover(_, { control }) {
    for (const row of rowsAround(control)) {
      const point = await findPressPoint(row, { disabledToo: true }).catch(() => undefined);
      if (point && !elementAt(point)?.matches(FRAMES)) return point;
    }
    throw new Problem("not_found", "the control has no row to hover", "Take a snapshot.");
  },
};
