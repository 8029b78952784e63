// My games: nothing that was played, opened or linked is lost.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BROWSER, fixture, kyudo, servedAndStatic } from "./harness.js";

const START = "3Q2/6/q5/5q/6/2Q3 w - - 0 1";
const OTHER = "ppmpp/5/1M3/5/PP1PP b boar,goat elephant,horse wolf:blue:ffl+b";
const ENDING = "5/2m2/2P2/p4/M4 w crab,ox boar,horse eel";
const record = (white, moves = "", tags = "") =>
  `[White "${white}"]\n[Black "Bo"]\n[Variant "amazons6"]\n${tags}\n${moves} *\n\n`;

let server, board, page;

/** Opens the dialog, and returns the rows once it has the expected number. */
async function listed(count, tab = board) {
  if (!(await tab.page.isVisible("#open-dialog"))) await tab.page.click("#open");
  await tab.page.waitForFunction((n) => document.querySelectorAll("#games li").length === n, count);
  return tab.page.$$eval("#games .game", (rows) =>
    rows.map((row) => [...row.children].map((part) => part.textContent).join("|")),
  );
}

async function choose(text) {
  if (!(await page.isVisible("#open-dialog"))) await page.click("#open");
  await page.locator("#games .game", { hasText: text }).click();
  await page.locator("#open-dialog").waitFor({ state: "hidden" });
}

const chooseFile = (text) => page.setInputFiles("#file", { name: "club.pgn", mimeType: "", buffer: Buffer.from(text) });
const isLeavingQuestioned = () => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));

servedAndStatic(
  (fresh) => ({ server, board, page } = fresh),
  () => {
    test("a game is drawn as its Repetitions tag says, and the next one as usual", async () => {
      const endless = fixture("no-repetition-draw.pgn");
      await board.open(endless, 26);
      await page.keyboard.press("End");
      await board.expect("#moves [aria-current=true]", "c:c5d5");
      await board.expect("#status", "Red to move");
      await board.open(endless.replace('[Repetitions "0"]', ""), 26);
      await page.keyboard.press("End");
      await board.expect("#status", "Draw: the position occurred 3 times");
    });

    test("a link, Open and New game each keep the game in hand, with its variations and review", async () => {
      await board.open(`[White "Ann"] [Black "Bo"] [Date "2026.05.??"] [FEN "${ENDING}"] *`, 0);
      await board.play("ox:c3d3", "boar:a2a1");
      await page.click("#previous");
      await board.play("boar:c4b4");
      await page.click("#review");
      await board.expect("#summary", "1 blunder");
      const saved = await board.saved();

      await page.evaluate((fen) => (location.hash = new URLSearchParams({ fen })), OTHER);
      await board.awaitFen(OTHER);
      await board.open(record("Cy", "1. c1c3,c3c5"), 1);
      await board.newGame({ variant: "amazons6", opponent: "friend" });
      await board.play("c1c2,c2c1");
      await board.newGame({ variant: "onitama", opponent: "friend" });
      const dealt = await board.fen();
      await board.reload();
      assert.equal(await board.fen(), dealt);

      const rows = await listed(4);
      assert.match(rows[0], /^White – Black\|\|amazons6 · \d{4}\.\d\d\.\d\d · 1 move$/);
      assert.match(rows[1], /^Cy – Bo\|\|amazons6 · kept \d{4}\.\d\d\.\d\d \d\d:\d\d · 1 move$/);
      assert.ok(rows[2].startsWith(OTHER));
      assert.equal(rows[3], "Ann – Bo|0-1|onitama · 2026.05 · 2 moves");
      await choose("Ann");
      await board.expect("#summary", "1 blunder");
      await board.expect("#moves .variation [aria-current=true]", "boar:c4b4");
      assert.equal(await board.saved(), saved);
    });

    test("games are exported as one PGN, listed once, and deleted only after a question", async () => {
      const name = "<img src=x onerror='throw 1'>";
      const games = [record("Ann", "1. c1c3,c3c5 {Mine.} (1. c1c2,c2c1)"), record(name, "1. d6d5,d5d6")];
      await board.open(games[0], 2);
      await board.open(games[1], 1);
      await board.open(games[1], 1);
      assert.ok((await listed(2))[0].startsWith(name));
      assert.equal(await board.saved("#export"), kyudo(["convert", "-"], games.join("")));

      page.once("dialog", (question) => question.dismiss());
      await page.getByLabel("Delete Ann").click();
      page.once("dialog", (question) => question.accept());
      await page.getByLabel(`Delete ${name}`).click();
      await listed(1);
      await board.awaitPlies(0);
      await board.reload();
      assert.match((await listed(1))[0], /^Ann/);
    });

    test("a tab that is behind overwrites no move of another", async () => {
      await board.open(record("Ann", "1. c1c3,c3c5"), 1);
      const second = await board.newTab();
      await second.page.click("#last");
      await second.play("a4b4,b4b1", "d6d2,d2d6");
      await second.page.close();
      await page.click("#flip");
      await board.expect("#near-seat", "Bo");
      await board.reload();
      await board.awaitPlies(3);
      assert.equal((await listed(1)).length, 1);
    });

    test("a tab catches up when it is looked at, and two that differ each keep their moves", async () => {
      await board.openFen(START);
      const second = await board.newTab();
      await second.play("c1c3,c3c5");
      await page.evaluate(() => dispatchEvent(new Event("focus")));
      await board.awaitPlies(1);

      // Both tabs move before either gets the focus again.
      await page.evaluate(() => addEventListener("focus", (event) => event.stopImmediatePropagation(), true));
      await second.play("a4b4,b4b1");
      await board.play("f3f1,f1f2");
      await board.expect("#warning", "playing on in a copy");
      await second.play("d6d2,d2d6");
      await listed(2);
      const exported = await board.saved("#export");
      assert.match(exported, /1\. c1c3,c3c5 a4b4,b4b1 2\. d6d2,d2d6 \*/);
      assert.match(exported, /1\. c1c3,c3c5 f3f1,f1f2 \*/);
    });

    test("refused storage is said at once, and the tab holds its games meanwhile", async () => {
      await page.addInitScript(() => {
        const get = () => {
          throw new DOMException("Access is denied.", "SecurityError");
        };
        ["indexedDB", "localStorage", "sessionStorage"].forEach((name) => Object.defineProperty(window, name, { get }));
      });
      await board.reload();
      await board.expect("#unkept", "refuses to store");
      assert.ok(!(await isLeavingQuestioned()));
      await board.open(record("Ann"), 0);
      await board.play("c1c3,c3c5");
      await board.openFen(OTHER);
      assert.ok(await isLeavingQuestioned());
      await page.click("#rescue");
      assert.match((await listed(2))[1], /^Ann.*1 move · not stored$/);
      assert.match(await board.saved("#export"), /Ann.*c1c3,c3c5.*wolf/s);
      await choose("Ann");
      await board.awaitPlies(1);
    });

    const skip = BROWSER.includes("firefox") && "only Chromium's quota can be set";
    test("full storage is said, and what waited is stored once there is room", { skip }, async () => {
      const session = await page.context().newCDPSession(page);
      const setQuota = (quotaSize) =>
        session.send("Storage.overrideQuotaForOrigin", { origin: new URL(server.address).origin, quotaSize });
      await setQuota(1);
      await board.open(record("Ann", "1. c1c3,c3c5"), 1);
      await board.expect("#unkept", "storage is full");
      await board.openFen(OTHER);
      assert.ok(await isLeavingQuestioned());
      await setQuota(undefined);
      await page.click("#flip");
      await page.locator("#unkept").waitFor({ state: "hidden" });
      assert.ok(!(await isLeavingQuestioned()));
      await board.reload();
      assert.ok((await listed(2)).some((row) => /^Ann.*1 move$/.test(row)));
    });

    test("a file's games stay at hand, with the file's own numbers", async () => {
      const game = (round, moves = "1. c1c3,c3c5 a4b4,b4b1") =>
        record(`P${round}x`, moves, `[Round "${round}"]\n[Date "2026.03.01"]\n`);
      const more = Array.from({ length: 117 }, (_, index) => game(14 + index));
      await page.click("#open");
      await chooseFile([game(11), game(12, "1. a1a2,a2a3"), game(13, "1. d6d5,d5d6"), ...more].join(""));
      assert.deepEqual((await listed(50)).slice(0, 2), [
        "1. P11x – Bo||amazons6 · round 11 · 2026.03.01 · 2 moves",
        "3. P13x – Bo||amazons6 · round 13 · 2026.03.01 · 1 move",
      ]);
      await board.expect("#games-note", "Left out: game 2");
      await choose("P13x");
      await board.awaitPlies(1);
      await board.openFen(OTHER);

      await listed(50);
      await page.locator("#games li").last().scrollIntoViewIfNeeded();
      await listed(100);
      await page.fill("#find", "p130X");
      assert.match((await listed(1))[0], /^120\. /);
      await choose("P130x");
      await board.awaitPlies(2);
      await page.click("#open");
      await page.click("#show-mine");
      await listed(3);
    });

    test("a link opens its position from the address and when it is pasted", async () => {
      await board.openFen(OTHER);
      const link = await page.$eval("#link", (element) => element.href);
      for (const text of [link, ` <${link}>\n`, decodeURIComponent(link.replaceAll("+", " ")).replace("+", "%2B")]) {
        await board.openFen(START);
        await board.paste(text);
        await board.submit("open");
        await board.awaitFen(OTHER);
      }
      await board.open(record("Ann", `1. c1c3,c3c5 {See\n${link}\n}`), 1);
      await board.paste(server.address);
      await page.click("#open-form .primary");
      await board.expect("#open-problem", "This link has no position");
      await page.evaluate(() => (location.hash = "fen=nonsense%0Aquit"));
      await board.expect("#notice", "The link is no position");
      assert.equal(await board.plies(), 1);
      await (await board.newTab(link)).awaitFen(OTHER);
    });

    test("pasted text is not decoded by the encoding that it declares", async () => {
      await board.open("(;GM[18]CA[gb2312]PB[张三];B[djdegb])", 1);
      await board.expect("#table", "张三");
    });

    test("the games that earlier releases kept appear in the list, whole and once", async () => {
      await page.evaluate(
        ([first, second]) => {
          localStorage.setItem("kyudo.game.1", first);
          [localStorage, sessionStorage].forEach((storage) => storage.setItem("kyudo.game.2", second));
        },
        [fixture("browser-game-format-1.json"), fixture("browser-game-format-2.json")],
      );
      await board.reload();
      await board.expect("#summary", "1 blunder");
      await board.expect("#moves [aria-current=true]", "boar:c4b4");
      assert.match(await board.saved(), /ox:c3d3 \$4.*crab:c3c4.*boar:a2a1.*boar:c4b4\) 0-1/s);
      assert.ok((await listed(2)).includes("Ann – Bo|0-1|onitama · 2026.05.01 · 2 moves"));
      await choose("amazons6");
      await board.reload();
      assert.match(await board.saved(), /1\. c1c3,c3c5 a4b4,b4b1 \(1\.\.\. f3f1,f1f2\) 2\. d6d2,d2d6 \*/);
      await listed(2);
    });
  },
);
