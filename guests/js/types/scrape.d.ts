// Without a browser: fetch, parseHTML and crawl.

/** The web's, guarded. Bodies come whole, at most 20 MiB; text() goes by the declared charset. */
declare function fetch(url: string | URL | Request, init?: RequestInit): Promise<Response>;
interface FetchOptions {
  headers?: HeadersInit;
  /** "include" sends the session's cookies, and keeps new ones. */
  credentials?: "omit" | "include";
  /** The name of a header secret to send. */
  secret?: string;
  /** Keeps a GET's response in the session, for five minutes or this many ms. */
  cache?: boolean | number | "force-cache" | "no-store";
  /** In ms; 30000. */
  timeout?: number;
}
interface RequestInit extends FetchOptions {
  method?: string;
  body?: BodyInit | null;
  redirect?: "follow" | "manual" | "error";
  referrer?: string;
  signal?: AbortSignal;
}
type HeadersInit = Record<string, string> | Iterable<string[]>;
type BodyInit = string | ArrayBuffer | ArrayBufferView | URLSearchParams | FormData | Blob;
declare abstract class Body {
  headers: Headers;
  bodyUsed: boolean;
  body: ReadableStream | null;
  text(): Promise<string>;
  json(): Promise<any>;
  bytes(): Promise<Uint8Array>;
  arrayBuffer(): Promise<ArrayBuffer>;
  blob(): Promise<Blob>;
  clone(): this;
}
declare class Request extends Body {
  constructor(url: string | URL | Request, init?: RequestInit);
  url: string;
  method: string;
}
declare class Response extends Body {
  constructor(body?: BodyInit | null, init?: { status?: number; headers?: HeadersInit });
  url: string;
  ok: boolean;
  status: number;
  statusText: string;
  redirected: boolean;
  cached: boolean;
  /** Of HTML, PDF, XLSX, DOCX or CSV. */
  markdown(options?: { main?: boolean }): Promise<string>;
  /** Of a table in those, or of JSON. Of several, give a sheet's name, a number from 1 or a path such as "data/items". */
  rows(table?: string | number): Promise<any[]>;
}
declare class Headers {
  constructor(init?: HeadersInit);
  get(name: string): string | null;
  getSetCookie(): string[];
  has(name: string): boolean;
  set(name: string, value: string): void;
  append(name: string, value: string): void;
  delete(name: string): void;
  [Symbol.iterator](): Iterator<[string, string]>;
}
declare class Blob {
  constructor(parts?: unknown[], options?: { type?: string });
  size: number;
  type: string;
  text(): Promise<string>;
  bytes(): Promise<Uint8Array>;
}
declare class File extends Blob {
  constructor(parts: unknown[], name: string, options?: { type?: string });
  name: string;
}
declare class FormData {
  append(name: string, value: string | Blob, filename?: string): void;
  [Symbol.iterator](): Iterator<[string, string | File]>;
}

/** HTML as a browser parses it, or an XML feed or sitemap. Synchronous and read-only; no script runs.
 * A response's headers give its language, and tell XML that does not say so itself. */
declare function parseHTML(html: string, baseURL?: string | URL, headers?: HeadersInit): ParsedDocument;
/** The first number in text: "$1,299.00" and "1.299,00 €" give 1299. "1.299" needs a locale. */
declare function parseNumber(text: string, locale?: string): number | null;
/** The first date in text, as "2024-12-31". "01/02/2024" needs a locale such as "en-GB". */
declare function parseDate(text: string, locale?: string): string | null;

/** "css" (trimmed text), "css@attr", "@attr" or XPath. href and src come back absolute; what is absent is null. */
type Field =
  | string
  | {
      css?: string;
      xpath?: string;
      /** A table's column, by its heading. */
      column?: string;
      attr?: string;
      type?: "text" | "number" | "date" | "boolean" | "url" | "html" | "json" | "table" | "headings" | "metadata";
      locale?: string;
      /** Every match, as an array. */
      all?: boolean;
      fields?: Fields;
    };
type Fields = { [name: string]: Field };

/** A selector is CSS, or XPath that starts with "/" or "./". */
interface ParsedNode {
  /** One object for each match; "" matches this node. Without fields, a table gives its rows. The fastest way. */
  extract(selector: string, fields?: Fields): any[];
  markdown(options?: { main?: boolean }): string;
  text(options?: { main?: boolean }): string;
  querySelector(selector: string): ParsedElement | null;
  querySelectorAll(selector: string): ParsedElement[];
  children: ParsedElement[];
  textContent: string;
  innerHTML: string;
  outerHTML: string;
}
interface ParsedDocument extends ParsedNode {
  title: string;
  body: ParsedElement;
  metadata(): Record<"url" | "title" | "description" | "language" | "canonical", string> & {
    meta: Record<string, string>;
    jsonld: any[];
    jsonld_errors?: string[];
  };
}
interface ParsedElement
  extends ParsedNode,
    Record<"tagName" | "id" | "className" | "href" | "src" | "alt" | "content" | "name" | "title", string>,
    Record<"checked" | "selected" | "disabled", boolean> {
  getAttribute(name: string): string | null;
  value?: string;
  dataset: Record<string, string>;
  matches(css: string): boolean;
  closest(css: string): ParsedElement | null;
  parentElement: ParsedElement | null;
  nextElementSibling: ParsedElement | null;
  previousElementSibling: ParsedElement | null;
}

/** Calls handler once for each page, concurrently. A failed page goes into the report; it throws only if all failed. */
declare function crawl(
  urls: Link | Iterable<Link>,
  handler: (page: CrawledPage) => unknown,
  options?: CrawlOptions,
): Promise<{
  pages: number;
  failed: number;
  failures: { url: string; code: string; message: string }[];
  notes?: string[];
}>;
interface CrawledPage {
  url: string;
  /** Lasts until the handler returns. A PDF, XLSX or DOCX file comes as a page. */
  doc: ParsedDocument;
  /** With render: its tab, until the handler returns. doc and enqueue see what is done in it. */
  page: Page;
  rows: Response["rows"];
  /** Adds links, relative or absolute; with no arguments, all of the page's or sitemap's. data comes back with their pages. */
  enqueue(links?: Link | Iterable<Link> | { selector: string }, data?: unknown): number;
  data?: any;
  depth: number;
  status: number;
  /** Text that is neither HTML nor XML, such as JSON. */
  body?: string;
}
type Link = string | URL | ParsedElement | { url: string } | null | undefined;
interface CrawlOptions extends FetchOptions {
  /** For each host; 8. */
  concurrency?: number;
  /** 100000. */
  maxPages?: number;
  maxDepth?: number;
  /** Both true by default. */
  sameSite?: boolean;
  robots?: boolean;
  /** 2, with backoff and Retry-After. */
  retries?: number;
  /** ms between requests to one host. */
  delay?: number;
  /** Loads pages in the browser, or with "auto" those that need it; skipMedia leaves out images, fonts and media. */
  render?: boolean | "auto";
  skipMedia?: boolean;
  /** With render, a selector: a page is read once it matches, with no wait for quiet. Name what comes last. */
  ready?: string;
  /** In a saved script, goes on where the last run with these URLs stopped. A name tells such crawls apart. */
  resume?: boolean | string;
}
