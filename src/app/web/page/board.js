// The board as a component. A page can have several. Each compares the position that it is given with the one that it
// shows, changes only the squares that differ, and animates a step of one move.

import { Hands } from "./cards.js";
import { classes, glide, html, redraw, svg, squareName } from "./dom.js";
import { listenToDrags } from "./dragging.js";
import { Picker } from "./picker.js";
import { drawPiece } from "./pieces.js";

/**
 * A square's element, and what it shows.
 * @typedef {{element: HTMLElement, piece: Element | null, look: string}} Square
 */

/** A square's column and row on the screen. @type {(state: State, flipped: boolean, square: string) => number[]} */
function placeOf(state, flipped, square) {
  const [file, rank] = [square.charCodeAt(0) - 97, Number(square.slice(1)) - 1];
  return flipped ? [state.files - 1 - file, rank] : [file, state.ranks - 1 - rank];
}

/** Measured in squares from the top left. @type {(state: State, flipped: boolean, square: string) => number[]} */
export const centreOf = (state, flipped, square) => placeOf(state, flipped, square).map((place) => place + 0.5);

/** Whether `later` is one move after `earlier`. @type {(earlier: State, later: State) => boolean} */
const isNext = (earlier, later) =>
  later.start === earlier.start &&
  later.history.length === earlier.history.length + 1 &&
  earlier.history.every((move, ply) => move === later.history[ply]);

export class Board {
  /** A layer between the pieces and the arrows for the page to draw on. Its unit is one square. */
  overlay = svg("svg", { class: "overlay", "aria-hidden": true });
  isAnimated = true;
  #arrows = svg("svg", { class: "arrows", "aria-hidden": true });
  #grid = html("div", { class: "squares" });
  /** @type {Map<string, Square>} */
  #squares = new Map();
  /** Everything that the grid was built for. If it changes, the grid is built anew. */
  #layout = "";
  /** @type {State | null} */
  #state = null;
  #flipped = false;
  /** The square on which the user has just dropped a piece or an arrow, which therefore needs no animation. */
  #dropped = "";
  #element;
  #hands;
  #isPlayable;

  /**
   * `hands` are the elements for the far and the near player's cards. Without `onPick`, the board is only for show.
   * @param {HTMLElement} element
   * @param {{hands: HTMLElement[], onPick?: (square: string) => void, onPickCard?: (card: string) => void}} config
   */
  constructor(element, { hands, onPick, onPickCard }) {
    this.#element = element;
    this.#hands = new Hands(hands, onPickCard);
    this.#isPlayable = !!onPick;
    element.classList.add("board");
    element.replaceChildren(this.#grid, this.overlay, this.#arrows);
    if (!onPick) return;
    listenToDrags(this.#grid, onPick, (square) => (this.#dropped = square));
    this.#grid.addEventListener("keydown", (event) => this.#moveFocus(event));
    this.#grid.addEventListener("click", (event) => {
      const square = /** @type {Element} */ (event.target).closest("button");
      // Drop the focus after a mouse click, so that the arrow keys step through the game instead of the squares.
      if (event.detail > 0) square?.blur();
      if (square?.dataset.key) onPick(square.dataset.key);
    });
  }

  /** Shows a position, and the part of a move that `picker` holds. @param {State} state */
  draw(state, flipped = false, picker = new Picker([])) {
    const layout = JSON.stringify([state.files, state.ranks, state.players, state.marks, flipped]);
    const before = layout === this.#layout ? this.#state : null;
    if (!before) this.#build(state, flipped);
    [this.#layout, this.#state, this.#flipped] = [layout, state, flipped];

    const { squares: picked, targets } = picker;
    const pieces = new Map(state.pieces.map((piece) => [piece.square, piece]));
    // While the player aims the arrow, draw the amazon on its destination.
    const aiming = picked.length > 1 && targets.size > 0 && pieces.get(picked[0]);
    if (aiming) {
      pieces.delete(picked[0]);
      pieces.set(picked[1], aiming);
    }
    const [origins, changed] = [new Set(picker.moves.map((move) => move.path[0])), new Set()];
    for (const [name, square] of this.#squares) {
      const [piece, isTarget] = [pieces.get(name), targets.has(name)];
      if (this.#place(state, square, piece)) changed.add(name);
      const flags = {
        square: true,
        dark: square.element.matches(".dark"),
        last: state.last?.path.includes(name),
        picked: picked.includes(name) && !isTarget,
        [picked.length ? "target" : "movable"]: isTarget,
        aiming,
        // A drag starts from the last square picked, or from any piece that could be picked first.
        grip: picked.at(-1) === name || (!aiming && !(picked.length && isTarget) && origins.has(name)),
        occupied: piece,
      };
      const label = [name, piece?.owner && state.players[piece.owner], piece?.kind, isTarget && "(can be picked)"];
      setIfOther(square.element, "class", classes(flags));
      if (this.#isPlayable) setIfOther(square.element, "aria-label", label.filter(Boolean).join(" "));
    }

    const from = this.isAnimated ? before : null;
    const [isForward, isBack] = [!!from && isNext(from, state), !!from && isNext(state, from)];
    if (aiming) this.#animate(picked, changed);
    else if (isForward) this.#animate(state.last?.path ?? [], changed);
    else if (isBack) this.#animate(from?.last?.path.slice(0, 2).reverse() ?? [], changed);
    if (changed.size) this.#dropped = "";
    this.#hands.draw(state, flipped, picker, isForward || isBack);
  }

  /** @param {Record<string, Move | undefined>} moves each by the CSS class that colours its arrow */
  drawArrows(moves) {
    const [state, flipped] = [this.#state, this.#flipped];
    if (!state) return;
    const arrows = Object.entries(moves).map(([name, move]) => {
      const points = (move?.path ?? []).map((square) => centreOf(state, flipped, square));
      return svg("g", { class: name }, ...arrow(points));
    });
    redraw(this.#arrows, arrows);
  }

  focus() {
    /** @type {HTMLElement | null} */ (this.#grid.querySelector('[tabindex="0"]'))?.focus({ preventScroll: true });
  }

  /** @param {State} state @param {boolean} flipped */
  #build(state, flipped) {
    const { files, ranks, marks } = state;
    const entrance = /** @type {HTMLElement | null} */ (this.#grid.querySelector('[tabindex="0"]'))?.dataset.key;
    const [elements, hadFocus] = [/** @type {HTMLElement[]} */ ([]), this.#grid.contains(document.activeElement)];
    this.#squares.clear();
    for (let index = 0; index < files * ranks; index++) {
      const [file, rank] = [index % files, Math.floor(index / files)];
      const name = squareName(file, rank);
      const [column, row] = placeOf(state, flipped, name);
      const element = html(
        this.#isPlayable ? "button" : "div",
        {
          class: classes({ dark: (file + rank) % 2 === 0 }),
          "data-key": name,
          ...(this.#isPlayable && { type: "button", tabindex: -1 }),
        },
        ...marks.filter((mark) => mark.square === name).map((mark) => drawPiece(state, mark, "mark")),
        row === ranks - 1 ? html("small", { class: "file", "data-label": name[0] }) : "",
        column === 0 ? html("small", { class: "rank", "data-label": name.slice(1) }) : "",
      );
      elements[row * files + column] = element;
      this.#squares.set(name, { element, piece: null, look: "" });
    }
    this.#grid.replaceChildren(...elements);
    this.#element.style.setProperty("--files", String(files));
    this.#element.style.setProperty("--ranks", String(ranks));
    for (const layer of [this.overlay, this.#arrows]) layer.setAttribute("viewBox", `0 0 ${files} ${ranks}`);
    // Tab reaches only one square: the last that had the focus, or else the one at the bottom left.
    if (this.#isPlayable) (this.#squares.get(entrance ?? "")?.element ?? elements[files * (ranks - 1)]).tabIndex = 0;
    if (hadFocus) this.focus();
  }

  /** Returns whether the square had to change. @param {State} state @param {Square} square @param {Piece} [piece] */
  #place(state, square, piece) {
    const look = piece ? `${piece.owner} ${piece.kind}` : "";
    if (look === square.look) return false;
    square.piece?.remove();
    [square.piece, square.look] = [piece ? drawPiece(state, piece, "piece") : null, look];
    if (square.piece) square.element.insertBefore(square.piece, square.element.querySelector("small"));
    return true;
  }

  /**
   * Slides the piece from `path[0]` to `path[1]`, and then the arrow on to `path[2]`. It skips a step that is already
   * on the screen.
   * @param {string[]} path @param {Set<string>} changed the squares whose pieces have just appeared or gone
   */
  #animate(path, changed) {
    const steps = path.slice(1).flatMap((to, step) => (changed.has(to) && to !== this.#dropped ? step : []));
    steps.forEach((step, turn) => {
      const [from, to] = [path[step], path[step + 1]].map((name) => this.#squares.get(name));
      if (from && to?.piece) glide(to.piece, from.element.getBoundingClientRect(), { turn, grows: step > 0 });
    });
  }

  /** @param {KeyboardEvent} event */
  #moveFocus(event) {
    const [squares, files] = [[...this.#grid.querySelectorAll("button")], this.#state?.files ?? 1];
    const here = squares.findIndex((square) => square === event.target);
    /** @type {Record<string, number>} */
    const steps = {
      ArrowLeft: here % files ? -1 : 0,
      ArrowRight: (here + 1) % files ? 1 : 0,
      ArrowUp: -files,
      ArrowDown: files,
    };
    if (!(event.key in steps)) return;
    event.preventDefault();
    event.stopPropagation();
    const next = squares[here + steps[event.key]] ?? squares[here];
    squares.forEach((square) => (square.tabIndex = square === next ? 0 : -1));
    next.focus();
  }
}

/** @type {(element: Element, name: string, value: string) => void} */
function setIfOther(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

/** An arrow for the piece's move, then a dotted line for the shot. @type {(points: number[][]) => Node[]} */
function arrow(points) {
  return points.slice(1).flatMap(([x, y], step) => {
    const [x1, y1] = points[step];
    const length = Math.hypot(x - x1, y - y1);
    const [dx, dy] = [(x - x1) / length, (y - y1) / length];
    const [x2, y2] = [x - 0.3 * dx, y - 0.3 * dy];
    if (step > 0)
      return [svg("line", { class: "shot", x1, y1, x2, y2 }), svg("circle", { class: "shot", cx: x, cy: y, r: 0.24 })];
    const head = [x, y, x2 - 0.2 * dy, y2 + 0.2 * dx, x2 + 0.2 * dy, y2 - 0.2 * dx];
    return [
      svg("line", { x1: x1 + 0.25 * dx, y1: y1 + 0.25 * dy, x2, y2 }),
      svg("polygon", { points: head.join(" ") }),
    ];
  });
}
