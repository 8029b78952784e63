//! Compares the features with naive code that walks the board, and the networks with each other.

use std::collections::VecDeque;

use super::evaluator::Evaluator;
use super::features::SIDE_GROUPS;
use super::networks::NetworkSet;
use super::policy::{SQUARE_GROUPS, SquareFeatures};
use super::terrain::Terrain;
use crate::amazons::board::{Board, Stage};
use crate::amazons::geometry::{Geometry, Word};
use crate::amazons::position::{Position, with_word};
use crate::amazons::tests::{positions, walk};
use crate::game::Rules;
use crate::search::Weights;
use crate::util::bits::{Bitboard128, Bits, Square};
use crate::util::random::Random;
use crate::util::simd::{Counts, Cpu, InstructionSet, Scalar, with_cpu};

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
        let features = with_word!(position, |geometry, board| with_cpu!(InstructionSet::best(), |cpu| {
            let mut evaluator = Evaluator::new(cpu, geometry, &NetworkSet::built_in());
            evaluator.evaluate(board, Stage::ToSlide);
            evaluator.features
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
fn a_shadow_is_what_blocking_a_square_takes_from_the_opponent() {
    for position in positions(6, 200) {
        let Position { geometry, board, .. } = position;
        let features = SquareFeatures::<Bitboard128>::new(Scalar, geometry, geometry.files.into(), &board);
        let reach =
            |empty| board.theirs.squares().fold(Bitboard128::NONE, |all, from| all | geometry.queen_reach(from, empty));
        for square in board.empty.squares() {
            let (mut counts, others) = ([Counts::default(); SQUARE_GROUPS], board.empty ^ Bits::bit(square));
            features.measure(&mut Bits::bit(square), &mut counts);
            let lost = reach(board.empty) & others & !reach(others);
            assert_eq!(u32::from(counts[3].0[0][3]), lost.count(), "{position} {square:?}");
        }
    }
}

/// The score and policy gap of each slide, and of each shot after the last slide, in policy order.
fn step_scores<W: Word>(cpu: impl Cpu, geometry: &'static Geometry<W>, board: Board<W>) -> [Vec<[i32; 2]>; 2] {
    let mut evaluator = Evaluator::new(cpu, geometry, &NetworkSet::built_in());
    let (mut slides, mut shots) = (Vec::new(), Vec::new());
    assert!(evaluator.score_steps(&board, Stage::ToSlide, 0..512, &mut slides));
    if let Some(slide) = slides.last() {
        let (board, stage) = board.after(Stage::ToSlide, slide.step);
        assert!(evaluator.score_steps(&board, stage, 0..512, &mut shots));
    }
    [slides, shots].map(|steps| steps.iter().map(|step| [step.score, step.policy_gap]).collect())
}

#[test]
fn every_instruction_set_and_word_gives_the_same_scores() {
    for position in positions(4, 300) {
        let expected = step_scores(Scalar, position.geometry, position.board);
        for instruction_set in InstructionSet::available() {
            let scores = with_word!(position, |geometry, board| with_cpu!(instruction_set, |cpu| step_scores(
                cpu, geometry, board
            )));
            assert_eq!(scores, expected, "{position} {}", instruction_set.name());
        }
    }
}

#[test]
fn the_places_of_the_policy_hold_every_step_once() {
    for position in positions(7, 200) {
        let mut evaluator = Evaluator::new(Scalar, position.geometry, &NetworkSet::built_in());
        let (mut steps, mut scored, mut complete) = (Vec::new(), Vec::new(), false);
        while !complete {
            complete =
                evaluator.score_steps(&position.board, Stage::ToSlide, steps.len()..steps.len() + 7, &mut scored);
            steps.extend(scored.iter().map(|scored| scored.step));
        }
        steps.sort();
        let mut expected: Vec<_> = position.legal_moves().into_iter().map(|action| action.slide()).collect();
        expected.dedup();
        assert_eq!(steps, expected, "{position}");
    }
}

#[test]
fn the_policy_finds_the_slide_that_the_evaluation_likes_best() {
    let (mut random, mut found) = (Random::new(8), 0);
    for _ in 0..200 {
        let mut position = Position::from_fen("2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2 w").unwrap();
        for _ in 0..random.below(8) {
            position = position.play(*random.pick(&position.legal_moves()).unwrap());
        }
        let [slides, _] = step_scores(Scalar, position.geometry, position.board);
        found += usize::from(slides[..8].iter().max() == slides.iter().max());
    }
    // By chance it would be one in seven.
    assert!(found > 140, "{found}");
}
