//! What a search has found.

use std::time::Duration;

use crate::onitama::BuildProgress;

/// A score for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// 200 of them multiply the odds of winning by e.
    Centipawns(i32),
    /// The game is proved to end within this many plies: won when odd, lost when even.
    EndsIn(u32),
}

impl Score {
    /// The score as a number of the mover's moves, negative when it loses.
    pub fn mate(self) -> Option<i32> {
        match self {
            Self::Centipawns(_) => None,
            Self::EndsIn(plies) if plies % 2 == 1 => Some(plies.div_ceil(2) as i32),
            Self::EndsIn(plies) => Some(-(plies as i32) / 2),
        }
    }

    /// A number by which scores compare, with proved results beyond every estimate.
    pub fn rank(self) -> i32 {
        const PROVED: i32 = 30_000;
        match self {
            Self::Centipawns(centipawns) => centipawns,
            Self::EndsIn(plies) if plies % 2 == 1 => PROVED - plies as i32,
            Self::EndsIn(plies) => plies as i32 - PROVED,
        }
    }

    pub fn verdict(self) -> Option<Verdict> {
        self.mate().map(|moves| if moves > 0 { Verdict::Win } else { Verdict::Loss })
    }
}

/// A proved result for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Win,
    Loss,
    Draw,
}

impl Verdict {
    pub fn fits(self, score: Score) -> bool {
        score.verdict().unwrap_or(Self::Draw) == self
    }
}

#[derive(Clone, Debug)]
pub struct Line<M> {
    pub score: Score,
    pub moves: Vec<M>,
}

#[derive(Clone, Debug)]
pub struct Analysis<M> {
    pub depth: u32,
    pub seldepth: u32,
    /// Best first.
    pub lines: Vec<Line<M>>,
    pub verdict: Option<Verdict>,
}

/// One line of analysis at one moment.
#[derive(Clone, Debug)]
pub struct Info<M> {
    pub depth: u32,
    pub seldepth: u32,
    /// The line's place, counted from 1.
    pub multipv: usize,
    pub nodes: u64,
    pub time: Duration,
    pub line: Line<M>,
}

#[derive(Clone, Debug)]
pub enum Progress<M> {
    Info(Info<M>),
    Tablebase(BuildProgress),
}

impl<M> Progress<M> {
    pub fn map_moves<N>(self, convert: impl Fn(M) -> N) -> Progress<N> {
        match self {
            Self::Info(Info { depth, seldepth, multipv, nodes, time, line }) => {
                let line = Line { score: line.score, moves: line.moves.into_iter().map(convert).collect() };
                Progress::Info(Info { depth, seldepth, multipv, nodes, time, line })
            }
            Self::Tablebase(progress) => Progress::Tablebase(progress),
        }
    }
}
