//! Squares and bitboards.

use std::fmt::Debug;

use derive_more::with_trait::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Shl, Shr};

use super::random::combine;

/// A square by its number, `rank * files + file`, counted from 0 at a1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(pub u8);

impl Square {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A set of squares. Bit `n` stands for square `n`.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    BitAnd,
    BitAndAssign,
    BitOr,
    BitOrAssign,
    BitXor,
    BitXorAssign,
    Not,
    Shl,
    Shr,
)]
#[repr(transparent)]
pub struct Bitboard<W>(pub W);

pub type Bitboard32 = Bitboard<u32>;
pub type Bitboard64 = Bitboard<u64>;
pub type Bitboard128 = Bitboard<u128>;

/// A [`Bitboard`] of any width.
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

    fn bit(square: Square) -> Self;
    /// Keeps as many low bits of `wide` as fit.
    fn narrow(wide: Bitboard128) -> Self;
    fn widen(self) -> Bitboard128;
    fn count(self) -> u32;
    fn lowest(self) -> Square;
    fn highest(self) -> Square;
    fn wrapping_minus(self, other: Self) -> Self;
    fn hash_into(self, hash: u64) -> u64;

    #[inline(always)]
    fn any(self) -> bool {
        self != Self::NONE
    }

    #[inline(always)]
    fn has(self, square: Square) -> bool {
        (self & Self::bit(square)).any()
    }

    #[inline(always)]
    fn without_lowest(self) -> Self {
        self & self.wrapping_minus(Self::bit(Square(0)))
    }

    /// All squares with a lower number than `square`.
    #[inline(always)]
    fn below(square: Square) -> Self {
        Self::bit(square).wrapping_minus(Self::bit(Square(0)))
    }

    /// Lowest first.
    #[inline(always)]
    fn squares(mut self) -> impl Iterator<Item = Square> {
        std::iter::from_fn(move || {
            let square = self.any().then(|| self.lowest())?;
            self = self.without_lowest();
            Some(square)
        })
    }
}

/// The indices of the set bits, for a word that is not a bitboard.
#[inline(always)]
pub fn ones(word: u32) -> impl Iterator<Item = usize> {
    Bitboard(word).squares().map(Square::index)
}

macro_rules! implement_bits {
    ($($word:ty),*) => {$(
        impl Bits for Bitboard<$word> {
            const NONE: Self = Self(0);

            #[inline(always)]
            fn bit(square: Square) -> Self {
                debug_assert!(u32::from(square.0) < <$word>::BITS);
                Self(1 << square.0)
            }

            #[inline(always)]
            fn narrow(wide: Bitboard128) -> Self {
                Self(wide.0 as $word)
            }

            fn widen(self) -> Bitboard128 {
                Bitboard(self.0.into())
            }

            #[inline(always)]
            fn count(self) -> u32 {
                self.0.count_ones()
            }

            #[inline(always)]
            fn lowest(self) -> Square {
                Square(self.0.trailing_zeros() as u8)
            }

            #[inline(always)]
            fn highest(self) -> Square {
                debug_assert!(self.any());
                Square((<$word>::BITS - 1 - self.0.leading_zeros()) as u8)
            }

            #[inline(always)]
            fn wrapping_minus(self, other: Self) -> Self {
                Self(self.0.wrapping_sub(other.0))
            }

            #[inline(always)]
            fn hash_into(self, hash: u64) -> u64 {
                let low = combine(hash, self.0 as u64);
                match self.0.checked_shr(64) {
                    Some(high) => combine(low, high as u64),
                    None => low,
                }
            }
        }
    )*};
}

implement_bits!(u32, u64, u128);
