//! Bots written for Botzone, which are started anew for each turn unless they ask to keep running.

use std::time::Duration;

use crate::app::client::{Answer, Cancel, Fault, Process, Program, Stopwatch};
use crate::util::words::{Words, integer};

const KEEP_RUNNING: &str = ">>>BOTZONE_REQUEST_KEEP_RUNNING<<<";
const NO_MOVE: &str = "-1 -1 -1 -1 -1 -1";
/// However late the answer came, the request to keep running has this long to follow.
const AFTERWORD: Duration = Duration::from_millis(100);

pub struct Bot {
    program: Program,
    cancel: Cancel,
    running: Option<Process>,
    has_moved: bool,
}

impl Bot {
    pub fn new(program: &Program, cancel: Cancel) -> Result<Self, Fault> {
        Process::start(program, cancel.clone())?;
        Ok(Self { program: program.clone(), cancel, running: None, has_moved: false })
    }

    pub fn new_game(&mut self) {
        (self.running, self.has_moved) = (None, false);
    }

    /// `moves` are all those since the start position. A bot's first turn is twice as long.
    pub fn search(&mut self, moves: &[String], allowed: Duration) -> Result<Answer, Fault> {
        let allowed = allowed * if std::mem::replace(&mut self.has_moved, true) { 1 } else { 2 };
        let mut stopwatch = Stopwatch::start(allowed);
        let first_request = moves.len().is_multiple_of(2).then(|| NO_MOVE.to_owned());
        let mut lines: Vec<String> =
            first_request.into_iter().chain(moves.iter().map(|text| coordinates(text))).collect();
        let (mut process, request) = match self.running.take() {
            Some(process) => (process, lines.pop().unwrap_or_default()),
            None => (
                Process::start(&self.program, self.cancel.clone())?,
                format!("{}\n{}", lines.len().div_ceil(2), lines.join("\n")),
            ),
        };
        process.send(&request);
        let answer = loop {
            let received = process.receive(&mut stopwatch)?;
            if !received.line.is_empty() {
                break received;
            }
        };
        let mut afterword = Stopwatch::start(stopwatch.left().max(AFTERWORD));
        while let Ok(debugging) = process.receive(&mut afterword) {
            if debugging.line == KEEP_RUNNING {
                self.running = Some(process);
                break;
            }
        }
        let time = answer.time;
        Ok(Answer { best: move_text(&answer.line).unwrap_or(answer.line), time, ..Answer::default() })
    }
}

/// From `c1c6,c6d6` to `2 0 2 5 3 5`.
fn coordinates(text: &str) -> String {
    let number = |index: usize| (text.as_bytes()[index] & 0x0f) - 1;
    [0, 1, 2, 3, 7, 8].map(|index| number(index).to_string()).join(" ")
}

pub fn move_text(coordinates: &str) -> Option<String> {
    let on_board = |word| integer(word).filter(|number| (0..8).contains(number)).map(|number| number as u8);
    let numbers: [u8; 6] = Words(coordinates).map(on_board).collect::<Option<Vec<_>>>()?.try_into().ok()?;
    let [from, to, arrow] =
        [0, 2, 4].map(|index| format!("{}{}", char::from(b'a' + numbers[index]), numbers[index + 1] + 1));
    Some(format!("{from}{to},{to}{arrow}"))
}
