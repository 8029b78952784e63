// Keeps every game in the browser's IndexedDB, and remembers which one each tab has on its board.

import { summaryOf } from "./game.js";

/** Holds the current game's id, or the whole game if it is not in My games yet. */
const CURRENT_KEY = "kyudo.current";

/** @typedef {("sessionStorage" | "localStorage")[]} Storages */

/**
 * Stores a small value, by default for this tab and for later ones.
 * @param {string} key @param {unknown} value @param {Storages} storages
 */
export function store(key, value, storages = ["sessionStorage", "localStorage"]) {
  try {
    storages.forEach((name) => window[name].setItem(key, JSON.stringify(value)));
  } catch (error) {
    console.warn(`cannot store ${key}`, error);
  }
}

/** @param {string} key @param {Storages} storages */
export function stored(key, storages = ["sessionStorage", "localStorage"]) {
  try {
    return JSON.parse(storages.map((name) => window[name].getItem(key)).find(Boolean) ?? "null");
  } catch {
    return null;
  }
}

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const answerTo = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The part of a game that one tab must not overwrite for another. The rest is only display state. */
const contentOf = (/** @type {Game} */ game) => JSON.stringify(game.record);

/** @type {(game: Game) => Entry} */
const entryOf = (game) => ({
  ...summaryOf(game.variant, game.record, game.ending),
  id: String(game.id),
  changed: Date.now(),
  created: game.created,
  size: contentOf(game).length,
});

/** "My games". The store `games` holds whole games, and `entries` holds summaries so that the list opens quickly. */
export class Library {
  /** Why the last game could not be stored. @type {"full" | "refused" | null} */
  trouble = null;
  /** Games that could not be stored stay in memory, where they can be opened and exported. @type {Map<Game, Entry>} */
  #unstored = new Map();
  /** Each game's content as this tab last read or wrote it. @type {WeakMap<Game, string>} */
  #known = new WeakMap();
  /** @type {IDBDatabase | null} */
  #database = null;

  /** Whether closing the tab would lose anything. */
  get hasUnstored() {
    return this.#unstored.size > 0;
  }

  async #connect() {
    const request = indexedDB.open("kyudo", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("games", { keyPath: "id" });
      request.result.createObjectStore("entries", { keyPath: "id" }).createIndex("size", "size");
    };
    const database = await answerTo(request);
    // Disconnect if a newer version of the page needs to upgrade the database, or the user clears the site's data.
    database.onversionchange = database.onclose = () => {
      database.close();
      this.#database = null;
    };
    return database;
  }

  /**
   * Runs `work` as one transaction, so no other tab can write in between.
   * @template T @param {IDBTransactionMode} mode
   * @param {(games: IDBObjectStore, entries: IDBObjectStore) => Promise<T>} work
   */
  async #transact(mode, work) {
    const transaction = (this.#database ??= await this.#connect()).transaction(["games", "entries"], mode);
    const committed = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    return (
      await Promise.all([work(transaction.objectStore("games"), transaction.objectStore("entries")), committed])
    )[0];
  }

  /** @param {unknown} error */
  #fail(error) {
    console.warn("the browser's storage failed", error);
    this.trouble = error instanceof DOMException && error.name === "QuotaExceededError" ? "full" : "refused";
    return undefined;
  }

  /** This tab's current game. A new tab gets the most recently used one. @returns {Promise<Game | undefined>} */
  async current() {
    const current = stored(CURRENT_KEY);
    // Read even without an id, to find out at once whether the browser refuses storage.
    return (await this.game(typeof current === "string" ? current : "")) ?? (current?.record && current);
  }

  /** The summaries of all games, most recently changed first. */
  async entries() {
    /** @type {Entry[] | undefined} */
    const read = await this.#transact("readonly", (_, entries) => answerTo(entries.getAll())).catch((error) =>
      this.#fail(error),
    );
    const byId = new Map([...(read ?? []), ...this.#unstored.values()].map((entry) => [entry.id, entry]));
    return [...byId.values()].sort((one, other) => other.changed - one.changed);
  }

  /** @param {string} id */
  #unstoredGame(id) {
    return [...this.#unstored.keys()].find((game) => game.id === id);
  }

  /** @param {string} id */
  isUnstored(id) {
    return this.#unstoredGame(id) !== undefined;
  }

  /** All games, oldest first. */
  async games() {
    const games = await Promise.all((await this.entries()).reverse().map(({ id }) => this.game(id)));
    return games.flatMap((game) => game ?? []);
  }

  /** @param {string} id @returns {Promise<Game | undefined>} */
  async game(id) {
    const read = async (/** @type {IDBObjectStore} */ games) => {
      const game = await answerTo(games.get(id));
      if (game) this.#known.set(game, contentOf(game));
      return game;
    };
    return this.#unstoredGame(id) ?? this.#transact("readonly", read).catch((error) => this.#fail(error));
  }

  /** Another tab's newer version of the game, unless this tab has also changed it. @param {Game} game */
  async newerThan(game) {
    const [latest, content] = [game.id && (await this.game(game.id)), contentOf(game)];
    return latest && content === this.#known.get(game) && content !== contentOf(latest) ? latest : undefined;
  }

  /** Adds a game to the list, even one without moves. An identical game is not added twice. @param {Game} game */
  async add(game) {
    const content = contentOf(game);
    const findTwin = async (/** @type {IDBObjectStore} */ games, /** @type {IDBObjectStore} */ entries) => {
      const ids = await answerTo(entries.index("size").getAllKeys(content.length));
      const candidates = await Promise.all(ids.map((id) => answerTo(games.get(id))));
      return candidates.find((candidate) => contentOf(candidate) === content);
    };
    const isTwin = (/** @type {Game} */ other) => contentOf(other) === content;
    const waiting = [...this.#unstored.keys()].find(isTwin);
    if (waiting) return waiting;
    game.id = (await this.#transact("readonly", findTwin).catch(() => undefined))?.id ?? newId();
    await this.#write(game);
    return game;
  }

  /** Stores the current game. Returns whether a conflict with another tab made it a copy. @param {Game} game */
  async keep(game) {
    if (game.record.main.plies.length) game.id ??= newId();
    const id = game.id;
    if (id && (await this.#write(game))) await this.#retry();
    store(CURRENT_KEY, game.id ?? game);
    return game.id !== id;
  }

  /** Returns whether the write succeeded. @param {Game} game */
  async #write(game) {
    const [content, known] = [contentOf(game), this.#known.get(game)];
    const write = async (/** @type {IDBObjectStore} */ games, /** @type {IDBObjectStore} */ entries) => {
      const latest = await answerTo(games.get(String(game.id)));
      const theirs = latest && contentOf(latest);
      if (theirs !== known && theirs !== content) {
        // Another tab changed or deleted it. If this tab has no changes, write nothing. Otherwise save this version, as
        // a copy if theirs still exists.
        if (content === known) return;
        if (latest) game.id = newId();
      }
      games.put(game);
      if (content !== known) entries.put(entryOf(game));
    };
    try {
      await this.#transact("readwrite", write);
    } catch (error) {
      this.#fail(error);
      if (content === known) this.#unstored.delete(game);
      else this.#unstored.set(game, entryOf(game));
      return false;
    }
    this.#known.set(game, content);
    this.#unstored.delete(game);
    if (!this.#unstored.size) this.trouble = null;
    return true;
  }

  /** Tries again to write the unstored games, since there may be room now. */
  async #retry() {
    for (const game of this.#unstored.keys()) if (!(await this.#write(game))) return;
  }

  /** @param {string} id */
  async delete(id) {
    const waiting = this.#unstoredGame(id);
    if (!waiting || this.#known.has(waiting)) {
      await this.#transact("readwrite", async (...stores) => stores.forEach((each) => each.delete(id)));
    }
    if (waiting) this.#unstored.delete(waiting);
    await this.#retry();
  }
}
