//! Onitama with the base deck and Sensei's Path: rules, notation, evaluation and tablebases.

mod cards;
mod deal;
mod evaluation;
mod moves;
mod notation;
mod position;
mod tablebase;
#[cfg(test)]
pub mod tests;
mod threats;

pub use cards::{Card, Deck};
pub use deal::{Deal, DealError};
pub use evaluation::{Evaluator, Inputs, WEIGHTS, step_sets};
pub use moves::{MAX_MOVES, Move, MoveList};
pub use position::Position;
pub use tablebase::{BuildProgress, Outcome, Tablebase};
pub use threats::Threats;

use crate::bits::Bits;
use crate::game::{Ending, Game};
use crate::notation::{FenError, MoveError, Square};
use crate::simd::{compiled_for, with_cpu};
use crate::view::{BoardView, HeldCard, MoveView, Piece, Side};
use position::{OFF_BOARD, THEM, US, temple};

fn square_name(square: u8) -> String {
    Square::at(square, 5).to_string()
}

impl Position {
    fn piece(&self, square: u8) -> Option<Piece> {
        let who = [US, THEM].into_iter().find(|&who| self.men[who].has(square))?;
        let (kind, symbols) = if self.masters[who] == square { ("master", ['M', 'm']) } else { ("pawn", ['P', 'p']) };
        let owner = self.colour(who);
        Some(Piece {
            square: square_name(square),
            kind: kind.into(),
            owner: Some(owner),
            symbol: symbols[owner.index()],
        })
    }
}

impl Game for Position {
    type Move = Move;

    const PLAYERS: [&str; 2] = ["Red", "Blue"];

    fn from_fen(fen: &str) -> Result<Self, FenError> {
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

    fn move_text(&self, action: Move) -> String {
        action.to_string()
    }

    fn move_view(&self, action: Move) -> MoveView {
        let path =
            if action.is_pass() { Vec::new() } else { vec![square_name(action.from()), square_name(action.to())] };
        MoveView { text: action.to_string(), path, card: Some(action.card().to_string()) }
    }

    fn board_view(&self) -> BoardView {
        let temples = Side::BOTH.map(|side| Piece {
            square: square_name(temple(side)),
            kind: "temple".into(),
            owner: Some(side),
            symbol: '+',
        });
        let held = Side::BOTH
            .into_iter()
            .flat_map(|side| self.hands[usize::from(side != self.turn)].map(|card| (card, Some(side))));
        let cards = held.chain([(self.side_card, None)]).map(|(card, holder)| HeldCard { card: card.view(), holder });
        BoardView {
            files: 5,
            ranks: 5,
            pieces: (0..25).filter_map(|square| self.piece(square)).collect(),
            marks: temples.into(),
            cards: cards.collect(),
            prompts: ["Pick a piece", "Pick a square to move to"].map(String::from).into(),
        }
    }

    fn perft(&self, depth: u32, stopped: &dyn Fn() -> bool) -> Option<u64> {
        with_cpu!(|cpu| self.count_sequences(cpu, depth, stopped))
    }

    fn evaluate(&self) -> i32 {
        let evaluator = Evaluator::new(self.cards());
        with_cpu!(|cpu| compiled_for!(cpu, evaluator.evaluate(cpu, self, self.threats())))
    }
}
