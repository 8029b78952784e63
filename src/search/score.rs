//! Scores, which are estimates or proofs, and their conversion to winning chances.

use std::cmp::Reverse;
use std::fmt;

/// This many centipawns multiply the odds of winning by e. The trainer uses the same constant.
const CENTIPAWNS_PER_LOGIT: i32 = 200;
/// Estimates stay well below every proved score.
const MAX_CENTIPAWNS: i32 = 9000;
/// A win in `n` plies has the rank `PROVED - n`.
const PROVED: i32 = 30_000;

/// Converts a network's output, which is a logit in units of 2⁻¹⁸.
#[inline(always)]
pub fn centipawns_of_output(output: i32) -> i32 {
    (((output >> 8) * CENTIPAWNS_PER_LOGIT) >> 10).clamp(-MAX_CENTIPAWNS, MAX_CENTIPAWNS)
}

/// The value of a move for the side that makes it. It displays as in the protocol: `cp 35` or `mate -4`.
///
/// ```
/// use kyudo::{Proof, Score};
///
/// assert_eq!(Score::Proved(Proof::Win(5)).mate(), Some(3));
/// assert_eq!(Score::Estimate(0).chance(), 0.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Score {
    /// An estimate in centipawns. Each 200 centipawns multiply the odds of winning by e.
    Estimate(i32),
    /// A proved result. It is reliable even if the search was stopped early.
    Proved(Proof),
}

impl Score {
    pub(crate) fn proof(self) -> Option<Proof> {
        match self {
            Self::Estimate(_) => None,
            Self::Proved(proof) => Some(proof),
        }
    }

    /// The distance of a proved win or loss in the mover's moves, negative for a loss. `None` for any other score.
    pub fn mate(self) -> Option<i32> {
        match self.proof()? {
            Proof::Win(plies) => Some(plies.div_ceil(2) as i32),
            Proof::Loss(plies) => Some(-(plies as i32) / 2),
            Proof::Draw => None,
        }
    }

    /// The mover's expected score from 0 to 1, on the scale used to train the networks.
    /// [`Game::chances`](crate::Game::chances) also takes the position into account.
    pub fn chance(self) -> f64 {
        1.0 / (1.0 + (-f64::from(self.rank()) / f64::from(CENTIPAWNS_PER_LOGIT)).exp())
    }

    /// 1 for a proved win, -1 for a proved loss, and 0 otherwise.
    pub(crate) fn standing(self) -> i32 {
        self.mate().map_or(0, i32::signum)
    }

    /// An integer that orders scores. Proved wins and losses lie beyond all estimates.
    pub(crate) fn rank(self) -> i32 {
        match self {
            Self::Estimate(centipawns) => centipawns,
            Self::Proved(Proof::Win(plies)) => PROVED - plies as i32,
            Self::Proved(Proof::Loss(plies)) => plies as i32 - PROVED,
            Self::Proved(Proof::Draw) => 0,
        }
    }

    /// The inverse of `rank`, except that a draw becomes an estimate of 0.
    pub(crate) fn of_rank(rank: i32) -> Self {
        let plies = PROVED.unsigned_abs().saturating_sub(rank.unsigned_abs());
        match rank {
            _ if rank.unsigned_abs() <= MAX_CENTIPAWNS.unsigned_abs() => Self::Estimate(rank),
            1.. => Self::Proved(Proof::Win(plies)),
            _ => Self::Proved(Proof::Loss(plies)),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.mate() {
            Some(moves) => write!(f, "mate {moves}"),
            None => write!(f, "cp {}", self.rank()),
        }
    }
}

/// A result that holds against every defence. Distances are in plies, and include the first move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Proof {
    /// The mover wins within this many plies, which is an odd number.
    Win(u32),
    /// The mover loses within this many plies, which is an even number.
    Loss(u32),
    /// Neither side can force a win.
    Draw,
}

impl Proof {
    /// In both games the side that makes the last move wins.
    pub(crate) fn ending_in(plies: u32) -> Self {
        if plies % 2 == 1 { Self::Win(plies) } else { Self::Loss(plies) }
    }

    pub(crate) fn plies(self) -> Option<u32> {
        match self {
            Self::Win(plies) | Self::Loss(plies) => Some(plies),
            Self::Draw => None,
        }
    }
}

/// Maps scores to winning chances in one position. `scripts/benchmark.py chances` fits it to games.
#[derive(Clone, Copy)]
pub struct Curve {
    /// The centipawns that multiply the odds of winning by e.
    pub spread: f64,
    /// The score at which the mover wins half of its games. It is 0 if draws are impossible.
    pub draw_margin: f64,
    /// How far a much longer search moves a score, as a standard deviation in logits.
    pub uncertainty: f64,
}

impl Default for Curve {
    fn default() -> Self {
        Self { spread: CENTIPAWNS_PER_LOGIT.into(), draw_margin: 0.0, uncertainty: 1.0 }
    }
}

impl Curve {
    /// Computes a spread or a margin as `exp(terms · phase)`, where `phase` measures how far the game has progressed.
    pub fn fitted<const N: usize>(terms: [f64; N], phase: [f64; N]) -> f64 {
        terms.into_iter().zip(phase).map(|(term, measure)| term * measure).sum::<f64>().exp()
    }

    /// An estimate never gives a certain win or loss.
    pub fn chances(self, score: Score) -> Chances {
        let beats = |lead: i32| {
            let share = 1.0 / (1.0 + ((self.draw_margin - f64::from(lead)) / self.spread).exp());
            ((1000.0 * share).round() as u32).min(999)
        };
        let (win, loss) = match score {
            Score::Proved(Proof::Win(_)) => (1000, 0),
            Score::Proved(Proof::Loss(_)) => (0, 1000),
            Score::Proved(Proof::Draw) => (0, 0),
            Score::Estimate(lead) if self.draw_margin == 0.0 => (beats(lead).max(1), 1000 - beats(lead).max(1)),
            Score::Estimate(lead) => (beats(lead), beats(-lead).min(1000 - beats(lead))),
        };
        Chances { win, draw: 1000 - win - loss, loss }
    }
}

/// The mover's chances of a win, a draw and a loss, in thousandths that add up to 1000.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chances {
    /// The chance of a win. It is 1000 only if the win is proved.
    pub win: u32,
    /// The chance of a draw. It is always 0 in Amazons.
    pub draw: u32,
    /// The chance of a loss. It is 1000 only if the loss is proved.
    pub loss: u32,
}

impl Chances {
    /// The mover's expected score from 0 to 1, with a draw counting half.
    pub fn points(self) -> f64 {
        (f64::from(self.win) + f64::from(self.draw) / 2.0) / 1000.0
    }
}

/// A stable sort by descending score. Searches call this because a closure in their generic code would instantiate the
/// sort again for each instruction set and board width.
pub fn best_first<T>(scored: &mut [(i32, T)]) {
    scored.sort_by_key(|&(score, _)| Reverse(score));
}
