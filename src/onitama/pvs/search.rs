//! The principal variation search below the root, with its pruning, reductions, extensions and quiescence search.
//!
//! `search_child` handles what ends a line at once, `search_node` decides how to treat a node, and `search_moves` is
//! the move loop. A mate score is a proof, so pruning by the evaluation never returns one. Moves skipped by futility
//! pruning are valued at the static evaluation, because counting them as losses could give a false mate score.

use std::sync::Mutex;
use std::time::Duration;

use arrayvec::ArrayVec;

use super::deepening::Iteration;
use super::history::{HISTORY_LIMIT, Histories, MovePicker};
use super::params;
use super::repetitions::{Repetitions, SearchPath};
use super::tablebases::Prober;
use super::tt::{DRAW, EvalCache, PROVED, TtEntry, is_proved, plies_of, shift_mate, win_at};
use crate::onitama::eval::{Evaluator, Tactic, Tactics};
use crate::onitama::moves::{Move, MoveList};
use crate::onitama::position::{Position, THEM, US};
use crate::search::{Busy, Control, Request, Table};
use crate::util::bits::Bits;
use crate::util::clock::Instant;
use crate::util::random::mix;
use crate::util::simd::{Cpu, compiled_for};

/// `store_win` skips wins shorter than this, which are quicker to find again than to look up. At ply 2 it stores every
/// win, because our next search may start there.
pub const MIN_STORED_WIN_PLIES: u32 = 5;
/// A win is stored with its length in plies as the entry's depth, capped at this limit. The table uses that depth to
/// choose what to replace.
const MAX_WIN_DEPTH: u32 = 24;
const MAX_PLY: usize = 128;
const NODES_BETWEEN_POLLS: u64 = 1024;
/// Up to this depth a thread uses its own small transposition table.
const SHALLOW_DEPTH: i32 = 3;
/// Checks can alternate for ever, so the quiescence search has a depth limit too.
const QUIESCENCE_PLIES: i32 = 8;
/// Late move reductions clamp the gap between the evaluation and alpha to this many centipawns.
const MAX_DEFICIT: i32 = 200;
/// Reverse futility pruning clamps the mover's advantage to this many centipawns.
const MAX_ADVANTAGE: i32 = 500;

/// One search thread.
pub struct Worker<'a, C> {
    pub cpu: C,
    pub shared: &'a Shared<'a>,
    shallow_table: Table<'a>,
    evaluations: EvalCache,
    histories: &'a mut Histories,
    stack: [Frame; MAX_PLY + 1],
    path: SearchPath,
    /// The triangular PV table: the best line from each ply.
    pub pv: Vec<ArrayVec<Move, { MAX_PLY + 1 }>>,
    pub nodes: u64,
    counted: u64,
    next_poll: u64,
    pub seldepth: usize,
    /// Set when a limit is reached. From then on every value returned is meaningless.
    pub aborted: bool,
    /// The main thread sets this after its first iteration, so that there is always a move to answer with.
    pub may_abort: bool,
    /// The node count at which the running [extra search](Control::allows_extra_search) began.
    extra_search_start: Option<u64>,
    started: Instant,
    disk_time: Duration,
}

/// What the search notes for one ply of the present line.
#[derive(Clone, Copy, Default)]
struct Frame {
    killer: Move,
    /// The static score.
    score: i32,
    /// By how many plies the move that is being searched is reduced.
    reduction: i32,
}

/// A position whose moves are about to be searched, with what is known about it.
#[derive(Clone, Copy)]
struct Node<'a> {
    position: &'a Position,
    moves: &'a MoveList,
    /// The best move of an earlier search.
    tt_move: Move,
    /// The plies that the singular test adds to that move.
    tt_move_extension: i32,
    /// The singular test leaves that move out, to see how good the others are.
    excludes_tt_move: bool,
    depth: i32,
    ply: usize,
    /// The value given to the legal moves that `moves` leaves out. The node is worth at least this.
    floor: i32,
    eval: StaticEval,
    in_check: bool,
}

impl Node<'_> {
    #[inline(always)]
    fn is_quiet(&self, action: Move) -> bool {
        !self.position.is_capture(action) && !self.in_check
    }
}

impl<'a, C: Cpu> Worker<'a, C> {
    pub fn new(cpu: C, shared: &'a Shared<'a>, thread: usize, histories: &'a mut Histories) -> Self {
        Self {
            shallow_table: shared.shallow_tables.part(thread, shared.request.options.threads),
            cpu,
            shared,
            evaluations: EvalCache::new(),
            histories,
            stack: [Frame::default(); MAX_PLY + 1],
            path: SearchPath::new(shared.request.position.hash()),
            pv: vec![ArrayVec::new(); MAX_PLY + 2],
            nodes: 0,
            counted: 0,
            next_poll: 0,
            seldepth: 0,
            aborted: false,
            may_abort: false,
            extra_search_start: None,
            started: Instant::now(),
            disk_time: Duration::ZERO,
        }
    }

    /// The value of the move that leads to `child`, for the side that makes it.
    #[inline(always)]
    pub fn search_child<const PV: bool>(
        &mut self,
        child: &Position,
        depth: i32,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        self.count_node();
        if PV {
            self.pv[ply].clear();
        }
        // Step 1. A win in one, a repetition or a tablebase hit ends the line. At depth 0, quiescence takes over.
        let repetitions = self.shared.repetitions;
        if child.wins_at_once() {
            return if repetitions.has_refuge && repetitions.draws(child) { DRAW } else { -win_at(ply + 1) };
        }
        let hash = child.hash();
        // Within a line one repetition counts as a draw, since whoever wanted it can repeat it again.
        if self.path.contains(hash) || repetitions.draws(child) {
            DRAW
        } else if let Some(value) = self.probe_tablebase(child, depth, ply) {
            -value
        } else if depth <= 0 || ply >= MAX_PLY {
            -self.quiesce(child, 0, ply, -beta, -alpha)
        } else {
            let key = repetitions.key(child, hash);
            self.table_for(depth).prefetch(self.cpu, key);
            let displaced = self.path.enter(hash);
            let value = -self.search::<PV>(child, key, depth, ply, -beta, -alpha);
            self.path.leave(hash, displaced);
            value
        }
    }

    /// Runs `search_node`, compiled for the instruction set.
    fn search<const PV: bool>(
        &mut self,
        position: &Position,
        key: u64,
        depth: i32,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        compiled_for!(self.cpu, self.search_node::<PV>(position, key, depth, ply, alpha, beta))
    }

    #[inline(always)]
    fn search_node<const PV: bool>(
        &mut self,
        position: &Position,
        key: u64,
        mut depth: i32,
        ply: usize,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        debug_assert!(alpha < beta && (PV || beta == alpha + 1) && depth > 0);
        // Step 2. Mate distance pruning: nothing here can beat a quicker mate that has been found elsewhere.
        let (alpha, beta) = (alpha.max(-win_at(ply + 2)), beta.min(win_at(ply + 3)));
        if alpha >= beta {
            return alpha;
        } else if position.reaches_temple(THEM) {
            // The enemy master reaches the temple next, whatever is played.
            return self.floor(position, ply);
        }

        // Step 3. Static evaluation, hindsight extension and reverse futility pruning.
        let in_check = position.checkers().any();
        let eval = if in_check { StaticEval::in_check(position) } else { self.evaluate(position) };
        self.stack[ply].score = eval.score;
        depth += i32::from(!in_check && was_reduced_too_much(self.stack[ply - 1], eval));
        if !PV && let Some(value) = reverse_futility(eval, depth, beta) {
            return value;
        }

        // Step 4. Transposition table cutoff.
        let (table, entry) = (self.table_for(depth), self.probe_tt(key, depth));
        if let Some(entry) = entry {
            if !PV && let Some(value) = tt_cutoff(entry, depth, ply, beta) {
                return value;
            }
        } else if depth >= params::iir_depth() {
            // Step 5. Internal iterative reduction: without a table entry, a shallower search finds a good move sooner.
            depth -= 1;
        }

        // Step 6. Reduce an expected cut node. This takes the place of null move pruning.
        depth -= i32::from(!PV && expects_cutoff(eval, depth, beta));

        // Step 7. Move generation. Futility pruning leaves only captures and threats.
        let threats = position.threats();
        let mut moves = MoveList::new();
        let floor = if !PV && !in_check && is_futile(eval, depth, alpha) {
            position.add_forcing_moves(&mut moves, threats, true);
            eval.score
        } else {
            position.add_surviving_moves(&mut moves, threats);
            self.floor(position, ply)
        };
        if moves.is_empty() {
            return floor;
        }
        let tt_move = entry.map_or(Move::default(), |entry| entry.best);
        let mut node = Node {
            position,
            moves: &moves,
            tt_move,
            tt_move_extension: 0,
            excludes_tt_move: false,
            depth,
            ply,
            floor,
            eval,
            in_check,
        };

        // Step 8. Singular extension: test whether the table's move is much better than all others.
        if let Some(entry) = entry.filter(|&entry| may_be_singular(&node, entry)) {
            node.tt_move_extension = match self.shortfall_of_others(&node, entry.value) {
                shortfall if !PV && shortfall > params::double_margin() => 2,
                1.. => 1,
                // A negative extension: if this move does not cut off, another probably will.
                _ if entry.value >= beta => -1,
                _ => 0,
            };
        }

        // Steps 9 to 13 are the move loop.
        let (value, best) = self.search_moves::<PV>(&node, alpha, beta);

        // Step 14. Update the correction history and the transposition table.
        if !self.aborted {
            self.learn_correction(&node, best, value, alpha, beta);
            let entry = self.entry_for(&node, best, value, alpha, beta);
            self.shared.store(table, key, entry);
        }
        value
    }

    /// Returns the best value and its move. It fails soft.
    #[inline(always)]
    fn search_moves<const PV: bool>(&mut self, node: &Node, mut alpha: i32, beta: i32) -> (i32, Move) {
        let Node { position, mut depth, ply, floor, .. } = *node;
        // Step 9. Move ordering: the table's move, captures, the killer, and then by history.
        let mut picker = MovePicker::new();
        picker.add(position, node.moves, node.tt_move, self.stack[ply].killer, &self.histories.moves);
        let (mut best_value, mut best) = (floor, node.tt_move);
        let mut tried = MoveList::new();
        while let Some(action) = picker.next(self.cpu) {
            if node.excludes_tt_move && action == node.tt_move {
                continue;
            }

            // Step 10. Extensions.
            let child = position.after(action);
            let next_depth = depth - 1 + extension(node, action, &child);

            // Step 11. Late move reductions. A move that beats alpha is searched again at full depth.
            // The value starts above alpha, so that an unreduced move goes on to step 12.
            let mut value = alpha + 1;
            if node.is_quiet(action) {
                let history = self.histories.moves.get(position, action);
                let late = LateMove { depth, tried: tried.len(), history, eval: node.eval, alpha };
                if let reduction @ 1.. = late.reduction::<PV>() {
                    self.stack[ply].reduction = reduction;
                    value = self.search_child::<false>(&child, next_depth - reduction, ply + 1, alpha, alpha + 1);
                    self.stack[ply].reduction = 0;
                }
            }

            // Step 12. Principal variation search: a null window first, and the full window for a move that beats it.
            if value > alpha && (!PV || !tried.is_empty()) {
                value = self.search_child::<false>(&child, next_depth, ply + 1, alpha, alpha + 1);
            }
            if PV && value > alpha {
                value = self.search_child::<true>(&child, next_depth, ply + 1, alpha, beta);
            }
            if self.aborted {
                break;
            }

            // Step 13. Raise alpha. A beta cutoff updates the killer and the history.
            best_value = best_value.max(value);
            if value > alpha {
                (alpha, best) = (value, action);
                self.store_win(position, action, value, ply);
                if PV {
                    self.update_pv(ply, action);
                }
                if value >= beta {
                    self.update_move_history(node, action, &tried);
                    break;
                }
                // The remaining moves are unlikely to raise alpha again.
                depth -= i32::from(depth > 2 && !is_proved(value));
            }
            tried.push(action);
        }
        (best_value, best)
    }

    /// Quiescence search: plays out captures and threats to the temple, and answers checks, until the evaluation can
    /// be trusted.
    fn quiesce(&mut self, position: &Position, quiescence_ply: i32, ply: usize, mut alpha: i32, beta: i32) -> i32 {
        compiled_for!(self.cpu, {
            self.seldepth = self.seldepth.max(ply);
            let mut best = self.floor(position, ply);
            let mut moves = MoveList::new();
            if position.reaches_temple(THEM) {
                return best;
            } else if position.checkers().any() && quiescence_ply < QUIESCENCE_PLIES {
                position.add_surviving_moves(&mut moves, position.threats());
            } else {
                // Stand pat.
                best = self.evaluate(position).score;
                if best >= beta || quiescence_ply >= QUIESCENCE_PLIES {
                    return best;
                }
                position.add_forcing_moves(&mut moves, position.threats(), false);
            }
            for &action in moves.iter() {
                alpha = alpha.max(best);
                let child = position.after(action);
                self.count_node();
                let value = if self.shared.repetitions.draws(&child) {
                    DRAW
                } else if let Some(value) = self.probe_tablebase(&child, 0, ply + 1) {
                    -value
                } else if child.wins_at_once() {
                    continue;
                } else {
                    -self.quiesce(&child, quiescence_ply + 1, ply + 1, -beta, -alpha)
                };
                if value > alpha {
                    self.store_win(position, action, value, ply);
                }
                best = best.max(value);
                if best >= beta {
                    break;
                }
            }
            best
        })
    }

    /// By how much the other moves miss a bar a little below the table move's `value`, in a search of half the depth.
    fn shortfall_of_others(&mut self, node: &Node, value: i32) -> i32 {
        let bar = value - params::singular_margin() * node.depth;
        let others = Node { depth: (node.depth - 1) / 2, excludes_tt_move: true, ..*node };
        compiled_for!(self.cpu, bar - self.search_moves::<false>(&others, bar - 1, bar).0)
    }

    #[inline(always)]
    fn learn_correction(&mut self, node: &Node, best: Move, value: i32, alpha: i32, beta: i32) {
        let error = value - node.eval.score;
        // A bound that the evaluation already satisfies shows no error.
        let bound_agrees = value >= beta && error <= 0 || value <= alpha && error >= 0;
        // A gain from a capture is no error of the evaluation, because the quiescence search handles captures.
        let wins_a_man = value > alpha && node.position.is_capture(best);
        if !(node.in_check || is_proved(value) || value == DRAW || bound_agrees || wins_a_man) {
            self.histories.corrections.learn(node.position, node.eval.tactics, error, node.depth);
        }
    }

    #[inline(always)]
    fn entry_for(&self, node: &Node, best: Move, value: i32, alpha: i32, beta: i32) -> TtEntry {
        // A draw by repetition depends on the path to this node, so the table keeps only the move.
        let lasting = value != DRAW;
        TtEntry {
            best,
            value: shift_mate(value, -(node.ply as i32)),
            depth: node.depth,
            is_lower_bound: lasting && value > alpha,
            is_upper_bound: lasting && value < beta,
            generation: self.shared.generation,
        }
    }

    fn update_pv(&mut self, ply: usize, action: Move) {
        let (here, below) = self.pv.split_at_mut(ply + 1);
        here[ply].clear();
        here[ply].push(action);
        here[ply].extend(below[0].iter().copied());
    }

    #[inline(always)]
    fn update_move_history(&mut self, node: &Node, refutation: Move, failures: &[Move]) {
        if !node.position.is_capture(refutation) {
            self.stack[node.ply].killer = refutation;
        }
        let bonus = (node.depth * (node.depth + 2) * params::history_bonus()).min(params::max_history_bonus());
        self.histories.moves.reward(node.position, refutation, bonus);
        for &failure in failures {
            self.histories.moves.reward(node.position, failure, -bonus);
        }
    }

    #[inline(always)]
    pub fn count_node(&mut self) {
        self.nodes += 1;
        if self.nodes >= self.next_poll {
            self.poll();
        }
    }

    /// Reports the nodes, and sets `aborted` if a limit is reached.
    #[cold]
    pub fn poll(&mut self) {
        let control = self.shared.control;
        if let Some(start) = self.extra_search_start {
            self.next_poll = self.nodes + NODES_BETWEEN_POLLS;
            self.aborted = !control.allows_extra_search(self.nodes - start);
            return;
        }
        control.count_nodes(self.nodes - self.counted);
        self.counted = self.nodes;
        self.next_poll = self.nodes + control.nodes_left().min(NODES_BETWEEN_POLLS);
        self.aborted = self.may_abort && control.must_stop();
    }

    pub fn stop_polling(&mut self) {
        self.next_poll = u64::MAX;
    }

    /// Does `work` as an extra search, and leaves the search's own counts as they were.
    pub fn extra_search<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let before = (self.nodes, self.next_poll, self.aborted);
        (self.extra_search_start, self.aborted) = (Some(self.nodes), false);
        let result = work(self);
        (self.nodes, self.next_poll, self.aborted) = before;
        self.extra_search_start = None;
        result
    }

    /// The tablebase's value of a position that would otherwise be searched to `depth`.
    #[inline(always)]
    fn probe_tablebase(&mut self, position: &Position, depth: i32, ply: usize) -> Option<i32> {
        if let Some(value) = self.shared.in_memory.and_then(|prober| prober.value(position, ply)) {
            return Some(value);
        }
        let prober = self.shared.on_disk.filter(|prober| prober.table.may_have(position))?;
        if ply == 1 || depth >= params::disk_depth() { self.probe_on_disk(prober, position, ply) } else { None }
    }

    /// The value of a position in any tablebase, however long the probe takes.
    #[inline(always)]
    pub fn probe_any_tablebase(&mut self, position: &Position) -> Option<i32> {
        if self.shared.on_disk.is_some_and(|prober| prober.table.may_have(position)) {
            self.next_poll = self.nodes;
        }
        self.shared.probers().find_map(|prober| prober.value(position, 0))
    }

    /// A probe that misses the file cache costs as much as thousands of nodes, so probes get only a share of the time.
    #[cold]
    fn probe_on_disk(&mut self, prober: &Prober, position: &Position, ply: usize) -> Option<i32> {
        let (control, started) = (self.shared.control, Instant::now());
        let has_had_its_share = self.disk_time > started.duration_since(self.started).mul_f32(params::disk_share());
        if has_had_its_share && ply > 1 && !control.limits.repeatable() {
            return None;
        }
        let value = prober.value(position, ply);
        (self.disk_time, self.next_poll) = (self.disk_time + started.elapsed(), self.nodes);
        value
    }

    /// Move generation omits the moves that let the opponent win at once. This is their value: a loss in two plies,
    /// unless such a move draws by repetition first (a *refuge*).
    #[inline(always)]
    fn floor(&self, position: &Position, ply: usize) -> i32 {
        if self.shared.repetitions.offers_refuge(position) { DRAW } else { -win_at(ply + 2) }
    }

    /// Stores a win if it is long, or if it is at ply 2, where the next search starts. `action` must be worth at
    /// least `value`, so do not pass a fail-low result.
    #[inline(always)]
    fn store_win(&self, position: &Position, action: Move, value: i32, ply: usize) {
        if value >= PROVED && (ply == 2 || value <= win_at(ply + MIN_STORED_WIN_PLIES as usize)) {
            self.shared.remember_win(position, Win { action, plies: plies_of(value) - ply as u32 });
        }
    }

    /// Shallow nodes use the thread's small table, because a cache miss in the shared one costs more than a hit saves.
    #[inline(always)]
    fn table_for(&self, depth: i32) -> Table<'a> {
        if depth <= SHALLOW_DEPTH { self.shallow_table } else { self.shared.table }
    }

    /// A deep node tries the shared table and then the thread's own. A shallow node tries only its own.
    #[inline(always)]
    fn probe_tt(&self, key: u64, depth: i32) -> Option<TtEntry> {
        let deep = if depth > SHALLOW_DEPTH { self.shared.table.get(key) } else { None };
        deep.or_else(|| self.shallow_table.get(key)).map(TtEntry::unpack)
    }

    /// The network's score, with the correction history. It is made odd, so it never equals `DRAW`.
    #[inline(always)]
    pub fn evaluate(&mut self, position: &Position) -> StaticEval {
        let (hash, evaluator) = (position.hash(), self.shared.evaluator);
        // A closure here might not be inlined, and would then be compiled without the instruction set.
        let (score, tactics) = if let Some(cached) = self.evaluations.get(hash) {
            cached
        } else {
            let inputs = evaluator.inputs(position);
            let score = evaluator.score(self.cpu, position, &inputs);
            self.evaluations.put(hash, score, inputs.tactics);
            (score, inputs.tactics)
        };
        let correction = self.histories.corrections.of(position, tactics);
        StaticEval { score: (score + correction) | 1, correction, tactics, men_taken: men_taken(position) }
    }
}

/// Hindsight extension: whether the `parent` reduced a move that has turned out to raise its static score.
#[inline(always)]
fn was_reduced_too_much(parent: Frame, eval: StaticEval) -> bool {
    parent.reduction >= params::hindsight_reduction() && -eval.score > parent.score
}

/// The entry's value, if it decides a null-window search. The shallower the entry, the further it must be from `beta`.
#[inline(always)]
fn tt_cutoff(entry: TtEntry, depth: i32, ply: usize, beta: i32) -> Option<i32> {
    let value = shift_mate(entry.value, ply as i32);
    let (is_bound, is_proof) =
        if value >= beta { (entry.is_lower_bound, value >= PROVED) } else { (entry.is_upper_bound, value <= -PROVED) };
    let is_clear = !is_proved(beta) && (value - beta).abs() > params::tt_margin() * (depth - entry.depth);
    (is_bound && (entry.depth >= depth || is_proof || is_clear)).then_some(value)
}

/// Whether the node is deep enough, and its `entry` good enough, to test for a singular move.
#[inline(always)]
fn may_be_singular(node: &Node, entry: TtEntry) -> bool {
    node.depth >= params::singular_depth()
        && node.moves.len() > 1
        && node.ply < params::extension_plies()
        && entry.is_lower_bound
        && entry.depth >= node.depth - params::singular_slack()
        && !is_proved(entry.value)
}

/// The plies added to a move. Games are decided by runs of threats, so a threat or the only reply to a check gets one.
/// A threat is extended only while `ply < extension_plies`, and not if it is a quiet move that hangs the moved piece.
#[inline(always)]
fn extension(node: &Node, action: Move, child: &Position) -> i32 {
    let is_threat = child.is_threatened() && !(node.is_quiet(action) && hangs(child, action));
    let is_forcing = is_threat && node.ply < params::extension_plies() || node.in_check && node.moves.len() == 1;
    match if action == node.tt_move { node.tt_move_extension } else { 0 } {
        singular @ 1.. => singular,
        ordinary => ordinary + i32::from(is_forcing),
    }
}

/// Whether the man that has just made `action` can be taken for nothing.
#[inline(always)]
fn hangs(child: &Position, action: Move) -> bool {
    child.attackers(US, action.to()).any() && !child.attackers(THEM, action.to()).any()
}

/// Reverse futility pruning: a value for a node that is expected to beat `beta` by so much that it needs no search.
#[inline(always)]
fn reverse_futility(eval: StaticEval, depth: i32, beta: i32) -> Option<i32> {
    // An advantage tends to grow with depth, so it is inflated. This may prune a node whose score is below beta.
    let expected = eval.score + eval.score.clamp(0, MAX_ADVANTAGE) * params::optimism() / 100;
    let margin =
        params::reverse_futility_margin() * depth + params::reverse_futility_taken() * eval.men_taken + eval.risk();
    // Return the point halfway between the score and beta, but at least beta.
    let value = eval.score.midpoint(beta).max(beta) | 1;
    (depth <= params::reverse_futility_depth() && !is_proved(beta) && expected - margin >= beta).then_some(value)
}

/// Futility pruning: whether the static evaluation is so far below `alpha` that only a forcing move can help.
#[inline(always)]
fn is_futile(eval: StaticEval, depth: i32, alpha: i32) -> bool {
    let margin =
        params::futility_base() + params::futility_margin() * depth + params::futility_taken() * eval.men_taken;
    depth <= params::futility_depth() && !is_proved(alpha) && eval.score + margin <= alpha
}

/// Whether a cutoff is so likely that a ply less will do. A null move would be unsafe, since zugzwang is common.
#[inline(always)]
fn expects_cutoff(eval: StaticEval, depth: i32, beta: i32) -> bool {
    depth >= 2
        && !is_proved(beta)
        && eval.score >= beta + params::cut_node_margin() + params::cut_node_taken() * eval.men_taken
}

/// What decides the late move reduction of a quiet move.
struct LateMove {
    depth: i32,
    /// How many moves were searched before it.
    tried: usize,
    history: i32,
    /// The evaluation before the move.
    eval: StaticEval,
    alpha: i32,
}

impl LateMove {
    #[inline(always)]
    fn reduction<const PV: bool>(&self) -> i32 {
        if self.depth < params::lmr_depth() || self.tried < params::lmr_moves() {
            return 0;
        }
        let log2_in_quarters = |number: u64| number.pow(4).ilog2() as i32;
        let lateness = log2_in_quarters(self.depth as u64) * log2_in_quarters(self.tried as u64 + 1);
        let deficit = (self.alpha - self.eval.score).clamp(-MAX_DEFICIT, MAX_DEFICIT);
        let thousandths =
            params::lmr_base() + lateness * params::lmr_lateness() + deficit * params::lmr_deficit() / MAX_DEFICIT
                - self.eval.men_taken * params::lmr_taken()
                - i32::from(PV) * params::lmr_pv()
                - self.history * params::lmr_history() / HISTORY_LIMIT;
        (thousandths / 1000).min(self.depth - 2)
    }
}

/// The late move reduction at the root, where a mistake costs most.
pub fn root_reduction(depth: i32, tried: usize) -> i32 {
    i32::from(depth >= 3 && tried >= params::root_lmr_moves())
        + i32::from(depth >= 6 && tried >= 2 * params::root_lmr_moves())
}

/// The static evaluation, with what tells how unreliable it is.
#[derive(Clone, Copy)]
pub struct StaticEval {
    /// In centipawns, with the `correction` added.
    pub score: i32,
    correction: i32,
    tactics: Tactics,
    men_taken: i32,
}

impl StaticEval {
    /// The network is not trained on positions in check. This score is so low that neither reverse futility pruning
    /// nor the cut node reduction applies.
    #[inline(always)]
    fn in_check(position: &Position) -> Self {
        Self { score: -PROVED, correction: 0, tactics: Tactics([0; 2]), men_taken: men_taken(position) }
    }

    /// How far a search may fall below the score. It widens the margin of reverse futility pruning.
    #[inline(always)]
    fn risk(self) -> i32 {
        let risks = [
            (US, Tactic::PawnToWin, params::bait_risk()),
            (THEM, Tactic::PawnToWin, params::hanging_risk()),
            (THEM, Tactic::CheckByNextCard, params::check_risk()),
            (THEM, Tactic::Approach, params::approach_risk()),
            (THEM, Tactic::Doorstep, params::doorstep_risk()),
        ];
        let tactical: i32 =
            risks.into_iter().map(|(who, tactic, risk)| i32::from(self.tactics.has(who, tactic)) * risk).sum();
        tactical + self.correction.abs() * params::correction_risk() / 100
    }
}

/// The fewer men are left, the more a game turns on races and zugzwang, which only a search can see.
#[inline(always)]
fn men_taken(position: &Position) -> i32 {
    10 - position.man_count() as i32
}

/// What all threads of one search see.
#[derive(Clone, Copy)]
pub struct Shared<'a> {
    pub request: &'a Request<Position>,
    pub control: &'a Control<'a, Move>,
    pub table: Table<'a>,
    /// A transposition table for each thread's shallow nodes, small enough to stay in its processor's cache.
    pub shallow_tables: Table<'a>,
    pub generation: u8,
    pub evaluator: &'a Evaluator,
    pub in_memory: Option<&'a Prober<'a>>,
    pub on_disk: Option<&'a Prober<'a>>,
    pub repetitions: &'a Repetitions,
    /// The deepest iteration that any thread has completed.
    pub deepest: &'a Mutex<Iteration>,
    /// The nodes that the threads' provers are in.
    pub busy: Option<&'a Busy>,
}

/// `action` wins within `plies`.
#[derive(Clone, Copy)]
pub struct Win {
    pub action: Move,
    pub plies: u32,
}

impl<'a> Shared<'a> {
    /// The tablebase probers, starting with the one in memory.
    #[inline(always)]
    pub fn probers(&self) -> impl Iterator<Item = &'a Prober<'a>> {
        self.in_memory.into_iter().chain(self.on_disk)
    }

    #[inline(always)]
    pub fn store(&self, table: Table, key: u64, entry: TtEntry) {
        table.put(key, entry.pack(), |old| TtEntry::unpack(old).worth(self.generation));
    }

    /// Wins are stored under keys of their own, because a position's ordinary entry is overwritten as soon as the
    /// search looks there for a quicker win.
    #[inline(always)]
    pub fn win_key(&self, position: &Position) -> u64 {
        mix(self.repetitions.key(position, position.hash()))
    }

    fn win_key_without_history(&self, position: &Position) -> u64 {
        mix(self.repetitions.key_without_history(position.hash()))
    }

    pub fn recall_win(&self, position: &Position) -> Option<Win> {
        self.win_under(self.win_key(position))
    }

    /// A win that was proved under another game history. A repetition may now spoil it, so prove it again.
    pub fn likely_win(&self, position: &Position) -> Option<Win> {
        self.win_under(self.win_key_without_history(position))
    }

    #[cold]
    pub fn remember_win(&self, position: &Position, win: Win) {
        self.remember_win_with_depth(position, win, win.plies.min(MAX_WIN_DEPTH) as i32);
    }

    /// The greater the `depth`, the later the entry is replaced.
    pub fn remember_win_with_depth(&self, position: &Position, win: Win, depth: i32) {
        let (best, value, generation) = (win.action, win.plies as i32, self.generation);
        let entry = TtEntry { best, value, depth, is_lower_bound: true, is_upper_bound: false, generation };
        // What wins in spite of repetitions also wins without them.
        for key in [self.win_key(position), self.win_key_without_history(position)] {
            if self.win_under(key).is_none_or(|known| known.plies >= win.plies) {
                self.store(self.table, key, entry);
            }
        }
    }

    /// Until a win is proved, the prover keeps its proof number under the same key.
    fn win_under(&self, key: u64) -> Option<Win> {
        let entry = self.table.get(key).map(TtEntry::unpack).filter(|entry| entry.is_lower_bound)?;
        Some(Win { action: entry.best, plies: entry.value as u32 })
    }
}
