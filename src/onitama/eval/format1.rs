//! Weights in format 1. They are the first units of today's network, without material or tactics.

use bytemuck::{Pod, Zeroable};

use super::network::{MEN, Network, Row, TRAITS, TraitWeights};

type NarrowRow = [i16; 32];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Format1 {
    bias: NarrowRow,
    men: [NarrowRow; MEN * 4],
    attacks: [NarrowRow; 2 * 5 * 32],
    men_by_trait: [[NarrowRow; TRAITS]; MEN],
    output: NarrowRow,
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

fn widen(narrow: &[NarrowRow], wide: &mut [Row]) {
    for (narrow, wide) in narrow.iter().zip(wide) {
        wide[..narrow.len()].copy_from_slice(narrow);
    }
}
