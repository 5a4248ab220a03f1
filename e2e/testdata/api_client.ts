// Uses the HTTP API through the client that swagger-typescript-api has generated beside it.
import { Api } from "./client";

export async function tour(origin: string, token: string, page: string) {
  const { api } = new Api({ baseUrl: origin, securityWorker: () => ({ headers: { Authorization: `Bearer ${token}` } }) });
  const opened = await api.browserNavigate({ url: page });
  await api.browserFill({ fields: [{ target: "label=Name", value: "Lamp" }] });
  const items = await api.browserExtract({ selector: "li", fields: { name: "" } });
  const text = await api.browserRead({ format: "text" });
  const picture = await api.browserScreenshot({});
  const stored = await api.browserScreenshot({ name: "page.png" });
  const file = await api.downloadArtifact(stored.data.artifact, { format: "arrayBuffer" });

  const typed = await api.runCode({ code: `return await page.getByLabel(input.label).inputValue()`, input: { label: "Name" } });
  const start = () => api.startRun({ code: "emit({n: 1}); emit({n: 2})" }, { headers: { "Idempotency-Key": "first" } });
  const first = await start();
  const second = await start();
  const rows = await api.downloadRows(first.data.run_id, { format: "csv" }, { format: "text" });
  const refusal = await api.browserNavigate({ url: "http://127.0.0.2:9" }).catch((response) => response);
  return {
    title: opened.data.title,
    items: items.data.length,
    wholeText: text.data.includes("Item 2999"),
    picture: picture.data.mime,
    file: new TextDecoder().decode(new Uint8Array(await file.data as unknown as ArrayBuffer).slice(1, 4)),
    typed: [typed.data.status, typed.data.result],
    started: [first.status, first.data.run_id === second.data.run_id],
    rows: rows.data,
    refusal: [refusal.status, refusal.error.error.code],
  };
}
