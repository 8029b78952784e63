// The controls for choosing the five cards of a game. Each card is either printed or invented by the user.

import { described, diagram } from "./cards.js";
import { html } from "./dom.js";

const INVENTED = "";

/** A step in the engine's notation, such as `ffr`. @type {(right: number, forward: number) => string} */
const spelled = (right, forward) =>
  (forward > 0 ? "f" : "b").repeat(Math.abs(forward)) + (right > 0 ? "r" : "l").repeat(Math.abs(right));

/** The controls for inventing a card, and a function that reads them. @param {State["players"]} players */
function inventor(players) {
  const name = html("input", { "aria-label": "Name", placeholder: "Name", maxlength: 12, spellcheck: "false" });
  const stamps = [players.p1, players.p2].map((colour) => html("option", { value: colour }, `${colour} stamp`));
  const stamp = html("select", { "aria-label": "Stamp" }, ...stamps);
  const cells = Array.from({ length: 25 }, (_, index) => {
    const [right, forward] = [(index % 5) - 2, 2 - Math.floor(index / 5)];
    const step = { type: "checkbox", value: spelled(right, forward), "aria-label": described(right, forward) };
    return index === 12 ? html("i", { class: "origin" }) : html("input", step);
  });
  const read = () => {
    const steps = cells.flatMap((cell) => (cell instanceof HTMLInputElement && cell.checked ? cell.value : []));
    // The name goes into a protocol command, so allow only letters.
    if (!/^[a-z]+$/i.test(name.value.trim())) throw new Error("An invented card needs a name of letters from a to z.");
    if (!steps.length) throw new Error(`Tick the squares that ${name.value.trim()} steps to.`);
    return `${name.value.trim()}:${stamp.value}:${steps.join("+")}`;
  };
  const grid = html("div", { class: "steps" }, ...cells);
  return { element: html("div", { class: "inventor", hidden: "" }, name, stamp, grid), read };
}

/**
 * The controls for one card, and a function that returns the chosen card in the engine's notation.
 * @type {(card: HeldCard, players: State["players"], printed: Card[]) => {element: HTMLElement, read: () => string}}
 */
export function cardChoice(card, players, printed) {
  const known = card.deck === "invented" ? [card, ...printed] : printed;
  const written = (/** @type {Card} */ { name, deck, stamp, steps }) =>
    deck === "invented" ? `${name}:${players[stamp]}:${steps.map((step) => spelled(...step)).join("+")}` : name;
  const options = known.map((each) => html("option", { value: written(each) }, each.name));
  const own = html("option", { value: INVENTED }, "Draw your own…");
  const select = html("select", { class: "printed" }, own, ...options);
  select.value = written(card);
  const invented = inventor(players);
  const preview = html("div", { class: "preview" });
  const adapt = () => {
    const chosen = known.find((each) => written(each) === select.value);
    preview.replaceChildren(chosen ? diagram(chosen, false) : "");
    // The side card has the colour of its stamp, which says who starts.
    preview.dataset.player = (chosen && players[card.holder ?? chosen.stamp].toLowerCase()) ?? "";
    invented.element.hidden = chosen !== undefined;
  };
  select.addEventListener("input", adapt);
  adapt();
  const label = html("label", {}, card.holder ? players[card.holder] : "Side card", select);
  return {
    element: html("div", {}, label, preview, invented.element),
    read: () => (select.value === INVENTED ? invented.read() : select.value),
  };
}
