//! Amazons weights in formats 1 and 2. Their networks replace the outputs of the built-in one, and run without SIMD.

mod format1;
mod format2;

use std::sync::Arc;

use self::format1::Format1;
use self::format2::Format2;
use crate::amazons::{Evaluation, NetworkSet};
use crate::search::{Networks, Weights, decode_network};

/// Returns `None` unless `bytes` has the size of one of these formats.
pub fn load_amazons_weights(networks: &mut Networks, bytes: &[u8]) -> Option<()> {
    let mut set = NetworkSet::clone(&NetworkSet::built_in());
    if let Some(network) = decode_network::<Format1>(bytes) {
        set.value = Some(Arc::new(move |geometry, board, stage| {
            // This format gives no lead, so its score is used instead.
            let centipawns = network.evaluate(geometry, board, stage);
            Evaluation { centipawns, lead: centipawns }
        }));
    } else {
        let value = decode_network::<Format2>(bytes)?;
        let policy = value.clone();
        set.value = Some(Arc::new(move |geometry, board, stage| value.evaluate(geometry, board, stage)));
        set.policy = Some(Arc::new(move |geometry, board, stage| policy.policy(geometry, board, stage)));
    }
    networks.insert(Arc::new(set));
    Some(())
}
