//! CodinGame's notation for Amazons on 8×8 and for Onitama with the base deck.

use crate::engine::{Game, Variant};
use crate::game::{CardView, Coordinates, Grid, HeldCard, Move, MoveView, Side, State};
use crate::onitama::Deck;
use crate::util::random::Random;
use crate::util::text::quote;
use crate::util::words::Words;

pub const FIRST_TURN_MS: u64 = 1000;
/// An Onitama game is drawn after this many moves by each side.
pub const MAX_MOVES: u16 = 100;
/// Indexed by the site's card numbers.
const CARDS: [&str; 16] = [
    "eel", "crane", "frog", "horse", "boar", "rooster", "crab", "ox", "cobra", "rabbit", "dragon", "monkey", "goose",
    "elephant", "mantis", "tiger",
];
/// Pairs of kyudo's piece letter and the site's.
const AMAZONS_LETTERS: [(char, char); 3] = [('Q', 'w'), ('q', 'b'), ('*', '-')];
const ONITAMA_LETTERS: [(char, char); 4] = [('M', 'W'), ('P', 'w'), ('m', 'B'), ('p', 'b')];

pub fn turn_ms(variant: Variant) -> u64 {
    if variant.has_cards() { 50 } else { 100 }
}

fn letters(variant: Variant) -> &'static [(char, char)] {
    if variant.has_cards() { &ONITAMA_LETTERS } else { &AMAZONS_LETTERS }
}

fn card_number(name: &str) -> Option<usize> {
    CARDS.iter().position(|&card| card == name)
}

/// Whether the site has this board and these cards.
pub fn knows(game: &Game) -> bool {
    let board = game.state_without_moves().board;
    board.cards.iter().all(|held| held.card.deck == Deck::Base.name())
        && (game.variant().has_cards() || (board.files, board.ranks) == (8, 8))
}

/// Whether the site deals the cards that `game` started with. It leaves out the 162 deals in which the tiger forces a
/// win within six plies: Blue's hand and one of Red's cards are of one family, and the last two cards are the tiger
/// and one of that family's companions.
pub fn deals(game: &Game) -> bool {
    const LEFT: [&str; 3] = ["eel", "frog", "goose"];
    const RIGHT: [&str; 3] = ["cobra", "rabbit", "rooster"];
    const DIAGONAL: [&str; 3] = ["elephant", "mantis", "monkey"];
    const FORWARD: [&str; 5] = ["boar", "crab", "crane", "horse", "ox"];
    let cards = starting_cards(game);
    let [red, other_red, blue, other_blue, side] = std::array::from_fn(|index| cards[index].card.name.as_str());
    let is_left_out = |family: &[&str], companions: &[&str]| {
        [(red, other_red), (other_red, red)].into_iter().any(|(third, fourth)| {
            [blue, other_blue, third].iter().all(|card| family.contains(card))
                && [fourth, side].contains(&"tiger")
                && [fourth, side].iter().any(|card| companions.contains(card))
        })
    };
    !(is_left_out(&FORWARD, &FORWARD)
        || is_left_out(&LEFT, &[RIGHT, DIAGONAL].concat())
        || is_left_out(&RIGHT, &[LEFT, DIAGONAL].concat()))
}

/// Red's two, Blue's two and the side card, before the first move.
fn starting_cards(game: &Game) -> Vec<HeldCard> {
    let mut start = game.clone();
    start.history.truncate(0);
    start.state_without_moves().board.cards
}

/// The current cards in the site's order: within a hand, the card just taken comes after the one that was kept.
fn cards_in_order(game: &Game) -> Vec<HeldCard> {
    let mut cards = starting_cards(game);
    for text in game.move_texts() {
        let name = text.split(':').next();
        let played =
            cards.iter().position(|held| Some(held.card.name.as_str()) == name).expect("a move names its card");
        let (hand, holder) = (played & !1, cards[played].holder);
        cards.swap(played, hand + 1);
        cards.swap(hand + 1, 4);
        (cards[hand + 1].holder, cards[4].holder) = (holder, None);
    }
    cards
}

/// A card's steps in the site's order, as board directions for `side`. The order is left to right, then front to back.
/// On the rooster and the tiger it is back to front.
fn steps_in_order(card: &CardView, side: Side) -> Vec<[i8; 2]> {
    let is_back_first = ["rooster", "tiger"].contains(&card.name.as_str());
    let mut steps = card.steps.clone();
    steps.sort_by_key(|&[right, forward]| (right, if is_back_first { forward } else { -forward }));
    steps.into_iter().map(|step| step.map(|length| if side == Side::P1 { length } else { -length })).collect()
}

/// The legal moves in the site's order: by card, then by step, then by the file and the rank of the piece.
fn moves_in_order(state: &State, cards: &[HeldCard]) -> Vec<String> {
    let place = |action: &&MoveView| {
        let card = cards.iter().position(|held| Some(&held.card.name) == action.card.as_ref())?;
        let [from, to] = &action.path[..] else { return Some((card, None, None)) };
        let step = [0, 1].map(|axis| to.as_bytes()[axis].cast_signed() - from.as_bytes()[axis].cast_signed());
        let step = steps_in_order(&cards[card].card, state.turn).iter().position(|&own| own == step);
        Some((card, step, Some(from.clone())))
    };
    let mut moves: Vec<_> = state.moves.iter().collect();
    moves.sort_by_cached_key(place);
    moves.into_iter().map(written).collect()
}

/// A random start as on the site. White has one amazon in each quarter, and Black's are White's rotated by 180°. No
/// amazon is in a corner or next to another.
pub fn amazons_start(random: &mut Random) -> String {
    loop {
        let white =
            [(0, 0), (4, 0), (0, 4), (4, 4)].map(|(file, rank)| (file + random.below(4), rank + random.below(4)));
        let all = [white, white.map(|(file, rank)| (7 - file, 7 - rank))].concat();
        let is_alone = |&(file, rank): &(usize, usize)| {
            all.iter().filter(|other| other.0.abs_diff(file) <= 1 && other.1.abs_diff(rank) <= 1).count() == 1
        };
        if all.iter().all(|square| is_alone(square) && (square.0 % 7, square.1 % 7) != (0, 0)) {
            let mut cells = vec![None; 64];
            for (&(file, rank), letter) in all.iter().zip("QQQQqqqq".chars()) {
                cells[8 * rank + file] = Some(letter);
            }
            return format!("{} w", Grid { files: 8, ranks: 8, cells });
        }
    }
}

/// What a bot is told once, before its first turn.
pub fn greeting(game: &Game) -> String {
    if game.variant().has_cards() { game.turn().index() } else { 8 }.to_string()
}

/// A move in the site's notation: `d8d1d7`, `15 C1C3` or `3 PASS`.
fn written(action: &MoveView) -> String {
    match action.card.as_deref().and_then(card_number) {
        None => action.path.concat(),
        Some(number) if action.path.is_empty() => format!("{number} PASS"),
        Some(number) => format!("{number} {}", action.path.concat().to_uppercase()),
    }
}

pub fn write_move(game: &Game, action: Move) -> String {
    let text = action.to_string();
    game.state().moves.iter().find(|view| view.text == text).map(written).unwrap_or(text)
}

fn rows(state: &State, variant: Variant) -> impl Iterator<Item = String> {
    let letter = move |file, rank| {
        let name = Coordinates { file, rank }.to_string();
        let symbol = state.board.pieces.iter().find(|piece| piece.square == name).map(|piece| piece.symbol);
        letters(variant).iter().find(|(ours, _)| Some(*ours) == symbol).map_or('.', |&(_, theirs)| theirs)
    };
    (0..state.board.ranks).rev().map(move |rank| (0..state.board.files).map(|file| letter(file, rank)).collect())
}

/// The input that a bot gets for one turn.
pub fn request(game: &Game) -> String {
    let state = game.state();
    let (rows, count) = (rows(&state, game.variant()), state.moves.len().to_string());
    let lines: Vec<String> = if game.variant().has_cards() {
        let cards = cards_in_order(game);
        let card_lines = cards.iter().map(|held| {
            let steps = steps_in_order(&held.card, held.holder.unwrap_or(state.turn));
            let steps = steps.iter().chain(&[[0, 0]; 4]).take(4).flatten().map(|length| format!(" {length}"));
            let owner = held.holder.map_or(-1, |side| side.index() as i32);
            format!("{owner} {}{}", card_number(&held.card.name).unwrap_or_default(), steps.collect::<String>())
        });
        rows.chain(card_lines).chain([count]).chain(moves_in_order(&state, &cards)).collect()
    } else {
        let (colour, last) =
            (["w", "b"][state.turn.index()].into(), state.last.as_ref().map_or("null".into(), written));
        [colour].into_iter().chain(rows).chain([last, count]).collect()
    };
    lines.join("\n")
}

/// Converts a bot's answer to kyudo's notation and drops any message after it. Returns `None` if it is malformed. The
/// answer `random` asks for a random legal move.
pub fn read_answer(game: &Game, line: &str, random: &mut Random) -> Option<String> {
    let line = line.to_lowercase();
    let is_path = |text: &str, squares: usize| {
        text.len() == 2 * squares
            && text.as_bytes().chunks(2).all(|square| matches!(square, [b'a'..=b'h', b'1'..=b'8']))
    };
    if game.variant().has_cards() {
        let mut words = Words(&line);
        let card = CARDS.get(words.next()?.parse::<usize>().ok()?)?;
        return words.next().filter(|&step| step == "pass" || is_path(step, 2)).map(|step| format!("{card}:{step}"));
    }
    match Words(line.split("msg").next()?).collect::<String>() {
        answer if answer == "random" => random.pick(&game.legal_moves()).map(Move::to_string),
        answer => is_path(&answer, 3).then_some(answer),
    }
}

/// Reads one turn for the bot that was given `greeting`. `line` gives the next line.
pub fn read_request(
    greeting: &str,
    first: String,
    mut line: impl FnMut() -> Result<String, String>,
) -> Result<Game, String> {
    let mut lines = |count: usize| (0..count).map(|_| line()).collect::<Result<Vec<_>, _>>();
    let (variant, rows, rest) = if greeting == "8" {
        let rows = lines(10)?;
        (Variant::Amazons8x4, rows[..8].to_vec(), first)
    } else {
        let (rows, cards) = ([vec![first], lines(4)?].concat(), lines(5)?);
        let count = lines(1)?.remove(0);
        lines(count.parse::<u8>().map_err(|_| format!("{} is no number of moves", quote(&count)))?.into())?;
        let name = |line: &String| {
            let card = Words(line).nth(1).and_then(|number| CARDS.get(number.parse::<usize>().ok()?));
            card.ok_or_else(|| format!("{} names no card", quote(line)))
        };
        let cards = cards.iter().map(name).collect::<Result<Vec<_>, _>>()?;
        let turn = if greeting == "0" { 'w' } else { 'b' };
        (Variant::Onitama, rows, format!("{turn} {},{} {},{} {}", cards[0], cards[1], cards[2], cards[3], cards[4]))
    };
    let cell = |letter: char| match letters(variant).iter().find(|&&(_, theirs)| theirs == letter) {
        None if letter != '.' => Err(format!("{} stands on the board", quote(&letter.to_string()))),
        known => Ok(known.map(|&(ours, _)| ours)),
    };
    let size = rows.len();
    if let Some(row) = rows.iter().find(|row| row.chars().count() != size) {
        return Err(format!("the row {} does not have {size} squares", quote(row)));
    }
    let cells = rows.iter().rev().flat_map(|row| row.chars()).map(cell).collect::<Result<_, _>>()?;
    let board = Grid { files: size as u8, ranks: size as u8, cells };
    Game::from_fen(variant, &format!("{board} {rest}")).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::onitama::Deal;

    #[test]
    fn the_site_leaves_out_162_deals() {
        let hands = || (0..16).flat_map(|second| (0..second).map(move |first| [first, second]));
        let mut left_out = Vec::new();
        for ([a, b], [c, d]) in hands().flat_map(|red| hands().map(move |blue| (red, blue))) {
            let all =
                (0..16).filter_map(|side| Deal::parse(&[a, b, c, d, side].map(|card| CARDS[card]).join(",")).ok());
            left_out.extend(all.filter(|&deal| !deals(&Game::new(Variant::Onitama).with_deal(deal))));
        }
        assert_eq!(left_out.len(), 162);
        assert!(left_out.contains(&Deal::parse("eel,rooster,frog,goose,tiger").unwrap()));
    }
}
