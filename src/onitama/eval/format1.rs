//! Weights in format 1. They are the first units of today's network, without material or tactics.

use bytemuck::{Pod, Zeroable};

use super::network::{CardRow, MEN, Network, Row, TRAITS, TraitWeights};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Format1 {
    bias: CardRow,
    men: [CardRow; MEN * 4],
    attacks: [CardRow; 2 * 5 * 32],
    men_by_trait: [[CardRow; TRAITS]; MEN],
    output: CardRow,
    traits: TraitWeights,
}

impl Format1 {
    pub fn fill(&self, network: &mut Network) {
        widen(&[self.bias; 5 * 5], network.material.as_flattened_mut());
        widen(&self.men, network.men.as_flattened_mut());
        widen(&self.attacks, network.attacks.as_flattened_mut().as_flattened_mut());
        widen(&[self.output], std::slice::from_mut(&mut network.output));
        network.set_card_weights(&self.traits, &self.men_by_trait);
    }
}

fn widen(narrow: &[CardRow], wide: &mut [Row]) {
    for (narrow, wide) in narrow.iter().zip(wide) {
        wide[..narrow.len()].copy_from_slice(narrow);
    }
}
