//! Plays one game at a time by the rules and the clock, and writes down what happened.

use super::claims::Claims;
use super::limits::GameClock;
use super::plan::{Fixture, Plan};
use super::player::Player;
use super::settings::Stamp;
use crate::app::client::{Answer, Cancel, Fault};
use crate::app::today::dated;
use crate::engine::Game;
use crate::game::{GameResult, Side};
use crate::record::{Heading, Ply, Record};
use crate::util::text::quote;

pub const EVENT: &str = "kyudo match";

// The values of the Termination tag, as other arenas use them.
const NORMAL: &str = "normal";
const ADJUDICATION: &str = "adjudication";
const TIME_FORFEIT: &str = "time forfeit";
const ILLEGAL_MOVE: &str = "illegal move";
const ABANDONED: &str = "abandoned";
const STALLED: &str = "stalled connection";
const INFRACTION: &str = "rules infraction";
pub const FORFEITS: [&str; 5] = [TIME_FORFEIT, ILLEGAL_MOVE, ABANDONED, STALLED, INFRACTION];

struct Decision {
    result: GameResult,
    termination: &'static str,
    reason: String,
}

struct Forfeit {
    loser: Side,
    termination: &'static str,
    offence: String,
}

impl Forfeit {
    fn new(loser: Side, fault: &Fault, on_the_clock: bool) -> Self {
        let termination = match fault {
            Fault::Silent if on_the_clock => TIME_FORFEIT,
            Fault::Silent => STALLED,
            Fault::Flood => INFRACTION,
            _ => ABANDONED,
        };
        Self { loser, termination, offence: fault.to_string() }
    }
}

pub struct Referee<'a> {
    plan: &'a Plan,
    stamp: &'a Stamp<'a>,
    cancel: &'a Cancel,
    /// By entrant. An engine is started when it is needed, and dropped after any offence.
    players: Vec<Option<Player>>,
}

impl<'a> Referee<'a> {
    pub fn new(plan: &'a Plan, stamp: &'a Stamp, cancel: &'a Cancel) -> Self {
        Self { plan, stamp, cancel, players: plan.entrants.iter().map(|_| None).collect() }
    }

    /// Starts every engine, so that one that cannot play is reported before any game.
    pub fn inspect_engines(&mut self) -> Result<(), String> {
        let plan = self.plan;
        plan.entrants.iter().enumerate().try_for_each(|(index, entrant)| {
            let checked = self.player(index).and_then(|player| player.check_variant(plan));
            checked.map_err(|fault| format!("the engine {} {fault}", quote(&entrant.name)))
        })
    }

    fn player(&mut self, entrant: usize) -> Result<&mut Player, Fault> {
        match &mut self.players[entrant] {
            Some(player) => Ok(player),
            absent => Ok(absent.insert(Player::start(self.plan, &self.plan.entrants[entrant], self.cancel)?)),
        }
    }

    /// `None` if the match was cancelled meanwhile.
    pub fn play(&mut self, fixture: Fixture) -> Option<Record> {
        let entrants = fixture.players.map(|index| &self.plan.entrants[index]);
        let mut game = self.plan.openings.game(self.plan.variant, fixture.round);
        let mut comments = vec!["book".to_owned(); game.plies()];
        let decision = self.play_out(fixture.players, &mut game, &mut comments).unwrap_or_else(|forfeit| {
            self.players[fixture.players[forfeit.loser.index()]] = None;
            let reason = format!("{} {}", entrants[forfeit.loser.index()].name, forfeit.offence);
            Decision { result: GameResult::win_for(forfeit.loser.other()), termination: forfeit.termination, reason }
        });
        let heading = Heading {
            event: EVENT,
            round: &fixture.number.to_string(),
            players: entrants.map(|entrant| entrant.name.as_str()),
            variant: self.plan.variant.name(),
            fen: &game.start_fen(),
            termination: decision.termination,
            reason: Some(&decision.reason),
        };
        let plies =
            game.move_texts().into_iter().zip(comments).map(|(text, comment)| Ply { text, comment: Some(comment) });
        let mut record = dated(Record::new(heading, plies.collect(), decision.result));
        self.stamp.apply(&mut record, fixture.players);
        (!self.cancel.is_set()).then_some(record)
    }

    fn play_out(
        &mut self,
        players: [usize; 2],
        game: &mut Game,
        comments: &mut Vec<String>,
    ) -> Result<Decision, Forfeit> {
        let plan = self.plan;
        for side in Side::BOTH {
            self.prepare(players[side.index()]).map_err(|fault| Forfeit::new(side, &fault, false))?;
        }
        let mut clocks = players.map(|index| GameClock::new(plan.entrants[index].limits));
        let (mut claims, mut claim) = (Claims::new(plan.trust_mate), None);
        loop {
            if let Some(ending) = game.ending() {
                return Ok(Decision { result: ending.result, termination: NORMAL, reason: ending.reason });
            } else if let Some(decision) = claim {
                return Ok(decision);
            } else if game.plies() >= plan.max_plies {
                let reason = "the game reached the cap on moves".into();
                return Ok(Decision { result: GameResult::Draw, termination: ADJUDICATION, reason });
            }
            let (mover, entrant) = (game.turn(), players[game.turn().index()]);
            let allowed = clocks[mover.index()].allowance(plan.entrants[entrant].margin);
            let answer = self
                .player(entrant)
                .and_then(|player| player.search(game, &clocks, allowed.unwrap_or(plan.patience)))
                .map_err(|fault| Forfeit::new(mover, &fault, allowed.is_some()))?;
            let illegal =
                |error| Forfeit { loser: mover, termination: ILLEGAL_MOVE, offence: format!("forfeits: {error}") };
            game.play_texts([answer.best.as_str()]).map_err(illegal)?;
            clocks[mover.index()].charge(answer.time);
            comments.push(comment(&answer));
            if let Some((winner, score)) = claims.hear(mover, answer.score).zip(answer.score) {
                let reason = format!("{} reported {score}", plan.entrants[entrant].name);
                claim = Some(Decision { result: GameResult::win_for(winner), termination: ADJUDICATION, reason });
            }
        }
    }

    /// An engine that died after its last game gets a fresh start, since that is no fault in this one.
    fn prepare(&mut self, entrant: usize) -> Result<(), Fault> {
        if self.players[entrant].as_mut().is_some_and(|player| player.new_game().is_ok()) {
            return Ok(());
        }
        self.players[entrant] = None;
        self.player(entrant)?.new_game()
    }
}

impl Drop for Referee<'_> {
    fn drop(&mut self) {
        self.players.drain(..).flatten().for_each(Player::quit);
    }
}

fn comment(answer: &Answer) -> String {
    let score = answer.score.map(|score| format!("{score}/{} ", answer.depth.unwrap_or(0)));
    format!("{}{:.3}s", score.unwrap_or_default(), answer.time.as_secs_f64())
}
