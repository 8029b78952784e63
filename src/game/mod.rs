//! What all games have in common: the rules as a trait, sides, results, history and notation.

mod history;
mod notation;
mod rules;
mod side;
mod view;

pub use history::History;
pub use notation::{Coordinates, FenError, Grid, MAX_SIDE, MoveError};
pub use rules::{Ending, Rules};
pub use side::{GameResult, Side};
pub use view::{BoardView, CardView, HeldCard, MoveView, Piece, Players, State};
