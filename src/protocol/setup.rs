//! What a host has set up: the engine, the current game, and the options that only the protocol has.

use std::collections::HashSet;
use std::time::Duration;

use thiserror::Error;

use super::command::{Dialect, Setting};
use super::go::{Go, LatencyMeter};
use super::job::{Extras, Job};
use super::reply::Reply;
use crate::engine::{Engine, EngineError, Game, Variant};
use crate::game::{FenError, MoveError};
use crate::onitama::Deal;
use crate::search::DEFAULT_OVERHEAD;

/// Why a command that was understood cannot be carried out.
#[derive(Debug, Error)]
pub enum SetupError {
    #[error(transparent)]
    Fen(#[from] FenError),
    #[error(transparent)]
    Move(#[from] MoveError),
    #[error(transparent)]
    Engine(#[from] EngineError),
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

pub struct Setup {
    pub engine: Engine,
    game: Game,
    /// The host believes in a position that was refused, so a move would be for the wrong board.
    position_refused: bool,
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

    /// Waits for a running search, like everything that touches the engine's memory. Returns
    /// what the host should be told, if anything.
    pub fn apply(&mut self, setting: Setting) -> Result<Option<Reply<'static>>, SetupError> {
        let unchanged = |option| move |error| SetupError::Unchanged(option, error);
        match setting {
            Setting::Variant(variant) => self.set_game(self.start_of(variant)),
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
                return Ok((mebibytes > 0).then_some(Reply::TablebaseMemory { mebibytes }));
            }
            Setting::TablebasePath(folder) => {
                let notes = self.engine.set_tablebase_path(folder.as_deref()).map_err(unchanged("Tablebase Path"))?;
                return Ok(folder.map(|_| Reply::TablebaseNotes(notes)));
            }
            Setting::Tunable(tunable, value) => {
                tunable.set(value);
                // What was learned under other constants need not fit these.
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
        Ok(None)
    }

    pub fn new_game(&mut self) {
        self.engine.clear();
        self.set_game(self.start());
    }

    /// Sets `fen`, or the start position, and plays `moves` from there.
    pub fn set_position(&mut self, fen: Option<&str>, moves: &str) -> Result<(), SetupError> {
        self.refuse_position();
        let mut game = fen.map_or_else(|| Ok(self.start()), |fen| Game::from_fen(self.game.variant(), fen))?;
        game.play_texts(moves.split_whitespace())?;
        self.set_game(game);
        Ok(())
    }

    /// Notes that a position was sent which could not be understood.
    pub fn refuse_position(&mut self) {
        self.position_refused = true;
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
        self.set_game(Game::new(Variant::Onitama).with_deal(deal));
    }

    /// The search, and the first of its `search_moves` that is no legal move and so is left out.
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
        // The default overhead is only a guess, and keeping it back for every move would starve a short clock.
        if let Some((clock, measured)) = limits.clock.as_mut().zip(measured)
            && self.move_overhead == DEFAULT_OVERHEAD
        {
            clock.latency = measured.saturating_mul(2).min(DEFAULT_OVERHEAD);
        }
        // UGI's `bestmove` has no room for a second move.
        let extras = Extras { reply: self.ponder && self.dialect == Dialect::Uci, chances: self.shows_wdl };
        Ok((Job::search(self.engine.share(), game, limits, moves, extras), flaw))
    }

    pub fn perft_job(&self, depth: u32) -> Result<Job, SetupError> {
        Ok(Job::perft(self.game_to_search()?, depth, self.engine.options.instruction_set))
    }

    fn game_to_search(&self) -> Result<Game, SetupError> {
        if self.position_refused { Err(SetupError::NoPosition) } else { Ok(self.game.clone()) }
    }

    fn start(&self) -> Game {
        self.start_of(self.game.variant())
    }

    fn start_of(&self, variant: Variant) -> Game {
        Game::new(variant).with_deal(self.cards)
    }

    fn set_game(&mut self, mut game: Game) {
        game.repetitions = self.game.repetitions;
        (self.game, self.position_refused) = (game, false);
    }
}
