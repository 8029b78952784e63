//! Onitama weights in format 1. They map onto the first units of the current network. The format has no weights for
//! material, tactics or the cards' hidden layer.

use bytemuck::{Pod, Zeroable};

use crate::onitama::{MEN, Network, Row, TraitLayer};
use crate::search::{Networks, decode_network};

const TRAITS: usize = 12;

type NarrowRow = [i16; 32];

/// Returns `None` if the size of `bytes` is not that of format 1.
pub fn load_onitama_weights(networks: &mut Networks, bytes: &[u8]) -> Option<()> {
    let (weights, mut network) = (decode_network::<Format1>(bytes)?, bytemuck::zeroed_box::<Network>());
    weights.fill(&mut network);
    networks.insert::<Network>(network.into());
    Some(())
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Format1 {
    bias: NarrowRow,
    men: [NarrowRow; MEN * 4],
    attacks: [NarrowRow; 2 * 5 * 32],
    men_by_trait: [[NarrowRow; TRAITS]; MEN],
    output: NarrowRow,
    /// For each hand and the side card, by step, with three steps of padding.
    traits: [[[i16; TRAITS]; 28]; 3],
}

impl Format1 {
    fn fill(&self, network: &mut Network) {
        widen(&[self.bias; 5 * 5], network.material.as_flattened_mut());
        widen(&self.men, network.men.as_flattened_mut());
        widen(&self.attacks, network.attacks.as_flattened_mut().as_flattened_mut());
        widen(&[self.output], std::slice::from_mut(&mut network.output));
        network.men_by_trait = self.men_by_trait.map(|rows| TraitLayer::new(&rows));
        for (steps, old_steps) in network.cards.steps.iter_mut().zip(&self.traits) {
            steps.iter_mut().zip(old_steps).for_each(|(step, old)| step.direct[..TRAITS].copy_from_slice(old));
        }
    }
}

fn widen(narrow: &[NarrowRow], wide: &mut [Row]) {
    for (narrow, wide) in narrow.iter().zip(wide) {
        wide[..narrow.len()].copy_from_slice(narrow);
    }
}
