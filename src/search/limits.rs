//! When a search should end, and how a clock is shared out.

use std::time::Duration;

/// When a search ends: at the first limit that it reaches, or once it knows the result exactly.
/// The default is no limit, for a search that a [`Stopper`](crate::Stopper) will end.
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
    /// End as soon as the result is proved, and put the effort into proving it.
    pub(crate) solve: bool,
    /// Hold the answer back until `stop`.
    pub(crate) infinite: bool,
    /// Hold the answer and the clock back until `ponderhit`.
    pub(crate) ponder: bool,
}

impl Limits {
    /// Plies in Onitama. In Amazons, depth 1 evaluates every move and each further depth doubles the effort.
    pub fn depth(depth: u32) -> Self {
        Self { depth: Some(depth), ..Self::default() }
    }

    /// Positions looked at. On one thread, a new or cleared engine gives the same answer to this and
    /// to [`depth`](Self::depth) on every run.
    pub fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::default() }
    }

    /// The time for this move.
    pub fn movetime(time: Duration) -> Self {
        Self { movetime: Some(time), ..Self::default() }
    }

    /// The mover's time for the rest of the game, and what each move adds to it.
    pub fn clock(time: Duration, increment: Duration) -> Self {
        let (time, increment) = (time.min(LONGEST_TIME), increment.min(LONGEST_TIME));
        Self {
            clock: Some(Clock { time, increment, overhead: DEFAULT_OVERHEAD, ..Clock::default() }),
            ..Self::default()
        }
    }

    /// The [`clock`](Self::clock) gets more time after this many moves, as with the protocol's `movestogo`.
    #[must_use]
    pub fn with_moves_to_go(self, moves: u32) -> Self {
        Self { clock: self.clock.map(|clock| Clock { moves_to_go: (moves > 0).then_some(moves), ..clock }), ..self }
    }

    /// Each move loses up to this much on the [`clock`](Self::clock) outside the search, as with the protocol's option
    /// `Move Overhead`.
    #[must_use]
    pub fn with_move_overhead(self, overhead: Duration) -> Self {
        let overhead = overhead.min(LONGEST_TIME);
        Self { clock: self.clock.map(|clock| Clock { overhead, latency: overhead, ..clock }), ..self }
    }

    /// Searches on the opponent's time, as the protocol's `go ponder` does. The time limits start at
    /// [`Stopper::ponder_hit`](crate::Stopper::ponder_hit), and there is no answer before that or a stop. So use it only
    /// with [`Engine::analyse`](crate::Engine::analyse).
    #[must_use]
    pub fn pondering(self) -> Self {
        Self { ponder: true, ..self }
    }

    /// Until the result is proved, with the effort put into proving it.
    pub fn solve() -> Self {
        Self { solve: true, ..Self::default() }
    }

    /// Until a win in this many moves or fewer is found, or it is shown that there is none.
    pub fn mate(moves: u32) -> Self {
        Self { mate: Some(moves), ..Self::default() }
    }

    /// Whichever comes first. Of two clocks, this one's counts.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        fn least<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
            a.into_iter().chain(b).min()
        }
        Self {
            depth: least(self.depth, other.depth),
            nodes: least(self.nodes, other.nodes),
            movetime: least(self.movetime, other.movetime),
            mate: least(self.mate, other.mate),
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

    /// Whether the search must give the same answer on every run.
    pub(crate) fn repeatable(&self) -> bool {
        self.depth.is_some() || self.nodes.is_some()
    }
}

pub const DEFAULT_OVERHEAD: Duration = Duration::from_millis(10);
/// About thirty years. Longer times are cut to this, so that sums of them cannot overflow.
pub const LONGEST_TIME: Duration = Duration::from_millis(1 << 40);
/// A busy machine stalls a process now and then, so this many overheads stay on the clock.
const CUSHION_OVERHEADS: u32 = 15;
/// What a move takes even when it is given no time.
const LEAST_MOVE_TIME: Duration = Duration::from_millis(1);
/// In a game that can go on for ever, the clock always keeps enough for this many more moves.
const OPEN_ENDED_MOVES: u32 = 60;

/// The mover's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    pub time: Duration,
    pub increment: Duration,
    pub moves_to_go: Option<u32>,
    /// What the host and the machine may add to any move.
    pub overhead: Duration,
    /// What the host is expected to add to each later move. Within one process that is nothing.
    pub latency: Duration,
}

/// The moves that the mover has yet to make, this one included.
#[derive(Clone, Copy, Debug)]
pub struct MovesLeft {
    /// Those that are worth thinking about.
    pub planned: u32,
    /// `None` if the game can go on for ever.
    pub most: Option<u32>,
}

/// The time for one move.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// What an ordinary move should take. The search may stretch or shorten it.
    pub usual: Duration,
    pub most: Duration,
}

impl Clock {
    pub fn budget(&self, left: MovesLeft) -> Budget {
        let cushion = self.overhead * CUSHION_OVERHEADS;
        let spare = self.time.saturating_sub(self.reserve(left).max(cushion.min(self.time / 2)));
        let moves = self.moves_to_go.map_or(left.planned, |moves| moves.min(left.planned)).max(2);
        // Once the cushion is touched, hurry, so that the increment fills it again.
        let comfort = if self.time < cushion { self.time.div_duration_f32(cushion) } else { 1.0 };
        let usual = (spare / moves + self.increment / 2).mul_f32(comfort.powi(3));
        let most = (usual * 3).min(if moves == 2 { spare * 3 / 4 } else { spare / 3 });
        Budget { usual: usual.min(most), most }
    }

    /// What it costs to make every move up to the next time control at once, and one more for safety.
    fn reserve(&self, left: MovesLeft) -> Duration {
        let moves = self.moves_to_go.into_iter().chain(left.most).min().unwrap_or(OPEN_ENDED_MOVES);
        let each = (self.latency + LEAST_MOVE_TIME).saturating_sub(self.increment);
        // An increment comes after its move, so it cannot pay for this one.
        self.overhead + LEAST_MOVE_TIME + each.saturating_mul(moves)
    }
}
