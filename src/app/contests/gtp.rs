//! The Go Text Protocol for 10×10 Amazons, as KataGo's Amazons branch speaks it.
//!
//! A turn is three commands: the amazon, its destination and the arrow. The colour alternates with every command, not
//! with every turn. `b` starts from the top of the board, so the ranks are those of kyudo's board upside down.

use std::time::{Duration, Instant};

use crate::engine::{Game, Variant};
use crate::game::{Coordinates, Move, Piece, Side};
use crate::util::text::quote;

/// GUIs that were written for KataGo wait for this line on standard error.
pub const READY: &str = "GTP ready, beginning main protocol loop";
/// The time for a turn in a match: a second for each of its commands.
pub const TURN_MS: u64 = 3000;
/// What is left of a main time that has run out. Zero would mean that there is none.
const EMPTY_CLOCK: Duration = Duration::from_millis(1);
const SIZE: u8 = 10;
const COLOURS: [&str; 2] = ["b", "w"];
/// There is no column I.
const COLUMNS: &str = "ABCDEFGHJK";
const COMMANDS: [&str; 14] = [
    "protocol_version",
    "name",
    "version",
    "known_command",
    "list_commands",
    "quit",
    "boardsize",
    "clear_board",
    "play",
    "genmove",
    "undo",
    "time_settings",
    "time_left",
    "showboard",
];

/// The colour of the command for square `step` of a turn, counted from 0.
pub fn colour(ply: usize, step: usize) -> &'static str {
    COLOURS[(ply + step) % 2]
}

pub fn write_vertex(square: Coordinates) -> String {
    format!("{}{}", char::from(COLUMNS.as_bytes()[usize::from(square.file)]), SIZE - square.rank)
}

pub fn read_vertex(text: &str) -> Option<Coordinates> {
    let (column, row) = text.split_at_checked(1)?;
    let row = row.parse().ok().filter(|row| (1..=SIZE).contains(row))?;
    Some(Coordinates { file: COLUMNS.find(&column.to_ascii_uppercase())? as u8, rank: SIZE - row })
}

/// What the host has said about time. If both parts are zero, kyudo takes its default time for a turn.
#[derive(Clone, Copy, Default)]
pub struct TimeSettings {
    /// The main time that is left.
    pub main: Duration,
    /// The byo-yomi time for each command.
    pub per_command: Duration,
}

/// kyudo's side of the conversation.
pub struct Guest {
    game: Game,
    /// The squares of the turn that is in progress.
    picked: Vec<Coordinates>,
    /// The move that `genmove` chose, of which it names a square at a time.
    chosen: Option<Move>,
    /// The time at the start of a game, and what each side has now.
    initial_time: TimeSettings,
    times: [TimeSettings; 2],
}

impl Guest {
    pub fn new() -> Self {
        let (initial_time, times) = Default::default();
        Self { game: Game::new(Variant::Amazons), picked: Vec::new(), chosen: None, initial_time, times }
    }

    /// The text of the response to a command. `think` picks one of the given moves. An error changes nothing.
    pub fn answer(
        &mut self,
        words: &[&str],
        think: impl FnOnce(&Game, &[Move], TimeSettings) -> Option<Move>,
    ) -> Result<String, String> {
        match *words {
            ["protocol_version"] => return Ok("2".into()),
            ["name"] => return Ok("kyudo".into()),
            ["version"] => return Ok(env!("CARGO_PKG_VERSION").into()),
            ["known_command", name] => return Ok(COMMANDS.contains(&name).to_string()),
            ["list_commands"] => return Ok(COMMANDS.join("\n")),
            ["showboard"] => return Ok(self.diagram()),
            ["genmove", colour] => return self.check_colour(colour).map(|()| self.generate(think)),
            ["quit"] => {}
            ["boardsize", "10"] | ["clear_board"] => {
                *self = Self { initial_time: self.initial_time, times: [self.initial_time; 2], ..Self::new() }
            }
            ["boardsize", _] => return Err("unacceptable size".into()),
            ["play", colour, vertex] => {
                self.check_colour(colour)?;
                self.pick(
                    read_vertex(vertex).ok_or_else(|| format!("illegal move: {} is not a square", quote(vertex)))?,
                )?;
            }
            ["undo"] => self.undo()?,
            ["time_settings", main, period, commands] => {
                let per_command = seconds(period)?.checked_div(count(commands)?).unwrap_or_default();
                self.initial_time = TimeSettings { main: seconds(main)?, per_command };
                self.times = [self.initial_time; 2];
            }
            ["time_left", colour, time, commands] => {
                let own = &mut self.times[side_of(colour)?];
                *own = match seconds(time)?.max(EMPTY_CLOCK).checked_div(count(commands)?) {
                    Some(per_command) => TimeSettings { main: Duration::ZERO, per_command },
                    None => TimeSettings { main: seconds(time)?.max(EMPTY_CLOCK), ..*own },
                };
            }
            [name, ..] if COMMANDS.contains(&name) => return Err("syntax error".into()),
            _ => return Err("unknown command".into()),
        }
        Ok(String::new())
    }

    fn check_colour(&self, given: &str) -> Result<(), String> {
        let expected = colour(self.game.plies(), self.picked.len());
        if COLOURS[side_of(given)?] == expected {
            return Ok(());
        }
        Err(format!("illegal move: the next command is for {expected}, since the colour alternates with each"))
    }

    /// The legal moves that begin with these squares.
    fn moves_from(&self, squares: &[Coordinates]) -> Vec<Move> {
        self.game.legal_moves().into_iter().filter(|action| action.parts().path.starts_with(squares)).collect()
    }

    fn pick(&mut self, square: Coordinates) -> Result<(), String> {
        let squares = [&self.picked[..], &[square]].concat();
        let &action = self.moves_from(&squares).first().ok_or("illegal move")?;
        self.picked = squares;
        if self.picked.len() == 3 {
            self.game.play(action);
            (self.picked, self.chosen) = Default::default();
        }
        Ok(())
    }

    /// Plays and returns the next square of the turn. One search chooses the whole move. It searches again only after
    /// `undo`, or if the host has played a square that is not part of that move.
    fn generate(&mut self, think: impl FnOnce(&Game, &[Move], TimeSettings) -> Option<Move>) -> String {
        let (moves, started) = (self.moves_from(&self.picked), Instant::now());
        let time = &mut self.times[self.game.turn().index()];
        self.chosen = self.chosen.filter(|chosen| moves.contains(chosen)).or_else(|| think(&self.game, &moves, *time));
        if !time.main.is_zero() {
            time.main = time.main.saturating_sub(started.elapsed()).max(EMPTY_CLOCK);
        }
        let Some(square) = self.chosen.map(|action| action.parts().path[self.picked.len()]) else {
            return "resign".into();
        };
        self.pick(square).expect("the chosen move is legal");
        write_vertex(square)
    }

    fn undo(&mut self) -> Result<(), String> {
        if self.picked.is_empty() {
            self.picked = self.game.undo().ok_or("cannot undo")?.parts().path.to_vec();
        }
        self.picked.pop();
        self.chosen = None;
        Ok(())
    }

    /// `X` is the side that starts, as in KataGo.
    fn diagram(&self) -> String {
        let symbol = |file, rank| match self.game.piece_at(Coordinates { file, rank }) {
            None => " .",
            Some(Piece::Amazon(Side::P1)) => " X",
            Some(Piece::Amazon(Side::P2)) => " O",
            Some(_) => " #",
        };
        let row = |rank| format!("\n{:2}{}", SIZE - rank, String::from_iter((0..SIZE).map(|file| symbol(file, rank))));
        let heading = String::from_iter(COLUMNS.chars().flat_map(|column| [' ', column]));
        format!("\n  {heading}{}", String::from_iter((0..SIZE).map(row)))
    }
}

fn side_of(colour: &str) -> Result<usize, String> {
    match colour.to_ascii_lowercase().as_str() {
        "b" | "black" => Ok(0),
        "w" | "white" => Ok(1),
        _ => Err(format!("syntax error: {} is not a colour", quote(colour))),
    }
}

fn seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or_else(|| format!("syntax error: {} is not a number of seconds", quote(text)))
}

fn count(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("syntax error: {} is not a whole number", quote(text)))
}
