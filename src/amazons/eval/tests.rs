//! Compares the networks' inputs with naive code that walks the board, and the instruction sets with each other.

use std::collections::VecDeque;

use super::counts::{BoardCounts, SIDE_GROUPS};
use super::evaluator::{Evaluator, NetworkSet, RatedStep};
use super::inputs::{Inputs, NO_SQUARE};
use super::network::Evaluation;
use super::terrain::Terrain;
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::geometry::{Geometry, Word};
use crate::amazons::position::{Position, with_word};
use crate::amazons::tests::{positions, walk};
use crate::game::{Coordinates, Rules};
use crate::search::{Options, Searchable, Weights};
use crate::util::bits::{Bitboard128, Bits, Square};
use crate::util::random::Random;
use crate::util::simd::{Cpu, InstructionSet, MAX_LANES, Scalar, with_cpu};

fn distances(position: &Position, amazons: Bitboard128, most_steps: i8) -> [u8; 128] {
    let mut distances = [u8::MAX; 128];
    let mut queue: VecDeque<_> = amazons.squares().map(|square| (square, 0)).collect();
    while let Some((from, distance)) = queue.pop_front() {
        for to in walk(position, from, position.board.empty, most_steps) {
            if distances[to.index()] == u8::MAX {
                distances[to.index()] = distance + 1;
                queue.push_back((to, distance + 1));
            }
        }
    }
    distances
}

/// The squares of `within` that a king can walk to from `start`.
fn connected(position: &Position, start: Square, within: Bitboard128) -> Bitboard128 {
    let (mut found, mut queue) = (Bitboard128::bit(start), vec![start]);
    while let Some(from) = queue.pop() {
        for to in walk(position, from, within & !found, 1) {
            found |= Bitboard128::bit(to);
            queue.push(to);
        }
    }
    found
}

#[test]
fn territory_and_fights_agree_with_a_breadth_first_search() {
    for position in positions(3, 400) {
        let mut features = BoardCounts::default();
        with_word!(position, |geometry, board| with_cpu!(InstructionSet::best(), |cpu| {
            features.measure(cpu, geometry, &[board; MAX_LANES]);
        }));
        let sides = [position.board.ours, position.board.theirs];
        for (feature, most_steps, horizon) in [(0, 12, 3), (1, 1, u8::MAX)] {
            let both = sides.map(|side| distances(&position, side, most_steps));
            for side in 0..2 {
                let first = (0..128).filter(|&at| both[side][at] < both[1 - side][at] && both[side][at] <= horizon);
                assert_eq!(features.board[side * SIDE_GROUPS].0[0][feature], first.count() as u8, "{position}");
            }
        }
        let both = sides.map(|side| distances(&position, side, 1));
        let is_contested = |square: &Square| both.iter().all(|distances| distances[square.index()] < u8::MAX);
        let contested = position.board.empty.squares().filter(is_contested);
        let passable = contested.fold(sides[0] | sides[1], |set, square| set | Bits::bit(square));
        for side in 0..2 {
            for (amazon, [.., last]) in sides[side].squares().zip(features.amazons(side)) {
                let fight = connected(&position, amazon, passable);
                let expected =
                    [position.board.empty, sides[1 - side], sides[side]].map(|set| (fight & set).count() as u8);
                assert_eq!(last.0[0][5..], expected, "{position}");
            }
        }
    }
}

#[test]
fn a_choke_is_a_square_whose_neighbours_fall_apart() {
    for position in positions(5, 400) {
        let Position { geometry, board: Board { ours, theirs, empty }, .. } = position;
        let chokes = Terrain::new(Scalar, geometry, geometry.files.into(), empty).chokes(ours | theirs | empty);
        for square in geometry.all.squares() {
            let around = geometry.neighbours(square) & (ours | theirs | empty);
            let falls_apart = around.any() && connected(&position, around.lowest(), around) != around;
            assert_eq!(chokes.has(square), empty.has(square) && falls_apart, "{position} {square:?}");
        }
    }
}

#[test]
fn squares_are_linked_to_their_neighbours_and_to_those_a_queens_move_away() {
    for position in positions(6, 200) {
        let (Position { geometry, board, .. }, mut inputs) = (position, Inputs::default());
        inputs.read(geometry, &board, Stage::ToSlide);
        let lines_of = |square: Square| {
            let ended = inputs.line_ends.iter().filter(|(index, _)| *index == inputs.index(square));
            Vec::from_iter(ended.flat_map(|(_, lines)| *lines).chain(inputs.squares[inputs.index(square)].lines))
        };
        for from in board.unburnt().squares() {
            let neighbours = inputs.squares[inputs.index(from)].neighbours;
            let expected = geometry.neighbours(from) & board.unburnt();
            assert!(expected.squares().all(|square| neighbours.contains(&(inputs.index(square) as u8))), "{position}");
            assert_eq!(neighbours.iter().filter(|&&index| index != NO_SQUARE).count(), expected.count() as usize);
            for to in board.unburnt().squares().filter(|&to| to != from) {
                let shared = lines_of(from).iter().filter(|line| lines_of(to).contains(line)).count();
                let is_in_sight = geometry.queen_reach(from, board.empty | Bits::bit(to)).has(to);
                assert_eq!(shared, usize::from(is_in_sight), "{position} {from:?} {to:?}");
            }
        }
    }
}

/// The evaluation and the steps of the board, and of the board after its last slide.
fn outputs<W: Word>(
    cpu: impl Cpu,
    geometry: &'static Geometry<W>,
    board: Board<W>,
) -> Vec<(Evaluation, Vec<RatedStep>)> {
    let mut evaluator = Evaluator::new(cpu, geometry, &NetworkSet::built_in());
    let mut outputs = vec![(evaluator.evaluate(board, Stage::ToSlide), evaluator.steps())];
    if let Some(slide) = outputs[0].1.last() {
        let (board, stage) = board.after(Stage::ToSlide, slide.step);
        outputs.push((evaluator.evaluate(board, stage), evaluator.steps()));
    }
    outputs
}

#[test]
fn every_instruction_set_and_word_gives_the_same_outputs() {
    for position in positions(4, 200) {
        let expected = outputs(Scalar, position.geometry, position.board);
        for instruction_set in InstructionSet::available() {
            let found =
                with_word!(position, |geometry, board| with_cpu!(instruction_set, |cpu| outputs(cpu, geometry, board)));
            assert_eq!(found, expected, "{position} {}", instruction_set.name());
        }
    }
}

#[test]
fn a_board_has_the_value_of_its_images() {
    for position in positions(9, 100) {
        let (files, ranks) = position.size();
        let value = |geometry, board| with_cpu!(InstructionSet::best(), |cpu| outputs(cpu, geometry, board)[0].0);
        // A quarter turn and a reflection generate all eight symmetries.
        for (is_turned, width, height) in [(false, files, ranks), (true, ranks, files)] {
            let image = |set: Bitboard128| {
                set.squares().fold(Bitboard128::NONE, |image, square| {
                    let Coordinates { file, rank } = Coordinates::at(square, files);
                    let (row, column) = if is_turned { (file, rank) } else { (rank, file) };
                    image | Bits::bit(Square(row * width + width - 1 - column))
                })
            };
            let Board { ours, theirs, empty } = position.board;
            let board = Board { ours: image(ours), theirs: image(theirs), empty: image(empty) };
            assert_eq!(
                value(Geometry::of(width, height), board),
                value(position.geometry, position.board),
                "{position}"
            );
        }
    }
}

#[test]
fn the_policy_rates_every_slide_once() {
    for position in positions(7, 100) {
        let mut steps =
            Vec::from_iter(outputs(Scalar, position.geometry, position.board)[0].1.iter().map(|rated| rated.step));
        steps.sort();
        let mut expected = Vec::from_iter(position.legal_moves().into_iter().map(Move::slide));
        expected.dedup();
        assert_eq!(steps, expected, "{position}");
    }
}

#[test]
fn the_policy_finds_the_slide_that_the_evaluation_likes_best() {
    let (mut random, mut found) = (Random::new(8), 0);
    for _ in 0..100 {
        let mut position = Position::from_fen("2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2 w").unwrap();
        for _ in 0..random.below(8) {
            position = position.play(*random.pick(&position.legal_moves()).unwrap());
        }
        let mut rated = with_cpu!(InstructionSet::best(), |cpu| {
            Evaluator::new(cpu, position.geometry, &NetworkSet::built_in())
                .rate_moves(position.board, &position.legal_moves())
        });
        rated.retain(|rated| rated.shot_gap == 0);
        rated.sort_by_key(|rated| rated.slide_gap);
        let values = Vec::from_iter(rated.iter().map(|rated| rated.slide.centipawns));
        found += usize::from(values[..8].iter().max() == values.iter().max());
    }
    // By chance it would be one in seven.
    assert!(found > 70, "{found}");
}

#[test]
fn the_side_with_fewer_amazons_is_far_behind_at_the_start() {
    for (fen, sign) in [
        ("3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q6 w", -1),
        ("3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q6 b", 1),
        ("Q9/10/10/10/10/10/10/10/10/qqqqqqqq2 w", -1),
    ] {
        let centipawns = Position::from_fen(fen).unwrap().evaluate(&Options::default());
        assert!(sign * centipawns > 300, "{fen} is rated {centipawns}");
    }
}
