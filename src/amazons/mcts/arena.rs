//! The arena of nodes: room for an ever-growing tree in fixed memory.
//!
//! The memory has two halves. New nodes go into the young one, and a visited node's children are
//! copied there from the old one. When the young half is full the halves swap roles and a new
//! epoch starts, which drops whatever went unvisited for a whole epoch. Nothing is ever swept.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{RwLock, RwLockReadGuard};

use super::node::{EPOCH_MASK, Link, Node, NodeWords};

/// A thread reserves this many nodes at a time; more than any node has children.
const CHUNK: usize = 512;

/// The young half is full: let go of the tree and call [`NodeArena::start_epoch`].
pub struct ArenaFull;

/// How far the arena had got when the last search ended.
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
