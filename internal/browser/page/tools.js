// Glovebox's own script in each document. It runs in an isolated world, which
// neither the page nor an agent's code can reach, and answers the host's calls.

import { AIM_OPERATIONS } from "./aim.js";
import { GATHER_OPERATIONS } from "./gather.js";
import { listenToClipboard } from "./clipboard.js";
import { trackFramePositions, waitForFramePaint } from "./drawn.js";
import { codeInputsOf, fieldOf } from "./field.js";
import { beginFill, checkFileCount, fillSecret } from "./fill.js";
import { awaitText, confirmFill, fillHolds, leaveField, noteText, releaseKey, resetFill } from "./held.js";
import { contentOf, markupOf } from "./html.js";
import { QUESTIONS } from "./inspect.js";
import { nodeOrProblem, pin, refuseClosedRoots } from "./nodes.js";
import { frameIDs, outline, withPointerListener } from "./outline.js";
import { clearOverlay, coversOf, drawLabels, hideCaret, hideSecrets, shownTexts } from "./overlay.js";
import { beginPick, endPick, interceptPick, PICK_EVENTS, pickOutcome } from "./pick.js";
import {
  checkPress,
  clearPress,
  confirmPress,
  elementAt,
  notActionable,
  pointInOwnerDocument,
  PRESS_EVENTS,
} from "./pointer.js";
import { describeInContext } from "./surroundings.js";
import { Problem } from "./problem.js";
import {
  blockProtectedEdit,
  exemption,
  fieldValue,
  filledProtected,
  isProtected,
  parameters,
  protectedFieldProblem,
  scanFields,
  watchTypeChanges,
} from "./protect.js";
import { clearRowCache, describe, elementOf, keepRefAfterRelabel } from "./refs.js";
import { action, hasVisibleBox, resolve, resolveAll } from "./resolve.js";
import { scroll, scrolled } from "./scroll.js";
import { optionsNotShown } from "./select.js";
import { ignoreCurrentIndicators, navigationIntent, nextFrame, waitUntilQuiet, watchMotion } from "./settle.js";
import * as shared from "./shared.js";
import { pageSignals, reasonsToJudge } from "./signals.js";
import { listenToSteps, pastSteps } from "./steps.js";
import { clearStyleCache } from "./styles.js";
import {
  closedRoots,
  countNodes,
  findRoots,
  focusedElement,
  isVisible,
  normaliseSpace,
  roots,
  selectAll,
} from "./tree.js";
import { WHEEL_OPERATIONS, withWheel } from "./wheel.js";

/** @typedef {import("./resolve.js").Target} Target */

/** @param {Element} element */
function frameOf(element) {
  const id = frameIDs.get(element);
  if (id) return id;
  if (element.matches("iframe, frame")) throw notActionable(element, "has not loaded");
  throw new Problem("invalid", `${describe(element)} is not a frame`, "Target an iframe element.");
}

/** @param {string} id */
function ownerOf(id) {
  const owner = selectAll("iframe, frame, embed, object").find((element) => frameIDs.get(element) === id);
  if (!owner) throw new Problem("not_found", "the frame has left the page", "Take a new snapshot.").retryable();
  return owner;
}

/** Chrome calls a written document complete before its images and frames have loaded. */
const written = { loading: false };

/**
 * Each operation gets the element that the call's target means, or the root element if it has none.
 * @type {Record<string, (element: Element, args: any) => unknown>}
 */
const OPERATIONS = {
  outline(element, { links }) {
    trackFramePositions();
    return { title: normaliseSpace(document.title), text: outline(element, links) };
  },
  html: markupOf,
  reading(element) {
    if (element !== document.documentElement && codeInputsOf(element).length > 0) return { hasEditors: true };
    if (element.localName === "textarea") return { text: QUESTIONS.value?.(element, "") };
    return OPERATIONS.html?.(element, { visibleOnly: true });
  },
  content: (element, { shadow }) => contentOf(element, shadow),
  write(_, { html }) {
    document.open();
    listen();
    written.loading = true;
    addEventListener("load", () => Object.assign(written, { loading: false }), { once: true });
    document.write(html);
    document.close();
  },
  readyState: () => (written.loading && document.readyState === "complete" ? "interactive" : document.readyState),
  title: () => document.title,
  elementCount: () => document.getElementsByTagName("*").length,
  pixelRatio: () => devicePixelRatio,
  ask: (element, { question, name }) => QUESTIONS[question]?.(element, name),
  frameOf,
  census: countNodes,
  survey: () => ({
    filled: filledProtected.length > 0,
    any: selectAll("input, textarea").some(isProtected),
    origin: self.origin,
  }),

  ...AIM_OPERATIONS,
  ...GATHER_OPERATIONS,
  ...WHEEL_OPERATIONS,
  forgetPress: clearPress,
  framesAt: (_, { points }) =>
    points
      .map(elementAt)
      .filter((/** @type {Element | null} */ hit) => hit?.matches("iframe, frame") || (hit && frameIDs.has(hit)))
      .map(frameOf),
  drawn: (_, { point, frames }) => waitForFramePaint(point, frames),
  throughFrame: (_, { frame, point }) => pointInOwnerDocument(ownerOf(frame), point),
  beginFill(element, args) {
    resetFill(args.follows);
    return beginFill(element, args);
  },
  optionsNotShown,
  fillSecret(element, args) {
    resetFill(args.follows);
    action.subject = fieldOf(element);
    return fillSecret(element, args);
  },
  takesFiles: (element, { count }) => checkFileCount(fieldOf(element), count),
  focus(element, { forKeys }) {
    // Keys must not replace a selection that was left in a field.
    const isAway = forKeys && element instanceof HTMLInputElement && !element.matches(":focus");
    if (isAway && element.selectionStart !== element.selectionEnd) element.setSelectionRange(0, 0);
    /** @type {HTMLElement} */ (element).focus();
    if (!element.matches(":focus-within, html, body")) throw notActionable(element, "does not take the focus");
  },
  blur: (element) => /** @type {HTMLElement} */ (element).blur(),
  keyboardOwner(_, { edits }) {
    const element = focusedElement();
    if (element?.matches("iframe, frame, embed, object")) return frameOf(element);
    if (element && edits && isProtected(element)) {
      throw protectedFieldProblem(`the focus is in ${describe(element)}, a protected field`);
    }
    return element && element !== document.body ? "" : "nobody";
  },
  scroll: withWheel((element, { by }) => scroll(element, by)),
  scrolled,

  async settle(_, { drawn }) {
    confirmPress();
    releaseKey();
    const loading = await waitUntilQuiet(drawn);
    if (!loading) await leaveField();
    if (action.subject) {
      keepRefAfterRelabel(action.subject);
      trackFramePositions();
    }
    const { downloading } = navigationIntent;
    navigationIntent.downloading = false;
    return { loading, downloading, fillHolds: fillHolds() };
  },
  confirmFill,
  giveUp: ignoreCurrentIndicators,

  async frameShot(element) {
    if (!isVisible(element)) throw notActionable(element, "is not visible");
    element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    await nextFrame();
    return QUESTIONS.box?.(element, "");
  },
  origin: (_, { frame }) => {
    const owner = ownerOf(frame);
    const { left, top } = owner.getBoundingClientRect();
    return { x: left + owner.clientLeft, y: top + owner.clientTop };
  },
  texts: () => shownTexts().map(([text]) => text),
  conceal(_, { telling: secretTexts, readable, caret }) {
    hideSecrets(secretTexts, (owner) => !readable.includes(frameIDs.get(owner)));
    if (!caret) hideCaret();
  },
  covers: (_, { telling: secretTexts, readable }) =>
    coversOf(secretTexts, (owner) => !readable.includes(frameIDs.get(owner))),
  label: (_, { labels }) => drawLabels(Object.entries(labels).map(([text, id]) => [elementOf(Number(id)), text])),
  clearOverlay,

  describeInContext,
  pastSteps,
  beginPick,
  pickOutcome,
  endPick,
};

/**
 * These get every match of the target, which may be none.
 * @type {Record<string, (elements: Element[], args: any) => unknown>}
 */
const LIST_OPERATIONS = {
  count: (elements) => ({ attached: elements.length, visible: elements.filter(isVisible).length }),
  countBoxes: (elements) => ({ attached: elements.length, visible: elements.filter(hasVisibleBox).length }),
  askAll: (elements, { question, name }) => elements.map((element) => QUESTIONS[question]?.(element, name)),
  // Worlds share only the DOM, so elements cross to the agent's world as event targets.
  offer(elements, { channel }) {
    if (elements.some((element) => element.ownerDocument !== document)) {
      throw new Problem("stale_ref", "the element has moved to another page or frame", "Find it anew there.");
    }
    const send = () => {
      for (const element of elements) element.dispatchEvent(new Event(`${channel}:element`, { composed: true }));
    };
    addEventListener(channel, send, { once: true });
    refuseClosedRoots(elements);
    return elements.length;
  },
};

/** @param {Event} event */
function answerWhetherProtected(event) {
  const [asked] = event.composedPath();
  if (asked instanceof Element ? isProtected(asked) : !exemption.granted) event.preventDefault();
}

/** Whether an action of the agent's is under way in a visible window. */
let agentIsActing = false;

/**
 * A person at the window may type a password, between the agent's actions.
 * @param {Event} event
 */
function guardEdit(event) {
  if (agentIsActing || !SETTINGS.attended) blockProtectedEdit(event);
}

let middleReleased = false;

/**
 * On Linux, a person's Chrome pastes the last selection on a middle click, even that of a password field.
 * @param {Event} event
 */
function guardSelectionPaste(event) {
  if (event instanceof MouseEvent) {
    middleReleased = agentIsActing && event.button === 1;
    if (middleReleased) {
      setTimeout(() => {
        middleReleased = false;
      });
    }
  } else if (middleReleased) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** Listeners that are added first run first. Adding them again undoes a `document.open()`. */
function listen() {
  // Chrome skips the capture phase in a document until a new listener asks for it, even if the window has some.
  const noop = () => {};
  addEventListener("click", noop, true);
  removeEventListener("click", noop, true);
  if (SETTINGS.attended) {
    for (const type of PICK_EVENTS) addEventListener(type, interceptPick, true);
    for (const type of ["mouseup", "paste"]) addEventListener(type, guardSelectionPaste, true);
  }
  for (const type of PRESS_EVENTS) addEventListener(type, checkPress, true);
  addEventListener(SETTINGS.protectedQuestion, answerWhetherProtected, true);
  addEventListener("beforeinput", noteText, true);
  for (const type of ["beforeinput", "paste", "drop", "copy", "cut", "dragstart"]) {
    addEventListener(type, guardEdit, true);
  }
  listenToClipboard(() => agentIsActing);
  listenToSteps();
}

/**
 * Values of protected fields that the host already knows to hide.
 * @type {Set<string>}
 */
const reportedSecrets = new Set();

/**
 * One call from the host.
 * @typedef {object} Request
 * @property {string} operation
 * @property {Target} [target]
 * @property {any} args
 * @property {boolean} trusted the origin is one of the profile's test_origins
 * @property {string} cleared the reasons for which the host has judged this page, and allowed it
 * @property {boolean} [driven] an action of the agent's is under way
 * @property {boolean} [onlooker] the call is not the agent's, and the host keeps nothing of its reply
 * @property {string} [expect] the label that the target's element must have
 * @property {boolean} [describe] the reply is to have the element's fingerprint
 * @property {unknown} [lists] what that is to say of the lists that the target picks from
 */

/** Brings all that is cached about the page up to date, since the page has run since the last call. */
function refresh() {
  listen();
  findRoots();
  watchMotion();
  clearStyleCache();
  clearRowCache();
}

/** The values of protected fields that the host has not yet been told to hide. */
const newSecrets = () =>
  filledProtected
    .flatMap((field) => [fieldValue(field), field.getAttribute("value") ?? ""])
    .filter((value) => value && !reportedSecrets.has(value));

function takeNewSecrets() {
  const secrets = newSecrets();
  for (const value of secrets) reportedSecrets.add(value);
  return secrets;
}

/**
 * Resolves the target, and runs the operation on it.
 * @param {Request} request
 */
async function perform(request) {
  const { operation, target, args } = request;
  const listOperation = LIST_OPERATIONS[operation];
  if (listOperation && target && !args.one) return { value: listOperation(resolveAll(target), args) };
  const element = target ? resolve(target) : (document.documentElement ?? document.createElement("html"));
  const chosen = target && describe(element);
  if (request.expect && !chosen?.startsWith(`${request.expect} \u0001`)) return { unexpected: true };
  const seen = request.describe ? shared.extraOperations.fingerprint?.(element, request) : undefined;
  const elementOperation = OPERATIONS[operation] ?? shared.extraOperations[operation];
  const value = await (listOperation ? listOperation([element], args) : elementOperation?.(element, args));
  return { chosen, seen, value };
}

/** @param {Request} request */
async function answer(request) {
  if (request.driven) agentIsActing = true; // for a document that came after the action began
  if (request.args.awaitsText && !(await awaitText())) return { value: { lacksText: true } };
  exemption.granted = request.trusted;
  refresh();
  const asksForPassword = scanFields(request.operation === "settle" || request.args.follows);
  const reasons = reasonsToJudge(asksForPassword);
  if (reasons && reasons !== request.cleared) return { reasons, signals: pageSignals(asksForPassword) };
  const secrets = request.onlooker ? newSecrets() : takeNewSecrets();
  try {
    return { secrets, ...(await perform(request)) };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { secrets, problem: { ...error, message: error.message } };
  }
}

Object.assign(globalThis, {
  shared,
  nodeOf: nodeOrProblem,
  pin,

  /**
   * The entry point of every call. The request and the reply are JSON.
   * @param {string} request
   */
  async glovebox(request) {
    const reply = await answer(JSON.parse(request));
    return JSON.stringify({ ...reply, parameters });
  },

  /**
   * Registers nodes that only the debugger could find.
   * @param {string[]} kinds for each: "root", "listener", or the id of the frame that the node holds
   * @param {Node[]} nodes
   */
  adopt(kinds, ...nodes) {
    for (const [i, node] of nodes.entries()) {
      if (node instanceof ShadowRoot) closedRoots.set(node.host, node);
      else if (node instanceof Element && kinds[i] === "listener") withPointerListener.add(node);
      else if (node instanceof Element) frameIDs.set(node, kinds[i] ?? "");
    }
  },

  /** @param {boolean} driven */
  drive(driven) {
    agentIsActing = driven;
  },

  /** The element of the action under way, for commands that take a node. */
  subject: () => action.subject,
});

listen();
watchTypeChanges();
// A popup or frame of its opener's origin keeps its first window, so this script is not run again for its page.
addEventListener("DOMContentLoaded", () => {
  if (roots[0] === document) return;
  listen();
  findRoots();
  watchTypeChanges();
});
