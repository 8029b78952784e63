//! The input of a search: the position, the limits, the options, the skill level and the networks.

use std::any::Any;
use std::sync::Arc;

use bytemuck::Pod;

use super::limits::Limits;
use super::score::Score;
use super::table::Table;
use crate::game::Rules;
use crate::util::random::{Random, combine};
use crate::util::simd::InstructionSet;

/// The depth of each skill level below full strength.
const SKILL_DEPTHS: [u32; 20] = [1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4, 5, 6, 7, 8, 10, 12];
const SKILL_CANDIDATES: usize = 4;
/// The most centipawns by which a move is misjudged, for each level below full strength.
const ERROR_PER_LEVEL: f64 = 8.0;

/// Everything that determines a search's result, apart from what earlier searches left in memory.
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
            completes_pv: !limits.result_only,
            options: Options::default(),
        }
    }

    /// How many moves need a score: those shown, and those that a low skill level picks from.
    pub fn lines_wanted(&self) -> usize {
        self.options.multipv.max(self.options.skill.candidates()).min(self.moves.len())
    }

    /// Whether `moves` leaves out some legal moves.
    pub fn is_restricted(&self) -> bool {
        self.position.perft(1, self.options.instruction_set, &|| false) != Some(self.moves.len() as u64)
    }
}

/// The settings that persist between searches.
#[derive(Clone)]
pub struct Options {
    pub threads: usize,
    pub multipv: usize,
    pub skill: Skill,
    pub instruction_set: InstructionSet,
    pub networks: Networks,
    /// A table for the Amazons solver that several engines share. It replaces the one in their own memory.
    pub shared_proofs: Option<Table<'static>>,
}

impl Default for Options {
    fn default() -> Self {
        let (instruction_set, networks) = (InstructionSet::best(), Networks::default());
        Self { threads: 1, multipv: 1, skill: Skill::FULL, instruction_set, networks, shared_proofs: None }
    }
}

/// Weakens play for human opponents. A low level overlooks some of its moves, searches the others less deeply, and
/// misjudges the best few.
#[derive(Clone, Copy, Debug)]
pub struct Skill {
    pub level: u32,
    pub seed: u64,
}

impl Skill {
    pub const FULL: Self = Self { level: 20, seed: 0 };

    fn handicap(self) -> u32 {
        Self::FULL.level - self.level
    }

    pub fn is_full(self) -> bool {
        self.handicap() == 0
    }

    pub fn solves_endings(self) -> bool {
        self.level > 10
    }

    pub fn depth(self) -> Option<u32> {
        SKILL_DEPTHS.get(self.level as usize).copied()
    }

    /// How many of the best moves it chooses among.
    pub fn candidates(self) -> usize {
        if self.is_full() { 1 } else { SKILL_CANDIDATES }
    }

    /// Drops the moves that this level does not notice. That is how it misses a win, or the only answer to a threat.
    pub fn overlook<M: Copy>(self, moves: &mut Vec<M>, attention: Attention, position_key: u64) {
        let exponent = attention.at_level_0 + attention.per_level * f64::from(self.level);
        if !self.is_full() && exponent < 1.0 {
            let share = (moves.len() as f64).powf(exponent - 1.0);
            let mut random = Random::new(combine(!self.seed, position_key));
            let last_resort = moves[random.below(moves.len())];
            moves.retain(|_| random.fraction() < share);
            moves.extend(moves.is_empty().then_some(last_resort));
        }
    }

    /// The index of the best score after noise is added to each.
    pub fn choose(self, scores: impl Iterator<Item = Score>, position_key: u64) -> usize {
        if self.is_full() {
            return 0;
        }
        let max_error = ERROR_PER_LEVEL * f64::from(self.handicap());
        let mut random = Random::new(combine(self.seed, position_key));
        let misjudged = scores.map(|score| f64::from(score.rank()) + max_error * random.fraction());
        misjudged.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(chosen, _)| chosen)
    }
}

/// Of n legal moves, a skill level notices about n to the power of `at_level_0 + per_level * level`. Each game has its
/// own numbers, so that level 0 is as strong as the `greedy` bot, and each level adds about 100 Elo.
#[derive(Clone, Copy)]
pub struct Attention {
    pub at_level_0: f64,
    pub per_level: f64,
}

/// A game's networks. Their file has the fields in order as little-endian integers, as `scripts/train.py` writes it.
pub trait Weights: Sized + Send + Sync + 'static {
    /// The file size in the current format.
    const BYTES: usize;

    fn built_in() -> Arc<Self>;

    fn decode(bytes: &[u8]) -> Option<Arc<Self>>;
}

/// Returns `None` if `bytes` is not exactly the size of the network.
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

    /// On failure, returns the expected file size.
    pub fn replace<N: Weights>(&mut self, bytes: &[u8]) -> Result<(), usize> {
        N::decode(bytes).map(|network| self.insert(network)).ok_or(N::BYTES)
    }

    pub fn insert<N: Weights>(&mut self, network: Arc<N>) {
        self.0.retain(|old| !old.is::<N>());
        self.0.push(network);
    }
}
