// The Open dialog: My games, the games of a file, pasted text, and links.

import { complain, dialogOf, download, submit, wire } from "./dialogs.js";
import { RESULTS, button, byId, html } from "./dom.js";
import { chooseVariant } from "./engine.js";
import { gameOf, summaryOf } from "./game.js";
import { readRecords } from "./records.js";

/** @import {Table} from "./table.js" */

/**
 * One game in the list.
 * @typedef {object} Row
 * @property {string} title
 * @property {string} facts
 * @property {string} result
 * @property {boolean} isOnBoard
 * @property {() => Promise<Game>} open
 * @property {() => void} [remove]
 */

/** The list draws this many rows at a time, as the user scrolls. */
const PAGE_ROWS = 50;
/** The search field appears when the list has at least this many games. */
const FIND_FROM = 8;

/** @param {Table} table @param {ReadGame} read */
async function openRecord(table, { variant, fen, record, warnings, review }) {
  const start = await table.engine.ask(chooseVariant(variant), `position fen ${fen}`, "query state");
  // Copy the record, so that playing on does not change the file's list.
  return table.library.add(structuredClone(gameOf(start, record, { warnings, review, reviewing: !!review })));
}

/** A link's position as a `position fen` line, or null. @param {string} link */
function positionIn(link) {
  const fen = new URLSearchParams(link.split("#")[1]).get("fen");
  return fen && `position fen ${fen.replace(/\s/g, " ")}`;
}

/** Converts pasted records, FENs or links to a file. @param {string} text */
function fileOf(text) {
  const links = text.split(/\s*\n\s*/).map((line) => line.match(/^<?(https?:\/\/[^>]*|[\w.:/-]*#fen=[^>]*)>?$/i)?.[1]);
  const positions = links.every(Boolean) ? links.map((link) => positionIn(String(link))) : [text];
  if (!positions.every(Boolean))
    throw new Error("This link has no position. “Copy a link” gives one with #fen= in it.");
  // Pasted text is already decoded. The byte order mark forces UTF-8, whatever encoding the record declares.
  return new Blob(["\ufeff", positions.join("\n")]);
}

/** A finished game of the match that this server shows. @param {string} id */
async function matchGame(id) {
  const response = await fetch(`games/${id}`);
  if (!response.ok) throw new Error((await response.text()) || "This server shows no match.");
  return response.blob();
}

/** Opens the position or the match's game in the page's URL, if there is one. @param {Table} table */
export function openLink(table) {
  const [position, id] = [positionIn(location.hash), location.hash.match(/^#game=(\d+)$/)?.[1]];
  // Remove it from the URL, so that a reload keeps any moves played from it.
  if (position || id) history.replaceState(null, "", location.pathname);
  return table.update(async () => {
    const file = id ? await matchGame(id) : position && fileOf(position);
    if (!file) return;
    const { games, problem } = await readRecords(file);
    if (!games.length) throw new Error(`The link is no position: ${problem.replace(/^line 1: /, "")}`);
    table.game = await openRecord(table, games[0]);
  });
}

/** @param {Summary} summary */
function describe({ variant, players, date, round, plies, result, fen }) {
  const length = `${plies} ${plies === 1 ? "move" : "moves"}`;
  return {
    title: players.every((name) => name === "?") ? fen || "Unnamed players" : players.join(" – "),
    facts: [variant, round && `round ${round}`, date, length].filter(Boolean).join(" · "),
    result: RESULTS[result],
  };
}

/** The date in the local time zone, in PGN's format. @param {number} time */
function dayOf(time) {
  const day = new Date(time);
  return [day.getFullYear(), day.getMonth() + 1, day.getDate()].map((part) => String(part).padStart(2, "0")).join(".");
}

class OpenDialog {
  /** The last opened file that had several games. @type {{games: ReadGame[], problem: string} | null} */
  #file = null;
  /** The file's game that was opened last. @type {{read: ReadGame, game: Game} | null} */
  #opened = null;
  #showsFile = false;
  /** @type {Row[]} */
  #rows = [];
  /** The rows that match the search. @type {Row[]} */
  #found = [];
  /** Draws more rows when the last one scrolls into view. */
  #end = new IntersectionObserver((seen) => seen.some((row) => row.isIntersecting) && this.#drawMore(PAGE_ROWS));

  /** @param {Table} table @param {() => Game} blankGame makes a replacement if the current game is deleted */
  constructor(table, blankGame) {
    this.table = table;
    this.blankGame = blankGame;
  }

  /** Restores the list as the user left it, so that the next game of a file is one click away. */
  async prepare() {
    byId("file").value = byId("pasted").value = "";
    await this.#load();
    byId("games").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }

  /** @param {boolean} showsFile */
  show(showsFile) {
    [this.#showsFile, byId("find").value] = [showsFile, ""];
    byId("games").replaceChildren();
    return this.#load();
  }

  async #load() {
    const entries = await this.table.library.entries();
    const file = this.#showsFile ? this.#file : null;
    this.#rows = file?.games.map((read) => this.#fileRow(read)) ?? entries.map((entry) => this.#ownRow(entry));
    byId("show-mine").setAttribute("aria-pressed", String(!file));
    byId("show-file").setAttribute("aria-pressed", String(!!file));
    byId("export").hidden = byId("practise").hidden = !!file || !entries.length;
    byId("find").hidden = this.#rows.length < FIND_FROM && !byId("find").value;
    this.draw(byId("games").childElementCount);
  }

  /** Draws the list from its top. @param {number} count the minimum number of rows */
  draw(count) {
    const words = byId("find").value.toLowerCase().split(" ");
    const fits = (/** @type {string} */ text) => words.every((word) => text.includes(word));
    this.#found = this.#rows.filter((row) => fits(`${row.title} ${row.facts} ${row.result}`.toLowerCase()));
    byId("games").replaceChildren();
    this.#drawMore(Math.max(count, PAGE_ROWS));
    const absence = this.#rows.length ? "No game fits." : "Each game that you play or open is kept here.";
    const problem = this.#showsFile && this.#file?.problem ? `Left out: ${this.#file.problem}` : "";
    byId("games-note").textContent = this.#found.length ? problem : absence;
    byId("games-note").className = this.#found.length ? "problem" : "hint";
  }

  /** @param {number} count */
  #drawMore(count) {
    const [list, drawn] = [byId("games"), byId("games").childElementCount];
    for (const { title, facts, result, isOnBoard, open, remove } of this.#found.slice(drawn, drawn + count)) {
      // Use one span for each fact, so that a narrow screen wraps only between facts.
      const parts = facts.split(/(?<= · )/).map((fact) => html("span", {}, fact));
      const label = [html("b", {}, title), html("span", {}, result), html("small", {}, ...parts)];
      const choose = () => submit(this.table, "open", open);
      const item = html("li", {}, button(label, choose, { class: "game", title, "aria-current": isOnBoard }));
      if (remove)
        item.append(button(["✕"], remove, { class: "delete", title: "Delete", "aria-label": `Delete ${title}` }));
      list.append(item);
    }
    this.#end.disconnect();
    if (list.lastElementChild) this.#end.observe(list.lastElementChild);
  }

  /** @param {ReadGame} read @returns {Row} */
  #fileRow(read) {
    const { title, ...rest } = describe(summaryOf(read.variant, read.record));
    return {
      ...rest,
      title: `${read.number === null ? `Line ${read.line}:` : `${read.number}.`} ${title}`,
      isOnBoard: this.#opened?.read === read && this.#opened.game === this.table.game,
      open: async () => (this.#opened = { read, game: await openRecord(this.table, read) }).game,
    };
  }

  /** @param {Entry} entry @returns {Row} */
  #ownRow(entry) {
    const { table } = this;
    // Without a date or names, only the time tells two games apart.
    const kept = `kept ${dayOf(entry.changed)} ${new Date(entry.changed).toTimeString().slice(0, 5)}`;
    const { title, facts, result } = describe({ ...entry, date: entry.date || kept });
    const open = async () => {
      const game = await table.library.game(entry.id);
      if (!game) throw new Error("This game is no longer in the browser's storage.");
      return game;
    };
    const remove = () => {
      if (!confirm(`Delete this game for good?\n\n${title}\n${facts}`)) return;
      submit(table, "open", async () => {
        await table.library.delete(entry.id);
        if (table.game.id === entry.id) table.game = this.blankGame();
        await this.#load();
        return null;
      });
    };
    const warning = table.library.isUnstored(entry.id) ? " · not stored" : "";
    return { title, facts: facts + warning, result, isOnBoard: table.game.id === entry.id, open, remove };
  }

  /** Returns the only game in the chosen file or pasted text. If there are several, lists them and returns null. */
  async read() {
    const [chosen, text] = [byId("file").files?.[0], byId("pasted").value.trim()];
    if (!chosen && !text) throw new Error("Choose a file, or paste a record, a FEN or a link.");
    // A browser cannot read a file that changed after it was chosen. Clear the choice, so it can be chosen again.
    byId("file").value = "";
    byId("open-problem").textContent = "";
    const { games, problem } = await readRecords(chosen ?? fileOf(text));
    if (!games.length) throw new Error(problem || "There is no game in it.");
    if (games.length === 1 && !problem) return openRecord(this.table, games[0]);
    this.#file = { games, problem };
    Object.assign(byId("show-file"), { hidden: false, textContent: chosen?.name ?? "Pasted games" });
    await this.show(true);
    dialogOf("open").scrollTop = 0;
    return null;
  }

  async exportAll() {
    try {
      const records = (await this.table.library.games()).map(({ record }) => record);
      await download(records, "my-games");
    } catch (error) {
      complain("open", error);
    }
  }
}

/** @param {Table} table @param {() => Game} blankGame */
export function wireOpen(table, blankGame) {
  const dialog = new OpenDialog(table, blankGame);
  const read = () => dialog.read();
  wire(table, "open", () => dialog.prepare(), read);
  byId("file").addEventListener("change", () => byId("file").value && submit(table, "open", read));
  byId("pasted").addEventListener("input", () => (byId("open-problem").textContent = ""));
  byId("find").addEventListener("input", () => {
    dialog.draw(0);
    byId("games").scrollTop = 0;
  });
  byId("show-mine").addEventListener("click", () => dialog.show(false));
  byId("show-file").addEventListener("click", () => dialog.show(true));
  byId("export").addEventListener("click", () => dialog.exportAll());
  byId("rescue").addEventListener("click", () => ["show-mine", "open"].forEach((id) => byId(id).click()));
}
