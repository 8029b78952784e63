//! The solver's history heuristic: how often each move has lately been the one that succeeded. Sibling nodes are mostly
//! refuted by the same reply.

use super::params;
use crate::amazons::board::{Board, Move};
use crate::amazons::geometry::Word;

/// A side that is expected to succeed tries this many moves by history before it evaluates the rest.
pub const LIKELY_MOVES: usize = 4;
const SQUARES: usize = 128;
const SLOTS: usize = 1 << 16;

/// Success rates, indexed by a move's destination and arrow. A move has one rate for all positions, and one for each
/// placement of the opponent's amazons. Hash collisions are ignored.
pub struct History(Box<[f32; SLOTS]>);

/// Where the rates for one placement of the opponent's amazons begin.
#[derive(Clone, Copy)]
pub struct Context(usize);

impl Context {
    #[inline(always)]
    pub fn of<W: Word>(board: &Board<W>) -> Self {
        Self(board.theirs.hash_into(0) as usize % SLOTS)
    }

    #[inline(always)]
    fn slots(self, action: Move) -> [usize; 2] {
        let index = action.to.index() * SQUARES + action.arrow.index();
        [index % SLOTS, (self.0 + index) % SLOTS]
    }
}

impl History {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    /// From 0 to 1.
    #[inline(always)]
    pub fn rate(&self, context: Context, action: Move) -> f32 {
        let [anywhere, here] = context.slots(action);
        0.4 * self.0[anywhere] + 0.6 * self.0[here]
    }

    #[inline(always)]
    pub fn learn(&mut self, context: Context, action: Move, succeeded: bool) {
        for slot in context.slots(action) {
            let rate = &mut self.0[slot];
            // The floor keeps the rate clear of subnormal numbers, which are slow.
            *rate = (*rate + params::history_rate() * (f32::from(succeeded) - *rate)).max(1e-20);
        }
    }

    /// Keeps the moves with the best rates. There must be at least `LIKELY_MOVES`.
    #[inline(always)]
    pub fn keep_likeliest(&self, context: Context, moves: &mut Vec<Move>) {
        // An insertion sort without branches, on the rate followed by the move's index.
        let mut best = [0; LIKELY_MOVES];
        for (index, &action) in moves.iter().enumerate() {
            let mut entry = u64::from(self.rate(context, action).to_bits()) << 32 | index as u64;
            for kept in &mut best {
                (*kept, entry) = (entry.max(*kept), entry.min(*kept));
            }
        }
        let best = best.map(|entry| moves[entry as u32 as usize]);
        moves.clear();
        moves.extend(best);
    }
}
