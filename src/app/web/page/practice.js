// Learning from mistakes: a dialog sets each mistake of a review again, and accepts any move that is good enough.

import { Board } from "./board.js";
import { dialogOf } from "./dialogs.js";
import { byId, colourOf, messageOf, other } from "./dom.js";
import { positionCommand, tagOf } from "./game.js";
import { Helper } from "./helper.js";
import { Picker } from "./picker.js";
import { store, stored } from "./storage.js";

/** @import {Table} from "./table.js" */

/**
 * A mistake, with the number of plies before it.
 * @typedef {{key: string, game: Game, ply: number, judged: JudgedMove, better: Outlook & {line: string[]}}} Puzzle
 */

/** For each puzzle that has been tried: true if it is solved, or else the time of the last try. */
const PROGRESS_KEY = "kyudo.practice";
/** A move is good enough if it loses less than an inaccuracy does. */
const TOLERANCE = 0.05;
const [JUDGING, PROVING] = ["movetime 400", "solve movetime 3000"];
const RETRY_HINT = "To try it again later, use Open, “Practise my unsolved mistakes”.";

/** @returns {Record<string, true | number>} */
const progress = () => stored(PROGRESS_KEY, ["localStorage"]) ?? {};

/**
 * An opened record has no engines, but its players' names may still tell.
 * @type {(game: Game, side: Side) => boolean}
 */
const isEngine = ({ engines, record }, side) =>
  engines.includes(side) || /^kyudo\b/.test(tagOf(record, side === "p1" ? "White" : "Black") ?? "");

/** The mistakes and blunders that people made in a game. @type {(game: Game) => Puzzle[]} */
export const puzzlesOf = (game) =>
  (game.review?.isInterim ? [] : (game.review?.moves ?? [])).flatMap((judged, ply) => {
    const { move, side, fault, better } = judged;
    const isPuzzle = better && (fault === "mistake" || fault === "blunder") && !isEngine(game, side);
    return isPuzzle ? [{ key: `${game.id} ${ply} ${move}`, game, ply, judged, better }] : [];
  });

class Practice {
  /** @type {Puzzle[]} */
  #puzzles = [];
  #index = 0;
  /** @type {State | null} */
  #state = null;
  #picker = new Picker([]);
  #task = "";
  #hasFailed = false;
  /** Incremented by each step, so that older asynchronous work can tell that it is stale. */
  #version = 0;
  #helper = new Helper(dialogOf("practice"));
  #board = new Board(byId("practice-board"), {
    hands: [byId("practice-far"), byId("practice-near")],
    onPick: (square) => this.#pick(this.#picker.pickSquare(square)),
    onPickCard: (card) => this.#pick(this.#picker.pickCard(card)),
  });

  /** @param {Table} table */
  constructor(table) {
    this.table = table;
    dialogOf("practice").addEventListener("close", () => this.#version++);
    // Escape first cancels a selection, as on the main board.
    document.addEventListener("keydown", (event) => {
      const hasSelection = dialogOf("practice").open && (this.#picker.squares.length || this.#picker.card);
      if (event.key !== "Escape" || !hasSelection) return;
      event.preventDefault();
      this.#picker.back();
      this.#pick(null);
    });
  }

  /** @param {Puzzle[]} puzzles */
  start(puzzles) {
    [this.#puzzles, this.#index] = [puzzles, -1];
    dialogOf("practice").showModal();
    this.next();
  }

  next() {
    if (++this.#index === this.#puzzles.length) return dialogOf("practice").close();
    const { judged } = this.#puzzle;
    this.#hasFailed = false;
    byId("practice-next").classList.remove("primary");
    byId("practice-count").textContent = `${this.#index + 1} of ${this.#puzzles.length}`;
    byId("practice-next").textContent = this.#index + 1 < this.#puzzles.length ? "Next" : "Finish";
    this.#step("", async () => {
      const state = await this.#helper.state(...this.#commands());
      const why = judged.reason ? `, which ${judged.reason}` : "";
      return () => this.#ask(state, `${state.players[state.turn]} played ${judged.move}${why}. Find a better move.`);
    });
  }

  showAnswer() {
    const [state, [best]] = [this.#state, this.#puzzle.better.line];
    if (!state) return;
    this.#version++;
    this.#fail();
    this.#ask(state, `The answer is ${best}. ${RETRY_HINT}`);
    byId("practice-next").classList.add("primary");
    this.#board.drawArrows({ advice: state.moves.find(({ move }) => move === best) });
  }

  get #puzzle() {
    return this.#puzzles[this.#index];
  }

  /** The commands for the puzzle's position, or for the one after a `move` in it. @param {string} [move] */
  #commands(move) {
    const { game, ply } = this.#puzzle;
    const position = positionCommand({ ...game, route: [], cursor: ply });
    return [...this.table.engine.rulesOf(game), position, ...(move ? [`play ${move}`] : [])];
  }

  /**
   * Takes no move while `work` runs, and then calls the function that it returns, unless the user has moved on.
   * @param {string} text @param {() => Promise<() => void>} work
   */
  async #step(text, work) {
    const version = ++this.#version;
    this.#picker = new Picker([]);
    byId("practice-prompt").textContent = text;
    byId("practice-answer").disabled = true;
    const show = await work().catch((error) => () => (byId("practice-prompt").textContent = messageOf(error)));
    if (version === this.#version) show();
  }

  /** @param {State} state @param {string} text */
  #ask(state, text) {
    [this.#state, this.#picker, this.#task] = [state, new Picker(state.moves), text];
    this.#draw(state);
    this.#board.drawArrows({ played: state.moves.find(({ move }) => move === this.#puzzle.judged.move) });
    byId("practice-prompt").textContent = text;
    byId("practice-answer").disabled = false;
  }

  /** @param {State} state */
  #draw(state) {
    const { side } = this.#puzzle.judged;
    byId("practice-near").dataset.player = colourOf(state, side) ?? "";
    byId("practice-far").dataset.player = colourOf(state, other(side)) ?? "";
    this.#board.draw(state, side === "p2", this.#picker);
  }

  /** @param {Move | null} picked */
  #pick(picked) {
    const state = this.#state;
    if (!state || !this.#picker.moves.length) return;
    if (!picked) {
      byId("practice-prompt").textContent = this.#picker.complete.length ? "Pick the card to use." : this.#task;
      return this.#draw(state);
    }
    const { move } = picked;
    this.#step(`Checking ${move}…`, async () => {
      const { verdict, reply } = await this.#judge(move);
      const after = await this.#helper.state(...this.#commands(move));
      return () => {
        if (verdict === "unproved") return this.#ask(state, `kyudo cannot prove that ${move} is enough. Try another.`);
        if (verdict === "bad") {
          this.#fail();
          const answer = reply ? `: ${after.players[after.turn]} answers ${reply}` : "";
          return this.#ask(state, `${move} is not good enough${answer}. Try again.`);
        }
        if (!this.#hasFailed) this.#remember(true);
        this.#draw(after);
        this.#board.drawArrows({});
        const later = this.#hasFailed ? ` ${RETRY_HINT}` : "";
        byId("practice-prompt").textContent = `${move} is a good move.${later}`;
        byId("practice-next").classList.add("primary");
        byId("practice-next").focus();
      };
    });
  }

  /** If the better move has a proved result, so must the answer. @param {string} move */
  async #judge(move) {
    const { judged, better } = this.#puzzle;
    if (move === judged.move) return { verdict: "bad", reply: judged.refutation?.[0] };
    if (move === better.line[0]) return { verdict: "good" };
    const reply = await this.#helper.judge(this.#commands(move), better.proved ? PROVING : JUDGING);
    const provedChance = better.proved === "draw" ? 0.5 : 0;
    // The review searched for longer, so only a search like this one is a fair comparison.
    const best = better.proved
      ? provedChance
      : (await this.#helper.judge(this.#commands(better.line[0]), JUDGING)).chance;
    if (reply.chance - best >= TOLERANCE) return { verdict: "bad", reply: reply.move };
    return { verdict: better.proved && !reply.isProved ? "unproved" : "good" };
  }

  #fail() {
    this.#hasFailed = true;
    this.#remember(Date.now());
  }

  /** @param {true | number} outcome */
  #remember(outcome) {
    store(PROGRESS_KEY, { ...progress(), [this.#puzzle.key]: outcome }, ["localStorage"]);
  }
}

/** The unsolved puzzles of all kept games: those never tried, and then those tried longest ago. @param {Table} table */
async function unsolved({ library }) {
  const known = progress();
  const puzzles = (await library.games()).flatMap(puzzlesOf).filter(({ key }) => known[key] !== true);
  return puzzles.sort((first, second) => Number(known[first.key] ?? 0) - Number(known[second.key] ?? 0));
}

/** @param {Table} table */
export function wirePractice(table) {
  const practice = new Practice(table);
  byId("learn").addEventListener("click", () => practice.start(puzzlesOf(table.game)));
  byId("practise").addEventListener("click", async () => {
    const puzzles = await unsolved(table);
    if (!puzzles.length)
      return void (byId("games-note").textContent = "No mistake is left. Review a game to find more.");
    dialogOf("open").close();
    practice.start(puzzles);
  });
  byId("practice-answer").addEventListener("click", () => practice.showAnswer());
  byId("practice-next").addEventListener("click", () => practice.next());
  byId("practice-close").addEventListener("click", () => dialogOf("practice").close());
}
