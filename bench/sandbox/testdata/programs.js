// Five unlike programs that keep the processor busy.
let seed = 1;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
const text = (words) => Array.from({ length: words }, () => `w${random(4000).toString(16)}@${random(90)}.example`).join(" ");
const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));

const programs = {
  calls: () => fibonacci(28),
  sort: () => Array.from({ length: 40_000 }, () => random(1e6)).sort((a, b) => a - b)[777],
  json() {
    const rows = text(12_000).split(" ").map((name, i) => ({ name, price: i / 4, tags: ["a", name] }));
    return JSON.parse(JSON.stringify(rows, {})).length; // any replacer keeps the work in the engine
  },
  regexp: () => text(20_000).replace(/w([a-f]\w*)@(\d+)\.\w+/g, "$2:$1").length,
  floats() {
    let sum = 0;
    for (let i = 0; i < 700; i++) for (let j = 0; j < 700; j++) sum += 1 / Math.sqrt(i * i + j * j + 1);
    return sum;
  },
};
