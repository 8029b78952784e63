// Measures the static site, and its engine against the native one. docs/speed.md has the command.

import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { SITE, askWorker, kyudo, startBrowser, startFileServer } from "./harness.js";

const ROUNDS = 9;
const KEPT_GAMES = 2000;
const VARIANTS = ["amazons8", "amazons", "onitama"];

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const rate = (output) => Number([...output.matchAll(/ nps (\d+)/g)].at(-1)[1]);

/** From asking for the page until it has played a move, and the engine has shown its first answer. */
async function firstMoveMilliseconds(browser, address) {
  const context = await browser.newContext();
  const page = await context.newPage();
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
  return page.evaluate(() => window.answered).finally(() => context.close());
}

/** For the page to run: fills My games with copies of the one game in it. */
async function multiplyGame(count) {
  const answerTo = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const transaction = (await answerTo(indexedDB.open("kyudo"))).transaction(["games", "entries"], "readwrite");
  for (const store of [transaction.objectStore("games"), transaction.objectStore("entries")]) {
    const [value] = await answerTo(store.getAll());
    for (let copy = 1; copy < count; copy++) store.put({ ...value, id: `${value.id}-${copy}` });
  }
  await new Promise((resolve) => (transaction.oncomplete = resolve));
}

/** For the page to run: from a click on Open until the list has been painted. */
function listMilliseconds() {
  const start = performance.now();
  return new Promise((resolve) => {
    const painted = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    new MutationObserver(painted).observe(document.querySelector("#games"), { childList: true });
    document.querySelector("#open").click();
  });
}

/** Each round opens the list for the first time after a reload. The games are whole and reviewed, and on disk. */
async function timeMyGames(address) {
  const folder = mkdtempSync(join(tmpdir(), "kyudo-"));
  const file = join(folder, "game.pgn");
  kyudo(["match", "--game", "amazons", "--games", "1", "--nodes", "2000", "--pgn", file]);
  const browser = await startBrowser(join(folder, "profile"));
  try {
    const page = await browser.newPage();
    await page.goto(address);
    await page.locator("#board .square").first().waitFor();
    await page.click("#open");
    await page.fill("#pasted", kyudo(["analyse", "--nodes", "2000", file]));
    await page.click("#open-form .primary");
    await page.locator("#graph polygon").waitFor();
    await page.evaluate(multiplyGame, KEPT_GAMES);
    const times = [];
    while (times.length < ROUNDS) {
      await page.reload();
      await page.locator("#graph polygon").waitFor();
      times.push(await page.evaluate(listMilliseconds));
    }
    return median(times);
  } finally {
    await browser.close();
    rmSync(folder, { recursive: true });
  }
}

const files = readdirSync(SITE, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
const bytes = files.reduce((sum, file) => sum + gzipSync(readFileSync(join(file.parentPath, file.name))).length, 0);
console.log(`the site, with gzip: ${(bytes / 1e6).toFixed(2)} MB`);

const [server, browser] = await Promise.all([startFileServer(), startBrowser()]);
try {
  const times = [];
  while (times.length < ROUNDS) times.push(await firstMoveMilliseconds(browser, server.address));
  console.log(`its first move: ${median(times).toFixed(0)} ms`);
  console.log(`the list of ${KEPT_GAMES} games: ${(await timeMyGames(server.address)).toFixed(0)} ms`);

  const page = await browser.newPage();
  await page.goto(`${server.address}offline.js`);
  for (const variant of VARIANTS) {
    // The first search gives the browser time to optimise.
    const commands = `setoption name UCI_Variant value ${variant}\ngo movetime 1000\nucinewgame\ngo movetime 1500`;
    const ratios = [];
    while (ratios.length < ROUNDS) {
      ratios.push(rate(await page.evaluate(askWorker, commands)) / rate(kyudo(["--simd", "avx2"], commands)));
    }
    console.log(`${variant}: ${(100 * median(ratios)).toFixed(0)}% of AVX2's speed`);
  }
} finally {
  await Promise.all([server.stop(), browser.close()]);
}
