//! Long-running commands: a search, a perft or the benchmark. A job owns a copy of the game and runs on the runner's
//! thread, so that the session can still answer queries.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Thread};
use std::{io, panic};

use super::reply::{Conclusion, Reply, Sink};
use super::session::{Message, Session};
use crate::engine::{Engine, EngineError, Game, Variant};
use crate::game::Move;
use crate::search::{Limits, Options, Signals};
use crate::util::clock::Instant;
use crate::util::simd::InstructionSet;
use crate::util::threads;

const BENCH_HASH: usize = 16;
/// The benchmark plays each variant for this many plies, so that it measures the middle game too.
const BENCH_PLIES: usize = 16;

type Work = dyn FnOnce(&Signals, &Sink) -> Conclusion + Send;

/// The optional parts of a search's output.
#[derive(Clone, Copy)]
pub struct Extras {
    /// Whether `bestmove` names the expected reply.
    pub ponder_move: bool,
    pub wdl: bool,
}

pub struct Job {
    pub limits: Limits,
    pub work: Box<Work>,
}

impl Job {
    /// Searches among `moves`, or among all legal moves if it is empty.
    pub fn search(engine: Engine, game: Game, limits: Limits, moves: HashSet<Move>, extras: Extras) -> Self {
        let curve = extras.wdl.then(|| game.history.curve());
        let work = move |signals: &Signals, sink: &Sink| {
            let Ok(findings) =
                engine.run(&game, limits, &moves, signals, &|progress| sink.say(Reply::Progress(progress, curve)))
            else {
                // The game is over, but an infinite or ponder search must still wait for the host.
                sink.say(Reply::GameOver { shows_wdl: extras.wdl });
                signals.wait_until_answer_allowed(&limits, || ());
                return Conclusion::NoMove;
            };
            let ponder = findings.best().moves.get(1).copied().filter(|_| extras.ponder_move);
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

    /// A fixed workload, which takes only the networks and the instruction set from `options`. Its node count is a
    /// signature that changes only when the search's behaviour does.
    pub fn bench(options: &Options) -> Result<Self, EngineError> {
        let (instruction_set, networks) = (options.instruction_set, options.networks.clone());
        let mut engine = Engine::with(Options { instruction_set, networks, ..Options::default() }, BENCH_HASH)?;
        Ok(Self::finite(move |signals, sink| {
            let (started, mut total) = (Instant::now(), 0);
            for &variant in Variant::ALL {
                let variant_started = Instant::now();
                let nodes = bench_nodes(&mut engine, variant, signals)?;
                sink.say(Reply::Bench { variant, nodes, time: variant_started.elapsed(), instruction_set });
                total += nodes;
            }
            Some(Conclusion::Bench { nodes: total, time: started.elapsed() })
        }))
    }

    /// A job that ends by itself. `work` returns `None` if it is stopped.
    fn finite(work: impl FnOnce(&Signals, &Sink) -> Option<Conclusion> + Send + 'static) -> Self {
        let work = |signals: &Signals, sink: &Sink| work(signals, sink).unwrap_or(Conclusion::Unfinished);
        Self { limits: Limits::default(), work: Box::new(work) }
    }

    /// Runs to the end on this thread, outside any session.
    pub fn run_alone(self, sink: &Sink) {
        sink.say(Reply::Conclusion((self.work)(&Signals::default(), sink)));
    }
}

/// Plays the opening of a game, and returns the nodes searched, or `None` if it was stopped.
fn bench_nodes(engine: &mut Engine, variant: Variant, signals: &Signals) -> Option<u64> {
    let (mut game, limits, mut nodes) = (Game::new(variant), Limits::depth(variant.spec().bench_depth), 0);
    game.repetitions = 0;
    engine.clear();
    while game.plies() < BENCH_PLIES
        && !signals.poll_stop()
        && let Ok(findings) = engine.run(&game, limits, &HashSet::new(), signals, &|_| ())
    {
        nodes += findings.nodes;
        game.play(findings.best().moves[0]);
    }
    (!signals.poll_stop()).then_some(nodes)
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

/// Runs a session's jobs on a separate thread.
pub struct Runner {
    tasks: Sender<Task>,
    conclusions: Receiver<thread::Result<Conclusion>>,
    thread: Thread,
}

impl Runner {
    /// `on_finish` is called on the runner's thread after each job. It should make the host send a [`Message::Wake`].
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

    /// Passes a message to the session, and runs the jobs that result. It blocks only to wait for a stopped job.
    pub fn pass(&self, session: &mut Session, message: Message) {
        self.exchange_jobs(session);
        session.receive(message);
        self.exchange_jobs(session);
    }

    fn exchange_jobs(&self, session: &mut Session) {
        loop {
            if let Some(task) = session.take_task() {
                self.tasks.send(task).expect("the thread lives as long as the runner");
            }
            // Wake a job that is waiting for `stop` or `ponderhit`.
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
