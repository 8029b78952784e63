"""The effort network of the Amazons solver. It must match `EffortNetwork` in src/amazons/eval/networks.rs."""

import jax
import jax.numpy as jnp
import numpy as np

from .amazons_value import HIDDEN_FIELDS, INPUTS, SECOND, SPREADS, count_layers, hidden
from .fit import batch_of, fit, random_weights
from .layers import WEIGHT_SCALE, Field, count_layer, thinned
from .model import Batch, Parameters, Rows, Split

FAILS, SUCCEEDS, CUT_OFF = range(3)
TASK_COUNTS = 8
BITS_PER_OUTPUT, ROW_UNITS_PER_BIT = 4, 8
# log2 of the nodes is modelled as a logistic distribution around the forecast, with this scale.
LOGISTIC_SCALE = 0.8

ROW = np.dtype([("verdict", "u1"), ("size", "<i2"), ("forecast", "<i2", 3), ("task", "u1", TASK_COUNTS), *INPUTS])
FIELDS = HIDDEN_FIELDS | {"outputs": Field((3, SECOND), WEIGHT_SCALE), "task": count_layer(TASK_COUNTS)}


def forecasts(weights: Parameters, batch: Batch) -> jax.Array:
    """For each row, in bits: the odds of success, and the nodes of a proof and of a disproof."""
    start = weights["first_bias"] + batch["task"].astype("float32") @ weights["task"]
    return BITS_PER_OUTPUT * hidden(weights, 0, batch, start) @ weights["outputs"].T


def twin_error(weights: Parameters, rows: Rows) -> float:
    """By how many bits the engine's forecasts differ from these weights', on average."""
    return float(np.abs(forecasts(weights, batch_of(rows)) - rows["forecast"] / ROW_UNITS_PER_BIT).mean())


def negative_log_likelihood(weights: Parameters, batch: Batch) -> jax.Array:
    """A search that was cut off shows only that either verdict would have taken longer."""
    outputs, log_sigmoid = forecasts(weights, batch), jax.nn.log_sigmoid
    log_odds = outputs[:, :1] * np.log(2) * np.array([1, -1])
    excess = (batch["size"][:, None] / ROW_UNITS_PER_BIT - outputs[:, 1:]) / LOGISTIC_SCALE
    longer = log_sigmoid(log_odds) + log_sigmoid(-excess)
    proved, disproved = (longer + log_sigmoid(excess)).T
    solved = jnp.where(batch["verdict"] == SUCCEEDS, proved, disproved)
    return -jnp.where(batch["verdict"] == CUT_OFF, jax.nn.logsumexp(longer, 1), solved).mean()


def train(rows: Split, start: Parameters | None, epochs: int) -> Parameters:
    layers = count_layers(thinned(rows.training), "task")

    def loss(parameters: Parameters, batch: Batch) -> jax.Array:
        weights, penalty = layers.folded(parameters)
        return negative_log_likelihood(weights, batch) + penalty

    first = start or random_weights(FIELDS, SPREADS | {"task": 0.08, "outputs": 0.2})
    return layers.fit(lambda whitened: fit("effort", loss, whitened, rows, epochs), first, bool(start))
