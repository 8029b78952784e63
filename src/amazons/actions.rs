//! Amazons for an agent. A turn is three actions, each a square: the amazon, its destination and the arrow.

use super::board::Move;
use super::position::Position;
use crate::game::{Actions, Encoding, Rules, Symmetry, fill_planes};
use crate::util::bits::{Bitboard128, Bits, Square};

fn square_of(action: usize) -> Square {
    Square(action as u8)
}

impl Encoding for Position {
    fn observation_shape(&self) -> [usize; 3] {
        [5, self.geometry.ranks.into(), self.geometry.files.into()]
    }

    fn action_count(&self) -> usize {
        usize::from(self.geometry.ranks) * usize::from(self.geometry.files)
    }

    fn observe(&self, begun: &[usize], planes: &mut [u8]) {
        let [from, to] =
            [0, 1].map(|index| begun.get(index).map_or(Bits::NONE, |&action| Bits::bit(square_of(action))));
        let (ours, moving) =
            if begun.len() < 2 { (self.board.ours, from) } else { (self.board.ours ^ from ^ to, Bits::NONE) };
        let burnt: Bitboard128 = self.geometry.all & !self.board.unburnt();
        fill_planes(planes, self.action_count(), &[ours, self.board.theirs, burnt, moving, to]);
    }

    fn for_each_action(&self, begun: &[usize], take: impl FnMut(usize)) {
        let squares = match *begun {
            [] => self.board.ours & self.geometry.dilate(self.board.empty),
            [from] => self.geometry.queen_reach(square_of(from), self.board.empty),
            [from, to, ..] => self.board.arrows(self.geometry, square_of(from), square_of(to)),
        };
        squares.squares().map(Square::index).for_each(take);
    }

    fn move_of(&self, actions: &[usize]) -> Option<Move> {
        let [from, to, arrow] = <[usize; 3]>::try_from(actions).ok()?.map(square_of);
        Some(Move { from, to, arrow })
    }

    fn actions_of(&self, action: Move) -> Actions {
        self.digits(action).into()
    }

    fn symmetries(&self) -> Vec<Symmetry> {
        let [_, ranks, files] = self.observation_shape();
        // The bits of `way` flip the files, flip the ranks, and swap the two, which needs a square board.
        let symmetry = |way: usize| {
            let source = |square: usize| {
                let (file, rank) = (square % files, square / files);
                let (file, rank) = if way & 4 == 0 { (file, rank) } else { (rank, file) };
                let file = if way & 1 == 0 { file } else { files - 1 - file };
                file + files * if way & 2 == 0 { rank } else { ranks - 1 - rank }
            };
            let squares = Vec::from_iter((0..ranks * files).map(source));
            Symmetry { actions: squares.clone(), squares }
        };
        (0..if ranks == files { 8 } else { 4 }).map(symmetry).collect()
    }
}
