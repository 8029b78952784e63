//! The solver's transposition table, which holds endgames and territories: proof numbers, entries and keys.

use super::params;
use crate::amazons::eval::Forecast;
use crate::amazons::geometry::{Geometry, Word};
use crate::game::Coordinates;
use crate::search::{Table, exp2};
use crate::util::random::mix;
use crate::util::simd::Cpu;

const _: () = assert!(std::mem::offset_of!(Entry, worth) == WORTH);
/// In every entry this byte is the logarithm of the nodes that it took. A full table drops the cheapest.
pub const WORTH: usize = 7;

/// Estimates of the nodes still needed to prove that the mover succeeds, and that it fails.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProofNumbers {
    pub proof: f32,
    pub disproof: f32,
}

impl ProofNumbers {
    pub const UNLIMITED: Self = Self { proof: f32::INFINITY, disproof: f32::INFINITY };

    #[inline(always)]
    pub fn solved(succeeds: bool) -> Self {
        if succeeds { Self { proof: 0.0, ..Self::UNLIMITED } } else { Self { disproof: 0.0, ..Self::UNLIMITED } }
    }

    /// A proof that is unlikely to exist counts as an expensive one.
    #[inline(always)]
    pub fn from_forecast(Forecast { odds, proof, disproof }: Forecast) -> Self {
        let doubt = |odds: f32| (params::safe_odds() - odds).max(0.0) * params::per_doubt();
        Self { proof: exp2(proof + doubt(odds) + params::proof_surcharge()), disproof: exp2(disproof + doubt(-odds)) }
    }

    /// Whether the mover looks likelier to succeed than to fail.
    #[inline(always)]
    pub fn is_favourite(self) -> bool {
        self.proof <= self.disproof
    }

    #[inline(always)]
    pub fn is_solved(self) -> bool {
        self.proof == 0.0 || self.disproof == 0.0
    }

    #[inline(always)]
    pub fn verdict(self) -> Option<bool> {
        self.is_solved().then_some(self.proof == 0.0)
    }
}

/// What the table holds about an endgame.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Entry {
    /// More spare moves never hurt, so the most that fail and the fewest that succeed sum up all that is proved.
    fails_with: i8,
    succeeds_with: i8,
    /// The upper 16 bits of the proof numbers of the last unfinished search, and the spare moves that it had.
    numbers: [u16; 2],
    spare: i8,
    worth: u8,
}

impl Entry {
    pub const UNKNOWN: Self = Self { fails_with: i8::MIN, succeeds_with: i8::MAX, numbers: [0; 2], spare: 0, worth: 0 };

    #[inline(always)]
    pub fn numbers(self, spare: i32) -> Option<ProofNumbers> {
        if spare >= self.succeeds_with.into() || spare <= self.fails_with.into() {
            return Some(ProofNumbers::solved(spare >= self.succeeds_with.into()));
        }
        let [proof, disproof] = self.numbers.map(|high| f32::from_bits(u32::from(high) << 16));
        (spare == i32::from(self.spare) && proof > 0.0).then_some(ProofNumbers { proof, disproof })
    }

    /// The fewest spare moves that succeed, if that is known.
    #[inline(always)]
    pub fn least_spare(self) -> Option<i32> {
        (self.fails_with + 1 == self.succeeds_with).then_some(self.succeeds_with.into())
    }

    #[inline(always)]
    pub fn learn(&mut self, spare: i32, numbers: ProofNumbers, nodes: u64) {
        debug_assert!(spare.abs() < i8::MAX.into(), "the ends of the range stand for what is unknown");
        let spare = spare as i8;
        match numbers.verdict() {
            Some(true) => self.succeeds_with = self.succeeds_with.min(spare),
            Some(false) => self.fails_with = self.fails_with.max(spare),
            None => {
                self.spare = spare;
                self.numbers = [numbers.proof, numbers.disproof].map(|number| (number.to_bits() >> 16) as u16);
            }
        }
        debug_assert!(self.fails_with < self.succeeds_with, "more spare moves never hurt");
        self.worth = self.worth.max((nodes + 2).ilog2() as u8);
    }
}

/// Entries of different kinds, or from boards of different widths, must have keys with different scrambled salts.
#[derive(Clone, Copy)]
pub struct ProofTable<'a>(pub Table<'a>);

impl ProofTable<'_> {
    #[inline(always)]
    pub fn prefetch(&self, cpu: impl Cpu, key: u64) {
        self.0.prefetch(cpu, key);
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<[u8; 8]> {
        self.0.get(key).map(u64::to_ne_bytes)
    }

    #[inline(always)]
    pub fn put(&self, key: u64, entry: [u8; 8]) {
        self.0.put(key, u64::from_ne_bytes(entry), |old| old.to_ne_bytes()[WORTH].into());
    }
}

/// A key for the shape that three sets of squares form. Shifting, rotating or mirroring the shape does not change it.
#[inline(always)]
pub fn shape_key<W: Word>(geometry: &Geometry<W>, sets: [W; 3], salt: u64) -> u64 {
    let (mut least, mut most) = ([u8::MAX; 2], [0; 2]);
    for square in (sets[0] | sets[1] | sets[2]).squares() {
        let Coordinates { file, rank } = Coordinates::at(square, geometry.files);
        (least, most) = ([least[0].min(file), least[1].min(rank)], [most[0].max(file), most[1].max(rank)]);
    }
    let mut keys = [0u64; 8];
    for (kind, set) in (1..).zip(sets) {
        for square in set.squares() {
            let Coordinates { file, rank } = Coordinates::at(square, geometry.files);
            let (files, ranks) = ([file - least[0], most[0] - file], [rank - least[1], most[1] - rank]);
            for (view, key) in keys.iter_mut().enumerate() {
                let (across, up) = (files[view & 1], ranks[view >> 1 & 1]);
                let place = if view < 4 { across << 4 | up } else { up << 4 | across };
                *key ^= mix(kind << 8 | u64::from(place));
            }
        }
    }
    mix(keys.into_iter().fold(u64::MAX, u64::min) ^ mix(salt))
}
