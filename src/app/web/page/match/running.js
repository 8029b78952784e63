// One running game: its board, each engine's clock, score and line, and a graph of both engines' scores.

import { Board } from "../board.js";
import { RESULTS, SIDES, colourOf, html, other, scoreText, setText, svg } from "../dom.js";
import { drawScores } from "./graphs.js";

const LEAST_ANIMATED_MS = 400;

/** Such as `1:05`, or `9.3` when time is running out. @param {number} milliseconds @param {boolean} countsDown */
function clockText(milliseconds, countsDown) {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (countsDown && seconds < 10) return (Math.floor(10 * seconds) / 10).toFixed(1);
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

function newSeat() {
  const [name, score, clock] = [html("span"), html("b", { class: "score" }), html("time")];
  const [line, hand] = [html("p", { class: "line" }), html("div", { class: "cards" })];
  const element = html("div", { class: "seat" }, html("div", { class: "player" }, name, score, clock), line, hand);
  return { element, name, score, clock, line, hand };
}

export class RunningGame {
  #title = html("span");
  #status = html("small");
  #seats = [newSeat(), newSeat()];
  #frame = html("div", { role: "img" });
  #board = new Board(this.#frame, { hands: [this.#seats[1].hand, this.#seats[0].hand] });
  #graph = svg("svg", { class: "scores", role: "img", "aria-label": "Both engines' scores through the game" });
  element = html(
    "article",
    { class: "panel" },
    html("h3", {}, this.#title, this.#status),
    this.#seats[1].element,
    this.#frame,
    this.#seats[0].element,
    this.#graph,
  );
  /** @type {BoardNews | null} */
  #news = null;
  #receivedAt = 0;
  #movedAt = 0;

  /** @param {BoardNews} news */
  draw(news) {
    const { number, names, state, lines, scores } = news;
    const hasMoved = state.fen !== this.#news?.state.fen || number !== this.#news.number;
    [this.#news, this.#receivedAt] = [news, performance.now()];
    setText(this.#title, `Game ${number}`);
    const move = `move ${Math.floor(state.history.length / 2) + 1}`;
    setText(this.#status, state.reason ? [RESULTS[state.result], state.reason].filter(Boolean).join(", ") : move);
    SIDES.forEach((side, index) => {
      const [seat, { score, depth, pv }] = [this.#seats[index], lines[index]];
      seat.element.dataset.player = colourOf(state, side) ?? "";
      seat.element.classList.toggle("to-move", state.turn === side && !state.reason);
      setText(seat.name, names[index]);
      const shown = score && scoreText(score.mate ?? score.centipawns ?? 0, score.mate !== undefined, side);
      setText(seat.score, shown ? `${shown}${depth === null ? "" : `/${depth}`}` : "");
      setText(seat.line, pv);
    });
    this.drawClocks();
    if (!hasMoved) return;
    this.#frame.ariaLabel = state.fen;
    // An animation is worth its cost only if it ends well before the next move.
    this.#board.isAnimated = !news.is_fast && this.#receivedAt - this.#movedAt > LEAST_ANIMATED_MS;
    this.#movedAt = this.#receivedAt;
    this.#board.draw(state);
    drawScores(this.#graph, state, scores, scores.length % 2 ? other(state.turn) : state.turn);
  }

  /** A clock counts down. An engine without one shows the time that it has used. */
  drawClocks() {
    if (!this.#news) return;
    const { state, left, used, thinking, is_fast } = this.#news;
    SIDES.forEach((side, index) => {
      const isRunning = state.turn === side && !state.reason;
      const running = isRunning ? thinking + (is_fast ? 0 : performance.now() - this.#receivedAt) : 0;
      const time = left[index] === null ? used[index] + running : left[index] - running;
      setText(this.#seats[index].clock, clockText(time, left[index] !== null));
    });
  }
}
