import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Route, Routes } from "react-router";

function Order() {
  const [order, setOrder] = useState({ name: "", code: "", size: "S", gift: false, ship: "post", day: "", amount: "1", note: "" });
  const bind = (key, change = (value) => value) => ({
    "aria-label": key,
    value: order[key],
    onChange: ({ target }) => setOrder({ ...order, [key]: change(target.value) }),
  });
  return (
    <>
      <input {...bind("name")} />
      <input {...bind("code", (value) => value.toUpperCase())} />
      <select {...bind("size")}><option>S</option><option value="L">Large</option></select>
      <input aria-label="gift" type="checkbox" checked={order.gift} onChange={() => setOrder({ ...order, gift: !order.gift })} />
      <input {...bind("ship")} aria-label="courier" type="radio" value="courier" checked={order.ship === "courier"} />
      <input {...bind("day")} type="date" />
      <input {...bind("amount")} type="range" />
      <textarea {...bind("note")} />
      <input aria-label="frozen" value="fixed" onChange={() => {}} />
      <p>State: {Object.values(order).join()}</p>
    </>
  );
}

function People() {
  const [people, setPeople] = useState();
  useEffect(() => void fetch("/people.json").then((r) => r.json()).then(setPeople), []);
  if (!people) return <p>Loading…</p>;
  const list = (verb, keyOf) => (
    <ul>
      {people.map((name, i) => (
        <li key={keyOf(name, i)}>{name} <button onClick={() => setPeople(people.filter((other) => other !== name))}>{verb}</button></li>
      ))}
    </ul>
  );
  return (
    <>
      <div onClick={() => setPeople(people.toReversed())}>Reverse</div>
      {list("Keyed", (name) => name)}
      {list("Indexed", (_, i) => i)}
      <p>Left: {people.join()}.</p>
    </>
  );
}

createRoot(document.querySelector("#app")).render(
  <BrowserRouter>
    <Link to="/people">People</Link>
    <Routes>
      <Route path="/" element={<Order />} />
      <Route path="/people" element={<People />} />
    </Routes>
  </BrowserRouter>,
);
