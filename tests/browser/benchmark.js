// Times one task in the static site that $SITE names, for `scripts/benchmark.py features`.
// It prints the seconds, or "unsupported" if the site lacks the feature.
// usage: node benchmark.js TASK [ARGUMENT] <INPUT

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { askWorker, startBrowser, startFileServer } from "./harness.js";

/** From requesting the page until the engine's reply to a first move is shown. */
async function firstMove(page, address) {
  await page.addInitScript(() => {
    const shown = (selector) => document.querySelector(selector)?.textContent ?? "";
    window.answered = new Promise((resolve) => {
      let hasMoved = false;
      new MutationObserver(() => {
        if (!hasMoved && (hasMoved = shown("#status").includes("to move"))) {
          document.querySelector("#typed").value = "d1d6,d6g3";
          document.querySelector("#typing").requestSubmit();
        }
        if (document.querySelectorAll("#moves button").length > 1) resolve(performance.now());
      }).observe(document, { subtree: true, childList: true });
    });
  });
  await page.goto(address);
  return page.evaluate(() => window.answered);
}

/** From starting a worker until it has answered all the commands. */
async function protocol(page, address, commands) {
  // A file of the site that starts no engine of its own.
  await page.goto(`${address}offline.js`);
  const start = performance.now();
  assert.doesNotMatch(await page.evaluate(askWorker, commands), /ERROR/);
  return performance.now() - start;
}

/** Runs in the page: reads records as Open does, and for a review goes on to review the first. */
async function recordsMilliseconds([task, text]) {
  const { readRecords, reviewRecord } = await import("./records.js");
  const start = performance.now();
  const { games, problem } = await readRecords(new Blob([text]));
  if (problem) throw new Error(problem);
  if (task === "review") await reviewRecord(games[0].record, () => {}, new AbortController().signal);
  return performance.now() - start;
}

async function openPage(page, address) {
  await page.goto(address);
  await page.locator("#board .square").first().waitFor();
}

async function pasteGame(page, game) {
  await page.click("#open");
  await page.fill("#pasted", game);
  await page.click("#open-form .primary");
}

const records = (task) => async (page, address, text) => {
  await openPage(page, address);
  return page.evaluate(recordsMilliseconds, [task, text]);
};

/** Runs in the page: fills My games with copies of its only game. */
async function multiplyGame(count) {
  const answerTo = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const transaction = (await answerTo(indexedDB.open("kyudo"))).transaction(["games", "entries"], "readwrite");
  for (const store of [transaction.objectStore("games"), transaction.objectStore("entries")]) {
    const [value] = await answerTo(store.getAll());
    for (let copy = 1; copy < count; copy++) store.put({ ...value, id: `${value.id}-${copy}` });
  }
  await new Promise((resolve) => (transaction.oncomplete = resolve));
}

/** Runs in the page: from a click on Open until the list has been painted. */
function listMilliseconds() {
  const start = performance.now();
  return new Promise((resolve) => {
    const painted = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    new MutationObserver(painted).observe(document.querySelector("#games"), { childList: true });
    document.querySelector("#open").click();
  });
}

/** Opens My games for the first time after a reload, with `count` copies of a reviewed game on disk. */
async function myGames(page, address, game, count) {
  await openPage(page, address);
  if (!(await page.locator("#games").count())) return null;
  await pasteGame(page, game);
  await page.locator("#graph polygon").waitFor();
  await page.evaluate(multiplyGame, Number(count));
  await page.reload();
  await page.locator("#graph polygon").waitFor();
  return page.evaluate(listMilliseconds);
}

/** From a click on Review until the first review is drawn. */
async function firstMarks(page, address, game) {
  await openPage(page, address);
  await pasteGame(page, game);
  await page.locator("#moves button").first().waitFor();
  return page.evaluate(() => {
    const start = performance.now();
    return new Promise((resolve) => {
      const graph = document.querySelector("#graph");
      new MutationObserver(() => resolve(performance.now() - start)).observe(graph, { childList: true });
      document.querySelector("#review").click();
    });
  });
}

/** The slowest of `count` fair deals. Each starts a worker of its own. */
async function fairDeals(page, address, _, count) {
  await page.goto(`${address}offline.js`);
  let slowest = 0;
  for (let seed = 1; seed <= Number(count); seed++) {
    const start = performance.now();
    const answer = await page.evaluate(askWorker, `setoption name UCI_Variant value onitama\ndeal ${seed} fair`);
    if (answer.includes("ERROR")) return null;
    slowest = Math.max(slowest, performance.now() - start);
  }
  return slowest;
}

const TASKS = {
  protocol,
  "fair-deals": fairDeals,
  "first-marks": firstMarks,
  convert: records("convert"),
  review: records("review"),
  "first-move": firstMove,
  "my-games": myGames,
};

const [task, argument] = process.argv.slice(2);
const profile = mkdtempSync(join(tmpdir(), "kyudo-"));
const browser = await startBrowser(profile);
const server = await startFileServer();
try {
  const milliseconds = await TASKS[task](await browser.newPage(), server.address, readFileSync(0, "utf8"), argument);
  console.log(milliseconds === null ? "unsupported" : milliseconds / 1000);
} finally {
  await Promise.all([server.stop(), browser.close()]);
  rmSync(profile, { recursive: true });
}
