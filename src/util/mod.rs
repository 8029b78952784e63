//! General utilities that do not depend on any game.

pub mod bits;
pub mod checked;
pub mod clock;
pub mod lines;
pub mod memory;
pub mod random;
pub mod simd;
pub mod text;
pub mod threads;
pub mod words;
