//! An Onitama position, its move generation, and the threats to win on the next move. A position is small enough to copy
//! for every move.

use super::cards::{Card, Steps};
use super::deal::{Arrangement, Deal, Slot};
use super::moves::{Move, MoveList};
use crate::game::Side;
use crate::util::bits::{Bitboard, Bitboard32, Bits, Square};
use crate::util::random::mix;
use crate::util::simd::{Cpu, compiled_for};

/// Indices into a position's pairs: the side to move, and its opponent.
pub const US: usize = 0;
pub const THEM: usize = 1;
pub const BOARD: Bitboard32 = Bitboard((1 << 25) - 1);
/// Where a captured master is kept: no card leads to it or from it.
pub const OFF_BOARD: Square = Square(31);

/// The square on which the master of `side` starts.
#[inline(always)]
pub fn temple(side: Side) -> Square {
    Square([2, 22][side.index()])
}

/// A set of squares as seen from the other seat.
#[inline(always)]
pub fn rotated(squares: Bitboard32) -> Bitboard32 {
    Bitboard(squares.0.reverse_bits() >> 7)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// Each side's master and pawns. Bit 0 is a1.
    pub men: [Bitboard32; 2],
    pub masters: [Square; 2],
    pub arrangement: Arrangement,
    pub turn: Side,
    /// By slot, so they stay as they are for a whole game.
    pub cards: [Card; 5],
}

impl Position {
    /// A position from Red's and Blue's men and masters.
    pub fn new(men: [Bitboard32; 2], masters: [Square; 2], deal: Deal, turn: Side) -> Self {
        let order = [turn.index(), turn.other().index()];
        let slots = deal.0.map(|card| deal.0.iter().filter(|other| other.name < card.name).count() as u8);
        let [first, second] = [slots[2 * turn.index()], slots[2 * turn.index() + 1]];
        Self {
            men: order.map(|side| men[side]),
            masters: order.map(|side| masters[side]),
            arrangement: Arrangement::of([first.min(second), first.max(second)], slots[4]),
            turn,
            cards: deal.sorted(),
        }
    }

    /// The start of a game, in which the side card's stamp says who moves.
    pub fn start(deal: Deal) -> Self {
        Self::new([0b11111, 0b11111 << 20].map(Bitboard), Side::BOTH.map(temple), deal, deal.0[4].stamp)
    }

    #[inline(always)]
    pub fn hand(&self, who: usize) -> [Slot; 2] {
        self.arrangement.hand(who)
    }

    /// The steps of both cards of `who`.
    #[inline(always)]
    fn steps(&self, who: usize) -> Steps {
        let [first, second] = self.hand(who);
        self.cards[first].steps | self.cards[second].steps
    }

    /// The colour of [`US`] or [`THEM`].
    #[inline(always)]
    pub fn colour(&self, who: usize) -> Side {
        if who == US { self.turn } else { self.turn.other() }
    }

    #[inline(always)]
    pub fn pawns(&self, who: usize) -> Bitboard32 {
        self.men[who] & !Bitboard32::bit(self.masters[who])
    }

    #[inline(always)]
    pub fn man_count(&self) -> u32 {
        (self.men[US] | self.men[THEM]).count()
    }

    /// No two positions of one deal have the same: all of a position fits 62 bits, and mixing is one to one.
    #[inline(always)]
    pub fn hash(&self) -> u64 {
        // A master is told by its place among its side's men.
        let side = |who: usize| self.men[who].0 << 3 | (self.men[who] & Bitboard32::below(self.masters[who])).count();
        let cards_and_turn = (self.arrangement.index() << 1 | self.turn.index()) as u64;
        mix(u64::from(side(US)) | u64::from(side(THEM)) << 28 | cards_and_turn << 56)
    }

    /// Where either card of `who` leads from `square`.
    #[inline(always)]
    pub fn targets(&self, who: usize, square: Square) -> Bitboard32 {
        self.steps(who).targets(self.colour(who), square)
    }

    /// Every square that a man of `who` steps to, whatever stands there.
    #[inline(always)]
    pub fn attacks(&self, who: usize) -> Bitboard32 {
        let mut attacks = Bitboard32::NONE;
        for square in self.men[who].squares() {
            attacks |= self.targets(who, square);
        }
        attacks
    }

    /// The men of `who` that step to `square`: a step backwards is the other colour's step.
    #[inline(always)]
    pub fn attackers(&self, who: usize, square: Square) -> Bitboard32 {
        self.steps(who).targets(self.colour(1 - who), square) & self.men[who]
    }

    /// Whether the master of `who` could step onto the enemy temple.
    #[inline(always)]
    pub fn reaches_temple(&self, who: usize) -> bool {
        (self.targets(who, self.masters[who]) & !self.men[who]).has(temple(self.colour(1 - who)))
    }

    /// Whether the side to move has a move that wins the game.
    #[inline(always)]
    pub fn wins_at_once(&self) -> bool {
        self.attackers(US, self.masters[THEM]).any() | self.reaches_temple(US)
    }

    #[inline(always)]
    pub fn has_won(&self, who: usize) -> bool {
        self.masters[1 - who] == OFF_BOARD || self.masters[who] == temple(self.colour(1 - who))
    }

    #[inline(always)]
    pub fn is_over(&self) -> bool {
        self.has_won(US) || self.has_won(THEM)
    }

    #[inline(always)]
    pub fn is_capture(&self, action: Move) -> bool {
        self.men[THEM].has(action.to())
    }

    #[inline(always)]
    pub fn after(&self, action: Move) -> Self {
        let (card, from, to) = (action.slot(), action.from(), action.to());
        debug_assert!(
            self.hand(US).contains(&card) && (action.is_pass() || self.men[US].has(from) && !self.men[US].has(to))
        );
        let our_master = if from == self.masters[US] { to } else { self.masters[US] };
        let their_master = if to == self.masters[THEM] { OFF_BOARD } else { self.masters[THEM] };
        Self {
            men: [self.men[THEM] & !Bitboard32::bit(to), self.men[US] ^ Bitboard32::bit(from) ^ Bitboard32::bit(to)],
            masters: [their_master, our_master],
            arrangement: self.arrangement.after(card),
            turn: self.turn.other(),
            cards: self.cards,
        }
    }

    /// Adds the moves of the men on `origins` that end on `destinations`.
    #[inline(always)]
    pub fn add_moves(&self, moves: &mut MoveList, origins: Bitboard32, destinations: Bitboard32) {
        let destinations = destinations & !self.men[US];
        for from in origins.squares() {
            for card in self.hand(US) {
                moves.push_steps(card, from, self.cards[card].steps.targets(self.turn, from) & destinations);
            }
        }
    }

    #[inline(always)]
    pub fn add_passes(&self, moves: &mut MoveList) {
        self.hand(US).into_iter().for_each(|card| moves.push(Move::pass(card)));
    }

    /// The legal moves from one square to another, of which each card may give one.
    pub fn moves_between(&self, from: Square, to: Square) -> MoveList {
        let mut moves = MoveList::new();
        if !self.is_over() {
            self.add_moves(&mut moves, self.men[US] & Bits::bit(from), Bits::bit(to));
        }
        moves
    }

    /// Every legal move: none once the game is won, and the two passes when no man can step.
    #[inline(always)]
    pub fn moves(&self) -> MoveList {
        let mut moves = MoveList::new();
        if !self.is_over() {
            self.add_moves(&mut moves, self.men[US], !Bitboard32::NONE);
            if moves.is_empty() {
                self.add_passes(&mut moves);
            }
        }
        moves
    }

    pub fn count_sequences<C: Cpu>(&self, cpu: C, depth: u32, stopped: &dyn Fn() -> bool) -> Option<u64> {
        compiled_for!(
            cpu,
            match depth {
                0 => Some(1),
                1 => Some(self.moves().len() as u64),
                _ if stopped() => None,
                _ =>
                    self.moves().iter().map(|&action| self.after(action).count_sequences(cpu, depth - 1, stopped)).sum(),
            }
        )
    }
}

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
