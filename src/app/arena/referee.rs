//! The referee plays one game at a time by the rules and the clock, and records what happened. It can also adjudicate
//! a game by the engines' mate scores, and check a stored record against the rules.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use super::diagnosis::{Diagnosis, Offence};
use super::limits::{EngineLimits, GameClock};
use super::plan::{Fixture, Plan};
use super::players::{MoveRequest, Player, start_player};
use super::resume::Tagger;
use crate::app::client::{Answer, Cancel, Fault, ReportedScore, Tap};
use crate::app::system::dated;
use crate::engine::{Game, Variant};
use crate::game::{GameResult, Side};
use crate::record::{Ply, Record, ReplayError, Roster, Variation};
use crate::util::random::{combine, hash_text};
use crate::util::text::{excerpt, quote};

pub const EVENT: &str = "kyudo match";

// The values of the `Termination` tag, as other match runners use them.
const NORMAL: &str = "normal";
const ADJUDICATION: &str = "adjudication";
const TIME_FORFEIT: &str = "time forfeit";
const ILLEGAL_MOVE: &str = "illegal move";
const ABANDONED: &str = "abandoned";
const STALLED: &str = "stalled connection";
const INFRACTION: &str = "rules infraction";
pub const FORFEITS: [&str; 5] = [TIME_FORFEIT, ILLEGAL_MOVE, ABANDONED, STALLED, INFRACTION];

pub struct Played {
    pub record: Record,
    /// The entrants that played the first and the second side.
    pub players: [usize; 2],
    /// After a forfeit, the entrant that lost and the diagnosis.
    pub explanation: Option<(usize, String)>,
}

pub struct Referee<'a> {
    plan: &'a Plan,
    tagger: &'a Tagger,
    cancel: &'a Cancel,
    /// Indexed by entrant. A player is started on first use, and killed after any offence.
    players: Vec<Option<Box<dyn Player>>>,
    taps: Vec<Tap>,
}

impl<'a> Referee<'a> {
    pub fn new(plan: &'a Plan, tagger: &'a Tagger, cancel: &'a Cancel, log: Option<&Arc<File>>) -> Self {
        let taps = plan.entrants.iter().map(|entrant| Tap::new(&entrant.name, log.cloned())).collect();
        Self { plan, tagger, cancel, players: plan.entrants.iter().map(|_| None).collect(), taps }
    }

    /// Starts every player, so that one that cannot play is reported before any game.
    pub fn inspect_engines(&mut self) -> Result<(), String> {
        let (plan, opening) = (self.plan, self.plan.openings.game(self.plan.variant, 0));
        for (index, entrant) in plan.entrants.iter().enumerate() {
            let (offence, game, problem) = match self.player(index).map(|player| player.needs_trial()) {
                Ok(false) => continue,
                Ok(true) => match self.try_out(index, &opening) {
                    Ok(()) => continue,
                    Err(offence) => {
                        let problem = format!("does not play {}: it has no UCI_Variant, and {offence}", plan.variant);
                        (offence, Some((&opening, opening.plies())), problem)
                    }
                },
                Err(fault @ (Fault::UnknownOption(_) | Fault::BadValue(_) | Fault::UnknownVariant(_))) => {
                    return Err(format!("the engine {} {fault}", quote(&entrant.name)));
                }
                Err(fault) => {
                    let problem = fault.to_string();
                    (Offence::Fault(fault), None, problem)
                }
            };
            let diagnosis = self.dismiss(index, &offence, game);
            return Err(format!("the engine {} {problem}{diagnosis}", quote(&entrant.name)));
        }
        Ok(())
    }

    /// Asks for one quick move, to see whether the engine plays this game at all.
    fn try_out(&mut self, entrant: usize, opening: &Game) -> Result<(), Offence> {
        let clocks =
            [GameClock::new(EngineLimits { movetime: Some(Duration::from_millis(50)), ..EngineLimits::default() }); 2];
        self.ask(entrant, &mut opening.clone(), &clocks, self.plan.timeout).map(drop)
    }

    fn player(&mut self, entrant: usize) -> Result<&mut Box<dyn Player>, Fault> {
        let (plan, tap) = (self.plan, &self.taps[entrant]);
        match &mut self.players[entrant] {
            Some(player) => Ok(player),
            absent => Ok(absent.insert(start_player(plan, &plan.entrants[entrant], self.cancel, tap)?)),
        }
    }

    /// Kills a player that has failed, and explains the failure.
    fn dismiss(&mut self, index: usize, offence: &Offence, game: Option<(&Game, usize)>) -> String {
        self.players[index] = None;
        let entrant = &self.plan.entrants[index];
        let program = self.plan.program(entrant).unwrap_or_default();
        Diagnosis { offence, is_botzone: entrant.is_botzone(), program: &program, game }.text(&self.taps[index])
    }

    /// Plays and records one game. Returns `None` if the match was cancelled meanwhile.
    pub fn play(&mut self, fixture: Fixture) -> Option<Played> {
        let entrants = fixture.players.map(|index| &self.plan.entrants[index]);
        let mut game = self.plan.openings.game(self.plan.variant, fixture.round);
        game.repetitions = self.plan.repetitions();
        let (opening, mut answers, mut explanation) = (game.plies(), Vec::new(), None);
        let decision = self.play_out(fixture, &mut game, &mut answers).unwrap_or_else(|forfeit| {
            let index = fixture.players[forfeit.loser.index()];
            if !matches!(forfeit.offence, Offence::Fault(Fault::Resigned)) {
                explanation = Some((index, self.dismiss(index, &forfeit.offence, Some((&game, opening)))));
            }
            let reason = format!("{} {}", entrants[forfeit.loser.index()].name, forfeit.offence);
            Decision { result: GameResult::win_for(forfeit.loser.other()), termination: forfeit.termination(), reason }
        });
        let roster = Roster {
            event: EVENT,
            round: &fixture.number.to_string(),
            players: entrants.map(|entrant| entrant.name.as_str()),
            variant: self.plan.variant.name(),
            fen: &game.start_fen(),
            termination: decision.termination,
            reason: Some(&decision.reason),
        };
        let comments =
            std::iter::repeat_n("book".into(), opening).chain(answers.iter().map(|(_, answer)| comment(answer)));
        let plies = game.move_texts().into_iter().zip(comments);
        let plies = plies.map(|(text, comment)| Ply { comment: Some(comment), ..Ply::new(text) });
        let mut record = dated(Record::new(roster, Variation { intro: None, plies: plies.collect() }, decision.result));
        for (side, tag) in Side::BOTH.into_iter().zip(["WhiteNodes", "BlackNodes"]) {
            let nodes = answers.iter().filter(|(mover, _)| *mover == side).filter_map(|(_, answer)| answer.nodes);
            nodes.reduce(u64::saturating_add).into_iter().for_each(|nodes| record.set_tag(tag, &nodes.to_string()));
        }
        self.tagger.apply(self.plan, &mut record, fixture);
        (!self.cancel.is_set()).then_some(Played { record, players: fixture.players, explanation })
    }

    fn play_out(
        &mut self,
        fixture: Fixture,
        game: &mut Game,
        answers: &mut Vec<(Side, Answer)>,
    ) -> Result<Decision, Forfeit> {
        let (plan, players) = (self.plan, fixture.players);
        for loser in Side::BOTH {
            let prepared = self.prepare(players[loser.index()], fixture.number);
            prepared.map_err(|fault| Forfeit { loser, offence: Offence::Fault(fault), on_the_clock: false })?;
        }
        let mut clocks = players.map(|index| GameClock::new(plan.entrants[index].limits));
        let (mut previous_claim, mut adjudication) = (None, None);
        loop {
            if let Some(ending) = game.ending() {
                return Ok(Decision { result: ending.result, termination: NORMAL, reason: ending.reason });
            } else if let Some(decision) = adjudication {
                return Ok(decision);
            } else if game.plies() >= plan.max_plies {
                let reason = "the game reached the cap on moves".into();
                return Ok(Decision { result: GameResult::Draw, termination: ADJUDICATION, reason });
            }
            let (mover, entrant) = (game.turn(), players[game.turn().index()]);
            let margin = plan.entrants[entrant].margin;
            let allowed = clocks[mover.index()].allowance(margin);
            let answer = self.ask(entrant, game, &clocks, allowed.unwrap_or(plan.timeout + margin.unwrap_or_default()));
            let answer =
                answer.map_err(|offence| Forfeit { loser: mover, offence, on_the_clock: allowed.is_some() })?;
            clocks[mover.index()].charge(answer.time);
            let claim = claimed_winner(mover, answer.score);
            let is_trusted = plan.trust_mate.is_some_and(|trust| trust == Trust::Either || claim == previous_claim);
            previous_claim = claim;
            if is_trusted && let Some((winner, score)) = claim.zip(answer.score) {
                let reason = format!("{} reported {score}", plan.entrants[entrant].name);
                adjudication =
                    Some(Decision { result: GameResult::win_for(winner), termination: ADJUDICATION, reason });
            }
            answers.push((mover, answer));
        }
    }

    /// Gets a move and plays it.
    fn ask(
        &mut self,
        entrant: usize,
        game: &mut Game,
        clocks: &[GameClock; 2],
        allowed: Duration,
    ) -> Result<Answer, Offence> {
        let answer = self.player(entrant).and_then(|player| player.answer(&MoveRequest { game, clocks, allowed }));
        let answer = answer.map_err(Offence::Fault)?;
        match game.play_texts([answer.best.as_str()]) {
            Ok(()) => Ok(answer),
            Err(error) => Err(Offence::Illegal(answer.best, error.to_string())),
        }
    }

    /// Starts a new game for a player. One that died after its last game is restarted without a forfeit.
    fn prepare(&mut self, entrant: usize, number: u64) -> Result<(), Fault> {
        self.taps[entrant].traffic().label = format!("game {number} {}", self.plan.entrants[entrant].name);
        if self.players[entrant].as_mut().is_some_and(|player| player.new_game(number).is_ok()) {
            return Ok(());
        }
        self.players[entrant] = None;
        self.player(entrant)?.new_game(number)
    }
}

impl Drop for Referee<'_> {
    fn drop(&mut self) {
        self.players.drain(..).flatten().for_each(Player::quit);
    }
}

struct Decision {
    result: GameResult,
    termination: &'static str,
    reason: String,
}

struct Forfeit {
    loser: Side,
    offence: Offence,
    on_the_clock: bool,
}

impl Forfeit {
    fn termination(&self) -> &'static str {
        match self.offence {
            Offence::Illegal(..) | Offence::Fault(Fault::Malformed(..)) => ILLEGAL_MOVE,
            Offence::Fault(Fault::Timeout) if self.on_the_clock => TIME_FORFEIT,
            Offence::Fault(Fault::Timeout) => STALLED,
            Offence::Fault(Fault::Flood) => INFRACTION,
            Offence::Fault(Fault::Resigned) => "resignation",
            Offence::Fault(_) => ABANDONED,
        }
    }
}

/// A move's comment in the record, such as `+0.35/9 0.051s`.
fn comment(answer: &Answer) -> String {
    let score = answer.score.map(|score| format!("{score}/{} ", answer.depth.unwrap_or(0)));
    format!("{}{:.3}s", score.unwrap_or_default(), answer.time.as_secs_f64())
}

/// Whose report of a mate ends a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Trust {
    /// One engine's mate score is enough
    Either,
    /// Both must name the same winner, one after the other
    Both,
}

/// The winner that a mate score claims, after a move that has not ended the game.
fn claimed_winner(mover: Side, score: Option<ReportedScore>) -> Option<Side> {
    match score? {
        // `mate 1` and `mate 0` would mean that the game is already over, so they are ignored.
        ReportedScore::Mate(2..) => Some(mover),
        ReportedScore::Mate(..0) => Some(mover.other()),
        _ => None,
    }
}

/// A record that has been checked against the rules. Only such records are counted.
pub struct Replayed<'a> {
    pub record: &'a Record,
    pub variant: Variant,
    /// The record's result, or the winner by the rules if the record gives none.
    pub result: GameResult,
    pub first_mover: Side,
    /// How the game ended, in words that name no side.
    pub ending: String,
    /// A hash of the players, the start, the moves and the result, independent of their spelling.
    pub fingerprint: u64,
    /// A hash like `fingerprint`, for finding repeated games. It leaves out the players, and the moves from the first
    /// mate score on, which decide nothing and which `--trust-mate` does not play.
    pub moves_hash: u64,
}

/// Refuses a record unless the moves are legal and the result is the one that they give.
pub fn replay(record: &Record) -> Result<Replayed<'_>, ReplayError> {
    if record.tag("Match").is_some() && (record.tag("White").is_none() || record.tag("Black").is_none()) {
        let reason = "the record is of a match, but has lost its White or Black tag".into();
        return Err(ReplayError::Result { reason });
    }
    let game = record.replay()?;
    let result = if game.result().winner().is_some() { game.result() } else { record.result };
    let names = ["White", "Black"].map(|tag| record.tag(tag).unwrap_or("?"));
    let heading = || [game.start_fen(), result.to_pgn().into()].into_iter();
    let is_open =
        |ply: &&Ply| !ply.comment.as_ref().is_some_and(|text| text.starts_with("+M") || text.starts_with("-M"));
    let (moves, open) = (game.move_texts(), record.main.plies.iter().take_while(is_open).count());
    let [fingerprint, moves_hash] =
        [moves.len(), open].map(|plies| hash_text(heading().chain(moves[..plies].to_vec())));
    let fingerprint = combine(fingerprint, hash_text(names));
    let first_mover = if moves.len() % 2 == 0 { game.turn() } else { game.turn().other() };
    let ending = match (game.ending().filter(|ending| ending.result == result), record.tag("Termination")) {
        (Some(ending), _) if ending.result == GameResult::Draw => "repetition".into(),
        (Some(ending), _) => ending.reason.split_once(' ').map_or(ending.reason.clone(), |(_, deed)| deed.into()),
        (None, Some(termination)) if termination.eq_ignore_ascii_case("normal") => "resignation".into(),
        (None, termination) => excerpt(&termination.unwrap_or("unknown").to_lowercase(), 40),
    };
    Ok(Replayed { record, variant: game.variant(), result, first_mover, ending, fingerprint, moves_hash })
}

#[test]
fn silence_loses_on_time_only_if_a_clock_runs() {
    let silence = |on_the_clock| Forfeit { loser: Side::P1, offence: Offence::Fault(Fault::Timeout), on_the_clock };
    assert_eq!([true, false].map(|clock| silence(clock).termination()), ["time forfeit", "stalled connection"]);
}
