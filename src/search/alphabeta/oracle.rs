//! How far to trust a tablebase in a game with repetitions, and the answer when it has the root.

use std::cmp::Reverse;

use super::value::{DRAW, to_score, win_at};
use crate::onitama::{Move, Outcome, Position, Tablebase};
use crate::search::{Analysis, Line, Request, Verdict};

/// The plies shown of a drawn line.
const DRAWN_LINE: usize = 6;

/// A tablebase as it applies to one game. It knows nothing of repetitions, and a win is no win if
/// its way leads through a position that would draw. Every move of a win shortens it, so one
/// that is no longer than those of all such positions is safe.
pub struct Oracle<'a> {
    table: &'a Tablebase,
    root_men: u32,
    /// The longest safe win for the first and for the second player.
    safe_plies: [u8; 2],
}

impl<'a> Oracle<'a> {
    pub fn new(table: &'a Tablebase, request: &Request<Position>) -> Self {
        let mut safe_plies = [u8::MAX; 2];
        for position in &request.drawing {
            if let Some(Outcome::EndsIn(plies)) = table.probe(position) {
                let safe = &mut safe_plies[winner(position, plies)];
                *safe = plies.min(*safe);
            }
        }
        Self { table, root_men: request.position.man_count(), safe_plies }
    }

    /// The value of a position at `ply` that does not itself draw by repetition.
    #[inline(always)]
    pub fn value(&self, position: &Position, ply: usize) -> Option<i32> {
        let Outcome::EndsIn(plies) = self.table.probe(position)? else { return Some(DRAW) };
        let safe = position.man_count() < self.root_men || plies <= self.safe_plies[winner(position, plies)];
        safe.then_some(if plies % 2 == 1 { 1 } else { -1 } * win_at(ply + usize::from(plies)))
    }

    /// The whole answer, if the table has the value of every root move.
    pub fn analysis(&self, request: &Request<Position>) -> Option<Analysis<Move>> {
        let mut ranked = Vec::new();
        for &action in &request.moves {
            let child = request.position.after(action);
            ranked.push((self.value_of_move(request, &child)?, self.share_of_blunders(request, &child), action));
        }
        ranked.sort_by_key(|&(value, blunders, _)| Reverse((value, blunders)));
        let line = |&(value, _, action): &(i32, usize, Move)| Line {
            score: to_score(value),
            moves: self.line(request, action),
        };
        let lines: Vec<_> = ranked.iter().take(request.lines_wanted()).map(line).collect();
        let depth = lines[0].moves.len() as u32;
        Some(Analysis { depth, seldepth: depth, verdict: lines[0].score.verdict().or(Some(Verdict::Draw)), lines })
    }

    /// The value of the move that leads to `child`, for the side that makes it.
    fn value_of_move(&self, request: &Request<Position>, child: &Position) -> Option<i32> {
        match child {
            _ if child.is_over() => Some(win_at(1)),
            _ if request.draws(child) => Some(DRAW),
            _ => self.value(child, 1).map(|value| -value),
        }
    }

    /// Among equal moves the most testing one leaves the most ways to go wrong, and does not repeat.
    fn share_of_blunders(&self, request: &Request<Position>, child: &Position) -> usize {
        let replies = child.moves();
        let loses = |reply: &&Move| {
            let next = child.after(**reply);
            !next.wins_at_once() && self.value_of_move(request, &next).is_some_and(|value| value < DRAW)
        };
        if request.draws(child) { 0 } else { 1 + 1000 * replies.iter().filter(loses).count() / replies.len().max(1) }
    }

    fn line(&self, request: &Request<Position>, first: Move) -> Vec<Move> {
        let (mut position, mut line) = (request.position.after(first), vec![first]);
        let value = |position: &Position, action: Move| self.value_of_move(request, &position.after(action));
        while let Some(best) = position.moves().iter().copied().max_by_key(|&action| value(&position, action))
            && !request.draws(&position)
            && line.len() < if value(&position, best).is_some_and(|value| value != DRAW) { 256 } else { DRAWN_LINE }
        {
            position = position.after(best);
            line.push(best);
        }
        line
    }
}

#[inline(always)]
fn winner(position: &Position, plies: u8) -> usize {
    position.turn.index() ^ usize::from(plies.is_multiple_of(2))
}
