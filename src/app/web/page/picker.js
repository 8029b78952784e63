// Narrows the engine's list of legal moves down to one, a click at a time.

export class Picker {
  /** @type {string[]} */
  squares = [];
  /** @type {string | null} */
  card = null;
  /** The card of a hint, which stays marked while the move is entered. @type {string | null} */
  hintedCard = null;

  /** @param {Move[]} moves */
  constructor(moves) {
    this.moves = moves;
  }

  get candidates() {
    const fits = (/** @type {Move} */ move) => this.squares.every((square, step) => move.path[step] === square);
    return this.moves.filter((move) => fits(move) && (this.card === null || move.card === this.card));
  }

  /** The squares that can be picked next. */
  get targets() {
    return new Set(this.candidates.flatMap((move) => move.path[this.squares.length] ?? []));
  }

  /** The moves that need no further square. There are several if both cards fit the step, or if the side must pass. */
  get complete() {
    return this.candidates.filter((move) => move.path.length === this.squares.length);
  }

  /** @param {string} square @returns {Move | null} the move, once only one is left */
  pickSquare(square) {
    if (this.targets.has(square)) {
      this.squares.push(square);
    } else if (this.squares.at(-1) === square) {
      this.squares.pop();
    } else {
      this.squares = [];
      if (this.targets.has(square)) this.squares.push(square);
    }
    return this.squares.length ? this.#settled() : null;
  }

  /** @param {string} card @returns {Move | null} */
  pickCard(card) {
    this.card = this.card === card ? null : card;
    if (!this.candidates.length) this.squares = [];
    return this.#settled();
  }

  back() {
    if (this.squares.pop() === undefined) this.card = null;
  }

  #settled() {
    return this.complete.length === 1 ? this.complete[0] : null;
  }
}
