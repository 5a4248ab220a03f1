import { Browser } from "../lib/page/browser.js";

export const browser = new Browser();
export const page = browser.contexts()[0].current;
