//! Fair deals: those in which a search finds neither side far ahead.

use std::sync::Mutex;

use super::cards::Deck;
use super::deal::Deal;
use super::position::Position;
use crate::search::{Limits, Memory, Progress, Request, Signals};
use crate::util::memory::OutOfMemory;
use crate::util::random::combine;

/// A deal must pass each of these searches: its nodes, and the most centipawns by which a side may lead. The short
/// ones reject most unfair deals cheaply.
const TRIALS: [(u64, i32); 3] = [(5000, 60), (50_000, 45), (500_000, 35)];
/// Scores swing from one depth to the next, so this many of the last ones count.
const SCORES: usize = 3;
/// No further deal is tried after this many nodes, so that dealing takes under a second in a browser too.
const MAX_NODES: u64 = 1_200_000;
const MEBIBYTES: usize = 2;

/// The first deal of the seed's series that passes all trials, or else the one that came closest.
pub fn fair_deal(seed: u64, deck: Option<Deck>) -> Result<Deal, OutOfMemory> {
    let (mut memory, mut spent, mut closest) = (Memory::new(MEBIBYTES)?, 0, None);
    let mut seed = seed;
    while spent < MAX_NODES {
        let deal = Deal::shuffled(seed, deck);
        memory.forget();
        let failure = TRIALS.into_iter().enumerate().find_map(|(passed, (nodes, most))| {
            spent += nodes;
            Some(lead(&mut memory, deal, nodes)).filter(|&lead| lead > most).map(|lead| (passed, -lead))
        });
        let Some(merit) = failure else { return Ok(deal) };
        if closest.is_none_or(|(best, _)| merit > best) {
            closest = Some((merit, deal));
        }
        seed = combine(seed, 0);
    }
    Ok(closest.expect("at least one deal is tried").1)
}

/// The greatest lead of either side among the last scores of a search.
fn lead(memory: &mut Memory, deal: Deal, nodes: u64) -> i32 {
    let leads = Mutex::new(Vec::new());
    memory.search(&Request::new(Position::start(deal), Limits::nodes(nodes)), &Signals::default(), &|progress| {
        if let (Progress::Findings(findings), Ok(mut leads)) = (progress, leads.lock()) {
            // A slow search repeats its report, which must not change the deal.
            leads.resize(findings.depth as usize, 0);
            leads[findings.depth as usize - 1] = findings.best().score.rank().abs();
        }
    });
    leads.into_inner().unwrap_or_default().into_iter().rev().take(SCORES).max().unwrap_or(0)
}
