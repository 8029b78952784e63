//! The web server. It serves the browser board, runs an engine for each tab, and reads, writes and reviews records.
//! `kyudo serve --engine` adds further engines to it, and `kyudo match --watch` a page that shows the match.

mod guard;
mod guests;
mod relay;
mod server;
mod socket;
mod watch;

pub use guests::Guests;
pub use server::Server;
pub use watch::Watch;
