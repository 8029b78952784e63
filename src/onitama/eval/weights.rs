//! A file of weights, with a row for each input. `scripts/training/onitama.py` has the same layout.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};

use super::network::{CardNetwork, CardRow, HIDDEN, MEN, Network, Row, TRAITS, TraitLayer};
use crate::search::{Weights, decode_network};
use crate::util::simd::{Cpu, Scalar};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Parameters {
    material: [[Row; 5]; 5],
    /// What a man adds by standing there, by being defended, and by being attacked.
    men: [[Row; 3]; MEN],
    attacks: [[[Row; 5]; 5]; 2],
    tactics: [[[Row; 8]; 2]; 2],
    output: Row,
    material_by_trait: [[[Row; TRAITS]; 5]; 5],
    men_by_trait: [[CardRow; TRAITS]; MEN],
    cards: CardNetwork,
}

impl Parameters {
    pub fn fill(&self, network: &mut Network) {
        for (sums, [standing, flags @ ..]) in network.men.iter_mut().zip(&self.men) {
            sum_every_subset(*standing, flags, sums);
        }
        for (sums, rows) in network.attacks.as_flattened_mut().iter_mut().zip(self.attacks.as_flattened()) {
            sum_every_subset([0; HIDDEN], rows, sums);
        }
        for (sums, rows) in network.tactics.as_flattened_mut().iter_mut().zip(self.tactics.as_flattened()) {
            sum_every_subset([0; HIDDEN], rows, sums);
        }
        network.material = self.material;
        network.output = self.output;
        network.material_by_trait =
            self.material_by_trait.map(|by_theirs| by_theirs.map(|rows| TraitLayer::new(&rows)));
        network.men_by_trait = self.men_by_trait.map(|rows| TraitLayer::new(&rows));
        network.cards = self.cards;
    }
}

/// Each of `sums` becomes `base` plus the `rows` that the bits of its index name.
fn sum_every_subset(base: Row, rows: &[Row], sums: &mut [Row]) {
    sums[0] = base;
    for subset in 1..sums.len() {
        sums[subset] = sums[subset & (subset - 1)];
        Scalar.accumulate(&mut sums[subset], &rows[subset.trailing_zeros() as usize]);
    }
}

impl Weights for Network {
    const BYTES: usize = size_of::<Parameters>();

    fn decode(bytes: &[u8]) -> Option<Arc<Self>> {
        let mut network = bytemuck::zeroed_box::<Self>();
        decode_network::<Parameters>(bytes)?.fill(&mut network);
        Some(network.into())
    }

    fn built_in() -> Arc<Self> {
        static NETWORK: LazyLock<Arc<Network>> =
            LazyLock::new(|| Network::decode(include_bytes!("weights.bin")).expect("the weights fit their network"));
        Arc::clone(&NETWORK)
    }
}
