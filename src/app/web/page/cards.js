// Draws both players' cards for a board. The side card lies next to the side to move.

import { button, classes, glide, html, redraw } from "./dom.js";

/** @import {Picker} from "./picker.js" */

/** A longer name is set in smaller type. */
const SHORT_NAME = 8;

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

/** A step in words, as its holder sees it. @type {(right: number, forward: number) => string} */
export const described = (right, forward) =>
  [
    forward && `${Math.abs(forward)} ${forward > 0 ? "forward" : "back"}`,
    right && `${Math.abs(right)} ${right > 0 ? "right" : "left"}`,
  ]
    .filter(Boolean)
    .join(", ");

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
        const [hinted, long] = [card.name === picker.hintedCard, card.name.length > SHORT_NAME];
        const whose = card.holder ? `${state.players[card.holder]}'s card` : note;
        const steps = card.steps.map(([right, forward]) => described(right, forward)).join("; ");
        const parts = [diagram(card, far), html("span", { class: "name" }, card.name), " ", html("small", {}, note)];
        return button(parts, () => this.#onPick(card.name), {
          class: classes({ card: true, side: !card.holder, used, fits, hinted, long }),
          "aria-label": `${card.name}, ${whose}: ${steps}`,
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
