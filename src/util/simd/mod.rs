//! The vector operations of the evaluations, with one implementation for each instruction set.
//!
//! Hot code is generic over a [`Cpu`] and inlined into [`Cpu::run`], so it is compiled once for
//! each instruction set. [`with_cpu`] picks one at run time.
//!
//! The kernels use `must_cast`, because a debug build does not inline `bytemuck::cast`, which triples their time.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx512;
mod cpu;
#[cfg(target_arch = "aarch64")]
#[allow(unsafe_code)]
#[path = "neon.rs"]
mod instructions;
#[cfg(target_feature = "simd128")]
#[path = "simd128.rs"]
mod instructions;
mod scalar;
#[cfg(test)]
mod tests;
#[cfg(any(target_arch = "aarch64", target_feature = "simd128"))]
mod v128;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64", target_feature = "simd128"))]
mod wide;

pub use cpu::{ByteWeights, Counts, Cpu, DenseWeights, InstructionSet, Lanes, MAX_LANES, UNITS};
pub(crate) use cpu::{compiled_for, with_cpu};
pub use scalar::Scalar;
