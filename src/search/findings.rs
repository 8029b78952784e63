//! The results of a search: its best lines, and what they prove about the position.

use std::cmp::Reverse;
use std::time::Duration;

use super::request::{Request, Skill};
use super::score::{Proof, Score};
use crate::game::{Move, Rules};

/// The best root moves. A result is claimed for the position only if the scores of all its moves prove it.
#[derive(Clone, Debug)]
pub struct Findings<M> {
    pub depth: u32,
    pub seldepth: u32,
    pub nodes: u64,
    pub time: Duration,
    lines: Vec<Line<M>>,
    verdict: Option<Proof>,
    margin: Option<u32>,
    /// Every root move. A [`snapshot`](Self::snapshot) leaves them out, since there may be thousands.
    pub candidates: Vec<Candidate<M>>,
}

impl<M: Copy> Findings<M> {
    /// Takes the scores of all root moves, so that it can tell what they prove.
    ///
    /// Proved wins come first and proved losses last. Within each group, the greater `preference` comes first, and ties
    /// keep their order. `preference` and `line` both take an index into `scores`.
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

        // The move to play stays first, and no other line may claim a better estimate.
        lines[1..].sort_by_key(Line::sort_key);
        if let best @ Score::Estimate(_) = lines[0].score {
            lines.iter_mut().filter(|line| line.score.rank() > best.rank()).for_each(|line| line.score = best);
        }
        let proof = best_of(scores);
        if let Some(loss @ Proof::Loss(_)) = proof {
            // Hosts read the first score as the position's, so it must be that of the longest defence.
            lines[0].score = Score::Proved(loss);
        }
        // With `searchmoves`, an excluded move might be better than a loss or a draw.
        let verdict = proof.filter(|proof| matches!(proof, Proof::Win(_)) || !request.is_restricted());
        Self {
            depth: 1,
            seldepth: 1,
            nodes: 0,
            time: Duration::ZERO,
            lines,
            verdict,
            margin: None,
            candidates: Vec::new(),
        }
    }

    #[must_use]
    pub fn at_depth(self, depth: u32, seldepth: u32) -> Self {
        Self { depth, seldepth, ..self }
    }

    #[must_use]
    pub fn with_margin(self, margin: Option<u32>) -> Self {
        Self { margin, ..self }
    }

    #[must_use]
    pub fn with_candidates(self, candidates: impl Iterator<Item = Candidate<M>>) -> Self {
        Self { candidates: candidates.collect(), ..self }
    }

    /// A copy with only the first `lines` lines, and with the given node count and time.
    pub fn snapshot(&self, lines: usize, nodes: u64, time: Duration) -> Self {
        let lines = self.lines.iter().take(lines).cloned().collect();
        Self { nodes, time, lines, candidates: Vec::new(), ..*self }
    }

    /// Best first.
    pub fn lines(&self) -> &[Line<M>] {
        &self.lines
    }

    /// The result of the position, if it is proved.
    pub fn verdict(&self) -> Option<Proof> {
        self.verdict
    }

    /// The number of moves that the winner has left after best play, if the game has margins and this one is proved.
    pub fn margin(&self) -> Option<u32> {
        self.margin
    }

    /// The line of the move to play.
    pub fn best(&self) -> &Line<M> {
        &self.lines[0]
    }

    pub fn map_moves<N>(self, convert: impl Fn(M) -> N) -> Findings<N> {
        let line = |Line { score, moves }: Line<M>| Line { score, moves: moves.into_iter().map(&convert).collect() };
        let candidate = |Candidate { action, score, visits }| Candidate { action: convert(action), score, visits };
        let Self { depth, seldepth, nodes, time, lines, verdict, margin, candidates } = self;
        let (lines, candidates) =
            (lines.into_iter().map(line).collect(), candidates.into_iter().map(candidate).collect());
        Findings { depth, seldepth, nodes, time, lines, verdict, margin, candidates }
    }

    /// Lets a low skill level choose a worse line, unless the best line is a proved win or loss.
    pub fn apply_skill(&mut self, skill: Skill, position_key: u64) {
        if self.best().score.mate().is_none() {
            let chosen = skill.choose(self.lines.iter().map(|line| line.score), position_key);
            self.lines[..=chosen].rotate_right(1);
        }
    }
}

/// What is proved about the best of these moves. One win is enough, but a loss or a draw needs every move proved.
fn best_of(scores: &[Score]) -> Option<Proof> {
    let best = scores.iter().max_by_key(|score| score.rank())?.proof()?;
    Some(best).filter(|best| matches!(best, Proof::Win(_)) || scores.iter().all(|score| score.proof().is_some()))
}

/// A move with its score, and the moves that are expected to follow it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line<M = Move> {
    /// The score for the side to move.
    pub score: Score,
    /// The principal variation. It is never empty.
    pub moves: Vec<M>,
}

impl<M> Line<M> {
    /// A key that sorts the best line first. A closure would instantiate the sort again for each caller.
    fn sort_key(&self) -> i32 {
        -self.score.rank()
    }
}

/// One of the moves that a search chose from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate<M = Move> {
    /// The move.
    pub action: M,
    /// Its score for the side to move. In Onitama, a move without a [`Line`] has only a rough upper bound.
    pub score: Score,
    /// Its visits in Amazons, and the nodes that it took in Onitama.
    pub visits: u32,
}

/// A report from a running search.
pub enum Progress<M> {
    Findings(Findings<M>),
    /// A human-readable message.
    Note(String),
}
