//! Where the protocol's lines go.

use std::sync::Arc;

use super::reply::Reply;
use crate::util::text::for_log;

#[derive(Clone)]
pub struct Sink(Arc<dyn Fn(&str) + Send + Sync>);

impl Sink {
    /// `write` gets each reply whole, with its last line feed, and from any thread.
    pub fn new(write: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Arc::new(write))
    }

    pub fn say(&self, reply: Reply) {
        let text = reply.to_string();
        text.lines().for_each(|line| log::debug!(">> {}", for_log(line)));
        self.0(&text);
    }
}
