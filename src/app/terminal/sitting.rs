//! One sitting at the terminal: the player's commands and the engine's moves. Lines are edited and completed on a
//! terminal, or read from a pipe.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use encoding_rs::Encoding;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use thiserror::Error;

use super::files::Files;
use crate::app::client::{Answer, Cancel, Client, Fault, Program, ReportedScore, Tap};
use crate::app::today::dated;
use crate::game::{GameResult, Side, State};
use crate::protocol::{Colours, Diagram, Dialect};
use crate::record::{Checked, Record};
use crate::search::{Chances, Skill};
use crate::util::lines::{Decoded, Lines, decoded_lines};
use crate::util::text::{excerpt, for_log};
use crate::util::words::Words;

const PATIENCE: Duration = Duration::from_secs(60);
const EVALUATION_TIME: Duration = Duration::from_millis(300);
/// The most that the engine's option takes.
const MAX_REPETITIONS: u32 = 100;

const COMMANDS: [&str; 11] =
    ["hint", "undo", "moves", "board", "flip", "eval", "resign", "load", "save", "help", "quit"];
const HELP: &str = "\
MOVE           make a move; Tab completes it
hint           ask the engine for a move
undo           take your last move back
moves          list the legal moves
board          draw the board again
flip           turn the board round
eval           show the chances with each board, or stop showing them
resign         give the game up
load FILE [N]  take up the first game of a file, or game N, as the side to move
save [FILE]    write the game to game.pgn, or to another .pgn or .sgf file
quit           leave";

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
    /// That of the files that `load` reads.
    pub encoding: Option<&'static Encoding>,
}

pub fn play(settings: PlaySettings) -> Result<(), PlayError> {
    let mut engine = Client::start(&settings.engine, Dialect::Uci, PATIENCE, Cancel::default(), Tap::default())?;
    engine.set_option("Seed", &settings.seed.to_string())?;
    engine.set_option("UCI_ShowWDL", "true")?;
    engine.command(&settings.setup)?;
    let mut sitting = Sitting {
        state: query_state(&mut engine)?,
        engine,
        settings,
        files: Files::default(),
        seat: Side::P1,
        shows_chance: false,
        chances: HashMap::new(),
        has_resigned: false,
    };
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
    files: Files,
    /// The side from which the board is seen.
    seat: Side,
    shows_chance: bool,
    /// By FEN, so that a board that is drawn again has the same.
    chances: HashMap<String, String>,
    has_resigned: bool,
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
            "flip" => {
                self.seat = self.seat.other();
                self.show()?;
            }
            "eval" => {
                self.shows_chance ^= true;
                self.show()?;
            }
            "undo" => self.undo()?,
            "load" if words.0.trim().is_empty() => say("Name the file to load.")?,
            "load" => self.load(words.rest())?,
            "save" => self.save(Some(words.rest()).filter(|name| !name.is_empty()).unwrap_or("game.pgn"))?,
            _ if self.is_over() => say("The game is over: you can undo, load, save or quit.")?,
            "resign" => self.resign()?,
            "moves" => say(&self.legal_moves().join(" "))?,
            "hint" => say(&format!("Hint: {}", self.think(Skill::FULL.level, self.settings.movetime)?.best))?,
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
        self.refresh()
    }

    fn refresh(&mut self) -> Result<(), PlayError> {
        (self.state, self.has_resigned) = (query_state(&mut self.engine)?, false);
        self.show()
    }

    fn show(&mut self) -> Result<(), PlayError> {
        let is_plain = anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never;
        let colours = if is_plain { Colours::Plain } else { Colours::Ansi };
        say(&Diagram { state: &self.state, colours, seat: self.seat }.wide())?;
        if self.shows_chance && !self.is_over() {
            if !self.chances.contains_key(&self.state.fen) {
                let chance = self.chance()?;
                self.chances.insert(self.state.fen.clone(), chance);
            }
            say(&self.chances[&self.state.fen])?;
        }
        Ok(say("")?)
    }

    fn chance(&mut self) -> Result<String, Fault> {
        let Answer { score, chances, .. } =
            self.think(Skill::FULL.level, EVALUATION_TIME.min(self.settings.movetime))?;
        let (mover, players) = (self.state.turn, &self.state.players);
        Ok(match score {
            Some(ReportedScore::Mate(moves)) => {
                format!("{} wins in {}", players.name(if moves > 0 { mover } else { mover.other() }), moves.abs())
            }
            _ => {
                let percent = (100.0 * chances.map_or(0.5, Chances::points)).round().clamp(1.0, 99.0);
                let [first, second] =
                    if mover == Side::P1 { [percent, 100.0 - percent] } else { [100.0 - percent, percent] };
                format!("{} {first}%, {} {second}%", players.p1, players.p2)
            }
        })
    }

    fn think(&mut self, level: u32, time: Duration) -> Result<Answer, Fault> {
        self.engine.set_option("Skill Level", &level.to_string())?;
        self.engine.search(None, &format!("movetime {}", time.as_millis()), time + PATIENCE)
    }

    fn let_engine_move(&mut self) -> Result<(), PlayError> {
        while !self.is_over() && self.state.turn != self.settings.human {
            let best = self.think(self.settings.level, self.settings.movetime)?.best;
            say(&format!("kyudo plays {best}\n"))?;
            self.change(&format!("play {best}"))?;
        }
        Ok(())
    }

    fn undo(&mut self) -> Result<(), PlayError> {
        if self.has_resigned {
            return self.refresh();
        }
        let plies = if self.state.turn == self.settings.human { 2 } else { 1 };
        if self.state.history.len() < plies {
            return Ok(say("You have no move to take back.")?);
        }
        self.change(&format!("undo {plies}"))
    }

    fn resign(&mut self) -> io::Result<()> {
        let human = self.settings.human;
        self.state.result = GameResult::win_for(human.other());
        self.state.reason = Some(format!("{} resigned", self.state.players.name(human)));
        self.has_resigned = true;
        say(&format!("You resign, and {} wins.", self.state.players.name(human.other())))
    }

    /// The player takes the side that is to move.
    fn load(&mut self, argument: &str) -> Result<(), PlayError> {
        let Checked { record, game, warnings } = match self.files.load(argument, self.settings.encoding) {
            Ok(checked) => checked,
            Err(refusal) => return Ok(say(&refusal)?),
        };
        let [first, second] = ["White", "Black"].map(|tag| excerpt(record.tag(tag).unwrap_or("?"), 25));
        say(&format!("{first} against {second}, {}", record.result().to_pgn()))?;
        warnings.iter().try_for_each(|warning| say(&format!("In this record, {warning}.")))?;
        self.engine.set_option("UCI_Variant", game.variant().name())?;
        self.engine.set_option("Repetitions", &game.repetitions.min(MAX_REPETITIONS).to_string())?;
        self.settings.human = game.turn();
        let position = format!("position {}", game.position_arguments());
        self.change(&position)
    }

    fn save(&mut self, name: &str) -> io::Result<()> {
        let engine = format!("kyudo level {}", self.settings.level);
        let players = Side::BOTH.map(|side| if side == self.settings.human { "Human" } else { &engine });
        let mut record = self.files.record(&self.state, dated(Record::casual(&self.state, players)));
        if self.has_resigned && !self.files.is_decided() && record.moves().eq(&self.state.history) {
            record.set_result(self.state.result);
            record.set_tag("Termination", "resignation");
        }
        say(&self.files.save(name, record))
    }
}

// The player's lines: edited and completed on a terminal, or read from a pipe.

/// What may be typed now.
pub struct Choices(Vec<String>);

impl Completer for Choices {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = line[..cursor].trim().to_ascii_lowercase();
        Ok((0, self.0.iter().filter(|choice| choice.starts_with(&typed)).cloned().collect()))
    }
}

impl rustyline::hint::Hinter for Choices {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Choices {}
impl rustyline::validate::Validator for Choices {}
impl rustyline::Helper for Choices {}

pub enum Keyboard {
    Terminal(Box<Editor<Choices, DefaultHistory>>),
    Pipe(Box<Lines<Decoded<io::Stdin>>>),
}

impl Keyboard {
    pub fn new() -> io::Result<Self> {
        if !io::stdin().is_terminal() {
            return Ok(Self::Pipe(Box::new(decoded_lines(io::stdin()))));
        }
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true).build();
        Ok(Self::Terminal(Box::new(Editor::with_config(config).map_err(io::Error::other)?)))
    }

    /// `None` when the player has left.
    pub fn read(&mut self, prompt: &str, choices: Vec<String>) -> io::Result<Option<String>> {
        match self {
            Self::Terminal(editor) => {
                editor.set_helper(Some(Choices(choices)));
                match editor.readline(prompt) {
                    Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
                    line => line.map(Some).map_err(io::Error::other),
                }
            }
            Self::Pipe(lines) => match lines.next().transpose()? {
                None => Ok(None),
                Some(Ok(line)) => writeln!(io::stdout(), "{prompt}{}", for_log(&line)).map(|()| Some(line)),
                Some(Err(bad)) => writeln!(io::stdout(), "{prompt}\n{bad}").map(|()| Some(String::new())),
            },
        }
    }
}
