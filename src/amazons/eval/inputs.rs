//! What the network sees: the unburnt squares, the features of each, and how they are linked.
//!
//! `scripts/training/amazons_board.py` must match.

use super::terrain::{Cover, Survey, Terrain};
use crate::amazons::board::{Board, Stage};
use crate::amazons::geometry::{Geometry, Word};
use crate::game::Coordinates;
use crate::util::bits::Square;
use crate::util::simd::Scalar;

/// The number of sets of squares that a square can belong to.
pub const PLANES: usize = 24;
/// The activation that stands for 1.
const ONE: u8 = 32;
/// Stands for a neighbour that is burnt or off the board.
pub const NO_SQUARE: u8 = 128;

/// The width of a grid with a border round the largest board, and the offsets of a square's neighbours in it. They go
/// round the square, and the first four come before it in the order of the squares.
const STRIDE: u8 = 16;
const AROUND: [i8; 8] = {
    let rank = STRIDE as i8;
    [-1, -rank - 1, -rank, -rank + 1, 1, rank + 1, rank, rank - 1]
};

/// The numbers of the four *lines of sight* through a square. A line is a straight run of empty squares, together with
/// an amazon at either end, so all its squares are a queen's move apart.
pub type Lines = [u16; 4];

#[derive(Clone, Copy)]
pub struct SquareInputs {
    pub planes: [u8; PLANES],
    /// One bit for each unburnt neighbour.
    pub pattern: u8,
    /// Indices into [`Inputs::squares`], or [`NO_SQUARE`].
    pub neighbours: [u8; 8],
    pub lines: Lines,
}

#[derive(Clone)]
pub struct Inputs {
    /// The unburnt squares, in order.
    pub squares: Vec<SquareInputs>,
    /// An amazon ends four lines and begins four more. These are its index and the lines that it ends.
    pub line_ends: Vec<(usize, Lines)>,
    pub line_count: usize,
    indices: [u8; 128],
}

impl Default for Inputs {
    fn default() -> Self {
        Self { squares: Vec::new(), line_ends: Vec::new(), line_count: 0, indices: [0; 128] }
    }
}

impl Inputs {
    /// Where an unburnt square is in `squares`.
    #[inline(always)]
    pub fn index(&self, square: Square) -> usize {
        self.indices[square.index() & 127].into()
    }

    #[inline(always)]
    pub fn read<W: Word>(&mut self, geometry: &Geometry<W>, board: &Board<W>, stage: Stage) {
        self.link_squares(geometry, board);
        for (plane, set) in planes(geometry, board, stage).into_iter().enumerate() {
            for square in set.squares() {
                let index = self.index(square);
                self.squares[index].planes[plane] = ONE;
            }
        }
    }

    #[inline(always)]
    fn link_squares<W: Word>(&mut self, geometry: &Geometry<W>, board: &Board<W>) {
        let (mut grid, mut cells) = ([NO_SQUARE; 256], [0; 128]);
        for (index, square) in (0..).zip(board.unburnt().squares()) {
            let Coordinates { file, rank } = Coordinates::at(square, geometry.files);
            let cell = (rank + 1) * STRIDE + file + 1;
            (grid[usize::from(cell)], cells[square.index() & 127]) = (index, cell);
            self.indices[square.index() & 127] = index;
        }
        self.squares.clear();
        self.line_ends.clear();
        // The lines that go on from each square so far. `NO_SQUARE` has a row too, which saves a branch.
        let (mut onward, mut count) = ([Lines::default(); 256], 0);
        for (index, square) in board.unburnt().squares().enumerate() {
            let (mut neighbours, mut pattern, mut lines) = ([0; 8], 0, Lines::default());
            for (direction, offset) in AROUND.into_iter().enumerate() {
                neighbours[direction] = grid[usize::from(cells[square.index() & 127].wrapping_add_signed(offset))];
                pattern |= u8::from(neighbours[direction] != NO_SQUARE) << direction;
            }
            for (direction, line) in lines.iter_mut().enumerate() {
                let is_new = neighbours[direction] == NO_SQUARE;
                *line = std::hint::select_unpredictable(
                    is_new,
                    count,
                    onward[usize::from(neighbours[direction])][direction],
                );
                count += u16::from(is_new);
            }
            if !board.empty.has(square) {
                self.line_ends.push((index, lines));
                (lines, count) = ([count, count + 1, count + 2, count + 3], count + 4);
            }
            onward[index] = lines;
            self.squares.push(SquareInputs { planes: [0; PLANES], pattern, neighbours, lines });
        }
        self.line_count = count.into();
    }
}

#[inline(always)]
fn planes<W: Word>(geometry: &Geometry<W>, board: &Board<W>, stage: Stage) -> [W; PLANES] {
    let (amazons, mut slides) = ([board.ours, board.theirs], [Cover::new(W::NONE); 2]);
    for (amazons, slides) in amazons.iter().zip(&mut slides) {
        for square in amazons.squares() {
            slides.add(geometry.queen_reach(square, board.empty));
        }
    }
    let terrain = Terrain::new(Scalar, geometry, geometry.files.into(), board.empty);
    let (one, twice) = ([slides[0].once, slides[1].once], [slides[0].twice, slides[1].twice]);
    let two = [terrain.queen_step(one[0]), terrain.queen_step(one[1])];
    let Survey { three, queen_first, king, .. } = Survey::new(&terrain, amazons, one, two);
    let [archer, shots, shooting] = match stage {
        Stage::ToSlide => [W::NONE; 3],
        Stage::ToShoot(archer) => [W::bit(archer), geometry.queen_reach(archer, board.empty), board.unburnt()],
    };
    let pairs = [
        amazons,
        one,
        twice,
        two,
        three,
        queen_first,
        king.within_two,
        king.first,
        king.first_by_two,
        king.ever,
        [board.empty, archer],
        [shots, shooting],
    ];
    pairs.as_flattened().try_into().expect("there are this many planes")
}
