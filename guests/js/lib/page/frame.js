// What a page and its frames have in common.

import { Locator, Scope } from "./locator.js";
import { evaluate } from "./script.js";

/** @typedef {import("./tab.js").Options} Options */

/** The methods of a locator that a frame also has, with a selector first. */
const BY_SELECTOR =
  "click dblclick hover focus press type fill textContent innerText innerHTML inputValue getAttribute " +
  "isVisible isHidden isEnabled isDisabled isEditable isChecked";

export class Frame extends Scope {
  /** @returns {Promise<string>} */
  content() {
    return this.tab.send("browser_read", { format: "html", target: this.target });
  }

  /** @param {unknown} code @param {unknown} [arg] */
  evaluate(code, arg) {
    return arg instanceof Locator ? arg.evaluate(code) : evaluate(this.tab, this, code, arg);
  }
}

for (const name of BY_SELECTOR.split(" ")) {
  /** @this {Frame} @param {unknown} selector @param {any[]} rest */
  /** @type {any} */ (Frame.prototype)[name] = function (selector, ...rest) {
    const all = this.locator(selector);
    return /** @type {any} */ (rest.at(-1)?.strict ? all : all.first())[name](...rest);
  };
}
