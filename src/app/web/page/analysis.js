// Shows a search: the evaluation bar and the best lines. Scores are from p1's point of view.

import { byId, colourOf, html, percent, scoreText } from "./dom.js";
import { refutedMove } from "./game.js";
import { outlookAt } from "./review.js";

/** @type {Record<Result, number | undefined>} */
const FINAL_CHANCE = { p1win: 1, p2win: 0, draw: 0.5, none: undefined };

/** The winning move is shown only on request, as a hint is. @type {(state: State, game: Game) => void} */
function drawSolution({ solution, players }, { analysing, reviewing }) {
  byId("solution").hidden = !solution;
  if (!solution) return;
  const move = solution.move && (analysing || reviewing) ? `, starting with ${solution.move}` : "";
  const winner = solution.result === "p1win" ? players.p1 : players.p2;
  byId("solution").textContent = `This deal is solved: ${winner} wins with best play${move}.`;
}

/** @type {(state: State, game: Game, lines: Info[]) => void} */
export function drawAnalysis(state, game, lines) {
  const [best] = lines;
  byId("analysis").hidden = !game.analysing;
  byId("effort").textContent = best?.depth ? `depth ${best.depth}, ${(best.nodes / 1e6).toFixed(1)} M nodes` : "";
  const row = (/** @type {Info} */ { score, mate, pv }) =>
    html("li", {}, html("b", {}, score === undefined ? "" : scoreText(score, mate, state.turn)), pv.join(" "));
  byId("lines").replaceChildren(...lines.flatMap(row));

  drawSolution(state, game);

  const bar = byId("bar");
  const share = /** @type {HTMLElement} */ (bar.firstElementChild);
  const searched = state.turn === "p1" || best?.chance === undefined ? best?.chance : 1 - best.chance;
  const [solved, reviewed] = [FINAL_CHANCE[state.solution?.result ?? "none"], outlookAt(game) ?? refutedMove(game)];
  const chance = solved ?? searched ?? FINAL_CHANCE[state.result] ?? reviewed?.chance;
  // Another engine may report no chances, and its scores have no known scale.
  const isShown = (game.analysing && !(best && best.chance === undefined)) || (game.reviewing && chance !== undefined);
  bar.classList.toggle("idle", !isShown);
  bar.classList.toggle("flipped", game.flipped);
  [share.dataset.player, bar.dataset.player] = [colourOf(state, "p1") ?? "", colourOf(state, "p2") ?? ""];
  if (chance !== undefined) {
    share.style.height = `${100 * chance}%`;
    bar.setAttribute("aria-valuenow", (100 * chance).toFixed(0));
  }
  // Show 0% or 100% only for a proof or a finished game, never because of rounding.
  const first =
    chance === undefined || chance % 1 === 0 ? chance : Math.min(99, Math.max(1, Math.round(100 * chance))) / 100;
  for (const [seat, isFirst] of /** @type {const} */ ([
    ["near", !game.flipped],
    ["far", game.flipped],
  ])) {
    byId(`${seat}-chance`).textContent = isShown && first !== undefined ? percent(isFirst ? first : 1 - first) : "";
  }
}
