//! The Amazons search: a best-first tree with the evaluation at its leaves. The slide and the
//! shot are separate levels, and all threads grow the one tree.

mod arena;
mod correction;
mod grower;
mod lines;
mod margin;
mod node;
mod params;
mod proving;
mod root;
mod search;
mod selection;
mod walk;

pub use search::MctsState;
