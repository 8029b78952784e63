// The results of a live match: the standings, the crosstable, the SPRT and the list of finished games.

import { RESULTS, byId, html, redraw } from "../dom.js";
import { drawLlr } from "./graphs.js";

/** As many as the server keeps. */
const LISTED_GAMES = 500;

/** @type {(tag: "th" | "td", cells: (string | number)[]) => HTMLElement} */
const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, String(cell))));
const signed = (/** @type {number} */ elo) => `${Math.round(elo) < 0 ? "−" : "+"}${Math.abs(Math.round(elo))}`;

/** @param {ResultNews} news */
export function drawResults({ summary, size, llr, finished, is_over }) {
  const { games, engines, pairings, sprt, repeated } = summary;
  // An SPRT usually has no fixed length.
  const count = sprt || is_over ? `${games} games` : `${games} of ${size} games`;
  byId("progress").textContent = is_over ? `Ended after ${count}` : count;
  drawStandings(engines);
  byId("standings-note").textContent = [
    engines.length === 2 && pairings.length === 1 && differenceText(pairings[0]),
    repeated && `${repeated} games repeat earlier ones, and do not count in the ratings.`,
  ]
    .filter(Boolean)
    .join(" ");
  drawCrosstable(engines, pairings);
  byId("sprt").hidden = !sprt;
  if (sprt) {
    const verdict = sprt.accepted ? `, ${sprt.accepted} accepted` : "";
    byId("sprt-state").textContent = `[${sprt.elo0}, ${sprt.elo1}]: LLR ${sprt.llr.toFixed(2)}${verdict}`;
    drawLlr(byId("llr"), llr, sprt.bounds);
  }
  listFinished(finished);
}

/** An infinite Elo arrives as null. @param {Pairing} pairing */
function differenceText({ first, second, score, elo, elo_interval }) {
  if (!elo_interval) return "";
  const text = (/** @type {number | null} */ value, /** @type {boolean} */ isHigh) =>
    value === null ? `${isHigh ? "+" : "−"}∞` : signed(value);
  const range = `${text(elo_interval[0], false)} to ${text(elo_interval[1], true)}`;
  return `${first} against ${second}: ${text(elo, score > 0.5)} Elo (${range}). Ratings are measured from the mean.`;
}

/** @param {Standing[]} engines */
function drawStandings(engines) {
  const rows = engines.map(({ name, wins, draws, losses, score, rating, rating_interval }, place) => {
    const results = [`+${wins} =${draws} −${losses}`, wins + draws + losses ? `${(100 * score).toFixed(1)}%` : ""];
    const interval = rating_interval?.map(signed).join(" to ") ?? "";
    return row("td", [place + 1, name, ...results, rating === null ? "" : signed(rating), interval]);
  });
  redraw(byId("standings"), [row("th", ["", "Engine", "Games", "Score", "Rating", "95%"]), ...rows]);
}

/** Each row's points and games against each column. @param {Standing[]} engines @param {Pairing[]} pairings */
function drawCrosstable(engines, pairings) {
  /** @type {Map<string, Map<string, string>>} */
  const cells = new Map(engines.map(({ name }) => [name, new Map()]));
  for (const { first, second, wins, draws, losses } of pairings) {
    cells.get(first)?.set(second, `${wins + draws / 2}/${wins + draws + losses}`);
    cells.get(second)?.set(first, `${losses + draws / 2}/${wins + draws + losses}`);
  }
  const rows = engines.map(({ name }, place) =>
    row("td", [place + 1, name, ...engines.map((opponent) => cells.get(name)?.get(opponent.name) ?? "–")]),
  );
  redraw(byId("crosstable"), [row("th", ["", "Engine", ...engines.map((_, place) => place + 1)]), ...rows]);
}

/** The games that have ended while the pointer was on the list. @type {FinishedGame[]} */
let held = [];

/** The list stands still under the pointer, so that a click hits the right game. @param {FinishedGame[]} games */
function listFinished(games) {
  const list = byId("finished");
  held = [...held, ...games].slice(-LISTED_GAMES);
  if (list.matches(":hover") && matchMedia("(hover: hover)").matches) return;
  for (const { id, number, names, result, reason } of held.splice(0)) {
    const label = [html("span", {}, `${number}. ${names.join(" – ")}`), html("b", {}, RESULTS[result])];
    const link = html("a", { href: `/index.html#game=${id}`, target: "_blank" }, ...label, html("small", {}, reason));
    list.prepend(html("li", {}, link));
  }
  while (list.childElementCount > LISTED_GAMES) list.lastElementChild?.remove();
}
byId("finished").addEventListener("pointerleave", () => requestAnimationFrame(() => listFinished([])));
