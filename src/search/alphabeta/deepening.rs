//! Iterative deepening over the root moves, and the decision to end it.

use std::cmp::Reverse;

use super::value::{INFINITE, MATE, PROVED, is_proved, to_score, win_at};
use super::worker::Worker;
use crate::onitama::Move;
use crate::search::{Analysis, Line};
use crate::simd::Cpu;

const MAX_DEPTH: u32 = 100;
/// A result within this many plies is searched again without guesses, to get its exact distance.
const EXACT_PLIES: u32 = 15;
/// A search to a given depth, up to this one, misses no forced win within that many plies.
const THOROUGH_DEPTH: u32 = 11;
const ASPIRATION: i32 = 30;

struct RootMove {
    value: i32,
    line: Vec<Move>,
    nodes: u64,
    /// No further search can change `value`.
    exact: bool,
}

pub struct Deepening<'a, C> {
    worker: Worker<'a, C>,
    /// Best first, as far as they have values.
    moves: Vec<RootMove>,
    lines: usize,
    depth: u32,
}

impl<'a, C: Cpu> Deepening<'a, C> {
    pub fn new(worker: Worker<'a, C>) -> Self {
        let request = worker.shared.request;
        let unsearched = |&action| RootMove { value: -INFINITE, line: vec![action], nodes: 0, exact: false };
        Self { worker, moves: request.moves.iter().map(unsearched).collect(), lines: request.lines_wanted(), depth: 0 }
    }

    /// Fills the shared table for the leading thread. Odd helpers stay a ply ahead of it.
    pub fn help(mut self, index: usize) {
        self.worker.may_abort = true;
        self.depth = index as u32 % 2;
        while self.depth < MAX_DEPTH && !self.worker.aborted {
            self.deepen();
        }
        self.worker.poll();
    }

    /// The analysis at depth 1.
    pub fn glance(mut self) -> Analysis<Move> {
        self.deepen();
        self.analysis()
    }

    pub fn lead(mut self) -> Analysis<Move> {
        let control = self.worker.shared.control;
        let limits = control.limits;
        let mate_plies = limits.mate.map(|moves| moves.clamp(1, MAX_DEPTH / 2) * 2 - 1);
        let last_depth = limits.depth.into_iter().chain(mate_plies).fold(MAX_DEPTH, u32::min);
        loop {
            self.deepen();
            self.worker.may_abort = true;
            if self.depth >= last_depth {
                let request = self.worker.shared.request;
                let thorough = request.limits.depth.filter(|&depth| depth == self.depth && depth <= THOROUGH_DEPTH);
                self.look_for_win(mate_plies.filter(|&plies| plies == self.depth).or(thorough));
            }
            self.make_distances_exact();
            self.worker.poll();
            if self.worker.aborted || self.depth >= last_depth || self.is_decided() {
                return self.analysis();
            }
            control.publish(&self.analysis());
        }
    }

    fn is_decided(&self) -> bool {
        let control = self.worker.shared.control;
        let (best, shown) = (&self.moves[0], &self.moves[..self.lines]);
        // A move whose rivals are refuted quickly needs less of the clock.
        let focus = best.nodes as f32 / self.worker.nodes.max(1) as f32;
        shown.iter().all(|line| line.exact)
            || control.limits.solve && is_proved(best.value)
            || control.has_spent(if self.moves.len() == 1 { 0.1 } else { 1.25 - focus })
    }

    fn deepen(&mut self) {
        self.depth += 1;
        for place in 0..self.lines {
            if !self.moves[place].exact {
                self.search_with_aspiration(place);
            }
        }
        self.moves[..self.lines].sort_by_key(|line| Reverse(line.value));
    }

    /// Bets on a value near the last one, and widens the window until the bet holds.
    fn search_with_aspiration(&mut self, place: usize) {
        let expected = self.moves[place].value;
        let mut margin = if self.depth < 4 || is_proved(expected) { 2 * INFINITE } else { ASPIRATION };
        let (mut alpha, mut beta) = (expected - margin, expected + margin);
        if (PROVED..=MATE).contains(&expected) {
            // A proved win stays unless a quicker one turns up.
            self.search_moves(place, expected, INFINITE);
            return;
        }
        while !self.worker.aborted {
            let value = self.search_moves(place, alpha.max(-INFINITE), beta.min(INFINITE));
            margin = if is_proved(value) { 2 * INFINITE } else { margin * 2 };
            if value <= alpha {
                alpha = value - margin;
            } else if value >= beta {
                beta = value + margin;
            } else {
                return;
            }
        }
    }

    /// Searches the moves from `place` on, and brings one that beats `alpha` to that place.
    fn search_moves(&mut self, place: usize, mut alpha: i32, beta: i32) -> i32 {
        let position = self.worker.shared.request.position;
        let (depth, mut best) = (self.depth as i32 - 1, -INFINITE);
        for index in place..self.moves.len() {
            let action = self.moves[index].line[0];
            let (child, nodes) = (position.after(action), self.worker.nodes);
            self.worker.lines[1].clear();
            let mut value = if child.is_over() { win_at(1) } else { alpha + 1 };
            if !child.is_over() && index > place {
                value = self.worker.descend::<false>(&child, depth, 1, alpha, alpha + 1);
            }
            if !child.is_over() && value > alpha {
                value = self.worker.descend::<true>(&child, depth, 1, alpha, beta);
            }
            if self.worker.aborted {
                break;
            }
            self.moves[index].nodes += self.worker.nodes - nodes;
            best = best.max(value);
            if value > alpha {
                alpha = value;
                let line = [action].into_iter().chain(self.worker.lines[1].iter().copied()).collect();
                // A lower bound that is a loss proves nothing, so it is not shown as one.
                let shown = if value >= beta { value.max(1 - PROVED) } else { value };
                self.promote(index, place, shown, line);
                if value >= beta {
                    break;
                }
            }
        }
        best
    }

    fn promote(&mut self, index: usize, place: usize, value: i32, line: Vec<Move>) {
        self.moves[index] = RootMove { value, line, exact: false, ..self.moves[index] };
        self.moves[place..=index].rotate_right(1);
    }

    /// Asks the prover for a move from `place` on that wins within, or outlasts, `plies`.
    fn find_success(&mut self, place: usize, plies: u32) -> Option<usize> {
        let moves: Vec<Move> = self.moves[place..].iter().map(|root| root.line[0]).collect();
        let found = self.worker.find_success(&self.worker.shared.request.position, &moves, plies)?;
        moves.iter().position(|&action| action == found).map(|offset| place + offset).filter(|_| !self.worker.aborted)
    }

    fn look_for_win(&mut self, horizon: Option<u32>) {
        if let Some(plies) =
            horizon.map(|plies| (plies.max(1) - 1) | 1).filter(|&plies| self.moves[0].value < win_at(plies as usize))
            && let Some(index) = self.find_success(0, plies)
        {
            self.promote(index, 0, win_at(plies as usize), self.moves[index].line[..1].to_vec());
        }
    }

    /// Shortens each line's win, or finds its longest defence, two plies at a time.
    fn make_distances_exact(&mut self) {
        for place in 0..self.lines {
            while !self.moves[place].exact && !self.worker.aborted {
                let value = self.moves[place].value;
                let plies = (MATE - value.abs()) as u32;
                if plies > EXACT_PLIES.max(self.depth.saturating_sub(8)) {
                    break;
                }
                let success = if plies > 2 { self.find_success(place, plies - 2) } else { None };
                if self.worker.aborted {
                    return;
                }
                match success {
                    Some(index) if index > place || value > 0 => {
                        let line = self.moves[index].line[..1].to_vec();
                        self.promote(index, place, if value > 0 { value + 2 } else { value }, line);
                    }
                    None if value < 0 && plies > 2 => {
                        self.moves[place].value -= 2;
                        self.moves[place].line.truncate(1);
                    }
                    _ => self.moves[place].exact = true,
                }
            }
        }
        self.moves[..self.lines].sort_by_key(|line| Reverse(line.value));
    }

    fn analysis(&self) -> Analysis<Move> {
        let line = |root: &RootMove| Line { score: to_score(root.value), moves: root.line.clone() };
        let lines: Vec<_> = self.moves[..self.lines].iter().map(line).collect();
        let seldepth = self.depth.max(self.worker.seldepth as u32);
        Analysis { depth: self.depth, seldepth, verdict: lines[0].score.verdict(), lines }
    }
}
