//! `kyudo play`: a game against the engine in a terminal. This module knows no game's rules, and asks the engine
//! process for every state.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use encoding_rs::Encoding;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use thiserror::Error;

use crate::app::client::{Answer, Cancel, Client, Fault, Info, Process, Program, ReportedScore, Tap};
use crate::app::system::dated;
use crate::game::{GameResult, Side, State};
use crate::protocol::{Colours, Diagram, Dialect};
use crate::record::{Checked, ReadError, Record, Records, Sgf};
use crate::search::{Chances, Skill};
use crate::util::lines::{Decoded, Lines, decoded_lines};
use crate::util::text::{excerpt, for_log, quote};
use crate::util::words::Words;

const ENGINE_TIMEOUT: Duration = Duration::from_secs(60);
const EVALUATION_TIME: Duration = Duration::from_millis(300);
/// The maximum of the engine's `Repetitions` option.
const MAX_REPETITIONS: u32 = 100;

const PROMPT: &str = "> ";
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
    /// Whether to say whom the cards favour.
    pub has_chosen_cards: bool,
    pub level: u32,
    pub seed: u32,
    pub movetime: Duration,
    /// The encoding of the files that `load` reads.
    pub encoding: Option<&'static Encoding>,
}

pub fn play(settings: PlaySettings) -> Result<(), PlayError> {
    let process = Process::start(&settings.engine, Cancel::default(), Tap::default())?;
    let mut engine = Client::start(process, Dialect::Uci, ENGINE_TIMEOUT)?;
    engine.set_option("Seed", &settings.seed.to_string())?;
    engine.set_option("UCI_ShowWDL", "true")?;
    engine.command(&settings.setup)?;
    let mut console = Console {
        state: query_state(&mut engine)?,
        engine,
        settings,
        files: RecordFiles::default(),
        seat: Side::P1,
        shows_chance: false,
        chances: HashMap::new(),
        has_resigned: false,
    };
    let (colour, level) = (console.state.players.name(console.settings.human), console.settings.level);
    say(&format!("You play {colour} against kyudo at level {level}. Type help for the commands.\n"))?;
    if console.settings.has_chosen_cards {
        say(&format!("With these cards: {}\n", console.chance()?))?;
    }
    console.show()?;
    console.let_engine_move()?;

    let mut input = Keyboard::new()?;
    while let Some(line) = input.read(console.choices())? {
        match console.execute(&line) {
            Ok(true) => {}
            Ok(false) => break,
            Err(PlayError::Engine(Fault::Refused(explanation))) => say(&explanation)?,
            Err(error) => return Err(error),
        }
    }
    console.engine.quit();
    Ok(())
}

fn say(text: &str) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

fn query_state(engine: &mut Client) -> Result<State, PlayError> {
    Ok(serde_json::from_str(&engine.ask("query state")?)?)
}

struct Console {
    engine: Client,
    settings: PlaySettings,
    state: State,
    files: RecordFiles,
    /// The side from which the board is seen.
    seat: Side,
    shows_chance: bool,
    /// Cached by FEN, so that redrawing a board shows the same chances.
    chances: HashMap<String, String>,
    has_resigned: bool,
}

impl Console {
    fn is_over(&self) -> bool {
        self.state.result != GameResult::Unfinished
    }

    fn legal_moves(&self) -> Vec<String> {
        self.state.moves.iter().filter(|_| !self.is_over()).map(|action| action.text.clone()).collect()
    }

    fn choices(&self) -> Choices {
        Choices(self.legal_moves().into_iter().chain(COMMANDS.map(String::from)).collect())
    }

    /// Carries out one line of input. Returns false if the player wants to quit.
    fn execute(&mut self, line: &str) -> Result<bool, PlayError> {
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
                // Accept spaces inside a move, and a space in place of the colon after a card.
                let is_card = self.state.board.cards.iter().any(|held| held.card.name == first);
                self.change(&format!("play {first}{}{}", if is_card { ":" } else { "" }, words.collect::<String>()))?;
                self.let_engine_move()?;
            }
        }
        Ok(true)
    }

    /// Sends a command that changes the position, and shows the new board.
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
        let Info { score, chances, .. } =
            self.think(Skill::FULL.level, EVALUATION_TIME.min(self.settings.movetime))?.info;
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
        self.engine.search(&format!("go movetime {}", time.as_millis()), time + ENGINE_TIMEOUT, &|_| ())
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

/// The player's input: a line editor on a terminal, or plain lines from a pipe.
enum Keyboard {
    Terminal(Box<Editor<Choices, DefaultHistory>>),
    Pipe(Box<Lines<Decoded<io::Stdin>>>),
}

impl Keyboard {
    fn new() -> io::Result<Self> {
        if !io::stdin().is_terminal() {
            return Ok(Self::Pipe(Box::new(decoded_lines(io::stdin()))));
        }
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true).build();
        Ok(Self::Terminal(Box::new(Editor::with_config(config).map_err(io::Error::other)?)))
    }

    /// Returns `None` at the end of input, or on Ctrl-C.
    fn read(&mut self, choices: Choices) -> io::Result<Option<String>> {
        match self {
            Self::Terminal(editor) => {
                editor.set_helper(Some(choices));
                match editor.readline(PROMPT) {
                    Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
                    line => line.map(Some).map_err(io::Error::other),
                }
            }
            Self::Pipe(lines) => match lines.next().transpose()? {
                None => Ok(None),
                Some(Ok(line)) => writeln!(io::stdout(), "{PROMPT}{}", for_log(&line)).map(|()| Some(line)),
                Some(Err(bad)) => writeln!(io::stdout(), "{PROMPT}\n{bad}").map(|()| Some(String::new())),
            },
        }
    }
}

/// The moves and commands that Tab completes.
struct Choices(Vec<String>);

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

/// The record that was loaded, and the files that the current game has been saved to.
#[derive(Default)]
struct RecordFiles {
    loaded: Option<Checked>,
    /// The text last saved to each canonical path. A file may be overwritten only if it still holds that text.
    saved: HashMap<PathBuf, String>,
}

impl RecordFiles {
    /// `argument` is a file name, optionally followed by the number of a game in the file.
    fn load(&mut self, argument: &str, encoding: Option<&'static Encoding>) -> Result<&Checked, String> {
        let numbered = argument.rsplit_once(' ').and_then(|(name, number)| Some((name.trim(), number.parse().ok()?)));
        let (name, number): (_, usize) = numbered.filter(|_| File::open(argument).is_err()).unwrap_or((argument, 1));
        let name = name.trim_matches(['"', '\'']);
        let failure = |cause: String| format!("Cannot load {}: {cause}", quote(name));
        let file = File::open(name).map_err(|error| failure(error.to_string()))?;
        let mut records = Records::with_encoding(file, encoding);
        let found = numbered_record(&mut records, number).ok_or_else(|| failure(format!("it has no game {number}")))?;
        let checked = found.map_err(|error| failure(error.to_string()))?;
        self.saved.clear();
        Ok(self.loaded.insert(checked))
    }

    /// Whether the loaded record has a result. Playing on from it never changes that result.
    fn is_decided(&self) -> bool {
        self.loaded.as_ref().is_some_and(|loaded| loaded.record.result() != GameResult::Unfinished)
    }

    /// The record to save for `state`. A loaded record is extended if the game continues it, and otherwise gets the
    /// game as a variation. Without a loaded record, `fresh` is used.
    fn record(&self, state: &State, fresh: Record) -> Record {
        let Some(Checked { record, game, .. }) = &self.loaded else { return fresh };
        let is_played_on = state.history.starts_with(&game.move_texts()) && record.result() == GameResult::Unfinished;
        let main = if is_played_on { state } else { &game.state() };
        record.clone().amended(main, std::slice::from_ref(&state.history)).unwrap_or(fresh)
    }

    /// Returns a message for the player, whether or not saving succeeded.
    fn save(&mut self, name: &str, record: Record) -> String {
        let as_sgf = |record| Ok(Sgf::of(&Checked::of(record).map_err(|error| error.to_string())?)?.to_string());
        let text = match if name.to_lowercase().ends_with(".sgf") { as_sgf(record) } else { Ok(record.to_string()) } {
            Ok(text) => text,
            Err::<_, String>(cause) => return format!("Cannot save to {}: {cause}", quote(name)),
        };
        match self.write(Path::new(name), text) {
            Ok(()) => format!("Saved to {}", for_log(name)),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                format!("{} already exists: name another file.", quote(name))
            }
            Err(error) => format!("Cannot save to {}: {error}", quote(name)),
        }
    }

    /// Writes a temporary file and renames it, so that a failure leaves the earlier file intact.
    fn write(&mut self, name: &Path, text: String) -> io::Result<()> {
        // Write through a symbolic link instead of replacing it.
        let path = fs::canonicalize(name).or_else(|_| std::path::absolute(name))?;
        let folder = path.parent().unwrap_or(&path);
        // `File` gives it the usual permissions, where `tempfile` would make it private.
        let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        new.as_file_mut().write_all(text.as_bytes())?;
        new.as_file().sync_all()?;
        if let Some(saved) = self.saved.get(&path).filter(|_| path.exists()) {
            let permissions = fs::metadata(&path)?.permissions();
            if permissions.readonly() {
                return Err(io::Error::other("it is read-only"));
            } else if fs::read(&path)? != saved.as_bytes() {
                return Err(io::Error::other("it has changed since it was saved; name another file"));
            }
            new.as_file().set_permissions(permissions)?;
            new.persist(&path)?;
        } else {
            new.persist_noclobber(&path)?;
        }
        self.saved.insert(fs::canonicalize(&path)?, text);
        Ok(())
    }
}

/// Finds a game by the number that error messages give it. Bare positions are counted only if the file has no games.
fn numbered_record(records: &mut Records<File>, number: usize) -> Option<Result<Checked, ReadError>> {
    let (mut has_games, mut positions, mut position) = (false, 0, None);
    while let Some(checked) = records.next_checked() {
        match records.place().game {
            Some(game) if game == number => return Some(checked),
            Some(_) => has_games = true,
            None => {
                positions += 1;
                position = if positions == number { Some(checked) } else { position };
            }
        }
    }
    position.filter(|_| !has_games)
}
