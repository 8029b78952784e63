// The entry point of `kyudo match --watch`: receives the match's news and hands it to the parts of the page.

import { byId } from "../dom.js";
import { drawResults } from "./results.js";
import { RunningGame } from "./running.js";

const CLOCK_INTERVAL_MS = 100;

/** By the server's index of each board. @type {RunningGame[]} */
const games = [];
let [isOver, isConnected] = [false, false];

/** @param {MatchNews} news */
function draw({ boards, results }) {
  for (const [index, board] of Object.entries(boards)) {
    if (!games[Number(index)]) {
      games[Number(index)] = new RunningGame();
      byId("running").replaceChildren(...games.flatMap((game) => game.element));
    }
    games[Number(index)].draw(board);
  }
  if (results) drawResults(results);
  isOver ||= !!results?.is_over;
}

const socket = new WebSocket(`ws://${location.host}/live`);
socket.onmessage = (/** @type {MessageEvent<string>} */ { data }) => {
  isConnected = true;
  draw(JSON.parse(data));
  // Ask for more only once this is on the screen. A hidden tab gets no frames, and so asks for nothing.
  requestAnimationFrame(() => socket.readyState === WebSocket.OPEN && socket.send("drawn"));
};
socket.onclose = () => ([isConnected, byId("offline").hidden] = [false, isOver]);
byId("reconnect").addEventListener("click", () => location.reload());
setInterval(() => isConnected && games.forEach((game) => game.drawClocks()), CLOCK_INTERVAL_MS);
