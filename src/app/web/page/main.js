// The entry point: connects to the engine, restores the last game, and wires the controls.

import { download, wireRules } from "./dialogs.js";
import { byId } from "./dom.js";
import { Disconnected, Engine, chooseVariant } from "./engine.js";
import { positionCommand, returnToGame } from "./game.js";
import { Guests } from "./guests.js";
import { TROUBLE, guestNames } from "./host.js";
import { moveFocus } from "./moves.js";
import { openLink, wireOpen } from "./open.js";
import { wireGuests } from "./options.js";
import { wirePractice } from "./practice.js";
import { seatedGame, wireNewGame } from "./setup.js";
import { Library } from "./storage.js";
import { Table } from "./table.js";
import { upgradeGames } from "./upgrade.js";
import * as view from "./view.js";

/** @type {Record<string, string>} */
const SHORTCUTS = {
  n: "new",
  o: "open",
  s: "save",
  u: "undo",
  h: "hint",
  f: "flip",
  p: "pause",
  a: "analyse",
  r: "review",
  t: "overlay",
  "?": "rules",
  home: "first",
  arrowleft: "previous",
  arrowright: "next",
  end: "last",
};

const engine = new Engine(view.logTraffic);
const library = new Library();
/** @type {Table | undefined} */
let table;

/** @param {Table} table */
function wireControls(table) {
  const toggle = (/** @type {"flipped" | "paused" | "analysing" | "showsTerritory"} */ flag) => () =>
    table.update((game) => (game[flag] = !game[flag]));
  const actions = {
    save: () => table.update(({ record, variant }) => download([record], variant)),
    undo: () => table.whenShown(() => table.undo()),
    resign: () => table.whenShown(() => table.resign()),
    hint: () => table.update(undefined, true),
    flip: toggle("flipped"),
    pause: toggle("paused"),
    analyse: toggle("analysing"),
    overlay: toggle("showsTerritory"),
    review: () => table.toggleReview(),
    "review-again": () => table.reviewAgain(),
    why: () => table.showRefutation(),
    first: () => table.goTo(0),
    previous: () => table.goTo(table.game.cursor - 1),
    next: () => table.goTo(table.game.cursor + 1),
    last: () => table.goTo(Infinity),
    return: () => table.update(returnToGame),
  };
  Object.entries(actions).forEach(([id, action]) => byId(id).addEventListener("click", action));
  byId("graph").addEventListener("click", (event) => {
    const { left, width } = byId("graph").getBoundingClientRect();
    table.select([], Math.round(((event.clientX - left) / width) * (table.game.review?.moves.length ?? 0)));
  });
  // On a phone, the review is below the board.
  for (const id of ["why", "graph", "summary"]) {
    byId(id).addEventListener("click", () => byId("table").scrollIntoView({ block: "nearest" }));
  }
  byId("link").addEventListener("click", async (event) => {
    event.preventDefault();
    const address = new URL(byId("link").getAttribute("href") ?? "", location.href).href;
    try {
      await navigator.clipboard.writeText(address);
      byId("notice").textContent = "The link is copied.";
    } catch {
      // A page on plain HTTP has no clipboard, so select the address for the user to copy.
      byId("notice").textContent = address;
      byId("notice").scrollIntoView({ block: "nearest" });
      getSelection()?.selectAllChildren(byId("notice"));
    }
  });
  byId("moves").addEventListener("keydown", moveFocus);
  addEventListener("hashchange", () => openLink(table));
  addEventListener("focus", () => table.catchUp());
  // If games would be lost, make the browser ask before it closes the tab.
  addEventListener("beforeunload", (event) => library.hasUnstored && event.preventDefault());
  byId("typing").addEventListener("submit", (event) => {
    event.preventDefault();
    const text = byId("typed").value.slice(0, 100);
    // Clear the field at once, so the user can type the next move. A refused move is put back for correction.
    byId("typed").value = "";
    table.whenShown(() => table.playTyped(text, () => (byId("typed").value ||= text)));
  });
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.closest("input, select, #traffic");
    if (isTyping || document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = SHORTCUTS[event.key.toLowerCase()];
    if (event.key === "Escape" || event.key === "Backspace") table.pick((picker) => picker.back());
    else if (control && !byId(control).hidden) byId(control).click();
    else return;
    event.preventDefault();
  });
}

/** Asks the engine for its variants and cards, and creates the `Table`. */
async function setUp() {
  const handshake = await engine.run("uci");
  const option = (/** @type {string} */ name) => handshake.find((line) => line.includes(name)) ?? "";
  const [first, ...variants] = option("UCI_Variant")
    .split(/ default | var /)
    .slice(1);
  engine.fullStrength = Number(option("Skill Level").split(" max ")[1]);
  engine.usualRepetitions = parseInt(option("Repetitions").split(" default ")[1]);
  byId("level").setAttribute("max", String(engine.fullStrength));
  /** @type {(variant: string, ...commands: string[]) => Promise<State>} */
  const stateOf = (variant, ...commands) => engine.ask(chooseVariant(variant), ...commands, "query state");
  const [names, starts, ...decks] = await Promise.all([
    guestNames(),
    Promise.all(variants.map((variant) => stateOf(variant))),
    engine.ask("query cards"),
    engine.ask("query cards promo"),
  ]);
  /** @type {Card[]} */
  const deck = decks.flat().sort((a, b) => a.name.localeCompare(b.name));

  const fresh = starts[variants.indexOf(first)];
  const blankGame = () => seatedGame(fresh, ["p2"], 5);
  let [game, state] = [blankGame(), fresh];
  try {
    const kept = (await upgradeGames(library, engine)) ?? (await library.current());
    if (kept) [game, state] = [kept, await stateOf(kept.variant, positionCommand({ ...kept, cursor: 0 }))];
  } catch (error) {
    if (error instanceof Disconnected) throw error;
    console.warn("the kept game cannot be restored", error);
  }
  const guests = new Guests(names, (each) => engine.repetitionsOf(each));
  const table = new Table(engine, guests, library, game, state, view);
  view.setUpBoard(table);
  wireGuests(table);
  wireControls(table);
  wireNewGame(table, starts, deck);
  wireOpen(table, blankGame);
  wirePractice(table);
  wireRules(table);
  return table;
}

async function connect() {
  byId("reconnect").disabled = true;
  try {
    await engine.connect(() => {
      byId("offline").hidden = false;
      if (table) view.all(table);
    });
    // A restarted server may have other engines.
    if (table && JSON.stringify(await guestNames()) !== JSON.stringify(table.guests.names)) return location.reload();
    table ??= await setUp();
    table.failure = null;
    openLink(table);
    byId("offline").hidden = true;
  } catch (error) {
    if (!(error instanceof Disconnected)) throw error;
  } finally {
    byId("reconnect").disabled = false;
  }
}

byId("protocol").addEventListener("toggle", () => (byId("traffic").scrollTop = byId("traffic").scrollHeight));
byId("trouble").textContent = TROUBLE;
byId("reconnect").addEventListener("click", connect);
connect();
