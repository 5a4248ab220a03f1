// Protected fields: passwords, one-time codes, card numbers and security codes.

import { labelOf } from "./name.js";
import { Problem } from "./problem.js";
import { focused, innermost, roots, selectAll } from "./tree.js";

const AUTOCOMPLETE = /\b(current-password|new-password|one-time-code|cc-number|cc-csc)\b/i;
const PASSWORD =
  /\b(pass ?(word|wd|phrase|code)|pwd|passwort|kennwort|mot de passe|contrase[nñ]a|senha|wachtwoord|parola d.ordine)\b|^(user |login )?(pass|pw)$|hasło|lösenord|пароль|şifre|密码|密碼|パスワード|暗証番号|비밀번호/i;
const CODE_OR_CARD = new RegExp(
  [
    String.raw`\b(t?otp|2 ?fa|mfa|cv[vc]n?|csc|pin(?! ?code))\b`,
    String.raw`\b(one.?time|verification|authenticat(ion|or)|security|sms|two.?factor|recovery|backup) ?(code|token)\b`,
    String.raw`(?<!(gift|loyalty|library|member|membership|id) )\b(card|cc) ?(number|num|no|nr|code)\b|^(credit|debit) ?card$`,
    "kartennummer|prüfnummer|sicherheitscode|bestätigungscode|num[eé]ro de (la )?carte|cryptogramme|code de (vérification|sécurité)",
    "n[uú]mero d[eo] (la )?(tarjeta|cartão)|código de (seguridad|segurança|verificaci[oó]n)|номер карты|卡号|验证码|カード番号|카드 ?번호",
  ].join("|"),
  "i",
);
const NOT_TYPED = /^(hidden|checkbox|radio|button|submit|reset|image|file|range|color)$/;

/** A field stays protected whatever the page does to it later. @type {WeakSet<Node>} */
const known = new WeakSet();

/** Set by the host with each call: this origin is one of the profile's test_origins. */
export const exemption = { granted: false };

const flips = new MutationObserver(noteFlips);

/** @param {MutationRecord[]} records */
function noteFlips(records) {
  for (const { target, oldValue } of records) if (oldValue?.toLowerCase() === "password") known.add(target);
}

/** "userPassword2" and "card_number" read as words. @param {string | null} text */
const words = (text) =>
  (text ?? "")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\s_\-.[\]:*]+|\d+$/g, " ")
    .trim();

/** @param {Element} field */
function looksProtected(field) {
  const input = field instanceof HTMLInputElement;
  if (input && field.type === "password") return true;
  if (input ? NOT_TYPED.test(field.type) : !field.matches("textarea, :read-write")) return false;
  if (AUTOCOMPLETE.test(field.getAttribute("autocomplete") ?? "")) return true;
  const style = getComputedStyle(field);
  if (/disc|circle|square/.test(style.getPropertyValue("-webkit-text-security"))) return true;
  if (/text-security|password|dotsfont/i.test(style.fontFamily)) return true;
  if (input && /^(email|search|url)$/.test(field.type)) return false;
  const hints = ["name", "id", "placeholder", "aria-label"].map((name) => field.getAttribute(name));
  // A sentence that mentions a password ("Why can't you reset your password?") names no such field.
  return [...hints, labelOf(field)]
    .map(words)
    .some((hint) => hint.length < 60 && (PASSWORD.test(hint) || CODE_OR_CARD.test(hint)));
}

/**
 * Whether the element is a field for a credential, on any origin.
 * @param {Element | null} element
 */
export function takesSecret(element) {
  if (!element) return false;
  if (known.has(element)) return true;
  // Marked first, because a label may contain the field and ask about it again.
  known.add(element);
  return looksProtected(element) || !known.delete(element);
}

/** @param {Element | null} element */
export const isProtected = (element) => !exemption.granted && takesSecret(element);

/** @param {Element} field */
export const valueIn = (field) =>
  field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : (field.textContent ?? "");

/** The protected fields that hold a value, as of the last `surveyFields`. @type {Element[]} */
export let filled = [];

/** What those have held. A "show password" button may move it to a field of no telling kind. @type {Set<string>} */
const held = new Set();

/** What each field held when a survey last judged it. @type {WeakMap<Element, string>} */
const judged = new WeakMap();

/**
 * Looks over the fields before each call. It reports whether one asks for a password.
 * @param {boolean} [midAction] the action's first call has judged them all, so only new values are judged
 */
export function surveyFields(midAction) {
  watchFlips();
  noteFlips(flips.takeRecords());
  const fields = selectAll("input, textarea, [contenteditable]");
  const passwords = fields.filter((field) => field instanceof HTMLInputElement && field.type === "password");
  for (const field of passwords) known.add(field);
  const withValue = fields.filter((field) => valueIn(field) || field.getAttribute("value"));
  for (const field of withValue) {
    const value = valueIn(field);
    if (midAction && judged.get(field) === value) continue;
    judged.set(field, value);
    if (isProtected(field) && value.length > 3) held.add(value);
  }
  for (const field of withValue) if (held.has(valueIn(field))) known.add(field);
  filled = withValue.filter((field) => !exemption.granted && known.has(field));
  return passwords.length > 0;
}

export function watchFlips() {
  for (const root of roots) flips.observe(root, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
}

/** @param {string} what */
export const refusal = (what) =>
  new Problem(
    "denied",
    `${what} (rule: protected_field)`,
    "Fill it with a profile secret, by name; or have a person sign in with `glovebox login`. To test your own loopback site, add it to test_origins.",
  );

/**
 * Stops text on its way into or out of a protected field. The host checks the
 * focus before it types; this holds even if the focus moves in between.
 * @param {Event} event
 */
export function blockProtectedEdit(event) {
  const dragged = event instanceof DragEvent && innermost((root) => root.elementFromPoint(event.x, event.y));
  if (!event.isTrusted || !isProtected(dragged || focused())) return;
  // Enter submits the form.
  if (event instanceof InputEvent && event.inputType === "insertLineBreak") return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
