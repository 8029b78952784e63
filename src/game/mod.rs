//! What all games have in common: the rules as a trait, sides, results, history and notation.

mod actions;
mod moves;
mod notation;
mod rules;
mod side;
mod view;

pub use actions::{Actions, Encoding, Symmetry, fill_planes};
pub use moves::{LazyMoves, Move, MoveParts};
pub use notation::{Coordinates, FenError, FenFlaw, Grid, MAX_BOARD_FIELD, MAX_SIDE, MoveError, SquareError};
pub use rules::{DEFAULT_REPETITIONS, Ending, History, Rules};
pub use side::{GameResult, Piece, Side};
pub use view::{
    BoardView, CardView, HeldCard, MoveView, PieceView, Planes, Players, Prospects, RegionView, Solution, State,
};
