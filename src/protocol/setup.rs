//! What a host has set up: the engine, the current game, and the options that only the protocol has.

use std::collections::HashSet;
use std::time::Duration;

use thiserror::Error;

use super::command::{Dialect, Go, Setting};
use super::job::{Extras, Job};
use crate::engine::{Engine, EngineError, Game, Variant};
use crate::game::{FenError, MoveError, Side};
use crate::onitama::Deal;
use crate::search::{Clock, DEFAULT_OVERHEAD, Limits};
use crate::util::clock::Instant;
use crate::util::memory::OutOfMemory;

pub struct Setup {
    pub engine: Engine,
    game: Game,
    /// The last `position` was refused, so a search would be on a different board than the host expects.
    pub position_refused: bool,
    pub dialect: Dialect,
    ponder: bool,
    shows_wdl: bool,
    move_overhead: Duration,
    pub latency_meter: LatencyMeter,
    cards: Deal,
}

impl Setup {
    pub fn new(engine: Engine, variant: Variant) -> Self {
        Self {
            engine,
            game: Game::new(variant),
            position_refused: false,
            dialect: Dialect::Uci,
            ponder: false,
            shows_wdl: false,
            move_overhead: DEFAULT_OVERHEAD,
            latency_meter: LatencyMeter::default(),
            cards: Deal::default(),
        }
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Sets an option, and returns any messages about tablebases. It blocks if a running search holds the memory.
    pub fn apply(&mut self, setting: Setting) -> Result<Vec<String>, SetupError> {
        let unchanged = |option| move |error| SetupError::Unchanged(option, error);
        let mut notes = Vec::new();
        match setting {
            Setting::Variant(variant) => self.set_game(Game::new(variant).with_deal(self.cards)),
            Setting::Cards(cards) => {
                let untouched =
                    !self.position_refused && self.game.plies() == 0 && self.game.fen() == self.start().fen();
                self.cards = cards;
                if untouched {
                    self.set_game(self.start());
                }
            }
            Setting::Threads(threads) => self.engine.set_threads(threads).map_err(unchanged("Threads"))?,
            Setting::Hash(mebibytes) => self.engine.set_hash(mebibytes).map_err(unchanged("Hash"))?,
            Setting::TablebaseMen(men) => {
                let mebibytes = self.engine.set_tablebase_men(men).map_err(unchanged("Tablebase Men"))?;
                if mebibytes > 0 {
                    notes.push(format!("needs up to {mebibytes} MiB beside Hash, and is built during long searches"));
                }
            }
            Setting::TablebasePath(folder) => {
                notes = self.engine.set_tablebase_path(folder.as_deref()).map_err(unchanged("Tablebase Path"))?;
            }
            Setting::Tunable(tunable, value) => {
                tunable.set(value);
                // Results from searches with other constants may no longer be valid.
                self.engine.clear();
            }
            Setting::ClearHash => self.engine.clear(),
            Setting::MultiPv(lines) => self.engine.set_multipv(lines)?,
            Setting::Ponder(true) if self.dialect == Dialect::Ugi => return Err(SetupError::PonderUnderUgi),
            Setting::Ponder(ponder) => self.ponder = ponder,
            Setting::ShowWdl(shows_wdl) => self.shows_wdl = shows_wdl,
            Setting::MoveOverhead(overhead) => self.move_overhead = overhead,
            Setting::SkillLevel(level) => self.engine.options.skill.level = level,
            Setting::Seed(seed) => self.engine.options.skill.seed = seed,
            Setting::Repetitions(repetitions) => self.game.repetitions = repetitions,
        }
        Ok(notes)
    }

    pub fn new_game(&mut self) {
        self.engine.clear();
        self.set_game(self.start());
    }

    /// Sets `fen`, or the start position, and plays `moves` from there.
    pub fn set_position(&mut self, fen: Option<&str>, moves: &str) -> Result<(), SetupError> {
        self.position_refused = true;
        let mut game = fen.map_or_else(|| Ok(self.start()), |fen| Game::from_fen(self.game.variant(), fen))?;
        game.play_texts(moves.split_whitespace())?;
        self.set_game(game);
        Ok(())
    }

    pub fn play(&mut self, moves: &str) -> Result<(), SetupError> {
        Ok(self.game.play_texts(moves.split_whitespace())?)
    }

    pub fn undo(&mut self, asked: usize) -> Result<(), SetupError> {
        let played = self.game.plies();
        self.game.history.truncate(played.checked_sub(asked).ok_or(SetupError::Undo { asked, played })?);
        Ok(())
    }

    /// Starts a game of Onitama with `deal`, whatever was being played.
    pub fn deal(&mut self, deal: Deal) {
        self.set_game(Game::of_deal(deal));
    }

    /// Returns the search, and the error for the first illegal move in `searchmoves`. Illegal moves are left out.
    pub fn search_job(&mut self, go: &Go) -> Result<(Job, Option<MoveError>), SetupError> {
        let (game, mut moves, mut flaw) = (self.game_to_search()?, HashSet::new(), None);
        for text in &go.search_moves {
            match game.parse_move(text) {
                Ok(action) => drop(moves.insert(action)),
                Err(error) => flaw = flaw.or(Some(error)),
            }
        }
        let mut limits = go.limits_for(game.turn(), self.move_overhead);
        let measured = self.latency_meter.start(game.turn(), game.plies(), &limits);
        if let Some(clock) = &mut limits.clock {
            clock.latency = match measured {
                // The default overhead is only a guess, and reserving it for every move would starve a short clock.
                Some(mean) if self.move_overhead == DEFAULT_OVERHEAD => mean.saturating_mul(2).min(DEFAULT_OVERHEAD),
                _ => clock.overhead,
            };
        }
        // UGI's `bestmove` has no room for a second move.
        let extras = Extras { ponder_move: self.ponder && self.dialect == Dialect::Uci, wdl: self.shows_wdl };
        Ok((Job::search(self.engine.share(), game, limits, moves, extras), flaw))
    }

    pub fn perft_job(&self, depth: u32) -> Result<Job, SetupError> {
        Ok(Job::perft(self.game_to_search()?, depth, self.engine.options.instruction_set))
    }

    fn game_to_search(&self) -> Result<Game, SetupError> {
        if self.position_refused { Err(SetupError::NoPosition) } else { Ok(self.game.clone()) }
    }

    fn start(&self) -> Game {
        Game::new(self.game.variant()).with_deal(self.cards)
    }

    fn set_game(&mut self, mut game: Game) {
        game.repetitions = self.game.repetitions;
        (self.game, self.position_refused) = (game, false);
    }
}

/// Why a command that was understood cannot be carried out.
#[derive(Debug, Error)]
pub enum SetupError {
    #[error(transparent)]
    Fen(#[from] FenError),
    #[error(transparent)]
    Move(#[from] MoveError),
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    #[error("cannot undo {asked}: only {played} played since the position was set")]
    Undo { asked: usize, played: usize },
    #[error("no position to search: the last 'position' was refused")]
    NoPosition,
    #[error("only Amazons has regions")]
    NoRegions,
    #[error("Ponder would have no effect: UGI's bestmove cannot name the expected reply")]
    PonderUnderUgi,
    #[error("{0} is unchanged: {1}")]
    Unchanged(&'static str, EngineError),
}

/// Measures how much time a host charges for a move beyond the time that the engine took.
#[derive(Default)]
pub struct LatencyMeter {
    /// The running search's start time and mover, and the mover's next clock before this search is deducted.
    running: Option<(Instant, Side, NextMove)>,
    expected: [Option<NextMove>; 2],
    total: Duration,
    moves: u32,
}

/// What a side's clock would show at its next move if the host added nothing.
#[derive(Clone, Copy)]
struct NextMove {
    ply: usize,
    time: Duration,
}

impl LatencyMeter {
    /// Notes the start of a search, and returns the mean latency if any has been measured.
    fn start(&mut self, mover: Side, ply: usize, limits: &Limits) -> Option<Duration> {
        // Pondering is not charged, and a new time control adds an unknown time.
        let (expected, clock) = (self.expected[mover.index()].take(), limits.clock.filter(|_| !limits.ponder));
        if let Some((expected, clock)) = expected.filter(|expected| expected.ply == ply).zip(clock) {
            self.total = self.total.saturating_add(expected.time.saturating_sub(clock.time));
            self.moves = self.moves.saturating_add(1);
        }
        let next =
            |clock: Clock| (Instant::now(), mover, NextMove { ply: ply + 2, time: clock.time + clock.increment });
        self.running = clock.filter(|clock| clock.moves_to_go != Some(1)).map(next);
        self.total.checked_div(self.moves)
    }

    pub fn stop(&mut self) {
        if let Some((started, mover, next)) = self.running.take() {
            self.expected[mover.index()] = Some(NextMove { time: next.time.saturating_sub(started.elapsed()), ..next });
        }
    }
}
