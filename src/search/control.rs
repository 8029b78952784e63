//! The link between a running search and the world: signals in, progress out, and the limits.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::findings::{Findings, Progress};
use super::limits::{Budget, Limits, MovesLeft};
use super::request::Request;
use super::signals::Signals;
use crate::game::Rules;
use crate::util::clock::Instant;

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
    dismissed: AtomicBool,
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
            dismissed: AtomicBool::new(false),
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

    /// Whether to drop everything. Every thread must ask often, which also keeps the heartbeat.
    pub fn must_stop(&self) -> bool {
        self.beat();
        let deadline = self.limits.movetime.into_iter().chain(self.budget.map(|budget| budget.most)).min();
        self.signals.poll_stop()
            || self.dismissed.load(Relaxed)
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

    pub fn dismiss_helpers(&self) {
        self.dismissed.store(true, Relaxed);
    }

    /// Shows `findings`, and again whenever the search has been silent for too long.
    pub fn publish(&self, findings: Findings<M>) -> Findings<M> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        self.show(latest.insert(findings))
    }

    /// Publishes the answer, and returns it once the host allows an answer.
    pub fn conclude(&self, findings: Findings<M>) -> Findings<M> {
        let shown = self.publish(findings);
        self.signals.await_leave(&self.limits, || self.beat());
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
