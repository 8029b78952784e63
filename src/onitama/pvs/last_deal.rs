//! What is kept for as long as the cards and the network stay the same.

use super::histories::Histories;
use crate::onitama::cards::Card;
use crate::onitama::eval::Evaluator;
use crate::search::Options;

/// The first thread's histories, and the evaluator, whose rows take as long to work out as hundreds of nodes.
#[derive(Default)]
pub struct LastDeal(Option<(Evaluator, Histories)>);

impl LastDeal {
    pub fn get(&mut self, cards: [Card; 5], options: &Options) -> &mut (Evaluator, Histories) {
        let network = options.networks.get();
        self.0.take_if(|(evaluator, _)| !evaluator.is_for(cards, &network));
        self.0.get_or_insert_with(|| (Evaluator::new(cards, network, options.instruction_set), Histories::new()))
    }

    pub fn forget_histories(&mut self) {
        if let Some((_, histories)) = &mut self.0 {
            *histories = Histories::new();
        }
    }
}
