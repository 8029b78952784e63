"""The twin of src/amazons/eval/networks.rs."""

import jax
import numpy as np

from .layers import ACTIVATION_SCALE, UNITS, WEIGHT_SCALE, CountLayers, Field, Whitening, count_layer
from .model import Batch, Parameters, Rows, noise

BOARD_COUNTS, AMAZON_COUNTS, SLOTS, SECOND = 56, 32, 4, 16
MOVER, OPPONENT, ARCHER = range(3)

INPUTS = [("stage", "u1"), ("board", "u1", BOARD_COUNTS), ("amazons", "u1", (2 * SLOTS, AMAZON_COUNTS))]
FIELDS = {
    "amazon_biases": Field((3, UNITS), ACTIVATION_SCALE),
    "amazons": count_layer(3, AMAZON_COUNTS),
    "first_bias": Field((UNITS,), ACTIVATION_SCALE),
    "board": count_layer(BOARD_COUNTS),
    "sides": Field((2 * UNITS, UNITS), WEIGHT_SCALE, is_layer=True),
    "second": Field((UNITS, SECOND), WEIGHT_SCALE, is_layer=True),
    "second_bias": Field((SECOND,), ACTIVATION_SCALE),
}
SPREADS = {"amazons": 0.08, "board": 0.08, "sides": 0.04, "second": 0.2}


def initialise(random: np.random.Generator, fields: dict[str, Field], spreads: dict[str, float]) -> Parameters:
    return {name: noise(random, (SPREADS | spreads).get(name, 0), *field.shape) for name, field in fields.items()}


def hidden(weights: Parameters, stage: int, batch: Batch, start: jax.Array) -> jax.Array:
    """Each row's second layer. `start` is what the first starts from."""

    def judged(slot: int, role: int) -> jax.Array:
        counts = batch["amazons"][:, slot].astype("float32")
        units = jax.nn.relu(counts @ weights["amazons"][role] + weights["amazon_biases"][role])
        # An amazon is its own fellow in the last count, so that is 0 only in an empty slot.
        return units * (counts[:, -1:] > 0)

    ours = judged(0, ARCHER if stage else MOVER) + sum(judged(slot, MOVER) for slot in range(1, SLOTS))
    theirs = sum(judged(SLOTS + slot, OPPONENT) for slot in range(SLOTS))
    first = ours @ weights["sides"][:UNITS] + theirs @ weights["sides"][UNITS:]
    first += batch["board"].astype("float32") @ weights["board"] + start
    return jax.nn.relu(jax.nn.relu(first) @ weights["second"] + weights["second_bias"])


def count_layers(rows: Rows, *others: str) -> CountLayers:
    """`others` name further counts that the first layer weighs, as the board's."""
    amazons = rows["amazons"].reshape(-1, AMAZON_COUNTS)
    first = [(name, "first_bias", Whitening.of(rows[name])) for name in ("board", *others)]
    return CountLayers([("amazons", "amazon_biases", Whitening.of(amazons[amazons[:, -1] > 0])), *first])
