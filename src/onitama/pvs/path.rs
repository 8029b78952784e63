//! The positions on the way from the root, for seeing in one step whether one recurs.

const SLOTS: usize = 1024;

/// Two positions that share a slot hide the earlier one, which costs a cut and nothing else.
pub struct SearchPath(Box<[u64; SLOTS]>);

impl SearchPath {
    pub fn new(root: u64) -> Self {
        let mut path = Self(Box::new([0; SLOTS]));
        path.enter(root);
        path
    }

    #[inline(always)]
    pub fn contains(&self, hash: u64) -> bool {
        self.0[hash as usize % SLOTS] == hash
    }

    /// Returns what [`Self::leave`] must put back.
    #[inline(always)]
    pub fn enter(&mut self, hash: u64) -> u64 {
        std::mem::replace(&mut self.0[hash as usize % SLOTS], hash)
    }

    #[inline(always)]
    pub fn leave(&mut self, hash: u64, hidden: u64) {
        self.0[hash as usize % SLOTS] = hidden;
    }
}
