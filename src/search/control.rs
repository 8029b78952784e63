//! The link between a running search and the world: signals in, progress out, and the limits.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use super::analysis::{Analysis, Info, Progress};
use super::limits::{Budget, Limits};
use super::memory::Searchable;
use super::request::Request;

/// The longest silence of a search; hosts are promised a line every second.
const HEARTBEAT: Duration = Duration::from_millis(800);
/// The nodes that an errand gets even past the limits, which take a few milliseconds.
const LEAST_ERRAND_NODES: u64 = 20_000;
/// Within the limits it gets this many, or as many as the search has had.
const AMPLE_ERRAND_NODES: u64 = 1_000_000;

/// A limit ended the work before it had an answer.
pub struct Aborted;

/// What a host can tell a search while it runs. Unpark the searching thread after setting one.
#[derive(Default)]
pub struct Signals {
    stop: AtomicBool,
    ponder_hit: OnceLock<Instant>,
}

impl Signals {
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    pub fn stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub fn ponder_hit(&self) {
        self.ponder_hit.get_or_init(Instant::now);
    }

    /// Whether a search with these limits would wait for the host, however long it ran.
    pub fn open_ended(&self, limits: &Limits) -> bool {
        limits.infinite || limits.ponder && self.ponder_hit.get().is_none()
    }

    /// Waits until the host allows an answer, and calls `meanwhile` several times a second.
    pub fn await_leave(&self, limits: &Limits, meanwhile: impl Fn()) {
        while self.open_ended(limits) && !self.stopped() {
            thread::park_timeout(HEARTBEAT / 8);
            meanwhile();
        }
    }
}

pub struct Control<'a, M> {
    /// The request's limits, with the depth that the skill level allows.
    pub limits: Limits,
    signals: &'a Signals,
    started: Instant,
    budget: Option<Budget>,
    nodes: AtomicU64,
    dismissed: AtomicBool,
    report: &'a (dyn Fn(Progress<M>) + Sync),
    lines_shown: usize,
    latest: Mutex<Option<Analysis<M>>>,
    next_heartbeat_ms: AtomicU64,
}

impl<'a, M: Copy> Control<'a, M> {
    pub fn new<G: Searchable<Move = M>>(
        request: &Request<G>,
        signals: &'a Signals,
        report: &'a (dyn Fn(Progress<M>) + Sync),
    ) -> Self {
        let depth =
            request.limits.depth.into_iter().chain(request.skill.depth().filter(|_| !request.limits.solve)).min();
        Self {
            limits: Limits { depth, ..request.limits },
            signals,
            started: Instant::now(),
            budget: request.limits.clock.map(|clock| clock.budget(request.position.moves_to_plan())),
            nodes: AtomicU64::new(0),
            dismissed: AtomicBool::new(false),
            report,
            lines_shown: request.multipv,
            latest: Mutex::new(None),
            next_heartbeat_ms: AtomicU64::new(0),
        }
    }

    /// The time that counts against the limits: none until a ponder search is hit.
    pub fn charged(&self) -> Duration {
        match (self.limits.ponder, self.signals.ponder_hit.get()) {
            (false, _) => self.started.elapsed(),
            (true, hit) => hit.map_or(Duration::ZERO, Instant::elapsed),
        }
    }

    pub fn is_pondering(&self) -> bool {
        self.limits.ponder && self.signals.ponder_hit.get().is_none()
    }

    /// How long the search will probably be charged for.
    pub fn expected_time(&self) -> Duration {
        let times = self.limits.movetime.into_iter().chain(self.budget.map(|budget| budget.usual));
        times.min().filter(|_| !self.limits.infinite).unwrap_or(Duration::MAX)
    }

    pub fn report(&self, progress: Progress<M>) {
        (self.report)(progress);
    }

    pub fn count_nodes(&self, nodes: u64) {
        self.nodes.fetch_add(nodes, Relaxed);
    }

    pub fn nodes_left(&self) -> u64 {
        self.limits.nodes.unwrap_or(u64::MAX).saturating_sub(self.nodes.load(Relaxed))
    }

    /// Whether to drop everything. Every thread must ask often, which also keeps the heartbeat.
    pub fn must_stop(&self) -> bool {
        self.beat();
        let deadline = self.limits.movetime.into_iter().chain(self.budget.map(|budget| budget.most)).min();
        self.signals.stopped()
            || self.dismissed.load(Relaxed)
            || self.nodes_left() == 0
            || !self.limits.infinite && deadline.is_some_and(|deadline| self.charged() > deadline)
    }

    /// Whether the clock says that a move worth `effort` ordinary moves has had its time.
    pub fn has_spent(&self, effort: f32) -> bool {
        !self.limits.infinite && self.budget.is_some_and(|budget| self.charged() > budget.usual.mul_f32(effort))
    }

    /// Whether an errand that has had `nodes` may go on. An errand follows from a proof: it finds
    /// the win again or spells out its line. Its nodes are not the search's.
    pub fn allows_errand(&self, nodes: u64) -> bool {
        let most = self.nodes.load(Relaxed).max(AMPLE_ERRAND_NODES);
        nodes < LEAST_ERRAND_NODES || nodes < most && !self.must_stop() && !self.has_spent(1.0)
    }

    pub fn dismiss_helpers(&self) {
        self.dismissed.store(true, Relaxed);
    }

    pub fn publish(&self, analysis: &Analysis<M>) {
        let mut latest = self.latest.lock().expect("no reporter panics");
        self.show(latest.insert(analysis.clone()));
    }

    /// Publishes the answer, once the host allows an answer.
    pub fn conclude(&self, analysis: &Analysis<M>) {
        self.publish(analysis);
        self.signals.await_leave(&self.limits, || self.beat());
    }

    fn beat(&self) {
        let due = || self.started.elapsed().as_millis() as u64 >= self.next_heartbeat_ms.load(Relaxed);
        if due()
            && let Ok(latest) = self.latest.try_lock()
            && let Some(analysis) = latest.as_ref()
            && due()
        {
            self.show(analysis);
        }
    }

    fn show(&self, analysis: &Analysis<M>) {
        let (nodes, time) = (self.nodes.load(Relaxed), self.started.elapsed());
        self.next_heartbeat_ms.store((time + HEARTBEAT).as_millis() as u64, Relaxed);
        let (depth, seldepth) = (analysis.depth, analysis.seldepth);
        for (index, line) in analysis.lines().iter().take(self.lines_shown).enumerate() {
            (self.report)(Progress::Info(Info {
                depth,
                seldepth,
                multipv: index + 1,
                nodes,
                time,
                line: line.clone(),
            }));
        }
    }
}
