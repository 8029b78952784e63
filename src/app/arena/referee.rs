//! The referee plays one game at a time by the rules and the clock, and records what happened. It can also check a
//! stored record against the rules.

use std::fs::File;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::contestant::Contestant;
use super::diagnosis::Offence;
use super::limits::{EngineLimits, GameClock};
use super::live::Feed;
use super::plan::{Fixture, Plan};
use super::players::Player;
use super::resume::Tagger;
use crate::app::client::{Answer, Cancel, Fault, Info};
use crate::app::system::dated;
use crate::engine::{Game, Variant};
use crate::game::{Ending, GameResult, Side, State};
use crate::record::{Ply, Record, ReplayError};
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
    /// Indexed by entrant.
    contestants: Vec<Contestant>,
    feed: Feed<'a>,
}

impl<'a> Referee<'a> {
    pub fn new(
        plan: &'a Plan,
        tagger: &'a Tagger,
        cancel: &'a Cancel,
        log: Option<&Arc<File>>,
        feed: Feed<'a>,
    ) -> Self {
        let contestant = |entrant| Contestant::new(entrant, plan.conditions(), cancel.clone(), log.cloned());
        Self { plan, tagger, cancel, contestants: plan.entrants.iter().cloned().map(contestant).collect(), feed }
    }

    /// Starts every player, so that one that cannot play is reported before any game.
    pub fn inspect_engines(&mut self) -> Result<(), String> {
        let (plan, opening) = (self.plan, self.plan.openings.game(self.plan.variant, 0));
        for contestant in &mut self.contestants {
            let name = quote(&contestant.entrant.name);
            let (offence, game, problem) = match contestant.player().map(Player::as_engine) {
                Ok(Some(engine)) if engine.needs_trial() => match try_out(contestant, &opening) {
                    Ok(()) => continue,
                    Err(offence) => {
                        let problem = format!("does not play {}: it has no UCI_Variant, and {offence}", plan.variant);
                        (offence, Some((&opening, opening.plies())), problem)
                    }
                },
                Ok(_) => continue,
                Err(fault @ (Fault::UnknownOption(_) | Fault::BadValue(_) | Fault::UnknownVariant(_))) => {
                    return Err(format!("the engine {name} {fault}"));
                }
                Err(fault) => {
                    let problem = fault.to_string();
                    (Offence::Fault(fault), None, problem)
                }
            };
            return Err(format!("the engine {name} {problem}{}", contestant.dismiss(&offence, game)));
        }
        Ok(())
    }

    /// Plays and records one game. Returns `None` if the match was cancelled meanwhile.
    pub fn play(&mut self, fixture: Fixture) -> Option<Played> {
        let names = fixture.players.map(|index| self.plan.entrants[index].name.as_str());
        let mut game = self.plan.openings.game(self.plan.variant, fixture.round);
        game.repetitions = self.plan.repetitions();
        let (opening, first_mover, mut answers, mut explanation) = (game.plies(), game.turn(), Vec::new(), None);
        let (ending, termination) = self.play_out(fixture, &mut game, &mut answers).unwrap_or_else(|forfeit| {
            let index = fixture.players[forfeit.loser.index()];
            if !matches!(forfeit.offence, Offence::Fault(Fault::Resigned)) {
                explanation = Some((index, self.contestants[index].dismiss(&forfeit.offence, Some((&game, opening)))));
            }
            let reason = format!("{} {}", names[forfeit.loser.index()], forfeit.offence);
            (Ending::won_by(forfeit.loser.other(), reason), forfeit.termination())
        });
        let cut_off = self.cancel.is_set().then(|| (GameResult::Unfinished, "not finished".into()));
        self.feed.update(|shown| shown.ending = cut_off.or(Some((ending.result, ending.reason.clone()))));
        fixture.players.into_iter().for_each(|index| self.contestants[index].end_game());

        let state = State { result: ending.result, reason: Some(ending.reason), ..game.state_without_moves() };
        let mut record = dated(Record::casual(&state, names));
        for (tag, value) in [("Event", EVENT), ("Round", &fixture.number.to_string()), ("Termination", termination)] {
            record.set_tag(tag, value);
        }
        let comments = std::iter::repeat_n("book".into(), opening).chain(answers.iter().map(comment));
        record.main.plies.iter_mut().zip(comments).for_each(|(ply, comment)| ply.comment = Some(comment));
        for (side, tag) in Side::BOTH.into_iter().zip(["WhiteNodes", "BlackNodes"]) {
            let own = answers.iter().skip(usize::from(side != first_mover)).step_by(2);
            let nodes = own.filter_map(|answer| answer.info.nodes).reduce(u64::saturating_add);
            nodes.into_iter().for_each(|nodes| record.set_tag(tag, &nodes.to_string()));
        }
        self.tagger.apply(self.plan, &mut record, fixture);
        (!self.cancel.is_set()).then_some(Played { record, players: fixture.players, explanation })
    }

    /// Returns the ending and its `Termination` tag.
    fn play_out(
        &mut self,
        fixture: Fixture,
        game: &mut Game,
        answers: &mut Vec<Answer>,
    ) -> Result<(Ending, &'static str), Forfeit> {
        let (plan, players, feed) = (self.plan, fixture.players, self.feed);
        let names = players.map(|index| plan.entrants[index].name.as_str());
        let mut clocks = players.map(|index| GameClock::new(plan.entrants[index].limits));
        feed.start(fixture.number, names, game, clocks);
        for loser in Side::BOTH {
            let prepared = self.contestants[players[loser.index()]].new_game(fixture.number);
            prepared.map_err(|fault| Forfeit { loser, offence: Offence::Fault(fault), on_the_clock: false })?;
        }
        feed.update(|shown| shown.since = Instant::now());
        loop {
            if let Some(ending) = game.ending() {
                return Ok((ending, NORMAL));
            } else if let Some(ending) = plan.adjudication.decide(game, answers, names) {
                return Ok((ending, ADJUDICATION));
            }
            let mover = game.turn();
            let contestant = &mut self.contestants[players[mover.index()]];
            let on_the_clock = clocks[mover.index()].allowance(None).is_some();
            let show_line = |info: &Info| {
                if info.multipv == 1 {
                    feed.update(|shown| shown.lines[mover.index()].clone_from(info));
                }
            };
            let answer = contestant.play(game, &clocks, contestant.allowance(&clocks[mover.index()]), &show_line);
            let answer = answer.map_err(|offence| Forfeit { loser: mover, offence, on_the_clock })?;
            clocks[mover.index()].charge(answer.time);
            contestant.ponder(game, &answer, &clocks);
            feed.update(|shown| shown.play(game.history.move_at(game.plies() - 1), answer.info.score, clocks));
            answers.push(answer);
        }
    }
}

/// Asks for one quick move, to see whether the engine plays this game at all.
fn try_out(contestant: &mut Contestant, opening: &Game) -> Result<(), Offence> {
    let limits = EngineLimits { movetime: Some(Duration::from_millis(50)), ..EngineLimits::default() };
    contestant
        .play(&mut opening.clone(), &[GameClock::new(limits); 2], contestant.conditions.timeout, &|_| ())
        .map(drop)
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
    let score = answer.info.score.map(|score| format!("{score}/{} ", answer.info.depth.unwrap_or(0)));
    format!("{}{:.3}s", score.unwrap_or_default(), answer.time.as_secs_f64())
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
