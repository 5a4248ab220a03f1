// The tests of a bakery's till, for Mocha to run; with LATER set, as they are after some changes.
const later = Boolean(process.env.LATER);

const passes = (title) => ({ title, state: "passed" });
const fails = (title, error) => ({ title, state: "failed", error });
const waits = (title) => ({ title, state: "pending" });
const suite = (title, ...tests) => ({ title, tests: tests.filter(Boolean) });

const suites = [
	later && suite("Allergens", passes("lists the nuts"), fails("warns of sesame", "no label was printed")),
	suite(
		"Basket",
		later && passes("starts empty"),
		passes("adds a loaf"),
		later && passes("slices on request"),
		fails("weighs the rolls", later ? "the scale is offline" : "off by forty grams"),
		later ? fails("splits a cake", "a slice is missing") : passes("splits a cake"),
	),
	!later && suite("Coupons", passes("takes a stamp card"), fails("refuses an old coupon", "the date was not read")),
	suite(
		"Payment",
		passes("gives change"),
		later ? fails("takes a voucher", "the code is unknown") : fails("takes a cheque", "the bank is closed"),
		later && waits("splits the bill"),
		passes("rounds to the penny"),
	),
	suite("Receipts", passes("prints the total"), waits("sends a copy"), later && passes("shows the tax")),
	later && suite("Stock", passes("counts the flour")),
].filter(Boolean);
require("node:fs").writeFileSync("suites.json", JSON.stringify(suites));

const run = (error) => () => {
	if (error) throw new Error(error);
};
for (const { title, tests } of suites) {
	describe(title, () => tests.forEach((test) => it(test.title, test.state == "pending" ? undefined : run(test.error))));
}
