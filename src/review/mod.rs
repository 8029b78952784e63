//! Where a game went wrong. `docs/analysis.md` says how moves are judged.

mod annotation;
mod effort;
mod explanation;
mod format2;
mod judgement;
mod note;
mod reviewer;
#[cfg(test)]
mod tests;

pub use annotation::{annotate, stored_review};
pub use effort::Effort;
pub use judgement::Review;
pub use reviewer::{Reviewer, Task};
