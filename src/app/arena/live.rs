//! The current state of a match, for `--watch`. The match writes it, and each page reads what has changed since its
//! last look. Nothing is queued for a page, and a reader holds a lock only to copy, so no page can delay a game. The
//! memory has a fixed bound.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::limits::GameClock;
use super::standings::Standings;
use super::statistics::Sprt;
use super::summary::{Anchor, Summary};
use crate::app::client::{Info, ReportedScore};
use crate::engine::Game;
use crate::game::{GameResult, Move, State};
use crate::record::Record;

/// The most running games that are shown.
const MAX_BOARDS: usize = 16;
/// How many of the latest finished games can be opened.
const KEPT_GAMES: usize = 500;
const MAX_LLR_POINTS: usize = 400;
/// The least time between two fits of the ratings for one page.
const SUMMARY_INTERVAL: Duration = Duration::from_secs(1);
/// Nobody can follow moves that are quicker than this, and drawing them all would take a core from the engines.
const FAST_MOVE: Duration = Duration::from_millis(80);
/// How often a page gets changes that can wait: the moves of a fast game, and the lines of a running search.
const REFRESH_INTERVAL: Duration = Duration::from_millis(500);

pub struct Live {
    boards: Vec<Mutex<Option<RunningGame>>>,
    results: Mutex<Results>,
    sprt: Option<Sprt>,
    anchor: Option<Anchor>,
}

/// A game as its referee last reported it.
#[derive(Clone)]
pub struct RunningGame {
    number: u64,
    names: [String; 2],
    game: Game,
    clocks: [GameClock; 2],
    /// When the side to move began to think.
    pub since: Instant,
    /// Each side's last best line.
    pub lines: [Info; 2],
    /// The score of each move since the opening, from its mover's point of view.
    scores: Vec<Option<ReportedScore>>,
    pub ending: Option<(GameResult, String)>,
    /// Counts the changes to this board.
    version: u64,
    /// A moving average of the time between moves on this board.
    pace: Duration,
}

impl RunningGame {
    pub fn play(&mut self, action: Move, score: Option<ReportedScore>, clocks: [GameClock; 2]) {
        self.game.play(action);
        self.scores.push(score);
        self.pace = (7 * self.pace + self.since.elapsed()) / 8;
        (self.clocks, self.since) = (clocks, Instant::now());
    }

    fn stamp(&self) -> Stamp {
        let is_fast = self.pace < FAST_MOVE && self.since.elapsed() < REFRESH_INTERVAL;
        Stamp { version: self.version, moment: (self.number, self.scores.len(), self.ending.is_some()), is_fast }
    }
}

/// Tells whether a board has changed, and how urgently a page needs the change.
#[derive(Clone, Copy, Default, PartialEq)]
struct Stamp {
    version: u64,
    /// The game's number, the moves so far, and whether it has ended.
    moment: (u64, usize, bool),
    is_fast: bool,
}

#[derive(Clone, Default)]
struct Results {
    version: u64,
    standings: Option<Arc<Standings>>,
    /// The number of games in the whole match.
    size: u64,
    /// The LLR by the number of games, at evenly spaced points.
    llr: Vec<(u64, f64)>,
    finished: VecDeque<Arc<FinishedGame>>,
    is_over: bool,
}

#[derive(Serialize)]
struct FinishedGame {
    /// Counts the games of this run from 1, in the order in which they ended.
    id: u64,
    number: String,
    names: [String; 2],
    result: GameResult,
    reason: String,
    #[serde(skip)]
    pgn: String,
}

impl Live {
    pub fn new(concurrency: usize, sprt: Option<Sprt>, anchor: Option<Anchor>) -> Self {
        let boards = (0..concurrency.min(MAX_BOARDS)).map(|_| Mutex::default()).collect();
        Self { boards, results: Mutex::default(), sprt, anchor }
    }

    /// Where a referee shows its games, if there is a board for it.
    pub(super) fn feed(&self, referee: usize) -> Feed<'_> {
        Feed(self.boards.get(referee))
    }

    /// Publishes the standings of a match of `size` games, and the game that has just been added to them, if any.
    pub(super) fn publish(&self, standings: &Standings, size: u64, record: Option<&Record>) {
        let llr = self.sprt.map(|test| (standings.games, test.log_likelihood_ratio(&standings.total(0).pairs)));
        let (totals, mut results) = (Arc::new(standings.totals()), lock(&self.results));
        (results.version, results.standings, results.size) = (results.version + 1, Some(totals), size);
        llr.into_iter().for_each(|point| add_point(&mut results.llr, point));
        if let Some(record) = record {
            let tag = |name| record.tag(name).unwrap_or_default().to_owned();
            let (id, names) = (results.finished.back().map_or(1, |last| last.id + 1), ["White", "Black"].map(tag));
            let (result, pgn) = (record.result, record.to_string());
            if results.finished.len() == KEPT_GAMES {
                results.finished.pop_front();
            }
            let game = FinishedGame { id, number: tag("Round"), names, result, reason: tag("Reason"), pgn };
            results.finished.push_back(Arc::new(game));
        }
    }

    pub fn end(&self) {
        let mut results = lock(&self.results);
        (results.version, results.is_over) = (results.version + 1, true);
    }

    pub fn is_over(&self) -> bool {
        lock(&self.results).is_over
    }

    pub fn pgn(&self, id: u64) -> Option<String> {
        lock(&self.results).finished.iter().find(|game| game.id == id).map(|game| game.pgn.clone())
    }

    /// What has changed since `seen` was last updated, as JSON, or `None` if nothing has.
    pub fn news(&self, seen: &mut Seen) -> Option<String> {
        // Read the results first. If they say that the match is over, the boards are then final too.
        let (now, is_over) = (Instant::now(), self.is_over());
        let is_due = |next: Option<Instant>| is_over || next.is_none_or(|next| next <= now);
        let (refreshes, shows_results) = (is_due(seen.next_refresh), is_due(seen.next_summary));
        let results = Some(lock(&self.results)).filter(|results| shows_results && results.version != seen.results);
        let results = results.map(|results| results.clone());

        let mut boards = BTreeMap::new();
        for (index, board) in self.boards.iter().enumerate() {
            let before = seen.boards.get(&index).copied().unwrap_or_default();
            let is_wanted = |game: &&RunningGame| {
                let now = game.stamp();
                now != before && (refreshes || !now.is_fast && now.moment != before.moment)
            };
            let Some(game) = lock(board).as_ref().filter(is_wanted).cloned() else { continue };
            seen.boards.insert(index, game.stamp());
            boards.insert(index, BoardNews::of(game));
        }
        if refreshes && !boards.is_empty() {
            seen.next_refresh = Some(now + REFRESH_INTERVAL);
        }
        let results = results.as_ref().and_then(|results| self.result_news(results, seen));
        let has_news = results.is_some() || !boards.is_empty();
        has_news.then(|| serde_json::to_string(&News { boards, results }).expect("news is plain data"))
    }

    fn result_news<'a>(&self, results: &'a Results, seen: &mut Seen) -> Option<ResultNews<'a>> {
        let started = Instant::now();
        let summary = Summary::new(std::slice::from_ref(results.standings.as_ref()?), self.sprt, self.anchor.as_ref());
        // A large league's ratings take long to fit, and must not take more than a small share of a core.
        seen.next_summary = Some(started + SUMMARY_INTERVAL.max(20 * started.elapsed()));
        let finished = Vec::from_iter(results.finished.iter().map(Arc::as_ref).filter(|game| game.id > seen.finished));
        (seen.results, seen.finished) = (results.version, finished.last().map_or(seen.finished, |last| last.id));
        Some(ResultNews { summary, size: results.size, llr: &results.llr, finished, is_over: results.is_over })
    }
}

/// Appends a point to a graph of bounded size. The last point is always the newest, and the others are evenly spaced.
fn add_point(points: &mut Vec<(u64, f64)>, point: (u64, f64)) {
    if let [(first, _), (second, _), .., (before_last, _), (last, _)] = points[..]
        && last - before_last < second - first
    {
        points.pop();
    }
    if points.len() == MAX_LLR_POINTS {
        *points = points.iter().copied().step_by(2).collect();
    }
    points.push(point);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The handle through which a referee updates its board. The default handle has no board, and does nothing.
#[derive(Clone, Copy, Default)]
pub struct Feed<'a>(Option<&'a Mutex<Option<RunningGame>>>);

impl Feed<'_> {
    pub fn start(self, number: u64, names: [&str; 2], game: &Game, clocks: [GameClock; 2]) {
        let Some(mut board) = self.0.map(lock) else { return };
        *board = Some(RunningGame {
            number,
            names: names.map(String::from),
            game: game.clone(),
            clocks,
            since: Instant::now(),
            lines: Default::default(),
            scores: Vec::new(),
            ending: None,
            version: board.as_ref().map_or(0, |old| old.version + 1),
            pace: board.as_ref().map_or(2 * FAST_MOVE, |old| old.pace),
        });
    }

    pub fn update(self, change: impl FnOnce(&mut RunningGame)) {
        if let Some(Some(game)) = self.0.map(lock).as_deref_mut() {
            change(game);
            game.version += 1;
        }
    }
}

/// What one page has been sent.
#[derive(Default)]
pub struct Seen {
    boards: BTreeMap<usize, Stamp>,
    results: u64,
    finished: u64,
    next_refresh: Option<Instant>,
    next_summary: Option<Instant>,
}

#[derive(Serialize)]
struct News<'a> {
    boards: BTreeMap<usize, BoardNews>,
    results: Option<ResultNews<'a>>,
}

#[derive(Serialize)]
struct BoardNews {
    number: u64,
    names: [String; 2],
    /// Without the legal moves, and with the referee's result.
    state: State,
    /// In milliseconds: each side's time left if it has a clock, its time used, and the current move's time so far.
    left: [Option<u128>; 2],
    used: [u128; 2],
    thinking: u128,
    lines: [Info; 2],
    scores: Vec<Option<i32>>,
    /// Whether the page gets only some of the moves, so that it must not animate them or run the clocks.
    is_fast: bool,
}

impl BoardNews {
    fn of(running: RunningGame) -> Self {
        let is_fast = running.stamp().is_fast;
        let RunningGame { number, names, game, clocks, since, lines, scores, ending, .. } = running;
        let mut state = game.state_without_moves();
        (state.result, state.reason) =
            ending.map_or((GameResult::Unfinished, None), |(result, why)| (result, Some(why)));
        let left = clocks.map(|clock| clock.reading().map(|(time, _)| time.as_millis()));
        let (used, thinking) = (clocks.map(|clock| clock.used.as_millis()), since.elapsed().as_millis());
        let scores = scores.into_iter().map(|score| score.map(ReportedScore::centipawns)).collect();
        Self { number, names, state, left, used, thinking, lines, scores, is_fast }
    }
}

#[derive(Serialize)]
struct ResultNews<'a> {
    summary: Summary,
    size: u64,
    llr: &'a [(u64, f64)],
    /// Only the games that the page does not have yet.
    finished: Vec<&'a FinishedGame>,
    is_over: bool,
}

#[test]
fn the_llr_graph_stays_small_even_and_current() {
    let mut points = Vec::new();
    for games in 7..100_000 {
        add_point(&mut points, (games, 0.0));
        assert!(points.len() <= MAX_LLR_POINTS && points[0].0 == 7 && points[points.len() - 1].0 == games);
    }
    let gaps = Vec::from_iter(points[..points.len() - 1].windows(2).map(|pair| pair[1].0 - pair[0].0));
    assert!(points.len() >= MAX_LLR_POINTS / 2 && gaps.iter().all(|&gap| gap == gaps[0]), "{gaps:?}");
}
