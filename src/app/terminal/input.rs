//! The player's lines: edited and completed on a terminal, or read from a pipe.

use std::io::{self, IsTerminal, Write};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use crate::util::lines::{Decoded, Lines, decoded_lines};
use crate::util::text::for_log;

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
