//! Which child of a node to look at next.

use super::node::{Node, Proof, Words};
use crate::tune::P;

pub enum Choice<'a> {
    Visit(Node<'a>),
    /// Every child has been tried. If there are steps without a child, it is their turn.
    Exhausted(Option<Node<'a>>),
    /// This child wins.
    Winning(Proof),
}

/// How much attention a step deserves that looks `gap` centipawns worse than the best one.
#[inline(always)]
pub fn attention(gap: i32) -> f32 {
    let root = 1.0 + gap as f32 / P[1];
    1.0 / (root * root * root * root)
}

/// PUCT over children sorted by their priors. The first unvisited child outbids all later ones,
/// so the scan ends there, and a node widens gradually.
#[inline(always)]
pub fn select<'a>(children: &'a [Words], curiosity: f32, skip: impl Fn(usize) -> bool) -> Choice<'a> {
    // How visits have tended to correct the priors here predicts the same for a new child.
    let (mut visits, mut correction, mut tried) = (0.0, 0.0, 0);
    for child in children.iter().map(Node).take_while(|child| child.visits() > 0) {
        tried += 1;
        if child.proof().is_none() {
            visits += child.visits() as f32;
            correction += child.visits() as f32 * (child.value() - child.prior());
        }
    }
    let correction = correction / (visits + 1.0) - P[2];
    let curiosity = curiosity * f32::sqrt(visits + 1.0);

    let (mut best, mut best_bid) = (None, f32::MIN);
    for (index, child) in children.iter().map(Node).enumerate() {
        match child.proof() {
            _ if skip(index) => continue,
            Some(proof) if proof.wins() => return Choice::Winning(proof),
            Some(_) => continue,
            None => {}
        }
        let is_new = index >= tried;
        let value = child.value() + if is_new { correction } else { 0.0 };
        let bid = value + curiosity * child.policy() / (1.0 + child.visits() as f32);
        if bid > best_bid {
            (best, best_bid) = (Some(child), bid);
        }
        if is_new {
            return Choice::Visit(best.unwrap_or(child));
        }
    }
    Choice::Exhausted(best)
}

/// The proof of the child that holds out longest, when all of them lose.
pub fn longest_defence(children: &[Words]) -> Proof {
    Proof(children.iter().filter_map(|child| Node(child).proof()).map(|proof| proof.0).max().unwrap_or(1))
}
