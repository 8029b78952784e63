//! The solver: depth-first proof-number search (df-pn) over endgames.
//!
//! It answers one kind of question, whether the mover reaches a [`Goal`]. The entry points come first, and `search`
//! is one df-pn step. docs/internals/glossary.md defines *spare move*, *closing move* and *defective*.
//! The proof and disproof numbers estimate the nodes that are still needed, and start from the
//! effort network's forecast.

use std::collections::HashSet;

use super::counting::{Closer, Tally};
use super::endgame::{Deadline, Endgame, Goal, Material, Zones};
use super::history::{Context, History, LIKELY_MOVES};
use super::params;
use super::table::{Entry, ProofNumbers, ProofTable, shape_key};
use super::territory::{Capacity, Filler, Territory};
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::eval::{Evaluator, Forecast, LEAD_PER_MOVE};
use crate::amazons::geometry::{Geometry, Word};
use crate::search::{Aborted, Busy, Table};
use crate::util::simd::{Cpu, compiled_for};

/// When the winner is not in doubt, the policy's gaps are about this many times the lead that a step gives up.
const GAP_PER_LEAD: i32 = 5;
const NODES_BETWEEN_POLLS: u64 = 1024;
/// Work is counted in nodes, each the time of one forecast. A step of the `Filler` costs this many nodes.
const NODES_PER_FILLING: u64 = 4;
/// Trying this many slides in the `Closer` costs one node.
const CLOSINGS_PER_NODE: u64 = 4;
/// Making this many children, without their forecasts, costs one node.
const NEW_CHILDREN_PER_NODE: u64 = 4;
/// A probe's estimate can stay low while the work grows, so it is aborted at this multiple of its budget.
const PROBE_OVERRUN: u64 = 10;
/// A child's proof threshold is at least this multiple of its proof number, so that rounding cannot stall it.
const MIN_THRESHOLD_FACTOR: f32 = 1.1;
/// A tangled territory can be slow to count in every child, so the limits are checked after this many filler steps.
const LONG_FILLING: u64 = 256;
/// With at most this many contested squares, `is_ahead` checks whether the other side's territory is defective.
const FEW_CONTESTED: u32 = 2;
/// The most empty squares of a region that is solved apart from the others.
const LARGEST_SUMMAND: u32 = 21;
/// The spare moves given when a region is solved alone. They stand for play elsewhere, and must not run out even
/// in a region of `LARGEST_SUMMAND` squares.
const PASSES: i32 = 2 * LARGEST_SUMMAND as i32 + 8;

/// An endgame in the search.
#[derive(Clone, Copy)]
pub struct Node<W> {
    pub endgame: Endgame<W>,
    pub key: u64,
    pub numbers: ProofNumbers,
    /// The move from its parent, or `None` for a spare move.
    pub action: Option<Move>,
}

/// One thread's solver. An abort ends only the current question.
pub struct Solver<'a, W: Word, C> {
    pub geometry: &'static Geometry<W>,
    cpu: C,
    pub(super) evaluator: Evaluator<W, C>,
    filler: Filler<'a, W>,
    closer: Closer<W>,
    busy: Option<&'a Busy>,
    history: History,
    table: ProofTable<'a>,
    /// Called with the nodes spent since its last call. It returns whether to continue.
    poll: &'a dyn Fn(u64) -> bool,
    polled: u64,
    pub(super) nodes: u64,
    /// The solver gives up at its first poll from this node count on, whatever `poll` returns.
    last_node: u64,
    aborted: bool,
    /// The children of every node on the path.
    pub(super) children: Vec<Node<W>>,
    /// For the node that is being expanded: its moves, the children that are not in the table, and their forecasts.
    moves: Vec<Move>,
    unknown: Vec<usize>,
    forecasts: Vec<Forecast>,
}

/// The result of [`Solver::find`]. Moves are given by their indices.
pub struct Answer {
    /// One that reaches the goal.
    pub found: Result<Option<usize>, Aborted>,
    pub refuted: Vec<usize>,
    /// The one that an aborted search was working on.
    pub current: Option<usize>,
}

impl<'a, W: Word, C: Cpu> Solver<'a, W, C> {
    pub fn new(evaluator: Evaluator<W, C>, table: Table<'a>, poll: &'a dyn Fn(u64) -> bool) -> Self {
        Self {
            geometry: evaluator.geometry,
            cpu: evaluator.cpu,
            filler: Filler::new(evaluator.geometry, table),
            evaluator,
            closer: Closer::default(),
            busy: None,
            history: History::new(),
            table: ProofTable(table),
            poll,
            polled: 0,
            nodes: 0,
            last_node: u64::MAX,
            aborted: false,
            children: Vec::new(),
            moves: Vec::new(),
            unknown: Vec::new(),
            forecasts: Vec::new(),
        }
    }

    /// For one of several threads that ask the same questions.
    #[must_use]
    pub fn sharing(self, busy: Option<&'a Busy>) -> Self {
        Self { busy, ..self }
    }

    /// Whether the mover reaches `goal`, if it has `spare` more moves elsewhere than the opponent.
    pub fn reaches(&mut self, board: Board<W>, spare: i32, goal: Goal) -> Result<bool, Aborted> {
        let defender_has_spare =
            matches!((goal.deadline, spare), (Deadline::Mate(_), ..0) | (Deadline::Survive(_), 1..));
        debug_assert!(!defender_has_spare, "against a deadline, the defender's moves must be on the board");
        self.aborted = false;
        let node = self.new_node(Endgame { board, spare, goal });
        self.search(&node, ProofNumbers::UNLIMITED).verdict().ok_or(Aborted)
    }

    /// Whether the mover wins, if that can be proved in about this many `nodes`.
    pub fn probe(&mut self, board: Board<W>, nodes: u64) -> Option<bool> {
        compiled_for!(self.cpu, {
            self.grant(PROBE_OVERRUN * nodes);
            self.poll().then_some(())?;
            let node = self.new_node(Endgame { board, spare: 0, goal: Goal::WIN });
            let wins = node.numbers.is_favourite();
            self.shows(&node, wins, nodes as f32).then_some(wins)
        })
    }

    /// Looks for one of `moves` that reaches `goal`, if the mover has `spare` more moves elsewhere than the opponent.
    pub fn find(&mut self, board: Board<W>, spare: i32, moves: &[Move], goal: Goal) -> Answer {
        compiled_for!(self.cpu, {
            self.aborted = false;
            if self.push_root_moves(Endgame { board, spare, goal }, moves).is_err() {
                return Answer { found: Err(Aborted), refuted: Vec::new(), current: None };
            }
            let (numbers, best) = self.search_children(None, 0, ProofNumbers::UNLIMITED);
            let current = self.children.get(best).and_then(|child| child.action);
            let current = moves.iter().position(|&action| Some(action) == current);
            let refuted = self.children.drain(..).filter(|child| child.numbers.verdict() == Some(true));
            let refuted: HashSet<Move> = refuted.filter_map(|child| child.action).collect();
            let refuted = (0..moves.len()).filter(|&place| refuted.contains(&moves[place])).collect();
            match numbers.verdict() {
                Some(true) => Answer { found: Ok(current), refuted, current: None },
                Some(false) => Answer { found: Ok(None), refuted: (0..moves.len()).collect(), current: None },
                None => Answer { found: Err(Aborted), refuted, current },
            }
        })
    }

    /// How many replies to `action` are still to be refuted before it is proved to reach `goal`.
    pub fn open_replies(&mut self, board: Board<W>, action: Move, goal: Goal) -> usize {
        let endgame = Endgame { board, spare: 0, goal }.after(Some(action)).simplified(&mut self.filler);
        let may_pass = self.list_moves(&endgame, Zones::of(self.geometry, &endgame.board));
        let replies = std::mem::take(&mut self.moves).into_iter().map(Some).chain(may_pass.then_some(None));
        replies.filter(|&reply| self.new_node(endgame.after(reply)).numbers.verdict() != Some(true)).count()
    }

    /// Bounds each side's moves in its own regions, within this many `nodes` each, and counts the shared squares.
    pub fn material(&mut self, board: Board<W>, nodes: u64) -> Material {
        self.aborted = false;
        let [ours, theirs] = [board.ours, board.theirs].map(|amazons| self.geometry.flood(amazons, board.unburnt()));
        let mut capacity =
            |amazons: W, held: W| self.settle(Territory::open(amazons & held, board.empty & held), nodes);
        Material {
            ours: capacity(board.ours, ours & !theirs),
            theirs: capacity(board.theirs, theirs & !ours),
            shared: (ours & theirs & board.empty).count() as i32,
        }
    }

    /// Bounds on the moves that `region.ours` can make there: against the best defence, and with the opponent's help.
    pub fn moves_in(&mut self, region: Board<W>) -> Capacity {
        let alone = Territory::open(region.ours, region.empty);
        if !(region.ours.any() && region.theirs.any()) {
            return self.settle(alone, u64::MAX);
        }
        // Can the opponent, moving first, shut this side in within `moves` turns? It may pass on any of them.
        let is_stopped_before = |solver: &mut Self, moves: i32| {
            solver.reaches(region.passed(), moves, Goal { deadline: Deadline::Mate(moves as u8), ..Goal::WIN })
        };
        let least = (1..).take_while(|&moves| matches!(is_stopped_before(self, moves), Ok(false))).last();
        // The upper bound. The opponent can open the way to more squares by moving, but its arrow burns one of them.
        let most = self.filler.capacity(alone).most.max(region.empty.count() as i32 - 1);
        Capacity { least: least.unwrap_or(0), most }
    }

    /// The expected value: the margin plus one for a win, or minus the margin for a loss.
    pub fn guess(&mut self, board: Board<W>) -> i32 {
        let endgame = Endgame { board, spare: 0, goal: Goal::WIN }.simplified(&mut self.filler);
        endgame.spare + 1 + self.lead(endgame.board).div_euclid(LEAD_PER_MOVE)
    }

    /// The lead that the evaluation expects the mover to have. One move is `LEAD_PER_MOVE`.
    pub fn lead(&mut self, board: Board<W>) -> i32 {
        if !board.empty.any() {
            return 0;
        }
        let lead = self.evaluator.evaluate(board, Stage::ToSlide).lead;
        self.nodes += std::mem::take(&mut self.evaluator.nodes);
        lead
    }

    /// A cheaper estimate of the mover's `lead` after each of `moves`.
    pub fn leads(&mut self, board: &Board<W>, moves: &[Move]) -> Result<Vec<i32>, Aborted> {
        self.aborted = false;
        self.check_limits()?;
        let rated = self.evaluator.rate_moves(*board, moves);
        self.nodes += std::mem::take(&mut self.evaluator.nodes);
        Ok(rated.iter().map(|rated| rated.slide.lead - rated.shot_gap / GAP_PER_LEAD).collect())
    }

    /// One df-pn step. Searches until the node is solved, a number reaches its threshold, or the solver is aborted.
    pub(super) fn search(&mut self, node: &Node<W>, thresholds: ProofNumbers) -> ProofNumbers {
        compiled_for!(self.cpu, {
            // Step 1. Transposition table.
            let known = self.known(node);
            if known.is_some_and(ProofNumbers::is_solved) || self.check_limits().is_err() {
                return known.unwrap_or(node.numbers);
            }
            let (nodes_before, zones) = (self.nodes, Zones::of(self.geometry, &node.endgame.board));
            self.busy.inspect(|busy| busy.enter(node.key));

            // Step 2. Shortcuts: counting, a closing move, and then a short search of a simpler question.
            let verdict = match self.count(node, zones) {
                None => self.solve_simpler(node),
                verdict => verdict,
            };
            let numbers = match verdict {
                Some(succeeds) => ProofNumbers::solved(succeeds),
                None if self.aborted => node.numbers,
                // Step 3. On the first visit, try the few moves that have lately succeeded elsewhere.
                None if known.is_none() && self.likely_move_succeeds(node, thresholds) => ProofNumbers::solved(true),
                // Step 4. Search the moves, except those that the opponent refutes with a closing move.
                None => self.search_moves(node, zones, thresholds, known.is_none()),
            };
            self.busy.inspect(|busy| busy.leave(node.key));

            // Step 5. Store the numbers, with the nodes that they took.
            let mut entry = self.entry(node.key);
            entry.learn(node.endgame.spare, numbers, self.nodes - nodes_before);
            self.store(node.key, entry);
            numbers
        })
    }

    /// Tries to show that the mover `succeeds`, or that it fails, for as long as that looks cheaper than `limit`.
    #[inline(always)]
    fn shows(&mut self, node: &Node<W>, succeeds: bool, limit: f32) -> bool {
        let (cost, thresholds) = if succeeds {
            (node.numbers.proof, ProofNumbers { proof: limit, ..ProofNumbers::UNLIMITED })
        } else {
            (node.numbers.disproof, ProofNumbers { disproof: limit, ..ProofNumbers::UNLIMITED })
        };
        cost < limit && self.search(node, thresholds).verdict() == Some(succeeds)
    }

    /// Whether one of the best moves by history succeeds, within `likely_effort` nodes for each legal move.
    #[inline(always)]
    fn likely_move_succeeds(&mut self, node: &Node<W>, thresholds: ProofNumbers) -> bool {
        self.moves.clear();
        if node.numbers.is_favourite() {
            node.endgame.board.add_moves(self.geometry, &mut self.moves);
        }
        self.moves.len() > 2 * LIKELY_MOVES && {
            let proof = thresholds.proof.min(params::likely_effort() * self.moves.len() as f32);
            self.history.keep_likeliest(Context::of(&node.endgame.board), &mut self.moves);
            self.try_moves(node, false, ProofNumbers { proof, ..ProofNumbers::UNLIMITED }).verdict() == Some(true)
        }
    }

    #[inline(always)]
    fn search_moves(
        &mut self,
        node: &Node<W>,
        zones: Zones<W>,
        thresholds: ProofNumbers,
        is_new: bool,
    ) -> ProofNumbers {
        let may_pass = self.list_moves(&node.endgame, zones);
        if !node.numbers.is_favourite() {
            // The forecast cannot see closing moves, so correct it by the number of moves that they do not answer. If
            // that reaches the threshold, return without making any children.
            let disproof = params::per_open_move() * self.moves.len() as f32 * node.numbers.disproof.sqrt();
            if is_new && disproof >= thresholds.disproof {
                return ProofNumbers { disproof, ..node.numbers };
            }
            let [_, opponent] = Contender::both(&node.endgame, zones);
            self.closer.drop_killed(&mut self.filler, &opponent.tally(), &mut self.moves);
        }
        self.try_moves(node, may_pass, thresholds)
    }

    /// Searches only `self.moves`, plus a spare move if `may_pass`. Returns the numbers that those give `node`.
    #[inline(never)]
    fn try_moves(&mut self, node: &Node<W>, may_pass: bool, thresholds: ProofNumbers) -> ProofNumbers {
        compiled_for!(self.cpu, {
            let base = self.children.len();
            self.push_children(&node.endgame, may_pass);
            let numbers = self.search_children(Some(node), base, thresholds).0;
            if numbers.verdict() == Some(true) {
                let context = Context::of(&node.endgame.board);
                for child in &self.children[base..] {
                    let succeeded = child.numbers.verdict() == Some(false);
                    child.action.inspect(|&action| self.history.learn(context, action, succeeded));
                }
            }
            self.children.truncate(base);
            numbers
        })
    }

    /// Searches the most-proving child again and again, until the parent is solved or reaches a threshold. The
    /// children are those from `base` on. Returns the parent's numbers, and the index of the most-proving child.
    #[inline(always)]
    fn search_children(
        &mut self,
        parent: Option<&Node<W>>,
        base: usize,
        thresholds: ProofNumbers,
    ) -> (ProofNumbers, usize) {
        loop {
            // The proof number is the least of the children's disproof numbers, and the disproof number is the sum
            // of their proof numbers.
            let (mut best, mut second, mut own) = (base, f32::INFINITY, ProofNumbers::solved(false));
            for (index, child) in self.children.iter().enumerate().skip(base) {
                own.disproof += child.numbers.proof;
                if child.numbers.disproof < own.proof {
                    (best, second, own.proof) = (index, own.proof, child.numbers.disproof);
                } else {
                    second = second.min(child.numbers.disproof);
                }
            }
            if self.aborted || own.is_solved() || own.proof >= thresholds.proof || own.disproof >= thresholds.disproof {
                return (own, best);
            }
            // Where every move will probably have to be refuted, nothing is gained by switching between them.
            let is_refuting = !own.is_favourite();
            // Another thread may have solved the parent, or may be refuting this child already.
            if let Some(busy) = self.busy {
                if let Some(known) = parent.and_then(|parent| self.known(parent)).filter(|known| known.is_solved()) {
                    return (known, best);
                }
                if is_refuting && busy.has(self.children[best].key) {
                    best = self.idle_child(busy, base, thresholds.proof).unwrap_or(best);
                }
            }
            // The 1+ε trick: stay with this child until it looks clearly more expensive than the second best.
            let child = self.children[best];
            let thresholds = ProofNumbers {
                proof: (thresholds.disproof - own.disproof + child.numbers.proof)
                    .max(child.numbers.proof * MIN_THRESHOLD_FACTOR),
                disproof: thresholds.proof.min(if is_refuting {
                    f32::INFINITY
                } else {
                    second * params::threshold_factor()
                }),
            };
            self.children[best].numbers = self.search(&child, thresholds);
        }
    }

    /// The most promising open child that no thread is in, if it looks cheaper than `limit`.
    fn idle_child(&self, busy: &Busy, base: usize, limit: f32) -> Option<usize> {
        let children = self.children.iter().enumerate().skip(base);
        let idle = children.filter(|(_, child)| child.numbers.disproof < limit && !busy.has(child.key));
        idle.min_by_key(|(_, child)| child.numbers.disproof.to_bits()).map(|(index, _)| index)
    }

    /// Pushes the root's children, without symmetric duplicates. Of the moves in the mover's own regions, only the
    /// least wasteful is pushed.
    #[inline(always)]
    fn push_root_moves(&mut self, whole: Endgame<W>, moves: &[Move]) -> Result<(), Aborted> {
        let endgame = whole.simplified(&mut self.filler);
        let (mut fighting, at_home): (Vec<_>, Vec<_>) =
            moves.iter().partition(|action| endgame.board.ours.has(action.from));
        let pass = self.best_spare_move(whole.board, &at_home, endgame.board.ours)?;
        // Once a square is burnt, a board is hardly ever symmetric.
        if whole.board.unburnt() == self.geometry.all {
            let mut shapes = HashSet::new();
            fighting.retain(|&action| {
                let Board { ours, theirs, empty } = whole.board.play(action);
                shapes.insert(shape_key(self.geometry, [ours, theirs, empty], 0))
            });
        }
        self.moves = fighting;
        self.push_children(&endgame, false);
        if let Some((action, waste)) = pass {
            let child = self.new_node(Endgame { spare: endgame.spare - waste, ..endgame }.after(None));
            self.children.push(Node { action: Some(action), ..child });
        }
        Ok(())
    }

    /// The least wasteful of `moves`, which are in the mover's own regions, and the number of moves that it wastes.
    fn best_spare_move(
        &mut self,
        board: Board<W>,
        moves: &[Move],
        fighters: W,
    ) -> Result<Option<(Move, i32)>, Aborted> {
        let home = self.geometry.flood(board.ours & !fighters, board.unburnt());
        let territory = |board: Board<W>| Territory::open(board.ours & home, board.empty & home);
        let (Some(moves_at_home), mut best) = (self.settle(territory(board), u64::MAX).exact(), None) else {
            return Err(Aborted);
        };
        // Try every move cheaply first: a move without waste is usually easy to find, but waste is hard to prove.
        for nodes in [0, u64::MAX] {
            for &action in moves {
                let left = self.settle(territory(board.play(action).passed()), nodes).least;
                if left + 1 == moves_at_home {
                    return Ok(Some((action, 0)));
                }
                self.check_limits()?;
                best = best.max(Some((left, action)));
            }
        }
        Ok(best.map(|(left, action)| (action, moves_at_home - 1 - left)))
    }

    /// A simplified node, with numbers from the table or from its own forecast.
    #[inline(always)]
    pub(super) fn new_node(&mut self, endgame: Endgame<W>) -> Node<W> {
        let endgame = endgame.simplified(&mut self.filler);
        let node = self.bare_node(endgame, None);
        let numbers = self.known(&node).unwrap_or_else(|| ProofNumbers::from_forecast(self.forecast(&endgame)));
        Node { numbers, ..node }
    }

    /// Pushes a child for each of `self.moves`, and one for a spare move if the mover `may_pass`. If the table shows
    /// that the opponent fails in some child, only that child is pushed.
    #[inline(always)]
    pub(super) fn push_children(&mut self, parent: &Endgame<W>, may_pass: bool) {
        let (base, count) = (self.children.len(), self.moves.len() + usize::from(may_pass));
        let chokes = self.geometry.chokes(parent.board.unburnt());
        let mut has_time = true;
        for place in 0..count {
            let action = self.moves.get(place).copied();
            let mut after = parent.after(action);
            if has_time && action.is_some_and(|action| chokes.has(action.arrow)) {
                after = after.simplified(&mut self.filler);
                has_time = self.filler.nodes < LONG_FILLING || self.check_limits().is_ok();
            }
            self.children.push(self.bare_node(after, action));
        }
        self.nodes += count as u64 / NEW_CHILDREN_PER_NODE;
        self.unknown.clear();
        for index in base..base + count {
            match self.known(&self.children[index]) {
                Some(numbers) if numbers.verdict() == Some(false) => {
                    self.children[base] = Node { numbers, ..self.children[index] };
                    return self.children.truncate(base + 1);
                }
                Some(numbers) => self.children[index].numbers = numbers,
                None => self.unknown.push(index),
            }
        }
        self.estimate_unknown(parent);
    }

    #[inline(always)]
    fn estimate_unknown(&mut self, parent: &Endgame<W>) {
        self.nodes += self.unknown.len() as u64;
        self.forecasts.resize(self.unknown.len(), Forecast::default());
        self.evaluator.forecast_all(&mut self.forecasts, |place| {
            // Not simplified, since the boards of a batch must have the same amazons.
            let after = parent.after(self.children[self.unknown[place]].action);
            (after.board, after.task())
        });
        let context = Context::of(&parent.board);
        for (&index, forecast) in self.unknown.iter().zip(&self.forecasts) {
            let child = &mut self.children[index];
            let bonus = child.action.map_or(0.0, |action| params::history_bonus() * self.history.rate(context, action));
            child.numbers = ProofNumbers::from_forecast(Forecast { disproof: forecast.disproof - bonus, ..*forecast });
        }
    }

    pub(super) fn forecast(&mut self, endgame: &Endgame<W>) -> Forecast {
        let mut forecast = [Forecast::default()];
        if endgame.board.empty.any() {
            self.nodes += 2;
            self.evaluator.forecast_all(&mut forecast, |_| (endgame.board, endgame.task()));
        }
        forecast[0]
    }

    /// A node that has no numbers yet. Its endgame must be simplified if it is to be searched.
    #[inline(always)]
    fn bare_node(&self, endgame: Endgame<W>, action: Option<Move>) -> Node<W> {
        let key = endgame.key(self.geometry);
        self.table.prefetch(self.cpu, key);
        Node { endgame, key, numbers: ProofNumbers::UNLIMITED, action }
    }

    /// Whether the mover succeeds, if counting or a closing move shows it.
    #[inline(always)]
    pub(super) fn count(&mut self, Node { endgame, numbers, .. }: &Node<W>, zones: Zones<W>) -> Option<bool> {
        let [mover, opponent] = Contender::both(endgame, zones);
        self.nodes += 1;
        match (endgame.goal.deadline, endgame.spare > 0 || endgame.board.can_move(self.geometry)) {
            (Deadline::Mate(0), _) => return Some(false),
            (Deadline::Survive(1), true) => return Some(true),
            (_, true) => {}
            (_, false) if mover.need > 0 => return Some(false),
            (_, false) => {
                let in_hand = self.settle(Territory::open(endgame.board.theirs, endgame.board.empty), u64::MAX);
                return in_hand.exact().map(|moves| moves <= -mover.need);
            }
        }
        if self.is_ahead(&opponent) {
            return Some(false);
        }
        // With a deadline the forecast is unreliable, so always look for a closing move.
        let may_close = numbers.proof < params::closing_effort() || endgame.goal.deadline != Deadline::None;
        let succeeds = self.is_ahead(&mover) || may_close && self.closer.can_close(&mut self.filler, &mover.tally());
        succeeds.then_some(true)
    }

    /// Fills `self.moves` with the moves that no closing move answers. Returns whether a pass must be searched too.
    #[inline(always)]
    pub(super) fn list_moves(&mut self, endgame: &Endgame<W>, zones: Zones<W>) -> bool {
        let [_, opponent] = Contender::both(endgame, zones);
        !self.closer.list_unanswered(&mut self.filler, &opponent.tally(), &mut self.moves) && endgame.spare > 0
    }

    /// Whether the side's territory alone is enough, allowing for the other's defects.
    #[inline(always)]
    fn is_ahead(&mut self, side: &Contender<W>) -> bool {
        let (Zones { ours, theirs }, empty) = (side.zones, side.board.empty);
        let mut other = (theirs & empty).count() as i32;
        let most = (ours & !theirs & empty).count() as i32 - side.need;
        let most = if let Deadline::Mate(moves) = side.deadline { most.min(i32::from(moves) - 1) } else { most };
        // Defects rarely waste more than half of a territory, so look for them only if that much would be enough.
        if other > most && 2 * most + 2 >= other && side.zones.contested().count() <= FEW_CONTESTED {
            other = self.filler.capacity(Territory::open(side.board.theirs, theirs & empty)).most;
        }
        other <= most && side.tally().holds(&mut self.filler, side.board.ours, side.need + other)
    }

    /// Whether the mover succeeds, if the favourite succeeds even in a `simpler` question that is biased against it.
    #[inline(always)]
    fn solve_simpler(&mut self, node: &Node<W>) -> Option<bool> {
        let is_favourite = node.numbers.is_favourite();
        let limit = node.numbers.proof.min(node.numbers.disproof) * params::regions_effort();
        let simpler = self.simpler(node.endgame, is_favourite)?;
        let simpler = self.new_node(simpler);
        self.shows(&simpler, is_favourite, limit).then_some(is_favourite)
    }

    /// A question that is cheaper to search: without its deadline, or else with small regions replaced by bounds.
    /// If `is_harder`, it is harder for the mover, so success there proves success here. Otherwise it is easier for
    /// the mover, so failure there proves failure here.
    ///
    /// The bounds come from combinatorial game theory. A side can always reply in the region where its opponent has
    /// just moved, which guarantees it the second player's result in each region.
    #[inline(always)]
    fn simpler(&mut self, endgame: Endgame<W>, is_harder: bool) -> Option<Endgame<W>> {
        let Endgame { board, mut spare, goal } = endgame;
        if goal.deadline != Deadline::None {
            let [need, in_time] = [endgame.need(), endgame.need_in_time()];
            let need = if is_harder { need.max(in_time) } else { need.min(in_time) };
            return Some(Endgame { goal: Goal::value(need + spare), ..endgame });
        }
        let size = |region: W| (region & board.empty).count();
        let mut kept = self.geometry.parts(board.unburnt()).max_by_key(|&region| size(region))?;
        for region in self.geometry.parts(board.unburnt() ^ kept) {
            if size(region) > LARGEST_SUMMAND {
                kept |= region;
            } else if is_harder {
                spare -= self.left_stop(board.within(region).passed())?;
            } else {
                spare += self.left_stop(board.within(region))?;
            }
        }
        (kept != board.unburnt()).then(|| Endgame { board: board.within(kept), spare, goal })
    }

    /// The left stop of combinatorial game theory: the mover's greatest lead in a region, if it moves first and may
    /// pass. `None` if aborted.
    fn left_stop(&mut self, board: Board<W>) -> Option<i32> {
        let mut endgame = Endgame { board, spare: PASSES, goal: Goal::value(PASSES + 1) };
        let key = endgame.key(self.geometry);
        let mut entry = self.entry(key);
        if entry.least_spare().is_none() {
            let shape = shape_key(self.geometry, [board.ours, board.theirs, board.empty], endgame.goal.salt());
            entry = self.entry(shape);
            if entry.least_spare().is_none() {
                let (nodes_before, squares) = (self.nodes, board.empty.count() as i32);
                endgame.spare -= self.lead(board).div_euclid(LEAD_PER_MOVE).clamp(-squares, squares);
                while entry.least_spare().is_none() {
                    let node = self.new_node(endgame);
                    let numbers = self.search(&node, ProofNumbers::UNLIMITED);
                    entry.learn(endgame.spare, numbers, self.nodes - nodes_before);
                    endgame.spare += if numbers.verdict()? { -1 } else { 1 };
                }
                self.store(shape, entry);
            }
            self.store(key, entry);
        }
        entry.least_spare().map(|least| PASSES + 1 - least)
    }

    /// Lets the solver run for about this many more `nodes`.
    pub(super) fn grant(&mut self, nodes: u64) {
        (self.last_node, self.aborted) = (self.nodes + nodes, false);
    }

    /// Reports the nodes since the last poll, and returns whether to continue.
    pub fn poll(&mut self) -> bool {
        (self.poll)(self.nodes - std::mem::replace(&mut self.polled, self.nodes)) && self.nodes < self.last_node
    }

    #[inline(always)]
    fn check_limits(&mut self) -> Result<(), Aborted> {
        self.nodes += NODES_PER_FILLING * std::mem::take(&mut self.filler.nodes);
        self.nodes += std::mem::take(&mut self.closer.nodes) / CLOSINGS_PER_NODE;
        self.aborted = self.aborted || self.nodes - self.polled >= NODES_BETWEEN_POLLS && !self.poll();
        if self.aborted { Err(Aborted) } else { Ok(()) }
    }

    /// The bounds of a territory after at most this many `nodes`, or as many as the limits allow.
    fn settle(&mut self, territory: Territory<W>, nodes: u64) -> Capacity {
        let Self { filler, poll, polled, nodes: spent, last_node, aborted, .. } = self;
        let last = spent.saturating_add(nodes);
        filler.settle(territory, &mut |steps| {
            *spent += NODES_PER_FILLING * steps;
            if !*aborted && *spent - *polled >= NODES_BETWEEN_POLLS {
                *aborted = !poll(*spent - std::mem::replace(polled, *spent)) || spent >= last_node;
            }
            !*aborted && *spent < last
        })
    }

    #[inline(always)]
    fn known(&self, node: &Node<W>) -> Option<ProofNumbers> {
        self.entry(node.key).numbers(node.endgame.spare)
    }

    #[inline(always)]
    fn entry(&self, key: u64) -> Entry {
        self.table.get(key).map_or(Entry::UNKNOWN, bytemuck::cast)
    }

    #[inline(always)]
    fn store(&self, key: u64, entry: Entry) {
        self.table.put(key, bytemuck::cast(entry));
    }
}

/// One side of a node, as if it were to move.
#[derive(Clone, Copy)]
struct Contender<W> {
    board: Board<W>,
    zones: Zones<W>,
    need: i32,
    need_in_time: i32,
    deadline: Deadline,
}

impl<W: Word> Contender<W> {
    #[inline(always)]
    fn both(endgame: &Endgame<W>, zones: Zones<W>) -> [Self; 2] {
        let (need, need_in_time, deadline) = (endgame.need(), endgame.need_in_time(), endgame.goal.deadline);
        let opponent = Self {
            board: endgame.board.passed(),
            zones: Zones { ours: zones.theirs, theirs: zones.ours },
            need: 1 - need,
            need_in_time: 1 - need_in_time,
            deadline: deadline.opposite(),
        };
        [Self { board: endgame.board, zones, need, need_in_time, deadline }, opponent]
    }

    #[inline(always)]
    fn tally(&self) -> Tally<W> {
        let survival = if let Deadline::Survive(moves) = self.deadline { moves } else { u8::MAX }.into();
        Tally { board: self.board, zone: self.zones.theirs, need: self.need.max(self.need_in_time), survival }
    }
}
