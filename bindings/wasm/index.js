// The engine in a worker of its own, as lines to send and lines to await. index.d.ts says what each method does.

import { Inbox } from "./inbox.js";

const ERROR = "info string ERROR: ";
/** The answers that always come, even after an error, and the commands that cause them. */
const SURE = Object.entries({ bestmove: /^\s*go(?!\S)(?![ \t]+perft(?!\S))/gim, readyok: /^\s*isready[ \t]*$/gim });

/**
 * @param {(line: string | null) => void} onLine @param {(error: Error) => void} onError
 * @returns {Pick<Worker, "postMessage" | "terminate">}
 */
function startWorker(onLine, onError) {
  const threads = globalThis.process?.getBuiltinModule?.("worker_threads");
  if (threads) {
    // The flags of this process, such as --input-type, may not suit a worker.
    const worker = new threads.Worker(new URL("worker.js", import.meta.url), { execArgv: [] });
    worker.on("message", onLine).on("error", onError);
    return { postMessage: (text) => worker.postMessage(text), terminate: () => void worker.terminate() };
  }
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.onmessage = (event) => onLine(event.data);
  worker.onerror = (event) => onError(new Error(event.message ?? "the engine's worker cannot be loaded"));
  return worker;
}

export class Engine {
  /** @type {Inbox<string>} */
  #lines = new Inbox();
  /** @type {Error | undefined} */
  #failure;
  /** @type {Record<string, number>} */
  #due = { bestmove: 0, readyok: 0 };
  #hasReader = false;
  #worker = startWorker(
    (line) => this.#lines.put(line),
    (error) => {
      this.#failure = error;
      this.close();
    },
  );

  /** @param {string} commands */
  send(commands) {
    if (typeof commands !== "string") throw new TypeError(`commands must be a string, not ${typeof commands}`);
    if (this.#lines.hasEnded) throw this.#failure ?? new Error("the engine has ended");
    for (const [answer, command] of SURE) this.#due[answer] += commands.match(command)?.length ?? 0;
    this.#worker.postMessage(commands);
  }

  /** @param {string} beginning */
  async until(beginning) {
    if (this.#hasReader) throw new Error("another until() is pending, and the two would take each other's lines");
    this.#hasReader = true;
    try {
      return await this.#linesUpTo(beginning);
    } finally {
      this.#hasReader = false;
    }
  }

  /** @param {string} beginning */
  async #linesUpTo(beginning) {
    const lines = [];
    let error;
    for await (const line of this) {
      lines.push(line);
      const isAwaited = line.startsWith(beginning);
      if (!isAwaited && line.startsWith(ERROR)) error ??= new Error(line.slice(ERROR.length));
      // An unread answer would be mistaken for the answer to the next command.
      if (error && (isAwaited || !(this.#due[beginning.split(" ")[0]] > 0))) throw error;
      if (isAwaited) return lines;
    }
    throw new Error(`the engine has ended without '${beginning}'`);
  }

  async *[Symbol.asyncIterator]() {
    const lines = this.#lines;
    while (lines.messages.length || !lines.hasEnded) {
      const line = lines.messages.shift();
      const word = line?.split(" ")[0] ?? "";
      if (this.#due[word] > 0) this.#due[word] -= 1;
      if (line === undefined) await lines.change();
      else yield line;
    }
    if (this.#failure) throw this.#failure;
  }

  close() {
    this.#worker.terminate();
    this.#lines.put(null);
  }
}
