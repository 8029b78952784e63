//! Which games a match consists of. A game follows from its number alone, which is what lets a
//! match be resumed and sharded.

use std::io;
use std::str::FromStr;
use std::time::Duration;

use super::claims::Trust;
use super::entrant::{EngineProtocol, Entrant};
use super::openings::Openings;
use crate::app::client::{Launch, Program};
use crate::app::contests::codingame;
use crate::engine::Variant;
use crate::util::random::hash_text;
use crate::util::text::quote;

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard =
            numbers.filter(|&(index, count)| (1..=count).contains(&index)).map(|(index, count)| Self { index, count });
        shard.ok_or_else(|| format!("{} is not I/N with I from 1 to N", quote(text)))
    }
}

pub struct Plan {
    pub variant: Variant,
    pub entrants: Vec<Entrant>,
    pub openings: Openings,
    /// The games between each two entrants.
    pub games: u64,
    /// Whether only the first entrant meets the others.
    pub gauntlet: bool,
    pub shard: Shard,
    pub max_plies: usize,
    pub trust_mate: Option<Trust>,
    pub launch: Launch,
    /// The longest wait for an answer that no time limit bounds.
    pub patience: Duration,
}

#[derive(Clone, Copy, Debug)]
pub struct Fixture {
    /// Counted from 1. Games 1 and 2 are a pair, and so on.
    pub number: u64,
    pub round: u64,
    /// The entrants that play the first and the second side.
    pub players: [usize; 2],
}

impl Plan {
    fn pairings(&self) -> Vec<[usize; 2]> {
        (0..self.entrants.len())
            .flat_map(|second| {
                (0..second).take(if self.gauntlet { 1 } else { second }).map(move |first| [first, second])
            })
            .collect()
    }

    /// In each round every two entrants play its opening with both colours.
    pub fn fixture(&self, number: u64) -> Fixture {
        let (pairings, pair) = (self.pairings(), (number - 1) / 2);
        let [first, second] = pairings[(pair % pairings.len() as u64) as usize];
        let players = if number % 2 == 1 { [first, second] } else { [second, first] };
        Fixture { number, round: pair / pairings.len() as u64, players }
    }

    /// This shard's games.
    pub fn fixtures(&self) -> impl Iterator<Item = Fixture> + Send {
        let all = self.games.div_ceil(2) * self.pairings().len() as u64;
        let pairs = (self.shard.index - 1..all).step_by(self.shard.count as usize);
        let fixtures = pairs.flat_map(|pair| [1, 2].map(|leg| self.fixture(2 * pair + leg)));
        fixtures.filter(|fixture| fixture.number % 2 == 1 || 2 * fixture.round + 1 < self.games)
    }

    pub fn program(&self, entrant: &Entrant) -> io::Result<Program> {
        let Program { arguments, directory, .. } = entrant.program.clone();
        let mode = match entrant.protocol {
            _ if !entrant.is_kyudo => return Ok(entrant.program.clone()),
            EngineProtocol::Botzone(_) => vec!["bot".into(), "botzone".into()],
            EngineProtocol::CodinGame => vec!["bot".into(), "codingame".into()],
            EngineProtocol::Lines(_) | EngineProtocol::BuiltIn(_) => Vec::new(),
        };
        Ok(Program { directory, ..self.launch.program(&[mode, arguments].concat())? })
    }

    /// How many games [`Self::fixtures`] has.
    pub fn size(&self) -> u64 {
        let pairs_in = |rounds: u64| {
            (rounds * self.pairings().len() as u64).saturating_sub(self.shard.index - 1).div_ceil(self.shard.count)
        };
        pairs_in(self.games / 2) + pairs_in(self.games.div_ceil(2))
    }

    pub fn check(&self) -> Result<(), String> {
        let variant = self.variant;
        for Entrant { name, protocol, .. } in &self.entrants {
            let reason = match protocol {
                EngineProtocol::Botzone(_) if variant != Variant::Amazons8x4 => {
                    format!("does not play {variant}: Botzone bots know only amazons8x4")
                }
                EngineProtocol::Botzone(_) if !self.openings.all_begin_at_start() => {
                    "cannot be given a FEN: write the openings as 'startpos moves ...'".into()
                }
                EngineProtocol::CodinGame if ![Variant::Amazons8x4, Variant::Onitama].contains(&variant) => {
                    format!("does not play {variant}: CodinGame bots know only amazons8x4 and onitama")
                }
                EngineProtocol::CodinGame if !self.openings.sample(variant).all(|game| codingame::knows(&game)) => {
                    "cannot play these openings: CodinGame has only the 8×8 board and the base deck".into()
                }
                _ => continue,
            };
            return Err(format!("{} {reason}", quote(name)));
        }
        Ok(())
    }

    /// Stands for all that decides what game a number is. Records carry it, so it must not change
    /// between releases. The number of games is left out, so that a match can be extended.
    pub fn identity(&self) -> String {
        let mut facts = vec![self.variant.to_string(), self.max_plies.to_string(), self.trust_text().into()];
        for entrant in &self.entrants {
            facts.extend([entrant.stable_name.clone(), entrant.limits.to_string()]);
            facts.extend((!entrant.is_kyudo).then(|| entrant.program.command.display().to_string()));
            facts.extend(entrant.program.arguments.iter().cloned());
            facts.extend(entrant.options.iter().map(|(name, value)| format!("{name}={value}")));
        }
        facts.extend(self.is_gauntlet().then(|| "gauntlet".into()));
        format!("{:016x}", hash_text(facts.into_iter().chain(self.opening_facts())))
    }

    pub fn is_gauntlet(&self) -> bool {
        self.gauntlet && self.entrants.len() > 2
    }

    pub fn trust_text(&self) -> &'static str {
        match self.trust_mate {
            None => "false",
            Some(Trust::Either) => "true",
            Some(Trust::Both) => "both",
        }
    }

    pub fn opening_facts(&self) -> Vec<String> {
        match &self.openings {
            Openings::Listed(lines) => lines.clone(),
            Openings::Random(_) => (0..4).map(|round| self.openings.game(self.variant, round).fen()).collect(),
        }
    }
}
