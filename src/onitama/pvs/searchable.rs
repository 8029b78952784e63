//! One Onitama search from the outside: the state that is kept between moves, the tablebases, and the threads.
//!
//! The threads use Lazy SMP: all search the same position, and share the transposition table and the deepest iteration.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::deepening::Deepening;
use super::history::Histories;
use super::params;
use super::prover::{Prover, WinningMove};
use super::repetitions::Repetitions;
use super::search::{Shared, Worker};
use super::tablebases::{Prober, SharedTable, TableFolder, Tablebases};
use crate::onitama::cards::Card;
use crate::onitama::eval::{Evaluator, Network};
use crate::onitama::moves::Move;
use crate::onitama::position::Position;
use crate::onitama::{chances, reasons};
use crate::search::{
    Attention, Busy, Control, Curve, Findings, Limits, MovesLeft, Options, Pool, Proof, Reason, Request, SearchState,
    Searchable, Signals, Tunable, with_helpers,
};
use crate::util::memory::OutOfMemory;
use crate::util::simd::{Cpu, compiled_for, with_cpu};

const SHALLOW_TABLE_BYTES: usize = 256 << 10;
/// The first use of a large pool's huge pages takes up to a second, so a shorter `go solve` does without them.
const HUGE_PAGES_TIME: Duration = Duration::from_secs(4);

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

    pub fn set_shared_table(&mut self, table: Option<Arc<SharedTable>>) {
        self.tablebases.shared = table;
    }

    /// Lays out the pool, builds the tablebases that are due, and runs `work`. `is_relied_on` says that the mover's
    /// prior win came from a tablebase in memory.
    fn with_shared<R>(
        &mut self,
        pool: &mut Pool,
        request: &Request<Position>,
        control: &Control<Move>,
        is_relied_on: bool,
        work: impl FnOnce(&Shared, &ThreadHistories) -> R,
    ) -> R {
        let (hash_bytes, Options { threads, instruction_set, .. }) = (pool.bytes(), &request.options);
        let table = pool.split(hash_bytes - self.tablebases.bytes_within(hash_bytes)).0;
        let (shallow_tables, table) = table.split((threads * SHALLOW_TABLE_BYTES).min(hash_bytes / 4));
        let repetitions = Repetitions::new(&request.position, &request.drawing);
        let busy = control.limits.solve.then(|| Busy::among(*threads)).flatten();
        let (evaluator, histories) = self.last_deal.get(request.position.cards, &request.options);
        histories.0.resize_with(*threads, || Mutex::new(Histories::new()));
        let shared = Shared {
            request,
            control,
            table,
            shallow_tables,
            generation: self.generation,
            evaluator,
            in_memory: None,
            on_disk: None,
            repetitions: &repetitions,
            deepest: &Mutex::default(),
            busy: busy.as_ref(),
        };
        let before_build = || with_cpu!(*instruction_set, |cpu| publish_depth_one(cpu, &shared, histories));
        let tables = self.tablebases.prepare(hash_bytes, request, control, is_relied_on, before_build);
        let [in_memory, on_disk] =
            tables.map(|table| table.map(|table| Prober::new(table, request, &repetitions, control)));
        work(&Shared { in_memory: in_memory.as_ref(), on_disk: on_disk.as_ref(), ..shared }, histories)
    }
}

impl SearchState for PvsState {
    /// The evaluator and the tablebases stay, since they follow from the cards alone. The large table of `go solve`
    /// goes, so that the transposition table has the same size as in a new engine.
    fn forget(&mut self) {
        self.tablebases.release_large();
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
    const ATTENTION: Attention = Attention { at_level_0: 0.495, per_level: 0.048 };

    fn tunables() -> Vec<&'static Tunable> {
        params::all()
    }

    fn curve(&self) -> Curve {
        chances::curve(self)
    }

    fn reason(played: &[Self], better: &[Self]) -> Option<Reason> {
        reasons::reason(played, better)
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
        state.generation = state.generation.wrapping_add(1);
        if state.tablebases.reserve_for_solving(pool.bytes(), request) {
            pool.release();
            if control.expected_time() >= HUGE_PAGES_TIME {
                pool.use_huge_pages();
            }
        }
        let (position, note) = (&request.position, |text| control.note(format!("tablebase: {text}")));
        state.tablebases.folder.close_invalid(&position.cards, note);
        let prior_win = state.prior_wins[position.turn.index()].filter(|prior_win| prior_win.covers(position));
        let pause_at = state.tablebases.build_due_at(&position.cards, &control.limits).unwrap_or(u64::MAX);
        let mut search_until = |pause_at: u64| {
            let is_relied_on = prior_win.is_some_and(|prior_win| prior_win.by_tablebase);
            state.with_shared(pool, request, control, is_relied_on, |shared, histories| {
                let prior_win_plies = prior_win.map(|prior_win| prior_win.plies - 1);
                let findings = shared.probers().find_map(|prober| prober.findings(request)).unwrap_or_else(|| {
                    with_cpu!(request.options.instruction_set, |cpu| {
                        search(cpu, shared, histories, prior_win_plies, pause_at)
                    })
                });
                (findings, shared.in_memory.is_some())
            })
        };
        let (mut findings, mut by_tablebase) = search_until(pause_at);
        if control.nodes() >= pause_at && findings.verdict().is_none() && !control.must_stop() {
            // This builds the large table first. If it is stopped meanwhile, the earlier findings are the better ones.
            let later = search_until(u64::MAX);
            if later.0.best().score.proof().is_some() || later.0.depth >= findings.depth {
                (findings, by_tablebase) = later;
            }
        }
        // The opponent may not play the ponder move, and then the earlier win is still needed.
        if !control.is_pondering() {
            let after = position.after(findings.best().moves[0]);
            state.prior_wins[position.turn.index()] = match findings.verdict() {
                Some(Proof::Win(plies)) => Some(PriorWin { position: after, plies: plies - 1, by_tablebase }),
                _ => None,
            };
        }
        state.tablebases.folder.close_invalid(&position.cards, note);
        findings
    }
}

fn search<C: Cpu>(
    cpu: C,
    shared: &Shared,
    histories: &ThreadHistories,
    prior_win_plies: Option<u32>,
    pause_at: u64,
) -> Findings<Move> {
    let threads = shared.request.options.threads;
    if threads > 1 {
        publish_depth_one(cpu, shared, histories);
    }
    let helper = |index| Deepening::new(Worker::new(cpu, shared, index, &mut histories.of(index))).run_helper(index);
    let main_thread = || {
        Deepening::new(Worker::new(cpu, shared, 0, &mut histories.of(0))).pausing_at(pause_at).run_main(prior_win_plies)
    };
    with_helpers(threads, shared.control, helper, main_thread)
}

/// `info` lines must keep coming while a table is built, or while the main thread waits for a core.
fn publish_depth_one<C: Cpu>(cpu: C, shared: &Shared, histories: &ThreadHistories) {
    if !shared.control.has_published() {
        shared.control.publish(Deepening::new(Worker::new(cpu, shared, 0, &mut histories.of(0))).depth_one());
    }
}

/// Runs `work` with a function that finds a winning move within about this many `nodes`, for the cards of `root`.
pub fn with_prover<R>(
    root: &Position,
    options: &Options,
    pool: &mut Pool,
    mut state: PvsState,
    nodes: u64,
    work: impl FnOnce(&mut dyn FnMut(&Position) -> Option<WinningMove>) -> R,
) -> R {
    let request = Request { options: options.clone(), ..Request::new(*root, Limits::solve()) };
    let signals = Signals::default();
    let control = Control::new(&request, root.moves_left(), &signals, &|_| ());
    state.with_shared(pool, &request, &control, false, |shared, histories| {
        with_cpu!(options.instruction_set, |cpu| {
            let mut histories = histories.of(0);
            let mut worker = Worker::new(cpu, shared, 0, &mut histories);
            let mut prover = Prover::new(&mut worker);
            work(&mut |position| prover.winning_move(position, nodes))
        })
    })
}

/// Each thread's histories. Only that thread takes their lock.
#[derive(Default)]
struct ThreadHistories(Vec<Mutex<Histories>>);

impl ThreadHistories {
    fn of(&self, thread: usize) -> MutexGuard<'_, Histories> {
        self.0[thread].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What is kept while the cards and the network stay the same: the threads' histories, and the evaluator, which
/// takes as long to set up as hundreds of nodes.
#[derive(Default)]
struct LastDeal {
    evaluator: Option<Evaluator>,
    histories: ThreadHistories,
}

impl LastDeal {
    fn get(&mut self, cards: [Card; 5], options: &Options) -> (&Evaluator, &mut ThreadHistories) {
        let network = options.networks.get();
        if self.evaluator.take_if(|evaluator| !evaluator.is_for(cards, &network)).is_some() {
            self.histories.0.clear();
        }
        let evaluator = self.evaluator.get_or_insert_with(|| Evaluator::new(cards, network, options.instruction_set));
        (evaluator, &mut self.histories)
    }
}
