// Judges the moves of a game by how much of the mover's chance they gave away, and draws the graph.

import { byId, colourOf, svg } from "./dom.js";

const [MISTAKE, BLUNDER] = [0.15, 0.3];
const [WIDTH, HEIGHT, MARGIN] = [360, 90, 5];

/**
 * What was wrong with the move that makes `ply` plies.
 * @type {(line: Line, ply: number) => {kind: string, mark: string, better: Move} | null}
 */
export function faultAt(line, ply) {
  const [before, after] = [line.evaluations[ply - 1], line.evaluations[ply]];
  if (!before?.best || !after || before.best.move === line.moves[ply - 1]) return null;
  const loss = (before.chance - after.chance) * (before.turn === "p1" ? 1 : -1);
  if (loss < MISTAKE) return null;
  return loss < BLUNDER
    ? { kind: "mistake", mark: "?", better: before.best }
    : { kind: "blunder", mark: "??", better: before.best };
}

/** @type {(state: State, game: Game) => void} */
export function drawReview(state, { line, cursor, reviewing }) {
  byId("verdicts").hidden = !reviewing;
  const positions = line.moves.length + 1;
  const x = (/** @type {number} */ ply) => (WIDTH * ply) / Math.max(1, positions - 1);
  const y = (/** @type {number} */ chance) => MARGIN + (HEIGHT - 2 * MARGIN) * (1 - chance);
  const curve = line.evaluations.map(({ chance }, ply) => `${x(ply)},${y(chance)}`);
  const faults = line.evaluations.flatMap(({ chance }, ply) => {
    const fault = faultAt(line, ply);
    return fault ? svg("circle", { class: fault.kind, cx: x(ply), cy: y(chance), r: 4 }) : [];
  });
  const area = [`0,${HEIGHT}`, ...curve, `${x(curve.length - 1)},${HEIGHT}`].join(" ");
  byId("graph").dataset.player = colourOf(state, "p2") ?? "";
  byId("graph").replaceChildren(
    svg("polygon", { points: area, "data-player": colourOf(state, "p1") }),
    svg("line", { x1: 0, x2: WIDTH, y1: HEIGHT / 2, y2: HEIGHT / 2 }),
    svg("line", { class: "cursor", x1: x(cursor), x2: x(cursor), y1: 0, y2: HEIGHT }),
    ...faults,
  );
  const found = `${faults.length} mistake${faults.length === 1 ? "" : "s"}`;
  byId("review-progress").textContent = curve.length < positions ? `${curve.length} of ${positions} positions` : found;
  const fault = faultAt(line, cursor);
  byId("verdict").textContent = fault
    ? `${line.moves[cursor - 1]} was a ${fault.kind}. Better was ${fault.better.move}.`
    : "";
}
