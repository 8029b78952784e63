//! Work that takes time: a search, a perft or the benchmark. A job owns a copy of the game, so
//! the engine stays free to answer questions while the job runs on another thread.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::bench;
use super::instance::{Engine, EngineError, lock};
use super::variant::{Variant, with_history};
use crate::game::{History, MoveError, Rules, Side};
use crate::search::{Clock, Limits, Progress, Proof, Request, Searchable, Signals};

/// A search as a host asks for it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Go {
    /// All but the clock, which depends on whose turn it is.
    pub limits: Limits,
    pub times: [Option<Duration>; 2],
    pub increments: [Option<Duration>; 2],
    pub moves_to_go: Option<u32>,
    pub search_moves: Vec<String>,
    /// Whether the answer should have the expected reply too.
    pub names_reply: bool,
}

impl Go {
    /// Whether it says when to answer. One that does not is infinite.
    pub fn has_limit(&self) -> bool {
        self.limits.infinite || !self.limits_for(Side::P1, Duration::ZERO).infinite
    }

    fn limits_for(&self, mover: Side, overhead: Duration) -> Limits {
        // With only the opponent's time given, that is the best guess at the mover's.
        let guess = self.times[mover.other().index()].or(self.increments[mover.index()]).filter(|_| !self.limits.any());
        let clock = self.times[mover.index()].or(guess).map(|time| Clock {
            time,
            increment: self.increments[mover.index()].unwrap_or_default(),
            moves_to_go: self.moves_to_go.filter(|&moves| moves > 0),
            overhead,
        });
        let mut limits = Limits { clock, ..self.limits };
        if !limits.any() && (self.moves_to_go.is_some() || self.increments != [None; 2]) {
            limits.clock = Some(Clock::default());
        }
        Limits { infinite: limits.infinite || !limits.any(), ..limits }
    }
}

/// What a job says while it runs.
pub enum Event {
    Search(Progress<String>),
    GameOver,
    Perft { action: String, count: u64 },
    Bench { variant: Variant, nodes: u64, time: Duration },
}

/// What a job says when it ends.
pub enum Conclusion {
    Move {
        best: String,
        ponder: Option<String>,
        verdict: Option<Proof>,
    },
    NoMove,
    Perft(u64),
    Bench {
        nodes: u64,
        time: Duration,
    },
    /// A perft or a benchmark that did not finish has no total.
    Unfinished,
}

type Work = dyn FnOnce(&Signals, &(dyn Fn(Event) + Sync)) -> Conclusion + Send;

pub struct Job {
    pub limits: Limits,
    pub work: Box<Work>,
}

impl Job {
    fn finite(work: Box<Work>) -> Self {
        Self { limits: Limits::default(), work }
    }

    pub fn bench() -> Self {
        Self::finite(Box::new(bench::run))
    }
}

impl Engine {
    /// The search, and the first of its `search_moves` that is no legal move and so is left out.
    pub fn search_job(&self, go: &Go) -> Result<(Job, Option<MoveError>), EngineError> {
        self.check_position()?;
        Ok(with_history!(&self.game, |history| self.search_in(history, go)))
    }

    pub fn perft_job(&self, depth: u32) -> Result<Job, EngineError> {
        self.check_position()?;
        Ok(with_history!(&self.game, |history| perft(*history.current(), depth)))
    }

    fn check_position(&self) -> Result<(), EngineError> {
        if self.position_refused { Err(EngineError::NoPosition) } else { Ok(()) }
    }

    fn search_in<G: Searchable + 'static>(&self, history: &History<G>, go: &Go) -> (Job, Option<MoveError>) {
        let (position, options) = (*history.current(), &self.options);
        let limits = go.limits_for(position.turn(), options.move_overhead);
        let (mut chosen, mut flaw) = (HashSet::new(), None);
        for text in &go.search_moves {
            match position.parse_move(text) {
                Ok(action) => drop(chosen.insert(action)),
                Err(error) => flaw = flaw.or(Some(error)),
            }
        }
        if position.ending().is_some() {
            return (game_over(limits), flaw);
        }
        let mut request = Request {
            drawing: history.drawing_positions(options.repetitions),
            threads: options.threads,
            multipv: options.multipv,
            skill: options.skill,
            ..Request::new(position, limits)
        };
        request.moves.retain(|action| chosen.is_empty() || chosen.contains(action));
        let (memory, ponder) = (Arc::clone(&self.memory), go.names_reply);
        let work = move |signals: &Signals, tell: &(dyn Fn(Event) + Sync)| {
            let text = |action| position.move_text(action);
            let analysis =
                lock(&memory).search(&request, signals, &|progress| tell(Event::Search(progress.map_moves(text))));
            let line = &analysis.best().moves;
            Conclusion::Move {
                best: text(line[0]),
                ponder: line.get(1).copied().filter(|_| ponder).map(text),
                verdict: analysis.verdict(),
            }
        };
        (Job { limits, work: Box::new(work) }, flaw)
    }
}

/// There is nothing to search, but an infinite or pondering `go` still must not answer unasked.
fn game_over(limits: Limits) -> Job {
    let work = move |signals: &Signals, tell: &(dyn Fn(Event) + Sync)| {
        tell(Event::GameOver);
        signals.await_leave(&limits, || ());
        Conclusion::NoMove
    };
    Job { limits, work: Box::new(work) }
}

fn perft<G: Rules + 'static>(position: G, depth: u32) -> Job {
    Job::finite(Box::new(move |signals, tell| {
        let Some(depth) = depth.checked_sub(1) else { return Conclusion::Perft(1) };
        let mut total = 0;
        for action in position.legal_moves() {
            match position.play(action).perft(depth, &|| signals.stopped()) {
                Some(count) if !signals.stopped() => {
                    total += count;
                    tell(Event::Perft { action: position.move_text(action), count });
                }
                _ => return Conclusion::Unfinished,
            }
        }
        Conclusion::Perft(total)
    }))
}
