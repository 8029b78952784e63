//! Lets the exact solver work on the root moves, in turns with the tree.

use std::cell::Cell;

use super::margin::by_lead;
use super::node::{Mate, Node};
use super::params;
use super::root::Root;
use crate::amazons::board::{Board, Move};
use crate::amazons::geometry::{Geometry, Word};
use crate::amazons::position::Position;
use crate::amazons::solver::{Solver, Zones};
use crate::search::{Aborted, Control, Request};
use crate::util::simd::Cpu;

/// Even the shortest search gives the solver this many nodes, so that a won game stays won.
const LEAST_NODES: u64 = 4096;

/// The solver's account of nodes.
#[derive(Default)]
pub struct Allowance {
    spent: Cell<u64>,
    granted: Cell<u64>,
}

impl Allowance {
    /// Books `nodes`, and says whether the solver may go on.
    pub fn spend(&self, nodes: u64, control: &Control<Move>) -> bool {
        control.count_nodes(nodes);
        self.spent.set(self.spent.get() + nodes);
        self.spent.get() < LEAST_NODES
            || self.spent.get() < self.granted.get() && !control.must_stop() && !control.has_spent(1.5)
    }
}

pub struct RootSolver<'a, W: Word, C> {
    solver: Solver<'a, W, C>,
    allowance: &'a Allowance,
    geometry: &'static Geometry<W>,
    board: Board<W>,
    root: &'a Root,
    /// How many winning moves are wanted.
    lines: usize,
    /// The solver's nodes for every 16 of the tree's.
    share: u64,
    is_filling: bool,
    /// Whether the move is to be played, rather than only the result to be proved.
    is_playing: bool,
}

impl<'a, W: Word, C: Cpu> RootSolver<'a, W, C> {
    /// `None` when the position is too open for a proof to be worth trying.
    pub fn new(
        solver: impl FnOnce() -> Solver<'a, W, C>,
        allowance: &'a Allowance,
        geometry: &'static Geometry<W>,
        root: &'a Root,
        request: &Request<Position>,
    ) -> Option<Self> {
        let board = request.position.board.narrow();
        let contested = Zones::of(geometry, &board).contested().count();
        let share = match contested {
            _ if request.limits.solve => 256,
            _ if !request.options.skill.solves_endings() => return None,
            // A move can open more squares than it closes, which must not undo a proof.
            _ if root.follows_proof || contested <= params::near_contested() => params::near_solver_share(),
            _ if contested <= params::far_contested() => params::far_solver_share(),
            _ => return None,
        };
        Some(Self {
            solver: solver(),
            allowance,
            geometry,
            board,
            root,
            lines: request.options.multipv,
            share,
            is_filling: contested == 0,
            is_playing: !request.limits.solve && request.limits.mate.is_none(),
        })
    }

    /// Goes through the moves until counting or an earlier proof shows that one wins.
    pub fn look_up_win(mut self) {
        self.lines = 1;
        let order = self.root.ranking(self.root.moves.len());
        self.prove_each(&order, |solver, board| Ok(solver.look_up(board)?.filter(|&opponent_wins| !opponent_wins)))
            .ok();
    }

    /// Takes a turn if the tree, at `tree_nodes`, has earned the solver one. Turns grow in length,
    /// since each must find its way back to where the last one stopped.
    pub fn take_turn(&mut self, tree_nodes: u64) {
        let (spent, earned) = (self.allowance.spent.get(), tree_nodes * self.share / 16);
        if spent == 0 || earned >= spent + spent / 2 {
            self.allowance.granted.set(earned);
            self.work(spent == 0).ok();
            self.solver.poll();
        }
    }

    fn work(&mut self, first_turn: bool) -> Result<(), Aborted> {
        let mut order = self.root.ranking(self.root.moves.len());
        if first_turn && self.is_filling {
            self.count_margins(&order).ok();
            self.root.sort_by_margin(&mut order);
        }
        let is_won = first_turn && self.prove_each(&order, Solver::look_up)?;
        // In filling, a move ahead of a known win wastes less, and must be proved to be played.
        if !is_won || self.is_filling {
            self.prove_each(&order, |solver, board| solver.solve(board).map(Some))?;
        }
        if self.is_filling || !self.is_playing { Ok(()) } else { self.play_for_margin() }
    }

    /// With the result proved, prefers the move with the greatest lead that is proved to keep it.
    fn play_for_margin(&mut self) -> Result<(), Aborted> {
        let node = |index: usize| Node(&self.root.moves[index]);
        let best = node(self.root.ranking(1)[0]);
        let Some(proof) = best.mate() else { return Ok(()) };
        // An end that comes sooner than by counting squares has been promised, and is kept to.
        if proof.wins() && proof.0 < self.mate(&self.board.play(best.step()), true).0 {
            return Ok(());
        }
        let moves: Vec<Move> = (0..self.root.moves.len()).map(|index| node(index).step()).collect();
        self.allowance.granted.set(2 * self.allowance.spent.get() + params::margin_nodes());
        for index in by_lead(&mut self.solver, self.geometry, self.board, &moves)? {
            let board = self.board.play(moves[index]);
            if node(index).mate().is_none() {
                let opponent_wins = self.solver.solve(board)?;
                node(index).prove(self.mate(&board, !opponent_wins));
            }
            if node(index).mate().is_some_and(|own| own.wins() == proof.wins()) {
                self.root.prefer(index);
                break;
            }
        }
        Ok(())
    }

    /// When only filling is left, the best move is the one that wastes least, win or lose.
    fn count_margins(&mut self, order: &[usize]) -> Result<(), Aborted> {
        let (ideal, mut wanted) = (self.solver.margin(self.board)? - 1, self.lines);
        for &index in order {
            let margin = self.solver.margin(self.board.play(Node(&self.root.moves[index]).step()).passed())?;
            self.root.set_margin(index, margin);
            wanted -= usize::from(margin >= ideal);
            if wanted == 0 {
                break;
            }
        }
        Ok(())
    }

    /// Goes on until enough moves are proved to win, and says whether they were.
    fn prove_each(
        &mut self,
        order: &[usize],
        opponent_wins: impl Fn(&mut Solver<'a, W, C>, Board<W>) -> Result<Option<bool>, Aborted>,
    ) -> Result<bool, Aborted> {
        let mut wins = 0;
        for node in order.iter().map(|&index| Node(&self.root.moves[index])) {
            let board = self.board.play(node.step());
            if node.mate().is_none()
                && let Some(lost) = opponent_wins(&mut self.solver, board)?
            {
                node.prove(self.mate(&board, !lost));
            }
            wins += usize::from(node.mate().is_some_and(Mate::wins));
            if wins == self.lines {
                break;
            }
        }
        Ok(wins == self.lines)
    }

    /// Every ply burns a square, which bounds the length of the game.
    fn mate(&self, board: &Board<W>, won: bool) -> Mate {
        let usable = self.geometry.flood(board.ours | board.theirs, board.empty) & board.empty;
        let squares = usable.count() as u8;
        Mate(squares - u8::from(squares.is_multiple_of(2) != won))
    }
}
