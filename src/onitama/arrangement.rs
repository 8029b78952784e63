//! The 30 ways in which a game's five cards can lie.

/// One of a game's five cards, counted in alphabetical order.
pub type Slot = usize;

/// Which slot lies where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrangement(u8);

/// For each arrangement: the mover's two slots, the opponent's two, and the side card's.
const SLOTS: [[u8; 5]; 32] = {
    let mut slots = [[0; 5]; 32];
    let (mut found, mut code) = (0, 0u32);
    while found < Arrangement::COUNT {
        let [a, b, c, d, e] = [code / 625, code / 125 % 5, code / 25 % 5, code / 5 % 5, code % 5];
        if a < b && c < d && (1 << a | 1 << b | 1 << c | 1 << d | 1 << e) == 31 {
            slots[found] = [a as u8, b as u8, c as u8, d as u8, e as u8];
            found += 1;
        }
        code += 1;
    }
    slots
};

/// The arrangement that the opponent sees after the mover's first or second card is used.
const NEXT: [[Arrangement; 2]; 32] = {
    let mut next = [[Arrangement(0); 2]; 32];
    let mut index = 0;
    while index < Arrangement::COUNT {
        let [first, second, their_first, their_second, _] = SLOTS[index];
        next[index] =
            [Arrangement::of([their_first, their_second], first), Arrangement::of([their_first, their_second], second)];
        index += 1;
    }
    next
};

impl Arrangement {
    pub const COUNT: usize = 30;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// The arrangement with the mover's `hand`, lower slot first, and the side card in slot `side`.
    pub const fn of(hand: [u8; 2], side: u8) -> Self {
        let mut index = 0;
        while SLOTS[index][0] != hand[0] || SLOTS[index][1] != hand[1] || SLOTS[index][4] != side {
            index += 1;
        }
        Self(index as u8)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0 & 31)
    }

    /// The mover's hand for 0 and the opponent's for 1, lower slot first.
    #[inline(always)]
    pub fn hand(self, who: usize) -> [Slot; 2] {
        let slots = &SLOTS[self.index()];
        [slots[2 * who].into(), slots[2 * who + 1].into()]
    }

    #[inline(always)]
    pub fn side_card(self) -> Slot {
        SLOTS[self.index()][4].into()
    }

    /// The mover must hold `used`.
    #[inline(always)]
    pub fn after(self, used: Slot) -> Self {
        NEXT[self.index()][usize::from(used == self.hand(0)[1])]
    }
}
