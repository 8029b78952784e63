// Runs the game: keeps the engine at the position on the board, and gives it its next piece of work.

import { FINAL_CHANCE, chanceOf } from "./analysis.js";
import { Disconnected } from "./engine.js";
import { messageOf } from "./dom.js";
import { addMove, cutAtCursor, keepGame, positionCommand } from "./game.js";
import { Picker } from "./picker.js";

/** @import {Engine} from "./engine.js" */

const [MOVE_MS, HINT_MS, REVIEW_MS] = [1000, 500, 150];
/** A move that comes sooner than this is hard to follow. */
const LEAST_MOVE_MS = 300;
const ANALYSIS_LINES = 3;
const SEED = Math.floor(Math.random() * 2 ** 31);

export class Table {
  picker = new Picker([]);
  /** @type {Info[]} */
  lines = [];
  /** @type {Move | null | undefined} */
  hint = null;
  notice = "";
  /** Counts the changes, so that work begun before the latest can tell that it is stale. */
  #version = 0;

  /**
   * @param {Engine} engine @param {Game} game @param {State} state
   * @param {{all: (table: Table) => void, analysis: (table: Table) => void}} draw
   */
  constructor(engine, game, state, draw) {
    this.engine = engine;
    this.game = game;
    this.state = state;
    this.draw = draw;
  }

  get isOver() {
    return this.state.result !== "none";
  }

  get isEnginesTurn() {
    const { engines, cursor, line } = this.game;
    return !this.isOver && engines.includes(this.state.turn) && cursor === line.moves.length;
  }

  /**
   * Applies `change` to the game, shows the result, and sets the engine to work on it.
   * @param {(game: Game) => unknown} change
   */
  async update(change = () => {}, wantsHint = false) {
    const version = ++this.#version;
    const isCurrent = () => version === this.#version;
    [this.picker, this.hint, this.notice] = [new Picker([]), null, ""];
    try {
      await change(this.game);
    } catch (error) {
      this.notice = error instanceof Disconnected ? "" : messageOf(error);
    }
    try {
      keepGame(this.game);
      const state = isCurrent() && (await this.stateAt(this.game.cursor));
      if (!state || !isCurrent()) return;
      [this.state, this.lines] = [state, []];
      this.picker = new Picker(this.isOver || this.isEnginesTurn ? [] : state.moves);
      this.draw.all(this);
      await this.#work(isCurrent, wantsHint);
    } catch (error) {
      if (!(error instanceof Disconnected)) this.notice = messageOf(error);
      this.draw.all(this);
    }
  }

  /**
   * Sets the engine's position. A dialog may have left it in another variant.
   * @param {number} plies
   * @returns {Promise<State>}
   */
  stateAt(plies) {
    return this.engine.ask(
      `setoption name UCI_Variant value ${this.game.variant}`,
      positionCommand(this.game, plies),
      "query state",
    );
  }

  /** @param {() => boolean} isCurrent @param {boolean} wantsHint */
  async #work(isCurrent, wantsHint) {
    const onInfo = (/** @type {Info} */ info) => {
      if (!isCurrent() || !this.game.analysing) return;
      this.lines[info.place - 1] = info;
      this.draw.analysis(this);
    };
    if (this.isEnginesTurn && !this.game.paused) {
      const search = this.#search(this.game.level, 1, `movetime ${MOVE_MS}`, onInfo);
      const [move] = await Promise.all([search, new Promise((resolve) => setTimeout(resolve, LEAST_MOVE_MS))]);
      if (isCurrent()) this.play(move);
      return;
    }
    if (wantsHint && !this.isOver) {
      const best = await this.#search(this.engine.fullStrength, 1, `movetime ${HINT_MS}`, onInfo);
      if (!isCurrent()) return;
      this.hint = this.state.moves.find(({ move }) => move === best);
      this.draw.all(this);
    }
    while (isCurrent() && this.game.reviewing && this.game.line.evaluations.length <= this.game.line.moves.length) {
      await this.#reviewNext(isCurrent);
    }
    if (isCurrent() && this.game.reviewing) await this.stateAt(this.game.cursor);
    if (isCurrent() && this.game.analysing && !this.isOver)
      await this.#search(this.engine.fullStrength, ANALYSIS_LINES, "infinite", onInfo);
  }

  /** @param {() => boolean} isCurrent */
  async #reviewNext(isCurrent) {
    const { evaluations } = this.game.line;
    const state = await this.stateAt(evaluations.length);
    let chance = FINAL_CHANCE[state.result] ?? 0.5;
    const onInfo = (/** @type {Info} */ info) => (chance = chanceOf(info, state.turn));
    const isWanted = state.result === "none" && isCurrent();
    const best = isWanted && (await this.#search(this.engine.fullStrength, 1, `movetime ${REVIEW_MS}`, onInfo));
    if (!isCurrent()) return;
    evaluations.push({ chance, turn: state.turn, best: state.moves.find(({ move }) => move === best) ?? null });
    keepGame(this.game);
    this.draw.all(this);
  }

  /** @param {number} level @param {number} lines @param {string} limit @param {(info: Info) => void} onInfo */
  #search(level, lines, limit, onInfo) {
    return this.engine.search({ "Skill Level": level, MultiPV: lines, Seed: SEED }, limit, onInfo);
  }

  /** @param {string} move */
  play(move) {
    return this.update((game) => addMove(game, move));
  }

  /** The engine reads the move, and explains it if it is illegal. @param {string} text */
  playTyped(text) {
    if (!this.picker.moves.length) return;
    this.update(async (game) => {
      const state = await this.engine.ask(
        positionCommand(game, game.cursor),
        `play ${text.replace(/\s/g, "")}`,
        "query state",
      );
      addMove(game, state.last.move);
    });
  }

  /** Plays the move that a click has completed, or shows how far it has got. @param {Move | null | void} move */
  picked(move) {
    if (move) this.play(move.move);
    else this.draw.all(this);
  }

  /** @param {number} cursor */
  goTo(cursor) {
    this.update((game) => (game.cursor = Math.max(0, Math.min(game.line.moves.length, cursor))));
  }

  /** Against the engine, goes back to the player's own last turn. */
  get pliesToUndo() {
    const { engines, cursor } = this.game;
    const plies = engines.length === 1 && !engines.includes(this.state.turn) ? 2 : 1;
    return cursor >= plies ? plies : 0;
  }

  undo() {
    // The turn is unknown until the last change has been answered.
    if (this.state.history.length !== this.game.cursor) return;
    this.update((game) => {
      const isInThePast = game.cursor < game.line.moves.length;
      game.cursor -= this.pliesToUndo;
      // Only the last move can be taken back. Before it, this steps back and the later moves stay.
      if (isInThePast) return;
      game.paused = game.engines.length === 2;
      cutAtCursor(game, false);
    });
  }

  /** @param {Game} game */
  start(game) {
    return this.update(() => (this.game = game));
  }
}
