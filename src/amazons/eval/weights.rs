//! A file of Amazons weights.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};

use super::networks::ValueNetwork;
use super::policy::PolicyNetwork;
use crate::amazons::board::{Board, Stage};
use crate::amazons::geometry::Geometry;
use crate::search::{Weights, decode_network};
use crate::util::bits::Bitboard128;

/// Each network comes twice: for the side that is to slide, and for the one that is to shoot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct StageNetworks {
    pub value: [ValueNetwork; 2],
    pub policy: [PolicyNetwork; 2],
}

/// Scores a board for its side to move, in centipawns.
pub type ValueFunction = dyn Fn(&Geometry<Bitboard128>, Board<Bitboard128>, Stage) -> i32 + Send + Sync;

#[derive(Clone)]
pub struct NetworkSet {
    pub stages: Arc<StageNetworks>,
    /// Takes the place of both value networks.
    pub value_override: Option<Arc<ValueFunction>>,
}

impl Weights for NetworkSet {
    const BYTES: usize = size_of::<StageNetworks>();

    fn built_in() -> Arc<Self> {
        static NETWORKS: LazyLock<Arc<NetworkSet>> = LazyLock::new(|| {
            NetworkSet::decode(include_bytes!("weights.bin")).expect("the weights fit their networks")
        });
        Arc::clone(&NETWORKS)
    }

    fn decode(bytes: &[u8]) -> Option<Arc<Self>> {
        Some(Arc::new(Self { stages: decode_network::<StageNetworks>(bytes)?.into(), value_override: None }))
    }
}
