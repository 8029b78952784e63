// The Rules dialog, saving games as PGN, and helpers for all dialogs.

import { byId, html, messageOf } from "./dom.js";
import { Disconnected } from "./engine.js";
import { writePgn } from "./records.js";

/** @import {Table} from "./table.js" */

export const dialogOf = (/** @type {string} */ name) =>
  /** @type {HTMLDialogElement} */ (document.getElementById(`${name}-dialog`));
export const option = (/** @type {string} */ value, /** @type {string} */ label) => html("option", { value }, label);

/** The empty value stands for the board's own engine. @param {string[]} guests */
export const engineChoices = (guests) => [option("", "kyudo (built in)"), ...guests.map((name) => option(name, name))];

/** Shows an error in a dialog. @param {string} name @param {unknown} error */
export function complain(name, error) {
  byId(`${name}-problem`).textContent = messageOf(error);
  byId(`${name}-problem`).scrollIntoView({ block: "nearest" });
}

/**
 * Starts the game that `make` returns, if any. `make` uses the table's engine, so it runs as a table update.
 * @param {Table} table @param {string} name @param {() => Promise<Game | null>} make
 */
export function submit(table, name, make) {
  if (!table.engine.isConnected) return complain(name, new Disconnected());
  table.update(async () => {
    try {
      const game = await make();
      if (!game) return;
      game.guests = { ...game.guests, analysis: table.game.guests?.analysis };
      table.game = game;
      table.whenShown(() => dialogOf(name).close());
    } catch (error) {
      complain(name, error);
    }
  });
}

/** @param {Table} table @param {string} name @param {() => void} prepare @param {() => Promise<Game | null>} make */
export function wire(table, name, prepare, make) {
  byId(name).addEventListener("click", () => {
    byId(`${name}-problem`).textContent = "";
    prepare();
    dialogOf(name).showModal();
  });
  wireForm(table, name, make);
}

/**
 * Wires a dialog's Cancel and its submit button.
 * @param {Table} table @param {string} name @param {() => Promise<Game | null>} make
 */
export function wireForm(table, name, make) {
  dialogOf(name)
    .querySelector("[data-close]")
    ?.addEventListener("click", () => dialogOf(name).close());
  byId(`${name}-form`).addEventListener("submit", (event) => {
    event.preventDefault();
    submit(table, name, make);
  });
}

/** The dialog opens with the current game's rules expanded. @param {Table} table */
export function wireRules(table) {
  byId("rules").addEventListener("click", () => {
    const hasCards = table.state.cards.length > 0;
    byId("amazons-rules").toggleAttribute("open", !hasCards);
    byId("onitama-rules").toggleAttribute("open", hasCards);
    dialogOf("rules").showModal();
    dialogOf("rules").scrollTop = 0;
  });
}

/** Downloads the records as one PGN file. @param {GameRecord[]} records @param {string} name */
export async function download(records, name) {
  const address = URL.createObjectURL(new Blob([await writePgn(records)], { type: "application/x-chess-pgn" }));
  html("a", { href: address, download: `${name}.pgn` }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
