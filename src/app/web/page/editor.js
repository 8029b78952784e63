// The position editor. It writes what the user places as a FEN, and the engine says whether that is a position.

import { Board } from "./board.js";
import { cardChoice } from "./choices.js";
import { option } from "./dialogs.js";
import { SIDES, button, byId, messageOf, redraw, squareName } from "./dom.js";
import { Disconnected, chooseVariant } from "./engine.js";
import { Helper } from "./helper.js";
import { drawPiece } from "./pieces.js";

/** The largest side that the editor draws. The engine also limits the number of squares. */
const MOST_SIDE = 12;

export class Editor {
  /** The variant's start, with the size that the user has chosen. @type {State | null} */
  #frame = null;
  /** By square. Pieces outside the board are kept, in case it grows again. @type {Map<string, Piece>} */
  #pieces = new Map();
  /** The pieces that can be placed. @type {Piece[]} */
  #palette = [];
  /** The piece that a click places, or none to empty the square. @type {Piece | undefined} */
  #brush;
  /** @type {ReturnType<typeof cardChoice>[]} */
  #cards = [];
  /** Incremented by each change, so that an older check can tell that it is stale. */
  #version = 0;
  #board = new Board(byId("editor-board"), { hands: [], onPick: (square) => this.#place(square) });
  #helper;
  #printed;

  /** @param {HTMLDialogElement} dialog @param {Card[]} printed */
  constructor(dialog, printed) {
    this.#helper = new Helper(dialog);
    this.#printed = printed;
    byId("editor-form").addEventListener("input", () => this.#draw());
    byId("editor-clear").addEventListener("click", () => this.#fill([]));
  }

  /** Starts from `shown`, a position of the same variant as `start`. @param {State} start @param {State} shown */
  async prepare(start, shown) {
    // A piece that no start position has, such as a burnt square, appears with the first move.
    const later = await this.#helper.state(chooseVariant(start.variant), `play ${start.moves[0].move}`);
    const kinds = new Map([...start.pieces, ...later.pieces].map((piece) => [piece.symbol, piece]));
    this.#palette = [...kinds.values()].sort((one, other) =>
      String(one.owner ?? "z").localeCompare(other.owner ?? "z"),
    );
    [this.#frame, this.#brush] = [start, this.#palette[0]];
    byId("editor-size").hidden = start.cards.length > 0;
    byId("editor-turn").replaceChildren(...SIDES.map((value) => option(value, start.players[value])));
    byId("editor-reset").onclick = () => this.#load(start);
    this.#cards = shown.cards.map((card) => cardChoice(card, shown.players, this.#printed));
    byId("editor-cards").replaceChildren(...this.#cards.map((choice) => choice.element));
    byId("editor-turn").value = shown.turn;
    this.#load(shown);
  }

  /** The position as the engine reads it. It throws the reason why a game cannot start there. */
  async read() {
    const { variant } = /** @type {State} */ (this.#frame);
    const state = await this.#helper.state(chooseVariant(variant), `position fen ${this.#fen()}`).catch((error) => {
      if (error instanceof Disconnected) throw error;
      // The message may quote the FEN, which the user has not seen.
      const reason = messageOf(error)
        .replace(/^the FEN '.*?' is impossible: /, "")
        .replace(/(?<=the board )'.*?' /, "");
      throw new Error(`This position is not possible: ${reason}.`);
    });
    if (state.reason) throw new Error(`The game is already over here: ${state.reason}.`);
    return state;
  }

  /** @param {State} state */
  #load({ files, ranks, pieces }) {
    [byId("editor-files").value, byId("editor-ranks").value] = [String(files), String(ranks)];
    this.#fill(pieces);
  }

  /** @param {Piece[]} pieces */
  #fill(pieces) {
    this.#pieces = new Map(pieces.map((piece) => [piece.square, piece]));
    this.#draw();
  }

  /** Clicking a square that already has the chosen piece empties it. @param {string} square */
  #place(square) {
    if (!this.#brush || this.#pieces.get(square)?.symbol === this.#brush.symbol) this.#pieces.delete(square);
    else this.#pieces.set(square, { ...this.#brush, square });
    this.#draw();
  }

  get #size() {
    const side = (/** @type {string} */ id) => Math.min(MOST_SIDE, Math.max(1, Math.floor(Number(byId(id).value))));
    return { files: side("editor-files"), ranks: side("editor-ranks") };
  }

  #fen() {
    const { files, ranks } = this.#size;
    const row = (/** @type {number} */ rank) =>
      Array.from({ length: files }, (_, file) => this.#pieces.get(squareName(file, rank))?.symbol ?? " ")
        .join("")
        .replace(/ +/g, (gap) => String(gap.length));
    const board = Array.from({ length: ranks }, (_, index) => row(ranks - 1 - index)).join("/");
    const [a, b, c, d, side] = this.#cards.map((choice) => choice.read());
    return `${board} ${byId("editor-turn").value === "p1" ? "w" : "b"}${side ? ` ${a},${b} ${c},${d} ${side}` : ""}`;
  }

  async #draw() {
    const [frame, version] = [this.#frame, ++this.#version];
    if (!frame) return;
    this.#board.draw({ ...frame, ...this.#size, pieces: [...this.#pieces.values()] });
    const brushes = [...this.#palette, undefined].map((piece) => {
      const name = piece ? [piece.owner && frame.players[piece.owner], piece.kind].filter(Boolean).join(" ") : "empty";
      const choose = () => {
        this.#brush = this.#palette.find(({ symbol }) => symbol === piece?.symbol);
        this.#draw();
      };
      const attributes = { class: "square", title: name, "aria-label": name, "data-key": name };
      const picture = piece ? drawPiece(frame, piece, "piece") : "✕";
      return button([picture], choose, { ...attributes, "aria-pressed": piece === this.#brush });
    });
    redraw(byId("editor-palette"), brushes);
    const problem = await this.read().then(() => "", messageOf);
    if (version === this.#version) byId("editor-problem").textContent = problem;
  }
}
