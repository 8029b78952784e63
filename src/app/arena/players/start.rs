//! From an entrant to a running player.

use super::botzone::BotzoneBot;
use super::built_in::BuiltInPlayer;
use super::codingame::CodinGameBot;
use super::player::Player;
use super::uci::start_engine;
use crate::app::arena::entrant::{EngineProtocol, Entrant};
use crate::app::arena::plan::Plan;
use crate::app::client::{Cancel, Fault, Tap};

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
