//! The tablebases against a plain solver, and against their own definition.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::build::{Distance, Tablebase};
use crate::onitama::deal::Deal;
use crate::onitama::position::Position;
use crate::onitama::tests::random_position;
use crate::util::random::Random;
use crate::util::simd::InstructionSet;

fn built(table: &mut Tablebase, deal: Deal, threads: usize) -> &Tablebase {
    let (cards, polls) = (Position::start(deal).cards, AtomicUsize::new(0));
    // Interrupting the build again and again must change nothing.
    while !table.is_complete_for(cards) {
        table.build(cards, threads, InstructionSet::best(), &|| polls.fetch_add(1, Relaxed) % 300 == 299, &|_| ());
    }
    table
}

/// A position's outcome from its children's, where a finished game ends in 0.
fn best_of(children: impl Iterator<Item = Distance>) -> Distance {
    let preference = |child: &Distance| match *child {
        Distance::EndsIn(plies) if plies % 2 == 0 => 1000 - i32::from(plies),
        Distance::EndsIn(plies) => i32::from(plies) - 1000,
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
    let (mut random, mut table) = (Random::new(1), Tablebase::new(3).unwrap());
    // With the second deal, passes are common.
    for deal in [Deal::shuffled(1, None), Deal::parse("dog,fox,kirin,tiger,bear").unwrap()] {
        let table = built(&mut table, deal, 1);
        let solved = solve_plainly(random_position(&mut random, deal, [1, 0]));
        assert!(solved.len() > 100_000);
        solved
            .into_iter()
            .for_each(|(position, outcome)| assert_eq!(table.probe(&position), Some(outcome), "{position}"));
    }
}

fn check_against_children(men: usize, seeds: std::ops::Range<u64>, samples: usize) {
    let mut table = Tablebase::new(men).unwrap();
    for seed in seeds {
        let (deal, mut random) = (Deal::shuffled(seed, None), Random::new(seed));
        let table = built(&mut table, deal, 2);
        for _ in 0..samples {
            let pawns = [random.below(4), random.below(3)];
            let position = random_position(&mut random, deal, pawns);
            let outcome =
                |child: Position| if child.is_over() { Distance::EndsIn(0) } else { table.probe(&child).unwrap() };
            let covered = pawns[0] <= 2 && pawns[0] + pawns[1] + 2 <= men;
            let expected =
                covered.then(|| best_of(position.moves().iter().map(|&action| outcome(position.after(action)))));
            assert_eq!(table.probe(&position), expected, "{position}");
        }
    }
}

#[test]
fn four_men_follow_from_their_children() {
    check_against_children(4, 10..14, 100_000);
}

#[test]
#[ignore = "takes 1.7 GiB and half a minute"]
fn six_men_follow_from_their_children() {
    check_against_children(6, 20..21, 5_000_000);
}
