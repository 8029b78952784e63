//! Onitama weights in formats 1 and 2. They map onto a part of the current network, and its other weights are zero.

use bytemuck::{Pod, Zeroable};

use crate::onitama::{BoardWeights, MEN, Network, Row, TraitLayer};
use crate::search::{Networks, decode_network};

type NarrowRow = [i16; 32];

/// Returns `None` if the size of `bytes` is that of neither format.
pub fn load_onitama_weights(networks: &mut Networks, bytes: &[u8]) -> Option<()> {
    let network = decode_network::<Format1>(bytes)
        .map(|weights| weights.network())
        .or_else(|| decode_network::<Format2>(bytes).map(|weights| weights.network()))?;
    networks.insert::<Network>(network.into());
    Some(())
}

/// One layer of 32 units, with 12 traits. It has no weights for material, tactics or the cards' hidden layer.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Format1 {
    bias: NarrowRow,
    men: [NarrowRow; MEN * 4],
    attacks: [NarrowRow; 2 * 5 * 32],
    men_by_trait: [[NarrowRow; 12]; MEN],
    output: NarrowRow,
    /// For each hand and the side card, by step, with three steps of padding.
    traits: [[[i16; 12]; 28]; 3],
}

impl Format1 {
    fn network(&self) -> Box<Network> {
        let mut network = bytemuck::zeroed_box::<Network>();
        widen_each(&[self.bias; 5 * 5], network.material.as_flattened_mut());
        widen_each(&self.men, network.men.as_flattened_mut());
        widen_each(&self.attacks, network.attacks.as_flattened_mut().as_flattened_mut());
        widen(&self.output, &mut network.layers.output);
        fill_layers(&self.men_by_trait, &mut network.men_by_trait);
        for (steps, old_steps) in network.cards.steps.iter_mut().zip(&self.traits) {
            steps.iter_mut().zip(old_steps).for_each(|(step, old)| widen(old, &mut step.direct));
        }
        network
    }
}

/// One layer of 64 units, with 15 traits and one of padding.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Format2 {
    board: BoardWeights,
    output: Row,
    material_by_trait: [[Row; 15]; 5 * 5],
    men_by_trait: [[NarrowRow; 15]; MEN],
    steps: [Format2Step; 5 * 25],
    card_bias: [i16; 64],
    card_output: [[[i16; 2]; 16]; 32],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Format2Step {
    direct: [i16; 16],
    hidden: [i16; 64],
}

impl Format2 {
    fn network(&self) -> Box<Network> {
        let mut network = self.board.network();
        widen(&self.output, &mut network.layers.output);
        fill_layers(&self.material_by_trait, network.material_by_trait.as_flattened_mut());
        fill_layers(&self.men_by_trait, &mut network.men_by_trait);
        for (step, old) in network.cards.steps.as_flattened_mut().iter_mut().zip(&self.steps) {
            widen(&old.direct, &mut step.direct);
            widen(&old.hidden, &mut step.hidden);
        }
        widen(&self.card_bias, &mut network.cards.bias);
        widen_each(&self.card_output, &mut network.cards.output);
        network
    }
}

fn widen<T: Copy>(narrow: &[T], wide: &mut [T]) {
    wide[..narrow.len()].copy_from_slice(narrow);
}

fn widen_each<T: Copy, const NARROW: usize, const WIDE: usize>(narrow: &[[T; NARROW]], wide: &mut [[T; WIDE]]) {
    narrow.iter().zip(wide).for_each(|(narrow, wide)| widen(narrow, wide));
}

fn fill_layers<const N: usize, const TRAITS: usize>(rows: &[[[i16; N]; TRAITS]], layers: &mut [TraitLayer]) {
    rows.iter().zip(layers).for_each(|(rows, layer)| *layer = TraitLayer::new(rows));
}
