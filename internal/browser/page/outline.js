// The snapshot: all visible text, and a line for each thing that can be acted on.

import { NOT_CONTENT, nameOf } from "./name.js";
import { isProtected } from "./protect.js";
import { labelFor, refFor } from "./refs.js";
import { CONTROLS, levelOf, roleOf, setOf } from "./role.js";
import { statesOf } from "./state.js";
import { generatedText, styledAs } from "./styles.js";
import { drawnAs, eachChild, isVisible, selectAll, shadowOf, tidy } from "./tree.js";

/** Elements with a pointer listener, which the host finds over the debugger. @type {WeakSet<Element>} */
export const listening = new WeakSet();

/** The host's id for the frame in each frame element. @type {WeakMap<Element, string>} */
export const frameIDs = new WeakMap();

/** Roles that head an indented group; those of the second set only when they have a name. */
const GROUPS = setOf(
  "alert alertdialog banner complementary contentinfo dialog grid listbox main menu menubar navigation radiogroup search table tablist tree treegrid",
);
const NAMED_GROUPS = setOf("form group region tabpanel toolbar");
const CELLS = setOf("cell columnheader gridcell rowheader");
const INNER_CONTROLS = "a[href], button, input, select, textarea, [role], [tabindex]";

class Outline {
  /** @type {string[]} */
  lines = [];
  /** Text that is not yet a line. */
  text = "";
  indent = "";
  /** Starts the next line in place of the indent, as a list item's dash does. */
  lead = "";
  /** In a table row or a heading, everything goes on one line. */
  oneLine = false;
  /** In a label, the text is already the name of its control. */
  muted = false;
  refs = 0;
  /** How many enclosing elements are only finding out whether they hold a ref. */
  probes = 0;
  triggers = styledAs("hoverTriggers");
  captioned = styledAs("captioned");

  breakLine() {
    if (this.oneLine) {
      this.text += " ";
    } else if (this.text) {
      const line = this.text.replace(/ {2,}/g, " ").trim();
      this.text = "";
      if (!line) return;
      this.lines.push((this.lead || this.indent) + line);
      this.lead = "";
    }
  }

  /** @param {string} line */
  add(line) {
    this.breakLine();
    this.text += line;
    this.breakLine();
  }

  /**
   * @param {string} head
   * @param {() => void} body
   */
  group(head, body) {
    if (head) this.add(head);
    const outer = this.indent;
    this.indent += " ";
    body();
    this.breakLine();
    this.indent = outer;
  }

  /**
   * What `body` adds, as one line that is not yet written.
   * @param {() => void} body
   */
  capture(body) {
    const { text, oneLine } = this;
    this.text = "";
    this.oneLine = true;
    body();
    const captured = this.text.trim();
    this.text = text;
    this.oneLine = oneLine;
    return captured;
  }

  /**
   * @param {Element} element
   * @param {string} label
   */
  ref(element, label) {
    this.refs++;
    return refFor(element, label);
  }

  /**
   * @param {Element} parent
   * @param {CSSStyleDeclaration} style
   * @param {string} cursor
   */
  children(parent, style, cursor) {
    const folded = parent.localName === "details" && !parent.hasAttribute("open");
    if (parent.firstChild && style.contentVisibility === "hidden") return;
    /** @type {boolean | undefined} */
    let keepsLines;
    this.caption(parent, "::before");
    eachChild(parent, (child) => {
      if (child instanceof Element) {
        if (!folded || child.localName === "summary") this.element(child, cursor);
      } else if (child instanceof Text && !folded && !this.muted) {
        const { data } = child;
        if (data.includes("\n")) keepsLines ??= style.whiteSpaceCollapse !== "collapse";
        for (const [i, line] of (keepsLines ? data.split("\n") : [data]).entries()) {
          const text = line.replace(/[\s\p{Cc}]+/gu, " ");
          if (i > 0) this.breakLine();
          if (text === " " || style.visibility === "visible") this.text += text;
        }
      }
    });
    this.caption(parent, "::after");
  }

  /**
   * @param {Element} element
   * @param {"::before" | "::after"} pseudo
   */
  caption(element, pseudo) {
    if (this.muted || !this.captioned.has(element)) return;
    const { visibility, opacity } = getComputedStyle(element, pseudo);
    if (visibility === "visible" && opacity !== "0")
      this.text += generatedText(element, pseudo).replace(/[\s\p{Cc}]+/gu, " ");
  }

  /**
   * @param {Element} element
   * @param {string} outerCursor
   */
  element(element, outerCursor) {
    const tag = element.localName;
    if (NOT_CONTENT.has(tag) || tag === "area") return;
    const style = getComputedStyle(element);
    const { display, cursor } = style;
    if (display === "none" || element.getAttribute("hidden") === "until-found") return;
    const block = tag === "br" || !/^(inline|contents|ruby)/.test(display);
    const role = roleOf(element, tag);
    const body = () => this.children(element, style, cursor);
    const pointed = cursor === "pointer" && outerCursor !== "pointer";

    if (block) this.breakLine();
    if (CONTROLS.has(role) && !(role === "listbox" && tag !== "select")) {
      if (style.visibility === "visible") this.control(element, role, body);
    } else if (tag === "label" && /** @type {HTMLLabelElement} */ (element).control) {
      this.label(/** @type {HTMLLabelElement} */ (element), body);
    } else if (pointed || this.reacts(element, tag)) {
      this.clickable(element, style, pointed, () => this.structure(element, tag, role, style, body));
    } else {
      this.structure(element, tag, role, style, body);
    }
    if (block) this.breakLine();
    else if (display !== "inline" && display !== "contents") this.text += " ";
  }

  /**
   * @param {Element} element
   * @param {string} tag
   */
  reacts(element, tag) {
    if (tag === "body" || tag === "html") return false;
    if (listening.has(element) || this.triggers.has(element)) return true;
    return element.hasAttributes() && element.matches('[onclick], [draggable="true"], [tabindex="0"], [aria-haspopup]');
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {() => void} body
   */
  control(element, role, body) {
    const name = nameOf(element, role);
    const label = labelFor(element, role, name);
    const line = `${label} ${this.ref(element, label)}${statesOf(element, role)}`;
    const holdsValue = element.matches("select, textarea, :read-write");
    if (element instanceof HTMLSelectElement && role === "listbox") {
      this.group(line, () => {
        for (const option of element.options) this.control(option, "option", () => {});
      });
    } else if (
      !holdsValue &&
      (shadowOf(element) ?? element)
        .querySelector(INNER_CONTROLS)
        ?.matches(":not(svg, img, [role=img], [role=presentation])")
    ) {
      this.group(line, body);
    } else if (!holdsValue && element.matches(name ? "[aria-label], [aria-labelledby], [role$=box]" : "[role$=box]")) {
      const shown = tidy(this.capture(body));
      this.add(name.toLowerCase().includes(shown.toLowerCase()) ? line : `${line} text=${JSON.stringify(shown)}`);
    } else {
      this.add(line);
    }
  }

  /**
   * @param {HTMLLabelElement} label
   * @param {() => void} body
   */
  label(label, body) {
    const control = /** @type {HTMLElement} */ (label.control);
    const { muted } = this;
    if (control.checkVisibility({ visibilityProperty: true })) {
      this.muted = !control.matches("[aria-label], [aria-labelledby]");
    } else if (isVisible(label) && control.matches("[type=checkbox], [type=radio], [type=file]")) {
      // A styled checkbox or upload button: the label is all there is to click.
      this.control(control, roleOf(control), () => {});
      this.muted = true;
    }
    body();
    this.muted = muted;
  }

  /**
   * An element with no control's role that reacts to the pointer all the same.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {boolean} pointed
   * @param {() => void} body
   */
  clickable(element, style, pointed, body) {
    const text = element.textContent ?? "";
    const meant = pointed || this.triggers.has(element) || element.matches("[onclick], [draggable], [aria-haspopup]");
    // Without that, a listener over much content only handles the events of what is inside.
    if (style.visibility !== "visible" || (!meant && text.length > 500)) return body();
    const { refs } = this;
    this.probes++;
    const short = text.length <= 500 && !element.querySelector("table, iframe") ? this.capture(body) : undefined;
    this.probes--;
    // A second walk at each level of nested listeners would double the work each time.
    if (this.probes > 0 && this.refs > refs) return;
    const alone = short !== undefined && this.refs === refs;
    if (!alone && !meant) return body();
    if (isProtected(element)) return;
    const ref = this.ref(element, labelFor(element));
    if (!alone) return this.group(`clickable ${ref}`, body);
    const name = tidy(short) || nameOf(element);
    if (name) this.add(`clickable ${JSON.stringify(name)} ${ref}${statesOf(element, "")}`);
    else if (isVisible(element)) this.add(`clickable ${ref}`);
  }

  /**
   * @param {Element} element
   * @param {string} tag
   * @param {string} role
   * @param {CSSStyleDeclaration} style
   * @param {() => void} body
   */
  structure(element, tag, role, style, body) {
    if (CELLS.has(role) && this.oneLine) {
      this.text += "| ";
      body();
    } else if (role === "row" && !element.querySelector("table, iframe") && element.childElementCount > 1) {
      this.add(this.capture(body));
    } else if (role === "heading") {
      const { refs } = this;
      const text = this.capture(body);
      const level = `h${levelOf(element)}`;
      if (text) this.add(this.refs === refs ? `heading ${JSON.stringify(tidy(text))} ${level}` : `${level} ${text}`);
    } else if ((role === "listitem" || role === "article") && !this.oneLine) {
      this.breakLine();
      this.lead = `${this.lead || this.indent}-`;
      this.group("", body);
      this.lead = "";
    } else if (tag === "iframe" || tag === "frame" || frameIDs.has(element)) {
      if (isVisible(element))
        this.group(this.named("iframe", element), () => this.add(`\u0003${frameIDs.get(element) ?? ""}\u0002`));
    } else if (role === "img" || tag === "svg" || tag === "canvas" || tag === "video" || tag === "audio") {
      const line = this.named(role || (tag === "svg" ? "img" : tag), element);
      if (line !== "img" && style.visibility === "visible") this.add(this.probes > 0 ? nameOf(element, role) : line);
      if (tag === "svg") body();
      if (element.hasAttribute("usemap")) {
        for (const area of selectAll("area[href]")) if (drawnAs(area) === element) this.control(area, "link", () => {});
      }
    } else if (role === "progressbar" || role === "meter") {
      this.add(this.named(role, element) + statesOf(element, role));
    } else if (GROUPS.has(role) || (NAMED_GROUPS.has(role) && element.matches("[aria-label], [aria-labelledby]"))) {
      const before = this.lines.length;
      this.group(this.named(role, element), body);
      if (this.lines.length === before + 1 && this.lines.at(-1)?.trim().startsWith(role)) this.lines.pop();
    } else if (tag === "sup") {
      const text = this.capture(body);
      if (text) this.text += `^${text}`;
    } else if (
      tag === "del" ||
      tag === "s" ||
      (element.hasAttributes() && style.textDecorationLine === "line-through")
    ) {
      const text = this.capture(body);
      if (text) this.text += ` ~~${text}~~ `;
    } else {
      body();
    }
  }

  /**
   * @param {string} role
   * @param {Element} element
   */
  named(role, element) {
    const name = nameOf(element, role);
    return name ? `${role} ${JSON.stringify(name)}` : role;
  }
}

/** @param {Element} root */
export function outline(root) {
  const out = new Outline();
  out.element(root, "");
  out.breakLine();
  return out.lines.join("\n");
}
