//! A pool of engine threads that reviews games. Work is shared out one position at a time, so every thread stays busy
//! whether a file has one long game or many single positions.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use crate::record::Checked;
use crate::review::{Effort, Review, Reviewer, Task};
use crate::search::Options;
use crate::util::threads;

/// How many games per thread may be open at once, so that one slow search does not stall the other threads.
const GAMES_AHEAD: usize = 16;

pub struct ReviewPool {
    pub threads: usize,
    pub effort: Effort,
}

impl ReviewPool {
    /// Reviews `games`, and passes each finished review to `take` in input order. After every search, `progress` gets
    /// that game's reviewer.
    pub fn review_all(
        &self,
        options: &Options,
        games: &Receiver<Checked>,
        mut progress: impl FnMut(&Reviewer) -> io::Result<()>,
        mut take: impl FnMut(Checked, Review) -> io::Result<()>,
    ) -> io::Result<()> {
        let ((assign, tasks), (report, findings)) = (mpsc::channel::<(usize, Task)>(), mpsc::channel());
        let tasks = &Mutex::new(tasks);
        thread::scope(move |scope| {
            for _ in 0..self.threads {
                let mut engine = self.effort.engine(options.clone()).map_err(io::Error::other)?;
                let report = report.clone();
                threads::builder()?.spawn_scoped(scope, move || {
                    while let Some((number, task)) = tasks.lock().ok().and_then(|tasks| tasks.recv().ok()) {
                        // Forward a panic, or the calling thread would wait for this result for ever.
                        let search = AssertUnwindSafe(|| task.run(&mut engine));
                        report.send((number, catch_unwind(search))).ok();
                    }
                })?;
            }
            drop(report);
            let (mut open, mut assigned) = (OpenGames::default(), 0);
            loop {
                // Keep one spare task queued per thread, so that no thread has to wait for this one.
                while assigned < 2 * self.threads {
                    if let Some(task) = open.next_task() {
                        assigned += usize::from(assign.send(task).is_ok());
                    } else if open.games.len() < GAMES_AHEAD * self.threads
                        && let Some(game) = if assigned == 0 { games.recv().ok() } else { games.try_recv().ok() }
                    {
                        let reviewer = Reviewer::new(game.game.clone(), self.effort);
                        open.games.push_back((game, reviewer));
                    } else {
                        break;
                    }
                }
                let Some((number, finding)) = (assigned > 0).then(|| findings.recv().ok()).flatten() else {
                    return Ok(());
                };
                assigned -= 1;
                let (_, reviewer) = &mut open.games[number - open.finished];
                reviewer.answer(finding.unwrap_or_else(|panic| resume_unwind(panic)));
                progress(reviewer)?;
                std::iter::from_fn(|| open.take_finished()).try_for_each(|(checked, review)| take(checked, review))?;
            }
        })
    }
}

/// The games that have been read but not yet output, in input order.
#[derive(Default)]
struct OpenGames {
    games: VecDeque<(Checked, Reviewer)>,
    finished: usize,
}

impl OpenGames {
    /// The next position to search, with the number of its game.
    fn next_task(&mut self) -> Option<(usize, Task)> {
        (self.finished..).zip(&mut self.games).find_map(|(number, (_, reviewer))| Some((number, reviewer.next_task()?)))
    }

    fn take_finished(&mut self) -> Option<(Checked, Review)> {
        self.games.front().filter(|(_, reviewer)| reviewer.is_done())?;
        self.finished += 1;
        self.games.pop_front().map(|(checked, reviewer)| (checked, reviewer.review()))
    }
}
