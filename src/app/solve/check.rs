//! `kyudo solve --check`: goes over a stored Amazons proof with the independent checker.
//!
//! The folder only supplies the winner's moves. The checker lists the loser's moves itself, and wherever the folder has
//! no answer to one, it checks the win to the end of the game.

use std::collections::HashMap;
use std::error::Error;
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use indicatif::HumanDuration;

use super::jobs::{PROGRESS_INTERVAL, Resources};
use super::tree::{Node, Outcome, Tree};
use crate::amazons::Position;
use crate::amazons::check::{Board, Checker, Grid, Move, hints};
use crate::game::Rules;
use crate::search::Pool;
use crate::util::memory::MEBIBYTE;
use crate::util::threads;

/// Replies to the same move have much in common, so one thread takes this many together.
const REPLIES_PER_BATCH: usize = 16;

/// What a check that found no error has covered.
pub struct Checked {
    /// The proved positions that are not part of a larger proof. A whole proof has one.
    pub proofs: usize,
    /// The positions that were checked to the end of the game.
    pub positions: usize,
}

/// Replies after `line` that are all said to lose.
struct Batch {
    line: String,
    board: Board,
    replies: Vec<Move>,
}

/// Checks everything in the tree that is said to be proved.
pub fn check(tree: &Tree, resources: &Resources) -> Result<Checked, Box<dyn Error>> {
    let fen = tree.game.fen();
    let (position, (grid, board)) =
        Position::from_fen(&fen).ok().zip(Grid::read(&fen)).ok_or("only proofs in Amazons can be checked")?;
    let mut claims = Claims { grid: &grid, batches: Vec::new(), proofs: 0 };
    claims.add_proved(&tree.root, board, "")?;
    let own = claims.batches.iter().enumerate().filter(|(index, _)| resources.shard.has(*index));
    let batches = Vec::from_iter(own.map(|(_, batch)| batch));
    let positions = batches.iter().map(|batch| batch.replies.len()).sum();

    let (next, started) = (AtomicUsize::new(0), Instant::now());
    let progress = Mutex::new((0, started));
    let show_progress = |batch: &Batch| {
        let (done, shown_at) = &mut *progress.lock().expect("no thread panics with this lock");
        *done += batch.replies.len();
        if shown_at.elapsed() >= PROGRESS_INTERVAL {
            *shown_at = Instant::now();
            let left = HumanDuration(started.elapsed().mul_f64((positions - *done) as f64 / *done as f64));
            writeln!(io::stderr(), "{done} of {positions} positions checked; about {left} left").ok();
        }
    };
    let work = || -> Result<(), String> {
        let mut pool = Pool::new(resources.mebibytes / 2).map_err(|error| error.to_string())?;
        let hints = hints(&position, &resources.options, pool.split(pool.bytes()).0);
        let mut checker = Checker::new(&grid, hints, resources.mebibytes / 2 * MEBIBYTE);
        while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
            let mut loses =
                |&reply: &Move| grid.after(batch.board, Some(reply)).is_some_and(|after| checker.wins(after));
            if let Some(&reply) = batch.replies.iter().find(|reply| !loses(reply)) {
                next.store(batches.len(), Relaxed);
                let line = extended(&batch.line, &grid.name(reply));
                return Err(format!("the proof is invalid: it has no answer to {line}"));
            }
            show_progress(batch);
        }
        Ok(())
    };
    thread::scope(|scope| -> Result<(), Box<dyn Error>> {
        let spawn = |_| threads::builder()?.spawn_scoped(scope, work);
        for handle in (0..resources.threads.min(batches.len())).map(spawn).collect::<io::Result<Vec<_>>>()? {
            handle.join().expect("the checker does not panic")?;
        }
        Ok(())
    })?;
    Ok(Checked { proofs: claims.proofs, positions })
}

/// Walks the tree by the checker's rules, and collects what is left to check.
struct Claims<'a> {
    grid: &'a Grid,
    batches: Vec<Batch>,
    proofs: usize,
}

impl Claims<'_> {
    fn add_proved(&mut self, node: &Node, board: Board, line: &str) -> Result<(), String> {
        self.proofs += usize::from(node.result.is_some());
        match node.result {
            Some(Outcome::Win) => self.add_win(node, board, line),
            Some(Outcome::Loss) => self.add_loss(Some(node), board, line),
            Some(Outcome::Draw) => Err("the proof is invalid: Amazons has no draws".into()),
            None => node.children.iter().filter(|(_, child)| child.spent > 0).try_for_each(|(action, child)| {
                let (after, line) = self.play(board, line, &action.to_string())?;
                self.add_proved(child, after, &line)
            }),
        }
    }

    fn add_win(&mut self, node: &Node, board: Board, line: &str) -> Result<(), String> {
        let action = node.best.expect("a win has a move");
        let (after, line) = self.play(board, line, &action.to_string())?;
        self.add_loss(node.child(action), after, &line)
    }

    fn add_loss(&mut self, node: Option<&Node>, board: Board, line: &str) -> Result<(), String> {
        let children = node.into_iter().flat_map(|node| &node.children);
        let won = children.filter(|(_, child)| child.result == Some(Outcome::Win));
        let answered = HashMap::<_, _>::from_iter(won.map(|(reply, child)| (reply.to_string(), child)));
        let mut unanswered = Vec::new();
        for reply in self.grid.moves(board) {
            let name = self.grid.name(reply);
            match answered.get(&name).zip(self.grid.after(board, Some(reply))) {
                Some((child, after)) => self.add_win(child, after, &extended(line, &name))?,
                None => unanswered.push(reply),
            }
        }
        let batch = |replies: &[Move]| Batch { line: line.into(), board, replies: replies.into() };
        self.batches.extend(unanswered.chunks(REPLIES_PER_BATCH).map(batch));
        Ok(())
    }

    /// The board and the line after the move with this `name`.
    fn play(&self, board: Board, line: &str, name: &str) -> Result<(Board, String), String> {
        let line = extended(line, name);
        let found = self.grid.moves(board).find(|&action| self.grid.name(action) == name);
        let after = found.and_then(|action| self.grid.after(board, Some(action)));
        Ok((after.ok_or_else(|| format!("the proof is invalid: the last move of {line} is illegal"))?, line))
    }
}

fn extended(line: &str, name: &str) -> String {
    format!("{line} {name}").trim_start().into()
}
