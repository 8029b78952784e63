//! A fixed workload. Its node count is a signature: it changes only when the search's choices do.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use super::job::{Conclusion, Event};
use super::variant::{Variant, with_history};
use crate::game::Rules;
use crate::onitama::Deal;
use crate::search::{Limits, Memory, Pool, Progress, Request, Searchable, Signals};

const HASH: usize = 16;
/// Each variant is played for this many plies, so that the middle game is measured too.
const PLIES: usize = 16;

pub fn run(signals: &Signals, tell: &(dyn Fn(Event) + Sync)) -> Conclusion {
    let Ok(pool) = Pool::new(HASH) else { return Conclusion::Unfinished };
    let mut memory = Memory::new(pool);
    let (started, mut total) = (Instant::now(), 0);
    for variant in Variant::ALL {
        let depth = if variant == Variant::Onitama { 13 } else { 8 };
        let variant_started = Instant::now();
        memory.forget();
        let nodes = with_history!(variant.start(Deal::default()), |history| play(
            &mut memory,
            *history.current(),
            depth,
            signals
        ));
        if signals.stopped() {
            return Conclusion::Unfinished;
        }
        total += nodes;
        tell(Event::Bench { variant, nodes, time: variant_started.elapsed() });
    }
    Conclusion::Bench { nodes: total, time: started.elapsed() }
}

/// Plays the opening moves of a game, and returns the nodes that they took.
fn play<G: Searchable>(memory: &mut Memory, mut position: G, depth: u32, signals: &Signals) -> u64 {
    let mut total = 0;
    for _ in 0..PLIES {
        if Rules::ending(&position).is_some() || signals.stopped() {
            break;
        }
        let nodes = AtomicU64::new(0);
        let request = Request::new(position, Limits { depth: Some(depth), ..Limits::default() });
        let analysis = memory.search(&request, signals, &|progress| {
            if let Progress::Info(info) = progress {
                nodes.store(info.nodes, Relaxed);
            }
        });
        total += nodes.into_inner();
        position = position.play(analysis.best().moves[0]);
    }
    total
}
