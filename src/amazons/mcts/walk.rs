//! The path from a root move to a leaf, kept over a run of visits.
//!
//! Scanning children is the dearest part of the tree, and a few visits hardly change a well-tried
//! node. So such a node gets several in a row, and each of those starts there.

use arrayvec::ArrayVec;

use super::node::Node;
use super::params;
use crate::amazons::board::{Board, Stage};
use crate::amazons::geometry::Word;

/// Two levels for each square that can be burnt.
const MAX_LEVELS: usize = 2 * 128;

/// The visits that `node` gets once it is selected.
#[inline(always)]
pub fn run_length(node: Node) -> u32 {
    1 + node.visits() / params::visits_per_repeat()
}

/// A node of the path that is owed more visits, and the position after it.
#[derive(Clone, Copy)]
struct Run<W> {
    level: usize,
    board: Board<W>,
    stage: Stage,
    /// The number of its last visit, which is not past that of any run above it.
    end: u32,
}

pub struct Walk<'a, W> {
    path: ArrayVec<Node<'a>, MAX_LEVELS>,
    runs: ArrayVec<Run<W>, MAX_LEVELS>,
    /// The number of the present visit, from 1.
    visit: u32,
}

impl<'a, W: Word> Walk<'a, W> {
    #[inline(always)]
    pub fn new(root_move: Node<'a>, board: Board<W>, visits: u32) -> Self {
        let mut walk = Self { path: ArrayVec::new(), runs: ArrayVec::new(), visit: 0 };
        walk.path.push(root_move);
        walk.runs.push(Run { level: 0, board, stage: Stage::ToSlide, end: visits });
        walk
    }

    #[inline(always)]
    pub fn path(&self) -> &[Node<'a>] {
        &self.path
    }

    #[inline(always)]
    pub fn last(&self) -> Node<'a> {
        self.path[self.path.len() - 1]
    }

    /// Begins the next visit at the deepest node that is owed one, and returns the position after it.
    #[inline(always)]
    pub fn resume(&mut self) -> Option<(Board<W>, Stage)> {
        self.visit += 1;
        loop {
            let run = self.runs.last()?;
            if self.visit <= run.end && self.path[run.level].mate().is_none() {
                self.path.truncate(run.level + 1);
                self.path.iter().copied().for_each(count_visit);
                return Some((run.board, run.stage));
            }
            self.runs.pop();
        }
    }

    /// Goes down to `child`, which leads to `board` and `stage`.
    #[inline(always)]
    pub fn step_to(&mut self, child: Node<'a>, board: Board<W>, stage: Stage) {
        let end = (self.visit - 1 + run_length(child)).min(self.runs[self.runs.len() - 1].end);
        if end > self.visit {
            self.runs.push(Run { level: self.path.len(), board, stage, end });
        }
        count_visit(child);
        self.path.push(child);
    }

    /// `value` is for the side that made the last step. Odd levels hold slides.
    #[inline(always)]
    pub fn back_up(&self, mut value: f32) {
        for (level, node) in self.path.iter().enumerate().rev() {
            let visits = node.visits().max(1);
            let weight = params::recency() / (visits as f32 + params::recency() - 1.0);
            node.set_statistics(visits, node.value() + (value - node.value()) * weight);
            if level % 2 == 1 {
                value = -value;
            }
        }
    }
}

/// Counting a visit on the way down steers other threads elsewhere while this one works.
#[inline(always)]
fn count_visit(node: Node) {
    node.set_statistics(node.visits().saturating_add(1), node.value());
}
