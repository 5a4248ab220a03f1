// Writes openapi.json. With the argument "later", it is the API's next release.

const fs = require("node:fs");

const later = process.argv[2] === "later";
const tags = { tools: "What the workshop lends", orders: "What members have asked for", members: "Who may borrow" };
const first = [
  ["get", "/tools", "List the tools"],
  ["post", "/tools", "Add a tool"],
  ["get", "/tools/{id}", "Describe one tool"],
  ["delete", "/tools/{id}", "Scrap a tool"],
  ["get", "/orders", "List the open orders"],
  ["post", "/orders", "Place an order"],
  ["delete", "/orders/{id}", "Cancel an order"],
  ["get", "/members", "List the members"],
  ["put", "/members/{id}", "Change an address"],
];
const second = [
  ["get", "/tools/search", "Search the racks"],
  ["post", "/tools/import", undefined],
  ...first.filter(([, , summary]) => summary !== "Cancel an order"),
  ["delete", "/orders/drafts", "Discard the drafts"],
  ["delete", "/members/{id}", "End a membership"],
];

const paths = {};
for (const [method, path, summary] of later ? second : first) {
  const parameters = path.includes("{id}")
    ? [{ name: "id", in: "path", required: true, schema: { type: "integer" } }]
    : [{ name: "limit", in: "query", description: "The most to return", schema: { type: "integer" } }];
  const responses = { 200: { description: `Done with ${path}` }, [later ? 409 : 404]: { description: "Not possible" } };
  paths[path] = { ...paths[path], [method]: { tags: [path.split("/")[1]], summary, parameters, responses } };
}
const schema = (title) => [title, { type: "object", properties: { id: { type: "integer" }, name: { type: "string" } } }];
const spec = {
  openapi: "3.0.0",
  info: {
    title: "Workshop",
    version: later ? "2.1.0" : "1.4.2",
    description: later ? "Lends tools, and now finds them too." : "Lends tools to members.",
    license: { name: later ? "ISC" : "MIT", url: "/licence" },
  },
  servers: [{ url: "/v1" }],
  tags: Object.entries(tags).map(([name, description]) => ({ name, description })),
  paths,
  components: {
    schemas: Object.fromEntries([...(later ? ["Rack"] : []), "Tool", "Order", "Member"].map(schema)),
    securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Key" } },
  },
};
fs.writeFileSync("openapi.json", JSON.stringify(spec));
