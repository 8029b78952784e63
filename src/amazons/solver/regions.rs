//! Describes a position region by region, with bounds on the moves that each side can make there.

use std::sync::atomic::AtomicU64;

use super::dfpn::Solver;
use super::territory::Capacity;
use crate::amazons::board::Board;
use crate::amazons::eval::Evaluator;
use crate::amazons::geometry::{Geometry, Word};
use crate::amazons::position::Position;
use crate::game::{Prospects, RegionView, Side};
use crate::search::Table;
use crate::util::simd::Cpu;

const TABLE_WORDS: usize = 1 << 17;
/// The nodes for each side of a region. A contested region is often far too large to solve, so it gets fewer.
const NODES_FOR_TERRITORY: u64 = 1_000_000;
const NODES_FOR_FIGHT: u64 = 50_000;

pub fn regions<W: Word, C: Cpu>(evaluator: Evaluator<W, C>, position: &Position) -> Vec<RegionView> {
    let (geometry, board) = (evaluator.geometry, position.board.narrow::<W>());
    let board = if position.turn == Side::P1 { board } else { board.passed() };
    let words = Vec::from_iter((0..TABLE_WORDS).map(|_| AtomicU64::new(0)));
    let mut solver = Solver::new(evaluator, Table::new(&words, 1), &|_| true);
    let names = |squares: W| squares.squares().map(|square| position.square_name(square)).collect();
    let view = |region: Board<W>| {
        let [p1, p2] = [region, region.passed()].map(|region| {
            solver.grant(if region.theirs.any() { NODES_FOR_FIGHT } else { NODES_FOR_TERRITORY });
            let Capacity { least, most } = solver.moves_in(region);
            Prospects { amazons: names(region.ours), least, most, nearer: names(nearer(geometry, region)) }
        });
        RegionView { squares: names(region.empty), p1, p2 }
    };
    geometry
        .parts(board.unburnt())
        .map(|region| board.within(region))
        .filter(|region| region.empty.any())
        .map(view)
        .collect()
}

/// The squares that `region.ours` reach in fewer queen moves than `region.theirs`.
pub fn nearer<W: Word>(geometry: &Geometry<W>, region: Board<W>) -> W {
    let step = |set: W| set.squares().fold(set, |reached, square| reached | geometry.queen_reach(square, region.empty));
    let (mut ours, mut theirs, mut nearer) = (region.ours, region.theirs, W::NONE);
    loop {
        let reached = step(ours);
        if reached == ours {
            return nearer & region.empty;
        }
        (ours, theirs) = (reached, step(theirs));
        nearer |= ours & !theirs;
    }
}
