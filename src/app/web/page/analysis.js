// Shows a search: the evaluation bar and the best lines. Scores are shown for the first side.

import { byId, colourOf, html } from "./dom.js";

/** The engine's scale: this many centipawns multiply the odds of winning by e. */
const CENTIPAWNS_PER_LOGIT = 200;

/** The first side's chance of winning. @type {(info: Info, turn: Side) => number} */
export function chanceOf(info, turn) {
  const mover = info.mate ? Number(info.score > 0) : 1 / (1 + Math.exp(-info.score / CENTIPAWNS_PER_LOGIT));
  return turn === "p1" ? mover : 1 - mover;
}

/** @type {Record<Result, number | undefined>} */
export const FINAL_CHANCE = { p1win: 1, p2win: 0, draw: 0.5, none: undefined };

/** @type {(info: Info, turn: Side) => string} */
function scoreText(info, turn) {
  const score = turn === "p1" ? info.score : -info.score;
  return (score < 0 ? "−" : "+") + (info.mate ? `M${Math.abs(score)}` : (Math.abs(score) / 100).toFixed(2));
}

/** @type {(state: State, game: Game, lines: Info[]) => void} */
export function drawAnalysis(state, game, lines) {
  const [best] = lines;
  byId("analysis").hidden = !game.analysing;
  byId("effort").textContent = best ? `depth ${best.depth}, ${(best.nodes / 1e6).toFixed(1)} M nodes` : "";
  const row = (/** @type {Info} */ info) =>
    html("li", {}, html("b", {}, scoreText(info, state.turn)), info.pv.join(" "));
  byId("lines").replaceChildren(...lines.map(row));

  const bar = byId("bar");
  const share = /** @type {HTMLElement} */ (bar.firstElementChild);
  bar.classList.toggle("idle", !game.analysing && !game.reviewing);
  bar.classList.toggle("flipped", game.flipped);
  [share.dataset.player, bar.dataset.player] = [colourOf(state, "p1") ?? "", colourOf(state, "p2") ?? ""];
  const chance = best
    ? chanceOf(best, state.turn)
    : (FINAL_CHANCE[state.result] ?? game.line.evaluations[game.cursor]?.chance);
  if (chance !== undefined) {
    share.style.height = `${100 * chance}%`;
    bar.setAttribute("aria-valuenow", (100 * chance).toFixed(0));
  }
}
