//! The engine. Each search runs on its own thread, which never calls Python. The caller releases the GIL while it
//! waits, and checks for Ctrl-C.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kyudo::{Limits, Proof, Score, thread_builder};
use pyo3::prelude::*;

use crate::game::Game;
use crate::lending::{Borrower, Lender, SIGNAL_INTERVAL, lock, refuse_if_forked};
use crate::moves::{Move, legal_move};
use crate::{EngineError, value_error};

fn refusal(what: &str, error: kyudo::EngineError) -> PyErr {
    match error {
        kyudo::EngineError::OutOfRange { .. } | kyudo::EngineError::Weights { .. } => {
            value_error(format!("{what}: {error}"))
        }
        _ => EngineError::new_err(format!("{what}: {error}")),
    }
}

/// Python's `Limit`, whose values have already been validated.
#[derive(FromPyObject)]
struct Limit {
    time: Option<f64>,
    depth: Option<u64>,
    nodes: Option<u64>,
    mate: Option<u64>,
    solve: bool,
}

/// Python's `_Settings`: what one search needs beside its limit.
#[derive(FromPyObject)]
struct Settings<'py> {
    /// The mover's time and increment.
    clock: Option<(f64, f64)>,
    /// In milliseconds.
    overhead: Option<u64>,
    repetitions: Option<u32>,
    multipv: usize,
    root_moves: Vec<Bound<'py, PyAny>>,
    is_preemptible: bool,
}

fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}

impl Limit {
    fn limits(self, clock: Option<(f64, f64)>) -> Limits {
        let small = |count| u32::try_from(count).unwrap_or(u32::MAX);
        let each = [
            self.time.map(seconds).map(Limits::movetime),
            self.depth.map(small).map(Limits::depth),
            self.nodes.map(Limits::nodes),
            self.mate.map(small).map(Limits::mate),
            self.solve.then(Limits::solve),
            clock.map(|(time, increment)| Limits::clock(seconds(time), seconds(increment))),
        ];
        each.into_iter().flatten().fold(Limits::default(), Limits::or)
    }
}

#[pyclass(frozen, module = "kyudo._native")]
pub struct Engine(Arc<Lender>);

impl Engine {
    /// Waits for any running search, and then applies `change`.
    fn change<T: Send>(
        &self,
        py: Python,
        what: &str,
        change: impl FnOnce(&mut kyudo::Engine) -> Result<T, kyudo::EngineError> + Send,
    ) -> PyResult<T> {
        let mut loan = self.0.lend(py, &Borrower::new(false))?;
        py.detach(|| change(loan.engine())).map_err(|error| refusal(what, error))
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new() -> PyResult<Self> {
        Ok(Self(Lender::new(kyudo::Engine::new().map_err(|error| refusal("Engine", error))?)))
    }

    fn set_hash(&self, py: Python, mebibytes: usize) -> PyResult<()> {
        self.change(py, "Hash", |engine| engine.set_hash(mebibytes))
    }

    fn set_threads(&self, py: Python, threads: usize) -> PyResult<()> {
        self.change(py, "Threads", |engine| engine.set_threads(threads))
    }

    fn set_skill(&self, py: Python, level: u64, seed: u64) -> PyResult<()> {
        self.change(py, "Skill Level", |engine| engine.set_skill(level.try_into().unwrap_or(u32::MAX), seed))
    }

    fn set_tablebase_men(&self, py: Python, men: usize) -> PyResult<()> {
        self.change(py, "Tablebase Men", |engine| engine.set_tablebase_men(men).map(drop))
    }

    /// Returns the messages about the folder. The last one counts its tables.
    fn set_tablebase_path(&self, py: Python, folder: Option<PathBuf>) -> PyResult<Vec<String>> {
        self.change(py, "Tablebase Path", |engine| engine.set_tablebase_path(folder.as_deref()))
    }

    fn evaluate(&self, game: &Bound<Game>) -> PyResult<i32> {
        let (py, game) = (game.py(), game.try_borrow()?.0.clone());
        self.change(py, "evaluate", |engine| Ok(engine.evaluate(&game)))
    }

    fn load_weights(&self, py: Python, variant: &str, weights: &[u8]) -> PyResult<()> {
        let variant = variant.parse().map_err(value_error)?;
        self.change(py, "weights", |engine| engine.load_weights(variant, weights))
    }

    fn clear(&self, py: Python) -> PyResult<()> {
        self.change(py, "clear", |engine| {
            engine.clear();
            Ok(())
        })
    }

    fn close(&self) {
        self.0.close();
    }

    fn start(&self, game: &Bound<Game>, limit: Limit, settings: Settings) -> PyResult<Search> {
        let Settings { clock, overhead, repetitions, multipv, root_moves, is_preemptible } = settings;
        let (py, mut game, limits) = (game.py(), game.try_borrow()?.0.clone(), limit.limits(clock));
        let limits = overhead.map_or(limits, |overhead| limits.with_move_overhead(Duration::from_millis(overhead)));
        repetitions.into_iter().for_each(|repetitions| game.set_repetitions(repetitions));
        let root_moves = root_moves.iter().map(|given| legal_move(&game, given)).collect::<PyResult<Vec<_>>>()?;
        let (borrower, (sender, reports)) = (Borrower::new(is_preemptible), mpsc::channel());
        let mut loan = self.0.lend(py, &borrower)?;
        loan.engine().set_multipv(multipv).map_err(|error| refusal("multipv", error))?;
        let search = Search { borrower: borrower.clone(), reports: Mutex::new(reports) };
        thread_builder().map_err(|error| EngineError::new_err(error.to_string()))?.spawn(move || {
            let report = |analysis: &kyudo::Analysis| _ = sender.send(Ok(Analysis::of(analysis, &game)));
            let done = loan.engine().analyse_moves(&game, &root_moves, limits, &borrower.stopper, report);
            // Return the engine first, because the caller may fork as soon as it has the result.
            drop(loan);
            let answer = done.map(|answer| Analysis { is_final: true, ..Analysis::of(&answer, &game) });
            sender.send(answer.map_err(|error| refusal("search", error))).ok();
        })?;
        Ok(search)
    }
}

#[pyclass(frozen, module = "kyudo._native")]
pub struct Search {
    borrower: Borrower,
    reports: Mutex<Receiver<PyResult<Analysis>>>,
}

#[pymethods]
impl Search {
    fn stop(&self) {
        self.borrower.stopper.stop();
    }

    /// Waits for the next report. Returns None once the search has ended and all reports have been taken.
    fn next(&self, py: Python) -> PyResult<Option<Analysis>> {
        loop {
            match py.detach(|| lock(&self.reports).recv_timeout(SIGNAL_INTERVAL)) {
                Ok(report) => return report.map(Some),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| self.stop())?,
            }
            refuse_if_forked(self.borrower.process)?;
        }
    }

    /// None if no report is waiting.
    fn next_if_ready(&self, py: Python) -> PyResult<Option<Analysis>> {
        py.detach(|| lock(&self.reports).try_recv()).ok().transpose()
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A move, its actions, its score, its expected points and its visits.
type Rating = (Move, Vec<usize>, i32, f64, u32);

/// A win in n moves has this score, less n.
const MATE_SCORE: i32 = 30_000;

/// Centipawns, a mate, and the thousandths of wins, draws and losses.
type ScoreParts = (i32, Option<i32>, [u32; 3]);

#[pyclass(frozen, module = "kyudo._native")]
pub struct Analysis {
    lines: Vec<(ScoreParts, Vec<kyudo::Move>)>,
    candidates: Vec<kyudo::Candidate>,
    #[pyo3(get)]
    solved: Option<&'static str>,
    #[pyo3(get)]
    margin: Option<u32>,
    #[pyo3(get)]
    depth: u32,
    #[pyo3(get)]
    nodes: u64,
    #[pyo3(get)]
    time: f64,
    #[pyo3(get)]
    is_final: bool,
}

impl Analysis {
    fn of(analysis: &kyudo::Analysis, game: &kyudo::Game) -> Self {
        let parts = |score: Score| {
            let (centipawns, chances) = (if let Score::Estimate(lead) = score { lead } else { 0 }, game.chances(score));
            (centipawns, score.mate(), [chances.win, chances.draw, chances.loss])
        };
        Self {
            lines: analysis.lines().iter().map(|line| (parts(line.score), line.moves.clone())).collect(),
            candidates: analysis.candidates().to_vec(),
            solved: analysis.verdict().map(|proof| match proof {
                Proof::Win(_) => "win",
                Proof::Loss(_) => "loss",
                _ => "draw",
            }),
            margin: analysis.margin(),
            depth: analysis.depth(),
            nodes: analysis.nodes(),
            time: analysis.time().as_secs_f64(),
            is_final: false,
        }
    }
}

#[pymethods]
impl Analysis {
    fn lines(&self) -> Vec<(ScoreParts, Vec<Move>)> {
        self.lines.iter().map(|(parts, moves)| (*parts, moves.iter().copied().map(Move::from).collect())).collect()
    }

    /// `game` is the one that was searched.
    fn ratings(&self, game: &Game) -> Vec<Rating> {
        let episode = kyudo::Episode::new(game.0.clone());
        let rating = |&kyudo::Candidate { action, score, visits, .. }: &kyudo::Candidate| {
            let number = match score {
                Score::Estimate(centipawns) => centipawns,
                _ => score.mate().map_or(0, |moves| MATE_SCORE * moves.signum() - moves),
            };
            let actions = episode.actions_of(action).unwrap_or_default();
            (action.into(), actions, number, game.0.chances(score).points(), visits)
        };
        self.candidates.iter().map(rating).collect()
    }
}
