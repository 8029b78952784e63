//! One search: what is kept from the last, the tablebases, and the threads.

use super::deepening::Deepening;
use super::oracle::Oracle;
use super::ordering::MoveHistory;
use super::repetitions::Repetitions;
use super::shared::Shared;
use super::worker::Worker;
use crate::onitama::eval::Evaluator;
use crate::onitama::moves::Move;
use crate::onitama::position::Position;
use crate::search::{Analysis, Control, Memory, PoolUser, Proof, Request, Searchable, with_helpers};
use crate::util::simd::{Cpu, with_cpu};

const SHALLOW_TABLE_BYTES: usize = 256 << 10;

/// What the search keeps from move to move, beside the table in the pool.
#[derive(Default)]
pub struct Kept {
    generation: u8,
    history: Option<MoveHistory>,
    evaluator: Option<Evaluator>,
    /// For each side.
    promises: [Option<Promise>; 2],
}

impl Kept {
    /// The evaluator stays, since it follows from the cards alone.
    pub fn forget(&mut self) {
        *self = Self { evaluator: self.evaluator.take(), ..Self::default() };
    }
}

/// A side's last search proved a win, which its next one must not let go.
#[derive(Clone, Copy)]
struct Promise {
    /// The position after the winning move, and the plies from there.
    position: Position,
    plies: u32,
    by_tablebase: bool,
}

impl Promise {
    fn covers(&self, root: &Position) -> bool {
        self.position.moves().iter().any(|&reply| self.position.after(reply) == *root)
    }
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
        let repetitions = Repetitions::new(&request.position, &request.drawing);
        let shared = Shared {
            request,
            control,
            table,
            shallow_tables,
            generation: kept.generation,
            evaluator: kept.evaluator.get_or_insert_with(|| Evaluator::new(cards)),
            oracle: None,
            repetitions: &repetitions,
        };
        let history = kept.history.get_or_insert_with(MoveHistory::new);

        let glance = |history: &mut MoveHistory| {
            control.publish(&with_cpu!(|cpu| Deepening::new(Worker::new(cpu, &shared, 0, history)).glance()));
        };
        let kept_promise = &mut kept.promises[request.position.turn.index()];
        let promise = kept_promise.filter(|promise| promise.covers(&request.position));
        let is_relied_on = promise.is_some_and(|promise| promise.by_tablebase);
        let table = tablebases.prepare(hash_bytes, request, control, is_relied_on, || glance(history));
        let oracle = table.map(|table| Oracle::new(table, request, &repetitions));
        let shared = Shared { oracle: oracle.as_ref(), ..shared };
        let known = shared.oracle.and_then(|oracle| oracle.analysis(request));
        let promised = promise.map(|promise| promise.plies - 1);
        let analysis = known.unwrap_or_else(|| with_cpu!(|cpu| search(cpu, &shared, history, promised)));
        // Until the opponent has moved, the promise must hold for every other reply too.
        if !control.is_pondering() {
            let (position, by_tablebase) = (request.position.after(analysis.best().moves[0]), table.is_some());
            *kept_promise = match analysis.verdict() {
                Some(Proof::Win(plies)) => Some(Promise { position, plies: plies - 1, by_tablebase }),
                _ => None,
            };
        }
        analysis
    }
}

fn search<C: Cpu>(cpu: C, shared: &Shared, history: &mut MoveHistory, promised: Option<u32>) -> Analysis<Move> {
    let help = |index| Deepening::new(Worker::new(cpu, shared, index, &mut MoveHistory::new())).help(index);
    let lead = || Deepening::new(Worker::new(cpu, shared, 0, history)).lead(promised);
    with_helpers(shared.request.threads, shared.control, help, lead)
}
