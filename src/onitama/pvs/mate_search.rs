//! A full-width search for forced wins, with no pruning and no evaluation.
//!
//! It makes the distance of a short mate exact, finds a win again that an earlier search proved, and completes the
//! principal variation of a proof.

use super::search::{MIN_STORED_WIN_PLIES, Win, Worker};
use super::tt::{TtEntry, win_at};
use crate::onitama::moves::Move;
use crate::onitama::position::Position;
use crate::search::Aborted;
use crate::util::random::combine;
use crate::util::simd::{Cpu, compiled_for};

/// The first of `moves` that wins within an odd number of `plies`, or outlasts an even number.
pub fn find_success<C: Cpu>(
    worker: &mut Worker<C>,
    position: &Position,
    moves: &[Move],
    plies: u32,
) -> Result<Option<Move>, Aborted> {
    compiled_for!(worker.cpu, {
        for &action in moves {
            let child = position.after(action);
            worker.count_node();
            let success = if worker.aborted {
                return Err(Aborted);
            } else if child.is_over() {
                true
            } else if worker.shared.repetitions.draws(&child) {
                plies.is_multiple_of(2)
            } else {
                plies > 1 && !succeeds(worker, &child, plies - 1)?
            };
            if success {
                if plies % 2 == 1 && plies >= MIN_STORED_WIN_PLIES {
                    worker.shared.remember_win(position, Win { action, plies });
                }
                return Ok(Some(action));
            }
        }
        Ok(None)
    })
}

/// Whether the mover wins within an odd number of `plies`, or outlasts an even number.
#[inline(always)]
fn succeeds<C: Cpu>(worker: &mut Worker<C>, position: &Position, plies: u32) -> Result<bool, Aborted> {
    let shared = worker.shared;
    if position.wins_at_once() || plies == 1 {
        return Ok(position.wins_at_once());
    }
    if let Some(value) = shared.probers().find_map(|prober| prober.value(position, 0)) {
        let ends_in_time = win_at(plies as usize);
        return Ok(if plies % 2 == 1 { value >= ends_in_time } else { value > -ends_in_time });
    }
    let key = shared.repetitions.key(position, position.hash());
    let own_key = combine(key, plies.into());
    if plies > 2
        && let Some(entry) = shared.table.get(own_key)
    {
        return Ok(TtEntry::unpack(entry).is_lower_bound);
    }
    let mut moves =
        if shared.repetitions.has_refuge { position.moves() } else { position.surviving_moves(position.threats()) };
    if plies % 2 == 1 && plies >= MIN_STORED_WIN_PLIES && find_easy_win(worker, position, &moves, plies)?.is_some() {
        return Ok(true);
    }
    if plies > 3 {
        let tt_move = shared.table.get(key).map(|entry| TtEntry::unpack(entry).best);
        moves.sort_unstable_by_key(|&action| (Some(action) != tt_move, !position.is_capture(action)));
    }
    let success = find_success(worker, position, &moves, plies)?;
    if plies > 2 {
        let (best, depth, is_lower_bound) = (success.unwrap_or_default(), plies as i32, success.is_some());
        let entry =
            TtEntry { best, value: 0, depth, is_lower_bound, is_upper_bound: false, generation: shared.generation };
        shared.store(shared.table, own_key, entry);
    }
    Ok(success.is_some())
}

/// A win by one of `moves` that is stored in the table, or that is too short to be stored.
fn find_easy_win<C: Cpu>(
    worker: &mut Worker<C>,
    position: &Position,
    moves: &[Move],
    within: u32,
) -> Result<Option<Win>, Aborted> {
    let fits = |win: &Win| win.plies <= within && moves.contains(&win.action);
    if let Some(win) = worker.shared.recall_win(position).filter(fits) {
        return Ok(Some(win));
    }
    if let Some(win) = worker.shared.likely_win(position).filter(fits)
        && find_success(worker, position, &[win.action], win.plies)?.is_some()
    {
        return Ok(Some(win));
    }
    if within > MIN_STORED_WIN_PLIES {
        find_quickest(worker, position, moves, MIN_STORED_WIN_PLIES - 2)
    } else {
        Ok(None)
    }
}

/// A win by one of `moves` in at most `within` plies, if there is one.
pub fn find_win<C: Cpu>(
    worker: &mut Worker<C>,
    position: &Position,
    moves: &[Move],
    within: u32,
) -> Result<Option<Win>, Aborted> {
    let short = within.min(MIN_STORED_WIN_PLIES - 2);
    let known = worker.shared.recall_win(position).filter(|win| win.plies <= short && moves.contains(&win.action));
    if let Some(win) = if known.is_some() { known } else { find_quickest(worker, position, moves, short)? } {
        return Ok(Some(win));
    }
    match find_easy_win(worker, position, moves, within)? {
        None => find_quickest(worker, position, moves, within),
        easy => Ok(easy),
    }
}

fn find_quickest<C: Cpu>(
    worker: &mut Worker<C>,
    position: &Position,
    moves: &[Move],
    within: u32,
) -> Result<Option<Win>, Aborted> {
    for plies in (1..=within).step_by(2) {
        if let Some(action) = find_success(worker, position, moves, plies)? {
            return Ok(Some(Win { action, plies }));
        }
    }
    Ok(None)
}

/// Adds to `line` the moves from `position`, which is proved to end within `plies`. If that
/// number is `exact`, so is the line's length.
pub fn complete_pv<C: Cpu>(
    worker: &mut Worker<C>,
    line: &mut Vec<Move>,
    mut position: Position,
    mut plies: u32,
    exact: bool,
) -> Result<(), Aborted> {
    while plies > 0 {
        let moves = position.moves();
        let next = if plies % 2 == 1 {
            find_win(worker, &position, &moves, plies)?.map(|win| (win.action, win.plies - 1))
        } else if exact && plies > 2 {
            find_success(worker, &position, &moves, plies - 2)?.map(|action| (action, plies - 1))
        } else {
            longest_defence(worker, &position, plies)?
        };
        let Some((action, plies_left)) = next else { break };
        line.push(action);
        (position, plies) = (position.after(action), plies_left);
    }
    Ok(())
}

/// The move with the longest known refutation, and the plies of that refutation.
fn longest_defence<C: Cpu>(
    worker: &mut Worker<C>,
    position: &Position,
    plies: u32,
) -> Result<Option<(Move, u32)>, Aborted> {
    let mut longest: Option<(Move, u32)> = None;
    for &action in position.moves().iter() {
        let child = position.after(action);
        if let Some(win) = find_win(worker, &child, &child.moves(), plies - 1)?
            && longest.is_none_or(|(_, plies)| win.plies > plies)
        {
            longest = Some((action, win.plies));
        }
    }
    Ok(longest)
}
