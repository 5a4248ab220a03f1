// What fetch and crawl share in asking the host for a URL.

const FIVE_MINUTES = 300_000;

/**
 * How many milliseconds a response may be kept, by the `cache` option.
 * @param {unknown} cache
 */
export function cacheTime(cache = false) {
  if (typeof cache === "number") return Math.ceil(cache);
  if (cache === true || cache === "force-cache") return FIVE_MINUTES;
  if (cache === false || ["default", "no-store", "no-cache", "reload"].includes(`${cache}`)) return 0;
  throw new TypeError(`cache: got ${JSON.stringify(cache)}, want true, false or milliseconds`);
}
