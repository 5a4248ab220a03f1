// Fetches a page with no SDK. The input is the arguments of fetch, and each reply is emitted as a row.
//
//   asc fetch.ts --outFile fetch.wasm --optimize --runtime stub --use abort= --exportStart _start
//   glovebox run fetch.wasm --input '{"url": "https://example.com", "format": "markdown"}'

import { call, read, start, wait } from "./glovebox";
import { fd_read } from "./wasi_snapshot_preview1";

function address(bytes: ArrayBuffer): usize {
  return changetype<usize>(bytes);
}

function readInput(): ArrayBuffer {
  const input = new ArrayBuffer(1 << 16);
  const vector = memory.data(12); // an address, a size, and the size read
  store<usize>(vector, address(input));
  store<i32>(vector + 4, input.byteLength);
  fd_read(0, vector, 1, vector + 8);
  return input.slice(0, load<i32>(vector + 8));
}

const fetch = String.UTF8.encode("fetch");
const emit = String.UTF8.encode("emit");
const args = readInput();

start(address(fetch), fetch.byteLength, address(args), args.byteLength);
for (let size = wait(); size > 0; size = wait()) {
  const reply = new ArrayBuffer(size);
  read(address(reply));
  call(address(emit), emit.byteLength, address(reply), size);
}
