// The game on the board as plain data, and its place in the browser's storage.

const KEY = "kyudo.game.1";

/** A game that has reached `state`. @type {(state: State, settings?: Partial<Game>) => Game} */
export const newGame = (state, settings = {}) => ({
  variant: state.variant,
  start: state.start,
  startTurn: (state.turn === "p1") === (state.history.length % 2 === 0) ? "p1" : "p2",
  line: { moves: state.history, evaluations: [], record: null },
  left: null,
  cursor: 0,
  engines: [],
  names: state.players,
  level: 5,
  flipped: false,
  paused: false,
  analysing: false,
  reviewing: false,
  ...settings,
});

/** @type {(game: Game, plies: number) => string} */
export const positionCommand = (game, plies) =>
  `position fen ${game.start}${plies ? ` moves ${game.line.moves.slice(0, plies).join(" ")}` : ""}`;

/**
 * Ends the line at the cursor. A record that this would cut into can be returned to, and with `keep` so can any line.
 * @param {Game} game @param {boolean} keep
 */
export function cutAtCursor(game, keep) {
  const { line, cursor } = game;
  // An unfinished record can be played on, and stays the game.
  const record = line.record?.result === "none" && cursor >= line.record.moves.length ? line.record : null;
  const isLeft = record !== line.record || (keep && cursor < line.moves.length);
  if (isLeft && game.left) rememberTried(game);
  else if (isLeft) game.left = { line, cursor };
  game.line = {
    moves: line.moves.slice(0, cursor),
    evaluations: line.evaluations.slice(0, cursor + 1),
    record: isLeft ? null : record,
  };
}

/** @type {(moves: string[], start: string[]) => boolean} */
const startsWith = (moves, start) => start.every((move, ply) => move === moves[ply]);

/** Every side line that was tried, the present one too, without those that another goes on from. @param {Game} game */
export function sideLines({ tried = [], left, line }) {
  if (!left || tried.some((moves) => startsWith(moves, line.moves))) return tried;
  return [...tried.filter((moves) => !startsWith(line.moves, moves)), line.moves];
}

/** @param {Game} game */
const rememberTried = (game) => (game.tried = sideLines(game));

/** @param {Game} game */
export function returnToGame(game) {
  rememberTried(game);
  Object.assign(game, game.left, { left: null });
}

/** Plays `move` at the cursor. A line that this leaves is not lost. @param {Game} game @param {string} move */
export function addMove(game, move) {
  if (game.line.moves[game.cursor] !== move) {
    cutAtCursor(game, true);
    game.line.moves.push(move);
  }
  game.cursor += 1;
}

// Each tab keeps its own game, and a new tab takes up the latest. Storage may be full or forbidden.
/** @param {string} key @param {unknown} value */
export function store(key, value) {
  try {
    [sessionStorage, localStorage].forEach((storage) => storage.setItem(key, JSON.stringify(value)));
  } catch (error) {
    console.warn("cannot keep the game", error);
  }
}

/** @param {string} key */
export function stored(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

export const keepGame = (/** @type {Game} */ game) => store(KEY, game);
/** @type {() => Game | null} */
export const keptGame = () => stored(KEY);
