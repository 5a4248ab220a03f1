// Runs the items of FOR EACH, or of a list after FROM.

import { note } from "../../core.js";
import { Tab } from "./pages.js";
import { truth, wholeNumber } from "./values.js";

/**
 * @typedef {import("./cursor.js").Cursor} Cursor
 * @typedef {import("./read.js").Row} Row
 * @typedef {(q: Cursor, item: unknown) => Promise<void>} Body
 */

const DEFAULT_CONCURRENCY = 8;
const MAX_CONCURRENCY = 64;
/** For each lane, how many items may finish ahead of a slow one. Their rows wait in memory. */
const LEAD = 4;

/** Returns the error that ends the loop, if there is one. @param {Cursor} q @param {Body} body @param {unknown} item */
async function attempt(q, body, item) {
  q.depth++;
  try {
    await body(q, item);
  } catch (thrown) {
    const error = q.placed(thrown);
    if (!error.skippable || !truth(q.settings.skip_errors)) return error;
    note("incomplete", error.message);
  } finally {
    q.depth--;
  }
}

/**
 * Gives the function that hears how many items are done. The outermost loop reports that, a thousand times at most.
 * @param {Cursor} q @param {unknown[]} items @returns {(done: number) => void}
 */
function reporter(q, { length }) {
  if (q.depth > 0) return () => {};
  const stride = Math.ceil(length / 1000);
  return (done) => {
    if (done % stride === 0 || done === length) progress(done, length);
  };
}

/**
 * For a body that awaits nothing. It loads no page, so none of its errors can be skipped.
 * @param {Cursor} q @param {unknown[]} items @param {(q: Cursor, item: unknown) => void} body
 */
export function withoutWaiting(q, items, body) {
  const report = reporter(q, items);
  q.depth++;
  for (let i = 0; i < items.length; i++) {
    body(q, items[i]);
    report(i + 1);
  }
  q.depth--;
}

/** @param {Cursor} q @param {unknown[]} items @param {Body} body */
export async function inTurn(q, items, body) {
  const report = reporter(q, items);
  for (let i = 0; i < items.length; i++) {
    const error = await attempt(q, body, items[i]);
    if (error) throw error;
    report(i + 1);
  }
}

/** Lends tabs, one to an item, and makes the next item wait for one. */
class Lanes {
  /** @type {((tab: Tab) => void)[]} */
  #waiting = [];

  /** @param {number} count */
  constructor(count) {
    this.all = Array.from({ length: count }, () => new Tab(() => browser.open()));
    this.idle = [...this.all];
  }

  /** @returns {Tab | Promise<Tab>} */
  take() {
    return this.idle.pop() ?? new Promise((resolve) => this.#waiting.push(resolve));
  }

  /** Gives up a lane for which the run had no tab to spare. The last lane stays. @param {Tab} tab */
  async retire(tab) {
    await tab.close();
    if (this.all.length === 1) return this.give(tab);
    this.all.splice(this.all.indexOf(tab), 1);
  }

  /** @param {Tab} tab */
  give(tab) {
    const next = this.#waiting.shift();
    if (next) next(tab);
    else this.idle.push(tab);
  }
}

/**
 * Gives what running the items in turn would: rows in order, none after the first failure, and the last item's page
 * as the current one.
 * @param {Cursor} q
 * @param {unknown[]} items
 * @param {Body} body
 * @param {(row: Row) => unknown} output returns false when it has had enough
 */
export async function atOnce(q, items, body, output) {
  const allowed = Math.min(
    wholeNumber("concurrency", q.settings.concurrency ?? DEFAULT_CONCURRENCY, 1),
    MAX_CONCURRENCY,
  );
  const width = Math.max(1, Math.min(items.length, Math.floor(allowed / q.sharers)));
  const lanes = new Lanes(width);
  const report = reporter(q, items);
  let lastWanted = items.length;

  /** @param {number} index @returns {Promise<{rows: Row[], error: any, current: Cursor["current"]}>} */
  const start = async (index) => {
    const lane = await lanes.take();
    const alone = lanes.all.length === 1;
    /** @type {Row[]} */
    const rows = [];
    const own = q.fork(index === items.length - 1 ? q.tab : lane, (row) => rows.push(row), width);
    const error = index > lastWanted ? undefined : await attempt(own, body, items[index]);
    if (error?.tabless && !alone) return lanes.retire(lane).then(() => start(index));
    if (error) lastWanted = Math.min(lastWanted, index);
    lanes.give(lane);
    return { rows, error, current: own.current };
  };

  /** @type {ReturnType<typeof start>[]} */
  const running = [];
  const finish = async () => {
    lastWanted = -1;
    await Promise.all(running);
    await Promise.all(lanes.all.map((tab) => tab.close()));
  };
  for (let done = 0, wanted = true; done < items.length && wanted; ) {
    while (running.length < width * LEAD && done + running.length < items.length)
      running.push(start(done + running.length));
    const { rows, error, current } = await /** @type {(typeof running)[0]} */ (running.shift());
    for (const row of rows) wanted = output(row) !== false;
    if (error?.tabless) await finish(); // an outer loop will try again with fewer
    if (error) throw error;
    report(++done);
    q.current = done === items.length ? (current ?? q.current) : wanted ? q.current : undefined;
  }
  await finish();
}
