//! One Onitama search from the outside: the state that is kept between moves, the tablebases, and the threads.
//!
//! The threads use Lazy SMP: all search the same position, and help each other only through the transposition table.

use super::deepening::Deepening;
use super::history::Histories;
use super::params;
use super::repetitions::Repetitions;
use super::search::{Shared, Worker};
use super::tablebases::{Prober, TableFolder, Tablebases};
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
    /// One for each side.
    prior_wins: [Option<PriorWin>; 2],
}

impl PvsState {
    pub fn evaluator(&mut self, cards: [Card; 5], options: &Options) -> &Evaluator {
        self.last_deal.get(cards, options).0
    }

    /// Returns the bytes that tables with this many `men` take in addition to `Hash`.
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
        (self.generation, self.prior_wins, self.last_deal.histories) = Default::default();
    }

    fn release_hash(&mut self) {
        self.tablebases.release_hash();
    }
}

/// A win that a side's last search proved. Its next search finds that again first, however little time it has.
#[derive(Clone, Copy)]
struct PriorWin {
    /// The position after the winning move, and the plies from there.
    position: Position,
    plies: u32,
    by_tablebase: bool,
}

impl PriorWin {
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
        let histories = histories.get_or_insert_with(Histories::new);
        let shared = Shared {
            request,
            control,
            table,
            shallow_tables,
            generation: state.generation,
            evaluator,
            in_memory: None,
            on_disk: None,
            repetitions: &repetitions,
        };

        // `info` lines must keep coming while a table is built, or while the main thread waits for a core.
        let mut has_published = false;
        let mut publish_depth_one = |histories: &mut Histories| {
            if !std::mem::replace(&mut has_published, true) {
                control.publish(with_cpu!(instruction_set, |cpu| search_depth_one(cpu, &shared, histories)));
            }
        };
        let kept_win = &mut state.prior_wins[request.position.turn.index()];
        let prior_win = kept_win.filter(|prior_win| prior_win.covers(&request.position));
        let is_relied_on = prior_win.is_some_and(|prior_win| prior_win.by_tablebase);
        let note = |text| control.note(format!("tablebase: {text}"));
        tablebases.folder.close_invalid(&request.position.cards, note);
        let tables = tablebases.prepare(hash_bytes, request, control, is_relied_on, || publish_depth_one(histories));
        let [in_memory, on_disk] =
            tables.map(|table| table.map(|table| Prober::new(table, request, &repetitions, control)));
        let shared = Shared { in_memory: in_memory.as_ref(), on_disk: on_disk.as_ref(), ..shared };
        let known = shared.probers().find_map(|prober| prober.findings(request));
        if known.is_none() && request.options.threads > 1 {
            publish_depth_one(histories);
        }
        let prior_win_plies = prior_win.map(|prior_win| prior_win.plies - 1);
        let findings =
            known.unwrap_or_else(|| with_cpu!(instruction_set, |cpu| search(cpu, &shared, histories, prior_win_plies)));
        // The opponent may not play the ponder move, and then the earlier win is still needed.
        if !control.is_pondering() {
            let (position, by_tablebase) = (request.position.after(findings.best().moves[0]), in_memory.is_some());
            *kept_win = match findings.verdict() {
                Some(Proof::Win(plies)) => Some(PriorWin { position, plies: plies - 1, by_tablebase }),
                _ => None,
            };
        }
        tablebases.folder.close_invalid(&request.position.cards, note);
        findings
    }
}

fn search_depth_one<C: Cpu>(cpu: C, shared: &Shared, histories: &mut Histories) -> Findings<Move> {
    Deepening::new(Worker::new(cpu, shared, 0, histories)).depth_one()
}

fn search<C: Cpu>(cpu: C, shared: &Shared, histories: &mut Histories, prior_win_plies: Option<u32>) -> Findings<Move> {
    let helper = |index| Deepening::new(Worker::new(cpu, shared, index, &mut Histories::new())).run_helper(index);
    let main_thread = || Deepening::new(Worker::new(cpu, shared, 0, histories)).run_main(prior_win_plies);
    with_helpers(shared.request.options.threads, shared.control, helper, main_thread)
}

/// What is kept while the cards and the network stay the same: the main thread's histories, and the evaluator, which
/// takes as long to set up as hundreds of nodes.
#[derive(Default)]
struct LastDeal {
    evaluator: Option<Evaluator>,
    histories: Option<Histories>,
}

impl LastDeal {
    fn get(&mut self, cards: [Card; 5], options: &Options) -> (&Evaluator, &mut Option<Histories>) {
        let network = options.networks.get();
        if self.evaluator.take_if(|evaluator| !evaluator.is_for(cards, &network)).is_some() {
            self.histories = None;
        }
        let evaluator = self.evaluator.get_or_insert_with(|| Evaluator::new(cards, network, options.instruction_set));
        (evaluator, &mut self.histories)
    }
}
