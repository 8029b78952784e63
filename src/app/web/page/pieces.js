// The pictures of the pieces and of the marks on the board.

import { colourOf, html, svg } from "./dom.js";

const path = (/** @type {string} */ d, attributes = {}) => svg("path", { d, ...attributes });
/** @type {(cx: number, cy: number, r: number) => SVGElement} */
const circle = (cx, cy, r) => svg("circle", { cx, cy, r });

/** Each is drawn in a box of 100 by 100. @type {Record<string, SVGElement[] | undefined>} */
const SHAPES = {
  amazon: [
    path("M27 70 18 31l19 19 13-28 13 28 19-19-9 39z"),
    svg("rect", { x: 24, y: 72, width: 52, height: 11, rx: 4 }),
    circle(18, 28, 6),
    circle(50, 19, 6),
    circle(82, 28, 6),
  ],
  burnt: [
    svg("rect", { x: 10, y: 10, width: 80, height: 80, rx: 14 }),
    path("M52 26c3 14 15 19 15 32a17 17 0 0 1-34 0c0-7 4-11 8-15 0 5 2 8 5 9-1-10 1-19 6-26z", { class: "ember" }),
  ],
  pawn: [path("M29 80c0-19 8-31 21-31s21 12 21 31z"), circle(50, 37, 13)],
  master: [
    path("M22 86c1-23 11-38 28-38s27 15 28 38z"),
    circle(50, 39, 13),
    path("M17 34 50 11l33 23z"),
    path("M40 54l19 22M60 54 50 66M28 76h44", { class: "sash" }),
  ],
  temple: [
    path("M8 14q42 10 84 0l-3 12H76v9h9v8h-9v47h-9V43H33v47h-9V43h-9v-8h9v-9H11zm25 12v9h34v-9z", {
      "fill-rule": "evenodd",
    }),
  ],
};

/** A kind without a picture is shown by its symbol. @type {(state: State, piece: Piece, role: string) => Element} */
export function drawPiece(state, { kind, owner, symbol }, role) {
  const shapes = SHAPES[kind]?.map((shape) => shape.cloneNode());
  if (!shapes) return html("span", { class: role }, symbol);
  return svg("svg", { class: role, viewBox: "0 0 100 100", "data-player": colourOf(state, owner) }, ...shapes);
}
