// What the page's style sheets say that computed styles cannot, or only slowly.

import { roots, selectAll } from "./tree.js";

/** @typedef {{ rules: number, generatesText: boolean, hoverTriggers: string[], captioned: string[] }} Findings */

/** @type {WeakMap<CSSStyleSheet, Findings>} */
const findingsBySheet = new WeakMap();

/** A value of `content` that says something, as an icon or a bullet does not. */
const WORDS = /^"[^"]*[\p{L}\p{N}\p{Sc}]|^attr\(/u;

const REVEALS = ["display", "visibility", "opacity", "max-height"];

/**
 * @param {CSSRuleList} rules
 * @param {Findings} findings
 */
function scan(rules, findings) {
  // A page may have ten thousand rules, and the list's iterator would add two fifths to the time.
  for (let i = 0, count = rules.length; i < count; i++) {
    const rule = rules.item(i);
    if (rule instanceof CSSImportRule) findings.generatesText = true;
    if (rule instanceof CSSGroupingRule) scan(rule.cssRules, findings);
    if (!(rule instanceof CSSStyleRule)) continue;
    const selectors = rule.selectorText;
    if (/:(before|after)/.test(selectors)) {
      findings.generatesText = true;
      const owners = `:is(${selectors.replace(/::?(before|after)\b/g, ":where(*)")})`;
      if (WORDS.test(rule.style.content) && CSS.supports(`selector(${owners})`)) findings.captioned.push(owners);
    }
    if (!selectors.includes(":hover ") || !REVEALS.some((name) => rule.style.getPropertyValue(name))) continue;
    for (const [, trigger = ""] of selectors.matchAll(/(?:^|,)([^,]+?):hover [^,]/g)) {
      if (CSS.supports(`selector(${trigger})`)) findings.hoverTriggers.push(trigger);
    }
  }
}

/** @param {CSSStyleSheet} sheet */
function findingsOf(sheet) {
  /** @type {Findings} */
  const findings = { rules: 0, generatesText: false, hoverTriggers: [], captioned: [] };
  try {
    findings.rules = sheet.cssRules.length;
  } catch {
    return { ...findings, generatesText: true }; // another origin's sheet cannot be read
  }
  const earlier = findingsBySheet.get(sheet);
  if (earlier?.rules === findings.rules) return earlier;
  scan(sheet.cssRules, findings);
  findingsBySheet.set(sheet, findings);
  return findings;
}

/** @type {Findings[] | undefined} */
let current;

export function clearStyleCache() {
  current = undefined;
}

function sheets() {
  current ??= roots.flatMap((root) => [...root.styleSheets, ...root.adoptedStyleSheets]).map(findingsOf);
  return current;
}

/**
 * The elements that show something else under the pointer, or those that CSS gives words of its own.
 * @param {"hoverTriggers" | "captioned"} kind
 */
export function elementsStyledAs(kind) {
  const selectors = sheets().flatMap((sheet) => sheet[kind]);
  return new Set(selectors.length > 0 ? selectAll(selectors.join()) : []);
}

/**
 * The text that CSS puts before or after an element.
 * @param {Element} element
 * @param {"::before" | "::after"} pseudo
 * @param {boolean} [asPlaywright] which sets an inline block apart with spaces, as Chrome does only a block
 */
export function generatedText(element, pseudo, asPlaywright) {
  if (!sheets().some((sheet) => sheet.generatesText)) return "";
  const { content, display } = getComputedStyle(element, pseudo);
  if (display === "none") return "";
  const spoken = content.split(/ \/ (?=")/).at(-1) ?? ""; // an alternative text follows a slash
  const strings = spoken.replace(/url\(".*?"\)/g, "").matchAll(/"((?:[^"\\]|\\.)*)"/g);
  const text = [...strings].map(([, body = ""]) => body.replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1")).join("");
  const isInline = asPlaywright ? display === "inline" : display.startsWith("inline");
  return text && !isInline ? ` ${text} ` : text;
}
