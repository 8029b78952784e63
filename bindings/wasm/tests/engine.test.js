import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { afterEach, beforeEach, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Engine } from "../index.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const [NATIVE, COMMAND] = [process.env.KYUDO ?? path("../../../target/debug/kyudo"), path("../cli.js")];

let engine;
beforeEach(() => (engine = new Engine()));
afterEach(() => engine.close());

const last = async (beginning) => (await engine.until(beginning)).at(-1);

test("it answers as the native program does, to the node", () => {
  const input = [
    "\ufeffUCI\r\nbench\nnonsense\nposition fen 1q1q1/q3q/Q3Q/1Q1Q1 w\ngo solve\nquery regions\ngo perft 2",
    "deal 7\nsetoption name MultiPV value 2\ngo nodes 2000000\nd",
  ].join("\n");
  // Force the plain module. The browser tests in scripts/build/check-release.sh cover the relaxed one.
  const env = { ...process.env, NODE_OPTIONS: "--import=data:text/javascript,WebAssembly.validate=()=>false" };
  // Which info lines a search prints depends on its speed, so only the last is compared. The native build may have
  // the options of the `tune` feature.
  const [ours, native] = [COMMAND, NATIVE].map((command) =>
    execFileSync(command, { input, env, encoding: "utf8" })
      .replace(/^option name (amazons|solver|onitama)_.*\n/gm, "")
      .replace(/^info string solving.*\n|^info depth.*\n(?=info depth|info string solving)/gm, "")
      .replace(/ (nps|time) \d+|\d+ nps$|avx2|avx512|neon|simd128|scalar/gm, ""),
  );
  assert.equal(ours, native);
  assert.match(ours, /solved win/);
});

test("every kind of work hears questions and stop", async () => {
  const open = "position fen 1q2q1/q4q/6/6/Q4Q/1Q2Q1 w";
  for (const work of ["go infinite", `${open}\ngo solve`, "position fen Q2q w\ngo infinite", "deal 1\ngo infinite"]) {
    engine.send(work);
    await engine.until("info depth");
    engine.send("isready");
    assert.ok((await engine.until("readyok")).every((line) => !line.startsWith("bestmove")));
    engine.send("stop");
    assert.match(await last("bestmove"), /[a-j]\d/);
  }
  engine.send("go perft 40\nisready");
  await engine.until("readyok");
  engine.send("stop\ngo ponder movetime 1\nisready");
  await engine.until("readyok");
  engine.send("ponderhit");
  await engine.until("bestmove");
});

test("a refusal is thrown, and the engine goes on", async () => {
  for (const [command, cause] of [
    ["setoption name Threads value 2", /cannot start 2 threads/],
    ["setoption name Hash value 8000", /cannot spare/],
    ["setoption name Tablebase Path value tables", /cannot read the folder/],
  ]) {
    engine.send(`${command}\nisready`);
    await assert.rejects(engine.until("readyok"), cause);
  }
  engine.send("go perft5 nodes 100\nsetoption name UCI_Variant value onitama\ngo nodes 100\ngoo");
  await assert.rejects(engine.until("bestmove"), /perft5/);
  assert.match(await last("bestmove"), /:/);
  await assert.rejects(engine.until("bestmove"), /goo/);
  assert.throws(() => execFileSync(COMMAND, ["--game=chess"], { stdio: "pipe" }), /unknown variant/);
  engine.send("eval\nquit");
  assert.match(await last(""), /simd128/);
  await assert.rejects(engine.until("readyok"), /has ended/);
  assert.throws(() => engine.send("uci"), /has ended/);
});

test("a second reader is refused, and the first gets its lines", async () => {
  engine.send("go nodes 500");
  const first = last("bestmove");
  await assert.rejects(engine.until("readyok"), /pending/);
  assert.match(await first, /^bestmove/);
});

test("each engine deals its own cards", async () => {
  const deals = [1, 2].map(() => execFileSync(COMMAND, { input: "deal all\ndeal all", encoding: "utf8" }));
  assert.notEqual(...deals);
});
