//! Interrupts searches in many ways, and checks each of their claims by brute force. `SWEEP_CLAIMS` and `SWEEP_SEED`
//! lengthen and vary the run, as in `scripts/sweep.sh`.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use crate::game::Rules;
use crate::search::{Limits, Memory, Options, Progress, Proof, Request, Score, Searchable, Signals, Skill};
use crate::util::bits::Bits;
use crate::util::random::Random;
use crate::util::simd::InstructionSet;
use crate::{amazons, onitama};

/// Brute force cannot prove a draw, so it checks that neither side wins within this many plies.
const DRAW_HORIZON: u32 = 9;

trait Swept: Searchable {
    const QUICK_CLAIMS: u64;
    const CAN_REPEAT: bool;
    /// Up to this many plies, the final score of an uninterrupted search is exact.
    const EXACT_PLIES: u32;

    fn sample(random: &mut Random) -> Self;
    fn longest_game(&self) -> Option<u32>;
    fn is_only_filling(&self) -> bool;
}

impl Swept for onitama::Position {
    const QUICK_CLAIMS: u64 = 15_000;
    const CAN_REPEAT: bool = true;
    const EXACT_PLIES: u32 = 16;

    fn sample(random: &mut Random) -> Self {
        // With few deals, a table often holds earlier searches of the same one.
        let deal = onitama::Deal::shuffled(random.word() >> (60 * random.below(2)), None);
        let pawns = [0; 2].map(|_| random.below(5).min(random.below(6)));
        let position = onitama::tests::random_position(random, deal, pawns);
        if position.wins_at_once() && random.below(20) > 0 { Self::sample(random) } else { position }
    }

    fn longest_game(&self) -> Option<u32> {
        None
    }

    fn is_only_filling(&self) -> bool {
        false
    }
}

impl Swept for amazons::Position {
    const QUICK_CLAIMS: u64 = 3000;
    const CAN_REPEAT: bool = false;
    const EXACT_PLIES: u32 = 1;

    fn sample(random: &mut Random) -> Self {
        let (side, free) = ([4, 5, 6, 6, 10][random.below(5)], 5 + random.below(12) as u32);
        loop {
            let position = amazons::tests::random_position(random, side, 24);
            if position.longest_game() == Some(free.min(side as u32 * 3 + 2)) && position.ending().is_none() {
                return position;
            }
        }
    }

    /// Every ply burns one of the free squares that an amazon can reach.
    fn longest_game(&self) -> Option<u32> {
        let amazons::Board { ours, theirs, empty } = self.board;
        Some((self.geometry.flood(ours | theirs, empty) & empty).count())
    }

    fn is_only_filling(&self) -> bool {
        let amazons::Board { ours, theirs, empty } = self.board;
        let [ours, theirs] = [ours, theirs].map(|side| self.geometry.flood(side, empty | ours | theirs));
        !(ours & theirs & empty).any()
    }
}

#[derive(Debug, Default)]
struct Counts {
    positions: u64,
    searches: u64,
    /// The distinct claims that brute force confirmed. `too_hard` counts those that it could not decide.
    claims: u64,
    too_hard: u64,
    longest: u32,
    /// The most free squares of a position whose claims were all confirmed.
    most_free: u32,
    with_history: u64,
    /// Final lines that are incomplete, because the search had no time left to extend them.
    short_lines: u64,
}

/// Brute force ran out of nodes.
#[derive(Debug)]
struct TooHard;

/// A search that uses nothing but the rules.
struct BruteForce<G> {
    /// The keys of the positions that draw if they occur again. The quickest win never repeats a
    /// position, so these are all that a history changes.
    drawing: HashSet<u64>,
    /// By key and parity: the most plies within which the game does not end, and the fewest within which it does.
    known: HashMap<(u64, bool), (Option<u32>, u32)>,
    /// An upper bound on the length of the game, if there is one.
    longest_game: fn(&G) -> Option<u32>,
    effort_left: u64,
}

impl<G: Rules> BruteForce<G> {
    fn new(drawing: &[G], longest_game: fn(&G) -> Option<u32>, effort: u64) -> Self {
        Self { drawing: drawing.iter().map(G::key).collect(), known: HashMap::new(), longest_game, effort_left: effort }
    }

    /// Whether the move to `child` wins within an odd number of `plies`, or loses within an even one.
    fn move_ends_within(&mut self, child: &G, plies: u32) -> Result<bool, TooHard> {
        Ok(plies > 0 && !self.drawing.contains(&child.key()) && self.ends_within(child, plies - 1)?)
    }

    fn ends_within(&mut self, position: &G, plies: u32) -> Result<bool, TooHard> {
        let is_win = plies % 2 == 1;
        if plies == 0 {
            return Ok(position.ending().is_some());
        }
        let longest = (self.longest_game)(position);
        let plies = longest.map_or(plies, |longest| plies.min(longest + 2 - (longest + plies) % 2));
        let (lasts, ends) = self.known.get(&(position.key(), is_win)).copied().unwrap_or((None, u32::MAX));
        if plies >= ends || Some(plies) <= lasts {
            return Ok(plies >= ends);
        }
        self.effort_left = self.effort_left.checked_sub(1).ok_or(TooHard)?;
        let mut children: Vec<G> = position.legal_moves().into_iter().map(|action| position.play(action)).collect();
        children.sort_by_cached_key(|child| child.perft(1, InstructionSet::best(), &|| false));
        // If the game is unbounded, try shorter wins first. Otherwise the search could get lost in a long line.
        let mut result = is_win && plies > 1 && longest.is_none() && self.ends_within(position, plies - 2)?;
        if !result {
            result = !is_win;
            for child in &children {
                if self.move_ends_within(child, plies)? == is_win {
                    result = is_win;
                    break;
                }
            }
        }
        let entry = self.known.entry((position.key(), is_win)).or_insert((None, u32::MAX));
        *entry = if result { (entry.0, entry.1.min(plies)) } else { (entry.0.max(Some(plies)), entry.1) };
        Ok(result)
    }
}

struct Case<'a, G: Rules> {
    request: &'a Request<G>,
    oracle: &'a mut BruteForce<G>,
}

impl<G: Swept> Case<'_, G> {
    /// Whether one of `moves` wins within an odd number of `plies`, or all lose within an even one.
    fn best_ends_within(&mut self, moves: &[G::Move], plies: u32) -> Result<bool, TooHard> {
        let is_win = plies % 2 == 1;
        for &action in moves {
            if self.oracle.move_ends_within(&self.request.position.play(action), plies)? == is_win {
                return Ok(is_win);
            }
        }
        Ok(!is_win)
    }

    fn holds(&mut self, moves: &[G::Move], proof: Proof) -> Result<bool, TooHard> {
        match proof.plies() {
            Some(plies) => self.best_ends_within(moves, plies),
            None => {
                Ok(!self.best_ends_within(moves, DRAW_HORIZON)? && !self.best_ends_within(moves, DRAW_HORIZON - 1)?)
            }
        }
    }

    /// Whether the score is true of the move, and every move of the line keeps to it.
    fn line_holds(&mut self, place: usize, proof: Proof, line: &[G::Move]) -> Result<bool, TooHard> {
        let mut holds = self.holds(&line[..1], proof)?;
        if place == 1 && matches!(proof, Proof::Loss(_)) {
            holds &= self.holds(&self.request.moves, proof)?;
        }
        let mut position = self.request.position;
        holds &= (proof == Proof::Win(1)) == position.play(line[0]).ending().is_some();
        for (made, &action) in (0..).zip(line) {
            holds &= position.legal_moves().contains(&action);
            position = position.play(action);
            if let Some(plies) = proof.plies() {
                holds &= self.oracle.move_ends_within(&position, plies.saturating_sub(made))?;
            }
        }
        Ok(holds)
    }

    fn is_exact(&mut self, plies: u32) -> Result<bool, TooHard> {
        let is_promised = plies <= G::EXACT_PLIES || self.request.limits.solve && G::CAN_REPEAT;
        let shorter = plies.saturating_sub(2).min(G::EXACT_PLIES.saturating_sub(plies % 2));
        Ok(!is_promised || shorter == 0 || !self.best_ends_within(&self.request.moves, shorter)?)
    }
}

fn search_and_check<G: Swept>(
    memory: &mut Memory,
    mut case: Case<G>,
    stop_at: Option<usize>,
    counts: &mut Counts,
) -> Vec<G::Move> {
    let (request, signals, infos) = (case.request, Signals::default(), Mutex::new(Vec::new()));
    let stop_if_due = |heard: usize| stop_at.filter(|&due| heard >= due).into_iter().for_each(|_| signals.stop());
    stop_if_due(0);
    let findings = memory.search(request, &signals, &|progress| {
        if let (Progress::Findings(findings), mut infos) = (progress, infos.lock().unwrap()) {
            infos.extend((1..).zip(findings.lines().iter().cloned()));
            stop_if_due(infos.len());
        }
    });
    let Request { position, drawing, limits, options: Options { threads, multipv, .. }, .. } = request;
    let texts = |moves: &[G::Move]| moves.iter().map(|&action| position.move_view(action).text).collect::<Vec<_>>();
    let mut count = |holds: Result<bool, TooHard>, claim: &dyn Fn() -> String| match holds {
        Ok(true) => {
            (counts.claims, counts.with_history) = (counts.claims + 1, counts.with_history + !drawing.is_empty() as u64)
        }
        Err(TooHard) => counts.too_hard += 1,
        Ok(false) => {
            let drawing: Vec<_> = drawing.iter().map(G::to_string).collect();
            let moves = texts(&request.moves);
            panic!(
                "{} is false: {position}, {limits:?}, {threads} threads, {multipv} lines of {moves:?}, drawing {drawing:?}",
                claim()
            )
        }
    };

    let mut seen = HashSet::new();
    for (place, line) in infos.into_inner().unwrap() {
        if let Some(proof) =
            line.score.proof().filter(|_| seen.insert((place == 1, line.score.rank(), line.moves.clone())))
        {
            count(case.line_holds(place, proof, &line.moves), &|| {
                format!("line {place}, {proof:?} by {:?}", texts(&line.moves))
            });
        }
    }
    let best = findings.best();
    let is_whole = stop_at.is_none() && limits.nodes.is_none() && limits.movetime.is_none();
    if let Some(verdict) = findings.verdict() {
        let holds = case
            .holds(&position.legal_moves(), verdict)
            .map(|holds| holds && best.score.standing() == Score::Proved(verdict).standing());
        count(holds, &|| format!("the verdict {verdict:?}"));
    }
    if let Some(plies) = best.score.proof().and_then(Proof::plies) {
        let end = best.moves.iter().fold(*position, |position, &action| position.play(action));
        let is_spelled_out = end.ending().is_some() || end.is_only_filling();
        if is_whole && plies <= G::EXACT_PLIES.max(if G::CAN_REPEAT { 0 } else { plies }) {
            let has_its_length = !G::CAN_REPEAT || best.moves.len() == plies as usize;
            assert!(
                is_spelled_out && has_its_length,
                "{position}: {:?} for {:?}, {limits:?}",
                texts(&best.moves),
                best.score
            );
        }
        if is_whole && !case.is_exact(plies).unwrap_or(true) {
            count(Ok(false), &|| format!("the exact distance {plies}"));
        }
        counts.short_lines += u64::from(!is_spelled_out);
        counts.longest = counts.longest.max(plies);
    }
    counts.searches += 1;
    best.moves.clone()
}

/// Random positions that would draw if they occurred again. Most lie on or near the last search's line, where they can
/// change the result.
fn drawing_positions<G: Rules>(
    root: G,
    line: &[G::Move],
    random: &mut Random,
    is_reachable: impl Fn(&G) -> bool,
) -> Vec<G> {
    let walk = |_| {
        let (mut position, on_line) = (root, random.below(line.len() + 1).min(random.below(6)));
        line[..on_line].iter().for_each(|&action| position = position.play(action));
        for _ in 0..random.below(3).max(usize::from(on_line == 0)) {
            position = random.pick(&position.legal_moves()).map_or(position, |&action| position.play(action));
        }
        position
    };
    (0..6).map(walk).filter(|position| position.ending().is_none() && is_reachable(position)).collect()
}

fn vary<G: Rules>(request: &mut Request<G>, random: &mut Random) {
    request.options.threads = if random.below(12) == 0 { 2 + random.below(3) } else { 1 };
    request.options.multipv = if random.below(4) == 0 { 2 + random.below(5) } else { 1 };
    request.options.skill =
        if random.below(20) == 0 { Skill { level: random.below(20) as u32, seed: 0 } } else { Skill::FULL };
    request.moves = request.position.legal_moves();
    if random.below(5) == 0 {
        random.shuffle(&mut request.moves);
        request.moves.truncate(1 + random.below(4));
    }
}

fn sweep<G: Swept>(is_reachable: impl Fn(&G, &G) -> bool) -> Counts {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let (mut random, mut counts) = (Random::new(setting("SWEEP_SEED").unwrap_or(1)), Counts::default());
    // The larger memory has room for a three-piece tablebase.
    let mut memories = [1, 12].map(|size| Memory::new(size).unwrap());
    let mut sequel = None;
    while counts.claims < setting("SWEEP_CLAIMS").unwrap_or(G::QUICK_CLAIMS) {
        // Half the time, continue the last game, so that the search reuses its memory.
        let (position, user) =
            sequel.take().unwrap_or_else(|| (G::sample(&mut random), usize::from(random.below(10) == 0)));
        let (memory, mut line) = (&mut memories[user], Vec::new());
        counts.positions += 1;
        let too_hard = counts.too_hard;
        for history in 0..if G::CAN_REPEAT { 3 } else { 1 } {
            let mut request = Request::new(position, Limits::default());
            if history > 0 {
                request.drawing =
                    drawing_positions(position, &line, &mut random, |other| is_reachable(&position, other));
            }
            let mut oracle =
                BruteForce::new(&request.drawing, G::longest_game, if G::CAN_REPEAT { 300_000 } else { 1_000_000 });
            let mut run = |limits: Limits, stop_at: Option<usize>, random: &mut Random| {
                if random.below(3) == 0 {
                    memory.forget();
                }
                request.limits = limits;
                vary(&mut request, random);
                search_and_check(memory, Case { request: &request, oracle: &mut oracle }, stop_at, &mut counts)
            };
            let mut nodes = 1;
            while nodes < 4000 {
                run(Limits { nodes: Some(nodes), solve: random.below(4) == 0, ..Limits::default() }, None, &mut random);
                nodes += 1 + random.below(nodes as usize * 3 / 2) as u64;
            }
            let movetime = Some(Duration::from_micros(random.below(300) as u64));
            run(Limits { movetime, ..Limits::default() }, None, &mut random);
            run(Limits::depth(9), Some(random.below(6)), &mut random);
            run(Limits::mate(1 + random.below(3) as u32), None, &mut random);
            let depth = Some(1 + random.below(10) as u32);
            line = run(Limits { depth, solve: random.below(2) == 0, ..Limits::default() }, None, &mut random);
        }
        let mut next = position.play(line[0]);
        let reply = line.get(1).filter(|_| random.below(2) == 0).copied();
        reply.or(random.pick(&next.legal_moves()).copied()).into_iter().for_each(|reply| next = next.play(reply));
        sequel = Some((next, user)).filter(|_| next.ending().is_none() && random.below(2) == 0);
        counts.most_free =
            counts.most_free.max(position.longest_game().filter(|_| counts.too_hard == too_hard).unwrap_or(0));
    }
    println!("{counts:?}");
    assert!(counts.too_hard < counts.claims / 10 && counts.longest > 12, "{counts:?}");
    counts
}

#[test]
fn onitama_claims_are_true() {
    let counts = sweep::<onitama::Position>(|root, other| root.man_count() == other.man_count());
    assert!(counts.with_history > counts.claims / 4, "{counts:?}");
}

#[test]
fn amazons_claims_are_true() {
    assert!(sweep::<amazons::Position>(|_, _| false).most_free >= 14);
}
