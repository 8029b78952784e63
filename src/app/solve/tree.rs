//! The top of a proof, and the choice of the next job.
//!
//! A position first goes to the solver, for a limited number of nodes. If that fails, an ordinary search *rates* it,
//! which gives a move and a score. Where the mover is ahead, the proof follows that move. Otherwise it goes through all
//! of the moves. The tree is built only from the jobs' [`Report`]s, so the reports of several runs can simply be joined.
//!
//! Positions are identified by the line that leads to them. That misses transpositions, but gets repetitions right.

use std::cmp::Reverse;

use indicatif::HumanCount;
use serde::{Deserialize, Serialize};

use crate::app::arena::Shard;
use crate::engine::Game;
use crate::game::{GameResult, Move};

/// Each promising move of a position gets this many times the nodes of the next one. So a move that is expensive to
/// prove can be overtaken, and the others add only a fifteenth to the cost.
const PREFERENCE: f64 = 16.0;

/// A result for the side to move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Loss,
    Draw,
    Win,
}

impl Outcome {
    fn opposite(self) -> Self {
        match self {
            Self::Loss => Self::Win,
            Self::Draw => Self::Draw,
            Self::Win => Self::Loss,
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct Job {
    pub line: Vec<Move>,
    pub task: Task,
}

#[derive(Clone, PartialEq)]
pub enum Task {
    Solve,
    /// Finds the best of these moves, or of all moves if there are none.
    Rate(Vec<Move>),
}

/// What a job found, as it is stored.
#[derive(Serialize, Deserialize)]
pub struct Report {
    /// The moves from the root, with spaces between them.
    pub line: String,
    #[serde(flatten)]
    pub finding: Finding,
    pub nodes: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "finding", rename_all = "lowercase")]
pub enum Finding {
    Proved { result: Outcome, r#move: String },
    Unproved,
    Rated { r#move: String, score: i32 },
}

#[derive(Default)]
pub struct Node {
    /// Empty until some report needs them.
    pub children: Vec<(Move, Node)>,
    pub result: Option<Outcome>,
    /// A move that keeps the result.
    pub best: Option<Move>,
    /// The nodes of all jobs here and below.
    pub spent: u64,
    /// Whether the solver has failed here.
    is_hard: bool,
    /// The estimate for the side to move, in centipawns.
    score: Option<i32>,
    /// The estimate for the moves that have no score of their own. Ratings choose the best moves first, so it is the
    /// score of the lowest rating so far.
    unrated_score: Option<i32>,
    /// Whether a rating of the parent position chose this move, with a positive score.
    is_favourite: bool,
}

impl Node {
    pub fn child(&self, action: Move) -> Option<&Self> {
        self.children.iter().find(|child| child.0 == action).map(|child| &child.1)
    }

    fn open_children(&self) -> impl Iterator<Item = &(Move, Self)> {
        self.children.iter().filter(|(_, child)| child.result.is_none())
    }

    fn answered(&self) -> String {
        format!("{} of {}", self.children.len() - self.open_children().count(), self.children.len())
    }

    fn unrated_moves(&self) -> Vec<Move> {
        self.open_children().filter(|(_, child)| child.score.is_none()).map(|child| child.0).collect()
    }

    /// Adds a report on the position after `line`. `game` is at this node.
    fn add(&mut self, mut game: Game, line: &[&str], report: &Report) -> Result<(), String> {
        let parse = |text: &str| game.parse_move(text).map_err(|error| error.to_string());
        self.spent = self.spent.saturating_add(report.nodes);
        match (line, &report.finding) {
            ([first, rest @ ..], _) => {
                let action = parse(first)?;
                let child = self.child_mut(&mut game, action);
                game.play(action);
                child.add(game, rest, report)?;
            }
            ([], Finding::Proved { result, r#move }) => self.settle(*result, parse(r#move)?)?,
            ([], Finding::Unproved) => self.is_hard = true,
            ([], Finding::Rated { r#move, score }) => {
                let action = parse(r#move)?;
                let child = self.child_mut(&mut game, action);
                child.score.get_or_insert(score.saturating_neg());
                child.is_favourite |= *score > 0;
                self.unrated_score = Some(self.unrated_score.map_or(*score, |lowest| lowest.min(*score)));
            }
        }
        self.back_up()
    }

    /// Creates the children first, if there are none. `action` must be legal.
    fn child_mut(&mut self, game: &mut Game, action: Move) -> &mut Self {
        if self.children.is_empty() {
            for action in game.legal_moves() {
                game.play(action);
                // In both games the side that makes the last move wins.
                let result = match game.result() {
                    GameResult::Unfinished => None,
                    GameResult::Draw => Some(Outcome::Draw),
                    GameResult::P1Win | GameResult::P2Win => Some(Outcome::Loss),
                };
                self.children.push((action, Self { result, ..Self::default() }));
                game.undo();
            }
        }
        &mut self.children.iter_mut().find(|child| child.0 == action).expect("the move is legal").1
    }

    /// Minimax, over the results and over the scores.
    fn back_up(&mut self) -> Result<(), String> {
        let settled =
            self.children.iter().filter_map(|(action, child)| Some((child.result?.opposite(), child.spent, *action)));
        if let Some((result, _, action)) = settled.max_by_key(|&(result, spent, _)| (result, spent))
            && (result == Outcome::Win || self.open_children().next().is_none())
        {
            self.settle(result, action)?;
        }
        if let Some(unrated) = self.unrated_score {
            self.score = self.open_children().map(|(_, child)| child.score.map_or(unrated, i32::saturating_neg)).max();
        }
        Ok(())
    }

    fn settle(&mut self, result: Outcome, action: Move) -> Result<(), String> {
        if *self.result.get_or_insert(result) != result {
            return Err("it contradicts another result in the folder".into());
        }
        self.best.get_or_insert(action);
        Ok(())
    }

    /// Adds reports for this position and those up to `plies` below it. Deeper work counts in their `nodes`.
    fn add_top(&self, line: &str, plies: usize, reports: &mut Vec<Report>) {
        let mut nodes = self.spent;
        for (action, child) in self.children.iter().filter(|(_, child)| plies > 0 && child.spent > 0) {
            child.add_top(format!("{line} {action}").trim(), plies - 1, reports);
            nodes = nodes.saturating_sub(child.spent);
        }
        let mut report = |finding, nodes| reports.push(Report { line: line.into(), finding, nodes });
        if let Some((result, best)) = self.result.zip(self.best) {
            return report(Finding::Proved { result, r#move: best.to_string() }, nodes);
        }
        report(Finding::Unproved, nodes);
        // The ratings make a resumed run follow the same moves.
        for (action, score) in self.open_children().filter_map(|(action, child)| Some((action, child.score?))) {
            report(Finding::Rated { r#move: action.to_string(), score: score.saturating_neg() }, 0);
        }
    }

    /// A guess at the nodes that this position takes in all. Moves that are yet to be refuted are assumed to cost as
    /// much as those that have been started.
    fn cost(&self) -> f64 {
        let own = self.spent.saturating_sub(self.children.iter().map(|(_, child)| child.spent).sum()) as f64;
        if self.result.is_some() {
            self.spent as f64
        } else if let Some((_, child)) = promising(self.open_children()).first() {
            self.spent.saturating_sub(child.spent) as f64 + child.cost()
        } else {
            let started = || self.children.iter().filter(|(_, child)| child.spent > 0).map(|(_, child)| child.cost());
            own + started().sum::<f64>() * self.children.len() as f64 / started().count().max(1) as f64
        }
    }
}

/// The `moves` that are expected to win, the one with the most work first.
fn promising<'a>(moves: impl Iterator<Item = &'a (Move, Node)>) -> Vec<&'a (Move, Node)> {
    let mut moves = Vec::from_iter(moves.filter(|(_, child)| child.score.is_some_and(i32::is_negative)));
    moves.sort_by_key(|(_, child)| Reverse(child.spent));
    moves
}

pub struct Tree {
    pub game: Game,
    pub root: Node,
}

impl Tree {
    pub fn new(game: Game) -> Self {
        Self { game, root: Node::default() }
    }

    pub fn add(&mut self, report: &Report) -> Result<(), String> {
        self.root.add(self.game.clone(), &Vec::from_iter(report.line.split_whitespace()), report)
    }

    /// Reports on the positions within `plies` of the root.
    pub fn top(&self, plies: usize) -> Vec<Report> {
        let mut reports = Vec::new();
        self.root.add_top("", plies, &mut reports);
        reports
    }

    /// The first open job that is not `running`. If there is none, it assumes that the running solver jobs will fail,
    /// and returns a job that would follow them.
    pub fn next_job(&self, running: &[&Job], shard: Shard, job_nodes: u64) -> Option<Job> {
        let find = |works_ahead: bool| Selection { running, works_ahead, job_nodes }.find(&self.root, &[], shard);
        find(false).or_else(|| find(true))
    }

    /// Whether some position on the way to `job` is already proved.
    pub fn is_needless(&self, job: &Job) -> bool {
        let mut line = job.line.iter();
        std::iter::successors(Some(&self.root), |node| node.child(*line.next()?)).any(|node| node.result.is_some())
    }

    /// A guess at the nodes that are still needed, once some move has been refuted.
    pub fn nodes_left(&self) -> Option<f64> {
        let (_, node) = self.main_line();
        (node.open_children().count() < node.children.len()).then(|| self.root.cost() - self.root.spent as f64)
    }

    pub fn progress(&self) -> String {
        let (first_move, node) = self.main_line();
        let (nodes, is_split) = (HumanCount(self.root.spent), !node.children.is_empty());
        let top = match first_move {
            Some(action) if is_split => format!("trying {action}, with {} replies answered", node.answered()),
            Some(action) => format!("trying {action}"),
            None if is_split => format!("{} moves answered", node.answered()),
            None => "no move is chosen yet".into(),
        };
        // One reply can take an hour, so show how far it has got.
        let deeper = node.open_children().max_by_key(|(_, child)| child.spent).and_then(|(reply, child)| {
            let (answer, next) = *promising(child.open_children()).first()?;
            (!next.children.is_empty()).then(|| format!("; {} after {reply} {answer}", next.answered()))
        });
        format!("{nodes} nodes; {top}{}", deeper.unwrap_or_default())
    }

    /// The main move at the root, if the mover is ahead, and the position whose moves must then be refuted.
    fn main_line(&self) -> (Option<Move>, &Node) {
        promising(self.root.open_children())
            .first()
            .map_or((None, &self.root), |(action, child)| (Some(*action), child))
    }
}

struct Selection<'a> {
    running: &'a [&'a Job],
    works_ahead: bool,
    job_nodes: u64,
}

impl Selection<'_> {
    /// The first job at or below `node`, depth first.
    fn find(&self, node: &Node, line: &[Move], shard: Shard) -> Option<Job> {
        if node.result.is_some() {
            return None;
        }
        if !node.is_hard {
            let job = self.unless_running(line, Task::Solve);
            if job.is_some() || !self.works_ahead {
                return job;
            }
        }
        let rate = || self.unless_running(line, Task::Rate(node.unrated_moves()));
        let Some(unrated_score) = node.unrated_score else { return rate() };
        let is_worth_rating = unrated_score > 0 && !node.unrated_moves().is_empty();

        // Every shard makes the same ratings, so they all follow a favourite and divide the work below it. Any other
        // move belongs to one shard.
        let children = node.children.iter().enumerate();
        let own = children.filter(|(index, (_, child))| child.is_favourite || shard.has(*index)).map(|(_, own)| own);
        let mut own = Vec::from_iter(own.filter(|(_, child)| child.result.is_none()));
        let descend = |(action, child): &(Move, Node)| {
            self.find(child, &[line, &[*action]].concat(), if child.is_favourite { shard } else { Shard::WHOLE })
        };

        let promising = promising(own.iter().copied());
        match promising.split_first() {
            // The mover is ahead, so one move is enough. Another promising move gets a job when it has had less than
            // its share of the nodes. After those moves, rating one more gets a share too.
            Some((main, others)) => {
                let main_job = descend(main)?;
                let effort = |spent: u64| spent as f64 + self.job_nodes as f64;
                let is_due =
                    |rank: usize, spent: u64| effort(spent) * PREFERENCE.powi(rank as i32) < effort(main.1.spent);
                let mut due = others.iter().zip(1..).filter(|((_, child), rank)| is_due(*rank, child.spent));
                due.find_map(|(other, _)| descend(other))
                    .or_else(|| (is_worth_rating && is_due(promising.len(), 0)).then(rate)?)
                    .or(Some(main_job))
            }
            None if is_worth_rating => rate(),
            // The mover is behind, so every move must be refuted. The best defence comes first, so that a wrong move
            // above is given up early.
            None => {
                own.sort_by_key(|(_, child)| child.score.unwrap_or(i32::MAX));
                own.into_iter().find_map(descend)
            }
        }
    }

    fn unless_running(&self, line: &[Move], task: Task) -> Option<Job> {
        let is_same = |job: &&Job| job.line == line && (job.task == Task::Solve) == (task == Task::Solve);
        (!self.running.iter().any(is_same)).then(|| Job { line: line.into(), task })
    }
}
