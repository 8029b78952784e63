//! Tests wins that are far beyond brute force, with an independent checker that takes only hints from the solver.

mod checker;

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::AtomicU64;

use self::checker::{Board as PlainBoard, Checker, Move as PlainMove, moves, squares};
use super::dfpn::Solver;
use super::endgame::Goal;
use crate::amazons::board::{Board, Move};
use crate::amazons::eval::{Evaluator, NetworkSet};
use crate::amazons::geometry::Geometry;
use crate::amazons::position::Position;
use crate::amazons::tests::random_position;
use crate::game::Rules;
use crate::search::{Options, Table, Weights};
use crate::util::bits::{Bitboard, Bitboard64, Bits, Square};
use crate::util::random::Random;
use crate::util::simd::with_cpu;

/// Hints that are known without asking the solver.
type Answers = HashMap<PlainBoard, PlainMove>;
type Check<'a> = &'a mut dyn FnMut(PlainBoard) -> bool;

fn plain_square(position: &Position, Square(index): Square) -> u64 {
    1 << (index / position.geometry.files * 8 + index % position.geometry.files)
}

fn plain_move(position: &Position, Move { from, to, arrow }: Move) -> PlainMove {
    [from, to, arrow].map(|square| plain_square(position, square))
}

/// The side to move is to win.
fn plain_board(position: &Position) -> PlainBoard {
    assert!(position.geometry.files < 8 && position.geometry.ranks <= 8, "too large for the checker");
    let Board { ours, theirs, empty } = position.board;
    let [winner, loser, empty] =
        [ours, theirs, empty].map(|set| set.squares().map(|square| plain_square(position, square)).sum());
    PlainBoard { winner, loser, empty }
}

fn solver_board(position: &Position, PlainBoard { winner, loser, empty }: PlainBoard) -> Board<Bitboard64> {
    let bit = |index: u32| 1 << (index / 8 * u32::from(position.geometry.files) + index % 8);
    let [ours, theirs, empty] =
        [winner, loser, empty].map(|set| Bitboard(squares(set).map(u64::trailing_zeros).map(bit).sum()));
    Board { ours, theirs, empty }
}

/// Gives `job` a way to check that boards of the size of `start` are won. It takes 16 bytes for each of `slots`, and
/// twice that for the solver.
fn audit<T>(start: &Position, answers: &Answers, slots: usize, job: impl FnOnce(Check) -> T) -> T {
    let words = Vec::from_iter((0..4 * slots).map(|_| AtomicU64::new(0)));
    let (geometry, mut choices) = (Geometry::of(start.geometry.files, start.geometry.ranks), Vec::new());
    with_cpu!(Options::default().instruction_set, |cpu| {
        let evaluator = Evaluator::new(cpu, geometry, &NetworkSet::built_in());
        let mut solver = Solver::new(evaluator, Table::new(&words, 1), &|_| true);
        let mut solve = |board| {
            choices.clear();
            let board = solver_board(start, board);
            board.add_moves(geometry, &mut choices);
            Some(plain_move(start, choices[solver.find(board, &choices, Goal::WIN).found.ok()??]))
        };
        let mut checker = Checker::new(|board| answers.get(&board).copied().or_else(|| solve(board)), slots);
        job(&mut |board| checker.wins(board))
    })
}

fn is_checked_win(position: &Position, slots: usize) -> bool {
    audit(position, &Answers::new(), slots, |wins| wins(plain_board(position)))
}

fn swapped(board: PlainBoard) -> PlainBoard {
    PlainBoard { winner: board.loser, loser: board.winner, ..board }
}

fn winning_move(board: PlainBoard, known: &mut HashMap<PlainBoard, Option<PlainMove>>) -> Option<PlainMove> {
    known.get(&board).copied().unwrap_or_else(|| {
        let found = moves(board.winner, board.empty)
            .find(|&action| winning_move(swapped(board.after(action).unwrap()), known).is_none());
        known.insert(board, found);
        found
    })
}

#[test]
fn the_checker_has_the_engines_moves_and_takes_no_other() {
    let mut random = Random::new(3);
    for _ in 0..200 {
        let position = random_position(&mut random, 6, 12);
        let board = plain_board(&position);
        let legal = BTreeSet::from_iter(position.legal_moves().into_iter().map(|action| plain_move(&position, action)));
        assert_eq!(BTreeSet::from_iter(moves(board.winner, board.empty)), legal, "{position}");
        let sets = || squares(board.winner | board.loser | board.empty).chain([0, board.winner, board.empty]);
        for action in sets().flat_map(|from| sets().flat_map(move |to| sets().map(move |arrow| [from, to, arrow]))) {
            assert_eq!(board.after(action).is_some(), legal.contains(&action), "{position} {action:?}");
        }
    }
}

#[test]
fn the_checker_passes_won_positions_and_no_lost_one() {
    let (mut random, mut lost, mut hints) = (Random::new(4), 0, HashMap::new());
    // One checker sees them all, so that what it remembers could mislead it.
    let hint = |board| winning_move(board, &mut hints).or_else(|| moves(board.winner, board.empty).next());
    let mut checker = Checker::new(hint, 1 << 16);
    for _ in 0..600 {
        let position = random_position(&mut random, 6, 9);
        let (ours, mut known) = (plain_board(&position), HashMap::new());
        assert_eq!(is_checked_win(&position, 1 << 8), winning_move(ours, &mut known).is_some(), "{position}");
        for board in [ours, swapped(ours)] {
            let wins = winning_move(board, &mut known).is_some();
            assert_eq!(checker.wins(board), wins, "{position}");
            assert!(!(wins && swapped(board).is_counted_out()), "{position}");
            lost += u32::from(!wins);
        }
    }
    assert!(lost > 200, "{lost}");
}

#[test]
fn no_first_move_passes_on_four_by_four() {
    let start = Position::from_fen("1qq1/q2q/Q2Q/1QQ1 w").unwrap();
    let board = plain_board(&start);
    for action in moves(board.winner, board.empty) {
        assert!(!audit(&start, &Answers::from([(board, action)]), 1 << 14, |wins| wins(board)), "{action:?}");
    }
}

#[test]
fn the_first_player_wins_five_by_five_and_four_by_six() {
    for fen in ["1q1q1/q3q/5/Q3Q/1Q1Q1 w", "1qq1/q2q/4/4/Q2Q/1QQ1 w"] {
        assert!(is_checked_win(&Position::from_fen(fen).unwrap(), 1 << 18), "{fen}");
    }
}

// The proof that the first player wins on 6×5.

const START: &str = "1q2q1/q4q/6/Q4Q/1Q2Q1 w";
const FIRST_MOVE: &str = "a2c4,c4b3";
const ANSWERS: &str = include_str!("../../../../tests/data/amazons-6x5-answers.tsv");
const REPLIES: usize = 221;

struct Strategy {
    start: Position,
    after_first_move: PlainBoard,
    answers: Answers,
}

fn strategy() -> Strategy {
    let start = Position::from_fen(START).unwrap();
    // Spelt out, so that the claim does not rest on the engine's reading of a FEN.
    let board = PlainBoard { winner: 0x2112, loser: 0x12_2100_0000, empty: 0x2d_1e3f_1e2d };
    assert!(board == plain_board(&start));
    let first = start.parse_move(FIRST_MOVE).unwrap();
    let answers = ANSWERS.lines().skip(1).map(|line| {
        let (reply, answer) = line.split_once('\t').unwrap();
        let position = start.play(first).play(start.play(first).parse_move(reply).unwrap());
        (plain_board(&position), plain_move(&start, position.parse_move(answer).unwrap()))
    });
    Strategy { start, after_first_move: board.after(plain_move(&start, first)).unwrap(), answers: answers.collect() }
}

fn square_name(square: u64) -> String {
    let index = square.trailing_zeros() as u8;
    format!("{}{}", char::from(b'a' + index % 8), index / 8 + 1)
}

#[test]
fn every_reply_has_an_answer() {
    let Strategy { after_first_move: board, answers, .. } = strategy();
    assert_eq!((board.replies().count(), answers.len()), (REPLIES, REPLIES));
    assert!(board.replies().all(|reply| reply.after(answers[&reply]).is_some()));
}

/// `AUDIT_REPLIES=FIRST-LAST` checks only some, counted from 1.
#[test]
#[ignore = "takes hours"]
fn every_reply_loses() {
    let Strategy { start, after_first_move: board, answers } = strategy();
    let range = std::env::var("AUDIT_REPLIES").unwrap_or_else(|_| format!("1-{REPLIES}"));
    let ends = range.split_once('-').and_then(|(first, last)| first.parse().ok().zip(last.parse().ok()));
    let (first, last): (usize, usize) = ends.expect("AUDIT_REPLIES is FIRST-LAST");
    assert!(1 <= first && first <= last && last <= REPLIES, "the replies are 1 to {REPLIES}");
    let replies = (1..).zip(moves(board.loser, board.empty).zip(board.replies()));
    audit(&start, &answers, 1 << 26, |wins| {
        for (number, (action, reply)) in replies.take(last).skip(first - 1) {
            let [from, to, arrow] = action.map(square_name);
            assert!(wins(reply), "reply {number}, {from}{to},{to}{arrow}, is not shown to lose");
            println!("reply {number}, {from}{to},{to}{arrow}, loses");
        }
    });
}
