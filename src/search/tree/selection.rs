//! Which child of a node to look at next.

use super::node::{Ending, Node, Words};

const CURIOSITY: f32 = 0.66;
/// A step this many centipawns behind the best gets a sixteenth of its attention.
const ATTENTION_SPAN: f32 = 195.0;
const DOUBT_OF_NEW: f32 = 0.025;

pub enum Choice<'a> {
    Visit(Node<'a>),
    /// Every child has been tried. If there are steps without a child, it is their turn.
    Exhausted(Option<Node<'a>>),
    /// This child wins.
    Winning(Ending),
}

/// How much attention a step deserves that looks `gap` centipawns worse than the best one.
#[inline(always)]
pub fn attention(gap: i32) -> f32 {
    let root = 1.0 + gap as f32 / ATTENTION_SPAN;
    1.0 / (root * root * root * root)
}

/// PUCT over children sorted by their priors. The first unvisited child outbids all later ones,
/// so the scan ends there, and a node widens gradually.
#[inline(always)]
pub fn select<'a>(children: &'a [Words], curiosity: f32, skip: impl Fn(usize) -> bool) -> Choice<'a> {
    let (mut best, mut best_bid) = (None, f32::MIN);
    // How visits have tended to correct the priors here predicts the same for a new child.
    let (mut total_visits, mut correction) = (1.0, 0.0);
    for (index, child) in children.iter().map(Node).enumerate() {
        match child.ending() {
            _ if skip(index) => continue,
            Some(proof) if proof.wins() => return Choice::Winning(proof),
            Some(_) => continue,
            None => {}
        }
        let (visits, value) = (child.visits() as f32, child.value());
        let bid = value + curiosity * child.policy() / (1.0 + visits);
        if visits == 0.0 {
            let is_best = bid + correction / total_visits - DOUBT_OF_NEW > best_bid;
            return Choice::Visit(best.filter(|_| !is_best).unwrap_or(child));
        }
        total_visits += visits;
        correction += visits * (value - child.prior());
        if bid > best_bid {
            (best, best_bid) = (Some(child), bid);
        }
    }
    Choice::Exhausted(best)
}

/// The weight of the children's policies at a node with so many visits.
#[inline(always)]
pub fn curiosity(visits: u64) -> f32 {
    CURIOSITY * (visits as f32).max(1.0).sqrt()
}

/// The proof of the child that holds out longest, when all of them lose.
pub fn longest_defence(children: &[Words]) -> Ending {
    Ending(children.iter().filter_map(|child| Node(child).ending()).map(|proof| proof.0).max().unwrap_or(1))
}
