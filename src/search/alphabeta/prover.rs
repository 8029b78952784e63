//! A search that skips nothing and guesses nothing. It makes the distance of a short win exact.

use super::entry::Entry;
use super::value::win_at;
use super::worker::Worker;
use crate::onitama::{Move, Position};
use crate::random::combine;
use crate::simd::{Cpu, compiled_for};

impl<C: Cpu> Worker<'_, C> {
    /// The first of `moves` that wins within `plies` when that is odd, or that outlasts `plies`
    /// when it is even.
    pub fn find_success(&mut self, position: &Position, moves: &[Move], plies: u32) -> Option<Move> {
        compiled_for!(self.cpu, {
            for &action in moves {
                let child = position.after(action);
                self.count_node();
                let success = if child.is_over() {
                    true
                } else if self.shared.request.draws(&child) {
                    plies.is_multiple_of(2)
                } else {
                    plies > 1 && !self.succeeds(&child, plies - 1)
                };
                if success || self.aborted {
                    return Some(action);
                }
            }
            None
        })
    }

    /// Whether the mover wins within an odd number of `plies`, or outlasts an even number.
    #[inline(always)]
    fn succeeds(&mut self, position: &Position, plies: u32) -> bool {
        if position.wins_at_once() || plies == 1 {
            return position.wins_at_once();
        }
        if let Some(value) = self.shared.look_up(position, 0) {
            let ends_in_time = win_at(plies as usize);
            return if plies % 2 == 1 { value >= ends_in_time } else { value > -ends_in_time };
        }
        let key = self.shared.table_key(position, position.hash());
        let own_key = combine(key, plies.into());
        if let Some(entry) = self.shared.table.get(own_key).filter(|_| plies > 2) {
            return Entry::unpack(entry).at_least;
        }
        let mut moves = position.surviving_moves(position.threats());
        if plies > 3 {
            let remembered = self.shared.table.get(key).map(|entry| Entry::unpack(entry).best);
            moves.sort_unstable_by_key(|&action| (Some(action) != remembered, !position.is_capture(action)));
        }
        let success = self.find_success(position, &moves, plies);
        if plies > 2 && !self.aborted {
            let (best, generation) = (success.unwrap_or_default(), self.shared.generation);
            let entry =
                Entry { best, value: 0, depth: plies as i32, at_least: success.is_some(), at_most: false, generation };
            self.shared.table.put(own_key, entry.pack(), |old| Entry::unpack(old).worth(generation));
        }
        success.is_some()
    }
}
