/** What the host puts in front of a bundle. */
declare const SETTINGS: {
  /** The name of the event by which the agent's world asks whether a field is protected. */
  protectedQuestion: string;
  /** Whether the window is visible, so that a person may be typing. */
  attended: boolean;
  /** Whether this is a person's own context, where only requests can be judged, and connections cannot. */
  unproxied: boolean;
};

/** The definition of a protected field, which safety/protected explains. */
declare const PROTECTED: Record<
  | "neverTyped"
  | "neverNamed"
  | "autocomplete"
  | "maskingStyle"
  | "camelCase"
  | "separator"
  | "lookalike"
  | "name"
  | "hiddenName"
  | "flag",
  string
> & { longestName: number };

/** The signs of a page that may be a financial site's, which safety/sensitive explains. Only tools.js has them. */
declare const CUES: { type: string; phrases: string[]; smallPrintBytes: number };
