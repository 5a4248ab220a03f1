await crawl(
  input.urls,
  ({ doc }) => {
    const fields = { name: "h2", price: { css: ".price", type: "number" }, link: "a@href" };
    for (const row of doc.extract(".product", fields)) emit(row);
  },
  input.options ?? {},
);
