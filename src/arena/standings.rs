//! Adds up records by the engines' names, in memory that does not grow with the games.

use std::collections::{BTreeMap, HashMap};

use super::referee::FORFEITS;
use super::statistics::Pairs;
use crate::pgn::Record;
use crate::text::excerpt;
use crate::view::GameResult;

/// One engine's results against one opponent, or against all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Losses, draws and wins: the index is the half-points scored.
    pub games: [u64; 3],
    pub pairs: Pairs,
}

/// Which game of which match a record is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct GameId {
    pub identity: String,
    pub number: u64,
}

impl GameId {
    pub fn of(record: &Record) -> Option<Self> {
        Some(Self { identity: record.tag("Match")?.to_ascii_lowercase(), number: record.tag("Round")?.parse().ok()? })
    }
}

#[derive(Default)]
pub struct Standings {
    pub names: Vec<String>,
    indices: HashMap<String, usize>,
    /// By engine and opponent.
    pub tallies: BTreeMap<[usize; 2], Tally>,
    /// Each engine's losses by forfeit, by their termination.
    pub forfeits: BTreeMap<usize, BTreeMap<String, u64>>,
    /// The players and the first one's half-points, for the games whose twin is still to come.
    unpaired: HashMap<GameId, ([usize; 2], usize)>,
    pub games: u64,
    pub unfinished: u64,
}

impl Standings {
    pub fn enter(&mut self, name: &str) -> usize {
        let name = excerpt(name, 100);
        *self.indices.entry(name.clone()).or_insert_with(|| {
            self.names.push(name);
            self.names.len() - 1
        })
    }

    pub fn add(&mut self, record: &Record) {
        let Some(points) =
            [GameResult::P2Win, GameResult::Draw, GameResult::P1Win].iter().position(|&result| result == record.result)
        else {
            self.unfinished += 1;
            return;
        };
        self.games += 1;
        let id = GameId::of(record);
        // The engine that was named first plays the first side in odd games; it comes first here too.
        let swapped = id.as_ref().is_some_and(|id| id.number.is_multiple_of(2));
        let (tags, points) = if swapped { (["Black", "White"], 2 - points) } else { (["White", "Black"], points) };
        let players @ [first, second] = tags.map(|tag| self.enter(record.tag(tag).unwrap_or("?")));
        self.tallies.entry(players).or_default().games[points] += 1;
        self.tallies.entry([second, first]).or_default().games[2 - points] += 1;

        let termination = record.tag("Termination").unwrap_or_default().to_ascii_lowercase();
        if FORFEITS.contains(&termination.as_str()) {
            *self.forfeits.entry(players[points / 2]).or_default().entry(termination).or_default() += 1;
        }
        let Some(id) = id.map(|id| GameId { number: id.number.div_ceil(2), ..id }) else { return };
        match self.unpaired.remove(&id) {
            Some((same, earlier)) if same == players => {
                self.tallies.entry(players).or_default().pairs.0[earlier + points] += 1;
                self.tallies.entry([second, first]).or_default().pairs.0[4 - earlier - points] += 1;
            }
            _ => drop(self.unpaired.insert(id, (players, points))),
        }
    }

    /// An engine's results against all others.
    pub fn total(&self, engine: usize) -> Tally {
        let mut total = Tally::default();
        for (_, tally) in self.tallies.range([engine, 0]..[engine + 1, 0]) {
            total.games = std::array::from_fn(|index| total.games[index] + tally.games[index]);
            total.pairs.0 = std::array::from_fn(|index| total.pairs.0[index] + tally.pairs.0[index]);
        }
        total
    }
}
