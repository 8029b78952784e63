// A client for the engine's protocol. The page knows no rules, and gets all positions and moves from here.

import { positionCommand, tagOf } from "./game.js";
import { open } from "./host.js";

const ERROR = "info string ERROR: ";
const MOST_REPETITIONS = 100;

export const chooseVariant = (/** @type {string} */ variant) => `setoption name UCI_Variant value ${variant}`;

export class Disconnected extends Error {
  message = "There is no connection to the engine.";
}

/** @typedef {{resolve: (lines: string[]) => void, reject: (error: Error) => void, lines: string[]}} Exchange */
/** @typedef {{resolve: (move: string) => void, reject: (error: Error) => void, onInfo: (info: Info) => void}} Search */

export class Engine {
  /** The highest skill level, read from the handshake. */
  fullStrength = 0;
  /** The default of the option `Repetitions`, read from the handshake. */
  usualRepetitions = 0;
  /** Requests that await an answer. The engine answers them in order. @type {Exchange[]} */
  #exchanges = [];
  /** @type {Search[]} */
  #searches = [];
  /** @type {Channel | null} */
  #socket = null;
  #onTraffic;

  /** @param {(line: string, sent: boolean) => void} onTraffic */
  constructor(onTraffic) {
    this.#onTraffic = onTraffic;
  }

  /** @param {() => void} onLost @returns {Promise<unknown>} */
  connect(onLost) {
    const socket = (this.#socket = open("engine"));
    socket.onmessage = (event) => this.#receive(event.data);
    return new Promise((resolve, reject) => {
      socket.onopen = resolve;
      socket.onclose = () => {
        const waiting = [{ reject }, ...this.#exchanges.splice(0), ...this.#searches.splice(0)];
        waiting.forEach((each) => each.reject(new Disconnected()));
        onLost();
      };
    });
  }

  get isConnected() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  close() {
    this.#socket?.close();
  }

  /**
   * Stops any search, sends `commands`, and returns their output. Throws if the engine reports an error.
   * @param {string[]} commands @returns {Promise<string[]>}
   */
  run(...commands) {
    return new Promise((resolve, reject) => {
      this.#send([...(this.#searches.length ? ["stop"] : []), ...commands, "isready"]);
      this.#exchanges.push({ resolve, reject, lines: [] });
    });
  }

  /** Runs `commands`, and parses the last answer as JSON. @param {string[]} commands */
  async ask(...commands) {
    return JSON.parse((await this.run(...commands)).at(-1)?.replace(/^response /, "") ?? "");
  }

  /** Which occurrence of a position draws, by the game's `Repetitions` tag. @param {Game} game */
  repetitionsOf({ record }) {
    const tag = tagOf(record, "Repetitions")?.trim() ?? "";
    return Math.min(/^\d+$/.test(tag) && Number(tag) !== 1 ? Number(tag) : this.usualRepetitions, MOST_REPETITIONS);
  }

  /** The commands that set a game's rules. @param {Game} game */
  rulesOf(game) {
    return [chooseVariant(game.variant), `setoption name Repetitions value ${this.repetitionsOf(game)}`];
  }

  /** The result of the main line's last position, by the rules. @param {Game} game @returns {Promise<Result>} */
  async endingOf(game) {
    const end = positionCommand({ ...game, route: [], cursor: game.record.main.plies.length });
    const answer = (await this.run(...this.rulesOf(game), end, "query result")).at(-1);
    return /** @type {Result} */ (answer?.replace(/^response /, ""));
  }

  /**
   * @param {Record<string, number | boolean>} options
   * @param {string} limit
   * @param {Search["onInfo"]} onInfo
   * @returns {Promise<string>}
   */
  search(options, limit, onInfo) {
    return new Promise((resolve, reject) => {
      const settings = Object.entries(options).map(([name, value]) => `setoption name ${name} value ${value}`);
      this.#send([...(this.#searches.length ? ["stop"] : []), ...settings, `go ${limit}`]);
      this.#searches.push({ resolve, reject, onInfo });
    });
  }

  /** @param {string[]} commands */
  #send(commands) {
    if (!this.isConnected) throw new Disconnected();
    // Remove line breaks, so that text from a user or a record cannot inject a command.
    const lines = commands.map((command) => command.replace(/\s+/g, " "));
    lines.forEach((line) => this.#onTraffic(line, true));
    this.#socket?.send(lines.join("\n"));
  }

  /** @param {string} line */
  #receive(line) {
    this.#onTraffic(line, false);
    if (line.startsWith("bestmove ")) {
      this.#searches.shift()?.resolve(line.split(" ")[1]);
    } else if (line.startsWith("info depth ")) {
      this.#searches[0]?.onInfo(parseInfo(line));
    } else if (line === "readyok") {
      const exchange = this.#exchanges.shift();
      const error = exchange?.lines.find((each) => each.startsWith(ERROR));
      if (error) exchange?.reject(new Error(error.slice(ERROR.length)));
      else exchange?.resolve(exchange.lines);
    } else if (line.startsWith(ERROR) || !line.startsWith("info ")) {
      this.#exchanges[0]?.lines.push(line);
    }
  }
}

/** @type {(line: string) => Info} */
function parseInfo(line) {
  const [facts, pv = ""] = line.split(" pv ");
  const words = facts.split(" ");
  const after = (/** @type {string} */ name) => Number(words[words.indexOf(name) + 1]);
  const mate = words.includes("mate");
  const score = after(mate ? "mate" : "cp");
  const [wins, draws] = [after("wdl"), Number(words[words.indexOf("wdl") + 2])];
  const [chance, isProved] = [(wins + draws / 2) / 1000, mate || draws === 1000];
  const [place, depth, nodes] = [after("multipv") || 1, after("depth"), after("nodes")];
  return { place, depth, nodes, mate, score, chance, isProved, pv: pv.split(" ") };
}
