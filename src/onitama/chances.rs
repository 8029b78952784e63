//! Converts Onitama scores to winning chances, by the number of men left. The terms are fitted to games.

use super::position::Position;
use crate::search::Curve;

const SPREAD: [f64; 2] = [3.89, 0.85];
const DRAW_MARGIN: [f64; 2] = [5.37, -1.85];
const UNCERTAINTY: f64 = 1.25;

pub fn curve(position: &Position) -> Curve {
    let phase = [1.0, f64::from(position.man_count()) / 10.0];
    Curve {
        spread: Curve::fitted(SPREAD, phase),
        draw_margin: Curve::fitted(DRAW_MARGIN, phase),
        uncertainty: UNCERTAINTY,
    }
}
