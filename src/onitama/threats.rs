//! Threats to win on the next move, and the moves that survive them.

use super::moves::{Move, MoveList};
use super::position::{Position, THEM, US, temple};
use crate::util::bits::{Bitboard32, Bits};

/// What the opponent could do if it were its turn.
#[derive(Clone, Copy)]
pub struct Threats {
    pub attacked: Bitboard32,
    /// The squares that our own men step to.
    pub covered: Bitboard32,
    pub checkers: Bitboard32,
    /// Only taking the enemy master stops it from entering our temple.
    pub temple_falls: bool,
}

impl Position {
    #[inline(always)]
    pub fn threats(&self) -> Threats {
        Threats {
            attacked: self.attacks(THEM),
            covered: self.attacks(US),
            checkers: self.checkers(),
            temple_falls: self.reaches_temple(THEM),
        }
    }

    /// The men that attack our master.
    #[inline(always)]
    pub fn checkers(&self) -> Bitboard32 {
        self.attackers(THEM, self.masters[US])
    }

    /// Whether the opponent would win at once if it were its turn.
    #[inline(always)]
    pub fn is_threatened(&self) -> bool {
        self.checkers().any() | self.reaches_temple(THEM)
    }

    /// Whether every move lets the opponent win at once. The mover must have no win at once.
    pub fn loses_on_reply(&self) -> bool {
        // Which card is used makes no difference to the reply.
        let (card, men) = (self.hand(US)[0], self.men[US]);
        let steps_from = |from| (self.targets(US, from) & !men).squares().map(move |to| Move::new(card, from, to));
        let mut steps = men.squares().flat_map(steps_from).peekable();
        if steps.peek().is_none() { self.is_threatened() } else { steps.all(|step| self.after(step).wins_at_once()) }
    }

    /// The legal moves, less those that plainly lose on the reply. The mover must have no win at once.
    #[inline(always)]
    pub fn surviving_moves(&self, threats: Threats) -> MoveList {
        let mut moves = MoveList::new();
        self.add_surviving_moves(&mut moves, threats);
        moves
    }

    /// The same into an empty list, for the search: returning a list copies all its room.
    #[inline(always)]
    pub fn add_surviving_moves(&self, moves: &mut MoveList, threats: Threats) {
        debug_assert!(!self.wins_at_once() && moves.is_empty());
        if threats.temple_falls {
            return;
        }
        match threats.checkers.count() {
            0 => self.add_moves(moves, self.pawns(US), !Bitboard32::NONE),
            1 => self.add_moves(moves, self.pawns(US), threats.checkers),
            _ => {}
        }
        self.add_moves(moves, Bitboard32::bit(self.masters[US]), !threats.attacked);
        if moves.is_empty() && !threats.checkers.any() && !(threats.covered & !self.men[US]).any() {
            self.add_passes(moves);
        }
    }

    /// Captures, safe master moves that threaten the temple, and with `checks` the pawn moves that
    /// threaten the master. Our master must not be attacked.
    #[inline(always)]
    pub fn add_forcing_moves(&self, moves: &mut MoveList, threats: Threats, checks: bool) {
        debug_assert!(!threats.checkers.any());
        let (master, reverse) = (self.masters[US], self.turn.other());
        let [first, second] = self.hand(US);
        for (card, kept) in [(first, second), (second, first)] {
            let steps = &self.cards[card].steps;
            let next_hand = self.cards[kept].steps | self.cards[self.arrangement.side_card()].steps;
            let doorstep = |square| next_hand.targets(reverse, square);
            let wanted =
                self.men[THEM] | if checks { doorstep(self.masters[THEM]) & !self.men[US] } else { Bitboard32::NONE };
            for to in (wanted & threats.covered).squares() {
                for from in (steps.targets(reverse, to) & self.pawns(US)).squares() {
                    moves.push(Move::new(card, from, to));
                }
            }
            let safe = steps.targets(self.turn, master) & !threats.attacked & !self.men[US];
            moves.push_steps(card, master, safe & (wanted | doorstep(temple(reverse))));
        }
    }
}
