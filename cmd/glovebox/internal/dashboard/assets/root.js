// Takes a browser that has signed in from a plain address to the same one under the root, where its cookie is sent.

const storageKey = "glovebox-root";

/** @param {string | null} path */
const rootOf = (path) => path?.match(/^\/in\/[A-Z2-7]+/)?.[0] ?? "";

const root = rootOf(location.pathname);
const known = rootOf(localStorage.getItem(storageKey));
const wanted = document.querySelector("form[data-untried] [name=next]")?.getAttribute("value");

if (document.querySelector("form.account")) {
  localStorage.setItem(storageKey, root);
} else if (wanted && known && known !== root) {
  location.replace(known + wanted + location.hash);
}

export {};
