//! One search: what is kept from the last, the tablebases, and the threads.

use super::deepening::Deepening;
use super::folder::TableFolder;
use super::histories::Histories;
use super::last_deal::LastDeal;
use super::oracle::Oracle;
use super::params;
use super::repetitions::Repetitions;
use super::shared::Shared;
use super::tablebases::Tablebases;
use super::worker::Worker;
use crate::onitama::cards::Card;
use crate::onitama::chances;
use crate::onitama::eval::{Evaluator, Network};
use crate::onitama::moves::Move;
use crate::onitama::position::Position;
use crate::search::{
    Control, Curve, Findings, MovesLeft, Options, Pool, Proof, Request, SearchState, Searchable, Tunable, with_helpers,
};
use crate::util::memory::OutOfMemory;
use crate::util::simd::{Cpu, compiled_for, with_cpu};

const SHALLOW_TABLE_BYTES: usize = 256 << 10;

/// What the search keeps from move to move, beside the table in the pool.
#[derive(Default)]
pub struct PvsState {
    generation: u8,
    last_deal: LastDeal,
    tablebases: Tablebases,
    /// For each side.
    promises: [Option<Promise>; 2],
}

impl PvsState {
    pub fn evaluator(&mut self, cards: [Card; 5], options: &Options) -> &Evaluator {
        self.last_deal.evaluator(cards, options)
    }

    /// Returns the bytes that tables of so many men take beside `Hash`.
    pub fn set_table_men(&mut self, men: usize) -> Result<usize, OutOfMemory> {
        self.tablebases.set_men(men)
    }

    pub fn set_table_folder(&mut self, folder: TableFolder) {
        self.tablebases.folder = folder;
    }
}

impl SearchState for PvsState {
    /// The evaluator and the tablebases stay, since they follow from the cards alone.
    fn forget(&mut self) {
        (self.generation, self.promises) = Default::default();
        self.last_deal.forget_histories();
    }

    fn release_hash(&mut self) {
        self.tablebases.release_hash();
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
    type SearchState = PvsState;
    type Network = Network;

    const BENCH_DEPTH: u32 = 13;

    fn tunables() -> Vec<&'static Tunable> {
        params::all()
    }

    fn curve(&self) -> Curve {
        chances::curve(self)
    }

    fn moves_left(&self) -> MovesLeft {
        MovesLeft { planned: params::moves_to_plan(), most: None }
    }

    fn evaluate(&self, options: &Options) -> i32 {
        let evaluator = Evaluator::new(self.cards, options.networks.get(), options.instruction_set);
        with_cpu!(options.instruction_set, |cpu| compiled_for!(cpu, evaluator.evaluate(cpu, self)))
    }

    fn search(
        state: &mut PvsState,
        pool: &mut Pool,
        request: &Request<Self>,
        control: &Control<Move>,
    ) -> Findings<Move> {
        let (tablebases, hash_bytes, instruction_set) =
            (&mut state.tablebases, pool.bytes(), request.options.instruction_set);
        state.generation = state.generation.wrapping_add(1);
        let table = pool.split(hash_bytes - tablebases.bytes_within(hash_bytes)).0;
        let (shallow_tables, table) = table.split((request.options.threads * SHALLOW_TABLE_BYTES).min(hash_bytes / 4));
        let repetitions = Repetitions::new(&request.position, &request.drawing);
        let (evaluator, histories) = state.last_deal.get(request.position.cards, &request.options);
        let shared = Shared {
            request,
            control,
            table,
            shallow_tables,
            generation: state.generation,
            evaluator,
            memory_oracle: None,
            disk_oracle: None,
            repetitions: &repetitions,
        };

        // The heartbeat needs a line to repeat while a table is built, or while helpers keep the lead from a core.
        let mut has_glanced = false;
        let mut glance = |histories: &mut Histories| {
            if !std::mem::replace(&mut has_glanced, true) {
                control.publish(with_cpu!(instruction_set, |cpu| first_line(cpu, &shared, histories)));
            }
        };
        let kept_promise = &mut state.promises[request.position.turn.index()];
        let promise = kept_promise.filter(|promise| promise.covers(&request.position));
        let is_relied_on = promise.is_some_and(|promise| promise.by_tablebase);
        let note = |text| control.note(format!("tablebase: {text}"));
        tablebases.folder.close_unsound(&request.position.cards, note);
        let tables = tablebases.prepare(hash_bytes, request, control, is_relied_on, || glance(histories));
        let [in_memory, on_disk] =
            tables.map(|table| table.map(|table| Oracle::new(table, request, &repetitions, control)));
        let shared = Shared { memory_oracle: in_memory.as_ref(), disk_oracle: on_disk.as_ref(), ..shared };
        let known = shared.oracles().find_map(|oracle| oracle.findings(request));
        if known.is_none() && request.options.threads > 1 {
            glance(histories);
        }
        let promised = promise.map(|promise| promise.plies - 1);
        let findings =
            known.unwrap_or_else(|| with_cpu!(instruction_set, |cpu| search(cpu, &shared, histories, promised)));
        // Until the opponent has moved, the promise must hold for every other reply too.
        if !control.is_pondering() {
            let (position, by_tablebase) = (request.position.after(findings.best().moves[0]), in_memory.is_some());
            *kept_promise = match findings.verdict() {
                Some(Proof::Win(plies)) => Some(Promise { position, plies: plies - 1, by_tablebase }),
                _ => None,
            };
        }
        tablebases.folder.close_unsound(&request.position.cards, note);
        findings
    }
}

fn first_line<C: Cpu>(cpu: C, shared: &Shared, histories: &mut Histories) -> Findings<Move> {
    Deepening::new(Worker::new(cpu, shared, 0, histories)).glance()
}

fn search<C: Cpu>(cpu: C, shared: &Shared, histories: &mut Histories, promised: Option<u32>) -> Findings<Move> {
    let help = |index| Deepening::new(Worker::new(cpu, shared, index, &mut Histories::new())).help(index);
    let lead = || Deepening::new(Worker::new(cpu, shared, 0, histories)).lead(promised);
    with_helpers(shared.request.options.threads, shared.control, help, lead)
}
