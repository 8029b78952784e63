//! A session on one thread, for a host that has no more. A running job stops now and then to listen.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::reply::Sink;
use super::session::{Message, Session};
use super::setup::Setup;
use crate::engine::{Engine, EngineError, Variant};
use crate::util::lines::Lines;

/// What a host has for the engine.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// One or more whole lines.
    Lines(Vec<u8>),
    /// Nothing so far.
    Nothing,
    /// Nothing, and no more will come.
    End,
}

struct Solo<R> {
    session: Session,
    receive: R,
    unread: VecDeque<Message>,
}

impl<R: FnMut(Duration) -> Input> Solo<R> {
    /// Passes on one message, if any comes in time.
    fn listen(&mut self, patience: Duration) -> bool {
        if self.unread.is_empty() {
            match (self.receive)(patience) {
                Input::Lines(text) => {
                    self.unread.extend(Lines::new(&text[..]).flatten().filter_map(|line| Message::of_line(&line)));
                }
                Input::End if !self.session.is_closing() => self.unread.push_back(Message::EndOfInput),
                Input::End | Input::Nothing => {}
            }
        }
        self.unread.pop_front().map(|message| self.session.receive(message)).is_some()
    }
}

/// Speaks the protocol until `quit` or the end of input, on this thread. Only the option `Threads` starts others, which
/// may then call both functions.
///
/// `receive` may wait for input for as long as it is told. A search calls it thousands of times a second, without
/// patience. `send` gets each reply whole, with its last line feed.
///
/// ```
/// use std::sync::mpsc;
/// use kyudo::embed::{Input, speak};
///
/// let (mut script, (sender, replies)) = (Some(b"go depth 2".to_vec()), mpsc::channel());
/// speak(move |_| script.take().map_or(Input::End, Input::Lines), move |text| _ = sender.send(text.to_owned()))?;
/// assert!(replies.iter().last().unwrap().starts_with("bestmove "));
/// # Ok::<(), kyudo::EngineError>(())
/// ```
pub fn speak(
    receive: impl FnMut(Duration) -> Input + Send + 'static,
    send: impl Fn(&str) + Send + Sync + 'static,
) -> Result<(), EngineError> {
    let session = Session::new(Setup::new(Engine::new()?, Variant::default()), Sink::new(send), false);
    let shared = Arc::new(Mutex::new(Solo { session, receive, unread: VecDeque::new() }));
    let solo = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    while !solo().session.is_over() {
        let Some(task) = solo().session.take_task() else {
            solo().listen(Duration::MAX);
            continue;
        };
        let shared = Arc::clone(&shared);
        task.signals.listen_with(move |mut patience| {
            // Should the host have threads after all, one listener is enough.
            let Ok(mut solo) = shared.try_lock() else { return };
            while !solo.session.is_stopping() && solo.listen(std::mem::take(&mut patience)) {}
        });
        let conclusion = task.run();
        solo().session.conclude(conclusion);
    }
    Ok(())
}
