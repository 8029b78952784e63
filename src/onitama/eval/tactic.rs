//! Facts that the network cannot find from the squares, since each asks whether any square meets several conditions.

/// Something that a side could do if it were to move. Their order is that of the weights.
///
/// A square is *unguarded* if the enemy does not attack it, and *safe* if it is that, or has two attackers against one.
/// A *flight* is a step of the master to an unguarded square. Checks and threats are a pawn's.
#[derive(Clone, Copy, Debug)]
pub enum Tactic {
    /// Take an unguarded pawn.
    PawnToWin,
    /// Take a pawn with two attackers against at most one defender.
    PawnOutnumbered,
    /// Attack a pawn with the card that it takes next, without a step.
    PawnByNextCard,
    /// Attack the master in the same way.
    CheckByNextCard,
    Check,
    UnguardedCheck,
    SafeCheck,
    CapturingCheck,
    /// Give a safe check from a square that also threatens a pawn.
    Fork,
    /// Threaten a pawn from an unguarded square.
    PawnThreat,
    /// Take a flight that ends one step from the enemy temple.
    Doorstep,
    /// Take a flight that may end two steps from it, depending on the cards to come.
    Approach,
    /// Take a flight that the enemy's next card does not attack either.
    LastingFlight,
    TwoFlights,
    FlightByEachCard,
    /// Make a flight or a safe pawn move with either card, so that neither has to be kept.
    FreeHand,
}
