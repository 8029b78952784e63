//! Looking a position up. A table lists only losses, so a win is found by trying the moves.
//!
//! The losses of one set of pawns are sorted into a *column*.
//! A column is little-endian words of 16 bits. It has a list for each set of the winner's and each lane
//! of the loser's master, and before them, in two words each, where every list starts and the last ends.
//! An entry holds the lane of the winner's master, the arrangement, and the loser's moves. More moves
//! than fit are spread over several entries.

use std::io;
use std::ops::Range;

use super::build::SHORTEST_LISTED_LOSS;
use super::file::TableFile;
use super::index::{Coverage, LANES, lane_of, number_of, opposite};
use super::ledger::{Ledger, Loss, runs};
use crate::game::Side;
use crate::onitama::position::{Position, THEM, US, rotated};
use crate::util::bits::Bits;
use crate::util::memory;

const MOVE_BITS: u32 = 6;
const MOST_MOVES: u16 = (1 << MOVE_BITS) - 1;

/// The result of a position under the printed rules and best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distance {
    /// In this many plies: the mover wins when it is odd, and loses when it is even.
    EndsIn(u16),
    Endless,
}

/// A complete table for the cards of a game.
#[derive(Clone, Copy)]
pub enum Tablebase<'a> {
    InMemory(Coverage, &'a [Vec<u16>]),
    OnDisk(&'a TableFile),
}

impl Tablebase<'_> {
    #[inline(always)]
    pub fn coverage(&self) -> Coverage {
        match self {
            Self::InMemory(coverage, _) => *coverage,
            Self::OnDisk(file) => file.contents.coverage,
        }
    }

    pub fn is_on_disk(&self) -> bool {
        matches!(self, Self::OnDisk(_))
    }

    /// A quick test that most positions fail.
    #[inline(always)]
    pub fn may_have(&self, position: &Position) -> bool {
        position.man_count() as usize <= self.coverage().men
    }

    pub fn covers(&self, position: &Position) -> bool {
        self.coverage().includes([US, THEM].map(|who| position.pawns(who).count() as usize))
    }

    /// The outcome of a game in progress, if the table has its men and is sound.
    #[inline(always)]
    pub fn probe(&self, position: &Position) -> Option<Distance> {
        if self.may_have(position) { self.distance(position) } else { None }
    }

    fn distance(&self, position: &Position) -> Option<Distance> {
        let is_damaged = matches!(self, Self::OnDisk(file) if file.is_damaged());
        if is_damaged || !self.covers(position) {
            return None;
        } else if position.wins_at_once() {
            return Some(Distance::EndsIn(1));
        } else if let plies @ 1.. = self.plies_to_lose(position)? {
            return Some(Distance::EndsIn(plies));
        }
        let mut quickest = u16::MAX;
        for child in position.surviving_moves(position.threats()).iter().map(|&action| position.after(action)) {
            if !child.wins_at_once()
                && let plies @ 1.. = self.plies_to_lose(&child)?
            {
                quickest = quickest.min(plies);
            }
        }
        Some(quickest.checked_add(1).map_or(Distance::Endless, Distance::EndsIn))
    }

    /// 0 if the position is not lost. The mover must have no win at once.
    fn plies_to_lose(&self, position: &Position) -> Option<u16> {
        if position.loses_on_reply() {
            return Some(2);
        }
        let [(loser, losing_master), (winner, winning_master)] = [US, THEM].map(|who| {
            let (pawns, master) = (position.pawns(who), position.masters[who]);
            let (pawns, master) =
                if position.colour(who) == Side::P1 { (pawns, master) } else { (rotated(pawns), opposite(master)) };
            (number_of(pawns), lane_of(master))
        });
        let loss = Loss::new(losing_master, winning_master, position.arrangement.index());
        match self {
            Self::InMemory(_, columns) => look_up_in_column(|words| columns[loser].get(words), winner, loss),
            Self::OnDisk(file) => look_up_in_column(|words| file.read(loser, words), winner, loss),
        }
    }
}

// Columns

/// What the columns of a table take at most, with printed cards. The more men, the fewer of the
/// positions are lost in over two plies.
pub fn most_column_bytes(coverage: Coverage) -> u64 {
    let percent = match coverage.men {
        ..=4 => 25,
        5..=6 => 22,
        _ => 16,
    };
    2 * coverage.positions() * percent / 100 + coverage.pairs() * LANES as u64 * 4
}

fn key_of(loss: Loss) -> u16 {
    loss.0 << MOVE_BITS
}

/// `rivals` is the number of the winner's sets.
pub fn sort_into_column(ledger: &Ledger, rivals: usize) -> io::Result<Vec<u16>> {
    let words = ledger.all()?;
    let for_each_entry = |take: &mut dyn FnMut(usize, &[u16], u16)| {
        for (ended, run) in runs(&words) {
            let moves = (SHORTEST_LISTED_LOSS / 2 + ended) as u16;
            for left in (1..=moves).rev().step_by(MOST_MOVES.into()) {
                take(run.winner * LANES, run.losses, left.min(MOST_MOVES));
            }
        }
    };
    // A counting sort: each place moves from the end of its list to the start.
    let mut places = vec![0; rivals * LANES + 1];
    for_each_entry(&mut |first, losses, _| losses.iter().for_each(|&loss| places[first + Loss(loss).loser()] += 1));
    let mut length = 2 * places.len();
    for place in &mut places {
        length += *place;
        *place = length;
    }
    let mut column = Vec::new();
    memory::grow(&mut column, length).map_err(io::Error::other)?;
    column.resize(length, 0);
    for_each_entry(&mut |first, losses, moves| {
        for loss in losses.iter().copied().map(Loss) {
            let place = &mut places[first + loss.loser()];
            *place -= 1;
            column[*place] = key_of(loss) | moves;
        }
    });
    places.windows(2).for_each(|list| column[list[0]..list[1]].sort_unstable());
    for (words, &place) in column.as_chunks_mut().0.iter_mut().zip(&places) {
        *words = [place as u16, (place >> 16) as u16];
    }
    column.iter_mut().for_each(|word| *word = word.to_le());
    Ok(column)
}

/// The plies of `loss` against the set `winner`, or 0 if it is not listed. None if `read` fails.
pub fn look_up_in_column<'a>(
    read: impl Fn(Range<usize>) -> Option<&'a [u16]>,
    winner: usize,
    loss: Loss,
) -> Option<u16> {
    let (list, key) = (winner * LANES + loss.loser(), key_of(loss));
    let &[start, end] = read(2 * list..2 * list + 4)?.as_chunks::<2>().0 else { return None };
    let [start, end] =
        [start, end].map(|words| words.map(u16::from_le).map(usize::from)).map(|[low, high]| high << 16 | low);
    let entries = read(start..end)?;
    let from_first = entries[entries.partition_point(|&entry| u16::from_le(entry) < key)..].iter();
    let moves = from_first.map(|&entry| u16::from_le(entry) ^ key).take_while(|&moves| moves <= MOST_MOVES);
    Some(moves.fold(0, |plies, moves| plies.saturating_add(2 * moves)))
}
