//! Tests time management in the worst case: the host charges the full overhead, and the engine uses its maximum time.

use std::time::Duration;

use crate::engine::Variant;
use crate::search::{Clock, MovesLeft, Searchable};
use crate::util::random::Random;
use crate::{amazons, onitama};

/// The first player's `MovesLeft` before each of its moves, in a random game that avoids ending for as long as it can.
fn random_game<G: Searchable>(variant: Variant, random: &mut Random, most_moves: usize) -> Vec<MovesLeft> {
    let next = |position: &G| {
        let mut moves = position.legal_moves();
        random.shuffle(&mut moves);
        moves.into_iter().map(|action| position.play(action)).find(|next| next.ending().is_none())
    };
    let positions = std::iter::successors(G::from_fen(variant.spec().start).ok(), next);
    positions.step_by(2).take(most_moves).map(|position| position.moves_left()).collect()
}

/// The time spent thinking, or `None` for a loss on time.
fn play(game: &[MovesLeft], start: Clock, think: impl Fn(Clock, MovesLeft) -> Duration) -> Option<Duration> {
    let (mut clock, mut thought) = (start, Duration::ZERO);
    for &left in game {
        let time = think(clock, left);
        thought += time;
        clock.time = clock.time.checked_sub(time + clock.overhead + Duration::from_millis(1))? + clock.increment;
        clock.moves_to_go = clock.moves_to_go.map(|moves| moves - 1);
        if clock.moves_to_go == Some(0) {
            (clock.time, clock.moves_to_go) = (clock.time + start.time, start.moves_to_go);
        }
    }
    Some(thought)
}

fn random_clock(random: &mut Random) -> Clock {
    let mut one_of = |choices: &[u64]| *random.pick(choices).unwrap();
    let overhead = Duration::from_millis(one_of(&[0, 1, 10, 30, 100, 500, 5000]));
    Clock {
        time: Duration::from_millis(one_of(&[100, 400, 1000, 3000, 5000, 10_000, 60_000, 900_000])),
        increment: Duration::from_millis(one_of(&[0, 0, 4, 10, 50, 100, 2000])),
        overhead,
        latency: overhead,
        moves_to_go: Some(one_of(&[0, 0, 0, 1, 2, 10, 40, 80]) as u32).filter(|&moves| moves > 0),
    }
}

#[test]
fn no_game_is_lost_on_time_that_instant_moves_would_have_finished() {
    let (mut random, mut checked) = (Random::new(1), 0);
    for &variant in Variant::ALL.iter().filter(|variant| variant.spec().training.is_some()) {
        for _ in 0..4 {
            let game = match variant {
                Variant::Onitama => random_game::<onitama::Position>(variant, &mut random, 300),
                _ => random_game::<amazons::Position>(variant, &mut random, usize::MAX),
            };
            for _ in 0..500 {
                let clock = random_clock(&mut random);
                // A clock that only runs down cannot last through an endless game.
                let runs_down = clock.moves_to_go.is_none() && clock.increment <= clock.overhead;
                let game = if variant == Variant::Onitama && runs_down { &game[..game.len().min(60)] } else { &game };
                if play(game, clock, |_, _| Duration::ZERO).is_some() {
                    assert!(
                        play(game, clock, |clock, left| clock.budget(left).maximum).is_some(),
                        "{variant} {clock:?}"
                    );
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 5000, "{checked}");
}

#[test]
fn the_time_that_the_overhead_leaves_is_used() {
    let game = random_game::<amazons::Position>(Variant::Amazons, &mut Random::new(1), usize::MAX);
    let overhead = Duration::from_millis(100);
    let clock = Clock { time: Duration::from_secs(10), overhead, latency: overhead, ..Clock::default() };
    let thought = play(&game, clock, |clock, left| clock.budget(left).optimum).unwrap();
    assert!(thought > Duration::from_secs(5), "{thought:?}");
}

#[test]
fn an_endless_game_keeps_time_in_hand() {
    let overhead = Duration::from_millis(10);
    for planned in 8..=50 {
        let mut clock =
            Clock { time: overhead * 50, increment: overhead / 2, moves_to_go: None, overhead, latency: overhead };
        for _ in 0..1000 {
            clock.time = clock.time - clock.budget(MovesLeft { planned, most: None }).maximum + clock.increment;
            assert!(clock.time > overhead * 8, "{clock:?}");
        }
    }
}
