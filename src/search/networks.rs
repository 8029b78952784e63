//! The weights of a network: little-endian 16-bit integers in the order of its fields, as
//! `scripts/train.py` writes them.

use std::path::Path;
use std::sync::OnceLock;
use std::{fs, io};

use bytemuck::Pod;

pub struct Weights<Network> {
    embedded: &'static [u8],
    loaded: OnceLock<Box<Network>>,
}

impl<Network: Pod> Weights<Network> {
    pub const fn new(embedded: &'static [u8]) -> Self {
        Self { embedded, loaded: OnceLock::new() }
    }

    pub fn network(&self) -> &Network {
        self.loaded.get_or_init(|| decode(self.embedded).expect("the embedded weights fit their network"))
    }

    /// Uses the weights in `file` rather than the embedded ones. Call it before any evaluation.
    pub fn replace(&self, file: &Path) -> io::Result<()> {
        let wrong_size = || io::Error::other(format!("this game's weights take {} bytes", size_of::<Network>()));
        if fs::metadata(file)?.len() != size_of::<Network>() as u64 {
            return Err(wrong_size());
        }
        let network = decode(&fs::read(file)?).ok_or_else(wrong_size)?;
        self.loaded.set(network).map_err(|_| io::Error::other("the weights are already in use"))
    }
}

fn decode<Network: Pod>(bytes: &[u8]) -> Option<Box<Network>> {
    let mut network = bytemuck::zeroed_box::<Network>();
    let weights: &mut [i16] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut *network));
    for (weight, pair) in weights.iter_mut().zip(bytes.as_chunks().0) {
        *weight = i16::from_le_bytes(*pair);
    }
    (bytes.len() == size_of::<Network>()).then_some(network)
}
