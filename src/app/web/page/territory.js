// Draws Amazons territory: the regions that one side owns, and which side is nearer to each contested square.

import { centreOf } from "./board.js";
import { SIDES, byId, colourOf, svg } from "./dom.js";

/** @type {(region: Region) => Side | undefined} */
function ownerOf(region) {
  const present = SIDES.filter((side) => region[side].amazons.length);
  return present.length === 1 ? present[0] : undefined;
}

/** @type {(bounds: {least: number, most: number}) => string} */
const movesText = ({ least, most }) => (least === most ? `${least}` : `${least}–${most}`);

/** @type {(layer: SVGElement, state: State, flipped: boolean, regions: Region[] | null) => void} */
export function drawTerritory(layer, state, flipped, regions) {
  const shapes = (regions ?? []).flatMap((region) => {
    const owner = ownerOf(region);
    const size = owner ? 0.62 : 0.3;
    const tiles = SIDES.flatMap((side) =>
      region[side].nearer.map((square) => {
        const [x, y] = centreOf(state, flipped, square).map((centre) => centre - size / 2);
        return svg("rect", { x, y, width: size, height: size, rx: size / 5, "data-player": colourOf(state, side) });
      }),
    );
    if (!owner) return tiles;
    const [x, y] = centreOf(state, flipped, region.squares[0]);
    return [...tiles, svg("text", { x, y, "data-player": colourOf(state, owner) }, movesText(region[owner]))];
  });
  layer.replaceChildren(...shapes);
  byId("counts").hidden = !regions;
  byId("counts").textContent = SIDES.map((side) => `${state.players[side]}: ${countText(regions ?? [], side)}.`).join(
    "\n",
  );
}

/** @type {(regions: Region[], side: Side) => string} */
function countText(regions, side) {
  const sum = (/** @type {Side | undefined} */ owner, /** @type {(own: Prospects) => number} */ count) =>
    regions.filter((region) => ownerOf(region) === owner).reduce((total, region) => total + count(region[side]), 0);
  const moves = movesText({ least: sum(side, (own) => own.least), most: sum(side, (own) => own.most) });
  return `sure moves ${moves}, nearer squares ${sum(undefined, (own) => own.nearer.length)}`;
}
