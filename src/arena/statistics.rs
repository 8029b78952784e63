//! Elo and the sequential probability ratio test, from pairs of games.
//!
//! The two games of an opening are not independent, so the pair is the unit: the pentanomial model.

use std::array::from_fn;
use std::f64::consts::{LN_10, SQRT_2};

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
        let mut reversed = *self;
        reversed.0.reverse();
        Some([moments(&self.0.map(|pairs| pairs as f64 / count)).0, self.lower_bound(), 1.0 - reversed.lower_bound()])
    }

    /// Gaffke's bound: add one pair that is lost outright, weigh the pairs at random, and take the
    /// mean that only 2.5% fall below. For pairs that are all won or lost outright, this is the
    /// Clopper-Pearson bound. The tail comes from the saddlepoint approximation.
    fn lower_bound(mut self) -> f64 {
        self.0[0] += 1;
        let counts = self.0.map(|pairs| pairs as f64);
        let is_too_low = |bound: f64| {
            let gaps = PAIR_SCORES.map(|score| score - bound);
            let multiplier = multiplier(&counts, gaps);
            let sum =
                |term: fn(f64) -> f64| (0..5).map(|index| counts[index] * term(multiplier * gaps[index])).sum::<f64>();
            let (deviations, curvature) = ((2.0 * sum(f64::ln_1p)).sqrt(), sum(|tilt| (tilt / (1.0 + tilt)).powi(2)));
            deviations + (curvature.sqrt() / deviations).ln() / deviations > NORMAL_95
        };
        match moments(&counts.map(|pairs| pairs / self.count() as f64)) {
            (0.0, _) => 0.0,
            (mean, _) => bisect(0.0, mean, is_too_low),
        }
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

/// The number between `low` and `high` at which `is_too_low` turns false.
fn bisect(mut low: f64, mut high: f64, is_too_low: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..52 {
        let middle = (low + high) / 2.0;
        *(if is_too_low(middle) { &mut low } else { &mut high }) = middle;
    }
    (low + high) / 2.0
}

/// The Lagrange multiplier of [`best_fit`].
fn multiplier(shares: &[f64; 5], gaps: [f64; 5]) -> f64 {
    let (least, most) = (gaps.into_iter().fold(0.0, f64::min), gaps.into_iter().fold(0.0, f64::max));
    let average = |multiplier: f64| {
        shares.iter().zip(gaps).map(|(share, gap)| share * gap / (1.0 + multiplier * gap)).sum::<f64>()
    };
    bisect(-1.0 / most, -1.0 / least, |multiplier| average(multiplier) > 0.0)
}

/// The distribution that fits `shares` best among those under which `gaps`, which must have both
/// signs, average 0.
fn best_fit(shares: &[f64; 5], gaps: [f64; 5]) -> [f64; 5] {
    let multiplier = multiplier(shares, gaps);
    from_fn(|index| shares[index] / (1.0 + multiplier * gaps[index]))
}

/// The best fit whose mean is `t` deviations above a half. That condition is not linear, so it is
/// made so around the last fit until the fits settle.
fn best_normalized_fit(shares: &[f64; 5], t: f64) -> [f64; 5] {
    // Starting from moments that meet the condition keeps every step solvable.
    let mut deviation = 0.125f64.sqrt().min(0.25 / t.abs());
    let (mut mean, mut fit) = (0.5 + t * deviation, *shares);
    for _ in 0..100 {
        let gap = |score: f64| score - 0.5 - t * deviation * (1.0 + ((score - mean) / deviation).powi(2)) / 2.0;
        fit = best_fit(shares, PAIR_SCORES.map(gap));
        let (next, variance) = moments(&fit);
        let change = (next - mean).abs() + (variance.sqrt() - deviation).abs();
        (mean, deviation) = (next, variance.sqrt());
        if change < 1e-9 {
            break;
        }
    }
    fit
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
            Model::Logistic => best_fit(&shares, PAIR_SCORES.map(|score| score - score_of(elo))),
            Model::Normalized => best_normalized_fit(&shares, elo * SQRT_2 * LN_10 / 800.0),
        };
        let (fit0, fit1) = (fit(self.elo0), fit(self.elo1));
        pairs.count() as f64 * (0..5).map(|index| shares[index] * (fit1[index] / fit0[index]).ln()).sum::<f64>()
    }

    pub fn accepted(&self, pairs: &Pairs) -> Option<Hypothesis> {
        let (ratio, [lower, upper]) = (self.log_likelihood_ratio(pairs), self.bounds());
        (ratio <= lower).then_some(Hypothesis::H0).or((ratio >= upper).then_some(Hypothesis::H1))
    }
}

#[cfg(test)]
mod tests;
