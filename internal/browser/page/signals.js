// How a page presents itself, for the host to judge whether it is a financial site's.

import { normaliseSpace, selectAll } from "./tree.js";

const MAX_JSON_LD = 100_000;
const MAX_NODES_READ = 1000;

const bankData = () =>
  [...document.querySelectorAll('script[type="application/ld+json"]')]
    .map((script) => script.textContent)
    .filter((text) => text.length < MAX_JSON_LD && text.includes(CUES.type))
    .slice(0, 5);

/** The end of the page's text, read without layout. */
function smallPrint() {
  if (!document.body) return "";
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  let text = "";
  let node = walker.lastChild();
  for (let read = 0; node && read < MAX_NODES_READ && text.length < CUES.smallPrintBytes; read++) {
    const isCode = /^(script|style|noscript)$/.test(node.parentElement?.localName ?? "");
    const part = isCode ? "" : node.nodeValue?.slice(-CUES.smallPrintBytes).trim();
    if (part) text = `${part} ${text}`;
    node = walker.previousNode();
  }
  return text;
}

/** @param {string} text */
function holdsNotice(text) {
  if (!/©|copyright/i.test(text)) return false;
  const words = ` ${text.toLowerCase().replace(/[\s!-/:-@|©®·•–—’]+/g, " ")} `;
  return CUES.phrases.some((phrase) => words.includes(phrase));
}

/** Every call asks, and small print seldom changes. */
let searched = { text: "", found: false };

function hasNotice() {
  const text = smallPrint();
  if (text !== searched.text) searched = { text, found: holdsNotice(text) };
  return searched.found;
}

/**
 * Why the host should judge the page, or "". The answer changes when the page gains a reason.
 * @param {boolean} asksForPassword
 */
export const reasonsToJudge = (asksForPassword) =>
  [asksForPassword && "password", bankData().length && "data", hasNotice() && "notice"].filter(Boolean).join();

/** @param {boolean} asksForPassword */
export const pageSignals = (asksForPassword) => ({
  SignIn: asksForPassword,
  Title: document.title,
  SiteName:
    document.querySelector('meta[property="og:site_name"], meta[name=application-name]')?.getAttribute("content") ?? "",
  Headings: selectAll("h1, h2")
    .slice(0, 20)
    .map((heading) => normaliseSpace(heading.textContent).slice(0, 200)),
  Text: (document.body?.innerText ?? "").replace(/^([\s\S]{4000})[\s\S]+([\s\S]{4000})$/, "$1 $2"),
  JSONLD: bankData(),
});
