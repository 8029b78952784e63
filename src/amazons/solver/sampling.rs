//! Training data for the effort network: endgames like those in real proofs, with the nodes that each took to solve.

use super::dfpn::Solver;
use super::endgame::{Endgame, Goal, Zones};
use super::table::ProofNumbers;
use crate::amazons::board::Board;
use crate::amazons::eval::{Evaluator, Forecast};
use crate::amazons::geometry::Word;
use crate::search::Table;
use crate::util::random::Random;
use crate::util::simd::Cpu;

const CONTESTED: std::ops::RangeInclusive<u32> = 12..=34;
const DESCENTS: usize = 24;
const TRIED_CHILDREN: usize = 3;
/// An endgame that looks more expensive than this is tried less often, so that cheap ones are not crowded out.
const CHEAP_NODES: f64 = 100.0;
const MIN_NODES: u64 = 4000;
const MAX_NODES: u64 = 300_000;
/// A row holds base-2 logarithms times this.
const PER_BIT: f32 = 8.0;

/// Adds rows for endgames along a few random lines from `board`, if it is near enough to its end.
pub fn add_effort_rows<W: Word>(
    evaluator: Evaluator<W, impl Cpu>,
    board: Board<W>,
    table: Table,
    random: &mut Random,
    rows: &mut Vec<u8>,
) {
    if !CONTESTED.contains(&board.contested(evaluator.geometry).count()) {
        return;
    }
    let mut sampler = Sampler { solver: Solver::new(evaluator, table, &|_| true), random, rows };
    for _ in 0..DESCENTS {
        // One line in three asks for a margin.
        let margin = sampler.solver.guess(board) + sampler.random.below(13) as i32 - 6;
        let goal = if sampler.random.below(3) == 0 { Goal::value(margin) } else { Goal::WIN };
        let mut endgame = Endgame { board, spare: 0, goal };
        while let Some(next) = sampler.step(endgame) {
            endgame = next;
        }
    }
}

struct Sampler<'a, W: Word, C> {
    solver: Solver<'a, W, C>,
    random: &'a mut Random,
    rows: &'a mut Vec<u8>,
}

impl<W: Word, C: Cpu> Sampler<'_, W, C> {
    /// Samples some children, and picks one to continue from. The favourite prefers good moves, as it does in a proof.
    fn step(&mut self, endgame: Endgame<W>) -> Option<Endgame<W>> {
        let solver = &mut self.solver;
        solver.grant(MAX_NODES);
        let node = solver.new_node(endgame);
        let zones = Zones::of(solver.geometry, &node.endgame.board);
        if node.numbers.is_solved() || solver.count(&node, zones).is_some() {
            return None;
        }
        let may_pass = solver.list_moves(&node.endgame, zones);
        solver.push_children(&node.endgame, may_pass);
        let mut children: Vec<_> = solver.children.drain(..).filter(|child| !child.numbers.is_solved()).collect();
        children.sort_by_key(|child| child.numbers.disproof.to_bits());
        let pick = |random: &mut Random, greed: i32| {
            let weight = |rank: usize| if node.numbers.is_favourite() { (rank as f64).powi(-greed) } else { 1.0 };
            children
                .get(random.weighted((1..=children.len()).map(weight)))
                .map(|child| node.endgame.after(child.action))
        };
        for _ in 0..TRIED_CHILDREN {
            let child = pick(self.random, 1)?;
            self.try_endgame(child);
        }
        pick(self.random, 2)
    }

    /// Solves it and adds a row: the verdict (2 if cut off), log2 of the nodes, the forecast, the task and the inputs.
    fn try_endgame(&mut self, endgame: Endgame<W>) {
        let node = self.solver.new_node(endgame);
        let cost = f64::from(node.numbers.proof.min(node.numbers.disproof));
        if !(1.0..MAX_NODES as f64).contains(&cost) || self.random.fraction() > (CHEAP_NODES / cost).powf(0.75) {
            return;
        }
        self.solver.grant(MAX_NODES.min(MIN_NODES + 32 * cost as u64));
        let nodes_before = self.solver.nodes;
        let verdict = self.solver.search(&node, ProofNumbers::UNLIMITED).verdict();
        let size = ((self.solver.nodes - nodes_before + 1) as f32).log2();
        let Forecast { odds, proof, disproof } = self.solver.forecast(&endgame);
        let mut row = vec![verdict.map_or(2, u8::from)];
        row.extend(
            [size, odds, proof, disproof].into_iter().flat_map(|bits| ((bits * PER_BIT).round() as i16).to_le_bytes()),
        );
        row.extend(endgame.task());
        if let Some(counts) = self.solver.evaluator.counts.row() {
            self.rows.extend([row, counts].concat());
        }
    }
}
