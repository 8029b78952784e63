// The page's controller. It applies and stores changes to the game, keeps the engine in step, and starts its searches.

import { messageOf } from "./dom.js";
import { Disconnected } from "./engine.js";
import {
  addMove,
  enterRefutation,
  isMarked,
  lineOf,
  mergeReview,
  positionCommand,
  setResult,
  sharedPlies,
  stopReviewing,
  takeBack,
  wantsReview,
} from "./game.js";
import { Failure } from "./guests.js";
import { Picker } from "./picker.js";
import { reviewRecord } from "./records.js";

/** @import {Engine} from "./engine.js" */
/** @import {Guests} from "./guests.js" */
/** @import {Library} from "./storage.js" */

const [MOVE_MS, HINT_MS] = [1000, 500];
/** The engine's move is delayed to at least this long, because instant moves are hard to follow. */
const LEAST_MOVE_MS = 300;
const ANALYSIS_LINES = 3;
/** Another engine decides itself how many lines it reports. */
const MOST_LINES = 10;

const mainMoves = (/** @type {GameRecord} */ record) => record.main.plies.map((ply) => ply.move).join(" ");

export class Table {
  picker = new Picker([]);
  /** @type {Info[]} */
  lines = [];
  /** @type {Move | null | undefined} */
  hint = null;
  /** @type {Region[] | null} */
  regions = null;
  notice = "";
  /**
   * A further engine's last failure, and the position in which it happened.
   * @type {{role: Role, error: Failure, game: Game, position: string} | null}
   */
  failure = null;
  /** From 0 to 1 while a review runs. @type {number | null} */
  reviewProgress = null;
  /** The last game that became a copy, because another tab had changed it. @type {Game | null} */
  copy = null;
  /** The review that is running. @type {{game: Game, sent: GameRecord, stop: AbortController} | null} */
  #reviewing = null;
  /** Incremented by each update, so that older asynchronous work can tell that it is stale. */
  #version = 0;
  /** Settles when the latest change is applied and stored. Changes can be slow, so each waits for the previous one. */
  #changed = Promise.resolve();
  /** Settles when the latest change has also been drawn. */
  #shown = Promise.resolve();

  /**
   * @param {Engine} engine @param {Guests} guests @param {Library} library @param {Game} game @param {State} state
   * @param {Record<"all" | "analysis" | "review", (table: Table) => void>} draw
   */
  constructor(engine, guests, library, game, state, draw) {
    this.engine = engine;
    this.guests = guests;
    this.library = library;
    this.game = game;
    this.state = state;
    this.draw = draw;
  }

  get isOver() {
    return this.state.result !== "none";
  }

  get isInThePast() {
    return this.game.cursor < lineOf(this.game).length;
  }

  /** The sides that the engine plays. During a review, the user moves for both sides. */
  get engines() {
    return this.game.reviewing ? [] : this.game.engines;
  }

  /** Even on its turn, the engine moves only at the end of a line. */
  get isEnginesTurn() {
    return !this.isOver && this.engines.includes(this.state.turn);
  }

  /** The move that was played from the current position, if the review marks it. */
  get faultAhead() {
    const { game } = this;
    const judged = game.reviewing && game.cursor < sharedPlies(game) ? game.review?.moves[game.cursor] : undefined;
    return isMarked(judged) ? judged : undefined;
  }

  /**
   * Applies `change` to the game, shows the result, and starts any search that the new position needs.
   * @param {(game: Game) => unknown} change
   */
  async update(change = () => {}, wantsHint = false) {
    // Without the engine the board cannot follow a change, so the game stays as it is shown.
    if (!this.engine.isConnected) return;
    const version = ++this.#version;
    const isCurrent = () => version === this.#version;
    try {
      await (this.#shown = this.#show(change, isCurrent));
      if (isCurrent()) await this.#work(isCurrent, wantsHint);
    } catch (error) {
      if (!(error instanceof Disconnected) && isCurrent() && this.game.route.length) return this.#leaveBadLine(error);
      if (!(error instanceof Disconnected)) this.notice = messageOf(error);
      this.draw.all(this);
    }
  }

  /** @param {(game: Game) => unknown} change @param {() => boolean} isCurrent */
  async #show(change, isCurrent) {
    [this.picker, this.hint, this.notice] = [new Picker([]), null, ""];
    await this.#apply(change);
    this.guests.follow(this.game);
    if (this.failure?.game !== this.game) this.failure = null;
    // A dialog may have left the engine with other rules.
    const rules = this.engine.rulesOf(this.game);
    /** @type {State | false} */
    const state = isCurrent() && (await this.engine.ask(...rules, positionCommand(this.game), "query state"));
    const wantsRegions = state && isCurrent() && this.game.showsTerritory && !state.cards.length;
    const regions = wantsRegions ? await this.engine.ask("query regions") : null;
    if (!state || !isCurrent()) return;
    [this.state, this.regions, this.lines] = [state, regions, []];
    this.picker = new Picker(this.isOver || this.isEnginesTurn ? [] : state.moves);
    this.draw.all(this);
  }

  /** Queues a change. Each is applied and stored before the next starts. @param {(game: Game) => unknown} change */
  #apply(change) {
    return (this.#changed = this.#changed.then(async () => {
      try {
        await change(this.game);
      } catch (error) {
        this.notice = error instanceof Disconnected ? "" : messageOf(error);
      }
      if (await this.library.keep(this.game)) this.copy = this.game;
      this.#steerReview();
    }));
  }

  /** Shows the moves that another tab has added to this game. */
  async catchUp() {
    if (!(await this.library.newerThan(this.game))) return;
    this.update(async (game) => {
      const newer = await this.library.newerThan(game);
      if (newer) this.game = Object.assign(newer, { flipped: game.flipped, analysing: game.analysing });
    });
  }

  /** Runs `act` once every pending change is drawn, so that it sees the latest position. @param {() => void} act */
  async whenShown(act) {
    for (let awaited; awaited !== this.#shown;) await (awaited = this.#shown).catch(() => {});
    act();
  }

  /** Variations may contain illegal moves. Returns to the main line and shows the error. @param {unknown} refusal */
  #leaveBadLine(refusal) {
    this.update((game) => {
      [game.cursor, game.route] = [Math.min(game.cursor, sharedPlies(game)), []];
      throw refusal;
    });
  }

  /** @param {() => boolean} isCurrent @param {boolean} wantsHint */
  async #work(isCurrent, wantsHint) {
    const onInfo = (/** @type {Info} */ info) => {
      if (!isCurrent() || !this.game.analysing || !(info.place >= 1 && info.place <= MOST_LINES)) return;
      this.lines[info.place - 1] = info;
      this.draw.analysis(this);
    };
    if (this.isEnginesTurn && !this.isInThePast && !this.game.paused) {
      const search = this.game.guests?.[this.state.turn]
        ? this.#askGuest(this.state.turn, this.game, onInfo)
        : this.#search(this.game.level, 1, `movetime ${MOVE_MS}`, onInfo);
      const [move] = await Promise.all([search, new Promise((resolve) => setTimeout(resolve, LEAST_MOVE_MS))]);
      if (!isCurrent() || !move) return;
      this.guests.forgetMoves();
      this.play(move);
      return;
    }
    if (wantsHint && !this.isOver) {
      const best = await this.#search(this.engine.fullStrength, 1, `movetime ${HINT_MS}`, onInfo);
      if (!isCurrent()) return;
      this.hint = this.state.moves.find(({ move }) => move === best);
      this.picker.hintedCard = this.hint?.card ?? null;
      this.draw.all(this);
    }
    if (!isCurrent() || !this.game.analysing || this.isOver) return;
    if (!this.game.guests?.analysis) return this.#search(this.engine.fullStrength, ANALYSIS_LINES, "infinite", onInfo);
    // A bot that reports no lines still shows its choice.
    const move = await this.#askGuest("analysis", this.game, onInfo);
    if (move && !this.lines.length) onInfo({ place: 1, depth: 0, nodes: 0, mate: false, pv: [move] });
  }

  /** After a failure, an engine plays again only in another position or on request. @type {Guests["search"]} */
  #askGuest = async (role, game, onInfo) => {
    const position = role === "analysis" ? "" : positionCommand(game);
    if (this.failure?.role === role && this.failure.position === position) return undefined;
    try {
      const move = await this.guests.search(role, game, onInfo);
      if (move && this.failure?.role === role) this.failure = null;
      return move;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (game === this.game) this.failure = { role, error, game, position };
      this.whenShown(() => this.draw.all(this));
      return undefined;
    }
  };

  /** Like `update`, but also lets a failed engine try again. @param {(game: Game) => unknown} [change] */
  retry(change) {
    this.failure = null;
    this.update(change);
  }

  /** @param {number} level @param {number} lines @param {string} limit @param {(info: Info) => void} onInfo */
  #search(level, lines, limit, onInfo) {
    const options = { "Skill Level": level, MultiPV: lines, Seed: this.game.seed, UCI_ShowWDL: true };
    return this.engine.search(options, limit, onInfo);
  }

  /** Starts a review if one is wanted. Cancels a running review if it is no longer wanted or its main line changed. */
  #steerReview() {
    const [{ game }, running] = [this, this.#reviewing];
    const isWanted = wantsReview(game);
    if (isWanted && running?.game === game && mainMoves(running.sent) === mainMoves(game.record)) return;
    running?.stop.abort();
    [this.#reviewing, this.reviewProgress] = [null, null];
    if (isWanted) this.#review(game);
  }

  /** @param {Game} game */
  async #review(game) {
    const [sent, stop] = [structuredClone(game.record), new AbortController()];
    [this.#reviewing, this.reviewProgress] = [{ game, sent, stop }, 0];
    const onProgress = (/** @type {number} */ share, /** @type {Review | null} */ interim) => {
      if (stop.signal.aborted) return;
      this.reviewProgress = share;
      this.draw.review(this);
      // A finished review is better than an interim one, so it stays until the end.
      if (!interim || (game.review && !game.review.isInterim)) return;
      game.review = { ...interim, isInterim: true };
      this.whenShown(() => this.draw.all(this));
    };
    const outcome = await reviewRecord(sent, onProgress, stop.signal).catch(messageOf);
    if (stop.signal.aborted) return;
    // Without a connection, the review is still wanted, and starts again with the next update.
    if (!this.engine.isConnected) return void ([this.#reviewing, this.reviewProgress] = [null, null]);
    if (typeof outcome === "string") {
      return this.update(() => {
        if (stop.signal.aborted) return;
        stopReviewing(game);
        throw new Error(outcome);
      });
    }
    // The position does not change, so bypass `update`, which would interrupt a search or a half-entered move.
    await this.#apply(() => {
      if (stop.signal.aborted) return;
      mergeReview(game, sent, outcome.record);
      game.review = outcome.review;
    });
    this.whenShown(() => this.draw.all(this));
  }

  toggleReview() {
    this.update((game) => (game.reviewing ? stopReviewing(game) : (game.reviewing = true)));
  }

  /** Replaces the current review with a new one at the board's usual effort. */
  reviewAgain() {
    this.update(({ review }) => review && (review.isOutdated = true));
  }

  /** Enters the line that refutes the marked move ahead. */
  showRefutation() {
    this.update((game) => this.faultAhead && enterRefutation(game, game.cursor));
  }

  /** @param {string} move */
  play(move) {
    return this.update((game) => this.#add(game, move));
  }

  /** @param {Game} game @param {string} move */
  async #add(game, move) {
    const plies = game.record.main.plies.length;
    addMove(game, move);
    if (game.record.main.plies.length > plies) game.ending = await this.engine.endingOf(game);
  }

  /** The engine parses the move, or says why it is illegal. @param {string} text @param {() => void} onRefused */
  playTyped(text, onRefused) {
    const canMove = this.picker.moves.length > 0;
    const play = async (/** @type {Game} */ game) => {
      if (!canMove) throw new Error("It is not your turn to move.");
      // Accept a space instead of the colon after a card's name, and ignore other spaces.
      const move = text.trim().replace(/^([a-z_]{2,})\s+/i, "$1:");
      const state = await this.engine.ask(positionCommand(game), `play ${move.replace(/\s/g, "")}`, "query state");
      await this.#add(game, state.last.move);
    };
    this.update((game) =>
      play(game).catch((refusal) => {
        onRefused();
        throw refusal;
      }),
    );
  }

  /**
   * Applies a click to the picker. Plays the move if it is now complete, and otherwise draws the partial move.
   * @param {(picker: Picker) => Move | null | undefined | void} click
   */
  pick(click) {
    this.whenShown(() => {
      const move = click(this.picker);
      this.notice = "";
      if (move) this.play(move.move);
      else this.draw.all(this);
    });
  }

  /** @param {number} cursor */
  goTo(cursor) {
    this.update((game) => (game.cursor = Math.max(0, Math.min(lineOf(game).length, cursor))));
  }

  /**
   * Goes to the position after a move. For a fault, goes to the position before it, where the better move can be tried.
   * @param {Route} route @param {number} plies
   */
  select(route, plies) {
    this.update((game) => {
      const isFault = game.reviewing && !route.length && isMarked(game.review?.moves[plies - 1]);
      [game.route, game.cursor] = [[...route], isFault ? plies - 1 : plies];
    });
  }

  /** Whether it is the player's turn at the end of a game against the engine, and the rules have not ended it. */
  get #isPlayersTurn() {
    const { route, cursor, engines } = this.game;
    const isAtTheEnd = cursor > 0 && !route.length && !this.isInThePast && !this.isOver;
    return isAtTheEnd && engines.length === 1 && !engines.includes(this.state.turn);
  }

  get mayResign() {
    return this.#isPlayersTurn && !this.game.reviewing && this.game.record.result === "none";
  }

  get hasResigned() {
    return this.#isPlayersTurn && this.game.record.result !== "none";
  }

  resign() {
    if (this.mayResign) this.update(({ record }) => setResult(record, this.state.turn === "p1" ? "p2win" : "p1win"));
  }

  /** Against the engine, Undo goes back to the player's own last turn. */
  get pliesToUndo() {
    const plies = this.engines.length === 1 && !this.engines.includes(this.state.turn) ? 2 : 1;
    return this.game.cursor >= plies ? plies : 0;
  }

  undo() {
    // If the engine has not confirmed this position, as when it is disconnected, the side to move is unknown.
    if (this.state.history.length !== this.game.cursor) return;
    if (this.hasResigned) return void this.update(({ record }) => setResult(record, "none"));
    this.update((game) => {
      game.paused ||= this.engines.length === 2 && !this.isInThePast;
      takeBack(game, this.pliesToUndo);
    });
  }
}
