//! Which child of a node to look at next.

use super::node::{Mate, Node, NodeWords};
use super::params;

pub enum Selection<'a> {
    Visit(Node<'a>),
    /// Every child is proved to lose. Steps without a child may not.
    AllLose,
    /// This child wins.
    Winning(Mate),
}

/// The prior, before it is normalised, of a step that looks `gap` centipawns worse than the best one.
#[inline(always)]
pub fn prior_weight(gap: i32) -> f32 {
    let root = 1.0 + gap as f32 / params::prior_span();
    1.0 / (root * root * root * root)
}

/// PUCT over children sorted by their priors. The scan ends at the first unvisited child, so they
/// are tried in that order, and a node widens gradually.
#[inline(always)]
pub fn select<'a>(children: &'a [NodeWords], exploration: f32, skip: impl Fn(usize) -> bool) -> Selection<'a> {
    let (mut best, mut best_puct) = (None, f32::MIN);
    // How visits have tended to correct the static values here predicts the same for a new child.
    let (mut total_visits, mut correction) = (1.0, 0.0);
    for (index, child) in children.iter().map(Node).enumerate() {
        match child.mate() {
            _ if skip(index) => continue,
            Some(proof) if proof.wins() => return Selection::Winning(proof),
            Some(_) => continue,
            None => {}
        }
        let (visits, value) = (child.visits() as f32, child.value());
        let mut puct = value + exploration * child.prior() / (1.0 + visits);
        if visits == 0.0 {
            let is_best = puct + correction / total_visits > best_puct;
            return Selection::Visit(best.filter(|_| !is_best).unwrap_or(child));
        }
        if child.is_busy() {
            puct -= params::virtual_loss() + params::virtual_loss_over_visits() / visits;
        }
        total_visits += visits;
        correction += visits * (value - child.static_value());
        if puct > best_puct {
            (best, best_puct) = (Some(child), puct);
        }
    }
    best.map_or(Selection::AllLose, Selection::Visit)
}

/// The weight of the children's priors at a node with so many visits.
#[inline(always)]
pub fn exploration(visits: u64) -> f32 {
    let growth = 1.0 + params::c_puct_growth() * (visits | 1).ilog2() as f32;
    params::c_puct() * growth * (visits as f32).max(1.0).sqrt()
}

/// The proof of the child that holds out longest, when all of them lose.
pub fn longest_defence(children: &[NodeWords]) -> Mate {
    Mate(children.iter().filter_map(|child| Node(child).mate()).map(|proof| proof.0).max().unwrap_or(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_leaves_a_slightly_better_child_to_the_thread_that_is_in_it() {
        let children = <[NodeWords; 2]>::default();
        let is_selected = |index: usize| match select(&children, 0.0, |_| false) {
            Selection::Visit(node) => std::ptr::eq(node.0, &children[index]),
            _ => false,
        };
        Node(&children[0]).set_statistics(4, 0.105);
        Node(&children[1]).set_statistics(4, 0.1);
        assert!(is_selected(0));
        Node(&children[0]).begin_visit();
        assert!(is_selected(1));
    }
}
