//! Feeds each parser seeded mutations of good input. `scripts/fuzz.sh` runs these for longer.

use std::time::{Duration, Instant};

use crate::arena::openings::Openings;
use crate::arena::{botzone, report};
use crate::client::reply;
use crate::game::Game;
use crate::pgn::Records;
use crate::random::Random;
use crate::variant::Variant;
use crate::{amazons, onitama, protocol};

const QUICK_INPUTS: u64 = 20_000;
const AMAZONS_FENS: [&str; 3] =
    ["3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3[PPpp] w - - 0 1", "1*q2/1q3/4P/*2Q1/q1*2 b", "Q/1/q"];
const ONITAMA_FENS: [&str; 2] =
    ["ppmpp/5/5/5/PPMPP w crab,ox elephant,horse boar", "5/5/5/5/k3K b dog,rat bear,fox rabbit"];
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

/// `parse` says whether it accepted the input. Accepted inputs are mutated further.
fn fuzz(name: &str, samples: &[&str], parse: impl Fn(&[u8]) -> bool) {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let end = Instant::now() + Duration::from_secs(setting("FUZZ_SECONDS").unwrap_or(0));
    let mut random = Random::new(setting("FUZZ_SEED").unwrap_or(1));
    let mut corpus: Vec<Vec<u8>> = samples.iter().cycle().take(64).map(|sample| sample.as_bytes().into()).collect();
    assert!(corpus.iter().all(|sample| parse(sample)), "the samples must be good input");
    let (mut tried, mut accepted) = (0, 0);
    while tried < QUICK_INPUTS || Instant::now() < end {
        let mut input = random.pick(&corpus).unwrap().clone();
        (0..1 + random.below(3))
            .for_each(|_| mutate(&mut input, random.pick(samples).unwrap().as_bytes(), &mut random));
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| parse(&input)));
        if outcome.unwrap_or_else(|_| panic!("the input was {}", input.escape_ascii())) && input.len() < 2000 {
            corpus[32 + random.below(32)] = input;
            accepted += 1;
        }
        tried += 1;
    }
    println!("{name}: {tried} inputs, {accepted} accepted");
    assert!(0 < accepted && accepted < tried);
}

fn text(input: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(input)
}

/// An error must fit on one short line.
fn accepted<T>(result: Result<T, impl ToString>) -> Option<T> {
    result
        .map_err(|error| error.to_string())
        .inspect_err(|error| assert!(error.len() < 600 && !error.contains(char::is_control), "{error}"))
        .ok()
}

fn read_fen<G: Game>(input: &[u8]) -> bool {
    let position = accepted(G::from_fen(&text(input)));
    if let Some(position) = position {
        assert_eq!(G::from_fen(&position.to_string()).unwrap().key(), position.key());
        assert_eq!(position.legal_moves().is_empty(), position.ending().is_some());
        position.board_view();
    }
    position.is_some()
}

fn move_reader<G: Game>(fen: &str) -> impl Fn(&[u8]) -> bool {
    let position = G::from_fen(fen).unwrap();
    let legal = position.legal_moves();
    move |input| accepted(position.parse_move(&text(input))).inspect(|action| assert!(legal.contains(action))).is_some()
}

#[test]
fn commands() {
    let samples = [
        "go wtime 100 btime -5 winc 1 p2inc 2 movestogo 3 depth 4 nodes 5 mate 6 ponder searchmoves a1a2 solve",
        "setoption name Cards value crab,ox,elephant,horse,boar",
        "setoption name Move Overhead value 30",
        "position fen Q/1/q w moves a3a2,a2a3",
        "deal 7 sensei",
        "query state",
        "go perft 3",
        "undo 2",
    ];
    fuzz("commands", &samples, |input| accepted(protocol::parse_command(&text(input))).is_some());
}

#[test]
fn amazons_fens() {
    fuzz("Amazons FENs", &AMAZONS_FENS, read_fen::<amazons::Position>);
}

#[test]
fn onitama_fens() {
    fuzz("Onitama FENs", &ONITAMA_FENS, read_fen::<onitama::Position>);
}

#[test]
fn amazons_moves() {
    fuzz("Amazons moves", &["d1d7,d7g7", "G1-G9/j9", "j4b4b10"], move_reader::<amazons::Position>(AMAZONS_FENS[0]));
}

#[test]
fn onitama_moves() {
    fuzz("Onitama moves", &["crab:c1c2", "OX:a1-a2"], move_reader::<onitama::Position>(ONITAMA_FENS[0]));
}

#[test]
fn records() {
    let samples = [
        "[Event \"a \\\"b\\\"\"]\n[Variant \"onitama\"]\n\n1. ox:a1a2 {+0.10/3\n0.1s} (1. x $2) 1... horse:a5a4?! ; c\n*\n",
        "% x\r\n[Variant \"amazons\"] [FEN \"Q/1/q w\"] [Result \"1-0\"]\r\n1.a3a2,a2a3 1-0\r\n",
    ];
    fuzz("PGN", &samples, |input| {
        Records::new(input).all(|record| {
            let Some(record) = accepted(record) else { return false };
            let again: Vec<_> = Records::new(record.to_string().as_bytes()).collect();
            assert!(again.len() == 1, "what is written must read as one record");
            accepted(report::check(&record)).is_some()
        })
    });
}

#[test]
fn opening_files() {
    let samples = [
        "# two\nstartpos moves d1d7,d7g7\r\n\nfen 3Q2/6/q5/5q/6/2Q3 b - - 0 1; id x\n",
        AMAZONS_FENS[0],
        ONITAMA_FENS[0],
    ];
    fuzz("opening files", &samples, |input| {
        [Variant::Amazons8, Variant::Onitama].into_iter().any(|variant| {
            let openings = accepted(Openings::read(variant, input));
            openings.inspect(|openings| assert!(openings.game(variant, 1).ending(3).is_none())).is_some()
        })
    });
}

#[test]
fn engine_replies() {
    let samples = [
        "info depth 3 multipv 1 score cp -7 nodes 5 pv a1a2",
        "info score mate -3",
        "info string ERROR: no",
        "option name A b type combo default c var c var d",
        "bestmove a1a2 ponder b1b2",
        "2 0 2 5 3 5",
    ];
    fuzz("engine replies", &samples, |input| match reply::parse(&text(input)) {
        reply::Reply::Other => botzone::move_text(&text(input)).is_some(),
        reply::Reply::Score { score, .. } => score.to_string().starts_with(['+', '-']),
        _ => true,
    });
}
