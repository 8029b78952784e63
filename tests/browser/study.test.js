// Opening, reviewing and saving a game.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { forEachTest, holdReviews, kyudo } from "./harness.js";

let board, page;
forEachTest((fresh) => ({ board, page } = fresh));

const converted = (text) => kyudo(["convert", "-"], text);

test("undo in the past loses no later move", async () => {
  await board.openFen("3Q2/6/q5/5q/6/2Q3 w - - 0 1");
  for (const [plies, move] of ["c1c3c5", "a4b4b1", "d6d2d6"].entries()) {
    await board.type(move);
    await board.awaitPlies(plies + 1);
  }
  const end = await board.fen();
  await page.click("#moves [data-key='2']");
  await page.locator("#moves [data-key='2'][aria-current=true]").waitFor();
  await page.click("#undo");
  await page.locator("#moves [data-key='1'][aria-current=true]").waitFor();
  assert.equal(await board.plies(), 3);
  await page.click("#last");
  await board.awaitFen(end);
});

const ANNOTATED = `[Event "Club"]
[Variant "amazons6"]
[Result "*"]

{Before all.} 1. c1c3,c3c5!? {${"A long comment. ".repeat(40)}Its end.
Its second line.} (1. c1c2,c2c1 $2 (1. d6d5,d5d6)) 1... a4b4,b4b1 $14 ; aside
2. d6d2,d2d6 * {After all.}

`;

async function openAnnotated() {
  await board.paste(ANNOTATED);
  await board.submit("open");
  await board.awaitPlies(5);
}

test("an empty Open form brings back no earlier record", async () => {
  await openAnnotated();
  await board.newGame({ variant: "onitama", opponent: "friend" });
  await board.awaitPlies(0);
  const fen = await board.fen();
  await page.click("#open");
  await page.click("#open-form .primary");
  await board.expect("#open-problem", "Choose a file");
  assert.equal(await board.fen(), fen);
});

test("a record of any format opens, and a bad one is refused with its true cause", async () => {
  for (const [text, cause] of [
    ["ppmpp/5/5/5/PPMPP w", "line 1: the FEN lacks Red's hand"],
    ['[Variant "amazons"]\n1. d1d7,d7g7 {open *', "line 2: the '{' is never closed"],
    ["1. d1d7,d7g7 d10d8,d8d9\n2. a4a9,a9b9", "line 2: ply 3: illegal move"],
  ]) {
    await board.paste(text);
    await page.click("#open-form .primary");
    await board.expect("#open-problem", cause);
    await page.keyboard.press("Escape");
  }
  await page.click("#open");
  await page.setInputFiles("#file", new URL("../data/records/championship.txt", import.meta.url).pathname);
  await board.awaitPlies(3);
  assert.match(await board.saved(), /Site "合肥"/);
  await board.openFen("2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2 w - - 0 1");
  assert.match(await board.saved(), /Variant "amazons8x4"/);
  await board.paste('[FEN "Q1q w"]\n1. a1b1,b1a1 0-1');
  await board.submit("open");
  await board.expect("#warning", "the result is 0-1, but Black cannot move");
});

test("saving keeps all of a record, and every side line", async () => {
  await openAnnotated();
  assert.equal(await board.saved(), converted(ANNOTATED));
  assert.match(await board.saved(), /Before all.*\$5.*second.line.*\$2.*d6d5.*\$14.*aside.*After all/s);
  for (const move of ["a4a1a2", "f3f1f2"]) {
    await page.click("#moves [data-key='1']");
    await board.awaitFen("3Q2/2*3/q5/2Q2q/6/6 b - - 1 1");
    await board.type(move);
    await board.expect("#moves [aria-current=true]", move.slice(0, 4));
  }
  const expected = converted(ANNOTATED.replace("2. d6d2", "(1... a4a1,a1a2) (1... f3f1,f1f2) 2. d6d2"));
  assert.equal(await board.saved(), expected);
  await page.reload();
  await page.click("#return");
  await board.awaitFen("3Q2/2*3/q5/2Q2q/6/6 b - - 1 1");
  assert.equal(await board.saved(), expected);
});

test("the list shows comments and variations, which are entered by a click or by their move", async () => {
  await openAnnotated();
  await board.expect("#moves", "Its second line.");
  await page.click("#moves .variation .variation button");
  await board.awaitFen("3*2/3Q2/q5/5q/6/2Q3 b - - 1 1");
  await page.click("#first");
  await board.awaitFen("3Q2/6/q5/5q/6/2Q3 w - - 0 1");
  await board.click("c1", "c2", "c1");
  await board.expect("#moves .variation [aria-current=true]", "1.c1c2,c2c1?");
  await page.click("#undo");
  await board.awaitFen("3Q2/6/q5/5q/6/2Q3 w - - 0 1");
  assert.equal(await board.plies(), 5);
});

test("an unfinished record is played on, and keeps its text", async () => {
  await board.open('[Variant "amazons6"]\n[FEN "Q2q/***1 w"]\n[Result "*"]\n\n1. a2b2,b2c2 {Mine.} *', 1);
  await page.click("#last");
  for (const [move, status] of [
    ["d2d1d2", "Black to move"],
    ["b2a2b2", "White to move"],
  ]) {
    await board.expect("#status", status);
    await board.type(move);
  }
  await board.expect("#status", "White wins");
  assert.match(await board.saved(), /Result "1-0".*"normal".*{Mine.} 1... d2d1,d1d2 2. b2a2,a2b2 1-0/s);
});

test("an illegal move in a variation is explained, and costs nothing", async () => {
  await board.open('[Variant "amazons6"] 1. c1c3,c3c5 (1. c1a2,a2a1) *', 2);
  await page.click("#moves .variation button");
  await board.expect("#notice", "illegal move");
  await page.reload();
  await board.awaitPlies(2);
});

test("a forfeit, the second side's start and a move's number are shown as they are", async () => {
  const tags = '[FEN "3Q2/6/q5/5q/6/2Q3 b - - 0 17"] [Termination "time forfeit"]';
  await board.open(`${tags} 17... a4b4,b4b1 0-1`, 1);
  await board.expect("#moves .second", "17...a4b4,b4b1");
  await page.click("#last");
  await board.expect("#status", "Black wins: time forfeit");
  await board.expect("#prompt", "Review the game");
  await board.type("c1c3c5");
  await board.expect("#status", "Black to move");
  assert.match(await board.saved(), /17\.\.\. a4b4,b4b1 \(17\.\.\. a4b4,b4b1 18\. c1c3,c3c5\) 0-1/);
  await page.click("#undo");
  await board.awaitPlies(1);
});

test("a review is that of the command line, shows a fault where it was made, and is saved", async () => {
  const name = "<img src=x onerror='throw 1'>";
  const game = `[White "${name}"] [FEN "5/2m2/2P2/p4/M4 w crab,ox boar,horse eel"] 1. ox:c3d3 {${name}} boar:a2a1 0-1`;
  await board.open(game, 2);
  const start = await board.fen();
  await page.click("#last");
  await page.click("#review");
  await board.expect("#summary", "1 blunder");
  await page.click("#moves .blunder");
  await board.awaitFen(start);
  await board.expect("#verdict", /ox:c3d3 was a blunder.*Better was \w+:c3c4/);
  assert.equal(await page.locator("#board .arrows :is(.advice, .played) polygon").count(), 2);
  assert.deepEqual(await page.locator(".player b").allTextContents(), ["0%", "100%"]);
  assert.equal(await board.saved(), kyudo(["analyse", "-"], game));
  await board.expect("#near-seat", name);
  await board.expect("#moves .comment", name);
  assert.equal(await page.locator("main img").count(), 0);
});

test("a game lost slowly shows its costliest moves, and the page is used while it is reviewed", async () => {
  const folder = mkdtempSync(join(tmpdir(), "kyudo-"));
  kyudo(["match", "--game", "amazons6", "--games", "1", "--nodes", "300000", "--pgn", join(folder, "game.pgn")]);
  await page.click("#open");
  await page.setInputFiles("#file", join(folder, "game.pgn"));
  await page.locator("#moves [data-key='9']").waitFor();
  rmSync(folder, { recursive: true });
  await page.evaluate(holdReviews);
  await page.click("#review");
  await page.waitForFunction(() => window.held.some(({ data }) => data?.includes('"review"')));
  // The first marks change the list. Mere progress after them must not disturb a click.
  await page.evaluate(() => {
    const first = window.held.findIndex(({ data }) => data?.includes('"interim":{'));
    for (const message of window.held.splice(0, first + 1)) message.deliver();
  });
  await page.locator("#graph polygon").waitFor();
  // A click on a marked move would show the position before it.
  const key = await page.locator("#moves button[class='']").first().getAttribute("data-key");
  await page.locator(`#moves [data-key='${key}']`).hover();
  await page.mouse.down();
  await page.evaluate(() =>
    window.release(({ data }) => data?.includes('"searched"') && !data.includes('"interim":{')),
  );
  await board.expect("#review-progress", /^[1-9]\d*% done/);
  await page.mouse.up();
  await page.locator(`#moves [data-key='${key}'][aria-current=true]`).waitFor();
  await page.evaluate(() => window.release());
  await board.expect("#summary", /\d (inaccurac|mistake|blunder)/);
  assert.ok((await page.locator("#graph circle").count()) > 0);
});

test("territory is drawn with its counts", async () => {
  await board.openFen("Q2*1q/******/Q3q1 w - - 0 1");
  await page.click("#overlay");
  await board.expect("#counts", "White: sure moves 2, nearer squares 0.");
  await board.expect("#counts", "Black: sure moves 1, nearer squares 1.");
  assert.deepEqual(await page.locator("#board .overlay text").allTextContents(), ["2", "1"]);
});

test("a solved start names its winner, and its move only with the analysis", async () => {
  await board.openFen("ppmpp/5/5/5/PPMPP b crab,monkey cobra,frog tiger");
  await board.expect("#solution", "Blue wins with best play.");
  await page.click("#analyse");
  await board.expect("#solution", "starting with cobra:e5d4");
  await board.type("cobra:e5d4");
  await page.locator("#solution").waitFor({ state: "hidden" });
});
