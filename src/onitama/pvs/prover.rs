//! A search that skips nothing and guesses nothing. It makes the distance of a short win exact,
//! finds a proved win again, and spells out its line.

use super::entry::TableEntry;
use super::value::win_at;
use super::wins::{LEAST_KEPT_PLIES, Win};
use super::worker::Worker;
use crate::onitama::moves::Move;
use crate::onitama::position::Position;
use crate::search::Aborted;
use crate::util::random::combine;
use crate::util::simd::{Cpu, compiled_for};

impl<C: Cpu> Worker<'_, C> {
    /// The first of `moves` that wins within `plies` when that is odd, or that outlasts `plies`
    /// when it is even.
    pub fn find_success(&mut self, position: &Position, moves: &[Move], plies: u32) -> Result<Option<Move>, Aborted> {
        compiled_for!(self.cpu, {
            for &action in moves {
                let child = position.after(action);
                self.count_node();
                let success = if self.aborted {
                    return Err(Aborted);
                } else if child.is_over() {
                    true
                } else if self.shared.repetitions.draws(&child) {
                    plies.is_multiple_of(2)
                } else {
                    plies > 1 && !self.succeeds(&child, plies - 1)?
                };
                if success {
                    if plies % 2 == 1 && plies >= LEAST_KEPT_PLIES {
                        self.shared.remember_win(position, Win { action, plies });
                    }
                    return Ok(Some(action));
                }
            }
            Ok(None)
        })
    }

    /// Whether the mover wins within an odd number of `plies`, or outlasts an even number.
    #[inline(always)]
    fn succeeds(&mut self, position: &Position, plies: u32) -> Result<bool, Aborted> {
        let shared = self.shared;
        if position.wins_at_once() || plies == 1 {
            return Ok(position.wins_at_once());
        }
        if let Some(value) = shared.oracles().find_map(|oracle| oracle.value(position, 0)) {
            let ends_in_time = win_at(plies as usize);
            return Ok(if plies % 2 == 1 { value >= ends_in_time } else { value > -ends_in_time });
        }
        let key = shared.repetitions.key(position, position.hash());
        let own_key = combine(key, plies.into());
        if plies > 2
            && let Some(entry) = shared.table.get(own_key)
        {
            return Ok(TableEntry::unpack(entry).is_lower_bound);
        }
        let mut moves =
            if shared.repetitions.has_refuge { position.moves() } else { position.surviving_moves(position.threats()) };
        if plies % 2 == 1 && plies >= LEAST_KEPT_PLIES && self.find_easy_win(position, &moves, plies)?.is_some() {
            return Ok(true);
        }
        if plies > 3 {
            let table_move = shared.table.get(key).map(|entry| TableEntry::unpack(entry).best);
            moves.sort_unstable_by_key(|&action| (Some(action) != table_move, !position.is_capture(action)));
        }
        let success = self.find_success(position, &moves, plies)?;
        if plies > 2 {
            let (best, depth, is_lower_bound) = (success.unwrap_or_default(), plies as i32, success.is_some());
            let entry = TableEntry {
                best,
                value: 0,
                depth,
                is_lower_bound,
                is_upper_bound: false,
                generation: shared.generation,
            };
            shared.store(shared.table, own_key, entry);
        }
        Ok(success.is_some())
    }

    /// A win by one of `moves` that is too short to be kept, or that an earlier proof points to.
    pub fn find_easy_win(&mut self, position: &Position, moves: &[Move], within: u32) -> Result<Option<Win>, Aborted> {
        let fits = |win: &Win| win.plies <= within && moves.contains(&win.action);
        if let Some(win) = self.shared.recall_win(position).filter(fits) {
            return Ok(Some(win));
        }
        if let Some(win) = self.shared.likely_win(position).filter(fits)
            && self.find_success(position, &[win.action], win.plies)?.is_some()
        {
            return Ok(Some(win));
        }
        if within > LEAST_KEPT_PLIES { self.find_quickest(position, moves, LEAST_KEPT_PLIES - 2) } else { Ok(None) }
    }

    /// A win by one of `moves` within so many plies, if there is one.
    pub fn find_win(&mut self, position: &Position, moves: &[Move], within: u32) -> Result<Option<Win>, Aborted> {
        let short = within.min(LEAST_KEPT_PLIES - 2);
        let known = self.shared.recall_win(position).filter(|win| win.plies <= short && moves.contains(&win.action));
        if let Some(win) = if known.is_some() { known } else { self.find_quickest(position, moves, short)? } {
            return Ok(Some(win));
        }
        match self.find_easy_win(position, moves, within)? {
            None => self.find_quickest(position, moves, within),
            easy => Ok(easy),
        }
    }

    fn find_quickest(&mut self, position: &Position, moves: &[Move], within: u32) -> Result<Option<Win>, Aborted> {
        for plies in (1..=within).step_by(2) {
            if let Some(action) = self.find_success(position, moves, plies)? {
                return Ok(Some(Win { action, plies }));
            }
        }
        Ok(None)
    }

    /// Adds to `line` the moves from `position`, which is proved to end within `plies`. If that
    /// number is `exact`, so is the line's length.
    pub fn spell_out(
        &mut self,
        line: &mut Vec<Move>,
        mut position: Position,
        mut plies: u32,
        exact: bool,
    ) -> Result<(), Aborted> {
        while plies > 0 {
            let moves = position.moves();
            let next = if plies % 2 == 1 {
                self.find_win(&position, &moves, plies)?.map(|win| (win.action, win.plies - 1))
            } else if exact && plies > 2 {
                self.find_success(&position, &moves, plies - 2)?.map(|action| (action, plies - 1))
            } else {
                self.longest_defence(&position, plies)?
            };
            let Some((action, plies_left)) = next else { break };
            line.push(action);
            (position, plies) = (position.after(action), plies_left);
        }
        Ok(())
    }

    /// The move whose refutation is the longest known, and the plies of that.
    fn longest_defence(&mut self, position: &Position, plies: u32) -> Result<Option<(Move, u32)>, Aborted> {
        let mut longest: Option<(Move, u32)> = None;
        for &action in position.moves().iter() {
            let child = position.after(action);
            if let Some(win) = self.find_win(&child, &child.moves(), plies - 1)?
                && longest.is_none_or(|(_, plies)| win.plies > plies)
            {
                longest = Some((action, win.plies));
            }
        }
        Ok(longest)
    }
}
