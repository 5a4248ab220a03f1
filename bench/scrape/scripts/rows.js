for (let id = 0; id < input.rows; id++) emit({ id, name: `Lamp ${id}`, price: id / 4 });
// The peak is read from outside, so a short run must stay to be seen.
await new Promise((resolve) => setTimeout(resolve, 20));
