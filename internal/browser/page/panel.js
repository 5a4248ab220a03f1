// The overlay of a recording window: the briefing, the last steps and the commands.

import { ACCENT, draw } from "./draw.js";
import { selectAll } from "./shared.js";

const COMMANDS = {
  "mark value": "Mark a value",
  "mark list": "Mark a list",
  "mark input": "Typed = input",
  undo: "Undo step",
  move: "Move panel",
  finish: "Finish",
};
const PANEL = `all:initial;position:fixed;inset:auto 12px 12px auto;box-sizing:border-box;width:340px;padding:10px;
  border:2px solid ${ACCENT};border-radius:8px;background:#fff;color:#1c1c1c;font:13px/1.4 sans-serif;
  box-shadow:0 2px 12px #0005;z-index:2147483647;display:block`;

/** @type {{ host: HTMLElement, text: HTMLElement, buttons: Map<string, HTMLElement> } | undefined} */
let drawn;

function create() {
  const host = draw(document.documentElement, PANEL);
  host.popover = "manual";
  host.setAttribute("data-glovebox-panel", "");
  const shadow = host.attachShadow({ mode: "closed" });
  const text = draw(shadow, "max-height:45vh;overflow:auto;overflow-wrap:anywhere");
  const grid = draw(shadow, "display:grid;grid-template-columns:repeat(3,1fr);gap:6px;margin-top:8px");
  const buttons = new Map();
  for (const [command, label] of Object.entries(COMMANDS)) {
    const colours = command === "finish" ? `background:${ACCENT};color:#fff` : "background:#eee";
    buttons.set(
      command,
      draw(grid, `${colours};line-height:30px;text-align:center;border-radius:4px;cursor:pointer`, label),
    );
  }
  return { host, text, buttons };
}

/** @param {Element} _ @param {{ panel: { task: string, goals?: string[], steps?: string[], note: string } }} args */
export function showPanel(_, { panel }) {
  if (!document.body) return;
  if (!drawn?.host.isConnected) drawn = create();
  const { host, text } = drawn;
  text.replaceChildren();
  draw(text, `color:${ACCENT};font-weight:bold`, "● Glovebox is recording");
  draw(text, "font-weight:bold;margin:2px 0", panel.task);
  for (const goal of panel.goals ?? []) draw(text, "", `• ${goal}`);
  const steps = draw(text, "margin-top:6px;color:#555;font-size:12px");
  for (const step of panel.steps ?? []) draw(steps, "white-space:nowrap;overflow:hidden;text-overflow:ellipsis", step);
  draw(text, "margin-top:6px", panel.note);
  // Showing it anew puts it above the page's own dialogs.
  host.hidePopover();
  host.showPopover();
}

export function hidePanel() {
  drawn?.host.remove();
  drawn = undefined;
}

/** Going by place works also while a modal dialog makes the panel inert. @param {Element} part @param {MouseEvent} at */
function covers(part, { clientX, clientY }) {
  const { left, right, top, bottom } = part.getBoundingClientRect();
  return clientX > left && clientX < right && clientY > top && clientY < bottom;
}

/** @param {MouseEvent} event */
export const isOnPanel = (event) => !!drawn && covers(drawn.host, event);

/** @param {MouseEvent} event */
export const commandAt = (event) => [...(drawn?.buttons ?? [])].find(([, button]) => covers(button, event))?.[0];

export function movePanel() {
  const style = drawn?.host.style;
  if (style) style.inset = style.left === "auto" ? "auto auto 12px 12px" : "auto 12px 12px auto";
}

/** @param {Element} _ @param {{ css: string }} args */
export function outlineAll(_, { css }) {
  const rows = selectAll(css);
  const outline = `2px solid ${ACCENT}`;
  for (const row of rows.slice(0, 200)) row.animate({ outline: [outline, outline] }, 2500);
  return rows.length;
}
