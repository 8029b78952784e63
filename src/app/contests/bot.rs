//! `kyudo bot`: the engine as a contestant, on standard input and output.

use std::error::Error;
use std::io::{self, Write};
use std::iter::Peekable;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::botzone::{Form, KEEP_RUNNING, TURN_MS, Turn};
use super::{codingame, gtp, sau};
use crate::engine::{Engine, Game, Variant};
use crate::game::Move;
use crate::search::{Limits, Stopper};
use crate::util::lines::{Decoded, Lines};
use crate::util::text::quote;
use crate::util::threads;

/// The share of the site's time per turn that is spent searching. The rest allows for start-up, exit and a busy
/// machine.
pub const SHARE_OF_TURN: f64 = 0.7;
/// Under GTP, the time for a turn if the host sets none.
const GTP_MOVE_TIME: Duration = Duration::from_secs(1);
/// The time that a GUI may charge for each move, beyond kyudo's own thinking.
const GUI_OVERHEAD: Duration = Duration::from_millis(100);
/// A generous limit on the turn number in a Botzone request.
const MAX_TURNS: usize = 64;

type Failure = Box<dyn Error>;
pub type Input = Peekable<Lines<Decoded<io::Stdin>>>;

pub struct ContestBot {
    engine: Engine,
    /// Limits that replace the site's time.
    limits: Option<Limits>,
    input: Input,
    /// When the current request began to arrive.
    asked_at: Instant,
}

impl ContestBot {
    pub fn new(engine: Engine, limits: Option<Limits>, input: Input) -> Self {
        Self { engine, limits, input, asked_at: Instant::now() }
    }

    /// The next non-empty line, or `None` at the end of input.
    fn next_line(&mut self) -> Result<Option<String>, String> {
        let line = self.input.by_ref().map_while(Result::ok).find(|line| line.as_deref() != Ok(""));
        line.transpose().map_err(|error| error.to_string())
    }

    fn line(&mut self) -> Result<String, String> {
        self.next_line()?.ok_or_else(|| "the input ends in the middle of a request".into())
    }

    /// `None` when there is no move.
    fn think(&mut self, game: &Game, turn_ms: u64) -> Option<Move> {
        let time = Duration::from_millis(turn_ms).mul_f64(SHARE_OF_TURN).saturating_sub(self.asked_at.elapsed());
        self.engine.search(game, self.limits.unwrap_or(Limits::movetime(time))).ok().map(|found| found.best_move())
    }

    /// Answers one request in either form, and with `keep_running` all that follow.
    pub fn play_botzone(mut self, keep_running: bool) -> Result<(), Failure> {
        let first = self.line()?;
        let form = if first.starts_with('{') { Form::Json } else { Form::Simple };
        let mut turns = self.read_history(form, first)?;
        let mut game = Game::new(Variant::Amazons8x4);
        loop {
            for turn in turns.iter().filter_map(|turn| turn.move_text()) {
                game.play_texts([turn.as_str()])?;
            }
            let action = self.think(&game, TURN_MS * if game.plies() < 2 { 2 } else { 1 });
            action.into_iter().for_each(|action| game.play(action));
            let answer = action.map_or(Turn::NONE, |action| Turn::of(&action.to_string()));
            say(&if form == Form::Json { json!({ "response": answer.json() }).to_string() } else { answer.words() })?;
            if !keep_running {
                return Ok(());
            }
            say(KEEP_RUNNING)?;
            let Some(line) = self.next_line()? else { return Ok(()) };
            self.asked_at = Instant::now();
            turns =
                vec![if form == Form::Json { turn_of_json(&self.read_json(line)?)? } else { turn_of_words(&line)? }];
        }
    }

    fn read_history(&mut self, form: Form, first: String) -> Result<Vec<Turn>, String> {
        if form == Form::Simple {
            let number = first.parse().ok().filter(|number| (1..=MAX_TURNS).contains(number));
            let number: usize =
                number.ok_or_else(|| format!("{} is neither a turn's number nor JSON", quote(&first)))?;
            return (0..2 * number - 1).map(|_| turn_of_words(&self.line()?)).collect();
        }
        let input = self.read_json(first)?;
        let [requests, responses] =
            ["requests", "responses"].map(|name| input[name].as_array().map_or(&[][..], Vec::as_slice));
        if requests.len() != responses.len() + 1 {
            return Err("the JSON must have one more of 'requests' than of 'responses'".into());
        }
        (0..2 * requests.len() - 1).map(|index| turn_of_json(&[requests, responses][index % 2][index / 2])).collect()
    }

    /// Reads a JSON value that begins with `text` and may continue on further lines.
    fn read_json(&mut self, mut text: String) -> Result<Value, String> {
        loop {
            match serde_json::from_str(&text) {
                Err(error) if error.is_eof() && text.len() < 1 << 16 => text += &self.line()?,
                value => return value.map_err(|error| format!("the request is not JSON: {error}")),
            }
        }
    }

    /// Plays until the input ends. The first line tells which game it is, and must agree with `variant`.
    pub fn play_codingame(mut self, variant: Option<Variant>) -> Result<(), Failure> {
        let greeting = self.line()?;
        if !["0", "1", "8"].contains(&greeting.as_str()) {
            let greeting = quote(&greeting);
            return Err(format!("the first line must be 8 for Amazons, or 0 or 1 for Onitama, not {greeting}").into());
        }
        if let Some(variant) = variant.filter(|variant| variant.has_cards() == (greeting == "8")) {
            return Err(
                format!("the first line starts another game than {variant}, which --game or --weights is for").into()
            );
        }
        let mut is_first = true;
        while let Some(line) = self.next_line()? {
            if !is_first {
                self.asked_at = Instant::now();
            }
            let game = codingame::read_request(&greeting, line, || self.line())?;
            let turn_ms = if is_first { codingame::FIRST_TURN_MS } else { codingame::turn_ms(game.variant()) };
            is_first = false;
            let action = self.think(&game, turn_ms).ok_or("the game is over")?;
            say(&codingame::write_move(&game, action))?;
        }
        Ok(())
    }

    /// Plays for the SAU Game Platform, with `game_time` for each game, until `quit` or the end of input.
    pub fn play_sau(self, game_time: Duration) -> Result<(), Failure> {
        let (Self { mut engine, limits, input, .. }, (sender, lines)) =
            (self, mpsc::channel::<(Result<String, String>, Stopper)>());
        // A move can take a minute, so another thread reads ahead. When it reads the end of a game, it stops that
        // game's searches, whether they are running or still queued.
        threads::builder()?.spawn(move || {
            let mut stoppers: Vec<Stopper> = Vec::new();
            input.map_while(Result::ok).filter(|line| line.as_deref() != Ok("")).try_for_each(|line| {
                if line.as_deref().is_ok_and(sau::ends_game) {
                    stoppers.drain(..).for_each(|stopper| stopper.stop());
                }
                let stopper = Stopper::new();
                // A search with its own limit is left to finish, so that a piped script gets proper moves.
                stoppers.extend(limits.is_none().then(|| stopper.clone()));
                sender.send((line.map_err(|error| error.to_string()), stopper)).ok()
            })
        })?;
        let mut guest = sau::Guest::default();
        for (line, stopper) in lines.iter().take_while(|(line, _)| line.as_deref() != Ok("quit")) {
            let asked_at = Instant::now();
            let think = |game: &Game, spent| {
                let limits = limits.unwrap_or(clock_in_gui(game_time.saturating_sub(spent)));
                engine.analyse(game, limits, &stopper, |_| ()).ok().map(|found| found.best_move())
            };
            match line.and_then(|line| guest.answer(&line, think)) {
                Ok(answer) => answer.iter().try_for_each(|answer| say(answer))?,
                Err(cause) => say(&format!("error {cause}"))?,
            }
            guest.spent += asked_at.elapsed();
        }
        Ok(())
    }

    /// Speaks GTP until `quit` or the end of input.
    pub fn play_gtp(mut self) -> Result<(), Failure> {
        let mut guest = gtp::Guest::new();
        while let Some(line) = self.next_line().transpose() {
            let text = line.as_deref().unwrap_or_default().split('#').next().unwrap_or_default();
            let mut words = Vec::from_iter(text.split_whitespace().take(6));
            if words.is_empty() && line.is_ok() {
                continue;
            }
            let id = if words.first().is_some_and(|word| word.parse::<u64>().is_ok()) { words.remove(0) } else { "" };
            let think = |game: &Game, moves: &[Move], time| {
                let found = self.engine.search_moves(game, moves, self.limits.unwrap_or(gtp_limits(time))).ok()?;
                Some(found.best_move())
            };
            match line.clone().and_then(|_| guest.answer(&words, think)) {
                Ok(text) => say(&format!("={id} {text}\n"))?,
                Err(cause) => say(&format!("?{id} {cause}\n"))?,
            }
            if words == ["quit"] {
                break;
            }
        }
        Ok(())
    }
}

fn clock_in_gui(time_left: Duration) -> Limits {
    Limits::clock(time_left, Duration::ZERO).with_move_overhead(GUI_OVERHEAD)
}

/// The first `genmove` of a turn does all the thinking, so it must fit into the time for one command.
fn gtp_limits(gtp::TimeSettings { main, per_command }: gtp::TimeSettings) -> Limits {
    match (main.is_zero(), per_command.is_zero()) {
        (true, true) => Limits::movetime(GTP_MOVE_TIME),
        (false, true) => clock_in_gui(main),
        // The main time is spread over about 20 turns.
        (_, false) => Limits::movetime(per_command.mul_f64(SHARE_OF_TURN).saturating_add(main / 20)),
    }
}

fn turn_of_words(line: &str) -> Result<Turn, String> {
    Turn::from_words(line).ok_or_else(|| format!("{} is not six coordinates from 0 to 7", quote(line)))
}

fn turn_of_json(object: &Value) -> Result<Turn, String> {
    Turn::from_json(object)
        .ok_or_else(|| format!("{} is not a move with x0 y0 x1 y1 x2 y2", quote(&object.to_string())))
}

fn say(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "{text}").and_then(|()| stdout.flush())
}
