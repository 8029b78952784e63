//! The link between a running search and its host: signals in, progress out, the limits, and the helper threads.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{fmt, thread};

use super::findings::{Findings, Progress};
use super::limits::{Budget, Limits, MovesLeft};
use super::request::Request;
use crate::game::Rules;
use crate::util::clock::Instant;
use crate::util::threads;

/// The longest silence of a search; hosts are promised a line every second.
const HEARTBEAT: Duration = Duration::from_millis(800);
/// The nodes that an extra search gets even past the limits, which take a few milliseconds.
const MIN_EXTRA_NODES: u64 = 20_000;
/// Within the limits it gets this many, or as many as the search has had.
const AMPLE_EXTRA_NODES: u64 = 1_000_000;

/// A limit ended the work before it had an answer.
pub struct Aborted;

pub struct Control<'a, M> {
    /// The request's limits, with the depth that the skill level allows.
    pub limits: Limits,
    signals: &'a Signals,
    started: Instant,
    budget: Option<Budget>,
    nodes: AtomicU64,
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
        let depth = request
            .limits
            .depth
            .into_iter()
            .chain(request.options.skill.depth().filter(|_| !request.limits.solve))
            .min();
        Self {
            limits: Limits { depth, ..request.limits },
            signals,
            started: Instant::now(),
            budget: request.limits.clock.map(|clock| clock.budget(moves_left)),
            nodes: AtomicU64::new(0),
            helpers_stopped: AtomicBool::new(false),
            report,
            lines_shown: request.options.multipv,
            latest: Mutex::new(None),
            next_heartbeat_ms: AtomicU64::new(0),
        }
    }

    /// The time that counts against the limits: none until a ponder search is hit.
    pub fn charged(&self) -> Duration {
        match (self.limits.ponder, self.signals.hit_at()) {
            (false, _) => self.started.elapsed(),
            (true, hit) => hit.map_or(Duration::ZERO, |hit| hit.elapsed()),
        }
    }

    pub fn is_pondering(&self) -> bool {
        self.limits.ponder && self.signals.hit_at().is_none()
    }

    /// How long the search will probably be charged for.
    pub fn expected_time(&self) -> Duration {
        let times = self.limits.movetime.into_iter().chain(self.budget.map(|budget| budget.usual));
        times.min().filter(|_| !self.limits.infinite).unwrap_or(Duration::MAX)
    }

    pub fn note(&self, text: String) {
        (self.report)(Progress::Note(text));
    }

    pub fn count_nodes(&self, nodes: u64) {
        self.nodes.fetch_add(nodes, Relaxed);
    }

    pub fn nodes_left(&self) -> u64 {
        self.limits.nodes.unwrap_or(u64::MAX).saturating_sub(self.nodes.load(Relaxed))
    }

    /// Whether to abort the search. Every thread must ask often, which also keeps the heartbeat.
    pub fn must_stop(&self) -> bool {
        self.beat();
        let deadline = self.limits.movetime.into_iter().chain(self.budget.map(|budget| budget.most)).min();
        self.signals.poll_stop()
            || self.helpers_stopped.load(Relaxed)
            || self.nodes_left() == 0
            || !self.limits.infinite && deadline.is_some_and(|deadline| self.charged() > deadline)
    }

    /// Whether going on would risk the game on time. Even with nothing left, a move gets a part of the overhead.
    pub fn is_out_of_clock(&self) -> bool {
        let most = self.budget.zip(self.limits.clock).map(|(budget, clock)| budget.most + clock.overhead / 4);
        !self.limits.infinite && most.is_some_and(|most| self.charged() > most)
    }

    /// Whether the clock says that a move worth `effort` ordinary moves has had its time.
    pub fn has_spent(&self, effort: f32) -> bool {
        !self.limits.infinite && self.budget.is_some_and(|budget| self.charged() > budget.usual.mul_f32(effort))
    }

    /// Whether an extra search that has had `nodes` may go on. An extra search follows from a proof: it finds the win
    /// again, or completes its principal variation. Its nodes are not counted as the search's.
    pub fn allows_extra_search(&self, nodes: u64) -> bool {
        let most = self.nodes.load(Relaxed).max(AMPLE_EXTRA_NODES);
        nodes < MIN_EXTRA_NODES || nodes < most && !self.must_stop() && !self.has_spent(1.0)
    }

    pub fn stop_helpers(&self) {
        self.helpers_stopped.store(true, Relaxed);
    }

    /// Shows `findings`, and again whenever the search has been silent for too long.
    pub fn publish(&self, findings: Findings<M>) -> Findings<M> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        self.show(latest.insert(findings))
    }

    /// Publishes the answer, and returns it once the host allows an answer.
    pub fn conclude(&self, findings: Findings<M>) -> Findings<M> {
        let shown = self.publish(findings);
        self.signals.wait_until_answer_allowed(&self.limits, || self.beat());
        shown
    }

    fn beat(&self) {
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
        let (nodes, time) = (self.nodes.load(Relaxed), self.started.elapsed());
        self.next_heartbeat_ms.store((time + HEARTBEAT).as_millis() as u64, Relaxed);
        let shown = findings.snapshot(self.lines_shown, nodes, time);
        (self.report)(Progress::Findings(shown.clone()));
        shown
    }
}

/// What a host can tell a running search. Unpark the searching thread after setting one.
#[derive(Debug, Default)]
pub struct Signals {
    stop: AtomicBool,
    ponder_hit: OnceLock<Instant>,
    listener: OnceLock<Listener>,
}

/// On a host with one thread, the search calls this to let the host set signals. It may block for the given time.
struct Listener(Box<dyn Fn(Duration) + Send + Sync + RefUnwindSafe + UnwindSafe>);

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Listener")
    }
}

impl Signals {
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    pub fn listen_with(&self, listen: impl Fn(Duration) + Send + Sync + RefUnwindSafe + UnwindSafe + 'static) {
        self.listener.get_or_init(|| Listener(Box::new(listen)));
    }

    /// For the search: it lets the listener run first.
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

    pub fn hit_at(&self) -> Option<Instant> {
        self.ponder_hit.get().copied()
    }

    /// Whether a search with these limits would wait for the host, however long it ran.
    pub fn open_ended(&self, limits: &Limits) -> bool {
        limits.infinite || limits.ponder && self.ponder_hit.get().is_none()
    }

    /// Waits until the host allows an answer, and calls `meanwhile` several times a second.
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

/// Ends a search from another thread; see [`Engine::analyse`](crate::Engine::analyse). Its clones are
/// the same stopper, and once used it stays so: take a new one for the next search.
#[derive(Clone, Debug, Default)]
pub struct Stopper(pub(crate) Arc<Signals>);

impl Stopper {
    /// One that has not been used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the search answer at once with the best move so far, even if it has yet to start.
    pub fn stop(&self) {
        self.0.stop();
    }

    /// Tells a [pondering](crate::Limits::pondering) search that the expected move was played, which starts its clock.
    pub fn ponder_hit(&self) {
        self.0.ponder_hit();
    }
}

/// Runs `main` here and `helper(index)` on each further thread, until `main` is done.
pub fn with_helpers<M: Copy + Send, R>(
    threads: usize,
    control: &Control<M>,
    helper: impl Fn(usize) + Sync,
    main: impl FnOnce() -> R,
) -> R {
    std::thread::scope(|scope| {
        for index in 1..threads {
            let helper = &helper;
            if control.must_stop() || !threads::spawn(scope, move || helper(index)) {
                break;
            }
        }
        // Should `main` panic, as a caller's report may, the helpers must not be waited for in vain.
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(main));
        control.stop_helpers();
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
