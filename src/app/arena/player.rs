//! A running engine, whichever protocol it speaks.

use std::time::Duration;

use super::botzone::Bot;
use super::entrant::{EngineProtocol, Entrant};
use super::limits::GameClock;
use super::plan::Plan;
use crate::app::client::{Answer, Cancel, Client, Fault};
use crate::engine::Game;
use crate::protocol::Dialect;

const VARIANT_OPTION: &str = "UCI_Variant";

pub enum Player {
    Engine(Client),
    Bot(Bot),
}

impl Player {
    pub fn start(plan: &Plan, entrant: &Entrant, cancel: &Cancel) -> Result<Self, Fault> {
        let program = plan.program(entrant).map_err(|error| Fault::CannotStart("kyudo".into(), error))?;
        let EngineProtocol::Lines(dialect) = entrant.protocol else {
            return Bot::new(&program, cancel.clone()).map(Self::Bot);
        };
        let mut client = Client::start(&program, dialect, plan.patience, cancel.clone())?;
        let variant = plan.variant.name();
        match client
            .option(VARIANT_OPTION)
            .map(|(_, known)| known.is_empty() || known.iter().any(|name| name.eq_ignore_ascii_case(variant)))
        {
            Some(true) => client.set_option(VARIANT_OPTION, variant)?,
            Some(false) => return Err(Fault::UnknownVariant(variant.into())),
            None => {}
        }
        entrant.options.iter().try_for_each(|(name, value)| client.set_option(name, value))?;
        Ok(Self::Engine(client))
    }

    /// UCI without variants usually means chess, so such an engine must show that it has a move.
    pub fn check_variant(&mut self, plan: &Plan) -> Result<(), Fault> {
        if let Self::Engine(client) = self
            && client.dialect == Dialect::Uci
            && client.option(VARIANT_OPTION).is_none()
        {
            let mut game = plan.openings.game(plan.variant, 0);
            let answer = client.search(Some(&game.position_arguments()), "movetime 50", plan.patience);
            if !answer.is_ok_and(|answer| game.play_texts([answer.best.as_str()]).is_ok()) {
                return Err(Fault::UnknownVariant(format!(
                    "{}: it has no {VARIANT_OPTION} and gave no legal move",
                    plan.variant
                )));
            }
        }
        Ok(())
    }

    pub fn new_game(&mut self) -> Result<(), Fault> {
        match self {
            Self::Engine(client) => client.new_game()?,
            Self::Bot(bot) => bot.new_game(),
        }
        Ok(())
    }

    pub fn search(&mut self, game: &Game, clocks: &[GameClock; 2], allowed: Duration) -> Result<Answer, Fault> {
        match self {
            Self::Engine(client) => {
                let limits = go_arguments(client.dialect, clocks, &clocks[game.turn().index()]);
                client.search(Some(&game.position_arguments()), &limits, allowed)
            }
            Self::Bot(bot) => bot.search(&game.move_texts(), allowed),
        }
    }

    pub fn quit(self) {
        if let Self::Engine(client) = self {
            client.quit();
        }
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
