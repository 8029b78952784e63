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

/** Ends the line at the cursor. @param {Game} game */
export function cutAtCursor(game) {
  const { line, cursor } = game;
  game.line = { moves: line.moves.slice(0, cursor), evaluations: line.evaluations.slice(0, cursor + 1), record: null };
}

/** Plays `move` at the cursor. A line that this leaves can be returned to. @param {Game} game @param {string} move */
export function addMove(game, move) {
  if (game.line.moves[game.cursor] !== move) {
    if (game.cursor < game.line.moves.length || game.line.record)
      game.left ??= { line: game.line, cursor: game.cursor };
    cutAtCursor(game);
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
