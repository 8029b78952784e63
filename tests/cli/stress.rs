//! Seeded random commands, interleaved with running searches. `STRESS_COMMANDS` sets how many.

use std::collections::VecDeque;

use crate::support::Session;

const POSITIONS: [(&str, &str); 6] = [
    ("amazons6", "startpos"),
    ("amazons", "startpos moves d1d7,d7g7"),
    ("amazons8", "fen 1*q1Q*/**1*2/q2*Q1/1***1*/*1***1/3**1 w"),
    ("onitama", "startpos moves ox:a1a2"),
    ("onitama", "fen 1m3/4p/4M/5/1P3 b horse,tiger frog,rabbit goose"),
    ("onitama", "fen 2M2/5/5/5/m4 b horse,tiger frog,rabbit goose"),
];
const SEARCHES: [&str; 9] = [
    "depth 1 nonsense",
    "",
    "infinite",
    "depth 2",
    "nodes 3000",
    "movetime 1",
    "wtime 30 btime 30",
    "ponder movetime 1",
    "ponder wtime 9 btime 9",
];
const OTHERS: [&str; 12] = [
    "stop",
    "stop",
    "ponderhit",
    "ponderhit",
    "isready",
    "ucinewgame",
    "setoption name MultiPV value 3",
    "setoption name MultiPV value 1",
    "setoption name Hash value 1",
    "setoption name Hash value 16",
    "setoption name Clear Hash",
    "nonsense",
];

#[derive(Default)]
struct Ledger {
    searches: usize,
    unanswered_pings: usize,
    /// The legal moves of each search that has yet to answer.
    legal: VecDeque<String>,
}

impl Ledger {
    fn settle_pings(&mut self, engine: &mut Session) {
        for line in (0..std::mem::take(&mut self.unanswered_pings)).flat_map(|_| engine.until("readyok")) {
            if let Some(moves) = line.strip_prefix("response") {
                self.legal.push_back(if moves.is_empty() { "(none)".into() } else { moves.into() });
            } else if let Some(best) = line.strip_prefix("bestmove ") {
                let legal = self.legal.pop_front().expect("a bestmove needs a go");
                assert!(legal.split(' ').any(|action| action == best), "{best} is not among {legal}");
                self.searches -= 1;
            }
        }
    }
}

fn stress(threads: u64) {
    let commands = std::env::var("STRESS_COMMANDS").map_or(3000, |count| count.parse().unwrap());
    let (mut engine, mut ledger, mut state) = (Session::new(""), Ledger::default(), threads);
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    engine.send(&format!("setoption name Threads value {threads}"));
    for index in 1..=commands {
        let command = match below(10) {
            0..3 => {
                ledger.searches += 1;
                format!("query moves\ngo {}", SEARCHES[below(SEARCHES.len())])
            }
            3 => {
                let (variant, position) = POSITIONS[below(POSITIONS.len())];
                format!("setoption name UCI_Variant value {variant}\nposition {position}")
            }
            _ => OTHERS[below(OTHERS.len())].into(),
        };
        engine.send(&command);
        ledger.unanswered_pings += usize::from(command == "isready");
        // Waiting now and then lets commands arrive at every stage of a search.
        if below(4) == 0 || index == commands {
            engine.send(if index == commands { "stop\nisready" } else { "isready" });
            ledger.unanswered_pings += 1;
            ledger.settle_pings(&mut engine);
        }
    }
    assert_eq!(ledger.searches, 0);
    engine.send("isready");
    assert_eq!(engine.until("readyok"), ["readyok"], "nothing else may be left to read");
}

#[test]
fn one_thread() {
    stress(1);
}

#[test]
fn four_threads() {
    stress(4);
}
