//! `kyudo solve --check`: goes over a stored proof with its game's independent checker.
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
use crate::engine::Variant;
use crate::game::Rules;
use crate::search::Pool;
use crate::util::threads;
use crate::{amazons, onitama};

/// An Onitama hint may take this many times the nodes of the whole proof, and this many more. Without a limit, a false
/// claim could keep the prover busy for ever.
const HINT_FACTOR: u64 = 16;
const MIN_HINT_NODES: u64 = 10_000_000;

/// What a check that found no error has covered.
pub struct Checked {
    /// The proved positions that are not part of a larger proof. A whole proof has one.
    pub proofs: usize,
    /// The positions that were checked to the end of the game.
    pub positions: usize,
}

/// One game's independent checker, with its own rules.
trait Checkable: Sync {
    type Board: Copy + Sync;
    /// Replies to the same move have much in common, so one thread takes this many together.
    const REPLIES_PER_BATCH: usize;

    /// The error when the checker finds no win after `line`.
    fn failure(line: &str) -> String;

    /// The name of each legal move, and the board after it. A side that has no move has lost.
    fn moves(&self, board: Self::Board) -> Vec<(String, Self::Board)>;

    /// Runs `work` with a function that checks whether the side to move wins. It gives half of the thread's memory to
    /// the checker, and takes the hints from a search in `pool`, which is the other half.
    fn with_checker(&self, resources: &Resources, pool: &mut Pool, work: Work<Self::Board>) -> Result<(), String>;
}

type Work<'a, B> = &'a dyn Fn(&mut dyn FnMut(B) -> bool) -> Result<(), String>;

struct Amazons {
    root: amazons::Position,
    grid: amazons::check::Grid,
}

impl Checkable for Amazons {
    type Board = amazons::check::Board;
    const REPLIES_PER_BATCH: usize = 16;

    fn failure(line: &str) -> String {
        format!("the proof is invalid: it has no answer to {line}")
    }

    fn moves(&self, board: Self::Board) -> Vec<(String, Self::Board)> {
        let named = |action| Some((self.grid.name(action), self.grid.after(board, Some(action))?));
        self.grid.moves(board).filter_map(named).collect()
    }

    fn with_checker(&self, resources: &Resources, pool: &mut Pool, work: Work<Self::Board>) -> Result<(), String> {
        let bytes = pool.bytes();
        let hints = amazons::check::hints(&self.root, &resources.options, pool.split(bytes).0);
        let mut checker = amazons::check::Checker::new(&self.grid, hints, bytes);
        work(&mut |board| checker.wins(board))
    }
}

struct Onitama {
    root: onitama::Position,
    cards: onitama::check::Cards,
    hint_nodes: u64,
    trusts_tablebases: bool,
}

impl Checkable for Onitama {
    type Board = onitama::check::Board;
    const REPLIES_PER_BATCH: usize = 1;

    /// This checker only follows its hints, so it can also fail on a true proof.
    fn failure(line: &str) -> String {
        format!(
            "found no answer to {line}: the proof is invalid, or its check needs a larger --hash or the proof's --tablebases"
        )
    }

    fn moves(&self, board: Self::Board) -> Vec<(String, Self::Board)> {
        self.cards.moves(board).into_iter().map(|action| (self.cards.name(action), board.play(action))).collect()
    }

    fn with_checker(&self, resources: &Resources, pool: &mut Pool, work: Work<Self::Board>) -> Result<(), String> {
        let tables = resources.tablebases.as_deref().map(onitama::TableFolder::open).transpose();
        let (mut state, bytes) = (onitama::PvsState::default(), pool.bytes());
        state.set_table_folder(tables.map_err(|error| error.to_string())?.unwrap_or_default().0);
        state.set_shared_table(resources.shared_table.clone());
        let Self { root, hint_nodes, trusts_tablebases, .. } = *self;
        onitama::check::with_hints(&root, &resources.options, (pool, state), hint_nodes, trusts_tablebases, |hints| {
            let mut checker = onitama::check::Checker::new(&self.cards, hints, bytes);
            work(&mut |board| checker.wins(board))
        })
    }
}

/// Replies after `line` that are all said to lose. They are indices into the moves of `board`.
struct Batch<B> {
    line: String,
    board: B,
    replies: Vec<u32>,
}

/// Checks every win and loss in the tree that is said to be proved.
pub fn check(tree: &Tree, resources: &Resources, trusts_tablebases: bool) -> Result<Checked, Box<dyn Error>> {
    let (fen, is_draw) = (tree.game.fen(), tree.root.result == Some(Outcome::Draw));
    if tree.game.variant() == Variant::Onitama {
        if is_draw {
            return Err("the checker checks only wins and losses, and this is a proof of a draw".into());
        }
        resources.build_table_if_due(tree)?;
        let root = onitama::Position::from_fen(&fen)?;
        let (cards, board) = onitama::check::read(&root);
        let hint_nodes = tree.root.spent.saturating_mul(HINT_FACTOR).saturating_add(MIN_HINT_NODES);
        return check_with(&Onitama { root, cards, hint_nodes, trusts_tablebases }, board, tree, resources);
    }
    if is_draw {
        return Err("the proof is invalid: it claims a draw, and Amazons has none".into());
    }
    let read = amazons::Position::from_fen(&fen).ok().zip(amazons::check::Grid::read(&fen));
    let (root, (grid, board)) = read.ok_or("this game has no checker")?;
    check_with(&Amazons { root, grid }, board, tree, resources)
}

fn check_with<G: Checkable>(
    game: &G,
    board: G::Board,
    tree: &Tree,
    resources: &Resources,
) -> Result<Checked, Box<dyn Error>> {
    let mut claims = Claims { game, batches: Vec::new(), proofs: 0 };
    claims.add_proved(&tree.root, board, "")?;
    let own = claims.batches.iter().enumerate().filter(|(index, _)| resources.shard.has(*index));
    let batches = Vec::from_iter(own.map(|(_, batch)| batch));
    let positions = batches.iter().map(|batch| batch.replies.len()).sum();

    let (next, started) = (AtomicUsize::new(0), Instant::now());
    let progress = Mutex::new((0, started));
    let show_progress = |batch: &Batch<G::Board>| {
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
        pool.use_huge_pages();
        game.with_checker(resources, &mut pool, &|wins| {
            while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
                let moves = game.moves(batch.board);
                let mut replies = batch.replies.iter().map(|&index| &moves[index as usize]);
                if let Some((name, _)) = replies.find(|(_, after)| !wins(*after)) {
                    next.store(batches.len(), Relaxed);
                    return Err(G::failure(&extended(&batch.line, name)));
                }
                show_progress(batch);
            }
            Ok(())
        })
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
struct Claims<'a, G: Checkable> {
    game: &'a G,
    batches: Vec<Batch<G::Board>>,
    proofs: usize,
}

impl<G: Checkable> Claims<'_, G> {
    fn add_proved(&mut self, node: &Node, board: G::Board, line: &str) -> Result<(), String> {
        self.proofs += usize::from(matches!(node.result, Some(Outcome::Win | Outcome::Loss)));
        match node.result {
            Some(Outcome::Win) => self.add_win(node, board, line),
            Some(Outcome::Loss) => self.add_loss(Some(node), board, line),
            Some(Outcome::Draw) | None => {
                node.children.iter().filter(|(_, child)| child.spent > 0).try_for_each(|(action, child)| {
                    let (after, line) = self.play(board, line, &action.to_string())?;
                    self.add_proved(child, after, &line)
                })
            }
        }
    }

    fn add_win(&mut self, node: &Node, board: G::Board, line: &str) -> Result<(), String> {
        let action = node.best.expect("a win has a move");
        let (after, line) = self.play(board, line, &action.to_string())?;
        self.add_loss(node.child(action), after, &line)
    }

    fn add_loss(&mut self, node: Option<&Node>, board: G::Board, line: &str) -> Result<(), String> {
        let children = node.into_iter().flat_map(|node| &node.children);
        let won = children.filter(|(_, child)| child.result == Some(Outcome::Win));
        let answered = HashMap::<_, _>::from_iter(won.map(|(reply, child)| (reply.to_string(), child)));
        let mut unanswered = Vec::new();
        for ((name, after), index) in self.game.moves(board).into_iter().zip(0..) {
            match answered.get(&name) {
                Some(child) => self.add_win(child, after, &extended(line, &name))?,
                None => unanswered.push(index),
            }
        }
        let batch = |replies: &[u32]| Batch { line: line.into(), board, replies: replies.into() };
        self.batches.extend(unanswered.chunks(G::REPLIES_PER_BATCH).map(batch));
        Ok(())
    }

    /// The board and the line after the move with this `name`.
    fn play(&self, board: G::Board, line: &str, name: &str) -> Result<(G::Board, String), String> {
        let line = extended(line, name);
        let after = self.game.moves(board).into_iter().find_map(|(own, after)| (own == name).then_some(after));
        Ok((after.ok_or_else(|| format!("the proof is invalid: the last move of {line} is illegal"))?, line))
    }
}

fn extended(line: &str, name: &str) -> String {
    format!("{line} {name}").trim_start().into()
}
