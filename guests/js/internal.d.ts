// What library.go puts in the scope of core.js.

/** The one function of native.go. */
declare const ABI: (which: number, first?: any, second?: any) => any;
/** The globals that each file defines. */
declare const GLOBALS: Record<string, string[]>;
