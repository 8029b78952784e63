// Playing a game.

import assert from "node:assert/strict";
import { test } from "node:test";
import { forEachTest } from "./harness.js";
import { playWholeGame } from "./playing.js";

let server, board, page;
forEachTest((fresh) => ({ server, board, page } = fresh));

for (const variant of ["amazons6", "onitama"]) {
  test(`a game of ${variant} against the engine is clicked to its end, and saved as a valid record`, () =>
    playWholeGame(board, variant));
}

test("moves that come before the board has caught up are played in their order", async () => {
  await board.openFen("3Q2/6/q5/5q/6/2Q3 w - - 0 1");
  await page.evaluate(() => {
    document.querySelector("#flip").click();
    for (const move of ["c1c3c5", "a4b4b1", "d6d2d6"]) {
      document.querySelector("#typed").value = move;
      document.querySelector("#typing").requestSubmit();
    }
  });
  await board.awaitPlies(3);
  await page.evaluate(async () => {
    document.querySelector("#typed").value = "f3f1f2";
    document.querySelector("#typing").requestSubmit();
    await new Promise((resolve) => setTimeout(resolve));
    document.querySelector("#flip").click();
    for (const square of ["c3", "c2", "c1"]) document.querySelector(`#board [data-key=${square}]`).click();
  });
  await board.awaitPlies(5);
});

test("an Amazons move shows its squares at each step, and has a way back", async () => {
  await board.openFen("3Q2/6/q5/5q/6/2Q3 w - - 0 1");
  assert.equal(await page.locator(".movable").count(), 2);
  await board.click("c1");
  assert.equal(await page.locator(".target").count(), 15);
  await board.click("c3");
  await board.expect("#prompt", "shoot");
  await page.click("text=Back");
  await board.expect("#prompt", "move to");
  await board.click("c2", "c1");
  await board.awaitFen("3Q2/6/q5/5q/2Q3/2*3 b - - 1 1");
  await page.click("#undo");
  await board.awaitPlies(0);
});

test("when both cards fit the player chooses, and the card just used is shown", async () => {
  await board.openFen("ppmpp/5/5/5/PPMPP w crab,ox elephant,horse boar");
  await board.click("a1", "a2");
  await board.expect("#prompt", "Both cards fit");
  await page.getByLabel("Use ox").click();
  await board.expect("#far-seat .card.used", "ox");
  assert.deepEqual(await board.stepsOf("[data-key=crab]"), [7, 10, 14]);
  assert.deepEqual(await board.stepsOf("[data-key=horse]"), [7, 13, 17], "the far player's cards face that player");
});

test("a forced pass is prompted for", async () => {
  await board.openFen("P3m/P4/P4/P4/M4 w horse,tiger crab,ox boar");
  await board.expect("#prompt", "No move is possible");
  await page.getByLabel("Pass with tiger").click();
  await board.awaitFen("P3m/P4/P4/P4/M4 b boar,horse crab,ox tiger");
});

test("chosen cards are dealt, and a card named twice is explained", async () => {
  await board.fillNewGame({ variant: "onitama", opponent: "friend", deck: "choose" });
  const cards = page.locator("#chosen-cards .printed");
  await cards.nth(0).selectOption("boar");
  await page.click("#new-form .primary");
  await board.expect("#new-problem", "'boar' is named twice");
  await cards.nth(0).selectOption("viper");
  assert.deepEqual(await board.stepsOf("#chosen-cards > :first-child .preview"), [7, 10, 18]);
  await board.submit("new");
  await board.awaitFen("ppmpp/5/5/5/PPMPP w ox,viper elephant,horse boar");
});

test("a card is invented, played, and kept over a reload", async () => {
  await board.fillNewGame({ variant: "onitama", opponent: "friend", deck: "choose" });
  await page.locator("#chosen-cards .printed").nth(1).selectOption("goat");
  await page.locator("#chosen-cards .printed").nth(0).selectOption({ label: "Draw your own…" });
  const inventor = page.locator(".inventor").first();
  for (const [name, problem] of [
    ["x, quit", "needs a name of letters"],
    ["Wolf", "Tick the squares that Wolf steps to"],
  ]) {
    await inventor.getByLabel("Name").fill(name);
    await page.click("#new-form .primary");
    await board.expect("#new-problem", problem);
  }
  await inventor.getByLabel("Stamp").selectOption("Blue");
  for (const step of ["2 forward, 1 left", "1 back"]) await inventor.getByLabel(step, { exact: true }).check();
  await board.submit("new");
  await board.awaitFen("ppmpp/5/5/5/PPMPP w goat,wolf:blue:ffl+b elephant,horse boar");
  await board.click("c1", "b3");
  await board.awaitPlies(1);
  await page.reload();
  await board.awaitFen("ppmpp/5/1M3/5/PP1PP b boar,goat elephant,horse wolf:blue:ffl+b");
});

test("a reload keeps the game", async () => {
  await board.click("d1", "d7", "g7");
  await board.awaitPlies(2);
  const fen = await board.fen();
  await page.reload();
  await board.awaitFen(fen);
  assert.equal(await board.plies(), 2);
  await page.click("#undo");
  await board.awaitPlies(0);
});

test("analysis shows lines, a bar and an arrow, and the protocol panel shows the traffic", async () => {
  await page.click("#analyse");
  await page.locator("#lines li:nth-child(3)").waitFor();
  await page.locator("#board .arrows polygon").waitFor();
  assert.ok(await page.locator("#bar").isVisible());
  await page.click("#protocol summary");
  await board.expect("#traffic", "> go infinite");
  await page.click("#hint");
  await board.expect("#prompt", /Hint: \w+,\w+/);
});

test("the keyboard alone makes moves, and an illegal one is explained", async () => {
  await board.openFen("3Q2/6/q5/5q/6/2Q3 w - - 0 1");
  await page.focus("#theme");
  for (const key of "Tab ArrowRight ArrowRight Enter ArrowUp Enter ArrowUp Enter".split(" ")) {
    await page.keyboard.press(key);
  }
  await board.awaitFen("3Q2/6/q5/2*2q/2Q3/6 b - - 1 1");
  await page.fill("#typed", "f3b3b4");
  await page.keyboard.press("Enter");
  await board.expect("#notice", "is blocked");
  assert.equal(await page.inputValue("#typed"), "f3b3b4");
});

test("the engine plays itself until it is paused", async () => {
  await board.newGame({ variant: "amazons8x4", opponent: "watch" });
  await page.locator("#moves [data-key='3']").waitFor();
  const place = await page.locator("#pause").boundingBox();
  await page.click("#pause");
  await board.expect("#prompt", "Paused");
  assert.deepEqual(await page.locator("#pause").boundingBox(), place);
});

test("bad input is explained, and the game stays", async () => {
  const fen = await board.fen();
  await board.paste("ppmpp/5/5/5/PPMPP w crab,ox elephant,horse unicorn\nquit");
  await page.click("#open-form .primary");
  await board.expect("#open-problem", "unknown card 'unicorn'");
  await page.fill("#pasted", '[Variant "amazons6"]\n\n1. a1a2,a2a3 *');
  await page.click("#open-form .primary");
  await board.expect("#open-problem", "White has no amazon on a1");
  await page.click("#open-form [data-close]");
  assert.equal(await board.fen(), fen);
  await board.click("d1", "d7", "g7");
  await board.awaitPlies(2);
});

test("a lost connection is reported, and can be made again", async () => {
  await server.stop();
  await board.expect("#offline", "no connection");
  await server.restart();
  await page.click("#reconnect");
  await page.locator("#offline").waitFor({ state: "hidden" });
  await board.click("d1", "d7", "g7");
  await board.awaitPlies(2);
});

test("a piece is dragged, and so is an arrow", async () => {
  const drag = async (...squares) => {
    const [from, to] = await Promise.all(squares.map((name) => board.square(name).boundingBox()));
    await page.mouse.move(from.x + 20, from.y + 20);
    await page.mouse.down();
    await page.mouse.move(to.x + 20, to.y + 20, { steps: 4 });
    await page.mouse.up();
  };
  await board.openFen("3Q2/6/q5/5q/6/2Q3 w - - 0 1");
  await drag("d6", "a1");
  await drag("c1", "c3");
  await board.expect("#prompt", "shoot");
  await drag("c3", "c5");
  await board.awaitFen("3Q2/2*3/q5/2Q2q/6/6 b - - 1 1");
  await drag("a4", "b4");
  await board.click("b1");
  await board.awaitPlies(2);
});

test("the keyboard is led to the choice between two cards, and back to the board", async () => {
  await board.openFen("ppmpp/5/5/5/PPMPP w crab,ox elephant,horse boar");
  await page.focus("#theme");
  await page.keyboard.press("Tab");
  await board.square("a1").focus();
  for (const key of ["Enter", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  await page.locator("#choices .primary:focus").waitFor();
  await page.keyboard.press("Enter");
  await board.awaitPlies(1);
  await page.locator("#board [data-key=a2]:focus").waitFor();
});

test("each new game has a seed of its own", async () => {
  const seeds = new Set();
  for (let game = 1; game <= 2; game++) {
    await board.newGame({ variant: "amazons6", side: "p2" });
    await board.awaitPlies(1);
    seeds.add((await page.locator("#traffic .sent").allTextContents()).findLast((line) => line.includes("Seed")));
  }
  assert.equal(seeds.size, 2);
});

test("the past of a game against the engine is plain to see, and has a way back", async () => {
  await board.click("d1", "d7", "g7");
  await board.awaitPlies(2);
  const now = await board.fen();
  await page.click("#previous");
  await board.expect("#prompt", "an earlier position");
  assert.equal(await page.locator(".movable").count(), 0);
  await page.click("#return");
  await board.awaitFen(now);
});

test("the rules of the game on the board are at hand", async () => {
  for (const [variant, rule] of [
    ["amazons6", "shoots an arrow"],
    ["onitama", "Capture the other master"],
  ]) {
    await board.newGame({ variant, opponent: "friend" });
    await board.expect("#status", variant === "onitama" ? /Red|Blue/ : "White");
    await page.click("#rules");
    await board.expect("#rules-dialog details[open]", rule);
    await page.click("#rules-dialog .primary");
  }
});

test("a move changes only its own squares, and its piece, arrow and cards are animated", async () => {
  await page.evaluate(() => {
    const animate = Element.prototype.animate;
    Element.prototype.animate = function (...manner) {
      window.animated.push(this.closest("[data-key]").dataset.key);
      return animate.apply(this, manner);
    };
    const note = ({ target }) => window.changed.add(target.dataset.key);
    const watched = { subtree: true, childList: true };
    new MutationObserver((changes) => changes.forEach(note)).observe(
      document.querySelector("#board .squares"),
      watched,
    );
    window.forget = () => Object.assign(window, { animated: [], changed: new Set() });
    window.forget();
  });
  const effectsOf = async (act) => {
    await page.evaluate(() => void window.forget());
    await act();
    return page.evaluate(() => [[...window.changed].sort().join(), window.animated.sort().join()]);
  };
  const start = "3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3 w - - 0 1";
  await board.openFen(start);
  assert.deepEqual(await effectsOf(() => board.play("d1d7,d7g7")), ["d1,d7,g7", "d7,g7"]);
  assert.deepEqual(await effectsOf(() => page.click("#previous").then(() => board.awaitFen(start))), [
    "d1,d7,g7",
    "d1",
  ]);
  await board.openFen("ppmpp/5/5/5/PPMPP w crab,ox elephant,horse boar");
  assert.deepEqual(await effectsOf(() => board.play("ox:c1c2")), ["c1,c2", "boar,c2,crab,elephant,horse,ox"]);
  await page.emulateMedia({ reducedMotion: "reduce" });
  assert.deepEqual(await effectsOf(() => board.play("horse:c5c4")), ["c4,c5", ""]);
});
