// The New game and Rules dialogs, saving games as PGN, and helpers for all dialogs.

import { cardChoice } from "./choices.js";
import { byId, html, messageOf, other } from "./dom.js";
import { chooseVariant } from "./engine.js";
import { gameOf, newRecord } from "./game.js";
import { writePgn } from "./records.js";

/** @import {Table} from "./table.js" */

const LEVEL_NAMES = ["beginner", "casual", "club player", "expert", "full strength"];

export const dialogOf = (/** @type {string} */ name) =>
  /** @type {HTMLDialogElement} */ (document.getElementById(`${name}-dialog`));
const option = (/** @type {string | number} */ value, /** @type {string} */ label) => html("option", { value }, label);

/** The empty value stands for the board's own engine. @param {string[]} guests */
export const engineChoices = (guests) => [option("", "kyudo (built in)"), ...guests.map((name) => option(name, name))];

/** @type {(state: State, engines: Side[], level: number, guests?: Game["guests"]) => Game} */
export function seatedGame(state, engines, level, guests = {}) {
  const name = (/** @type {Side} */ side) =>
    guests[side] ?? (engines.includes(side) ? `kyudo level ${level}` : engines.length ? "You" : state.players[side]);
  const record = newRecord(state, { p1: name("p1"), p2: name("p2") });
  return gameOf(state, record, { engines, level, guests, flipped: engines.join() === "p1" });
}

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
  dialogOf(name)
    .querySelector("[data-close]")
    ?.addEventListener("click", () => dialogOf(name).close());
  byId(`${name}-form`).addEventListener("submit", (event) => {
    event.preventDefault();
    submit(table, name, make);
  });
}

/** @param {Table} table @param {State[]} starts each variant's start @param {Card[]} deck */
export function wireNewGame(table, starts, deck) {
  const describe = (/** @type {State} */ { variant, files, ranks, pieces, cards }) =>
    cards.length ? "Onitama" : `Amazons ${files}×${ranks}, ${pieces.length / 2} each (${variant})`;
  byId("variant").replaceChildren(...starts.map((start) => option(start.variant, describe(start))));
  const chosenStart = () => starts.find((start) => start.variant === byId("variant").value) ?? starts[0];

  // The first choice is for the only engine, or for the first of two.
  const [{ names }, engineIds] = [table.guests, ["first-engine", "second-engine"]];
  engineIds.forEach((id) => byId(id).replaceChildren(...engineChoices(names)));
  byId("first-engine").value = names[0] ?? "";
  /** @returns {Side[]} */
  const engineSides = () => {
    /** @type {Record<string, Side[]>} */
    const sides = { engine: [other(/** @type {Side} */ (byId("side").value))], friend: [], watch: ["p1", "p2"] };
    return sides[byId("opponent").value];
  };

  /** @type {ReturnType<typeof cardChoice>[]} */
  let choices = [];
  const adapt = () => {
    const { players, cards } = chosenStart();
    const [side, level] = [byId("side").value || "p1", Number(byId("level").value)];
    byId("side").replaceChildren(option("p1", players.p1), option("p2", players.p2));
    byId("side").value = side;
    byId("side-row").hidden = byId("opponent").value !== "engine";
    const engines = engineSides();
    engineIds.forEach((id, index) => {
      byId(`${id}-row`).hidden = !names.length || index >= engines.length;
      byId(`${id}-name`).textContent = engines.length > 1 ? players[engines[index]] : "Engine";
    });
    byId("level-row").hidden = engines.every((_, index) => byId(engineIds[index]).value);
    byId("level-name").textContent = `${level}: ${LEVEL_NAMES[Math.floor(level / 5)]}`;
    byId("deck-row").hidden = !cards.length;
    const toChoose = byId("deck").value === "choose" ? cards : [];
    if (toChoose.length === choices.length) return;
    choices = toChoose.map((card) => cardChoice(card, players, deck));
    byId("chosen-cards").replaceChildren(...choices.map((choice) => choice.element));
  };
  ["variant", "opponent", "level", "deck", ...engineIds].forEach((id) => byId(id).addEventListener("input", adapt));

  const prepare = () => {
    byId("variant").value = table.game.variant;
    adapt();
  };
  wire(table, "new", prepare, async () => {
    const { variant, cards } = chosenStart();
    const chosen = choices.map((choice) => choice.read());
    const deal = chosen.length
      ? [`setoption name Cards value ${chosen.join(",")}`, "position startpos"]
      : [`deal ${byId("deck").value}`];
    const state = await table.engine.ask(
      chooseVariant(variant),
      "ucinewgame",
      ...(cards.length ? deal : []),
      "query state",
    );
    const seats = engineSides().map((side, index) => [side, byId(engineIds[index]).value || undefined]);
    const game = seatedGame(state, engineSides(), Number(byId("level").value), Object.fromEntries(seats));
    // Choosing cards takes effort, so store such a game even before its first move.
    return chosen.length ? table.library.add(game) : game;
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
