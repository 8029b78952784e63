//! Work that takes time: a search, a perft or the benchmark. A job owns a copy of the game and runs on the runner's
//! thread, so the session stays free to answer questions.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Thread};
use std::{io, panic};

use super::reply::{Conclusion, Reply, Sink};
use super::session::{Message, Session};
use crate::engine::{Engine, EngineError, Game, Variant, bench_engine, bench_nodes};
use crate::game::Move;
use crate::search::{Limits, Options, Signals};
use crate::util::clock::Instant;
use crate::util::simd::InstructionSet;
use crate::util::threads;

type Work = dyn FnOnce(&Signals, &Sink) -> Conclusion + Send;

/// What a search says only if it is asked to.
#[derive(Clone, Copy)]
pub struct Extras {
    /// The expected reply to its move.
    pub reply: bool,
    pub chances: bool,
}

pub struct Job {
    pub limits: Limits,
    pub work: Box<Work>,
}

/// A job that a session has started, for its host to run.
pub struct Task {
    pub job: Job,
    pub signals: Arc<Signals>,
    pub sink: Sink,
}

impl Task {
    pub fn run(self) -> Conclusion {
        (self.job.work)(&self.signals, &self.sink)
    }
}

impl Job {
    /// Among `moves`, or if there are none among all.
    pub fn search(engine: Engine, game: Game, limits: Limits, moves: HashSet<Move>, extras: Extras) -> Self {
        let curve = extras.chances.then(|| game.history.curve());
        let work = move |signals: &Signals, sink: &Sink| {
            let Ok(findings) =
                engine.run(&game, limits, &moves, signals, &|progress| sink.say(Reply::Progress(progress, curve)))
            else {
                // There is nothing to search, but an infinite or pondering `go` still must not answer unasked.
                sink.say(Reply::GameOver { shows_wdl: extras.chances });
                signals.wait_until_answer_allowed(&limits, || ());
                return Conclusion::NoMove;
            };
            let ponder = findings.best().moves.get(1).copied().filter(|_| extras.reply);
            let (verdict, margin) = (findings.verdict(), findings.margin());
            Conclusion::Move { best: findings.best().moves[0], ponder, verdict, margin }
        };
        Self { limits, work: Box::new(work) }
    }

    pub fn perft(mut game: Game, depth: u32, instruction_set: InstructionSet) -> Self {
        Self::finite(move |signals, sink| {
            let Some(depth) = depth.checked_sub(1) else { return Some(Conclusion::Perft(1)) };
            let mut total = 0;
            for action in game.legal_moves() {
                game.play(action);
                let count = game.history.perft(depth, instruction_set, &|| signals.poll_stop());
                let count = count.filter(|_| !signals.poll_stop())?;
                sink.say(Reply::Perft { action, count });
                total += count;
                game.undo();
            }
            Some(Conclusion::Perft(total))
        })
    }

    pub fn bench(options: &Options) -> Result<Self, EngineError> {
        let mut engine = bench_engine(options)?;
        Ok(Self::finite(move |signals, sink| {
            let (started, mut total, instruction_set) = (Instant::now(), 0, engine.options.instruction_set);
            for &variant in Variant::ALL {
                let variant_started = Instant::now();
                let nodes = bench_nodes(&mut engine, variant, signals)?;
                sink.say(Reply::Bench { variant, nodes, time: variant_started.elapsed(), instruction_set });
                total += nodes;
            }
            Some(Conclusion::Bench { nodes: total, time: started.elapsed() })
        }))
    }

    /// `work` gives `None` when it is stopped.
    fn finite(work: impl FnOnce(&Signals, &Sink) -> Option<Conclusion> + Send + 'static) -> Self {
        let work = |signals: &Signals, sink: &Sink| work(signals, sink).unwrap_or(Conclusion::Unfinished);
        Self { limits: Limits::default(), work: Box::new(work) }
    }

    /// Runs to the end on this thread, outside any session.
    pub fn run_alone(self, sink: &Sink) {
        sink.say(Reply::Conclusion((self.work)(&Signals::default(), sink)));
    }
}

// Runs a session's jobs on a thread of their own, so that it stays free to answer.

pub struct Runner {
    tasks: Sender<Task>,
    conclusions: Receiver<thread::Result<Conclusion>>,
    thread: Thread,
}

impl Runner {
    /// `on_finish` is called from the other thread whenever a job has ended, and should lead to a [`Message::Wake`].
    pub fn new(on_finish: impl Fn() + Send + 'static) -> io::Result<Self> {
        let (tasks, queue) = mpsc::channel::<Task>();
        let (conclude, conclusions) = mpsc::channel();
        let handle = threads::builder()?.spawn(move || {
            for task in queue {
                if conclude.send(panic::catch_unwind(panic::AssertUnwindSafe(|| task.run()))).is_ok() {
                    on_finish();
                }
            }
        })?;
        Ok(Self { tasks, conclusions, thread: handle.thread().clone() })
    }

    /// Does all that `message` leads to, and waits for nothing but the jobs that it stops.
    pub fn pass(&self, session: &mut Session, message: Message) {
        self.follow(session);
        session.receive(message);
        self.follow(session);
    }

    fn follow(&self, session: &mut Session) {
        loop {
            if let Some(task) = session.take_task() {
                self.tasks.send(task).expect("the thread lives as long as the runner");
            }
            // A job that waits for leave to answer may have got it.
            self.thread.unpark();
            match if session.is_stopping() { self.conclusions.recv().ok() } else { self.conclusions.try_recv().ok() } {
                Some(Ok(conclusion)) => session.conclude(conclusion),
                // A host copes better with an engine that dies than with one that never answers.
                Some(Err(panic)) => panic::resume_unwind(panic),
                None => return,
            }
        }
    }
}
