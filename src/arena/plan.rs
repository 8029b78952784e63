//! Which games a match consists of. A game follows from its number alone, which is what lets a
//! match be resumed and sharded.

use std::str::FromStr;
use std::time::Duration;

use super::entrant::{Entrant, Protocol};
use super::openings::Openings;
use crate::random::combine;
use crate::text::quote;
use crate::variant::Variant;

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
    pub shard: Shard,
    pub max_plies: usize,
    /// Whether a mate score ends a game.
    pub trust_mate: bool,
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
        (0..self.entrants.len()).flat_map(|second| (0..second).map(move |first| [first, second])).collect()
    }

    /// This shard's games. In each round every two entrants play its opening with both colours.
    pub fn fixtures(&self) -> impl Iterator<Item = Fixture> + Send + use<> {
        let (pairings, games) = (self.pairings(), self.games);
        let pairs =
            (self.shard.index - 1..games.div_ceil(2) * pairings.len() as u64).step_by(self.shard.count as usize);
        pairs.flat_map(move |pair| {
            let (round, [first, second]) =
                (pair / pairings.len() as u64, pairings[(pair % pairings.len() as u64) as usize]);
            let fixture = |leg, players| Fixture { number: 2 * pair + leg, round, players };
            [fixture(1, [first, second]), fixture(2, [second, first])]
                .into_iter()
                .take((games - 2 * round).min(2) as usize)
        })
    }

    /// How many games [`Self::fixtures`] has.
    pub fn size(&self) -> u64 {
        let pairs_in = |rounds: u64| {
            (rounds * self.pairings().len() as u64).saturating_sub(self.shard.index - 1).div_ceil(self.shard.count)
        };
        pairs_in(self.games / 2) + pairs_in(self.games.div_ceil(2))
    }

    pub fn check(&self) -> Result<(), String> {
        match self.entrants.iter().find(|entrant| entrant.protocol == Protocol::Botzone) {
            Some(bot) if self.variant != Variant::Amazons8x4 => {
                Err(format!("{} does not play {}: Botzone bots know only amazons8x4", quote(&bot.name), self.variant))
            }
            Some(bot) if !self.openings.all_begin_at_start() => {
                Err(format!("{} cannot be given a FEN: write the openings as 'startpos moves ...'", quote(&bot.name)))
            }
            _ => Ok(()),
        }
    }

    /// Stands for all that decides what game a number is. Records carry it, so it must not change
    /// between releases. The number of games is left out, so that a match can be extended.
    pub fn identity(&self) -> String {
        let mut facts = vec![self.variant.to_string(), self.max_plies.to_string(), self.trust_mate.to_string()];
        for entrant in &self.entrants {
            facts.extend([entrant.name.clone(), entrant.limits.to_string()]);
            facts.extend((!entrant.is_kyudo).then(|| entrant.program.command.display().to_string()));
            facts.extend(entrant.program.arguments.iter().cloned());
            facts.extend(entrant.options.iter().map(|(name, value)| format!("{name}={value}")));
        }
        match &self.openings {
            Openings::Listed(lines) => facts.extend(lines.iter().cloned()),
            Openings::Random { .. } => facts.extend((0..4).map(|round| self.openings.game(self.variant, round).fen())),
        }
        let bytes = facts.iter().flat_map(|fact| fact.bytes().chain([0]));
        format!("{:016x}", bytes.fold(0, |hash, byte| combine(hash, byte.into())))
    }
}
