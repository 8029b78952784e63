//! Plays a game against itself, and keeps what each search found.

use std::cmp::Reverse;

use super::played::{PlayedGame, PlayedPly};
use super::trainable::{Candidate, Trainable};
use crate::game::{DEFAULT_REPETITIONS, FenFlaw, GameResult, History};
use crate::search::limits::Limits;
use crate::search::memory::Memory;
use crate::search::request::{Options, Request};
use crate::search::signals::Signals;
use crate::util::random::Random;

const MOST_OPENING_PLIES: usize = 4;
const MAX_PLIES: usize = 300;
/// One move in so many is drawn from those that the search visited, and one in so many from all.
/// Both lead to positions that good play avoids, and that a search has to judge all the same.
const DETOUR_INTERVAL: usize = 12;
const BLUNDER_INTERVAL: usize = 100;
/// The moves with the most visits are kept, up to so many.
const MOST_CANDIDATES: usize = 32;

pub struct SelfPlay {
    pub memory: Memory,
    pub options: Options,
    pub nodes: u64,
}

impl SelfPlay {
    /// Plays from `fen` and a few random moves to the end.
    pub fn play<G: Trainable>(&mut self, fen: &str, random: &mut Random) -> Result<PlayedGame, FenFlaw> {
        let mut history = History::new(G::from_fen(fen)?);
        for _ in 0..random.below(MOST_OPENING_PLIES + 1) {
            random.pick(&history.current().legal_moves()).into_iter().for_each(|&action| history.push(action));
        }
        self.memory.forget();
        let mut plies = Vec::new();
        while history.ending(DEFAULT_REPETITIONS).is_none() && plies.len() < MAX_PLIES {
            let request = Request {
                drawing: history.drawing_positions(DEFAULT_REPETITIONS),
                completes_pv: false,
                options: self.options.clone(),
                ..Request::new(*history.current(), Limits::nodes(self.nodes))
            };
            let candidates = self.search(&request);
            let played = choose(&candidates, &request.moves, random);
            plies.push(PlayedPly::new(&request.position, played, &candidates));
            history.push(played);
        }
        let result = history.ending(DEFAULT_REPETITIONS).map_or(GameResult::Unfinished, |ending| ending.result);
        Ok(PlayedGame { result, margin: history.current().margin(), plies })
    }

    fn search<G: Trainable>(&mut self, request: &Request<G>) -> Vec<Candidate<G::Move>> {
        let findings = self.memory.search(request, &Signals::default(), &|_| ());
        let (action, score) = (findings.best().moves[0], findings.best().score);
        let mut candidates = G::visited(self.memory.state());
        let visits = candidates.iter().find(|other| other.action == action).map_or(0, |chosen| chosen.visits);
        candidates.retain(|other| other.action != action);
        candidates.sort_by_key(|other| Reverse(other.visits));
        candidates.insert(0, Candidate { action, score, visits });
        candidates.truncate(MOST_CANDIDATES);
        candidates
    }
}

/// Once the result is proved the game is played out properly, so that its margin means something.
fn choose<M: Copy>(candidates: &[Candidate<M>], legal: &[M], random: &mut Random) -> M {
    match candidates[0] {
        best if best.score.mate().is_some() => best.action,
        _ if random.below(BLUNDER_INTERVAL) == 0 => legal[random.below(legal.len())],
        best if random.below(DETOUR_INTERVAL) > 0 => best.action,
        _ if candidates.len() == 1 => legal[random.below(legal.len())],
        _ => candidates[random.weighted(candidates.iter().map(|other| f64::from(other.visits).sqrt()))].action,
    }
}
