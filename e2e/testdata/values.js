// Emits seeded random values, each followed by the JSON that the engine makes of it. A replacer keeps the host out.

let state = 1;
const below = (count) => (state = (state * 48271) % 2147483647) % count;
const pick = (...choices) => choices[below(choices.length)];
const times = (most, make) => Array.from({ length: below(most) }, make);

const bits = () => new Float64Array(new Uint32Array([state * 2, below(2 ** 31) * 2]).buffer)[0];
const number = () => pick(0, -0, -7, 2 ** 31, 0.1, 1e21, 1e20, 1e-6, 1e-7, NaN, -Infinity, below(1e6) / 100, bits());
const text = () => times(5, () => pick("a", "7", '"', "\\", "\n", "\0", "\b", "é", "日", "😀", "\ud83d", "\ude00")).join("");
const long = "x日".repeat(3000);

// What the host must leave to the engine, or read with care.
const unusual = [
  () => new Date(0),
  () => new URL("https://a.test"),
  () => long.slice(1, 5000),
  () => long + long,
  () => [1, , 3],
  () => Object.assign([1], { length: 3 }),
  () => Object.assign([1], { toJSON: () => "own" }),
  () => ({ b: 1, 2: 2, 4000000000: 3 }),
  () => ({ get a() { return 1; } }),
  () => ({ f() {}, [Symbol("s")]: 1 }),
  () => ({ a: 1, [Symbol.for("s")]: 1 }),
  () => Object.defineProperty({ a: 1 }, "hidden", { value: 2 }),
  () => Object.create({ toJSON: () => "inherited" }),
  () => Object.assign(Object.create(null), { a: 1 }),
  () => Object.freeze([Object.freeze({ a: 1 })]),
  () => new Proxy({ a: 1 }, { get: () => 2 }),
  () => Object(5),
  () => [Object("a"), Object(true), Symbol("s")],
  () => new Uint8Array([1, 2]),
  () => new (class Row { a = 1; #b = 2; })(),
  () => new (class List extends Array {})(1, 2),
  () => (function () { return arguments; })(1, 2),
  () => /(?<a>b)/.exec("ab"),
  () => ({ b: 1, "-1": 2, 1.5: 3, "": 4, toJSON: 5 }),
  () => [JSON.rawJSON("1.50")],
  () => ["\xff\t".repeat(300)],
  () => times(80, () => 0).reduce((inner) => [inner], []),
];

function object(depth) {
  const made = Object.fromEntries(times(pick(4, 4, 20), () => [text(), value(depth)]));
  delete made[Object.keys(made)[below(6)]];
  return made;
}

function value(depth) {
  const leaves = [number, text, () => pick(true, false, null, undefined)];
  const others = [() => object(depth - 1), () => times(5, () => value(depth - 1)), () => pick(...unusual)()];
  return pick(...leaves, ...(depth > 0 ? others : []))();
}

for (const row of [...unusual.map((make) => make()), ...Array.from({ length: 2000 }, () => value(2) ?? null)]) {
  emit(row);
  const json = JSON.stringify(row, (_, part) => part);
  if (JSON.stringify(row) !== json) throw new Error(`JSON.stringify gave ${JSON.stringify(row)}, and the engine ${json}`);
  emit(json);
}
