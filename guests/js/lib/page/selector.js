// Writes Playwright's arguments as the steps of a target, which internal/locator reads.

import { invalid, requireText } from "../invalid.js";

const quoted = JSON.stringify;

/** @param {string} before @param {string} after */
export const chain = (before, after) => (before && after ? `${before} >> ${after}` : before || after);

/** In quotes, nothing that the text holds can end the step. @param {unknown} text @param {boolean} [exact] */
export function pattern(text, exact) {
  if (text instanceof RegExp) return `${quoted(text.source)}/${text.flags}`;
  return quoted(requireText(text, "the text to find")) + (exact ? "" : " i");
}

/** @param {unknown} selector */
export function selectorOf(selector) {
  const text = requireText(selector, "the selector");
  if (text.trim() === "") throw invalid("the selector is empty", "Give CSS, XPath or text=Save.");
  return text;
}

const ROLE_STATES = ["checked", "disabled", "expanded", "level", "pressed", "selected"];

/** @param {unknown} role @param {Record<string, any>} options */
export function byRole(role, options) {
  if (!/^[a-z-]+$/i.test(requireText(role, "the role"))) {
    throw invalid(`${quoted(role)} is not a role`, 'Write getByRole("button", { name: "Save" }).');
  }
  let step = `role=${`${role}`.toLowerCase()}`;
  if (options.name !== undefined) step += `[name=${pattern(options.name, options.exact)}]`;
  for (const state of ROLE_STATES) {
    const wanted = options[state];
    if (wanted !== undefined) step += `[${state}=${state === "level" ? Number(wanted) : Boolean(wanted)}]`;
  }
  return options.includeHidden ? `${step}[include-hidden]` : step;
}

/** The steps of a locator that is an argument, without its frame. @param {any} locator @param {string} what */
export function nested(locator, what) {
  if (typeof locator?.steps === "string" && locator.steps) return quoted(locator.steps);
  throw invalid(`${what} takes a locator`, "Make one with page.locator(selector).");
}

/** @param {string} steps @param {Record<string, any>} [options] */
export function filtered(steps, options) {
  if (!options) return steps;
  const { hasText, hasNotText, has, hasNot, visible } = options;
  if (hasText !== undefined) steps += ` >> has-text=${pattern(hasText)}`;
  if (hasNotText !== undefined) steps += ` >> has-not-text=${pattern(hasNotText)}`;
  if (has !== undefined) steps += ` >> has=${nested(has, "has")}`;
  if (hasNot !== undefined) steps += ` >> has-not=${nested(hasNot, "hasNot")}`;
  return visible === undefined ? steps : `${steps} >> visible=${Boolean(visible)}`;
}
