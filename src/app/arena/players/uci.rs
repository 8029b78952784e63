//! Engines that speak UCI or UGI.

use std::io::{self, Write};

use super::player::{Player, Question};
use crate::app::arena::entrant::Entrant;
use crate::app::arena::limits::GameClock;
use crate::app::arena::plan::Plan;
use crate::app::client::{Answer, Cancel, Client, Fault, OptionType, Program, Tap};
use crate::protocol::Dialect;

const VARIANT_OPTION: &str = "UCI_Variant";
const REPETITIONS_OPTION: &str = "Repetitions";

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
