//! The networks that an engine evaluates with. A file of weights holds little-endian
//! integers in the order of the network's fields, as `scripts/train.py` writes them.

use std::any::Any;
use std::sync::Arc;

use bytemuck::Pod;

/// All that a game has learned.
pub trait Weights: Sized + Send + Sync + 'static {
    /// The size of a file in today's format.
    const BYTES: usize;

    fn built_in() -> Arc<Self>;

    fn decode(bytes: &[u8]) -> Option<Arc<Self>>;
}

/// `None` unless there are exactly as many bytes as the network takes.
pub fn decode_network<N: Pod>(bytes: &[u8]) -> Option<Box<N>> {
    let mut network = bytemuck::zeroed_box::<N>();
    let weights: &mut [i16] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut *network));
    for (weight, pair) in weights.iter_mut().zip(bytes.as_chunks().0) {
        *weight = i16::from_le_bytes(*pair);
    }
    (bytes.len() == size_of::<N>()).then_some(network)
}

/// Those that replace the built-in ones.
#[derive(Clone, Default)]
pub struct Networks(Vec<Arc<dyn Any + Send + Sync>>);

impl Networks {
    pub fn get<N: Weights>(&self) -> Arc<N> {
        self.0.iter().find_map(|network| Arc::clone(network).downcast().ok()).unwrap_or_else(N::built_in)
    }

    /// Fails with the number of bytes that the network takes.
    pub fn replace<N: Weights>(&mut self, bytes: &[u8]) -> Result<(), usize> {
        let network = N::decode(bytes).ok_or(N::BYTES)?;
        self.0.retain(|old| !old.is::<N>());
        self.0.push(network);
        Ok(())
    }
}
