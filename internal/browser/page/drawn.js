// Chrome chooses the process for a press by what it last drew. So a press waits
// for a drawing, unless the frames are drawn where they are, and that is elsewhere.

import { nextFrame } from "./settle.js";
import { selectAll } from "./tree.js";

const nextDrawing = () => nextFrame().then(nextFrame);

/** Where the frames last were, and when Chrome has drawn them there. @type {{ places: string, drawn: Promise<unknown> } | undefined} */
let seen;

function frameBoxes() {
  const boxes = selectAll("iframe, frame").map((owner) => owner.getBoundingClientRect());
  const places = JSON.stringify(boxes);
  if (places !== seen?.places) seen = { places, drawn: nextDrawing() };
  return boxes;
}

/** Starts the wait ahead of the next press. */
export function noteFrames() {
  if (window.length > 0) frameBoxes();
}

/**
 * @param {import("./pointer.js").Point | null} point unless the press is meant for a frame
 * @param {number} frames how many the host knows of, since a closed shadow root may hide one
 */
export function drawnFor(point, frames) {
  const boxes = frameBoxes();
  const isClear =
    point &&
    boxes.length === frames &&
    boxes.every(
      ({ left, right, top, bottom }) => point.x < left || point.x > right || point.y < top || point.y > bottom,
    );
  return isClear ? seen?.drawn : nextDrawing();
}
