// Replaces the page's host.js in the static site, where workers do the server's work.

export const TROUBLE =
  "The engine could not be loaded, or has stopped. It needs the files in wasm/, and WebAssembly with SIMD.";

const KEEP_AFTER_MS = 1000;
/** @type {Record<string, string>} */
const ENTRIES = { engine: "engine", review: "review", "pgn/read": "read_records", "pgn/write": "write_record" };

const start = (/** @type {string} */ route) =>
  new Worker(new URL("wasm/worker.js", import.meta.url), { type: "module", name: `kyudo.${ENTRIES[route]}` });

/** The page runs this file first, so that the engine loads while its other files do. */
const spares = [start("engine")];
// Nothing is listening for its errors yet. Drop it, and the next worker will report the same error.
spares[0].onerror = () => spares.pop()?.terminate();

/** A browser allows this only over HTTPS and on localhost. */
const keepSite = () => navigator.serviceWorker?.register("offline.js").catch(console.warn);

/** @type {Host["open"]} */
export function open(route) {
  const worker = (route === "engine" && spares.pop()) || start(route);
  /** @type {Channel & {readyState: number}} */
  const channel = {
    readyState: WebSocket.OPEN,
    onopen: null,
    onmessage: null,
    onclose: null,
    send: (text) => worker.postMessage(text),
    close() {
      worker.terminate();
      channel.readyState = WebSocket.CLOSED;
      channel.onclose?.(new CloseEvent("close"));
    },
  };
  // Caching fetches the whole site again, so wait until the engine has started.
  if (route === "engine") worker.addEventListener("message", () => setTimeout(keepSite, KEEP_AFTER_MS), { once: true });
  worker.onerror = channel.close;
  worker.onmessage = ({ data }) => {
    if (data === null) return channel.close();
    const text = typeof data === "string" ? data : JSON.stringify({ problem: data.refusal });
    channel.onmessage?.(new MessageEvent("message", { data: text }));
    if (data.refusal) channel.close();
  };
  queueMicrotask(() => channel.onopen?.(new Event("open")));
  return channel;
}

/** @type {Host["post"]} */
export async function post(route, body) {
  const [question, worker] = [new Uint8Array(await body.arrayBuffer()), start(route)];
  worker.postMessage(question);
  const { data } = await new Promise((resolve, reject) =>
    Object.assign(worker, { onmessage: resolve, onerror: reject }),
  ).finally(() => worker.terminate());
  return typeof data === "string" ? new Response(data) : new Response(data.refusal, { status: 422 });
}

/** Only a server can run other programs. @type {Host["guestNames"]} */
export const guestNames = async () => [];
