//! `kyudo book`: random openings that a short search finds balanced, each reaching a position of its own.

use std::collections::HashSet;

use super::random_openings::RandomOpenings;
use crate::engine::{Engine, Game, Variant};
use crate::search::{Limits, Score};

/// After so many tries in a row with nothing to show, there are no more to be found.
const MAX_FAILURES: u32 = 3000;
/// Most openings are lopsided enough for a search of this share of the nodes to tell.
const GLANCE_SHARE: u64 = 16;
const GLANCE_SLACK: i32 = 60;

pub struct Book {
    pub variant: Variant,
    pub candidates: RandomOpenings,
    pub nodes: u64,
    /// In centipawns.
    pub most_lead: i32,
}

impl Book {
    /// The same openings on every run, in their order.
    pub fn openings(&self, mut engine: Engine) -> impl Iterator<Item = Game> {
        let (mut seen, mut failures) = (HashSet::new(), 0);
        let mut is_within = move |game: &Game, nodes: u64, lead: i32| {
            engine.clear();
            let score = engine.search(game, Limits::nodes(nodes)).map(|found| found.score());
            matches!(score, Ok(Score::Estimate(centipawns)) if centipawns.abs() <= lead)
        };
        let tried = (0..).map(|round| self.candidates.game(self.variant, round)).map_while(move |game| {
            let is_good = seen.insert(game.fen())
                && is_within(&game, self.nodes / GLANCE_SHARE, self.most_lead + GLANCE_SLACK)
                && is_within(&game, self.nodes, self.most_lead);
            failures = if is_good { 0 } else { failures + 1 };
            (failures < MAX_FAILURES).then(|| Some(game).filter(|_| is_good))
        });
        tried.flatten()
    }
}
