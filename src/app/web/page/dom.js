// Builds the page's elements. Strings always become text, never markup.

const GLIDE_MS = 140;
/** @type {Side[]} */
export const SIDES = ["p1", "p2"];
export const RESULTS = { p1win: "1-0", p2win: "0-1", draw: "½-½", none: "" };

/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/** @type {<E extends Element>(element: E, attributes: Attributes, children: (Node | string)[]) => E} */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/** @typedef {HTMLElementTagNameMap} Tags */
/** @type {<T extends keyof Tags>(tag: T, attributes?: Attributes, ...children: (Node | string)[]) => Tags[T]} */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: (Node | string)[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(label: (Node | string)[], action: () => void, attributes?: Attributes) => HTMLButtonElement} */
export function button(label, action, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, ...label);
  element.addEventListener("click", action);
  return element;
}

/** The element with this id. It is typed as an input, because only inputs' special properties are ever used. */
export const byId = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** The names of the flags that are set, for a `class` attribute. */
export const classes = (/** @type {Record<string, unknown>} */ flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

/**
 * Replaces only the children that changed, so that a click in progress on an unchanged child is not lost. The focus
 * moves to the new child with the same `data-key`.
 */
export function redraw(/** @type {Element} */ parent, /** @type {Node[]} */ children) {
  const key = parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  const old = [...parent.childNodes];
  children.forEach((child, index) => {
    if (index >= old.length) parent.append(child);
    else if (!old[index].isEqualNode(child)) old[index].replaceWith(child);
  });
  old.slice(children.length).forEach((surplus) => surplus.remove());
  const successor = key && parent.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/** Leaves equal text alone, so that the browser need not lay it out again. */
export function setText(/** @type {Node} */ element, /** @type {string} */ text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Animates `element` from the place `from` to where it is. It starts after `turn` other such animations.
 * @type {(element: Element, from: DOMRect, manner?: {turn?: number, grows?: boolean}) => void}
 */
export function glide(element, from, { turn = 0, grows = false } = {}) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const to = element.getBoundingClientRect();
  const [x, y] = [from.x + from.width / 2 - to.x - to.width / 2, from.y + from.height / 2 - to.y - to.height / 2];
  const start = { translate: `${x}px ${y}px`, scale: grows ? 0 : 1 };
  const timing = { duration: GLIDE_MS, delay: turn * GLIDE_MS, easing: "ease-out" };
  element.animate([start, { translate: "0 0", scale: 1 }], { ...timing, fill: "backwards" });
}

/** The value for `data-player`, which the style sheet uses to choose a colour. */
export const colourOf = (/** @type {State} */ state, /** @type {Side | null} */ side) =>
  side && state.players[side].toLowerCase();

/** @type {(file: number, rank: number) => string} */
export const squareName = (file, rank) => String.fromCharCode(97 + file) + (rank + 1);

export const percent = (/** @type {number} */ share) => `${Math.round(100 * share)}%`;

/** A score of `side`, from p1's point of view. @type {(score: number, isMate: boolean, side: Side) => string} */
export function scoreText(score, isMate, side) {
  const sign = (side === "p1" ? score : -score) < 0 ? "−" : "+";
  return sign + (isMate ? `M${Math.abs(score)}` : (Math.abs(score) / 100).toFixed(2));
}

/** @type {(side: Side) => Side} */
export const other = (side) => (side === "p1" ? "p2" : "p1");

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
