//! Distributions over the five outcomes of a pair, fitted under a condition.

use std::array::from_fn;

pub const PAIR_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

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

/// The distribution that fits `shares` best among those under which `gaps`, which must have both
/// signs, average 0.
pub fn best_fit(shares: &[f64; 5], gaps: [f64; 5]) -> [f64; 5] {
    let multiplier = multiplier(shares, gaps);
    from_fn(|index| shares[index] / (1.0 + multiplier * gaps[index]))
}

/// The best fit whose mean is `t` deviations above a half. That condition is not linear, so it is
/// made so around the last fit until the fits settle.
pub fn best_normalized_fit(shares: &[f64; 5], t: f64) -> [f64; 5] {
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
