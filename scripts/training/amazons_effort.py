"""The effort network of the Amazons solver. It must match `EffortNetwork` in src/amazons/eval/effort.rs."""

import jax
import jax.numpy as jnp
import numpy as np

from .fit import batch_of, fit, random_weights
from .layers import (
    ACTIVATION_SCALE,
    UNITS,
    WEIGHT_SCALE,
    CountLayers,
    Field,
    Whitening,
    count_layer,
    decode,
    encode,
    thinned,
)
from .model import Batch, Parameters, Recipe, Rows, Split

FAILS, SUCCEEDS, CUT_OFF = range(3)
TASK_COUNTS, BOARD_COUNTS, AMAZON_COUNTS, SLOTS, SECOND = 8, 56, 32, 4, 16
BITS_PER_OUTPUT, ROW_UNITS_PER_BIT = 4, 8
# log2 of the nodes is modelled as a logistic distribution around the forecast, with this scale.
LOGISTIC_SCALE = 0.8

INPUTS = [("task", "u1", TASK_COUNTS), ("board", "u1", BOARD_COUNTS), ("amazons", "u1", (2, SLOTS, AMAZON_COUNTS))]
ROW = np.dtype([("verdict", "u1"), ("size", "<i2"), ("forecast", "<i2", 3), *INPUTS])
# An amazon has the weights of its side. The third set of weights is not used.
FIELDS = {
    "amazon_biases": Field((3, UNITS), ACTIVATION_SCALE),
    "amazons": count_layer(3, AMAZON_COUNTS),
    "first_bias": Field((UNITS,), ACTIVATION_SCALE),
    "board": count_layer(BOARD_COUNTS),
    "sides": Field((2 * UNITS, UNITS), WEIGHT_SCALE, is_layer=True),
    "second": Field((UNITS, SECOND), WEIGHT_SCALE, is_layer=True),
    "second_bias": Field((SECOND,), ACTIVATION_SCALE),
    "outputs": Field((3, SECOND), WEIGHT_SCALE),
    "task": count_layer(TASK_COUNTS),
}
SPREADS = {"amazons": 0.08, "board": 0.08, "sides": 0.04, "second": 0.2, "outputs": 0.2, "task": 0.08}


def forecasts(weights: Parameters, batch: Batch) -> jax.Array:
    """For each row, in bits: the odds of success, and the nodes of a proof and of a disproof."""
    task, board, amazons = (batch[name].astype("float32") for name in ("task", "board", "amazons"))
    units = jax.nn.relu(amazons @ weights["amazons"][:2] + weights["amazon_biases"][:2, None])
    # The last count includes the amazon itself, so it is 0 only in an empty slot.
    sides = (units * (amazons[..., -1:] > 0)).sum(2).reshape(len(units), -1)
    first = sides @ weights["sides"] + board @ weights["board"] + task @ weights["task"] + weights["first_bias"]
    second = jax.nn.relu(jax.nn.relu(first) @ weights["second"] + weights["second_bias"])
    return BITS_PER_OUTPUT * second @ weights["outputs"].T


def twin_error(weights: bytes, rows: Rows) -> float:
    """By how many bits the engine's forecasts differ from these weights', on average."""
    expected = forecasts(decode(FIELDS, weights), batch_of(rows))
    return float(np.abs(expected - rows["forecast"] / ROW_UNITS_PER_BIT).mean())


def negative_log_likelihood(weights: Parameters, batch: Batch) -> jax.Array:
    """A search that was cut off shows only that either verdict would have taken longer."""
    outputs, log_sigmoid = forecasts(weights, batch), jax.nn.log_sigmoid
    log_odds = outputs[:, :1] * np.log(2) * np.array([1, -1])
    excess = (batch["size"][:, None] / ROW_UNITS_PER_BIT - outputs[:, 1:]) / LOGISTIC_SCALE
    longer = log_sigmoid(log_odds) + log_sigmoid(-excess)
    proved, disproved = (longer + log_sigmoid(excess)).T
    solved = jnp.where(batch["verdict"] == SUCCEEDS, proved, disproved)
    return -jnp.where(batch["verdict"] == CUT_OFF, jax.nn.logsumexp(longer, 1), solved).mean()


def train(rows: Split, recipe: Recipe) -> bytes:
    sample = thinned(rows.training)
    amazons = sample["amazons"].reshape(-1, AMAZON_COUNTS)
    others = [(name, "first_bias", Whitening.of(sample[name])) for name in ("board", "task")]
    layers = CountLayers([("amazons", "amazon_biases", Whitening.of(amazons[amazons[:, -1] > 0])), *others])

    def loss(parameters: Parameters, batch: Batch) -> jax.Array:
        weights, penalty = layers.folded(parameters)
        return negative_log_likelihood(weights, batch) + penalty

    first = decode(FIELDS, recipe.start) if recipe.start else random_weights(FIELDS, SPREADS)
    weights = layers.fit(lambda whitened: fit("effort", loss, whitened, rows, recipe.epochs), first, bool(recipe.start))
    return encode(FIELDS, weights)
