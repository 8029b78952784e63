//! One Amazons search: the threads grow one tree and take turns with the solver, and the main thread reports and
//! decides when to stop.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::history::Adjustment;
use super::params;
use super::puct::select;
use super::root::{PriorWin, PvProof, Root, RootProof, complete_pv, pv_in_tree};
use super::root_solver::{NodeBudget, RootSolver, Turns, is_probing, solver_share};
use super::tree::{Age, Edge, State, Tree};
use super::visit::Worker;
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::eval::{Evaluator, NetworkSet};
use crate::amazons::geometry::Word;
use crate::amazons::position::{Position, with_word};
use crate::amazons::solver::{self, Solver};
use crate::amazons::{chances, reasons};
use crate::game::{RegionView, Rules};
use crate::search::{
    Attention, Busy, Candidate, Control, Curve, Findings, Line, MovesLeft, Options, Pool, Proof, Reason, Request,
    Score, SearchState, Searchable, Table, Tunable, with_helpers,
};
use crate::util::bits::Bits;
use crate::util::clock::Instant;
use crate::util::simd::{Cpu, with_cpu};

/// A thread checks the limits after this many visits.
const BATCH: u64 = 4;
/// The visits that complete depth 2. Depth 1 needs none. Skill levels are limited by depth, so changing this
/// number changes their strength.
const VISITS_AT_DEPTH_2: u64 = 4;
/// The tree's depth limit under `go mate`, where the solver does the work.
const DEPTH_BESIDE_MATE: u32 = 9;
/// A node of the solver is slow, so it counts as this many nodes against the limit of an extra search.
const EXTRA_NODE_COST: u64 = 3;
const REPORT_INTERVAL: Duration = Duration::from_millis(500);

/// State kept between moves. The tree and the solver's table are kept too, but in the `Pool`.
#[derive(Default)]
pub struct MctsState {
    age: Age,
    root: Option<Root>,
    /// One for each side.
    prior_wins: [Option<PriorWin>; 2],
    /// Whether the pool is laid out for `go solve`, which has little use for a tree.
    is_solving: bool,
}

impl MctsState {
    /// The moves that the last search visited.
    pub fn visited(&self) -> Vec<Candidate<Move>> {
        self.root.iter().flat_map(Root::candidates).filter(|candidate| candidate.visits > 0).collect()
    }
}

impl SearchState for MctsState {
    /// The pool keeps its contents, so its layout must be remembered.
    fn forget(&mut self) {
        *self = Self { age: self.age.forget(), is_solving: self.is_solving, ..Self::default() };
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
    let position = &request.position;
    let prior_win = state.prior_wins[position.turn.index()].filter(|prior_win| prior_win.covers(position));
    let follows_proof = prior_win.is_some() || state.root.as_ref().is_some_and(|root| root.is_proved_before(position));
    // `go solve` splits the pool differently. Switching empties the pool, so it is put off while a proof must be kept.
    if state.is_solving != request.limits.solve && !follows_proof || state.age.is_last() {
        *state = MctsState { is_solving: request.limits.solve, ..MctsState::default() };
        pool.release();
    }
    let (proofs, for_tree) = pool.split(pool.bytes() / 8 * if state.is_solving { 7 } else { 2 });
    state.age = state.age.next();
    let tree = Tree::new(for_tree, state.age, evaluator.geometry);
    let mut root = Root::new(&mut evaluator, request.position, &request.moves);
    control.count_nodes(std::mem::take(&mut evaluator.nodes));
    if let Some(earlier) = &state.root {
        root.reuse(&tree, earlier);
    }
    let inherited_visits = root.moves.iter().map(|edge| u64::from(Edge(edge).visits())).sum();
    let search = TreeSearch {
        inherited_visits,
        evaluator,
        board,
        request,
        control,
        tree,
        proofs: request.options.shared_proofs.unwrap_or(proofs),
        solver_share: solver_share(request, follows_proof),
        busy: Busy::among(request.options.threads),
        root: &root,
        visits: AtomicU64::new(0),
        seldepth: AtomicU32::new(1),
    };
    prior_win.into_iter().for_each(|prior_win| search.recall(prior_win));
    if request.options.threads > 1 {
        // Publish now, so that `info` lines have something to show even if the main thread must wait for a core.
        control.publish(search.findings());
    }
    with_helpers(request.options.threads, control, |_| search.work(false), || search.work(true));
    let findings = search.findings().with_candidates(root.candidates());
    // A ponder search must not overwrite the saved win, which is needed if the opponent avoids the expected move.
    if !control.is_pondering() {
        state.prior_wins[position.turn.index()] = search.prior_win(findings.best());
    }
    state.root = Some(root);
    findings
}

struct TreeSearch<'a, W: Word, C> {
    /// Each thread and the solver get a copy.
    evaluator: Evaluator<W, C>,
    board: Board<W>,
    request: &'a Request<Position>,
    control: &'a Control<'a, Move>,
    tree: Tree<'a>,
    /// The solver's table.
    proofs: Table<'a>,
    solver_share: Option<u64>,
    busy: Option<Busy>,
    root: &'a Root,
    /// The visits that the root moves had from earlier searches.
    inherited_visits: u64,
    /// The visits made in this search.
    visits: AtomicU64,
    seldepth: AtomicU32,
}

impl<W: Word, C: Cpu> TreeSearch<'_, W, C> {
    /// The limit of an [extra search](Control::allows_extra_search) by the solver.
    fn extra_search_limit(&self) -> impl Fn(u64) -> bool {
        let spent = Cell::new(0);
        move |nodes| self.control.allows_extra_search(EXTRA_NODE_COST * (spent.replace(spent.get() + nodes) + nodes))
    }

    fn solver<'b>(&'b self, poll: &'b dyn Fn(u64) -> bool) -> Solver<'b, W, C> {
        Solver::new(self.evaluator.clone(), self.proofs, poll)
    }

    /// Starts from a win that is already proved, so that it is kept however little time there is.
    fn recall(&self, prior_win: PriorWin) {
        if self.solver_share.is_some() {
            RootSolver::new(self.solver(&self.extra_search_limit()), self.request, self.root, true).recall(prior_win);
        }
    }

    fn prior_win(&self, best: &Line<Move>) -> Option<PriorWin> {
        let Score::Proved(Proof::Win(plies @ 3..)) = best.score else { return None };
        let goal = match self.root.root_proof() {
            Some(root_proof) => root_proof.goal,
            None => self.solver(&|_| false).material(self.board, 0).goal_of(plies),
        };
        Some(PriorWin {
            position: self.request.position.play(best.moves[0]),
            goal: goal.reply().reply(),
            plies: plies - 2,
        })
    }

    /// One thread's whole search.
    fn work(&self, is_main_thread: bool) {
        let budget = if is_main_thread { NodeBudget::for_main_thread() } else { NodeBudget::default() };
        let poll = |nodes| budget.spend(nodes, self.control);
        let mut turns = self.solver_share.map(|share| {
            let solver = self.solver(&poll).sharing(self.busy.as_ref());
            Turns::new(RootSolver::new(solver, self.request, self.root, is_main_thread), &budget, self.control, share)
        });
        let solves = |tree_nodes| turns.as_mut().is_some_and(|turns| turns.take_turn(tree_nodes));
        let poll_probe = |nodes| {
            self.control.count_nodes(nodes);
            !NodeBudget::is_cut_off(self.control)
        };
        let worker =
            Worker::new(self.tree, self.evaluator.clone(), is_probing(self.request).then(|| self.solver(&poll_probe)));
        if is_main_thread {
            self.run_main(worker, solves);
        } else {
            self.run_helper(worker, solves);
        }
        let owes_mate =
            self.control.limits.mate.is_some() && self.control.limits.depth.is_none_or(|last| self.depth() < last);
        let wants_margin = !self.control.limits.result_only;
        if let Some(turns) = turns.as_mut().filter(|_| owes_mate || wants_margin && self.all_lines_proved()) {
            turns.finish(|| {
                if is_main_thread {
                    self.control.publish(self.findings());
                }
            });
        }
        turns.iter().for_each(Turns::note_refuted_mate);
    }

    /// `solves` gives the solver its turn, and says whether that has proved the result.
    fn run_helper(&self, mut worker: Worker<W, C>, mut solves: impl FnMut(u64) -> bool) {
        while !self.control.must_stop() && !self.is_deep_enough() {
            if !self.grow(&mut worker, &[]) || solves(worker.evaluator.nodes) {
                return;
            }
        }
    }

    /// The main thread grows the tree like any other, and also reports and decides when to end.
    fn run_main(&self, mut worker: Worker<W, C>, mut solves: impl FnMut(u64) -> bool) {
        let (mut reported_depth, mut reported_at) = (0, Instant::now());
        let mut leaders = Vec::new();
        for batch in 0.. {
            let is_solved = solves(worker.evaluator.nodes);
            if self.control.must_stop() || self.is_deep_enough() || self.has_had_its_time() {
                return;
            }
            let depth = self.depth();
            if depth > reported_depth || reported_at.elapsed() > REPORT_INTERVAL {
                self.control.publish(self.findings());
                (reported_depth, reported_at) = (depth, Instant::now());
            }
            // With MultiPV, the lines take turns. The batch for line n excludes the n - 1 best moves.
            let place = batch % self.request.options.multipv.min(self.root.moves.len());
            if place == 1 {
                leaders = self.root.ranking(self.request.options.multipv);
            }
            if is_solved || !self.grow(&mut worker, &leaders[..place]) && self.all_lines_proved() {
                return;
            }
        }
    }

    /// A nominal depth, from this search's visits. Depth 1 needs none, and depths 2, 3 and 4 need 4, 12 and 28 in all.
    fn depth(&self) -> u32 {
        (self.visits.load(Relaxed) / VISITS_AT_DEPTH_2 + 1).ilog2() + 1
    }

    /// Whether the depth limit is reached. `go mate` has one too, since the tree then only supplies a fallback move.
    fn is_deep_enough(&self) -> bool {
        let limits = self.control.limits;
        limits.depth.into_iter().chain(limits.mate.map(|_| DEPTH_BESIDE_MATE)).any(|last| self.depth() >= last)
    }

    /// Whether to stop. The larger the top move's share of the visits, the sooner it is played.
    fn has_had_its_time(&self) -> bool {
        if !self.control.has_spent(0.5) {
            return false;
        }
        let visits = self.root.moves.iter().map(|edge| Edge(edge).visits());
        let (most, total) = visits.fold((0, 1.0), |(most, total), visits| (most.max(visits), total + visits as f32));
        self.control.has_spent((params::max_effort() - params::focus_discount() * most as f32 / total).max(0.0))
    }

    fn all_lines_proved(&self) -> bool {
        let lines = self.root.ranking(self.request.options.multipv);
        lines.into_iter().all(|index| Edge(&self.root.moves[index]).mate().is_some())
    }

    /// Makes one batch of visits, skipping the `excluded` root moves. Returns false if `select` finds no move to
    /// visit.
    fn grow(&self, worker: &mut Worker<W, C>, excluded: &[usize]) -> bool {
        let (nodes_before, nodes_left) = (worker.evaluator.nodes, self.control.nodes_left());
        let visits = self.inherited_visits + self.visits.load(Relaxed);
        let exploration = params::root_c_puct_factor() * worker.exploration(visits);
        let (mut is_open, mut made) = (true, 0);
        while is_open && made < BATCH && worker.evaluator.nodes - nodes_before < nodes_left {
            // The history knows only steps, and the root's edges are whole moves.
            match select(&self.root.moves, exploration, |_| Adjustment::NONE, |index| excluded.contains(&index)) {
                Some(edge) => {
                    worker.visit(edge, State::after_move(self.board, edge.step()));
                    made += 1;
                }
                None => is_open = false,
            }
        }
        self.control.count_nodes(worker.evaluator.nodes - nodes_before);
        self.visits.fetch_add(made, Relaxed);
        self.seldepth.fetch_max(self.board.empty.count().saturating_sub(worker.fewest_empty), Relaxed);
        is_open
    }

    fn findings(&self) -> Findings<Move> {
        // Other threads keep proving moves, so the whole report is made from one snapshot.
        let (scores, root_proof, poll) = (self.root.scores(), self.root.root_proof(), self.extra_search_limit());
        let (mut solver, mut shown) = (None, 0);
        let line = |index: usize| {
            let mut line = pv_in_tree(&self.tree, self.board, Edge(&self.root.moves[index]));
            shown += 1;
            let wants_whole_pv = self.request.completes_pv && shown <= self.request.options.multipv;
            if let Some(plies) = scores[index].proof().and_then(Proof::plies).filter(|_| wants_whole_pv) {
                let solver = solver.get_or_insert_with(|| self.solver(&poll));
                let (goal, is_exact) = match root_proof.filter(|root_proof| root_proof.covers(index, plies)) {
                    Some(root_proof) => {
                        // The tree's line may win by a smaller margin than was proved. Keep only its first move, and
                        // let the solver supply the rest.
                        line.truncate(1);
                        (root_proof.goal, root_proof.is_best && root_proof.choice == index)
                    }
                    None => (solver.material(self.board, 0).goal_of(plies), false),
                };
                complete_pv(solver, &mut line, self.board, PvProof { goal, is_reached: plies % 2 == 1, is_exact }).ok();
            }
            line
        };
        let preference = |index| self.root.preference(root_proof, index, scores[index]);
        let findings = Findings::new(self.request, &scores, preference, line);
        let margin = root_proof.filter(|_| !self.request.is_restricted()).as_ref().and_then(RootProof::margin);
        findings.at_depth(self.depth(), self.seldepth.load(Relaxed)).with_margin(margin)
    }
}

impl Searchable for Position {
    type SearchState = MctsState;
    type Network = NetworkSet;

    const BENCH_DEPTH: u32 = 8;
    const ATTENTION: Attention = Attention { at_level_0: 0.47, per_level: 0.036 };

    fn tunables() -> Vec<&'static Tunable> {
        [params::all(), solver::params::all()].concat()
    }

    fn curve(&self) -> Curve {
        chances::curve(self)
    }

    fn reason(played: &[Self], better: &[Self]) -> Option<Reason> {
        reasons::reason(played, better)
    }

    fn moves_left(&self) -> MovesLeft {
        let contested = self.board.contested(self.geometry).count();
        let open = contested.saturating_sub(params::settled_squares()) / params::squares_per_move();
        // Each move of either side burns one empty square.
        MovesLeft { planned: params::reserve_moves() + open, most: Some(self.board.empty.count().div_ceil(2)) }
    }

    fn evaluate(&self, options: &Options) -> i32 {
        with_word!(self, |geometry, board| with_cpu!(options.instruction_set, |cpu| {
            Evaluator::new(cpu, geometry, &options.networks.get()).evaluate(board, Stage::ToSlide).centipawns
        }))
    }

    fn regions(&self, options: &Options) -> Option<Vec<RegionView>> {
        Some(with_word!(self, |geometry, _board| with_cpu!(options.instruction_set, |cpu| {
            solver::regions(Evaluator::new(cpu, geometry, &options.networks.get()), self)
        })))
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
