//! A file of Amazons weights.

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};

use super::format1::Format1Network;
use super::networks::ValueNetwork;
use super::policy::PolicyNetwork;
use crate::search::{Weights, decode_network};

/// Each network comes twice: for the side that is to slide, and for the one that is to shoot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct StageNetworks {
    pub value: [ValueNetwork; 2],
    pub policy: [PolicyNetwork; 2],
}

#[derive(Clone)]
pub struct NetworkSet {
    pub stages: Arc<StageNetworks>,
    /// Takes the place of both value networks.
    pub format1: Option<Arc<Format1Network>>,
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
        // The size tells the formats apart.
        const { assert!(size_of::<Format1Network>() != Self::BYTES) };
        Some(Arc::new(match decode_network::<Format1Network>(bytes) {
            Some(network) => Self { stages: Arc::clone(&Self::built_in().stages), format1: Some(network.into()) },
            None => Self { stages: decode_network::<StageNetworks>(bytes)?.into(), format1: None },
        }))
    }
}
