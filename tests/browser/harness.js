// Starts a real server and a real browser, and provides the actions that the tests use.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { after, afterEach, before, beforeEach, describe } from "node:test";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium, firefox } from "playwright-core";

export const projectFile = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const KYUDO = resolve(process.env.KYUDO ?? projectFile("target/debug/kyudo"));
export const SITE = resolve(process.env.SITE ?? projectFile("target/site"));
export const BROWSER = process.env.BROWSER ?? "chromium";

export const kyudo = (words, input = "") => execFileSync(KYUDO, words, { input, encoding: "utf8" });
export const fixture = (name) => readFileSync(new URL(`../data/${name}`, import.meta.url), "utf8");

export async function startServer(words = []) {
  let child;
  const start = async (port, flags = words) => {
    child = spawn(KYUDO, ["serve", "--port", port, ...flags]);
    return String(await once(child.stdout, "data")).match(/http\S+/)[0];
  };
  const address = await start("0");
  const stop = () => (child.kill() ? once(child, "exit") : null);
  return { address, stop, restart: (flags) => start(new URL(address).port, flags) };
}

export async function startMatch(words) {
  const child = spawn(KYUDO, ["match", "--watch", "--port", "0", ...words], { stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const address = String(await once(child.stdout, "data")).match(/http\S+/)[0];
  return { address, child, exited, stop: (signal) => child.kill(signal) && exited };
}

/** Fails if the page scrolls sideways, or if one of these parts is wider than the screen or than itself. */
export async function assertFits(page, selector) {
  const spills = (parts) =>
    parts
      .filter((part) => part.getBoundingClientRect().right > innerWidth || part.scrollWidth > part.clientWidth + 1)
      .map((part) => `${part.outerHTML.slice(0, 80)} at ${innerWidth}`);
  assert.deepEqual(await page.$$eval(`html, ${selector}`, spills), []);
}

/** Fails if axe-core finds a serious or critical problem on the screen. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  const described = ({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`);
  assert.deepEqual(serious.flatMap(described), []);
}

/** Serves the static site with Python's http.server, from a subfolder so that relative paths are tested. */
export async function startFileServer() {
  const words = ["-u", "-m", "http.server", "0", "--bind", "127.0.0.1", "--directory", dirname(SITE)];
  const child = spawn("python3", words, { stdio: ["ignore", "pipe", "ignore"] });
  const root = String(await once(child.stdout, "data")).match(/http:[^)]+/)[0];
  return { address: `${root}${basename(SITE)}/`, stop: () => (child.kill() ? once(child, "exit") : null) };
}

/**
 * Without a `profile` folder, the browser keeps its storage in memory.
 * Stock Firefox is driven by WebDriver BiDi. Playwright is pinned because from 1.65 on it sends a command that
 * Firefox lacks.
 */
export function startBrowser(profile) {
  const executablePath = execFileSync("which", [BROWSER]).toString().trim();
  const [kind, options] = BROWSER.includes("firefox")
    ? [firefox, { executablePath, channel: "moz-firefox" }]
    : [chromium, { executablePath }];
  return profile ? kind.launchPersistentContext(profile, options) : kind.launch(options);
}

/** Gives each test of a file a new tab. */
export function forEachTest(take, start = startServer) {
  let server, browser, board;
  before(async () => ([server, browser] = await Promise.all([start(), startBrowser()])));
  after(() => Promise.all([server.stop(), browser.close()]));
  beforeEach(async () => {
    board = await openBoard(browser, server.address);
    take({ server, board, page: board.page });
  });
  afterEach(() => board.close());
}

/** Runs the tests that `define` declares twice: against `kyudo serve`, and against the static site. */
export function servedAndStatic(take, define) {
  for (const [name, start] of Object.entries({ served: startServer, static: startFileServer })) {
    describe(name, () => {
      forEachTest(take, start);
      define();
    });
  }
}

/** Firefox's driver reports no downloads, so this intercepts the file when the page creates its URL. */
async function savedInFirefox(page, control) {
  await page.evaluate(() => {
    const offer = URL.createObjectURL;
    window.offered = new Promise((resolve) => {
      URL.createObjectURL = (file) => {
        resolve(file.text());
        return (URL.createObjectURL = offer)(file);
      };
    });
  });
  await page.click(control);
  return page.evaluate(() => window.offered);
}

/** A tab with its own storage. Closing it fails if any tab threw an error. */
async function openBoard(browser, address) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 860 } });
  const errors = [];
  const close = async () => {
    await context.close();
    assert.deepEqual(errors, []);
  };
  return { ...(await openTab(context, address, errors)), close };
}

async function openTab(context, address, errors) {
  const page = await context.newPage();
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
      if (await page.isVisible("#level")) await page.fill("#level", String(level));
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
    async type(move) {
      await page.fill("#typed", move);
      await page.keyboard.press("Enter");
    },
    stepsOf: (card) =>
      page.$$eval(`${card} i`, (cells) => cells.flatMap((cell, at) => (cell.matches(".step") ? at : []))),
    async saved(control = "#save") {
      if (BROWSER.includes("firefox")) return savedInFirefox(page, control);
      const [download] = await Promise.all([page.waitForEvent("download"), page.click(control)]);
      return readFileSync(await download.path(), "utf8");
    },
    async open(record, plies) {
      await board.paste(record);
      await board.submit("open");
      await board.awaitPlies(plies);
    },
    async openFen(fen) {
      await board.paste(fen);
      await board.submit("open");
      await board.awaitFen(fen);
    },
    async play(...moves) {
      for (const move of moves) {
        await board.type(move);
        await board.expect("#moves [aria-current=true]", move);
      }
    },
    async reload() {
      await page.reload();
      await page.locator("#board .square").first().waitFor();
    },
    /** Another tab with the same storage. */
    newTab: (link = address) => openTab(context, link, errors),
  };
  await page.locator("#board .square").first().waitFor();
  return board;
}

/** Runs in the page: holds back the messages of later reviews until `release` is called. */
export function holdReviews() {
  window.held = [];
  const hold = (take) => (event) => window.held.push({ data: event.data, deliver: () => take(event) });
  window.release = (isDue = () => true) => {
    while (window.held.length && isDue(window.held[0])) window.held.shift().deliver();
  };
  window.WebSocket = class extends WebSocket {
    set onmessage(take) {
      super.onmessage = hold(take);
    }
    set onclose(take) {
      super.onclose = hold(take);
    }
  };
  window.Worker = class extends Worker {
    constructor(address, options) {
      super(address, options);
      this.isReview = options.name === "kyudo.review";
    }
    set onmessage(take) {
      super.onmessage = this.isReview ? hold(take) : take;
    }
  };
}

/** Runs in a page of the static site: sends the commands to a new worker, and returns all its output. */
export function askWorker(commands) {
  const [worker, lines] = [new Worker("wasm/worker.js", { type: "module" }), []];
  [commands, null].forEach((message) => worker.postMessage(message));
  return new Promise((resolve, reject) => {
    worker.onerror = (event) => reject(new Error(event.message));
    worker.onmessage = ({ data }) => (data === null ? resolve(lines.join("\n")) : lines.push(data));
  });
}
