// Draws Amazons territory: the regions that one side owns, and which side is nearer to each contested square.

import { centreOf } from "./board.js";
import { SIDES, byId, colourOf, html, redraw, svg } from "./dom.js";

/** @type {(region: Region) => Side | undefined} */
function ownerOf(region) {
  const present = SIDES.filter((side) => region[side].amazons.length);
  return present.length === 1 ? present[0] : undefined;
}

/** @type {(bounds: {least: number, most: number}) => string} */
const movesText = ({ least, most }) => (least === most ? `${least}` : `${least}–${most}`);

/**
 * A disc for a square that a side owns, and a small diamond for one that it is nearer to.
 * @type {(centre: number[], isOwned: boolean, colour: string | null) => SVGElement}
 */
const mark = ([x, y], isOwned, colour) =>
  isOwned
    ? svg("circle", { cx: x, cy: y, r: 0.27, "data-player": colour })
    : svg("path", { d: `M${x} ${y - 0.19}l.19 .19-.19 .19-.19-.19z`, "data-player": colour });

/** @param {State} state */
function key(state) {
  const samples = (/** @type {boolean} */ isOwned) =>
    SIDES.map((side) =>
      svg(
        "svg",
        { class: "sample", viewBox: "0 0 0.7 0.7", "aria-hidden": true },
        mark([0.35, 0.35], isOwned, colourOf(state, side)),
      ),
    );
  return [
    html("p", {}, ...samples(true), "Walled off. The number counts that side's moves there."),
    html("p", {}, ...samples(false), "Still open, but that side gets there first."),
  ];
}

/** @type {(layer: SVGElement, state: State, flipped: boolean, regions: Region[] | null) => void} */
export function drawTerritory(layer, state, flipped, regions) {
  const shapes = (regions ?? []).flatMap((region) => {
    const owner = ownerOf(region);
    const tiles = SIDES.flatMap((side) =>
      region[side].nearer.map((square) => mark(centreOf(state, flipped, square), !!owner, colourOf(state, side))),
    );
    if (!owner) return tiles;
    const [x, y] = centreOf(state, flipped, region.squares[0]);
    return [...tiles, svg("text", { x, y, "data-player": colourOf(state, owner) }, movesText(region[owner]))];
  });
  layer.replaceChildren(...shapes);
  byId("counts").hidden = !regions;
  const counts = SIDES.map((side) => html("p", {}, `${state.players[side]}: ${countText(regions ?? [], side)}.`));
  redraw(byId("counts"), regions ? [...counts, ...key(state)] : []);
}

/** @type {(regions: Region[], side: Side) => string} */
function countText(regions, side) {
  const sum = (/** @type {Side | undefined} */ owner, /** @type {(own: Prospects) => number} */ count) =>
    regions.filter((region) => ownerOf(region) === owner).reduce((total, region) => total + count(region[side]), 0);
  const moves = movesText({ least: sum(side, (own) => own.least), most: sum(side, (own) => own.most) });
  return `sure moves ${moves}, nearer squares ${sum(undefined, (own) => own.nearer.length)}`;
}
