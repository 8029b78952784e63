//! Engines on threads of their own, which review games together. Each takes one position at a time, so all are busy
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

/// For each engine, the games that may wait behind one whose last search is slow.
const GAMES_AHEAD: usize = 16;

pub struct Analysts {
    pub threads: usize,
    pub effort: Effort,
}

/// The games that have been taken and not yet handed on, in their order.
#[derive(Default)]
struct OpenGames {
    games: VecDeque<(Checked, Reviewer)>,
    finished: usize,
}

impl OpenGames {
    /// With the number of its game.
    fn next_task(&mut self) -> Option<(usize, Task)> {
        (self.finished..).zip(&mut self.games).find_map(|(number, (_, reviewer))| Some((number, reviewer.next_task()?)))
    }

    fn take_finished(&mut self) -> Option<(Checked, Review)> {
        self.games.front().filter(|(_, reviewer)| reviewer.is_done())?;
        self.finished += 1;
        self.games.pop_front().map(|(checked, reviewer)| (checked, reviewer.review()))
    }
}

impl Analysts {
    /// Hands each game to `take` in its order, as soon as it is reviewed. After each search, `progress` is told how
    /// far that game has come.
    pub fn review_all(
        &self,
        options: &Options,
        games: &Receiver<Checked>,
        mut progress: impl FnMut(f64) -> io::Result<()>,
        mut take: impl FnMut(Checked, Review) -> io::Result<()>,
    ) -> io::Result<()> {
        let ((assign, tasks), (report, findings)) = (mpsc::channel::<(usize, Task)>(), mpsc::channel());
        let (tasks, most) = (&Mutex::new(tasks), self.threads);
        thread::scope(move |scope| {
            for _ in 0..most {
                let mut engine = self.effort.engine(options.clone()).map_err(io::Error::other)?;
                let report = report.clone();
                threads::builder()?.spawn_scoped(scope, move || {
                    while let Some((number, task)) = tasks.lock().ok().and_then(|tasks| tasks.recv().ok()) {
                        // The others would wait for ever for the answer of a thread that died.
                        let search = AssertUnwindSafe(|| task.run(&mut engine));
                        report.send((number, catch_unwind(search))).ok();
                    }
                })?;
            }
            drop(report);
            let (mut open, mut assigned) = (OpenGames::default(), 0);
            loop {
                // A task waits for each engine, so that none waits for this thread.
                while assigned < 2 * most {
                    if let Some(task) = open.next_task() {
                        assigned += usize::from(assign.send(task).is_ok());
                    } else if open.games.len() < GAMES_AHEAD * most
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
                progress(reviewer.progress())?;
                std::iter::from_fn(|| open.take_finished()).try_for_each(|(checked, review)| take(checked, review))?;
            }
        })
    }
}
