await crawl(input.urls, ({ doc }) => {
  for (const product of doc.querySelectorAll(".product")) {
    emit({
      name: product.querySelector("h2").textContent.trim(),
      price: Number(product.querySelector(".price").textContent.replace(/[$,]/g, "")),
      link: product.querySelector("a").href,
    });
  }
});
