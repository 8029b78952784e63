//! What a move is worth to the side that makes it, as an estimate or a proof, and what that means for the result.

use std::fmt;

/// So many centipawns multiply the odds of winning by e. The trainer has the same number.
pub const CENTIPAWNS_PER_LOGIT: i32 = 200;
/// Estimates stay well below every proved score.
const MOST_CENTIPAWNS: i32 = 9000;
/// The rank of a win, less its plies.
const PROVED: i32 = 30_000;

/// A network's output is a logit, in units of 2⁻¹⁸.
#[inline(always)]
pub fn centipawns_of_output(output: i32) -> i32 {
    (((output >> 8) * CENTIPAWNS_PER_LOGIT) >> 10).clamp(-MOST_CENTIPAWNS, MOST_CENTIPAWNS)
}

/// A result that holds against every defence. The plies count the move itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Proof {
    /// Within this many plies, an odd number.
    Win(u32),
    /// Within this many plies, an even number.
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

/// What a move is worth to the side that makes it. It displays as in the protocol: `cp 35` or `mate -4`.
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
    /// In centipawns, of which 200 multiply the odds of winning by e.
    Estimate(i32),
    /// Never a guess, whatever ended the search.
    Proved(Proof),
}

impl Score {
    pub(crate) fn proof(self) -> Option<Proof> {
        match self {
            Self::Estimate(_) => None,
            Self::Proved(proof) => Some(proof),
        }
    }

    /// A proved win or loss as a number of the mover's moves, negative when it loses.
    pub fn mate(self) -> Option<i32> {
        match self.proof()? {
            Proof::Win(plies) => Some(plies.div_ceil(2) as i32),
            Proof::Loss(plies) => Some(-(plies as i32) / 2),
            Proof::Draw => None,
        }
    }

    /// The points that the mover can expect, from 0 to 1, by the scale that the networks are fitted to.
    pub fn chance(self) -> f64 {
        1.0 / (1.0 + (-f64::from(self.rank()) / f64::from(CENTIPAWNS_PER_LOGIT)).exp())
    }

    /// 1 for a proved win, -1 for a proved loss, and 0 for all between.
    pub(crate) fn standing(self) -> i32 {
        self.mate().map_or(0, i32::signum)
    }

    /// A number by which scores compare, with wins and losses beyond every estimate.
    pub(crate) fn rank(self) -> i32 {
        match self {
            Self::Estimate(centipawns) => centipawns,
            Self::Proved(Proof::Win(plies)) => PROVED - plies as i32,
            Self::Proved(Proof::Loss(plies)) => plies as i32 - PROVED,
            Self::Proved(Proof::Draw) => 0,
        }
    }

    /// The score of a rank. A draw comes back as an estimate.
    pub(crate) fn of_rank(rank: i32) -> Self {
        let plies = PROVED.unsigned_abs().saturating_sub(rank.unsigned_abs());
        match rank {
            _ if rank.unsigned_abs() <= MOST_CENTIPAWNS.unsigned_abs() => Self::Estimate(rank),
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

/// How scores turn into results in one position. `scripts/chances.py` fits it to games.
#[derive(Clone, Copy)]
pub struct Curve {
    /// The centipawns that multiply the odds of winning by e.
    pub spread: f64,
    /// The lead with which half the games are won. It is 0 in a game without draws.
    pub draw_margin: f64,
    /// How far a much longer search moves a score, as a standard deviation in logits.
    pub uncertainty: f64,
}

/// The mover's, in thousandths that add up to 1000.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chances {
    /// Only a proof gives 1000.
    pub win: u32,
    /// Always 0 in Amazons.
    pub draw: u32,
    /// Only a proof gives 1000.
    pub loss: u32,
}

impl Default for Curve {
    fn default() -> Self {
        Self { spread: CENTIPAWNS_PER_LOGIT.into(), draw_margin: 0.0, uncertainty: 1.0 }
    }
}

impl Curve {
    /// A spread or a margin, whose logarithm is linear in the measures of the game's `phase`.
    pub fn fitted<const N: usize>(terms: [f64; N], phase: [f64; N]) -> f64 {
        terms.into_iter().zip(phase).map(|(term, measure)| term * measure).sum::<f64>().exp()
    }

    /// Only a proof is certain.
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

impl Chances {
    /// The points that the mover can expect, from 0 to 1.
    pub fn points(self) -> f64 {
        (f64::from(self.win) + f64::from(self.draw) / 2.0) / 1000.0
    }
}
