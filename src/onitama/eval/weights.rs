//! Loads the network from a file of either format.

use std::sync::{Arc, LazyLock};

use super::format1::Format1;
use super::network::Network;
use super::parameters::Parameters;
use crate::search::{Weights, decode_network};

impl Weights for Network {
    const BYTES: usize = size_of::<Parameters>();

    fn decode(bytes: &[u8]) -> Option<Arc<Self>> {
        // The size tells the formats apart.
        const { assert!(size_of::<Format1>() != Self::BYTES) };
        let mut network = bytemuck::zeroed_box::<Self>();
        match decode_network::<Format1>(bytes) {
            Some(weights) => weights.fill(&mut network),
            None => decode_network::<Parameters>(bytes)?.fill(&mut network),
        }
        Some(network.into())
    }

    fn built_in() -> Arc<Self> {
        static NETWORK: LazyLock<Arc<Network>> =
            LazyLock::new(|| Network::decode(include_bytes!("weights.bin")).expect("the weights fit their network"));
        Arc::clone(&NETWORK)
    }
}
