await crawl(input.urls, ({ url, doc }) => {
  emit({ url, ...doc.extract("", { title: "title", paragraphs: { css: "p", all: true } })[0] });
});
