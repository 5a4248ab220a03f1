// The options of every method. options.js refuses any that is not listed here, so none can be silently ignored.

/**
 * The position of the options among the arguments; those that are honoured, where "name=value" honours only
 * that value; and why each of the others is refused, with the next step.
 * @typedef {[position: number, honoured: string, refused?: Record<string, string>]} Row
 */

const WAIT = "timeout signal";
/** Playwright has deprecated noWaitAfter, which only ever shortens a wait. */
const ACT = `${WAIT} noWaitAfter`;
const POINT = `${ACT} force position trial scroll`;
const FILTER = "has hasNot hasText hasNotText";
const LOAD = `${WAIT} waitUntil`;
const FETCH = "headers credentials secret cache timeout";

const OPERATOR_ONLY = "Only the operator sets the network's policy, in the profile.";
const NO_PROXY = { proxy: OPERATOR_ONLY, agent: OPERATOR_ONLY, dispatcher: OPERATOR_ONLY };
const NO_FILES = { path: "A script has no files. Give the content." };

/** @type {Record<string, Row>} */
const EMITTER = { waitForEvent: [1, `${WAIT} predicate`], removeAllListeners: [1, "behavior"] };
/** What a page and a context share. @type {Record<string, Row>} */
const ROUTER = { route: [2, "times"], unrouteAll: [0, "behavior"], addInitScript: [2, "exposeFunctions"] };

/** @param {string} names @param {string} reason */
const all = (names, reason) => Object.fromEntries(names.split(" ").map((name) => [name, reason]));

const SHOT = `${WAIT} path type quality animations caret mask maskColor omitBackground scale style`;

/** @type {Row} */
const NEW_CONTEXT = [
  0,
  "baseURL viewport isMobile userAgent locale timezoneId colorScheme offline extraHTTPHeaders acceptDownloads=true " +
    "geolocation permissions javaScriptEnabled=true bypassCSP=false ignoreHTTPSErrors=false hasTouch=false deviceScaleFactor=1",
  {
    ...all("proxy clientCertificates ignoreHTTPSErrors bypassCSP serviceWorkers", OPERATOR_ONLY),
    ...all("deviceScaleFactor hasTouch screen", "Use isMobile, or host.call('browser_emulate', { device })."),
    ...all("contrast forcedColors reducedMotion", "Only colorScheme is emulated."),
    acceptDownloads: "Downloads are kept as artifacts.",
    httpCredentials: "The operator can add an Authorization secret for the origin, which answers its challenge.",
    javaScriptEnabled: "Pages always run their scripts. Use fetch and parseHTML.",
    locateOnlyVisible: "Use locator.visible().",
    logger: "Every run is recorded; see `glovebox runs`.",
    ...all("trace video screenshot", "Every run is recorded; see `glovebox runs`. Leave it out."),
    recordHar: "Use host.call('browser_network').",
    recordVideo: "Use page.screenshot().",
    storageState: "Name a saved sign-in in meta.state, and use page or browser.open().",
    strictSelectors: "Use locators, which are strict.",
  },
];

/** @type {Row} */
const API_REQUEST = [
  1,
  `${WAIT} method headers params data form multipart failOnStatusCode maxRedirects maxRetries ignoreHTTPSErrors=false`,
  { ignoreHTTPSErrors: OPERATOR_ONLY },
];

/**
 * By owner, and then by the names of methods.
 * @type {Record<string, Record<string, Row>>}
 */
export const OPTIONS = {
  global: {
    // As in Node, the options that concern a page's origin or its scheduling change nothing.
    fetch: [
      1,
      `${FETCH} method body redirect referrer signal session mode referrerPolicy keepalive priority duplex window integrity=`,
      { ...NO_PROXY, integrity: "Compare a digest of the body." },
    ],
    crawl: [
      2,
      `${FETCH} concurrency maxPages maxDepth sameSite robots retries delay render ready skipMedia resume`,
      NO_PROXY,
    ],
  },

  Scope: {
    extract: [2, `${WAIT} scroll limit`],
    locator: [1, `${FILTER} visible`],
    getByRole: [1, "name description exact checked disabled expanded includeHidden level pressed selected"],
    "getByText getByLabel getByPlaceholder getByAltText getByTitle": [1, "exact"],
    $: [1, "strict"],
    waitForSelector: [1, `${WAIT} state strict visible=true waitFor=visible`, { hidden: 'Give state: "hidden".' }],
    "ariaSnapshot ariaSnapshotJSON": [0, `${WAIT} mode depth boxes`],
    snapshot: [0, WAIT],
    markdown: [0, "main"],
  },

  // A frame has these too, after a selector and with `strict`.
  Locator: {
    filter: [0, `${FILTER} visible`],
    "click dblclick": [0, `${POINT} button clickCount delay modifiers steps`],
    "hover tap": [0, `${POINT} modifiers`],
    "check uncheck": [0, POINT],
    setChecked: [1, POINT],
    dragTo: [1, `${ACT} force trial scroll sourcePosition targetPosition steps`],
    "fill selectOption": [1, `${ACT} force`],
    clear: [0, `${ACT} force`],
    selectText: [0, `${WAIT} force`],
    "press pressSequentially type": [1, `${ACT} delay`],
    "fillSecret setInputFiles": [1, ACT],
    "focus blur scrollIntoViewIfNeeded elementHandle boundingBox": [0, WAIT],
    "textContent innerText innerHTML inputValue": [0, WAIT],
    "isChecked isDisabled isEditable isEnabled isHidden isVisible": [0, WAIT],
    getAttribute: [1, WAIT],
    dispatchEvent: [2, WAIT],
    drop: [1, `${WAIT} position`],
    "evaluate evaluateHandle": [2, `${WAIT} exposeFunctions`],
    waitForFunction: [2, WAIT],
    waitFor: [0, `${WAIT} state`],
    screenshot: [0, SHOT],
  },

  ElementHandle: {
    waitForElementState: [1, WAIT],
  },

  expect: {
    configure: [0, "message timeout soft"],
    poll: [1, "message timeout intervals"],
  },

  Assertions: {
    "toBeDisabled toBeEmpty toBeFocused toBeHidden": [0, WAIT],
    toBeAttached: [0, `${WAIT} attached`],
    toBeChecked: [0, `${WAIT} checked indeterminate`],
    toBeEditable: [0, `${WAIT} editable`],
    toBeEnabled: [0, `${WAIT} enabled`],
    toBeInViewport: [0, `${WAIT} ratio`],
    toBeVisible: [0, `${WAIT} visible`],
    "toHaveText toContainText": [1, `${WAIT} ignoreCase useInnerText`],
    "toHaveAccessibleName toHaveAccessibleDescription toHaveAccessibleErrorMessage toHaveURL": [
      1,
      `${WAIT} ignoreCase`,
    ],
    "toHaveClass toContainClass toHaveCount toHaveId toHaveRole toHaveTitle toHaveValue toHaveValues": [1, WAIT],
    toHaveAttribute: [2, `${WAIT} ignoreCase`],
    toHaveCSS: [2, `${WAIT} pseudo`],
    toHaveJSProperty: [2, WAIT],
    toMatchAriaSnapshot: [1, WAIT],
    toPass: [0, "timeout intervals"],
  },

  // A page has these too.
  Frame: {
    content: [0, "includeShadow"],
    setContent: [1, LOAD],
    goto: [1, `${LOAD} referer`],
    "evaluate evaluateHandle": [2, "exposeFunctions"],
    addScriptTag: [0, "url content type", NO_FILES],
    addStyleTag: [0, "url content", NO_FILES],
    waitForFunction: [2, `${WAIT} polling`],
    waitForLoadState: [1, WAIT],
    waitForURL: [1, LOAD],
    waitForNavigation: [0, `${LOAD} url`],
  },

  Page: {
    ...EMITTER,
    ...ROUTER,
    goto: [1, `${LOAD} referer cache`],
    "reload goBack goForward": [0, `${LOAD} cache`],
    "waitForRequest waitForResponse": [1, WAIT],
    "consoleMessages pageErrors": [0, "filter"],
    addLocatorHandler: [2, "noWaitAfter times"],
    emulateMedia: [0, "media colorScheme contrast forcedColors reducedMotion"],
    screenshot: [0, `${SHOT} fullPage clip`],
    pdf: [
      0,
      "path format width height margin landscape printBackground scale pageRanges preferCSSPageSize outline tagged displayHeaderFooter=false",
      all(
        "displayHeaderFooter headerTemplate footerTemplate",
        "A header can print the URL with its secrets. Use @page rules.",
      ),
    ],
    close: [0, "reason runBeforeUnload"],
  },

  Context: {
    ...EMITTER,
    ...ROUTER,
    newPage: [0, "background"],
    grantPermissions: [1, "", { origin: "Leave it out: every page of the session gets them." }],
    clearCookies: [0, "name domain path"],
    close: [0, "reason"],
  },

  JSHandle: { "evaluate evaluateHandle": [2, "exposeFunctions"] },
  Worker: EMITTER,
  FileChooser: { setFiles: [1, ACT] },

  Route: {
    "continue fallback": [0, "headers method postData url"],
    fetch: [0, `${WAIT} headers maxRedirects maxRetries method postData url`],
    fulfill: [0, "body contentType headers json response status", NO_FILES],
  },

  Browser: {
    "newContext newPage": NEW_CONTEXT,
    open: [1, `${LOAD} referer cache`],
    close: [0, "reason"],
  },

  BrowserType: {
    // The operator decides whether Chrome has a window, and a script behaves the same either way.
    launch: [
      0,
      "headless slowMo args timeout channel=chrome channel=chromium chromiumSandbox=true devtools=false handleSIGINT handleSIGTERM handleSIGHUP",
      {
        ...all(
          "executablePath channel chromiumSandbox devtools env ignoreDefaultArgs firefoxUserPrefs",
          "Only the operator sets Chrome up. Leave it out.",
        ),
        ...all(
          "downloadsPath tracesDir artifactsDir logger",
          "Every run is recorded, and its files are kept as artifacts.",
        ),
        proxy: OPERATOR_ONLY,
      },
    ],
  },

  APIRequest: {
    newContext: [
      0,
      "baseURL extraHTTPHeaders userAgent ignoreHTTPSErrors=false",
      all("proxy clientCertificates ignoreHTTPSErrors", OPERATOR_ONLY),
    ],
  },

  Keyboard: {
    "press type": [1, "delay"],
  },

  Mouse: {
    "click dblclick": [2, "button clickCount delay steps"],
    "down up": [0, "button clickCount"],
    move: [2, "steps"],
  },

  APIRequestContext: {
    "fetch get head post put patch delete": API_REQUEST,
    dispose: [0, "reason"],
  },
};
