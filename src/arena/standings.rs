//! Adds up the games of one variant by the engines' names.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::referee::FORFEITS;
use super::replay::Replayed;
use super::statistics::Pairs;
use crate::pgn::Record;
use crate::text::excerpt;
use crate::variant::Variant;
use crate::view::GameResult;

/// One engine's results against one opponent, or against all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Losses, draws and wins: the index is the half-points scored.
    pub games: [u64; 3],
    /// Without those that have a repeated game.
    pub pairs: Pairs,
}

/// Which game of which match a record is. Two runs of one match have the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct GameId {
    pub identity: String,
    pub number: u64,
}

impl GameId {
    pub fn of(record: &Record) -> Option<Self> {
        let number = record.tag("Round")?.parse().ok().filter(|number| (1..u64::MAX).contains(number))?;
        Some(Self { identity: record.tag("Match")?.to_ascii_lowercase(), number })
    }

    /// The game with the same opening and the colours swapped.
    fn twin(&self) -> Self {
        Self { number: ((self.number - 1) ^ 1) + 1, ..self.clone() }
    }
}

/// A game whose twin is still to come.
struct Leg {
    players: [usize; 2],
    /// The first player's half-points.
    points: usize,
    is_repeated: bool,
}

pub struct Standings {
    pub variant: Variant,
    pub names: Vec<String>,
    indices: HashMap<String, usize>,
    /// By engine and opponent.
    pub tallies: BTreeMap<[usize; 2], Tally>,
    /// Each engine's losses by forfeit, by their termination.
    pub forfeits: BTreeMap<usize, BTreeMap<String, u64>>,
    unpaired: HashMap<GameId, Vec<Leg>>,
    courses: HashSet<u64>,
    pub games: u64,
    pub unfinished: u64,
    /// The games that the same players had played before, move for move.
    pub repeated: u64,
    /// How many of the latest pairs were no evidence for that reason.
    pub repeated_pairs_in_a_row: u64,
}

impl Standings {
    pub fn new(variant: Variant) -> Self {
        let (names, indices, tallies, forfeits, unpaired, courses) = Default::default();
        let [games, unfinished, repeated, repeated_pairs_in_a_row] = [0; 4];
        Self {
            variant,
            names,
            indices,
            tallies,
            forfeits,
            unpaired,
            courses,
            games,
            unfinished,
            repeated,
            repeated_pairs_in_a_row,
        }
    }

    pub fn enter(&mut self, name: &str) -> usize {
        let name = excerpt(name, 100);
        *self.indices.entry(name.clone()).or_insert_with(|| {
            self.names.push(name);
            self.names.len() - 1
        })
    }

    pub fn add(&mut self, game: &Replayed) {
        let record = game.record;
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
        let is_repeated = !self.courses.insert(game.course);
        self.repeated += u64::from(is_repeated);
        if let Some(id) = id {
            self.pair_up(id, Leg { players, points, is_repeated });
        }
    }

    fn pair_up(&mut self, id: GameId, leg: Leg) {
        let Some(twin) = self.take_unpaired(&id.twin(), leg.players) else {
            return self.unpaired.entry(id).or_default().push(leg);
        };
        if leg.is_repeated || twin.is_repeated {
            self.repeated_pairs_in_a_row += 1;
        } else {
            let ([first, second], points) = (leg.players, leg.points + twin.points);
            self.tallies.entry([first, second]).or_default().pairs.0[points] += 1;
            self.tallies.entry([second, first]).or_default().pairs.0[4 - points] += 1;
            self.repeated_pairs_in_a_row = 0;
        }
    }

    fn take_unpaired(&mut self, id: &GameId, players: [usize; 2]) -> Option<Leg> {
        let legs = self.unpaired.get_mut(id)?;
        let leg = legs.pop_if(|leg| leg.players == players);
        if legs.is_empty() {
            self.unpaired.remove(id);
        }
        leg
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
