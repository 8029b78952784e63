// Draws the list of moves: the main line in two columns, with its comments and variations between the rows.

import { button, byId, classes, html, redraw } from "./dom.js";
import { firstPlace, lineOf, markOf, moveNumber, tagOf } from "./game.js";

/** @import {Table} from "./table.js" */

/** @type {Record<number, string>} */
const SIGNS = { 1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!", 10: " =", 13: " ∞", 14: " +=", 15: " =+" };
Object.assign(SIGNS, { 16: " ±", 17: " ∓", 18: " +−", 19: " −+" });
const FAULT_MARKS = { mistake: 2, blunder: 4, inaccuracy: 6 };
const FAULTS = Object.fromEntries(Object.entries(FAULT_MARKS).map(([fault, mark]) => [mark, fault]));
/** Matches if the review confirms the author's own mark. Format 2 reviews say so only in prose. */
const AS_MARKED = /\[%review [^[\]]*as_marked=true|, as marked:/;

/** The sentences of a review's note: the evaluation, the verdict, its reason, and the turning point. */
const REVIEWS_WORDS = RegExp(
  [
    /\[%eval [^[\]]*\] (\w+ wins[\w, ]*|\w+ \d+%|Drawn)\./,
    /( \w+(, as marked)?: it costs \d+%\.)?/,
    /( It [\w:, ]+\.(?=( The turning point\.)? \[%review [^[\]]*reason=))?/,
    /( The turning point\.)?/,
  ]
    .map((part) => part.source)
    .join(""),
);
/** A match's comment on a move: either `book`, or an optional score and depth and then a time such as `0.051s`. */
const MATCH_WORDS = /^(book$|([+-]?M?[\d.]+\/\d+ )?\d+\.\d{3}s(?!\S))/;

/**
 * Draws the author's marks and the review's mark separately, although a record stores both in one list.
 * @type {(ply: Ply, fault: JudgedMove["fault"] | undefined) => (Node | string)[]}
 */
function signsOf({ marks = [], comment = "" }, fault) {
  const isAuthorsToo = AS_MARKED.test(comment);
  const authors = marks.filter((mark) => !fault || isAuthorsToo || mark !== FAULT_MARKS[fault]);
  const signs = authors.flatMap((mark) => SIGNS[mark] ?? []).join(" ");
  const reviews = fault ? [" ", html("mark", { title: `Review: ${fault}` }, SIGNS[FAULT_MARKS[fault]])] : [];
  return [html("b", {}, signs), ...reviews];
}

/** @param {Table} table */
export function drawMoves(table) {
  const { game } = table;
  const [first, current, isReviewed] = [
    firstPlace(game),
    lineOf(game)[game.cursor - 1],
    tagOf(game.record, "AnalysisEngine"),
  ];
  const [isMatch, next] = [tagOf(game.record, "Match"), table.faultAhead && game.record.main.plies[game.cursor]];

  /** A comment without the text that reviews and matches generate. @param {string | undefined} comment */
  const remark = (comment = "") => {
    const own = (isReviewed ? comment.replace(REVIEWS_WORDS, "") : comment).replace(/\[%[^[\]]*\]/g, "").trim();
    const text = isMatch ? own.replace(MATCH_WORDS, "").trim() : own;
    return text ? [html("span", { class: "comment" }, text)] : [];
  };

  /** @type {(ply: Ply, route: Route, before: number, isNumbered: boolean) => Node} */
  const move = (ply, route, before, isNumbered) => {
    const judged = route.length ? undefined : game.review?.moves[before];
    const colour = markOf(judged) ?? ply.marks?.map((mark) => FAULTS[mark]).findLast(Boolean) ?? "";
    const number = isNumbered ? html("small", {}, moveNumber(first + before)) : "";
    return button([number, ply.move, ...signsOf(ply, judged?.fault)], () => table.select(route, before + 1), {
      class: classes({ [colour]: true, ahead: ply === next }),
      "aria-current": ply === current?.ply,
      "data-key": [...route.flat(), before + 1].join("."),
      title: judged?.reason && `It ${judged.reason}.`,
      // Tab reaches only one move: the current one, or else the first.
      tabindex: ply === (current?.ply ?? game.record.main.plies[0]) ? 0 : -1,
    });
  };

  /**
   * The comment and variations that follow the move at `index` of its line.
   * @type {(ply: Ply, route: Route, index: number, before: number) => Node[]}
   */
  const asides = (ply, route, index, before) => [
    ...remark(ply.comment),
    ...(ply.variations ?? []).map((line, choice) => variation(line, [...route, [index, choice]], before)),
  ];

  /** @type {(line: Variation, route: Route, before: number) => Node} */
  const variation = (line, route, before) => {
    let isInterrupted = true;
    const parts = line.plies.flatMap((ply, index) => {
      const own = move(ply, route, before + index, isInterrupted || (first + before + index) % 2 === 0);
      const after = asides(ply, route, index, before + index);
      isInterrupted = after.length > 0;
      return [own, ...after];
    });
    const judged = route.length === 1 ? game.review?.moves[before] : undefined;
    const labels = markOf(judged) ? { [judged?.move ?? ""]: "Why", [judged?.better?.line[0] ?? ""]: "Better" } : {};
    return html(
      "span",
      { class: "variation", "data-label": labels[line.plies[0]?.move] },
      ...remark(line.intro),
      ...parts,
    );
  };

  const aside = (/** @type {Node[]} */ parts) => (parts.length ? [html("li", { class: "aside" }, ...parts)] : []);
  const items = aside(remark(game.record.main.intro));
  let isInterrupted = true;
  game.record.main.plies.forEach((ply, index) => {
    const [isSecond, after] = [(first + index) % 2 === 1, aside(asides(ply, [], index, index))];
    const own = html("li", { class: isSecond ? "second" : "first" }, move(ply, [], index, isInterrupted || !isSecond));
    items.push(own, ...after);
    isInterrupted = after.length > 0;
  });
  const wasOnCurrent = document.activeElement?.matches('#moves [tabindex="0"]');
  redraw(byId("moves"), items);
  /** @type {HTMLElement | null} */ (wasOnCurrent ? byId("moves").querySelector('[tabindex="0"]') : null)?.focus({
    preventScroll: true,
  });
  keepInView(
    byId("moves"),
    document.querySelector("#moves .ahead") ?? document.querySelector("#moves [aria-current=true]"),
  );
}

/** The up and down arrows take the focus through all moves, those of variations too. @param {KeyboardEvent} event */
export function moveFocus(event) {
  const [moves, step] = [[...byId("moves").querySelectorAll("button")], { ArrowUp: -1, ArrowDown: 1 }[event.key]];
  if (!step) return;
  event.preventDefault();
  moves[moves.findIndex((move) => move === event.target) + step]?.focus();
}

/**
 * Scrolls as little as possible, so that the list does not jump under the mouse.
 * @type {(list: Element, item: Element | null) => void}
 */
function keepInView(list, item) {
  if (!item) return void (list.scrollTop = 0);
  const [outer, inner] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  list.scrollTop += Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
}
