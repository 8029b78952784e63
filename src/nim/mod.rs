//! Nim with one heap: take one to three stones, and win by taking the last. It is the least that a game
//! needs, and only the tests have it. Outside this folder, it is named in `lib.rs` and `engine/variant.rs`.

mod heap;

pub use heap::Heap;
