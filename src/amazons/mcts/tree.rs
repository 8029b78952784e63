//! The nodes and edges of the search tree, and the hash table that they live in.
//!
//! A node is a position with edges for its most promising steps. It is found by its key, so transpositions share it,
//! and the next search finds it again. When the table is full, the least visited nodes make way.
//!
//! No thread ever waits for another. Edges are updated atomically, and a thread *pins* each node that it is in, so that
//! the node cannot be replaced meanwhile.

use std::sync::atomic::{AtomicU64, Ordering::Acquire, Ordering::Relaxed, Ordering::Release};

use super::params;
use crate::amazons::board::{Board, Move, Stage};
use crate::amazons::geometry::{Geometry, Word};

/// The most steps in a node. If a position has more, a last edge leads to another node with the next ones.
pub const STEPS_PER_NODE: usize = 14;
/// The step of that last edge.
pub const OTHER_STEPS: Move = Move::from_bytes([u8::MAX; 3]);
/// An edge stops counting here, so that the sum over a node's edges cannot overflow.
pub const MAX_VISITS: u32 = u32::MAX / 16;

/// A value from -1 to 1. Only exactly rounded operations are used, so that every processor grows the same tree.
pub fn value_of(centipawns: f32) -> f32 {
    centipawns / (centipawns * centipawns + params::value_scale() * params::value_scale()).sqrt()
}

pub fn centipawns_of(value: f32) -> i32 {
    (params::value_scale() * value / (1.0 - value * value).max(0.005).sqrt()).round() as i32
}

fn pack_value(value: f32) -> u64 {
    u64::from((value * f32::from(i16::MAX)) as i16 as u16)
}

fn unpack_value(bits: u64) -> f32 {
    f32::from(bits as i16) * (1.0 / f32::from(i16::MAX))
}

/// A proof that the game ends within this many plies after an edge's turn is complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mate(pub u8);

impl Mate {
    /// Whether the side that makes the edge's step wins.
    pub fn wins(self) -> bool {
        self.0.is_multiple_of(2)
    }
}

/// What a visit found, for the side that makes a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Value(f32),
    Proved(Mate),
}

impl Outcome {
    /// This outcome as seen by the opponent, who moved one ply earlier.
    pub fn a_ply_earlier(self) -> Self {
        match self {
            Self::Value(value) => Self::Value(-value),
            Self::Proved(Mate(plies)) => Self::Proved(Mate(plies + 1)),
        }
    }
}

/// What identifies a node, and the steps by which a visit came to it.
#[derive(Clone, Copy)]
pub struct State<W> {
    pub board: Board<W>,
    pub stage: Stage,
    /// How many of the policy's favourite steps belong to earlier nodes.
    pub skipped: usize,
    /// The last two steps, latest first. Only the history uses them, and they are not part of the key.
    pub last_steps: [Move; 2],
}

impl<W: Word> State<W> {
    pub fn new_turn(board: Board<W>) -> Self {
        Self { board, stage: Stage::ToSlide, skipped: 0, last_steps: Default::default() }
    }

    /// The state after both steps of a whole move.
    pub fn after_move(board: Board<W>, action: Move) -> Self {
        let slid = Self::new_turn(board).after(action.slide());
        slid.after(slid.stage.step(action.to, action.arrow))
    }

    pub fn is_new_turn(&self) -> bool {
        self.stage == Stage::ToSlide && self.skipped == 0
    }

    pub fn after(&self, step: Move) -> Self {
        if step == OTHER_STEPS {
            return Self { skipped: self.skipped + STEPS_PER_NODE, ..*self };
        }
        let (board, stage) = self.board.after(self.stage, step);
        Self { board, stage, skipped: 0, last_steps: [step, self.last_steps[0]] }
    }
}

/// An edge is two words. The first has its proof, step, static value and prior. The second has its visits, the threads
/// that are below it, and its value.
pub type EdgeWords = [AtomicU64; 2];
const FACTS: usize = 0;
const STATISTICS: usize = 1;
const ONE_THREAD: u64 = 1 << 32;

/// A slide, a shot, or at the root both. Every value is for the side that makes the step.
#[derive(Clone, Copy)]
pub struct Edge<'a>(pub &'a EdgeWords);

impl Edge<'_> {
    /// `prior` is the step's prior probability in PUCT.
    pub fn words(step: Move, static_value: f32, prior: f32) -> EdgeWords {
        let ([from, to, arrow], value) = (step.to_bytes(), pack_value(static_value));
        // The high half of a float keeps small priors distinct.
        let facts =
            u64::from(u32::from_le_bytes([0, from, to, arrow])) | value << 32 | u64::from(prior.to_bits() >> 16) << 48;
        [facts, value << 48].map(AtomicU64::new)
    }

    /// A copy under another step, with no thread below it.
    pub fn copy_as(self, step: Move) -> EdgeWords {
        let words = Self::words(step, self.static_value(), self.prior());
        Edge(&words).inherit(self);
        words
    }

    /// Takes over the visits, the value and the proof of `other`.
    pub fn inherit(self, other: Edge) {
        self.0[STATISTICS].store(other.0[STATISTICS].load(Relaxed) & !(0xffff * ONE_THREAD), Relaxed);
        other.mate().into_iter().for_each(|proof| self.prove(proof));
    }

    pub fn step(self) -> Move {
        let [_, from, to, arrow, ..] = self.0[FACTS].load(Relaxed).to_le_bytes();
        Move::from_bytes([from, to, arrow])
    }

    /// The value that the network's policy suggests for the step.
    pub fn static_value(self) -> f32 {
        unpack_value(self.0[FACTS].load(Relaxed) >> 32)
    }

    pub fn prior(self) -> f32 {
        f32::from_bits(((self.0[FACTS].load(Relaxed) >> 48) as u32) << 16)
    }

    pub fn mate(self) -> Option<Mate> {
        (self.0[FACTS].load(Relaxed) as u8).checked_sub(1).map(Mate)
    }

    pub fn prove(self, proof: Mate) {
        self.0[FACTS].store(self.0[FACTS].load(Relaxed) & !0xff | u64::from(proof.0 + 1), Relaxed);
    }

    pub fn visits(self) -> u32 {
        self.0[STATISTICS].load(Relaxed) as u32
    }

    /// The visits that have begun and not ended.
    pub fn threads(self) -> u32 {
        (self.0[STATISTICS].load(Relaxed) >> 32) as u16 as u32
    }

    /// The value that the last visit found, or the static value before the first.
    pub fn value(self) -> f32 {
        unpack_value(self.0[STATISTICS].load(Relaxed) >> 48)
    }

    pub fn begin_visit(self) {
        self.0[STATISTICS].fetch_add(ONE_THREAD, Relaxed);
    }

    pub fn end_visit(self, outcome: Outcome) {
        let value = match outcome {
            Outcome::Value(value) => value,
            Outcome::Proved(proof) => {
                self.prove(proof);
                if proof.wins() { 1.0 } else { -1.0 }
            }
        };
        let counted = |old: u64| old - ONE_THREAD + u64::from((old as u32) < MAX_VISITS);
        let ended = |old| Some(counted(old) & u64::MAX >> 16 | pack_value(value) << 48);
        self.0[STATISTICS].fetch_update(Relaxed, Relaxed, ended).ok();
    }
}

/// A node's two words of heading, and then its edges. The heading is its key and its status: the threads that have
/// pinned it, its static value, and the number of the search that used it last.
type NodeWords = [EdgeWords; STEPS_PER_NODE + 2];
type Bucket = [NodeWords; 4];
const KEY: usize = 0;
const STATUS: usize = 1;
/// The bits of the pins. All are set while the node is being written.
const PINS: u64 = 0xffff;

/// A pinned node.
pub struct Node<'a>(&'a NodeWords);

impl Node<'_> {
    /// The network's value for the side to move.
    pub fn static_value(&self) -> f32 {
        unpack_value(self.0[0][STATUS].load(Relaxed) >> 16)
    }

    /// In the order of the policy.
    pub fn edges(&self) -> &[EdgeWords] {
        let edges = &self.0[1..];
        &edges[..edges.partition_point(|edge| edge[FACTS].load(Relaxed) != 0)]
    }

    /// The visit that made it, and those of its edges.
    pub fn visits(&self) -> u32 {
        visits_of(self.0)
    }
}

impl Drop for Node<'_> {
    fn drop(&mut self) {
        self.0[0][STATUS].fetch_sub(1, Release);
    }
}

fn visits_of(node: &NodeWords) -> u32 {
    1 + node[1..].iter().map(|edge| Edge(edge).visits()).sum::<u32>()
}

/// Numbers the searches, so that the table can be emptied without touching its memory.
#[derive(Clone, Copy, Default)]
pub struct Age {
    search: u32,
    /// A node counts as free if the search that last used it has at most this number. Untouched memory has number 0.
    forgotten: u32,
}

impl Age {
    /// Whether the numbers have run out, so that the table must be zeroed.
    pub fn is_last(self) -> bool {
        self.search == u32::MAX
    }

    pub fn next(self) -> Self {
        Self { search: self.search + 1, ..self }
    }

    pub fn forget(self) -> Self {
        Self { forgotten: self.search, ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Tree<'a> {
    buckets: &'a [Bucket],
    age: Age,
    salt: u64,
}

impl<'a> Tree<'a> {
    pub fn new<W: Word>(words: &'a [AtomicU64], age: Age, geometry: &Geometry<W>) -> Self {
        Self { buckets: words.as_chunks().0.as_chunks().0.as_chunks().0, age, salt: geometry.salt() }
    }

    fn locate<W: Word>(&self, state: &State<W>) -> (u64, &'a Bucket) {
        let archer = match state.stage {
            Stage::ToSlide => u8::MAX,
            Stage::ToShoot(archer) => archer.0,
        };
        let key = state.board.widen().key(self.salt | u64::from(archer) << 16 | (state.skipped as u64) << 24);
        (key, &self.buckets[((u128::from(key) * self.buckets.len() as u128) >> 64) as usize])
    }

    /// How many searches ago a node was last used, unless it is forgotten.
    fn idle_time(&self, status: u64) -> Option<u32> {
        let search = (status >> 32) as u32;
        (search > self.age.forgotten).then(|| self.age.search - search)
    }

    pub fn find<W: Word>(&self, state: &State<W>) -> Option<Node<'a>> {
        let (key, bucket) = self.locate(state);
        let pin = |status: u64| {
            let is_usable = status & PINS != PINS && self.idle_time(status).is_some();
            is_usable.then(|| (u64::from(status as u32) + 1) | u64::from(self.age.search) << 32)
        };
        let has_key = |node: &NodeWords| node[0][KEY].load(Relaxed) == key;
        let pinned =
            bucket.iter().find(|node| has_key(node) && node[0][STATUS].fetch_update(Acquire, Relaxed, pin).is_ok());
        // Another thread may have replaced the node just before it was pinned.
        pinned.map(Node).filter(|node| has_key(node.0))
    }

    /// Stores a new node, unless all those that it could replace are pinned.
    pub fn insert<W: Word>(&self, state: &State<W>, static_value: f32, edges: &[EdgeWords]) {
        let (key, bucket) = self.locate(state);
        // Most nodes of earlier searches can no longer be reached.
        let worth = |&(node, status): &(&NodeWords, u64)| {
            self.idle_time(status).map(|idle| visits_of(node).unbounded_shr(idle.saturating_mul(4)))
        };
        let unpinned =
            bucket.iter().map(|node| (node, node[0][STATUS].load(Relaxed))).filter(|(_, status)| status & PINS == 0);
        let Some((node, status)) = unpinned.min_by_key(worth) else { return };
        if node[0][STATUS].compare_exchange(status, status | PINS, Acquire, Relaxed).is_ok() {
            node[0][KEY].store(key, Relaxed);
            for (index, word) in node[1..].as_flattened().iter().enumerate() {
                word.store(edges.as_flattened().get(index).map_or(0, |word| word.load(Relaxed)), Relaxed);
            }
            node[0][STATUS].store(pack_value(static_value) << 16 | u64::from(self.age.search) << 32, Release);
        }
    }

    /// Copies of the edges from `board` that complete a turn, each with its whole move as its step.
    pub fn moves<W: Word>(&self, board: Board<W>) -> Vec<EdgeWords> {
        let (turn, mut moves) = (State::new_turn(board), Vec::new());
        self.for_each_step(turn, &mut |slide| {
            self.for_each_step(turn.after(slide.step()), &mut |shot| {
                moves.push(shot.copy_as(Move { arrow: shot.step().arrow, ..slide.step() }));
            });
        });
        moves
    }

    /// Calls `take` with each edge from `state` that has been visited.
    fn for_each_step<W: Word>(&self, state: State<W>, take: &mut dyn FnMut(Edge)) {
        let Some(node) = self.find(&state) else { return };
        for edge in node.edges().iter().map(Edge).filter(|edge| edge.visits() > 0) {
            match edge.step() {
                OTHER_STEPS => self.for_each_step(state.after(OTHER_STEPS), take),
                _ => take(edge),
            }
        }
    }
}
