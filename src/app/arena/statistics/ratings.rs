//! One Elo rating for each player, fitted to all games at once: the Bradley-Terry model, with a draw as half a win.

use std::f64::consts::LN_10;

use super::pairs::{NORMAL_95, Pairs};

/// The fit works in log-odds.
const ELO_PER_LOGIT: f64 = 400.0 / LN_10;
/// Each interval takes a linear solve of its own, so a larger group gets none.
const MAX_PLAYERS_WITH_INTERVALS: usize = 1000;
/// The weight of virtual games in a variance, relative to real games. Without them a sweep would have no variance. The
/// tests' simulation chose the value: 1 makes intervals after sweeps too wide, and 0.7 makes those of short matches too
/// narrow.
const VIRTUAL_VARIANCE: f64 = 0.8;
const MAX_NEWTON_STEPS: usize = 200;

/// The games between two players, as the first one's results.
#[derive(Clone, Copy)]
pub struct Matchup {
    pub players: [usize; 2],
    pub pairs: Pairs,
    /// The losses, draws and wins that are part of no pair.
    pub singles: [u64; 3],
}

#[derive(Clone, Copy, Debug)]
pub struct Rating {
    /// Counted from 0. Games link the players of one group, and ratings of different groups are not comparable.
    pub group: usize,
    pub elo: f64,
    /// The 95% interval of the distance to the group's mean, or to its anchor.
    pub interval: Option<[f64; 2]>,
}

/// Each group's mean rating is 0, unless it contains the `anchor`, a player with a fixed rating. A player without an
/// opponent has no rating.
pub fn ratings(players: usize, matchups: &[Matchup], anchor: Option<(usize, f64)>) -> Vec<Option<Rating>> {
    let mut ratings = vec![None; players];
    for (index, group) in Group::split(players, matchups).iter().enumerate() {
        let logits = group.fit();
        let anchor = anchor.and_then(|(player, elo)| Some((group.members.iter().position(|&own| own == player)?, elo)));
        let offset = anchor.map_or(0.0, |(member, elo)| elo - ELO_PER_LOGIT * logits[member]);
        let errors = group.standard_errors(&logits, anchor.map(|(member, _)| member));
        for (member, &player) in group.members.iter().enumerate() {
            let elo =
                anchor.filter(|anchor| anchor.0 == member).map_or(ELO_PER_LOGIT * logits[member] + offset, |a| a.1);
            let margin = errors.as_ref().map(|errors| NORMAL_95 * ELO_PER_LOGIT * errors[member]);
            ratings[player] = Some(Rating { group: index, elo, interval: margin.map(|by| [elo - by, elo + by]) });
        }
    }
    ratings
}

/// Independent results of one kind, such as the pairs that gave 1½ points.
#[derive(Clone, Copy)]
struct Outcome {
    count: f64,
    games: f64,
    points: f64,
}

/// A matchup within a group.
struct Edge {
    members: [usize; 2],
    /// Includes the virtual games.
    outcomes: Vec<Outcome>,
    virtual_games: f64,
}

impl Edge {
    fn sum(&self, term: impl Fn(Outcome) -> f64) -> f64 {
        self.outcomes.iter().map(|&outcome| outcome.count * term(outcome)).sum()
    }

    fn difference(&self, values: &[f64]) -> f64 {
        values[self.members[0]] - values[self.members[1]]
    }

    fn expected_score(&self, logits: &[f64]) -> f64 {
        1.0 / (1.0 + (-self.difference(logits)).exp())
    }

    /// The Fisher information of its games.
    fn information(&self, logits: &[f64]) -> f64 {
        let score = self.expected_score(logits);
        self.sum(|outcome| outcome.games) * score * (1.0 - score)
    }

    /// The variance of its points, measured from the residuals. Draws and lopsided openings make it smaller, and
    /// pairs that go the same way twice make it larger.
    fn variance(&self, logits: &[f64]) -> f64 {
        let score = self.expected_score(logits);
        let of_virtual = self.virtual_games * (score.powi(2) + (1.0 - score).powi(2)) / 2.0;
        self.sum(|outcome| (outcome.points - outcome.games * score).powi(2)) - (1.0 - VIRTUAL_VARIANCE) * of_virtual
    }
}

/// Players that games link, directly or through others.
struct Group {
    members: Vec<usize>,
    edges: Vec<Edge>,
}

impl Group {
    /// The connected components, ordered by their first players.
    fn split(players: usize, matchups: &[Matchup]) -> Vec<Self> {
        let mut own_matchups = vec![Vec::new(); players];
        for matchup in matchups.iter().filter(|matchup| matchup.pairs.count() > 0 || matchup.singles != [0; 3]) {
            matchup.players.iter().for_each(|&player| own_matchups[player].push(matchup));
        }
        let (mut groups, mut places) = (Vec::new(), vec![None; players]);
        for founder in 0..players {
            if places[founder].is_some() || own_matchups[founder].is_empty() {
                continue;
            }
            places[founder] = Some(0);
            let (mut members, mut played, mut visited) = (vec![founder], Vec::new(), 0);
            while let Some(&player) = members.get(visited) {
                for &matchup in &own_matchups[player] {
                    let places = matchup.players.map(|player| {
                        *places[player].get_or_insert_with(|| {
                            members.push(player);
                            members.len() - 1
                        })
                    });
                    played.extend((matchup.players[0] == player).then_some((places, matchup)));
                }
                visited += 1;
            }
            groups.push(Self::new(members, &played));
        }
        groups
    }

    /// Adds `members - 1` virtual games, half won and half lost, spread evenly over the matchups. They keep the ratings
    /// finite after a sweep. In a ladder or a gauntlet this is exactly Firth's bias correction.
    fn new(members: Vec<usize>, played: &[([usize; 2], &Matchup)]) -> Self {
        let virtual_games = (members.len() - 1) as f64 / played.len() as f64;
        let edge = |&(members, matchup): &([usize; 2], &Matchup)| {
            let counted = |games: f64, (half_points, &count): (usize, &u64)| Outcome {
                count: count as f64,
                games,
                points: half_points as f64 / 2.0,
            };
            let pairs = matchup.pairs.0.iter().enumerate().map(|entry| counted(2.0, entry));
            let singles = matchup.singles.iter().enumerate().map(|entry| counted(1.0, entry));
            let prior = [0.0, 1.0].map(|points| Outcome { count: virtual_games / 2.0, games: 1.0, points });
            Edge { members, outcomes: pairs.chain(singles).chain(prior).collect(), virtual_games }
        };
        Self { members, edges: played.iter().map(edge).collect() }
    }

    /// The most likely ratings, with a mean of 0, by Newton's method.
    fn fit(&self) -> Vec<f64> {
        let mut logits = vec![0.0; self.members.len()];
        for _ in 0..MAX_NEWTON_STEPS {
            let surplus = |edge: &Edge| {
                let score = edge.expected_score(&logits);
                edge.sum(|outcome| outcome.points - outcome.games * score)
            };
            let step = self.solve(&self.information(&logits), self.by_member(self.edges.iter().map(surplus)));
            // A full step can overshoot where the likelihood is flat, so no difference changes by more than 1.
            let largest = self.edges.iter().map(|edge| edge.difference(&step).abs()).fold(0.0, f64::max);
            logits.iter_mut().zip(step).for_each(|(logit, step)| *logit += step / largest.max(1.0));
            if largest < 1e-9 {
                break;
            }
        }
        let mean = logits.iter().sum::<f64>() / logits.len() as f64;
        logits.iter().map(|logit| logit - mean).collect()
    }

    /// The sandwich estimate for each member's distance to the mean, or to the `anchor`.
    fn standard_errors(&self, logits: &[f64], anchor: Option<usize>) -> Option<Vec<f64>> {
        let size = self.members.len();
        (size <= MAX_PLAYERS_WITH_INTERVALS).then(|| {
            let information = self.information(logits);
            let variances: Vec<_> = self.edges.iter().map(|edge| edge.variance(logits)).collect();
            let error = |member: usize| {
                let origin = |other| anchor.map_or(1.0 / size as f64, |anchor| f64::from(other == anchor));
                let contrast = (0..size).map(|other| f64::from(other == member) - origin(other)).collect();
                let influence = self.solve(&information, contrast);
                let parts = self.edges.iter().zip(&variances);
                parts.map(|(edge, variance)| variance * edge.difference(&influence).powi(2)).sum::<f64>().sqrt()
            };
            (0..size).map(error).collect()
        })
    }

    fn information(&self, logits: &[f64]) -> Vec<f64> {
        self.edges.iter().map(|edge| edge.information(logits)).collect()
    }

    /// Adds each edge's value to its first member, and takes it from its second.
    fn by_member(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.members.len()];
        for (edge, value) in self.edges.iter().zip(values) {
            sums[edge.members[0]] += value;
            sums[edge.members[1]] -= value;
        }
        sums
    }

    /// Solves `L x = target` by conjugate gradients, where `L` is the graph's Laplacian under the edges' `weights`. The
    /// solution is unique only up to a constant, so member 0 is fixed at 0.
    fn solve(&self, weights: &[f64], target: Vec<f64>) -> Vec<f64> {
        let size = self.members.len();
        let mut diagonal = vec![0.0; size];
        for (edge, weight) in self.edges.iter().zip(weights) {
            edge.members.iter().for_each(|&member| diagonal[member] += weight);
        }
        diagonal[0] = f64::INFINITY;
        let precondition = |residual: &[f64]| Vec::from_iter(residual.iter().zip(&diagonal).map(|(r, d)| r / d));
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();

        let (mut solution, mut residual) = (vec![0.0; size], target);
        let mut direction = precondition(&residual);
        let mut error = dot(&residual, &direction);
        let tolerance = error * 1e-16;
        // Without rounding errors, `size` steps would do.
        for _ in 0..10 * size {
            if error <= tolerance {
                break;
            }
            let flows = self.edges.iter().zip(weights).map(|(edge, weight)| weight * edge.difference(&direction));
            let image = self.by_member(flows);
            let length = error / dot(&direction, &image);
            for member in 0..size {
                solution[member] += length * direction[member];
                residual[member] -= length * image[member];
            }
            let steepest = precondition(&residual);
            let previous = std::mem::replace(&mut error, dot(&residual, &steepest));
            direction.iter_mut().zip(steepest).for_each(|(old, new)| *old = new + error / previous * *old);
        }
        solution
    }
}
