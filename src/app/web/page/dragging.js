// Drag and drop for pieces and arrows. A drag picks its first and last squares, just as two clicks would.

import { html } from "./dom.js";

/** If the pointer moves less than this, the press counts as a click. */
const LEAST_DRAG_PIXELS = 6;

/**
 * `onDrop` is called just before the last square is picked.
 * @param {HTMLElement} board @param {(square: string) => void} onPick @param {(square: string) => void} onDrop
 */
export function listenToDrags(board, onPick, onDrop) {
  // An open dialog covers everything outside it.
  const layer = board.closest("dialog") ?? document.body;
  const ghost = layer.appendChild(html("div", { class: "square ghost", hidden: "" }));
  /** @type {(x: number, y: number) => HTMLElement | undefined} */
  const squareAt = (x, y) =>
    /** @type {HTMLElement | undefined} */ (document.elementsFromPoint(x, y).find((each) => each.parentNode === board));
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
      const picture = square.matches(".aiming") ? null : square.querySelector(".piece");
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
      if (square?.matches(".target")) [onDrop, onPick].forEach((tell) => tell(square.dataset.key ?? ""));
    });
  }
  // The browser fires a click at the end of a drag, which must not pick a square again.
  board.addEventListener("click", (event) => hasDragged && event.detail > 0 && event.stopImmediatePropagation(), true);
}
