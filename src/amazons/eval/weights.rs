//! A file of Amazons weights: the networks for any board, and after them those for particular boards.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};

use super::format1::Format1Network;
use super::policy::PolicyNetwork;
use super::value::ValueNetwork;
use crate::amazons::position::Position;
use crate::search::{Weights, decode_network};
use crate::util::bits::Bits;

/// Each network comes twice: for the side that is to slide, and for the one that is to shoot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct BoardNetworks {
    /// The files, the ranks and each side's amazons.
    board: [i16; 3],
    padding: [i16; 29],
    pub value: [ValueNetwork; 2],
    pub policy: [PolicyNetwork; 2],
}

pub struct NetworkSet {
    /// Never empty.
    boards: Vec<Arc<BoardNetworks>>,
    /// Takes the place of every value network.
    pub format1: Option<Arc<Format1Network>>,
}

impl NetworkSet {
    pub fn for_position(&self, position: &Position) -> Arc<BoardNetworks> {
        let amazons = position.board.ours.count().max(position.board.theirs.count());
        let board = [position.geometry.files.into(), position.geometry.ranks.into(), amazons as i16];
        Arc::clone(self.boards.iter().find(|networks| networks.board == board).unwrap_or(&self.boards[0]))
    }
}

impl Weights for NetworkSet {
    const BYTES: usize = size_of::<BoardNetworks>();

    fn built_in() -> Arc<Self> {
        static NETWORKS: LazyLock<Arc<NetworkSet>> = LazyLock::new(|| {
            NetworkSet::decode(include_bytes!("weights.bin")).expect("the weights fit their networks")
        });
        Arc::clone(&NETWORKS)
    }

    fn decode(bytes: &[u8]) -> Option<Arc<Self>> {
        // The size tells the formats apart.
        const { assert!(!size_of::<Format1Network>().is_multiple_of(Self::BYTES)) };
        if let Some(network) = decode_network::<Format1Network>(bytes) {
            return Some(Arc::new(Self { boards: Self::built_in().boards.clone(), format1: Some(network.into()) }));
        }
        let boards = bytes.chunks(Self::BYTES).map(|bytes| decode_network(bytes).map(Arc::from));
        let boards = boards.collect::<Option<Vec<_>>>().filter(|boards| !boards.is_empty())?;
        Some(Arc::new(Self { boards, format1: None }))
    }
}
