//! Sets of squares held in one machine word.

use std::fmt::Debug;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Shl, Shr};

use super::random::combine;

pub trait Bits:
    'static
    + Copy
    + Debug
    + Default
    + Eq
    + Send
    + Sync
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + BitAndAssign
    + BitOrAssign
    + BitXorAssign
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const NONE: Self;

    fn bit(square: u8) -> Self;
    /// Keeps as many low bits of `wide` as fit.
    fn narrow(wide: u128) -> Self;
    fn count(self) -> u32;
    fn lowest(self) -> u8;
    fn highest(self) -> u8;
    fn wrapping_minus(self, other: Self) -> Self;
    fn hash_into(self, hash: u64) -> u64;

    #[inline(always)]
    fn any(self) -> bool {
        self != Self::NONE
    }

    #[inline(always)]
    fn has(self, square: u8) -> bool {
        (self & Self::bit(square)).any()
    }

    #[inline(always)]
    fn without_lowest(self) -> Self {
        self & self.wrapping_minus(Self::bit(0))
    }

    #[inline(always)]
    fn squares(self) -> Squares<Self> {
        Squares(self)
    }
}

/// The members of a set, lowest first.
pub struct Squares<B>(B);

impl<B: Bits> Iterator for Squares<B> {
    type Item = u8;

    #[inline(always)]
    fn next(&mut self) -> Option<u8> {
        if !self.0.any() {
            return None;
        }
        let square = self.0.lowest();
        self.0 = self.0.without_lowest();
        Some(square)
    }
}

macro_rules! implement_bits {
    ($($word:ty),*) => {$(
        impl Bits for $word {
            const NONE: Self = 0;

            #[inline(always)]
            fn bit(square: u8) -> Self {
                1 << square
            }

            #[inline(always)]
            fn narrow(wide: u128) -> Self {
                wide as Self
            }

            #[inline(always)]
            fn count(self) -> u32 {
                self.count_ones()
            }

            #[inline(always)]
            fn lowest(self) -> u8 {
                self.trailing_zeros() as u8
            }

            #[inline(always)]
            fn highest(self) -> u8 {
                (Self::BITS - 1 - self.leading_zeros()) as u8
            }

            #[inline(always)]
            fn wrapping_minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn hash_into(self, hash: u64) -> u64 {
                let low = combine(hash, self as u64);
                match self.checked_shr(64) {
                    Some(high) => combine(low, high as u64),
                    None => low,
                }
            }
        }
    )*};
}

implement_bits!(u32, u64, u128);
