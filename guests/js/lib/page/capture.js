// Pictures and PDFs. They become artifacts, since a script has no files.

import { invalid, textOf } from "./tab.js";

/** @typedef {import("./tab.js").Tab} Tab */
/** @typedef {import("./tab.js").Options} Options */

/** The artifact that stands for a path. @param {unknown} path */
export const artifactName = (path) => (path === undefined ? path : textOf(path, "the path").replace(/^.*[/\\]/s, ""));

/** @param {Tab} tab @param {string} target @param {Options} options */
export function screenshot(tab, target, options) {
  const { path, fullPage, type, quality, clip, mask } = options;
  if (clip || mask?.length) {
    throw invalid("a screenshot takes no clip or mask", "Use locator.screenshot(). Protected fields are always blank.");
  }
  const args = { target, name: artifactName(path), full_page: fullPage, format: type, quality };
  return tab.act("browser_screenshot", args, options);
}

/** @param {Tab} tab @param {Options} options */
export function pdf(tab, options) {
  const { path, format, landscape, printBackground, pageRanges, width, height } = options;
  if (pageRanges || width || height) {
    throw invalid("a PDF takes no pageRanges, width or height", "Give a format: A4, A3, Letter or Legal.");
  }
  const paper = format?.replace(/^./, (/** @type {string} */ first) => first.toUpperCase());
  return tab.send("browser_pdf", { name: artifactName(path), format: paper, landscape, background: printBackground });
}
