// Moves the game that an earlier release kept in Web Storage into My games.

import { Disconnected } from "./engine.js";
import { follow, gameOf, newRecord, tagOf } from "./game.js";
import { readRecords, writePgn } from "./records.js";
import { stored } from "./storage.js";

/** @import {Engine} from "./engine.js" */
/** @import {Library} from "./storage.js" */

const FORMATS = { "kyudo.game.1": fromFormat1, "kyudo.game.2": fromFormat2 };

/**
 * Earlier releases kept one game for each tab and one for the browser. Returns the one that they would have shown.
 * @param {Library} library @param {Engine} engine
 */
export async function upgradeGames(library, engine) {
  let shown;
  for (const storage of /** @type {const} */ (["localStorage", "sessionStorage"])) {
    for (const [key, upgrade] of Object.entries(FORMATS)) {
      const old = stored(key, [storage]);
      if (!old) continue;
      try {
        const game = await upgrade(old);
        shown = await library.add({ ...game, ending: await engine.endingOf(game) });
        if (!library.isUnstored(String(shown.id))) window[storage].removeItem(key);
      } catch (error) {
        if (error instanceof Disconnected) throw error;
        console.warn(`cannot upgrade ${key}`, error);
      }
    }
  }
  return shown;
}

/** Format 2 ignored a file's saved review, so read it now. @param {Game} game @returns {Promise<Game>} */
async function fromFormat2(game) {
  if (game.review || !tagOf(game.record, "AnalysisEngine")) return game;
  const [read] = (await readRecords(new Blob([await writePgn([game.record])]))).games;
  return { ...game, review: read?.review ?? null };
}

/** @param {FirstGame} old @returns {Promise<Game>} */
async function fromFormat1({ line, left, tried = [], names, cursor, ...old }) {
  const { moves, record: opened } = left?.line ?? line;
  const [read] = opened?.pgn ? (await readRecords(new Blob([opened.pgn]))).games : [];
  const { engines, level, flipped, paused, analysing } = old;
  const game = gameOf(old, read?.record ?? newRecord(old, names), { engines, level, flipped, paused, analysing });
  follow(game, moves);
  if (opened && !read) {
    const known = { Round: opened.round, Reason: opened.reason };
    const kept = game.record.tags.filter(([name]) => !["Round", "Date", "Termination"].includes(name));
    game.record.tags = kept.concat(Object.entries(known).flatMap(([name, value]) => (value ? [[name, value]] : [])));
    game.record.result = opened.result;
    game.record.main.plies.forEach((ply) => delete ply.own);
  }
  [...tried, line.moves].forEach((side) => follow(game, side));
  return fromFormat2({ ...game, cursor });
}
