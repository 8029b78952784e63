"""The twin of src/amazons/eval/network.rs."""

import jax
import jax.numpy as jnp
import numpy as np

from .model import Model, Parameters, noise, quantised

# As src/amazons/eval/features.rs describes them. Each of the first is counted for the mover, then for its opponent.
SIDE_FEATURES = (
    "queen_first",
    "king_first",
    "king_first_far_off",
    "first_both_ways",
    "king_first_dead_ends",
    "king_first_frontier",
    "king_first_by_two",
    "within_two_king_moves",
    "territory",
    "within_one_queen_move",
    "within_two_queen_moves",
    "one_queen_move_against_three",
    "two_queen_moves_against_four",
)
SHARED_FEATURES = (
    "queen_ties",
    "king_ties",
    "both_within_one_queen_move",
    "both_within_two_queen_moves",
    "contested",
    "contested_dead_ends",
)
SIDE_COUNTS = 2 * len(SIDE_FEATURES)
COUNTS = SIDE_COUNTS + len(SHARED_FEATURES)
FIRST, SECOND, BANDS, ROLES, PAIRS = 32, 16, 12, 3, 4
TRAINING_AMAZONS = 8


def band_steps() -> np.ndarray:
    """For each of an amazon's rows, the steps that its two bands have passed.

    Rows are built from these, so that similar amazons get similar rows however rare they are.
    """
    passed = np.tril(np.ones((BANDS, BANDS)))
    pair = [np.concatenate([passed[a], passed[b]]) for a in range(BANDS) for b in range(BANDS)]
    return np.kron(np.eye(PAIRS), pair).astype("float32")


STEPS = band_steps()
# Counts come in pairs for the two sides. Their differences are small and decide the game, so the
# fit sees differences and sums; being linear, that folds into the weights.
BASIS = np.eye(COUNTS, dtype="float32") / 16
BASIS[:SIDE_COUNTS, :SIDE_COUNTS] = np.kron(np.eye(len(SIDE_FEATURES)), [[1 / 4, 1 / 32], [-1 / 4, 1 / 32]])


def initialise(random: np.random.Generator) -> Parameters:
    return {
        "first_bias": jnp.zeros(FIRST),
        "steps": noise(random, 0.02, ROLES, 2 * PAIRS * BANDS, FIRST),
        "rows": jnp.zeros((ROLES, len(STEPS), FIRST)),
        "counts": noise(random, 0.15, COUNTS, FIRST),
        "second_bias": jnp.zeros(SECOND),
        "second": noise(random, 0.2, FIRST, SECOND),
        "output": noise(random, 0.3, SECOND),
    }


def amazon_rows(parameters: Parameters) -> jax.Array:
    return (STEPS @ parameters["steps"] * 0.2 + parameters["rows"] * 0.1).reshape(-1, FIRST)


def logits(parameters: Parameters, rows: jax.Array) -> jax.Array:
    picked = rows[:, COUNTS : COUNTS + PAIRS * TRAINING_AMAZONS]
    table = jnp.concatenate([amazon_rows(parameters), jnp.zeros((1, FIRST))])
    first = parameters["first_bias"] + table[picked].sum(1) + rows[:, :COUNTS] @ (BASIS @ parameters["counts"])
    second = parameters["second_bias"] + jax.nn.relu(first) @ parameters["second"]
    return jax.nn.relu(second) @ parameters["output"]


def paired(weights: jax.Array) -> jax.Array:
    """A layer's weights in the order that the vector kernel reads them."""
    return weights.reshape(-1, 2, weights.shape[1]).transpose(0, 2, 1)


def export(parameters: Parameters) -> bytes:
    return quantised(
        (parameters["first_bias"], 256),
        (amazon_rows(parameters), 256),
        (paired(jnp.asarray(BASIS) @ parameters["counts"]), 4096),
        (parameters["second_bias"], 256),
        (paired(parameters["second"]), 1024),
        (parameters["output"], 1024),
    )


MODEL = Model(
    variants={"amazons8": 3, "amazons8x4": 4, "amazons": 2, "amazons6": 1},
    nodes=12_000,
    columns=COUNTS + 16 * PAIRS,
    initialise=initialise,
    logits=logits,
    # The features are the same for every reflection of a board.
    augment=lambda rows: rows,
    export=export,
)
