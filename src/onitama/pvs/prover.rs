//! The prover behind `go solve`: depth-first proof-number search (df-pn) for any win of one side, the *attacker*.
//!
//! A position's proof number estimates the nodes that its proof still needs, and starts from the effort network. There
//! are no disproof numbers: a line that fails just becomes too expensive.
//!
//! The table is right whatever path leads to a position. A repetition within a line only raises a proof number, so
//! no proof or disproof rests on one. The positions that draw because of the game's history are part of every key.

use super::checks::win_by_checks;
use super::effort::{Effort, MAX_EASE};
use super::params;
use super::repetitions::SearchPath;
use super::search::{Win, Worker};
use super::tt::{DRAW, TtEntry, plies_of};
use crate::onitama::moves::Move;
use crate::onitama::position::{Position, THEM};
use crate::search::exp2;
use crate::util::bits::Bits;
use crate::util::random::mix;
use crate::util::simd::{Cpu, compiled_for};

/// The greatest proof number of a position that is not disproved.
const HOPELESS: f32 = 1e30;
const MAX_PLY: usize = 120;
/// A child's threshold is at least this multiple of its proof number, so that rounding cannot stall the search.
const MIN_THRESHOLD_FACTOR: f32 = 1.05;
/// Going back to a position of the present line makes no progress, so it looks this many times as expensive.
const REPETITION_FACTOR: f32 = 8.0;

/// What is known about the attacker's win.
#[derive(Clone, Copy)]
pub struct ProofNumber {
    /// 0 if the win is proved, and infinite if it is disproved.
    cost: f32,
    /// If it is proved, the most plies that the game lasts.
    plies: u32,
}

impl ProofNumber {
    const DISPROVED: Self = Self::open(f32::INFINITY);
    /// A position in which each of the defender's moves loses on the reply.
    const NO_DEFENCE: Self = Self { cost: 0.0, plies: 2 };

    const fn open(cost: f32) -> Self {
        Self { cost, plies: 0 }
    }

    /// The side that makes the last move wins, so `plies` says whether the mover or its opponent does.
    #[inline(always)]
    fn ending_in(plies: u32, is_attacking: bool) -> Self {
        if (plies % 2 == 1) == is_attacking { Self { cost: 0.0, plies } } else { Self::DISPROVED }
    }

    #[inline(always)]
    pub fn proved_plies(self) -> Option<u32> {
        (self.cost == 0.0).then_some(self.plies)
    }

    #[inline(always)]
    pub fn is_disproved(self) -> bool {
        self.cost == f32::INFINITY
    }

    pub fn is_open(self) -> bool {
        self.proved_plies().is_none() && !self.is_disproved()
    }

    /// The number of a defender's position that has one more move, which leads to `next`.
    #[inline(always)]
    fn with_defence(self, next: Self) -> Self {
        let cost = self.cost + next.cost;
        let cost = if cost == f32::INFINITY { cost } else { cost.min(HOPELESS) };
        Self { cost, plies: self.plies.max(next.plies + 1) }
    }
}

#[derive(Clone, Copy)]
struct Child {
    action: Move,
    position: Position,
    key: u64,
    number: ProofNumber,
}

pub struct WinningMove {
    pub action: Move,
    pub is_from_tablebase: bool,
}

/// In its methods, `is_attacking` says whether the side to move is the attacker.
pub struct Prover<'w, 'a, C> {
    worker: &'w mut Worker<'a, C>,
    effort: Effort,
    path: SearchPath,
    /// The children of every node on the path.
    children: Vec<Child>,
    /// The search unwinds when the worker's node count reaches this.
    last_node: u64,
}

impl<'w, 'a, C: Cpu> Prover<'w, 'a, C> {
    pub fn new(worker: &'w mut Worker<'a, C>) -> Self {
        let request = worker.shared.request;
        let effort = Effort::new(&request.position, request.options.instruction_set);
        Self { worker, effort, path: SearchPath::new(0), children: Vec::new(), last_node: 0 }
    }

    /// Searches `moves` for about this many `nodes`, and returns the number of the position after each. It stops early
    /// at a move that the attacker wins with, or that saves the defender.
    pub fn search_root(
        &mut self,
        position: &Position,
        moves: &[Move],
        is_attacking: bool,
        nodes: u64,
    ) -> impl Iterator<Item = ProofNumber> {
        self.last_node = self.worker.nodes.saturating_add(nodes);
        compiled_for!(self.worker.cpu, {
            self.push_children(position, moves, is_attacking, false);
            self.search_children(0, is_attacking, HOPELESS, 0);
        });
        self.children.drain(..).map(|child| child.number)
    }

    /// A move that wins, if one is found within about this many `nodes`. The mover must have no win at once, and the
    /// game no history. The cheaper sources come first, and each stays in charge until the end of the line.
    pub fn winning_move(&mut self, position: &Position, nodes: u64) -> Option<WinningMove> {
        let (cpu, shared) = (self.worker.cpu, self.worker.shared);
        if let Some(win) = compiled_for!(cpu, win_by_checks(cpu, position)) {
            return Some(WinningMove { action: win.action, is_from_tablebase: false });
        } else if let Some(prober) = shared.probers().find(|prober| prober.table.covers(position)) {
            return Some(WinningMove { action: prober.table.quickest_win(position)??.0, is_from_tablebase: true });
        }
        let action = shared.recall_win(position).map(|win| win.action).or_else(|| self.search_for_win(position, nodes));
        Some(WinningMove { action: action?, is_from_tablebase: false })
    }

    fn search_for_win(&mut self, position: &Position, nodes: u64) -> Option<Move> {
        let moves = position.moves();
        let numbers = self.search_root(position, &moves, true, nodes).zip(moves.iter());
        let wins = numbers.filter_map(|(number, &action)| Some(Win { action, plies: number.proved_plies()? + 1 }));
        wins.min_by_key(|win| win.plies).map(|win| win.action)
    }

    /// One df-pn step. Searches until the node is solved, its number reaches the `threshold`, or the nodes run out.
    fn search(&mut self, node: &Child, is_attacking: bool, threshold: f32, ply: usize) -> ProofNumber {
        compiled_for!(self.worker.cpu, {
            let (Child { position, key, .. }, shared) = (node, self.worker.shared);
            let nodes_before = self.worker.nodes;
            self.worker.count_node();

            // Step 1. Transposition table. Another line or thread may have changed the number.
            if let Some(known) = self.known(*key).filter(|known| known.cost == 0.0 || known.cost >= threshold) {
                return known;
            } else if ply >= MAX_PLY {
                return ProofNumber::open(threshold);
            }

            // Step 2. Expand the node, and search its children.
            let (base, displaced) = (self.children.len(), self.path.enter(*key));
            shared.busy.inspect(|busy| busy.enter(*key));
            self.push_children(position, &position.surviving_moves(position.threats()), is_attacking, is_attacking);
            let (number, best) = self.search_children(base, is_attacking, threshold, ply);
            shared.busy.inspect(|busy| busy.leave(*key));
            self.path.leave(*key, displaced);
            self.children.truncate(base);

            // Step 3. Store the number. A full table drops the entries that took the fewest nodes.
            let work = (self.worker.nodes - nodes_before).ilog2() as i32;
            match number.proved_plies().filter(|_| is_attacking) {
                Some(plies) => shared.remember_win_with_depth(position, Win { action: best, plies }, work + 1),
                None => self.store(*key, number, work),
            }
            number
        })
    }

    /// Searches the most-proving child again and again, until the parent is solved or reaches its `threshold`. The
    /// children are those from `base` on. Returns the parent's number, and the move to the most-proving child.
    #[inline(always)]
    fn search_children(&mut self, base: usize, is_attacking: bool, threshold: f32, ply: usize) -> (ProofNumber, Move) {
        loop {
            let children = &self.children[base..];
            let (own, index, child_threshold) = if is_attacking {
                // The attacker needs one move. By the 1+ε trick, it stays with the cheapest until the second
                // cheapest looks clearly better.
                let (mut index, mut best, mut second) = (0, ProofNumber::DISPROVED, f32::INFINITY);
                for (place, child) in children.iter().enumerate() {
                    second = second.min(child.number.cost.max(best.cost));
                    if (child.number.cost, child.number.plies) < (best.cost, best.plies) {
                        (index, best) = (place, child.number);
                    }
                }
                let own = ProofNumber { plies: best.plies + 1, ..best };
                (own, index, threshold.min(second * params::prover_threshold_factor()))
            } else {
                // Every defence must be refuted. The hardest comes first, unless another thread is in it.
                let own = children.iter().fold(ProofNumber::NO_DEFENCE, |sum, child| sum.with_defence(child.number));
                let is_idle = |child: &Child| !self.worker.shared.busy.is_some_and(|busy| busy.has(child.key));
                let open = children.iter().enumerate().filter(|(_, child)| child.number.cost > 0.0);
                let hardest = open.max_by_key(|(_, child)| (is_idle(child), child.number.cost.to_bits()));
                let (index, cost) = hardest.map_or((0, 0.0), |(index, child)| (index, child.number.cost));
                (own, index, threshold - own.cost + cost)
            };
            if own.cost == 0.0 || own.cost >= threshold || self.worker.aborted || self.worker.nodes >= self.last_node {
                return (own, children.get(index).map_or(Move::default(), |child| child.action));
            }
            let child = children[index];
            let child_threshold = child_threshold.max(child.number.cost * MIN_THRESHOLD_FACTOR).min(HOPELESS);
            self.children[base + index].number = self.search(&child, !is_attacking, child_threshold, ply + 1);
        }
    }

    /// Pushes a child for each of `moves`, with its number from the table or from an estimate. If `one_suffices`, it
    /// stops at the first that is proved.
    #[inline(always)]
    fn push_children(&mut self, parent: &Position, moves: &[Move], is_attacking: bool, one_suffices: bool) {
        let (base, shared) = (self.children.len(), self.worker.shared);
        for &action in moves {
            let position = parent.after(action);
            // The attacker's positions have the keys under which the ordinary search keeps its wins.
            let key = shared.win_key(&position);
            let key = if is_attacking { mix(key) } else { key };
            shared.table.prefetch(self.worker.cpu, key);
            self.children.push(Child { action, position, key, number: ProofNumber::DISPROVED });
        }
        for index in base..self.children.len() {
            let Child { position, key, .. } = self.children[index];
            let mut number = match self.result(&position, !is_attacking).or_else(|| self.known(key)) {
                Some(number) => number,
                None => self.estimate(&position, !is_attacking),
            };
            if self.path.contains(key) && !number.is_disproved() {
                number.cost = (number.cost * REPETITION_FACTOR).min(HOPELESS);
            }
            self.children[index].number = number;
            if one_suffices && number.cost == 0.0 {
                return self.children.truncate(index + 1);
            }
        }
    }

    /// The result of a position, if the rules or a tablebase give it without a search.
    #[inline(always)]
    fn result(&mut self, position: &Position, is_attacking: bool) -> Option<ProofNumber> {
        let shared = self.worker.shared;
        let plies = if position.is_over() {
            0
        } else if shared.repetitions.draws(position) {
            return Some(ProofNumber::DISPROVED);
        } else if position.wins_at_once() {
            1
        } else if !is_attacking && shared.repetitions.offers_refuge(position) {
            return Some(ProofNumber::DISPROVED);
        } else if position.reaches_temple(THEM) {
            2
        } else {
            match self.worker.probe_any_tablebase(position)? {
                DRAW => return Some(ProofNumber::DISPROVED),
                value => plies_of(value),
            }
        };
        Some(ProofNumber::ending_in(plies, is_attacking))
    }

    /// A new position's number. If the defender is in check, its few replies give a better one than the network.
    #[inline(always)]
    fn estimate(&mut self, position: &Position, is_attacking: bool) -> ProofNumber {
        if is_attacking || !position.checkers().any() {
            return self.evaluate(position, is_attacking);
        }
        let mut sum = ProofNumber::NO_DEFENCE;
        for &reply in position.surviving_moves(position.threats()).iter() {
            let next = position.after(reply);
            sum = sum.with_defence(match self.result(&next, true) {
                Some(result) => result,
                None => self.evaluate(&next, true),
            });
        }
        sum
    }

    /// Proves a win by checks, or else asks the effort network. The numbers grow far more slowly than the proofs do.
    /// That keeps the search broad, so that it finds smaller proofs than the network expects.
    #[inline(always)]
    fn evaluate(&mut self, position: &Position, is_attacking: bool) -> ProofNumber {
        self.worker.count_node();
        if is_attacking
            && !self.worker.shared.repetitions.are_in_reach(position)
            && let Some(Win { plies, .. }) = win_by_checks(self.worker.cpu, position)
        {
            return ProofNumber::ending_in(plies, true);
        }
        let ease = self.effort.ease(self.worker.cpu, position);
        let bits = (MAX_EASE - if is_attacking { ease } else { -ease }).max(1.0);
        let reliable = bits.min(params::prover_reliable_bits());
        let bits = reliable * params::prover_reliable_weight() + (bits - reliable) * params::prover_further_weight();
        let share = 1.0 - params::prover_taken_share() * (10 - position.man_count()) as f32;
        ProofNumber::open(exp2(bits * share - f32::from(is_attacking) * params::prover_tempo_bits()))
    }

    #[inline(always)]
    fn known(&self, key: u64) -> Option<ProofNumber> {
        let entry = TtEntry::unpack(self.worker.shared.table.get(key)?);
        let value = entry.value.cast_unsigned();
        Some(match entry.is_lower_bound {
            true => ProofNumber { cost: 0.0, plies: value },
            false => ProofNumber::open(f32::from_bits(value << 16)),
        })
    }

    /// An entry has the plies of a proof, or else the upper half of the cost's bits. It never replaces a proof.
    #[inline(always)]
    fn store(&self, key: u64, number: ProofNumber, work: i32) {
        let shared = self.worker.shared;
        let old = shared.table.get(key).map(TtEntry::unpack);
        if old.is_none_or(|old| !old.is_lower_bound) {
            let entry = TtEntry {
                best: Move::default(),
                value: number.proved_plies().unwrap_or(number.cost.to_bits().div_ceil(1 << 16)).cast_signed(),
                depth: old.map_or(work, |old| old.depth.max(work)),
                is_lower_bound: number.cost == 0.0,
                is_upper_bound: false,
                generation: shared.generation,
            };
            shared.store(shared.table, key, entry);
        }
    }
}
