//! Where games start: seeded random openings, which are the same on every run and machine, or the openings of a file.
//! `kyudo book` picks the random ones that a short search finds balanced.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::Encoding;

use crate::app::contests::codingame;
use crate::engine::{Engine, Game, Variant};
use crate::game::Side;
use crate::onitama::{Deal, Deck, fair_deal};
use crate::record::{Record, Records};
use crate::search::{Limits, Score};
use crate::util::random::{Random, combine};

const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_NAMED_PROBLEMS: usize = 10;
/// The search for balanced openings gives up after this many rejections in a row.
const MAX_FAILURES: u32 = 3000;
/// Most openings are so lopsided that a search with 1/16 of the nodes can reject them, given a wider margin.
const PRECHECK_DIVISOR: u64 = 16;
const PRECHECK_MARGIN: i32 = 60;

pub enum Openings {
    Random(RandomOpenings),
    /// Validated arguments of `position`, used in rotation.
    Listed(Vec<String>),
}

impl Openings {
    /// `plies` limits how many moves of each opening are used.
    pub fn from_file(
        variant: Variant,
        path: &Path,
        plies: Option<usize>,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|error| format!("cannot open {}: {error}", path.display()))?;
        let named = |problem| format!("{}: {problem}", path.display());
        Self::read(variant, &bytes, plies, encoding)
            .map_err(|problems| Vec::from_iter(problems.into_iter().map(named)).join("\n       "))
    }

    /// Reads lines of FENs and moves, or game records. Fails with a list of the problems found.
    pub fn read(
        variant: Variant,
        bytes: &[u8],
        plies: Option<usize>,
        encoding: Option<&'static Encoding>,
    ) -> Result<Self, Vec<String>> {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(vec!["an opening file may have at most 64 MiB".into()]);
        }
        let mut records = Records::with_encoding(bytes, encoding).assuming(Some(variant));
        let (mut listed, mut problems, mut has_games) = (Vec::new(), Vec::new(), false);
        while let Some(record) = records.next() {
            has_games |= records.place().game.is_some();
            let record = record.map_err(|error| error.to_string());
            match record.and_then(|record| opening(variant, &record, plies, &records)) {
                Ok(opening) => listed.push(opening),
                Err(problem) => problems.push(problem),
            }
            if problems.len() == MAX_NAMED_PROBLEMS {
                problems.push("there may be more; 'kyudo convert' names them all".into());
                break;
            }
        }
        // Skipping the bad openings would play a different match from the one that was asked for.
        if !problems.is_empty() {
            return Err(problems);
        }
        // The records of a match contain each opening twice. A list of positions keeps its duplicates.
        if has_games {
            let mut seen = HashSet::new();
            listed.retain(|opening| seen.insert(opening.clone()));
        }
        if listed.is_empty() { Err(vec!["the file has no opening".into()]) } else { Ok(Self::Listed(listed)) }
    }

    /// The opening of a round.
    pub fn game(&self, variant: Variant, round: u64) -> Game {
        match self {
            Self::Listed(lines) => {
                let line = lines[(round % lines.len() as u64) as usize].as_bytes();
                let record = Records::new(line).assuming(Some(variant)).flatten().next();
                record.and_then(|record| record.replay().ok()).expect("the line was checked")
            }
            Self::Random(random) => random.game(variant, round),
        }
    }

    /// Every listed opening, or a representative sample of random ones.
    pub fn sample(&self, variant: Variant) -> impl Iterator<Item = Game> {
        (0..self.stale_rounds()).map(move |round| match self {
            // Fair deals are slow to find, and a bot accepts them if it accepts the others.
            Self::Random(random) => RandomOpenings { is_fair: false, ..*random }.game(variant, round),
            Self::Listed(_) => self.game(variant, round),
        })
    }

    /// After this many rounds in a row that only repeat earlier games, no new game is expected.
    pub fn stale_rounds(&self) -> u64 {
        match self {
            Self::Random(_) => 50,
            Self::Listed(lines) => (lines.len() as u64).max(10),
        }
    }
}

/// A record's opening, as arguments of `position`. Without `plies`, a match record gives its moves marked `book`, and
/// any other record gives all its moves.
fn opening(
    variant: Variant,
    record: &Record,
    plies: Option<usize>,
    records: &Records<&[u8]>,
) -> Result<String, String> {
    let book = record.main.plies.iter().take_while(|ply| ply.comment.as_deref() == Some("book")).count();
    let plies = plies.or(record.tag("Match").map(|_| book)).unwrap_or(usize::MAX);
    let game = record.play(plies).map_err(|error| records.explain(&error).to_string())?;
    let reason = match game.ending() {
        _ if game.variant() != variant => format!("the record is of {}, and the match of {variant}", game.variant()),
        Some(ending) => format!("the game is already over: {}; --plies takes only its first moves", ending.reason),
        None => return Ok(game.position_arguments()),
    };
    Err(format!("{}: {reason}", records.place()))
}

#[derive(Clone, Copy)]
pub struct RandomOpenings {
    pub seed: u64,
    pub plies: usize,
    /// `None` deals from the base deck and Sensei's Path together.
    pub deck: Option<Deck>,
    /// One deal for every game.
    pub cards: Option<Deal>,
    pub is_fair: bool,
    /// Whether to start as CodinGame does: amazons placed at random, or one of its deals with Red to move.
    pub as_codingame: bool,
}

impl RandomOpenings {
    pub fn game(&self, variant: Variant, round: u64) -> Game {
        let is_dealt_as_codingame = self.as_codingame && variant.has_cards() && self.cards.is_none();
        let mut candidates = (0..).map(|attempt| self.candidate(variant, round, attempt));
        candidates.find(|game| !is_dealt_as_codingame || codingame::deals(game)).expect("the attempts have no end")
    }

    /// A candidate for the round's opening. Later attempts replace a deal that CodinGame does not use.
    pub fn candidate(&self, variant: Variant, round: u64, attempt: u64) -> Game {
        let mut random = Random::new((0..attempt).fold(combine(combine(0, self.seed), round), combine));
        let deal = match random.word() {
            seed if self.is_fair => fair_deal(seed, self.deck).expect("a match cannot run without a few MiB"),
            seed => self.cards.unwrap_or(Deal::shuffled(seed, self.deck)),
        };
        let mut game = Game::new(variant).with_deal(deal);
        if self.as_codingame && (!variant.has_cards() || game.turn() == Side::P2) {
            let fen = if variant.has_cards() {
                game.fen().replacen(" b ", " w ", 1)
            } else {
                codingame::amazons_start(&mut random)
            };
            game = Game::from_fen(variant, &fen).expect("the start is valid");
        }
        while game.plies() < self.plies {
            random.pick(&game.legal_moves()).into_iter().for_each(|&action| game.play(action));
            if game.ending().is_some() {
                game.undo();
                break;
            }
        }
        game
    }

    /// The distinct openings that a search of `nodes` scores within `max_lead` centipawns, in a reproducible order.
    pub fn balanced(
        self,
        variant: Variant,
        mut engine: Engine,
        nodes: u64,
        max_lead: i32,
    ) -> impl Iterator<Item = Game> {
        let (mut seen, mut failures) = (HashSet::new(), 0);
        let mut is_within = move |game: &Game, nodes: u64, lead: i32| {
            engine.clear();
            let score = engine.search(game, Limits::nodes(nodes)).map(|found| found.score());
            matches!(score, Ok(Score::Estimate(centipawns)) if centipawns.abs() <= lead)
        };
        let tried = (0..).map(move |round| self.game(variant, round)).map_while(move |game| {
            let is_good = seen.insert(game.fen())
                && is_within(&game, nodes / PRECHECK_DIVISOR, max_lead + PRECHECK_MARGIN)
                && is_within(&game, nodes, max_lead);
            failures = if is_good { 0 } else { failures + 1 };
            (failures < MAX_FAILURES).then(|| Some(game).filter(|_| is_good))
        });
        tried.flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deal_that_codingame_leaves_out_is_replaced() {
        let openings = RandomOpenings {
            seed: 1,
            plies: 0,
            deck: Some(Deck::Base),
            cards: None,
            is_fair: false,
            as_codingame: true,
        };
        let round = (0..).find(|&round| !codingame::deals(&openings.candidate(Variant::Onitama, round, 0))).unwrap();
        assert!(codingame::deals(&openings.game(Variant::Onitama, round)));
    }
}
