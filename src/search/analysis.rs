//! What a search has found.

use std::cmp::Reverse;
use std::time::Duration;

use super::request::Request;
use super::score::{Proof, Score};
use super::skill::Skill;
use crate::game::Rules;
use crate::onitama::BuildProgress;

#[derive(Clone, Debug)]
pub struct Line<M> {
    pub score: Score,
    pub moves: Vec<M>,
}

/// The best moves of a position. It can only be made from the scores of all moves, so it never
/// says more about the position than they prove.
#[derive(Clone, Debug)]
pub struct Analysis<M> {
    pub depth: u32,
    pub seldepth: u32,
    lines: Vec<Line<M>>,
    verdict: Option<Proof>,
}

impl<M> Analysis<M> {
    /// Wins come first and losses last. Between equals the greater `preference` decides, and then
    /// the order of `scores`. Both it and `line` take an index into `scores`.
    pub fn new<G: Rules<Move = M>, P: Ord>(
        request: &Request<G>,
        scores: &[Score],
        preference: impl Fn(usize) -> P,
        mut line: impl FnMut(usize) -> Vec<M>,
    ) -> Self {
        assert_eq!(scores.len(), request.moves.len(), "every move needs a score");
        let merit = |(index, score): (usize, &Score)| (Reverse((score.standing(), preference(index))), index);
        let mut order: Vec<_> = scores.iter().enumerate().map(merit).collect();
        let (best, ..) = order.select_nth_unstable(request.lines_wanted() - 1);
        best.sort_unstable();
        let chosen = order[..request.lines_wanted()].iter();
        let mut lines: Vec<_> = chosen.map(|&(_, index)| Line { score: scores[index], moves: line(index) }).collect();

        // The move to play stays first, and no other line may claim to be better.
        lines[1..].sort_by_key(|line| Reverse(line.score.rank()));
        if let best @ Score::Estimate(_) = lines[0].score {
            lines.iter_mut().filter(|line| line.score.rank() > best.rank()).for_each(|line| line.score = best);
        }
        let proof = best_of(scores);
        if let Some(loss @ Proof::Loss(_)) = proof {
            // Hosts take the first score for the position's, which lasts as long as its best defence.
            lines[0].score = Score::Proved(loss);
        }
        // The moves that were left out might have done better than a loss or a draw.
        let verdict = proof.filter(|proof| matches!(proof, Proof::Win(_)) || !request.is_restricted());
        Self { depth: 1, seldepth: 1, lines, verdict }
    }

    #[must_use]
    pub fn at_depth(self, depth: u32, seldepth: u32) -> Self {
        Self { depth, seldepth, ..self }
    }

    /// Best first.
    pub fn lines(&self) -> &[Line<M>] {
        &self.lines
    }

    /// The line of the move to play.
    pub fn best(&self) -> &Line<M> {
        &self.lines[0]
    }

    /// The result of the position, if it is proved.
    pub fn verdict(&self) -> Option<Proof> {
        self.verdict
    }

    /// Lets a low skill level misjudge which line is best. A proof leaves nothing to misjudge.
    pub fn misjudge(&mut self, skill: Skill, position_key: u64) {
        if self.best().score.mate().is_none() {
            skill.choose(&mut self.lines, position_key);
        }
    }

    /// Some hosts take a zero score with a one-move line for the end of a drawn game.
    pub fn avoid_looking_drawn(&mut self) {
        if self.best().score == Score::Estimate(0) && self.best().moves.len() == 1 {
            self.lines[0].score = Score::Estimate(1);
        }
    }
}

/// What is proved about the best of some moves: one win is enough, and anything else takes them all.
fn best_of(scores: &[Score]) -> Option<Proof> {
    let best = scores.iter().max_by_key(|score| score.rank())?.proof()?;
    Some(best).filter(|best| matches!(best, Proof::Win(_)) || scores.iter().all(|score| score.proof().is_some()))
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
