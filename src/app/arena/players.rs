//! The referee's interface to a player, and its implementations for UCI and UGI engines and for the built-in opponents.
//! Contest bots are in `bots.rs`.

use std::time::Duration;

use super::bots::{BotzoneBot, CodinGameBot, GtpBot, SauBot};
use super::contestant::Conditions;
use super::entrant::{BuiltIn, EngineProtocol, Entrant};
use super::limits::GameClock;
use crate::app::client::{Answer, Cancel, Client, Fault, Info, OptionType, Process, Tap};
use crate::engine::Game;
use crate::game::{DEFAULT_REPETITIONS, Move};
use crate::protocol::Dialect;
use crate::util::random::{Random, combine, hash_text};

const VARIANT_OPTION: &str = "UCI_Variant";
const REPETITIONS_OPTION: &str = "Repetitions";
const PONDER_OPTION: &str = "Ponder";
/// The options that the host sets to match the conditions of play.
pub const RULE_OPTIONS: [&str; 3] = [VARIANT_OPTION, REPETITIONS_OPTION, PONDER_OPTION];

pub struct MoveRequest<'a> {
    pub game: &'a Game,
    pub clocks: &'a [GameClock; 2],
    /// The time limit for this move. Contest bots get extra on their first turn.
    pub allowed: Duration,
    pub on_info: &'a dyn Fn(&Info),
}

pub trait Player: Send {
    /// `number` is the game's number in the match.
    fn new_game(&mut self, number: u64) -> Result<(), Fault>;

    fn answer(&mut self, request: &MoveRequest) -> Result<Answer, Fault>;

    /// Only a UCI or UGI engine has options, and can ponder and be stopped.
    fn as_engine(&mut self) -> Option<&mut EnginePlayer> {
        None
    }

    /// Lets the player exit by itself. Dropping a player kills it.
    fn quit(self: Box<Self>) {}
}

pub fn start_player(
    entrant: &Entrant,
    conditions: &Conditions,
    cancel: &Cancel,
    tap: &Tap,
) -> Result<Box<dyn Player>, Fault> {
    let program =
        entrant.command_line(&conditions.launch).map_err(|error| Fault::CannotStart("kyudo".into(), error))?;
    let (cancel, tap, timeout) = (cancel.clone(), tap.clone(), conditions.timeout);
    let start = Box::new(move || Process::start(&program, cancel.clone(), tap.clone()));
    Ok(match entrant.protocol {
        EngineProtocol::Lines(dialect) => {
            let client = Client::start(start()?, dialect, timeout)?;
            Box::new(EnginePlayer { client: configure(client, conditions, entrant)?, pondering: None })
        }
        EngineProtocol::Botzone(form) => Box::new(BotzoneBot::new(entrant, start, form)?),
        EngineProtocol::CodinGame => Box::new(CodinGameBot::new(start)?),
        EngineProtocol::Sau => Box::new(SauBot::new(start()?, timeout)?),
        EngineProtocol::Gtp => Box::new(GtpBot::new(start()?, entrant, timeout)?),
        EngineProtocol::BuiltIn(kind) => Box::new(BuiltInPlayer { kind, game_number: 0 }),
    })
}

/// Sets the variant, the repetition rule, pondering and the entrant's own options.
fn configure(mut client: Client, conditions: &Conditions, entrant: &Entrant) -> Result<Client, Fault> {
    let variant = conditions.launch.variant.name();
    match client.option(VARIANT_OPTION) {
        Some(option) if matches!(option.kind, OptionType::Combo(_)) && option.command(variant).is_err() => {
            return Err(Fault::UnknownVariant(variant.into()));
        }
        Some(_) => client.set_option(VARIANT_OPTION, variant)?,
        None => {}
    }
    // An engine must know which repetitions draw, or it would claim and avoid draws that the referee does not give.
    if conditions.repetitions != DEFAULT_REPETITIONS && client.option(REPETITIONS_OPTION).is_some() {
        client.set_option(REPETITIONS_OPTION, &conditions.repetitions.to_string())?;
    }
    if entrant.ponders && client.option(PONDER_OPTION).is_some() {
        client.set_option(PONDER_OPTION, "true")?;
    }
    let mut remarks = Vec::new();
    for (name, value) in &entrant.options {
        client.set_option(name, value)?;
        remarks.append(&mut client.remarks);
    }
    // Show the engine's remarks, since an accepted option may still disappoint, such as a folder without tables.
    entrant.report_once(remarks);
    Ok(client)
}

/// A UCI or UGI engine.
pub struct EnginePlayer {
    pub client: Client,
    /// While it ponders, the reply that it expects.
    pondering: Option<Move>,
}

impl EnginePlayer {
    /// Starts thinking about `expected`, which is the game after the opponent's likely reply.
    pub fn ponder(&mut self, expected: &Game, clocks: &[GameClock; 2]) {
        self.pondering = expected.moves().pop();
        self.client.ponder(&self.request(expected, clocks, "go ponder"));
    }

    /// Returns the time that this took.
    pub fn stop_pondering(&mut self, allowed: Duration) -> Result<Duration, Fault> {
        self.pondering.take().map_or(Ok(Duration::ZERO), |_| self.client.stop(allowed))
    }

    /// Whether only a trial move can show that it knows the game. UCI without variants usually means chess.
    pub fn needs_trial(&self) -> bool {
        self.client.dialect == Dialect::Uci && self.client.option(VARIANT_OPTION).is_none()
    }

    fn request(&self, game: &Game, clocks: &[GameClock; 2], go: &str) -> String {
        let limits = go_arguments(self.client.dialect, clocks, &clocks[game.turn().index()]);
        format!("position {}\n{go} {limits}", game.position_arguments())
    }
}

impl Player for EnginePlayer {
    fn new_game(&mut self, _: u64) -> Result<(), Fault> {
        self.client.new_game()
    }

    fn answer(&mut self, &MoveRequest { game, clocks, allowed, on_info }: &MoveRequest) -> Result<Answer, Fault> {
        if self.pondering.take_if(|expected| game.moves().last() == Some(expected)).is_some() {
            return self.client.ponderhit(allowed, on_info);
        }
        // After a wrong guess, the time that the engine takes to stop is charged to its clock.
        let lost = self.stop_pondering(allowed)?;
        let answer = self.client.search(&self.request(game, clocks, "go"), allowed - lost, on_info)?;
        Ok(Answer { time: lost + answer.time, ..answer })
    }

    fn as_engine(&mut self) -> Option<&mut EnginePlayer> {
        Some(self)
    }

    fn quit(self: Box<Self>) {
        self.client.quit();
    }
}

fn go_arguments(dialect: Dialect, clocks: &[GameClock; 2], mover: &GameClock) -> String {
    let mut arguments = Vec::new();
    if let Some(own) = mover.reading() {
        let sides = if dialect == Dialect::Uci { ["w", "b"] } else { ["p1", "p2"] };
        let readings = clocks.map(|clock| clock.reading().unwrap_or(own));
        let [times, increments] = [readings.map(|(time, _)| time), readings.map(|(_, increment)| increment)];
        for (name, values) in [("time", times), ("inc", increments)] {
            arguments.extend(sides.iter().zip(values).map(|(side, time)| format!("{side}{name} {}", time.as_millis())));
        }
        arguments.extend(mover.moves_to_go().map(|moves| format!("movestogo {moves}")));
    }
    arguments.extend(mover.limits.per_move());
    if arguments.is_empty() { "infinite".into() } else { arguments.join(" ") }
}

/// `random` or `greedy`: weak opponents that need no program.
struct BuiltInPlayer {
    kind: BuiltIn,
    /// Seeds each move together with the position, so that a game is the same on every run.
    game_number: u64,
}

impl Player for BuiltInPlayer {
    fn new_game(&mut self, number: u64) -> Result<(), Fault> {
        self.game_number = number;
        Ok(())
    }

    fn answer(&mut self, request: &MoveRequest) -> Result<Answer, Fault> {
        let (mut game, mut moves) = (request.game.clone(), request.game.legal_moves());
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
