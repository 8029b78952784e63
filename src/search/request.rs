//! What a search is asked: the position, the limits, the options and the networks.

use std::any::Any;
use std::sync::Arc;

use bytemuck::Pod;

use super::limits::Limits;
use super::skill::Skill;
use crate::game::Rules;
use crate::util::simd::InstructionSet;

/// What stays the same from one search to the next.
#[derive(Clone)]
pub struct Options {
    pub threads: usize,
    pub multipv: usize,
    pub skill: Skill,
    pub instruction_set: InstructionSet,
    pub networks: Networks,
}

impl Default for Options {
    fn default() -> Self {
        let (instruction_set, networks) = (InstructionSet::best(), Networks::default());
        Self { threads: 1, multipv: 1, skill: Skill::FULL, instruction_set, networks }
    }
}

/// Everything that decides what a search answers, apart from what earlier searches learned.
#[derive(Clone)]
pub struct Request<G: Rules> {
    pub position: G,
    /// The moves to choose from; never empty.
    pub moves: Vec<G::Move>,
    /// The positions that draw the game by repetition if they occur again.
    pub drawing: Vec<G>,
    pub limits: Limits,
    /// Whether a proof's principal variation is completed by an extra search.
    pub completes_pv: bool,
    pub options: Options,
}

impl<G: Rules> Request<G> {
    pub fn new(position: G, limits: Limits) -> Self {
        Self {
            position,
            moves: position.legal_moves(),
            drawing: Vec::new(),
            limits,
            completes_pv: true,
            options: Options::default(),
        }
    }

    /// How many moves need a score: those shown, and those that a low skill level picks from.
    pub fn lines_wanted(&self) -> usize {
        self.options.multipv.max(self.options.skill.candidates(self.moves.len())).min(self.moves.len())
    }

    pub fn is_restricted(&self) -> bool {
        self.position.perft(1, self.options.instruction_set, &|| false) != Some(self.moves.len() as u64)
    }
}

/// A game's networks. Their file holds little-endian integers in the order of the fields, as `scripts/train.py` writes it.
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

/// The networks that replace the built-in ones.
#[derive(Clone, Default)]
pub struct Networks(Vec<Arc<dyn Any + Send + Sync>>);

impl Networks {
    pub fn get<N: Weights>(&self) -> Arc<N> {
        self.0.iter().find_map(|network| Arc::clone(network).downcast().ok()).unwrap_or_else(N::built_in)
    }

    /// Fails with the number of bytes that the network takes.
    pub fn replace<N: Weights>(&mut self, bytes: &[u8]) -> Result<(), usize> {
        N::decode(bytes).map(|network| self.insert(network)).ok_or(N::BYTES)
    }

    pub fn insert<N: Weights>(&mut self, network: Arc<N>) {
        self.0.retain(|old| !old.is::<N>());
        self.0.push(network);
    }
}
