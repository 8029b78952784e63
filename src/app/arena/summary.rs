//! The final statistics of a match or a report, as text or JSON. The JSON's fields are a stable interface.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::standings::{MeanUsage, Standings, Tally};
use super::statistics::{Hypothesis, Pairs, Sprt, elo_of};
use crate::util::text::quote;

/// The crosstable shows at most this many engines, from the top.
const MAX_CROSSTABLE: usize = 64;

#[derive(Serialize)]
pub struct Summary {
    games: u64,
    unfinished: u64,
    repeated: u64,
    /// Sorted by variant, then group, then rating.
    engines: Vec<EngineResults>,
    pairings: Vec<Pairing>,
    /// The number of games for each variant and kind of ending.
    endings: BTreeMap<&'static str, BTreeMap<String, u64>>,
    sprt: Option<SprtResults>,
    #[serde(skip)]
    is_anchored: bool,
}

impl Summary {
    /// `variants` has the standings of each variant. The SPRT tests the first engine of the first variant.
    pub fn new(variants: &[Standings], sprt: Option<Sprt>, anchor: Option<&Anchor>) -> Self {
        let pairs = variants.first().map(|standings| standings.total(0).pairs).unwrap_or_default();
        let sum = |count: fn(&Standings) -> u64| variants.iter().map(count).sum();
        Self {
            games: sum(|standings| standings.games),
            unfinished: sum(|standings| standings.unfinished),
            repeated: sum(|standings| standings.repeated),
            engines: variants.iter().flat_map(|standings| engines(standings, anchor)).collect(),
            is_anchored: anchor.is_some(),
            pairings: variants.iter().flat_map(pairings).collect(),
            endings: variants.iter().map(|standings| (standings.variant.name(), standings.endings.clone())).collect(),
            sprt: sprt.map(|test| SprtResults {
                settings: test,
                llr: test.log_likelihood_ratio(&pairs),
                bounds: test.bounds(),
                accepted: test.accepted(&pairs),
            }),
        }
    }

    pub fn render(&self, json: bool) -> String {
        if json { serde_json::to_string(self).expect("a summary is plain data") + "\n" } else { self.to_string() }
    }

    /// `engines` are all those of one variant.
    fn write_variant(&self, f: &mut fmt::Formatter, engines: &[EngineResults]) -> fmt::Result {
        let pairings = || self.pairings.iter().filter(|pairing| pairing.variant == engines[0].variant);
        let by_players = pairings().map(|pairing| ([&pairing.first, &pairing.second], &pairing.results)).collect();
        let groups: Vec<_> = engines.chunk_by(|a, b| a.group == b.group).collect();
        let has_several = groups.iter().filter(|group| group[0].group.is_some()).count() > 1;
        if has_several {
            writeln!(f, "These groups never met, so ratings of different groups are not comparable.")?;
        }
        for members in groups.into_iter().filter(|_| engines.len() > 2 || self.is_anchored) {
            if let Some(group) = members[0].group.filter(|_| has_several) {
                writeln!(f, "Group {group}:")?;
            }
            Self::write_table(f, members)?;
            if members.len() > 2 {
                Self::write_crosstable(f, members, &by_players)?;
            }
        }
        for Pairing { first, second, results, .. } in pairings() {
            writeln!(f, "{first} vs {second}: {results}, pairs {:?}", results.pairs.0)?;
            if let Some(los) = results.los {
                writeln!(f, "  Likelihood that {first} is stronger: {:.1}%", 100.0 * los)?;
            }
        }
        for EngineResults { name, as_white, as_black, usage, .. } in engines {
            writeln!(f, "{name}: as White {as_white}, as Black {as_black}")?;
            if usage.seconds_per_move.is_some() {
                writeln!(f, "  Used {usage}")?;
            }
        }
        let endings: Vec<_> =
            self.endings[engines[0].variant].iter().map(|(ending, count)| format!("{ending} {count}")).collect();
        if !endings.is_empty() {
            writeln!(f, "Endings: {}", endings.join(", "))?;
        }
        for engine in engines {
            for (termination, count) in &engine.forfeits {
                writeln!(f, "Forfeits by {}: {count} ({termination})", engine.name)?;
            }
        }
        Ok(())
    }

    /// Each row's points against each column, out of their games.
    fn write_crosstable(
        f: &mut fmt::Formatter,
        engines: &[EngineResults],
        by_players: &HashMap<[&String; 2], &Results>,
    ) -> fmt::Result {
        let (shown, mut cells) = (&engines[..engines.len().min(MAX_CROSSTABLE)], HashMap::new());
        for players @ [first, second] in shown.iter().flat_map(|a| shown.iter().map(|b| [&a.name, &b.name])) {
            let Some(&&Results { wins, draws, losses, .. }) = by_players.get(&players) else { continue };
            let cell = |won: u64| format!("{}/{}", won as f64 + draws as f64 / 2.0, wins + draws + losses);
            cells.extend([((first, second), cell(wins)), ((second, first), cell(losses))]);
        }
        let width = shown.iter().map(|engine| engine.name.chars().count()).fold(4, usize::max);
        let column = cells.values().map(String::len).fold(2, usize::max) + 2;
        let ranks: String = (1..=shown.len()).map(|rank| format!("{rank:>column$}")).collect();
        writeln!(f, "Rank  {:width$}{ranks}", "Name")?;
        for (rank, EngineResults { name, .. }) in (1..).zip(shown) {
            let cell = |other| cells.get(&(name, other)).map_or("-", String::as_str);
            let row: String = shown.iter().map(|other| format!("{:>column$}", cell(&other.name))).collect();
            writeln!(f, "{rank:4}  {name:width$}{row}")?;
        }
        Ok(())
    }

    fn write_table(f: &mut fmt::Formatter, engines: &[EngineResults]) -> fmt::Result {
        let width = engines.iter().map(|engine| engine.name.chars().count()).fold(4, usize::max);
        writeln!(f, "Rank  {:width$}   Wins  Draws Losses   Score  Rating (95%)", "Name")?;
        for (rank, engine @ EngineResults { name, results, .. }) in (1..).zip(engines) {
            let Results { wins, draws, losses, score, .. } = results;
            let (percent, rating) = (100.0 * score, engine.rating_text());
            writeln!(f, "{rank:4}  {name:width$} {wins:6} {draws:6} {losses:6} {percent:6.1}%  {rating}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let unfinished =
            if self.unfinished > 0 { format!(", and {} unfinished", self.unfinished) } else { String::new() };
        writeln!(f, "Games: {}{unfinished}", self.games)?;
        for engines in self.engines.chunk_by(|a, b| a.variant == b.variant) {
            if engines.len() < self.engines.len() {
                writeln!(f, "Variant {}:", engines[0].variant)?;
            }
            self.write_variant(f, engines)?;
        }
        if self.repeated > 0 {
            write!(f, "Repeated games: {}, in pairs that are move for move an earlier pair. ", self.repeated)?;
            writeln!(
                f,
                "They are no evidence: Elo, ratings, intervals and the SPRT leave them out. Use more openings."
            )?;
        }
        if let Some(SprtResults { settings: Sprt { elo0, elo1, .. }, llr, bounds: [lower, upper], accepted }) =
            &self.sprt
        {
            let state = accepted.map_or("undecided".into(), |hypothesis| format!("{hypothesis:?} accepted"));
            writeln!(f, "SPRT [{elo0}, {elo1}]: LLR {llr:.2} ({lower:.2}, {upper:.2}), {state}")?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct EngineResults {
    variant: &'static str,
    name: String,
    rating: Option<f64>,
    rating_interval: Option<[f64; 2]>,
    /// Counted from 1. Only ratings of one group are comparable.
    group: Option<usize>,
    #[serde(flatten)]
    results: Results,
    forfeits: BTreeMap<String, u64>,
    as_white: SideResults,
    as_black: SideResults,
    usage: MeanUsage,
}

impl EngineResults {
    fn rating_text(&self) -> String {
        // Adding 0 turns a rounded -0 into 0.
        let whole = |elo: f64| format!("{:+}", elo.round() + 0.0);
        let interval = self.rating_interval.map(|[low, high]| format!(" ({} to {})", whole(low), whole(high)));
        self.rating.map_or("needs an opponent".into(), |rating| whole(rating) + &interval.unwrap_or_default())
    }
}

#[derive(Serialize)]
struct SideResults {
    wins: u64,
    draws: u64,
    losses: u64,
}

impl fmt::Display for SideResults {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "+{} ={} -{}", self.wins, self.draws, self.losses)
    }
}

#[derive(Serialize)]
struct Pairing {
    variant: &'static str,
    first: String,
    second: String,
    #[serde(flatten)]
    results: Results,
}

#[derive(Serialize)]
struct SprtResults {
    #[serde(flatten)]
    settings: Sprt,
    llr: f64,
    bounds: [f64; 2],
    accepted: Option<Hypothesis>,
}

/// Elo and the intervals come from whole pairs. JSON has null for an infinite Elo.
#[derive(Serialize)]
pub struct Results {
    wins: u64,
    draws: u64,
    losses: u64,
    score: f64,
    score_interval: Option<[f64; 2]>,
    elo: Option<f64>,
    elo_interval: Option<[f64; 2]>,
    los: Option<f64>,
    pairs: Pairs,
    /// The score without repeated pairs, if there were any.
    #[serde(skip)]
    distinct_score: Option<f64>,
}

impl Results {
    pub fn new(Tally { games: [losses, draws, wins], pairs, repeated_pairs, .. }: Tally) -> Self {
        let score = (2 * wins + draws) as f64 / (2 * (wins + draws + losses)).max(1) as f64;
        let paired = pairs.score();
        let (elo, score_interval) = paired.map(|[mean, low, high]| (elo_of(mean), [low, high])).unzip();
        let elo_interval = score_interval.map(|ends| ends.map(elo_of));
        let distinct_score = paired.filter(|_| repeated_pairs > 0).map(|[mean, ..]| mean);
        let los = pairs.superiority();
        Self { wins, draws, losses, score, score_interval, elo, elo_interval, los, pairs, distinct_score }
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "+{} ={} -{}, score {:.1}%", self.wins, self.draws, self.losses, 100.0 * self.score)?;
        if let Some(score) = self.distinct_score {
            write!(f, ", without repeats {:.1}%", 100.0 * score)?;
        }
        if let Some([low, high]) = self.score_interval {
            write!(f, " ({:.1} to {:.1})", 100.0 * low, 100.0 * high)?;
        }
        match self.elo.zip(self.elo_interval) {
            Some((elo, [low, high])) => write!(f, ", Elo {elo:+.0} ({low:+.0} to {high:+.0})"),
            None => write!(f, ", Elo needs a pair of games"),
        }
    }
}

fn engines(standings: &Standings, anchor: Option<&Anchor>) -> Vec<EngineResults> {
    let ratings = standings.ratings(anchor.and_then(|anchor| anchor.find(standings)));
    let as_side = |index: usize, side: usize| {
        let [losses, draws, wins] = standings.by_side.get(&index).map_or([0; 3], |sides| sides[side]);
        SideResults { wins, draws, losses }
    };
    let engine = |(index, name): (usize, &String)| EngineResults {
        variant: standings.variant.name(),
        name: name.clone(),
        rating: ratings[index].map(|rating| rating.elo),
        rating_interval: ratings[index].and_then(|rating| rating.interval),
        group: ratings[index].map(|rating| rating.group + 1),
        results: Results::new(standings.total(index)),
        forfeits: standings.forfeits.get(&index).cloned().unwrap_or_default(),
        as_white: as_side(index, 0),
        as_black: as_side(index, 1),
        usage: standings.usage.get(&index).copied().unwrap_or_default().means(),
    };
    let mut engines: Vec<_> = standings.names.iter().enumerate().map(engine).collect();
    engines.sort_by(|a, b| {
        // Players without a rating come last.
        let group = |engine: &EngineResults| engine.group.unwrap_or(usize::MAX);
        group(a).cmp(&group(b)).then(b.rating.unwrap_or(0.0).total_cmp(&a.rating.unwrap_or(0.0)))
    });
    engines
}

fn pairings(standings: &Standings) -> impl Iterator<Item = Pairing> {
    let tallies = standings.tallies.iter().filter(|([first, second], _)| first < second);
    tallies.map(|(&[first, second], &tally)| Pairing {
        variant: standings.variant.name(),
        first: standings.names[first].clone(),
        second: standings.names[second].clone(),
        results: Results::new(tally),
    })
}

/// A player whose rating is given: `NAME=ELO`.
#[derive(Clone, Debug)]
pub struct Anchor {
    name: String,
    elo: f64,
}

impl FromStr for Anchor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let anchor = text.rsplit_once('=').and_then(|(name, elo)| {
            let elo = elo.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1e6)?;
            Some(Self { name: name.trim().into(), elo })
        });
        anchor.ok_or_else(|| format!("{} is not NAME=ELO, such as old=1500", quote(text)))
    }
}

impl Anchor {
    /// Refuses a name that no player has.
    pub fn check(&self, variants: &[Standings]) -> Result<(), String> {
        if variants.iter().any(|standings| self.find(standings).is_some()) {
            return Ok(());
        }
        let names = variants.iter().flat_map(|standings| &standings.names).take(MAX_CROSSTABLE);
        let names: Vec<_> = names.map(|name| format!("'{name}'")).collect();
        Err(format!("--anchor names {}, who is not among the players: {}", quote(&self.name), names.join(", ")))
    }

    fn find(&self, standings: &Standings) -> Option<(usize, f64)> {
        standings.names.iter().position(|name| *name == self.name).map(|player| (player, self.elo))
    }
}
