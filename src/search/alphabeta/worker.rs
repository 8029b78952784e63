//! One thread's principal variation search below the root.
//!
//! A proved score must be true. So a guess never returns one, and a move is skipped only after
//! another has been seen not to lose.

use arrayvec::ArrayVec;

use super::Shared;
use super::entry::Entry;
use super::ordering::{History, Picker};
use super::path::Path;
use super::value::{DRAW, PROVED, delayed, is_proved, win_at};
use crate::bits::Bits;
use crate::onitama::{Move, MoveList, Position, Threats};
use crate::simd::{Cpu, compiled_for};
use crate::table::Table;
use crate::tune::P;

pub const MAX_PLY: usize = 128;
const NODES_BETWEEN_POLLS: u64 = 1024;
/// Attacks on the masters can alternate for ever, so the quiescence search has a horizon too.
const QUIESCENCE_PLIES: i32 = 8;

pub struct Worker<'a, C> {
    pub cpu: C,
    pub shared: &'a Shared<'a>,
    shallow_table: Table<'a>,
    p: [i32; 32],
    history: &'a mut History,
    killers: [Move; MAX_PLY + 1],
    path: Path,
    /// The best line from each ply.
    pub lines: Vec<ArrayVec<Move, { MAX_PLY + 1 }>>,
    pub nodes: u64,
    counted: u64,
    next_poll: u64,
    pub seldepth: usize,
    /// Set when a limit is reached. From then on every value returned is meaningless.
    pub aborted: bool,
    /// Off until there is a move to answer with.
    pub may_abort: bool,
}

impl<'a, C: Cpu> Worker<'a, C> {
    pub fn new(cpu: C, shared: &'a Shared<'a>, thread: usize, history: &'a mut History) -> Self {
        Self {
            shallow_table: shared.shallow_tables.part(thread, shared.request.threads),
            p: P.map(|x| x as i32),
            cpu,
            shared,
            history,
            killers: [Move::default(); MAX_PLY + 1],
            path: Path::new(shared.request.position.hash()),
            lines: vec![ArrayVec::new(); MAX_PLY + 2],
            nodes: 0,
            counted: 0,
            next_poll: 0,
            seldepth: 0,
            aborted: false,
            may_abort: false,
        }
    }

    #[inline(always)]
    pub fn count_node(&mut self) {
        self.nodes += 1;
        if self.nodes >= self.next_poll {
            self.poll();
        }
    }

    #[cold]
    pub fn poll(&mut self) {
        let control = self.shared.control;
        control.count_nodes(self.nodes - self.counted);
        self.counted = self.nodes;
        self.next_poll = self.nodes + control.nodes_left().min(NODES_BETWEEN_POLLS);
        self.aborted = self.may_abort && control.must_stop();
    }

    /// The value of the move that leads to `child`, for the side that makes it.
    #[inline(always)]
    pub fn descend<const PV: bool>(&mut self, child: &Position, depth: i32, ply: usize, alpha: i32, beta: i32) -> i32 {
        self.count_node();
        if PV {
            self.lines[ply].clear();
        }
        if child.wins_at_once() {
            return -win_at(ply + 1);
        }
        let hash = child.hash();
        // A position that recurs within a line can be made to recur again, so once is enough there.
        if self.path.contains(hash) || self.shared.request.draws(child) {
            DRAW
        } else if let Some(value) = self.shared.look_up(child, ply) {
            -value
        } else if depth <= 0 || ply >= MAX_PLY {
            -self.quiesce(child, 0, ply, -beta, -alpha)
        } else {
            let key = self.shared.table_key(child, hash);
            self.table_for(depth).prefetch(self.cpu, key);
            let hidden = self.path.enter(hash);
            let value = -self.search::<PV>(child, key, depth, ply, -beta, -alpha);
            self.path.leave(hash, hidden);
            value
        }
    }

    /// Most nodes are near the leaves, where a trip to main memory costs more than it saves.
    #[inline(always)]
    fn table_for(&self, depth: i32) -> Table<'a> {
        if depth <= self.p[10] { self.shallow_table } else { self.shared.table }
    }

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
        // Nothing found here can beat a quicker result found elsewhere.
        let (alpha, beta) = (alpha.max(-win_at(ply + 2)), beta.min(win_at(ply + 3)));
        let threats = position.threats();
        if alpha >= beta {
            return alpha;
        } else if threats.temple_falls {
            return -win_at(ply + 2);
        }
        let in_check = threats.checkers.any();
        let estimate = if in_check { -PROVED } else { self.evaluate(position, threats) };
        if !PV && depth <= 6 && !is_proved(beta) && estimate - self.p[11] * depth - self.p[20] >= beta {
            return estimate;
        }

        let table = self.table_for(depth);
        let mut remembered = Move::default();
        if let Some(entry) = table.get(key).map(Entry::unpack) {
            remembered = entry.best;
            let value = delayed(entry.value, ply as i32);
            let deep_enough = entry.depth >= depth;
            let too_good = entry.at_least && value >= beta && (deep_enough || value >= PROVED);
            let too_bad = entry.at_most && value <= alpha && (deep_enough || value <= -PROVED);
            if !PV && (too_good || too_bad) {
                return value;
            }
        } else if depth >= self.p[19] {
            depth -= 1;
        } else if depth > self.p[10]
            && let Some(entry) = self.shallow_table.get(key)
        {
            remembered = Entry::unpack(entry).best;
        }

        // Far below alpha only a forcing move can help. The others are guessed at, so no loss is proved.
        let hopeless = !PV
            && !in_check
            && depth <= self.p[22]
            && estimate + self.p[12] + self.p[13] * depth <= alpha
            && !is_proved(alpha);
        let (moves, floor) = if hopeless {
            (position.forcing_moves(threats, self.p[23] > 0), estimate)
        } else {
            (position.surviving_moves(threats), -win_at(ply + 2))
        };
        if moves.is_empty() {
            return floor;
        }
        let node = Node { position, moves: &moves, remembered, depth, ply, floor, in_check };
        let (value, best) = self.search_moves::<PV>(&node, alpha, beta);
        if !self.aborted {
            // A draw by repetition depends on the way here, so the table keeps only its move.
            let lasting = value != DRAW;
            let (at_least, at_most) = (lasting && value > alpha, lasting && value < beta);
            let generation = self.shared.generation;
            let entry = Entry { best, value: delayed(value, -(ply as i32)), depth, at_least, at_most, generation };
            table.put(key, entry.pack(), |old| Entry::unpack(old).worth(generation));
        }
        value
    }

    #[inline(always)]
    fn search_moves<const PV: bool>(&mut self, node: &Node, mut alpha: i32, beta: i32) -> (i32, Move) {
        let Node { position, moves, depth, ply, floor, in_check, .. } = *node;
        let mut picker = Picker::new(position, moves, node.remembered, self.killers[ply], self.history);
        let (mut best_value, mut best) = (floor, node.remembered);
        let mut tried = MoveList::new();
        while let Some(action) = picker.next() {
            let child = position.after(action);
            let quiet = !position.is_capture(action) && !in_check;
            if !PV && quiet && best_value > -PROVED && tried.len() as i32 >= self.p[14] + depth * depth {
                break;
            }

            let next_depth = depth - 1 + i32::from(in_check && moves.len() as i32 <= self.p[15]);
            let mut value = alpha + 1;
            if quiet && depth >= 3 && tried.len() as i32 >= self.p[16] {
                let lateness = (depth.ilog2() * (tried.len() + 1).ilog2()) as i32;
                let reduction = (1 + lateness / self.p[17]
                    - self.history.get(position, action) / self.p[18]
                    - i32::from(PV)
                    - i32::from(child.is_threatened()))
                .min(depth - 2);
                if reduction > 0 {
                    value = self.descend::<false>(&child, next_depth - reduction, ply + 1, alpha, alpha + 1);
                }
            }
            if value > alpha && (!PV || !tried.is_empty()) {
                value = self.descend::<false>(&child, next_depth, ply + 1, alpha, alpha + 1);
            }
            if PV && value > alpha {
                value = self.descend::<true>(&child, next_depth, ply + 1, alpha, beta);
            }
            if self.aborted {
                break;
            }

            best_value = best_value.max(value);
            if value > alpha {
                (alpha, best) = (value, action);
                if PV {
                    self.extend_line(ply, action);
                }
                if value >= beta {
                    self.learn(node, action, &tried);
                    break;
                }
            }
            tried.push(action);
        }
        (best_value, best)
    }

    fn extend_line(&mut self, ply: usize, action: Move) {
        let (here, below) = self.lines.split_at_mut(ply + 1);
        here[ply].clear();
        here[ply].push(action);
        here[ply].extend(below[0].iter().copied());
    }

    #[inline(always)]
    fn learn(&mut self, node: &Node, refutation: Move, failures: &[Move]) {
        if !node.position.is_capture(refutation) {
            self.killers[node.ply] = refutation;
        }
        let bonus = (node.depth * node.depth * 8).min(750);
        self.history.reward(node.position, refutation, bonus);
        for &failure in failures {
            self.history.reward(node.position, failure, -bonus);
        }
    }

    /// Odd, so that no estimate is mistaken for a draw.
    #[inline(always)]
    fn evaluate(&self, position: &Position, threats: Threats) -> i32 {
        self.shared.evaluator.evaluate(self.cpu, position, threats) | 1
    }

    /// Plays out captures and threats until the evaluation can be trusted.
    fn quiesce(&mut self, position: &Position, plies: i32, ply: usize, mut alpha: i32, beta: i32) -> i32 {
        compiled_for!(self.cpu, {
            self.seldepth = self.seldepth.max(ply);
            let threats = position.threats();
            let mut best = -win_at(ply + 2);
            let moves = if threats.temple_falls {
                return best;
            } else if threats.checkers.any() && plies < QUIESCENCE_PLIES {
                position.surviving_moves(threats)
            } else {
                best = self.evaluate(position, threats);
                if best >= beta || plies >= QUIESCENCE_PLIES {
                    return best;
                }
                position.forcing_moves(threats, plies < self.p[21])
            };
            for &action in moves.iter() {
                alpha = alpha.max(best);
                let child = position.after(action);
                self.count_node();
                if self.shared.request.draws(&child) {
                    best = best.max(DRAW);
                } else if let Some(value) = self.shared.look_up(&child, ply + 1) {
                    best = best.max(-value);
                } else if !child.wins_at_once() {
                    best = best.max(-self.quiesce(&child, plies + 1, ply + 1, -beta, -alpha));
                }
                if best >= beta {
                    break;
                }
            }
            best
        })
    }
}

/// A position whose moves are about to be searched.
#[derive(Clone, Copy)]
struct Node<'a> {
    position: &'a Position,
    moves: &'a MoveList,
    /// The best move of an earlier search.
    remembered: Move,
    depth: i32,
    ply: usize,
    /// The value of the moves that are not in the list.
    floor: i32,
    in_check: bool,
}
