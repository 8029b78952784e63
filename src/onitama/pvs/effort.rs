//! The effort network, which estimates the size of a proof, and the rows from which it learns.
//!
//! It has the design of the evaluation, with other weights. Its output is a position's *ease*: `MAX_EASE` minus the
//! base-2 logarithm of the nodes in the smallest proof. The ease is negative if the mover loses, and 0 if neither side's
//! win is in reach.

use super::checks::win_by_checks;
use crate::onitama::eval::{Evaluator, Network};
use crate::onitama::position::{Position, THEM};
use crate::util::bits::Bits;
use crate::util::random::Random;
use crate::util::simd::{Cpu, InstructionSet, compiled_for};

/// The ease of a win that needs no search.
pub const MAX_EASE: f32 = 48.0;
/// The network's output is in centipawns. The trainer uses the same constant.
const CENTIPAWNS_PER_BIT: f32 = 25.0;

/// The lines that are followed from each position of a game, and their greatest length.
const LINES: usize = 2;
const MAX_PLIES: usize = 70;
/// A move that looks this many bits worse is chosen half as often. The winner nearly always takes its easiest move,
/// while a proof has to answer all of the loser's.
const WINNER_TEMPERATURE: f32 = 0.6;
const LOSER_TEMPERATURE: f32 = 1.5;
/// One move in `DETOUR_INTERVAL` is chosen almost at random, so that the network also learns bad moves.
const DETOUR_TEMPERATURE: f32 = 8.0;
const DETOUR_INTERVAL: usize = 12;
/// What each move of the winner costs at least, in bits, so that moving in circles is never the easiest way.
const MOVE_COST: f32 = 0.05;

/// The effort network for one deal.
pub struct Effort(pub Evaluator);

impl Effort {
    pub fn new(position: &Position, instruction_set: InstructionSet) -> Self {
        Self(Evaluator::new(position.cards, Network::effort(), instruction_set))
    }

    #[inline(always)]
    pub fn ease(&self, cpu: impl Cpu, position: &Position) -> f32 {
        self.0.evaluate(cpu, position) as f32 / CENTIPAWNS_PER_BIT
    }

    /// The positions along a few random lines from `root`, each with a better estimate of its ease, in centipawns.
    pub fn samples(&self, cpu: impl Cpu, root: &Position, random: &mut Random) -> Vec<(Position, i32)> {
        let mut sampler = Sampler { cpu, effort: self, random, samples: Vec::new() };
        if known_ease(cpu, root).is_none() {
            (0..LINES).for_each(|_| _ = sampler.follow_line(root, 0));
        }
        sampler.samples
    }
}

struct Sampler<'a, C> {
    cpu: C,
    effort: &'a Effort,
    random: &'a mut Random,
    samples: Vec<(Position, i32)>,
}

impl<C: Cpu> Sampler<'_, C> {
    /// Labels `position` by tree backup: one move gets its ease from the rest of the line, and the others are estimated.
    fn follow_line(&mut self, position: &Position, ply: usize) -> f32 {
        let children = children(position);
        let mut eases = Vec::from_iter(children.iter().map(|child| -self.estimate(child)));
        let best = eases.iter().copied().fold(-MAX_EASE, f32::max);
        let open = Vec::from_iter((0..eases.len()).filter(|&index| eases[index].abs() < MAX_EASE));
        if best < MAX_EASE && ply < MAX_PLIES && !open.is_empty() {
            let temperature = match self.random.below(DETOUR_INTERVAL) {
                0 => DETOUR_TEMPERATURE,
                _ if best > 0.0 => WINNER_TEMPERATURE,
                _ => LOSER_TEMPERATURE,
            };
            let weights = open.iter().map(|&index| f64::from((eases[index] - best) / temperature).exp2());
            let chosen = open[self.random.weighted(weights)];
            eases[chosen] = -self.follow_line(&children[chosen], ply + 1);
        }
        let ease = backed_up(&eases);
        self.samples.push((*position, (ease * CENTIPAWNS_PER_BIT).round() as i32));
        ease
    }

    /// As in the prover, the replies to a check stand in for it.
    fn estimate(&self, position: &Position) -> f32 {
        let by_network = |position: &Position| {
            compiled_for!(self.cpu, self.effort.ease(self.cpu, position)).clamp(2.0 - MAX_EASE, MAX_EASE - 2.0)
        };
        let of_reply = |child: &Position| -known_ease(self.cpu, child).unwrap_or_else(|| by_network(child));
        known_ease(self.cpu, position).unwrap_or_else(|| match position.checkers().any() {
            true => backed_up(&Vec::from_iter(children(position).iter().map(of_reply))),
            false => by_network(position),
        })
    }
}

fn children(position: &Position) -> Vec<Position> {
    position.surviving_moves(position.threats()).iter().map(|&action| position.after(action)).collect()
}

/// The ease of a position that the prover decides without expanding it.
fn known_ease(cpu: impl Cpu, position: &Position) -> Option<f32> {
    if position.wins_at_once() || win_by_checks(cpu, position).is_some() {
        return Some(MAX_EASE);
    }
    (position.reaches_temple(THEM) || position.loses_on_reply()).then_some(-MAX_EASE)
}

/// A position's ease, from the `eases` of its moves. Each move costs a node to evaluate. The winner then needs the proof
/// of its easiest move, and the loser those of all moves.
fn backed_up(eases: &[f32]) -> f32 {
    let (best, moves) = (eases.iter().copied().fold(-MAX_EASE, f32::max), eases.len().max(1) as f32);
    let nodes = |ease: f32| (MAX_EASE - ease.abs()).exp2();
    if best > 0.0 {
        (MAX_EASE - (moves + nodes(best)).log2() - MOVE_COST).max(0.0)
    } else {
        ((moves + eases.iter().copied().map(nodes).sum::<f32>()).log2() - MAX_EASE).min(0.0)
    }
}
