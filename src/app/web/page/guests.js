// The further engines of `kyudo serve --engine`, which the page knows only by name.

import { movesOf } from "./game.js";
import { TROUBLE, open } from "./host.js";
import { store, stored } from "./storage.js";

const OPTIONS_KEY = "kyudo.options";

/** An engine has crashed, broken the rules or refused a game. */
export class Failure extends Error {
  /** @param {string} reason */
  constructor(reason, diagnosis = "") {
    super(reason);
    this.diagnosis = diagnosis;
  }
}

/** One process of an engine. It works on one request at a time. */
class Connection {
  /** @type {(info: Info) => void} */
  onInfo = () => {};
  /** The last request for a move, and its position. @type {{position: string, move: Promise<GuestReply>} | null} */
  asked = null;
  isClosed = false;
  /** Takes the final reply to the running request. @type {((reply: GuestReply) => void) | null} */
  #finish = null;
  /** Settles when the socket can take a request. @type {Promise<unknown>} */
  #idle;
  /** Counts the calls of `stop`, so that a request that is still waiting can tell that it is no longer wanted. */
  #stops = 0;
  #socket;

  /** @param {string} name @param {number} index */
  constructor(name, index) {
    this.name = name;
    const socket = (this.#socket = open(`engines/${index}`));
    this.#idle = new Promise((resolve) => {
      socket.onopen = resolve;
      socket.onclose = () => {
        this.isClosed = true;
        this.#finish?.({ failure: { reason: TROUBLE, diagnosis: "" } });
        resolve(null);
      };
    });
    socket.onmessage = ({ data }) => {
      /** @type {GuestReply} */
      const reply = JSON.parse(data);
      if (reply.info) this.onInfo(infoOf(reply.info));
      else this.#finish?.(reply);
    };
  }

  /** Stops any earlier request first. If this one is stopped too, its reply has no move. @param {object} request */
  async ask(request) {
    this.stop();
    const stops = this.#stops;
    await this.#idle;
    if (stops !== this.#stops) return {};
    if (this.isClosed) throw new Failure(TROUBLE);
    this.#socket.send(JSON.stringify(request));
    /** @type {Promise<GuestReply>} */
    const answered = new Promise((resolve) => (this.#finish = resolve));
    const reply = await (this.#idle = answered);
    this.#finish = null;
    if (reply.failure) throw new Failure(reply.failure.reason, reply.failure.diagnosis);
    return reply;
  }

  stop() {
    this.#stops += 1;
    if (this.#finish && !this.isClosed) this.#socket.send(JSON.stringify({ task: "stop" }));
  }

  close() {
    this.#stops += 1;
    this.#finish?.({});
    this.#socket.close();
  }
}

/** @type {(reported: ReportedInfo) => Info} */
function infoOf({ multipv, score, depth, nodes, chance, pv }) {
  const [mate, value] = [score?.mate !== undefined, score?.mate ?? score?.centipawns];
  const expected = chance ?? (mate ? Number(Number(value) > 0) : undefined);
  return {
    place: multipv,
    depth: depth ?? 0,
    nodes: nodes ?? 0,
    mate,
    score: value,
    chance: expected,
    pv: pv.split(" "),
  };
}

export class Guests {
  /**
   * The options that the user has changed, by engine. They last only as long as the tab, so that they do not override a
   * later command line.
   * @type {Map<string, Record<string, string>>}
   */
  #options = new Map(stored(OPTIONS_KEY, ["sessionStorage"]) ?? []);
  /** Each role has its own connection, so that an engine can play itself. @type {Map<Role, Connection>} */
  #connections = new Map();
  /** The buttons to press before a connection's next search. @type {WeakMap<Connection, Record<string, string>>} */
  #pressed = new WeakMap();

  /** @param {string[]} names @param {(game: Game) => number} repetitionsOf */
  constructor(names, repetitionsOf) {
    this.names = names;
    this.repetitionsOf = repetitionsOf;
  }

  /** Stops the analysis, and ends the processes that `game` does not use. @param {Game} game */
  follow(game) {
    for (const [role, connection] of this.#connections) {
      if (connection.name !== game.guests?.[role]) this.#close(role);
      else if (role === "analysis") connection.stop();
    }
  }

  /**
   * The move of the engine that has `role` in the game, or undefined if it was stopped.
   * @param {Role} role @param {Game} game @param {(info: Info) => void} onInfo
   */
  async search(role, game, onInfo) {
    const name = game.guests?.[role] ?? "";
    let connection = this.#connections.get(role);
    if (!connection || connection.isClosed) this.#connections.set(role, (connection = this.#connect(name)));
    connection.onInfo = onInfo;
    const rules = { variant: game.variant, start: game.start, repetitions: this.repetitionsOf(game) };
    const position = JSON.stringify([game.seed, rules, movesOf(game)]);
    // Some bots cannot be interrupted, so a click that leaves the position as it is must not restart their move.
    if (role === "analysis" || connection.asked?.position !== position) {
      const options = { ...this.#options.get(name), ...this.#pressed.get(connection) };
      this.#pressed.delete(connection);
      const task = role === "analysis" ? "analyse" : "move";
      connection.asked = { position, move: connection.ask({ task, ...rules, moves: movesOf(game), options }) };
    }
    const { asked } = connection;
    try {
      return (await asked.move).move ?? undefined;
    } catch (failure) {
      if (connection.asked === asked) connection.asked = null;
      throw failure;
    }
  }

  /** Call this when a move has been played, so that the engine thinks again if it is taken back. */
  forgetMoves() {
    for (const connection of this.#connections.values()) connection.asked = null;
  }

  /** An engine's options, with the values that it would now get. @param {string} name @param {string} variant */
  async optionsOf(name, variant) {
    const connection = this.#connect(name);
    const { options = [] } = await connection.ask({ task: "options", variant }).finally(() => connection.close());
    const changed = new Map(Object.entries(this.#options.get(name) ?? {}));
    return options.map((option) => ({
      ...option,
      initial: option.value,
      value: changed.get(option.name) ?? option.value,
    }));
  }

  /** Restarts the engine if its options change. @param {string} name @param {Record<string, string>} changed */
  setOptions(name, changed) {
    if (JSON.stringify(changed) === JSON.stringify(this.#options.get(name) ?? {})) return;
    store(OPTIONS_KEY, [...this.#options.set(name, changed)], ["sessionStorage"]);
    for (const [role, connection] of this.#connections) if (connection.name === name) this.#close(role);
  }

  /** @param {string} name @param {string} button */
  press(name, button) {
    for (const connection of this.#connections.values()) {
      if (connection.name === name) this.#pressed.set(connection, { ...this.#pressed.get(connection), [button]: "" });
    }
  }

  /** @param {Role} role */
  #close(role) {
    this.#connections.get(role)?.close();
    this.#connections.delete(role);
  }

  /** @param {string} name */
  #connect(name) {
    if (!this.names.includes(name)) throw new Failure(`This server has no engine named ${name}. Add it with --engine.`);
    return new Connection(name, this.names.indexOf(name));
  }
}
