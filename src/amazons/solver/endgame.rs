//! The solver's questions: a goal, and a position whose settled regions have been replaced by their move counts.
//!
//! A position's *value* is the mover's margin plus one if it wins, and minus the margin if it loses. So with the
//! regions all separate, it is the mover's moves less the opponent's.

use super::territory::{Capacity, Filler, Territory};
use crate::amazons::board::{Board, Move};
use crate::amazons::eval::Task;
use crate::amazons::geometry::{Geometry, Word};

/// What the side to move is to achieve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal {
    /// The value to reach.
    pub value: i32,
    pub deadline: Deadline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deadline {
    None,
    /// The mover must also end the game within this many of its moves.
    Mate(u8),
    /// The mover also succeeds by making this many moves, whatever the value.
    Survive(u8),
}

impl Deadline {
    /// The same deadline as the other side sees it.
    #[inline(always)]
    pub fn opposite(self) -> Self {
        match self {
            Self::None => Self::None,
            Self::Mate(moves) => Self::Survive(moves),
            Self::Survive(moves) => Self::Mate(moves),
        }
    }
}

impl Goal {
    pub const WIN: Self = Self::value(1);

    pub const fn value(value: i32) -> Self {
        Self { value, deadline: Deadline::None }
    }

    /// The opponent's goal after a move. The move reaches this goal if and only if the opponent misses that one.
    #[inline(always)]
    pub fn reply(self) -> Self {
        let deadline = match self.deadline {
            Deadline::Survive(moves) => Deadline::Mate(moves.saturating_sub(1)),
            other => other.opposite(),
        };
        Self { value: 2 - self.value, deadline }
    }

    /// A hash salt that is different for each goal. Only the bits above the lowest eight differ.
    #[inline(always)]
    pub fn salt(self) -> u64 {
        let deadline = match self.deadline {
            Deadline::None => 0,
            Deadline::Mate(moves) => 1 << 8 | u64::from(moves),
            Deadline::Survive(moves) => 2 << 8 | u64::from(moves),
        };
        deadline << 8 | u64::from(self.value.cast_unsigned()) << 32
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Endgame<W> {
    /// The regions still in play.
    pub board: Board<W>,
    /// The mover's moves in the settled regions, minus the opponent's.
    pub spare: i32,
    pub goal: Goal,
}

/// Each side's amazons with the empty squares that they can walk to.
#[derive(Clone, Copy)]
pub struct Zones<W> {
    pub ours: W,
    pub theirs: W,
}

impl<W: Word> Zones<W> {
    #[inline(always)]
    pub fn of(geometry: &Geometry<W>, board: &Board<W>) -> Self {
        Self { ours: geometry.flood(board.ours, board.empty), theirs: geometry.flood(board.theirs, board.empty) }
    }

    #[inline(always)]
    pub fn contested(self) -> W {
        self.ours & self.theirs
    }
}

impl<W: Word> Endgame<W> {
    /// How many more moves than the opponent the mover must make on the board.
    #[inline(always)]
    pub fn need(&self) -> i32 {
        self.goal.value - self.spare
    }

    /// The lead that guarantees the deadline. Each square is used once, so a greater lead means a shorter game.
    #[inline(always)]
    pub fn need_in_time(&self) -> i32 {
        let squares = self.board.empty.count() as i32;
        match self.goal.deadline {
            Deadline::None => self.need(),
            Deadline::Mate(moves) => self.need().max(squares + 1 - 2 * i32::from(moves)),
            Deadline::Survive(moves) => self.need().min(2 * i32::from(moves) - squares),
        }
    }

    /// The goal as the effort network's input. An ordinary move changes the balance by two, so the parity matters.
    #[inline(always)]
    pub fn task(&self) -> Task {
        let (need, spare) = (self.need_in_time(), self.spare);
        let parity = (need.cast_unsigned() ^ self.board.empty.count()) & 1;
        [(need + 64).clamp(0, 127) as u8, parity as u8, (spare > 0).into(), (spare < 0).into(), 0, 0, 0, 0]
    }

    /// The opponent's question after `action`, or after a spare move for `None`. It fails where this one succeeds.
    #[inline(always)]
    pub fn after(&self, action: Option<Move>) -> Self {
        let board = action.map_or(self.board.passed(), |action| self.board.play(action));
        Self { board, spare: i32::from(action.is_none()) - self.spare, goal: self.goal.reply() }
    }

    #[inline(always)]
    pub fn key(&self, geometry: &Geometry<W>) -> u64 {
        self.board.key(u64::from(geometry.files) | self.goal.salt())
    }

    /// Replaces the regions that one side holds by their numbers of moves, where those are certain.
    #[inline(always)]
    pub fn simplified(self, filler: &mut Filler<W>) -> Self {
        let (Self { board, mut spare, goal }, geometry) = (self, filler.geometry);
        let unburnt = board.unburnt();
        let (ours, theirs) = (geometry.flood(board.ours, unburnt), geometry.flood(board.theirs, unburnt));
        let mut live = ours & theirs;
        for (held, amazons, sign) in [(ours & !theirs, board.ours, 1), (theirs & !ours, board.theirs, -1)] {
            if (held & board.empty).any() {
                // Under a deadline, each of the defender's moves delays the end, even one in its own territory.
                let is_defended = matches!((goal.deadline, sign), (Deadline::Survive(_), 1) | (Deadline::Mate(_), -1));
                let territory = Territory::open(amazons & held, board.empty & held);
                match if is_defended { None } else { filler.capacity(territory).exact() } {
                    Some(moves) => spare += sign * moves,
                    None => live |= held,
                }
            }
        }
        Self { board: board.within(live), spare, goal }
    }
}

/// The squares that each side can still use, and what follows from those alone.
#[derive(Clone, Copy, Debug)]
pub struct Material {
    /// The moves in the regions that the mover holds alone, and in the opponent's.
    pub ours: Capacity,
    pub theirs: Capacity,
    /// The empty squares of the regions that have amazons of both.
    pub shared: i32,
}

impl Material {
    pub fn is_separate(&self) -> bool {
        self.shared == 0
    }

    /// The least and the most that the position's value can be.
    pub fn value_bounds(&self) -> (i32, i32) {
        (self.ours.least - self.theirs.most - self.shared, self.ours.most + self.shared - self.theirs.least)
    }

    /// The value that any move reaches, even if it wastes all of the mover's other squares.
    pub fn least_value_of_a_move(&self) -> i32 {
        1 - self.theirs.most - self.shared
    }

    /// An upper bound on the plies left. The winner must be known: the mover has reached a `goal` that implies a win,
    /// or missed one that every win would reach.
    pub fn plies(&self, goal: Goal, is_reached: bool) -> u32 {
        let (losers, lead) = if is_reached { (self.theirs, goal.value) } else { (self.ours, 1 - goal.value) };
        // Each square serves one side only, so the greater the winner's lead, the fewer moves the loser makes.
        let mut moves = (losers.most + self.shared).min((self.ours.most + self.theirs.most + self.shared - lead) / 2);
        if let Deadline::Mate(deadline) | Deadline::Survive(deadline) = goal.deadline {
            moves = moves.min(i32::from(deadline) - 1);
        }
        2 * moves.cast_unsigned() + u32::from(is_reached)
    }

    /// The goal that is equivalent to the game ending within `plies`.
    pub fn goal_of(&self, plies: u32) -> Goal {
        let (wins, moves) = (plies % 2 == 1, (plies / 2 + 1) as u8);
        let deadline = match wins {
            _ if plies >= self.plies(Goal::WIN, wins) => Deadline::None,
            true => Deadline::Mate(moves),
            false => Deadline::Survive(moves),
        };
        Goal { deadline, ..Goal::WIN }
    }
}
