/**
 * Runs ahead of a repeated page's own scripts. It gives the page a clock that moves only when the host says, the same random
 * numbers each time, its storage, and sockets that play the captured messages. The host calls the function that it leaves.
 * @typedef {{ sent?: boolean, time: number, event?: string, data: string, binary?: boolean }} Message
 * @param {object} setting
 * @param {number} setting.start the time at which the page is loaded. Every other time counts from that
 * @param {{ url: string, protocol: string, messages: Message[] }[]} setting.sockets
 * @param {{ origin: string, localStorage?: any[], sessionStorage?: any[] }} setting.stored
 */
export default function ({ start, sockets, stored }) {
  const real = { Date, setTimeout, requestAnimationFrame, now: performance.now.bind(performance) };
  let clock = 0;
  /** A request has begun, which is answered before time goes on. */
  let asked = false;

  function holdClock() {
    let readings = 0;
    // A loop that waits for the clock must end.
    const elapsed = () => {
      if (++readings % 2000 === 0) clock++;
      return clock;
    };
    const now = () => Math.floor(start + elapsed());
    performance.now = elapsed;
    globalThis.Date = new Proxy(real.Date, {
      construct: (target, given, kind) => Reflect.construct(target, given.length > 0 ? given : [now()], kind),
      apply: () => new real.Date(now()).toString(),
    });
    Date.now = now;
  }

  function holdChance() {
    let seed = 1;
    Math.random = () => {
      seed = (seed * 48271) % 2147483647;
      return seed / 2147483647;
    };
    const below = (/** @type {number} */ limit) => Math.floor(Math.random() * limit);
    crypto.getRandomValues = (/** @type {any} */ array) => {
      const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
      bytes.set(bytes.map(() => below(256)));
      return array;
    };
    const uuid = () => "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => below(16).toString(16));
    if (isSecureContext) Object.assign(crypto, { randomUUID: uuid });
  }

  /** @type {Map<number, { due: number, period: number, run: () => void }>} */
  const timers = new Map();

  function holdTimers() {
    let lastID = 0;
    /** @type {(run: () => void, delay: unknown, repeats?: boolean) => number} */
    const add = (run, delay, repeats) => {
      const wait = Math.max(1, Number(delay) || 0);
      timers.set(++lastID, { due: clock + wait, period: repeats ? wait : 0, run });
      return lastID;
    };
    /** @type {(repeats: boolean) => (code: any, delay: unknown, ...given: unknown[]) => number} */
    const setter =
      (repeats) =>
      (code, delay, ...given) =>
        add(() => (typeof code === "function" ? code : Function(code)).apply(self, given), delay, repeats);
    const clear = (/** @type {number} */ id) => void timers.delete(id);
    Object.assign(globalThis, {
      setTimeout: setter(false),
      setInterval: setter(true),
      requestAnimationFrame: (/** @type {Function} */ draw) => add(() => draw(clock), 16),
      requestIdleCallback: (/** @type {Function} */ work) => add(() => work({ timeRemaining: () => 50 }), 1),
      clearTimeout: clear,
      clearInterval: clear,
      cancelAnimationFrame: clear,
      cancelIdleCallback: clear,
    });
  }

  /** @param {number} until */
  function nextTimer(until) {
    let first;
    for (const entry of timers) {
      if (entry[1].due <= until && (!first || entry[1].due < first[1].due)) first = entry;
    }
    if (!first) return undefined;
    const [id, timer] = first;
    return () => {
      clock = Math.max(clock, timer.due);
      timer.due = clock + timer.period;
      if (!timer.period) timers.delete(id);
      timer.run();
    };
  }

  /** @type {Set<Played>} */
  const open = new Set();
  const bare = (/** @type {string} */ url) => url.replace(/^\w+|\?.*/g, "");

  class Played extends EventTarget {
    readyState = 0;
    binaryType = "blob";
    bufferedAmount = 0;
    extensions = "";
    /** @type {unknown[]} what the page has sent, and no captured message stands for yet */
    said = [];
    /** @type {Map<string, string>} the ids that the page now sends, by those that it sent before */
    ids = new Map();

    /** @param {string} address */
    constructor(address) {
      super();
      this.url = new URL(address, location.href).href;
      const exact = sockets.findIndex(({ url }) => url === this.url);
      const at = exact >= 0 ? exact : sockets.findIndex(({ url }) => bare(url) === bare(this.url));
      const [captured] = at >= 0 ? sockets.splice(at, 1) : [];
      this.protocol = captured?.protocol ?? "";
      this.messages = captured?.messages ?? [];
      if (captured) open.add(this);
    }

    /** @param {unknown} data */
    send(data) {
      this.said.push(data);
    }

    close() {
      open.delete(this);
      this.readyState = this instanceof WebSocket ? WebSocket.CLOSED : EventSource.CLOSED;
    }

    /** @param {Event} event */
    emit(event) {
      this.dispatchEvent(event);
      Object(this)[`on${event.type}`]?.(event);
    }

    /**
     * The next thing to happen, if any. A reply waits for the page's message, until the time at which that was first sent.
     * @param {number} heardBy
     */
    next(heardBy) {
      const [message] = this.messages;
      if (this.readyState === 0) {
        return () => {
          this.readyState = 1;
          this.emit(new Event("open"));
        };
      }
      if (!message || message.time > heardBy) return undefined;
      if (message.sent && this.said.length === 0 && message.time >= clock) return undefined;
      return () => {
        this.messages.shift();
        if (message.sent) this.learnIDs(message.data, this.said.shift());
        else this.receive(message);
      };
    }

    /** @type {(before: string, now: unknown) => void} */
    learnIDs(before, now) {
      const [old = [], fresh = []] = [before, String(now)].map((text) => text.split(/[^\w-]+/));
      for (const [i, id] of old.length === fresh.length ? old.entries() : []) {
        if (id.length >= 8 && id !== fresh[i]) this.ids.set(id, fresh[i] ?? id);
      }
    }

    /** @param {Message} message */
    receive({ data, binary, event }) {
      /** @type {unknown} */
      let given = this.ids.size > 0 ? data.replace(/[\w-]{8,}/g, (id) => this.ids.get(id) ?? id) : data;
      if (binary) {
        const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
        given = this.binaryType === "blob" ? new Blob([bytes]) : bytes.buffer;
      }
      this.emit(new MessageEvent(event || "message", { data: given, origin: new URL(this.url).origin }));
    }
  }

  function holdNetwork() {
    const kinds = {
      WebSocket: { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 },
      EventSource: { CONNECTING: 0, OPEN: 1, CLOSED: 2 },
    };
    for (const [name, states] of Object.entries(kinds)) {
      const kind = Object.assign(class extends Played {}, states);
      Object.assign(kind.prototype, states);
      Reflect.set(globalThis, name, kind);
    }
    /** @type {(owner: any, name: string) => void} */
    const notice = (owner, name) => {
      owner[name] = new Proxy(owner[name], {
        apply(...call) {
          asked = true;
          return Reflect.apply(...call);
        },
      });
    };
    notice(globalThis, "fetch");
    notice(XMLHttpRequest.prototype, "send");
    globalThis.open = () => null;
  }

  function restoreStorage() {
    for (const name of /** @type {const} */ (["localStorage", "sessionStorage"])) {
      self[name].clear();
      for (const item of stored[name] ?? []) self[name].setItem(item.name, item.value);
    }
  }

  const channel = new MessageChannel();

  /** Returns once the page has no task waiting: two in a row of our own have run at once. */
  async function drain() {
    for (let quick = 0, tries = 0; quick < 2 && tries < 200; tries++) {
      const began = real.now();
      await new Promise((resolve) => {
        channel.port1.onmessage = resolve;
        channel.port2.postMessage(0);
      });
      quick = real.now() - began < 1 ? quick + 1 : 0;
    }
  }

  /** Observers hear of sizes and positions only when the page is drawn. A frame out of sight is never drawn. */
  function drawn() {
    for (const animation of document.getAnimations()) {
      if (Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
    }
    return new Promise((resolve) => {
      real.requestAnimationFrame.call(self, () => real.setTimeout.call(self, resolve));
      real.setTimeout.call(self, resolve, 100);
    });
  }

  /**
   * Delivers the messages up to one time and runs the timers up to another, until the page asks for something.
   * It reports whether there is more to do.
   * @param {{ from: number, until: number, heardBy: number }} to
   */
  async function advance({ from, until, heardBy }) {
    const next = () => [...open].map((socket) => socket.next(heardBy)).find(Boolean) ?? nextTimer(until);
    clock = Math.max(clock, from);
    asked = false;
    await drain();
    for (let job = next(); job && !asked; job = next()) {
      try {
        job();
      } catch (error) {
        reportError(error);
      }
      await drain();
    }
    if (!asked) await drawn().then(drain);
    if (!asked && !next()) clock = Math.max(clock, until);
    return asked || !!next();
  }

  holdClock();
  holdChance();
  holdTimers();
  holdNetwork();
  Reflect.set(globalThis, Symbol.for("glovebox.advance"), advance);
  if (self === top && origin === stored.origin) restoreStorage();
}
