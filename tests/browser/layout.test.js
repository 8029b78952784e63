// The layout, on screens of different shapes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { forEachTest } from "./harness.js";

const SCREENS = [
  [360, 640],
  [320, 568],
  [1280, 590],
  [740, 360],
  [640, 360],
  [820, 1180],
  [1280, 860],
];
const PARTS = ["header", "#far-seat", "#board", "#near-seat", "#status", ".asking", ".buttons"];

let board, page;
forEachTest((fresh) => ({ board, page } = fresh));

const boxes = (selectors) =>
  page.evaluate((all) => all.map((each) => document.querySelector(each).getBoundingClientRect().toJSON()), selectors);

for (const [game, fen, clicks] of [
  ["Amazons", "3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3 w - - 0 1", ["d1", "d7"]],
  ["Onitama", "ppmpp/5/5/5/PPMPP w elephant,rooster crab,horse boar", ["a1", "b2"]],
]) {
  test(`the board of ${game}, its prompt and its controls are seen together, and none overlaps`, async () => {
    await board.openFen(fen);
    await board.click(...clicks);
    for (const [width, height] of SCREENS) {
      await page.setViewportSize({ width, height });
      const found = await boxes(PARTS);
      found.forEach((box, index) => {
        const part = `${PARTS[index]} at ${width}×${height}`;
        assert.ok(box.top >= 0 && box.left >= 0 && box.right <= width && box.bottom <= height, `${part} is cut off`);
        const apart = (other) =>
          Math.min(box.right - other.left, other.right - box.left, box.bottom - other.top, other.bottom - box.top) < 1;
        assert.ok(found.slice(index + 1).every(apart), `${part} overlaps`);
      });
      assert.ok(found[PARTS.indexOf("#board")].width >= Math.min(width, height) * 0.65, `small at ${width}×${height}`);
      const spills = (each) => each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 1;
      for (const part of await page.locator(".asking, .buttons button:visible, header, .seat").all()) {
        assert.ok(!(await part.evaluate(spills)), `${await part.textContent()} spills at ${width}×${height}`);
      }
      const surplus = await page.$eval("html", (root) => root.scrollWidth - root.clientWidth);
      assert.equal(surplus, 0, `the page scrolls sideways at ${width}×${height}`);
    }
  });
}

test("the controls stay put through a game, its review and its analysis", async () => {
  await board.open('[FEN "5/2m2/2P2/p4/M4 w crab,ox boar,horse eel"] 1. ox:c3d3 boar:a2a1 0-1', 2);
  const controls = ["#previous", "#next", "#undo", "#review"];
  const places = await boxes(controls);
  for (const [control, part, text] of [
    ["#review", "#verdict", "Better was"],
    ["#analyse", "#lines", "M1"],
    ["#next", "#status", "Blue to move"],
    ["#next", "#status", "Blue wins"],
  ]) {
    await page.click(control);
    await board.expect(part, text);
    assert.deepEqual(await boxes(controls), places);
  }
});
