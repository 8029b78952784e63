//! Threats to win on the next move, and the moves that survive them.

use super::position::{Move, MoveList, Position, THEM, US, temple};
use crate::bits::Bits;

/// What the opponent could do if it were its turn.
#[derive(Clone, Copy)]
pub struct Threats {
    pub attacked: u32,
    /// The men that attack our master.
    pub checkers: u32,
    /// Only taking the enemy master stops it from entering our temple.
    pub temple_falls: bool,
}

impl Position {
    #[inline(always)]
    pub fn threats(&self) -> Threats {
        Threats {
            attacked: self.attacks(THEM),
            checkers: self.attackers(THEM, self.masters[US]),
            temple_falls: self.reaches_temple(THEM),
        }
    }

    /// Whether the opponent would win at once if it were its turn.
    #[inline(always)]
    pub fn is_threatened(&self) -> bool {
        self.attackers(THEM, self.masters[US]).any() | self.reaches_temple(THEM)
    }

    /// The legal moves, less those that plainly lose on the reply. The mover must have no win at once.
    #[inline(always)]
    pub fn surviving_moves(&self, threats: Threats) -> MoveList {
        let mut moves = MoveList::new();
        if threats.temple_falls {
            return moves;
        }
        match threats.checkers.count() {
            0 => self.add_moves(&mut moves, self.pawns(US), !0),
            1 => self.add_moves(&mut moves, self.pawns(US), threats.checkers),
            _ => {}
        }
        self.add_moves(&mut moves, u32::bit(self.masters[US]), !threats.attacked);
        if moves.is_empty() && !threats.checkers.any() && !(self.attacks(US) & !self.men[US]).any() {
            moves.extend(self.hands[US].map(Move::pass));
        }
        moves
    }

    /// Captures, and safe master moves that threaten the temple. Our master must not be attacked.
    #[inline(always)]
    pub fn forcing_moves(&self, threats: Threats) -> MoveList {
        let mut moves = MoveList::new();
        self.add_moves(&mut moves, self.attackers_of_any(self.men[THEM]), self.men[THEM]);
        let (from, goal, reverse) = (self.masters[US], temple(self.turn.other()), self.turn.other());
        for (used, card) in self.hands[US].into_iter().enumerate() {
            let doorstep = self.hands[US][1 - used].targets(reverse, goal) | self.side_card.targets(reverse, goal);
            let safe = card.targets(self.turn, from) & !threats.attacked & !self.men[US];
            for to in (safe & (doorstep | self.men[THEM])).squares() {
                moves.push(Move { card, from, to });
            }
        }
        moves
    }

    /// Our pawns that step to one of `victims`.
    #[inline(always)]
    fn attackers_of_any(&self, victims: u32) -> u32 {
        let mut attackers = 0;
        for from in self.pawns(US).squares() {
            attackers |= u32::from((self.targets(US, from) & victims).any()) << from;
        }
        attackers
    }
}
