// Small things on the board's screens: prompts, cards, the keyboard, screen readers and a lost connection.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, forEachTest } from "./harness.js";

let server, board, page;
forEachTest((fresh) => ({ server, board, page } = fresh));

test("a pass is played after Hint or Flip", async () => {
  for (const [control, card] of Object.entries({ "#hint": "aa", "#flip": "bb" })) {
    await board.openFen(`ppmpp/5/5/5/PPMPP w aa:red:b,bb:red:bb crab,ox ${card === "aa" ? "boar" : "eel"}`);
    await page.click(control);
    await (control === "#hint" ? board.expect("#prompt", "Hint") : board.expect("#near-name", "Blue"));
    await page.click(`#choices [data-key="${card}:pass"]`);
    await board.expect("#moves", `${card}:pass`);
  }
});

test("a hint's card stays marked when both cards fit its step", async () => {
  await board.openFen("5/2m2/2P2/p4/M4 w crab,ox boar,horse eel");
  await page.click("#hint");
  await board.expect("#prompt", "Hint");
  const [, card] = (await page.textContent("#prompt")).match(/(\w+):c3c4/);
  await board.click("c3", "c4");
  await board.expect("#prompt", `Hint: ${card}`);
  assert.equal(await page.getAttribute(".card.hinted", "data-key"), card);
  assert.deepEqual(await page.locator("#choices .primary").allTextContents(), [card]);
});

test("a click on a piece brings the prompt back in place of an error", async () => {
  await board.type("a1a1");
  await page.locator("#notice:not(:empty)").waitFor();
  await board.click("d1");
  await page.locator("#prompt", { hasText: "Pick a square" }).waitFor({ state: "visible" });
});

test("long card names and the side card's note can be read on small screens", async () => {
  await board.openFen("ppmpp/5/5/5/PPMPP w hippopotamus:red:f,mountaingoat:red:fl crab,ox hummingbirds:red:fr");
  const isCut = (card) => card.scrollWidth > card.clientWidth || card.scrollHeight > card.clientHeight;
  for (const [width, height] of [
    [390, 844],
    [320, 568],
    [740, 360],
    [1366, 625],
  ]) {
    await page.setViewportSize({ width, height });
    assert.ok(await page.isVisible("#table .card.side small"), `at ${width}`);
    for (const part of await page.locator("#table :is(.card, .seat)").all()) {
      const { y, height: tall } = await part.boundingBox();
      assert.ok(!(await part.evaluate(isCut)) && y + tall <= height, `${await part.textContent()} at ${width}`);
    }
  }
});

test("without a clipboard, the link is shown and selected", async () => {
  await page.evaluate(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  await page.click("#link");
  await board.expect("#notice", "#fen=");
  assert.equal(await page.evaluate(() => String(getSelection())), await page.$eval("#link", (link) => link.href));
});

test("Tab reaches the moves, the arrows go through them, and a card names its steps", async () => {
  await board.open('[Variant "onitama"] 1. ox:c1c2 (1. crab:a1a2) horse:c5c4 *', 3);
  await page.focus("#link");
  await page.keyboard.press("Tab");
  await board.expect("#moves :focus", "ox:c1c2");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await board.expect("#moves [aria-current=true]:focus", "crab:a1a2");
  assert.equal(
    await page.getAttribute('.card[data-key="ox"]', "aria-label"),
    "ox, Red's card: 1 forward; 1 right; 1 back",
  );
});

test("no screen has a serious accessibility problem, in either theme", async () => {
  await board.open('[FEN "Q2*1q/******/Q3q1 w - - 0 1"] 1. a1b1,b1a1 $4 {Oh.} (1. a1c1,c1d1) e1c1,c1d1 $6 *', 3);
  for (const control of ["#overlay", "#analyse", "#review", "#protocol summary"]) await page.click(control);
  await board.expect("#counts", "Walled off");
  await page.locator("#graph polygon").waitFor();
  for (let theme = 0; theme < 2; theme++) {
    await assertAccessible(page);
    for (const dialog of ["#rules", "#open", "#new"]) {
      await page.click(dialog);
      await assertAccessible(page);
      await page.keyboard.press("Escape");
    }
    await page.click("#theme");
  }
});

test("while the server is away, the board and the list stay as they were", async () => {
  await board.play("d1d7,d7g7");
  await board.awaitPlies(2);
  const [fen, current] = [await board.fen(), await page.textContent("#moves [aria-current=true]")];
  await server.stop();
  await board.expect("#prompt", "waits for the connection");
  await page.keyboard.press("ArrowLeft");
  await page.click("#moves [data-key='1']");
  assert.deepEqual([await board.fen(), await page.textContent("#moves [aria-current=true]")], [fen, current]);
  await server.restart();
  await page.click("#reconnect");
  await board.expect("#prompt", "Pick an amazon");
  assert.equal(await board.fen(), fen);
});
