// What the engine and the server send, as protocol.md and docs/boards.md describe it.

type Side = "p1" | "p2";
type Result = "p1win" | "p2win" | "draw" | "none";

interface Move {
  move: string;
  path: string[];
  card: string | null;
}
interface Piece {
  square: string;
  kind: string;
  owner: Side | null;
  symbol: string;
}
interface Card {
  name: string;
  deck: string;
  stamp: Side;
  steps: [number, number][];
}
interface HeldCard extends Card {
  holder: Side | null;
}

interface State {
  variant: string;
  fen: string;
  start: string;
  history: string[];
  players: Record<Side, string>;
  turn: Side;
  files: number;
  ranks: number;
  pieces: Piece[];
  marks: Piece[];
  cards: HeldCard[];
  prompts: string[];
  moves: Move[];
  last: Move | null;
  result: Result;
  reason: string | null;
}

/** One line of analysis. The score is the mover's. */
interface Info {
  place: number;
  depth: number;
  nodes: number;
  mate: boolean;
  score: number;
  /** The points that the mover can expect. */
  chance: number;
  pv: string[];
}

interface Prospects {
  amazons: string[];
  least: number;
  most: number;
  nearer: string[];
}
interface Region extends Record<Side, Prospects> {
  squares: string[];
}

/** How a position stands for the first side. */
interface Outlook {
  chance: number;
  proved: Result | null;
  plies: number | null;
  margin: number | null;
}
interface JudgedMove extends Outlook {
  move: string;
  side: Side;
  loss: number;
  fault: "inaccuracy" | "mistake" | "blunder" | null;
  better: (Outlook & { line: string[] }) | null;
}
interface Review {
  start: Outlook;
  moves: JudgedMove[];
  turning_point: number | null;
  accuracy: Record<Side, number | null>;
  /** Whether it took more effort than the board's own review. */
  deeper?: boolean;
  /** Whether it is to be made again. Only the page knows this. */
  isOutdated?: boolean;
}

interface Ply {
  move: string;
  marks?: number[];
  comment?: string;
  /** Each starts with another move in place of this one. */
  variations?: Variation[];
  /** Whether it was made on this board, and so can be taken back. Only the page knows this. */
  own?: boolean;
  /** Whether it is the game's last move, only there to lead a variation on from the end. */
  isRepeat?: boolean;
}
interface Variation {
  intro?: string;
  plies: Ply[];
  /** Whether a review on this board added it. Only the page knows this. */
  isAdvice?: boolean;
}
interface GameRecord {
  tags: [string, string][];
  main: Variation;
  result: Result;
}

interface ReadGame {
  number: number | null;
  line: number;
  variant: string;
  fen: string;
  round: string | null;
  players: [string | null, string | null];
  moves: string[];
  result: Result;
  record: GameRecord;
  warnings: string[];
  flaw: string | null;
  review: Review | null;
}

/** What a list shows of a game. An unknown date or round is empty. */
interface Summary {
  variant: string;
  players: [string, string];
  date: string;
  round: string;
  plies: number;
  result: Result;
  /** Empty unless it has no moves. */
  fen: string;
}
/** A game in My games. */
interface Entry extends Summary {
  id: string;
  /** In milliseconds since 1970. */
  changed: number;
  /** The length of its record as JSON, by which a record that is opened again is found. */
  size: number;
}

/** The way to a variation: in each line on the way, the index of a ply and which of its variations. */
type Route = [number, number][];
/** A ply with its place. */
interface Step {
  ply: Ply;
  route: Route;
  index: number;
}

interface Settings {
  variant: string;
  start: string;
  /** The plies from the start to the position on the board. */
  cursor: number;
  engines: Side[];
  level: number;
  flipped: boolean;
  paused: boolean;
  analysing: boolean;
}

/** All that a reload must keep. */
interface Game extends Settings {
  record: GameRecord;
  warnings: string[];
  route: Route;
  seed: number;
  reviewing: boolean;
  review: Review | null;
  showsTerritory: boolean;
  /** Its key in My games, once it is listed there. */
  id?: string;
  /** The result by the rules of a main line that was played here. The record gets it only when it is saved. */
  ending?: Result;
}

/** A game as format 1 kept it: one line, and the one that was left for it. */
interface FirstGame extends Settings {
  line: FirstLine;
  left: { line: FirstLine } | null;
  tried?: string[][];
  names: Record<Side, string>;
}
interface FirstLine {
  moves: string[];
  record: { round: string | null; result: Result; reason: string | null; pgn?: string } | null;
}

/** As much of a WebSocket as the page uses. */
interface Channel {
  readonly readyState: number;
  onopen: ((event: Event) => void) | null;
  onmessage: ((event: MessageEvent) => void) | null;
  onclose: ((event: CloseEvent) => void) | null;
  send(text: string): void;
  close(): void;
}
interface Host {
  open(route: "engine" | "review"): Channel;
  post(route: string, body: Blob): Promise<Response>;
}
