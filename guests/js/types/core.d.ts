// A script is a function body (top-level await and return), or a module whose default export is called with the input.
// It has none of the host's files, and no environment. Its time zone is UTC.

/** The run's input; {} if there is none. */
declare const input: any;
/** Streams one result row. */
declare function emit(row: unknown): void;
declare function progress(done: number, total?: number): void;
/** Says in the report what the result lacks. */
declare function incomplete(what: string): void;
/** A saved script's durable memory, per profile. Each write is committed at once; an absent key gives null. */
declare const state: {
  get(key: string): any;
  set(key: string, value: unknown): void;
  delete(key: string): void;
  keys(prefix?: string): string[];
  clear(prefix?: string): void;
};
/** Any operation open to guests; the help topic `operations` lists them. */
declare const host: { call(name: string, args?: object, options?: { signal?: AbortSignal }): Promise<any> };

/** What a failed operation throws. Uncaught, it fails the run with the same code. */
interface GloveboxError extends Error {
  code: string;
  next?: string;
}

/** `export const meta = {…}`: a literal, read without running the script. */
interface Meta {
  description?: string;
  /** JSON Schemas. */
  input?: object;
  output?: object;
  /** Narrows the profile to these hosts. */
  allow?: string[];
  /** Narrows it to these writes, like "POST shop.example/cart". An empty list admits none. */
  writes?: string[];
  /** A saved sign-in to start from. */
  state?: string;
  /** A run that was cut off may be started again. */
  repeatable?: boolean;
}
