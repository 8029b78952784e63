// The page of `kyudo match --watch`.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { KYUDO, assertFits, startBrowser, startMatch } from "./harness.js";

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser.close());

/** An engine that plays as kyudo does, with markup in its lines. It starts no game after the second until told to. */
const GATED = `games=0; while read -r line; do
  case $line in ucinewgame) games=$((games + 1));;
    go*) until [ $games -le 2 ] || [ -e go-on ]; do sleep 0.05; done;; esac
  echo "$line"; done | '${KYUDO}' | sed -u 's/ pv / pv <img> /'`;

async function watch(context, words) {
  const folder = mkdtempSync(join(tmpdir(), "kyudo-"));
  const gated = ["--engine", "name=<b>gated</b>", "cmd=sh", `dir=${folder}`, "arg=-c", `arg=${GATED}`];
  const [match, page, errors] = [await startMatch([...gated, ...words]), await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(error));
  context.after(async () => {
    await Promise.all([page.close(), match.stop()]);
    rmSync(folder, { recursive: true });
    assert.deepEqual(errors, []);
  });
  await page.goto(match.address);
  const expect = (selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();
  return { page, match, expect, goOn: () => writeFileSync(join(folder, "go-on"), "") };
}

test("an SPRT shows its game with clocks, its LLR, and finished games that open on the board", async (context) => {
  const words = [
    "--engine",
    "name=other",
    "--game",
    "amazons6",
    "--tc",
    "600",
    "--depth",
    "2",
    "--games",
    "4",
    "--sprt",
  ];
  const { page, match, expect, goOn } = await watch(context, words);
  await expect("#progress", "2 games");
  await expect("#running h3", "Game 3");
  await expect("#running .to-move", "<b>gated</b>");
  await expect("#running .to-move time", /^\d:[0-5][0-8]$/);
  await expect("#running .seat:not(.to-move) time", "10:00");
  await expect("#sprt-state", "LLR");
  assert.equal((await page.getAttribute("#llr polyline", "points")).split(" ").length, 3);

  const [tab] = await Promise.all([page.waitForEvent("popup"), page.locator("#finished a").last().click()]);
  await tab.locator("#near-name", { hasText: "<b>gated</b>" }).waitFor();
  await tab.click("#review");
  await tab.locator("#summary", { hasText: "accurate" }).waitFor();
  await tab.close();

  goOn();
  await expect("#progress", "Ended after 4 games");
  assert.deepEqual(await match.exited, [0, null]);
  await expect("#running h3", /Game 4(1-0|0-1), \w+ cannot move/);
  await expect("#running .line", /^<img> \w/);
  await expect("#running .score", /^[+−]M?[\d.]+\/\d/);
  for (const curve of await page.locator(".scores polyline").all()) {
    assert.ok((await curve.getAttribute("points")).split(" ").length > 3);
  }
  assert.equal(await page.locator("main :is(img, b:text-is('gated'))").count(), 0);
  assert.ok(await page.isHidden("#offline"));
});

test("a league shows several boards, the ratings and the crosstable, on a phone too", async (context) => {
  const engines = ["--engine", "random", "--engine", "greedy", "--game", "onitama", "--depth", "3"];
  const { page, match, expect } = await watch(context, [...engines, "--games", "20", "--concurrency", "2"]);
  await page.waitForFunction(() => document.querySelectorAll("#running .board").length === 2);
  await expect("#standings tr", /^\d<b>gated<\/b>\+\d.*%[+−]\d+/);
  await expect("#crosstable tr", /^\d<b>gated<\/b>.*\d\/\d/);
  assert.equal(await page.locator("#running .card").count(), 10);
  for (const width of [320, 360, 820, 1280]) {
    await page.setViewportSize({ width, height: 640 });
    await assertFits(page, "header, .panel");
  }
  await match.stop("SIGKILL");
  await page.locator("#offline").waitFor();
});
