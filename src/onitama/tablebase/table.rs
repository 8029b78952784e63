//! Looking a position up. A table lists only losses, so a win is found by trying the moves.

use super::column;
use super::file::TableFile;
use super::index::{Coverage, lane_of, number_of, opposite};
use super::ledger::Loss;
use crate::game::Side;
use crate::onitama::position::{Position, THEM, US, rotated};
use crate::util::bits::Bits;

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
            Self::InMemory(_, columns) => column::look_up(|words| columns[loser].get(words), winner, loss),
            Self::OnDisk(file) => column::look_up(|words| file.read(loser, words), winner, loss),
        }
    }
}
