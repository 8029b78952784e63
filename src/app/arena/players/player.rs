//! What the referee asks of a player, how one is started, and the two simple kinds: engines that speak UCI or UGI, and
//! the built-in opponents.

use std::io::{self, Write};
use std::time::Duration;

use super::bots::{BotzoneBot, CodinGameBot};
use crate::app::arena::entrant::{BuiltIn, EngineProtocol, Entrant};
use crate::app::arena::limits::GameClock;
use crate::app::arena::plan::Plan;
use crate::app::client::{Answer, Cancel, Client, Fault, OptionType, Program, Tap};
use crate::engine::Game;
use crate::protocol::Dialect;
use crate::util::random::{Random, combine, hash_text};

const VARIANT_OPTION: &str = "UCI_Variant";
const REPETITIONS_OPTION: &str = "Repetitions";

/// A request for a move.
pub struct Question<'a> {
    pub game: &'a Game,
    pub clocks: &'a [GameClock; 2],
    /// The most time for an ordinary move.
    pub allowed: Duration,
}

pub trait Player: Send {
    /// `number` is the game's in its match.
    fn new_game(&mut self, number: u64) -> Result<(), Fault>;

    fn answer(&mut self, question: &Question) -> Result<Answer, Fault>;

    /// Whether only a move can show that it plays this game.
    fn needs_trial(&self) -> bool {
        false
    }

    /// Lets it end by itself. Dropping a player kills it.
    fn quit(self: Box<Self>) {}
}

// From an entrant to a running player.

pub fn start_player(plan: &Plan, entrant: &Entrant, cancel: &Cancel, tap: &Tap) -> Result<Box<dyn Player>, Fault> {
    let program = plan.program(entrant).map_err(|error| Fault::CannotStart("kyudo".into(), error))?;
    let (cancel, tap) = (cancel.clone(), tap.clone());
    Ok(match entrant.protocol {
        EngineProtocol::Lines(dialect) => Box::new(start_engine(plan, entrant, &program, dialect, cancel, tap)?),
        EngineProtocol::Botzone(form) => Box::new(BotzoneBot::new(entrant, program, form, cancel, tap)?),
        EngineProtocol::CodinGame => Box::new(CodinGameBot::new(program, cancel, tap)?),
        EngineProtocol::BuiltIn(kind) => Box::new(BuiltInPlayer::new(kind)),
    })
}

// Engines that speak UCI or UGI.

pub fn start_engine(
    plan: &Plan,
    entrant: &Entrant,
    program: &Program,
    dialect: Dialect,
    cancel: Cancel,
    tap: Tap,
) -> Result<Client, Fault> {
    let (mut client, variant) = (Client::start(program, dialect, plan.patience, cancel, tap)?, plan.variant.name());
    match client.option(VARIANT_OPTION) {
        Some(option) if matches!(option.kind, OptionType::Combo(_)) && option.command(variant).is_err() => {
            return Err(Fault::UnknownVariant(variant.into()));
        }
        Some(_) => client.set_option(VARIANT_OPTION, variant)?,
        None => {}
    }
    // An engine must know which repetitions draw, or it would claim and avoid draws that the referee does not give.
    if let Some(count) = plan.unusual_repetitions().filter(|_| client.option(REPETITIONS_OPTION).is_some()) {
        client.set_option(REPETITIONS_OPTION, &count.to_string())?;
    }
    let mut remarks = Vec::new();
    for (name, value) in &entrant.options {
        client.set_option(name, value)?;
        remarks.append(&mut client.remarks);
    }
    // An option may be taken and still do less than the user meant, such as a folder without tables.
    if entrant.has_started.set(()).is_ok() {
        for remark in remarks {
            writeln!(io::stderr(), "{} says: {remark}", entrant.name).ok();
        }
    }
    Ok(client)
}

impl Player for Client {
    fn new_game(&mut self, _: u64) -> Result<(), Fault> {
        Client::new_game(self)
    }

    fn answer(&mut self, &Question { game, clocks, allowed }: &Question) -> Result<Answer, Fault> {
        let limits = go_arguments(self.dialect, clocks, &clocks[game.turn().index()]);
        self.search(Some(&game.position_arguments()), &limits, allowed)
    }

    /// UCI without variants usually means chess.
    fn needs_trial(&self) -> bool {
        self.dialect == Dialect::Uci && self.option(VARIANT_OPTION).is_none()
    }

    fn quit(self: Box<Self>) {
        Client::quit(*self);
    }
}

fn go_arguments(dialect: Dialect, clocks: &[GameClock; 2], mover: &GameClock) -> String {
    let mut arguments = Vec::new();
    if let Some(own) = mover.reading() {
        let sides = if dialect == Dialect::Uci { ["w", "b"] } else { ["p1", "p2"] };
        let readings = clocks.map(|clock| clock.reading().unwrap_or(own));
        arguments
            .extend(sides.iter().zip(readings).map(|(side, (time, _))| format!("{side}time {}", time.as_millis())));
        arguments.extend(sides.iter().zip(readings).map(|(side, (_, gain))| format!("{side}inc {}", gain.as_millis())));
        arguments.extend(mover.moves_to_go().map(|moves| format!("movestogo {moves}")));
    }
    arguments.extend(mover.limits.per_move());
    arguments.join(" ")
}

// Opponents for a first bot, which need no program.

pub struct BuiltInPlayer {
    kind: BuiltIn,
    /// With the position it decides each move, so that a game is the same on every run.
    game_number: u64,
}

impl BuiltInPlayer {
    pub fn new(kind: BuiltIn) -> Self {
        Self { kind, game_number: 0 }
    }
}

impl Player for BuiltInPlayer {
    fn new_game(&mut self, number: u64) -> Result<(), Fault> {
        self.game_number = number;
        Ok(())
    }

    fn answer(&mut self, question: &Question) -> Result<Answer, Fault> {
        let (mut game, mut moves) = (question.game.clone(), question.game.legal_moves());
        Random::new(combine(hash_text([game.fen()]), self.game_number << 16 | game.plies() as u64)).shuffle(&mut moves);
        if self.kind == BuiltIn::Greedy {
            // A win leaves no reply at all.
            moves.sort_by_cached_key(|&action| {
                game.play(action);
                let replies = game.perft(1);
                game.undo();
                replies
            });
        }
        Ok(Answer { best: moves[0].to_string(), ..Answer::default() })
    }
}
