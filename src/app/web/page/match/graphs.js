// The graphs of a live match: the scores through a game, and the LLR through an SPRT.

import { colourOf, other, redraw, svg } from "../dom.js";

const [WIDTH, MARGIN] = [360, 4];
const [SCORES_HEIGHT, LLR_HEIGHT] = [56, 110];
/** Scores are squashed, so that small ones show and a mate still fits. This one is drawn halfway to the edge. */
const HALF_CENTIPAWNS = 300;
/** The graph of a game starts this wide, so that it does not jump at each of the first moves. */
const LEAST_PLIES = 40;

/** @type {(y: number, name: string) => SVGElement} */
const level = (y, name) => svg("line", { class: name, x1: 0, x2: WIDTH, y1: y, y2: y });

/**
 * One curve for each engine, with the first player's advantage upwards. Each score is from its mover's point of view.
 * @type {(graph: SVGElement, state: State, scores: (number | null)[], firstMover: Side) => void}
 */
export function drawScores(graph, state, scores, firstMover) {
  const [middle, plies] = [SCORES_HEIGHT / 2, Math.max(LEAST_PLIES, scores.length - 1)];
  const curves = [firstMover, other(firstMover)].map((side, parity) => {
    const points = scores.flatMap((score, ply) => {
      if (score === null || ply % 2 !== parity) return [];
      const lead = ((side === "p1" ? 1 : -1) * score) / (Math.abs(score) + HALF_CENTIPAWNS);
      return `${((WIDTH * ply) / plies).toFixed(1)},${(middle - (middle - MARGIN) * lead).toFixed(1)}`;
    });
    return svg("polyline", { points: points.join(" "), "data-player": colourOf(state, side) });
  });
  graph.setAttribute("viewBox", `0 0 ${WIDTH} ${SCORES_HEIGHT}`);
  redraw(graph, [level(middle, "zero"), ...curves]);
}

/** @type {(graph: Element, points: [number, number][], bounds: [number, number]) => void} */
export function drawLlr(graph, points, [lower, upper]) {
  const [values, first, last] = [points.map(([, llr]) => llr), points[0][0], points[points.length - 1][0]];
  const [low, high] = [Math.min(lower, ...values), Math.max(upper, ...values)];
  const y = (/** @type {number} */ llr) => MARGIN + ((LLR_HEIGHT - 2 * MARGIN) * (high - llr)) / (high - low);
  const curve = points.map(([games, llr]) => `${(WIDTH * (games - first)) / Math.max(1, last - first)},${y(llr)}`);
  graph.setAttribute("viewBox", `0 0 ${WIDTH} ${LLR_HEIGHT}`);
  redraw(graph, [
    level(y(0), "zero"),
    level(y(upper), "bound"),
    level(y(lower), "bound"),
    svg("text", { x: 2, y: y(upper) + 12 }, `H1 at ${upper.toFixed(2)}`),
    svg("text", { x: 2, y: y(lower) - 4 }, `H0 at ${lower.toFixed(2)}`),
    svg("text", { x: WIDTH - 2, y: y(lower) - 4, "text-anchor": "end" }, `games ${first} to ${last}`),
    svg("polyline", { points: curve.join(" ") }),
  ]);
}
