//! The losses of one set of pawns, sorted for looking them up.
//!
//! A column is little-endian words of 16 bits. It has a list for each set of the winner's and each lane
//! of the loser's master, and before them, in two words each, where every list starts and the last ends.
//! An entry holds the lane of the winner's master, the arrangement, and the loser's moves. More moves
//! than fit are spread over several entries.

use std::io;
use std::ops::Range;

use super::build::SHORTEST_LISTED_LOSS;
use super::index::{Coverage, LANES};
use super::ledger::{Ledger, Loss, runs};
use crate::util::memory;

const MOVE_BITS: u32 = 6;
const MOST_MOVES: u16 = (1 << MOVE_BITS) - 1;

/// What the columns of a table take at most, with printed cards. The more men, the fewer of the
/// positions are lost in over two plies.
pub fn most_bytes(coverage: Coverage) -> u64 {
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
pub fn sorted(ledger: &Ledger, rivals: usize) -> io::Result<Vec<u16>> {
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
pub fn look_up<'a>(read: impl Fn(Range<usize>) -> Option<&'a [u16]>, winner: usize, loss: Loss) -> Option<u16> {
    let (list, key) = (winner * LANES + loss.loser(), key_of(loss));
    let &[start, end] = read(2 * list..2 * list + 4)?.as_chunks::<2>().0 else { return None };
    let [start, end] =
        [start, end].map(|words| words.map(u16::from_le).map(usize::from)).map(|[low, high]| high << 16 | low);
    let entries = read(start..end)?;
    let from_first = entries[entries.partition_point(|&entry| u16::from_le(entry) < key)..].iter();
    let moves = from_first.map(|&entry| u16::from_le(entry) ^ key).take_while(|&moves| moves <= MOST_MOVES);
    Some(moves.fold(0, |plies, moves| plies.saturating_add(2 * moves)))
}
