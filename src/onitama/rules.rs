//! The rules of Onitama, as the engine asks for them.

use std::fmt;

use super::cards::CENTRE;
use super::moves::Move;
use super::notation;
use super::notation::NamedMove;
use super::position::{OFF_BOARD, Position, THEM, US, temple};
use crate::game::{
    BoardView, Coordinates, Ending, FenFlaw, HeldCard, MoveError, MoveParts, Piece, PieceView, Planes, Rules, Side,
};
use crate::util::bits::{Bits, Square};
use crate::util::simd::{InstructionSet, with_cpu};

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

    fn ending(&self) -> Option<Ending> {
        let who = [US, THEM].into_iter().find(|&who| self.has_won(who))?;
        let feat = if self.masters[1 - who] == OFF_BOARD { "captured the master" } else { "reached the temple" };
        let winner = self.colour(who);
        Some(Ending::won_by(winner, format!("{} {feat}", Self::PLAYERS[winner.index()])))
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
        with_cpu!(instruction_set, |cpu| self.count_sequences(cpu, depth, stopped))
    }
}
