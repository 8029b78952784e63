//! Picks an instruction set at run time.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::avx2::Avx2;
use super::cpu::Cpu;
use super::scalar::Scalar;

static SCALAR_FORCED: AtomicBool = AtomicBool::new(false);

pub fn force_scalar() {
    SCALAR_FORCED.store(true, Relaxed);
}

pub enum AnyCpu {
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    Scalar(Scalar),
}

/// The best instruction set allowed.
pub fn best() -> AnyCpu {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = Avx2::detect().filter(|_| !SCALAR_FORCED.load(Relaxed)) {
        return AnyCpu::Avx2(cpu);
    }
    AnyCpu::Scalar(Scalar)
}

/// Evaluates `$body` with `$cpu` bound to the [`best`] instruction set.
macro_rules! with_cpu {
    (|$cpu:ident| $body:expr) => {
        match $crate::util::simd::best() {
            #[cfg(target_arch = "x86_64")]
            $crate::util::simd::AnyCpu::Avx2($cpu) => $body,
            $crate::util::simd::AnyCpu::Scalar($cpu) => $body,
        }
    };
}
pub(crate) use with_cpu;

/// The name of the instruction set in use.
pub fn name() -> &'static str {
    with_cpu!(|cpu| cpu.name())
}
