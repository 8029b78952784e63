//! The engine's state: the current game, the options and the search's memory.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use thiserror::Error;

use super::options::{DEFAULT_HASH, Options, Setting};
use super::variant::{AnyGame, Variant, with_history};
use crate::game::{FenError, GameResult, MoveError, Rules, State};
use crate::onitama::Deal;
use crate::search::{Memory, Pool};
use crate::util::memory::{MEBIBYTE, OutOfMemory};
use crate::util::threads::NoThreads;
use crate::util::{memory, threads};

#[derive(Debug, Error)]
pub enum EngineError {
    #[error(transparent)]
    Fen(#[from] FenError),
    #[error(transparent)]
    Move(#[from] MoveError),
    #[error("cannot undo {asked}: only {played} played since the position was set")]
    Undo { asked: usize, played: usize },
    #[error("no position to search: the last 'position' was refused")]
    NoPosition,
    #[error("{option} is unchanged: {source}")]
    Memory { option: &'static str, source: OutOfMemory },
    #[error("Threads is unchanged: {0}")]
    Threads(#[from] NoThreads),
}

pub struct Engine {
    pub options: Options,
    pub game: AnyGame,
    /// The host believes in a position that was refused, so a move would be for the wrong board.
    pub position_refused: bool,
    /// Locked by a running search.
    pub memory: Arc<Mutex<Memory>>,
}

pub fn lock(memory: &Mutex<Memory>) -> MutexGuard<'_, Memory> {
    memory.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Engine {
    pub fn new(variant: Variant) -> Result<Self, OutOfMemory> {
        let options = Options::new(variant);
        let pool = Pool::new(DEFAULT_HASH).or_else(|_| Pool::new(1))?;
        let memory = Arc::new(Mutex::new(Memory::new(pool)));
        Ok(Self { game: variant.start(options.cards), options, position_refused: false, memory })
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn game(&self) -> &AnyGame {
        &self.game
    }

    pub fn state(&self) -> State {
        self.game.state(self.options.variant, self.options.repetitions)
    }

    pub fn result(&self) -> GameResult {
        self.game.ending(self.options.repetitions).map_or(GameResult::None, |ending| ending.result)
    }

    pub fn evaluate(&self) -> i32 {
        with_history!(&self.game, |history| history.current().evaluate())
    }

    /// Waits for a running search, like everything that touches the search's memory.
    pub fn apply(&mut self, setting: Setting) -> Result<(), EngineError> {
        match setting {
            Setting::Variant(variant) => {
                self.options.variant = variant;
                self.set_game(self.start());
            }
            Setting::Cards(cards) => {
                let untouched =
                    !self.position_refused && self.game.plies() == 0 && self.game.fen() == self.start().fen();
                self.options.cards = cards;
                if untouched {
                    self.set_game(self.start());
                }
            }
            Setting::Threads(count) => self.options.threads = threads::check(count).map(|()| count)?,
            Setting::Hash(size) => self.reserve("Hash", |memory| memory.resize(size))?,
            Setting::TablebaseMen(men) => self.reserve("Tablebase Men", |memory| memory.set_tablebase_men(men))?,
            Setting::ClearHash => lock(&self.memory).forget(),
            Setting::MultiPv(lines) => self.options.multipv = lines,
            Setting::Ponder(ponder) => self.options.ponder = ponder,
            Setting::MoveOverhead(overhead) => self.options.move_overhead = overhead,
            Setting::SkillLevel(level) => self.options.skill.level = level,
            Setting::Seed(seed) => self.options.skill.seed = seed,
            Setting::Repetitions(repetitions) => self.options.repetitions = repetitions,
        }
        Ok(())
    }

    /// Lets `option` take memory, but not the room that the threads will need.
    fn reserve(
        &self,
        option: &'static str,
        take: impl FnOnce(&mut Memory) -> Result<(), OutOfMemory>,
    ) -> Result<(), EngineError> {
        let for_threads = memory::hold((self.options.threads - 1) * threads::BYTES_EACH);
        for_threads
            .and_then(|_held| take(&mut lock(&self.memory)))
            .map_err(|source| EngineError::Memory { option, source })
    }

    /// What the tablebases take beside `Hash`.
    pub fn tablebase_mebibytes(&self) -> usize {
        lock(&self.memory).bytes_beyond_hash().div_ceil(MEBIBYTE)
    }

    pub fn new_game(&mut self) {
        lock(&self.memory).forget();
        self.set_game(self.start());
    }

    /// Sets `fen`, or the start position, and plays `moves` from there.
    pub fn set_position(&mut self, fen: Option<&str>, moves: &str) -> Result<(), EngineError> {
        self.refuse_position();
        let mut game = match fen {
            Some(fen) => self.options.variant.game_from(fen)?,
            None => self.start(),
        };
        game.play(moves.split_whitespace())?;
        self.set_game(game);
        Ok(())
    }

    /// Notes that a position was sent which could not be understood.
    pub fn refuse_position(&mut self) {
        self.position_refused = true;
    }

    pub fn play(&mut self, moves: &str) -> Result<(), EngineError> {
        Ok(self.game.play(moves.split_whitespace())?)
    }

    pub fn undo(&mut self, asked: usize) -> Result<(), EngineError> {
        let played = self.game.plies();
        self.game.truncate(played.checked_sub(asked).ok_or(EngineError::Undo { asked, played })?);
        Ok(())
    }

    /// Starts a game of Onitama with `deal`, whatever was being played.
    pub fn deal(&mut self, deal: Deal) {
        self.options.variant = Variant::Onitama;
        self.set_game(Variant::Onitama.start(deal));
    }

    fn start(&self) -> AnyGame {
        self.options.variant.start(self.options.cards)
    }

    fn set_game(&mut self, game: AnyGame) {
        (self.game, self.position_refused) = (game, false);
    }
}
