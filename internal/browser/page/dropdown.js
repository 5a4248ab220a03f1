// Choosing in a custom drop-down: open it, search or scroll for each option, click it, and see that it is shown as chosen.

import { Choices, sameText, textOfOption } from "./choices.js";
import { click, surfaceOf, within } from "./routine.js";
import {
  closest,
  contains,
  describe,
  expectSuggestions,
  expectValue,
  focusedElement,
  listOptions,
  nextFrame,
  normaliseSpace,
  notActionable,
  notKept,
  Problem,
  waitUntilQuiet,
} from "./shared.js";

/**
 * @template [T=void]
 * @typedef {import("./routine.js").Routine<T>} Routine
 */

/** How long a list may take to open or close, to answer a search, and to be scrolled through. */
const TOGGLE_WAIT_MS = 400;
const SEARCH_WAIT_MS = 1200;
const SCROLL_WAIT_MS = 15_000;

/** Widgets put off what they do on blur, so that a click on an option comes first. */
const BLUR_DELAY_MS = 250;

/** No option reads as this. */
const NO_LABEL = "\0";

/** One fill of one drop-down. */
class Chooser {
  /**
   * @param {Element} field
   * @param {boolean} takesText it may be a text field that only makes suggestions
   */
  constructor(field, takesText) {
    this.list = new Choices(field);
    this.takesText = takesText && !this.list.isClosedSet();
    this.before = this.list.shown();
    /** @type {Set<string>} */
    this.offered = new Set();
    /**
     * The text of each option that was chosen, by its label.
     * @type {Map<string, string>}
     */
    this.chosen = new Map();
    /** @type {string[]} */
    this.removed = [];
    /**
     * What the list showed only in answer to the last search that failed, such as an offer to create the option.
     * @type {string[]}
     */
    this.answers = [];
    /** The last scroll through the list ran out of time, so it may hold options that were not seen. */
    this.hasUnseen = false;
  }

  /**
   * Where the widget shows a label. It may write a new choice shorter or longer than the list does.
   * @param {string} label
   */
  showing(label) {
    const option = this.chosen.get(label);
    const isNew = (/** @type {string} */ text) => !this.before.some((piece) => piece.text === text);
    const hasWords = (/** @type {string} */ outer, /** @type {string} */ inner) => ` ${outer} `.includes(` ${inner} `);
    const isOther = (/** @type {string} */ text) => this.offered.has(text) || this.list.find(text, true);
    return this.list.shown().find(({ text }) => {
      if (text === label || option === undefined) return text === label;
      return (
        sameText(text, option) || (isNew(text) && !isOther(text) && (hasWords(option, text) || hasWords(text, option)))
      );
    });
  }

  /** @param {string} label */
  isMarked(label) {
    return this.list.marked().some((option) => textOfOption(option) === (this.chosen.get(label) ?? label));
  }

  /** @returns {Routine} */
  async *open() {
    const { list } = this;
    if (list.isOpen()) return;
    const surface = await surfaceOf(list.control);
    const input = /** @type {HTMLElement} */ (list.control.querySelector("input:read-write, textarea") ?? list.control);
    // A press on a box of chips could remove one.
    const hasChips = list.shown().some(({ element }) => contains(surface, element) && list.removerOf(element));
    for (const byKey of hasChips || surface !== list.control ? [true, false] : [false, true]) {
      if (byKey)
        (input.checkVisibility({ visibilityProperty: true })
          ? input
          : /** @type {HTMLElement} */ (list.control)
        ).focus();
      if (byKey && !contains(list.box, focusedElement())) continue;
      yield byKey ? { keys: "Alt+ArrowDown" } : click(surface);
      if (!byKey && list.searchBox()) return; // it may open only once there is text
      if (await within(TOGGLE_WAIT_MS, () => list.isOpen())) break;
    }
    if (!list.isOpen() && !list.searchBox()) throw notActionable(list.control, "does not open");
    await within(TOGGLE_WAIT_MS, () => list.options().length > 0);
  }

  /**
   * Leaves the widget, and closes its list if that does not.
   * @returns {Routine}
   */
  async *leave() {
    const { list } = this;
    if (list.isListBox) return;
    const focused = /** @type {HTMLElement | null} */ (focusedElement());
    focused?.blur();
    yield { decisive: true };
    if (await within(BLUR_DELAY_MS, () => !list.isOpen())) return;
    focused?.focus();
    yield { keys: "Escape", decisive: true };
    await within(TOGGLE_WAIT_MS, () => !list.isOpen());
  }

  /**
   * Replaces the text of the search box.
   * @param {string} text
   * @returns {Routine}
   */
  async *search(text) {
    const box = this.list.searchBox();
    if (!box || (!text && !box.value)) return;
    box.select();
    if (text) expectSuggestions();
    yield text ? { type: text } : { keys: "Backspace" };
  }

  /** @param {string} label */
  look(label, exactly = false) {
    for (const option of this.list.options()) this.offered.add(textOfOption(option));
    return this.list.find(label, exactly);
  }

  /**
   * Goes through a list that draws or loads its options as it scrolls.
   * @param {string} label
   * @returns {Routine<Element | undefined>}
   */
  async *scrollTo(label) {
    const box = this.list.scroller();
    const deadline = performance.now() + SCROLL_WAIT_MS;
    for (let top = 0; box && performance.now() < deadline; top = box.scrollTop + 0.9 * box.clientHeight) {
      const { scrollTop, scrollHeight } = box;
      box.scrollTo({ top, behavior: "instant" });
      await waitUntilQuiet(true);
      const option = this.look(label, true);
      if (option) return option;
      if (top === 0 || box.scrollTop > scrollTop) continue;
      yield {};
      if (box.scrollHeight <= scrollHeight) break;
    }
    this.hasUnseen = performance.now() >= deadline;
    return this.look(label, this.hasUnseen); // an unseen option may match better
  }

  /**
   * Reports whether the field keeps the typed text as its value, and if so brings its suggestions back.
   * @param {string} label
   * @returns {Routine<boolean>}
   */
  async *keepsText(label) {
    const box = this.list.searchBox();
    box?.blur();
    yield { decisive: true };
    const isKept = () => box?.value === label || this.showing(label);
    await within(BLUR_DELAY_MS, () => !isKept());
    this.takesText = Boolean(isKept());
    if (this.takesText && box?.value) {
      box.focus();
      yield* this.search(label);
    }
    return this.takesText;
  }

  /**
   * Finds an option, or "text" if the field has taken the label as free text.
   * @param {string} label
   * @returns {Routine<Element | "text" | undefined>}
   */
  async *seek(label) {
    yield* this.open();
    const onShow = this.look(label, true);
    if (onShow) return onShow;
    if (this.list.searchBox()) {
      const known = new Set(this.offered);
      yield* this.search(label);
      // A suggestion that is a link leads away, and fills nothing.
      const found = this.look(label);
      if (found && !(this.takesText && found.matches("a[href] *, a[href], :has(a[href])"))) return found;
      if (this.takesText) {
        if (yield* this.keepsText(label)) return "text";
        yield* this.open();
        yield* this.search(label);
      }
      await within(SEARCH_WAIT_MS, () => this.look(label));
      yield {};
      const late = this.look(label) ?? (yield* this.scrollTo(label));
      if (late) return late;
      const shown = this.list.options().map(textOfOption);
      this.answers = shown.filter((text) => !known.has(text));
      yield* this.search(""); // it may search something other than the labels
      yield* this.open();
    }
    return yield* this.scrollTo(label);
  }

  /**
   * Reports whether there was such an option.
   * @param {string} label
   * @returns {Routine<boolean>}
   */
  async *choose(label) {
    for (let tries = 0; tries < 3; tries++) {
      const isShown = this.showing(label)?.element.matches(":not(:read-write)");
      if (isShown) return true;
      const option = yield* this.seek(label);
      if (!(option instanceof Element)) return option === "text";
      this.chosen.set(label, textOfOption(option));
      if (this.isMarked(label)) return true;
      if (!(yield click(option, true))) continue;
      await within(TOGGLE_WAIT_MS, () => this.showing(label) ?? this.isMarked(label));
      return true;
    }
    throw notActionable(this.list.control, `has the option ${JSON.stringify(label)}, which could not be clicked`);
  }

  /**
   * What the widget showed before, and still shows beside the labels.
   * @param {string[]} labels
   */
  leftOver(labels) {
    const wanted = labels.flatMap((label) => [label, this.chosen.get(label) ?? label]);
    const places = labels.flatMap((label) => this.showing(label)?.element ?? []);
    const chips = closest(this.list.control, (box) => places.every((place) => contains(box, place))) ?? this.list.box;
    return this.list
      .shown()
      .filter(({ text }) => this.before.some((piece) => piece.text === text))
      .filter(({ element }) => labels.length === 0 || contains(chips, element))
      .filter(({ text }) => !wanted.some((label) => label === text || label.split(/, ?/).includes(text)));
  }

  /**
   * Takes back the earlier choices of a widget that holds several.
   * @param {string[]} labels
   * @returns {Routine}
   */
  async *removeOthers(labels) {
    const { list } = this;
    const wanted = labels.map((label) => this.chosen.get(label) ?? label);
    const marked = list.marked().map(textOfOption);
    for (const text of new Set([...this.leftOver(labels).map((piece) => piece.text), ...marked])) {
      if (wanted.includes(text)) continue;
      const piece = () => this.leftOver(labels).find((left) => left.text === text);
      const mark = () => list.marked().find((option) => textOfOption(option) === text);
      const chip = piece()?.element;
      if (!chip && !mark()) continue;
      let remover = chip && !list.isListBox ? list.removerOf(chip) : undefined;
      if (!remover) yield* this.open();
      remover ??= mark();
      if (!remover) continue; // a caption
      yield click(remover);
      if (!(await within(SEARCH_WAIT_MS, () => !piece() && !mark()))) throw this.notKept();
      this.removed.push(text);
    }
  }

  actual() {
    const pieces = this.list.shown();
    const whole = pieces.filter((piece, i) => piece.element !== pieces[i - 1]?.element);
    return whole.map(({ text }) => text).join(", ");
  }

  notKept() {
    return notKept(this.list.control, this.actual(), "Take a snapshot, and click its options or its clear button.");
  }

  /**
   * Gives the error for a label, once it has put back a choice that typing in its field has undone.
   * @param {string} label
   * @returns {Routine<Problem>}
   */
  async *notFound(label) {
    const { hasUnseen } = this;
    yield* this.leave();
    const earlier = this.before.find(({ element }) => element.matches("input"))?.text;
    if (earlier && !this.showing(earlier) && (yield* this.choose(earlier))) yield* this.leave();
    if (hasUnseen) {
      const state = `did not show ${JSON.stringify(label)} in ${SCROLL_WAIT_MS / 1000} s of scrolling, and has more options`;
      return notActionable(
        this.list.control,
        state,
        "Open it, scroll its list with browser_scroll, and click the option.",
      );
    }
    const offered = [...this.offered].filter((text) => text && !this.answers.includes(text));
    const next = offered.length > 0 ? `Choose from ${listOptions(offered, label)}. ` : "";
    const message = `${describe(this.list.control)} has no option ${JSON.stringify(label)}`;
    const answers = listOptions(this.answers, label);
    const search = this.answers.some((text) => text.toLowerCase().includes(label.toLowerCase()))
      ? `Typing it shows ${answers}: to take one of those, type it with browser_type and click that one.`
      : "To only search, use browser_type.";
    return new Problem("not_found", message, next + search);
  }

  /**
   * Empties a text field, or takes back every choice.
   * @returns {Routine}
   */
  async *clear() {
    const { field } = this.list;
    /** @type {HTMLElement} */ (field).focus();
    const hadText = this.list.searchBox()?.value;
    yield* this.search("");
    yield* this.removeOthers([]);
    if (!hadText && this.leftOver([]).length > 0 && this.list.searchBox()) yield { keys: "Backspace" };
    yield* this.leave();
    // What is still shown is a placeholder, unless the list has it too.
    if (!hadText && this.leftOver([]).length > 0) {
      yield* this.open();
      yield* this.scrollTo(NO_LABEL);
      yield* this.leave();
    }
    const stays = this.leftOver([]).some(({ element, text }) => element === field || this.offered.has(text));
    if (stays) throw this.notKept();
  }

  /**
   * Chooses the option that the value names, or failing that each that it lists between commas. Returns the labels.
   * @param {string} value
   * @returns {Routine<string[]>}
   */
  async *chooseListed(value) {
    const parts = value.split(",").map(normaliseSpace).filter(Boolean);
    if (parts.length > 1) {
      yield* this.open();
      const isKnown = (/** @type {string} */ part) => this.look(part, true) ?? this.showing(part);
      if (!this.look(value) && parts.every(isKnown)) return yield* this.chooseEach(parts);
    }
    if (yield* this.choose(value)) return [value];
    if (parts.length > 1) return yield* this.chooseEach(parts);
    throw yield* this.notFound(value);
  }

  /**
   * @param {string[]} labels
   * @returns {Routine<string[]>}
   */
  async *chooseEach(labels) {
    for (const label of labels) {
      if (!(yield* this.choose(label))) throw yield* this.notFound(label);
    }
    return labels;
  }
}

/**
 * Returns the texts of the options that it chose, and of the earlier choices that it took back.
 * @param {Element} field
 * @param {import("./fill.js").Wanted} wanted
 * @returns {Routine<{ selected?: string[], removed?: string[] }>}
 */
export async function* dropDown(field, { value, options }) {
  const chooser = new Chooser(field, !options);
  const { list } = chooser;
  if (!list.isOpen()) await surfaceOf(list.control);
  const named = options?.map((option) => normaliseSpace(option.label ?? option.either ?? option.value)) ?? [
    normaliseSpace(value),
  ];
  if (options?.some((option) => option.index !== undefined)) {
    throw new Problem(
      "invalid",
      `${describe(field)} is not a select element, so its options have no index`,
      "Give a label.",
    );
  }
  if (!named[0]) {
    yield* chooser.clear();
    return { removed: chooser.removed };
  }
  const labels = yield* named.length > 1 ? chooser.chooseEach(named) : chooser.chooseListed(named[0]);
  if (chooser.takesText && chooser.chosen.size === 0 && list.searchBox()?.value === labels[0]) {
    const box = /** @type {HTMLInputElement} */ (list.searchBox());
    expectValue(
      box,
      () => box.value === labels[0],
      () => box.value,
    );
    return {};
  }
  yield* chooser.removeOthers(labels);
  // A widget with little room shows only how many are chosen.
  const counted = labels.filter((label) => !chooser.showing(label) && chooser.isMarked(label));
  yield* chooser.leave();
  await nextFrame();
  const holds = () => labels.every((label) => chooser.showing(label) ?? counted.includes(label));
  if (list.control.isConnected && !(await within(TOGGLE_WAIT_MS, holds))) throw chooser.notKept();
  expectValue(list.control, holds, () => chooser.actual());
  return { selected: labels.map((label) => chooser.chosen.get(label) ?? label), removed: chooser.removed };
}
