// Draws the squares, the pieces and suggested moves, and handles clicks and arrow keys on the board.

import { byId, classes, colourOf, html, redraw, svg } from "./dom.js";

/** @import {Picker} from "./picker.js" */

/** The square that gets the focus when the user tabs to the board. */
let entrance = "";

/** A square's column and row on the screen. @type {(state: State, flipped: boolean, square: string) => number[]} */
function placeOf(state, flipped, square) {
  const [file, rank] = [square.charCodeAt(0) - 97, Number(square.slice(1)) - 1];
  return flipped ? [state.files - 1 - file, rank] : [file, state.ranks - 1 - rank];
}

/** Measured in squares from the top left. @type {(state: State, flipped: boolean, square: string) => number[]} */
export const centreOf = (state, flipped, square) => placeOf(state, flipped, square).map((place) => place + 0.5);

/** @type {(state: State, piece: Piece, isMark: boolean) => Node} */
function drawPiece(state, piece, isMark) {
  if (!document.getElementById(`piece-${piece.kind}`)) return html("span", {}, piece.symbol);
  const attributes = { class: isMark ? "mark" : null, "data-player": colourOf(state, piece.owner) };
  return svg("svg", attributes, svg("use", { href: `#piece-${piece.kind}` }));
}

/** @type {(state: State, flipped: boolean, picker: Picker) => void} */
export function drawBoard(state, flipped, picker) {
  const pieces = new Map(state.pieces.map((piece) => [piece.square, piece]));
  const { squares: picked, targets } = picker;
  // While the player aims the arrow, draw the amazon on its destination.
  const moving = picked.length > 1 && targets.size > 0 && pieces.get(picked[0]);
  if (moving) {
    pieces.delete(picked[0]);
    pieces.set(picked[1], moving);
  }
  const [squares, origins] = [/** @type {HTMLElement[]} */ ([]), new Set(picker.moves.map((move) => move.path[0]))];
  for (let index = 0; index < state.files * state.ranks; index++) {
    const [file, rank] = [index % state.files, Math.floor(index / state.files)];
    const name = String.fromCharCode(97 + file) + (rank + 1);
    const [column, row] = placeOf(state, flipped, name);
    const piece = pieces.get(name);
    const flags = {
      square: true,
      dark: (file + rank) % 2 === 0,
      last: state.last?.path.includes(name),
      picked: picked.includes(name) && !targets.has(name),
      [picked.length ? "target" : "movable"]: targets.has(name),
      aiming: moving,
      // A drag starts from the last square picked, or from any piece that could be picked first.
      grip: picked.at(-1) === name || (!moving && !(picked.length && targets.has(name)) && origins.has(name)),
      occupied: piece,
    };
    const label = [
      name,
      piece?.owner && state.players[piece.owner],
      piece?.kind,
      targets.has(name) && "(can be picked)",
    ];
    squares[row * state.files + column] = html(
      "button",
      { class: classes(flags), "data-key": name, "aria-label": label.filter(Boolean).join(" "), tabindex: -1 },
      ...state.marks.filter((mark) => mark.square === name).map((mark) => drawPiece(state, mark, true)),
      piece ? drawPiece(state, piece, false) : "",
      row === state.ranks - 1 ? html("small", { class: "file" }, name[0]) : "",
      column === 0 ? html("small", { class: "rank" }, name.slice(1)) : "",
    );
  }
  (squares.find((square) => square.dataset.key === entrance) ?? squares[state.files * (state.ranks - 1)]).tabIndex = 0;
  byId("table").style.setProperty("--files", String(state.files));
  byId("table").style.setProperty("--ranks", String(state.ranks));
  for (const overlay of ["territory", "arrows"])
    byId(overlay).setAttribute("viewBox", `0 0 ${state.files} ${state.ranks}`);
  redraw(byId("board"), squares);
}

/**
 * Draws an arrow for each move. The move's key is the CSS class that colours it.
 * @type {(state: State, flipped: boolean, moves: Record<string, Move | undefined>) => void}
 */
export function drawArrows(state, flipped, moves) {
  const arrows = Object.entries(moves).map(([name, move]) => {
    const points = (move?.path ?? []).map((square) => centreOf(state, flipped, square));
    return svg("g", { class: name }, ...arrow(points));
  });
  byId("arrows").replaceChildren(...arrows);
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

export function focusBoard() {
  /** @type {HTMLElement | null} */ (byId("board").querySelector('[tabindex="0"]'))?.focus({ preventScroll: true });
}

/** @param {(square: string) => void} onPick */
export function listenToBoard(onPick) {
  const board = byId("board");
  board.addEventListener("click", (event) => {
    const square = /** @type {Element} */ (event.target).closest("button");
    // Drop the focus after a mouse click, so that the arrow keys step through the game instead of the squares.
    if (event.detail > 0) square?.blur();
    if (square?.dataset.key) onPick(square.dataset.key);
  });
  board.addEventListener("keydown", (event) => {
    const squares = [...board.querySelectorAll("button")];
    const files = Number(byId("table").style.getPropertyValue("--files"));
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
    entrance = next.dataset.key ?? "";
    next.focus();
  });
}
