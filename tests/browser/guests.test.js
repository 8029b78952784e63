// Further engines on the board, from `kyudo serve --engine`.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { KYUDO, assertFits, forEachTest, projectFile, startServer } from "./harness.js";

const folder = mkdtempSync(join(tmpdir(), "kyudo-"));
after(() => rmSync(folder, { recursive: true }));
const script = (...words) => ["cmd=sh", `dir=${folder}`, ...words.map((word) => `arg=${word}`)];
const ENGINES = [
  ["name=<i>twin</i>", ...script("-c", `tee -a heard | '${KYUDO}'`), "depth=2"],
  ["name=faulty", ...script(projectFile("tests/engines/faulty.sh"), "illegal", KYUDO), "depth=1"],
  ["name=sau", "proto=sau", "args=--movetime 400"],
  ["random"],
];

let board, page, server;
forEachTest(
  (fresh) => ({ board, page, server } = fresh),
  () => startServer(ENGINES.flatMap((words) => ["--engine", ...words])),
);

test("a person plays another engine, and its name stays text", async () => {
  await board.newGame({ variant: "amazons6", "first-engine": "<i>twin</i>" });
  await board.click("c1", "c2", "c3");
  await board.awaitPlies(2);
  assert.equal(await page.textContent("#far-name"), "<i>twin</i>");
  await page.click("#undo");
  await board.awaitPlies(0);
  await board.click("c1", "c2", "c3");
  await board.awaitPlies(2);
  assert.equal(readFileSync(join(folder, "heard"), "utf8").match(/c1c2,c2c3\ngo/g).length, 2, "it thinks again");
  await board.reload();
  await page.click("#undo");
  await board.awaitPlies(0);
  await board.click("c1", "c2", "c1");
  await board.awaitPlies(2);
  assert.match(await board.saved(), /\[Black "<i>twin<\/i>"\]/);
});

test("two engines play each other, and a click does not interrupt a bot", async () => {
  await page.evaluate(() => {
    const send = WebSocket.prototype.send;
    window.tasks = [];
    WebSocket.prototype.send = function (text) {
      if (this.url.includes("/engines/")) window.tasks.push(JSON.parse(text).task);
      send.call(this, text);
    };
  });
  await board.newGame({ variant: "amazons", opponent: "watch", "first-engine": "sau", "second-engine": "random" });
  for (let plies = 2; plies <= 6; plies += 2) {
    await page
      .locator("#moves button")
      .nth(plies - 1)
      .waitFor();
    await page.click("#flip");
  }
  await page.locator("#moves button").nth(6).waitFor();
  assert.deepEqual(await page.evaluate(() => [...new Set(window.tasks)]), ["move"], "no engine is told to stop");
  assert.ok(await page.isHidden("#failure"));
});

test("an engine analyses with the options of its dialog, none of which can be a path", async () => {
  await page.getByLabel("Options of <i>twin</i>").click();
  await page.getByLabel("MultiPV").fill("4");
  assert.ok(await page.getByLabel("Tablebase Path").isDisabled());
  await page.setViewportSize({ width: 360, height: 640 });
  await assertFits(page, "#options-dialog");
  await board.submit("options");
  await page.selectOption("#analyst", "<i>twin</i>");
  await page.locator("#lines li:nth-child(4)").waitFor();
  await page.locator("#board .arrows polygon").waitFor();
  assert.match(readFileSync(join(folder, "heard"), "utf8"), /name MultiPV value 4\n[^]*go infinite/);

  await board.reload();
  await page.getByLabel("Options of <i>twin</i>").click();
  assert.equal(await page.getByLabel("MultiPV").inputValue(), "4");
  await page.click("#options-cancel");
  await page.selectOption("#analyst", "random");
  await page.waitForFunction(() => document.querySelectorAll("#lines li").length === 1);
});

test("an illegal move is diagnosed, and the game goes on", async () => {
  await board.newGame({ variant: "amazons6", "first-engine": "faulty" });
  await board.click("c1", "c2", "c3");
  await board.expect("#failure-reason", "faulty made a bad move");
  await board.expect("#diagnosis", /sent +position startpos moves c1c2,c2c3.*came +bestmove a1a1,a1a1/s);
  await page.setViewportSize({ width: 360, height: 640 });
  await assertFits(page, "#failure");
  await page.click("#flip");
  await board.expect("#near-name", "faulty");
  await board.expect("#prompt", "The engine has failed");
  assert.equal(await board.plies(), 1);
  await page.click("#retry");
  await board.awaitPlies(2);
  assert.ok(await page.isHidden("#failure"));
});

test("kyudo takes over from an engine that lacks the game", async () => {
  await board.newGame({ variant: "amazons6", side: "p2", "first-engine": "sau" });
  await board.expect("#failure-reason", "sau does not play amazons6");
  await page.click("#replace");
  await board.awaitPlies(1);
  await board.expect("#far-name", "sau, then kyudo");
});

test("a restarted server's engines replace the old ones", async () => {
  await board.newGame({ variant: "amazons6", "first-engine": "random" });
  await server.stop();
  await server.restart(["--engine", "greedy"]);
  await page.click("#reconnect");
  await page.getByLabel("Options of greedy").waitFor();
  await board.click("c1", "c2", "c3");
  await board.expect("#failure-reason", "no engine named random");
});
