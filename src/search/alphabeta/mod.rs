//! The Onitama search: principal variation search with iterative deepening. Threads search the
//! same position and help each other through one table.

mod deepening;
mod entry;
mod oracle;
mod ordering;
mod path;
mod prover;
mod pvs;
mod quiescence;
mod tablebases;
mod value;
mod worker;

use super::control::Control;
use super::{Analysis, Memory, PoolUser, Request, Searchable, with_helpers};
use crate::onitama::{Evaluator, Move, Position};
use crate::random::combine;
use crate::simd::{Cpu, with_cpu};
use crate::table::Table;
use deepening::Deepening;
use oracle::Oracle;
use ordering::History;
pub use tablebases::{DEFAULT_TABLEBASE_MEN, Tablebases};
use worker::Worker;

const SHALLOW_TABLE_BYTES: usize = 256 << 10;

/// What the search keeps from move to move, beside the table in the pool.
#[derive(Default)]
pub struct Kept {
    generation: u8,
    history: Option<History>,
    evaluator: Option<Evaluator>,
}

/// What all threads of one search see.
#[derive(Clone, Copy)]
struct Shared<'a> {
    request: &'a Request<Position>,
    control: &'a Control<'a, Move>,
    table: Table<'a>,
    /// A part for each thread, small enough to stay in its processor's cache.
    shallow_tables: Table<'a>,
    generation: u8,
    evaluator: &'a Evaluator,
    oracle: Option<&'a Oracle<'a>>,
    /// By the number of men on the board; see `table_key`.
    salts: [u64; 16],
}

impl Shared<'_> {
    /// A position's value depends on the deal and on which positions would draw by repetition,
    /// so both are part of its key. A capture puts earlier positions out of reach.
    #[inline(always)]
    fn table_key(&self, position: &Position, hash: u64) -> u64 {
        hash ^ self.salts[position.man_count() as usize % 16]
    }

    #[inline(always)]
    fn look_up(&self, position: &Position, ply: usize) -> Option<i32> {
        self.oracle?.value(position, ply)
    }
}

fn salts(request: &Request<Position>) -> [u64; 16] {
    let deal = request.position.cards().iter().fold(0, |salt, card| combine(salt, card.index() as u64));
    let mut salts = [deal; 16];
    let men = request.position.man_count();
    for position in request.drawing.iter().filter(|position| position.man_count() == men) {
        salts[men as usize] = combine(salts[men as usize], position.hash());
    }
    salts
}

impl Searchable for Position {
    fn moves_to_plan(&self) -> u32 {
        20
    }

    fn search(memory: &mut Memory, request: &Request<Self>, control: &Control<Move>) -> Analysis<Move> {
        memory.hand_pool_to(PoolUser::AlphaBeta);
        let Memory { pool, alphabeta: kept, tablebases, .. } = memory;
        let (cards, hash_bytes) = (request.position.cards(), pool.bytes());
        kept.evaluator.take_if(|evaluator| evaluator.cards != cards);
        kept.generation = kept.generation.wrapping_add(1);
        let table = pool.split(hash_bytes - tablebases.bytes_within(hash_bytes)).0;
        let (shallow_tables, table) = table.split((request.threads * SHALLOW_TABLE_BYTES).min(hash_bytes / 4));
        let shared = Shared {
            request,
            control,
            table,
            shallow_tables,
            generation: kept.generation,
            evaluator: kept.evaluator.get_or_insert_with(|| Evaluator::new(cards)),
            oracle: None,
            salts: salts(request),
        };
        let history = kept.history.get_or_insert_with(History::new);

        let glance = |history: &mut History| {
            control.publish(&with_cpu!(|cpu| Deepening::new(Worker::new(cpu, &shared, 0, history)).glance()));
        };
        let table = tablebases.prepare(hash_bytes, request, control, || glance(history));
        let oracle = table.map(|table| Oracle::new(table, request));
        let shared = Shared { oracle: oracle.as_ref(), ..shared };
        let known = shared.oracle.and_then(|oracle| oracle.analysis(request));
        known.unwrap_or_else(|| with_cpu!(|cpu| search(cpu, &shared, history)))
    }
}

fn search<C: Cpu>(cpu: C, shared: &Shared, history: &mut History) -> Analysis<Move> {
    let help = |index| Deepening::new(Worker::new(cpu, shared, index, &mut History::new())).help(index);
    let lead = || Deepening::new(Worker::new(cpu, shared, 0, history)).lead();
    with_helpers(shared.request.threads, shared.control, help, lead)
}
