//! Amazons on any rectangle: rules, notation, evaluation and exact endgames.

mod board;
mod endgame;
mod evaluation;
mod features;
mod geometry;
mod network;
mod notation;
#[cfg(test)]
pub mod tests;

pub use board::{Board, MAX_AMAZONS, Move};
pub use endgame::{Interrupted, Solver, Zones};
pub use evaluation::{Evaluator, Stage};
pub use features::AMAZON_PAIRS;
pub use geometry::{Geometry, Word};
pub use network::{Inputs, WEIGHTS};

use crate::bits::Bits;
use crate::game::{Ending, Game};
use crate::notation::{FenError, MoveError, Square};
use crate::simd::with_cpu;
use crate::view::{BoardView, MoveView, Piece, Side};

/// Evaluates `$body` with the position's geometry and board in the smallest word that holds them.
macro_rules! with_word {
    ($position:expr, |$geometry:ident, $board:ident| $body:expr) => {{
        let (files, ranks) = ($position.geometry.files, $position.geometry.ranks);
        if files.max(ranks) <= <u64 as $crate::amazons::Word>::MAX_SIDE {
            let $geometry = $crate::amazons::Geometry::<u64>::of(files, ranks);
            let $board = $position.board.narrow::<u64>();
            $body
        } else {
            let ($geometry, $board) = ($position.geometry, $position.board);
            $body
        }
    }};
}
pub(crate) use with_word;

#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub geometry: &'static Geometry<u128>,
    pub board: Board<u128>,
    turn: Side,
    /// The two counters at the end of the FEN.
    halfmoves: u32,
    fullmoves: u32,
}

impl Position {
    fn square_name(&self, index: u8) -> String {
        Square::at(index, self.geometry.files).to_string()
    }

    /// The letter and the owner of whatever stands on a square.
    fn occupant(&self, index: u8) -> Option<(char, Option<Side>)> {
        let owner = match self.board {
            Board { empty, .. } if empty.has(index) => return None,
            Board { ours, .. } if ours.has(index) => self.turn,
            Board { theirs, .. } if theirs.has(index) => self.turn.other(),
            _ => return Some(('*', None)),
        };
        Some((['Q', 'q'][owner.index()], Some(owner)))
    }
}

impl Game for Position {
    type Move = Move;

    const PLAYERS: [&str; 2] = ["White", "Black"];

    fn from_fen(fen: &str) -> Result<Self, FenError> {
        notation::parse_fen(fen)
    }

    fn turn(&self) -> Side {
        self.turn
    }

    fn key(&self) -> u64 {
        self.board.key(u64::from(self.geometry.files))
    }

    fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        self.board.add_moves(self.geometry, &mut moves);
        moves
    }

    fn play(&self, action: Move) -> Self {
        Self {
            geometry: self.geometry,
            board: self.board.play(action),
            turn: self.turn.other(),
            halfmoves: self.halfmoves.saturating_add(1),
            fullmoves: self.fullmoves.saturating_add(u32::from(self.turn == Side::P2)),
        }
    }

    fn ending(&self) -> Option<Ending> {
        (!self.board.can_move(self.geometry)).then(|| {
            let loser = Self::PLAYERS[self.turn.index()];
            Ending::won_by(self.turn.other(), format!("{loser} cannot move"))
        })
    }

    fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        notation::parse_move(self, text)
    }

    fn move_text(&self, action: Move) -> String {
        let [from, to, arrow] =
            [action.from, action.to, action.arrow].map(|index| Square::at(index, self.geometry.files));
        format!("{from}{to},{to}{arrow}")
    }

    fn move_view(&self, action: Move) -> MoveView {
        let path = [action.from, action.to, action.arrow].map(|index| self.square_name(index));
        MoveView { text: self.move_text(action), path: path.into(), card: None }
    }

    fn board_view(&self) -> BoardView {
        let pieces = self.geometry.all.squares().filter_map(|index| {
            let (symbol, owner) = self.occupant(index)?;
            let kind = if owner.is_some() { "amazon" } else { "burnt" };
            Some(Piece { square: self.square_name(index), kind: kind.into(), owner, symbol })
        });
        BoardView {
            files: self.geometry.files,
            ranks: self.geometry.ranks,
            pieces: pieces.collect(),
            marks: Vec::new(),
            cards: Vec::new(),
            prompts: ["Pick an amazon", "Pick a square to move to", "Pick a square to shoot"].map(String::from).into(),
        }
    }

    fn perft(&self, depth: u32, stopped: &dyn Fn() -> bool) -> Option<u64> {
        with_word!(self, |geometry, board| with_cpu!(|cpu| board.perft(cpu, geometry, depth, stopped)))
    }

    fn evaluate(&self) -> i32 {
        with_word!(self, |geometry, board| with_cpu!(
            |cpu| Evaluator::new(cpu, geometry).evaluate(board, Stage::ToSlide)
        ))
    }
}
