//! The nodes of the tree, and the fixed memory that they live in.
//!
//! A node is three words, which threads read and write without locks. One thread may overwrite another's update, or go
//! on visiting a node that another has just moved. That loses visits or a proof, but never makes a proof false.
//!
//! The memory has two halves, as in a copying garbage collector. New nodes go into the young half, and a visited node's
//! children are copied there from the old one. When the young half is full, the halves swap roles and a new *epoch*
//! starts. That drops whatever has not been visited for a whole epoch, with no sweep.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Acquire, Ordering::Relaxed, Ordering::Release};
use std::sync::{RwLock, RwLockReadGuard};

use super::params;
use crate::amazons::board::Move;

/// Epochs are compared in as many bits as a link has room for.
const EPOCH_MASK: u32 = (1 << 22) - 1;
/// The words of a node: its proof, step, static value and prior; its visits and value; and where its children are.
const FACTS: usize = 0;
const STATISTICS: usize = 1;
const LINK: usize = 2;
/// The top bit of the visits, for virtual loss: a visit has begun and not yet ended. It is a flag, not a
/// count, so the first thread to leave clears it.
const BUSY: u32 = 1 << 31;
/// A thread reserves this many nodes at a time; more than any node has children.
const CHUNK: usize = 512;

/// Level 0 holds the root's whole moves. Below it, slides and shots take turns.
#[inline(always)]
pub fn holds_slides(level: usize) -> bool {
    level % 2 == 1
}

pub type NodeWords = [AtomicU64; 3];

/// A value from -1 to 1. Only exactly rounded operations are used, so that every processor grows the same tree.
#[inline(always)]
pub fn value_of(centipawns: i32) -> f32 {
    let score = centipawns as f32;
    score / (score * score + params::value_scale() * params::value_scale()).sqrt()
}

pub fn centipawns_of(value: f32) -> i32 {
    (params::value_scale() * value / (1.0 - value * value).max(0.005).sqrt()).round() as i32
}

/// A proof that the game ends within this many plies after a node's turn is complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mate(pub u8);

impl Mate {
    /// Whether the side that makes the node's step wins.
    #[inline(always)]
    pub fn wins(self) -> bool {
        self.0.is_multiple_of(2)
    }

    #[inline(always)]
    pub fn value(self) -> f32 {
        if self.wins() { 1.0 } else { -1.0 }
    }
}

/// Where a node's children are.
#[derive(Clone, Copy)]
pub struct Link {
    pub first: u32,
    pub count: u16,
    /// Whether every legal step has a child, rather than only the most promising ones.
    pub complete: bool,
    pub epoch: u32,
}

impl Link {
    #[inline(always)]
    fn pack(self) -> u64 {
        let rest = u32::from(self.count) | u32::from(self.complete) << 9 | self.epoch << 10;
        u64::from(self.first) | u64::from(rest) << 32
    }

    #[inline(always)]
    fn unpack(word: u64) -> Self {
        let (count, complete) = ((word >> 32) as u16 & 511, word >> 41 & 1 == 1);
        Self { first: word as u32, count, complete, epoch: (word >> 42) as u32 }
    }
}

/// A slide, a shot, or at the root both. Every value is for the side that makes the step.
#[derive(Clone, Copy)]
pub struct Node<'a>(pub &'a NodeWords);

impl Node<'_> {
    /// `prior` is the step's prior probability in PUCT.
    #[inline(always)]
    pub fn initialise(self, step: Move, static_value: f32, prior: f32) {
        let static_value = (static_value * f32::from(i16::MAX)) as i16 as u16;
        // The high half of a float keeps small shares distinct.
        let prior = prior.to_bits() >> 16;
        let [from, to, arrow] = step.to_bytes();
        let step = u32::from_le_bytes([0, from, to, arrow]);
        self.0[FACTS].store(u64::from(step) | u64::from(static_value) << 32 | u64::from(prior) << 48, Relaxed);
        self.0[STATISTICS].store(0, Relaxed);
        self.0[LINK].store(0, Relaxed);
    }

    #[inline(always)]
    pub fn copy_from(self, other: Node) {
        self.0[FACTS].store(other.0[FACTS].load(Relaxed), Relaxed);
        self.inherit(other);
    }

    /// Takes over the statistics, children and proof of `other`.
    #[inline(always)]
    pub fn inherit(self, other: Node) {
        // A visit under way ends at `other`, so it would leave this node busy for good.
        self.0[STATISTICS].store(other.0[STATISTICS].load(Relaxed) & !u64::from(BUSY), Relaxed);
        self.0[LINK].store(other.0[LINK].load(Acquire), Release);
        if let Some(proof) = other.mate() {
            self.prove(proof);
        }
    }

    #[inline(always)]
    pub fn step(self) -> Move {
        let [_, from, to, arrow, ..] = self.0[FACTS].load(Relaxed).to_le_bytes();
        Move::from_bytes([from, to, arrow])
    }

    /// The static evaluation.
    #[inline(always)]
    pub fn static_value(self) -> f32 {
        f32::from((self.0[FACTS].load(Relaxed) >> 32) as i16) * (1.0 / f32::from(i16::MAX))
    }

    #[inline(always)]
    pub fn prior(self) -> f32 {
        f32::from_bits(((self.0[FACTS].load(Relaxed) >> 48) as u32) << 16)
    }

    #[inline(always)]
    pub fn mate(self) -> Option<Mate> {
        (self.0[FACTS].load(Relaxed) as u8).checked_sub(1).map(Mate)
    }

    #[inline(always)]
    pub fn prove(self, proof: Mate) {
        self.0[FACTS].store(self.0[FACTS].load(Relaxed) & !0xff | u64::from(proof.0 + 1), Relaxed);
    }

    #[inline(always)]
    pub fn visits(self) -> u32 {
        self.0[STATISTICS].load(Relaxed) as u32 & !BUSY
    }

    #[inline(always)]
    pub fn is_busy(self) -> bool {
        self.0[STATISTICS].load(Relaxed) as u32 & BUSY != 0
    }

    /// Counts a visit. The node is busy until its statistics are next set.
    #[inline(always)]
    pub fn begin_visit(self) {
        self.set_statistics((self.visits() + 1).min(!BUSY) | BUSY, self.value());
    }

    /// The mean of the visits' values, or the static value before the first.
    #[inline(always)]
    pub fn value(self) -> f32 {
        match self.0[STATISTICS].load(Relaxed) {
            0 => self.static_value(),
            statistics => f32::from_bits((statistics >> 32) as u32),
        }
    }

    #[inline(always)]
    pub fn set_statistics(self, visits: u32, value: f32) {
        self.0[STATISTICS].store(u64::from(visits) | u64::from(value.to_bits()) << 32, Relaxed);
    }

    #[inline(always)]
    pub fn link(self) -> Option<Link> {
        let word = self.0[LINK].load(Acquire);
        (word != 0).then(|| Link::unpack(word))
    }

    #[inline(always)]
    pub fn set_link(self, link: Link) {
        self.0[LINK].store(link.pack(), Release);
    }
}

/// The young half is full: let go of the tree and call [`NodeArena::start_epoch`].
pub struct ArenaFull;

/// The arena's state at the end of the last search.
#[derive(Clone, Copy, Default)]
pub struct Age {
    epoch: u32,
    used: usize,
}

pub struct NodeArena<'a> {
    halves: [&'a [NodeWords]; 2],
    /// Held for reading while a thread is in the tree.
    epoch: RwLock<u32>,
    used: AtomicUsize,
}

/// One thread's unused part of the young half.
#[derive(Default)]
pub struct Chunk {
    epoch: u32,
    next: usize,
    end: usize,
}

/// Access to the tree, during which no epoch can start.
pub struct Tree<'a> {
    arena: &'a NodeArena<'a>,
    epoch: RwLockReadGuard<'a, u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Children<'a> {
    pub nodes: &'a [NodeWords],
    pub complete: bool,
}

impl<'a> NodeArena<'a> {
    pub fn new(words: &'a [AtomicU64], age: Age) -> Self {
        let nodes: &[NodeWords] = words.as_chunks().0;
        let half = (nodes.len() / 2).min(u32::MAX as usize);
        let halves = [&nodes[..half], &nodes[half..2 * half]];
        Self { halves, epoch: RwLock::new(age.epoch), used: AtomicUsize::new(age.used) }
    }

    pub fn age(&self) -> Age {
        Age { epoch: self.enter().epoch(), used: self.used.load(Relaxed) }
    }

    pub fn enter(&'a self) -> Tree<'a> {
        Tree { arena: self, epoch: self.epoch.read().expect("no thread panics in the tree") }
    }

    /// Ends the epoch `full`, unless another thread already has.
    pub fn start_epoch(&self, full: u32) {
        let mut epoch = self.epoch.write().expect("no thread panics in the tree");
        if *epoch == full {
            *epoch = (full + 1) & EPOCH_MASK;
            self.used.store(0, Relaxed);
        }
    }
}

impl<'a> Tree<'a> {
    #[inline(always)]
    pub fn epoch(&self) -> u32 {
        *self.epoch
    }

    #[inline(always)]
    fn follow(&self, link: Link) -> Children<'a> {
        if self.epoch().wrapping_sub(link.epoch) & EPOCH_MASK > 1 {
            return Children::default();
        }
        let half = self.arena.halves[link.epoch as usize % 2];
        Children { nodes: &half[link.first as usize..][..link.count.into()], complete: link.complete }
    }

    /// The node's children, without keeping them alive.
    pub fn peek(&self, node: Node) -> &'a [NodeWords] {
        node.link().map_or(&[], |link| self.follow(link).nodes)
    }

    /// The node's children, kept alive for another epoch.
    #[inline(always)]
    pub fn children(&self, node: Node, chunk: &mut Chunk) -> Result<Children<'a>, ArenaFull> {
        let Some(link) = node.link() else { return Ok(Children::default()) };
        let old = self.follow(link);
        if link.epoch == self.epoch() || old.nodes.is_empty() {
            return Ok(old);
        }
        let (nodes, link) = self.allocate(old.nodes.len(), old.complete, chunk)?;
        for (young, old) in nodes.iter().zip(old.nodes) {
            Node(young).copy_from(Node(old));
        }
        node.set_link(link);
        Ok(Children { nodes, ..old })
    }

    /// Room for `count` nodes, and the link to publish once they are written.
    #[inline(always)]
    pub fn allocate(
        &self,
        count: usize,
        complete: bool,
        chunk: &mut Chunk,
    ) -> Result<(&'a [NodeWords], Link), ArenaFull> {
        let epoch = self.epoch();
        if chunk.epoch != epoch || chunk.next + count > chunk.end {
            let next = self.arena.used.fetch_add(CHUNK, Relaxed);
            if next + CHUNK > self.arena.halves[0].len() {
                return Err(ArenaFull);
            }
            *chunk = Chunk { epoch, next, end: next + CHUNK };
        }
        let link = Link { first: chunk.next as u32, count: count as u16, complete, epoch };
        chunk.next += count;
        Ok((self.follow(link).nodes, link))
    }
}
