//! What a review spends on an ordinary position.

use std::time::Duration;

use crate::engine::{Engine, EngineError, Variant};
use crate::search::{Limits, Options};

/// Chosen so that a search takes about the same time in both games.
fn default_nodes(variant: Variant) -> u64 {
    if variant == Variant::Onitama { 1_500_000 } else { 300_000 }
}

/// The ordinary searches that a review may spend for each position that its quick search does not prove. Onitama's is
/// lower because its short games get a larger budget in another way.
pub(super) fn budget_per_position(variant: Variant) -> f64 {
    if variant == Variant::Onitama { 2.3 } else { 2.7 }
}

/// The length of an ordinary search. If neither limit is set, it is the default number of nodes.
#[derive(Clone, Copy)]
pub struct Effort {
    pub mebibytes: usize,
    pub nodes: Option<u64>,
    pub movetime: Option<Duration>,
}

impl Default for Effort {
    fn default() -> Self {
        Self { mebibytes: 32, nodes: None, movetime: None }
    }
}

impl Effort {
    pub fn engine(self, options: Options) -> Result<Engine, EngineError> {
        Engine::with(options, self.mebibytes)
    }

    fn nodes(self, variant: Variant) -> Option<u64> {
        self.nodes.or(self.movetime.is_none().then(|| default_nodes(variant)))
    }

    pub(super) fn preview(variant: Variant) -> Self {
        Self { nodes: Some(default_nodes(variant) / 8), ..Self::default() }
    }

    /// For a search of `scale` times the ordinary length.
    pub(super) fn limits(self, variant: Variant, scale: f64) -> Limits {
        let nodes = self.nodes(variant).map(|nodes| (nodes as f64 * scale).ceil() as u64);
        Limits { nodes, movetime: self.movetime.map(|time| time.mul_f64(scale)), ..Limits::default() }
    }

    /// Whether it may search more than the default does.
    pub(super) fn is_deeper(self, variant: Variant) -> bool {
        self.nodes(variant).is_none_or(|nodes| nodes > default_nodes(variant))
    }

    /// The value of the tag `AnalysisEngine`.
    pub(super) fn to_tag(self, variant: Variant) -> String {
        let nodes = self.nodes(variant).map(|nodes| format!(", {nodes} nodes"));
        let time = self.movetime.map(|time| format!(", {} ms", time.as_millis()));
        format!("kyudo {}{}", env!("CARGO_PKG_VERSION"), String::from_iter(nodes.into_iter().chain(time)))
    }

    /// `None` if the tag is another program's.
    pub(super) fn from_tag(tag: &str) -> Option<Self> {
        let limits = tag.strip_prefix("kyudo")?.split(", ");
        let limit = |unit: &str| limits.clone().find_map(|limit| limit.strip_suffix(unit)?.parse().ok());
        Some(Self { nodes: limit(" nodes"), movetime: limit(" ms").map(Duration::from_millis), ..Self::default() })
    }
}
