//! `Engine`, its errors, and the results of its searches.

use std::collections::HashSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use thiserror::Error;

use super::any_game::AnyRequest;
use super::game::Game;
use super::variant::Variant;
use crate::game::{Move, MoveError};
use crate::onitama::{MAX_TABLEBASE_MEN, PvsState, SharedTable, TableFolder};
use crate::search::{
    Candidate, Findings, Limits, Line, Memory, Options, Progress, Proof, Score, Signals, Skill, Stopper,
};
use crate::util::memory::{self, MEBIBYTE, OutOfMemory};
use crate::util::threads;

pub const DEFAULT_HASH: usize = 64;
pub const HASH_RANGE: RangeInclusive<usize> = 1..=1 << 20;
pub const THREADS_RANGE: RangeInclusive<usize> = 1..=256;
pub const MULTIPV_RANGE: RangeInclusive<usize> = 1..=500;

/// Searches games of any variant, and keeps what it learns from one move to the next. Engines are independent, so a
/// program may have several.
///
/// ```
/// use kyudo::{Engine, Game, GameResult, Limits, Variant};
///
/// let (mut engine, mut game) = (Engine::new()?, Game::new(Variant::Amazons6));
/// while game.result() == GameResult::Unfinished {
///     game.play(engine.search(&game, Limits::nodes(2000))?.best_move());
/// }
/// assert!(game.result().winner().is_some());
/// # Ok::<(), kyudo::EngineError>(())
/// ```
pub struct Engine {
    pub(crate) options: Options,
    /// Locked by a running search. Only the protocol shares it, with the thread that searches.
    memory: Arc<Mutex<Memory>>,
}

impl Engine {
    /// The default skill level, at which the engine makes no deliberate errors.
    pub const FULL_SKILL: u32 = Skill::FULL.level;

    /// Creates an engine with one thread and 64 MiB of hash memory, or 1 MiB if 64 are not available. The memory is
    /// used only as searches fill it.
    pub fn new() -> Result<Self, EngineError> {
        Self::with(Options::default(), DEFAULT_HASH).or_else(|_| Self::with(Options::default(), 1))
    }

    /// Finds the best move within the `limits`. Fails if the game has already been won.
    pub fn search(&mut self, game: &Game, limits: Limits) -> Result<Analysis, EngineError> {
        self.search_moves(game, &[], limits)
    }

    /// Finds the best of `root_moves`, as the protocol's `go searchmoves` does. An empty list means all legal moves.
    ///
    /// ```
    /// use kyudo::{Engine, Game, Limits, Variant};
    ///
    /// let game = Game::new(Variant::Onitama);
    /// let candidates = [game.parse_move("ox:a1a2")?, game.parse_move("ox:e1e2")?];
    /// assert!(candidates.contains(&Engine::new()?.search_moves(&game, &candidates, Limits::depth(4))?.best_move()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn search_moves(&mut self, game: &Game, root_moves: &[Move], limits: Limits) -> Result<Analysis, EngineError> {
        self.analyse_moves(game, root_moves, limits, &Stopper::new(), |_| ())
    }

    /// Like [`search`](Self::search), but reports its progress and can be stopped. It calls `progress` at each new
    /// depth, at least once a second, and with the final result. The calls may come from any of the search's threads.
    ///
    /// ```
    /// use std::{sync::mpsc, thread};
    /// use kyudo::{Engine, Game, Limits, Stopper, Variant};
    ///
    /// let (mut engine, stopper, (sender, depths)) = (Engine::new()?, Stopper::new(), mpsc::channel());
    /// let searching = thread::spawn({
    ///     let (game, stopper) = (Game::new(Variant::Onitama), stopper.clone());
    ///     move || engine.analyse(&game, Limits::default(), &stopper, |analysis| _ = sender.send(analysis.depth()))
    /// });
    /// depths.iter().find(|&depth| depth >= 6);
    /// stopper.stop();
    /// assert!(searching.join().unwrap()?.depth() >= 6);
    /// # Ok::<(), kyudo::EngineError>(())
    /// ```
    pub fn analyse(
        &mut self,
        game: &Game,
        limits: Limits,
        stopper: &Stopper,
        progress: impl FnMut(&Analysis) + Send,
    ) -> Result<Analysis, EngineError> {
        self.analyse_moves(game, &[], limits, stopper, progress)
    }

    /// Like [`analyse`](Self::analyse), but searches only `root_moves`. An empty list means all legal moves.
    pub fn analyse_moves(
        &mut self,
        game: &Game,
        root_moves: &[Move],
        limits: Limits,
        stopper: &Stopper,
        progress: impl FnMut(&Analysis) + Send,
    ) -> Result<Analysis, EngineError> {
        if !root_moves.is_empty() {
            let mut trial = game.clone();
            for &action in root_moves {
                trial.try_play(action).map_err(EngineError::Move)?;
                trial.undo();
            }
        }
        let progress = Mutex::new(progress);
        self.run(game, limits, &root_moves.iter().copied().collect(), &stopper.0, &|event| {
            if let (Progress::Findings(findings), Ok(mut progress)) = (event, progress.lock()) {
                progress(&Analysis(findings));
            }
        })
        .map(Analysis)
    }

    /// The static evaluation for the side to move, in centipawns, as the protocol's `eval` gives it.
    pub fn evaluate(&self, game: &Game) -> i32 {
        game.history.evaluate(&self.options)
    }

    /// Forgets what earlier searches learned.
    pub fn clear(&mut self) {
        self.memory().forget();
    }

    /// Sets the memory available to searches, in MiB, and forgets what earlier searches learned.
    pub fn set_hash(&mut self, mebibytes: usize) -> Result<(), EngineError> {
        within(HASH_RANGE, mebibytes)?;
        self.reserve(|memory| memory.resize(mebibytes))
    }

    /// Sets the number of search threads, from 1 to 256. One is the thread that calls the search. The others start now,
    /// sleep between searches, and end when the engine is dropped.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), EngineError> {
        let helpers = within(THREADS_RANGE, threads)? - 1;
        let has_room =
            threads <= self.options.threads || memory::hold(helpers * threads::BYTES_EACH + memory::HEADROOM).is_ok();
        if !has_room || !self.memory().helpers.resize(helpers) {
            return Err(EngineError::Threads { threads });
        }
        self.options.threads = threads;
        Ok(())
    }

    /// Sets how many of the best moves get a [`Line`], from 1 to 500.
    pub fn set_multipv(&mut self, lines: usize) -> Result<(), EngineError> {
        self.options.multipv = within(MULTIPV_RANGE, lines)?;
        Ok(())
    }

    /// Sets the skill `level`, from 0 to 20. Below 20, the engine makes deliberate errors, which depend on `seed`.
    pub fn set_skill(&mut self, level: u32, seed: u64) -> Result<(), EngineError> {
        within(0..=Self::FULL_SKILL as usize, level as usize)?;
        self.options.skill = Skill { level, seed };
        Ok(())
    }

    /// Sets the maximum number of pieces in the Onitama tablebase that is built in memory, or 0 to disable it. Returns
    /// the MiB that it needs in addition to the hash memory.
    pub fn set_tablebase_men(&mut self, men: usize) -> Result<usize, EngineError> {
        within(0..=MAX_TABLEBASE_MEN, men)?;
        self.reserve(|memory| {
            let bytes = memory.state::<PvsState>().set_table_men(men)?;
            memory.release();
            Ok(bytes.div_ceil(MEBIBYTE))
        })
    }

    /// Uses the tablebases that `kyudo tablebase` wrote to `folder`, or stops using them if it is `None`. Returns
    /// messages that say how many were found, and which files were skipped.
    pub fn set_tablebase_path(&mut self, folder: Option<&Path>) -> Result<Vec<String>, EngineError> {
        let open = |folder: &Path| {
            TableFolder::open(folder)
                .map_err(|error| EngineError::Folder { folder: folder.into(), cause: error.to_string() })
        };
        let (tables, notes) = folder.map(open).transpose()?.unwrap_or_default();
        self.memory().state::<PvsState>().set_table_folder(tables);
        self.clear();
        Ok(notes)
    }

    /// Replaces the networks of the variant's game. `bytes` is the content of a file that a training script wrote.
    pub fn load_weights(&mut self, variant: Variant, bytes: &[u8]) -> Result<(), EngineError> {
        load_weights(&mut self.options, variant, bytes)?;
        self.clear();
        Ok(())
    }

    pub(crate) fn with(options: Options, mebibytes: usize) -> Result<Self, EngineError> {
        let memory = Memory::new(within(HASH_RANGE, mebibytes)?).map_err(out_of_memory)?;
        Ok(Self { options, memory: Arc::new(Mutex::new(memory)) })
    }

    /// Prepares the engine for the jobs of a long proof.
    pub(crate) fn prepare_for_jobs(&self, table: Option<Arc<SharedTable>>) {
        let mut memory = self.memory();
        memory.pool.use_huge_pages();
        memory.state::<PvsState>().set_shared_table(table);
    }

    /// A handle to the same memory, with which another thread can search.
    pub(crate) fn share(&self) -> Self {
        Self { options: self.options.clone(), memory: Arc::clone(&self.memory) }
    }

    /// Searches among `moves`, which must be legal. An empty set means all moves.
    pub(crate) fn run(
        &self,
        game: &Game,
        limits: Limits,
        moves: &HashSet<Move>,
        signals: &Signals,
        report: &(dyn Fn(Progress<Move>) + Sync),
    ) -> Result<Findings<Move>, EngineError> {
        if game.result().winner().is_some() {
            return Err(EngineError::GameOver);
        }
        let asked =
            AnyRequest { limits, moves, repetitions: game.repetitions, options: &self.options, signals, report };
        Ok(game.history.search(&mut self.memory(), asked))
    }

    /// Blocks while a search is running.
    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(|poisoned| {
            // A search that panicked may have left the tables inconsistent.
            self.memory.clear_poison();
            let mut memory = poisoned.into_inner();
            memory.forget();
            memory
        })
    }

    /// Runs `take` while holding back the memory that the threads of a search or a tablebase build will need.
    fn reserve<T>(&self, take: impl FnOnce(&mut Memory) -> Result<T, OutOfMemory>) -> Result<T, EngineError> {
        let for_threads = memory::hold((self.options.threads - 1) * threads::BYTES_EACH);
        for_threads.and_then(|_held| take(&mut self.memory())).map_err(out_of_memory)
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Options { threads, multipv, .. } = self.options;
        f.debug_struct("Engine").field("threads", &threads).field("multipv", &multipv).finish_non_exhaustive()
    }
}

/// The result of a search, or its progress so far.
///
/// ```
/// use kyudo::{Engine, Game, Limits, Proof, Variant};
///
/// let game = Game::from_fen(Variant::Onitama, "1pmpp/5/1Pp2/PM1P1/3P1 w dragon,horse mantis,tiger ox")?;
/// let analysis = Engine::new()?.search(&game, Limits::solve())?;
/// assert_eq!(analysis.best_move().to_string(), "dragon:a2c3");
/// assert_eq!(analysis.verdict(), Some(Proof::Win(9)));
/// assert_eq!(analysis.lines()[0].moves.len(), 9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Analysis(Findings<Move>);

impl Analysis {
    /// The move to play.
    pub fn best_move(&self) -> Move {
        self.0.best().moves[0]
    }

    /// The score of the best move, for the side that makes it.
    pub fn score(&self) -> Score {
        self.0.best().score
    }

    /// The best lines, best first: as many as [`Engine::set_multipv`] asks for.
    pub fn lines(&self) -> &[Line] {
        self.0.lines()
    }

    /// Every move that the search chose from, in no particular order. A progress report has none.
    pub fn candidates(&self) -> &[Candidate] {
        &self.0.candidates
    }

    /// The result of the position, if it is proved.
    pub fn verdict(&self) -> Option<Proof> {
        self.0.verdict()
    }

    /// In a solved Amazons position, the moves that the winner has left when the loser runs out, with best play.
    ///
    /// ```
    /// use kyudo::{Engine, Game, Limits, Variant};
    ///
    /// let seven_against_four = Game::from_fen(Variant::Amazons, "Q7/********/q4*** w")?;
    /// let analysis = Engine::new()?.search(&seven_against_four, Limits::solve())?;
    /// assert_eq!((analysis.score().mate(), analysis.margin()), (Some(5), Some(2)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn margin(&self) -> Option<u32> {
        self.0.margin()
    }

    /// The depth reached, as [`Limits::depth`] counts it.
    pub fn depth(&self) -> u32 {
        self.0.depth
    }

    /// The number of positions searched.
    pub fn nodes(&self) -> u64 {
        self.0.nodes
    }

    /// The time since the search began.
    pub fn time(&self) -> Duration {
        self.0.time
    }
}

/// The error of an [`Engine`] method. The engine is left unchanged.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineError {
    /// There is not enough memory.
    #[error("{}", OutOfMemory(*.bytes))]
    #[non_exhaustive]
    Memory {
        /// The number of bytes requested.
        bytes: usize,
    },
    /// The machine cannot start the threads.
    #[error("the machine cannot start {threads} threads")]
    #[non_exhaustive]
    Threads {
        /// The number of threads requested.
        threads: usize,
    },
    /// A setting is too small or too large.
    #[error("the value must be from {} to {}", .range.start(), .range.end())]
    #[non_exhaustive]
    OutOfRange {
        /// The valid values.
        range: RangeInclusive<usize>,
    },
    /// The data is not a weights file for this game.
    #[error("this game's weights take {bytes} bytes")]
    #[non_exhaustive]
    Weights {
        /// The size of a valid file.
        bytes: usize,
    },
    /// The game has been won, so there is no move to search.
    #[error("the game is over")]
    GameOver,
    /// A move that was to be searched is not legal.
    #[error(transparent)]
    Move(MoveError),
    /// The folder of tablebases cannot be read.
    #[error("cannot read the folder {}: {cause}", .folder.display())]
    #[non_exhaustive]
    Folder {
        /// The folder's path.
        folder: PathBuf,
        /// The system's message.
        cause: String,
    },
}

fn out_of_memory(OutOfMemory(bytes): OutOfMemory) -> EngineError {
    EngineError::Memory { bytes }
}

pub fn load_weights(options: &mut Options, variant: Variant, bytes: &[u8]) -> Result<(), EngineError> {
    let (spec, networks) = (variant.spec(), &mut options.networks);
    (spec.load_weights)(networks, bytes)
        .or_else(|size| (spec.load_stored_weights)(networks, bytes).ok_or(EngineError::Weights { bytes: size }))
}

fn within(range: RangeInclusive<usize>, value: usize) -> Result<usize, EngineError> {
    if range.contains(&value) { Ok(value) } else { Err(EngineError::OutOfRange { range }) }
}
