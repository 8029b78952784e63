//! The properties of one node.

/// A property with several values stands once for each.
#[derive(Default)]
pub struct Node(pub Vec<(String, String)>);

impl Node {
    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.trim())
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).next()
    }

    /// The moves that are made here, with their letters. An empty one is the pass of a side that has lost.
    pub fn actions(&self) -> impl Iterator<Item = (Letter, &str)> {
        let of = |letter: Letter| self.values(letter.name()).map(move |text| (letter, text));
        of(Letter::B).chain(of(Letter::W)).filter(|(_, text)| !text.is_empty())
    }

    pub fn has_setup(&self) -> bool {
        ["AB", "AW", "AE", "AA"].iter().any(|name| self.value(name).is_some())
    }
}

/// SGF's colours. Which side each stands for depends on the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Letter {
    B,
    W,
}

impl Letter {
    pub fn starting(text: &str) -> Option<Self> {
        [Self::B, Self::W].into_iter().find(|letter| text.to_ascii_uppercase().starts_with(letter.name()))
    }

    pub fn name(self) -> &'static str {
        ["B", "W"][self as usize]
    }

    pub fn other(self) -> Self {
        [Self::W, Self::B][self as usize]
    }
}
