//! When a search should end, and how a clock is shared out.

use std::time::Duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub depth: Option<u32>,
    pub nodes: Option<u64>,
    pub movetime: Option<Duration>,
    /// Look for a win within this many moves.
    pub mate: Option<u32>,
    pub clock: Option<Clock>,
    /// End as soon as the result is proved, and put the effort into proving it.
    pub solve: bool,
    /// Hold the answer back until `stop`.
    pub infinite: bool,
    /// Hold the answer and the clock back until `ponderhit`.
    pub ponder: bool,
}

impl Limits {
    /// Whether anything but `stop` ends the search.
    pub fn any(&self) -> bool {
        Self { infinite: false, ponder: false, ..*self } != Self::default()
    }

    /// Whether the search must give the same answer on every run.
    pub fn repeatable(&self) -> bool {
        self.depth.is_some() || self.nodes.is_some()
    }
}

const RESERVE_OVERHEADS: u32 = 15;

/// The mover's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    pub time: Duration,
    pub increment: Duration,
    pub moves_to_go: Option<u32>,
    /// What the host and the machine may add to any move.
    pub overhead: Duration,
}

/// The time for one move.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// What an ordinary move should take. The search may stretch or shorten it.
    pub usual: Duration,
    pub most: Duration,
}

impl Clock {
    pub fn budget(&self, moves_to_plan: u32) -> Budget {
        // A busy machine stalls a process now and then, so several overheads stay in reserve.
        let comfortable = self.overhead * RESERVE_OVERHEADS;
        let spare = self.time.saturating_sub(comfortable.min(self.time / 2).max(self.overhead));
        let moves = self.moves_to_go.map_or(moves_to_plan, |moves| moves.min(moves_to_plan)).max(2);
        // Once the reserve is touched, hurry, so that the increment fills it again.
        let comfort = if self.time < comfortable { self.time.div_duration_f32(comfortable) } else { 1.0 };
        let usual = (spare / moves + self.increment / 2).mul_f32(comfort.powi(3));
        let most = (usual * 3).min(if moves == 2 { spare * 3 / 4 } else { spare / 3 });
        Budget { usual: usual.min(most), most }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_game_keeps_time_in_hand() {
        let overhead = Duration::from_millis(10);
        let mut clock = Clock { time: overhead * 50, increment: overhead / 2, moves_to_go: None, overhead };
        for _ in 0..1000 {
            clock.time = clock.time - clock.budget(20).most + clock.increment;
            assert!(clock.time > overhead * 8, "{clock:?}");
        }
    }
}
