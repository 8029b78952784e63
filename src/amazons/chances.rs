//! Converts Amazons scores to winning chances, by game phase and board size. The terms are fitted to games.

use super::position::Position;
use crate::search::Curve;
use crate::util::bits::Bits;

const SPREAD: [f64; 3] = [4.32, 0.96, 0.24];
/// A longer search hardly changes a score in the opening, and changes it most just before the solver can prove it.
const UNCERTAINTY: [f64; 2] = [-1.6, 9.0];
const MAX_UNCERTAINTY: f64 = 3.0;

pub fn curve(position: &Position) -> Curve {
    let squares = f64::from(position.geometry.all.count());
    let burnt = 1.0 - f64::from(position.board.unburnt().count()) / squares;
    Curve {
        spread: Curve::fitted(SPREAD, [1.0, burnt, (squares / 64.0).ln()]),
        draw_margin: 0.0,
        uncertainty: Curve::fitted(UNCERTAINTY, [1.0, burnt]).min(MAX_UNCERTAINTY),
    }
}
