// Plays a whole game. The tests of the served page and of the static site both use it.

import assert from "node:assert/strict";
import { kyudo } from "./harness.js";

/** Clicks whatever the page offers until the game is over. */
async function clickToTheEnd(board) {
  const { page } = board;
  const offers = ["#choices .primary", "#board .target", "#board .movable"];
  for (let clicks = 0; ; clicks++) {
    await page.locator(`${offers.join()}, #status:text-matches("wins|Draw")`).first().waitFor();
    if (/wins|Draw/.test(await page.textContent("#status"))) return;
    const counts = await Promise.all(offers.map((offer) => page.locator(offer).count()));
    const step = counts.findIndex((count) => count > 0);
    if (step < 0) continue;
    const [plies, prompt] = [await board.plies(), await page.textContent("#prompt")];
    await page
      .locator(offers[step])
      .nth(clicks % counts[step])
      .click();
    const progressed = ([plies, prompt]) =>
      document.querySelectorAll("#moves button").length > plies ||
      document.querySelector("#prompt").textContent !== prompt;
    await page.waitForFunction(progressed, [plies, prompt]);
  }
}

/** Runs in the page: timers of under a second fire at once, so the engine's moves come without their pause. */
function skipPauses() {
  const start = window.setTimeout;
  window.setTimeout = (action, milliseconds) => start(action, milliseconds < 1000 ? 0 : milliseconds);
}

export async function playWholeGame(board, variant) {
  await board.page.evaluate(skipPauses);
  await board.newGame({ variant, side: "p2", level: 10 });
  await board.expect("#near-seat", "You");
  await clickToTheEnd(board);
  assert.match(await board.page.textContent("#status"), /^(\w+ wins|Draw): \w+/);
  assert.equal(JSON.parse(kyudo(["report", "--json", "-"], await board.saved())).games, 1);
}
