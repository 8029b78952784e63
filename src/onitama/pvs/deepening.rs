//! The root: iterative deepening with aspiration windows, the prover's turns, and the decision when to stop.
//!
//! Each root move holds an estimate or a proof. An estimate never replaces a proof, and an aborted search records
//! no score.

use std::sync::PoisonError;

use super::prover::Prover;
use super::search::{Shared, Win, Worker, root_reduction};
use super::tt::{INFINITE, PROVED, is_proved, plies_of, value_of, win_at};
use super::{mate_search, params};
use crate::onitama::moves::Move;
use crate::search::{Aborted, Candidate, Findings, Proof, Score};
use crate::util::simd::Cpu;

const MAX_DEPTH: u32 = 100;
/// A mate within this many plies is searched again at full width, to get its exact distance.
const EXACT_PLIES: u32 = 16;
/// So is a longer mate, once the depth exceeds its length by this many plies.
const EXACT_DEPTH_MARGIN: u32 = 8;
/// Up to this depth, `go depth N` finds every forced win within N plies.
const FULL_WIDTH_DEPTH: u32 = 11;
/// The prover returns to the root after this many nodes, and then sees what other threads have proved.
const PROVER_BATCH: u64 = 1 << 18;
/// Time management clamps the score's change in one iteration to this rise and this drop, in centipawns.
const MAX_RISE: i32 = 50;
const MAX_DROP: i32 = 100;
/// A rising score shortens the move's time, but never below this share.
const MIN_SHARE: f32 = 0.5;

/// The root moves after an iteration to `depth`.
#[derive(Default)]
pub struct Iteration {
    depth: u32,
    root_moves: Vec<RootMove>,
}

pub struct Deepening<'a, C> {
    worker: Worker<'a, C>,
    /// Best first, as far as they have been searched.
    root_moves: Vec<RootMove>,
    /// How many moves need an exact score.
    multipv: usize,
    depth: u32,
    /// The search returns once all threads together have searched this many nodes.
    pause_at: u64,
}

impl<'a, C: Cpu> Deepening<'a, C> {
    pub fn new(mut worker: Worker<'a, C>) -> Self {
        let shared = worker.shared;
        let initial_score = |&action: &Move| {
            let score = match shared.request.position.after(action) {
                child if child.is_over() => Score::Proved(Proof::Win(1)),
                child if shared.repetitions.draws(&child) => Score::Proved(Proof::Draw),
                child => Score::Estimate(-worker.evaluate(&child).score),
            };
            RootMove::new(action, score)
        };
        let root_moves = shared.request.moves.iter().map(initial_score).collect();
        let multipv = shared.request.lines_wanted();
        let mut deepening = Self { worker, root_moves, multipv, depth: 0, pause_at: u64::MAX };
        deepening.sort_from(0);
        deepening
    }

    #[must_use]
    pub fn pausing_at(self, pause_at: u64) -> Self {
        Self { pause_at, ..self }
    }

    /// A helper thread's loop. Odd helpers start a ply deeper.
    pub fn run_helper(mut self, index: usize) {
        self.worker.may_abort = true;
        self.depth = index as u32 % 2;
        while self.depth < MAX_DEPTH && !self.worker.aborted {
            self.deepen();
            self.share_iteration();
        }
        self.worker.poll();
    }

    /// A quick first report, for when the real search may be slow to give one. Its nodes are not counted, so that the
    /// node count is the same with and without it.
    pub fn depth_one(mut self) -> Findings<Move> {
        self.worker.stop_polling();
        self.deepen();
        self.findings()
    }

    /// The main thread's loop. If the mover's last search proved a win, that win is now at most `prior_win_plies` away.
    pub fn run_main(mut self, prior_win_plies: Option<u32>) -> Findings<Move> {
        let (request, control) = (self.worker.shared.request, self.worker.shared.control);
        let mate_plies = control.limits.mate.map(|moves| moves.clamp(1, MAX_DEPTH / 2) * 2 - 1);
        let last_depth = control.limits.depth.into_iter().chain(mate_plies).fold(MAX_DEPTH, u32::min);
        self.recall_win(prior_win_plies);
        let mut stability = Stability::new(self.root_moves[0].action, self.root_moves[0].score.rank());
        loop {
            self.deepen();
            self.share_iteration();
            stability.update(self.root_moves[0].action, self.root_moves[0].score.rank());
            self.worker.may_abort = true;
            let full_width_depth = request.limits.depth.filter(|&depth| depth <= FULL_WIDTH_DEPTH);
            let horizon = mate_plies.into_iter().chain(full_width_depth).find(|&plies| plies == self.depth);
            let mut mate_search_finished = self.look_for_win(horizon).is_ok();
            self.worker.poll();
            if mate_search_finished && !self.worker.aborted && self.has_inexact_distance() {
                // Making it exact can take far longer than the proof did, so the proof is shown first.
                control.publish(self.findings());
                mate_search_finished = self.make_distances_exact().is_ok();
                self.worker.poll();
            }
            let findings = self.findings();
            if !mate_search_finished
                || self.worker.aborted
                || self.depth >= last_depth
                || self.is_decided(&findings, &stability)
            {
                return findings;
            }
            control.publish(findings);
        }
    }

    /// Whether a further iteration would change nothing, or the move has had its time.
    fn is_decided(&self, findings: &Findings<Move>, stability: &Stability) -> bool {
        let control = self.worker.shared.control;
        let is_final = |place: usize| match self.root_moves[place].score {
            Score::Proved(Proof::Draw) => self.root_moves[place..].iter().all(|root| root.score.proof().is_some()),
            _ => self.root_moves[place].has_exact_distance(),
        };
        (0..self.multipv).all(is_final)
            || control.limits.solve && findings.best().score.mate().is_some()
            || control.nodes() >= self.pause_at
            || control.has_spent(if self.root_moves.len() == 1 { 0.1 } else { stability.effort() })
    }

    /// One iteration.
    fn deepen(&mut self) {
        let nodes_before = self.worker.nodes;
        self.depth += 1;
        for place in 0..self.multipv {
            if !self.root_moves[place].has_exact_distance() {
                self.search_with_aspiration(place);
            }
        }
        self.root_moves[..self.multipv].sort_by_key(|root| -root.score.rank());
        self.sort_from(0);
        if self.worker.shared.control.limits.solve && self.worker.may_abort {
            self.run_prover(params::prover_share() * (self.worker.nodes - nodes_before));
        }
    }

    /// Gives the other threads this iteration if it is the deepest so far. If one of them is further, it goes on from
    /// that thread's results instead.
    fn share_iteration(&mut self) {
        let Shared { request, control, deepest, .. } = self.worker.shared;
        // Under a depth or mate limit, the main thread must not skip the last iteration.
        if request.options.threads == 1 || control.limits.depth.is_some() || control.limits.mate.is_some() {
            return;
        }
        let mut deepest = deepest.lock().unwrap_or_else(PoisonError::into_inner);
        let completed = self.depth - u32::from(self.worker.aborted);
        if completed > deepest.depth {
            *deepest = Iteration { depth: completed, root_moves: self.root_moves.clone() };
        } else if completed < deepest.depth {
            self.depth = deepest.depth;
            self.root_moves.sort_by_key(|own| deepest.root_moves.iter().position(|other| other.action == own.action));
            self.root_moves.iter_mut().zip(&deepest.root_moves).for_each(|(own, other)| own.adopt(other));
            self.sort_from(0);
        }
    }

    /// Tries to prove a win for the side that the scores favour. If that is disproved, it tries the other side.
    fn run_prover(&mut self, nodes: u64) {
        let (shared, last_node) = (self.worker.shared, self.worker.nodes + nodes);
        let position = &shared.request.position;
        while self.worker.nodes < last_node
            && !self.worker.aborted
            && shared.control.nodes() < self.pause_at
            && self.root_moves[0].score.mate().is_none()
        {
            let unproved = || self.root_moves.iter().filter(|root| root.score.proof().is_none());
            let open_moves = |is_attacking: bool| -> Vec<Move> {
                let is_open = |root: &&RootMove| if is_attacking { root.may_win } else { root.may_lose };
                unproved().filter(is_open).map(|root| root.action).collect()
            };
            let is_ahead = unproved().next().is_some_and(|best| best.score.rank() > 0);
            let questions = [is_ahead, !is_ahead].map(|is_attacking| (is_attacking, open_moves(is_attacking)));
            let Some((is_attacking, moves)) = questions.into_iter().find(|(_, moves)| !moves.is_empty()) else {
                return;
            };

            self.worker.count_node();
            let batch = last_node.saturating_sub(self.worker.nodes).min(PROVER_BATCH);
            let batch_end = self.worker.nodes + batch;
            let numbers =
                Vec::from_iter(Prover::new(&mut self.worker).search_root(position, &moves, is_attacking, batch));
            if self.worker.nodes < batch_end && numbers.iter().all(|number| number.is_open()) {
                // The prover has given up, since every line looks hopeless.
                return;
            }
            for (action, number) in moves.into_iter().zip(numbers) {
                let root = self.root_moves.iter_mut().find(|root| root.action == action).expect("it is a root move");
                if let Some(plies) = number.proved_plies() {
                    root.prove(plies + 1);
                    if is_attacking {
                        shared.remember_win(position, Win { action, plies: plies + 1 });
                    }
                } else if number.is_disproved() {
                    root.rule_out(is_attacking);
                }
            }
            self.sort_from(0);
        }
    }

    fn sort_from(&mut self, place: usize) {
        self.root_moves[place..].sort_by_key(RootMove::precedence);
    }

    /// Searches with a narrow window around the last score, and widens it until the value lies inside.
    fn search_with_aspiration(&mut self, place: usize) {
        let (expected, mut margin) = match self.root_moves[place].score {
            Score::Proved(Proof::Win(plies)) => {
                // A proved win stays unless a quicker one turns up.
                self.search_moves(place, self.depth as i32, win_at(plies as usize), INFINITE);
                return;
            }
            score if self.depth >= 4 && score.mate().is_none() => (score.rank(), params::aspiration()),
            _ => (0, INFINITE),
        };
        let (mut alpha, mut beta) = (expected - margin, expected + margin);
        let mut depth = self.depth as i32;
        while !self.worker.aborted {
            let value = self.search_moves(place, depth, alpha.max(-INFINITE), beta.min(INFINITE));
            let is_estimate = !is_proved(value);
            margin = if is_estimate { margin * 2 } else { 2 * INFINITE };
            // A move that fails high is likely to be played, so its exact score is worth a ply less.
            depth = self.depth as i32 - i32::from(value >= beta && is_estimate);
            if value <= alpha {
                (alpha, beta) = (value - margin, if is_estimate { (alpha + 1).midpoint(beta) } else { beta });
            } else if value >= beta {
                beta = value + margin;
            } else {
                return;
            }
        }
    }

    /// Searches the moves from `place` on, and brings one that beats `alpha` to that place.
    fn search_moves(&mut self, place: usize, depth: i32, mut alpha: i32, beta: i32) -> i32 {
        let position = self.worker.shared.request.position;
        let (depth, mut best) = (depth - 1, -INFINITE);
        let all_lost = self.root_moves[place].is_lost();
        for index in place..self.root_moves.len() {
            let root = &mut self.root_moves[index];
            if root.is_lost() && !all_lost {
                break;
            }
            let (child, nodes_before) = (position.after(root.action), self.worker.nodes);
            // The value starts above alpha, so that an unreduced move goes on to the next search.
            let mut value = alpha + 1;
            if !position.is_capture(root.action)
                && let reduction @ 1.. = root_reduction(depth, index - place)
            {
                value = self.worker.search_child::<false>(&child, depth - reduction, 1, alpha, alpha + 1);
            }
            if value > alpha && index > place {
                value = self.worker.search_child::<false>(&child, depth, 1, alpha, alpha + 1);
            }
            if value > alpha {
                value = self.worker.search_child::<true>(&child, depth, 1, alpha, beta);
            }
            root.nodes += self.worker.nodes - nodes_before;
            if self.worker.aborted {
                break;
            }
            value = root.learn(value, alpha, beta);
            best = best.max(value);
            if value > alpha {
                alpha = value;
                if root.score.proof().is_none() {
                    root.pv = self.worker.pv[1].to_vec();
                }
                self.root_moves[place..=index].rotate_right(1);
                if value >= beta {
                    break;
                }
            }
        }
        self.sort_from(place);
        best
    }

    /// The moves from `place` on that are not proved to lose.
    fn unlost_moves(&self, place: usize) -> Vec<Move> {
        self.root_moves[place..].iter().filter(|root| !root.is_lost()).map(|root| root.action).collect()
    }

    fn prove(&mut self, action: Move, plies: u32) {
        self.root_moves.iter_mut().filter(|root| root.action == action).for_each(|root| root.prove(plies));
        self.sort_from(0);
    }

    /// Starts from a win that is already proved, so that it is kept however little time there is.
    fn recall_win(&mut self, prior_win_plies: Option<u32>) {
        let (shared, moves) = (self.worker.shared, self.unlost_moves(0));
        let position = &shared.request.position;
        let win = match prior_win_plies {
            Some(plies) => self
                .worker
                .extra_search(|worker| mate_search::find_win(worker, position, &moves, plies))
                .unwrap_or(None),
            None => shared.recall_win(position),
        };
        if let Some(win) = win {
            self.prove(win.action, win.plies);
        }
    }

    /// Pruning may have hidden a win within `horizon` plies, so this looks for one at full width.
    fn look_for_win(&mut self, horizon: Option<u32>) -> Result<(), Aborted> {
        let Some(plies) = horizon.map(|plies| (plies - 1) | 1) else { return Ok(()) };
        if self.root_moves[0].score.rank() < Score::Proved(Proof::Win(plies)).rank()
            && let Some(action) = self.find_success(&self.unlost_moves(0), plies)?
        {
            self.prove(action, plies);
        }
        Ok(())
    }

    fn find_success(&mut self, moves: &[Move], plies: u32) -> Result<Option<Move>, Aborted> {
        let position = &self.worker.shared.request.position;
        mate_search::find_success(&mut self.worker, position, moves, plies)
    }

    fn has_inexact_distance(&self) -> bool {
        self.root_moves[..self.multipv].iter().any(|root| self.next_distance_to_test(root).is_some())
    }

    /// Shortens each line's win, or finds its longest defence, two plies at a time.
    fn make_distances_exact(&mut self) -> Result<(), Aborted> {
        for place in 0..self.multipv {
            while let Some(plies) = self.next_distance_to_test(&self.root_moves[place]) {
                let action = self.root_moves[place].action;
                let is_lost = self.root_moves[place].is_lost();
                let candidates = if is_lost { vec![action] } else { self.unlost_moves(place) };
                // A lost move succeeds if it outlasts `plies`, so its failure proves a quicker loss.
                match (self.find_success(&candidates, plies)?, is_lost) {
                    (Some(quicker), false) => self.prove(quicker, plies),
                    (None, true) => self.prove(action, plies),
                    _ => self.root_moves[place].set_outlasts(plies),
                }
            }
        }
        Ok(())
    }

    /// A shorter distance at which to test the move's mate next, if one is worth testing.
    fn next_distance_to_test(&self, root: &RootMove) -> Option<u32> {
        let limits = self.worker.shared.control.limits;
        let plies = root.plies().filter(|_| !(root.has_exact_distance() || limits.solve && limits.result_only))?;
        if plies <= EXACT_PLIES.max(self.depth.saturating_sub(EXACT_DEPTH_MARGIN)) {
            return Some(plies - 2);
        }
        // `go solve` ends with its first proof, which may be far longer than the shortest win. So test once whether
        // the game ends within `EXACT_PLIES`, or one ply fewer if the mover wins.
        Some(EXACT_PLIES - plies % 2).filter(|&short| limits.solve && root.outlasts < short)
    }

    fn findings(&mut self) -> Findings<Move> {
        let request = self.worker.shared.request;
        for root in self.root_moves.iter_mut().take(request.options.multipv).filter(|root| !root.is_pv_complete) {
            if let Some(plies) = root.plies() {
                let (child, exact) = (request.position.after(root.action), root.has_exact_distance());
                root.pv.clear();
                let complete_pv =
                    |worker: &mut Worker<C>| mate_search::complete_pv(worker, &mut root.pv, child, plies - 1, exact);
                root.is_pv_complete = self.worker.extra_search(complete_pv).is_ok();
            }
        }
        let scores: Vec<Score> = self.root_moves.iter().map(|root| root.score).collect();
        let line = |index: usize| [&[self.root_moves[index].action], &self.root_moves[index].pv[..]].concat();
        let candidate = |root: &RootMove| Candidate {
            action: root.action,
            score: root.score,
            visits: root.nodes.try_into().unwrap_or(u32::MAX),
        };
        Findings::new(request, &scores, |_| (), line)
            .at_depth(self.depth, self.depth.max(self.worker.seldepth as u32))
            .with_candidates(self.root_moves.iter().map(candidate))
    }
}

/// What is known about one move at the root.
#[derive(Clone)]
struct RootMove {
    action: Move,
    score: Score,
    nodes: u64,
    /// The expected moves after `action`.
    pv: Vec<Move>,
    /// Whether `pv` follows the present proof to the end of the game.
    is_pv_complete: bool,
    /// The proved result is known to take more plies than this.
    outlasts: u32,
    /// Each becomes false when the prover has disproved it.
    may_win: bool,
    may_lose: bool,
}

impl RootMove {
    fn new(action: Move, score: Score) -> Self {
        Self {
            action,
            score,
            nodes: 0,
            pv: Vec::new(),
            is_pv_complete: false,
            outlasts: 0,
            may_win: true,
            may_lose: true,
        }
    }

    fn is_lost(&self) -> bool {
        self.score.standing() < 0
    }

    /// Within how many plies the game is proved to be won or lost.
    fn plies(&self) -> Option<u32> {
        self.score.proof()?.plies()
    }

    /// Whether the move is a proved mate that cannot be shorter.
    fn has_exact_distance(&self) -> bool {
        self.plies().is_some_and(|plies| self.outlasts + 2 >= plies)
    }

    /// Records that the game ends within `plies`, unless a shorter proof is known.
    fn prove(&mut self, plies: u32) {
        debug_assert!(self.score.proof().is_none_or(|known| known.plies().is_some_and(|known| known % 2 == plies % 2)));
        if self.plies().is_none_or(|known| plies < known) {
            (self.score, self.is_pv_complete) = (Score::Proved(Proof::ending_in(plies)), false);
            self.pv.clear();
        }
    }

    /// Takes over another thread's result for this move, unless that would lose a proof.
    fn adopt(&mut self, other: &Self) {
        if let Some(plies) = other.plies() {
            self.prove(plies);
        } else if self.score.proof().is_none() {
            (self.score, self.pv) = (other.score, other.pv.clone());
        }
    }

    /// Records that the move cannot force a win (if `win`), or cannot be forced to lose. With both ruled out, it draws.
    fn rule_out(&mut self, win: bool) {
        *if win { &mut self.may_win } else { &mut self.may_lose } = false;
        if !self.may_win && !self.may_lose {
            self.score = Score::Proved(Proof::Draw);
            self.pv.clear();
        }
    }

    fn set_outlasts(&mut self, plies: u32) {
        (self.outlasts, self.is_pv_complete) = (plies, false);
    }

    /// Records the `value` of a completed search of this move in the window `alpha..beta`, and
    /// returns the move's new value. A win is proved only by a lower bound, and a loss only by an upper bound.
    fn learn(&mut self, value: i32, alpha: i32, beta: i32) -> i32 {
        if value >= PROVED && value > alpha || value <= -PROVED && value < beta {
            self.prove(plies_of(value));
        }
        match &mut self.score {
            Score::Estimate(estimate) if value.abs() < PROVED && (value > alpha || value < *estimate) => {
                *estimate = value
            }
            Score::Estimate(_) => {}
            Score::Proved(proof) => return value_of(*proof),
        }
        value
    }

    /// A sort key: wins by their length, then all other moves as equals, then losses by their length.
    fn precedence(&self) -> i32 {
        -self.score.rank() * self.score.standing().abs()
    }
}

/// Tracks recent changes of the best move and the score, for time management. Their weight halves each iteration.
struct Stability {
    best: Move,
    value: i32,
    changes: f32,
    drop: f32,
}

impl Stability {
    fn new(best: Move, value: i32) -> Self {
        Self { best, value, changes: 0.0, drop: 0.0 }
    }

    /// Takes in the result of one more iteration.
    fn update(&mut self, best: Move, value: i32) {
        let changes = self.changes / 2.0 + f32::from(best != self.best);
        let drop = self.drop / 2.0 + (self.value - value).clamp(-MAX_RISE, MAX_DROP) as f32;
        *self = Self { best, value, changes, drop };
    }

    /// The time to spend, as a multiple of the time for an ordinary move.
    fn effort(&self) -> f32 {
        let by_changes = params::stable_effort() + params::change_effort() * self.changes;
        by_changes * (1.0 + params::drop_effort() * self.drop / 100.0).max(MIN_SHARE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effort_after(iterations: &[(u16, i32)]) -> f32 {
        let mut stability = Stability::new(Move(1), 0);
        iterations.iter().for_each(|&(best, value)| stability.update(Move(best), value));
        stability.effort()
    }

    #[test]
    fn another_threads_result_replaces_an_estimate_but_only_shortens_a_proof() {
        let win = |plies| Score::Proved(Proof::Win(plies));
        for (own, other, kept) in [
            (Score::Estimate(10), Score::Estimate(-40), Score::Estimate(-40)),
            (Score::Estimate(10), win(9), win(9)),
            (win(9), Score::Estimate(-40), win(9)),
            (win(9), win(11), win(9)),
            (win(9), win(7), win(7)),
        ] {
            let mut root = RootMove::new(Move(1), own);
            root.adopt(&RootMove::new(Move(1), other));
            assert_eq!(root.score, kept);
        }
    }

    #[test]
    fn a_new_best_move_or_a_falling_score_earns_time_for_a_while() {
        let calm = effort_after(&[(1, 0)]);
        for news in [(2, 0), (1, -60)] {
            assert!(effort_after(&[news]) > effort_after(&[news, news]) && effort_after(&[news, news]) > calm);
        }
        assert_eq!(effort_after(&[(1, 500), (1, 29_000)]), calm * MIN_SHARE);
    }
}
