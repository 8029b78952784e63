//! What an engine spent on its moves, as far as its records tell.

use std::fmt;

use serde::Serialize;

use super::replay::Replayed;
use crate::game::Side;
use crate::record::Ply;

/// What a comment such as `+0.35/9 0.051s` says of the search for its move.
pub struct MoveCost {
    pub milliseconds: u64,
    depth: Option<u32>,
}

impl MoveCost {
    pub fn of(ply: &Ply) -> Option<Self> {
        let mut words = ply.comment.as_deref()?.split_whitespace().peekable();
        let depth = words.next_if(|word| word.contains('/')).and_then(|score| score.split_once('/')?.1.parse().ok());
        let seconds: f64 = words.next()?.strip_suffix('s')?.parse().ok()?;
        Some(Self { milliseconds: u64::from((seconds * 1000.0).round() as u32), depth })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    moves: u64,
    milliseconds: u64,
    /// Each sum with what it is a sum over: the moves that have a depth, and the time of the games that have nodes.
    depths: (u64, u64),
    nodes: (u64, u64),
}

/// Means, where they are known.
#[derive(Serialize)]
pub struct MeanUsage {
    depth: Option<f64>,
    nps: Option<f64>,
    /// In all, and for a move.
    seconds: f64,
    seconds_per_move: Option<f64>,
}

impl Usage {
    pub fn add(&mut self, game: &Replayed, side: Side) {
        let own = game.record.main.plies.iter().skip(usize::from(side != game.first_mover)).step_by(2);
        let before = self.milliseconds;
        for cost in own.filter_map(MoveCost::of) {
            self.moves += 1;
            self.milliseconds += cost.milliseconds;
            if let Some(depth @ 1..) = cost.depth {
                self.depths = (self.depths.0 + u64::from(depth), self.depths.1 + 1);
            }
        }
        if let Some(nodes) =
            game.record.tag(["WhiteNodes", "BlackNodes"][side.index()]).and_then(|nodes| nodes.parse().ok())
        {
            self.nodes = (self.nodes.0.saturating_add(nodes), self.nodes.1 + self.milliseconds - before);
        }
    }

    pub fn means(self) -> MeanUsage {
        let mean = |(sum, count): (u64, u64)| (count > 0).then(|| sum as f64 / count as f64);
        // Times are kept to the millisecond, which says nothing of the speed of quicker moves.
        let nps = mean(self.nodes).filter(|_| self.milliseconds >= self.moves).map(|nodes| 1000.0 * nodes);
        let seconds_per_move = mean((self.milliseconds, self.moves)).map(|time| time / 1000.0);
        MeanUsage { depth: mean(self.depths), nps, seconds: self.milliseconds as f64 / 1000.0, seconds_per_move }
    }
}

impl MeanUsage {
    pub fn is_known(&self) -> bool {
        self.seconds_per_move.is_some()
    }
}

impl fmt::Display for MeanUsage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.1} s, {:.3} s a move", self.seconds, self.seconds_per_move.unwrap_or_default())?;
        self.depth.iter().try_for_each(|depth| write!(f, ", depth {depth:.1}"))?;
        self.nps.iter().try_for_each(|nps| write!(f, ", {nps:.0} nodes/s"))
    }
}
