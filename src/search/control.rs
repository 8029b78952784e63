//! The link between a running search and its host: signals in, progress out, the limits, and the helper threads.

use std::panic::{self, AssertUnwindSafe, RefUnwindSafe, UnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{fmt, thread};

use rayon_core::ThreadPool;

use super::findings::{Findings, Progress};
use super::limits::{Budget, Limits, MovesLeft};
use super::request::Request;
use crate::game::Rules;
use crate::util::clock::Instant;

/// The longest time between two reports. Hosts are promised one every second.
const HEARTBEAT: Duration = Duration::from_millis(800);
/// An extra search always gets this many nodes, even past the limits. They take a few milliseconds.
const MIN_EXTRA_NODES: u64 = 20_000;
/// Within the limits, an extra search gets this many nodes, or as many as the main search if that is more.
const AMPLE_EXTRA_NODES: u64 = 1_000_000;

/// The search reached a limit before this work had a result.
pub struct Aborted;

/// What all threads of one search share: its limits, its node count and its reports to the host.
pub struct Control<'a, M> {
    /// The request's limits, with the depth that the skill level allows.
    pub limits: Limits,
    signals: &'a Signals,
    started: Instant,
    budget: Option<Budget>,
    nodes: AtomicU64,
    /// `None` if the search has only the calling thread.
    pub(super) helpers: Option<&'a ThreadPool>,
    helpers_stopped: AtomicBool,
    report: &'a (dyn Fn(Progress<M>) + Sync),
    lines_shown: usize,
    latest: Mutex<Option<Findings<M>>>,
    next_heartbeat_ms: AtomicU64,
}

impl<'a, M: Copy> Control<'a, M> {
    pub fn new<G: Rules<Move = M>>(
        request: &Request<G>,
        moves_left: MovesLeft,
        signals: &'a Signals,
        report: &'a (dyn Fn(Progress<M>) + Sync),
    ) -> Self {
        let skill_depth = request.options.skill.depth().filter(|_| !request.limits.wants_proof());
        let depth = request.limits.depth.into_iter().chain(skill_depth).min();
        Self {
            limits: Limits { depth, ..request.limits },
            signals,
            started: Instant::now(),
            budget: request.limits.clock.map(|clock| clock.budget(moves_left)),
            nodes: AtomicU64::new(0),
            helpers: None,
            helpers_stopped: AtomicBool::new(false),
            report,
            lines_shown: request.options.multipv,
            latest: Mutex::new(None),
            next_heartbeat_ms: AtomicU64::new(0),
        }
    }

    /// The time that counts against the limits. For a ponder search, it starts at `ponderhit`.
    pub fn charged(&self) -> Duration {
        match (self.limits.ponder, self.signals.ponder_hit_time()) {
            (false, _) => self.started.elapsed(),
            (true, hit) => hit.map_or(Duration::ZERO, |hit| hit.elapsed()),
        }
    }

    pub fn is_pondering(&self) -> bool {
        self.limits.ponder && self.signals.ponder_hit_time().is_none()
    }

    /// The time that the search will probably use.
    pub fn expected_time(&self) -> Duration {
        let times = self.limits.movetime.into_iter().chain(self.budget.map(|budget| budget.optimum));
        times.min().filter(|_| !self.limits.infinite).unwrap_or(Duration::MAX)
    }

    pub fn note(&self, text: String) {
        (self.report)(Progress::Note(text));
    }

    pub fn count_nodes(&self, nodes: u64) {
        self.nodes.fetch_add(nodes, Relaxed);
    }

    /// The nodes that all threads have counted so far.
    pub fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    pub fn nodes_left(&self) -> u64 {
        self.limits.nodes.unwrap_or(u64::MAX).saturating_sub(self.nodes())
    }

    /// Whether to abort the search. Every thread must call this often, because it also sends the periodic reports.
    pub fn must_stop(&self) -> bool {
        self.heartbeat();
        let deadline = self.limits.movetime.into_iter().chain(self.budget.map(|budget| budget.maximum)).min();
        self.signals.poll_stop()
            || self.helpers_stopped.load(Relaxed)
            || self.nodes_left() == 0
            || !self.limits.infinite && deadline.is_some_and(|deadline| self.charged() > deadline)
    }

    /// Whether continuing risks a loss on time. Even with an empty clock, a move gets a quarter of the overhead.
    pub fn is_out_of_clock(&self) -> bool {
        let most = self.budget.zip(self.limits.clock).map(|(budget, clock)| budget.maximum + clock.overhead / 4);
        !self.limits.infinite && most.is_some_and(|most| self.charged() > most)
    }

    /// Whether the search has used `effort` times the optimum time for a move.
    pub fn has_spent(&self, effort: f32) -> bool {
        !self.limits.infinite && self.budget.is_some_and(|budget| self.charged() > budget.optimum.mul_f32(effort))
    }

    /// Whether an extra search that has used `nodes` may continue. An extra search recovers an earlier proof, or
    /// completes a proof's principal variation. Its nodes are not included in the reported count.
    pub fn allows_extra_search(&self, nodes: u64) -> bool {
        let most = self.nodes().max(AMPLE_EXTRA_NODES);
        nodes < MIN_EXTRA_NODES || nodes < most && !self.must_stop() && !self.has_spent(1.0)
    }

    /// Reports `findings`, and keeps them to be repeated in the periodic reports.
    pub fn publish(&self, findings: Findings<M>) -> Findings<M> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        self.show(latest.insert(findings))
    }

    pub fn has_published(&self) -> bool {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    /// Publishes the final result. An infinite or ponder search then waits for the host before it returns.
    pub fn conclude(&self, mut findings: Findings<M>) -> Findings<M> {
        let candidates = std::mem::take(&mut findings.candidates);
        let shown = self.publish(findings).with_candidates(candidates.into_iter());
        self.signals.wait_until_answer_allowed(&self.limits, || self.heartbeat());
        shown
    }

    fn heartbeat(&self) {
        let due = || self.started.elapsed().as_millis() as u64 >= self.next_heartbeat_ms.load(Relaxed);
        if due()
            && let Ok(latest) = self.latest.try_lock()
            && let Some(findings) = latest.as_ref()
            && due()
        {
            self.show(findings);
        }
    }

    fn show(&self, findings: &Findings<M>) -> Findings<M> {
        let (nodes, time) = (self.nodes(), self.started.elapsed());
        self.next_heartbeat_ms.store((time + HEARTBEAT).as_millis() as u64, Relaxed);
        let shown = findings.snapshot(self.lines_shown, nodes, time);
        (self.report)(Progress::Findings(shown.clone()));
        shown
    }
}

/// Runs `main` on this thread and `helper(index)` on each other thread. The helpers are stopped when `main` returns.
pub fn with_helpers<M: Copy + Send, R>(
    threads: usize,
    control: &Control<M>,
    helper: impl Fn(usize) + Sync,
    main: impl FnOnce() -> R,
) -> R {
    let Some(pool) = control.helpers else { return main() };
    let result = pool.in_place_scope(|scope| {
        scope.spawn_broadcast(|_, thread| {
            let index = thread.index() + 1;
            if index < threads && !control.must_stop() {
                helper(index);
            }
        });
        // `main` may panic in a user's callback. The helpers must still be stopped, or the scope would never end.
        let result = panic::catch_unwind(AssertUnwindSafe(main));
        control.helpers_stopped.store(true, Relaxed);
        result.unwrap_or_else(|panic| panic::resume_unwind(panic))
    });
    control.helpers_stopped.store(false, Relaxed);
    result
}

/// The `stop` and `ponderhit` signals for a running search. Unpark the search thread after setting one.
#[derive(Debug, Default)]
pub struct Signals {
    stop: AtomicBool,
    ponder_hit: OnceLock<Instant>,
    listener: OnceLock<Listener>,
}

impl Signals {
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    pub fn listen_with(&self, listen: impl Fn(Duration) + Send + Sync + RefUnwindSafe + UnwindSafe + 'static) {
        self.listener.get_or_init(|| Listener(Box::new(listen)));
    }

    /// Runs the listener, if there is one, and then checks for `stop`.
    pub fn poll_stop(&self) -> bool {
        self.listener.get().into_iter().for_each(|Listener(listen)| listen(Duration::ZERO));
        self.has_stop()
    }

    pub fn has_stop(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub fn ponder_hit(&self) {
        self.ponder_hit.get_or_init(Instant::now);
    }

    fn ponder_hit_time(&self) -> Option<Instant> {
        self.ponder_hit.get().copied()
    }

    /// Whether the search must withhold its result until the host sends `stop` or `ponderhit`.
    pub fn open_ended(&self, limits: &Limits) -> bool {
        limits.infinite || limits.ponder && self.ponder_hit.get().is_none()
    }

    /// Blocks while the search is open-ended and not stopped. Calls `meanwhile` several times a second.
    pub fn wait_until_answer_allowed(&self, limits: &Limits, meanwhile: impl Fn()) {
        const POLL_INTERVAL: Duration = Duration::from_millis(100);
        while self.open_ended(limits) && !self.has_stop() {
            match self.listener.get() {
                Some(Listener(listen)) => listen(POLL_INTERVAL),
                None => thread::park_timeout(POLL_INTERVAL),
            }
            meanwhile();
        }
    }
}

/// Lets a single-threaded host read its input and set signals during a search. It may block for the given time.
struct Listener(Box<dyn Fn(Duration) + Send + Sync + RefUnwindSafe + UnwindSafe>);

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Listener")
    }
}

/// Stops a search from another thread. See [`Engine::analyse`](crate::Engine::analyse) for an example.
///
/// Clones share their state. A stopper cannot be reset, so create a new one for each search.
#[derive(Clone, Debug, Default)]
pub struct Stopper(pub(crate) Arc<Signals>);

impl Stopper {
    /// Creates a stopper that has not been triggered.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the search return its best move so far. If the search has not started yet, it will return at once.
    pub fn stop(&self) {
        self.0.stop();
    }

    /// Tells a [pondering](crate::Limits::pondering) search that the expected move was played, which starts its clock.
    pub fn ponder_hit(&self) {
        self.0.ponder_hit();
    }
}
