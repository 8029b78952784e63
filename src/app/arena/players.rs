//! The referee's interface to a player, and its implementations for UCI and UGI engines and for the built-in opponents.
//! Contest bots are in `bots.rs`.

use std::time::Duration;

use super::bots::{BotzoneBot, CodinGameBot, GtpBot, SauBot};
use super::entrant::{BuiltIn, EngineProtocol, Entrant};
use super::limits::GameClock;
use super::plan::Plan;
use crate::app::client::{Answer, Cancel, Client, Fault, OptionType, Process, Tap};
use crate::engine::Game;
use crate::protocol::Dialect;
use crate::util::random::{Random, combine, hash_text};

const VARIANT_OPTION: &str = "UCI_Variant";
const REPETITIONS_OPTION: &str = "Repetitions";

pub struct MoveRequest<'a> {
    pub game: &'a Game,
    pub clocks: &'a [GameClock; 2],
    /// The time limit for this move. Contest bots get extra on their first turn.
    pub allowed: Duration,
}

pub trait Player: Send {
    /// `number` is the game's number in the match.
    fn new_game(&mut self, number: u64) -> Result<(), Fault>;

    fn answer(&mut self, request: &MoveRequest) -> Result<Answer, Fault>;

    /// Whether a trial move is needed to find out if the player knows this game.
    fn needs_trial(&self) -> bool {
        false
    }

    /// Lets the player exit by itself. Dropping a player kills it.
    fn quit(self: Box<Self>) {}
}

pub fn start_player(plan: &Plan, entrant: &Entrant, cancel: &Cancel, tap: &Tap) -> Result<Box<dyn Player>, Fault> {
    let program = plan.program(entrant).map_err(|error| Fault::CannotStart("kyudo".into(), error))?;
    let (cancel, tap) = (cancel.clone(), tap.clone());
    Ok(match entrant.protocol {
        EngineProtocol::Lines(dialect) => {
            let client = Client::start(&program, dialect, plan.timeout, cancel, tap)?;
            Box::new(configure(client, plan, entrant)?)
        }
        EngineProtocol::Botzone(form) => Box::new(BotzoneBot::new(entrant, program, form, cancel, tap)?),
        EngineProtocol::CodinGame => Box::new(CodinGameBot::new(program, cancel, tap)?),
        EngineProtocol::Sau => Box::new(SauBot::new(Process::start(&program, cancel, tap)?, plan.timeout)?),
        EngineProtocol::Gtp => Box::new(GtpBot::new(Process::start(&program, cancel, tap)?, entrant, plan.timeout)?),
        EngineProtocol::BuiltIn(kind) => Box::new(BuiltInPlayer { kind, game_number: 0 }),
    })
}

/// Sets the variant, the repetition rule and the entrant's own options.
fn configure(mut client: Client, plan: &Plan, entrant: &Entrant) -> Result<Client, Fault> {
    let variant = plan.variant.name();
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
    // Show the engine's remarks, since an accepted option may still disappoint, such as a folder without tables.
    entrant.report_once(remarks);
    Ok(client)
}

impl Player for Client {
    fn new_game(&mut self, _: u64) -> Result<(), Fault> {
        Client::new_game(self)
    }

    fn answer(&mut self, &MoveRequest { game, clocks, allowed }: &MoveRequest) -> Result<Answer, Fault> {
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
        let [times, increments] = [readings.map(|(time, _)| time), readings.map(|(_, increment)| increment)];
        for (name, values) in [("time", times), ("inc", increments)] {
            arguments.extend(sides.iter().zip(values).map(|(side, time)| format!("{side}{name} {}", time.as_millis())));
        }
        arguments.extend(mover.moves_to_go().map(|moves| format!("movestogo {moves}")));
    }
    arguments.extend(mover.limits.per_move());
    arguments.join(" ")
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
