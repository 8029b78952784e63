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
        if child.is_busy() {
            puct -= params::virtual_loss() + params::young_virtual_loss() / visits;
        }
        if visits == 0.0 {
            let is_best = puct + correction / total_visits > best_puct;
            return Selection::Visit(best.filter(|_| !is_best).unwrap_or(child));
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
