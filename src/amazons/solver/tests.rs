//! The solver and the counting against brute force.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;

use super::filling::{Filler, Territory};
use super::search::Solver;
use crate::amazons::board::Board;
use crate::amazons::eval::{Evaluator, NetworkSet};
use crate::amazons::geometry::Geometry;
use crate::amazons::position::with_word;
use crate::amazons::tests::random_position;
use crate::search::{Table, Weights};
use crate::util::bits::{Bitboard128, Bits};
use crate::util::random::Random;
use crate::util::simd::{InstructionSet, with_cpu};

fn children(geometry: &Geometry<Bitboard128>, board: Board<Bitboard128>) -> Vec<Board<Bitboard128>> {
    let mut moves = Vec::new();
    board.add_moves(geometry, &mut moves);
    moves.into_iter().map(|action| board.play(action)).collect()
}

fn wins(geometry: &Geometry<Bitboard128>, board: Board<Bitboard128>, known: &mut HashMap<u64, bool>) -> bool {
    known.get(&board.key(0)).copied().unwrap_or_else(|| {
        let result = children(geometry, board).into_iter().any(|child| !wins(geometry, child, known));
        known.insert(board.key(0), result);
        result
    })
}

fn most_moves(geometry: &Geometry<Bitboard128>, board: Board<Bitboard128>, known: &mut HashMap<u64, i32>) -> i32 {
    known.get(&board.key(0)).copied().unwrap_or_else(|| {
        let after = children(geometry, board).into_iter().map(|child| 1 + most_moves(geometry, child.passed(), known));
        let most = after.max().unwrap_or(0);
        known.insert(board.key(0), most);
        most
    })
}

fn memory() -> Vec<AtomicU64> {
    (0..1 << 16).map(|_| AtomicU64::new(0)).collect()
}

#[test]
fn the_solver_agrees_with_brute_force() {
    let (mut random, memory, mut won) = (Random::new(1), memory(), 0);
    for round in 0..1500 {
        let position = random_position(&mut random, if round % 10 == 0 { 10 } else { 6 }, 9);
        let solved = with_word!(position, |geometry, board| with_cpu!(InstructionSet::best(), |cpu| {
            Solver::new(Evaluator::new(cpu, geometry, &NetworkSet::built_in()), Table::new(&memory, 1), &|_| true)
                .solve(board)
                .ok()
        }));
        assert_eq!(solved, Some(wins(position.geometry, position.board, &mut HashMap::new())), "{position}");
        won += usize::from(solved == Some(true));
    }
    assert!((500..1100).contains(&won), "both results should be common: {won}");
}

#[test]
fn territories_hold_the_moves_that_brute_force_finds() {
    let (mut random, memory, mut defective) = (Random::new(2), memory(), 0);
    for _ in 0..1500 {
        let position = random_position(&mut random, 5, 9);
        let (geometry, Board { ours, empty, .. }) = (position.geometry, position.board);
        let capacity = Filler::new(geometry, Table::new(&memory, 1)).capacity(Territory {
            amazons: ours,
            empty,
            blockers: Bits::NONE,
        });
        let most = most_moves(geometry, position.board, &mut HashMap::new());
        assert_eq!((capacity.least, capacity.most), (most, most), "{position}");
        defective += usize::from(most < (geometry.flood(ours, empty) & empty).count() as i32);
    }
    assert!(defective > 10, "defective territories should be among them: {defective}");
}
