//! Runs each fuzz target on its seeds and on mutations of them. The seeds include every input that has exposed a bug.

use std::fs;

use crate::util::random::Random;

const AWKWARD: [&str; 16] = [
    "0",
    "-1",
    "255",
    "4294967296",
    "99999999999999999999999999999999999999999",
    "é",
    "\u{feff}",
    "\u{2028}",
    "\0",
    "\t",
    "\r",
    "\n",
    "\"",
    "\\",
    "/",
    "{",
];

fn mutate(input: &mut Vec<u8>, donor: &[u8], random: &mut Random) {
    let mut span = |length: usize| {
        let start = random.below(length + 1);
        start..(start + random.below(8)).min(length)
    };
    let (here, there) = (span(input.len()), span(donor.len()));
    match random.below(7) {
        0 => drop(input.drain(here)),
        1 => input.truncate(here.end),
        2 => drop(input.splice(here, donor[there].iter().copied())),
        3 => drop(input.splice(here, AWKWARD[random.below(AWKWARD.len())].bytes())),
        4 => drop(input.splice(here.clone(), input[here].repeat(random.below(40)))),
        kind => input.iter_mut().skip(here.start).take(1).for_each(|byte| {
            *byte = if kind == 5 { random.word() as u8 } else { donor[there.start % donor.len()] };
        }),
    }
}

fn fuzz(name: &str, inputs: usize, parse: fn(&[u8]) -> bool) {
    let files = fs::read_dir(format!("{}/tests/fuzz/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut seeds: Vec<Vec<u8>> = files.map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
    seeds.sort();
    assert!(seeds.iter().filter(|seed| parse(seed)).count() >= 2, "there must be good input to start from");
    let (mut random, mut accepted) = (Random::new(1), 0);
    for _ in 0..inputs {
        let mut input = random.pick(&seeds).unwrap().clone();
        (0..1 + random.below(3)).for_each(|_| mutate(&mut input, random.pick(&seeds).unwrap(), &mut random));
        let outcome = std::panic::catch_unwind(|| parse(&input));
        accepted += usize::from(outcome.unwrap_or_else(|_| panic!("the input was {}", input.escape_ascii())));
    }
    assert!(0 < accepted && accepted < inputs, "{accepted} of {inputs} accepted");
}

#[test]
fn protocol() {
    fuzz("protocol", 3000, super::fuzz_protocol);
}

#[test]
fn fens() {
    fuzz("fens", 20_000, super::fuzz_fens);
}

#[test]
fn moves() {
    fuzz("moves", 20_000, super::fuzz_moves);
}

#[test]
fn records() {
    fuzz("records", 20_000, super::fuzz_records);
}

#[test]
fn openings() {
    fuzz("openings", 20_000, super::fuzz_openings);
}

#[test]
fn replies() {
    fuzz("replies", 20_000, super::fuzz_replies);
}
