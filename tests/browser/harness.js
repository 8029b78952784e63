// A real server and a real browser, with the few gestures that the tests are written in.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const KYUDO = process.env.KYUDO ?? fileURLToPath(new URL("../../target/debug/kyudo", import.meta.url));

export async function startServer(port = 0) {
  const child = spawn(KYUDO, ["serve", "--port", String(port)]);
  const [line] = await once(child.stdout, "data");
  const stop = () => (child.kill() ? once(child, "exit") : null);
  return { address: String(line).match(/http\S+/)[0], stop };
}

export function startBrowser() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
  return chromium.launch({ executablePath });
}

/** A tab with its own storage. Closing it fails if the page threw an error. */
export async function openBoard(browser, address, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 860 }, ...options });
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(address);

  const board = {
    page,
    expect: (selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor(),
    square: (name) => page.locator(`#board [data-key="${name}"]`),
    plies: () => page.locator("#moves button").count(),
    awaitPlies: (count) => page.waitForFunction((n) => document.querySelectorAll("#moves button").length === n, count),
    fen: () => page.inputValue("#fen"),
    awaitFen: (fen) => page.waitForFunction((text) => document.querySelector("#fen").value === text, fen),
    async click(...squares) {
      for (const name of squares) await board.square(name).click();
    },
    async submit(dialog) {
      await page.click(`#${dialog}-form .primary`);
      await page.locator(`#${dialog}-dialog`).waitFor({ state: "hidden" });
    },
    async fillNewGame({ level = 0, ...choices }) {
      await page.click("#new");
      await page.selectOption("#opponent", "engine");
      await page.fill("#level", String(level));
      for (const [id, value] of Object.entries(choices)) await page.selectOption(`#${id}`, value);
    },
    async newGame(choices) {
      await board.fillNewGame(choices);
      await board.submit("new");
      await page.locator("#board .square").first().waitFor();
    },
    async paste(text) {
      await page.click("#open");
      await page.fill("#pasted", text);
    },
    async openFen(fen) {
      await board.paste(fen);
      await board.submit("open");
      await board.awaitFen(fen);
    },
    async close() {
      await context.close();
      assert.deepEqual(errors, []);
    },
  };
  await board.expect("#status", "to move");
  return board;
}
