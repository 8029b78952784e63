// The static site, in a subfolder of a plain file server. $SITE is the output of scripts/site.sh.

import assert from "node:assert/strict";
import { test } from "node:test";
import { askWorker, forEachTest, kyudo, startFileServer } from "./harness.js";
import { playWholeGame } from "./playing.js";

let server, board, page;
forEachTest((given) => ({ server, board, page } = given), startFileServer);

for (const variant of ["amazons", "onitama"]) {
  test(`a game of ${variant} is played to its end`, () => playWholeGame(board, variant));
}

test("analysis stops without special headers", async () => {
  assert.equal(await page.evaluate(() => crossOriginIsolated), false);
  await board.open('[Variant "amazons"] 1. d1d7,d7g7 *', 1);
  await page.click("#analyse");
  await board.expect("#lines", ",");
  // A position is set only once the search has stopped.
  await board.openFen("Q7/********/q4*** w - - 0 1");
});

test("the module that the browser picks searches the same nodes as the program", async () => {
  const ending = (output) => output.match(/ score .* nodes \d+|^bestmove .*/gm).slice(-2);
  for (const variant of ["amazons8", "amazons", "onitama"]) {
    const commands = `setoption name UCI_Variant value ${variant}\ngo nodes 20000`;
    assert.deepEqual(ending(await page.evaluate(askWorker, commands)), ending(kyudo([], commands)));
  }
});

test("the deepest searches fit a worker's stack", async () => {
  const searches = [
    "position fen Q11/12/12/12/12/12/12/12/12/11q w\ngo solve nodes 30000",
    "position fen Q10Q/12/12/12/*1**********/*1**********/12/12/12/q10q w\ngo solve nodes 100000",
    "position fen Q11/12/12/12/12/12/12/************/12/q11 w\ngo solve nodes 100000",
    "deal 1\nposition fen 4m/5/5/5/M4 w a:red:f+b,b:red:f+b c:red:f+b,d:red:f+b e:red:f+b",
    "setoption name Tablebase Men value 0\nsetoption name Repetitions value 0\ngo depth 100 nodes 1000000",
  ];
  assert.equal((await page.evaluate(askWorker, searches.join("\n"))).match(/^bestmove .*\d/gm).length, 4);
});

// It stops the server, so it comes last.
test("after one visit it needs no server to read, review and save a record as the program does", async () => {
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await server.stop();
  await page.reload();
  await board.expect("#status", "to move");
  await board.paste("(;GM[18];B[zzzzzz])");
  await page.click("#open-form .primary");
  await board.expect("#open-dialog", "ply 1");
  await page.keyboard.press("Escape");

  const record = "(;GM[18]SZ[5:4]AB[bd][ac]AW[da][eb]PB[Ann];B[bdbbcb]C[Mine.];W[ebdcdd])";
  await board.open(record, 2);
  await page.click("#review");
  await board.expect("#summary", "1 blunder");
  await page.locator("#review-again").waitFor();
  assert.equal(await board.saved(), kyudo(["analyse", "-"], record));
});
