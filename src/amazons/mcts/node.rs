//! A node of the tree: three words that threads read and write without locks.
//!
//! One thread may overwrite another's update, or go on visiting a node that another has just moved.
//! That loses visits or a proof, but makes no proof false.

use std::sync::atomic::{AtomicU64, Ordering::*};

use super::params;
use crate::amazons::board::Move;

pub type NodeWords = [AtomicU64; 3];

/// Only exactly rounded operations are used, so that every processor grows the same tree.
#[inline(always)]
pub fn value_of(centipawns: i32) -> f32 {
    let score = centipawns as f32;
    score / (score * score + params::value_scale() * params::value_scale()).sqrt()
}

pub fn centipawns_of(value: f32) -> i32 {
    (params::value_scale() * value / (1.0 - value * value).max(0.005).sqrt()).round() as i32
}

/// A proof that the game ends within so many plies after a node's turn is complete.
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

/// Epochs are compared in as many bits as a link has room for.
pub const EPOCH_MASK: u32 = (1 << 22) - 1;

/// A slide, a shot, or at the root both. Every value is for the side that makes the step.
#[derive(Clone, Copy)]
pub struct Node<'a>(pub &'a NodeWords);

const FACTS: usize = 0;
const STATISTICS: usize = 1;
const LINK: usize = 2;
/// The top bit of the visits: one of them has begun and not yet ended. It is a flag, not a
/// count, so the first thread to leave clears it.
const BUSY: u32 = 1 << 31;

impl Node<'_> {
    /// `prior` is the step's share of its parent's exploration.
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

    /// Takes over what searching `other` has taught.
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
