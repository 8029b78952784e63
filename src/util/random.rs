//! Seeded random numbers and hashing.
//!
//! A seed must give the same deal in every release, which no random number crate promises.

pub const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// SplitMix64's finaliser: a bijection in which every input bit affects every output bit.
#[inline(always)]
pub const fn mix(mut word: u64) -> u64 {
    word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

/// Folds `word` into a running hash.
#[inline(always)]
pub const fn combine(hash: u64, word: u64) -> u64 {
    mix(hash.wrapping_add(GOLDEN_RATIO) ^ word)
}

/// Hashes a list of strings. These hashes are stored in records, so the algorithm must not change.
pub fn hash_text(texts: impl IntoIterator<Item = impl AsRef<str>>) -> u64 {
    let add = |hash, text: &str| text.bytes().chain([0]).fold(hash, |hash, byte| combine(hash, byte.into()));
    texts.into_iter().fold(0, |hash, text| add(hash, text.as_ref()))
}

/// A seed that differs from run to run.
pub fn fresh_seed() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    // `RandomState` is not random in WebAssembly, so the time is hashed too.
    RandomState::new().hash_one(super::clock::Instant::now())
}

/// The SplitMix64 generator.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_RATIO);
        mix(self.0)
    }

    /// A number in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.word()) * bound as u128) >> 64) as usize
    }

    /// A number in `0.0..1.0`.
    pub fn fraction(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// Draws an index with a probability proportional to its weight. Returns 0 if no weight is positive.
    pub fn weighted(&mut self, mut weights: impl Iterator<Item = f64> + Clone) -> usize {
        let mut left = self.fraction() * weights.clone().sum::<f64>();
        let is_drawn = |weight| {
            left -= weight;
            left < 0.0
        };
        weights.position(is_drawn).unwrap_or(0)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
