//! Room for an ever-growing tree in fixed memory.
//!
//! The memory has two halves. New nodes go into the young one, and a visited node's children are
//! copied there from the old one. When the young half is full the halves swap roles and a new
//! epoch starts, which drops whatever went unvisited for a whole epoch. Nothing is ever swept.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{RwLock, RwLockReadGuard};

use super::node::{EPOCH_MASK, Link, Node, Words};

/// A thread reserves this many nodes at a time; more than any node has children.
const PLOT: usize = 512;

/// The young half is full: let go of the tree and call [`Nursery::start_epoch`].
pub struct Full;

/// How far the nursery had got when the last search ended.
#[derive(Clone, Copy, Default)]
pub struct Age {
    epoch: u32,
    used: usize,
}

pub struct Nursery<'a> {
    halves: [&'a [Words]; 2],
    /// Held for reading while a thread is in the tree.
    epoch: RwLock<u32>,
    used: AtomicUsize,
}

/// One thread's unused part of the young half.
#[derive(Default)]
pub struct Plot {
    epoch: u32,
    next: usize,
    end: usize,
}

/// Access to the tree, during which no epoch can start.
pub struct Tree<'a> {
    nursery: &'a Nursery<'a>,
    epoch: RwLockReadGuard<'a, u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Children<'a> {
    pub nodes: &'a [Words],
    pub complete: bool,
}

impl<'a> Nursery<'a> {
    pub fn new(words: &'a [AtomicU64], age: Age) -> Self {
        let nodes: &[Words] = words.as_chunks().0;
        let half = (nodes.len() / 2).min(u32::MAX as usize);
        let halves = [&nodes[..half], &nodes[half..2 * half]];
        Self { halves, epoch: RwLock::new(age.epoch), used: AtomicUsize::new(age.used) }
    }

    pub fn age(&self) -> Age {
        Age { epoch: self.enter().epoch(), used: self.used.load(Relaxed) }
    }

    pub fn enter(&'a self) -> Tree<'a> {
        Tree { nursery: self, epoch: self.epoch.read().expect("no thread panics in the tree") }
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
        let half = self.nursery.halves[link.epoch as usize % 2];
        Children { nodes: &half[link.first as usize..][..link.count.into()], complete: link.complete }
    }

    /// The node's children, without keeping them alive.
    pub fn peek(&self, node: Node) -> &'a [Words] {
        node.link().map_or(&[], |link| self.follow(link).nodes)
    }

    /// The node's children, kept alive for another epoch.
    #[inline(always)]
    pub fn children(&self, node: Node, plot: &mut Plot) -> Result<Children<'a>, Full> {
        let Some(link) = node.link() else { return Ok(Children::default()) };
        let old = self.follow(link);
        if link.epoch == self.epoch() || old.nodes.is_empty() {
            return Ok(old);
        }
        let (nodes, link) = self.allocate(old.nodes.len(), old.complete, plot)?;
        for (young, old) in nodes.iter().zip(old.nodes) {
            Node(young).copy_from(Node(old));
        }
        node.set_link(link);
        Ok(Children { nodes, ..old })
    }

    /// Room for `count` nodes, and the link to publish once they are written.
    #[inline(always)]
    pub fn allocate(&self, count: usize, complete: bool, plot: &mut Plot) -> Result<(&'a [Words], Link), Full> {
        let epoch = self.epoch();
        if plot.epoch != epoch || plot.next + count > plot.end {
            let next = self.nursery.used.fetch_add(PLOT, Relaxed);
            if next + PLOT > self.nursery.halves[0].len() {
                return Err(Full);
            }
            *plot = Plot { epoch, next, end: next + PLOT };
        }
        let link = Link { first: plot.next as u32, count: count as u16, complete, epoch };
        plot.next += count;
        Ok((self.follow(link).nodes, link))
    }
}
