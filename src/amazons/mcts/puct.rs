//! Selection by PUCT: the priors, and the choice of the edge that a visit follows.

use super::history::Adjustment;
use super::params;
use super::tree::{Edge, EdgeWords};
use crate::amazons::board::Move;

/// The virtual loss of a leaf that another thread is evaluating. It is the whole range of values, to keep others away.
const BUSY_LEAF_LOSS: f32 = 2.0;

/// The prior, before it is normalised, of a step that is `gap` centipawns behind the policy's best step. It stands in
/// for the softmax, with a heavier tail.
pub fn prior_weight(gap: f32, span: f32) -> f32 {
    let base = 1.0 + gap / span;
    1.0 / (base * base * base * base)
}

/// Picks an edge by PUCT. Unvisited edges are in the policy's order, so the scan stops after a few of them.
/// Returns `None` if the scan meets a proved win, or all edges are proved to lose.
pub fn select<'a>(
    edges: &'a [EdgeWords],
    exploration: f32,
    adjustment: impl Fn(Move) -> Adjustment,
    skip: impl Fn(usize) -> bool,
) -> Option<Edge<'a>> {
    let (mut best_visited, mut best_unvisited) = (Best::NONE, Best::NONE);
    // `total_visits` starts at 1, which shrinks the mean drift while there are few visits.
    let (mut total_visits, mut drift, mut unvisited) = (1.0, 0.0, 0);
    for (index, edge) in edges.iter().map(Edge).enumerate() {
        match edge.mate() {
            _ if skip(index) => continue,
            Some(proof) if proof.wins() => return None,
            Some(_) => continue,
            None => {}
        }
        let (visits, threads, value) = (edge.visits() as f32, edge.threads() as f32, edge.value());
        let Adjustment { bonus, prior_factor } = adjustment(edge.step());
        let puct = value + exploration * edge.prior() * prior_factor / (1.0 + visits + threads);
        if visits + threads > 0.0 {
            // Virtual loss steers threads apart.
            let virtual_loss = if visits == 0.0 { BUSY_LEAF_LOSS } else { params::virtual_loss() / visits };
            best_visited.offer(edge, puct - threads * virtual_loss);
            total_visits += visits;
            drift += visits * (value - edge.static_value());
        } else {
            best_unvisited.offer(edge, puct + bonus);
            unvisited += 1;
            if unvisited == params::unvisited_window() {
                break;
            }
        }
    }
    // First-play urgency (FPU): an unvisited edge also gets a share of the drift. That is how far the search has moved
    // its siblings from their static values, averaged over their visits.
    let urgency = best_unvisited.puct + params::drift_weight() * drift / total_visits;
    if urgency > best_visited.puct { best_unvisited.edge } else { best_visited.edge }
}

/// The edge with the highest PUCT score so far.
struct Best<'a> {
    edge: Option<Edge<'a>>,
    puct: f32,
}

impl<'a> Best<'a> {
    const NONE: Self = Self { edge: None, puct: f32::NEG_INFINITY };

    fn offer(&mut self, edge: Edge<'a>, puct: f32) {
        if puct > self.puct {
            *self = Self { edge: Some(edge), puct };
        }
    }
}
