// Draws a review: the graph of winning chances, each side's accuracy, and the verdict on the current move.

import { button, byId, colourOf, html, percent, redraw, svg } from "./dom.js";
import { firstPlace, isMarked, markOf, moveNumber, refutedMove, sharedPlies } from "./game.js";
import { puzzlesOf } from "./practice.js";

/** @import {Table} from "./table.js" */

const [WIDTH, HEIGHT, MARGIN] = [360, 80, 5];
const PLURALS = { inaccuracy: "inaccuracies", mistake: "mistakes", blunder: "blunders", slip: "slips" };

/** The review's evaluation of the current position, if any. @type {(game: Game) => Outlook | undefined} */
export function outlookAt(game) {
  if (!game.reviewing || !game.review || game.cursor > sharedPlies(game)) return undefined;
  return game.cursor ? game.review.moves[game.cursor - 1] : game.review.start;
}

/** A saved review has no better move if somebody has deleted its variation. @param {JudgedMove} judged */
export const betterWas = ({ better }) => (better ? ` Better was ${better.line[0]}.` : "");

/** @param {Table} table */
export function drawReview(table) {
  const { state, game } = table;
  const [{ review }, isRunning] = [game, table.reviewProgress !== null];
  byId("verdicts").hidden = !game.reviewing;
  byId("review-progress").textContent = isRunning ? `${percent(table.reviewProgress ?? 0)} done` : "";
  byId("review-again").hidden = isRunning || !review;
  byId("review-again").textContent = review?.deeper ? "Replace it with a quick review" : "Review again";
  byId("review-note").textContent = review ? note(game, review) : "";
  byId("graph").dataset.player = colourOf(state, "p2") ?? "";
  redraw(byId("graph"), review ? graph(state, review, Math.min(game.cursor, sharedPlies(game))) : []);
  redraw(byId("summary"), review ? summary(table, review) : []);
  byId("verdict").textContent = review ? verdict(table, review) : "";
  byId("why").disabled = !table.faultAhead?.refutation?.length;
  byId("learn").disabled = !puzzlesOf(game).length;
  byId("learn").title = byId("learn").disabled ? "There is no mistake or blunder of yours to practise" : "";
}

/** @type {(game: Game, review: Review) => string} */
function note({ record }, { deeper, moves }) {
  const later = record.main.plies.length - moves.length;
  const gap = later > 0 && `The last ${later === 1 ? "move is" : `${later} moves are`} not reviewed yet.`;
  return [deeper && "This is a deeper analysis, saved with the game.", gap].filter(Boolean).join(" ");
}

/** @type {(state: State, review: Review, cursor: number) => Node[]} */
function graph(state, { start, moves }, cursor) {
  const x = (/** @type {number} */ ply) => (WIDTH * ply) / Math.max(1, moves.length);
  const y = (/** @type {number} */ chance) => MARGIN + (HEIGHT - 2 * MARGIN) * (1 - chance);
  const curve = [start, ...moves].map(({ chance }, ply) => `${x(ply)},${y(chance)}`);
  const faults = moves.flatMap(({ chance, fault }, index) =>
    fault ? svg("circle", { class: fault, cx: x(index + 1), cy: y(chance), r: 4 }) : [],
  );
  return [
    svg("polygon", {
      points: `0,${HEIGHT} ${curve.join(" ")} ${WIDTH},${HEIGHT}`,
      "data-player": colourOf(state, "p1"),
    }),
    svg("line", { x1: 0, x2: WIDTH, y1: HEIGHT / 2, y2: HEIGHT / 2 }),
    svg("line", { class: "cursor", x1: x(cursor), x2: x(cursor), y1: 0, y2: HEIGHT }),
    ...faults,
  ];
}

/** Clicking a count of faults jumps to the next one. @type {(table: Table, review: Review) => Node[]} */
function summary(table, review) {
  const row = (/** @type {Side} */ side) => {
    const counts = Object.entries(PLURALS).flatMap(([fault, plural]) => {
      const plies = review.moves.flatMap((move, index) =>
        move.side === side && markOf(move) === fault ? index + 1 : [],
      );
      const next = () => table.select([], plies.find((ply) => ply > table.game.cursor + 1) ?? plies[0]);
      const label = `${plies.length} ${plies.length === 1 ? fault : plural}`;
      return plies.length ? button([label], next, { class: `link ${fault}`, "data-key": plies.join() }) : [];
    });
    const accuracy = review.accuracy[side] === null ? "" : ` ${review.accuracy[side]}% accurate`;
    return html("li", {}, html("span", {}, html("b", {}, table.state.players[side]), accuracy), ...counts);
  };
  const ply = review.turning_point;
  const text = ply && `${moveNumber(firstPlace(table.game) + ply - 1)} ${review.moves[ply - 1].move}`;
  const turn = ply && button([`Turning point: ${text}`], () => table.select([], ply), { class: "link" });
  return [row("p1"), row("p2"), ...(turn ? [html("li", {}, turn)] : [])];
}

/** @param {JudgedMove} judged */
function described({ move, fault, loss, reason }) {
  const name = fault
    ? `${fault === "inaccuracy" ? "an" : "a"} ${fault} that cost ${percent(Math.max(loss, 0.01))}`
    : "a slip";
  return `${move} was ${name}.${reason ? ` It ${reason}.` : ""}`;
}

/** @type {(table: Table, review: Review) => string} */
function verdict({ state, game, faultAhead }, review) {
  const refuted = refutedMove(game);
  if (refuted) return described(refuted);
  if (faultAhead) return `Here ${described(faultAhead)}${betterWas(faultAhead)}`;
  const [outlook, last] = [outlookAt(game), review.moves[game.cursor - 1]];
  const winner = outlook?.plies !== 0 && { p1win: state.players.p1, p2win: state.players.p2 }[String(outlook?.proved)];
  const margin = typeof outlook?.margin === "number" ? `, with ${outlook.margin} to spare` : "";
  const length = outlook?.plies ? `in ${Math.ceil(outlook.plies / 2)} at most` : "with best play";
  const proof = winner ? `${winner} wins ${length}${margin}.` : "";
  if (outlook && isMarked(last)) return `${described(last)} ${proof}`;
  return proof || (review.moves.some(isMarked) ? "Choose a marked move below, to see why it was wrong." : "");
}
