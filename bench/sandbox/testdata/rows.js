// What a script does with a large scrape. Every stage stays in memory to the end.
import { timed } from "./phases.js";

let seed = 1;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;

function product(id) {
  return {
    id,
    name: `Product ${random(1e6).toString(36)} ${id}`,
    url: `https://shop.example/products/${id}`,
    category: `category-${random(50)}`,
    price: random(100_000) / 100,
    inStock: random(3) > 0,
  };
}

export default function () {
  let built, text;
  return timed({
    build: () => (built = Array.from({ length: 100_000 }, (_, id) => product(id))),
    stringify: (rows) => (text = JSON.stringify(rows)),
    parse: (json) => JSON.parse(json),
    sort: (rows) => rows.sort((a, b) => a.price - b.price || a.id - b.id),
    group(rows) {
      const groups = {};
      for (const row of rows) (groups[row.category] ??= []).push(row);
      const totals = Object.entries(groups).map(([name, all]) => [name, all[0].name, all.reduce((sum, row) => sum + row.price, 0)]);
      return [built.length, text.length, text.slice(-300), totals];
    },
  });
}
