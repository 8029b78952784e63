//! The sequential probability ratio test, and the fitted distributions over a pair's five outcomes that it compares.

use std::array::from_fn;
use std::f64::consts::{LN_10, SQRT_2};

use serde::Serialize;

use super::pairs::{Pairs, score_of};
use crate::util::words::read_settings;

pub const PAIR_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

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
        let usage = "--sprt takes elo0=, elo1=, alpha=, beta= and model=logistic|normalized";
        read_settings(settings, usage, |key, value| {
            match (key, value) {
                ("elo0", _) => test.elo0 = value.parse().ok()?,
                ("elo1", _) => test.elo1 = value.parse().ok()?,
                ("alpha", _) => test.alpha = value.parse().ok()?,
                ("beta", _) => test.beta = value.parse().ok()?,
                ("model", "logistic") => test.model = Model::Logistic,
                ("model", "normalized") => test.model = Model::Normalized,
                _ => return None,
            }
            Some(())
        })?;
        let is_rate = |rate: f64| 0.0 < rate && rate < 0.5;
        let is_ordered = -1000.0 <= test.elo0 && test.elo0 < test.elo1 && test.elo1 <= 1000.0;
        if !(is_ordered && is_rate(test.alpha) && is_rate(test.beta)) {
            return Err("--sprt needs elo0 below elo1, both within ±1000, and alpha and beta between 0 and 0.5".into());
        }
        Ok(test)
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

/// The mean and variance of a pair's score.
pub fn moments(shares: &[f64; 5]) -> (f64, f64) {
    let mean: f64 = shares.iter().zip(PAIR_SCORES).map(|(share, score)| share * score).sum();
    (mean, shares.iter().zip(PAIR_SCORES).map(|(share, score)| share * (score - mean).powi(2)).sum())
}

/// The number between `low` and `high` at which `is_too_low` turns false.
pub fn bisect(mut low: f64, mut high: f64, is_too_low: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..52 {
        let middle = (low + high) / 2.0;
        *(if is_too_low(middle) { &mut low } else { &mut high }) = middle;
    }
    (low + high) / 2.0
}

/// The Lagrange multiplier of [`best_fit`].
pub fn multiplier(shares: &[f64; 5], gaps: [f64; 5]) -> f64 {
    let (least, most) = (gaps.into_iter().fold(0.0, f64::min), gaps.into_iter().fold(0.0, f64::max));
    let average = |multiplier: f64| {
        shares.iter().zip(gaps).map(|(share, gap)| share * gap / (1.0 + multiplier * gap)).sum::<f64>()
    };
    bisect(-1.0 / most, -1.0 / least, |multiplier| average(multiplier) > 0.0)
}

/// The maximum-likelihood distribution for `shares`, under the constraint that the expected value of `gaps` is 0.
/// `gaps` must include both signs.
fn best_fit(shares: &[f64; 5], gaps: [f64; 5]) -> [f64; 5] {
    let multiplier = multiplier(shares, gaps);
    from_fn(|index| shares[index] / (1.0 + multiplier * gaps[index]))
}

/// The best fit whose mean is `t` standard deviations above ½. That constraint is not linear, so it is linearised
/// around the previous fit until the fits converge.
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
