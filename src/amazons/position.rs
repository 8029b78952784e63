//! A board of any size, with whose turn it is.

use super::board::Board;
use super::geometry::Geometry;
use crate::game::{Coordinates, Side};
use crate::util::bits::{Bitboard128, Square};

/// Evaluates `$body` with the position's geometry and board in the smallest word that holds them.
macro_rules! with_word {
    ($position:expr, |$geometry:ident, $board:ident| $body:expr) => {{
        let (files, ranks) = ($position.geometry.files, $position.geometry.ranks);
        if files.max(ranks) <= <$crate::util::bits::Bitboard64 as $crate::amazons::Word>::LONGEST_SIDE {
            let $geometry = $crate::amazons::Geometry::<$crate::util::bits::Bitboard64>::of(files, ranks);
            let $board = $position.board.narrow::<$crate::util::bits::Bitboard64>();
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
    pub geometry: &'static Geometry<Bitboard128>,
    pub board: Board<Bitboard128>,
    pub turn: Side,
    /// The two counters at the end of the FEN.
    pub halfmoves: u32,
    pub fullmoves: u32,
}

impl Position {
    pub fn square_name(&self, square: Square) -> String {
        Coordinates::at(square, self.geometry.files).to_string()
    }
}
