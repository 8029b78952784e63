//! The published figures are Fishtest's, as Stockfish's commit messages of 2020 and 2021 quote them.

use std::collections::HashMap;
use std::f64::consts::{LN_10, SQRT_2};

use super::fit::moments;
use super::pairs::{Pairs, elo_of, score_of};
use super::sprt::{Hypothesis, Model, Sprt};
use crate::util::random::Random;

const SCORES: [f64; 10] = [0.5, 0.55, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.97, 0.99];

fn sprt(settings: &str) -> Sprt {
    Sprt::parse(&settings.split(' ').map(String::from).collect::<Vec<_>>()).unwrap()
}

#[test]
fn elo_matches_published_values() {
    for (pairs, elo, error) in [([68, 841, 3086, 929, 76], 3.61, 3.3), ([68, 1582, 6836, 1458, 56], -2.57, 2.0)] {
        let [mean, low, high] = Pairs(pairs).score().unwrap().map(elo_of);
        assert!((mean - elo).abs() < 0.005 && ((high - low) / 2.0 - error).abs() < 0.1, "{mean} {low} {high}");
    }
}

#[test]
fn likelihood_ratios_match_published_values() {
    let published = [
        ("elo0=-0.25 elo1=1.25", [2101, 14139, 28236, 14517, 2127], 2.94),
        ("elo0=0.25 elo1=1.25", [5, 418, 6043, 506, 12], 2.92),
        ("elo0=-1.25 elo1=0.25", [55, 1033, 5020, 1140, 52], 2.95),
        ("elo0=-0.5 elo1=2.5 model=normalized", [72, 1857, 10505, 2029, 69], 2.94),
        ("elo0=0.5 elo1=3.5 model=normalized", [18, 1708, 27310, 1861, 27], 2.93),
        // These two are fastchess's. Its own test has 111.82 for the first, where the exact fit gives this.
        ("elo0=0 elo1=5 model=normalized", [0, 0, 0, 0, 5550], 111.80),
        ("elo0=0 elo1=2 model=normalized", [365, 16618, 36229, 16974, 390], 2.25),
    ];
    for (settings, pairs, expected) in published {
        let ratio = sprt(settings).log_likelihood_ratio(&Pairs(pairs));
        assert!((ratio - expected).abs() < 0.01, "{settings}: {ratio}");
    }
    assert_eq!(sprt("alpha=0.05").bounds().map(|bound| (100.0 * bound).round()), [-294.0, 294.0]);
}

/// How two engines' games go.
#[derive(Clone, Copy, Debug)]
struct Rivalry {
    score: f64,
    /// Of the draws that the score leaves room for.
    draws: f64,
    /// How much of the way to a sure result the opening favours one colour.
    bias: f64,
    /// The share of pairs whose second game ends as the first did.
    twins: f64,
}

impl Rivalry {
    fn kinds(score: f64) -> [Self; 5] {
        [(0.0, 0.0, 0.0), (0.3, 0.0, 0.0), (0.9, 0.0, 0.0), (0.1, 0.7, 0.0), (0.0, 0.0, 1.0)]
            .map(|(draws, bias, twins)| Self { score, draws, bias, twins })
    }

    fn shares(self) -> [f64; 5] {
        let room = |score: f64| score.min(1.0 - score);
        let [first, second] = [1.0, -1.0].map(|sign| {
            let score = self.score + sign * self.bias * room(self.score);
            let draws = 2.0 * self.draws * room(score);
            [1.0 - score - draws / 2.0, draws, score - draws / 2.0]
        });
        let mut shares = [0.0; 5];
        for (a, b) in (0..9).map(|index| (index / 3, index % 3)) {
            shares[a + b] += first[a] * ((1.0 - self.twins) * second[b] + self.twins * f64::from(a == b));
        }
        shares
    }

    fn play(shares: &[f64; 5], pairs: &mut Pairs, random: &mut Random) {
        let mut luck = random.fraction();
        let outcome = shares.iter().position(|share| {
            luck -= share;
            luck < 0.0
        });
        pairs.0[outcome.unwrap_or(4)] += 1;
    }
}

#[test]
fn the_interval_covers_the_true_score() {
    const MATCHES: usize = 1500;
    let (mut random, mut known) = (Random::new(1), HashMap::new());
    for (games, score) in [20, 100, 1000].into_iter().flat_map(|games| SCORES.map(|score| (games, score))) {
        for rivalry in Rivalry::kinds(score) {
            let shares = rivalry.shares();
            let covers = |_: &usize| {
                let mut pairs = Pairs::default();
                (0..games / 2).for_each(|_| Rivalry::play(&shares, &mut pairs, &mut random));
                let [_, low, high] = *known.entry(pairs.0).or_insert_with(|| pairs.score().unwrap());
                (low..=high).contains(&score)
            };
            let coverage = (0..MATCHES).filter(covers).count() as f64 / MATCHES as f64;
            assert!(coverage >= 0.94, "{coverage} for {games} games of {rivalry:?}");
            assert!(games < 1000 || score > 0.8 || rivalry.draws > 0.5 || coverage < 0.98, "too wide: {rivalry:?}");
        }
    }
}

#[test]
fn a_better_result_never_has_a_lower_bound() {
    for count in [1, 2, 20, 500, 30_000, 1_000_000_000] {
        let results = [[0, 0, 0, 0, count], [0, 0, 0, 1, count - 1], [0, 0, 1, 0, count - 1], [1, 0, 0, 0, count - 1]];
        let lows = results.map(|pairs| Pairs(pairs).score().unwrap()[1]);
        assert!(lows.is_sorted_by(|a, b| a >= b) && lows[0] < 1.0, "{lows:?}");
        assert!((lows[0].powf(count as f64) - 0.025).abs() < 0.003, "a clean sweep has Clopper and Pearson's bound");
    }
    assert_eq!(Pairs::default().score(), None);
}

#[test]
fn any_result_has_a_sound_interval_and_ratio() {
    let mut random = Random::new(2);
    for _ in 0..2000 {
        let pairs = Pairs([0; 5].map(|_| (random.word() >> (34 + random.below(30))) * random.below(2) as u64));
        let Some([mean, low, high]) = pairs.score() else { continue };
        assert!([0.0, low, mean, high, 1.0].is_sorted_by(|a, b| a <= &(b + 1e-12)) && low < high, "{pairs:?}");
        let elo = [1, 10, 300, 1000][random.below(4)];
        for model in ["logistic", "normalized"] {
            // Between opposite bounds, the ratio leans the way that a clear result does.
            let ratio = sprt(&format!("elo0=-{elo} elo1={elo} model={model}")).log_likelihood_ratio(&pairs);
            assert!(
                ratio.is_finite() && (elo > 10 || (low..high).contains(&0.5) || (ratio > 0.0) == (mean > 0.5)),
                "{pairs:?}"
            );
        }
    }
}

/// The rivalry of this kind whose strength is `elo` in the test's model.
fn rivalry_at(test: Sprt, kind: usize, elo: f64) -> [f64; 5] {
    let shares = |score| Rivalry::kinds(score)[kind].shares();
    let normalized = |score| (score - 0.5) / moments(&shares(score)).1.sqrt() * 800.0 / (SQRT_2 * LN_10);
    shares(match test.model {
        Model::Logistic => score_of(elo),
        Model::Normalized => {
            (5000..9999).map(|step| f64::from(step) / 1e4).find(|&score| normalized(score) >= elo).unwrap()
        }
    })
}

fn errs_as_often_as_it_says(settings: &str) {
    const TESTS: usize = 1000;
    let (test, mut random, mut known) = (sprt(settings), Random::new(1), HashMap::new());
    for (kind, (elo, truth)) in [0, 1, 3]
        .into_iter()
        .flat_map(|kind| [(kind, (test.elo0, Hypothesis::H0)), (kind, (test.elo1, Hypothesis::H1))])
    {
        let shares = rivalry_at(test, kind, elo);
        let mut run = || {
            let mut pairs = Pairs::default();
            loop {
                Rivalry::play(&shares, &mut pairs, &mut random);
                if let Some(accepted) = *known.entry(pairs.0).or_insert_with(|| test.accepted(&pairs)) {
                    return accepted;
                }
            }
        };
        let errors = (0..TESTS).filter(|_| run() != truth).count();
        // A rate of 5% gives more than 68 errors in one run of 200.
        assert!((20..=68).contains(&errors), "{errors} errors in {TESTS} at {elo} Elo, in rivalry {kind}");
    }
}

#[test]
fn the_logistic_sprt_errs_as_often_as_it_says() {
    errs_as_often_as_it_says("elo0=0 elo1=60");
}

#[test]
fn the_normalized_sprt_errs_as_often_as_it_says() {
    errs_as_often_as_it_says("elo0=0 elo1=70 model=normalized");
}
