//! Tests of the tree's table, and of visits by one thread and by many.

use std::sync::atomic::AtomicU64;
use std::thread;

use super::history::{Adjustment, History, corrected};
use super::puct::select;
use super::tree::{Age, Edge, EdgeWords, Mate, Outcome, STEPS_PER_NODE, State, Tree};
use super::visit::Worker;
use crate::amazons::board::Move;
use crate::amazons::eval::{Evaluator, NetworkSet};
use crate::amazons::position::Position;
use crate::amazons::tests::random_position;
use crate::game::Rules;
use crate::search::Weights;
use crate::util::bits::Bitboard128;
use crate::util::random::Random;
use crate::util::simd::{InstructionSet, with_cpu};

/// A bucket takes a kibibyte.
fn memory(buckets: usize) -> Vec<AtomicU64> {
    (0..128 * buckets).map(|_| AtomicU64::new(0)).collect()
}

fn edge(value: f32, visits: u32) -> EdgeWords {
    let words = Edge::words(Move::default(), value, 0.5);
    for _ in 0..visits {
        Edge(&words).begin_visit();
        Edge(&words).end_visit(Outcome::Value(value));
    }
    words
}

fn states(position: &Position) -> Vec<State<Bitboard128>> {
    position.legal_moves().into_iter().map(|action| State::new_turn(position.board.play(action))).collect()
}

/// Visits the edge to `position` until it is proved, `count` times at most.
fn visit(tree: Tree, position: &Position, edge: Edge, count: u32) {
    with_cpu!(InstructionSet::best(), |cpu| {
        let mut worker = Worker::new(tree, Evaluator::new(cpu, position.geometry, &NetworkSet::built_in()), None);
        (0..count)
            .take_while(|_| edge.mate().is_none())
            .for_each(|_| worker.visit(edge, State::new_turn(position.board)));
    });
}

#[test]
fn a_full_table_replaces_its_least_visited_node_unless_that_is_pinned() {
    let (position, memory) = (Position::from_fen("Q3/4/3q w").unwrap(), memory(1));
    let (tree, states) = (Tree::new(&memory, Age::default().next(), position.geometry), states(&position));
    let stored = || Vec::from_iter((0..6).filter(|&index| tree.find(&states[index]).is_some()));
    for (state, visits) in states.iter().zip([5, 1, 2, 4, 3]) {
        tree.insert(state, 0.0, &[edge(0.0, visits)]);
    }
    assert_eq!(stored(), [0, 2, 3, 4]);
    let pinned = tree.find(&states[2]).unwrap();
    tree.insert(&states[5], 0.0, &[edge(0.0, 9)]);
    assert_eq!((stored(), pinned.visits()), (vec![0, 2, 3, 5], 3));
}

#[test]
fn the_next_search_finds_a_node_unless_it_was_forgotten() {
    let (position, memory, age) = (Position::from_fen("Q3/4/3q w").unwrap(), memory(1), Age::default().next());
    let (tree, state) = (|age| Tree::new(&memory, age, position.geometry), State::new_turn(position.board));
    tree(age).insert(&state, 0.0, &[edge(0.0, 1)]);
    assert!(tree(age.forget().next()).find(&state).is_none());
    assert!(tree(age.next()).find(&state).is_some());
}

fn selected(edges: &[EdgeWords], adjustment: impl Fn(Move) -> Adjustment) -> Option<usize> {
    let edge = select(edges, 0.0, adjustment, |_| false)?;
    edges.iter().position(|words| std::ptr::eq(words, edge.0))
}

#[test]
fn the_history_carries_a_surprise_to_similar_positions_of_the_same_side() {
    let position = Position::from_fen("Q4/5/5/5/4q w").unwrap();
    let (state, moves) = (State::new_turn(position.board), position.legal_moves());
    let edges = [moves[0], moves[moves.len() - 1]].map(|action| Edge::words(action.slide(), 0.0, 0.5));
    let (surprising, mut history) = (Edge::words(Edge(&edges[1]).step(), 0.0, 0.5), History::new());
    Edge(&surprising).begin_visit();
    Edge(&surprising).end_visit(Outcome::Value(0.9));
    history.learn(&state, 2, 0.4, Edge(&surprising));
    assert!(history.volatility > 1.0);

    let similar = |fen| State::new_turn(Position::from_fen(fen).unwrap().board);
    let (same_side, other_side) = (similar("Q4/5/5/3*1/2*1q w"), similar("Q4/5/5/5/2*1q w"));
    assert!(history.correction(&same_side) > 0.0 && history.correction(&other_side) == 0.0);
    assert_eq!(selected(&edges, |step| history.adjustment(&same_side, step)), Some(1));
    assert_eq!(selected(&edges, |step| history.adjustment(&other_side, step)), Some(0));
}

#[test]
fn a_correction_keeps_the_order_of_values_even_near_a_certain_result() {
    for correction in [-2.0, -0.1, 0.1, 2.0] {
        let values = [-0.99, -0.95, 0.0, 0.95, 0.99].map(|value| corrected(value, correction));
        assert!(values.is_sorted_by(|a, b| a < b) && values.iter().all(|value| value.abs() < 1.0), "{values:?}");
    }
}

#[test]
fn virtual_loss_grows_with_the_threads_below_an_edge() {
    let edges = [edge(0.13, 10), edge(0.1, 10)];
    for expected in [0, 0, 1] {
        assert_eq!(selected(&edges, |_| Adjustment::NONE), Some(expected));
        Edge(&edges[0]).begin_visit();
    }
}

#[test]
fn threads_lose_no_visit_even_in_a_table_that_is_far_too_small() {
    let (position, memory) = (Position::from_fen("3Q2/6/q5/5q/6/2Q3 w").unwrap(), memory(8));
    let (tree, edge) = (Tree::new(&memory, Age::default().next(), position.geometry), edge(0.0, 0));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| visit(tree, &position, Edge(&edge), 500));
        }
    });
    assert_eq!((Edge(&edge).visits(), Edge(&edge).threads()), (4000, 0));
    let root = tree.find(&State::new_turn(position.board)).unwrap();
    assert!(root.visits() > 3000 && root.edges().iter().all(|edge| Edge(edge).threads() == 0));
}

fn is_won(position: &Position) -> bool {
    position.legal_moves().into_iter().any(|action| !is_won(&position.play(action)))
}

#[test]
fn the_tree_alone_proves_small_positions_as_brute_force_does() {
    let (mut random, memory, mut age) = (Random::new(2), memory(1024), Age::default());
    // White has more slides than one node holds, and all of them lose.
    let crowded = Position::from_fen("QQQQ**q/Q3Q*1/*QQ***1/******1/******1 w").unwrap();
    assert!(
        crowded.legal_moves().chunk_by(|a, b| a.slide() == b.slide()).count() > STEPS_PER_NODE && !is_won(&crowded)
    );
    for position in [crowded].into_iter().chain((0..100).map(|_| random_position(&mut random, 4, 6))) {
        age = age.forget().next();
        let edge = edge(0.0, 0);
        visit(Tree::new(&memory, age, position.geometry), &position, Edge(&edge), 1_000_000);
        assert_eq!(Edge(&edge).mate().map(Mate::wins), Some(!is_won(&position)), "{position}");
    }
}
