//! An Onitama position: its move generation, the threats to win on the next move, and its implementation of `Rules`.
//!
//! A position is small, so a move makes a copy and is never unmade.

use std::fmt;

use super::cards::{CENTRE, Card, Steps};
use super::deal::{Arrangement, Deal, Slot};
use super::moves::{Move, MoveList};
use super::notation::{self, NamedMove};
use super::starts;
use crate::game::{
    BoardView, Coordinates, Ending, FenFlaw, HeldCard, MoveError, MoveParts, Piece, PieceView, Planes, Rules, Side,
    Solution,
};
use crate::util::bits::{Bitboard, Bitboard32, Bits, Square};
use crate::util::random::mix;
use crate::util::simd::{Cpu, InstructionSet, compiled_for, with_cpu};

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

/// A set of squares as the other player sees it: rotated by 180 degrees.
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
    /// Indexed by [`Slot`], so this array never changes during a game.
    pub cards: [Card; 5],
}

/// What the opponent could do if it were its turn.
#[derive(Clone, Copy)]
pub struct Threats {
    pub attacked: Bitboard32,
    /// The squares that our own men attack.
    pub covered: Bitboard32,
    pub checkers: Bitboard32,
    /// Whether the enemy master can enter our temple. Only capturing it prevents that.
    pub temple_falls: bool,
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

    pub fn cards_of(&self, side: Side) -> [Card; 2] {
        self.hand(usize::from(side != self.turn)).map(|slot| self.cards[slot])
    }

    pub fn side_card(&self) -> Card {
        self.cards[self.arrangement.side_card()]
    }

    pub fn named(&self, action: Move) -> NamedMove {
        NamedMove { card: self.cards[action.slot()].name, from: action.from(), to: action.to() }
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

    /// Unique among the positions of one deal: a position fits 62 bits, and `mix` is a bijection.
    #[inline(always)]
    pub fn hash(&self) -> u64 {
        // A master is encoded by its index among its side's men.
        let side = |who: usize| self.men[who].0 << 3 | (self.men[who] & Bitboard32::below(self.masters[who])).count();
        let cards_and_turn = (self.arrangement.index() << 1 | self.turn.index()) as u64;
        mix(u64::from(side(US)) | u64::from(side(THEM)) << 28 | cards_and_turn << 56)
    }

    /// Where either card of `who` leads from `square`.
    #[inline(always)]
    pub fn targets(&self, who: usize, square: Square) -> Bitboard32 {
        self.steps(who).targets(self.colour(who), square)
    }

    /// Every square that a man of `who` attacks, whatever stands there.
    #[inline(always)]
    pub fn attacks(&self, who: usize) -> Bitboard32 {
        let mut attacks = Bitboard32::NONE;
        for square in self.men[who].squares() {
            attacks |= self.targets(who, square);
        }
        attacks
    }

    /// The men of `who` that attack `square`. A step reversed is the other colour's step.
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
    fn add_moves(&self, moves: &mut MoveList, origins: Bitboard32, destinations: Bitboard32) {
        let destinations = destinations & !self.men[US];
        for from in origins.squares() {
            for card in self.hand(US) {
                moves.push_steps(card, from, self.cards[card].steps.targets(self.turn, from) & destinations);
            }
        }
    }

    #[inline(always)]
    fn add_passes(&self, moves: &mut MoveList) {
        self.hand(US).into_iter().for_each(|card| moves.push(Move::pass(card)));
    }

    /// The legal moves from one square to another: at most one for each card.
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

    fn perft_with<C: Cpu>(&self, cpu: C, depth: u32, stopped: &dyn Fn() -> bool) -> Option<u64> {
        compiled_for!(cpu, {
            match depth {
                0 => Some(1),
                1 => Some(self.moves().len() as u64),
                _ if stopped() => None,
                _ => self.moves().iter().map(|&action| self.after(action).perft_with(cpu, depth - 1, stopped)).sum(),
            }
        })
    }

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

    /// The legal moves, except those that obviously lose on the reply. The mover must have no immediate win.
    #[inline(always)]
    pub fn surviving_moves(&self, threats: Threats) -> MoveList {
        let mut moves = MoveList::new();
        self.add_surviving_moves(&mut moves, threats);
        moves
    }

    /// Like `surviving_moves`, but into an empty list. This spares the search a copy of the list's whole array.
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

impl Rules for Position {
    type Move = Move;

    const NAME: &str = "Onitama";
    const PLAYERS: [&str; 2] = ["Red", "Blue"];

    fn from_fen(fen: &str) -> Result<Self, FenFlaw> {
        notation::parse_fen(fen)
    }

    fn turn(&self) -> Side {
        self.turn
    }

    fn key(&self) -> u64 {
        self.hash()
    }

    fn legal_moves(&self) -> Vec<Move> {
        self.moves().to_vec()
    }

    fn is_legal(&self, action: Move) -> bool {
        if action.is_pass() { self.moves() } else { self.moves_between(action.from(), action.to()) }.contains(&action)
    }

    fn play(&self, action: Move) -> Self {
        self.after(action)
    }

    fn solution(&self) -> Option<Solution> {
        starts::solution(self)
    }

    fn ending(&self) -> Option<Ending> {
        let who = [US, THEM].into_iter().find(|&who| self.has_won(who))?;
        let how = if self.masters[1 - who] == OFF_BOARD { "captured the master" } else { "reached the temple" };
        let winner = self.colour(who);
        Some(Ending::won_by(winner, format!("{} {how}", Self::PLAYERS[winner.index()])))
    }

    fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        notation::parse_move(self, text)
    }

    fn pack(&self, action: Move) -> u128 {
        self.named(action).pack()
    }

    fn unpack(&self, code: u128) -> Option<Move> {
        let NamedMove { card, from, to } = NamedMove::unpack(code);
        Some(Move::new(self.cards.iter().position(|dealt| dealt.name == card)?, from, to))
    }

    fn write_move(code: u128, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", NamedMove::unpack(code))
    }

    fn move_parts(code: u128) -> MoveParts {
        let NamedMove { card, from, to } = NamedMove::unpack(code);
        let path = [from, to].into_iter().filter(|_| from != to).map(|square| Coordinates::at(square, 5));
        MoveParts { path: path.collect(), card: Some(card.to_string()) }
    }

    fn size(&self) -> (u8, u8) {
        (5, 5)
    }

    fn piece_at(&self, square: Square) -> Option<Piece> {
        let who = [US, THEM].into_iter().find(|&who| self.men[who].has(square))?;
        let owner = self.colour(who);
        Some(if self.masters[who] == square { Piece::Master(owner) } else { Piece::Pawn(owner) })
    }

    fn board_view(&self) -> BoardView {
        let temples = Side::BOTH.map(|side| PieceView {
            square: Coordinates::at(temple(side), 5).to_string(),
            kind: "temple".into(),
            owner: Some(side),
            symbol: '+',
        });
        let held = Side::BOTH.into_iter().flat_map(|side| self.cards_of(side).map(|card| (card, Some(side))));
        let cards = held.chain([(self.side_card(), None)]).map(|(card, holder)| HeldCard { card: card.view(), holder });
        BoardView {
            files: 5,
            ranks: 5,
            pieces: PieceView::all(self),
            marks: temples.into(),
            cards: cards.collect(),
            prompts: ["Pick a piece", "Pick a square to move to"].map(String::from).into(),
        }
    }

    fn planes(&self) -> Planes {
        let men = [US, THEM].into_iter().flat_map(|who| [self.pawns(who), self.men[who] & !self.pawns(who)]);
        let held =
            [self.turn, self.turn.other()].into_iter().flat_map(|side| self.cards_of(side).map(|card| (card, side)));
        let cards = held.chain([(self.side_card(), self.turn)]).map(|(card, side)| card.steps.targets(side, CENTRE));
        Planes::of(5, 5, &Vec::from_iter(men.chain(cards)), self.turn)
    }

    fn action_shape(&self) -> [usize; 3] {
        [2, 25, 25]
    }

    fn digits(&self, action: Move) -> [usize; 3] {
        let card = usize::from(action.slot() != self.hand(US)[0]);
        if action.is_pass() { [card, 0, 0] } else { [card, action.from().index(), action.to().index()] }
    }

    fn perft(&self, depth: u32, instruction_set: InstructionSet, stopped: &dyn Fn() -> bool) -> Option<u64> {
        with_cpu!(instruction_set, |cpu| self.perft_with(cpu, depth, stopped))
    }
}
