//! Search limits and time management.

use std::time::Duration;

/// The limits of a search. It ends at the first limit that it reaches, or when it knows the exact result. Combine
/// limits with [`or`](Self::or). The default is unlimited, for use with a [`Stopper`](crate::Stopper).
///
/// ```
/// use std::time::Duration;
/// use kyudo::Limits;
///
/// let proof_or_a_second = Limits::solve().or(Limits::movetime(Duration::from_secs(1)));
/// assert_ne!(proof_or_a_second, Limits::solve());
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub(crate) depth: Option<u32>,
    pub(crate) nodes: Option<u64>,
    pub(crate) movetime: Option<Duration>,
    /// Look for a win within this many moves.
    pub(crate) mate: Option<u32>,
    pub(crate) clock: Option<Clock>,
    /// Concentrate on proving the result, and stop once it is proved.
    pub(crate) solve: bool,
    /// Spend nothing on a proved result's margin or principal variation.
    pub(crate) result_only: bool,
    /// Do not answer before `stop`.
    pub(crate) infinite: bool,
    /// Do not answer or start the clock before `ponderhit`.
    pub(crate) ponder: bool,
}

impl Limits {
    /// Limits the depth. In Onitama, it is in plies. In Amazons, depth 1 rates every move, and each further depth
    /// doubles the effort.
    pub fn depth(depth: u32) -> Self {
        Self { depth: Some(depth), ..Self::default() }
    }

    /// Limits the number of positions searched. With a node or [`depth`](Self::depth) limit and one thread, a new or
    /// cleared engine gives the same result on every run.
    pub fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::default() }
    }

    /// Limits the time for this move.
    pub fn movetime(time: Duration) -> Self {
        Self { movetime: Some(time), ..Self::default() }
    }

    /// Lets the engine manage a clock, given the mover's remaining `time` and its `increment` per move.
    pub fn clock(time: Duration, increment: Duration) -> Self {
        let (time, increment) = (time.min(LONGEST_TIME), increment.min(LONGEST_TIME));
        Self {
            clock: Some(Clock { time, increment, overhead: DEFAULT_OVERHEAD, ..Clock::default() }),
            ..Self::default()
        }
    }

    /// Sets the number of moves until the [`clock`](Self::clock) gets more time, like the protocol's `movestogo`. It
    /// has no effect without a clock.
    #[must_use]
    pub fn with_moves_to_go(self, moves: u32) -> Self {
        Self { clock: self.clock.map(|clock| Clock { moves_to_go: (moves > 0).then_some(moves), ..clock }), ..self }
    }

    /// Sets how much [`clock`](Self::clock) time each move may lose outside the search, like the protocol's option
    /// `Move Overhead`. It has no effect without a clock.
    #[must_use]
    pub fn with_move_overhead(self, overhead: Duration) -> Self {
        let overhead = overhead.min(LONGEST_TIME);
        Self { clock: self.clock.map(|clock| Clock { overhead, latency: overhead, ..clock }), ..self }
    }

    /// Searches on the opponent's time, like the protocol's `go ponder`. The time limits start at
    /// [`Stopper::ponder_hit`](crate::Stopper::ponder_hit), and the search does not return until then, unless it is
    /// stopped. So use this only with [`Engine::analyse`](crate::Engine::analyse), which takes a stopper.
    #[must_use]
    pub fn pondering(self) -> Self {
        Self { ponder: true, ..self }
    }

    /// Concentrates on proving the result, and searches until it is proved.
    pub fn solve() -> Self {
        Self { solve: true, ..Self::default() }
    }

    /// Searches until it finds a win in at most `moves` moves, or proves that there is none.
    pub fn mate(moves: u32) -> Self {
        Self { mate: Some(moves), ..Self::default() }
    }

    /// Combines two limits, so that the search ends at whichever it reaches first. If both have a clock, the one in
    /// `self` is used.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        fn min<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
            a.into_iter().chain(b).min()
        }
        Self {
            depth: min(self.depth, other.depth),
            nodes: min(self.nodes, other.nodes),
            movetime: min(self.movetime, other.movetime),
            mate: min(self.mate, other.mate),
            clock: self.clock.or(other.clock),
            solve: self.solve || other.solve,
            ponder: self.ponder || other.ponder,
            ..self
        }
    }

    /// Whether anything but `stop` ends the search.
    pub(crate) fn any(&self) -> bool {
        Self { infinite: false, ponder: false, ..*self } != Self::default()
    }

    /// Whether this is `go solve` or `go mate`, which no skill level weakens.
    pub(crate) fn wants_proof(&self) -> bool {
        self.solve || self.mate.is_some()
    }

    /// Whether the search must give the same answer on every run.
    pub(crate) fn repeatable(&self) -> bool {
        self.depth.is_some() || self.nodes.is_some()
    }
}

pub const DEFAULT_OVERHEAD: Duration = Duration::from_millis(10);
/// About 35 years. Longer times are clamped to this, so that their sums cannot overflow.
pub const LONGEST_TIME: Duration = Duration::from_millis(1 << 40);
/// A busy machine sometimes stalls a process, so this multiple of the overhead is kept on the clock as a cushion.
const CUSHION_OVERHEADS: u32 = 15;
/// The time that even an instant move takes.
const MIN_MOVE_TIME: Duration = Duration::from_millis(1);
/// In a game of unbounded length, the clock always keeps enough time for this many more moves.
const OPEN_ENDED_MOVES: u32 = 60;

/// The mover's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    pub time: Duration,
    pub increment: Duration,
    pub moves_to_go: Option<u32>,
    /// The most time that the host and the machine may add to a move.
    pub overhead: Duration,
    /// The time that the host is expected to add to each later move.
    pub latency: Duration,
}

/// How many moves the mover has left to make, including this one.
#[derive(Clone, Copy, Debug)]
pub struct MovesLeft {
    /// The number of moves that are worth spending time on.
    pub planned: u32,
    /// An upper bound, or `None` if the game's length is unbounded.
    pub most: Option<u32>,
}

/// The time for one move.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The time for an ordinary move. The search may use more or less.
    pub optimum: Duration,
    pub maximum: Duration,
}

impl Clock {
    pub fn budget(&self, left: MovesLeft) -> Budget {
        let cushion = self.overhead * CUSHION_OVERHEADS;
        let spare = self.time.saturating_sub(self.reserve(left).max(cushion.min(self.time / 2)));
        let moves = self.moves_to_go.map_or(left.planned, |moves| moves.min(left.planned)).max(2);
        // With less time than the cushion, play faster, so that the increment restores it.
        let comfort = if self.time < cushion { self.time.div_duration_f32(cushion) } else { 1.0 };
        let optimum = (spare / moves + self.increment / 2).mul_f32(comfort.powi(3));
        let maximum = (optimum * 3).min(if moves == 2 { spare * 3 / 4 } else { spare / 3 });
        Budget { optimum: optimum.min(maximum), maximum }
    }

    /// The time needed to play instantly up to the next time control, plus one move for safety.
    fn reserve(&self, left: MovesLeft) -> Duration {
        let moves = self.moves_to_go.into_iter().chain(left.most).min().unwrap_or(OPEN_ENDED_MOVES);
        let each = (self.latency + MIN_MOVE_TIME).saturating_sub(self.increment);
        // An increment comes after its move, so it cannot pay for this one.
        self.overhead + MIN_MOVE_TIME + each.saturating_mul(moves)
    }
}
