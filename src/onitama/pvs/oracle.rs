//! How far to trust a tablebase in a game with repetitions, and the answer when it has the root.

use super::repetitions::Repetitions;
use super::value::{DRAW, plies_of, win_at};
use crate::onitama::moves::Move;
use crate::onitama::position::Position;
use crate::onitama::tablebase::{Distance, Tablebase};
use crate::search::{Control, Findings, Proof, Request, Score};

/// The plies shown of a drawn line.
const DRAWN_LINE: usize = 6;
/// Longer than any win that is known.
const LONGEST_LINE: usize = 1000;

/// A tablebase as it applies to one game. It knows nothing of repetitions, and a win is no win if
/// its way leads through a position that would draw. Every move of a win shortens it, so one
/// that is no longer than those of all such positions is safe.
pub struct Oracle<'a> {
    pub table: Tablebase<'a>,
    repetitions: &'a Repetitions,
    control: &'a Control<'a, Move>,
    root_men: u32,
    /// The longest safe win for the first and for the second player.
    safe_plies: [u16; 2],
}

impl<'a> Oracle<'a> {
    pub fn new(
        table: Tablebase<'a>,
        request: &Request<Position>,
        repetitions: &'a Repetitions,
        control: &'a Control<'a, Move>,
    ) -> Self {
        let (mut safe_plies, root_men) = ([u16::MAX; 2], request.position.man_count());
        for position in request.drawing.iter().filter(|position| position.man_count() == root_men) {
            if let Some(Distance::EndsIn(plies)) = table.probe(position) {
                let safe = &mut safe_plies[winner(position, plies)];
                *safe = plies.min(*safe);
            }
        }
        Self { table, repetitions, control, root_men, safe_plies }
    }

    /// The value of a position at `ply` that does not itself draw by repetition. Not even a
    /// proof is worth waiting for a disk until the flag falls.
    #[inline(always)]
    pub fn value(&self, position: &Position, ply: usize) -> Option<i32> {
        if self.table.is_on_disk() && self.control.is_out_of_clock() {
            return None;
        }
        let Distance::EndsIn(plies) = self.table.probe(position)? else { return Some(DRAW) };
        let safe = position.man_count() < self.root_men || plies <= self.safe_plies[winner(position, plies)];
        safe.then_some(if plies % 2 == 1 { 1 } else { -1 } * win_at(ply + usize::from(plies)))
    }

    /// The whole answer, if the table has the value of every root move.
    pub fn findings(&self, request: &Request<Position>) -> Option<Findings<Move>> {
        // Only the scores are worth waiting for a disk for long.
        let has_time = || !(self.table.is_on_disk() && (self.control.must_stop() || self.control.has_spent(0.5)));
        let child = |index: usize| request.position.after(request.moves[index]);
        let score = |index| {
            let value = self.value_of_move(&child(index))?;
            Some(Score::Proved(if value == DRAW { Proof::Draw } else { Proof::ending_in(plies_of(value)) }))
        };
        let scores: Vec<Score> = (0..request.moves.len()).map(score).collect::<Option<_>>()?;
        let preference =
            |index: usize| (scores[index].rank(), has_time().then(|| self.share_of_blunders(&child(index))));
        let line = |index| self.line(child(index), request.moves[index], has_time);
        let findings = Findings::new(request, &scores, preference, line);
        let depth = findings.best().moves.len() as u32;
        Some(findings.at_depth(depth, depth))
    }

    /// The value of the move that leads to `child`, for the side that makes it.
    fn value_of_move(&self, child: &Position) -> Option<i32> {
        match child {
            _ if child.is_over() => Some(win_at(1)),
            _ if self.repetitions.draws(child) => Some(DRAW),
            _ => self.value(child, 1).map(|value| -value),
        }
    }

    /// Among equal moves the most testing one leaves the most ways to go wrong, and does not repeat.
    fn share_of_blunders(&self, child: &Position) -> usize {
        let replies = child.moves();
        let loses = |reply: &&Move| {
            let next = child.after(**reply);
            !next.wins_at_once() && self.value_of_move(&next).is_some_and(|value| value < DRAW)
        };
        if self.repetitions.draws(child) {
            0
        } else {
            1 + 1000 * replies.iter().filter(loses).count() / replies.len().max(1)
        }
    }

    fn line(&self, mut position: Position, first: Move, has_time: impl Fn() -> bool) -> Vec<Move> {
        let mut line = vec![first];
        let value = |position: &Position, action: Move| self.value_of_move(&position.after(action));
        while has_time()
            && let Some(best) = position.moves().iter().copied().max_by_key(|&action| value(&position, action))
            && !self.repetitions.draws(&position)
            && let Some(value) = value(&position, best)
            && line.len() < if value == DRAW { DRAWN_LINE } else { LONGEST_LINE }
        {
            position = position.after(best);
            line.push(best);
        }
        line
    }
}

#[inline(always)]
fn winner(position: &Position, plies: u16) -> usize {
    position.turn.index() ^ usize::from(plies.is_multiple_of(2))
}
