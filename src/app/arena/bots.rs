//! Contest bots as players. A Botzone bot is started anew for each turn unless it asks to keep running. A CodinGame bot
//! runs for a whole game and is shown the board each turn. SAU and GTP bots run for the whole match, and are told each
//! move.

use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::entrant::{Entrant, Lifetime};
use super::players::{MoveRequest, Player};
use crate::app::client::{Answer, Fault, Process, Stopwatch};
use crate::app::contests::botzone::{Form, KEEP_RUNNING, MEMORY_MB, Turn, turns};
use crate::app::contests::{codingame, gtp, sau};
use crate::util::random::Random;
use crate::util::text::excerpt;

/// The minimum wait for the lines that follow a Botzone answer: saved data, or the request to keep running. It is also
/// the time that a SAU or GTP bot gets to exit after `quit`.
const TRAILER_WAIT: Duration = Duration::from_millis(100);
/// Extra time for a trial turn, so that a slow start does not fail it.
const TRIAL_SLACK: Duration = Duration::from_secs(3);
/// Some SAU bots discard their unread input after each command, so two commands must not arrive together.
const LINE_GAP: Duration = Duration::from_millis(50);
/// The site's limit on a bot's saved data.
const MAX_DATA_BYTES: usize = 100 << 10;

/// Starts a new process of a bot.
type Start = Box<dyn Fn() -> Result<Process, Fault> + Send>;

pub struct BotzoneBot {
    start: Start,
    form: Form,
    /// The time for a turn, without the margin.
    movetime: Duration,
    lifetime: Lifetime,
    running: Option<Process>,
    has_moved: bool,
    /// The data that the bot has saved for its next turn, and for later games.
    data: Value,
    global_data: Value,
}

impl BotzoneBot {
    pub fn new(entrant: &Entrant, start: Start, form: Form) -> Result<Self, Fault> {
        let (lifetime, running, data, global_data) = (Lifetime::OneTurn, None, json!(""), json!(""));
        let movetime = entrant.limits.movetime.unwrap_or_default();
        let mut bot = Self { start, form, movetime, lifetime, running, has_moved: false, data, global_data };
        let first_turn = 2 * (movetime + entrant.margin.unwrap_or_default()) + TRIAL_SLACK;
        bot.lifetime = match entrant.lifetime.get() {
            Some(&known) => known,
            None => bot.find_lifetime(first_turn).map(|found| *entrant.lifetime.get_or_init(|| found))?,
        };
        (bot.running, bot.data, bot.global_data) = (None, json!(""), json!(""));
        Ok(bot)
    }

    /// Finds out with a trial turn whether the bot keeps running. This must be known in advance: a one-turn bot may
    /// read until its input is closed, while a long-running bot needs the input to stay open.
    fn find_lifetime(&mut self, allowed: Duration) -> Result<Lifetime, Fault> {
        match self.take_turn(&[Turn::NONE], allowed, true) {
            Err(fault @ Fault::CannotStart(..)) => return Err(fault),
            Ok(_) if self.running.take().is_some() => self.lifetime = Lifetime::Game { reads_data: false },
            _ => return Ok(Lifetime::OneTurn),
        }
        let reads_data = self.form == Form::Simple && self.take_turn(&[Turn::NONE], allowed, true).is_err();
        Ok(Lifetime::Game { reads_data })
    }

    fn first_request(&self, turns: &[Turn]) -> String {
        if self.form == Form::Json {
            let [requests, responses] =
                [0, 1].map(|first| turns.iter().skip(first).step_by(2).map(|turn| turn.json()).collect::<Value>());
            let request = json!({
                "requests": requests,
                "responses": responses,
                "data": self.data,
                "globaldata": self.global_data,
                "time_limit": (self.movetime * self.turn_factor()).as_millis() as u64,
                "memory_limit": MEMORY_MB,
            });
            return request.to_string();
        }
        let mut lines = vec![turns.len().div_ceil(2).to_string()];
        lines.extend(turns.iter().map(|turn| turn.words()));
        if self.lifetime != (Lifetime::Game { reads_data: false }) {
            lines.extend([&self.data, &self.global_data].map(|data| data.as_str().unwrap_or_default().into()));
        }
        lines.join("\n")
    }

    /// Plays one turn. With `may_stay`, the bot has the rest of the turn's time to ask to keep running.
    fn take_turn(&mut self, turns: &[Turn], allowed: Duration, may_stay: bool) -> Result<Answer, Fault> {
        let (mut stopwatch, last) = (Stopwatch::start(allowed), turns[turns.len() - 1]);
        let (mut process, request) = match (self.running.take(), self.form) {
            (Some(process), Form::Simple) => (process, last.words()),
            (Some(process), Form::Json) => (process, last.json().to_string()),
            (None, _) => ((self.start)()?, self.first_request(turns)),
        };
        process.send(&request, self.awaited());
        if self.lifetime == Lifetime::OneTurn {
            process.close_input();
        }
        let answer = self.read_answer(&mut process, &mut stopwatch)?;

        let mut trailer = Stopwatch::start(if may_stay { stopwatch.left().max(TRAILER_WAIT) } else { TRAILER_WAIT });
        let (mut lines, mut bytes) = (Vec::new(), 0);
        while let Ok((line, _)) = process.receive(&mut trailer) {
            if line == KEEP_RUNNING {
                self.running = Some(process).filter(|_| may_stay);
                break;
            }
            bytes += line.len() + 1;
            lines.extend((bytes <= MAX_DATA_BYTES).then_some(line));
        }
        if self.form == Form::Simple {
            // The first of these lines is for debugging.
            self.data = lines.get(1).cloned().unwrap_or_default().into();
            if lines.len() > 2 {
                self.global_data = lines[2..].join("\n").into();
            }
        }
        Ok(answer)
    }

    /// A bot's first turn is twice as long.
    fn turn_factor(&self) -> u32 {
        if self.has_moved { 1 } else { 2 }
    }

    fn awaited(&self) -> &'static str {
        match self.form {
            Form::Simple => "six coordinates from 0 to 7",
            Form::Json => r#"{"response":{"x0":…,"y2":…}} with coordinates from 0 to 7"#,
        }
    }

    fn read_answer(&mut self, process: &mut Process, stopwatch: &mut Stopwatch) -> Result<Answer, Fault> {
        let mut text = String::new();
        loop {
            let (line, time) = process.receive(stopwatch)?;
            text += &line;
            let turn = match (self.form, serde_json::from_str::<Value>(&text)) {
                _ if text.is_empty() => continue,
                (Form::Simple, _) => Turn::from_words(&text),
                (Form::Json, Err(error)) if error.is_eof() && text.len() < 2 * MAX_DATA_BYTES => continue,
                (Form::Json, Err(_)) => None,
                (Form::Json, Ok(output)) => {
                    self.data = output.get("data").cloned().unwrap_or(json!(""));
                    output.get("globaldata").into_iter().for_each(|data| self.global_data = data.clone());
                    Turn::from_json(&output["response"])
                }
            };
            let best = turn.and_then(Turn::move_text).ok_or(Fault::Malformed(text, self.awaited()))?;
            return Ok(Answer { best, time, ..Answer::default() });
        }
    }
}

impl Player for BotzoneBot {
    fn new_game(&mut self, _: u64) -> Result<(), Fault> {
        (self.running, self.has_moved, self.data) = (None, false, json!(""));
        Ok(())
    }

    fn answer(&mut self, request: &MoveRequest) -> Result<Answer, Fault> {
        let allowed = request.allowed * self.turn_factor();
        let answer = self.take_turn(&turns(request.game), allowed, self.lifetime != Lifetime::OneTurn);
        self.has_moved = true;
        answer
    }
}

pub struct CodinGameBot {
    start: Start,
    running: Option<Process>,
    game_number: u64,
    has_moved: bool,
    random: Random,
}

impl CodinGameBot {
    pub fn new(start: Start) -> Result<Self, Fault> {
        // Start it once now, so that a bad command is reported before any game.
        start()?;
        Ok(Self { start, running: None, game_number: 0, has_moved: false, random: Random::new(0) })
    }
}

impl Player for CodinGameBot {
    fn new_game(&mut self, number: u64) -> Result<(), Fault> {
        // As on the site, one process can play both games of a pair.
        self.running.take_if(|_| number % 2 == 1 || number != self.game_number + 1);
        (self.game_number, self.has_moved, self.random) = (number, false, Random::new(number));
        Ok(())
    }

    fn answer(&mut self, &MoveRequest { game, mut allowed, .. }: &MoveRequest) -> Result<Answer, Fault> {
        let mut request = codingame::request(game);
        if !std::mem::replace(&mut self.has_moved, true) {
            let usual = Duration::from_millis(codingame::turn_ms(game.variant()));
            allowed += Duration::from_millis(codingame::FIRST_TURN_MS) - usual;
            // An Onitama bot is told its side only once.
            self.running.take_if(|_| game.variant().has_cards());
        }
        let mut stopwatch = Stopwatch::start(allowed);
        let process = match &mut self.running {
            Some(process) => process,
            absent => {
                request = format!("{}\n{request}", codingame::greeting(game));
                absent.insert((self.start)()?)
            }
        };
        let awaited = if game.variant().has_cards() { "a move like 15 C1C3" } else { "a move like d8d1d7" };
        process.send(&request, awaited);
        let (line, time) = process.receive(&mut stopwatch)?;
        let best = codingame::read_answer(game, &line, &mut self.random).ok_or(Fault::Malformed(line, awaited))?;
        Ok(Answer { best, time, ..Answer::default() })
    }
}

pub struct SauBot {
    process: Process,
    timeout: Duration,
    is_playing: bool,
}

impl SauBot {
    pub fn new(process: Process, timeout: Duration) -> Result<Self, Fault> {
        let mut bot = Self { process, timeout, is_playing: false };
        bot.ask("name?", "name", timeout).map(|_| bot)
    }

    /// Waits for a line that starts with `keyword`, and returns the rest of it. Bots print other lines freely.
    fn ask(&mut self, request: &str, keyword: &'static str, allowed: Duration) -> Result<(String, Duration), Fault> {
        let take = |line: &str| Some(line.strip_prefix(keyword)?.strip_prefix(' ')?.trim().into());
        self.process.ask(request, keyword, &mut Stopwatch::start(allowed), take)
    }
}

impl Player for SauBot {
    fn new_game(&mut self, _: u64) -> Result<(), Fault> {
        if std::mem::take(&mut self.is_playing) {
            // Some bots exit at `end`. Asking again finds that out, so that the referee restarts them.
            self.process.send("end", "nothing");
            thread::sleep(LINE_GAP);
            self.ask("name?", "name", self.timeout)?;
        }
        Ok(())
    }

    fn answer(&mut self, &MoveRequest { game, allowed, .. }: &MoveRequest) -> Result<Answer, Fault> {
        if !self.is_playing && game.plies() > 1 {
            return Err(Fault::Unable("the SAU protocol cannot set up a position or take back a move".into()));
        }
        // `new black` starts the bot's thinking, so a game is announced only with its first request.
        let request = match game.moves().last().map(|&last| sau::write_move(last)) {
            None => "new black".into(),
            Some(last) => format!("move {last}"),
        };
        if !std::mem::replace(&mut self.is_playing, true) && game.plies() > 0 {
            self.process.send("new white", "nothing");
            thread::sleep(LINE_GAP);
        }
        let (letters, time) = self.ask(&request, "move", allowed)?;
        let best = sau::read_move(&letters).ok_or(Fault::Malformed(letters, "six letters from A to J"))?;
        Ok(Answer { best, time, ..Answer::default() })
    }

    fn quit(mut self: Box<Self>) {
        // A bot may save its record at `end`. No answer comes, so this waits until it exits or the time is up.
        self.ask("end\nquit", "nothing", TRAILER_WAIT).ok();
    }
}

pub struct GtpBot {
    process: Process,
    timeout: Duration,
    /// The plies of the game that the bot knows.
    known_plies: usize,
}

impl GtpBot {
    pub fn new(process: Process, entrant: &Entrant, timeout: Duration) -> Result<Self, Fault> {
        let mut bot = Self { process, timeout, known_plies: 0 };
        bot.tell("boardsize 10")?;
        // The bot may think about each of a turn's three commands.
        let per_command = entrant.limits.movetime.unwrap_or_default().as_millis() / 3;
        match bot.tell(&format!("time_settings 0 {} 1", per_command as f64 / 1000.0)) {
            // The command is optional in GTP.
            Err(Fault::Refused(cause)) => entrant.report_once([format!("time_settings is refused: {cause}")]),
            outcome => outcome?,
        }
        Ok(bot)
    }

    fn tell(&mut self, command: &str) -> Result<(), Fault> {
        self.ask(command, &mut Stopwatch::start(self.timeout)).map(drop)
    }

    /// The first line of the response, and the stopwatch's reading.
    fn ask(&mut self, command: &str, stopwatch: &mut Stopwatch) -> Result<(String, Duration), Fault> {
        let (response, time) = self.process.ask(command, "=", stopwatch, |line| match line.split_at_checked(1)? {
            ("=", text) => Some(Ok(text.trim().into())),
            ("?", cause) => Some(Err(Fault::Refused(excerpt(cause.trim(), 200)))),
            _ => None,
        })?;
        Ok((response?, time))
    }
}

impl Player for GtpBot {
    fn new_game(&mut self, _: u64) -> Result<(), Fault> {
        self.known_plies = 0;
        self.tell("clear_board")
    }

    fn answer(&mut self, &MoveRequest { game, allowed, .. }: &MoveRequest) -> Result<Answer, Fault> {
        for (ply, action) in game.moves().into_iter().enumerate().skip(self.known_plies) {
            for (step, square) in action.parts().path.into_iter().enumerate() {
                self.tell(&format!("play {} {}", gtp::colour(ply, step), gtp::write_vertex(square)))?;
            }
        }
        self.known_plies = game.plies() + 1;
        let mut stopwatch = Stopwatch::start(allowed);
        let mut generate = |step| {
            let (vertex, time) = self.ask(&format!("genmove {}", gtp::colour(game.plies(), step)), &mut stopwatch)?;
            match gtp::read_vertex(&vertex) {
                Some(square) => Ok((square, time)),
                None if vertex.eq_ignore_ascii_case("resign") => Err(Fault::Resigned),
                None => Err(Fault::Malformed(vertex, "a square from A1 to K10")),
            }
        };
        let ((from, _), (to, _), (arrow, time)) = (generate(0)?, generate(1)?, generate(2)?);
        Ok(Answer { best: format!("{from}{to},{to}{arrow}"), time, ..Answer::default() })
    }

    fn quit(mut self: Box<Self>) {
        self.ask("quit", &mut Stopwatch::start(TRAILER_WAIT)).ok();
    }
}
