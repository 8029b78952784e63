//! Compares the bitboard code with naive code that follows the cards step by step.

use super::cards::{Card, CardName, Deck};
use super::deal::Deal;
use super::moves::{Move, MoveList};
use super::position::{BOARD, Position, THEM, US};
use crate::game::{Rules, Side};
use crate::search::{Options, Searchable};
use crate::util::bits::{Bitboard32, Bits, Square};
use crate::util::random::Random;
use crate::util::simd::{InstructionSet, Scalar};

/// A game in progress with these numbers of pawns, anywhere on the board.
pub fn random_position(random: &mut Random, deal: Deal, pawns: [usize; 2]) -> Position {
    let mut squares: Vec<Square> = BOARD.squares().collect();
    random.shuffle(&mut squares);
    let sides = [&squares[..=pawns[0]], &squares[10..=10 + pawns[1]]];
    let men = sides.map(|side| side.iter().fold(Bitboard32::NONE, |set, &square| set | Bitboard32::bit(square)));
    let mut cards = deal.0;
    random.shuffle(&mut cards);
    let position = Position::new(men, sides.map(|side| side[0]), Deal(cards), Side::BOTH[random.below(2)]);
    if position.is_over() { random_position(random, deal, pawns) } else { position }
}

/// Printed cards of any deck, and invented ones with from one step to all 24.
pub fn random_deal(random: &mut Random) -> Deal {
    let mut deal = Deal::shuffled(random.word(), [None, Some(Deck::Promo)][random.below(2)]);
    let mut places: Vec<[i8; 2]> = (0..25).map(|at| [at % 5 - 2, at / 5 - 2]).filter(|&step| step != [0, 0]).collect();
    for (card, name) in deal.0.iter_mut().zip(["a", "wolf", "hippopotamus", "pass"]).take(random.below(5)) {
        random.shuffle(&mut places);
        let count = [1, 2, 3, 5, 8, 24][random.below(6)];
        *card = Card { name: CardName::new(name).unwrap(), steps: places[..count].iter().copied().collect(), ..*card };
    }
    deal
}

pub fn positions(seed: u64, count: usize) -> impl Iterator<Item = Position> {
    let mut random = Random::new(seed);
    (0..count).map(move |_| {
        let (deal, pawns) = (random_deal(&mut random), [random.below(5), random.below(5)]);
        random_position(&mut random, deal, pawns)
    })
}

fn sorted(moves: &[Move]) -> Vec<Move> {
    let mut moves = moves.to_vec();
    moves.sort_by_key(|action| action.0);
    moves
}

#[test]
fn moves_agree_with_a_naive_generator() {
    let mut passes = 0;
    for position in positions(1, 20_000) {
        let (facing, mut expected) = (if position.turn == Side::P1 { 1 } else { -1 }, Vec::new());
        for (from, card) in position.men[US].squares().flat_map(|from| position.hand(US).map(|card| (from, card))) {
            for [right, forward] in position.cards[card].steps.iter() {
                let (file, rank) = (from.0 as i8 % 5 + right * facing, from.0 as i8 / 5 + forward * facing);
                if (0..5).contains(&file)
                    && (0..5).contains(&rank)
                    && !position.men[US].has(Square((5 * rank + file) as u8))
                {
                    expected.push(Move::new(card, from, Square((5 * rank + file) as u8)));
                }
            }
        }
        if expected.is_empty() {
            expected.extend(position.hand(US).map(Move::pass));
            passes += 1;
        }
        assert_eq!(sorted(&position.moves()), sorted(&expected), "{position}");
    }
    assert!(passes > 0);
}

#[test]
fn notations_round_trip() {
    for position in positions(2, 2000) {
        assert_eq!(Position::from_fen(&position.to_string()), Ok(position));
        for &action in position.moves().iter() {
            assert_eq!(position.parse_move(&position.named(action).to_string().to_uppercase()), Ok(action));
            assert_eq!(Position::from_fen(&position.after(action).to_string()), Ok(position.after(action)));
        }
    }
}

#[test]
fn threats_agree_with_playing_the_moves() {
    for position in positions(3, 20_000) {
        assert_eq!(position.wins_at_once(), position.moves().iter().any(|&action| position.after(action).is_over()));
        if !position.wins_at_once() {
            let (legal, surviving) = (position.moves(), position.surviving_moves(position.threats()));
            assert!(surviving.iter().all(|action| legal.contains(action)), "{position}");
            if !position.checkers().any() {
                let mut forcing = MoveList::new();
                position.add_forcing_moves(&mut forcing, position.threats(), true);
                assert!(forcing.iter().all(|action| legal.contains(action)), "{position}");
            }
            let loses = |action: &Move| position.after(*action).wins_at_once();
            assert_eq!(position.loses_on_reply(), legal.iter().all(loses), "{position}");
            assert!(legal.iter().all(|action| surviving.contains(action) || loses(action)), "{position}");
        }
    }
}

#[test]
fn every_instruction_set_gives_the_same_scores() {
    let scalar = Options { instruction_set: InstructionSet::Scalar(Scalar), ..Options::default() };
    for position in positions(4, 100) {
        assert_eq!(position.evaluate(&Options::default()), position.evaluate(&scalar));
    }
}

#[test]
fn different_positions_of_a_deal_have_different_keys() {
    let [first, second] =
        ["P3p/5/3p1/PpP2/M1Pm1 w boar,elephant crab,horse ox", "M3P/1Pp1p/2P1p/pm3/P4 w elephant,ox boar,crab horse"];
    assert_ne!(Position::from_fen(first).unwrap().key(), Position::from_fen(second).unwrap().key());

    // These positions differ minimally: in which man is the master, whether it is captured, a card or the turn.
    let (mut random, mut seen) = (Random::new(5), std::collections::HashMap::new());
    for _ in 0..20_000 {
        let pawns = [random.below(5), random.below(5)];
        let position = random_position(&mut random, Deal::default(), pawns);
        let crowned =
            position.men[US].squares().map(|square| Position { masters: [square, position.masters[THEM]], ..position });
        let children = position.legal_moves().into_iter().map(|action| position.after(action));
        for near in crowned.chain(children).chain([Position { turn: position.turn.other(), ..position }]) {
            assert_eq!(*seen.entry(near.key()).or_insert(near), near);
        }
    }
}
