//! The limits of a search as a host gives them, with both sides' clocks, and what those clocks show about the host.

use std::time::Duration;

use crate::game::Side;
use crate::search::{Clock, Limits};
use crate::util::clock::Instant;

/// One limit after `go`.
#[derive(Clone)]
pub enum Limit {
    Depth(u64),
    Nodes(u64),
    Mate(u64),
    MoveTime(Duration),
    Time(Side, Duration),
    Increment(Side, Duration),
    MovesToGo(u64),
    Solve,
    Infinite,
    Ponder,
    SearchMoves(Vec<String>),
}

/// All of them together.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Go {
    /// All but the clock, which depends on whose turn it is.
    pub limits: Limits,
    pub times: [Option<Duration>; 2],
    pub increments: [Option<Duration>; 2],
    pub moves_to_go: Option<u32>,
    pub search_moves: Vec<String>,
}

impl Go {
    pub fn add(&mut self, limit: Limit) {
        let small = |count: u64| Some(u32::try_from(count).unwrap_or(u32::MAX));
        match limit {
            Limit::Depth(depth) => self.limits.depth = small(depth),
            Limit::Nodes(nodes) => self.limits.nodes = Some(nodes),
            Limit::Mate(moves) => self.limits.mate = small(moves),
            Limit::MoveTime(time) => self.limits.movetime = Some(time),
            Limit::Time(side, time) => self.times[side.index()] = Some(time),
            Limit::Increment(side, time) => self.increments[side.index()] = Some(time),
            Limit::MovesToGo(moves) => self.moves_to_go = small(moves),
            Limit::Solve => self.limits.solve = true,
            Limit::Infinite => self.limits.infinite = true,
            Limit::Ponder => self.limits.ponder = true,
            Limit::SearchMoves(moves) => self.search_moves.extend(moves),
        }
    }

    /// Whether it says when to answer. One that does not is infinite.
    pub fn has_limit(&self) -> bool {
        self.limits.infinite || !self.limits_for(Side::P1, Duration::ZERO).infinite
    }

    pub fn limits_for(&self, mover: Side, overhead: Duration) -> Limits {
        // With only the opponent's time given, that is the best guess at the mover's.
        let guess = self.times[mover.other().index()].or(self.increments[mover.index()]).filter(|_| !self.limits.any());
        let clock = self.times[mover.index()].or(guess).map(|time| Clock {
            time,
            increment: self.increments[mover.index()].unwrap_or_default(),
            moves_to_go: self.moves_to_go.filter(|&moves| moves > 0),
            overhead,
            latency: overhead,
        });
        let mut limits = Limits { clock, ..self.limits };
        if !limits.any() && (self.moves_to_go.is_some() || self.increments != [None; 2]) {
            limits.clock = Some(Clock::default());
        }
        Limits { infinite: limits.infinite || !limits.any(), ..limits }
    }
}

/// Measures what a host charges for a move beyond the time that the engine took.
#[derive(Default)]
pub struct LatencyMeter {
    /// For the running search: when it started, whose move it is, and that side's next clock before this search is charged.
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
    pub fn start(&mut self, mover: Side, ply: usize, limits: &Limits) -> Option<Duration> {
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
