// Prepares the isolated world in which an agent's page JS runs. The world's
// content security policy makes the engine refuse eval; this closes the DOM's
// own ways to run code in the page, and to write a protected field.

import { takesSecret } from "./protect.js";

// Agent code can replace any built-in here later, so the checks keep their own.
const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
const text = String;
const { exec } = RegExp.prototype;
/** @type {(pattern: RegExp, value: string) => boolean} */
const fits = (pattern, value) => apply(exec, pattern, [value]) !== null;
const { dispatchEvent } = EventTarget.prototype;
const Question = Event;

/**
 * @param {string} what
 * @returns {never}
 */
function refuse(what) {
  throw Object.assign(new Error(`page JS may not ${what}`), { name: "GloveboxDenied" });
}

/**
 * Runs `check` before a method or a setter. It may put other arguments in place,
 * so that what it has judged is what the DOM gets.
 * @param {object} owner
 * @param {string} names
 * @param {(self: any, args: any[]) => void} check
 */
function before(owner, names, check) {
  for (const name of names.split(" ")) {
    const found = getOwnPropertyDescriptor(owner, name);
    const original = found?.set ?? found?.value;
    if (!original) continue;
    /** @this {unknown} @param {unknown[]} args */
    const checked = function (...args) {
      check(this, args);
      return apply(original, this, args);
    };
    defineProperty(owner, name, found?.set ? { set: checked } : { value: checked });
  }
}

/**
 * @param {object} owner
 * @param {string} names
 * @param {string} what
 */
function forbid(owner, names, what) {
  const refused = () => refuse(what);
  for (const name of names.split(" ")) if (name in owner) defineProperty(owner, name, { get: refused, set: refused });
}

/** @param {Node} node */
const toolsSayProtected = (node) =>
  !apply(dispatchEvent, node, [new Question(SETTINGS.protectedQuestion, { cancelable: true, composed: true })]);

/** @param {Node | null} node */
function refuseProtected(node) {
  if (!(node instanceof Element) || !node.matches("input, textarea, [contenteditable]")) return;
  if (node.isConnected ? toolsSayProtected(node) : takesSecret(node) && toolsSayProtected(document))
    refuse("change a protected field");
}

const RUNS_CODE = /^(.*:)?(script|iframe|frame|object|embed|base|meta)$/i;
// The URL parser skips leading spaces and control characters, and tabs and line breaks anywhere.
const SCRIPT_URL = new RegExp(`(^|;)[\\0- ]*${[..."javascript:"].join("[\\t\\n\\r]*")}`, "i");

/**
 * @param {string} name
 * @param {string} value
 */
function checkAttribute(name, value) {
  if (fits(/^on[a-z]{3}|^srcdoc$/i, name)) refuse(`set the attribute ${name}`);
  if (fits(/href$|^(src|data|action|formaction|to|from|values)$/i, name) && fits(SCRIPT_URL, value))
    refuse("make a javascript: URL");
}

/** A node on its way into the page. @param {unknown} node */
function checkTree(node) {
  if (
    !(node instanceof Element || node instanceof DocumentFragment) ||
    (node.isConnected && node.ownerDocument === document)
  )
    return;
  for (const element of [...(node instanceof Element ? [node] : []), ...node.querySelectorAll("*")]) {
    if (fits(RUNS_CODE, element.localName)) refuse(`add a <${element.localName}> element`);
    for (const { name, value } of element.attributes) checkAttribute(name, value);
    if (element instanceof HTMLTemplateElement) checkTree(element.content);
    if (element instanceof HTMLInputElement && element.value) refuseProtected(element);
  }
}

const inert = document.implementation.createHTMLDocument().createElement("template");
const parse = getOwnPropertyDescriptor(Element.prototype, "innerHTML")?.set ?? (() => refuse("write HTML"));

/** @param {number} at which argument is the markup */
const checkMarkup = (at) => (/** @type {Node} */ self, /** @type {unknown[]} */ args) => {
  checkContent(self);
  const markup = text(args[at] ?? "");
  args[at] = markup;
  // Markup parses differently by where it goes, so the text is judged as well as one parse of it.
  if (fits(/<(script|iframe|frame|object|embed)\b|<[^>]*[\s/"']on[a-z]{3,}\s*=/i, markup))
    refuse("add scripts, frames or handler attributes through HTML");
  apply(parse, inert, [markup]);
  checkTree(inert.content);
};

/** A node whose children or text are about to change. @param {unknown} node */
function checkContent(node) {
  const element = node instanceof CharacterData ? node.parentElement : node;
  if (element instanceof Attr) refuse("change an attribute through its node; use setAttribute");
  if (!(element instanceof Element)) return;
  if (element.localName === "script") refuse("change a <script> element");
  refuseProtected(element);
}

/** Another frame's prototypes are not hardened in this world, and its window has a fresh Function. */
function keepToThisFrame() {
  const what = "reach into another frame or window; name the frame to evaluate in";
  for (const owner of [HTMLIFrameElement, HTMLFrameElement, HTMLObjectElement, HTMLEmbedElement]) {
    forbid(owner.prototype, "contentWindow contentDocument getSVGDocument", what);
  }
  forbid(globalThis, "open opener frames frameElement", what);
  if (parent !== self) forbid(globalThis, "parent", what);
}

for (const owner of [Element, ShadowRoot]) before(owner.prototype, "innerHTML outerHTML setHTMLUnsafe", checkMarkup(0));
before(Element.prototype, "insertAdjacentHTML", checkMarkup(1));
before(Range.prototype, "createContextualFragment", checkMarkup(0));

const INSERTS =
  "appendChild insertBefore replaceChild append prepend before after replaceWith replaceChildren insertAdjacentElement insertAdjacentText insertNode surroundContents";
for (const owner of [Node, Element, Document, DocumentFragment, CharacterData, DocumentType, Range]) {
  before(owner.prototype, INSERTS, (self, args) => {
    if (self instanceof Element && self.matches("script, textarea")) checkContent(self);
    for (let i = 0; i < args.length; i++) checkTree(args[i]);
  });
}
before(Document.prototype, "body", (_, args) => checkTree(args[0]));
before(Node.prototype, "textContent nodeValue", checkContent);
before(HTMLElement.prototype, "innerText", checkContent);
before(CharacterData.prototype, "data appendData insertData replaceData", checkContent);
before(Attr.prototype, "value", checkContent);
before(HTMLScriptElement.prototype, "src text textContent innerText", checkContent);

/** @param {number} at which argument is the name */
const checkSetAttribute = (at) => (/** @type {Element} */ self, /** @type {unknown[]} */ args) => {
  const [name, value] = [text(args[at]), text(args[at + 1])];
  args[at] = name;
  args[at + 1] = value;
  checkAttribute(name, value);
  checkContent(self);
};
before(Element.prototype, "setAttribute", checkSetAttribute(0));
before(Element.prototype, "setAttributeNS", checkSetAttribute(1));
forbid(Element.prototype, "setAttributeNode setAttributeNodeNS", "set an attribute through its node; use setAttribute");
forbid(NamedNodeMap.prototype, "setNamedItem setNamedItemNS", "set an attribute through its node; use setAttribute");
before(HTMLIFrameElement.prototype, "srcdoc", () => refuse("set the attribute srcdoc"));

const LINKING = [
  HTMLAnchorElement,
  HTMLAreaElement,
  HTMLIFrameElement,
  HTMLFrameElement,
  HTMLEmbedElement,
  HTMLObjectElement,
  HTMLFormElement,
  HTMLButtonElement,
  HTMLInputElement,
];
for (const owner of [...LINKING, SVGAnimatedString]) {
  before(owner.prototype, "href src data action formAction baseVal", (_, args) => {
    args[0] = text(args[0]);
    checkAttribute("href", args[0]);
  });
  // A link that the page made with a javascript: URL must not be given other code.
  before(owner.prototype, "protocol pathname search hash", (self, args) => {
    args[0] = text(args[0]);
    for (const url of [self.href, `${args[0]}:`]) checkAttribute("href", url);
  });
}

for (const owner of [HTMLInputElement, HTMLTextAreaElement]) {
  before(
    owner.prototype,
    "value defaultValue valueAsNumber setRangeText type name autocomplete stepUp stepDown",
    refuseProtected,
  );
}
before(HTMLInputElement.prototype, "type", (self, args) => {
  if (self.value && fits(/password/i, text(args[0])) && toolsSayProtected(document)) refuse("change a protected field");
});

forbid(Document.prototype, "write writeln open execCommand", "write into the document; use DOM methods");
forbid(Document.prototype, "cookie", "use cookies; call browser_cookies");
forbid(globalThis, "cookieStore", "use cookies; call browser_cookies");
forbid(globalThis, "Worker SharedWorker setInterval XSLTProcessor", "start code that runs on by itself");
forbid(
  Navigator.prototype,
  "serviceWorker clipboard credentials",
  "use service workers, the clipboard or stored credentials",
);
keepToThisFrame();
