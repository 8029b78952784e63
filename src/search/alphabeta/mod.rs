//! The Onitama search: principal variation search with iterative deepening. Threads search the
//! same position and help each other through one table.

mod deepening;
mod entry;
mod ordering;
mod prover;
mod value;
mod worker;

use super::control::Control;
use super::pool::User;
use super::table::Table;
use super::{Analysis, Memory, Request, Searchable, with_helpers};
use crate::onitama::{Card, Evaluator, Move, Position};
use crate::random::combine;
use crate::simd::{Cpu, with_cpu};
use deepening::Deepening;
use ordering::History;
use worker::Worker;

/// What the search keeps from move to move, beside the table in the pool.
#[derive(Default)]
pub struct Kept {
    generation: u8,
    history: Option<History>,
    deal: Option<DealKnowledge>,
}

/// What follows from the five cards alone, and so holds for every game with them.
struct DealKnowledge {
    cards: [Card; 5],
    evaluator: Evaluator,
}

impl Kept {
    pub fn forget(&mut self) {
        (self.generation, self.history) = (0, None);
    }
}

/// What all threads of one search see.
struct Shared<'a> {
    request: &'a Request<Position>,
    control: &'a Control<'a, Move>,
    table: Table<'a>,
    generation: u8,
    evaluator: &'a Evaluator,
    /// By the number of men on the board; see `table_key`.
    salts: [u64; 16],
}

impl Shared<'_> {
    /// A position's value depends on the deal and on which positions would draw by repetition,
    /// so both are part of its key. A capture puts earlier positions out of reach.
    #[inline(always)]
    fn table_key(&self, position: &Position, hash: u64) -> u64 {
        hash ^ self.salts[position.man_count() as usize % 16]
    }
}

fn salts(request: &Request<Position>) -> [u64; 16] {
    let deal = request.position.cards().iter().fold(0, |salt, card| combine(salt, card.index() as u64));
    let mut salts = [deal; 16];
    let men = request.position.man_count();
    for position in request.drawing.iter().filter(|position| position.man_count() == men) {
        salts[men as usize] = combine(salts[men as usize], position.hash());
    }
    salts
}

impl Searchable for Position {
    fn moves_to_plan(&self) -> u32 {
        20
    }

    fn search(memory: &mut Memory, request: &Request<Self>, control: &Control<Move>) -> Analysis<Move> {
        memory.hand_pool_to(User::AlphaBeta);
        let kept = &mut memory.alphabeta;
        let cards = request.position.cards();
        kept.deal.take_if(|deal| deal.cards != cards);
        let deal = kept.deal.get_or_insert_with(|| DealKnowledge { cards, evaluator: Evaluator::new(cards) });
        kept.generation = kept.generation.wrapping_add(1);
        let table = Table::new(memory.pool.words());
        let shared = Shared {
            request,
            control,
            table,
            generation: kept.generation,
            evaluator: &deal.evaluator,
            salts: salts(request),
        };
        let history = kept.history.get_or_insert_with(History::new);
        with_cpu!(|cpu| search(cpu, &shared, history))
    }
}

fn search<C: Cpu>(cpu: C, shared: &Shared, history: &mut History) -> Analysis<Move> {
    let help = |index| Deepening::new(Worker::new(cpu, shared, &mut History::new())).help(index);
    let lead = || Deepening::new(Worker::new(cpu, shared, history)).lead();
    with_helpers(shared.request.threads, shared.control, help, lead)
}
