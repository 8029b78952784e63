//! The rules of Amazons, as the engine asks for them.

use super::board::{Move, Stage};
use super::eval::Evaluator;
use super::notation;
use super::position::{Position, with_word};
use crate::game::{BoardView, Coordinates, Ending, FenError, MoveError, MoveView, Piece, Rules, Side};
use crate::util::bits::Bits;
use crate::util::simd::with_cpu;

impl Rules for Position {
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
            [action.from, action.to, action.arrow].map(|index| Coordinates::at(index, self.geometry.files));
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
