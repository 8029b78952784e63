//! What a search has found.

use std::cmp::Reverse;
use std::time::Duration;

use super::request::Request;
use super::score::{Proof, Score};
use super::skill::Skill;
use crate::game::{Move, Rules};

/// A move with its score, and the moves that are expected to follow it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Line<M = Move> {
    /// For the side to move.
    pub score: Score,
    /// Never empty.
    pub moves: Vec<M>,
}

/// What a search has found. It never says more about the position than its moves' scores prove.
///
/// ```
/// use kyudo::{Engine, Game, Limits, Proof, Variant};
///
/// let game = Game::from_fen(Variant::Onitama, "1pmpp/5/1Pp2/PM1P1/3P1 w dragon,horse mantis,tiger ox")?;
/// let analysis = Engine::new()?.search(&game, Limits::solve())?;
/// assert_eq!(analysis.best_move().to_string(), "dragon:a2c3");
/// assert_eq!(analysis.verdict(), Some(Proof::Win(9)));
/// assert_eq!(analysis.lines()[0].moves.len(), 9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Analysis<M = Move> {
    depth: u32,
    pub(crate) seldepth: u32,
    nodes: u64,
    time: Duration,
    lines: Vec<Line<M>>,
    verdict: Option<Proof>,
}

impl<M: Copy> Analysis<M> {
    /// The move to play.
    pub fn best_move(&self) -> M {
        self.best().moves[0]
    }

    /// The score of the best move, for the side that makes it.
    pub fn score(&self) -> Score {
        self.best().score
    }

    /// The best lines, best first: as many as [`Engine::set_multipv`](crate::Engine::set_multipv) asks for.
    pub fn lines(&self) -> &[Line<M>] {
        &self.lines
    }

    /// The result of the position, if it is proved.
    pub fn verdict(&self) -> Option<Proof> {
        self.verdict
    }

    /// The depth reached, as [`Limits::depth`](crate::Limits::depth) counts it.
    pub fn depth(&self) -> u32 {
        self.depth
    }

    /// The positions looked at.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// The time since the search began.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The only way to an analysis, which is why it takes the scores of all moves.
    ///
    /// Wins come first and losses last. Between equals the greater `preference` decides, and then
    /// the order of `scores`. Both it and `line` take an index into `scores`.
    pub(crate) fn new<G: Rules<Move = M>, P: Ord>(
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
        Self { depth: 1, seldepth: 1, nodes: 0, time: Duration::ZERO, lines, verdict }
    }

    #[must_use]
    pub(crate) fn at_depth(self, depth: u32, seldepth: u32) -> Self {
        Self { depth, seldepth, ..self }
    }

    /// The first `lines`, as they stand after so many `nodes` and so much `time`.
    pub(crate) fn snapshot(&self, lines: usize, nodes: u64, time: Duration) -> Self {
        Self { nodes, time, lines: self.lines.iter().take(lines).cloned().collect(), ..*self }
    }

    pub(crate) fn best(&self) -> &Line<M> {
        &self.lines[0]
    }

    pub(crate) fn map_moves<N>(self, convert: impl Fn(M) -> N) -> Analysis<N> {
        let line = |Line { score, moves }: Line<M>| Line { score, moves: moves.into_iter().map(&convert).collect() };
        let Self { depth, seldepth, nodes, time, lines, verdict } = self;
        Analysis { depth, seldepth, nodes, time, lines: lines.into_iter().map(line).collect(), verdict }
    }

    /// Lets a low skill level misjudge which line is best. A proof leaves nothing to misjudge.
    pub(crate) fn misjudge(&mut self, skill: Skill, position_key: u64) {
        if self.score().mate().is_none() {
            let chosen = skill.choose(self.lines.iter().map(|line| line.score), position_key);
            self.lines[..=chosen].rotate_right(1);
        }
    }
}

/// What is proved about the best of some moves: one win is enough, and anything else takes them all.
fn best_of(scores: &[Score]) -> Option<Proof> {
    let best = scores.iter().max_by_key(|score| score.rank())?.proof()?;
    Some(best).filter(|best| matches!(best, Proof::Win(_)) || scores.iter().all(|score| score.proof().is_some()))
}

/// What a search says while it runs.
pub enum Progress<M> {
    Analysis(Analysis<M>),
    /// In words for people.
    Note(String),
}
