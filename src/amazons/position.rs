//! An Amazons position of any size, and its implementation of `Rules`.

use std::fmt;

use super::board::{Board, Move, Slide};
use super::geometry::Geometry;
use super::notation;
use crate::game::{
    BoardView, Coordinates, Ending, FenFlaw, MoveError, MoveParts, Piece, PieceView, Planes, Rules, Side,
};
use crate::util::bits::{Bitboard128, Bits, Square};
use crate::util::simd::{InstructionSet, with_cpu};

/// Evaluates `$body` with the position's geometry and board, in the smallest bitboard type that holds them.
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

impl Rules for Position {
    type Move = Move;

    const NAME: &str = "Amazons";
    const PLAYERS: [&str; 2] = ["White", "Black"];

    fn from_fen(fen: &str) -> Result<Self, FenFlaw> {
        notation::parse_fen(fen)
    }

    fn turn(&self) -> Side {
        self.turn
    }

    fn key(&self) -> u64 {
        self.board.key(self.geometry.salt())
    }

    fn legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        self.board.add_moves(self.geometry, &mut moves);
        moves
    }

    fn lazy_moves(self) -> (usize, impl Fn(usize) -> Option<Move> + Send + Sync + 'static) {
        let (count, slides) = with_cpu!(InstructionSet::best(), |cpu| self.board.slides(cpu, self.geometry));
        let find = move |index: usize| {
            let begun = slides.partition_point(|slide| usize::from(slide.first) <= index);
            let &Slide { from, to, first } = slides[..begun].last()?;
            let arrow = self.board.arrows(self.geometry, from, to).squares().nth(index - usize::from(first))?;
            Some(Move { from, to, arrow })
        };
        (count, find)
    }

    fn is_legal(&self, action: Move) -> bool {
        self.board.allows(self.geometry, action)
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

    fn pack(&self, action: Move) -> u128 {
        let [from, to, arrow] = action.to_bytes();
        u32::from_le_bytes([from, to, arrow, self.geometry.files]).into()
    }

    fn unpack(&self, code: u128) -> Option<Move> {
        let [from, to, arrow, files, ..] = code.to_le_bytes();
        (files == self.geometry.files).then(|| Move::from_bytes([from, to, arrow]))
    }

    fn write_move(code: u128, f: &mut fmt::Formatter) -> fmt::Result {
        let [from, to, arrow] = path_of(code);
        write!(f, "{from}{to},{to}{arrow}")
    }

    fn move_parts(code: u128) -> MoveParts {
        MoveParts { path: path_of(code).into(), card: None }
    }

    fn size(&self) -> (u8, u8) {
        (self.geometry.files, self.geometry.ranks)
    }

    fn piece_at(&self, square: Square) -> Option<Piece> {
        match self.board {
            Board { empty, .. } if empty.has(square) => None,
            Board { ours, .. } if ours.has(square) => Some(Piece::Amazon(self.turn)),
            Board { theirs, .. } if theirs.has(square) => Some(Piece::Amazon(self.turn.other())),
            _ => Some(Piece::Burnt),
        }
    }

    fn board_view(&self) -> BoardView {
        BoardView {
            files: self.geometry.files,
            ranks: self.geometry.ranks,
            pieces: PieceView::all(self),
            marks: Vec::new(),
            cards: Vec::new(),
            prompts: ["Pick an amazon", "Pick a square to move to", "Pick a square to shoot"].map(String::from).into(),
        }
    }

    fn planes(&self) -> Planes {
        let sets = [self.board.ours, self.board.theirs, self.geometry.all & !self.board.unburnt()];
        Planes::of(self.geometry.files, self.geometry.ranks, &sets, self.turn)
    }

    fn action_shape(&self) -> [usize; 3] {
        [self.geometry.all.count() as usize; 3]
    }

    fn digits(&self, action: Move) -> [usize; 3] {
        [action.from, action.to, action.arrow].map(Square::index)
    }

    fn perft(&self, depth: u32, instruction_set: InstructionSet, stopped: &dyn Fn() -> bool) -> Option<u64> {
        with_word!(self, |geometry, board| with_cpu!(instruction_set, |cpu| board.perft(cpu, geometry, depth, stopped)))
    }
}

/// The three squares of a packed move.
fn path_of(code: u128) -> [Coordinates; 3] {
    let [from, to, arrow, files, ..] = code.to_le_bytes();
    [from, to, arrow].map(|square| Coordinates::at(Square(square), files))
}
