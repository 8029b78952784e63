// Draws the two seats, each with a player's name and cards. The side card lies next to the side to move.

import { button, byId, classes, colourOf, html, other, redraw } from "./dom.js";
import { tagOf } from "./game.js";

/** @import {Picker} from "./picker.js" */

/**
 * Draws a card's steps facing its owner, which is upside down for the far seat.
 * @type {(card: Card, far: boolean) => Node}
 */
export function diagram(card, far) {
  const facing = far ? -1 : 1;
  const cells = Array.from({ length: 25 }, (_, index) => {
    const [right, forward] = [((index % 5) - 2) * facing, (2 - Math.floor(index / 5)) * facing];
    const step = card.steps.some((each) => each[0] === right && each[1] === forward);
    return html("i", { class: classes({ step, origin: index === 12 }) });
  });
  return html("span", { class: "steps" }, ...cells);
}

/** @type {(state: State, game: Game, picker: Picker, onPick: (card: string) => void) => void} */
export function drawSeats(state, game, picker, onPick) {
  document.documentElement.classList.toggle("with-cards", state.cards.length > 0);
  const near = game.flipped ? "p2" : "p1";
  for (const side of [near, other(near)]) {
    const [owner, far] = [/** @type {Side} */ (side), side !== near];
    const drawCard = (/** @type {HeldCard} */ card) => {
      const used = card.name === state.last?.card;
      const note = card.holder ? "" : used ? "just used" : "side card";
      const fits = picker.complete.some((move) => move.card === card.name);
      return button([diagram(card, far), card.name, html("small", {}, note)], () => onPick(card.name), {
        class: classes({ card: true, side: !card.holder, used, fits }),
        "data-key": card.name,
        "aria-pressed": picker.card === card.name,
        disabled: picker.moves.some((move) => move.card === card.name) ? null : "",
      });
    };
    const toMove = state.turn === owner;
    const seat = far ? "far" : "near";
    byId(`${seat}-name`).textContent = tagOf(game.record, owner === "p1" ? "White" : "Black") ?? state.players[owner];
    byId(`${seat}-seat`).dataset.player = colourOf(state, owner) ?? "";
    byId(`${seat}-seat`).classList.toggle("to-move", toMove && state.result === "none");
    redraw(byId(`${seat}-cards`), [
      ...state.cards.filter((card) => card.holder === owner).map(drawCard),
      ...state.cards
        .filter((card) => !card.holder)
        .map((card) => (toMove ? drawCard(card) : html("div", { class: "card-gap" }))),
    ]);
  }
}
