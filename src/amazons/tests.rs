//! The bitboard code against plain code that walks the board square by square.

use std::collections::VecDeque;

use super::board::{Board, MAX_AMAZONS, Move, Stage};
use super::eval::{Evaluator, Network};
use super::geometry::{Geometry, Word};
use super::position::{Position, with_word};
use crate::game::{Coordinates, Grid, Rules};
use crate::search::Weights;
use crate::util::bits::{Bitboard128, Bits, Square};
use crate::util::random::Random;
use crate::util::simd::{Cpu, InstructionSet, Scalar, with_cpu};

const DIRECTIONS: [(i8, i8); 8] = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];

/// A board of any shape up to `most_side`, with at most `most_empty` empty squares.
pub fn random_position(random: &mut Random, most_side: usize, most_empty: usize) -> Position {
    let (files, ranks) = (1 + random.below(most_side), 1 + random.below(most_side));
    if !(2..=128).contains(&(files * ranks)) {
        return random_position(random, most_side, most_empty);
    }
    let mut cells = Vec::new();
    for letter in ['Q', 'q'] {
        cells.extend(vec![Some(letter); 1 + random.below((files * ranks / 6).clamp(1, MAX_AMAZONS))]);
    }
    let empty = (files * ranks - cells.len()).min(most_empty);
    cells.extend(vec![None; empty - random.below(1 + empty / 2)]);
    cells.resize(files * ranks, Some('*'));
    random.shuffle(&mut cells);
    let grid = Grid { files: files as u8, ranks: ranks as u8, cells };
    Position::from_fen(&format!("{grid} {}", ['w', 'b'][random.below(2)])).unwrap()
}

fn positions(seed: u64, count: usize) -> impl Iterator<Item = Position> {
    let mut random = Random::new(seed);
    (0..count).map(move |_| random_position(&mut random, 12, 128))
}

fn walk(position: &Position, from: Square, empty: Bitboard128, most_steps: i8) -> Vec<Square> {
    let (files, ranks) = (position.geometry.files, position.geometry.ranks);
    let start = Coordinates::at(from, files);
    let ray = |(east, north): (i8, i8)| {
        let step = move |n| Coordinates {
            file: (start.file as i8 + east * n) as u8,
            rank: (start.rank as i8 + north * n) as u8,
        };
        let on_board = (1..=most_steps).map(step).take_while(|square| square.file < files && square.rank < ranks);
        on_board
            .map(|square| Square(square.rank * files + square.file))
            .take_while(|&square| empty.has(square))
            .collect::<Vec<_>>()
    };
    DIRECTIONS.into_iter().flat_map(ray).collect()
}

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

#[test]
fn moves_agree_with_a_naive_generator() {
    for position in positions(1, 400) {
        let Board { ours, empty, .. } = position.board;
        let mut expected = Vec::new();
        for from in ours.squares() {
            for to in walk(&position, from, empty, 12) {
                expected.extend(walk(&position, to, empty | Bits::bit(from), 12).into_iter().map(|arrow| Move {
                    from,
                    to,
                    arrow,
                }));
            }
        }
        expected.sort();
        assert_eq!(position.legal_moves(), expected, "{position}");
        assert_eq!(position.perft(1, InstructionSet::best(), &|| false), Some(expected.len() as u64), "{position}");
        assert_eq!(position.ending().is_some(), expected.is_empty(), "{position}");
    }
}

#[test]
fn notations_round_trip() {
    for position in positions(2, 300) {
        assert_eq!(Position::from_fen(&position.to_string()).unwrap().board, position.board);
        for action in position.legal_moves().into_iter().step_by(37) {
            let [from, to, arrow] = &position.move_view(action).path[..] else { panic!("a move has three squares") };
            for text in [
                position.move_view(action).text,
                format!("{from}-{to}/{arrow}"),
                format!("{from}{to}{arrow}").to_uppercase(),
            ] {
                assert_eq!(position.parse_move(&text), Ok(action), "{position} {text}");
            }
        }
    }
}

#[test]
fn territory_agrees_with_a_breadth_first_search() {
    for position in positions(3, 400) {
        let counts = with_word!(position, |geometry, board| with_cpu!(InstructionSet::best(), |cpu| {
            let mut evaluator = Evaluator::new(cpu, geometry, Network::built_in());
            evaluator.evaluate(board, Stage::ToSlide);
            evaluator.features().board[0]
        }));
        for (feature, most_steps, horizon) in [(0, 12, 3), (2, 1, u8::MAX)] {
            let both = [position.board.ours, position.board.theirs].map(|side| distances(&position, side, most_steps));
            for side in 0..2 {
                let first = (0..128).filter(|&at| both[side][at] < both[1 - side][at] && both[side][at] <= horizon);
                assert_eq!(counts[feature + side], first.count() as i16, "{position}");
            }
        }
    }
}

fn step_scores<W: Word>(cpu: impl Cpu, geometry: &'static Geometry<W>, board: Board<W>) -> Vec<i32> {
    let (mut evaluator, mut steps) = (Evaluator::new(cpu, geometry, Network::built_in()), Vec::new());
    let (mut slides, mut shots) = (Vec::new(), Vec::new());
    evaluator.score_steps(&board, Stage::ToSlide, &mut steps, &mut slides);
    if let Some(&Move { from, to, .. }) = steps.last() {
        evaluator.score_steps(&board.slide(from, to), Stage::ToShoot(to), &mut steps, &mut shots);
    }
    [slides, shots].concat()
}

#[test]
fn every_instruction_set_and_word_gives_the_same_scores() {
    for position in positions(4, 400) {
        let fastest = with_word!(position, |geometry, board| with_cpu!(InstructionSet::best(), |cpu| step_scores(
            cpu, geometry, board
        )));
        assert_eq!(fastest, with_word!(position, |geometry, board| step_scores(Scalar, geometry, board)), "{position}");
        assert_eq!(fastest, step_scores(Scalar, position.geometry, position.board), "{position}");
    }
}
