// Draws both players' cards for a board. The side card lies next to the side to move.

import { button, classes, glide, html, redraw } from "./dom.js";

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

export class Hands {
  #elements;
  #onPick;

  /** @param {HTMLElement[]} elements the far hand and the near one @param {(card: string) => void} onPick */
  constructor(elements, onPick = () => {}) {
    this.#elements = elements;
    this.#onPick = onPick;
  }

  /** @param {State} state @param {boolean} flipped @param {Picker} picker @param {boolean} isAnimated */
  draw(state, flipped, picker, isAnimated) {
    const placed = () => this.#elements.flatMap((hand) => [...hand.querySelectorAll("button")]);
    const before = new Map(isAnimated ? placed().map((card) => [card.dataset.key, card.getBoundingClientRect()]) : []);
    this.#elements.forEach((hand, index) => {
      const [far, owner] = [index === 0, (index === 0) === flipped ? "p1" : "p2"];
      const drawCard = (/** @type {HeldCard} */ card) => {
        const used = card.name === state.last?.card;
        const note = card.holder ? "" : used ? "just used" : "side card";
        const fits = picker.complete.some((move) => move.card === card.name);
        return button([diagram(card, far), card.name, html("small", {}, note)], () => this.#onPick(card.name), {
          class: classes({ card: true, side: !card.holder, used, fits }),
          "data-key": card.name,
          "aria-pressed": picker.card === card.name,
          disabled: picker.moves.some((move) => move.card === card.name) ? null : "",
        });
      };
      redraw(hand, [
        ...state.cards.filter((card) => card.holder === owner).map(drawCard),
        ...state.cards
          .filter((card) => !card.holder)
          .map((card) => (state.turn === owner ? drawCard(card) : html("div", { class: "card-gap" }))),
      ]);
    });
    for (const card of isAnimated ? placed() : []) {
      const [from, to] = [before.get(card.dataset.key), card.getBoundingClientRect()];
      if (from && (from.x !== to.x || from.y !== to.y)) glide(card, from);
    }
  }
}
