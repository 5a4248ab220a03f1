// Writes the API of a garden centre; with the argument "later", as it is after some changes.
const later = process.argv[2] == "later";

const parameter = (name, type, description) => ({ name, in: "query", type, description });
const operation = (tag, operationId, summary, description, parameters = [], responses = { 200: "Done" }) => ({
	tags: [tag],
	operationId,
	summary,
	description,
	parameters,
	responses: Object.fromEntries(Object.entries(responses).map(([code, description]) => [code, { description }])),
});

const filters = [
	later && parameter("colour", "string", "The colour of the flowers"),
	parameter("height", later ? "number" : "integer", later ? "The greatest height in metres" : "The greatest height in inches"),
	!later && parameter("hardy", "boolean", "Whether it survives a frost"),
	later && parameter("page", "integer"),
	parameter("soil", "string", "The soil that it prefers"),
].filter(Boolean);
const outcomes = later ? { 201: "The order is placed", 402: "The card was declined", 409: "The plant is sold out" } : { 200: "The order is placed", 409: "The plant is sold out" };

const paths = {
	...(later && { "/bulbs": { get: operation("Bulbs", "listBulbs", "List the bulbs", "Gives the bulbs of this season.") } }),
	"/plants": {
		get: operation("Plants", "listPlants", "List the plants", "Gives the plants in stock.", filters),
		post: operation("Plants", "addPlant", "Add a plant", later ? "Needs the approval of a buyer." : "Puts a plant on sale."),
	},
	...(later
		? { "/plants/water": { put: operation("Plants", "waterPlants", "Water the plants", "Turns the sprinklers on.") } }
		: { "/plants/prune": { put: operation("Plants", "prunePlants", "Prune the plants", "Cuts the dead wood away.") } }),
	[later ? "/purchases" : "/orders"]: { post: operation("Orders", "placeOrder", "Place an order", "Reserves the plants for a week.", [], outcomes) },
	[later ? "/refunds" : "/returns"]: later
		? { get: operation("Orders", "listRefunds", "List the refunds", "Gives the money that was paid back.") }
		: { delete: operation("Orders", "cancelReturn", "Cancel a return", "Keeps the plant with its buyer.") },
};
const spec = {
	swagger: "2.0",
	info: { title: "Garden centre", version: later ? "3.1.0" : "2.4.0", contact: { email: later ? "desk@garden.test" : "shed@garden.test" } },
	tags: [...(later ? ["Bulbs"] : []), "Plants", "Orders"].map((name) => ({ name })),
	paths,
};
require("node:fs").writeFileSync("swagger.json", JSON.stringify(spec));
