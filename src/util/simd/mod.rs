//! The choice of instruction set, and the vector operations that the evaluations are built from.
//!
//! Hot code is generic over a [`Cpu`] and inlined into [`Cpu::run`], so it is compiled once for
//! each instruction set. [`with_cpu`] picks one at run time.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
mod choice;
mod cpu;
mod scalar;
#[cfg(test)]
mod tests;

pub use choice::InstructionSet;
pub(crate) use choice::with_cpu;
pub(crate) use cpu::compiled_for;
pub use cpu::{Cpu, DenseWeights, Lanes, MAX_LANES};
#[cfg(test)]
pub use scalar::Scalar;
