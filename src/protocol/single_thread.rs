//! Runs a session on a single thread. A running job polls the host for input.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::reply::Sink;
use super::session::{Message, Session};
use super::setup::Setup;
use crate::engine::{Engine, EngineError, Variant};
use crate::util::lines::Lines;

/// Runs the protocol on the calling thread, until `quit` or the end of input.
///
/// `receive` returns the next input, and may block for up to the given time. A search calls it thousands of times a
/// second with a zero timeout. `send` gets one complete reply at a time, including its final line feed.
///
/// Other threads are started only if the option `Threads` is raised. They may then call both functions.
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
    let shared = Arc::new(Mutex::new(Host { session, receive, unread: VecDeque::new() }));
    let host = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    while !host().session.is_over() {
        let Some(task) = host().session.take_task() else {
            host().listen(Duration::MAX);
            continue;
        };
        let shared = Arc::clone(&shared);
        task.signals.listen_with(move |mut timeout| {
            // With several search threads, only one needs to poll.
            let Ok(mut host) = shared.try_lock() else { return };
            while !host.session.is_stopping() && host.listen(std::mem::take(&mut timeout)) {}
        });
        let conclusion = task.run();
        host().session.conclude(conclusion);
    }
    Ok(())
}

/// The input that a host's `receive` function returns to [`speak`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// One or more complete lines.
    Lines(Vec<u8>),
    /// No input is available yet.
    Nothing,
    /// The input has ended.
    End,
}

struct Host<R> {
    session: Session,
    receive: R,
    unread: VecDeque<Message>,
}

impl<R: FnMut(Duration) -> Input> Host<R> {
    /// Passes one message to the session. Returns false if none arrives in time.
    fn listen(&mut self, timeout: Duration) -> bool {
        if self.unread.is_empty() {
            match (self.receive)(timeout) {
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
