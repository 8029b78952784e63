//! What a move is worth to the side that makes it: a guess, or a proof.

/// A result that holds against every defence. The plies count the move itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// Within this many plies, an odd number.
    Win(u32),
    /// Within this many plies, an even number.
    Loss(u32),
    Draw,
}

impl Proof {
    /// In both games the side that makes the last move wins.
    pub fn ending_in(plies: u32) -> Self {
        if plies % 2 == 1 { Self::Win(plies) } else { Self::Loss(plies) }
    }

    pub fn plies(self) -> Option<u32> {
        match self {
            Self::Win(plies) | Self::Loss(plies) => Some(plies),
            Self::Draw => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// In centipawns, of which 200 multiply the odds of winning by e.
    Estimate(i32),
    Proved(Proof),
}

impl Score {
    pub fn proof(self) -> Option<Proof> {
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

    /// 1 for a proved win, -1 for a proved loss, and 0 for all between.
    pub fn standing(self) -> i32 {
        self.mate().map_or(0, i32::signum)
    }

    /// A number by which scores compare, with wins and losses beyond every estimate.
    pub fn rank(self) -> i32 {
        const PROVED: i32 = 30_000;
        match self {
            Self::Estimate(centipawns) => centipawns,
            Self::Proved(Proof::Win(plies)) => PROVED - plies as i32,
            Self::Proved(Proof::Loss(plies)) => plies as i32 - PROVED,
            Self::Proved(Proof::Draw) => 0,
        }
    }
}
