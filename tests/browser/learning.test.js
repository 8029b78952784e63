// What helps a player to get better: levels, fair deals, reasons, practice and the position editor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, assertFits, holdReviews, kyudo, servedAndStatic } from "./harness.js";

/** Red can take the master with either card. After `ox:c3d3`, Blue can. */
const POSITION = "5/2m2/2P2/p4/M4 w crab,ox boar,horse eel";
const reviewed = (text) => kyudo(["analyse", "--nodes", "20000", "-"], text);
const BLUNDER = reviewed(`[FEN "${POSITION}"] 1. ox:c3d3 *`);

let board, page;

async function clickIn(id, ...squares) {
  for (const square of squares) await page.click(`#${id} [data-key="${square}"]`);
}

async function openEditor(variant) {
  await board.fillNewGame({ variant, opponent: "friend" });
  await page.check("#edit");
  await board.submit("new");
  await page.locator("#editor-board .square").first().waitFor();
}

async function assertUsable(selector) {
  await assertAccessible(page);
  await page.setViewportSize({ width: 320, height: 568 });
  await assertFits(page, selector);
  await page.setViewportSize({ width: 1280, height: 860 });
}

servedAndStatic(
  (fresh) => ({ board, page } = fresh),
  () => {
    test("the level follows the results of the kept games", async () => {
      const game = (day, players, result) =>
        `${players} [Date "2027.01.0${day}"] [Variant "amazons6"] 1. c1c3,c3c5 ${result}`;
      for (const [record, level] of [
        [game(1, '[White "You"] [Black "kyudo level 7"]', "1-0"), 8],
        [game(2, '[White "kyudo level 8"] [Black "You"]', "0-1"), 10],
        [game(3, '[White "You"] [Black "kyudo level 0"]', "0-1"), 0],
      ]) {
        await board.open(record, 1);
        await page.click("#new");
        await board.expect("#suggestion", `suggest level ${level}.`);
        assert.equal(await page.inputValue("#level"), String(level));
        await page.keyboard.press("Escape");
      }
    });

    test("a resignation is a loss, until it is taken back", async () => {
      await board.newGame({ variant: "amazons6", opponent: "engine", level: 3 });
      await clickIn("board", "c1", "c2", "c3");
      await page.click("#resign");
      await board.expect("#status", "Black wins: resignation");
      await page.click("#new");
      await board.expect("#suggestion", "suggest level 2.");
      await page.keyboard.press("Escape");
      await page.click("#undo");
      await board.expect("#status", "White to move");
      assert.equal(await board.plies(), 2);
      await page.locator("#resign").waitFor();
    });

    test("deals are fair unless that is turned off, and chosen cards get a verdict", async () => {
      await board.newGame({ variant: "onitama", opponent: "friend" });
      await board.fillNewGame({ opponent: "friend" });
      await page.uncheck("#fair");
      await board.submit("new");
      const deals = await page.locator("#traffic .sent", { hasText: "> deal" }).allTextContents();
      assert.deepEqual(deals, ["> deal base fair", "> deal base"]);

      await board.fillNewGame({ deck: "choose" });
      for (const [index, card] of ["monkey", "ox", "frog", "rooster", "tiger"].entries()) {
        await page.locator("#chosen-cards .printed").nth(index).selectOption(card);
      }
      await board.expect("#favoured", /These cards favour Blue, whose winning chance is \d\d%/);
      await assertUsable("#new-dialog");
      await page.locator("#chosen-cards .printed").first().selectOption("tiger");
      await board.expect("#favoured", "named twice");
    });

    test("a mistake has a reason, and its refutation is stepped through without changing the game", async () => {
      await board.open(BLUNDER, 2);
      await board.expect("#verdict", /ox:c3d3 was a blunder that cost 100%\. It allows a win in 1\. Better was/);
      assert.equal(await page.locator("#moves .comment").count(), 0);
      await assertUsable("#verdicts");
      await page.click("#why");
      await board.expect("#prompt", "It allows a win in 1. Press ›");
      assert.equal(await page.getAttribute("#bar", "aria-valuenow"), "0");
      await page.click("#next");
      await board.expect("#status", "Blue wins");
      await board.expect("#verdict", "It allows a win in 1.");
      assert.equal(await page.locator("#moves > :is(.first, .second)").count(), 1);
      await board.expect('#moves [data-label="Why"]', "ox:c3d3");
      await board.expect('#moves [data-label="Better"]', "c3c4");
      await page.click("#return");
      await board.expect("#verdict", "Here ox:c3d3 was a blunder");
    });

    test("keys leave the game alone while a dialog is open", async () => {
      await board.openFen(POSITION);
      await board.play("ox:c3d3");
      await page.click("#review");
      await page.click("#learn");
      await board.expect("#practice-prompt", "Find a better move");
      const fen = await board.fen();
      await clickIn("practice-board", "c3");
      for (const key of ["u", "ArrowLeft", "n", "Escape"]) await page.keyboard.press(key);
      assert.deepEqual(await page.$$eval("dialog[open]", (open) => open.map(({ id }) => id)), ["practice-dialog"]);
      await page.keyboard.press("Escape");
      await page.locator("#practice-dialog").waitFor({ state: "hidden" });
      assert.match(await board.saved(), /1\. ox:c3d3/);
      assert.equal(await board.fen(), fen);
    });

    test("marks appear while the review is still running, and go if it is stopped", async () => {
      const even = "ppmpp/5/5/5/PPMPP w frog,ox horse,rabbit boar";
      await board.open(`[FEN "${even}"] 1. ox:c1c2 horse:c5c4 2. boar:c2c3 *`, 3);
      await page.evaluate(holdReviews);
      await page.click("#review");
      await page.waitForFunction(() => window.held.some(({ data }) => data?.includes('"interim":{')));
      await page.evaluate(() => window.release(({ data }) => data?.includes('"searched"')));
      await board.expect("#summary", "1 blunder");
      await board.expect("#review-progress", "done");
      assert.ok(await page.isDisabled("#learn"));
      await page.click("#review");
      await page.locator("#moves mark").first().waitFor({ state: "detached" });
    });

    test("a mistake is set again until it is solved at the first try, by any proved win", async () => {
      const [own, other] = BLUNDER.includes("crab:c3c4") ? ["crab", "ox"] : ["ox", "crab"];
      await board.open(BLUNDER, 2);
      await page.click("#learn");
      await board.expect("#practice-prompt", "Red played ox:c3d3, which allows a win in 1. Find a better move.");
      await assertUsable("#practice-dialog");
      await clickIn("practice-board", "c3", "e3");
      await board.expect("#practice-prompt", /crab:c3e3 is not good enough: Blue answers \w+:a2a1/);
      await page.click("#practice-answer");
      await board.expect("#practice-prompt", `The answer is ${own}:c3c4`);
      await page.click("#practice-next");

      await board.newGame({ variant: "amazons6" });
      await board.reload();
      await page.click("#open");
      await page.click("#practise");
      await board.expect("#practice-prompt", "Find a better move");
      await clickIn("practice-board", "c3", "c4");
      await clickIn("practice-near", other);
      await board.expect("#practice-prompt", RegExp(`^${other}:c3c4 is a good move\\.$`));
      await page.click("#practice-next");
      await page.click("#open");
      await page.click("#practise");
      await board.expect("#games-note", "No mistake is left");
      await assertAccessible(page);
    });

    test("an Amazons position of any size is set up, and an impossible one is explained", async () => {
      await openEditor("amazons6");
      await page.click("#editor-clear");
      await board.expect("#editor-problem", "not possible: White has 0 amazons");
      await page.fill("#editor-files", "12");
      await page.fill("#editor-ranks", "3");
      await clickIn("editor-board", "a1", "b1", "b1");
      await clickIn("editor-palette", "Black amazon");
      await clickIn("editor-board", "l3");
      await clickIn("editor-palette", "burnt");
      await clickIn("editor-board", "b2");
      await page.selectOption("#editor-turn", "p2");
      await assertUsable("#editor-dialog");
      await board.submit("editor");
      await board.awaitFen("11q/1*10/Q11 b - - 0 1");
    });

    test("the Onitama position on the board is edited, with its invented cards", async () => {
      await board.openFen("ppmpp/5/5/5/PPMPP b crab,wolf:red:ff+br horse,ox boar");
      await openEditor("onitama");
      await clickIn("editor-palette", "Red master");
      await clickIn("editor-board", "c5");
      await board.expect("#editor-problem", "Red has more than one master");
      await clickIn("editor-board", "c1");
      await board.expect("#editor-problem", "already over");
      await page.click("#editor-form .primary");
      await clickIn("editor-board", "c5", "c2");
      await clickIn("editor-palette", "Blue master");
      await clickIn("editor-board", "c4");
      await page.locator("#editor-cards .printed").last().selectOption("tiger");
      await assertUsable("#editor-dialog");
      await board.submit("editor");
      await board.awaitFen("pp1pp/2m2/5/2M2/PP1PP b crab,wolf:red:ff+br horse,ox tiger");
    });
  },
);
