//! Picks an instruction set at run time.

use super::cpu::Cpu;
use super::scalar::Scalar;

#[derive(Clone, Copy)]
pub enum InstructionSet {
    #[cfg(target_arch = "x86_64")]
    Avx2(super::avx2::Avx2),
    Scalar(Scalar),
}

/// Evaluates `$body` with `$cpu` bound to the [`Cpu`] of an [`InstructionSet`].
macro_rules! with_cpu {
    ($instruction_set:expr, |$cpu:ident| $body:expr) => {
        match $instruction_set {
            #[cfg(target_arch = "x86_64")]
            $crate::util::simd::InstructionSet::Avx2($cpu) => $body,
            $crate::util::simd::InstructionSet::Scalar($cpu) => $body,
        }
    };
}
pub(crate) use with_cpu;

impl InstructionSet {
    pub const SCALAR: Self = Self::Scalar(Scalar);

    /// The best that the processor has.
    pub fn best() -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = super::avx2::Avx2::detect() {
            return Self::Avx2(cpu);
        }
        Self::SCALAR
    }

    pub fn name(self) -> &'static str {
        with_cpu!(self, |cpu| cpu.name())
    }
}
