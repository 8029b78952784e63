//! Compares the tablebases with a naive solver, and each position's value with those of its children.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::build::Workers;
use super::in_memory::MemoryTable;
use super::index::{Coverage, number_of};
use super::ledger::{Ledger, Loss, Run};
use super::table::{Distance, TableFile, Tablebase, look_up_in_column, sort_into_column};
use crate::onitama::deal::Deal;
use crate::onitama::position::Position;
use crate::onitama::tests::{random_deal, random_position};
use crate::util::random::Random;
use crate::util::simd::InstructionSet;

fn built(table: &mut MemoryTable, deal: Deal, threads: usize, instruction_set: InstructionSet) -> Tablebase<'_> {
    let (cards, polls) = (deal.sorted(), AtomicUsize::new(0));
    // Interrupting the build again and again must change nothing.
    let stopped = || polls.fetch_add(1, Relaxed) % 30 > 26;
    while table.complete_for(&cards).is_none() {
        table.build(&cards, &Workers { threads, instruction_set, stopped: &stopped, progress: &|| () }, &|_| ());
    }
    table.complete_for(&cards).unwrap()
}

/// A position's outcome from its children's, where a finished game ends in 0.
fn best_of(children: impl Iterator<Item = Distance>) -> Distance {
    let preference = |child: &Distance| match *child {
        Distance::EndsIn(plies) if plies % 2 == 0 => 10_000 - i32::from(plies),
        Distance::EndsIn(plies) => i32::from(plies) - 10_000,
        Distance::Endless => 0,
    };
    match children.max_by_key(preference) {
        Some(Distance::EndsIn(plies)) => Distance::EndsIn(plies + 1),
        Some(Distance::Endless) => Distance::Endless,
        None => Distance::EndsIn(0),
    }
}

/// Every position that `start` leads to, solved by looking one ply further until nothing changes.
fn solve_plainly(start: Position) -> Vec<(Position, Distance)> {
    let (mut positions, mut numbers) = (vec![start], HashMap::from([(start.hash(), 0)]));
    let mut children: Vec<Vec<usize>> = Vec::new();
    while let Some(&position) = positions.get(children.len()) {
        let mut number = |child: Position| {
            *numbers.entry(child.hash()).or_insert_with(|| {
                positions.push(child);
                positions.len() - 1
            })
        };
        children.push(position.moves().iter().map(|&action| number(position.after(action))).collect());
    }
    let mut outcomes = vec![Distance::Endless; positions.len()];
    loop {
        let next: Vec<_> = children.iter().map(|list| best_of(list.iter().map(|&child| outcomes[child]))).collect();
        if std::mem::replace(&mut outcomes, next) == outcomes {
            return positions.into_iter().zip(outcomes).filter(|(position, _)| !position.is_over()).collect();
        }
    }
}

#[test]
fn three_men_agree_with_a_plain_solver() {
    let (mut random, mut table) = (Random::new(1), MemoryTable::new(Coverage { men: 3 }).unwrap());
    // With the second deal, passes are common.
    for deal in [Deal::shuffled(1, None), Deal::parse("dog,fox,kirin,tiger,bear").unwrap()] {
        let table = built(&mut table, deal, 1, InstructionSet::best());
        let solved = solve_plainly(random_position(&mut random, deal, [1, 0]));
        assert!(solved.len() > 100_000);
        solved
            .into_iter()
            .for_each(|(position, outcome)| assert_eq!(table.probe(&position), Some(outcome), "{position}"));
    }
}

/// Checks `samples` positions that the table has.
fn check_against_children(table: Tablebase, deal: Deal, mut samples: usize) {
    let (mut random, men) = (Random::new(1), table.coverage().men);
    let most_pawns = [0, 0, 0, 1, 2, 2, 2, 3, 3, 4, 4][men];
    while samples > 0 {
        let pawns = [random.below(5), random.below(5)];
        let position = random_position(&mut random, deal, pawns);
        let outcome =
            |child: Position| if child.is_over() { Distance::EndsIn(0) } else { table.probe(&child).unwrap() };
        let covered = pawns[0].max(pawns[1]) <= most_pawns && pawns[0] + pawns[1] + 2 <= men;
        let expected = covered.then(|| best_of(position.moves().iter().map(|&action| outcome(position.after(action)))));
        assert_eq!(table.probe(&position), expected, "{position}");
        samples -= usize::from(covered && !position.wins_at_once());
    }
}

#[test]
fn four_men_follow_from_their_children_with_any_cards_and_instruction_set() {
    let (mut table, mut random) = (MemoryTable::new(Coverage { men: 4 }).unwrap(), Random::new(1));
    // With the first, most positions are passes or draws.
    let odd = ["a:red:f,b:red:ff,c:red:b,d:red:l,e:red:fr", "a:red:bb,b:red:bb,c:red:bb,d:red:bb,e:red:bb"];
    let deals =
        odd.map(|cards| Deal::parse(cards).unwrap()).into_iter().chain([(); 4].map(|()| random_deal(&mut random)));
    for (deal, instruction_set) in deals.zip(InstructionSet::available().collect::<Vec<_>>().into_iter().cycle()) {
        check_against_children(built(&mut table, deal, 2, instruction_set), deal, 20_000);
    }
}

#[test]
#[ignore = "checks the file that TABLEBASE names, or builds six men"]
fn a_large_table_follows_from_its_children() {
    if let Some(path) = std::env::var_os("TABLEBASE") {
        let file = TableFile::open(path.as_ref()).unwrap();
        return check_against_children(Tablebase::OnDisk(&file), Deal(file.contents.cards), 1_000_000);
    }
    let (mut table, deal) = (MemoryTable::new(Coverage { men: 6 }).unwrap(), Deal::shuffled(20, None));
    check_against_children(built(&mut table, deal, 2, InstructionSet::best()), deal, 1_000_000);
}

#[test]
fn sets_are_numbered_without_gaps_and_positions_are_counted() {
    let sets = Coverage { men: 10 }.sets();
    assert!(sets.len() == 15_276 && sets.iter().enumerate().all(|(number, &set)| number_of(set) == number));
    // Each master has 24 squares, and they cannot share one of 23.
    let masters = 24 * 24 - 23;
    assert_eq!([2, 3].map(|men| Coverage { men }.positions()), [30 * masters, 30 * masters * (1 + 2 * 23)]);
}

#[test]
fn a_column_holds_any_distance() {
    let (mut ledger, loss) = (Ledger::default(), |moves: usize| Loss::new(7, moves / 30, moves % 30));
    for moves in 2..400 {
        ledger.add(Run { winner: 1, losses: &[loss(moves).0] }).unwrap();
        ledger.end_ply().unwrap();
    }
    let column = sort_into_column(&ledger, 3).unwrap();
    let plies = |winner, moves| look_up_in_column(|words| column.get(words), winner, loss(moves));
    assert!((2..400).all(|moves| plies(1, moves) == Some(2 * moves as u16) && plies(2, moves) == Some(0)));
    assert_eq!([plies(1, 1), plies(1, 400)], [Some(0); 2]);
}
