// Reviews: they are saved with their game, follow its changes, and leave the author's comments alone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fixture, holdReviews, kyudo, servedAndStatic } from "./harness.js";

/** Red can take the master at once. After `ox:c3d3`, Blue can. */
const game = (moves) => `[FEN "5/2m2/2P2/p4/M4 w crab,ox boar,horse eel"] ${moves} *`;
const analysed = (moves, ...flags) => kyudo(["analyse", ...flags, "-"], game(moves));

let board, page;

/** The graph has a point for each position, and two corners. */
const awaitReviewOf = (plies) =>
  page.waitForFunction(
    (n) =>
      document.querySelector("#graph polygon")?.points.length === n + 3 &&
      !document.querySelector("#review-progress").textContent,
    plies,
  );
const awaitHeldReviews = (count) =>
  page.waitForFunction((n) => window.held.filter(({ data }) => data?.includes('"review":')).length === n, count);
const signs = () => page.locator("#moves [data-key='1'] :is(b, mark)").allTextContents();

servedAndStatic(
  (fresh) => ({ board, page } = fresh),
  () => {
    test("the author's mark and the review's are shown apart", async () => {
      for (const [mark, shown] of [
        ["!", ["!", "??"]],
        ["??", ["??", "??"]],
        ["", ["", "??"]],
      ]) {
        await board.open(game(`1. ox:c3d3${mark} boar:a2a1`), 2);
        await page.click("#review");
        await awaitReviewOf(2);
        assert.deepEqual(await signs(), shown);
      }
    });

    test("a saved review is shown at once, without a search", async () => {
      await page.evaluate(holdReviews);
      await board.open(analysed("1. ox:c3d3! boar:a2a1"), 3);
      await awaitReviewOf(2);
      await board.expect("#summary", /Red 0% accurate.*1 blunder/);
      assert.equal(await page.locator("#board .arrows :is(.advice, .played) polygon").count(), 2);
      assert.deepEqual(await signs(), ["!", "??"]);
      assert.equal(await page.locator("#moves .comment").count(), 0);

      await board.open(analysed("1. ox:c3d3 boar:a2a1").replace(/\(1\.[^)]*\)/, ""), 2);
      await board.expect("#verdict", /was a blunder that cost 100%\. It allows a win in 1\.$/);
    });

    test("a deeper analysis is replaced only on request", async () => {
      await board.open(analysed("1. ox:c3d3", "--movetime", "20"), 2);
      await page.click("#last");
      await board.play("boar:a2a1");
      for (const state of ["hidden", "visible"]) {
        await page.click("#review");
        await page.locator("#verdicts").waitFor({ state });
      }
      await board.expect("#review-note", /deeper analysis.*The last move is not reviewed/);
      await awaitReviewOf(1);
      assert.match(await board.saved(), /, 20 ms/);
      await page.click("#review-again");
      await awaitReviewOf(2);
      assert.doesNotMatch(await board.saved(), /, 20 ms/);
    });

    test("the analysis in a game that an earlier release kept is shown, and stays", async () => {
      const kept = fixture("browser-analysis-format-2.json");
      await page.evaluate((text) => localStorage.setItem("kyudo.game.2", text), kept);
      await board.reload();
      await page.click("#review");
      await awaitReviewOf(2);
      assert.match(await board.saved(), /3000000 nodes/);
    });

    test("moves that are played or taken back after a review change it", async () => {
      await board.open(game(""), 0);
      await board.play("ox:c3d3");
      await page.click("#review");
      await awaitReviewOf(1);
      await board.play("boar:c4b4");
      await awaitReviewOf(2);
      await board.expect("#summary li:nth-child(2)", /Blue \d+% accurate.*1 blunder/);
      await page.click("#undo");
      await awaitReviewOf(1);
      assert.equal(await page.textContent("#summary li:nth-child(2)"), "Blue");
      assert.doesNotMatch(await board.saved(), /c4b4|BlackAccuracy/);
    });

    test("a move that is taken back during a review stays away", async () => {
      await board.open(game(""), 0);
      await board.play("ox:c3d3", "boar:a2a1");
      await page.evaluate(holdReviews);
      await page.click("#review");
      await awaitHeldReviews(1);
      await page.click("#undo");
      await board.awaitPlies(1);
      await awaitHeldReviews(2);
      await page.evaluate(() => window.release());
      await awaitReviewOf(1);
      assert.doesNotMatch(await board.saved(), /1\.\.\.\s+boar:a2a1/);
    });

    test("variations that change during a review stay changed, and so does a half-made move", async () => {
      await board.open(game("1. ox:c3d3 boar:a2a1"), 2);
      await board.play("ox:c3c2");
      await page.evaluate(holdReviews);
      await page.click("#review");
      await awaitHeldReviews(1);
      await page.click("#undo");
      await board.awaitPlies(2);
      await board.play("crab:c3a3");
      await board.click("a2");
      await page.locator("#board .target").first().waitFor();
      await page.evaluate(() => window.release());
      await awaitReviewOf(2);
      assert.ok((await page.locator("#board .target").count()) > 0);
      await board.expect("#moves [aria-current=true]", "crab:c3a3");
      assert.equal(await board.saved(), analysed("1. ox:c3d3 (1. crab:c3a3) boar:a2a1"));
    });

    test("a review that runs again keeps what was added to its better line, and so does Undo", async () => {
      await board.openFen("5/2m2/5/2P2/M4 w crab,ox boar,horse eel");
      await board.play("crab:c2c3");
      await page.click("#review");
      await awaitReviewOf(1);
      const better = page.locator("#moves .variation button");
      const own = (await better.nth(1).textContent()).includes("c4b4") ? "boar:c4d4" : "boar:c4b4";
      await better.first().click();
      await board.play(own);
      await page.click("#return");
      await page.click("#last");
      await board.play("horse:c4c5");
      await awaitReviewOf(2);
      await page.click("#undo");
      await awaitReviewOf(1);
      await page.click("#undo");
      await board.expect("#status", "Red to move");
      const added = page.locator("#moves .variation .variation button", { hasText: own });
      assert.deepEqual([await added.count(), await page.locator("#moves > .first").count()], [1, 1]);
    });

    test("in a match's record, only the match's own words are hidden", async () => {
      const comments = [
        "book",
        "booked this",
        "3students",
        "+0.35/9 0.051s",
        "-M4/4 1.000s Oh.",
        "3s left",
        "book move",
      ];
      const moves = "c1c3,c3c5 a4b4,b4b1 d6d2,d2d6 f3f1,f1f2 c3d3,d3d4 b4a4,a4a5 d3e3,e3e4".split(" ");
      const text = moves.map((move, index) => `${move} {${comments[index]}}`).join(" ");
      await board.open(`[Variant "amazons6"] [Match "1"] 1. ${text} *`, moves.length);
      const shown = await page.locator("#moves .comment").allTextContents();
      assert.deepEqual(shown, ["booked this", "3students", "Oh.", "3s left", "book move"]);
    });
  },
);
