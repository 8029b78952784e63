//! Compares the checker with the engine's rules and with brute force.

use std::collections::{BTreeSet, HashMap};

use super::checker::Move;
use super::{Board, Checker, Grid, hints};
use crate::amazons::position::Position;
use crate::amazons::tests::random_position;
use crate::game::Rules;
use crate::search::{Options, Pool};
use crate::util::random::Random;

fn wins_by_brute_force(position: Position, known: &mut HashMap<u64, bool>) -> bool {
    known.get(&position.key()).copied().unwrap_or_else(|| {
        let wins = position.legal_moves().into_iter().any(|action| !wins_by_brute_force(position.play(action), known));
        known.insert(position.key(), wins);
        wins
    })
}

fn read(position: &Position) -> (Grid, Board) {
    Grid::read(&position.to_string()).unwrap()
}

#[test]
fn the_checker_has_the_engines_moves_and_takes_no_other() {
    let mut random = Random::new(3);
    let edges = ["Q9*/11/11/11/11/11/11/11/11/11/q9Q w", "1/Q/1/1/q b", "Q10q w", "Q1/2/1q w"];
    let random_positions = (0..100).map(|_| random_position(&mut random, 12, 12));
    for position in edges.map(|fen| Position::from_fen(fen).unwrap()).into_iter().chain(random_positions) {
        let (grid, board) = read(&position);
        let legal =
            BTreeSet::from_iter(position.legal_moves().into_iter().map(|action| position.move_view(action).text));
        assert_eq!(BTreeSet::from_iter(grid.moves(board).map(|action| grid.name(action))), legal, "{position}");
        let squares =
            Vec::from_iter((0..128).filter(|square| (board.ours | board.theirs | board.empty) >> square & 1 == 1));
        let squares = &squares[..squares.len().min(20)];
        for index in 0..squares.len().pow(3) {
            let action: Move = [0, 1, 2].map(|digit| squares[index / squares.len().pow(digit) % squares.len()]);
            let is_legal = legal.contains(&grid.name(action));
            assert_eq!(grid.after(board, Some(action)).is_some(), is_legal, "{position} {action:?}");
        }
    }
}

#[test]
fn the_checker_passes_each_won_position_and_no_lost_one_whatever_the_hints() {
    let (mut random, mut pool, mut lost) = (Random::new(4), Pool::new(1).unwrap(), 0);
    for round in 0..600 {
        let start = random_position(&mut random, if round % 4 == 0 { 11 } else { 6 }, 10);
        let ((grid, _), mut known) = (read(&start), HashMap::new());
        pool.clear();
        // Each checker sees several positions and has few slots, so that what it remembers could mislead it.
        let mut helped = Checker::new(&grid, hints(&start, &Options::default(), pool.split(1 << 20).0), 1 << 10);
        let mut noise = Random::new(round);
        let mut misled = Checker::new(&grid, |board| grid.moves(board).nth(noise.below(3)), 1 << 10);
        for position in start.legal_moves().into_iter().take(6).map(|action| start.play(action)).chain([start]) {
            let (wins, board) = (wins_by_brute_force(position, &mut known), read(&position).1);
            assert_eq!(helped.wins(board), wins, "{position}");
            assert!(wins || !misled.wins(board), "{position}");
            assert!(!(wins && grid.is_counted_out(board)), "{position}");
            lost += u32::from(!wins);
        }
    }
    assert!(lost > 500, "{lost}");
}
