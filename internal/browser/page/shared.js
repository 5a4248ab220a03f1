// What tools.js exports to the modules that are loaded on demand. They import it from here, and so share its state.

export { ARIA_STATES, ariaNameOf, ariaRoleOf, isExposed } from "./aria.js";
export {
  AUTOCOMPLETE_FIELD,
  codeInputsOf,
  controlledBy,
  DROP_DOWN,
  editingHostOf,
  editorBoxOf,
  fieldOf,
  isCodeInput,
  NATIVE_FIELD,
} from "./field.js";
export { expectValue, filledFields, notKept, resetFill, wordsIn } from "./held.js";
export { markupOf } from "./html.js";
export { listOptions } from "./listing.js";
export { labelOf, labelsOf, nameOf, NOT_CONTENT } from "./name.js";
export { frameIDs } from "./outline.js";
export { findPressPoint, notActionable, readOnly } from "./pointer.js";
export { Problem } from "./problem.js";
export { fieldValue, isProtected, isSecretField, protectedFieldProblem } from "./protect.js";
export { describe, labelFor, pinnedRefFor, refFor } from "./refs.js";
export { action, resolveSteps } from "./resolve.js";
export { enclosingControl, isDisabled, roleOf } from "./role.js";
export { expectSuggestions, nextFrame, waitUntilQuiet } from "./settle.js";
export { stepLabelOf } from "./steps.js";
export { generatedText } from "./styles.js";
export { digestOf, textsIn, tracedValueOf } from "./surroundings.js";
export { referencedBy } from "./text.js";
export {
  closest,
  contains,
  eachChild,
  findRoots,
  focusedElement,
  isVisible,
  normaliseSpace,
  parentOf,
  roots,
  selectAll,
} from "./tree.js";
export { drawnText } from "./verbatim.js";

/**
 * The operations that those modules add.
 * @type {Record<string, (element: Element, args: any) => unknown>}
 */
export const extraOperations = {};
