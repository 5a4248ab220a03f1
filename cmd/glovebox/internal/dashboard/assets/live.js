// Keeps the parts of a page that are marked data-live as the server would render them now. They are
// morphed, so the focus, scroll positions and open details stay. A part comes from the address in its
// data-live, or else from the page's own. Pages work without this script.

const period = 1000;
/** How long a button that has moved takes no click, since that was aimed at whatever was there before. */
const settling = 600;

/** When each button of an action last appeared or moved. @type {WeakMap<Element, number>} */
const moved = new WeakMap();

const actionButtons = () => [...document.querySelectorAll("main form[method=post] button")];

/** @param {Element} button */
function placeOf(button) {
  const { x, y } = button.getBoundingClientRect();
  return `${x} ${y}`;
}

/** A control keeps what was typed, and a form keeps its `once`, so that a double click stays one post. */
const callbacks = {
  beforeNodeMorphed: (/** @type {Node} */ old) =>
    !(old instanceof Element && old.matches("input[name=once], input:not([type=hidden]), textarea, select")),
  beforeAttributeUpdated: (/** @type {string} */ name) => name !== "open",
};

/** @param {Element[]} parts @param {Document} page */
async function morphTo(parts, page) {
  const { Idiomorph } = await import("./idiomorph.js");
  const places = new Map(actionButtons().map((button) => [button, placeOf(button)]));
  for (const part of parts) {
    const fresh = page.getElementById(part.id);
    if (fresh && !part.matches(":active")) Idiomorph.morph(part, fresh, { callbacks });
  }
  for (const button of actionButtons()) {
    if (places.get(button) !== placeOf(button)) moved.set(button, performance.now());
  }
}

/** @typedef {[banner: string, why?: string]} Trouble the id of the banner to show, and what it adds */

/** @param {string} address @param {Element[]} parts @returns {Promise<Trouble | undefined>} */
async function refreshFrom(address, parts) {
  const request = { headers: { "Glovebox-Refresh": "1" }, signal: AbortSignal.timeout(10 * period) };
  const response = await fetch(address, request).catch(() => null);
  if (!response) return ["unreachable", "The server does not answer."];
  if (response.status === 401) return ["signed-out"];
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) {
    const why = page.querySelector("[role=alert] p")?.textContent ?? `${response.status} ${response.statusText}`;
    return ["unreachable", `The server says: ${why}`];
  }
  await morphTo(parts, page);
}

/** @returns {Promise<Trouble>} */
async function refresh() {
  const parts = document.querySelectorAll("[data-live]");
  const byAddress = Map.groupBy(parts, (part) => part.getAttribute("data-live") || location.href);
  const troubles = await Promise.all([...byAddress].map((source) => refreshFrom(...source)));
  return troubles.find(Boolean) ?? [""];
}

/** @param {string} banner @param {string} why */
function showConnection(banner, why = "") {
  for (const each of document.querySelectorAll(".connection > p")) each.toggleAttribute("hidden", each.id !== banner);
  const reason = document.getElementById("why");
  if (reason && reason.textContent !== why) reason.textContent = why;
  if (!banner) return;
  for (const badge of document.querySelectorAll(".badge.running, .badge.queued")) {
    badge.className = "badge";
    badge.textContent = "unknown";
  }
}

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element && event.target.closest("button");
  const byPointer = event.detail > 0;
  if (button && byPointer && performance.now() - (moved.get(button) ?? -Infinity) < settling) event.preventDefault();
});

// A form that Back brings up again is a new showing, whose post must count.
addEventListener("pageshow", (event) => {
  for (const once of event.persisted ? document.querySelectorAll("input[name=once]") : []) {
    once.setAttribute("value", crypto.getRandomValues(new Uint32Array(4)).join("-"));
  }
});

while (document.querySelector("[data-live]")) {
  await new Promise((resolve) => setTimeout(resolve, period));
  if (document.hidden) continue;
  await refresh().then(
    (state) => showConnection(...state),
    (error) => showConnection("unreachable", String(error)),
  );
}

export {};
