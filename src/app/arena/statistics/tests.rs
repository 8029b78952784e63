//! The published figures are Fishtest's, as Stockfish's commit messages of 2020 and 2021 quote them.

use std::collections::HashMap;
use std::f64::consts::{LN_10, SQRT_2};

use super::pairs::{Pairs, elo_of, score_of};
use super::ratings::{Matchup, ratings};
use super::sprt::{Hypothesis, Model, Sprt, moments};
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

/// A model of the results between two engines.
#[derive(Clone, Copy, Debug)]
struct Rivalry {
    score: f64,
    /// The draw rate, as a share of the most that the score allows.
    draws: f64,
    /// How strongly the opening favours one colour, from 0 to 1.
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
        // At a true error rate of 5%, only one run in 200 has more than 68 errors.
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

/// A tournament: the true ratings, who meets whom, and the games of each pairing.
struct Design {
    name: &'static str,
    truth: fn(&mut Random) -> Vec<f64>,
    meet: fn(usize, usize) -> bool,
    games: usize,
}

fn between(low: f64, high: f64, random: &mut Random) -> f64 {
    low + (high - low) * random.fraction()
}

/// Each of six players scores 80 to 90% against the one below.
fn ladder(random: &mut Random) -> Vec<f64> {
    let climb = |elo: &f64| Some(elo + elo_of(between(0.8, 0.9, random)));
    std::iter::successors(Some(0.0), climb).take(6).collect()
}

fn field(random: &mut Random) -> Vec<f64> {
    (0..6).map(|_| between(-200.0, 200.0, random)).collect()
}

/// The first player wins all 20 games of a pairing about half of the time.
fn one_far_ahead(random: &mut Random) -> Vec<f64> {
    [between(500.0, 700.0, random)].into_iter().chain((0..4).map(|_| between(-100.0, 100.0, random))).collect()
}

const DESIGNS: [Design; 9] = [
    Design { name: "ladder", truth: ladder, meet: |a, b| a + 1 == b, games: 40 },
    Design { name: "ladder", truth: ladder, meet: |a, b| a + 1 == b, games: 200 },
    Design { name: "gauntlet", truth: field, meet: |a, _| a == 0, games: 20 },
    Design { name: "gauntlet", truth: field, meet: |a, _| a == 0, games: 200 },
    Design { name: "round robin", truth: field, meet: |_, _| true, games: 4 },
    Design { name: "round robin", truth: field, meet: |_, _| true, games: 10 },
    Design { name: "round robin", truth: field, meet: |_, _| true, games: 100 },
    Design { name: "round robin with sweeps", truth: one_far_ahead, meet: |_, _| true, games: 20 },
    Design { name: "gauntlet with sweeps", truth: one_far_ahead, meet: |a, _| a == 0, games: 20 },
];

/// The share of the intervals that cover the true rating. Every other tournament has its last player as the anchor.
fn rating_coverage(design: &Design, kind: usize, random: &mut Random) -> f64 {
    const TOURNAMENTS: usize = 3000;
    let (mut covered, mut intervals) = (0, 0);
    for tournament in 0..TOURNAMENTS {
        let truth = (design.truth)(random);
        let (size, mean) = (truth.len(), truth.iter().sum::<f64>() / truth.len() as f64);
        let mut matchups = Vec::new();
        for (a, b) in (0..size).flat_map(|b| (0..b).map(move |a| (a, b))).filter(|&(a, b)| (design.meet)(a, b)) {
            let (shares, mut pairs) = (Rivalry::kinds(score_of(truth[a] - truth[b]))[kind].shares(), Pairs::default());
            (0..design.games / 2).for_each(|_| Rivalry::play(&shares, &mut pairs, random));
            matchups.push(Matchup { players: [a, b], pairs, singles: [0; 3] });
        }
        let anchor = (tournament % 2 == 1).then_some((size - 1, truth[size - 1] - mean));
        let fitted = ratings(size, &matchups, anchor);
        for (rating, truth) in fitted.iter().zip(&truth).take(size - usize::from(anchor.is_some())) {
            let [low, high] = rating.unwrap().interval.unwrap();
            covered += usize::from((low..=high).contains(&(truth - mean)));
            intervals += 1;
        }
    }
    covered as f64 / intervals as f64
}

/// With `--nocapture` it prints the table of docs/internals/statistics.md.
#[test]
fn the_ratings_intervals_cover_the_true_ratings() {
    let mut random = Random::new(1);
    for design in &DESIGNS {
        let coverages = [0, 1, 2, 3, 4].map(|kind| 100.0 * rating_coverage(design, kind, &mut random));
        println!(
            "| {} | {} | {} |",
            design.name,
            design.games,
            coverages.map(|share| format!("{share:.1}")).join(" | ")
        );
        assert!(coverages.iter().all(|share| (93.0..=97.0).contains(share)));
    }
}

#[test]
fn ratings_are_exact_where_the_games_leave_no_choice() {
    // With the virtual game, 7 wins and 2 losses are odds of 3 to 1, and a sweep of 13 games 27 to 1.
    let matchup = |players, singles| Matchup { players, pairs: Pairs::default(), singles };
    let matchups = [matchup([0, 2], [2, 0, 7]), matchup([2, 3], [0, 0, 13]), matchup([1, 4], [0, 5, 0])];
    let fitted = ratings(6, &matchups, Some((3, 1000.0)));
    let step = elo_of(0.75);
    for (player, group, elo) in [(0, 0, 1000.0 + 4.0 * step), (2, 0, 1000.0 + 3.0 * step), (3, 0, 1000.0), (1, 1, 0.0)]
    {
        let rating = fitted[player].unwrap();
        assert!(rating.group == group && (rating.elo - elo).abs() < 1e-6, "{player}: {rating:?}");
    }
    assert!(fitted[5].is_none() && fitted[3].unwrap().interval == Some([1000.0; 2]));
}

#[test]
fn any_tournament_has_finite_ratings_that_explain_each_score() {
    let mut random = Random::new(3);
    for _ in 0..500 {
        // A ring, so that each matchup has the same share of the virtual games.
        let size = 3 + random.below(20);
        let mut matchup = |first: usize| {
            let singles = [0; 3].map(|_| (random.word() >> (44 + random.below(20))) * random.below(2) as u64);
            Matchup { players: [first, (first + 1) % size], pairs: Pairs([0, 0, 0, 0, 1]), singles }
        };
        let matchups: Vec<_> = (0..size).map(&mut matchup).collect();
        let fitted: Vec<_> = ratings(size, &matchups, None).into_iter().flatten().collect();
        let surplus = |&Matchup { players: [a, b], singles, .. }: &Matchup| {
            let ([losses, draws, wins], prior) = (singles.map(|games| games as f64), 1.0 - 1.0 / size as f64);
            let games = losses + draws + wins + 2.0 + prior;
            wins + 2.0 + (draws + prior) / 2.0 - games * score_of(fitted[a].elo - fitted[b].elo)
        };
        assert!(matchups.iter().all(|matchup| (surplus(matchup) - surplus(&matchups[0])).abs() < 1e-3), "{fitted:?}");
        assert!(fitted.iter().flat_map(|rating| rating.interval.unwrap()).all(f64::is_finite), "{fitted:?}");
    }
}
