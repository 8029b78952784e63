//! The instructions of `v128.rs` in WebAssembly. Each name ends in the width of its lanes.

use std::arch::wasm32::*;

use bytemuck::{Pod, Zeroable, must_cast as cast, zeroed};

use super::cpu::{ByteWeights, UNITS};

pub const NAME: &str = "simd128";

/// Defines a method for each line of a table.
macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident($this:ident $(, $argument:ident: $type:ty)*) = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name($this $(, $argument: $type)*) -> Self {
            Self($body)
        }
    )*};
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Vector(v128);

impl Vector {
    pub const ZERO: Self = zeroed();

    instructions! {
        and(self, other: Self) = v128_and(self.0, other.0);
        or(self, other: Self) = v128_or(self.0, other.0);
        and_not(self, other: Self) = v128_andnot(self.0, other.0);
        add_16(self, other: Self) = i16x8_add(self.0, other.0);
        rectify_16(self) = i16x8_max(self.0, Self::ZERO.0);
        saturating_add_16(self, other: Self) = i16x8_add_sat(self.0, other.0);
        /// The first and the last eight bytes, in 16 bits.
        low_8(self) = u16x8_extend_low_u8x16(self.0);
        high_8(self) = u16x8_extend_high_u8x16(self.0);
        /// The sum of each pair of products, in 32 bits.
        dot_16(self, other: Self) = i32x4_dot_i16x8(self.0, other.0);
        add_32(self, other: Self) = i32x4_add(self.0, other.0);
        /// The maximum in each lane, ignoring values of `other` that are not less than `bound`.
        max_below_32(self, other: Self, bound: Self) =
            i32x4_max(self.0, v128_bitselect(other.0, i32x4_splat(i32::MIN), i32x4_lt(other.0, bound.0)));
        add_64(self, other: Self) = i64x2_add(self.0, other.0);
        negate_64(self) = i64x2_neg(self.0);
        up_64(self, bits: u32) = u64x2_shl(self.0, bits);
        down_64(self, bits: u32) = u64x2_shr(self.0, bits);
        is_zero_64(self) = i64x2_eq(self.0, Self::ZERO.0);
        ones_8(self) = u8x16_popcnt(self.0);
        /// The sums of adjacent bytes in both vectors. Each sum must be less than 256.
        add_pairs_8(self, high: Self) =
            u8x16_narrow_i16x8(u16x8_extadd_pairwise_u8x16(self.0), u16x8_extadd_pairwise_u8x16(high.0));
        /// The even bytes, and then the odd ones.
        unzip_8(self) = u8x16_shuffle::<0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15>(self.0, self.0);
    }

    /// The lanes of both vectors, shifted right and saturated to 16 bits.
    #[inline(always)]
    pub fn narrow_32<const SHIFT: i32>(self, high: Self) -> Self {
        Self(i16x8_narrow_i32x4(i32x4_shr(self.0, SHIFT as u32), i32x4_shr(high.0, SHIFT as u32)))
    }

    /// The lanes of both vectors, shifted right and clamped to bytes from 0 to 127.
    #[inline(always)]
    pub fn activate_16<const SHIFT: i32>(self, high: Self) -> Self {
        Self(i8x16_max(
            i8x16_narrow_i16x8(i16x8_shr(self.0, SHIFT as u32), i16x8_shr(high.0, SHIFT as u32)),
            Self::ZERO.0,
        ))
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        v128_any_true(self.0)
    }
}

/// The sum of each pair of products, in 16 bits. The relaxed instruction is exact here, because implementations differ
/// only for counts over 127.
#[inline(always)]
fn dot_8(weights: v128, counts: v128) -> v128 {
    if cfg!(target_feature = "relaxed-simd") {
        return i16x8_relaxed_dot_i8x16_i7x16(weights, counts);
    }
    let low = i16x8_mul(i16x8_shr(i16x8_shl(weights, 8), 8), v128_and(counts, i16x8_splat(0xff)));
    i16x8_add(low, i16x8_mul(i16x8_shr(weights, 8), u16x8_shr(counts, 8)))
}

/// Each output's weighted sum of all the inputs, wrapping.
#[inline(always)]
pub fn weigh<'a, const GROUPS: usize>(
    inputs: impl IntoIterator<Item = &'a [u8; 8]>,
    weights: &[ByteWeights; GROUPS],
) -> [Vector; UNITS / 8] {
    // Each output has two sums side by side, one for each pair of four counts.
    let mut parts = [[Vector::ZERO.0; 2]; UNITS / 8];
    for (&eight, weights) in inputs.into_iter().zip(weights) {
        for (four, weights) in cast::<_, [[i8; 4]; 2]>(eight).into_iter().zip(weights) {
            let four = i32x4_splat(cast(four));
            for (part, &weights) in parts.as_flattened_mut().iter_mut().zip(weights.as_chunks::<4>().0) {
                *part = i16x8_add(*part, dot_8(cast(weights), four));
            }
        }
    }
    parts.map(|[a, b]| {
        let (even, odd) =
            (i16x8_shuffle::<0, 2, 4, 6, 8, 10, 12, 14>(a, b), i16x8_shuffle::<1, 3, 5, 7, 9, 11, 13, 15>(a, b));
        Vector(i16x8_add(even, odd))
    })
}
