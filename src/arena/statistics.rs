//! Elo and the sequential probability ratio test, from pairs of games.
//!
//! The two games of an opening are not independent, so the pair is the unit: the pentanomial model.

use std::f64::consts::LN_10;

use serde::Serialize;

use crate::text::quote;

/// A normal variable is within this many deviations of its mean 95 times in 100.
const NORMAL_95: f64 = 1.959_964;
const PAIR_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

pub fn elo_of(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

fn score_of(elo: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(-elo / 400.0))
}

/// How many pairs gave 0, ½, 1, 1½ and 2 points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Pairs(pub [u64; 5]);

impl Pairs {
    pub fn count(&self) -> u64 {
        self.0.iter().sum()
    }

    /// The mean score with the two ends of its 95% interval.
    pub fn score(&self) -> Option<[f64; 3]> {
        let count = (self.count() > 0).then_some(self.count() as f64)?;
        let (mean, variance) = moments(&self.0.map(|pairs| pairs as f64 / count));
        let (below, above) = if self.0.contains(&self.count()) {
            // What never happened in n tries still may, about three times in n.
            (mean * 3.0 / count, (1.0 - mean) * 3.0 / count)
        } else {
            let error = NORMAL_95 * (variance / count).sqrt();
            (error, error)
        };
        Some([mean, (mean - below).max(0.0), (mean + above).min(1.0)])
    }

    /// The share of each outcome, with none quite impossible.
    fn shares(&self) -> [f64; 5] {
        let counts = self.0.map(|pairs| (pairs as f64).max(1e-3));
        counts.map(|pairs| pairs / counts.iter().sum::<f64>())
    }
}

fn moments(shares: &[f64; 5]) -> (f64, f64) {
    let mean: f64 = shares.iter().zip(PAIR_SCORES).map(|(share, score)| share * score).sum();
    (mean, shares.iter().zip(PAIR_SCORES).map(|(share, score)| share * (score - mean).powi(2)).sum())
}

/// The log-likelihood per pair of the distribution with this `mean` that fits `shares` best,
/// relative to `shares` themselves. Its Lagrange multiplier is found by bisection.
fn best_fit(shares: &[f64; 5], mean: f64) -> f64 {
    let terms = || shares.iter().zip(PAIR_SCORES).map(|(share, score)| (share, score - mean));
    let (mut low, mut high) = (-1.0 / (1.0 - mean), 1.0 / mean);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        let slope: f64 = terms().map(|(share, gap)| share * gap / (1.0 + middle * gap)).sum();
        *(if slope > 0.0 { &mut low } else { &mut high }) = middle;
    }
    -terms().map(|(share, gap)| share * (1.0 + low * gap).ln()).sum::<f64>()
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    Logistic,
    /// Elo in units of the results' own spread, as fastchess and Fishtest use it.
    Normalized,
}

/// A test of "the first engine is `elo0` stronger" against "it is `elo1` stronger".
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Sprt {
    pub elo0: f64,
    pub elo1: f64,
    pub alpha: f64,
    pub beta: f64,
    pub model: Model,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Hypothesis {
    H0,
    H1,
}

impl Sprt {
    pub fn parse(settings: &[String]) -> Result<Self, String> {
        let mut test = Self { elo0: 0.0, elo1: 10.0, alpha: 0.05, beta: 0.05, model: Model::Logistic };
        for setting in settings {
            let wrong = || {
                format!(
                    "--sprt takes elo0=, elo1=, alpha=, beta= and model=logistic|normalized, not {}",
                    quote(setting)
                )
            };
            let lower = setting.to_ascii_lowercase();
            let (key, value) = lower.split_once('=').ok_or_else(wrong)?;
            match (key, value, value.parse()) {
                ("elo0", _, Ok(number)) => test.elo0 = number,
                ("elo1", _, Ok(number)) => test.elo1 = number,
                ("alpha", _, Ok(number)) => test.alpha = number,
                ("beta", _, Ok(number)) => test.beta = number,
                ("model", "logistic", _) => test.model = Model::Logistic,
                ("model", "normalized", _) => test.model = Model::Normalized,
                _ => return Err(wrong()),
            }
        }
        let is_rate = |rate: f64| 0.0 < rate && rate < 0.5;
        let sound = -1000.0 <= test.elo0
            && test.elo0 < test.elo1
            && test.elo1 <= 1000.0
            && is_rate(test.alpha)
            && is_rate(test.beta);
        sound
            .then_some(test)
            .ok_or("--sprt needs elo0 below elo1, both within ±1000, and alpha and beta between 0 and 0.5".into())
    }

    /// The log-likelihood ratios at which the test accepts H0 and H1.
    pub fn bounds(&self) -> [f64; 2] {
        [(self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln()]
    }

    pub fn log_likelihood_ratio(&self, pairs: &Pairs) -> f64 {
        let shares = pairs.shares();
        let fit = |elo: f64| match self.model {
            Model::Logistic => best_fit(&shares, score_of(elo)),
            Model::Normalized => {
                let (mean, variance) = moments(&shares);
                let gap = (mean - 0.5) / variance.sqrt() - elo * LN_10 / 800.0 * 2f64.sqrt();
                -(1.0 + gap * gap).ln() / 2.0
            }
        };
        pairs.count() as f64 * (fit(self.elo1) - fit(self.elo0))
    }

    pub fn accepted(&self, pairs: &Pairs) -> Option<Hypothesis> {
        let (ratio, [lower, upper]) = (self.log_likelihood_ratio(pairs), self.bounds());
        (ratio <= lower).then_some(Hypothesis::H0).or((ratio >= upper).then_some(Hypothesis::H1))
    }
}

#[cfg(test)]
mod tests;
