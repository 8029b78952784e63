//! A brute-force search that knows nothing but the rules.

use std::collections::{HashMap, HashSet};

use crate::game::Rules;
use crate::util::simd::InstructionSet;

/// The question took more positions than are allowed.
#[derive(Debug)]
pub struct TooHard;

pub struct Truth<G> {
    /// The keys of the positions that draw if they occur again. The quickest win never repeats a
    /// position, so these are all that a history changes.
    drawing: HashSet<u64>,
    /// By key and parity: the most plies within which the game does not end, and the fewest within which it does.
    known: HashMap<(u64, bool), (Option<u32>, u32)>,
    /// The most plies that a game can last, if there is a most.
    longest_game: fn(&G) -> Option<u32>,
    effort_left: u64,
}

impl<G: Rules> Truth<G> {
    pub fn new(drawing: &[G], longest_game: fn(&G) -> Option<u32>, effort: u64) -> Self {
        Self { drawing: drawing.iter().map(G::key).collect(), known: HashMap::new(), longest_game, effort_left: effort }
    }

    pub fn draws(&self, position: &G) -> bool {
        self.drawing.contains(&position.key())
    }

    /// Whether the move to `child` wins within an odd number of `plies`, or loses within an even one.
    pub fn move_ends_within(&mut self, child: &G, plies: u32) -> Result<bool, TooHard> {
        Ok(plies > 0 && !self.draws(child) && self.ends_within(child, plies - 1)?)
    }

    fn ends_within(&mut self, position: &G, plies: u32) -> Result<bool, TooHard> {
        let is_win = plies % 2 == 1;
        if plies == 0 {
            return Ok(position.ending().is_some());
        }
        let longest = (self.longest_game)(position);
        let plies = longest.map_or(plies, |longest| plies.min(longest + 2 - (longest + plies) % 2));
        let (lasts, ends) = self.known.get(&(position.key(), is_win)).copied().unwrap_or((None, u32::MAX));
        if plies >= ends || Some(plies) <= lasts {
            return Ok(plies >= ends);
        }
        self.effort_left = self.effort_left.checked_sub(1).ok_or(TooHard)?;
        let mut children: Vec<G> = position.legal_moves().into_iter().map(|action| position.play(action)).collect();
        children.sort_by_cached_key(|child| child.perft(1, InstructionSet::best(), &|| false));
        // In a game without a natural end, a long way to a short win would never be left.
        let mut result = is_win && plies > 1 && longest.is_none() && self.ends_within(position, plies - 2)?;
        if !result {
            result = !is_win;
            for child in &children {
                if self.move_ends_within(child, plies)? == is_win {
                    result = is_win;
                    break;
                }
            }
        }
        let entry = self.known.entry((position.key(), is_win)).or_insert((None, u32::MAX));
        *entry = if result { (entry.0, entry.1.min(plies)) } else { (entry.0.max(Some(plies)), entry.1) };
        Ok(result)
    }
}
