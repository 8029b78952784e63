"""Reinforcement learning for Amazons, with thousands of games at once on a GPU.

A *teacher*, too large for the engine, learns by playing itself. For each step it evaluates a few candidates, and it
learns their ranking and the TD(λ) return of the best. A *student* of the engine's size then learns the teacher's
outputs.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import jax
import jax.numpy as jnp
import numpy as np
import optax

from .amazons_board import AMAZONS, ARCHER, BURNT, EMPTY, OURS, THEIRS, Survey, after, cells_of, survey
from .amazons_network import ILLEGAL, Outputs, Shape, forward, lead_loss, policy_loss, total_loss
from .fit import value_loss
from .model import Parameters

# Games are played on two grids, since a small board would waste most of the large one.
STANDARD_STARTS = {
    10: ["3q2q3/10/10/q8q/10/10/Q8Q/10/10/3Q2Q3"],
    8: ["4q3/8/q6q/8/8/Q6Q/8/3Q4"] * 3 + ["2q2q2/8/q6q/8/8/Q6Q/8/2Q2Q2"] * 3 + ["3Q2/6/q5/5q/6/2Q3"],
}
# The other games start with random amazons, on a board whose sides are in this range.
RANDOM_SHARE, RANDOM_SIDES = 0.25, {10: (7, 10), 8: (4, 8)}
STARTS_PER_GAME, MAX_RANDOM_STEPS = 8, 8
# Each candidate is drawn from the policy at its own temperature.
TEMPERATURES = 0, 0.6, 1.2, 2.5
# A step's utility is its value, from -1 to 1, plus this much for each move of the lead.
UTILITY_PER_MOVE = 0.03
# The policy learns to make a step e times as likely for this much more utility.
POLICY_TEMPERATURE = 0.025
TD_LAMBDA = 0.9
# This share of the steps is a random candidate. If it loses more than MAX_REGRET, the return stops there.
DETOUR_SHARE, MAX_REGRET = 0.04, 0.15
# A game with a value beyond DECIDED is given up with this chance at each step, unless it is one of the few that are
# played out to teach margins.
DECIDED, GIVING_UP_CHANCE, PLAYED_OUT_INTERVAL = 0.96, 0.12, 8
# A teacher's round plays this many steps of every game, and then learns from each step once. A student's round makes
# one step before each update.
STEPS_PER_ROUND, UPDATES_PER_ROUND = 32, 64
WARM_UP_UPDATES, DECAY_SHARE = 200, 0.5
MUON_RATE, ADAM_RATE, WEIGHT_DECAY = 4e-3, 2e-3, 0.1
# The columns of a prediction of the result, for one side.
VALUE, LEAD, OWNERSHIP = 0, 1, slice(2, None)

Losses = dict[str, jax.Array]
Result = TypeVar("Result")


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Judged:
    """Boards with the teacher's opinion of them."""

    cells: jax.Array
    origins: jax.Array
    territory: jax.Array
    policy: jax.Array
    prediction: jax.Array


def judge(teacher: Parameters, cells: jax.Array, boards: Survey) -> Judged:
    outputs = forward(teacher, boards, is_quantised=False)
    predicted = jnp.column_stack([jnp.tanh(outputs.logit / 2), outputs.lead, outputs.ownership])
    # A side that cannot move loses by the squares that its opponent can reach. A half gives a margin of 0 a sign.
    final = jnp.column_stack([-jnp.ones(len(cells)), boards.territory.sum(1) - 0.5, boards.territory])
    prediction = jnp.where(boards.legal.any((1, 2))[:, None], predicted, final)
    return Judged(cells, boards.origins, boards.territory, outputs.policy, prediction)


def play(cells: jax.Array, origins: jax.Array, steps: jax.Array) -> jax.Array:
    """A step is an index into the policy."""
    amazon, target = jnp.divmod(steps, cells.shape[1])
    return after(cells, origins[jnp.arange(len(cells)), amazon], target[:, None] == jnp.arange(cells.shape[1]))


def draw(key: jax.Array, policy: jax.Array, temperature: float | jax.Array) -> jax.Array:
    return (policy + temperature * jax.random.gumbel(key, policy.shape)).argmax(1)


@jax.jit
def scrambled(key: jax.Array, cells: jax.Array, most_steps: int) -> jax.Array:
    """Makes a random number of random steps on each board."""
    counts = jax.random.randint(key, (len(cells), 1), 0, most_steps + 1)

    def step(index: int, cells: jax.Array) -> jax.Array:
        boards = survey(cells)
        legal = boards.legal.reshape(len(cells), -1)
        steps = draw(jax.random.fold_in(key, index), jnp.where(legal, 0, ILLEGAL), 1)
        return jnp.where((index < counts) & legal.any(1, keepdims=True), play(cells, boards.origins, steps), cells)

    return jax.lax.fori_loop(0, most_steps, step, cells)


def start_position(random: np.random.Generator, side: int) -> np.ndarray:
    if random.random() < RANDOM_SHARE:
        ranks, files = random.integers(*RANDOM_SIDES[side], 2, endpoint=True)
        amazons = [OURS, THEIRS] * random.integers(1, AMAZONS, 2, endpoint=True).max()
        board = random.permutation(amazons + [EMPTY] * (ranks * files - len(amazons))).reshape(ranks, files)
    else:
        fen = str(random.choice(STANDARD_STARTS[side])).replace("10", "55")
        runs = {"Q": [OURS], "q": [THEIRS]} | {str(count): [EMPTY] * count for count in range(10)}
        board = np.array([[cell for letter in rank for cell in runs[letter]] for rank in fen.split("/")])
    cells = np.full(cells_of(side), BURNT, "uint8")
    cells[: side * side].reshape(side, side)[: len(board), : board.shape[1]] = board
    return cells


def restarts(key: jax.Array, games: Judged, starts: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Which games begin anew, and a start position for each game."""
    giving_up, choice = jax.random.split(key)
    count = len(games.cells)
    is_given_up = (abs(games.prediction[:, VALUE]) > DECIDED) & (jnp.arange(count) % PLAYED_OUT_INTERVAL > 0)
    is_given_up &= jax.random.bernoulli(giving_up, GIVING_UP_CHANCE, (count,))
    return is_given_up | (games.policy.max(1) == ILLEGAL), jax.random.choice(choice, starts, (count,))


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Lesson:
    """A board's training targets."""

    cells: jax.Array
    prediction: jax.Array
    candidates: jax.Array
    utilities: jax.Array


def look_ahead(
    teacher: Parameters, starts: jax.Array, games: Judged, key: jax.Array
) -> tuple[Judged, tuple[Lesson, jax.Array, jax.Array]]:
    """Makes one step in each game. It returns a lesson with the best candidate's prediction, the prediction before
    the step, and the weight of the next position's error in this one's return."""
    restarting, choosing, straying, *drawing = jax.random.split(key, 3 + len(TEMPERATURES))
    is_new, new_cells = restarts(restarting, games, starts)
    policy, rows, candidates, are_legal = games.policy, jnp.arange(len(is_new)), [], []
    for key, temperature in zip(drawing, TEMPERATURES, strict=True):
        is_legal = ~is_new & (policy.max(1) > ILLEGAL)
        # A board that runs out of steps repeats its first.
        step = jnp.where(is_legal, draw(key, policy, temperature), games.policy.argmax(1))
        policy = jnp.where(step[:, None] == jnp.arange(policy.shape[1]), ILLEGAL, policy)
        candidates.append(step)
        are_legal.append(is_legal)
    played = [jnp.where(is_new[:, None], new_cells, play(games.cells, games.origins, step)) for step in candidates]
    cells = jnp.concatenate(played)
    children = judge(teacher, cells, survey(cells))
    children = jax.tree.map(lambda field: field.reshape(len(played), len(rows), *field.shape[1:]), children)

    sign = jnp.where((games.cells == ARCHER).any(1), -1, 1)
    predictions = children.prediction * sign[:, None]
    predictions = predictions.at[..., OWNERSHIP].set(
        jnp.where(children.cells == BURNT, games.territory, predictions[..., OWNERSHIP])
    )
    utilities = (predictions[..., VALUE] + UTILITY_PER_MOVE * predictions[..., LEAD]).T / POLICY_TEMPERATURE
    utilities = jnp.where(jnp.stack(are_legal, 1), utilities, ILLEGAL)
    is_detour = jax.random.bernoulli(straying, DETOUR_SHARE, (len(rows), 1))
    choice = draw(choosing, utilities, jnp.where(is_detour, 100, 1))
    regret = (utilities.max(1) - utilities[rows, choice]) * POLICY_TEMPERATURE
    trace = jnp.where(is_new | (regret > MAX_REGRET), 0, TD_LAMBDA * sign)
    best = jnp.where(is_new[:, None], games.prediction, predictions[utilities.argmax(1), rows])
    lesson = Lesson(games.cells, best, jnp.stack(candidates, 1), utilities)
    return jax.tree.map(lambda field: field[choice, rows], children), (lesson, games.prediction, trace)


@jax.jit
def play_round(teacher: Parameters, starts: jax.Array, games: Judged, key: jax.Array) -> tuple[Judged, Lesson]:
    """Returns the lessons shuffled, with one batch for each update."""
    shuffling, *keys = jax.random.split(key, 1 + STEPS_PER_ROUND)
    games, history = jax.lax.scan(lambda games, key: look_ahead(teacher, starts, games, key), games, jnp.stack(keys))
    lessons, predicted, traces = history

    def add_later_error(error: jax.Array, step: tuple[jax.Array, ...]) -> tuple[jax.Array, jax.Array]:
        best, predicted, trace = step
        target = best + trace[:, None] * error
        return target - predicted, target

    steps = lessons.prediction, predicted, traces
    _, returns = jax.lax.scan(add_later_error, jnp.zeros_like(predicted[0]), steps, reverse=True)
    order = jax.random.permutation(shuffling, traces.size).reshape(UPDATES_PER_ROUND, -1)
    lessons = Lesson(lessons.cells, returns, lessons.candidates, lessons.utilities)
    return games, jax.tree.map(lambda field: field.reshape(-1, *field.shape[2:])[order], lessons)


def prediction_losses(outputs: Outputs, prediction: jax.Array, boards: Survey) -> Losses:
    return {
        "value": value_loss(outputs.logit, (prediction[:, VALUE] + 1) / 2),
        "lead": lead_loss(outputs.lead, prediction[:, LEAD]).mean(),
        "ownership": jnp.square(outputs.ownership - prediction[:, OWNERSHIP]).mean(where=boards.unburnt),
    }


@jax.jit
def teacher_gradient(teacher: Parameters, lessons: Lesson, index: int) -> tuple[Parameters, Losses]:
    lesson = jax.tree.map(lambda field: field[index], lessons)
    boards, is_candidate = survey(lesson.cells), lesson.utilities > ILLEGAL

    def loss(teacher: Parameters) -> tuple[jax.Array, Losses]:
        outputs = forward(teacher, boards, is_quantised=False)
        logits = jnp.where(is_candidate, jnp.take_along_axis(outputs.policy, lesson.candidates, 1), ILLEGAL)
        losses = prediction_losses(outputs, lesson.prediction, boards)
        losses["policy"] = policy_loss(logits, jax.nn.softmax(lesson.utilities)).mean()
        return total_loss(losses), losses

    return jax.grad(loss, has_aux=True)(teacher)


@jax.jit
def sample_step(teacher: Parameters, starts: jax.Array, games: Judged, key: jax.Array) -> tuple[Judged, Survey]:
    """Makes one step by the policy alone, at times a poor one, as a search would try it."""
    restarting, heating, drawing = jax.random.split(key, 3)
    is_new, new_cells = restarts(restarting, games, starts)
    temperature = jax.random.choice(heating, jnp.array([0.5] * 6 + [1] * 3 + [2.5]), (len(is_new), 1))
    played = play(games.cells, games.origins, draw(drawing, games.policy, temperature))
    cells = jnp.where(is_new[:, None], new_cells, played)
    boards = survey(cells)
    return judge(teacher, cells, boards), boards


@partial(jax.jit, static_argnums=0)
def student_gradient(shape: Shape, student: Parameters, games: Judged, boards: Survey) -> tuple[Parameters, Losses]:
    def loss(student: Parameters) -> tuple[jax.Array, Losses]:
        outputs = forward(shape.quantised(student), boards, is_quantised=True)
        losses = prediction_losses(outputs, games.prediction, boards)
        losses["policy"] = policy_loss(outputs.policy, jax.nn.softmax(games.policy)).mean()
        return total_loss(losses | {"overflow": outputs.overflow}), losses

    return jax.grad(loss, has_aux=True)(student)


def muon_axes(weights: Parameters) -> dict[str, optax.contrib.MuonDimensionNumbers | None]:
    """Muon trains the layers between hidden units, and Adam the rest."""
    layers = "message", "board", "hidden", "update", "origin", "target", "square", "summary"
    return {name: optax.contrib.MuonDimensionNumbers(-2, -1) if name in layers else None for name in weights}


OPTIMISER = optax.chain(
    optax.clip_by_global_norm(10),
    optax.contrib.muon(
        MUON_RATE,
        weight_decay=WEIGHT_DECAY,
        adam_learning_rate=ADAM_RATE,
        adam_b2=0.99,
        muon_weight_dimension_numbers=muon_axes,
        consistent_rms=0.2,
    ),
)


@partial(jax.jit, static_argnums=0)
def update(
    shape: Shape, weights: Parameters, state: optax.OptState, gradients: list[Parameters], rate: float
) -> tuple[Parameters, optax.OptState]:
    changes, state = OPTIMISER.update(jax.tree.map(lambda *parts: sum(parts), *gradients), state, weights)
    return shape.clipped(jax.tree.map(lambda old, change: old + rate * change, weights, changes)), state


@dataclass
class Learner:
    """A network in training. Its learning rate falls to 0 over the last DECAY_SHARE of its rounds."""

    shape: Shape
    weights: Parameters
    state: optax.OptState
    updates: int = 0

    @staticmethod
    def new(shape: Shape, seed: int) -> "Learner":
        weights = shape.random_weights(seed)
        return Learner(shape, weights, jax.jit(OPTIMISER.init)(weights))

    @property
    def rounds(self) -> int:
        return self.updates // UPDATES_PER_ROUND

    def learn(self, results: list[tuple[Parameters, Losses]], rounds: int) -> list[Losses]:
        self.updates += 1
        left = 1 - self.updates / (rounds * UPDATES_PER_ROUND)
        rate = min(1.0, self.updates / WARM_UP_UPDATES, left / DECAY_SHARE)
        self.weights, self.state = update(self.shape, self.weights, self.state, [part for part, _ in results], rate)
        return [losses for _, losses in results]


class Games:
    """The games in progress on one grid."""

    def __init__(self, side: int, count: int, seed: list[int]) -> None:
        self.random = np.random.default_rng([*seed, side])
        starts = np.tile([start_position(self.random, side) for _ in range(count)], (STARTS_PER_GAME, 1))
        self.starts = scrambled(self.key(), starts, MAX_RANDOM_STEPS)
        # The first games begin in all phases, so that they do not keep in step.
        self.next_starts = scrambled(self.key(), starts, side * side)
        # These count as finished games, so the first step replaces them.
        cells = cells_of(side)
        self.judged = Judged(
            cells=jnp.zeros((count, cells), "uint8"),
            origins=jnp.zeros((count, AMAZONS, cells), bool),
            territory=jnp.zeros((count, cells), "float32"),
            policy=jnp.full((count, AMAZONS * cells), ILLEGAL, "float32"),
            prediction=jnp.zeros((count, 2 + cells), "float32"),
        )

    def key(self) -> jax.Array:
        return jax.random.key(self.random.integers(2**31))

    def advance(self, how: Callable[..., tuple[Judged, Result]], teacher: Parameters) -> Result:
        self.judged, result = how(teacher, self.next_starts, self.judged, self.key())
        self.next_starts = self.starts
        return result


# JAX compiles everything once for each grid, which takes less time side by side.
THREADS = ThreadPoolExecutor(len(STANDARD_STARTS))


def games_on_each_grid(count: int, seed: list[int]) -> list[Games]:
    return list(THREADS.map(lambda side: Games(side, count, seed), STANDARD_STARTS))


def teacher_round(teacher: Learner, grids: list[Games], rounds: int) -> list[Losses]:
    """Returns the last losses on each grid."""
    lessons = list(THREADS.map(lambda games: games.advance(play_round, teacher.weights), grids))
    for index in range(UPDATES_PER_ROUND):
        gradients = THREADS.map(partial(teacher_gradient, teacher.weights, index=index), lessons)
        losses = teacher.learn(list(gradients), rounds)
    return losses


def student_round(teacher: Learner, student: Learner, grids: list[Games], rounds: int) -> list[Losses]:
    """Returns the last losses on each grid."""

    def gradient(games: Games) -> tuple[Parameters, Losses]:
        boards = games.advance(sample_step, teacher.weights)
        return student_gradient(student.shape, student.weights, games.judged, boards)

    for _ in range(UPDATES_PER_ROUND):
        losses = student.learn(list(THREADS.map(gradient, grids)), rounds)
    return losses
