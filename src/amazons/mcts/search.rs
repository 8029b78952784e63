//! One search: threads grow the tree, while the first also runs the solver and decides when to end.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::arena::{Age, ArenaFull, NodeArena};
use super::correction::SharedCorrections;
use super::grower::Grower;
use super::lines::{line_in_tree, spell_out};
use super::node::Node;
use super::params;
use super::proving::{Allowance, RootSolver};
use super::root::Root;
use super::selection::{Selection, exploration, select};
use super::walk::run_length;
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::eval::{Evaluator, NetworkSet};
use crate::amazons::geometry::Word;
use crate::amazons::position::{Position, with_word};
use crate::amazons::solver::{Solver, Zones};
use crate::search::{
    Candidate, Control, Findings, Options, Pool, Proof, Request, SearchState, Searchable, Table, Tunable, with_helpers,
};
use crate::util::bits::Bits;
use crate::util::simd::{Cpu, compiled_for, with_cpu};

/// How many visits a thread makes between looks at the limits. The end of a batch cuts a run of visits
/// short, so batches lengthen: each is the visits so far over the divisor.
const LEAST_BATCH: u64 = 16;
const LONGEST_BATCH: u64 = 64;
const BATCH_DIVISOR: u64 = 128;
/// The unit of `depth`, and so of the skill levels.
const VISITS_AT_DEPTH_2: u64 = 16;
/// An evaluation takes as long as several of the nodes by which errands are limited.
const ERRAND_NODE_COST: u64 = 3;
const REPORT_INTERVAL: Duration = Duration::from_millis(500);

/// What the search keeps from move to move, beside the nodes in the pool.
#[derive(Default)]
pub struct MctsState {
    age: Age,
    root: Option<Root>,
}

impl MctsState {
    /// The moves that the last search visited.
    pub fn visited(&self) -> Vec<Candidate<Move>> {
        self.root.as_ref().map_or_else(Vec::new, Root::visited)
    }
}

impl SearchState for MctsState {
    fn forget(&mut self) {
        *self = Self::default();
    }
}

impl Searchable for Position {
    type SearchState = MctsState;
    type Network = NetworkSet;

    const BENCH_DEPTH: u32 = 8;

    fn tunables() -> Vec<&'static Tunable> {
        params::all()
    }

    fn moves_to_plan(&self) -> u32 {
        let contested = Zones::of(self.geometry, &self.board).contested().count();
        params::spare_moves() + contested.saturating_sub(params::settled_squares()) / params::squares_per_move()
    }

    fn evaluate(&self, options: &Options) -> i32 {
        with_word!(self, |geometry, board| with_cpu!(options.instruction_set, |cpu| {
            Evaluator::new(cpu, geometry, &options.networks.get()).evaluate(board, Stage::ToSlide)
        }))
    }

    fn search(
        state: &mut MctsState,
        pool: &mut Pool,
        request: &Request<Self>,
        control: &Control<Move>,
    ) -> Findings<Move> {
        let Options { instruction_set, networks, .. } = &request.options;
        with_word!(request.position, |geometry, board| with_cpu!(*instruction_set, |cpu| {
            search(Evaluator::new(cpu, geometry, &networks.get()), board, state, pool, request, control)
        }))
    }
}

fn search<W: Word, C: Cpu>(
    mut evaluator: Evaluator<W, C>,
    board: Board<W>,
    state: &mut MctsState,
    pool: &mut Pool,
    request: &Request<Position>,
    control: &Control<Move>,
) -> Findings<Move> {
    let (proofs, for_tree) = pool.split(pool.bytes() / 4);
    let arena = NodeArena::new(for_tree, state.age);
    let mut root = Root::new(&mut evaluator, request.position, &request.moves);
    control.count_nodes(request.moves.len() as u64);
    if let Some(earlier) = &state.root {
        root.graft(&arena.enter(), earlier);
    }
    let (visits, seldepth) = (AtomicU64::new(0), AtomicU32::new(1));
    let inherited_visits = root.moves.iter().map(|node| u64::from(Node(node).visits())).sum();
    let search = TreeSearch {
        inherited_visits,
        evaluator,
        board,
        request,
        control,
        arena: &arena,
        proofs,
        root: &root,
        corrections: SharedCorrections::among(request.options.threads),
        visits,
        seldepth,
    };
    search.recall_win();
    if request.options.threads > 1 {
        // Helpers can keep the lead from a core for long, and the heartbeat needs a line to repeat.
        control.publish(search.findings());
    }
    with_helpers(request.options.threads, control, |_| search.help(), || search.lead());
    let findings = search.findings();
    *state = MctsState { age: arena.age(), root: Some(root) };
    findings
}

struct TreeSearch<'a, W: Word, C> {
    /// Each thread and the solver get a copy.
    evaluator: Evaluator<W, C>,
    board: Board<W>,
    request: &'a Request<Position>,
    control: &'a Control<'a, Move>,
    arena: &'a NodeArena<'a>,
    /// The solver's table.
    proofs: Table<'a>,
    root: &'a Root,
    corrections: Option<SharedCorrections>,
    /// The visits that the root moves had from earlier searches, and those of this one.
    inherited_visits: u64,
    visits: AtomicU64,
    seldepth: AtomicU32,
}

impl<W: Word, C: Cpu> TreeSearch<'_, W, C> {
    /// The limit of a solver whose nodes are not the search's.
    fn errand(&self) -> impl Fn(u64) -> bool {
        let spent = Cell::new(0);
        move |nodes| self.control.allows_errand(ERRAND_NODE_COST * (spent.replace(spent.get() + nodes) + nodes))
    }

    /// Starts from a win that is already proved, so that it is kept however little time there is.
    fn recall_win(&self) {
        if self.root.follows_proof && self.request.options.skill.solves_endings() {
            let (poll, allowance) = (self.errand(), Allowance::default());
            let solver = || Solver::new(self.evaluator.clone(), self.proofs, &poll);
            if let Some(solver) = RootSolver::new(solver, &allowance, self.evaluator.geometry, self.root, self.request)
            {
                solver.look_up_win();
            }
        }
    }

    fn help(&self) {
        let mut grower = Grower::new(self.evaluator.clone());
        while !self.control.must_stop() && !self.is_deep_enough() && self.grow(&mut grower, &[]) {}
    }

    /// Grows the tree like any thread, and also reports and decides when to end.
    fn lead(&self) {
        let mut grower = Grower::new(self.evaluator.clone());
        let allowance = Allowance::default();
        let poll = |nodes| allowance.spend(nodes, self.control);
        let solver = || Solver::new(self.evaluator.clone(), self.proofs, &poll);
        let mut root_solver = RootSolver::new(solver, &allowance, self.evaluator.geometry, self.root, self.request);
        let (mut reported_depth, mut reported_at) = (0, Instant::now());
        let mut leaders = Vec::new();
        for batch in 0.. {
            if let Some(root_solver) = &mut root_solver {
                root_solver.take_turn(grower.nodes);
            }
            if self.control.must_stop() || self.is_deep_enough() || self.has_had_its_time() {
                return;
            }
            let depth = self.depth();
            if depth > reported_depth || reported_at.elapsed() > REPORT_INTERVAL {
                self.control.publish(self.findings());
                (reported_depth, reported_at) = (depth, Instant::now());
            }
            // Line n of several gets its share of the effort by searching without the better ones.
            let place = batch % self.request.options.multipv.min(self.root.moves.len());
            if place == 1 {
                leaders = self.root.ranking(self.request.options.multipv);
            }
            if !self.grow(&mut grower, &leaders[..place]) && self.all_lines_proved() {
                return;
            }
        }
    }

    /// Depth 1 evaluates every move, and each further depth doubles the visits.
    fn depth(&self) -> u32 {
        (self.visits.load(Relaxed) / VISITS_AT_DEPTH_2 + 1).ilog2() + 1
    }

    /// A tree has no horizon, so `mate N` buys the effort that such a proof usually takes.
    fn is_deep_enough(&self) -> bool {
        let limits = self.control.limits;
        limits.depth.into_iter().chain(limits.mate.map(|moves| 8 + moves.min(6))).any(|last| self.depth() >= last)
    }

    /// A move that draws most of the visits is played sooner than a doubtful one.
    fn has_had_its_time(&self) -> bool {
        if !self.control.has_spent(0.5) {
            return false;
        }
        let visits = self.root.moves.iter().map(|node| Node(node).visits()).take_while(|&visits| visits > 0);
        let (most, total) = visits.fold((0, 1.0), |(most, total), visits| (most.max(visits), total + visits as f32));
        self.control.has_spent((params::most_effort() - params::focus_discount() * most as f32 / total).max(0.0))
    }

    fn all_lines_proved(&self) -> bool {
        self.root
            .ranking(self.request.options.multipv)
            .into_iter()
            .all(|index| Node(&self.root.moves[index]).mate().is_some())
    }

    /// Makes one batch of visits to the moves not `excluded`. False once their result is proved.
    fn grow(&self, grower: &mut Grower<W, C>, excluded: &[usize]) -> bool {
        compiled_for!(self.evaluator.cpu, {
            let tree = self.arena.enter();
            let (nodes_before, nodes_left) = (grower.nodes, self.control.nodes_left());
            let visits = self.visits.load(Relaxed);
            let batch = (visits / BATCH_DIVISOR).clamp(LEAST_BATCH, LONGEST_BATCH);
            let exploration = params::root_c_puct_factor() * exploration(self.inherited_visits + visits);
            let (mut open, mut full, mut made) = (true, None, 0);
            while open && full.is_none() && made < batch && grower.nodes - nodes_before < nodes_left {
                match select(&self.root.moves, exploration, |index| excluded.contains(&index)) {
                    Selection::Visit(node) => {
                        let count = run_length(node).min((batch - made) as u32);
                        if let Err(ArenaFull) = grower.visit(&tree, node, self.board.play(node.step()), count) {
                            full = Some(tree.epoch());
                        }
                        made += u64::from(count);
                    }
                    _ => open = false,
                }
            }
            drop(tree);
            if let Some(epoch) = full {
                self.arena.start_epoch(epoch);
            }
            if let Some(shared) = &self.corrections {
                grower.corrections.exchange(shared);
            }
            self.control.count_nodes(grower.nodes - nodes_before);
            self.visits.fetch_add(made, Relaxed);
            self.seldepth.fetch_max(grower.seldepth, Relaxed);
            open
        })
    }

    fn findings(&self) -> Findings<Move> {
        // Other threads go on proving moves, so all that is said follows from one reading.
        let scores = self.root.scores();
        let (poll, mut shown) = (self.errand(), 0);
        let mut solver = None;
        let line = |index: usize| {
            let mut line = line_in_tree(&self.arena.enter(), Node(&self.root.moves[index]));
            shown += 1;
            if let Some(plies) = scores[index]
                .proof()
                .and_then(Proof::plies)
                .filter(|_| self.request.spells_out && shown <= self.request.options.multipv)
            {
                let solver = solver.get_or_insert_with(|| Solver::new(self.evaluator.clone(), self.proofs, &poll));
                spell_out(solver, &mut line, self.board, plies).ok();
            }
            line
        };
        let findings = Findings::new(self.request, &scores, |index| self.root.preference(index, scores[index]), line);
        findings.at_depth(self.depth(), self.seldepth.load(Relaxed))
    }
}
