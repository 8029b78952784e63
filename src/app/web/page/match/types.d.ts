// What the server sends about a live match. src/app/arena/live.rs describes the fields.

interface MatchNews {
  boards: Record<string, BoardNews>;
  results: ResultNews | null;
}
interface BoardNews {
  number: number;
  names: [string, string];
  state: State;
  left: [number | null, number | null];
  used: [number, number];
  thinking: number;
  lines: [ReportedInfo, ReportedInfo];
  scores: (number | null)[];
  is_fast: boolean;
}
interface ResultNews {
  summary: MatchSummary;
  size: number;
  llr: [number, number][];
  finished: FinishedGame[];
  is_over: boolean;
}
interface FinishedGame {
  id: number;
  number: string;
  names: [string, string];
  result: Result;
  reason: string;
}

/** The part of `kyudo match --json` that the page uses. */
interface MatchSummary {
  games: number;
  repeated: number;
  engines: Standing[];
  pairings: Pairing[];
  sprt: { elo0: number; elo1: number; llr: number; bounds: [number, number]; accepted: string | null } | null;
}
interface Tally {
  wins: number;
  draws: number;
  losses: number;
  score: number;
}
interface Standing extends Tally {
  name: string;
  rating: number | null;
  rating_interval: [number, number] | null;
}
interface Pairing extends Tally {
  first: string;
  second: string;
  elo: number | null;
  elo_interval: (number | null)[] | null;
}
