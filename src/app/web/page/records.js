// The page's requests to its host, other than the engine's protocol: reading, writing and reviewing records.

import * as host from "./host.js";

const MAX_UPLOAD_MIB = 16;
const MAX_NAMED_FLAWS = 5;
const BATCH_LENGTH = 2 ** 20;

/** @param {string} path @param {Blob} body */
async function post(path, body) {
  if (body.size > MAX_UPLOAD_MIB * 2 ** 20) throw new Error(`A file may have at most ${MAX_UPLOAD_MIB} MiB.`);
  const response = await host.post(path, body).catch(() => null);
  if (!response?.ok) throw new Error(response ? await response.text() : host.TROUBLE);
  return response;
}

/** Returns the valid games of a file in any format, and a message about the bad ones. @param {Blob} file */
export async function readRecords(file) {
  /** @type {{games: ReadGame[], problem: string | null}} */
  const { games, problem } = await (await post("pgn/read", file)).json();
  const flaws = games.flatMap((game) => game.flaw ?? []).slice(0, MAX_NAMED_FLAWS);
  return { games: games.filter((game) => !game.flaw), problem: flaws.concat(problem ?? []).join("; ") };
}

/** Converts any number of records to one PGN text, in batches. @param {GameRecord[]} records */
export async function writePgn(records) {
  let [pgn, batch] = ["", ""];
  for (const [index, record] of records.entries()) {
    batch += (batch && ",") + JSON.stringify(record);
    if (batch.length < BATCH_LENGTH && index < records.length - 1) continue;
    pgn += await (await post("pgn/write", new Blob([`{"records":[${batch}]}`], { type: "application/json" }))).text();
    batch = "";
  }
  return pgn;
}

/**
 * Reviews a record's main line. Returns the review and the annotated record.
 * @param {GameRecord} record @param {(share: number, interim: Review | null) => void} onProgress
 * @param {AbortSignal} signal
 * @returns {Promise<{review: Review, record: GameRecord}>}
 */
export function reviewRecord(record, onProgress, signal) {
  const [socket, question] = [host.open("review"), JSON.stringify(record)];
  signal.addEventListener("abort", () => socket.close());
  return new Promise((resolve, reject) => {
    socket.onopen = () => socket.send(question);
    socket.onclose = () => reject(new Error(host.TROUBLE));
    socket.onmessage = (event) => {
      const news = JSON.parse(event.data);
      if (news.problem) reject(new Error(news.problem));
      else if (news.review) resolve(news);
      else onProgress(news.searched / news.positions, news.interim);
    };
  });
}
