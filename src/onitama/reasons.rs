//! Says in plain words what a line of Onitama costs the side that starts it.

use super::position::{Position, THEM, US};
use crate::game::Side;
use crate::search::Reason;
use crate::util::bits::{Bitboard32, Bits};
use crate::util::text::in_words;

/// This many threats to win in one line are an attack.
const ATTACK_THREATS: usize = 2;

pub fn reason(played: &[Position], better: &[Position]) -> Option<Reason> {
    let material = material_reason(played, better).map(|text| Reason { text, is_costly: true });
    let other = || attack_reason(played, better).or_else(|| control_reason(played, better));
    material.or_else(|| other().map(|text| Reason { text, is_costly: false }))
}

fn material_reason(played: &[Position], better: &[Position]) -> Option<String> {
    let mover = played[0].turn;
    let pawn_lead = |position: &Position| lead(position, mover, Position::pawns);
    // A line may end in the middle of an exchange, so a loss or a gain must hold in both of its last positions.
    let last_leads = |line: &[Position]| [1, 2].map(|back| pawn_lead(&line[line.len().saturating_sub(back)]));
    let (before, [one, other]) = (pawn_lead(&played[0]), last_leads(played));
    let (after, instead) = (one.max(other), last_leads(better).into_iter().min()?);
    match (before.min(instead) - after, instead - after) {
        (lost @ 1.., _) => Some(format!("loses {}", in_words(lost.cast_unsigned(), "pawn"))),
        (_, missed @ 1..) => Some(format!("misses the chance to win {}", in_words(missed.cast_unsigned(), "pawn"))),
        _ => None,
    }
}

fn attack_reason(played: &[Position], better: &[Position]) -> Option<String> {
    let threats = |line: &[Position], victim: Side| {
        line[1..]
            .iter()
            .filter(|position| position.turn == victim && !position.is_over() && position.is_threatened())
            .count()
    };
    let is_attacked = |victim: Side, [line, other]: [&[Position]; 2]| {
        threats(line, victim) >= ATTACK_THREATS && threats(line, victim) > threats(other, victim)
    };
    if is_attacked(played[0].turn, [played, better]) {
        Some("allows a series of threats to win".into())
    } else {
        is_attacked(played[0].turn.other(), [better, played]).then(|| "misses a series of threats to win".into())
    }
}

/// The lines are compared after the same number of plies, by the squares that each side attacks.
fn control_reason(played: &[Position], better: &[Position]) -> Option<String> {
    let plies = played.len().min(better.len()) - 1;
    let control = |line: &[Position]| lead(&line[plies], line[0].turn, Position::attacks);
    (control(played) < control(better)).then(|| "loses control of squares".into())
}

/// How many more squares the set `of` has for `side` than for its opponent.
fn lead(position: &Position, side: Side, of: fn(&Position, usize) -> Bitboard32) -> i32 {
    let lead = of(position, US).count() as i32 - of(position, THEM).count() as i32;
    if position.turn == side { lead } else { -lead }
}
