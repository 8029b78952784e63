//! Says why a move was wrong, and finds the wrong moves of a decided game, where the chances no longer show them.

use super::judgement::Evaluation;
use crate::game::Side;
use crate::search::Reason;
use crate::util::text::in_words;

/// A win in this many moves fits into a line, and is a better reason than any material.
const SHORT_WIN: u32 = 4;
/// A game is decided if one side's chance is below this after the best move and after the move played.
const DECIDED: f64 = 0.05;
/// In a decided game, a slip costs at least this many moves of a proved margin, or else this many centipawns.
const SLIP_MARGIN: i32 = 2;
const SLIP_CENTIPAWNS: i32 = 150;

/// The evaluations after the move that the `mover` played, and after a better one.
pub struct Comparison {
    pub mover: Side,
    pub played: Evaluation,
    pub better: Evaluation,
}

impl Comparison {
    /// The reason for a fault. `shown` is what the two lines show on the board.
    pub fn fault(&self, shown: Option<Reason>) -> String {
        match (self.changed_result(), shown) {
            (Some((text, ..=SHORT_WIN)), _) => text,
            (_, Some(Reason { text, is_costly: true })) | (Some((text, _)), _) | (None, Some(Reason { text, .. })) => {
                text
            }
            (None, None) => "weakens the position".into(),
        }
    }

    /// The reason why a move that has no fault is a slip, if it is one.
    pub fn slip(&self, shown: impl FnOnce() -> Option<Reason>) -> Option<String> {
        let both = [self.played, self.better];
        let is_decided = |side: Side| both.iter().all(|evaluation| evaluation.chance_of(side) < DECIDED);
        if !Side::BOTH.into_iter().any(is_decided) {
            return None;
        }
        let for_mover = |side: Option<Side>, value: i32| if side == Some(self.mover) { value } else { -value };
        if let [Some(played), Some(better)] = both.map(|own| Some(for_mover(own.winner(), own.margin? as i32))) {
            let lost = better - played;
            return (lost >= SLIP_MARGIN)
                .then(|| format!("costs {} on balance", in_words(lost.cast_unsigned(), "square")));
        }
        if let [Some(played), Some(better)] = both.map(|own| Some(for_mover(Some(Side::P1), own.centipawns?))) {
            let reason = (better - played >= SLIP_CENTIPAWNS).then(shown)??;
            return reason.is_costly.then_some(reason.text);
        }
        // The length of a long win is only a bound, so only a win on the spot can be said to have been missed.
        (self.better.plies == Some(0) && self.better.winner() == Some(self.mover) && self.played.plies != Some(0))
            .then(|| "misses a win in 1".into())
    }

    /// How the move changes a proved result, and the moves that the win takes.
    fn changed_result(&self) -> Option<(String, u32)> {
        let Self { mover, played, better } = *self;
        if played.winner() == Some(mover.other()) {
            let moves = played.plies?.div_ceil(2);
            Some((format!("allows a win in {moves}"), moves))
        } else {
            let moves = better.plies.filter(|_| better.winner() == Some(mover))? / 2 + 1;
            Some((format!("misses a win in {moves}"), moves))
        }
    }
}
