//! The solver at the root. It takes turns with the tree to find who wins or whether there is a mate in N, then by what
//! margin, and then how soon.
//!
//! Every thread asks the same questions, and they share the work through the solver's table.

use std::cell::Cell;
use std::time::Duration;

use super::params;
use super::root::{PriorWin, Root, RootProof};
use super::tree::{Edge, Mate};
use crate::amazons::board::{Board, Move};
use crate::amazons::geometry::Word;
use crate::amazons::position::Position;
use crate::amazons::solver::{Answer, Deadline, Goal, Material, Solver};
use crate::game::Rules;
use crate::search::best_first;
use crate::search::{Aborted, Control, Limits, Request};
use crate::util::bits::Bits;
use crate::util::clock::Instant;
use crate::util::simd::Cpu;

/// Under `go solve` and `go mate`, the tree only gives a score to show.
const SOLVING_SHARE: u64 = 1024;
/// The first turn after the tree has finished. It is enough for most margins, which then need no interim report.
const FIRST_TURN_ALONE: u64 = 50_000;
/// `go solve` asks for the result, so the margin gets only these nodes plus a quarter of what the result took.
const SOLVING_MARGIN_NODES: u64 = 400_000;
/// When all regions are separate the margin should be exact, unless counting a territory takes more nodes than this.
const COUNTING_NODES: u64 = 30_000_000;
const NOTE_INTERVAL: Duration = Duration::from_secs(2);
/// Even the shortest search gives the solver this many nodes, so that a won game stays won.
const MIN_SOLVER_NODES: u64 = 4096;
/// A turn takes a second or two at most. Between turns the search reports, and threads find each other's results.
const MAX_TURN: u64 = 4_000_000;
/// This many of the moves with the best estimated lead get an evaluation of their own.
const FINALISTS: usize = 8;

/// The solver's nodes for every 16 of the tree's. `None` when the position is too open for a proof to be worth trying.
pub fn solver_share(request: &Request<Position>, follows_proof: bool) -> Option<u64> {
    let contested = contested(&request.position);
    match contested {
        _ if is_for_proof(request.limits) => Some(SOLVING_SHARE),
        _ if !request.options.skill.solves_endings() => None,
        // A move can open more squares than it closes, which must not undo a proof.
        _ if follows_proof || contested <= params::near_contested() => Some(params::near_solver_share()),
        _ => (contested <= params::far_contested()).then(params::far_solver_share),
    }
}

/// Whether the solver also tries to prove nodes inside the tree.
pub fn is_probing(request: &Request<Position>) -> bool {
    !is_for_proof(request.limits)
        && request.options.skill.solves_endings()
        && contested(&request.position) <= params::probe_root_contested()
}

fn is_for_proof(limits: Limits) -> bool {
    limits.solve || limits.mate.is_some()
}

fn contested(position: &Position) -> u32 {
    position.board.contested(position.geometry).count()
}

/// Decides when one thread's solver works: in turns with the tree, and alone once the tree has nothing left to do.
pub struct Turns<'a, W: Word, C> {
    solver: RootSolver<'a, W, C>,
    budget: &'a NodeBudget,
    control: &'a Control<'a, Move>,
    share: u64,
    noted_at: Instant,
}

impl<'a, W: Word, C: Cpu> Turns<'a, W, C> {
    pub fn new(
        solver: RootSolver<'a, W, C>,
        budget: &'a NodeBudget,
        control: &'a Control<'a, Move>,
        share: u64,
    ) -> Self {
        Self { solver, budget, control, share, noted_at: Instant::now() }
    }

    /// Works on the result if the tree, at `tree_nodes`, has earned the solver a turn. Returns whether that turn
    /// ended with the result proved.
    pub fn take_turn(&mut self, tree_nodes: u64) -> bool {
        let has_answered_mate =
            self.control.limits.mate.is_some() && !self.control.limits.solve && !self.solver.owes_mate();
        let earned = tree_nodes * if has_answered_mate { params::near_solver_share() } else { self.share } / 16;
        if !self.budget.is_turn_earned(earned) {
            return false;
        }
        let is_proved = self.solver.work_on_result(self.budget.grant(earned));
        if !is_proved {
            self.note_progress();
        }
        is_proved
    }

    /// Answers `go mate`, and goes on to the best margin. It calls `report` between turns.
    pub fn finish(&mut self, report: impl Fn()) {
        let (limits, spent) = (self.control.limits, self.budget.spent());
        let last = match () {
            () if limits.solve && self.solver.material.is_separate() => spent + COUNTING_NODES,
            () if limits.solve => spent + spent / 4 + SOLVING_MARGIN_NODES,
            () if limits.depth.is_some() || limits.mate.is_some() => 2 * spent + params::margin_nodes(),
            () => u64::MAX,
        };
        let mut turn = FIRST_TURN_ALONE;
        loop {
            let last = |solver: &RootSolver<W, C>| if solver.owes_mate() { u64::MAX } else { last };
            let is_done =
                self.solver.work_on_all(self.budget.grant(last(&self.solver).min(self.budget.spent() + turn)));
            if is_done || self.budget.spent() >= last(&self.solver) || NodeBudget::is_cut_off(self.control) {
                break;
            }
            report();
            self.note_progress();
            turn = turn.saturating_mul(4).min(u64::from(u32::MAX));
        }
    }

    pub fn note_refuted_mate(&self) {
        if let Some(answer) = self.solver.refuted_mate().filter(|_| self.solver.is_main_thread) {
            self.control.note(answer);
        }
    }

    fn note_progress(&mut self) {
        if self.solver.is_main_thread && is_for_proof(self.control.limits) && self.noted_at.elapsed() > NOTE_INTERVAL {
            self.noted_at = Instant::now();
            self.control.note(format!("solving: {}", self.solver.progress()));
        }
    }
}

/// One thread's count of the nodes that its solver has spent, and may spend in this turn.
#[derive(Default)]
pub struct NodeBudget {
    /// The nodes that may be spent regardless of the limits.
    least: u64,
    spent: Cell<u64>,
    granted: Cell<u64>,
}

impl NodeBudget {
    pub fn for_main_thread() -> Self {
        Self { least: MIN_SOLVER_NODES, ..Self::default() }
    }

    fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// Counts `nodes`, and says whether the solver may go on.
    pub fn spend(&self, nodes: u64, control: &Control<Move>) -> bool {
        control.count_nodes(nodes);
        self.spent.set(self.spent() + nodes);
        self.spent() < self.least || self.spent() < self.granted.get() && !Self::is_cut_off(control)
    }

    pub fn is_cut_off(control: &Control<Move>) -> bool {
        control.must_stop() || control.has_spent(1.5)
    }

    /// Turns grow in length, since each must find its way back to where the last one stopped.
    fn is_turn_earned(&self, earned: u64) -> bool {
        earned >= self.spent() + (self.spent() / 2).min(MAX_TURN)
    }

    /// Begins a turn that lasts at most until `total` nodes are spent in all, and returns its length.
    fn grant(&self, total: u64) -> u64 {
        self.granted.set(total.min(self.spent() + MAX_TURN));
        self.granted.get().max(self.least).saturating_sub(self.spent())
    }
}

/// Asks the solver about the root moves, and records its proofs in their edges.
pub struct RootSolver<'a, W: Word, C> {
    solver: Solver<'a, W, C>,
    request: &'a Request<Position>,
    root: &'a Root,
    board: Board<W>,
    material: Material,
    /// Only one thread chooses the move.
    is_main_thread: bool,
    /// The most plies that a root proof may take, since a shorter win has been announced.
    announced_plies: u32,
    /// The next number of moves within which to look for a mate.
    mate: Option<u8>,
    bounds: Option<MarginSearch>,
    /// The move that the last question was working on when it was cut off.
    current: Option<(Move, Goal)>,
}

/// Once the result is proved: the move to play, and bounds on the position's value.
#[derive(Clone, Copy)]
struct MarginSearch {
    choice: usize,
    /// The value that `choice` is proved to reach.
    least: i32,
    most: i32,
    guess: i32,
    /// A deadline that is proved together with the best value.
    deadline: Deadline,
}

impl<'a, W: Word, C: Cpu> RootSolver<'a, W, C> {
    pub fn new(
        mut solver: Solver<'a, W, C>,
        request: &'a Request<Position>,
        root: &'a Root,
        is_main_thread: bool,
    ) -> Self {
        let board = request.position.board.narrow();
        // An analysis may give up an announced mate for a better margin, but a move in a game must not.
        let is_in_game = !request.limits.solve && request.limits.any() && !request.limits.infinite;
        let announced_plies = root.root_proof().filter(|_| is_in_game).map_or(u32::MAX, |root_proof| root_proof.plies);
        let mate = request.limits.mate.map(|moves| moves.clamp(1, 100).min(announced_plies / 2) as u8);
        Self {
            material: solver.material(board, 0),
            solver,
            request,
            root,
            board,
            is_main_thread,
            announced_plies,
            mate: mate.filter(|&moves| moves > 0),
            bounds: None,
            current: None,
        }
    }

    /// Finds the last search's win again.
    pub fn recall(mut self, PriorWin { goal, plies, .. }: PriorWin) {
        // The game may have reached a node that a probe proved, and such a proof has no deadline.
        let goal = if goal.value == 1 { self.material.goal_of(plies) } else { goal };
        let mut order = self.ranking();
        let is_in_tree = goal.value == 1 && self.plies_of(order[0]).is_some_and(|own| own % 2 == 1 && own <= plies);
        if !is_in_tree {
            order = Vec::from_iter(self.find(&order, goal).ok().flatten());
        }
        if let Some(&choice) = order.first() {
            let plies = plies.min(self.material.plies(goal, true));
            self.prove(choice, plies);
            self.root.set_root_proof(RootProof { choice, goal, plies, is_best: false });
        }
    }

    /// Whether `go mate` still lacks its answer.
    fn owes_mate(&self) -> bool {
        self.mate.is_some()
    }

    /// The answer to `go mate`, once it is proved that there is no mate within its limit.
    fn refuted_mate(&self) -> Option<String> {
        let moves = self.request.limits.mate.filter(|_| !self.owes_mate())?;
        let none = if self.request.is_restricted() { "none of these moves mates" } else { "no mate" };
        // If this is false, a mate within the limit was found or announced earlier.
        (self.announced_plies == u32::MAX || self.announced_plies / 2 >= moves).then(|| format!("{none} in {moves}"))
    }

    /// Works on the result, and returns whether it is proved. Half of the `turn` may go to counting territories.
    fn work_on_result(&mut self, turn: u64) -> bool {
        self.material = self.solver.material(self.board, turn / 4);
        let is_done = self.find_mate().and_then(|()| self.prove_result()).is_ok();
        self.solver.poll();
        is_done
    }

    /// Works on the result and then the margin, and returns whether both are proved.
    fn work_on_all(&mut self, turn: u64) -> bool {
        let is_done = self.work_on_result(turn) && self.prove_margin().is_ok();
        self.solver.poll();
        is_done
    }

    /// A description of how far the last turn got, for `info string`.
    fn progress(&mut self) -> String {
        let mut text = match (self.mate, self.bounds) {
            (Some(moves), _) => format!("looking for a mate in {moves}"),
            (_, Some(MarginSearch { least, most, .. })) if least > 0 => format!("won by {} to {}", least - 1, most - 1),
            (_, Some(MarginSearch { least, most, .. })) => format!("lost by {} to {}", -most, -least),
            (None, None) if self.edge(self.root.ranking(1)[0]).mate().is_some() => {
                "the result is proved, but not yet the margin".to_owned()
            }
            (None, None) => {
                let moves = self.root.moves.len();
                let lost = (0..moves).filter(|&index| self.edge(index).mate().is_some_and(|mate| !mate.wins()));
                format!("{} of {moves} moves lose", lost.count())
            }
        };
        if let Some((action, goal)) = self.current {
            let (position, open) = (&self.request.position, self.solver.open_replies(self.board, action, goal));
            let (action, replies) = (position.move_view(action).text, position.play(action).legal_moves().len());
            text += &format!("; trying {action}, with {} of {replies} replies answered", replies.saturating_sub(open));
        }
        text
    }

    /// Ends with the shortest mate, if there is one within the limit.
    fn find_mate(&mut self) -> Result<(), Aborted> {
        while let Some(moves) = self.mate {
            let goal = Goal { value: 1, deadline: Deadline::Mate(moves) };
            self.mate = self.find(&self.ranking(), goal)?.and_then(|choice| {
                self.announced_plies = self.material.plies(goal, true);
                self.prove(choice, self.announced_plies);
                self.set_root_proof(RootProof { choice, goal, plies: self.announced_plies, is_best: false });
                Some((self.announced_plies / 2) as u8).filter(|&moves| moves > 0)
            });
        }
        Ok(())
    }

    /// Runs until MultiPV moves are proved to win, or all moves are proved.
    fn prove_result(&mut self) -> Result<(), Aborted> {
        loop {
            let (proved, open): (Vec<_>, Vec<_>) =
                self.ranking().into_iter().partition(|&index| self.edge(index).mate().is_some());
            let wins = proved.iter().filter(|&&index| self.edge(index).mate().is_some_and(Mate::wins)).count();
            if wins >= self.request.options.multipv || open.is_empty() {
                return Ok(());
            }
            let Answer { found, refuted, .. } = self.ask(&open, Goal::WIN);
            let [lost, won] = [false, true].map(|is_reached| self.material.plies(Goal::WIN, is_reached));
            refuted.into_iter().for_each(|place| self.prove(open[place], lost));
            found?.into_iter().for_each(|place| self.prove(open[place], won));
        }
    }

    /// Once the result is proved, finds the margin and then the length of the game.
    fn prove_margin(&mut self) -> Result<(), Aborted> {
        let mut bounds = match self.bounds {
            Some(bounds) => bounds,
            None => self.choose_by_lead()?,
        };
        loop {
            self.bounds = Some(bounds);
            self.announce(bounds);
            let Some(improved) = self.improve(bounds)? else { break };
            bounds = improved;
        }
        self.count_lines();
        Ok(())
    }

    /// The exact margin may be out of reach, so start from the move with the best lead that provably keeps the result.
    fn choose_by_lead(&mut self) -> Result<MarginSearch, Aborted> {
        let (mut choice, (least, most)) = (self.root.ranking(1)[0], self.material.value_bounds());
        let wins = self.edge(choice).mate().is_some_and(Mate::wins);
        let kept = self.root.root_proof().filter(RootProof::wins).map_or(1, |root_proof| root_proof.goal.value);
        if !self.material.is_separate() {
            let moves: Vec<Move> = (0..self.root.moves.len()).map(|index| self.edge(index).step()).collect();
            for index in by_lead(&mut self.solver, self.board, &moves)? {
                if !wins || self.find(&[index], Goal::value(kept))?.is_some() {
                    choice = index;
                    break;
                }
            }
        }
        let guess = self.solver.guess(self.board).clamp(least, most);
        let (least, most) = if wins { (kept, most) } else { (self.material.least_value_of_a_move(), most.min(0)) };
        Ok(MarginSearch { choice, least, most, guess, deadline: Deadline::None })
    }

    /// Narrows the value, and then shortens the game. `None` when there is no more to learn.
    fn improve(&mut self, bounds: MarginSearch) -> Result<Option<MarginSearch>, Aborted> {
        let MarginSearch { choice, least, most, guess, .. } = bounds;
        if least < most {
            // The further a goal is from the true value, the cheaper it is to prove or refute.
            let [below, above] = [guess - least, most - guess].map(|room| room.clamp(0, most - least));
            let value = if below >= above { least + (below + 1) / 2 } else { most + 1 - (above + 1) / 2 };
            return Ok(Some(match self.find_from(choice, Goal::value(value))? {
                Some(choice) => MarginSearch { choice, least: value, ..bounds },
                None => MarginSearch { most: value - 1, ..bounds },
            }));
        }
        let root_proof = self.proof_of(bounds);
        let moves = (root_proof.plies / 2) as u8;
        if root_proof.plies <= 2 {
            return Ok(None);
        }
        let deadline = if root_proof.wins() { Deadline::Mate(moves) } else { Deadline::Survive(moves) };
        let found = self.find_from(choice, Goal { deadline, ..root_proof.goal })?;
        let shortened = MarginSearch { choice: found.unwrap_or(choice), deadline, ..bounds };
        Ok((found.is_some() == root_proof.wins()).then_some(shortened))
    }

    fn proof_of(&self, MarginSearch { choice, least, most, deadline, .. }: MarginSearch) -> RootProof {
        let goal = Goal { value: if least > 0 { least } else { most + 1 }, deadline };
        RootProof { choice, goal, plies: self.material.plies(goal, least > 0), is_best: least == most }
    }

    /// A win that is known to be shorter is given up only for the best margin, and only if it was not announced.
    fn announce(&self, bounds: MarginSearch) {
        let root_proof = self.proof_of(bounds);
        if !self.is_main_thread {
            return;
        } else if root_proof.wins() {
            self.prove(root_proof.choice, root_proof.plies);
            let shortest = (0..self.root.moves.len()).filter_map(|index| self.plies_of(index));
            let shortest = shortest.filter(|plies| plies % 2 == 1).fold(root_proof.plies, u32::min);
            if root_proof.plies > if root_proof.is_best { self.announced_plies } else { shortest } {
                return;
            }
        } else {
            (0..self.root.moves.len()).for_each(|index| self.prove(index, root_proof.plies));
        }
        self.set_root_proof(root_proof);
    }

    /// When only filling is left, a losing move that wastes more squares ends the game sooner.
    fn count_lines(&mut self) {
        for index in self.root.ranking(self.request.options.multipv) {
            if self.material.is_separate() && self.edge(index).mate().is_some_and(|mate| !mate.wins()) {
                let after = self.solver.material(self.board.play(self.edge(index).step()), u64::MAX);
                self.prove(index, 1 + after.plies(Goal::WIN, true));
            }
        }
    }

    /// A move that reaches `goal`: `first` if it does.
    fn find_from(&mut self, first: usize, goal: Goal) -> Result<Option<usize>, Aborted> {
        if !self.material.is_separate() && self.find(&[first], goal)?.is_some() {
            return Ok(Some(first));
        }
        self.find(&self.ranking(), goal)
    }

    fn find(&mut self, indices: &[usize], goal: Goal) -> Result<Option<usize>, Aborted> {
        Ok(self.ask(indices, goal).found?.map(|place| indices[place]))
    }

    fn ask(&mut self, indices: &[usize], goal: Goal) -> Answer {
        let moves: Vec<Move> = indices.iter().map(|&index| self.edge(index).step()).collect();
        let answer = self.solver.find(self.board, 0, &moves, goal);
        self.current = answer.current.map(|place| (moves[place], goal));
        answer
    }

    fn set_root_proof(&self, root_proof: RootProof) {
        if self.is_main_thread {
            self.root.set_root_proof(root_proof);
        }
    }

    /// Records that the game ends within `plies` after this move is chosen, unless a shorter proof is known.
    fn prove(&self, index: usize, plies: u32) {
        if self.plies_of(index).is_none_or(|known| plies < known) {
            self.edge(index).prove(Mate(plies as u8 - 1));
        }
    }

    fn plies_of(&self, index: usize) -> Option<u32> {
        self.edge(index).mate().map(|Mate(plies)| u32::from(plies) + 1)
    }

    fn ranking(&self) -> Vec<usize> {
        self.root.ranking(self.root.moves.len())
    }

    fn edge(&self, index: usize) -> Edge<'a> {
        Edge(&self.root.moves[index])
    }
}

/// The indices of the few moves with the greatest lead by the evaluation, best first.
fn by_lead<W: Word, C: Cpu>(solver: &mut Solver<W, C>, board: Board<W>, moves: &[Move]) -> Result<Vec<usize>, Aborted> {
    let mut finalists: Vec<(i32, usize)> = solver.leads(&board, moves)?.into_iter().zip(0..).collect();
    best_first(&mut finalists);
    finalists.truncate(FINALISTS);
    for (lead, index) in &mut finalists {
        *lead = -solver.lead(board.play(moves[*index]));
    }
    best_first(&mut finalists);
    Ok(finalists.into_iter().map(|(_, index)| index).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::sync::atomic::AtomicU64;

    use super::*;
    use crate::amazons::eval::{Evaluator, NetworkSet};
    use crate::amazons::tests::random_position;
    use crate::search::{Table, Weights};
    use crate::util::random::Random;
    use crate::util::simd::Scalar;

    /// Twice the mover's margin with best play, by brute force.
    fn margin(position: Position, known: &mut HashMap<u64, i32>) -> i32 {
        known.get(&position.key()).copied().unwrap_or_else(|| {
            let Position { geometry, board, .. } = position;
            let lost_by = 2 * (geometry.flood(board.theirs, board.empty) & board.empty).count() as i32 + 1;
            let margins = position.legal_moves().into_iter().map(|action| -margin(position.play(action), known));
            let best = margins.max().unwrap_or(-lost_by);
            known.insert(position.key(), best);
            best
        })
    }

    #[test]
    fn the_first_choice_gives_away_far_less_of_the_margin_than_any_move_would() {
        let (mut random, memory) = (Random::new(1), Vec::from_iter((0..1 << 12).map(|_| AtomicU64::new(0))));
        let (mut by_choice, mut by_chance) = (0, 0);
        for position in (0..400).map(|_| random_position(&mut random, 4, 8)) {
            let (moves, mut known) = (position.legal_moves(), HashMap::new());
            let evaluator = Evaluator::new(Scalar, position.geometry, &NetworkSet::built_in());
            let mut solver = Solver::new(evaluator, Table::new(&memory, 1), &|_| true);
            let Ok(order) = by_lead(&mut solver, position.board, &moves) else { panic!("aborted") };
            if let Some(&chosen) = order.first() {
                let best = margin(position, &mut known);
                by_choice += best + margin(position.play(moves[chosen]), &mut known);
                by_chance += best + margin(position.play(moves[moves.len() / 2]), &mut known);
            }
        }
        assert!(3 * by_choice < by_chance, "{by_choice} against {by_chance}");
    }
}
