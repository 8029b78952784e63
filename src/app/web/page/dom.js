// Builds the page's elements. Strings always become text, never markup.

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

/** The value for `data-player`, which the style sheet uses to choose a colour. */
export const colourOf = (/** @type {State} */ state, /** @type {Side | null} */ side) =>
  side && state.players[side].toLowerCase();

export const percent = (/** @type {number} */ share) => `${Math.round(100 * share)}%`;

/** @type {(side: Side) => Side} */
export const other = (side) => (side === "p1" ? "p2" : "p1");

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
