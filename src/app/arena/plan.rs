//! The schedule and rules of a match. A game's number alone determines its players and its opening, which is what lets
//! a match be resumed and sharded.
//!
//! A league is the first N entrants. A stored match can grow by further entrants, so its games may belong to leagues of
//! several sizes.

use std::collections::BTreeSet;
use std::str::FromStr;
use std::time::Duration;

use super::adjudication::Adjudication;
use super::contestant::Conditions;
use super::entrant::{EngineProtocol, Entrant};
use super::openings::Openings;
use crate::app::client::Launch;
use crate::engine::Variant;
use crate::game::DEFAULT_REPETITIONS;
use crate::util::random::hash_text;
use crate::util::text::quote;

pub struct Plan {
    pub variant: Variant,
    pub entrants: Vec<Entrant>,
    pub openings: Openings,
    /// The number of games in each pairing.
    pub games: u64,
    /// Whether only the first entrant meets the others.
    pub gauntlet: bool,
    pub shard: Shard,
    pub adjudication: Adjudication,
    /// Which occurrence of a position draws (0 for none), if set by the command line or by a stored match.
    pub repetitions: Option<u32>,
    pub launch: Launch,
    /// The longest wait for an answer that no time limit bounds.
    pub timeout: Duration,
}

impl Plan {
    /// The pairings of a league. A smaller league's pairings are a prefix of a larger one's.
    fn pairings(&self, league_size: usize) -> Vec<[usize; 2]> {
        let all = (0..league_size).flat_map(|second| (0..second).map(move |first| [first, second]));
        all.filter(|&[first, _]| first == 0 || !self.gauntlet).collect()
    }

    /// The game with this number. In each round, every pairing plays the round's opening with both colours.
    pub fn fixture(&self, league_size: usize, number: u64) -> Fixture {
        let (pairings, pair) = (self.pairings(league_size), (number - 1) / 2);
        let [first, second] = pairings[(pair % pairings.len() as u64) as usize];
        let players = if number % 2 == 1 { [first, second] } else { [second, first] };
        Fixture { league_size, number, round: pair / pairings.len() as u64, players }
    }

    /// This shard's games. A pairing that belongs to one of the `earlier` league sizes keeps that league's numbering,
    /// so that its new games pair up with the stored ones.
    pub fn fixtures(&self, earlier: &BTreeSet<usize>) -> impl Iterator<Item = Fixture> + Send {
        let pairings = self.pairings(self.entrants.len());
        let count = pairings.len() as u64;
        let pairs = (self.shard.index - 1..self.games.div_ceil(2) * count).step_by(self.shard.count as usize);
        let fixtures = pairs.flat_map(move |pair| {
            let (round, index) = (pair / count, pair % count);
            let newest = pairings[index as usize][1];
            let league_size = earlier.range(newest + 1..).next().copied().unwrap_or(self.entrants.len());
            let pair = round * self.pairings(league_size).len() as u64 + index;
            [1, 2].map(|leg| self.fixture(league_size, 2 * pair + leg))
        });
        fixtures.filter(|fixture| fixture.number % 2 == 1 || 2 * fixture.round + 1 < self.games)
    }

    /// How many games [`Self::fixtures`] has.
    pub fn size(&self) -> u64 {
        let pairs_in = |rounds: u64| {
            (rounds * self.pairings(self.entrants.len()).len() as u64)
                .saturating_sub(self.shard.index - 1)
                .div_ceil(self.shard.count)
        };
        pairs_in(self.games / 2) + pairs_in(self.games.div_ceil(2))
    }

    pub fn conditions(&self) -> Conditions {
        Conditions { launch: self.launch.clone(), repetitions: self.repetitions(), timeout: self.timeout }
    }

    /// Which occurrence of a position draws, or 0 for none. CodinGame has no such draw.
    pub fn repetitions(&self) -> u32 {
        let is_off = self.variant.has_cards() && self.entrants.iter().any(Entrant::is_codingame);
        self.repetitions.unwrap_or(if is_off { 0 } else { DEFAULT_REPETITIONS })
    }

    /// `None` for the default count, which is left out of records and of the match's identity.
    pub fn unusual_repetitions(&self) -> Option<u32> {
        Some(self.repetitions()).filter(|&count| count != DEFAULT_REPETITIONS)
    }

    /// Refuses an engine setting that would have no effect. The first `stored` entrants are exempt, because the
    /// identity of their stored match may include such a setting.
    pub fn check_settings(&self, stored: usize) -> Result<(), String> {
        for entrant in &self.entrants[stored..] {
            if let Some(word) = &entrant.unused_word {
                return Err(format!("{} takes only a name, not {}", entrant.protocol.name(), quote(word)));
            }
            for (name, value) in &entrant.options {
                if let Some(cause) = self.objection(entrant, &name.to_ascii_lowercase(), value.trim()) {
                    return Err(format!("{} cannot be set in a match: {cause}", quote(&format!("option.{name}"))));
                }
            }
        }
        Ok(())
    }

    /// Why `option` (in lower case) cannot be set. A value that agrees with the match's own is allowed.
    fn objection(&self, entrant: &Entrant, option: &str, value: &str) -> Option<&'static str> {
        let has_skill_level =
            |entrant: &Entrant| entrant.options.iter().any(|(name, _)| name.eq_ignore_ascii_case("Skill Level"));
        match option {
            "uci_variant" if value.parse().ok() != Some(self.variant) => Some("choose the variant with --game"),
            "cards" if entrant.is_kyudo || self.variant.has_cards() => {
                Some("the referee deals; fix the deal with --game onitama --cards")
            }
            "repetitions" if value.parse() != Ok(self.repetitions()) => {
                Some("the referee decides what draws; use --game onitama --repetitions")
            }
            "ponder" if value.eq_ignore_ascii_case("true") != entrant.ponders => {
                Some("the word ponder in its --engine decides whether it thinks on its opponent's time")
            }
            "seed" if entrant.is_kyudo && !self.entrants.iter().any(has_skill_level) => {
                Some("it only chooses the errors of a lower Skill Level; use --seed for the openings")
            }
            "tablebase men" | "tablebase path" if entrant.is_kyudo && !self.variant.has_cards() => {
                Some("tablebases need --game onitama")
            }
            _ => None,
        }
    }

    /// Refuses a bot that cannot play these games.
    pub fn check(&self) -> Result<(), String> {
        for bot in self.entrants.iter().filter(|entrant| entrant.is_bot()) {
            let name = quote(&bot.name);
            bot.check_variant(self.variant).map_err(|reason| format!("{name} {reason}"))?;
            for game in self.openings.sample(self.variant) {
                if bot.protocol == EngineProtocol::Sau && game.plies() > 0 {
                    return Err(format!(
                        "{name} cannot be given an opening: the SAU protocol has only the start position"
                    ));
                }
                bot.check_start(&game).map_err(|cause| format!("{name} cannot play these openings: {cause}"))?;
            }
        }
        Ok(())
    }

    /// A hash of everything that determines which game a number stands for. Records store it, so it must not change
    /// between releases. The number of games is left out, so that a match can be extended.
    pub fn identity(&self, league_size: usize) -> String {
        let rules = &self.adjudication;
        let mut facts = vec![self.variant.to_string(), rules.max_plies.to_string(), rules.trust_text().into()];
        for entrant in &self.entrants[..league_size] {
            facts.extend([entrant.stable_name.clone(), entrant.stable_limits.to_string()]);
            facts.extend((!entrant.is_kyudo).then(|| entrant.program.command.display().to_string()));
            facts.extend(entrant.program.arguments.iter().cloned());
            facts.extend(entrant.option_texts());
        }
        facts.extend(self.is_gauntlet(league_size).then(|| "gauntlet".into()));
        facts.extend(self.unusual_repetitions().map(|count| format!("repetitions={count}")));
        facts.extend(rules.score_rules().into_iter().filter_map(|(name, rule)| Some(format!("{name}={}", rule?))));
        format!("{:016x}", hash_text(facts.into_iter().chain(self.opening_facts())))
    }

    pub fn is_gauntlet(&self, league_size: usize) -> bool {
        self.gauntlet && league_size > 2
    }

    /// Strings that identify the openings, for hashing.
    pub fn opening_facts(&self) -> Vec<String> {
        match &self.openings {
            Openings::Listed(lines) => lines.clone(),
            Openings::Random(random) => (0..4).map(|round| random.candidate(self.variant, round, 0).fen()).collect(),
        }
    }
}

/// One scheduled game.
#[derive(Clone, Copy, Debug)]
pub struct Fixture {
    /// The size of the league in whose schedule `number` counts.
    pub league_size: usize,
    /// Counted from 1. Games 1 and 2 are a pair, and so on.
    pub number: u64,
    pub round: u64,
    /// The entrants that play the first and the second side.
    pub players: [usize; 2],
}

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// Whether the piece of work with this `number`, counted from 0, belongs to the shard.
    pub fn has(self, number: usize) -> bool {
        number as u64 % self.count + 1 == self.index
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => Ok(Self { index, count }),
            _ => Err(format!("{} is not I/N with I from 1 to N", quote(text))),
        }
    }
}
