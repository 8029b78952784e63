// Runs an export of kyudo.wasm. Without shared memory, a worker receives messages only while it is idle. So the module
// is built with Binaryen's Asyncify, which lets a search pause every few milliseconds and then resume.

/** @import { Inbox } from "./inbox.js" */

const SLICE_MS = 10;
const [NOTHING, END] = [-1, -2];
const [ANSWER, REFUSAL] = [0, 1];
const REWINDING = 2;

/** A module whose one function is `i16x8.relaxed_dot_i8x16_i7x16_s`, with which the networks run faster. */
const RELAXED_PROBE = atob("AGFzbQEAAAABBgFgAXsBewMCAQAKCwEJACAAIAD9kgIL");

/** An error that the module reports for a bad request. */
export class Refusal extends Error {}

/** @param {WebAssembly.Imports} imports */
async function load(imports) {
  const address = WebAssembly.validate(Uint8Array.from(RELAXED_PROBE, (byte) => byte.charCodeAt(0)))
    ? new URL("kyudo-relaxed.wasm", import.meta.url)
    : new URL("kyudo.wasm", import.meta.url);
  if (address.protocol === "file:") {
    return WebAssembly.instantiate(process.getBuiltinModule("fs").readFileSync(address), imports);
  }
  const response = await fetch(address);
  if (!response.ok) throw new Error(`cannot load ${address}: status ${response.status}`);
  return response.headers.get("Content-Type") === "application/wasm"
    ? WebAssembly.instantiateStreaming(response, imports)
    : WebAssembly.instantiate(await response.arrayBuffer(), imports);
}

/** Yields to the event loop. A browser would delay a timer by 4 ms. @returns {Promise<unknown>} */
function nextTurn() {
  return new Promise((resolve) => {
    if ("setImmediate" in globalThis) return void setImmediate(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/** @type {(entry: string, inbox: Inbox<Uint8Array>, onAnswer: (text: string) => void) => Promise<void>} */
export async function run(entry, inbox, onAnswer) {
  /** @type {Promise<unknown> | null} */
  let pause = null;
  let [resumed, wasEndTold] = [0, false];
  const [decoder, origin] = [new TextDecoder(), performance.timeOrigin];
  /** @type {(start: number, length?: number) => Uint8Array} */
  const bytes = (start, length) => new Uint8Array(wasm.memory.buffer, start >>> 0, length);

  const host = {
    now: () => origin + performance.now(),
    /** @param {number} milliseconds */
    wait(milliseconds) {
      const hasNews = inbox.messages.length > 0 || (inbox.hasEnded && !wasEndTold);
      if (wasm.asyncify_get_state() === REWINDING) {
        wasm.asyncify_stop_rewind();
      } else if (!hasNews && (milliseconds > 0 || performance.now() > resumed + SLICE_MS)) {
        pause = milliseconds > 0 ? inbox.change(milliseconds) : nextTurn();
        wasm.asyncify_start_unwind(room);
        return NOTHING;
      }
      if (inbox.messages.length) return inbox.messages[0].length;
      wasEndTold = inbox.hasEnded;
      return wasEndTold ? END : NOTHING;
    },
    take: (/** @type {number} */ start) => bytes(start).set(inbox.messages.shift() ?? []),
    /** @type {(kind: number, start: number, length: number) => void} */
    send(kind, start, length) {
      const text = decoder.decode(bytes(start, length));
      if (kind !== ANSWER) throw kind === REFUSAL ? new Refusal(text) : new Error(text);
      onAnswer(text);
    },
  };
  const { exports } = (await load({ host })).instance;
  const wasm = /** @type {{memory: WebAssembly.Memory} & Record<string, (room?: number) => number>} */ (exports);
  const room = wasm.prepare();
  for (;;) {
    [pause, resumed] = [null, performance.now()];
    wasm[entry]();
    if (!pause) return;
    wasm.asyncify_stop_unwind();
    await pause;
    wasm.asyncify_start_rewind(room);
  }
}
