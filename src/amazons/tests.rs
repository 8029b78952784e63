//! Compares the bitboard code with naive code that walks the board square by square.

use super::board::{Board, MAX_AMAZONS, Move};
use super::position::Position;
use crate::game::{Coordinates, Grid, Rules};
use crate::util::bits::{Bitboard128, Bits, Square};
use crate::util::random::Random;
use crate::util::simd::InstructionSet;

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

pub fn positions(seed: u64, count: usize) -> impl Iterator<Item = Position> {
    let mut random = Random::new(seed);
    (0..count).map(move |_| random_position(&mut random, 12, 128))
}

pub fn walk(position: &Position, from: Square, empty: Bitboard128, most_steps: i8) -> Vec<Square> {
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

#[test]
fn moves_agree_with_a_naive_generator() {
    for position in positions(1, 400) {
        let Board { ours, empty, .. } = position.board;
        let mut expected = Vec::new();
        for from in ours.squares() {
            for to in walk(&position, from, empty, 12) {
                let arrows = walk(&position, to, empty | Bits::bit(from), 12);
                expected.extend(arrows.into_iter().map(|arrow| Move { from, to, arrow }));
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
