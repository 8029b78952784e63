//! Adds up the games of one variant by player: results, and the time and nodes that each engine spent.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::hash::BuildHasher;

use serde::Serialize;

use super::referee::{FORFEITS, Replayed};
use super::statistics::{Matchup, Pairs, Rating, ratings};
use crate::engine::Variant;
use crate::game::{GameResult, Side};
use crate::record::{Ply, Record};

#[derive(Default)]
pub struct Standings {
    pub variant: Variant,
    pub names: Vec<String>,
    /// By engine and opponent.
    pub tallies: BTreeMap<[usize; 2], Tally>,
    /// Each engine's losses by forfeit, by their termination.
    pub forfeits: BTreeMap<usize, BTreeMap<String, u64>>,
    /// The time and nodes that each engine used.
    pub usage: BTreeMap<usize, Usage>,
    /// Each engine's losses, draws and wins as the first side and as the second.
    pub by_side: BTreeMap<usize, [[u64; 3]; 2]>,
    pub endings: BTreeMap<String, u64>,
    unpaired: HashMap<(GameId, [usize; 2]), Vec<Leg>>,
    /// A hash of the players and moves of each pair so far.
    seen_pairs: HashSet<u64>,
    pub games: u64,
    pub unfinished: u64,
    /// The number of games in pairs that repeat an earlier pair move for move. A single repeated game does not count:
    /// short games recur by chance, and leaving them out would bias the result.
    pub repeated: u64,
    /// The current streak of repeated pairs.
    pub repeated_pairs_in_a_row: u64,
}

impl Standings {
    pub fn new(variant: Variant) -> Self {
        Self { variant, ..Self::default() }
    }

    /// A copy for reading. It leaves out the lists of pairs, which grow with the match and serve only to add games.
    pub fn totals(&self) -> Self {
        Self {
            names: self.names.clone(),
            tallies: self.tallies.clone(),
            forfeits: self.forfeits.clone(),
            usage: self.usage.clone(),
            by_side: self.by_side.clone(),
            endings: self.endings.clone(),
            unpaired: HashMap::new(),
            seen_pairs: HashSet::new(),
            ..*self
        }
    }

    /// `sides` are the indices of the first and the second side's players.
    pub fn add(&mut self, game: &Replayed, sides: [usize; 2]) {
        let record = game.record;
        let by_points = [GameResult::P2Win, GameResult::Draw, GameResult::P1Win];
        let Some(points) = by_points.iter().position(|&result| result == game.result) else {
            self.unfinished += 1;
            return;
        };
        self.games += 1;
        let id = GameId::of(record);
        // The engine that was named first plays the first side in odd games; it comes first here too.
        let swapped = id.as_ref().is_some_and(GameId::is_second_of_pair);
        let (players @ [first, second], points) =
            if swapped { ([sides[1], sides[0]], 2 - points) } else { (sides, points) };
        self.count(players, [points, 2 - points], |tally, points| {
            tally.games[points] += 1;
            tally.singles[points] += 1;
        });

        *self.endings.entry(game.ending.clone()).or_default() += 1;
        let first_side = if swapped { Side::P2 } else { Side::P1 };
        for (engine, side, points) in [(first, first_side, points), (second, first_side.other(), 2 - points)] {
            self.usage.entry(engine).or_default().add(game, side);
            self.by_side.entry(engine).or_default()[side.index()][points] += 1;
        }
        let termination = record.tag("Termination").unwrap_or_default().to_ascii_lowercase();
        if FORFEITS.contains(&termination.as_str()) {
            *self.forfeits.entry(players[points / 2]).or_default().entry(termination).or_default() += 1;
        }
        if let Some(id) = id {
            self.pair_up(id, players, Leg { points, moves_hash: game.moves_hash });
        }
    }

    /// Updates both players' tallies against each other, each with its own `points`.
    fn count(&mut self, [first, second]: [usize; 2], points: [usize; 2], update: impl Fn(&mut Tally, usize)) {
        update(self.tallies.entry([first, second]).or_default(), points[0]);
        update(self.tallies.entry([second, first]).or_default(), points[1]);
    }

    fn pair_up(&mut self, id: GameId, players: [usize; 2], leg: Leg) {
        let Some(twin) = self.take_unpaired((id.twin(), players)) else {
            return self.unpaired.entry((id, players)).or_default().push(leg);
        };
        let [opening, closing] = if id.is_second_of_pair() { [twin, leg] } else { [leg, twin] };
        let mut games = [(players, opening.moves_hash), ([players[1], players[0]], closing.moves_hash)];
        games.sort_unstable();
        let (is_new, points) =
            (self.seen_pairs.insert(self.seen_pairs.hasher().hash_one(games)), opening.points + closing.points);
        for Leg { points, .. } in [opening, closing] {
            self.count(players, [points, 2 - points], |tally, points| tally.singles[points] -= 1);
        }
        self.count(players, [points, 4 - points], |tally, points| {
            *(if is_new { &mut tally.pairs.0[points] } else { &mut tally.repeated_pairs }) += 1;
        });
        self.repeated += if is_new { 0 } else { 2 };
        self.repeated_pairs_in_a_row = if is_new { 0 } else { self.repeated_pairs_in_a_row + 1 };
    }

    fn take_unpaired(&mut self, key: (GameId, [usize; 2])) -> Option<Leg> {
        let mut legs = self.unpaired.remove(&key)?;
        let leg = legs.pop();
        if !legs.is_empty() {
            self.unpaired.insert(key, legs);
        }
        leg
    }

    /// Each player's rating. `anchor` fixes the rating of one player.
    pub fn ratings(&self, anchor: Option<(usize, f64)>) -> Vec<Option<Rating>> {
        // Fit the players in name order, so that rounding does not depend on the order of the games.
        let mut by_name: Vec<usize> = (0..self.names.len()).collect();
        by_name.sort_by_key(|&player| &self.names[player]);
        let mut places = vec![0; by_name.len()];
        by_name.iter().enumerate().for_each(|(place, &player)| places[player] = place);
        let matchup = |(players, &Tally { pairs, singles, .. }): (&[usize; 2], &Tally)| Matchup {
            players: players.map(|player| places[player]),
            pairs,
            singles,
        };
        let mut matchups: Vec<_> = self.tallies.iter().map(matchup).collect();
        matchups.retain(|matchup| matchup.players[0] < matchup.players[1]);
        matchups.sort_by_key(|matchup| matchup.players);
        let fitted = ratings(places.len(), &matchups, anchor.map(|(player, elo)| (places[player], elo)));
        places.iter().map(|&place| fitted[place]).collect()
    }

    /// An engine's results against all others.
    pub fn total(&self, engine: usize) -> Tally {
        let mut total = Tally::default();
        for (_, tally) in self.tallies.range([engine, 0]..[engine + 1, 0]) {
            total.games = std::array::from_fn(|index| total.games[index] + tally.games[index]);
            total.pairs.0 = std::array::from_fn(|index| total.pairs.0[index] + tally.pairs.0[index]);
            total.repeated_pairs += tally.repeated_pairs;
        }
        total
    }
}

/// One engine's results against one opponent, or against all.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Losses, draws and wins: the index is the half-points scored.
    pub games: [u64; 3],
    /// The distinct pairs. Those that repeat an earlier pair are counted in `repeated_pairs` instead.
    pub pairs: Pairs,
    pub repeated_pairs: u64,
    /// The part of `games` that belongs to no pair.
    singles: [u64; 3],
}

/// Identifies a game by its match and number. Two runs of one match have the same ids.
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

    /// Whether the engine that the match names first has the second side.
    pub fn is_second_of_pair(&self) -> bool {
        self.number.is_multiple_of(2)
    }

    /// The game with the same opening and the colours swapped.
    fn twin(&self) -> Self {
        Self { number: ((self.number - 1) ^ 1) + 1, ..self.clone() }
    }
}

/// One game of a pair.
struct Leg {
    /// The first player's half-points.
    points: usize,
    moves_hash: u64,
}

/// The time and depth in a move's comment, such as `+0.35/9 0.051s`.
pub struct MoveCost {
    pub milliseconds: u64,
    depth: Option<u32>,
}

impl MoveCost {
    pub fn of(ply: &Ply) -> Option<Self> {
        let mut words = ply.comment.as_deref()?.split_whitespace().peekable();
        let depth = words.next_if(|word| word.contains('/')).and_then(|score| score.split_once('/')?.1.parse().ok());
        let seconds: f64 = words.next()?.strip_suffix('s')?.parse().ok()?;
        Some(Self { milliseconds: u64::from((seconds * 1000.0).round() as u32), depth })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    moves: u64,
    milliseconds: u64,
    /// The sum of the reported depths, and the number of moves that have one.
    depths: (u64, u64),
    /// The sum of the reported nodes, and the milliseconds of the games that report them.
    nodes: (u64, u64),
}

/// An engine's averages, where its records give them.
#[derive(Serialize)]
pub struct MeanUsage {
    depth: Option<f64>,
    nps: Option<f64>,
    /// The total for all moves.
    seconds: f64,
    pub seconds_per_move: Option<f64>,
}

impl Usage {
    fn add(&mut self, game: &Replayed, side: Side) {
        let own = game.record.main.plies.iter().skip(usize::from(side != game.first_mover)).step_by(2);
        let before = self.milliseconds;
        for cost in own.filter_map(MoveCost::of) {
            self.moves += 1;
            self.milliseconds += cost.milliseconds;
            if let Some(depth @ 1..) = cost.depth {
                self.depths = (self.depths.0 + u64::from(depth), self.depths.1 + 1);
            }
        }
        let tag = ["WhiteNodes", "BlackNodes"][side.index()];
        if let Some(nodes) = game.record.tag(tag).and_then(|nodes| nodes.parse().ok()) {
            self.nodes = (self.nodes.0.saturating_add(nodes), self.nodes.1 + self.milliseconds - before);
        }
    }

    pub fn means(self) -> MeanUsage {
        let mean = |(sum, count): (u64, u64)| (count > 0).then(|| sum as f64 / count as f64);
        // Times are rounded to milliseconds, so the speed is unknown if moves average less than one.
        let nps = mean(self.nodes).filter(|_| self.milliseconds >= self.moves).map(|nodes| 1000.0 * nodes);
        let seconds_per_move = mean((self.milliseconds, self.moves)).map(|time| time / 1000.0);
        MeanUsage { depth: mean(self.depths), nps, seconds: self.milliseconds as f64 / 1000.0, seconds_per_move }
    }
}

impl fmt::Display for MeanUsage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.1} s, {:.3} s a move", self.seconds, self.seconds_per_move.unwrap_or_default())?;
        self.depth.iter().try_for_each(|depth| write!(f, ", depth {depth:.1}"))?;
        self.nps.iter().try_for_each(|nps| write!(f, ", {nps:.0} nodes/s"))
    }
}
