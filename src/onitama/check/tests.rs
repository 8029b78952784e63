use std::collections::BTreeSet;

use super::checker::Hint;
use super::{Checker, read, with_hints};
use crate::game::Rules;
use crate::onitama::tests::{positions, random_position};
use crate::onitama::{Deal, Position, PvsState};
use crate::search::{Limits, Memory, Options, Pool, Request, Signals};
use crate::util::random::Random;

#[test]
fn the_checker_has_the_same_moves_as_the_engine() {
    let stuck = Position::from_fen("4m/5/5/5/M4 w aa:red:b,bb:red:bb crab,ox boar").unwrap();
    for position in positions(7, 2000).chain([stuck]) {
        let (cards, board) = read(&position);
        let names = BTreeSet::from_iter(cards.moves(board).into_iter().map(|action| cards.name(action)));
        assert_eq!(names.len(), position.moves().len(), "{position}");
        for action in cards.moves(board) {
            let (ours, theirs) =
                (board.play(action), position.after(position.parse_move(&cards.name(action)).unwrap()));
            assert!(if theirs.is_over() { cards.moves(ours).is_empty() } else { ours == read(&theirs).1 });
        }
    }
}

#[test]
fn the_checker_accepts_the_wins_of_a_tablebase_and_nothing_else() {
    let (mut random, deal, mut results) = (Random::new(8), Deal::shuffled(7, None), [0; 3]);
    let (root, mut memory) = (Position::start(deal), Memory::new(32).unwrap());
    // This pool has no room for a tablebase, so the hints come from the prover alone.
    let prover = (&mut Pool::new(4).unwrap(), PvsState::default());
    with_hints(&root, &Options::default(), prover, 100_000, false, |hints| {
        let cards = read(&root).0;
        let mut checker = Checker::new(&cards, hints, 1 << 20);
        for _ in 0..200 {
            let position = random_position(&mut random, deal, [1, 1]);
            let truth = memory.search(&Request::new(position, Limits::solve()), &Signals::default(), &|_| ());
            let (mate, is_accepted) = (truth.best().score.mate().unwrap_or(0), checker.wins(read(&position).1));
            assert!(is_accepted == (mate > 0) || mate > 6, "{position}");
            results[usize::from(is_accepted) + usize::from(is_accepted && mate > 2)] += 1;
        }
    });
    assert!(results.iter().all(|&count| count > 10), "{results:?}");
}

#[test]
fn hints_that_go_round_in_circles_prove_nothing() {
    let (cards, board) =
        read(&Position::from_fen("m4/5/5/5/4M w a:red:l+r,b:red:l+r c:red:l+r,d:red:l+r e:red:l+r").unwrap());
    assert!(!Checker::new(&cards, |board| cards.moves(board).pop().map(Hint::Play), 1 << 10).wins(board));
}
