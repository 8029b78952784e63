//! The policy network, which rates slides or shots without making them, and its features for each square.
//!
//! `scripts/training/amazons_policy.py` must match.

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};

use super::features::first_lane;
use super::terrain::{Both, Cover, Survey, Terrain, with_files};
use crate::amazons::board::{Board, MAX_AMAZONS, Move, Stage};
use crate::amazons::geometry::{Geometry, LINES, Word};
use crate::search::centipawns_of_output;
use crate::util::bits::Square;
use crate::util::random::Random;
use crate::util::simd::{CountWeights, Counts, Cpu, Lanes, MAX_LANES, Scalar, UNITS};

pub const SQUARE_GROUPS: usize = 4;
/// A training row has slots for this many steps, of which at most `VISITED_SLOTS` go to the most visited.
const STEP_SLOTS: usize = 16;
const VISITED_SLOTS: usize = 8;

/// Activations and the weights of counts are in 256ths, and those of the output in 1024ths.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct PolicyNetwork {
    origin: [CountWeights; SQUARE_GROUPS],
    target: [CountWeights; SQUARE_GROUPS],
    lines: [[i16; UNITS]; LINES],
    output: [i16; UNITS],
}

/// What each square adds to the hidden layer of a step that starts or ends there.
#[derive(Clone)]
#[repr(align(64))]
pub struct SquareRows([[i16; UNITS]; 128]);

impl Default for SquareRows {
    fn default() -> Self {
        Self([[0; UNITS]; 128])
    }
}

impl PolicyNetwork {
    /// Calls `take` with the origin, the target and the rating of each legal step. A rating is log-odds in centipawns.
    #[inline(always)]
    pub fn rate<W: Word, C: Cpu>(
        &self,
        cpu: C,
        geometry: &Geometry<W>,
        (board, stage): (&Board<W>, Stage),
        rows: &mut SquareRows,
        mut take: impl FnMut(Square, Square, i32),
    ) {
        let origins = stage.origins(board);
        let (mut reaches, mut targets) = (ArrayVec::<_, MAX_AMAZONS>::new(), W::NONE);
        for origin in origins.squares() {
            let reach = geometry.queen_reach(origin, board.empty);
            reaches.push((origin, reach));
            targets |= reach;
        }
        with_files(
            geometry,
            #[inline(always)]
            |files| {
                let features = SquareFeatures::<W::Lanes<C>>::new(cpu, geometry, files, board);
                let (mut left, mut counts) = (origins | targets, [Counts::default(); SQUARE_GROUPS]);
                while left.any() {
                    let squares = left.squares();
                    features.measure(&mut left, &mut counts);
                    for (lane, square) in (0..W::Lanes::<C>::COUNT).zip(squares) {
                        let weights = if origins.has(square) { &self.origin } else { &self.target };
                        rows.0[square.index() & 127] = cpu.weigh(&[0; UNITS], &counts, lane, weights);
                    }
                }
            },
        );
        for (origin, reach) in reaches {
            let from_origin = rows.0[origin.index() & 127];
            for target in reach.squares() {
                let mut hidden = self.lines[geometry.line(origin, target)];
                cpu.accumulate(&mut hidden, &from_origin);
                cpu.accumulate(&mut hidden, &rows.0[target.index() & 127]);
                take(origin, target, centipawns_of_output(cpu.rectified_dot(&hidden, &self.output)));
            }
        }
    }
}

/// Rated steps, from which the best few are taken without sorting the rest. Each step is packed into the bits below its
/// rating, so that no two entries are equal.
#[derive(Clone, Default)]
pub struct Ratings(Vec<i32>);

/// The steps, best first.
pub struct Ranking<'a> {
    packed: &'a [[i32; 16]],
    last: i32,
    pub left: usize,
}

impl Ratings {
    /// Ranks the steps that `rate` pushes.
    #[inline(always)]
    pub fn rank(&mut self, rate: impl FnOnce(&mut Self)) -> Ranking<'_> {
        self.0.clear();
        rate(self);
        let left = self.0.len();
        self.0.extend([i32::MIN; 15]);
        Ranking { packed: self.0.as_chunks().0, last: i32::MAX, left }
    }

    /// `rating` must fit 16 bits.
    #[inline(always)]
    pub fn push(&mut self, origin: Square, target: Square, rating: i32) {
        self.0.push(rating << 16 | i32::from(origin.0) << 8 | i32::from(target.0));
    }
}

impl Ranking<'_> {
    /// The origin, the target and the rating of the best step that is left.
    #[inline(always)]
    pub fn next(&mut self, cpu: impl Cpu) -> Option<(Square, Square, i32)> {
        self.left = self.left.checked_sub(1)?;
        self.last = cpu.greatest_below(self.packed, self.last);
        Some((Square((self.last >> 8) as u8), Square(self.last as u8), self.last >> 16))
    }
}

pub struct SquareFeatures<L: Lanes> {
    cpu: L::Cpu,
    terrain: Terrain<L>,
    survey: Survey<L>,
    amazons: Both<L>,
    /// Each side's slides by their direction, and the squares that two of its amazons reach.
    rays: Both<[L; 8]>,
    doubly: Both<L>,
}

impl<W: Word, L: Lanes<Word = W, Cpu: Cpu>> SquareFeatures<L> {
    #[inline(always)]
    pub fn new(cpu: L::Cpu, geometry: &Geometry<W>, files: u32, board: &Board<W>) -> Self {
        let terrain = Terrain::new(cpu, geometry, files, L::splat(cpu, board.empty));
        let amazons = [L::splat(cpu, board.ours), L::splat(cpu, board.theirs)];
        let rays = [terrain.rays(amazons[0]), terrain.rays(amazons[1])];
        let [mut ours, mut theirs] = [Cover::new(L::splat(cpu, W::NONE)); 2];
        for (our_ray, their_ray) in rays[0].into_iter().zip(rays[1]) {
            ours.add(our_ray & terrain.empty);
            theirs.add(their_ray & terrain.empty);
        }
        let two = [terrain.queen_step(ours.once), terrain.queen_step(theirs.once)];
        let survey = Survey::new(&terrain, amazons, [ours.once, theirs.once], two);
        Self { cpu, terrain, survey, amazons, rays, doubly: [ours.twice, theirs.twice] }
    }

    /// Computes the features of the lowest `squares`, one for each lane, and removes those squares from the set.
    #[inline(always)]
    pub fn measure(&self, squares: &mut W, counts: &mut [Counts; SQUARE_GROUPS]) {
        let mut lanes = [W::NONE; MAX_LANES];
        for lane in &mut lanes[..L::COUNT] {
            *lane = *squares ^ squares.without_lowest();
            *squares ^= *lane;
        }
        let square = L::load(self.cpu, lanes);

        let Self { terrain, survey, amazons: [friends, enemies], doubly, .. } = self;
        let Survey { one, two, queen_first, queen_ties, king, territory, chokes, .. } = survey;
        // A side's *shadow* is the squares that it reaches through this square, and loses if the square is blocked.
        let (mut slides, mut shadows) = (square, [square; 2]);
        for (direction, ray) in terrain.rays(square).into_iter().enumerate() {
            slides = slides | ray;
            shadows = [shadows[0] | ray & self.rays[0][direction], shadows[1] | ray & self.rays[1][direction]];
        }
        let (slides, shadows) = (slides.without(square), [shadows[0].without(square), shadows[1].without(square)]);
        let neighbours = terrain.king_step(square).without(square);
        let near = terrain.king_step(neighbours);
        let around = terrain.king_step(near);
        let block = terrain.spread(square, terrain.all);
        let wide_block = terrain.spread(block, terrain.all);
        L::count_into(
            [
                square & one[1],
                square & two[1],
                square & doubly[0],
                square & doubly[1],
                square & king.first[0],
                square & king.first[1],
                square & territory[0],
                square & *chokes,
            ],
            &mut counts[0],
        );
        L::count_into(
            [
                neighbours,
                neighbours & one[1],
                neighbours & king.first[0],
                block & *enemies,
                block & *friends,
                wide_block & *enemies,
                wide_block & *friends,
                wide_block,
            ],
            &mut counts[1],
        );
        L::count_into(
            [
                slides,
                slides & queen_first[1],
                slides & *queen_ties,
                slides.without(one[0]),
                slides & king.first[1],
                near,
                around & king.first[0],
                around & king.first[1],
            ],
            &mut counts[2],
        );
        L::count_into(
            [
                shadows[0],
                shadows[0].without(doubly[0]),
                shadows[1],
                shadows[1].without(doubly[1]),
                near & queen_first[0],
                near & queen_first[1],
                neighbours & *chokes,
                around & territory[0],
            ],
            &mut counts[3],
        );
    }
}

/// Appends a training row for the policy: the stage, and then a slot for each step. A slot holds the step's merit in
/// 255ths of the best, the number of steps that it represents in eighths, and its inputs. The most visited steps come
/// first, and the other slots hold a random sample of the rest.
pub fn add_policy_row<W: Word>(
    geometry: &'static Geometry<W>,
    (board, stage): (Board<W>, Stage),
    visits: impl Iterator<Item = (Move, u32)> + Clone,
    random: &mut Random,
    row: &mut Vec<u8>,
) {
    let visits_of =
        |step| visits.clone().filter(|&(other, _)| other == step).map(|(_, visits)| f64::from(visits)).sum();
    let steps_of =
        |origin| geometry.queen_reach(origin, board.empty).squares().map(move |target| stage.step(origin, target));
    let mut steps: Vec<(Move, f64)> =
        stage.origins(&board).squares().flat_map(steps_of).map(|step| (step, visits_of(step))).collect();
    random.shuffle(&mut steps);
    steps.sort_by(|a, b| b.1.total_cmp(&a.1));
    let kept = steps.iter().take(VISITED_SLOTS).filter(|&&(_, visits)| visits > 0.0).count();
    random.shuffle(&mut steps[kept..]);
    let stands_for = (steps.len() - kept) as f64 / (steps.len().min(STEP_SLOTS) - kept).max(1) as f64;

    let features = SquareFeatures::<W::Lanes<Scalar>>::new(Scalar, geometry, geometry.files.into(), &board);
    row.push(stage.index() as u8);
    for slot in 0..STEP_SLOTS {
        let (step, visits) = steps[slot.min(steps.len() - 1)];
        let weight = if slot < kept {
            1.0
        } else if slot < steps.len() {
            stands_for
        } else {
            0.0
        };
        // The policy should find several good steps, so the square root flattens the visit counts.
        row.extend([(255.0 * (visits / steps[0].1).sqrt()) as u8, (8.0 * weight).round() as u8]);
        let [origin, target] = if stage == Stage::ToSlide { [step.from, step.to] } else { [step.to, step.arrow] };
        row.push(geometry.line(origin, target) as u8);
        for square in [origin, target] {
            let mut counts = [Counts::default(); SQUARE_GROUPS];
            features.measure(&mut W::bit(square), &mut counts);
            row.extend(first_lane(&counts));
        }
    }
}
