//! Explains a player's failure: what was sent, what was received, the likely cause, and a command to reproduce it.

use std::fmt::Write;
use std::time::Duration;

use crate::app::client::{Fault, Program, Shell, Tail, Tap, Traffic};
use crate::engine::Game;
use crate::util::text::excerpt;

/// Why a player forfeits. Each message reads on from the player's name.
#[derive(Debug, thiserror::Error)]
pub enum Offence {
    #[error(transparent)]
    Fault(#[from] Fault),
    /// The move, and what is wrong with it.
    #[error("forfeits: {1}")]
    Illegal(String, String),
}

pub struct Diagnosis<'a> {
    pub offence: &'a Offence,
    pub is_botzone: bool,
    pub program: &'a Program,
    /// The game, if one had begun, and how many of its moves were the opening.
    pub game: Option<(&'a Game, usize)>,
}

impl Diagnosis<'_> {
    /// The diagnosis as indented lines, each preceded by a newline. Kill the player before calling this.
    pub fn text(&self, tap: &Tap) -> String {
        // Wait briefly for the rest of its standard error.
        (0..40)
            .take_while(|_| tap.traffic().open_streams > 0)
            .for_each(|_| std::thread::sleep(Duration::from_millis(5)));
        let (traffic, mut text) = (tap.traffic().clone(), String::new());
        let mut add = |heading: &str, lines: Vec<String>| {
            for (index, line) in lines.iter().enumerate() {
                write!(text, "\n  {:10}{line}", if index == 0 { heading } else { "" }).expect("a string takes all");
            }
        };
        if !traffic.sent.is_empty() {
            add("position", self.game.iter().map(|(game, _)| game.fen()).collect());
            add("sent", traffic.sent.lines().map(|line| excerpt(line, 2000)).collect());
            add("awaited", vec![traffic.awaited.clone()]);
            add("came", if traffic.received.count == 0 { vec!["nothing".into()] } else { shown(&traffic.received) });
            add("stderr", shown(&traffic.stderr));
            add("cause?", self.likely_cause(&traffic).into_iter().map(String::from).collect());
            add("replay", vec![self.replay(&traffic)]);
        }
        text
    }

    fn likely_cause(&self, traffic: &Traffic) -> Option<&'static str> {
        let is_move =
            |text: &str| self.game.is_some_and(|(game, _)| text.split(' ').any(|word| game.parse_move(word).is_ok()));
        let said = traffic.received.lines.iter().rfind(|line| !line.starts_with("info") && !line.is_empty());
        let has_opening = self.is_botzone && self.game.is_some_and(|(_, opening)| opening > 1);
        let has_moved = self.game.is_some_and(|(game, opening)| game.plies() >= opening + 2);
        Some(match (self.offence, said) {
            (Offence::Fault(Fault::Timeout), Some(line)) if line.starts_with(&traffic.awaited) => {
                "the answer came too late, or its line does not end with a newline"
            }
            (Offence::Fault(Fault::Timeout), Some(line)) if traffic.awaited == "bestmove" && is_move(line) => {
                "the move lacks the word bestmove before it"
            }
            (Offence::Fault(Fault::Timeout), None) => {
                "it is too slow, it waits for more input, or its answer is not flushed: in Python, print(..., flush=True)"
            }
            (Offence::Fault(Fault::Timeout), Some(_)) => {
                "what came is not what was awaited, or came late; is proto= right?"
            }
            (Offence::Fault(Fault::Exited(_)), _) if traffic.stderr.count > 0 && has_moved => {
                "it crashed; the end of its stderr says where"
            }
            (Offence::Fault(Fault::Exited(_)), _) if traffic.stderr.count > 0 => {
                "it crashed; the end of its stderr says where. If it could not read what was sent, check proto="
            }
            (Offence::Fault(Fault::Exited(_)), _) if has_moved => "it ended in the middle of the game",
            (Offence::Fault(Fault::Exited(_)), _) => "it ended before it answered; is proto= right?",
            (Offence::Fault(Fault::Flood), _) => "it prints without end; debugging belongs on stderr",
            (Offence::Fault(Fault::Malformed(..)), _) => "the site would refuse this too, unless proto= is wrong",
            (Offence::Illegal(text, _), _) if self.was_legal_earlier(text) && has_opening => {
                "the move was legal earlier in this game, so it may ignore the opening's moves: try --plies 0"
            }
            (Offence::Illegal(text, _), _) if self.was_legal_earlier(text) => {
                "the move was legal earlier in this game, so it may lose track of the position, or answer twice"
            }
            (Offence::Illegal(..), _) => {
                "its rules or its notation differ from the game's, or it printed something else first"
            }
            (Offence::Fault(_), _) => return None,
        })
    }

    fn was_legal_earlier(&self, text: &str) -> bool {
        let Some(mut game) = self.game.map(|(game, _)| game.clone()) else { return false };
        std::iter::from_fn(|| game.undo().map(|_| game.parse_move(text).is_ok())).any(|is_legal| is_legal)
    }

    fn replay(&self, traffic: &Traffic) -> String {
        let replay = traffic.script.as_ref().map(|script| self.program.replay(script, Shell::NATIVE));
        replay.unwrap_or("too much has been sent to show; a match's --log keeps all of it".into())
    }
}

fn shown(tail: &Tail) -> Vec<String> {
    let earlier = tail.count - tail.lines.len();
    (earlier > 0).then(|| format!("({earlier} earlier lines)")).into_iter().chain(tail.lines.iter().cloned()).collect()
}

#[test]
fn a_missing_answer_is_explained_by_what_came() {
    let (game, offence) = (Game::new(crate::Variant::Amazons6), Offence::Fault(Fault::Timeout));
    for (came, cause) in [
        (Some("c1c2,c2c3"), "lacks the word bestmove"),
        (Some("bestmove c1c2,c2c3"), "newline"),
        (Some("info depth 1"), "flush=True"),
        (None, "flush=True"),
    ] {
        let (tap, program) = (Tap::default(), &Program::default());
        tap.record_request("go nodes 50", "bestmove");
        came.iter().for_each(|line| tap.record_stdout(line));
        let came = came.unwrap_or("nothing");
        let text = Diagnosis { offence: &offence, is_botzone: false, program, game: Some((&game, 0)) }.text(&tap);
        assert!(text.contains(&format!("came      {came}")) && text.contains(cause), "{text}");
    }
}
