//! Whatever a search claims to have proved must be true.

use std::time::Duration;

use crate::game::{History, Rules};
use crate::search::{Findings, Limits, Memory, Proof, Request, Score, Searchable, Signals};
use crate::util::random::Random;
use crate::{amazons, onitama};

fn search<G: Searchable>(memory: &mut Memory, request: &Request<G>) -> Findings<G::Move> {
    memory.search(request, &Signals::default(), &|_| ())
}

/// By plain minimax: whether the mover wins within an odd number of plies, or loses within an even one.
fn ends_within(history: &mut History<onitama::Position>, plies: u32) -> bool {
    if let Some(ending) = history.ending(3) {
        return ending.result.winner().is_some() && plies.is_multiple_of(2);
    }
    let (moves, length) = (history.current().legal_moves(), history.moves().len());
    let mut follows = |action| {
        history.push(action);
        let ends = ends_within(history, plies - 1);
        history.truncate(length);
        ends
    };
    plies > 0 && if plies % 2 == 1 { moves.into_iter().any(&mut follows) } else { moves.into_iter().all(&mut follows) }
}

#[test]
fn onitama_mates_are_real_exact_and_never_missed() {
    let (mut memory, mut mates) = (Memory::new(1).unwrap(), 0);
    for position in onitama::tests::positions(1, 400).filter(|position| !position.wins_at_once()) {
        let findings = search(&mut memory, &Request::new(position, Limits::depth(5)));
        let mut history = History::new(position);
        match findings.best().score {
            Score::Proved(Proof::Win(plies @ ..=6) | Proof::Loss(plies @ ..=6)) => {
                assert!(ends_within(&mut history, plies) && !ends_within(&mut history, plies - 2), "{position}");
                history.push(findings.best().moves[0]);
                assert!(ends_within(&mut history, plies - 1), "{position}");
                mates += 1;
            }
            _ => assert!(!ends_within(&mut history, 5), "{position}"),
        }
    }
    assert!(mates > 30, "{mates}");
}

#[test]
fn long_onitama_mates_found_without_a_tablebase_agree_with_one() {
    let (mut random, deal, mut mates) = (Random::new(2), onitama::Deal::shuffled(7, None), 0);
    // One mebibyte is too little for a tablebase.
    let [mut plain, mut informed] = [1, 64].map(|size| Memory::new(size).unwrap());
    for _ in 0..150 {
        let request = Request::new(onitama::tests::random_position(&mut random, deal, [1, 1]), Limits::depth(16));
        let (found, truth) = (search(&mut plain, &request), search(&mut informed, &request));
        if let Some(plies) = found.verdict().and_then(Proof::plies) {
            assert_eq!(found.best().score.standing(), truth.best().score.standing(), "{}", request.position);
            assert!(plies > 16 || found.best().score == truth.best().score, "{}", request.position);
            mates += usize::from(plies > 6);
        }
    }
    assert!(mates > 10, "{mates}");
}

#[test]
fn the_prover_agrees_with_a_larger_tablebase_than_its_own() {
    let (mut random, deal, mut verdicts) = (Random::new(6), onitama::Deal::shuffled(9, None), [0; 3]);
    let [mut plain, mut informed] = [32, 16].map(|size| Memory::new(size).unwrap());
    informed.state::<onitama::PvsState>().set_table_men(5).unwrap();
    for round in 0..100 {
        let position = onitama::tests::random_position(&mut random, deal, [[2, 1], [1, 2]][round % 2]);
        let limits = Limits { result_only: true, ..Limits::solve().or(Limits::movetime(Duration::from_secs(60))) };
        let truth = search(&mut informed, &Request::new(position, limits)).verdict().unwrap();
        let mut request = Request::new(position, Limits { nodes: Some(500_000), ..limits });
        request.options.threads = 1 + round % 3 / 2;
        if let Some(found) = search(&mut plain, &request).verdict() {
            let standing = Score::Proved(found).standing();
            assert!(standing == Score::Proved(truth).standing() && found.plies() >= truth.plies(), "{position}");
            verdicts[(standing + 1) as usize] += usize::from(truth.plies().is_none_or(|plies| plies > 8));
        }
    }
    assert!(verdicts[0] > 2 && verdicts[2] > 2, "{verdicts:?}");
}

#[test]
fn the_prover_proves_a_draw_outside_the_tablebase() {
    // Every man stays on its rank, and only a capture saves Red's master.
    let fen = "4m/p4/P4/5/Mp3 w a:red:l+r,b:red:l+r c:red:l+r,d:red:l+r e:red:l+r";
    let request = Request::new(onitama::Position::from_fen(fen).unwrap(), Limits::solve().or(Limits::nodes(500_000)));
    let findings = search(&mut Memory::new(32).unwrap(), &request);
    assert_eq!(findings.verdict(), Some(Proof::Draw));
    assert!(request.position.is_capture(findings.best().moves[0]));
}

#[test]
fn a_proved_amazons_win_is_kept_to_the_end_with_no_time_to_think() {
    let (mut random, mut memory, mut wins) = (Random::new(3), Memory::new(4).unwrap(), 0);
    for _ in 0..300 {
        let mut position = amazons::tests::random_position(&mut random, 9, 20);
        let (winner, mut limits, mut promised) =
            (position.turn(), Limits { nodes: Some(100_000), solve: true, ..Limits::default() }, None);
        while position.ending().is_none() {
            let line = search(&mut memory, &Request::new(position, limits)).best().clone();
            let Some(moves @ 1..) = line.score.mate() else {
                assert_eq!(promised, None, "the proof was lost at {position}");
                break;
            };
            position = position.play(line.moves[0]);
            assert_eq!(moves == 1, position.ending().is_some(), "{position}");
            assert_ne!(promised, Some(0), "the win took too long at {position}");
            (promised, limits) = (Some(moves.min(promised.unwrap_or(moves)) - 1), Limits::nodes(1));
            position = random.pick(&position.legal_moves()).map_or(position, |&reply| position.play(reply));
        }
        if promised.is_some() {
            assert_ne!(position.turn(), winner, "{position}");
            wins += 1;
        }
    }
    assert!(wins > 80, "{wins}");
}

#[test]
fn a_proved_onitama_win_is_kept_to_the_end_with_no_time_to_think() {
    let (mut random, mut wins) = (Random::new(4), 0);
    let mut memories = [1, 64].map(|size| Memory::new(size).unwrap());
    for (round, position) in onitama::tests::positions(5, 3000).enumerate() {
        let (memory, mut history, repetitions) =
            (&mut memories[usize::from(round % 100 == 0)], History::new(position), 2 + round as u32 % 2);
        let first = [Limits::mate(4), Limits::depth(10), Limits::solve().or(Limits::nodes(20_000))];
        let (mut limits, mut promised) = (first[random.below(3)], None);
        while history.ending(repetitions).is_none() {
            let request =
                Request { drawing: history.drawing_positions(repetitions), ..Request::new(*history.current(), limits) };
            let findings = search(memory, &request);
            let Some(Proof::Win(plies)) = findings.verdict() else {
                assert_eq!(promised, None, "the win from {position} was lost at {}", history.current());
                break;
            };
            assert!(promised.is_none_or(|promised| plies < promised), "{position}");
            wins += usize::from(promised.is_none() && plies > 5);
            (promised, limits) = (Some(plies), Limits::nodes(1));
            history.push(findings.best().moves[0]);
            let hardest = findings.best().moves.get(1).filter(|_| random.below(2) == 0);
            hardest
                .or(random.pick(&history.current().legal_moves()))
                .into_iter()
                .for_each(|&reply| history.push(reply));
        }
    }
    assert!(wins > 50, "{wins}");
}
