// Drag and drop for pieces and arrows. A drag picks its first and last squares, just as two clicks would.

import { byId } from "./dom.js";

/** If the pointer moves less than this, the press counts as a click. */
const LEAST_DRAG_PIXELS = 6;

/** @type {(x: number, y: number) => HTMLElement | undefined} */
const squareAt = (x, y) =>
  /** @type {HTMLElement | undefined} */ (document.elementsFromPoint(x, y).find((each) => each.matches(".square")));

/** @param {(square: string) => void} onPick */
export function listenToDrags(onPick) {
  const [board, ghost] = [byId("board"), byId("ghost")];
  /** @type {{x: number, y: number, square: HTMLElement, isDragging: boolean} | null} */
  let press = null;
  let hasDragged = false;

  board.addEventListener("pointerdown", ({ button, clientX: x, clientY: y }) => {
    const square = squareAt(x, y);
    press = button === 0 && square?.matches(".grip") ? { x, y, square, isDragging: false } : null;
    hasDragged = false;
  });
  board.addEventListener("pointermove", ({ pointerId, buttons, clientX: x, clientY: y }) => {
    if (!press || !buttons || (!press.isDragging && Math.hypot(x - press.x, y - press.y) < LEAST_DRAG_PIXELS)) return;
    if (!press.isDragging) {
      const { square } = press;
      press.isDragging = hasDragged = true;
      board.setPointerCapture(pointerId);
      const picture = square.matches(".aiming") ? null : square.querySelector("svg:not(.mark)");
      ghost.replaceChildren(picture?.cloneNode(true) ?? "");
      ghost.style.width = `${square.offsetWidth}px`;
      if (!square.matches(".picked")) onPick(square.dataset.key ?? "");
    }
    ghost.hidden = false;
    ghost.style.translate = `calc(${x}px - 50%) calc(${y}px - 50%)`;
  });
  for (const end of /** @type {const} */ (["pointerup", "pointercancel"])) {
    board.addEventListener(end, ({ clientX: x, clientY: y }) => {
      const square = press?.isDragging && end === "pointerup" ? squareAt(x, y) : undefined;
      [press, ghost.hidden] = [null, true];
      if (square?.matches(".target")) onPick(square.dataset.key ?? "");
    });
  }
  // The browser fires a click at the end of a drag, which must not pick a square again.
  board.addEventListener("click", (event) => hasDragged && event.detail > 0 && event.stopImmediatePropagation(), true);
}
