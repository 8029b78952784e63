//! Pentanomial results: the mean score of pairs of games, its confidence interval, and conversion to Elo.

use serde::Serialize;

use super::sprt::{PAIR_SCORES, bisect, moments, multiplier};

/// Half the width of a normal distribution's 95% interval, in standard deviations.
pub const NORMAL_95: f64 = 1.959_964;

pub fn elo_of(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

pub fn score_of(elo: f64) -> f64 {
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

    /// The likelihood of superiority (LOS), by the normal approximation.
    pub fn superiority(&self) -> Option<f64> {
        let sum = |power: i32| {
            self.0.iter().zip(PAIR_SCORES).map(|(&pairs, score)| pairs as f64 * (score - 0.5).powi(power)).sum::<f64>()
        };
        let deviations = if sum(2) > 0.0 { sum(1) / sum(2).sqrt() } else { 0.0 };
        (self.count() > 0).then(|| libm::erfc(-deviations / std::f64::consts::SQRT_2) / 2.0)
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

    /// The frequency of each outcome. An unseen outcome gets a tiny one, so that likelihoods stay finite.
    pub fn shares(&self) -> [f64; 5] {
        let counts = self.0.map(|pairs| (pairs as f64).max(1e-3));
        counts.map(|pairs| pairs / counts.iter().sum::<f64>())
    }
}
