//! Results, margins, mates and the bounds of regions against brute force.
//! `SOLVER_POSITIONS` and `SWEEP_SEED` make it longer, as `scripts/sweep.sh` does.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;

use self::Question::{Allows, CanHelp, Fills, HasValue, Loses, Wins};
use super::table::shape_key;
use super::territory::{Filler, Territory, least_waste};
use crate::amazons::board::Board;
use crate::amazons::geometry::Geometry;
use crate::amazons::position::Position;
use crate::amazons::tests::{positions, random_position};
use crate::game::{Rules, Side};
use crate::search::{Limits, Memory, Options, Request, Searchable, Signals, Table};
use crate::util::bits::{Bitboard, Bitboard128, Bits};
use crate::util::random::Random;

type Plain = Board<Bitboard128>;

/// What can be asked about the side to move, with a number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    /// Can it make so many moves while the opponent stands still?
    Fills,
    HasValue,
    /// Within so many plies.
    Wins,
    Loses,
    /// Can the opponent make so many moves, if the mover may move or not before each?
    Allows,
    CanHelp,
}

/// Plain search over every move, which knows only the rules.
struct BruteForce {
    geometry: &'static Geometry<Bitboard128>,
    known: HashMap<(Question, u64, i32), bool>,
}

impl BruteForce {
    fn new(position: &Position) -> Self {
        Self { geometry: position.geometry, known: HashMap::new() }
    }

    fn children(&self, board: Plain) -> impl Iterator<Item = Plain> + use<> {
        let mut moves = Vec::new();
        board.add_moves(self.geometry, &mut moves);
        moves.into_iter().map(move |action| board.play(action))
    }

    fn holds(&mut self, question: Question, board: Plain, number: i32) -> bool {
        let key = (question, board.key(0), number);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let (mut children, squares) = (self.children(board), board.empty.count() as i32);
        let holds = match question {
            Fills | Allows | CanHelp | HasValue if number > squares => false,
            Fills | Allows | CanHelp if number <= 0 => true,
            HasValue if number <= -squares => true,
            Fills => children.any(|child| self.holds(Fills, child.passed(), number - 1)),
            HasValue if !board.can_move(self.geometry) => !self.holds(Fills, board.passed(), 1 - number),
            HasValue => children.any(|child| !self.holds(HasValue, child, 2 - number)),
            Wins => number > 0 && children.any(|child| self.holds(Loses, child, number - 1)),
            Loses => children.all(|child| self.holds(Wins, child, number - 1)),
            Allows | CanHelp => {
                let mut answers = children
                    .chain([board.passed()])
                    .map(|board| self.children(board).any(|child| self.holds(question, child, number - 1)));
                if question == Allows { answers.all(|goes_on| goes_on) } else { answers.any(|goes_on| goes_on) }
            }
        };
        self.known.insert(key, holds);
        holds
    }

    /// The greatest number for which the question holds.
    fn most(&mut self, question: Question, board: Plain) -> i32 {
        let squares = board.empty.count() as i32;
        (-squares..=squares).rfind(|&number| self.holds(question, board, number)).unwrap()
    }

    fn value(&mut self, board: Plain) -> i32 {
        self.most(HasValue, board)
    }

    /// Whether the mover would do better if it could pass.
    fn is_zugzwang(&mut self, board: Plain) -> bool {
        self.value(board) < -self.value(board.passed())
    }

    /// The length of the game if the winner hurries and the loser holds out.
    fn plies(&mut self, board: Plain) -> i32 {
        let question = if self.holds(HasValue, board, 1) { Wins } else { Loses };
        (0..).find(|&plies| self.holds(question, board, plies)).unwrap()
    }
}

fn any_square(random: &mut Random, squares: Bitboard128) -> Bitboard128 {
    squares.squares().nth(random.below(squares.count().max(1) as usize)).map_or(Bits::NONE, Bits::bit)
}

/// Up to `size` connected squares of `space`. They branch and wind more than they spread, as defects and zugzwang need.
fn grow_region(random: &mut Random, geometry: &Geometry<Bitboard128>, space: Bitboard128, size: usize) -> Bitboard128 {
    (1..size).fold(any_square(random, space), |region, _| {
        let choices = (0..1 + random.below(4)).map(|_| any_square(random, geometry.dilate(region) & space & !region));
        region | choices.min_by_key(|&square| (geometry.dilate(square) & region).count()).unwrap()
    })
}

/// A region of up to `size` squares, with amazons of both sides in turn, or of one alone.
fn region(random: &mut Random, geometry: &Geometry<Bitboard128>, space: Bitboard128, size: usize) -> Plain {
    let (squares, is_held) = (grow_region(random, geometry, space, size), random.below(3) == 0);
    let amazons = if is_held { 1 + random.below(4) / 3 } else { 2 + random.below(size / 2).min(2) };
    let board = (0..amazons).fold(Board { empty: squares, ..Plain::default() }, |board, _| {
        let amazon = any_square(random, board.empty);
        let board = Board { ours: board.ours | amazon, empty: board.empty ^ amazon, ..board };
        if is_held { board } else { board.passed() }
    });
    if random.below(2) == 0 { board } else { board.passed() }
}

/// One to three regions, as large as brute force can bear. Zugzwang is rare, so it is sought for some.
fn ending(random: &mut Random) -> Position {
    loop {
        let mut position = random_position(random, 10, 0);
        let (geometry, regions, mut truth) = (position.geometry, 1 + random.below(3), BruteForce::new(&position));
        let (mut board, mut space) = (Plain::default(), geometry.all);
        for _ in 0..regions {
            let size = [9, 5, 4][regions - 1] + random.below([4, 4, 3][regions - 1]);
            let tries = if random.below(12) == 0 { 200 } else { 0 };
            let mut sought = (0..tries).map(|_| region(random, geometry, space, size.min(7)));
            let found = sought.find(|&region| truth.is_zugzwang(region));
            let Board { ours, theirs, empty } = found.unwrap_or_else(|| region(random, geometry, space, size));
            board = Board { ours: board.ours | ours, theirs: board.theirs | theirs, empty: board.empty | empty };
            space &= !geometry.dilate(board.unburnt());
        }
        position.board = board;
        if board.theirs.any() && position.ending().is_none() {
            return position;
        }
    }
}

#[derive(Debug, Default)]
struct Kinds {
    won: u64,
    separate: u64,
    several_regions: u64,
    several_fights: u64,
    defective: u64,
    zugzwang: u64,
}

fn check_regions(position: &Position, truth: &mut BruteForce, kinds: &mut Kinds) -> bool {
    let board = if position.turn == Side::P1 { position.board } else { position.board.passed() };
    let parts = position.geometry.parts(board.unburnt()).map(|part| board.within(part)).filter(|part| part.empty.any());
    let (views, mut fights, mut is_defective) = (position.regions(&Options::default()).unwrap(), 0, false);
    for (region, view) in parts.zip(&views) {
        let is_fight = region.ours.any() && region.theirs.any();
        assert_eq!(view.squares.len() as u32, region.empty.count(), "{position}");
        for (region, bounds) in [(region, &view.p1), (region.passed(), &view.p2)] {
            let [least, most] = [Allows, CanHelp].map(|question| truth.most(question, region.passed()));
            assert!(bounds.least == least && bounds.most >= most && (is_fight || bounds.most == least), "{position}");
            is_defective |= !is_fight && region.ours.any() && most < view.squares.len() as i32;
        }
        fights += u32::from(is_fight);
    }
    kinds.several_regions += u64::from(views.len() > 1);
    kinds.several_fights += u64::from(fights > 1);
    kinds.defective += u64::from(is_defective);
    fights == 0
}

fn check_searches(
    position: Position,
    is_separate: bool,
    truth: &mut BruteForce,
    memory: &mut Memory,
    random: &mut Random,
) {
    let (value, plies) = (truth.value(position.board), truth.plies(position.board));
    let mate = if value > 0 { (plies + 1) / 2 } else { -plies / 2 };
    let mut search = |limits| {
        let mut request = Request::new(position, limits);
        request.options.threads = 1 + usize::from(random.below(10) == 0);
        // Mostly the table is kept, with what it holds from boards of other sizes.
        if random.below(4) == 0 {
            memory.forget();
        }
        memory.search(&request, &Signals::default(), &|_| ())
    };
    let solved = search(Limits::solve());
    let (line, claimed) = (&solved.best().moves, solved.best().score.mate().unwrap());
    assert_eq!(solved.margin(), Some(value.abs_diff(i32::from(value > 0))), "{position}");
    assert!(claimed / mate >= 1 && (claimed == mate || !is_separate), "{position}: mate {claimed}, not {mate}");
    line.iter().fold((position.board, value), |(board, value), &action| {
        assert_eq!(truth.value(board.play(action)), 1 - value, "{position}: {line:?}");
        (board.play(action), 1 - value)
    });
    let moves = mate.unsigned_abs();
    for limit in [moves - 1, moves, moves + 2].into_iter().filter(|&limit| limit > 0) {
        let found = search(Limits { mate: Some(limit), ..Limits::default() });
        let within = found.best().score.mate().filter(|found| (1..=limit as i32).contains(found));
        assert_eq!(within, Some(mate).filter(|_| mate > 0 && limit >= moves), "{position}: mate {limit}");
        assert!(within.is_none() || truth.plies(position.board.play(found.best().moves[0])) == plies - 1, "{position}");
    }
}

#[test]
fn results_margins_mates_and_regions_agree_with_brute_force() {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let (mut random, count) =
        (Random::new(setting("SWEEP_SEED").unwrap_or(1)), setting("SOLVER_POSITIONS").unwrap_or(600));
    let (mut memory, mut kinds) = (Memory::new(1).unwrap(), Kinds::default());
    for _ in 0..count {
        let position = ending(&mut random);
        let mut truth = BruteForce::new(&position);
        let is_separate = check_regions(&position, &mut truth, &mut kinds);
        check_searches(position, is_separate, &mut truth, &mut memory, &mut random);
        let value = truth.value(position.board);
        kinds.won += u64::from(value > 0);
        kinds.separate += u64::from(is_separate);
        kinds.zugzwang += u64::from(truth.is_zugzwang(position.board));
    }
    println!("{kinds:?}");
    let Kinds { won, separate, several_regions, several_fights, defective, zugzwang } = kinds;
    let rarest = [won, count - won, separate, several_regions, several_fights, defective, zugzwang].into_iter().min();
    assert!(rarest >= Some(count / 200), "{kinds:?}");
}

fn table_words() -> Vec<AtomicU64> {
    (0..1 << 16).map(|_| AtomicU64::new(0)).collect()
}

#[test]
fn territories_hold_the_moves_that_brute_force_finds() {
    let (mut random, words, mut defective, mut from_forecast) = (Random::new(2), table_words(), 0, 0);
    let position = Position::from_fen("7q/8/8/8/8/8/8/Q7 w").unwrap();
    let (geometry, mut truth) = (position.geometry, BruteForce::new(&position));
    for _ in 0..3000 {
        // Half have a room, and all have passages that wind away from it.
        let room = Bitboard([0b1, 0b11_0000_0011_0000_0011][random.below(2)] << 19);
        let passages = geometry.all.squares().filter(|_| random.below(7) < 2);
        let squares = geometry.flood(room, passages.fold(room, |all, square| all | Bits::bit(square)));
        let amazon = Bitboard128::bit(squares.squares().nth(random.below(squares.count() as usize)).unwrap());
        if squares.count() > 14 {
            continue;
        }
        let territory = Territory::open(amazon, squares ^ amazon);
        let board = Board { ours: amazon, theirs: Bits::NONE, empty: territory.empty };
        let (moves, position) = (truth.most(Fills, board), Position { board, ..position });
        let capacity = Filler::new(geometry, Table::new(&words, 1)).settle(territory, &mut |_| true);
        assert_eq!(capacity.exact(), Some(moves), "{position}");
        let (waste, bound) =
            (territory.empty.count() as i32 - moves, least_waste(geometry, territory, 99, &mut |_| true).unwrap());
        assert!(bound <= waste, "{position}");
        (defective, from_forecast) = (defective + i32::from(waste > 0), from_forecast + i32::from(bound > 0));
    }
    assert!(defective > 20 && from_forecast > 0, "{defective} defective, {from_forecast} from_forecast");
}

#[test]
fn a_large_room_does_not_hide_a_defect() {
    // The amazon can end in only one passage. To come back from the right one, it must give up h9.
    let position = Position::from_fen("1******1*q/*1****1***/1******1**/*1****1***/1******1**/10/10/10/4Q5 w").unwrap();
    let (words, mut steps, Board { ours, empty, .. }) = (table_words(), 0, position.board);
    let mut permit = |more| {
        steps += more;
        steps < 1_000_000
    };
    let capacity =
        Filler::new(position.geometry, Table::new(&words, 1)).settle(Territory::open(ours, empty), &mut permit);
    assert_eq!((empty.count(), capacity.exact()), (49, Some(48)), "{capacity:?}");
}

#[test]
fn a_neck_is_every_square_that_cuts() {
    for Position { geometry, board, .. } in positions(3, 200) {
        let (chokes, parts) = (geometry.chokes(board.empty), geometry.parts(board.empty).count());
        for square in board.empty.squares() {
            let around = geometry.neighbours(square) & board.empty;
            assert_eq!(chokes.has(square), geometry.parts(around).count() > 1);
            assert!(chokes.has(square) || geometry.parts(board.empty ^ Bits::bit(square)).count() <= parts);
        }
    }
}

#[test]
fn a_shape_has_one_key_wherever_and_however_it_lies() {
    let key = |fen| {
        let Position { geometry, board, .. } = Position::from_fen(fen).unwrap();
        shape_key(geometry, [board.ours, board.theirs, board.empty], 0)
    };
    let same = ["Q2/q** w", "**q/2Q w", "****/*Q2/*q** w", "qQ/*1/*1 w", "1*/1*/Qq w"].map(key);
    assert_eq!(same, [same[0]; 5]);
    assert!(!["q2/Q** w", "Q2/*q* w", "Q2/q1* w"].map(key).contains(&same[0]));
}
