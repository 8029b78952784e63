"""The twin of src/amazons/eval/networks.rs."""

import jax
import jax.numpy as jnp
import numpy as np
import optax

from . import amazons_layers
from .amazons_layers import INPUTS, SECOND, count_layers, hidden
from .fit import excess_loss, fit
from .layers import WEIGHT_SCALE, Field, thinned
from .model import VALUE_HEAD, Batch, Parameters, Split

BLUNTEST = 1 / 16
# A lead counts in fours of moves, and a row's margin in halves.
MARGIN_PER_LEAD, MARGIN_WEIGHT = 8, 0.005

ROW = np.dtype([*VALUE_HEAD, *INPUTS])
FIELDS = amazons_layers.FIELDS | {
    "lead": Field((SECOND,), WEIGHT_SCALE),
    "sharpness": Field((SECOND,), WEIGHT_SCALE),
    "padding": Field((SECOND,), 1),
}


def initialise(random: np.random.Generator) -> Parameters:
    return amazons_layers.initialise(random, FIELDS, {"lead": 0.2}) | {"sharpness": jnp.full(SECOND, 0.2)}


def outputs(weights: Parameters, stage: int, batch: Batch) -> tuple[jax.Array, jax.Array]:
    """Each row's logit and lead."""
    second = hidden(weights, stage, batch, weights["first_bias"])
    lead = second @ weights["lead"]
    return lead * (jnp.abs(second @ weights["sharpness"]) + BLUNTEST), lead


def train(name: str, rows: Split, stage: int, start: Parameters | None, epochs: int, pace: float) -> Parameters:
    layers = count_layers(thinned(rows.training))

    def loss(parameters: Parameters, batch: Batch) -> jax.Array:
        weights, penalty = layers.folded(parameters)
        logits, leads = outputs(weights, stage, batch)
        misses = optax.huber_loss(leads, batch["margin"] / MARGIN_PER_LEAD) * (batch["margin"] != 0)
        return excess_loss(logits, batch) + MARGIN_WEIGHT * misses.mean() + penalty

    first = start or initialise(np.random.default_rng(1))
    return layers.fit(lambda whitened: fit(name, loss, whitened, rows, epochs, pace), first, bool(start))
