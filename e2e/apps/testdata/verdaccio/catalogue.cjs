// Fills the registry with a few packages that differ in their parts. With the argument "later", some have come, gone or changed.

const fs = require("node:fs");

const first = [
  ["chisel", "1.2.0", "Cuts joints by hand", "Ada Birch", "MIT"],
  ["clamp", "0.4.1", "Holds work while glue dries", "Ben Cedar", "ISC"],
  ["gouge", "3.0.0", "Hollows bowls and spoons", "Cora Elm", "MIT"],
  ["mallet", "2.7.3", "Strikes without marking", "Dev Hazel", "Apache-2.0"],
  ["plane", "5.1.0", "Flattens rough boards", "Eve Larch", "MIT"],
];
const second = [
  ["adze", "0.1.0", "Shapes seats and beams", undefined, "ISC"],
  ["awl", "4.4.4", "Marks where screws go", "Finn Maple", undefined],
  ["chisel", "1.3.0", "Cuts joints by hand", "Ada Birch", "MIT"],
  ["clamp", "0.4.1", "Holds work while glue dries", "Ben Cedar", "ISC"],
  ["mallet", "2.7.3", "Strikes without marking", "Dev Hazel", "Apache-2.0"],
  ["plane", "5.1.0", "Flattens rough boards", "Eve Larch", "MIT"],
  ["rasp", "1.2.0", "Rounds sharp edges", "Cora Elm", "MIT"],
];

const packages = process.argv[2] === "later" ? second : first;
fs.rmSync("storage", { recursive: true });
for (const [name, version, description, author, license] of packages) {
  const readme = `# All about the ${name}`;
  const dist = { tarball: `http://127.0.0.1/${name}-${version}.tgz`, shasum: "0" };
  const dependencies = { [`${name}-handle`]: "^1.0.0", oil: "^2.0.0" };
  const latest = { name, version, description, readme, dist, license, dependencies, author: author && { name: author } };
  const manifest = {
    name,
    readme,
    versions: { [version]: latest },
    time: { [version]: "2024-01-01T00:00:00Z" },
    "dist-tags": { latest: version },
  };
  fs.mkdirSync(`storage/${name}`, { recursive: true });
  fs.writeFileSync(`storage/${name}/package.json`, JSON.stringify(manifest));
}
const list = packages.map(([name]) => name);
fs.writeFileSync("storage/.verdaccio-db.json", JSON.stringify({ list, secret: "0".repeat(32) }));
