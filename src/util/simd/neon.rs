//! The instructions of `v128.rs` on ARM. Each name ends in the width of its lanes.

use std::arch::aarch64::*;

use bytemuck::{Pod, Zeroable, must_cast as cast, zeroed};

use super::cpu::{ByteWeights, UNITS};

pub const NAME: &str = "neon";

/// Defines a method for each line of a table.
macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident($this:ident $(, $argument:ident: $type:ty)*) = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name($this $(, $argument: $type)*) -> Self {
            // SAFETY: the target has NEON.
            cast(unsafe { $body })
        }
    )*};
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Vector(uint64x2_t);

impl Vector {
    pub const ZERO: Self = zeroed();

    instructions! {
        and(self, other: Self) = vandq_u64(self.0, other.0);
        or(self, other: Self) = vorrq_u64(self.0, other.0);
        and_not(self, other: Self) = vbicq_u64(self.0, other.0);
        add_16(self, other: Self) = vaddq_s16(cast(self), cast(other));
        rectify_16(self) = vmaxq_s16(cast(self), cast(Self::ZERO));
        saturating_add_16(self, other: Self) = vqaddq_s16(cast(self), cast(other));
        /// The first and the last eight bytes, in 16 bits.
        low_8(self) = vmovl_u8(vget_low_u8(cast(self)));
        high_8(self) = vmovl_high_u8(cast(self));
        add_32(self, other: Self) = vaddq_s32(cast(self), cast(other));
        /// The maximum in each lane, ignoring values of `other` that are not less than `bound`.
        max_below_32(self, other: Self, bound: Self) =
            vbslq_s32(vcltq_s32(cast(other), cast(bound)), vmaxq_s32(cast(self), cast(other)), cast(self));
        add_64(self, other: Self) = vaddq_u64(self.0, other.0);
        negate_64(self) = vnegq_s64(cast(self));
        up_64(self, bits: u32) = vshlq_u64(self.0, vdupq_n_s64(bits.into()));
        down_64(self, bits: u32) = vshlq_u64(self.0, vdupq_n_s64(-i64::from(bits)));
        is_zero_64(self) = vceqzq_u64(self.0);
        ones_8(self) = vcntq_u8(cast(self));
        /// The sums of adjacent bytes in both vectors. Each sum must be less than 256.
        add_pairs_8(self, high: Self) = vpaddq_u8(cast(self), cast(high));
        /// The even bytes, and then the odd ones.
        unzip_8(self) = vqtbl1q_u8(cast(self), cast([0u8, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15]));
    }

    /// The sum of each pair of products, in 32 bits.
    #[inline(always)]
    pub fn dot_16(self, other: Self) -> Self {
        // SAFETY: the target has NEON.
        cast(unsafe {
            let (a, b) = (cast(self), cast(other));
            vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))
        })
    }

    /// The lanes of both vectors, shifted right and saturated to 16 bits.
    #[inline(always)]
    pub fn narrow_32<const SHIFT: i32>(self, high: Self) -> Self {
        // SAFETY: the target has NEON.
        cast(unsafe { vqshrn_high_n_s32::<SHIFT>(vqshrn_n_s32::<SHIFT>(cast(self)), cast(high)) })
    }

    /// The lanes of both vectors, shifted right and clamped to bytes from 0 to 127.
    #[inline(always)]
    pub fn activate_16<const SHIFT: i32>(self, high: Self) -> Self {
        // SAFETY: the target has NEON.
        cast(unsafe {
            vmaxq_s8(vqshrn_high_n_s16::<SHIFT>(vqshrn_n_s16::<SHIFT>(cast(self)), cast(high)), vdupq_n_s8(0))
        })
    }

    #[inline(always)]
    pub fn any(self) -> bool {
        // SAFETY: the target has NEON.
        unsafe { vmaxvq_u32(cast(self)) != 0 }
    }
}

/// Each output's weighted sum of all the inputs, wrapping.
#[inline(always)]
pub fn weigh<'a, const GROUPS: usize>(
    inputs: impl IntoIterator<Item = &'a [u8; 8]>,
    weights: &[ByteWeights; GROUPS],
) -> [Vector; UNITS / 8] {
    let mut sums: [[int16x8_t; 2]; UNITS / 16] = zeroed();
    for (&eight, weights) in inputs.into_iter().zip(weights) {
        for (four, weights) in cast::<_, [[i8; 4]; 2]>(eight).into_iter().zip(weights) {
            for ([low, high], weights) in sums.iter_mut().zip(weights.as_chunks::<16>().0) {
                // SAFETY: the target has NEON, and the load reads the 64 bytes of `weights`. It sorts them by input.
                unsafe {
                    let int8x16x4_t(a, b, c, d) = vld4q_s8(weights.as_ptr().cast());
                    for (count, weights) in four.into_iter().zip([a, b, c, d]) {
                        *low = vmlal_s8(*low, vget_low_s8(weights), vdup_n_s8(count));
                        *high = vmlal_high_s8(*high, weights, vdupq_n_s8(count));
                    }
                }
            }
        }
    }
    cast(sums)
}
