// Draws the whole page from the state of the `Table`.

import { drawAnalysis } from "./analysis.js";
import { Board } from "./board.js";
import { button, byId, colourOf, html, other, redraw } from "./dom.js";
import { positionCommand, refutedMove, tagOf } from "./game.js";
import { drawMoves } from "./moves.js";
import { drawGuests } from "./options.js";
import { betterWas, drawReview } from "./review.js";
import { drawTerritory } from "./territory.js";

/** @import {Table} from "./table.js" */

const [TRAFFIC_LINES, TRAFFIC_COLUMNS] = [300, 300];
const STORAGE_TROUBLE = {
  full: "This browser's storage is full. New moves are lost when this tab closes: export your games, or delete some.",
  refused: "This browser refuses to store games. They are lost when this tab closes: export them before you leave.",
};
const NEED_ENGINE = "#controls button, #verdicts button, #typed, #save, #resign";
const COPIED = "Another tab has changed this game, so you are playing on in a copy. Both are in My games, under Open.";

/** @type {Board} */
let board;

/** Creates the board. Call this before anything is drawn. @param {Table} table */
export function setUpBoard(table) {
  board = new Board(byId("board"), {
    hands: [byId("far-cards"), byId("near-cards")],
    onPick: (square) => table.pick((picker) => picker.pickSquare(square)),
    onPickCard: (card) => table.pick((picker) => picker.pickCard(card)),
  });
}

/**
 * The result to show. A record can end before the rules end the game, as after a loss on time.
 * @type {(table: Table) => {result: Result, reason?: string | null}}
 */
function endingOf({ state, game: { record, route, cursor }, isOver }) {
  if (isOver || route.length || cursor < record.main.plies.length) return state;
  const reason = tagOf(record, "Reason") ?? tagOf(record, "Termination")?.replace(/^normal$/i, "resignation");
  return { result: record.result, reason };
}

/** @type {(table: Table) => string} */
function statusText(table) {
  const [{ result, reason }, { players, turn }] = [endingOf(table), table.state];
  if (result === "none") return `${players[turn]} to move`;
  if (result === "draw") return reason ? `Draw: ${reason}` : "Draw";
  const winner = players[result === "p1win" ? "p1" : "p2"];
  // The status line is too short to name the winner twice.
  return reason ? `${winner} wins: ${reason.replace(RegExp(`^${winner} `), "")}` : `${winner} wins`;
}

/** Whether the hint is one of the moves that the user is choosing between. @param {Table} table */
const hasHint = ({ picker, hint }) => picker.complete.some(({ move }) => move === hint?.move);

/** @type {(table: Table) => string} */
function promptText(table) {
  const { state, game, picker, hint, isEnginesTurn } = table;
  const question = picker.squares.length ? "Both cards fit. Use" : "No move is possible. Give up";
  if (picker.complete.length) return hasHint(table) ? `Hint: ${hint?.card}. ${question}` : question;
  const asking = `${state.prompts[picker.squares.length]}.${hint ? ` Hint: ${hint.move}` : ""}`;
  if (picker.squares.length || hint) return asking;
  const refuted = refutedMove(game);
  if (refuted) return `It ${refuted.reason}.${table.isInThePast ? " Press › to see how." : ""}`;
  if (table.faultAhead) return `${table.faultAhead.move} was played.${betterWas(table.faultAhead)}`;
  if (table.isInThePast && table.engines.length) return "This is an earlier position, and the game waits.";
  if (endingOf(table).result !== "none")
    return game.reviewing ? "The game ends here." : "Review the game, or start a new one.";
  if (isEnginesTurn && table.failure?.position === positionCommand(game))
    return "The engine has failed, and the game waits.";
  if (isEnginesTurn) return game.paused ? "Paused." : "The engine is thinking…";
  return table.isInThePast && !game.reviewing ? "Step through the game, review it, or try a move." : asking;
}

/** @param {Table} table */
function drawSeats({ state, game }) {
  document.documentElement.classList.toggle("with-cards", state.cards.length > 0);
  const near = game.flipped ? "p2" : "p1";
  for (const [seat, side] of /** @type {[string, Side][]} */ (Object.entries({ near, far: other(near) }))) {
    byId(`${seat}-name`).textContent = tagOf(game.record, side === "p1" ? "White" : "Black") ?? state.players[side];
    byId(`${seat}-seat`).dataset.player = colourOf(state, side) ?? "";
    byId(`${seat}-seat`).classList.toggle("to-move", state.turn === side && state.result === "none");
  }
}

/** @param {Table} table */
function drawChoices(table) {
  const { picker, game, hint } = table;
  const choices = picker.complete.map((move) => {
    const label = `${move.path.length ? "Use" : "Pass with"} ${move.card}`;
    // `redraw` may keep this button after the picker is replaced, so look the move up on each click.
    const choose = () => table.pick((now) => now.complete.find((each) => each.move === move.move));
    const isHinted = move.move === hint?.move;
    return button([move.card ?? ""], choose, {
      class: isHinted || !hasHint(table) ? "primary" : null,
      "aria-label": isHinted ? `${label}, as hinted` : label,
      "data-key": move.move,
    });
  });
  if (picker.squares.length || picker.card) {
    const back = () => table.pick((now) => now.back());
    choices.push(button(["Back"], back, { title: "Escape", "data-key": "back" }));
  }
  const hadFocus = byId("choices").contains(document.activeElement);
  const isByKeyboard = document.activeElement?.matches("#board :focus-visible");
  redraw(byId("choices"), choices);
  // For keyboard users, move the focus to the choice of card, and back to the board afterwards.
  if (picker.complete.length && isByKeyboard) byId("choices").querySelector("button")?.focus();
  else if (hadFocus && !byId("choices").contains(document.activeElement)) board.focus();
  byId("return").hidden = choices.length > 0 || !(game.route.length || (table.isInThePast && table.engines.length));
}

/** @param {Table} table */
function drawControls(table) {
  const { game, state, isOver, isEnginesTurn, isInThePast, engines, pliesToUndo, mayResign, hasResigned } = table;
  const disabled = {
    undo: !pliesToUndo && !hasResigned,
    hint: isOver || isEnginesTurn,
    review: !game.record.main.plies.length && !game.reviewing,
    first: game.cursor === 0,
    previous: game.cursor === 0,
    next: !isInThePast,
    last: !isInThePast,
  };
  Object.entries(disabled).forEach(([id, value]) => (byId(id).disabled = value));
  const pressed = { analyse: game.analysing, review: game.reviewing, overlay: game.showsTerritory, pause: game.paused };
  Object.entries(pressed).forEach(([id, value]) => byId(id).setAttribute("aria-pressed", String(value)));
  // Pause takes the place of Hint, so that no other control moves.
  [byId("pause").hidden, byId("hint").hidden] = [engines.length < 2, engines.length === 2];
  byId("resign").hidden = !mayResign;
  byId("overlay").hidden = state.cards.length > 0;
  byId("fen").value = state.fen;
  byId("link").setAttribute("href", `#${new URLSearchParams({ fen: state.fen })}`);
}

/** Draws the parts that change during a search. @param {Table} table */
export function analysis({ state, game, lines, hint, faultAhead }) {
  drawAnalysis(state, game, lines);
  const legal = (/** @type {string | undefined} */ text) => state.moves.find(({ move }) => move === text);
  const advice = hint ?? legal(faultAhead?.better?.line[0]) ?? legal(lines[0]?.pv[0]);
  board.drawArrows({ played: legal(faultAhead?.move), advice });
}

export const review = drawReview;

/** Leaves the position and the moves as they were last drawn. */
function drawOffline() {
  byId("prompt").textContent = "The game waits for the connection.";
  byId("notice").textContent = "";
}

/** @param {Table} table */
export function all(table) {
  const { state, game, picker, library, engine } = table;
  document.querySelectorAll(NEED_ENGINE).forEach((control) => control.toggleAttribute("disabled", !engine.isConnected));
  if (!engine.isConnected) return drawOffline();
  const warning = game.warnings.length ? `In this record, ${game.warnings.join("; ")}.` : "";
  byId("status").textContent = byId("status").title = statusText(table);
  byId("prompt").textContent = promptText(table);
  byId("notice").textContent = table.notice;
  byId("warning").textContent = table.copy === game ? `${COPIED} ${warning}` : warning;
  byId("unkept").hidden = !library.trouble;
  byId("unkept-cause").textContent = library.trouble && STORAGE_TROUBLE[library.trouble];
  document.documentElement.classList.toggle("past", table.isInThePast && table.engines.length > 0);
  drawSeats(table);
  board.draw(state, game.flipped, picker);
  drawTerritory(board.overlay, state, game.flipped, table.regions);
  [drawGuests, drawReview, drawChoices, drawControls, analysis, drawMoves].forEach((draw) => draw(table));
}

/** @param {string} line @param {boolean} sent */
export function logTraffic(line, sent) {
  const log = byId("traffic");
  const following = log.scrollHeight - log.scrollTop - log.clientHeight < 20;
  const text = line.length > TRAFFIC_COLUMNS ? `${line.slice(0, TRAFFIC_COLUMNS)}…` : line;
  log.append(html("div", { class: sent ? "sent" : null }, `${sent ? ">" : "<"} ${text}`));
  if (log.childElementCount > TRAFFIC_LINES) log.firstElementChild?.remove();
  if (following) log.scrollTop = log.scrollHeight;
}
