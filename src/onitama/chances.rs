//! What an Onitama score means for the result, by how many men are left.

use super::position::{Position, THEM, US};
use crate::search::Curve;
use crate::util::bits::Bits;

const SPREAD: [f64; 2] = [4.88, -0.2];
const DRAW_MARGIN: [f64; 2] = [6.34, -3.09];
const UNCERTAINTY: f64 = 1.25;

pub fn curve(position: &Position) -> Curve {
    let phase = [1.0, f64::from((position.men[US] | position.men[THEM]).count()) / 10.0];
    Curve {
        spread: Curve::fitted(SPREAD, phase),
        draw_margin: Curve::fitted(DRAW_MARGIN, phase),
        uncertainty: UNCERTAINTY,
    }
}
