//! When to build tablebases, and how far to trust them in a game with repetitions.

use std::cmp::Reverse;
use std::time::Duration;

use super::value::{DRAW, to_score, win_at};
use crate::memory::{MEBIBYTE, OutOfMemory};
use crate::onitama::{BuildProgress, Move, Outcome, Position, Tablebase};
use crate::search::control::Control;
use crate::search::{Analysis, Line, Progress, Request, Verdict};

/// The largest table that counts as part of `Hash`, and what it takes.
pub const DEFAULT_TABLEBASE_MEN: usize = 4;
const SMALL_BYTES: usize = 30 * MEBIBYTE;
const LEAST_HASH_BYTES: usize = 16 * MEBIBYTE;
/// With more men on the board than this, a short search seldom reaches the small table.
const NEAR_SMALL: u32 = 6;
/// The least that a search must be allowed for the small table to pay.
const LEAST_TIME: Duration = Duration::from_millis(20);
const LEAST_DEPTH: u32 = 10;
const LEAST_NODES: u64 = 500_000;
/// A search this long builds every table, however many men are left.
const AMPLE_TIME: Duration = Duration::from_secs(1);
/// The plies shown of a drawn line.
const DRAWN_LINE: usize = 6;

pub struct Tablebases {
    men: usize,
    small: Option<Tablebase>,
    large: Option<Tablebase>,
}

impl Tablebases {
    /// Fewer than two men means none.
    pub fn new(men: usize) -> Result<Self, OutOfMemory> {
        let large = (men > DEFAULT_TABLEBASE_MEN).then(|| Tablebase::new(men)).transpose()?;
        Ok(Self { men, small: None, large })
    }

    pub fn bytes_beyond_hash(&self) -> usize {
        self.large.as_ref().map_or(0, Tablebase::bytes)
    }

    pub fn bytes_within(&self, hash_bytes: usize) -> usize {
        if self.men >= 2 && hash_bytes >= LEAST_HASH_BYTES { SMALL_BYTES.min(hash_bytes / 2) } else { 0 }
    }

    pub fn release_hash(&mut self) {
        self.small = None;
    }

    /// Builds for at most half of the move's time, and returns the best table that is complete.
    /// Under a depth or node limit, the choice must not depend on what earlier searches built.
    pub fn prepare(
        &mut self,
        hash_bytes: usize,
        request: &Request<Position>,
        control: &Control<Move>,
        publish_first_line: impl FnOnce(),
    ) -> Option<&Tablebase> {
        let (limits, cards) = (control.limits, request.position.cards());
        let near = request.position.man_count() <= NEAR_SMALL;
        let deep = limits.depth.is_none_or(|depth| depth >= LEAST_DEPTH)
            && limits.nodes.is_none_or(|nodes| nodes >= LEAST_NODES);
        if !request.skill.is_full() || limits.repeatable() && !(near && deep) {
            return None;
        }
        let time = control.expected_time();
        if time >= AMPLE_TIME {
            // The heartbeat needs a line to repeat during a long build.
            publish_first_line();
        }
        let stopped = || control.must_stop() || control.charged() > time / 2;
        if self.bytes_within(hash_bytes) > 0 && time >= if near { LEAST_TIME } else { AMPLE_TIME } {
            self.small = self.small.take().or_else(|| Tablebase::new(self.men.min(DEFAULT_TABLEBASE_MEN)).ok());
            self.small.iter_mut().for_each(|table| table.build(cards, 1, &stopped, &|_| ()));
        }
        let small = self.small.as_ref().filter(|table| table.is_complete_for(cards));
        let Some(large) = self.large.as_mut().filter(|_| !limits.repeatable()) else { return small };
        if time >= AMPLE_TIME && small.is_none_or(|table| table.probe(&request.position).is_none()) {
            let report = |progress: BuildProgress| control.report(Progress::Tablebase(progress));
            large.build(cards, request.threads, &stopped, &report);
        }
        Some(&*large).filter(|table| table.is_complete_for(cards)).or(small)
    }
}

impl Default for Tablebases {
    fn default() -> Self {
        Self { men: DEFAULT_TABLEBASE_MEN, small: None, large: None }
    }
}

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
