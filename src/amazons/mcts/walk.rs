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

/// Level 0 holds the root's whole moves. Below it, slides and shots take turns.
#[inline(always)]
pub fn holds_slides(level: usize) -> bool {
    level % 2 == 1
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
                self.path.iter().copied().for_each(Node::begin_visit);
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
        child.begin_visit();
        self.path.push(child);
    }

    /// `value` is for the side that made the last step.
    #[inline(always)]
    pub fn back_up(&self, mut value: f32) {
        for (level, node) in self.path.iter().enumerate().rev() {
            let visits = node.visits().max(1);
            let weight = params::recency() / (visits as f32 + params::recency() - 1.0);
            node.set_statistics(visits, node.value() + (value - node.value()) * weight);
            if holds_slides(level) {
                value = -value;
            }
        }
    }

    /// Ends a visit that found no value. It stays counted, but its nodes are no longer busy.
    pub fn abandon(&self) {
        self.path.iter().for_each(|node| node.set_statistics(node.visits(), node.value()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::amazons::mcts::node::{Mate, NodeWords};
    use crate::amazons::tests::positions;

    /// Gives the first node `count` visits that go on through the others, and returns the level where each began.
    fn visit_line(line: &[NodeWords], count: u32, after_each: impl Fn()) -> Vec<usize> {
        let board = positions(1, 1).next().unwrap().board;
        let (mut walk, mut starts) = (Walk::new(Node(&line[0]), board, count), Vec::new());
        while let Some((board, stage)) = walk.resume() {
            starts.push(walk.path().len() - 1);
            line[walk.path().len()..].iter().for_each(|node| walk.step_to(Node(node), board, stage));
            walk.back_up(1.0);
            after_each();
        }
        starts
    }

    fn line_with_runs_of(lengths: [u32; 3]) -> [NodeWords; 3] {
        lengths.map(|length| {
            let words = NodeWords::default();
            Node(&words).set_statistics((length - 1) * params::visits_per_repeat(), 0.0);
            words
        })
    }

    #[test]
    fn a_run_ends_with_the_one_above_it_and_each_visit_counts_once() {
        let line = line_with_runs_of([1, 3, 9]);
        let before = line.each_ref().map(|node| Node(node).visits());
        assert_eq!(visit_line(&line, 5, || ()), [0, 2, 2, 0, 2]);
        assert_eq!(line.each_ref().map(|node| Node(node).visits()), before.map(|visits| visits + 5));
    }

    #[test]
    fn a_proof_ends_a_run() {
        let line = line_with_runs_of([1, 3, 9]);
        assert_eq!(visit_line(&line, 3, || Node(&line[2]).prove(Mate(1))), [0, 1, 1]);
    }

    #[test]
    fn a_node_is_busy_during_a_visit_and_its_copy_is_not() {
        let board = positions(1, 1).next().unwrap().board;
        let endings: [fn(&Walk<_>); 2] = [|walk| walk.back_up(1.0), |walk| walk.abandon()];
        for end in endings {
            let words = line_with_runs_of([1, 1, 1]);
            let [parent, child, copy] = words.each_ref().map(Node);
            let mut walk = Walk::new(parent, board, 1);
            let (board, stage) = walk.resume().unwrap();
            walk.step_to(child, board, stage);
            copy.copy_from(child);
            let states = || [parent, child, copy].map(|node| (node.visits(), node.is_busy()));
            assert_eq!(states(), [(1, true), (1, true), (1, false)]);
            end(&walk);
            assert_eq!(states(), [(1, false); 3]);
        }
    }

    #[test]
    fn a_value_changes_sides_above_a_slide() {
        let line = line_with_runs_of([1, 1, 1]);
        visit_line(&line, 1, || ());
        assert_eq!(line.each_ref().map(|node| Node(node).value().round()), [-1.0, 1.0, 1.0]);
    }
}
