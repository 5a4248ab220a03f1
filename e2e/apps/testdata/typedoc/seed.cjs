// Writes a library for a ferry line, and its declarations as data; with the argument "later", as it is after some changes.
const { writeFileSync } = require("node:fs");
const later = process.argv[2] == "later";

const property = (name, type, about) => ({ name, type, about });
const method = (name, returns, about, ...parameters) => ({ name, returns, about, parameters: parameters.filter(Boolean) });

// Each list is in the order of the alphabet, as the pages are.
const properties = [
	later && property("berths", "number", "How many may sleep aboard"),
	property("captain", "string", later ? "Who answers for the crossing" : "Who is in command"),
	property("draught", later ? "bigint" : "number", "How deep the hull lies"),
	!later && property("funnels", "number", "How many chimneys there are"),
	later && property("galley", "boolean"),
	property("moored", "boolean", "Whether it is tied up"),
	later && property("tonnage", "number", "What it weighs when empty"),
].filter(Boolean);
const methods = [
	later && method("anchor", "void", "Holds the ship in the bay"),
	method(
		"board",
		later ? "string" : "boolean",
		"Lets a party come aboard",
		later && property("cabin", "string", "Where the party sleeps"),
		property("adults", "number", later ? "How many are over sixteen" : "How many pay the full fare"),
		!later && property("pets", "boolean", "Whether animals come too"),
		property("ticket", "string", "The code on the booking"),
	),
	method("depart", "void", later ? "Casts off once the ramp is up" : "Leaves the harbour at once"),
	later ? method("recharge", "number", "Fills the batteries") : method("refuel", "number", "Fills the tanks"),
	method("unload", "number", "Empties the car deck"),
].filter(Boolean);
const classes = later ? ["Barge", "Ferry", "Harbour", "Tender", "Voyage"] : ["Ferry", "Harbour", "Steamer", "Voyage"];
const decks = Object.entries(later ? { Bridge: 9, Cars: 2, Lounge: 6, Sun: 7 } : { Cars: 1, Lounge: 4, Promenade: 6, Sun: 7 });
const summary = later ? "A ship that takes cars and people to the islands" : "A ship that crosses the sound";

const comment = (...lines) => (lines[0] ? `/**\n${lines.map((line) => ` * ${line}\n`).join("")} */\n` : "");
const members = [
	...properties.map((p) => `${comment(p.about)}${p.name}: ${p.type};`),
	...methods.map((m) => {
		const parameters = m.parameters.map((p) => `${p.name}: ${p.type}`).join(", ");
		return `${comment(m.about, ...m.parameters.map((p) => `@param ${p.name} ${p.about}`))}${m.name}(${parameters}): ${m.returns};`;
	}),
];
const declarations = [
	...classes.map((name) => (name == "Ferry" ? `${comment(summary)}export declare class Ferry {\n${members.join("\n")}\n}` : `export declare class ${name} {}`)),
	`export enum Deck {${decks.map(([name, value]) => `${name} = ${value}`)}}`,
];
writeFileSync("index.ts", declarations.join("\n"));
writeFileSync("tsconfig.json", JSON.stringify({ files: ["index.ts"], compilerOptions: { types: [], lib: ["es5"], skipLibCheck: true } }));
writeFileSync("library.json", JSON.stringify({ summary, classes, properties, methods, decks }));
