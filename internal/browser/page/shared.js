// What tools.js lends to the modules that are loaded on demand. They import it from here, and so share its state.

export { SUGGESTS } from "./fill.js";
export { labelOf, labelsOf, NOT_CONTENT, nameOf } from "./name.js";
export { frameIDs } from "./outline.js";
export { takesSecret, valueIn } from "./protect.js";
export { labelFor, pin } from "./refs.js";
export { follow } from "./resolve.js";
export { enclosingControl, roleOf } from "./role.js";
export { findRoots, isVisible, parentOf, roots, selectAll, tidy } from "./tree.js";

/** The operations that those modules add. @type {Record<string, (element: Element, args: any) => unknown>} */
export const added = {};
