//! The published figures are Fishtest's, as Stockfish's commit messages of 2020 and 2021 quote them.

use super::*;
use crate::random::Random;

fn sprt(settings: &str) -> Sprt {
    Sprt::parse(&settings.split(' ').map(String::from).collect::<Vec<_>>()).unwrap()
}

#[test]
fn elo_matches_published_values() {
    for (pairs, elo, error) in [([68, 841, 3086, 929, 76], 3.61, 3.3), ([68, 1582, 6836, 1458, 56], -2.57, 2.0)] {
        let [mean, low, high] = Pairs(pairs).score().unwrap().map(elo_of);
        assert!((mean - elo).abs() < 0.005 && ((high - low) / 2.0 - error).abs() < 0.05, "{mean} {low} {high}");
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
    ];
    for (settings, pairs, expected) in published {
        let ratio = sprt(settings).log_likelihood_ratio(&Pairs(pairs));
        assert!((ratio - expected).abs() < 0.01, "{settings}: {ratio}");
    }
    assert_eq!(sprt("alpha=0.05").bounds().map(|bound| (100.0 * bound).round()), [-294.0, 294.0]);
}

#[test]
fn the_sprt_errs_as_often_as_it_says() {
    const TESTS: usize = 1000;
    let (test, mut random) = (sprt("elo0=0 elo1=60"), Random::new(1));
    for (elo, truth) in [(0.0, Hypothesis::H0), (60.0, Hypothesis::H1)] {
        let mut run = || {
            let mut pairs = Pairs::default();
            while test.accepted(&pairs).is_none() {
                // One game in five is drawn.
                let mut points = || {
                    [0.1, -0.1]
                        .iter()
                        .zip([random.fraction(); 2])
                        .filter(|(shift, luck)| *luck < score_of(elo) + **shift)
                        .count()
                };
                pairs.0[points() + points()] += 1;
            }
            test.accepted(&pairs)
        };
        let errors = (0..TESTS).filter(|_| run() != Some(truth)).count();
        assert!((25..=70).contains(&errors), "{errors} errors in {TESTS} at {elo} Elo");
    }
}

#[test]
fn a_clean_sweep_still_has_an_interval() {
    assert_eq!(Pairs([0, 0, 0, 0, 50]).score(), Some([1.0, 0.94, 1.0]));
    assert_eq!(Pairs::default().score(), None);
}
