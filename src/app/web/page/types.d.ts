// The page's types. protocol.md and docs/boards.md describe those that the engine and the server send.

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
  solution: { result: Result; move: string | null } | null;
}

/** One line of analysis. The score is for the side to move. */
interface Info {
  place: number;
  depth: number;
  nodes: number;
  mate: boolean;
  score?: number;
  /** The expected score of the side to move, from 0 to 1. */
  chance?: number;
  isProved?: boolean;
  pv: string[];
}

/** An `info` line of another engine, as the server has read it. */
interface ReportedInfo {
  multipv: number;
  score: { centipawns?: number; mate?: number } | null;
  depth: number | null;
  nodes: number | null;
  chance: number | null;
  pv: string;
}
/** What a further engine does in a game. */
type Role = Side | "analysis";
interface GuestOption {
  name: string;
  kind:
    | { type: "spin"; values: { start: number; end: number } }
    | { type: "combo"; values: string[] }
    | { type: "check" | "button" | "text" };
  value: string;
}
/** It has exactly one field. */
interface GuestReply {
  info?: ReportedInfo;
  options?: GuestOption[];
  move?: string | null;
  failure?: { reason: string; diagnosis: string };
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

/** A position's evaluation, from p1's point of view. */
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
  /** What the move costs, and the line that shows it. Reviews of earlier releases have neither. */
  reason?: string | null;
  refutation?: string[];
}
interface Review {
  start: Outlook;
  moves: JudgedMove[];
  turning_point: number | null;
  accuracy: Record<Side, number | null>;
  /** Whether it took more effort than the board's own review. */
  deeper?: boolean;
  /** Whether the review must be run again. Used only by the page. */
  isOutdated?: boolean;
  /** Whether it is from a review that is still running. Used only by the page. */
  isInterim?: boolean;
}

interface Ply {
  move: string;
  marks?: number[];
  comment?: string;
  /** Each variation starts with an alternative to this move. */
  variations?: Variation[];
  /** Whether the move was played on this board, so that Undo may delete it. Used only by the page. */
  own?: boolean;
  /** Whether this only repeats the game's last move, so that a variation can continue past the end. */
  isRepeat?: boolean;
}
interface Variation {
  intro?: string;
  plies: Ply[];
  /** Whether a review on this board added it. Used only by the page. */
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

/** A game's details for a list. An unknown date or round is empty. */
interface Summary {
  variant: string;
  players: [string, string];
  date: string;
  round: string;
  plies: number;
  result: Result;
  /** The start position of a game without moves, and otherwise empty. */
  fen: string;
}
/** A game in My games. */
interface Entry extends Summary {
  id: string;
  /** In milliseconds since 1970. */
  changed: number;
  created?: number;
  /** The length of its record as JSON. It is indexed, to find duplicates quickly. */
  size: number;
}

/** The path from the main line to a variation. Each pair is a ply's index and the index of one of its variations. */
type Route = [number, number][];
/** A ply, with its variation's route and its index there. */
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

/** Everything that must survive a reload. */
interface Game extends Settings {
  record: GameRecord;
  warnings: string[];
  route: Route;
  seed: number;
  reviewing: boolean;
  review: Review | null;
  showsTerritory: boolean;
  /** The names of the further engines that play or analyse. The board's own engine has any other role. */
  guests?: Partial<Record<Role, string>>;
  /** When it was started or first opened, in milliseconds since 1970. */
  created?: number;
  /** Its key in My games, once it is listed there. */
  id?: string;
  /** The result, by the rules, of a main line played on this board. It enters the record only when saved as PGN. */
  ending?: Result;
}

/** A game in storage format 1: the current line, and in `left` the line that the user branched off from. */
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

/** The part of WebSocket's interface that the page uses. */
interface Channel {
  readonly readyState: number;
  onopen: ((event: Event) => void) | null;
  onmessage: ((event: MessageEvent) => void) | null;
  onclose: ((event: CloseEvent) => void) | null;
  send(text: string): void;
  close(): void;
}
interface Host {
  open(route: string): Channel;
  post(route: string, body: Blob): Promise<Response>;
  guestNames(): Promise<string[]>;
}
