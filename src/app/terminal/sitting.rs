//! One sitting at the terminal: the player's commands and the engine's moves.

use std::fs::File;
use std::io::{self, Write};
use std::time::Duration;

use thiserror::Error;

use super::input::Keyboard;
use crate::app::client::{Cancel, Client, Fault, Program, Tap};
use crate::app::today::dated;
use crate::game::{GameResult, Side, State};
use crate::protocol::{Colours, Dialect, diagram};
use crate::record::Record;
use crate::search::Skill;
use crate::util::text::{for_log, quote};
use crate::util::words::Words;

const PATIENCE: Duration = Duration::from_secs(60);
const COMMANDS: [&str; 7] = ["hint", "undo", "moves", "board", "save", "help", "quit"];
const HELP: &str = "\
MOVE         make a move; Tab completes it
hint         ask the engine for a move
undo         take your last move back
moves        list the legal moves
board        draw the board again
save [FILE]  write the game as PGN, to game.pgn unless a file is named
quit         leave";

#[derive(Debug, Error)]
pub enum PlayError {
    #[error("the engine {0}")]
    Engine(#[from] Fault),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the engine's state cannot be read: {0}")]
    State(#[from] serde_json::Error),
}

pub struct PlaySettings {
    pub engine: Program,
    /// The command that sets the first position.
    pub setup: String,
    pub human: Side,
    pub level: u32,
    pub seed: u32,
    pub movetime: Duration,
}

pub fn play(settings: PlaySettings) -> Result<(), PlayError> {
    let mut engine = Client::start(&settings.engine, Dialect::Uci, PATIENCE, Cancel::default(), Tap::default())?;
    engine.set_option("Seed", &settings.seed.to_string())?;
    engine.command(&settings.setup)?;
    let mut sitting = Sitting { state: query_state(&mut engine)?, engine, settings, saved_to: None };
    let (colour, level) = (sitting.state.players.name(sitting.settings.human), sitting.settings.level);
    say(&format!("You play {colour} against kyudo at level {level}. Type help for the commands.\n"))?;
    sitting.show()?;
    sitting.let_engine_move()?;

    let mut input = Keyboard::new()?;
    while let Some(line) = input.read("> ", sitting.choices())? {
        match sitting.obey(&line) {
            Ok(true) => {}
            Ok(false) => break,
            Err(PlayError::Engine(Fault::Refused(explanation))) => say(&explanation)?,
            Err(error) => return Err(error),
        }
    }
    sitting.engine.quit();
    Ok(())
}

fn say(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

fn query_state(engine: &mut Client) -> Result<State, PlayError> {
    Ok(serde_json::from_str(&engine.ask("query state")?)?)
}

struct Sitting {
    engine: Client,
    settings: PlaySettings,
    state: State,
    /// The one existing file that `save` may replace.
    saved_to: Option<String>,
}

impl Sitting {
    fn is_over(&self) -> bool {
        self.state.result != GameResult::Unfinished
    }

    fn legal_moves(&self) -> Vec<String> {
        self.state.moves.iter().filter(|_| !self.is_over()).map(|action| action.text.clone()).collect()
    }

    fn choices(&self) -> Vec<String> {
        self.legal_moves().into_iter().chain(COMMANDS.map(String::from)).collect()
    }

    /// False when the player wants to leave.
    fn obey(&mut self, line: &str) -> Result<bool, PlayError> {
        let mut words = Words(line);
        match words.next().unwrap_or("#").to_ascii_lowercase().as_str() {
            comment if comment.starts_with('#') => {}
            "quit" | "exit" => return Ok(false),
            "help" | "?" => say(HELP)?,
            "board" => self.show()?,
            "undo" => self.undo()?,
            "save" => self.save(Some(words.rest()).filter(|name| !name.is_empty()).unwrap_or("game.pgn"))?,
            _ if self.is_over() => say("The game is over: you can undo, save or quit.")?,
            "moves" => say(&self.legal_moves().join(" "))?,
            "hint" => say(&format!("Hint: {}", self.think(Skill::FULL.level)?))?,
            first => {
                // People put spaces where the notation has none, or a colon.
                let is_card = self.state.board.cards.iter().any(|held| held.card.name == first);
                self.change(&format!("play {first}{}{}", if is_card { ":" } else { "" }, words.collect::<String>()))?;
                self.let_engine_move()?;
            }
        }
        Ok(true)
    }

    fn change(&mut self, command: &str) -> Result<(), PlayError> {
        self.engine.command(command)?;
        self.state = query_state(&mut self.engine)?;
        Ok(self.show()?)
    }

    fn show(&self) -> io::Result<()> {
        let is_plain = anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never;
        say(&format!("{}\n", diagram(&self.state, if is_plain { Colours::Plain } else { Colours::Ansi })))
    }

    fn think(&mut self, level: u32) -> Result<String, Fault> {
        self.engine.set_option("Skill Level", &level.to_string())?;
        let time = self.settings.movetime;
        Ok(self.engine.search(None, &format!("movetime {}", time.as_millis()), time + PATIENCE)?.best)
    }

    fn let_engine_move(&mut self) -> Result<(), PlayError> {
        while !self.is_over() && self.state.turn != self.settings.human {
            let best = self.think(self.settings.level)?;
            say(&format!("kyudo plays {best}\n"))?;
            self.change(&format!("play {best}"))?;
        }
        Ok(())
    }

    fn undo(&mut self) -> Result<(), PlayError> {
        let plies = if self.state.turn == self.settings.human { 2 } else { 1 };
        if self.state.history.len() < plies {
            return Ok(say("You have no move to take back.")?);
        }
        self.change(&format!("undo {plies}"))
    }

    fn save(&mut self, name: &str) -> io::Result<()> {
        let engine = format!("kyudo level {}", self.settings.level);
        let players = Side::BOTH.map(|side| if side == self.settings.human { "Human" } else { &engine });
        let file = if self.saved_to.as_deref() == Some(name) { File::create(name) } else { File::create_new(name) };
        match file
            .and_then(|mut file| file.write_all(dated(Record::casual(&self.state, players)).to_string().as_bytes()))
        {
            Ok(()) => say(&format!("Saved to {}", for_log(self.saved_to.insert(name.into())))),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                say(&format!("{} already exists: name another file.", quote(name)))
            }
            Err(error) => say(&format!("Cannot save to {}: {error}", quote(name))),
        }
    }
}
