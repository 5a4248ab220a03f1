// Lists the products on some pages, cheapest first.
//
//   glovebox run prices.ts --input '{"urls": ["https://shop.example/1", "https://shop.example/2"]}'

interface Product {
  name: string;
  price: number;
  link: string;
}

export const meta: Meta = { description: "Products by price", input: { type: "object", required: ["urls"] } };

async function productsOn(url: string): Promise<Product[]> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const doc = parseHTML(await response.text(), response.url);
  return doc.extract(".product", { name: "h2", price: { css: ".price", type: "number" }, link: "a@href" });
}

export default async function ({ urls }: { urls: string[] }) {
  const pages = await Promise.all(urls.map(productsOn));
  return pages.flat().sort((a, b) => a.price - b.price);
}
