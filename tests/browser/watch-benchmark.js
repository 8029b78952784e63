// Measures `kyudo match --watch` with a page open, for `scripts/benchmark.py watch`. It needs Linux, for /proc.
// usage: node watch-benchmark.js ROUNDS

import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { KYUDO, startBrowser, startMatch } from "./harness.js";

const browser = await startBrowser();
const page = await browser.newPage({ viewport: { width: 1280, height: 860 } });
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** The time from the end of the first tenth of the games to the end of the match, which leaves out the page's load. */
async function timeOf(child, games) {
  let [count, start] = [0, 0];
  for await (const line of createInterface(child.stdout)) {
    if (/^Game \d/.test(line) && ++count === Math.ceil(games / 10)) start = performance.now();
  }
  return performance.now() - start;
}

/** Node limits make both matches play the same games. They take turns, so that a drifting machine affects both. */
async function throughput(flags, games, rounds) {
  const [words, alone, watched] = [[...flags.split(" "), "--games", games], [], []];
  for (let round = 0; round < rounds; round++) {
    await page.goto("about:blank");
    alone.push(await timeOf(spawn(KYUDO, ["match", ...words], { stdio: ["ignore", "pipe", "ignore"] }), games));
    const match = await startMatch(words);
    watched.push((await Promise.all([timeOf(match.child, games), page.goto(match.address)]))[0]);
  }
  const percent = (one, other) => ((100 * one) / other).toFixed(1);
  const each = alone.map((time, round) => percent(time, watched[round])).join(", ");
  console.log(`${percent(sum(alone), sum(watched))}% of the games a second (rounds: ${each}): ${flags}`);
}

/** Runs in the page: notes when each position has been painted, by its number of burnt squares. */
function notePaints() {
  window.painted = {};
  new MutationObserver(() => {
    const plies = document.querySelectorAll(".ember").length;
    requestAnimationFrame(() => setTimeout(() => (window.painted[plies] ??= Date.now())));
  }).observe(document, { subtree: true, childList: true });
}

async function latency() {
  const folder = mkdtempSync(join(tmpdir(), "kyudo-"));
  const words = [
    ..."--game amazons --games 1 --plies 0 --movetime 300 --maxmoves 25 --log".split(" "),
    join(folder, "log"),
  ];
  const [match, tab] = [await startMatch(words), await browser.newPage()];
  await tab.addInitScript(notePaints);
  await tab.goto(match.address);
  await match.exited;
  const moves = readFileSync(join(folder, "log"), "utf8").match(/^\S+(?=.* < bestmove)/gm);
  const painted = await tab.evaluate(() => window.painted);
  // The first moves come while the page loads. A position that was skipped counts when a later one is shown.
  const shownAt = (plies) => Math.min(...Object.entries(painted).flatMap(([at, time]) => (at >= plies ? time : [])));
  const delays = moves
    .map((time, ply) => shownAt(ply + 1) - Date.parse(time))
    .slice(4)
    .sort((a, b) => a - b);
  console.log(
    `From a move to the page: median ${delays[delays.length >> 1]} ms, most ${delays.at(-1)} ms, of ${delays.length}`,
  );
  await tab.close();
  rmSync(folder, { recursive: true });
}

async function memory() {
  const match = await startMatch("--game amazons6 --engine random --engine random --plies 4 --games 110000".split(" "));
  await page.goto(match.address);
  for await (const line of createInterface(match.child.stdout)) {
    const games = line.match(/^Game (2000|10000|50000|100000):/)?.[1];
    if (games)
      console.log(
        `After ${games} games:`,
        readFileSync(`/proc/${match.child.pid}/status`, "utf8").match(/VmRSS:\s*(.*)/)[1],
      );
  }
}

const rounds = Number(process.argv[2]);
for (const concurrency of [1, 2]) {
  await throughput(`--game onitama --nodes 2000 --concurrency ${concurrency}`, 400 * concurrency, rounds);
  await throughput(`--game amazons --nodes 150000 --maxmoves 5 --concurrency ${concurrency}`, 6 * concurrency, rounds);
}
await latency();
await memory();
await browser.close();
