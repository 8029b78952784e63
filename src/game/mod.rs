//! What all games have in common: the rules as a trait, sides, results, history and notation.

mod moves;
mod notation;
mod rules;
mod side;
mod view;

pub use moves::{LazyMoves, Move};
pub use notation::{Coordinates, FenError, FenFlaw, Grid, MAX_BOARD_FIELD, MAX_SIDE, MoveError};
pub use rules::{DEFAULT_REPETITIONS, Ending, History, Rules};
pub use side::{GameResult, Side};
pub use view::{BoardView, CardView, HeldCard, MoveView, Piece, Planes, Players, Prospects, RegionView, State};
