// The New game dialog: the players, the level, and the deal or the position to start from.

import { cardChoice } from "./choices.js";
import { dialogOf, engineChoices, option, wire, wireForm } from "./dialogs.js";
import { byId, messageOf, other, percent } from "./dom.js";
import { Editor } from "./editor.js";
import { chooseVariant } from "./engine.js";
import { gameOf, newRecord } from "./game.js";
import { Helper } from "./helper.js";

/** @import {Table} from "./table.js" */

const LEVEL_NAMES = ["beginner", "casual", "club player", "expert", "full strength"];
const ENGINE_IDS = ["first-engine", "second-engine"];
/** Chosen cards count as fair if neither side's chance is above this. */
const FAIR_CHANCE = 0.6;

/** @type {(state: State, engines: Side[], level: number, guests?: Game["guests"]) => Game} */
export function seatedGame(state, engines, level, guests = {}) {
  const name = (/** @type {Side} */ side) =>
    guests[side] ?? (engines.includes(side) ? `kyudo level ${level}` : engines.length ? "You" : state.players[side]);
  const record = newRecord(state, { p1: name("p1"), p2: name("p2") });
  return gameOf(state, record, { engines, level, guests, flipped: engines.join() === "p1" });
}

/**
 * One level up after a win against kyudo, and one down after a loss. After two of the same, it is two levels.
 * @param {Entry[]} entries @param {string} variant
 */
function suggestedLevel(entries, variant) {
  // Reviewing a game changes it, so the order of the list is not the order of play.
  const newestFirst = entries.toSorted((one, other) => (other.created ?? 0) - (one.created ?? 0));
  const [last, before] = newestFirst.flatMap(({ players, result, ...entry }) => {
    const seat = players.indexOf("You");
    const level = players[1 - seat]?.match(/^kyudo level (\d+)$/)?.[1];
    const step = result === "draw" ? 0 : result === ["p1win", "p2win"][seat] ? 1 : -1;
    return level && entry.variant === variant && result !== "none" ? [{ level: Number(level), step }] : [];
  });
  return last && last.level + last.step * (before?.step === last.step ? 2 : 1);
}

/** @param {Awaited<ReturnType<Helper["judge"]>>} judgement */
function whomTheyFavour({ state, chance, isProved }) {
  const [side, lead] = chance >= 0.5 ? [state.turn, chance] : [other(state.turn), 1 - chance];
  if (lead <= FAIR_CHANCE) return "These cards look fair.";
  const name = state.players[side];
  return isProved
    ? `With these cards, ${name} wins by force.`
    : `These cards favour ${name}, whose winning chance is ${percent(Math.min(lead, 0.99))}.`;
}

/** The first choice of engine is for the only one, or for the first of two. @returns {Side[]} */
function engineSides() {
  /** @type {Record<string, Side[]>} */
  const sides = { engine: [other(/** @type {Side} */ (byId("side").value))], friend: [], watch: ["p1", "p2"] };
  return sides[byId("opponent").value];
}

/** A game from `state`, with the dialog's players. @param {State} state */
function gameFrom(state) {
  const seats = engineSides().map((side, index) => [side, byId(ENGINE_IDS[index]).value || undefined]);
  return seatedGame(state, engineSides(), Number(byId("level").value), Object.fromEntries(seats));
}

/** @param {Table} table @param {State[]} starts each variant's start @param {Card[]} deck */
export function wireNewGame(table, starts, deck) {
  const describe = (/** @type {State} */ { variant, files, ranks, pieces, cards }) =>
    cards.length ? "Onitama" : `Amazons ${files}×${ranks}, ${pieces.length / 2} each (${variant})`;
  byId("variant").replaceChildren(...starts.map((start) => option(start.variant, describe(start))));
  const chosenStart = () => starts.find((start) => start.variant === byId("variant").value) ?? starts[0];
  const [{ names }, helper, editor] = [table.guests, new Helper(dialogOf("new")), new Editor(dialogOf("editor"), deck)];
  ENGINE_IDS.forEach((id) => byId(id).replaceChildren(...engineChoices(names)));
  byId("first-engine").value = names[0] ?? "";

  /** @type {ReturnType<typeof cardChoice>[]} */
  let choices = [];
  const chosenDeal = () => [
    `setoption name Cards value ${choices.map((choice) => choice.read()).join(",")}`,
    "position startpos",
  ];
  let judgements = 0;
  const judgeCards = async () => {
    const judgement = ++judgements;
    byId("favoured").textContent = byId("new-problem").textContent = "";
    const judge = async () => helper.judge([chooseVariant(chosenStart().variant), ...chosenDeal()], "movetime 700");
    const text = choices.length ? await judge().then(whomTheyFavour, messageOf) : "";
    if (judgement === judgements) byId("favoured").textContent = text;
  };

  const adapt = () => {
    const { players, cards } = chosenStart();
    const [side, level] = [byId("side").value || "p1", Number(byId("level").value)];
    byId("side").replaceChildren(option("p1", players.p1), option("p2", players.p2));
    byId("side").value = side;
    byId("side-row").hidden = byId("opponent").value !== "engine";
    const engines = engineSides();
    ENGINE_IDS.forEach((id, index) => {
      byId(`${id}-row`).hidden = !names.length || index >= engines.length;
      byId(`${id}-name`).textContent = engines.length > 1 ? players[engines[index]] : "Engine";
    });
    byId("level-row").hidden = engines.every((_, index) => byId(ENGINE_IDS[index]).value);
    byId("level-name").textContent = `${level}: ${LEVEL_NAMES[Math.floor(level / 5)]}`;
    const isDealt = cards.length > 0 && !byId("edit").checked;
    const toChoose = isDealt && byId("deck").value === "choose" ? cards : [];
    [byId("deck-row").hidden, byId("fair-row").hidden] = [!isDealt, !isDealt || toChoose.length > 0];
    if (toChoose.length === choices.length) return;
    choices = toChoose.map((card) => cardChoice(card, players, deck));
    byId("chosen-cards").replaceChildren(...choices.map((choice) => choice.element));
    judgeCards();
  };

  // A suggestion sets the level too, unless the user has moved it since the dialog opened.
  let isLevelChosen = false;
  const suggest = async () => {
    const suggested = suggestedLevel(await table.library.entries(), byId("variant").value);
    const level = Math.max(0, Math.min(table.engine.fullStrength, suggested));
    byId("suggestion").textContent = suggested === undefined ? "" : `Your last games suggest level ${level}.`;
    if (suggested !== undefined && !isLevelChosen) byId("level").value = String(level);
    adapt();
  };
  ["variant", "opponent", "level", "deck", "edit", ...ENGINE_IDS].forEach((id) =>
    byId(id).addEventListener("input", adapt),
  );
  byId("level").addEventListener("input", () => (isLevelChosen = true));
  byId("variant").addEventListener("input", suggest);
  byId("chosen-cards").addEventListener("input", judgeCards);

  const prepare = () => {
    [byId("variant").value, byId("edit").checked, isLevelChosen] = [table.game.variant, false, false];
    adapt();
    suggest();
  };
  wire(table, "new", prepare, async () => {
    const start = chosenStart();
    if (byId("edit").checked) {
      await editor.prepare(start, table.state.variant === start.variant ? table.state : start);
      dialogOf("new").close();
      dialogOf("editor").showModal();
      return null;
    }
    const deal = choices.length ? chosenDeal() : [`deal ${byId("deck").value}${byId("fair").checked ? " fair" : ""}`];
    const commands = [chooseVariant(start.variant), "ucinewgame", ...(start.cards.length ? deal : [])];
    const game = gameFrom(await table.engine.ask(...commands, "query state"));
    // Choosing cards or placing pieces takes effort, so store such a game even before its first move.
    return choices.length ? table.library.add(game) : game;
  });
  wireForm(table, "editor", async () => table.library.add(gameFrom(await editor.read())));
}
