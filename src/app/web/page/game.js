// The game on the board as plain data: a record with its variations, and the current position within it.

const MOST_SEED = 2 ** 31;
/** The server refuses variations that are nested deeper than this. */
const MOST_NESTING = 30;

/**
 * A game with the variant and start position of `state`, and the cursor before the first move.
 * @type {(state: {variant: string, start: string}, record: GameRecord, settings?: Partial<Game>) => Game}
 */
export const gameOf = (state, record, settings = {}) => ({
  variant: state.variant,
  start: state.start,
  record,
  created: Date.now(),
  warnings: [],
  route: [],
  cursor: 0,
  engines: [],
  level: 5,
  seed: Math.floor(Math.random() * MOST_SEED),
  flipped: false,
  paused: false,
  analysing: false,
  reviewing: false,
  showsTerritory: false,
  review: null,
  ...settings,
});

/** @type {(start: {variant: string, start: string}, names: Record<Side, string>) => GameRecord} */
export const newRecord = ({ variant, start }, names) => ({
  tags: Object.entries({
    Event: "Casual game",
    Date: new Date().toISOString().slice(0, 10).replaceAll("-", "."),
    Round: "-",
    White: names.p1,
    Black: names.p2,
    Variant: variant,
    FEN: start,
    Termination: "unterminated",
  }),
  main: { plies: [] },
  result: "none",
});

/** Undefined if the tag is missing or `?`. @type {(record: GameRecord, name: string) => string | undefined} */
export const tagOf = (record, name) => record.tags.find((tag) => tag[0] === name && tag[1] !== "?")?.[1];

/** A game's details for a list. @type {(variant: string, record: GameRecord, ending?: Result) => Summary} */
export const summaryOf = (variant, record, ending = "none") => ({
  variant,
  players: [tagOf(record, "White") ?? "?", tagOf(record, "Black") ?? "?"],
  date: tagOf(record, "Date")?.replace(/\.?\?+/g, "") ?? "",
  round: tagOf(record, "Round")?.replace(/^-$/, "") ?? "",
  plies: record.main.plies.length,
  result: record.result === "none" ? ending : record.result,
  fen: record.main.plies.length ? "" : (tagOf(record, "FEN") ?? ""),
});

/**
 * The plies before the start position, for numbering moves. Only Amazons FENs have a move number.
 * @param {Game} game
 */
export function firstPlace({ start }) {
  const fields = start.split(" ");
  return 2 * (Math.max(1, Number(fields[5]) || 1) - 1) + Number(fields[1] === "b");
}

/** Formats a ply's number as `17.` or `17...`. @type {(place: number) => string} */
export const moveNumber = (place) => `${Math.floor(place / 2) + 1}${place % 2 ? "..." : "."}`;

/** @type {(game: Game, route: Route) => Variation} */
const variationAt = (game, route) =>
  route.reduce((line, [index, choice]) => line.plies[index].variations?.[choice] ?? line, game.record.main);

/** The current line, from the start position to its last move. @type {(game: Game) => Step[]} */
export function lineOf(game) {
  return [...game.route, [Infinity]].flatMap(([end], depth) => {
    const route = game.route.slice(0, depth);
    return variationAt(game, route)
      .plies.slice(0, end)
      .map((ply, index) => ({ ply, route, index }));
  });
}

/** @type {(game: Game, plies?: number) => string[]} */
export const movesOf = (game, plies = game.cursor) =>
  lineOf(game)
    .slice(0, plies)
    .map((step) => step.ply.move);

/** @type {(game: Game) => string} */
export const positionCommand = (game) =>
  `position fen ${game.start}${game.cursor ? ` moves ${movesOf(game).join(" ")}` : ""}`;

/** The number of plies that the current line shares with the main line. @param {Game} game */
export const sharedPlies = (game) => game.route[0]?.[0] ?? game.record.main.plies.length;

/**
 * Plays `move` at the cursor. It follows an existing line, extends the current line, or starts a variation.
 * @param {Game} game @param {string} move @param {boolean} mayGoOn whether the main line may be extended
 */
export function addMove(game, move, mayGoOn = game.record.result === "none") {
  const [line, ply] = [lineOf(game), { move, own: true }];
  if (line[game.cursor]?.ply.move === move) {
    // The current line already continues with this move.
  } else if (game.cursor < line.length) {
    branch(game, line[game.cursor], [ply]);
  } else if (game.route.length || mayGoOn || !line.length) {
    variationAt(game, game.route).plies.push(ply);
    if (!line.length) game.record.result = "none";
  } else {
    // The game ends here, as after a resignation. A variation must replace a move, so this one repeats the last move.
    const last = line[game.cursor - 1];
    branch(game, last, [{ move: last.ply.move, isRepeat: true }, ply]);
  }
  game.cursor += 1;
}

/**
 * Enters the variation at `step` that starts with `plies`, and adds it if it does not exist yet.
 * @param {Game} game @param {Step} step @param {Ply[]} plies
 */
function branch(game, { route, index }, plies) {
  if (route.length >= MOST_NESTING) {
    const lead = variationAt(game, route).plies.slice(0, index);
    [plies, index] = [[...lead.map(({ move }) => ({ move })), ...plies], 0];
  }
  // An alternative to a variation's first move belongs to the move that the variation replaces.
  while (index === 0 && route.length) [route, index] = [route.slice(0, -1), route[route.length - 1][0]];
  const replaced = variationAt(game, route).plies[index];
  if (plies.length === 1 && replaced.move === plies[0].move) return void (game.route = route);
  const variations = (replaced.variations ??= []);
  const startsAlike = (/** @type {Variation} */ known) => plies.every((ply, at) => known.plies[at]?.move === ply.move);
  if (!variations.some(startsAlike)) variations.push({ plies });
  game.route = [...route, [index, variations.findIndex(startsAlike)]];
}

/** Plays `moves` from the start position, adding any that are new. @param {Game} game @param {string[]} moves */
export function follow(game, moves) {
  [game.route, game.cursor] = [[], 0];
  moves.forEach((move) => addMove(game, move));
}

/** What a review calls a wrong move: its fault, or a slip in a decided game. @param {JudgedMove} [judged] */
export const markOf = (judged) => judged?.fault ?? (judged?.reason ? "slip" : null);

/** @param {JudgedMove} [judged] */
export const isMarked = (judged) => markOf(judged) !== null;

/**
 * Enters a variation that repeats the main line's move at `index`, and goes on with its refutation.
 * @param {Game} game @param {number} index
 */
export function enterRefutation(game, index) {
  const { move, refutation = [] } = /** @type {Review} */ (game.review).moves[index];
  [game.route, game.cursor] = [[], index + 1];
  branch(game, lineOf(game)[index], [{ move, isRepeat: true }, ...refutation.map((move) => ({ move, own: true }))]);
}

/** The marked move whose refutation is on the board, if any. @param {Game} game */
export function refutedMove(game) {
  const start = sharedPlies(game);
  const judged = game.reviewing && game.cursor > start ? game.review?.moves[start] : undefined;
  if (!judged?.refutation?.length) return undefined;
  const [line, shown] = [[judged.move, ...judged.refutation], movesOf(game).slice(start)];
  return shown.every((move, at) => move === line[at]) ? judged : undefined;
}

/**
 * Steps back. A line's last move is also deleted if it was played on this board and has no user-made variation.
 * @param {Game} game @param {number} plies
 */
export function takeBack(game, plies) {
  for (const target = game.cursor - plies; game.cursor > target; game.cursor--) {
    const [line, variation] = [lineOf(game), variationAt(game, game.route)];
    const last = variation.plies.at(-1);
    if (game.cursor < line.length || !last?.own || !(last.variations ?? []).every(isBareAdvice)) continue;
    variation.plies.pop();
    if (!game.route.length) forgetEnd(game);
    if (variation.plies.length === 1 && variation.plies[0].isRepeat) variation.plies.pop();
    const fork = !variation.plies.length && game.route.pop();
    if (fork) variationAt(game, game.route).plies[fork[0]].variations?.splice(fork[1], 1);
  }
}

/** @type {(line: Variation) => boolean} */
const isBareAdvice = (line) => !!line.isAdvice && line.plies.every((ply) => !ply.own && !ply.variations?.length);

/**
 * Sets a result that the rules do not give, as after a resignation.
 * @param {GameRecord} record
 * @param {Result} result
 */
export function setResult(record, result) {
  const termination = result === "none" ? "unterminated" : "normal";
  record.tags = record.tags.map(([name, value]) => [name, name === "Termination" ? termination : value]);
  record.result = result;
}

/** Clears the result and the review of the move that was just deleted from the main line. @param {Game} game */
function forgetEnd(game) {
  const [{ review }, plies] = [game, game.record.main.plies.length];
  game.ending = "none";
  if (game.record.result !== "none") setResult(game.record, "none");
  if (!review || review.moves.length <= plies) return;
  review.moves.splice(plies);
  review.isOutdated = true;
  if (Number(review.turning_point) > plies) review.turning_point = null;
}

/** Whether a review should run. A deeper analysis is replaced only on request. @param {Game} game */
export function wantsReview({ reviewing, review, record }) {
  if (!reviewing || !review || review.isInterim) return reviewing;
  return !!review.isOutdated || (!review.deeper && review.moves.length < record.main.plies.length);
}

/** This also cancels any request to replace a deeper analysis. @param {Game} game */
export function stopReviewing(game) {
  game.reviewing = false;
  if (game.review?.isInterim) game.review = null;
  if (game.review?.deeper) game.review.isOutdated = false;
}

/** A line's moves and variations, as text for comparing. @type {(line: Variation) => string} */
const treeOf = ({ plies }) => plies.map((ply) => `${ply.move}(${(ply.variations ?? []).map(treeOf)})`).join("");

/** Removes and returns the first of `lines` that equals `line`. @param {Variation[]} lines @param {Variation} line */
function takeSame(lines, line) {
  const tree = treeOf(line);
  const index = lines.findIndex((other) => treeOf(other) === tree);
  return index < 0 ? undefined : lines.splice(index, 1)[0];
}

/**
 * Merges a finished review into the game. The review turned the record `sent` into `annotated`. The main line has not
 * changed meanwhile, but the user may have added or deleted variations, and those edits are preserved.
 * @param {Game} game @param {GameRecord} sent @param {GameRecord} annotated
 */
export function mergeReview(game, sent, annotated) {
  const { main } = game.record;
  const [fork, onBoard] = [game.route[0], variationAt(game, game.route.slice(0, 1))];
  [game.record.tags, main.intro] = [annotated.tags, annotated.main.intro];
  main.plies.forEach((ply, index) => {
    const { marks, comment, variations = [] } = annotated.main.plies[index];
    const [before, added] = [[...(sent.main.plies[index].variations ?? [])], [...variations]];
    const successors = new Map(before.map((line) => [line, takeSame(added, line)]));
    const kept = (ply.variations ?? []).filter((line) => {
      const original = takeSame(before, line);
      const successor = original && successors.get(original);
      // The review may have re-evaluated or removed a line that an earlier review suggested.
      successor?.plies.forEach((each, at) => (line.plies[at].comment = each.comment));
      return !original || successor || line === onBoard;
    });
    const advice = added.map((line) => ({ ...line, isAdvice: true }));
    Object.assign(ply, { marks, comment, variations: [...kept, ...advice] });
    if (fork?.[0] === index) fork[1] = kept.indexOf(onBoard);
  });
}

/** Returns to the main line: to where the variation branches off, or else to the last move. @param {Game} game */
export function returnToGame(game) {
  const isPlayed = game.engines.length > 0 && !game.reviewing;
  const end = isPlayed || !game.route.length ? Infinity : Math.min(game.cursor, sharedPlies(game));
  [game.route, game.cursor] = [[], Math.min(end, game.record.main.plies.length)];
}

/** Gives a further engine's role to the board's own engine. @param {Game} game @param {Role} role */
export function takeOver(game, role) {
  delete game.guests?.[role];
  // The record must not credit the other engine with kyudo's moves.
  const player = game.record.tags.find(([name]) => name === { p1: "White", p2: "Black", analysis: null }[role]);
  if (player) player[1] += `, then kyudo level ${game.level}`;
}
